package macropages

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/web/ui"
)

// This file edits one step in a form. An address names a step by its id, which outlasts the moves of others.

// place is a step of a macro, or where a new one goes.
type place struct {
	section
	at    int
	isNew bool
}

// placeIn reads "step", or else "after" and "section". A step that has gone stands for a new one at the end.
func placeIn(r *ui.Request, m *macro.Macro) place {
	id := cmp.Or(r.Query("step"), r.Query("after"))
	for _, part := range sections {
		if at := slices.IndexFunc(part.of(m), func(step macro.Step) bool { return step.ID == id }); at >= 0 && r.Query("step") != "" {
			return place{part, at, false}
		} else if at >= 0 {
			return place{part, at + 1, true}
		}
	}
	part := sections[max(slices.IndexFunc(sections, func(s section) bool { return s.field == r.Query("section") }), 0)]
	return place{part, len(part.of(m)), true}
}

func (p place) step(m *macro.Macro) macro.Step {
	if p.isNew {
		return macro.Step{Type: macro.Type}
	}
	return p.of(m)[p.at]
}

func (p *pages) stepEditor(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	where := placeIn(r, m.Macro)
	title := ui.Sentence(where.name.Place(where.at))
	if where.isNew {
		title = "New " + where.name.Place(where.at)
	}
	step := where.step(m.Macro)
	locators := append(slices.Clone(cmp.Or(step.Target, &macro.Target{}).Locators), macro.Locator{Kind: macro.ByLabel})
	for _, sent := r.Failure(); sent.Has(fmt.Sprint("kind", len(locators))); {
		locators = append(locators, macro.Locator{})
	}
	return underMacro(m, title, p.meanwhile(r, m), stepForm(m, step, locators)), nil
}

// withStep gives the form's step, and its section with that in it. A new block comes with its end.
func withStep(r *ui.Request, m jobs.Saved) (macro.Step, map[string]json.RawMessage, error) {
	where := placeIn(r, m.Macro)
	step, err := readStep(r, where.step(m.Macro))
	steps := slices.Clone(where.of(m.Macro))
	switch closer := closerOf(step.Type); {
	case !where.isNew:
		steps[where.at] = step
	case closer != "" && closer != step.Type && step.Type != macro.Else:
		steps = slices.Insert(steps, where.at, step, macro.Step{Type: closer})
	default:
		steps = slices.Insert(steps, where.at, step)
	}
	return step, fields(where.field, steps), err
}

// readStep keeps what the form has no field for, as long as the step's type stays.
func readStep(r *ui.Request, old macro.Step) (macro.Step, error) {
	step := macro.Step{ID: old.ID, Type: macro.StepType(r.Field("type")), Label: r.Field("label")}
	form := step.Type.Form()
	if step.Type == old.Type {
		step.Options = old.Options
	}
	if form.TakesValue {
		step.Value = r.Text("value")
	}
	if check := r.Field("check"); step.Type == macro.Assert && check != "" {
		step.Value = check + map[bool]string{true: ":" + step.Value}[expects(check)]
	}
	if form.TakesTarget {
		step.Target = readTarget(r, cmp.Or(old.Target, &macro.Target{}))
	}
	o := &step.Options
	for name, flag := range map[string]*bool{"optional": &o.Optional, "risky": &o.Risky, "pressEnter": &o.PressEnter} {
		*flag = r.Checked(name) && slices.Contains(form.Options, name)
	}
	for name, text := range map[string]*string{"name": &o.Name, "question": &o.Question, "attr": &o.Attr} {
		if slices.Contains(form.Options, name) {
			*text = r.Field(name)
		}
	}
	seconds, err := strconv.ParseFloat(strings.Replace(cmp.Or(r.Field("seconds"), "0"), ",", ".", 1), 64)
	if isSound := err == nil && seconds >= 0 && seconds < math.MaxInt32/1000; !isSound {
		return step, fault.New(fault.InvalidArgument, "the time to wait must be a number of seconds, such as 30, not %.40q", r.Field("seconds"))
	}
	o.TimeoutMs = int(math.Round(seconds * 1000))
	return step, nil
}

// expects reports whether a check compares with a value.
func expects(check string) bool {
	return slices.ContainsFunc(checks, func(o ui.Option) bool { return o.Value == check && strings.Contains(o.Label, "X") })
}

func readTarget(r *ui.Request, old *macro.Target) *macro.Target {
	target := new(*old)
	target.Locators, target.HasText = nil, r.Field("hasText")
	for i := 0; r.PostForm.Has(fmt.Sprint("kind", i)); i++ {
		locator := macro.Locator{Kind: macro.LocatorKind(r.Field(fmt.Sprint("kind", i))), Value: r.Field(fmt.Sprint("locator", i))}
		for at, other := range old.Locators {
			if other.Kind == locator.Kind && strings.TrimSpace(other.Value) == locator.Value {
				locator = other
				break
			} else if at == 0 {
				locator.Frame = other.Frame
			}
		}
		if locator.Value != "" {
			target.Locators = append(target.Locators, locator)
		}
	}
	if len(target.Locators) == 0 {
		return nil
	}
	return target
}

// editorWords has the form's names for the parts that the parser's messages name.
var editorWords = strings.NewReplacer(
	`a target, such as {"locators": [{"kind": "text", "value": "Save"}]}`, "an element: give its label or its text", "a target", "an element",
	"options.name", "“Keep the result as”", "options.attr", "an attribute, among the further options",
)

func (p *pages) saveStep(r *ui.Request) (ui.View, error) {
	base, err := p.posted(r)
	if err != nil {
		return ui.View{}, err
	}
	_, changed, err := withStep(r, base)
	if err != nil {
		return ui.View{}, err
	}
	view, err := p.save(r, base, changed, macroPath(base.ID))
	return view, reworded(err, editorWords)
}

// reworded keeps an error's code.
func reworded(err error, words *strings.Replacer) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.From(err).Code, "%s", words.Replace(err.Error()))
}

// checkStep answers the form's script with what saving would say.
func (p *pages) checkStep(w http.ResponseWriter, r *ui.Request) error {
	if err := r.ParseForm(); err != nil {
		return fault.New(fault.InvalidArgument, "the form cannot be read: %v", err)
	}
	base, err := p.posted(r)
	if err != nil {
		return err
	}
	step, changed, problem := withStep(r, base)
	if problem == nil {
		_, problem = p.Jobs.Edited(base, changed)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	return stepVerdict(step, reworded(problem, editorWords)).Render(r.Context(), w)
}

// arrange moves or removes the step whose button was pressed. A block's first and last steps go together.
func (p *pages) arrange(r *ui.Request) (ui.View, error) {
	base, err := p.posted(r)
	if err != nil {
		return ui.View{}, err
	}
	action, id, _ := strings.Cut(r.Field("do"), " ")
	for _, part := range sections {
		steps := slices.Clone(part.of(base.Macro))
		at := slices.IndexFunc(steps, func(step macro.Step) bool { return step.ID == id })
		other := at + map[string]int{"up": -1, "down": 1}[action]
		switch {
		case at < 0:
			continue
		case action == "remove":
			steps = without(steps, at)
		case other >= 0 && other < len(steps):
			steps[at], steps[other] = steps[other], steps[at]
		}
		return p.save(r, base, fields(part.field, steps), macroPath(base.ID)+"#"+anchorOf(id))
	}
	return ui.View{}, fault.New(fault.NotFound, "the macro has no such step")
}

func anchorOf(stepID string) string { return fmt.Sprintf("step-%x", stepID) }

func without(steps []macro.Step, at int) (rest []macro.Step) {
	gone := []int{at}
	if closer := closerOf(steps[at].Type); closer != "" && steps[at].Type != macro.Else {
		depths := 0
		for direction, i := map[bool]int{true: -1, false: 1}[closer == steps[at].Type], at; i >= 0 && i < len(steps); i += direction {
			switch kind := steps[i].Type; {
			case closerOf(kind) == "":
				continue
			case kind == macro.Else && depths == direction:
				gone = append(gone, i)
			case kind == closerOf(kind):
				depths--
			case kind != macro.Else:
				depths++
			}
			if depths == 0 {
				gone = append(gone, i)
				break
			}
		}
	}
	for i, step := range steps {
		if !slices.Contains(gone, i) {
			rest = append(rest, step)
		}
	}
	return rest
}

// everyday are the step types that the form offers first, in a person's words.
var everyday = []ui.Option{
	{Value: "type", Label: "Type into a field"},
	{Value: "click", Label: "Click"},
	{Value: "select", Label: "Choose from a list"},
	{Value: "check", Label: "Tick or untick"},
	{Value: "assert", Label: "Check the page"},
	{Value: "extract", Label: "Read from the page"},
	{Value: "navigate", Label: "Go to a page"},
	{Value: "waitFor", Label: "Wait for an element"},
	{Value: "pause", Label: "Pause for me"},
	{Value: "prompt", Label: "Ask me for a value"},
}

func typeOptions() []ui.Option {
	options := slices.Clone(everyday)
	for _, kind := range macro.StepTypes() {
		if !slices.ContainsFunc(everyday, func(o ui.Option) bool { return o.Value == string(kind) }) {
			options = append(options, ui.Option{Value: string(kind), Label: strings.TrimSuffix(kind.Form().Verb, ":")})
		}
	}
	return options
}

// typesWith lists the step types for which a field is shown.
func typesWith(has func(macro.Form) bool) string {
	var names []string
	for _, kind := range macro.StepTypes() {
		if has(kind.Form()) {
			names = append(names, string(kind))
		}
	}
	return strings.Join(names, " ")
}

func typesWithOption(name string) string {
	return typesWith(func(form macro.Form) bool { return slices.Contains(form.Options, name) })
}

// checkOf splits an assertion for the form. One that the form has no words for stays whole, as its value.
func checkOf(step macro.Step) (check, value string) {
	if step.Type != macro.Assert {
		return checks[0].Value, step.Value
	}
	assertion, _ := macro.ParseAssertion(step.Value)
	if slices.ContainsFunc(checks, func(o ui.Option) bool { return o.Value == assertion.Word() }) {
		return assertion.Word(), assertion.Arg
	}
	return "", step.Value
}

func checkOptions() (options []ui.Option) {
	words := strings.NewReplacer("E shows", "the page or element shows", "E does", "the page or element does", "E", "the element", "X times", "so many times", "X", "the value")
	for _, check := range checks {
		options = append(options, ui.Option{Value: check.Value, Label: words.Replace(check.Label)})
	}
	return append(options, ui.Option{Label: "the assertion written as the value holds"})
}
