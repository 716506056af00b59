package player

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"sync"

	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/repair"
	"rote/internal/vault"
)

// Solver says who found a repair.
type Solver string

// The solvers.
const (
	ByPrint  Solver = "fingerprint"
	ByHint   Solver = "hint"
	ByModel  Solver = "ai"
	ByAnswer Solver = "answer"
	ByPerson Solver = "person"
)

// Repair tells of a step that worked with another target than its own.
type Repair struct {
	Macro *macro.Macro
	// Index is that of the step in its macro.
	Index      int
	Old, New   *macro.Target
	Solver     Solver
	Confidence float64
	Reasons    []string
	// IsApproved is set when a person has said yes to it, and IsRisky when that was needed.
	IsApproved, IsRisky bool
	// IsForOneRow is set for an answer that says nothing of the other rows.
	IsForOneRow bool
	// Before is the print of the old element, and Picture shows the new one. Each may be nil.
	Before  *repair.Print
	Picture *page.Spotted
}

// Recalled is what earlier runs have left of a step.
type Recalled struct {
	Print *repair.Print
	// Undone holds the targets of repairs that someone has undone. Rote does not make those again by itself.
	Undone []*macro.Target
}

// Finding is what a row has learned of a step.
type Finding struct {
	Macro *macro.Macro
	Index int
	// Print is nil if it is as it was. With a Repair, it is of the new target.
	Print  *repair.Print
	Repair *Repair
}

// knowledge is what a run knows of one step's element.
type knowledge struct {
	Recalled
	repair *Repair
	// isFresh is set when the print is from this run, and wasFound when the step's locators have matched in it.
	isFresh, wasFound bool
	// isPictured is set when the album has a picture of the element, or a row of this run has tried for one.
	isPictured bool
}

// Memory holds what the rows of one run know of their elements. Its zero value is ready.
type Memory struct {
	mu    sync.Mutex
	steps map[*macro.Step]knowledge
}

func (f *flow) here() *macro.Step { return &f.macro.Steps[f.at] }

// recall gives what is known of a step of the current macro. What this row has seen comes first.
func (f *flow) recall(index int) knowledge {
	step, m := &f.macro.Steps[index], f.Memory
	m.mu.Lock()
	defer m.mu.Unlock()
	known, isKnown := m.steps[step]
	if !isKnown {
		known.Recalled = f.Host.Recall(f.macro, index)
		known.isPictured = f.Album == nil || !f.Album.Wants(f.macro, index)
		if m.steps == nil {
			m.steps = map[*macro.Step]knowledge{}
		}
		m.steps[step] = known
	}
	if own := f.findings[step]; own.Print != nil {
		known.Print, known.isFresh = own.Print, true
	}
	return known
}

func (m *Memory) change(step *macro.Step, change func(*knowledge)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	known := m.steps[step]
	change(&known)
	m.steps[step] = known
}

// note keeps what the current step has shown, until it is known whether the row is done.
func (f *flow) note(fingerprint *repair.Print, used *Repair) {
	if fingerprint == nil && used == nil {
		return
	}
	if f.findings == nil {
		f.findings = map[*macro.Step]Finding{}
	}
	old := f.findings[f.here()]
	f.findings[f.here()] = Finding{f.macro, f.at, cmp.Or(fingerprint, old.Print), cmp.Or(used, old.Repair)}
}

// share lets the other rows use a repair at once. Only a row that is done has it saved.
func (f *flow) share(made *Repair, fingerprint *repair.Print) {
	f.Host.Repaired(made)
	if !made.IsForOneRow {
		f.Memory.change(f.here(), func(k *knowledge) { k.repair, k.Print, k.isFresh = made, fingerprint, true })
	}
}

// learn is called for a row that is done.
func (r *row) learn() {
	for step, finding := range r.findings {
		if finding.Print != nil {
			r.Memory.change(step, func(k *knowledge) {
				// Another row may have repaired the step meanwhile.
				if k.repair == finding.Repair {
					k.Print, k.isFresh = finding.Print, true
				}
			})
		}
	}
	if len(r.findings) > 0 {
		r.Host.Learned(slices.SortedFunc(maps.Values(r.findings), func(a, b Finding) int { return a.Index - b.Index }))
	}
}

// values gives the row's data and all that its steps type, none of which belongs in a print or a locator.
func (f *flow) values() (values []string) {
	for _, value := range f.vars {
		if text, isText := value.(string); isText {
			values = append(values, text)
		}
	}
	return append(values, TypedBy(f.macro, f.scope())...)
}

// TypedBy gives the texts that a macro types, as far as the scope says what they are, and what a secret is shown as.
func TypedBy(m *macro.Macro, scope macro.Scope) []string {
	texts := []string{vault.Masked}
	for _, step := range m.Steps {
		if step.Type == macro.Type {
			if text, err := scope.Fill(step.Value); err == nil {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

// FirstPrint makes a step's print of a portrait, which is a scene as JSON. It gives nil for a step that has no use for
// one, and for a target with a scope: a run compares only what is in that, and the portrait is of the whole document.
func FirstPrint(step macro.Step, portrait string, values []string) *repair.Print {
	var scene repair.Scene
	if stanceOf(step) == leaves || isNamedByData(step.Target) || step.Target.Within != nil || json.Unmarshal([]byte(portrait), &scene) != nil {
		return nil
	}
	return repair.Take(&scene, values)
}
