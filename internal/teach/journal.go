// Package teach keeps a journal of what an agent has done in the browser, and makes a macro of it.
package teach

import (
	"fmt"
	"hash/fnv"
	"slices"
	"sync"

	"rote/internal/fault"
	"rote/internal/macro"
)

// MaxActions bounds the actions that a journal remembers, at about 2 kB each.
const MaxActions = 500

// maxSignIns is how many forgotten actions are still kept for the passwords that they typed.
const maxSignIns = 200

// maxPortrayed is how many of the latest actions keep their portraits, which are large.
const maxPortrayed = 300

// Lesson is what a page said of an element as it was acted on. Its texts are the page's own, and no templates.
type Lesson struct {
	// Locators each find the element in its whole document.
	Locators []macro.Locator
	Row      *Row
	// Place is set when the only locator goes by position.
	Place string
	// Secret is set for a password field.
	Secret bool
	// Ticks is set for a checkbox, radio button or switch, and says whether a click turns it on.
	Ticks *bool
	// Frame holds a template for each frame on the way to the document.
	Frame []string
	// Portrait is the document as repair sees it, for the step's first fingerprint. A large one has none.
	Portrait string
}

// Row is the row or card that an element stands in.
type Row struct {
	// Selector matches such rows.
	Selector string
	// Cells are all its texts, whether other rows hold them or not.
	Cells []Cell
	// Keys are texts that only this row holds.
	Keys []string
	// Locators each find the element within the row.
	Locators []macro.Locator
}

// Cell is a text in a row. Row is the row's tag, and Path the XPath from there to the text.
type Cell struct{ Text, Row, Path string }

// Place is a tab, and what it showed.
type Place struct {
	Tab, Opener int
	URL         string
	// IsOpen tells whether the tab is still there.
	IsOpen func() bool
}

// Step is a step that has worked.
type Step struct {
	macro.Step
	// Lesson gives a better target than the step's own, which may be nil.
	Lesson *Lesson
	// To does the same for the element that a drag ends on.
	To *Lesson
	// KeepsTarget is set for a step whose element differs from one time to the next.
	KeepsTarget bool
}

// Action is what one call did.
type Action struct {
	Steps []Step
	// Vars are the variables that the steps were given.
	Vars macro.Vars
	// From is where the call began, and To where it ended.
	From, To Place
	// OpensTab and ClosesTab mark a call that did so to From.
	OpensTab, ClosesTab bool
	// Warning says how a macro will differ from what was done.
	Warning string
	// earlier holds the actions before the first one that is saved, as a password of theirs may turn up later.
	earlier []Action
}

// Journal holds actions in memory only, as they may hold passwords. Its zero value is ready.
type Journal struct {
	mu      sync.Mutex
	actions []Action
	// dropped counts the actions that were forgotten.
	dropped int
	// signIns holds the latest of those that typed a password, which must stay out of later macros too.
	signIns []Action
	// saved is the number of the last action that was saved, and savedFrom that of the first.
	saved, savedFrom int
}

// Add gives the action's number, counted from 1.
func (j *Journal) Add(action Action) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.actions) == MaxActions {
		j.forgetOldest()
	}
	if old := len(j.actions) - maxPortrayed; old >= 0 {
		for _, step := range j.actions[old].Steps {
			if step.Lesson != nil {
				step.Lesson.Portrait = ""
			}
		}
	}
	j.actions = append(j.actions, action)
	return j.dropped + len(j.actions)
}

func (j *Journal) forgetOldest() {
	if len(passwordsOf(j.actions[:1])) > 0 {
		j.signIns = append(j.signIns[max(0, len(j.signIns)-maxSignIns+1):], j.actions[0])
	}
	j.actions[0], j.actions = Action{}, j.actions[1:]
	j.dropped++
}

// Fill replaces an action that was added before its end was known.
func (j *Journal) Fill(number int, action Action) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if number > j.dropped {
		j.actions[number-j.dropped-1] = action
	}
}

// Save gives save the actions from a number on. With 0, those are the ones since the last save or, if there are
// none, the same ones again.
func (j *Journal) Save(from int, save func([]Action) error) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	last := j.dropped + len(j.actions)
	if from == 0 {
		if from = j.saved + 1; from > last {
			from = j.savedFrom
		}
	}
	switch {
	case last == 0:
		return fault.New(fault.NotFound, "nothing has been done yet; do the job once with the browser tools or run_steps, then save it")
	case from > last:
		return fault.New(fault.InvalidArgument, "from is %d, and the last action is number %d", from, last)
	case from <= j.dropped:
		return fault.New(fault.LimitExceeded, "only the last %d actions are remembered; give a from of at least %d", MaxActions, j.dropped+1)
	}
	actions := slices.Clone(j.actions[from-j.dropped-1:])
	actions[0].earlier = slices.Concat(j.signIns, j.actions[:from-j.dropped-1])
	if err := save(actions); err != nil {
		return err
	}
	j.saved, j.savedFrom = last, from
	return nil
}

// Choosing is the action of a select step that takes a list. The variable is named by what it holds, so that two
// lists never share one.
func Choosing(values []string) Action {
	items, sum := make([]any, len(values)), fnv.New32a()
	for i, value := range values {
		items[i] = value
		_, _ = sum.Write([]byte(value + "\n"))
	}
	name := fmt.Sprintf("choices_%x", sum.Sum32())
	return Action{Steps: []Step{{Step: macro.Step{Type: macro.Select, Value: "{{" + name + "}}"}}}, Vars: macro.Vars{name: items}}
}
