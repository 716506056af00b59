package tester

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
	"rote/internal/testfiles"
)

const overridePrefix = "ROTE_VAR_"

// overrideOf gives the name that any shell can set: ROTE_VAR_ADMIN_PASSWORD for "admin-password".
func overrideOf(key string) string {
	return overridePrefix + strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToUpper(r)
		}
		return '_'
	}, key)
}

// settle gives the plan's environment its address and values, and refuses it if a test would lack a secret.
func (p *Plan) settle(s Selection) error {
	e, advice := &p.Environment, ""
	if p.projectID != "" {
		advice = ", or save the value with `rote variable set`"
	}
	keepsSecrets := true
	if s.BaseURL != "" && s.BaseURL != e.BaseURL {
		if err := testfiles.CheckBaseURL(s.BaseURL); err != nil {
			return fmt.Errorf("--base-url %w", err)
		}
		// A saved secret is bound to its environment's origins, which a flag does not change.
		keepsSecrets = slices.ContainsFunc(append([]string{e.BaseURL}, e.Origins...), func(other string) bool { return sameOrigin(other, s.BaseURL) })
		if e.BaseURL, p.isElsewhere = s.BaseURL, true; !keepsSecrets && advice != "" {
			advice = ". Saved secrets are not given to the other origin that --base-url names"
		}
	}
	// A CI server gives a secret that it does not have as an empty text.
	given := map[string]string{}
	for _, pair := range s.Overrides {
		if name, value, _ := strings.Cut(pair, "="); strings.HasPrefix(name, overridePrefix) && value != "" {
			given[overrideOf(name[len(overridePrefix):])] = value
		}
	}
	var variables []suite.Variable
	var known, missing []string
	for _, v := range e.Variables {
		name := overrideOf(v.Key)
		if other := slices.Index(known, name); other >= 0 && given[name] != "" {
			return fault.New(fault.InvalidArgument, "%s would set both %q and %q; rename one", name, e.Variables[other].Key, v.Key)
		}
		if known = append(known, name); given[name] != "" || (v.Secret && !keepsSecrets) {
			v.Value = given[name]
		}
		if !v.Secret || v.Value != "" {
			variables = append(variables, v)
		} else if p.uses(v.Key) {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return fault.New(fault.InvalidArgument, "the tests need secrets of the environment %q that have no value: set %s%s", e.Name, strings.Join(missing, " and "), advice)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, name) {
			p.Warnings = append(p.Warnings, fmt.Sprintf("%s names no variable of the environment %q%s", name, e.Name, macro.DidYouMean(name, known)))
		}
	}
	e.Variables = variables
	for i := range p.Tasks {
		p.Tasks[i].Job.Environment = *e
	}
	return nil
}

func sameOrigin(a, b string) bool {
	x, errX := url.Parse(a)
	y, errY := url.Parse(b)
	return errX == nil && errY == nil && x.Scheme == y.Scheme && strings.EqualFold(x.Host, y.Host)
}

// uses finds a variable that stands alone in braces. One inside a function is left for the execution to miss.
func (p *Plan) uses(key string) bool {
	reference := regexp.MustCompile(`(^|[^\\])\{\{\s*` + regexp.QuoteMeta(key) + `\s*\}\}`)
	return slices.ContainsFunc(p.Tasks, func(task Task) bool {
		c := task.Job.Case
		parts := []any{c.Preconditions, c.Cleanups, c.Callees}
		for _, step := range c.Steps {
			parts = append(parts, step.Commands)
		}
		text, _ := json.Marshal(parts)
		return !task.IsManual && reference.Match(text)
	})
}
