package mcpserver

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// defaultTimeout is shorter than a step's, since an agent can look again and a macro cannot.
const defaultTimeout = 5 * time.Second

type timeoutArg struct {
	TimeoutMs int `json:"timeoutMs" range:"0 3600000"`
}

func (t timeoutArg) or(fallback time.Duration) time.Duration {
	if t.TimeoutMs == 0 {
		return fallback
	}
	return milliseconds(t.TimeoutMs)
}

type targetArgs struct {
	Target json.RawMessage `json:"target" shape:"element" need:"yes"`
	tabArg
	timeoutArg
}

type optionalTargetArgs struct {
	Target json.RawMessage `json:"target" shape:"element"`
	tabArg
	timeoutArg
}

// ways are the fields of a target that each name an element, with the kind of locator that each stands for.
var ways = map[string]macro.LocatorKind{
	"ref": "", "locators": "", "testId": macro.ByTestID, "selector": macro.ByCSS, "role": macro.ByRole, "text": macro.ByText, "label": macro.ByLabel,
}

// element is a tool's target: a ref, or a macro's target whose texts are templates.
type element struct {
	ref    string
	target *macro.Target
}

func parseElement(raw json.RawMessage) (element, error) {
	if len(raw) == 0 || string(raw) == "null" {
		return element{}, nil
	}
	fields, ref, err := macroFields(raw, 0)
	if ref != "" || err != nil {
		return element{ref: ref}, err
	}
	encoded, _ := json.Marshal(fields)
	target, err := macro.ParseTarget(encoded)
	return element{target: target}, err
}

// macroFields rewrites the short forms of a target as a macro has it. Their texts are taken as they stand.
func macroFields(raw json.RawMessage, depth int) (fields map[string]any, ref string, err error) {
	var given map[string]json.RawMessage
	if json.Unmarshal(raw, &given) != nil {
		return nil, "", invalid(`a target must be an object such as {"ref": "e12"} or {"role": "button", "name": "Save"}`)
	}
	if depth > macro.MaxWithinDepth {
		return nil, "", fault.New(fault.LimitExceeded, "within is nested more than %d deep", macro.MaxWithinDepth)
	}
	maps.DeleteFunc(given, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	known := append(slices.Sorted(maps.Keys(ways)), "name", "nth", "hasText", "within")
	texts := map[string]string{}
	var way []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		var text string
		switch {
		case !slices.Contains(known, name):
			return nil, "", invalid("a target has no field %.40q%s", name, macro.DidYouMean(name, known))
		case name == "locators" || name == "nth" || name == "within":
		case json.Unmarshal(given[name], &text) != nil || (strings.TrimSpace(text) == "" && name != "name"):
			return nil, "", invalid("the target's %s must be text, and not empty", name)
		}
		if _, isWay := ways[name]; isWay {
			way = append(way, name)
		}
		texts[name] = text
	}
	switch {
	case len(way) != 1:
		return nil, "", invalid("a target takes exactly one of ref, testId, selector, role (with name), text, label and locators")
	case given["name"] != nil && way[0] != "role":
		return nil, "", invalid("a target's name goes with its role")
	case way[0] == "ref" && (depth > 0 || given["within"] != nil || given["hasText"] != nil || (given["nth"] != nil && string(given["nth"]) != "0")):
		return nil, "", invalid("a ref names one element by itself, and cannot be combined with nth, hasText or within")
	case way[0] == "ref":
		return nil, texts["ref"], nil
	}
	fields = map[string]any{"nth": given["nth"], "locators": given["locators"], "hasText": given["hasText"]}
	if way[0] != "locators" {
		fields["locators"], fields["hasText"] = []macro.Locator{shortLocator(way[0], texts)}, macro.Escape(texts["hasText"])
	}
	if given["within"] != nil {
		fields["within"], _, err = macroFields(given["within"], depth+1)
	}
	return fields, "", err
}

func shortLocator(way string, texts map[string]string) macro.Locator {
	kind, value := ways[way], texts[way]
	switch {
	case kind == macro.ByRole && value == "clickable":
		// That is what a snapshot calls an element with no role, which it names by its text.
		kind, value = macro.ByText, texts["name"]
	case kind == macro.ByRole && texts["name"] != "":
		value += ":" + texts["name"]
	case kind == macro.ByCSS && strings.HasPrefix(strings.TrimLeft(value, "("), "/"):
		kind = macro.ByXPath
	}
	return macro.Locator{Kind: kind, Value: macro.Escape(value)}
}

// aimed is a call's place in the browser, with the element that it is about.
type aimed struct {
	*page.Page
	query page.Query
	// target is the element as a macro would name it. It is nil for a ref.
	target *macro.Target
}

func (c *call) aim(raw json.RawMessage, tab tabArg, timeout timeoutArg) (a aimed, err error) {
	given, err := parseElement(raw)
	if err != nil {
		return a, err
	}
	if a.target = given.target; a.target != nil {
		c.target = a.target.String()
	}
	if a.query.Target, err = (macro.Scope{}).FillTarget(given.target); err != nil {
		return a, err
	}
	if a.Page, err = c.page(tab.TabID); err != nil {
		return a, err
	}
	if given.ref != "" {
		a.query, err = a.ByRef(given.ref)
		c.target = a.query.String()
	}
	a.NavigationTimeout = timeout.or(navigationTimeout)
	a.query.Timeout, a.query.Hasty = timeout.or(defaultTimeout), timeout.TimeoutMs == 0
	return a, err
}
