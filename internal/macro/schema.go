package macro

import (
	"encoding/json"
	"slices"
	"strings"
)

// schema is one object of a JSON Schema.
type schema = map[string]any

// Schema returns the JSON Schema of a macro file. It judges the shape of each step. What lies inside a
// template or a selector, and whether blocks pair up, is left to Parse.
func Schema() []byte {
	root := schema{
		"$schema":  "https://json-schema.org/draft/2020-12/schema",
		"title":    "Rote macro",
		"type":     "object",
		"required": []string{"steps"},
		"properties": schema{
			"name":          described(typed("string"), "What the macro is called."),
			"startUrl":      described(typed("string"), "The page on which each row begins, unless the first step is a navigate."),
			"steps":         listOf(ref("step"), 1, MaxSteps),
			"dataSource":    ref("dataSource"),
			"vars":          described(typed("object"), "Variables and their first values."),
			"tags":          listOf(typed("string"), 0, MaxSteps),
			"confirm":       described(listOf(ref("step"), 0, MaxSteps), "Looks up a row whose outcome is unknown: it was sent if all steps pass, and was not if an assertion fails."),
			"signIn":        described(listOf(ref("step"), 0, MaxSteps), "Renews the login when signedOutWhen holds."),
			"signedOutWhen": signedOutSchema(),
			"triggers":      triggersSchema(),
		},
		"$defs": schema{
			"step":       stepSchema(),
			"options":    optionsSchema(),
			"target":     targetSchema(),
			"locator":    locatorSchema(),
			"dataSource": sourceSchema(),
			"scalar":     schema{"type": []string{"string", "number", "boolean"}},
		},
	}
	text, err := json.MarshalIndent(root, "", "  ")
	if err != nil {
		panic(err) // The maps above hold only text, numbers and lists.
	}
	return append(text, '\n')
}

func typed(name string) schema { return schema{"type": name} }

func ref(name string) schema { return schema{"$ref": "#/$defs/" + name} }

func described(s schema, about string) schema {
	s["description"] = about
	return s
}

func listOf(item schema, least, most int) schema {
	return schema{"type": "array", "items": item, "minItems": least, "maxItems": most}
}

// having matches an object with that field.
func having(field string, value schema) schema {
	return schema{"required": []string{field}, "properties": schema{field: value}}
}

func stepSchema() schema {
	return schema{
		"type":     "object",
		"required": []string{"type"},
		"properties": schema{
			"id":      described(ref("scalar"), "Filled in when left out."),
			"type":    schema{"enum": StepTypes()},
			"label":   described(typed("string"), "Names the step in messages. Filled in when left out."),
			"target":  ref("target"),
			"value":   ref("scalar"),
			"options": ref("options"),
		},
		"allOf": each(stepTable, func(spec stepSpec) schema {
			return schema{"if": having("type", schema{"const": spec.name}), "then": spec.schema()}
		}),
	}
}

// schema says what a step of this type adds to the shape that all steps have.
func (s stepSpec) schema() schema {
	options := schema{"propertyNames": schema{"enum": s.allOptions()}}
	if s.name == Drag {
		options["properties"] = schema{"to": ref("target")}
	} else if s.name.IsMail() {
		options["properties"] = schema{"to": ref("scalar")}
	}
	fields := schema{"value": s.value.schema(), "options": options}
	whole := schema{"description": s.summary, "properties": fields}
	var needed []string
	switch s.target {
	case required:
		needed = append(needed, "target")
	case none:
		fields["target"] = false
	default:
	}
	if s.value.need == required {
		needed = append(needed, "value")
	}
	if s.needs != "" {
		needed, options["required"] = append(needed, "options"), []string{s.needs}
	}
	if needed != nil {
		whole["required"] = needed
	}
	if forms := s.forms(); forms != nil {
		whole["anyOf"] = forms
	}
	return whole
}

func (v valueSpec) schema() schema {
	if v.need == none {
		return schema{"const": ""}
	}
	s := schema{"description": v.about}
	switch {
	case v.words != nil && v.need == optional:
		s["enum"] = append(slices.Clone(v.words), "")
	case v.words != nil:
		s["enum"] = v.words
	case v.need == required:
		s["minLength"] = 1
	}
	return s
}

// forms lists the ways to write a step whose value decides whether it takes a target.
func (s stepSpec) forms() []schema {
	aimed, unaimed := schema{"required": []string{"target"}}, schema{"properties": schema{"target": false}}
	both := func(a, b schema) schema { return schema{"allOf": []schema{a, b}} }
	switch s.name {
	case Assert:
		return []schema{
			both(aimed, schema{"properties": schema{"value": anyOfPatterns(append(assertionPatterns(none), "$"))}}),
			both(unaimed, having("value", anyOfPatterns(assertionPatterns(required)))),
		}
	case If, While:
		return []schema{
			both(aimed, having("value", schema{"enum": pageConditions})),
			both(unaimed, having("value", schema{"type": "string", "pattern": `^\s*js:|` + operatorForm().String()})),
		}
	case Scroll:
		return []schema{aimed, having("value", schema{"minLength": 1})}
	default:
		return nil
	}
}

// assertionPatterns has a pattern for each assertion, except those whose target is as given.
func assertionPatterns(except presence) []string {
	var patterns []string
	for _, spec := range assertTable {
		if spec.target != except {
			patterns = append(patterns, "(?:"+strings.Join(spec.words(), "|")+")"+map[presence]string{none: `\s*$`, optional: `\s*:`, required: `\s*:\s*\S`}[spec.arg])
		}
	}
	return patterns
}

func anyOfPatterns(patterns []string) schema {
	return schema{"type": "string", "pattern": `^\s*(?:` + strings.Join(patterns, "|") + ")"}
}

func optionsSchema() schema {
	fields := schema{}
	for _, option := range optionTable {
		var s schema
		switch option.field(&Options{}).(type) {
		case *int:
			s = schema{"type": "integer", "minimum": 0, "maximum": MaxTimeoutMs}
		case *bool, **bool:
			s = typed("boolean")
		case targetOrText:
			s = schema{"anyOf": []schema{ref("target"), ref("scalar")}}
		case *Vars:
			s = typed("object")
		case *map[string]string:
			s = schema{"type": "object", "additionalProperties": ref("scalar"), "maxProperties": MaxHeaders}
		case *any:
			s = schema{}
		default:
			s = ref("scalar")
		}
		fields[option.name] = described(s, option.about)
	}
	return schema{"type": "object", "properties": fields, "additionalProperties": false}
}

func targetSchema() schema {
	return schema{
		"type":                 "object",
		"required":             []string{"locators"},
		"additionalProperties": false,
		"properties": schema{
			"locators": described(listOf(ref("locator"), 1, MaxLocators), "The first with exactly one visible match counts."),
			"nth":      schema{"type": "integer", "minimum": 0, "description": "Picks one of several matches, counted from 0."},
			"hasText":  described(ref("scalar"), "Keeps the matches whose text contains this."),
			"within":   described(ref("target"), "Keeps the matches inside the element that this target finds."),

			"first":         described(typed("boolean"), "Takes the first of several matches, in the current frame."),
			"includeHidden": described(typed("boolean"), "Has hidden elements count as matches, in the current frame."),
		},
	}
}

func locatorSchema() schema {
	return schema{
		"type":     "object",
		"required": []string{"kind", "value"},
		"properties": schema{
			"kind": schema{"anyOf": each(locatorTable, func(spec locatorSpec) schema {
				return schema{"const": spec.kind, "description": spec.about}
			})},
			"value": schema{"$ref": "#/$defs/scalar", "pattern": `\S`},
			"tag":   described(typed("string"), "Keeps the elements of this name, such as button."),
			"frame": described(listOf(typed("string"), 0, MaxWithinDepth), "A CSS selector for each iframe on the way from the top page."),

			"fallback": described(typed("boolean"), "Holds the locator back until half of the step's time has passed."),
		},
	}
}

func sourceSchema() schema {
	cell := schema{"type": []string{"string", "number", "boolean", "null"}}
	object := schema{"type": "object", "additionalProperties": cell}
	inline := schema{
		"type":    schema{"const": "inline"},
		"columns": listOf(ref("scalar"), 0, MaxInlineColumns),
		"rows":    listOf(schema{"anyOf": []schema{listOf(cell, 0, MaxInlineColumns), object}}, 0, MaxInlineRows),
	}
	file := schema{
		"type":      schema{"const": "file"},
		"path":      schema{"type": "string", "minLength": 1},
		"sheet":     schema{"type": []string{"string", "integer"}, "minimum": 1, "description": "A workbook's sheet, by name or by number from 1."},
		"encoding":  described(typed("string"), "The encoding of a text file that is not Unicode, such as windows-1252."),
		"delimiter": described(typed("string"), "The character between cells, or tab, comma, semicolon, pipe or space."),
		"headerRow": schema{"type": "integer", "minimum": -1, "description": "The row that names the columns, from 1; -1 if there is none."},
		"numbered":  described(typed("boolean"), "Names the columns COL1, COL2 and so on. It needs headerRow."),
		"columns":   described(listOf(typed("string"), 0, MaxInlineColumns), "New names for the columns, from the left. An empty one keeps the file's own."),
	}
	key := described(ref("scalar"), "The column that tells rows apart. A row that an earlier run has done is skipped.")
	inline["key"], file["key"] = key, key
	return schema{"anyOf": []schema{
		{"description": "Rows written into the macro.", "type": "object", "properties": inline, "additionalProperties": false},
		{"description": "A CSV, TSV, xlsx, JSON or JSON Lines file.", "type": "object", "properties": file, "required": []string{"path"}, "additionalProperties": false},
		described(listOf(object, 0, MaxInlineRows), "One object for each row."),
	}}
}

func signedOutSchema() schema {
	pattern := schema{"type": "string", "pattern": `\S`, "maxLength": MaxPatternBytes}
	byURL := schema{"type": "object", "required": []string{"url"}, "properties": schema{"url": pattern}, "additionalProperties": false}
	return schema{
		"description": "What shows that the login has expired: an element, or text in the URL, where * stands for anything.",
		"anyOf":       []schema{ref("target"), byURL, pattern},
	}
}

func triggersSchema() schema {
	kind := func(name TriggerType, needs string, fields schema) schema {
		fields["enabled"] = typed("boolean")
		fields["webhook"] = described(typed("string"), "A URL that is told the outcome.")
		declares := having("type", schema{"const": name})
		declares["type"] = "object"
		return schema{"if": declares, "then": schema{"required": []string{needs}, "properties": fields}}
	}
	return schema{
		"description": "A list of what starts the macro. Anything but a schedule or a visit is kept, and never fires.",
		"items": schema{"allOf": []schema{
			kind(OnSchedule, "cron", schema{
				"cron":     described(typed("string"), "Minute, hour, day of the month, month and day of the week; or @hourly, @daily and the like."),
				"timeZone": described(typed("string"), "A name such as Europe/Berlin; the machine's own unless set."),
			}),
			kind(OnVisit, "url", schema{"url": described(typed("string"), "The whole URL, where * stands for anything.")}),
		}},
	}
}
