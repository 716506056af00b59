package macro

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
)

func TestLimitsAreExact(t *testing.T) {
	const locator = `{"kind": "id", "value": "a"}`
	repeat := func(text string, n int) string { return strings.Join(slices.Repeat([]string{text}, n), ",") }
	step := func(format string, args ...any) string { return withSteps(fmt.Sprintf(format, args...)) }
	pause := func(value string) string { return step(`{"type": "pause", "value": %q}`, value) }
	for name, test := range map[string]struct {
		most int
		with func(n int) string
	}{
		"steps":    {MaxSteps, func(n int) string { return withSteps(repeat(`{"type": "back"}`, n)) }},
		"blocks":   {MaxBlockDepth, func(n int) string { return outline(strings.Repeat("if ", n) + strings.Repeat("endIf ", n)) }},
		"locators": {MaxLocators, func(n int) string { return withSteps(clickBy(repeat(locator, n))) }},
		"frames": {MaxWithinDepth, func(n int) string {
			return withSteps(clickBy(`{"kind": "id", "value": "a", "frame": [` + repeat(`"iframe"`, n) + `]}`))
		}},
		"within": {MaxWithinDepth, func(n int) string {
			return withSteps(clickOn(strings.Repeat(`{"locators": [`+locator+`], "within": `, n+1) + "null" + strings.Repeat("}", n+1)))
		}},
		"template": {MaxTemplateBytes, func(n int) string { return pause(strings.Repeat("a", n)) }},
		"name":     {MaxNameBytes, func(n int) string { return pause("{{" + strings.Repeat("a", n) + "}}") }},
		"functions": {MaxTemplateDepth, func(n int) string {
			return pause("{{" + strings.Repeat("trim(", n) + "a" + strings.Repeat(")", n) + "}}")
		}},
		"timeout": {MaxTimeoutMs, func(n int) string { return step(`{"type": "back", "options": {"timeoutMs": %d}}`, n) }},
		"wait":    {MaxWaitMs, func(n int) string { return step(`{"type": "wait", "value": %d}`, n) }},
		"turns":   {MaxLoopTurns, func(n int) string { return step(`{"type": "loop", "value": %d}, {"type": "endLoop"}`, n) }},
		"columns": {MaxInlineColumns, func(n int) string {
			return `{"steps": [{"type": "back"}], "dataSource": {"columns": [` + numbers(n) + `]}}`
		}},
	} {
		t.Run(name, func(t *testing.T) {
			mustParse(t, test.with(test.most))
			_, err := Parse([]byte(test.with(test.most + 1)))
			wantFault(t, err, fault.LimitExceeded, fmt.Sprint(test.most))
		})
	}
}

func numbers(count int) string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprint(i)
	}
	return strings.Join(texts, ",")
}

func TestLargeInputIsRefused(t *testing.T) {
	_, err := Parse(make([]byte, MaxMacroBytes+1))
	wantFault(t, err, fault.LimitExceeded, "CSV file")
	_, err = ParseData([]byte(`{"columns": [` + numbers(MaxInlineColumns) + `], "rows": [` + strings.Repeat("[],", MaxInlineCells/MaxInlineColumns) + `[]]}`))
	wantFault(t, err, fault.LimitExceeded, "cells")
}

func TestSmallTemplatesCannotFillMemory(t *testing.T) {
	scope := Scope{Vars: Vars{"big": strings.Repeat("a", MaxFilledBytes/2), "list": make([]any, 1000)}}
	for _, source := range []string{
		"{{big}}{{big}}{{big}}", "{{random(2000000000)}}", "{{pad(1, 2000000000)}}", `{{replace(big, "a", big)}}`, "{{join(list, big)}}",
	} {
		_, err := scope.Fill(source)
		wantFault(t, err, fault.LimitExceeded, "the filled text is longer")
	}
}
