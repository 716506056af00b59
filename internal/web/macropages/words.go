package macropages

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/vault"
	"rote/internal/web/ui"
)

// This file puts steps into plain words.

// word is a part of a sentence. Its kind is a class of macros.css, or empty for the words between.
type word struct{ kind, text string }

type sentence []word

const maxWordChars = 200

var noSign = &macro.SignedOut{}

func (s sentence) String() string {
	var text strings.Builder
	for _, w := range s {
		switch w.kind {
		case "element":
			text.WriteString("“" + w.text + "”")
		case "variable":
			text.WriteString("{{" + w.text + "}}")
		default:
			text.WriteString(w.text)
		}
	}
	return text.String()
}

// checks words each assertion. E stands for its element, or the page, and X for what it expects.
var checks = []ui.Option{
	{Value: "textContains", Label: "E shows X"},
	{Value: "notTextContains", Label: "E does not show X"},
	{Value: "textEquals", Label: "E says exactly X"},
	{Value: "exists", Label: "E is there"},
	{Value: "notExists", Label: "E is not there"},
	{Value: "valueEquals", Label: "E holds X"},
	{Value: "checked", Label: "E is ticked"},
	{Value: "unchecked", Label: "E is not ticked"},
	{Value: "enabled", Label: "E can be used"},
	{Value: "disabled", Label: "E cannot be used"},
	{Value: "count", Label: "E is there X times"},
	{Value: "urlContains", Label: "the address contains X"},
	{Value: "titleContains", Label: "the title contains X"},
}

// patternOf words a step. E stands for its element, X for the value that is also given, and V for the variable it sets.
func patternOf(step macro.Step) (pattern, value string) {
	switch step.Type {
	case macro.Type:
		if step.Value == "" {
			return "Empty E", ""
		}
		return "Type X into E", step.Value
	case macro.Select:
		return "Choose X in E", step.Value
	case macro.Check:
		if isOn, err := macro.ParseYesNo(cmp.Or(step.Value, "yes")); err == nil {
			return map[bool]string{true: "Tick E", false: "Untick E"}[isOn], ""
		}
		return "Tick E if X says yes, and else untick it", step.Value
	case macro.Upload:
		return "Upload X to E", step.Value
	case macro.Keypress:
		return map[bool]string{true: "Press X", false: "Press X in E"}[step.Target == nil], step.Value
	case macro.Extract, macro.ExtractTable:
		return "Read E, and keep it as V", ""
	case macro.ExtractList:
		return "Read every E, and keep them as V", ""
	case macro.SetVar:
		return "Keep X as V", step.Value
	case macro.Prompt:
		return "Ask you for V X", step.Options.Question
	case macro.Wait:
		return "Wait X milliseconds", step.Value
	case macro.WaitFor:
		return map[bool]string{true: "Wait until E has gone", false: "Wait until E shows"}[step.Value == "hidden"], ""
	case macro.Assert:
		assertion, _ := macro.ParseAssertion(step.Value)
		if at := slices.IndexFunc(checks, func(o ui.Option) bool { return o.Value == assertion.Word() }); at >= 0 {
			return "Check that " + checks[at].Label, assertion.Arg
		}
		return "Check E for X", step.Value
	}
	if pattern = cmp.Or(step.Type.Form().Verb, string(step.Type)); step.Target != nil {
		pattern += " E"
	}
	return pattern + " X", step.Value
}

var (
	placeholder = regexp.MustCompile(` ?\b[EXV]\b`)
	variable    = regexp.MustCompile(`\{\{(.*?)\}\}`)
)

func sentenceOf(step macro.Step) (s sentence) {
	pattern, value := patternOf(step)
	if step.Type == macro.Type && !strings.Contains(value, "{{") && jobs.IsSecretName(step.Target.Name()) {
		value = vault.Masked
	}
	from := 0
	for _, at := range placeholder.FindAllStringIndex(pattern, -1) {
		s, from = append(s, word{"", pattern[from:at[0]]}), at[1]
		switch pattern[at[1]-1] {
		case 'E':
			s = append(append(s, word{"", " "}), elementOf(step.Target)...)
		case 'V':
			s = append(s, word{"", " "}, word{"variable", step.Stores()})
		default:
			s = append(s, valueOf(value)...)
		}
	}
	s = append(s, word{"", pattern[from:]})
	if step.Options.To != nil {
		s = append(append(s, word{"", " to "}), elementOf(step.Options.To)...)
	}
	if step.Options.PressEnter {
		s = append(s, word{"", ", then press Enter"})
	}
	if step.Options.Optional {
		s = append(s, word{"", ", if it is there"})
	}
	return s
}

func elementOf(target *macro.Target) sentence {
	if target == nil || len(target.Locators) == 0 {
		return sentence{{"", "the page"}}
	}
	s := sentence{{"element", ui.Shorten(target.Name(), maxWordChars)}}
	if target.Nth != nil {
		s = append(s, word{"", fmt.Sprintf(" number %d", *target.Nth+1)})
	}
	if target.HasText != "" {
		s = append(append(s, word{"", " with"}), valueOf(target.HasText)...)
	}
	if target.Within != nil {
		s = append(append(s, word{"", " inside "}), elementOf(target.Within)...)
	}
	return s
}

// valueOf begins with a space, unless there is no value.
func valueOf(template string) (s sentence) {
	if template == "" {
		return nil
	}
	template, s = ui.Shorten(template, maxWordChars), sentence{{"", " "}}
	from := 0
	for _, at := range variable.FindAllStringSubmatchIndex(template, -1) {
		s, from = append(s, word{"literal", template[from:at[0]]}, word{"variable", template[at[2]:at[3]]}), at[1]
	}
	return slices.DeleteFunc(append(s, word{"literal", template[from:]}), func(w word) bool { return w.text == "" })
}

var locatorWords = []ui.Option{
	{Value: "label", Label: "label"},
	{Value: "text", Label: "text"},
	{Value: "role", Label: "role and name"},
	{Value: "placeholder", Label: "placeholder"},
	{Value: "id", Label: "id"},
	{Value: "name", Label: "field name"},
	{Value: "testid", Label: "test id"},
	{Value: "aria", Label: "ARIA label"},
	{Value: "css", Label: "CSS selector"},
	{Value: "xpath", Label: "XPath"},
}

// foundBy says how a target finds its element.
func foundBy(target *macro.Target) string {
	var ways []string
	for _, locator := range cmp.Or(target, &macro.Target{}).Locators {
		kind := string(locator.Kind)
		if at := slices.IndexFunc(locatorWords, func(o ui.Option) bool { return o.Value == kind }); at >= 0 {
			kind = locatorWords[at].Label
		}
		ways = append(ways, fmt.Sprintf("%s “%s”", kind, ui.Shorten(locator.Value, maxWordChars)))
	}
	return strings.Join(ways, " or ")
}

// section is one of a macro's lists of steps.
type section struct {
	name                macro.Section
	field, title, about string
}

var sections = []section{
	{macro.Main, "steps", "For each row", ""},
	{macro.Confirm, "confirm", "To look up a row that may have been sent", "If these steps pass, the row is on the site and is not sent again. End them with a check."},
	{macro.SignIn, "signIn", "To sign in again", "These steps run on the sign-in page when the login has run out. The settings say which page that is."},
}

func (s section) of(m *macro.Macro) []macro.Step {
	return cmp.Or(m.Of(s.name), &macro.Macro{}).Steps
}

// inWords gives a line for each part of a macro, for a difference. What it leaves out shows in that of the JSON.
func inWords(m *macro.Macro) string {
	lines := []string{"Name: " + m.Name}
	if m.StartURL != "" {
		lines = append(lines, "First page: "+m.StartURL)
	}
	if m.SignedOutWhen != nil {
		lines = append(lines, "Signed out at: "+m.SignedOutWhen.String())
	}
	for _, name := range slices.Sorted(maps.Keys(m.Vars)) {
		lines = append(lines, fmt.Sprintf("Value of %s: %s", name, map[bool]string{true: vault.Masked, false: macro.Text(m.Vars[name])}[jobs.IsSecretName(name)]))
	}
	if data := m.DataSource; data != nil {
		lines = append(lines, fmt.Sprintf("Data: %s, with the key %s", cmp.Or(data.Path, ui.Count(len(data.Rows), "row")), cmp.Or(data.Key, "none")))
	}
	for _, trigger := range m.ParsedTriggers() {
		lines = append(lines, "Trigger: "+triggerWords(trigger)+map[bool]string{false: " (off)"}[trigger.Enabled])
	}
	for _, part := range sections {
		if len(part.of(m)) > 0 {
			lines = append(lines, part.title+":")
		}
		for _, step := range part.of(m) {
			lines = append(lines, "  "+strings.Join(append([]string{sentenceOf(step).String()}, remarksOn(step)...), " · "))
		}
	}
	return strings.Join(lines, "\n")
}

// remarksOn gives what a step's sentence leaves out.
func remarksOn(step macro.Step) (remarks []string) {
	if step.Label != "" && !step.HasDefaultLabel() {
		remarks = append(remarks, step.Label)
	}
	if step.Target != nil {
		remarks = append(remarks, "found by "+foundBy(step.Target))
	}
	if step.Options.TimeoutMs > 0 {
		remarks = append(remarks, "waits up to "+ui.Duration(time.Duration(step.Options.TimeoutMs)*time.Millisecond))
	}
	if step.Options.Risky {
		remarks = append(remarks, "cannot be undone")
	}
	return remarks
}

// closerOf gives the step that ends the block which a step begins, goes on with or ends.
func closerOf(kind macro.StepType) macro.StepType {
	switch kind {
	case macro.If, macro.Else, macro.EndIf:
		return macro.EndIf
	case macro.Loop, macro.While, macro.ForEach, macro.EndLoop:
		return macro.EndLoop
	default:
		return ""
	}
}
