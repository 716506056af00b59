package mcpserver

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/client"
	"rote/internal/fault"
	"rote/internal/tester"
	"rote/internal/workspace"
)

// This file holds both ends of the tools that cross a network: those that a server hosts, and those that a local
// Rote hands on to a server.

var (
	// notHosted drive the browser of the machine that they run on.
	notHosted = []string{"execute_test", "execute_run"}
	// notForwarded need this machine's browser or macros. They reach a server's workspace through call.tests.
	notForwarded = append([]string{"get_execution", "analyze_test_quality", "validate_automation", "create_test", "create_action"}, notHosted...)
)

// tests is the workspace of the tools that are not forwarded.
func (c *call) tests() tester.Workspace {
	if c.Server != nil {
		return c.Server
	}
	return c.Workspace
}

func (t tool) isForwardedBy(b *Backend) bool {
	return b.Server != nil && t.toolset == Tests && !slices.Contains(notForwarded, t.name)
}

func (c *call) forward(name string, args json.RawMessage) (any, error) {
	type answer struct {
		// Content is decoded by the SDK, and StructuredContent kept as it came.
		Content           json.RawMessage `json:"content"`
		StructuredContent json.RawMessage `json:"structuredContent,omitempty"`
		IsError           bool            `json:"isError"`
	}
	given, err := client.Call[answer](c.ctx, c.Server, "tools/"+name, args)
	if err != nil {
		return nil, err
	}
	var result mcp.CallToolResult
	content, err := json.Marshal(answer{Content: given.Content, IsError: given.IsError})
	if err == nil {
		err = json.Unmarshal(content, &result)
	}
	if given.StructuredContent != nil {
		result.StructuredContent = given.StructuredContent
	}
	return &result, err
}

// Host offers the tests toolset to the users of a server.
type Host struct {
	// Server takes the caller from each request's context, where As has put it.
	Server   *mcp.Server
	handlers map[string]mcp.ToolHandler
}

// NewHost takes a backend with no browser, no macros and no caller.
func NewHost(backend Backend) *Host {
	backend.Hosted = true
	server, handlers := build(backend, []Toolset{Tests})
	return &Host{server, handlers}
}

type callerKey struct{}

// As gives the context for a request of that caller. Without it, a hosted tool's caller is nobody.
func As(ctx context.Context, caller workspace.Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// forCaller gives a hosted backend as one request has it. Its tester is to be closed.
func (b Backend) forCaller(ctx context.Context) *Backend {
	b.Caller, _ = ctx.Value(callerKey{}).(workspace.Caller)
	b.Tester = tester.New(tester.Options{Workspace: b.Workspace, Caller: b.Caller})
	return &b
}

// Call is a call of a tool outside MCP. Its error is only for a tool that does not exist.
func (h *Host) Call(ctx context.Context, name string, args json.RawMessage) (*mcp.CallToolResult, error) {
	handler := h.handlers[name]
	if handler == nil {
		return nil, fault.New(fault.NotFound, "the server has no tool %.60q; it may be an older Rote", name)
	}
	return handler(ctx, &mcp.CallToolRequest{Params: &mcp.CallToolParamsRaw{Name: name, Arguments: args}})
}
