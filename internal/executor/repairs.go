package executor

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"

	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/repair"
	"rote/internal/suite"
)

// This file is the try as its player's host: it has no one to ask, and proposes repairs without saving them.

// judging are the commands whose outcome, or whose value, decides whether a test passes. None is ever repaired.
var judging = []macro.StepType{
	macro.Assert, macro.WaitFor, macro.Extract, macro.ExtractInfo, macro.ExtractList, macro.ExtractTable, macro.If, macro.While, macro.AIDecide,
}

func (t *try) finesse(step macro.Step) player.Finesse {
	switch {
	case player.Disproves(step):
		// Its fingerprint can only fail it, when the element has not gone but changed its markup.
		return player.Repairing
	case t.isTrial:
		return player.AsWritten
	case step.Type == macro.Assert:
		return player.Explaining
	case t.NoRepair || slices.Contains(judging, step.Type):
		return player.AsWritten
	}
	return player.Repairing
}

func digest(values ...any) string {
	// All of these have come from JSON.
	text, _ := json.Marshal(values)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}

// printKey names a command by what it does, so that it keeps its fingerprint when others are added, and loses it with
// its target.
func (t *try) printKey(m *macro.Macro, index int, target *macro.Target) string {
	step, action, twins := m.Steps[index], m.Name, 0
	if m == t.steps.Macro {
		action = ""
	}
	for _, earlier := range m.Steps[:index] {
		if earlier.Type == step.Type && earlier.Target != nil && earlier.Target.String() == target.String() {
			twins++
		}
	}
	return digest(action, step.Type, player.Disproves(step), target, twins)
}

// Recall is of player.Host.
func (t *try) Recall(m *macro.Macro, index int) (recalled player.Recalled) {
	step := m.Steps[index]
	var known repair.Print
	if raw := t.Prints[t.printKey(m, index, step.Target)]; raw != nil && json.Unmarshal(raw, &known) == nil {
		recalled.Print = &known
	}
	for _, refused := range t.Refused {
		if refused.New != nil && digest(refused.Old) == digest(step.Target) {
			recalled.Undone = append(recalled.Undone, refused.New)
		}
	}
	return recalled
}

// Repaired is of player.Host.
func (t *try) Repaired(made *player.Repair) {
	proposal := suite.Repair{Place: t.place, Old: made.Old, New: made.New, Solver: string(made.Solver), Confidence: made.Confidence}
	for _, reason := range made.Reasons {
		proposal.Reasons = append(proposal.Reasons, t.page.Mask(reason))
	}
	if !slices.ContainsFunc(t.result.Repairs, func(r suite.Repair) bool { return r.Place == proposal.Place }) {
		t.result.Repairs = append(t.result.Repairs, proposal)
	}
}

// Learned is of player.Host. The print of a repaired command is filed under its new target, and so counts only once
// the repair is accepted.
func (t *try) Learned(findings []player.Finding) {
	for _, found := range findings {
		target := found.Macro.Steps[found.Index].Target
		if found.Repair != nil {
			target = found.Repair.New
		}
		if raw, err := json.Marshal(found.Print); found.Print != nil && err == nil {
			if t.prints == nil {
				t.prints = map[string]json.RawMessage{}
			}
			t.prints[t.printKey(found.Macro, found.Index, target)] = raw
		}
	}
}

// Ask is of player.Host.
func (t *try) Ask(_ context.Context, q player.Question) (player.Answer, error) {
	t.wantsApproval = q.NeedsApproval
	return player.Answer{}, player.ErrUnanswered
}

// Reached is of player.Host.
func (*try) Reached(int, int, macro.Vars) {}

// Sending is of player.Host.
func (*try) Sending(int) error { return nil }

// Log is of player.Host.
func (*try) Log(int, string) {}
