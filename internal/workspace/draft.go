package workspace

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/suite"
)

// DraftArgs are those of Draft.
type DraftArgs struct {
	ProjectRef
	// EnvironmentID is that in which the macro was made. Left out, it is the one with the origin of the macro's first address.
	EnvironmentID string       `json:"environmentId,omitempty"`
	Macro         *macro.Macro `json:"macro"`
	// Secrets names the macro's variables that are known to stand for passwords.
	Secrets []string `json:"secrets,omitempty"`
}

// Draft is a macro's steps, fit for a test or an action.
type Draft struct {
	Steps []suite.Step `json:"steps"`
	// Secrets and Variables name what the steps read from an environment.
	Secrets   []string `json:"secrets,omitempty"`
	Variables []string `json:"variables,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Commands gives those of all the steps, for an action.
func (d Draft) Commands() []macro.Step { return slices.Concat(commandLists(d.Steps)...) }

// Draft makes steps of a macro, and saves nothing. An address in the environment becomes relative, and a password
// becomes the name of a secret variable.
func (s *Service) Draft(ctx context.Context, caller Caller, args DraftArgs) (Draft, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (d Draft, _ error) {
		if args.Macro == nil {
			return d, invalid("there is no macro to make steps of")
		}
		d.Secrets = slices.Clone(args.Secrets)
		commands, err := d.commandsOf(args.Macro)
		if err != nil {
			return d, err
		}
		home, err := in.homeOf(commands, args.EnvironmentID)
		if err != nil {
			return d, err
		}
		for i, command := range commands {
			if command.Type == macro.Navigate {
				commands[i].Value = relativeTo(home.BaseURL, command.Value)
			}
		}
		if at := slices.IndexFunc(commands, opensWholeAddress); at >= 0 {
			d.warn("%.200s stays a whole address, as it is outside the environment's baseUrl; the other environments will open it too", commands[at].Value)
		}
		defined := map[string]bool{}
		for _, v := range in.Variables(home.ID) {
			defined[v.Key] = !v.Unset
		}
		d.Steps = group(append(d.sortVariables(args.Macro, commands, defined), commands...))
		if unset := slices.DeleteFunc(slices.Concat(d.Secrets, d.Variables), func(key string) bool { return defined[key] }); len(unset) > 0 {
			d.warn("before it is executed, give the environment a value for %s with set_variable, and secret: true for those in secrets", strings.Join(unset, ", "))
		}
		return d, nil
	})
}

func (d *Draft) warn(format string, args ...any) {
	d.Warnings = append(d.Warnings, fmt.Sprintf(format, args...))
}

func (d *Draft) noteSecret(name string) {
	if !slices.Contains(d.Secrets, name) {
		d.Secrets = append(d.Secrets, name)
	}
}

var (
	vaultSecret   = lazy.Regexp(`(\{\{\s*(?:totp\(\s*)?)secret\.([\w-]+)`)
	passwordWords = lazy.Regexp(`(?i)passw|passphrase|pwd|secret|token|^(pass|pw|pin)$`)
)

// commandsOf gives a copy of the macro's steps that begins at its startUrl, and holds no password.
func (d *Draft) commandsOf(m *macro.Macro) ([]macro.Step, error) {
	commands := slices.Clone(m.Steps)
	first := slices.IndexFunc(commands, func(c macro.Step) bool { return c.Type != macro.Comment })
	if m.StartURL != "" && (first < 0 || commands[first].Type != macro.Navigate) {
		commands = slices.Insert(commands, 0, macro.Step{Type: macro.Navigate, Value: m.StartURL})
	}
	typed := map[string]string{}
	for i := range commands {
		c := &commands[i]
		if c.ID = ""; c.Label != "" && c.HasDefaultLabel() {
			c.Label = ""
		}
		if c.MayTypePassword() && c.Value != "" && !strings.Contains(c.Value, "{{") {
			for n := 1; typed[c.Value] == ""; n++ {
				if name := "password" + strings.TrimPrefix(fmt.Sprint(n), "1"); !slices.Contains(d.Secrets, name) {
					typed[c.Value], d.Secrets = name, append(d.Secrets, name)
				}
			}
			c.Value = "{{" + typed[c.Value] + "}}"
		}
	}
	assertTheEnd(commands)
	if len(m.Confirm)+len(m.SignIn)+len(m.Triggers) > 0 || m.DataSource != nil {
		d.warn("only the macro's steps are taken, not its data, confirm, signIn or triggers; a login belongs in a precondition")
	}
	// The secrets of this machine's vault become those of the environment, wherever in a command they stand.
	text := encode(commands)
	for _, found := range vaultSecret().FindAllSubmatch(text, -1) {
		d.noteSecret(string(found[2]))
	}
	return suite.ParseCommands(vaultSecret().ReplaceAll(text, []byte("$1$2")))
}

// assertTheEnd makes assertions of the waits that end a macro, since they are what it takes for success.
func assertTheEnd(commands []macro.Step) {
	for i := len(commands) - 1; i >= 0 && isCheck(commands[i]); i-- {
		if c := &commands[i]; c.Type == macro.WaitFor && !c.Options.Optional {
			kind := map[string]macro.AssertKind{"": macro.AssertExists, "visible": macro.AssertExists, "hidden": macro.AssertNotExists}[c.Value]
			if kind != "" {
				c.Type, c.Value = macro.Assert, string(kind)
			}
		}
	}
}

func opensWholeAddress(c macro.Step) bool {
	return c.Type == macro.Navigate && strings.HasPrefix(strings.ToLower(c.Value), "http") && strings.Contains(c.Value, "://")
}

// homeOf gives the zero Environment if none is named, and none fits.
func (in *scope) homeOf(commands []macro.Step, environmentID string) (home suite.Environment, _ error) {
	if environmentID != "" {
		return in.environment(environmentID)
	}
	environments := in.Environments(in.projectID)
	for _, command := range commands {
		for _, e := range environments {
			if opensWholeAddress(command) && sameOrigin(e.BaseURL, command.Value) && (home.ID == "" || strings.HasPrefix(command.Value, e.BaseURL) && len(e.BaseURL) > len(home.BaseURL)) {
				home = e
			}
		}
		if home.ID != "" {
			break
		}
	}
	return home, nil
}

// relativeTo gives an address as it resolves against a base URL, or unchanged if it is of another origin.
func relativeTo(baseURL, address string) string {
	base, err := url.Parse(baseURL)
	if err != nil || !sameOrigin(baseURL, address) {
		return address
	}
	_, rest, _ := strings.Cut(address, "://")
	rest = "/" + strings.TrimPrefix(rest[strings.IndexAny(rest+"/", "/?#"):], "/")
	folder := base.EscapedPath()[:strings.LastIndex(base.EscapedPath(), "/")+1]
	switch below, isBelow := strings.CutPrefix(rest, folder); {
	case strings.HasPrefix(rest, "//"), strings.HasPrefix(rest, `/\`):
		return address
	case isBelow && len(folder) > 1:
		return "./" + below
	default:
		return rest
	}
}

// sortVariables notes those that the commands read, and gives commands that set the ones which the macro has a plain
// value for and the environment has not.
func (d *Draft) sortVariables(m *macro.Macro, commands []macro.Step, defined map[string]bool) (setters []macro.Step) {
	noSteps := func(string) (*macro.Macro, error) { return &macro.Macro{}, nil }
	// Whatever is wrong with the commands is said when they are saved.
	inputs, _ := macro.Inputs(&macro.Macro{Steps: commands}, noSteps)
	for _, name := range inputs {
		switch value, hasValue := m.Vars[name]; {
		case slices.Contains(d.Secrets, name) || passwordWords().MatchString(name):
			d.noteSecret(name)
		case hasValue && !defined[name]:
			setters = append(setters, macro.Step{Type: macro.SetVar, Value: macro.Escape(macro.Text(value)), Options: macro.Options{Name: name}})
		default:
			d.Variables = append(d.Variables, name)
		}
	}
	return setters
}
