package cli

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// parseVars reads the --var flags. It refuses a name that the macro cannot be using, since a misspelt one would
// leave the default in force: the live site, say, in place of the test site.
func parseVars(pairs []string, m *macro.Macro) (macro.Vars, error) {
	vars := macro.Vars{}
	for _, pair := range pairs {
		name, value, found := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !found || name == "" {
			return nil, fault.New(fault.InvalidArgument, "--var takes NAME=VALUE, as in --var city=Oslo")
		}
		if !mayUse(m, name) {
			return nil, fault.New(fault.InvalidArgument, "--var: the macro has no variable %q%s", name, macro.DidYouMean(name, slices.Sorted(maps.Keys(m.Vars))))
		}
		vars[name] = value
	}
	return vars, nil
}

// mayUse errs on the side of yes.
func mayUse(m *macro.Macro, name string) bool {
	takesAny := func(step macro.Step) bool {
		return step.Type == macro.Call || step.Type == macro.Webhook || step.Script() != ""
	}
	text, _ := json.Marshal(macro.Macro{StartURL: m.StartURL, Vars: m.Vars, Steps: m.Steps})
	quoted, _ := json.Marshal(name)
	return slices.ContainsFunc(m.Steps, takesAny) || bytes.Contains(text, quoted[1:len(quoted)-1])
}
