package macro

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	prose "text/template"
)

//go:embed prose/*.md
var proseFiles embed.FS

// Guide returns the Markdown that teaches an agent to write macros.
func Guide() string { return unpadded.Replace(render("guide.md")) }

// unpadded takes out of tables the padding that only a person would miss.
var unpadded = strings.NewReplacer("\n| ", "\n|", " |\n| ", "|\n|", " |\n", "|\n", " | ", "|", "---", "-")

// Reference returns the Markdown of docs/steps.md.
func Reference() string { return render("steps.md") }

// render puts the language's tables into a page. The pages are full of double braces, so they mark these with « and ».
func render(page string) string {
	tables := prose.FuncMap{
		"locators": locatorRows, "builtins": builtinRows, "functions": functionRows, "conditions": conditionRows,
		"assertions": assertionRows, "assertionLines": assertionLines, "options": optionRows, "limits": limitRows,
		"usualOptions": usualOptionRows, "stepLines": stepLines, "stepIndex": stepIndex, "stepSections": stepSections,
	}
	var out strings.Builder
	t := prose.Must(prose.New(page).Delims("«", "»").Funcs(tables).ParseFS(proseFiles, "prose/"+page))
	if err := t.Execute(&out, nil); err != nil {
		panic(err) // The page and its tables are compiled in, so a test meets this first.
	}
	return out.String()
}

func code[S ~string](text S) string { return "`" + string(text) + "`" }

func row(cells ...string) string { return "| " + strings.Join(cells, " | ") + " |" }

// markdownTable makes a table with a row for each item. heads holds the headings, with commas between them.
func markdownTable[T any](heads string, items []T, cells func(T) []string) string {
	names := strings.Split(heads, ", ")
	lines := []string{row(names...), row(slices.Repeat([]string{"---"}, len(names))...)}
	for _, item := range items {
		lines = append(lines, row(cells(item)...))
	}
	return strings.Join(lines, "\n")
}

func (p presence) String() string { return [...]string{"none", "optional", "required"}[p] }

func locatorRows() string {
	return markdownTable("kind, value, example", locatorTable, func(l locatorSpec) []string {
		return []string{code(l.kind), l.about, code(l.example)}
	})
}

func builtinRows() string {
	return markdownTable("built-in, value", builtinTable, func(b builtinSpec) []string { return []string{code(b.name), b.about} })
}

func functionRows() string {
	return markdownTable("function, gives", functionTable, func(f *function) []string { return []string{code(f.usage), f.about} })
}

func conditionRows() string {
	table := markdownTable("condition, holds when", operatorTable, func(o *operator) []string { return []string{code(o.form()), o.about} })
	for _, kind := range pageConditions {
		spec, _ := kind.spec()
		table += "\n" + row(code(kind), spec.about+" the step's target")
	}
	return table + "\n" + row(code(scriptPrefix+"X"), "the JavaScript expression X is truthy; it reads variables from `vars`")
}

func assertionRows() string {
	return markdownTable("value, target, passes when", assertTable, func(a assertSpec) []string {
		forms := a.words()
		if a.arg != none {
			forms[0] += ":X"
		}
		return []string{strings.Join(each(forms, code), ", "), a.target.String(), a.about}
	})
}

// assertionLines is assertionRows for the guide, with a mark in the place of each opposite.
func assertionLines() string {
	return strings.Join(each(assertTable, func(a assertSpec) string {
		form := code(string(a.kind) + map[bool]string{true: ":X"}[a.arg != none])
		marks := map[bool]string{true: "*"}[a.negatable] + map[presence]string{none: " [no target]", optional: " [target?]"}[a.target]
		return "- " + form + marks + ": " + a.about
	}), "\n")
}

func optionRows() string { return optionRowsOf(optionTable) }

// usualOptionRows is optionRows for the guide, which only names what imports need.
func usualOptionRows() string {
	steps := slices.DeleteFunc(slices.Clone(stepTable), func(s stepSpec) bool { return !s.has(forImports) })
	return optionRowsOf(optionTable[:len(optionTable)-len(importOptions)]) +
		"\n\nImported macros also use the steps " + strings.Join(each(steps, func(s stepSpec) string { return code(s.name) }), ", ") +
		" and the options " + strings.Join(each(importOptions, func(o optionSpec) string { return code(o.name) }), ", ") + "."
}

func optionRowsOf(options []optionSpec) string {
	return markdownTable("option, steps, meaning", options, func(o optionSpec) []string {
		var own []string
		takers := 0
		for _, spec := range stepTable {
			if slices.Contains(spec.options, o.name) {
				own = append(own, string(spec.name))
			}
			if slices.Contains(spec.allOptions(), o.name) {
				takers++
			}
		}
		switch {
		case takers == len(stepTable):
			own = []string{"all"}
		case o.name == "from" || o.name == "subject" || o.name == "account":
			own = []string{"the mail steps"}
		case o.name == "ignoreError" || o.name == "flag":
			own = []string{"any but those of control flow"}
		case own == nil:
			own = []string{"any with a target"}
		}
		return []string{code(o.name), strings.Join(own, ", "), o.about}
	})
}

func limitRows() string {
	return markdownTable("what, at most", [][]string{
		{"a macro's JSON", fmt.Sprint(MaxMacroBytes>>20, " MiB")},
		{"steps in a macro", fmt.Sprint(MaxSteps)},
		{"blocks inside one another", fmt.Sprint(MaxBlockDepth)},
		{"turns of one loop", fmt.Sprint(MaxLoopTurns)},
		{"what `readRows` reads", fmt.Sprint(MaxReadBytes>>20, " MiB")},
		{"calls inside one another", fmt.Sprint(MaxCallDepth)},
		{"locators of one target", fmt.Sprint(MaxLocators)},
		{"levels of `within`, or of `frame`", fmt.Sprint(MaxWithinDepth)},
		{"functions inside one another", fmt.Sprint(MaxTemplateDepth)},
		{"a template", fmt.Sprintf("%d MiB as written, %d MiB once filled", MaxTemplateBytes>>20, MaxFilledBytes>>20)},
		{"triggers of one macro", fmt.Sprint(MaxTriggers)},
		{"a regular expression or URL pattern", fmt.Sprint(MaxPatternBytes, " bytes")},
		{"headers of a request or mock", fmt.Sprintf("%d, of %d KiB each", MaxHeaders, MaxHeaderBytes>>10)},
		{"the body of a request or mock, once filled", fmt.Sprint(MaxFilledBytes>>20, " MiB")},
		{"the answer to a request", fmt.Sprintf("%d MiB, after %d redirects", MaxResponseBytes>>20, MaxRedirects)},
		{"mocks in force at once", fmt.Sprint(MaxMocks)},
		{"each side of a viewport", fmt.Sprint(MaxViewportSide)},
		{"a test", fmt.Sprintf("%d steps, %d commands, %d MiB", MaxTestSteps, MaxSteps, MaxTestBytes>>20)},
		{"`timeoutMs`", fmt.Sprint(MaxTimeoutMs)},
		{"the milliseconds of a `wait`", fmt.Sprint(MaxWaitMs)},
		{"inline data", fmt.Sprintf("%d rows, %d columns, %d cells", MaxInlineRows, MaxInlineColumns, MaxInlineCells)},
	}, func(cells []string) []string { return cells })
}

// stepLines gives each step one line, with its fields in brackets and a question mark on those that may be left out.
func stepLines() string {
	mark := map[presence]string{optional: "?"}
	usual := slices.DeleteFunc(slices.Clone(stepTable), func(s stepSpec) bool { return s.has(forImports) })
	return strings.Join(each(usual, func(s stepSpec) string {
		var fields []string
		if s.target != none {
			fields = append(fields, "target"+mark[s.target])
		}
		if s.value.need != none {
			fields = append(fields, "value"+mark[s.value.need]+": "+s.value.about)
		}
		if s.needs != "" {
			fields = append(fields, "options."+s.needs)
		}
		if s.stores != "" && s.has(storesInValue) {
			fields[len(fields)-1] += ", " + code(s.stores) + " by default"
		} else if s.stores != "" {
			fields = append(fields, "options.name?: "+code(s.stores)+" by default")
		}
		line := "- " + code(s.name)
		if fields != nil {
			line += " [" + strings.Join(fields, " | ") + "]"
		}
		if s.has(selfEvident) {
			return line
		}
		return line + ": " + s.summary
	}), "\n")
}

func stepIndex() string {
	return strings.Join(each(stepTable, func(s stepSpec) string {
		return fmt.Sprintf("[%s](#%s)", s.name, strings.ToLower(string(s.name)))
	}), ",\n")
}

func stepSections() string { return strings.Join(each(stepTable, stepSpec.section), "\n\n") }

func (s stepSpec) section() string {
	var facts []string
	if s.target != none {
		facts = append(facts, "- `target`: "+s.target.String())
	}
	if s.value.need != none {
		facts = append(facts, fmt.Sprintf("- `value` (%s): %s", s.value.need, s.value.about))
	}
	for _, option := range optionTable {
		name := "- " + code("options."+option.name)
		switch {
		case !slices.Contains(s.options, option.name):
			continue
		case option.name == s.needs:
			name += " (required)"
		case option.name == "name" && s.stores != "":
			name += " (" + code(s.stores) + " by default)"
		}
		facts = append(facts, name+": "+option.about)
	}
	paragraphs := []string{"### " + string(s.name), s.summary, strings.Join(facts, "\n"), "```json\n" + s.example + "\n```"}
	return strings.Join(slices.DeleteFunc(paragraphs, blank), "\n\n")
}
