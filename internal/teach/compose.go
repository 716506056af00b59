package teach

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// Taught is a macro that was made of actions.
type Taught struct {
	Macro *macro.Macro
	// Lessons has an entry for each of the macro's steps: what the page said of its element. It is nil for a step
	// with no element, and where the page's words held a password.
	Lessons []*Lesson
	// Columns must come with each row, and Secrets with each run or row. No value of either is in the macro.
	Columns, Secrets, Warnings []string
}

// composer turns the steps of a route into those of a macro.
type composer struct {
	columns columns
	// stored holds the variables that some step writes.
	stored   map[string]bool
	vars     macro.Vars
	warnings []string
	// passwords finds their spellings, and spelled says whose each is.
	passwords *regexp.Regexp
	spelled   map[string]*column
}

// Compose makes a macro of actions. given maps each column to the value that it had in them.
func Compose(name string, actions []Action, given map[string]string) (Taught, error) {
	r := follow(actions)
	c := &composer{stored: map[string]bool{}, vars: macro.Vars{}, warnings: r.warnings}
	var err error
	if c.columns, err = newColumns(given); err != nil {
		return Taught{}, err
	}
	c.noteEntries(r.steps)
	if len(actions) > 0 {
		c.noteEarlierPasswords(actions[0].earlier)
	}
	c.prepareSweep()
	m := &macro.Macro{Name: name}
	var lessons []*Lesson
	hasStart := beginsAtStartURL(r.steps)
	for at, step := range r.steps {
		composed, err := c.compose(step, len(m.Steps)+1)
		if err != nil {
			return Taught{}, err
		}
		if at == 0 && hasStart {
			m.StartURL = composed.Value
		} else {
			m.Steps, lessons = append(m.Steps, composed), append(lessons, c.fitToKeep(step.Lesson))
		}
	}
	if len(m.Steps) == 0 {
		return Taught{}, fault.New(fault.NotFound, "nothing that has worked has been done on a page yet, so there are no steps to save")
	}
	m.Vars = c.vars
	taught, err := c.finish(m)
	taught.Lessons = lessons
	return taught, err
}

// beginsAtStartURL reports whether the first step can become the startUrl, which a row passes over if its own first
// step opens a page.
func beginsAtStartURL(steps []taken) bool {
	if len(steps) == 0 || steps[0].Type != macro.Navigate {
		return false
	}
	next := 1 + slices.IndexFunc(steps[1:], func(step taken) bool { return step.Type != macro.Comment })
	return next == 0 || steps[next].Type != macro.Navigate
}

func (c *composer) finish(m *macro.Macro) (Taught, error) {
	taught := Taught{Columns: []string{}, Warnings: c.warnings}
	for _, one := range c.columns {
		switch {
		case !one.isUsed && one.isEarlier:
		case !one.isUsed:
			return Taught{}, fault.New(fault.InvalidArgument, "no action typed, chose or went by the value that is given for the column %q; give it exactly as it was typed", one.name)
		case one.isSecret:
			taught.Secrets = append(taught.Secrets, one.name)
		default:
			taught.Columns = append(taught.Columns, one.name)
		}
	}
	slices.Sort(taught.Columns)
	slices.Sort(taught.Secrets)
	encoded, err := json.Marshal(m)
	if err == nil {
		taught.Macro, err = macro.Parse(encoded)
	}
	return taught, err
}

var unsettled = regexp.MustCompile(`\{\{[^}]*[$(]`)

// literal gives a template's text, if that depends on nothing but the variables that the step was given.
func (c *composer) literal(template string, vars macro.Vars) (string, bool) {
	text, err := c.settled(vars).Fill(template)
	return text, err == nil && (macro.Escape(text) == template || !unsettled.MatchString(template))
}

func (c *composer) settled(vars macro.Vars) macro.Scope {
	settled := maps.Clone(vars)
	maps.DeleteFunc(settled, func(name string, value any) bool {
		_, isList := value.([]any)
		return isList || c.stored[name]
	})
	return macro.Scope{Vars: settled}
}

// noteEntries marks the columns that steps enter, and makes one for each password.
func (c *composer) noteEntries(steps []taken) {
	for _, step := range steps {
		c.stored[step.Stores()] = true
	}
	for at, step := range steps {
		if typesSecret(step) {
			c.notePassword(step, steps[:at], map[int]bool{})
		} else if step.Type == macro.Call {
			c.noteHandedPasswords(step, steps[:at])
		}
		if text, isLiteral := c.literal(step.Value, step.vars); isLiteral && (step.Type == macro.Type || step.Type == macro.Select) {
			if one := c.columns.holding(text); one != nil {
				one.isEntered = true
			}
		}
	}
}

func (c *composer) freeName(base string) string {
	name := base
	for n := 2; c.stored[name] || c.columns.named(name) != nil; n++ {
		name = fmt.Sprint(base, n)
	}
	return name
}

func (c *composer) compose(step taken, number int) (macro.Step, error) {
	composed := step.Step.Step
	wasRisky := composed.IsRisky()
	if composed.ID = ""; composed.Label != "" && composed.HasDefaultLabel() {
		composed.Label = ""
	}
	// A value that has not been entered yet stands in the page by chance, as a plan's name may in a menu.
	known := c.columns.only(func(one *column) bool { return !one.isSecret && (one.wasEntered || !one.isEntered) })
	if lesson := step.Lesson; lesson != nil && !step.KeepsTarget {
		composed.Target = known.target(lesson)
		// The box may be ticked already next time, and a click would then untick it.
		if lesson.Ticks != nil && composed.Type == macro.Click && composed.Options.Button+composed.Options.Modifiers == "" {
			step.Value, composed.Type = map[bool]string{true: "yes", false: "no"}[*lesson.Ticks], macro.Check
		}
		if lesson.Place != "" && composed.Target.Within == nil {
			c.warnings = append(c.warnings, fmt.Sprintf("step %d finds its element by position alone, as nothing else tells it apart", number))
		}
	} else if composed.Target != nil {
		composed.Target = c.ownTarget(composed.Target, known, step.vars)
	}
	if composed.Options.To = c.ownTarget(composed.Options.To, known, step.vars); step.To != nil {
		composed.Options.To = known.target(step.To)
	}
	composed.Value = c.value(step)
	c.noteTwins(composed, number)
	if text, isLiteral := c.literal(composed.Options.Text, step.vars); isLiteral {
		composed.Options.Text = c.columns.template(text)
	}
	c.renameVars(&composed, step.vars)
	if err := c.sweep(&composed, number); err != nil {
		return composed, err
	}
	composed.Options.Risky = composed.Options.Risky || (wasRisky && !composed.IsRisky())
	return composed, c.keepVars(composed, step.vars)
}

// noteTwins warns of a column that goes into a second field, which may have had the same value by chance.
func (c *composer) noteTwins(step macro.Step, number int) {
	one := c.columns.named(strings.Trim(step.Value, "{}"))
	if one == nil || one.isSecret || (step.Type != macro.Type && step.Type != macro.Select) {
		return
	}
	if field := step.Target.String(); one.field == "" {
		one.field = field
	} else if field != one.field {
		c.warnings = append(c.warnings, fmt.Sprintf("step %d enters the column %q into a second field; if that had the same value by chance, mend it with update_macro", number, one.name))
	}
}

// ownTarget puts columns into the words of a target that the agent wrote.
func (c *composer) ownTarget(target *macro.Target, known columns, vars macro.Vars) *macro.Target {
	if target == nil {
		return nil
	}
	own := *target
	own.Locators, own.Within = slices.Clone(target.Locators), c.ownTarget(target.Within, known, vars)
	gotColumn := false
	for i, locator := range own.Locators {
		if locator.Kind == macro.ByText || locator.Kind == macro.ByLabel || (locator.Kind == macro.ByRole && strings.Contains(locator.Value, ":")) {
			if text, isLiteral := c.literal(locator.Value, vars); isLiteral {
				own.Locators[i].Value = known.inLocator(macro.Locator{Kind: locator.Kind, Value: text})
				gotColumn = gotColumn || own.Locators[i].Value != macro.Escape(text)
			}
		}
	}
	if gotColumn {
		// The others would find the example's element for a row whose own is missing.
		keepLocators(&own, func(locator macro.Locator) bool {
			_, isFixed := c.literal(locator.Value, nil)
			return !isFixed
		})
	}
	if text, isLiteral := c.literal(own.HasText, vars); isLiteral {
		own.HasText = known.template(text)
	}
	return &own
}

func (c *composer) value(step taken) string {
	text, isLiteral := c.literal(step.Value, step.vars)
	if !isLiteral {
		return step.Value
	}
	switch step.Type {
	case macro.Type, macro.Select:
		if one := c.columns.holding(text); one != nil {
			one.wasEntered = true
			return one.variable()
		}
		// A value that some step enters whole is in another step's text by chance.
		return c.columns.only(func(one *column) bool { return !one.isEntered || one.isSecret }).template(text)
	case macro.Navigate:
		if address, err := c.settled(step.vars).FillURL(step.Value); err == nil {
			text = address
		}
		return c.columns.inURL(text)
	case macro.SetVar:
		if one := c.columns.holding(text); one != nil && one.isSecret {
			return one.variable()
		}
	case macro.Upload, macro.Clipboard:
		return c.columns.template(text)
	case macro.Assert:
		if kind, arg, hasArg := strings.Cut(text, ":"); hasArg && kind != string(macro.AssertCount) {
			return kind + ":" + c.columns.template(arg)
		}
	}
	return step.Value
}

// renameVars puts a column in the place of a variable that held its value, which would else stay the example's.
func (c *composer) renameVars(step *macro.Step, vars macro.Vars) {
	for name, value := range vars {
		if one := c.columns.holding(macro.Text(value)); one != nil && !c.stored[name] && c.columns.named(name) == nil {
			use := regexp.MustCompile(`(\\*)\{\{\s*` + regexp.QuoteMeta(name) + `\s*\}\}`)
			rewrite(step, func(template string) string {
				return use.ReplaceAllStringFunc(template, func(found string) string {
					if slashes := strings.Index(found, "{"); slashes%2 == 0 {
						return found[:slashes] + one.variable()
					}
					return found
				})
			})
		}
	}
}

// keepVars gives the macro the variables that a step still needs, apart from those that a column gives.
func (c *composer) keepVars(step macro.Step, vars macro.Vars) error {
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		if step.Type != macro.Call && !uses(step, name) {
			continue
		}
		value := vars[name]
		if one := c.columns.named(name); one != nil {
			one.isUsed = true
			continue
		}
		if c.holdsPassword(value) {
			c.columns = c.columns.with(&column{name: name, isSecret: true, isUsed: true})
			continue
		}
		if old, kept := c.vars[name]; kept && !reflect.DeepEqual(old, value) {
			return fault.New(fault.Conflict, "two calls gave the variable %q different values; save from a later action, or do it again with another name", name)
		}
		c.vars[name] = value
	}
	return nil
}
