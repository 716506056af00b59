package teach

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// commonplace matches a password such as "admin" or "password", which stands by chance in addresses, markup and
// scripts. It is replaced only where it is a value.
var commonplace = regexp.MustCompile(`(?s)^(.{0,3}|[A-Za-z][a-z]{0,7})$`)

func typesSecret(step taken) bool {
	if step.Type != macro.Type {
		return false
	}
	if step.Lesson != nil {
		return step.Lesson.Secret
	}
	// The step was in a branch that was not taken.
	return step.MayTypePassword()
}

// notePassword makes a secret of a step's value, or of what it was made of: variables, and the earlier steps that
// set them. traced holds the indexes of those that have been looked at.
func (c *composer) notePassword(step taken, before []taken, traced map[int]bool) {
	if text, isLiteral := c.literal(step.Value, step.vars); isLiteral && step.Type != macro.ForEach {
		if one := c.columns.holding(text); one != nil {
			one.isSecret = true
		} else if text != "" {
			c.columns = c.columns.with(&column{name: c.freeName("password"), value: text, isSecret: true})
		}
		return
	}
	source := macro.Step{Type: step.Type, Value: step.Value}
	for _, name := range slices.Sorted(maps.Keys(step.vars)) {
		if !uses(source, name) {
			continue
		}
		if one := c.columns.named(name); one != nil {
			one.isSecret = true
		} else {
			c.columns = c.columns.with(&column{name: name, value: macro.Text(step.vars[name]), isSecret: true, isUsed: true})
		}
	}
	for at, earlier := range before {
		if (earlier.Type == macro.SetVar || earlier.Type == macro.ForEach) && !traced[at] && uses(source, earlier.Stores()) {
			traced[at] = true
			c.notePassword(earlier, before[:at], traced)
		}
	}
}

var passwordName = regexp.MustCompile(`(?i)passw|passphrase|pwd|secret|^(pass|pw|pin)$`)

// noteHandedPasswords goes by the names of a call's variables, as the journal does not see what the callee types.
func (c *composer) noteHandedPasswords(call taken, before []taken) {
	for _, name := range slices.Sorted(maps.Keys(call.vars)) {
		if passwordName.MatchString(name) && c.columns.named(name) == nil {
			c.columns = c.columns.with(&column{name: name, value: macro.Text(call.vars[name]), isSecret: true, isUsed: true})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(call.Options.Vars)) {
		if passwordName.MatchString(name) {
			entry := macro.Step{Type: macro.Type, Value: macro.Text(call.Options.Vars[name])}
			c.notePassword(taken{Step{Step: entry}, call.vars}, before, map[int]bool{})
		}
	}
}

func passwordsOf(actions []Action) columns {
	c := &composer{stored: map[string]bool{}}
	c.noteEntries(follow(actions).steps)
	return c.columns
}

func (c *composer) noteEarlierPasswords(actions []Action) {
	for _, password := range passwordsOf(actions) {
		if !commonplace.MatchString(password.value) && c.columns.holding(password.value) == nil {
			c.columns = c.columns.with(&column{name: c.freeName("password"), value: password.value, isSecret: true, isEarlier: true})
		}
	}
}

var (
	// formEscapes turns url.QueryEscape's spelling into that of a form, and componentEscapes into that of a script.
	formEscapes      = strings.NewReplacer("%2A", "*", "~", "%7E")
	componentEscapes = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")
)

// spellings gives a password as a template, an address and a script's string may have it.
func spellings(password string) []string {
	inQuery, inList := url.QueryEscape(password), macro.Text([]any{password})
	all := []string{
		password, inQuery, strings.ReplaceAll(inQuery, "+", "%20"), formEscapes.Replace(inQuery), componentEscapes.Replace(inQuery), url.PathEscape(password),
		inList[2 : len(inList)-2], strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(password),
	}
	for _, spelling := range all {
		all = append(all, macro.Escape(spelling))
	}
	return all
}

func (c *composer) prepareSweep() {
	c.spelled = map[string]*column{}
	var variables []string
	for _, one := range c.columns {
		variables = append(variables, regexp.QuoteMeta("{{"+one.name+"}}"))
		if one.isSecret && !commonplace.MatchString(one.value) {
			for _, spelling := range spellings(strings.ToValidUTF8(one.value, "\uFFFD")) {
				c.spelled[spelling] = one
			}
		}
	}
	if len(c.spelled) == 0 {
		return
	}
	longestFirst := slices.SortedFunc(maps.Keys(c.spelled), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	for i, spelling := range longestFirst {
		longestFirst[i] = regexp.QuoteMeta(spelling)
	}
	// A variable is matched in order to be passed over, as its name may hold a password such as "password2".
	c.passwords = regexp.MustCompile(strings.Join(variables, "|") + `|(\\*?)(` + strings.Join(longestFirst, "|") + `)`)
}

// replacePasswords gives with the column of each password in a text, and the backslashes that stand before it.
func (c *composer) replacePasswords(text string, with func(slashes string, one *column) string) string {
	if c.passwords == nil {
		return text
	}
	return c.passwords.ReplaceAllStringFunc(text, func(found string) string {
		if parts := c.passwords.FindStringSubmatch(found); parts[2] != "" {
			return with(parts[1], c.spelled[parts[2]])
		}
		return found
	})
}

func (c *composer) masked(text string) string {
	return c.replacePasswords(text, func(slashes string, _ *column) string { return slashes + "(password)" })
}

func (c *composer) showsPassword(text string) bool { return c.masked(text) != text }

// holdsPassword reports whether a variable's value is a password, or has one in it at any depth.
func (c *composer) holdsPassword(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, c.holdsPassword)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), c.holdsPassword)
	case macro.Vars:
		return c.holdsPassword(map[string]any(value))
	}
	one := c.columns.holding(macro.Text(value))
	return (one != nil && one.isSecret) || c.showsPassword(macro.Text(value))
}

// fitToKeep gives the lesson, or nil if a password stands anywhere in it.
func (c *composer) fitToKeep(lesson *Lesson) *Lesson {
	if c.passwords == nil {
		return lesson
	}
	var texts any
	if encoded, err := json.Marshal(lesson); err != nil || json.Unmarshal(encoded, &texts) != nil || c.holdsPassword(texts) {
		return nil
	}
	return lesson
}

// sweep takes passwords out of all of a step's texts, or refuses the step.
func (c *composer) sweep(step *macro.Step, number int) error {
	step.Target, step.Options.To = rewritten(step.Target, strings.Clone), rewritten(step.Options.To, strings.Clone)
	for _, target := range []*macro.Target{step.Target, step.Options.To} {
		for ; target != nil; target = target.Within {
			keepLocators(target, func(locator macro.Locator) bool { return !c.showsPassword(locator.Value) })
		}
	}
	rewrite(step, func(template string) string {
		// A backslash would escape the braces.
		return c.replacePasswords(template, func(slashes string, one *column) string { return slashes + slashes + one.variable() })
	})
	for name, value := range step.Options.Vars {
		if one := c.columns.holding(macro.Text(value)); one != nil && one.isSecret {
			step.Options.Vars[name] = one.variable()
		}
	}
	if step.Label = c.masked(step.Label); step.Type == macro.Comment {
		step.Value = c.masked(step.Value)
	}
	if (step.Script() != "" && c.showsPassword(step.Value)) || c.holdsPassword(step.Options.Vars) {
		return fault.New(fault.Forbidden, "step %d (%s) spells out a password that was typed, which a macro must not hold; "+
			"do the job again with the password in vars, and save from there", number, step.Type)
	}
	for _, one := range c.columns {
		if one.isSecret && slices.ContainsFunc([]string{step.Label, expression.ReplaceAllString(step.Value, "")}, func(text string) bool { return one.within(text) >= 0 }) {
			c.warnings = append(c.warnings, fmt.Sprintf("step %d has a word that is also a password that was typed; take it out unless it is there by chance", number))
			break
		}
	}
	return nil
}
