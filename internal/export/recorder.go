package export

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/plainjson"
)

// The limits of a recording.
const (
	// MaxRecordedSteps bounds the steps that are gone through, once rows, loops and calls are written out.
	MaxRecordedSteps = 100_000
	// MaxRecordingBytes bounds what they become.
	MaxRecordingBytes = 32 << 20
	// longestTimeout is the most that Recorder takes, in milliseconds.
	longestTimeout = 30_000
)

// recorded is a step of Chrome DevTools Recorder. Which fields it has depends on its type.
type recorded struct {
	Type      string     `json:"type"`
	Target    string     `json:"target,omitempty"`
	Frame     []int      `json:"frame,omitempty"`
	Selectors [][]string `json:"selectors,omitempty"`
	Timeout   int        `json:"timeout,omitempty"`
	more      fields
}

type fields = map[string]any

// recording is a list with no variables and no branches. So it is made by going through the steps, with all
// that is known before a run.
type recording struct {
	*source
	steps []json.RawMessage
	macro.Scope
	// unknown says, for each variable that has no value here, why not.
	unknown map[string]string
	place   string
	// tab and frame say where the next steps act.
	tab         string
	frame       []int
	spent, size int
	depth       int
}

func (s *source) asRecording() (File, error) {
	r, rows := &recording{source: s}, s.rows
	if len(rows) == 0 {
		rows = [][]string{nil}
	}
	for i, row := range rows {
		r.Scope, r.unknown = macro.Scope{Vars: macro.Vars{}, Row: i + 1}, map[string]string{}
		maps.Copy(r.Vars, s.vars)
		for column, cell := range row[:min(len(row), len(s.columns))] {
			r.Vars[s.columns[column]] = cell
		}
		for _, name := range s.secrets {
			r.unknown[name] = "a recording would hold the secret as plain text"
		}
		if s.startURL != "" {
			r.try("startUrl", macro.Step{Type: macro.Navigate, Value: s.startURL})
		}
		for _, part := range slices.Concat(s.before, s.body, s.after) {
			r.walk(part, macro.Blocks(part.steps), 0, len(part.steps))
		}
	}
	if r.isFull() {
		return File{}, fault.New(fault.LimitExceeded, "with its rows, loops and calls written out, the recording is over the limit of %d steps or %d MiB", MaxRecordedSteps, MaxRecordingBytes>>20)
	}
	for i, part := range s.body {
		if s.isTest && !part.isAutomated() {
			s.note(fmt.Sprint("step ", i+1), false, "left out, as it has no commands")
		}
	}
	if len(s.after) > 0 {
		s.note("", false, "the cleanups are the last steps, so a failure before them leaves them undone")
	}
	return s.jsonFile(".recording.json", struct {
		Title   string            `json:"title"`
		Timeout int64             `json:"timeout"`
		Steps   []json.RawMessage `json:"steps"`
	}{cmp.Or(s.name, "Macro"), macro.DefaultTimeout.Milliseconds(), append([]json.RawMessage{}, r.steps...)})
}

func (r *recording) isFull() bool { return r.spent > MaxRecordedSteps || r.size > MaxRecordingBytes }

func asJSON(value any) string { return string(must(plainjson.Marshal(value))) }

// emit adds a step in the current tab and frame, with the timeout of the step that it stands for.
func (r *recording) emit(from macro.Step, step recorded) {
	step.Target, step.Frame, step.Timeout = r.tab, r.frame, cmp.Or(step.Timeout, min(from.Options.TimeoutMs, longestTimeout))
	text := asJSON(step)
	if len(step.more) > 0 {
		text = strings.TrimSuffix(text, "}") + "," + asJSON(step.more)[1:]
	}
	r.steps, r.size = append(r.steps, json.RawMessage(text)), r.size+len(text)
}

func (r *recording) until(from macro.Step, expression string) {
	r.emit(from, recorded{Type: "waitForExpression", more: fields{"expression": expression}})
}

// failure adds a step that throws. A custom step would not do, as Recorder passes over those.
func (r *recording) failure(message string) {
	r.until(macro.Step{}, "(() => { throw new Error("+asJSON(message)+"); })()")
}

// attempt puts a failing step in the place of one that write refuses.
func (r *recording) attempt(place string, step macro.Step, write func()) bool {
	from := len(r.steps)
	r.place = place
	reason := attempt(write)
	if reason != "" {
		r.note(place, true, "%s: %s", step.Type, reason)
		r.steps = r.steps[:from]
		r.failure(fmt.Sprintf("Not exported from Rote: %s (%s): %s", place, step.Type, reason))
		if name := step.Stores(); name != "" {
			r.forget(name, "the step that stores it is not exported")
		}
	}
	return reason == ""
}

func (r *recording) try(place string, step macro.Step) {
	r.attempt(place, step, func() {
		if step.Options.Optional {
			refuse("a recording has no optional steps")
		} else if step.Options.IgnoreError {
			r.note(place, false, "a recording stops at a step that fails, and does not go on")
		}
		rule(recorderRules(), step.Type)(r, step)
	})
}

func (r *recording) set(name string, value any) {
	r.Vars[name] = value
	delete(r.unknown, name)
}

func (r *recording) forget(name, why string) {
	delete(r.Vars, name)
	r.unknown[name] = why
}

// known refuses a template whose value only a run would tell.
func (r *recording) known(template string) string {
	var check func(*macro.Expr)
	check = func(e *macro.Expr) {
		if e == nil || e.Constant != nil {
			return
		}
		for _, arg := range e.Args {
			check(arg)
		}
		name := macro.Path(e.Source, func(name string) bool { return r.unknown[name] != "" })[0]
		switch _, isSecret := macro.SecretName(e.Source); {
		case isSecret && r.Vars["secret"] == nil:
			refuse("a recording would hold the secret as plain text")
		case r.unknown[name] != "":
			refuse("{{%.60s}} has no value: %s", name, r.unknown[name])
		case e.Function == "random" || strings.HasPrefix(name, "$") && name != "$row" && name != "$index":
			r.note(r.place, false, "{{%.60s}} keeps the value that it has now", e.Source)
		}
	}
	for _, part := range parts(template) {
		check(part.Expr)
	}
	return template
}

func (r *recording) fill(template string) string { return must(r.Fill(r.known(template))) }

func (r *recording) holds(condition string) bool {
	c := must(macro.ParseCondition(condition))
	if _, operator, _ := c.Sides(); operator == "" {
		refuse("a recording cannot branch on what the page shows or computes")
	}
	r.known(condition)
	return must(c.Holds(r.Scope))
}

// walk goes through some steps. If a break or a continue has ended them, it gives that and the end of its loop.
func (r *recording) walk(part *routine, partners []int, from, to int) (jump macro.StepType, loopEnd int) {
	for i := from; i < to && !r.isFull(); i++ {
		r.spent++
		switch step, end := part.steps[i], partners[i]; step.Type {
		case macro.If:
			holds := false
			if !r.attempt(part.place(i), step, func() { holds = r.holds(step.Value) }) && part.steps[end].Type == macro.Else {
				end = partners[end]
			}
			if !holds {
				i = end
			}
		case macro.Else:
			i = end
		case macro.Break, macro.Continue:
			return step.Type, end
		case macro.Loop, macro.While, macro.ForEach:
			if jump, loopEnd := r.repeat(part, partners, i); jump != "" {
				return jump, loopEnd
			}
			i = end
		default:
			r.try(part.place(i), step)
		}
	}
	return "", 0
}

// repeat writes a loop out, and hands on a jump to an outer one.
func (r *recording) repeat(part *routine, partners []int, at int) (jump macro.StepType, loopEnd int) {
	step, turns, items := part.steps[at], 0, []any(nil)
	defer func(outer int) { r.Index = outer }(r.Index)
	for turn := 1; !r.isFull(); turn++ {
		r.spent++
		r.attempt(part.place(at), step, func() {
			switch {
			case step.Type == macro.While:
				if r.Index = turn; (turn > 1 || !step.Options.AtLeastOnce) && !r.holds(step.Value) {
					return
				} else if turn > cmp.Or(step.Options.MaxTurns, macro.MaxLoopTurns) {
					refuse("the loop does not end within its turns")
				}
				turns = turn
			case turn == 1 && step.Type == macro.Loop:
				turns = must(macro.ParseCount(r.fill(step.Value)))
			case turn == 1:
				r.known("{{" + strings.Trim(step.Value, "{} ") + "}}")
				items = must(r.List(step.Value))
				turns = len(items)
			}
		})
		if r.Index = turn; turn > turns {
			break
		}
		if step.Type == macro.ForEach {
			r.set(step.Stores(), items[turn-1])
		}
		if jump, loopEnd := r.walk(part, partners, at+1, partners[at]); jump != "" && loopEnd != partners[at] {
			return jump, loopEnd
		} else if jump == macro.Break {
			break
		}
	}
	return "", 0
}

// callRoutine writes the called steps out. The variables that it was given end with it, unless it stores them.
func (r *recording) callRoutine(s macro.Step) {
	callee := r.callees[strings.TrimSpace(s.Value)]
	if r.depth == macro.MaxCallDepth {
		refuse("calls are nested more than %d deep", macro.MaxCallDepth)
	}
	outer, outerUnknown := r.Vars, r.unknown
	inner, innerUnknown := macro.Vars{}, maps.Clone(r.unknown)
	maps.Copy(inner, callee.vars)
	maps.Copy(inner, outer)
	for name, value := range s.Options.Vars {
		reason := ""
		if template, isText := value.(string); isText {
			reason = attempt(func() { value = must(r.Value(r.known(template))) })
		}
		inner[name], innerUnknown[name] = value, reason
	}
	r.Vars, r.unknown, r.depth = inner, innerUnknown, r.depth+1
	r.walk(callee, macro.Blocks(callee.steps), 0, len(callee.steps))
	r.Vars, r.unknown, r.depth = outer, outerUnknown, r.depth-1
	for step := range r.each {
		name := step.Stores()
		if _, wasGiven := s.Options.Vars[name]; wasGiven && !slices.ContainsFunc(callee.steps, func(own macro.Step) bool { return own.Stores() == name }) {
			continue
		}
		if value, has := inner[name]; innerUnknown[name] != "" {
			r.forget(name, innerUnknown[name])
		} else if has {
			r.set(name, value)
		}
	}
}
