package mcpserver

import "rote/internal/macro"

var (
	anyObject = schema{"type": "object"}
	anyText   = schema{"type": "string"}
)

func listOf(item schema) schema { return schema{"type": "array", "items": item} }

var macroTarget = schema{"type": "object", "required": []string{"locators"}, "properties": schema{
	"locators": listOf(schema{"type": "object", "required": []string{"kind", "value"}, "properties": schema{
		"kind": schema{"type": "string", "enum": macro.LocatorKinds()}, "value": anyText, "tag": anyText, "frame": listOf(anyText),
	}}),
	"nth": schema{"type": "integer"}, "hasText": anyText, "within": schema{"type": "object", "description": "A target that holds this one."},
}}

var macroSteps = listOf(schema{"type": "object", "required": []string{"type"}, "properties": schema{
	"type": schema{"type": "string", "enum": macro.StepTypes()}, "target": macroTarget,
	"value": schema{"type": []string{"string", "number", "boolean"}}, "options": anyObject, "label": anyText,
}})

var dataSource = schema{"type": "object", "properties": schema{
	"type": schema{"type": "string", "enum": []string{"inline", "file"}}, "columns": listOf(anyText),
	"rows": listOf(listOf(anyText)), "path": anyText, "key": anyText, "sheet": schema{"type": []string{"string", "integer"}},
	"encoding": anyText, "delimiter": anyText, "headerRow": schema{"type": "integer"},
}}

// shapes describe the arguments that are parts of a macro. They are short, since every conversation pays for
// them, and use no references, which some clients refuse. The whole schema is macro.Schema.
var shapes = map[string]schema{
	"object":    anyObject,
	"text":      anyText,
	"texts":     listOf(anyText),
	"objects":   listOf(anyObject),
	"rows":      {"anyOf": []schema{anyText, listOf(schema{"type": "integer"})}},
	"signedOut": {"anyOf": []schema{anyObject, anyText}},
	"target":    macroTarget,
	"element": {"type": "object", "description": "One of ref, testId, selector, role with name, text, label or locators; optionally nth (from 0), hasText, within.", "properties": schema{
		"ref": anyText, "testId": anyText, "selector": anyText, "role": anyText, "name": anyText, "text": anyText, "label": anyText,
		"locators": listOf(anyObject), "nth": schema{"type": "integer"}, "hasText": anyText, "within": anyObject,
	}},
	"dataSource": dataSource,
	"data":       {"anyOf": []schema{dataSource, listOf(anyObject)}},
	"steps":      macroSteps,
	"command":    {"type": "object", "description": "A command, as in a test's step."},
	"testSteps": listOf(schema{"type": "object", "required": []string{"action"}, "properties": schema{
		"action": anyText, "expected": anyText, "commands": macroSteps,
	}}),
}
