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
}

// Compose makes a macro of actions. given maps each column to the value that it had in them.
func Compose(name string, actions []Action, given map[string]string) (Taught, error) {
	r := follow(actions)
	c := &composer{stored: map[string]bool{}, vars: macro.Vars{}, warnings: r.warnings}
	var err error
	if c.columns, err = newColumns(given); err != nil {
		return Taught{}, err
	}
	for _, step := range r.steps {
		c.stored[step.Stores()] = true
	}
	for _, step := range r.steps {
		c.noteEntry(step)
	}
	m := &macro.Macro{Name: name}
	for _, step := range r.steps {
		composed, err := c.compose(step, len(m.Steps)+1)
		if err != nil {
			return Taught{}, err
		}
		if composed.Type == macro.Navigate && m.StartURL == "" && len(m.Steps) == 0 {
			m.StartURL = composed.Value
		} else {
			m.Steps = append(m.Steps, composed)
		}
	}
	if len(m.Steps) == 0 {
		return Taught{}, fault.New(fault.NotFound, "nothing that has worked has been done on a page yet, so there are no steps to save")
	}
	m.Vars = c.vars
	return c.finish(m)
}

func (c *composer) finish(m *macro.Macro) (Taught, error) {
	taught := Taught{Columns: []string{}, Warnings: c.warnings}
	for _, one := range c.columns {
		switch {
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
	settled := maps.Clone(vars)
	maps.DeleteFunc(settled, func(name string, value any) bool {
		_, isList := value.([]any)
		return isList || c.stored[name]
	})
	text, err := macro.Scope{Vars: settled}.Fill(template)
	return text, err == nil && (macro.Escape(text) == template || !unsettled.MatchString(template))
}

func typesSecret(step taken) bool {
	if step.Type != macro.Type {
		return false
	}
	if step.Lesson != nil {
		return step.Lesson.Secret
	}
	// The step was in a branch that was not taken.
	return strings.Contains(strings.ToLower(step.Target.String()), "passw")
}

// noteEntry marks the column that a step enters, and makes one for a password.
func (c *composer) noteEntry(step taken) {
	if step.Type != macro.Type && step.Type != macro.Select {
		return
	}
	text, isLiteral := c.literal(step.Value, step.vars)
	if !isLiteral && typesSecret(step) {
		for name, value := range step.vars {
			if strings.Contains(step.Value, name) && !slices.ContainsFunc(c.columns, func(one *column) bool { return one.name == name }) {
				c.columns = c.columns.with(&column{name: name, value: macro.Text(value), isSecret: true, isUsed: true})
			}
		}
	}
	if !isLiteral || text == "" {
		return
	}
	one := c.columns.holding(text)
	if one == nil && typesSecret(step) {
		one = &column{name: c.freeName("password"), value: text}
		c.columns = c.columns.with(one)
	}
	if one != nil {
		one.isEntered, one.isSecret = true, one.isSecret || typesSecret(step)
	}
}

func (c *composer) freeName(base string) string {
	name := base
	for n := 2; c.stored[name] || c.vars[name] != nil || slices.ContainsFunc(c.columns, func(one *column) bool { return one.name == name }); n++ {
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
		if lesson.Place != "" {
			c.warnings = append(c.warnings, fmt.Sprintf("step %d finds its element by position alone, as nothing else tells it apart", number))
		}
	} else if composed.Target != nil {
		composed.Target = c.ownTarget(composed.Target, known, step.vars)
	}
	composed.Value = c.value(step)
	if text, isLiteral := c.literal(composed.Options.Text, step.vars); isLiteral {
		composed.Options.Text = c.columns.template(text)
	}
	composed.Options.Risky = composed.Options.Risky || (wasRisky && !composed.IsRisky())
	return composed, c.keepVars(composed, step.vars)
}

// ownTarget puts columns into the words of a target that the agent wrote.
func (c *composer) ownTarget(target *macro.Target, known columns, vars macro.Vars) *macro.Target {
	if target == nil {
		return nil
	}
	own := *target
	own.Locators, own.Within = slices.Clone(target.Locators), c.ownTarget(target.Within, known, vars)
	for i, locator := range own.Locators {
		if locator.Kind == macro.ByText || locator.Kind == macro.ByLabel || (locator.Kind == macro.ByRole && strings.Contains(locator.Value, ":")) {
			if text, isLiteral := c.literal(locator.Value, vars); isLiteral {
				own.Locators[i].Value = known.inLocator(macro.Locator{Kind: locator.Kind, Value: text})
			}
		}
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
		return c.columns.inURL(text)
	case macro.Upload, macro.Clipboard:
		return c.columns.template(text)
	case macro.Assert:
		if kind, arg, hasArg := strings.Cut(text, ":"); hasArg && kind != string(macro.AssertCount) {
			return kind + ":" + c.columns.template(arg)
		}
	}
	return step.Value
}

// keepVars gives the macro the variables that a step still needs, apart from those that a column gives.
func (c *composer) keepVars(step macro.Step, vars macro.Vars) error {
	encoded, _ := json.Marshal([]any{step.Target, step.Value, step.Options})
	for name, value := range vars {
		quoted, _ := json.Marshal(name)
		bare := regexp.QuoteMeta(string(quoted[1 : len(quoted)-1]))
		use := `\{\{[^}]*` + bare + `[^}]*\}\}`
		if step.Type == macro.RunJS || step.Type == macro.ForEach {
			use = bare
		}
		if step.Type != macro.Call && !regexp.MustCompile(use).Match(encoded) {
			continue
		}
		if at := slices.IndexFunc(c.columns, func(one *column) bool { return one.name == name }); at >= 0 {
			c.columns[at].isUsed = true
			continue
		}
		if one := c.columns.holding(macro.Text(value)); one != nil && one.isSecret {
			c.columns = c.columns.with(&column{name: name, value: one.value, isSecret: true, isUsed: true})
			continue
		}
		if old, kept := c.vars[name]; kept && !reflect.DeepEqual(old, value) {
			return fault.New(fault.Conflict, "two calls gave the variable %q different values; save from a later action, or do it again with another name", name)
		}
		c.vars[name] = value
	}
	return nil
}
