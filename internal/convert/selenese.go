package convert

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"rote/internal/macro"
)

// Selenium IDE and UI.Vision both descend from Selenese: a command with a target and a value. This file holds what
// turns either into steps. A dialect's own commands are in side.go and uivision.go.

// command is one line of a test.
type command struct {
	// name is in lower case, with an old name changed to today's. written is as in the file.
	name, written  string
	target, value  string
	comment, place string
	// others and valueOthers are the recorder's other locators for the target and the value.
	others, valueOthers []string
	isDisabled          bool
	// opens names the variable for a window that the command opens, within opensMs.
	opens   string
	opensMs int
}

func (c *command) mentions(name string) bool {
	return strings.Contains(strings.ToLower(c.target+" "+c.value), name)
}

// handler makes the steps of one command.
type handler func(*translator, *command)

// manner is what earlier commands have set for the steps that follow.
type manner struct {
	// The times are in milliseconds. 0 is the default.
	waitMs, loadMs, delayMs int
	ignoresErrors           bool
	keepsEscapes            bool
	// rescue is the label at which a command's failure goes on.
	rescue string
}

// translator makes one macro.
type translator struct {
	*builder
	manner
	handlers map[string]handler
	base     *url.URL
	// side is nil for UI.Vision, and vision for Selenium IDE.
	side   *sideProject
	vision *visionMacro
	variables
	dialogs
	loops []openLoop
	// depth counts the blocks around the current command.
	depth int
	// windows holds the names, as in win_ser_1, of the windows that have been seen.
	windows map[string]bool
	// refusal says why the current command cannot be carried over.
	refusal string
	// label goes on the current command's first step.
	label string
	// err is a limit that has been met.
	err error
}

func newTranslator(b *builder, handlers map[string]handler, base string, names variables) *translator {
	t := &translator{builder: b, handlers: handlers, variables: names, windows: map[string]bool{}}
	t.actor, t.stored, t.constants = -1, map[string]bool{}, map[string]string{}
	if parsed, err := url.Parse(strings.TrimSpace(cmp.Or(b.out.options.BaseURL, base))); err == nil && isWeb(parsed) {
		t.base = parsed
	}
	return t
}

// refuse has the current command become a fail step. The first reason counts.
func (t *translator) refuse(format string, args ...any) {
	t.refusal = cmp.Or(t.refusal, fmt.Sprintf(format, args...))
}

func (t *translator) enter(c *command) {
	t.at(c.place, c.written)
	// A test that others run is read once for each. A variable costs far more to read than its bytes.
	const dear = 200
	for _, text := range slices.Concat([]string{c.target, c.value, c.comment}, c.others, c.valueOthers) {
		t.out.bytes += len(text) + dear*strings.Count(text, "${")
	}
	t.refusal, t.label = "", shorten(c.comment, 200)
}

// settle stands the fail step in the place of a command that was refused, and reports whether it was.
func (t *translator) settle() bool {
	why := t.refusal
	if t.refusal = ""; why != "" {
		t.unsupported("%s", why)
	}
	return why != ""
}

func (t *translator) translate(c *command) {
	t.enter(c)
	handle := t.handlers[c.name]
	switch {
	case t.isFull():
		return
	case c.isDisabled:
		t.disabled(c)
		return
	case c.name == "":
		t.remark(c.comment)
		return
	case handle == nil:
		t.unsupported("%s", t.whyUnknown(c))
		return
	}
	from := len(t.Steps)
	tracks := t.vision != nil && t.beforeVision(c)
	handle(t, c)
	if c.opens != "" {
		t.put(macro.Step{Type: macro.Tab, Value: "opened", Options: macro.Options{Name: t.write(c.opens), TimeoutMs: patience(c.opensMs)}})
	}
	if t.vision != nil && t.refusal == "" && strings.EqualFold(c.stores(), csvLine) {
		t.put(setVar(t.readInternal("!csvline").name, "{{append("+csvLine+", "+csvCell+")}}"))
	}
	if !t.settle() && tracks {
		t.afterVision(from)
	}
}

func (t *translator) whyUnknown(c *command) string {
	for _, prefix := range []string{"x", "ocr", "visual", "vision", "ai"} {
		if t.vision != nil && strings.HasPrefix(c.name, prefix) {
			return "it works on the screen or the desktop, and Rote works on a page's elements"
		}
	}
	return "Rote has no step for this command"
}

// disabled keeps a command that is switched off as a comment, but for any password in it.
func (t *translator) disabled(c *command) {
	words := []string{"Disabled:", c.written, c.target, c.value}
	if soundsSecret(append([]string{c.target, c.value, c.comment}, c.others...)...) {
		words = words[:2]
	}
	t.remark(strings.Join(words, " "))
}

func (t *translator) remark(text string) {
	if text = strings.TrimSpace(text); text != "" {
		t.put(macro.Step{Type: macro.Comment, Value: text})
	}
}

// patience gives a timeout only where it is longer than Rote's own.
func patience(ms int) int {
	if int64(ms) <= macro.DefaultTimeout.Milliseconds() {
		return 0
	}
	return min(ms, macro.MaxTimeoutMs)
}

// emit adds a command's steps in the present manner, unless it has been refused.
func (t *translator) emit(steps ...macro.Step) {
	if t.refusal != "" {
		return
	}
	if t.delayMs > 0 && slices.ContainsFunc(steps, stirs) {
		t.put(macro.Step{Type: macro.Wait, Value: fmt.Sprint(t.delayMs)})
	}
	if slices.ContainsFunc(steps, stirs) {
		t.actor, t.open = len(t.Steps), nil
	}
	for _, step := range steps {
		o := &step.Options
		switch {
		case o.TimeoutMs > 0:
		case step.Type == macro.Navigate || step.Type == macro.Reload:
			o.TimeoutMs = t.loadMs
		case step.Target != nil || step.Type == macro.Assert:
			o.TimeoutMs = t.waitMs
		}
		if t.vision != nil && !step.Type.Steers() && step.Type != macro.SetVar && step.Type != macro.Log {
			t.forgive(o)
		}
		step.Label, t.label = t.label, ""
		t.add(step)
	}
}

// stirs reports whether a step can have the page raise a dialog.
func stirs(s macro.Step) bool {
	return s.MaySend() || slices.Contains([]macro.StepType{macro.Type, macro.Navigate, macro.Reload, macro.Hover, macro.Mouse, macro.Compute}, s.Type)
}

func setVar(name, template string) macro.Step {
	return macro.Step{Type: macro.SetVar, Value: template, Options: macro.Options{Name: name}}
}

func needless(t *translator, c *command) { t.remark(c.written + " is not needed in Rote.") }

// sharedHandlers gives the commands that mean the same in both dialects.
func sharedHandlers() map[string]handler {
	all := map[string]handler{
		"open":                (*translator).openPage,
		"click":               pointing(macro.Click, "", false),
		"clickat":             pointing(macro.Click, "", true),
		"mouseover":           pointing(macro.Hover, "", false),
		"draganddroptoobject": (*translator).drag,
		"check":               pointing(macro.Check, "yes", false),
		"uncheck":             pointing(macro.Check, "no", false),
		"select":              choosing(""),
		"addselection":        choosing("add"),
		"removeselection":     choosing("remove"),
		"type":                (*translator).typeText,
		"sendkeys":            (*translator).sendKeys,
		"editcontent":         (*translator).editContent,
		"selectframe":         (*translator).selectFrame,
		"selectwindow":        (*translator).selectWindow,
		"setwindowsize":       (*translator).setWindowSize,
		"pause":               (*translator).pause,
		"echo": func(t *translator, c *command) {
			t.emit(macro.Step{Type: macro.Log, Value: t.text(c.target).template()})
		},
		"executescript":      (*translator).execute,
		"executeasyncscript": (*translator).execute,
		"store":              (*translator).store,
		"storetext":          reading(macro.Extract, macro.Options{Live: true}),
		"storevalue":         reading(macro.Extract, macro.Options{Attr: "value", Live: true}),
		"storeattribute":     (*translator).storeAttribute,
		"storexpathcount":    reading(macro.ExtractInfo, macro.Options{What: "count"}),
		"storetitle":         (*translator).storeTitle,
		"waitforpagetoload":  needless,
		"assert":             comparing(false),
		"verify":             comparing(true),
		"assertalert":        expecting("alert"),
		"assertconfirmation": expecting("confirm"),
		"assertprompt":       expecting("prompt"),
		"answeronnextprompt": announcing("prompt", "accept"),
	}
	addChecks(all, "text", "value", "title", "checked", "notchecked", "editable", "noteditable", "elementpresent", "elementnotpresent")
	addWaits(all, "elementpresent", "elementnotpresent", "elementvisible", "elementnotvisible")
	return all
}
