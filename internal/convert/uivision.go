package convert

import (
	"cmp"
	"fmt"
	"maps"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// visionMacro is what is known of a UI.Vision macro as a whole.
type visionMacro struct {
	// mentions holds the internal variables that its commands name, in lower case.
	mentions map[string]bool
	// jumps counts, for each label, the jumps to it that have not become blocks.
	jumps map[string]int
	// rows is set when its CSV file has become the data source.
	rows *rowLoop
	// readsFile is set when csvRead reads the file in each turn instead.
	readsFile bool
	// readsTimeout is set when a command reads !timeout_wait.
	readsTimeout bool
}

type visionFile struct {
	Name     scalar
	Commands []struct {
		Command, Target, Value, Description scalar
		Targets                             []scalar
	}
}

var internalName = lazy.Regexp(`![a-z]\w*`)

func readVision(s *source, out *output) error {
	var file visionFile
	if err := s.decode(&file); err != nil {
		return err
	}
	v := &visionMacro{mentions: map[string]bool{}, jumps: map[string]int{}}
	var commands []*command
	for i, row := range file.Commands {
		written, isDisabled := strings.CutPrefix(strings.TrimSpace(string(row.Command)), "//")
		c := &command{
			name: visionName(written), written: written, target: string(row.Target), value: string(row.Value),
			comment: string(row.Description), place: fmt.Sprint("command ", i+1), isDisabled: isDisabled,
		}
		for _, other := range row.Targets[:min(len(row.Targets), macro.MaxLocators)] {
			c.others = append(c.others, string(other))
		}
		if commands = append(commands, c); c.name == "comment" || isDisabled {
			continue
		}
		for _, name := range internalName().FindAllString(strings.ToLower(c.target+" "+c.value), -1) {
			v.mentions[name] = true
		}
		v.readsTimeout = v.readsTimeout || c.mentions("${!timeout_wait}")
		// A label that errors go to is reached from many places.
		v.jumps[c.jumpsTo()] += map[bool]int{false: 1, true: 2}[c.name == "onerror"]
	}
	delete(v.jumps, "")
	names := variables{ignoresCase: true}
	names.survey(commands)
	t := newTranslator(out.begin(cmp.Or(strings.TrimSpace(string(file.Name)), s.name)), visionHandlers(), "", names)
	t.vision = v
	nodes := v.untangle(t.nest(commands))
	if v.rows = v.findRows(nodes, names); v.rows != nil {
		t.eachRow(v.rows)
	} else {
		t.sequence(nodes)
		t.startBlank()
	}
	if t.err != nil {
		return t.err
	}
	return t.finish()
}

func visionName(written string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(written), "_v2"), "andwait")
	return cmp.Or(map[string]string{"endif": "end", "endwhile": "end", "endtimes": "end"}[name], name)
}

func visionHandlers() map[string]handler {
	all := sharedHandlers()
	maps.Copy(all, map[string]handler{
		"openbrowser":                (*translator).openPage,
		"refresh":                    func(t *translator, _ *command) { t.emit(macro.Step{Type: macro.Reload}) },
		"resize":                     (*translator).setWindowSize,
		"waitforvisible":             all["waitforelementvisible"],
		"storechecked":               reading(macro.ExtractInfo, macro.Options{What: "checked"}),
		"storeeval":                  (*translator).execute,
		"executescript_sandbox":      (*translator).execute,
		"executeasyncscript_sandbox": (*translator).execute,

		"comment":   (*translator).visionComment,
		"label":     func(t *translator, c *command) { t.remark("Label " + c.target) },
		"gotolabel": func(t *translator, c *command) { t.jumpIf("", c.jumpsTo()) },
		"gotoif":    func(t *translator, c *command) { t.jumpIf(t.condition(c, false), c.jumpsTo()) },
		"onerror":   (*translator).onError,
		"break":     leaving(macro.Break),
		"continue":  leaving(macro.Continue),
		"run":       (*translator).runMacro,
		"prompt":    (*translator).prompt,
		"throwerror": func(t *translator, c *command) {
			t.emit(macro.Step{Type: macro.Fail, Value: cmp.Or(t.text(c.target).template(), "throwError")})
		},

		"csvread":      (*translator).csvRead,
		"csvsave":      (*translator).csvSave,
		"csvsavearray": (*translator).csvSaveArray,
		"csvreadarray": (*translator).csvReadArray,

		"capturescreenshot":           (*translator).screenshot,
		"captureentirepagescreenshot": (*translator).screenshot,
		"ondownload": func(t *translator, c *command) {
			t.note(Differs, "a download keeps its own name and is listed in the row's files; for another name, make the click a download step")
			needless(t, c)
		},
		"bringbrowsertoforeground":       needless,
		"bringideandbrowsertobackground": needless,
	})
	addChecks(all, "attribute")
	return all
}

// visionComment also meets a disabled command, which UI.Vision writes as a comment with "type // locator".
func (t *translator) visionComment(c *command) {
	if written, target, isDisabled := strings.Cut(c.target, " // "); isDisabled && !strings.Contains(written, " ") {
		t.disabled(&command{written: written, target: target, value: c.value, others: c.others})
		return
	}
	t.remark(c.target + " " + c.value)
}

func (t *translator) screenshot(c *command) {
	if c.name != "capturescreenshot" {
		t.note(Differs, "the picture shows the window, and not the whole page")
	}
	t.emit(macro.Step{Type: macro.Screenshot, Value: t.text(c.target).template()})
}

func (t *translator) prompt(c *command) {
	question, proposal, _ := strings.Cut(c.target, "@")
	p := t.text(question)
	if proposal != "" {
		p = p.plus(" (for example ").join(t.text(proposal)).plus(")")
	}
	t.emit(macro.Step{Type: macro.Prompt, Value: t.write(c.stores()), Options: macro.Options{Question: p.template()}})
}

func (t *translator) runMacro(c *command) {
	path := strings.ReplaceAll(strings.TrimSpace(c.target), `\`, "/")
	name := strings.TrimSuffix(path[strings.LastIndexByte(path, '/')+1:], ".json")
	if strings.Contains(name, "${") {
		t.refuse("a variable chooses the macro while it runs; put each run inside an if")
		return
	}
	// It may store anything.
	clear(t.constants)
	t.note(Differs, "it calls the saved macro %s: import that too, and spell the variables that they share alike", quote(name))
	t.emit(macro.Step{Type: macro.Call, Value: name})
}
