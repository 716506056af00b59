package teach

import (
	"maps"
	"regexp"
	"slices"

	"rote/internal/macro"
)

// rewrite passes each template of a step through change. What the step shares with the journal is copied first.
func rewrite(step *macro.Step, change func(string) string) {
	if step.Script() == "" && step.Type != macro.Comment {
		step.Value = change(step.Value)
	}
	options := &step.Options
	options.RewriteHTTP(change)
	step.Target, options.To = rewritten(step.Target, change), rewritten(options.To, change)
	options.Text, options.Question, options.Vars = change(options.Text), change(options.Question), maps.Clone(options.Vars)
	options.Expect, options.Which = change(options.Expect), change(options.Which)
	for name, value := range options.Vars {
		if template, isText := value.(string); isText {
			options.Vars[name] = change(template)
		}
	}
}

func rewritten(target *macro.Target, change func(string) string) *macro.Target {
	if target == nil {
		return nil
	}
	own := &macro.Target{Locators: slices.Clone(target.Locators), Nth: target.Nth, First: target.First, IncludeHidden: target.IncludeHidden, HasText: change(target.HasText), Within: rewritten(target.Within, change)}
	for i, locator := range own.Locators {
		own.Locators[i].Value, own.Locators[i].Frame = change(locator.Value), nil
		for _, selector := range locator.Frame {
			own.Locators[i].Frame = append(own.Locators[i].Frame, change(selector))
		}
	}
	return own
}

// keepLocators drops a target's other locators, unless none would be left. One may name the frame for all.
func keepLocators(target *macro.Target, keep func(macro.Locator) bool) {
	all := target.Locators
	if !slices.ContainsFunc(all, keep) {
		return
	}
	target.Locators = slices.DeleteFunc(slices.Clone(all), func(locator macro.Locator) bool { return !keep(locator) })
	if at := slices.IndexFunc(all, func(locator macro.Locator) bool { return len(locator.Frame) > 0 }); at >= 0 {
		setFrame(target, all[at].Frame)
	}
}

var expression = regexp.MustCompile(`(?s)\{\{.*?\}\}`)

// uses reports whether a step names a variable, as a word of its own.
func uses(step macro.Step, name string) bool {
	word := regexp.MustCompile(`(^|[^\pL\pN_])` + regexp.QuoteMeta(name) + `($|[^\pL\pN_])`)
	found := (step.Script() != "" || step.Type == macro.ForEach) && word.MatchString(step.Value)
	rewrite(&step, func(template string) string {
		found = found || slices.ContainsFunc(expression.FindAllString(template, -1), word.MatchString)
		return template
	})
	return found
}
