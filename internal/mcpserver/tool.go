package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"reflect"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/plainjson"
	"rote/internal/vault"
)

// effect says what a tool may change. Clients read it, as annotations, to decide when to ask their user.
type effect int

const (
	// reads changes nothing.
	reads effect = iota
	// adds changes only what is Rote's own, and loses nothing.
	adds
	// erases can lose something that Rote keeps.
	erases
	// looks reads a web page.
	looks
	// moves changes what the browser shows.
	moves
	// acts can do whatever a person could do on a site.
	acts
)

// tool declares a tool. Its schema, the checks of its arguments and its documents all come from this.
type tool struct {
	name, about string
	toolset     Toolset
	// alsoWith offers the tool without its toolset too, when all of these are on.
	alsoWith []Toolset
	effect   effect
	// hasTwin leaves the tool out of the list when the browser toolset, which has its like, is on. It still answers.
	hasTwin bool
	action
}

// among gives the tool as it is when those toolsets are on, and whether it is offered at all.
func (t tool) among(chosen []Toolset) (tool, bool) {
	isOff := func(set Toolset) bool { return !slices.Contains(chosen, set) }
	t.params = slices.DeleteFunc(slices.Clone(t.params), func(p param) bool { return p.with != "" && isOff(p.with) })
	return t, !isOff(t.toolset) || t.alsoWith != nil && !slices.ContainsFunc(t.alsoWith, isOff)
}

// action is what a tool does, with the arguments that it takes.
type action struct {
	params []param
	run    func(*call, []param, json.RawMessage) (any, error)
}

// call is one call of a tool.
type call struct {
	*Backend
	ctx     context.Context
	request *mcp.CallToolRequest
	// target says, for an error, what the call was about. It never holds typed text or the query of a URL.
	target string
}

// does makes an action of a function, whose struct of arguments declares the parameters in its tags.
func does[Args any](run func(*call, Args) (any, error)) action {
	return action{paramsOf(reflect.TypeFor[Args]()), func(c *call, params []param, raw json.RawMessage) (_ any, err error) {
		defer fault.Contain(&err)
		var args Args
		if err := decode(raw, params, reflect.ValueOf(&args).Elem()); err != nil {
			return nil, err
		}
		return run(c, args)
	}}
}

func (t tool) definition() *mcp.Tool {
	return &mcp.Tool{
		Name: t.name, Description: t.about, InputSchema: objectSchema(t.params),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    t.effect == reads || t.effect == looks,
			DestructiveHint: new(t.effect == erases || t.effect == acts),
			OpenWorldHint:   new(t.effect >= looks),
		},
	}
}

// failure is the shape of every tool's error.
type failure struct {
	Tool string `json:"tool"`
	*fault.Error
	Retryable bool `json:"retryable"`
}

func (t tool) handler(backend *Backend) mcp.ToolHandler {
	return func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		c := &call{Backend: backend, ctx: ctx, request: request}
		if backend.Hosted {
			c.Backend = backend.forCaller(ctx)
			defer c.Tester.Close()
		}
		var value any
		var err error
		if t.isForwardedBy(backend) {
			value, err = c.forward(t.name, request.Params.Arguments)
		} else {
			value, err = t.run(c, t.params, request.Params.Arguments)
		}
		if err != nil {
			typed := fault.From(err)
			if typed.Code == fault.Internal && backend.Conceal != nil {
				typed = backend.Conceal(ctx, typed)
			}
			typed.Target = cmp.Or(typed.Target, c.target)
			value = map[string]failure{"error": {t.name, typed, typed.Code.Retryable() && !typed.Delivered}}
		}
		result, isWhole := value.(*mcp.CallToolResult)
		if !isWhole {
			var encodeErr error
			if result, encodeErr = jsonResult(value); encodeErr != nil {
				return nil, encodeErr
			}
			result.IsError = err != nil
		}
		mask(result, backend.masker())
		return result, nil
	}
}

// mask is the last that happens to any result, so that no tool can give a saved secret away.
func mask(result *mcp.CallToolResult, masker *vault.Masker) {
	if masker == nil {
		return
	}
	structured, _ := result.StructuredContent.(json.RawMessage)
	safe := masker.MaskJSON(structured)
	if structured != nil {
		result.StructuredContent = json.RawMessage(safe)
	}
	for _, content := range result.Content {
		if text, isText := content.(*mcp.TextContent); isText && text.Text == string(structured) {
			text.Text = string(safe)
		} else if isText {
			text.Text = masker.Mask(text.Text)
		}
	}
}

// jsonResult gives one object both as structured content and as text.
func jsonResult(value any) (*mcp.CallToolResult, error) {
	encoded, err := plainjson.Marshal(value)
	if err != nil {
		return nil, err
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(encoded)}}, StructuredContent: json.RawMessage(encoded)}, nil
}
