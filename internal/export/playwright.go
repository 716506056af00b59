package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// program is a file of Playwright Test, as it is being written.
type program struct {
	*source
	lines []string
	depth int
	// isText has each variable that vars can hold, and whether that is always a string.
	isText map[string]bool
	// needs has each environment variable that is read, with its name in Rote.
	needs     map[string]string
	helpers   map[string]bool
	functions map[*routine]string
	// With tabs or frames, the actions stand inside the test, where they see which one is current.
	hasTabs, hasFrames                      bool
	countsRows, calleesReadIndex, hasLabels bool

	// place is that of the current step, and loops counts those around it.
	place string
	loops int
}

func (p *program) line(text string) {
	p.lines = append(p.lines, when(text != "", strings.Repeat("  ", p.depth))+text)
}

func (p *program) open(text string) { p.line(text); p.depth++ }

func (p *program) end(text string) { p.depth--; p.line(text) }

func (p *program) await(code string) { p.line("await " + code + ";") }

func (p *program) comment(text string) {
	for _, line := range remark(text) {
		p.line(line)
	}
}

func (p *program) use(helper string) string {
	p.helpers[helper] = true
	return helper
}

func (p *program) help(helper string, args ...string) string { return call(p.use(helper), args...) }

// capture gives the lines that write adds, and takes them back.
func (p *program) capture(write func()) []string {
	from := len(p.lines)
	write()
	written := slices.Clone(p.lines[from:])
	p.lines = p.lines[:from]
	return written
}

func (s *source) asPlaywright() File {
	p := &program{source: s, isText: map[string]bool{}, needs: map[string]string{}, helpers: map[string]bool{}, functions: map[*routine]string{}}
	p.survey()
	tests := p.capture(p.writeTests)
	functions := p.capture(func() {
		if !p.hasTabs && !p.hasFrames {
			p.writeFunctions()
		}
	})
	if len(p.needs) > 0 {
		s.note("", false, "to run it, set %s", strings.Join(slices.Sorted(maps.Keys(p.needs)), ", "))
	}
	p.writeSettings()
	own := strings.Join(slices.Concat(p.lines, tests, functions), "\n") + "\n"
	helpers := helpersFor(p.helpers)
	return s.file(".spec.ts", []byte(importsFor(own+helpers)+own+helpers))
}

// survey learns of the variables, and names the functions.
func (p *program) survey() {
	holds := func(name string, isText bool) {
		was, isKnown := p.isText[name]
		p.isText[name] = isText && (was || !isKnown)
	}
	holdsAll := func(vars macro.Vars, areTemplates bool) {
		for name, value := range vars {
			_, isText := value.(string)
			holds(name, isText && !areTemplates)
		}
	}
	holdsAll(p.vars, false)
	for _, column := range p.columns {
		holds(column, true)
	}
	for step := range p.each {
		if holdsAll(step.Options.Vars, true); step.Options.Flag != "" {
			holds(strings.TrimSpace(step.Options.Flag), false)
		}
		p.hasLabels = p.hasLabels || (step.Type == macro.Break || step.Type == macro.Continue) && step.Loops() > 1
		if name := step.Stores(); name != "" {
			all, _ := macro.Parts(step.Value)
			holds(name, step.Type == macro.Extract && !step.Options.Live || step.Type == macro.SetVar && !step.Options.JSON && (len(all) != 1 || all[0].Expr == nil))
		}
		p.hasTabs, p.hasFrames = p.hasTabs || movesAmongTabs(step), p.hasFrames || movesAmongFrames(step)
	}
	for _, r := range p.routines() {
		steps, _ := json.Marshal(r.steps)
		p.calleesReadIndex = p.calleesReadIndex || bytes.Contains(steps, []byte("$index"))
		holdsAll(r.vars, false)
		p.functions[r] = p.functionName(r.title)
	}
}

// routines lists those that become functions.
func (p *program) routines() (all []*routine) {
	for _, r := range slices.Concat(p.before, p.after, p.called) {
		if !slices.Contains(all, r) {
			all = append(all, r)
		}
	}
	return all
}

var asciiWord = lazy.Regexp(`[a-z0-9]+`)

// functionName has at least two words, so it is no keyword.
func (p *program) functionName(title string) string {
	words := asciiWord().FindAllString(strings.ToLower(title), 8)
	if len(words) == 0 {
		words = []string{"action"}
	}
	if len(words) == 1 || words[0][0] <= '9' {
		words = slices.Insert(words, 0, "do")
	}
	name := words[0] + strings.Join(each(words[1:], func(word string) string { return strings.ToUpper(word[:1]) + word[1:] }), "")
	free := name
	for n := 2; strings.Contains(helperSource()+"baseExpect", free) || strings.HasPrefix(free, "turn") && free[4] <= '9' || slices.Contains(slices.Collect(maps.Values(p.functions)), free); n++ {
		free = fmt.Sprintf("%s%d", strings.Replace(name, "turn", "doTurn", 1), n)
	}
	return free
}

func (p *program) writeSettings() {
	p.line("")
	p.line("const expect = baseExpect.configure({ timeout: 10_000 });")
	p.line(call("test.use", object(when(p.baseURL != "", "baseURL: process.env.BASE_URL ?? "+quoted(p.baseURL)), "actionTimeout: 10_000", "navigationTimeout: 30_000")) + ";")
	if !p.isTest {
		p.line("// A retry would send its row a second time.")
	}
	p.line(call("test.describe.configure", object("timeout: 0", when(!p.isTest, "retries: 0"))) + ";")
	if len(p.rows) > 0 {
		p.line("")
		p.open("const rows = [")
		for _, row := range p.rows {
			cells := make([]string, len(p.columns))
			copy(cells, row)
			for i, column := range p.columns {
				cells[i] = entry(column, quoted(cells[i]))
			}
			p.line(cmp.Or(object(cells...), "{}") + ",")
		}
		p.end("];")
	}
	p.line("")
}

func (p *program) writeTests() {
	title, row := quoted(cmp.Or(p.name, "Macro")), "1"
	p.comment(p.description)
	if len(p.rows) > 0 {
		p.open("for (const [index, row] of rows.entries()) {")
		defer p.end("}")
		title, row = "`"+inBackticks(cmp.Or(p.name, "Macro"))+", row ${index + 1}`", "index + 1"
	}
	tags := each(p.tags, func(tag string) string { return quoted("@" + strings.Join(strings.Fields(tag), "-")) })
	isManual := !slices.ContainsFunc(p.body, (*routine).isAutomated)
	if isManual {
		p.note("", false, "this is a manual test, so Playwright skips it")
	}
	p.open("test" + when(isManual, ".skip") + "(" + title + when(len(tags) > 0, ", { tag: ["+strings.Join(tags, ", ")+"] }") + ", async ({ page }) => {")
	// The steps come first, as they show whether $row is read.
	steps := p.capture(p.writeParts)
	p.capture(p.writeFunctions)
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(p.vars)) {
		entries = append(entries, entry(name, literal(p.vars[name], quoted)))
	}
	entries = append(entries, when(len(p.rows) > 0, "...row"), when(p.countsRows, "$row: "+row))
	if strings.Contains(strings.Join(steps, "\n"), "vars") {
		p.line("const vars: " + p.use("Vars") + " = " + cmp.Or(object(entries...), "{}") + ";")
	}
	if p.hasFrames {
		p.line("let frame = undefined as Frame | undefined;")
	}
	if p.hasTabs {
		p.line(p.help("visitTab", "page") + ";")
	}
	if p.lines = append(p.lines, steps...); p.hasTabs || p.hasFrames {
		p.writeFunctions()
	}
	p.end("});")
}

func (r *routine) isAutomated() bool {
	return slices.ContainsFunc(r.steps, func(step macro.Step) bool { return step.Type != macro.Comment })
}

func (p *program) invoke(r *routine) string {
	return call(p.functions[r], when(!p.hasTabs && !p.hasFrames, "page"), "vars")
}

func (p *program) writeParts() {
	if len(p.after) > 0 {
		p.open("try {")
	}
	if p.startURL != "" {
		p.writeStep("startUrl", macro.Step{Type: macro.Navigate, Value: p.startURL})
	}
	for _, r := range p.before {
		p.await(call("test.step", quoted("Precondition: "+r.title), "() => "+p.invoke(r)))
	}
	for i, r := range p.body {
		switch {
		case !p.isTest:
			p.writeSteps(r)
			continue
		case !r.isAutomated():
			p.note(fmt.Sprint("step ", i+1), false, "it has no commands, so Playwright skips it")
		}
		p.open("await test.step" + when(!r.isAutomated(), ".skip") + "(" + quoted(r.title) + ", async () => {")
		p.comment(when(r.expected != "", "Expected: "+r.expected))
		p.writeSteps(r)
		p.end("});")
	}
	if len(p.after) > 0 {
		p.end("} finally {")
		p.depth++
		for _, r := range p.after {
			p.await(p.help("cleanUp", quoted(r.title), "() => "+p.invoke(r)))
		}
		p.end("}")
	}
}

func (p *program) writeFunctions() {
	for _, r := range p.routines() {
		p.line("")
		p.comment(r.title)
		p.open("async function " + call(p.functions[r], when(!p.hasTabs && !p.hasFrames, "page: Page"), "vars: "+p.use("Vars")) + ": Promise<void> {")
		p.writeSteps(r)
		p.end("}")
	}
}

func (p *program) writeSteps(r *routine) {
	for i, step := range r.steps {
		p.writeStep(r.place(i), step)
	}
}

func (p *program) writeStep(place string, step macro.Step) {
	if p.place = place; step.Label != "" && !step.HasDefaultLabel() {
		p.comment(step.Label)
	}
	from, depth, loops := len(p.lines), p.depth, p.loops
	reason := attempt(func() { p.forgiving(step, rule(playwrightRules(), step.Type)) })
	if reason == "" {
		return
	}
	p.note(place, true, "%s: %s", step.Type, reason)
	p.lines, p.depth, p.loops = p.lines[:from], depth, loops
	failure := p.help("notExported", quoted(fmt.Sprintf("%s (%s): %s", place, step.Type, reason)))
	switch step.Type {
	case macro.If:
		p.open("if (" + failure + ") {")
	case macro.Loop, macro.While, macro.ForEach:
		p.loops++
		p.openLoop("const " + p.turn() + " = 1; " + failure + "; ")
	default:
		p.line(failure + ";")
	}
}
