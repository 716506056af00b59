package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// sideProject is a .side file of any version.
type sideProject struct {
	Version, URL   scalar
	Timeout, Delay scalar
	Tests          []sideTest
	Suites         []struct {
		Name           scalar
		PersistSession bool
		Tests          []scalar
	}

	// running holds the tests that are being written out, the outermost first.
	running []*sideTest
	byName  map[string]*sideTest
	// runs counts the commands that run commands have brought in.
	runs int
}

type sideTest struct {
	ID, Name scalar
	Commands []sideCommand

	commands []*command
}

type sideCommand struct {
	Command, Target, Value, Comment          scalar
	Targets, TargetFallback, FallbackTargets []sideLocator
	Values, ValueFallback                    []sideLocator
	Skip, OpensWindow                        bool
	WindowHandleName, WindowTimeout          scalar
}

// sideLocator is a locator and the name of the way in which it was made or, in early files, only the locator.
type sideLocator string

func (l *sideLocator) UnmarshalJSON(data []byte) error {
	var pair []scalar
	if data[0] != '[' {
		return (*scalar)(l).UnmarshalJSON(data)
	}
	err := json.Unmarshal(data, &pair)
	if len(pair) > 0 {
		*l = sideLocator(pair[0])
	}
	return err
}

// isBefore takes a file with no version for one of the first.
func (p *sideProject) isBefore(version float64) bool {
	own, _ := strconv.ParseFloat(string(p.Version), 64)
	return own < version
}

func (s scalar) number() int {
	n, _ := strconv.ParseFloat(strings.TrimSpace(string(s)), 64)
	return int(max(0, min(n, macro.MaxTimeoutMs)))
}

func (c sideCommand) read(place string) *command {
	written, isDisabled := strings.CutPrefix(strings.TrimSpace(string(c.Command)), "//")
	texts := func(lists ...[]sideLocator) (all []string) {
		for _, locator := range slices.Concat(lists...) {
			if len(all) < macro.MaxLocators && !slices.Contains(all, string(locator)) {
				all = append(all, string(locator))
			}
		}
		return all
	}
	read := &command{
		name: strings.TrimSuffix(strings.ToLower(strings.ReplaceAll(written, " ", "")), "andwait"), written: written, target: string(c.Target), value: string(c.Value),
		comment: string(c.Comment), place: place, isDisabled: isDisabled || c.Skip,
		others: texts(c.Targets, c.TargetFallback, c.FallbackTargets), valueOthers: texts(c.Values, c.ValueFallback),
	}
	if c.OpensWindow {
		read.opens, read.opensMs = string(c.WindowHandleName), c.WindowTimeout.number()
	}
	return read
}

func readSide(s *source, out *output) error {
	project := &sideProject{byName: map[string]*sideTest{}}
	if err := s.decode(project); err != nil {
		return err
	}
	switch {
	case !project.isBefore(4):
		return invalid("the project has the version %s, and Rote reads those up to 3.0", quote(string(project.Version)))
	case len(project.Tests) == 0:
		return invalid("the project has no tests")
	case len(project.Tests) > MaxMacros || len(project.Suites) > MaxMacros:
		return tooMuch("the project has more than the limit of %d tests or suites", MaxMacros)
	}
	var names variables
	for i := range project.Tests {
		test := &project.Tests[i]
		for j, c := range test.Commands {
			test.commands = append(test.commands, c.read(fmt.Sprint("command ", j+1)))
		}
		names.survey(test.commands)
		project.byName[string(test.Name)] = cmp.Or(project.byName[string(test.Name)], test)
	}
	const mostTags = 100
	suites := map[scalar][]int{}
	for i, suite := range project.Suites {
		for _, id := range suite.Tests {
			if own := suites[id]; len(own) == 0 || (own[len(own)-1] != i && len(own) < mostTags) {
				suites[id] = append(own, i)
			}
		}
	}
	handlers := sideHandlers()
	for i := range project.Tests {
		test := &project.Tests[i]
		t := newTranslator(out.begin(string(test.Name)), handlers, string(project.URL), names)
		t.side, t.waitMs, t.delayMs, project.running = project, patience(project.Timeout.number()), project.Delay.number(), []*sideTest{test}
		for _, index := range suites[test.ID] {
			suite := project.Suites[index]
			if name := shorten(string(suite.Name), 100); name != "" && !slices.Contains(t.Tags, name) {
				t.Tags = append(t.Tags, name)
			}
			if suite.PersistSession && suite.Tests[0] != test.ID {
				t.at("suite "+quote(string(suite.Name)), "")
				t.note(Differs, "the suite runs it in the session of the tests before it; run those first, in the same browser profile")
			}
		}
		t.sequence(t.nest(test.commands))
		if t.startBlank(); t.err != nil {
			return t.err
		}
		if err := t.finish(); err != nil {
			return err
		}
	}
	return nil
}

func sideHandlers() map[string]handler {
	all := sharedHandlers()
	for name, handle := range map[string]handler{
		"doubleclick":   pointing(macro.DblClick, "", false),
		"doubleclickat": pointing(macro.DblClick, "", true),
		"mousedown":     pointing(macro.Mouse, "down", false),
		"mousedownat":   pointing(macro.Mouse, "down", true),
		"mouseup":       pointing(macro.Mouse, "up", false),
		"mouseupat":     pointing(macro.Mouse, "up", true),
		"mousemoveat":   pointing(macro.Hover, "", true),
		"mouseout":      pointing(macro.Mouse, "out", false),
		"submit":        pointing(macro.Submit, "", false),

		"acceptalert":                                answering("alert", "accept"),
		"acceptconfirmation":                         answering("confirm", "accept"),
		"dismissconfirmation":                        answering("confirm", "dismiss"),
		"answerprompt":                               answering("prompt", "accept"),
		"dismissprompt":                              answering("prompt", "dismiss"),
		"webdriverchooseokonvisibleconfirmation":     answering("confirm", "accept"),
		"webdriverchoosecancelonvisibleconfirmation": answering("confirm", "dismiss"),
		"webdriveransweronvisibleprompt":             answering("prompt", "accept"),
		"webdriverchoosecancelonvisibleprompt":       answering("prompt", "dismiss"),
		"chooseokonnextconfirmation":                 announcing("confirm", "accept"),
		"choosecancelonnextconfirmation":             announcing("confirm", "dismiss"),
		"choosecancelonnextprompt":                   announcing("prompt", "dismiss"),

		"runscript":         (*translator).execute,
		"run":               (*translator).runTest,
		"setspeed":          (*translator).setSpeed,
		"storejson":         (*translator).storeJSON,
		"storeelementcount": all["storexpathcount"],
		"storewindowhandle": func(t *translator, c *command) {
			t.emit(macro.Step{Type: macro.Tab, Value: "current", Options: macro.Options{Name: t.write(c.stores())}})
		},
		"close":    func(t *translator, _ *command) { t.emit(macro.Step{Type: macro.Tab, Value: "close"}) },
		"debugger": func(t *translator, _ *command) { t.emit(macro.Step{Type: macro.Pause}) },
	} {
		all[name] = handle
	}
	addChecks(all, "nottext", "notvalue", "selectedvalue", "notselectedvalue", "selectedlabel", "notselectedlabel")
	addWaits(all, "text", "elementeditable", "elementnoteditable")
	all["waitforvisible"], all["waitforeditable"] = all["waitforelementvisible"], all["waitforelementeditable"]
	return all
}

func (t *translator) storeJSON(c *command) {
	// The escapes are JSON's own.
	t.keepsEscapes = true
	step := setVar("", t.text(c.target).template())
	t.keepsEscapes, step.Options.Name, step.Options.JSON = false, t.write(c.stores()), true
	if text, _ := macro.Literal(step.Value); passwordField().MatchString(text) {
		t.password()
	}
	t.emit(step)
}

var passwordField = lazy.Regexp(`(?i)"[^"]*(?:passw|pwd|secret)[^"]*"\s*:\s*"[^"]`)

func (t *translator) setSpeed(c *command) {
	text := strings.TrimSpace(cmp.Or(c.target, c.value))
	if _, err := macro.ParseCount(text); err != nil {
		t.refuse("its time is not a plain number")
		return
	}
	t.delayMs = scalar(text).number()
	t.remark(fmt.Sprintf("From here on, each action waits %d ms.", t.delayMs))
}

// runTest writes another test out in place, so that each macro stands alone.
func (t *translator) runTest(c *command) {
	p := t.side
	name, isConstant := t.withConstants(t.text(c.target), func(int, string) bool { return true }).constant()
	test := p.byName[name]
	switch {
	case !isConstant:
		t.refuse("a variable chooses the test while it runs; put each run inside an if")
	case test == nil:
		t.refuse("the project has no test %s", quote(name))
	case slices.Contains(p.running, test):
		t.refuse("the test %s would run itself", quote(name))
	case len(p.running) > macro.MaxCallDepth:
		t.err = tooMuch("%s, %s: tests run one another more than %d deep", quote(t.Name), c.place, macro.MaxCallDepth)
	case p.runs+len(test.commands) > MaxSteps:
		t.err = tooMuch("the tests run more than the limit of %d commands of one another", MaxSteps)
	default:
		p.runs, p.running = p.runs+len(test.commands), append(p.running, test)
		commands := make([]*command, len(test.commands))
		for i, own := range test.commands {
			brought := *own
			brought.place, commands[i] = quote(name)+", "+own.place, &brought
		}
		t.remark("Begin " + shorten(name, 200))
		t.sequence(t.nest(commands))
		t.remark("End " + shorten(name, 200))
		p.running = p.running[:len(p.running)-1]
		t.enter(c)
	}
}
