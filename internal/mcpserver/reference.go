package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Schemas gives the definition of every tool as JSON. It is committed, so that a change of interface shows in review.
func Schemas() ([]byte, error) {
	var definitions []any
	for _, t := range allTools() {
		definitions = append(definitions, t.definition())
	}
	text, err := json.MarshalIndent(definitions, "", "  ")
	return append(text, '\n'), err
}

var effectWords = map[effect]string{
	reads: "Changes nothing.", adds: "Changes only what Rote keeps.", erases: "Erases what Rote keeps.",
	looks: "Only reads the page.", moves: "Changes what the browser shows.", acts: "Can act on a site.",
}

// Reference gives the Markdown of docs/tools.md.
func Reference() string {
	var page strings.Builder
	page.WriteString("<!-- Generated from internal/mcpserver by `make generate`. Do not edit. -->\n\n# Tools\n\n" +
		"[MCP](mcp.md) explains the results and errors, and [tools.schema.json](tools.schema.json) holds the schemas.\n")
	for _, set := range toolsets {
		fmt.Fprintf(&page, "\n## Toolset `%s`\n", set)
		for _, t := range allTools() {
			if t.toolset == set {
				t.document(&page)
			}
		}
	}
	return page.String()
}

func (t tool) document(page *strings.Builder) {
	fmt.Fprintf(page, "\n### `%s`\n\n%s *%s*\n", t.name, t.about, effectWords[t.effect])
	if t.hasTwin {
		page.WriteString("\nWhile the `browser` toolset is on, this tool is not listed, but it still answers.\n")
	}
	if t.alsoWith != nil {
		fmt.Fprintf(page, "\n`--tools %s` offers it too.\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(t.alsoWith), "[]"), " ", ","))
	}
	if len(t.params) > 0 {
		page.WriteString("\n| argument | takes | meaning |\n| --- | --- | --- |\n")
	}
	for _, p := range t.params {
		name, takes := "`"+p.name+"`", cmp.Or(shapeWords[p.shape], jsonTypes[p.kind.Kind()].words)
		if p.required {
			name += " (required)"
		}
		if p.with != "" {
			name += fmt.Sprintf(" (with the toolset `%s`)", p.with)
		}
		if len(p.enum) > 0 {
			takes = "`" + strings.Join(p.enum, "`, `") + "`"
		}
		if p.bounds != nil {
			takes = plainNumber(p.bounds[0]) + " to " + plainNumber(p.bounds[1])
		}
		if p.fallback != "" {
			takes += "; default `" + p.fallback + "`"
		}
		fmt.Fprintf(page, "| %s | %s | %s |\n", name, takes, p.about)
	}
}

var shapeWords = map[string]string{
	"element": "a [target](browser.md#targets)", "object": "an object", "text": "text", "texts": "a list of texts", "target": "a [target](steps.md#targets)",
	"dataSource": "a [data source](steps.md#data)", "data": "[data](steps.md#data)", "steps": "a list of [steps](steps.md)",
	"objects": "a list of objects", "testSteps": "a list of [a test's steps](workspace.md#tests)",
}
