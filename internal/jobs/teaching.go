package jobs

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/teach"
)

// SaveSteps saves the journal's actions, from a number on, as a macro. columns maps each column to its value in them.
func (s *Service) SaveSteps(ctx context.Context, name string, from int, columns map[string]string) (info store.MacroInfo, taught teach.Taught, err error) {
	err = s.Teach(name, from, columns, func(composed teach.Taught) (err error) {
		taught = composed
		if info, err = s.Create(ctx, taught.Macro); err == nil {
			s.keepLessons(ctx, info, &taught, slices.Collect(maps.Values(columns)))
		}
		return err
	})
	if err == nil && !EndsWithCheck(taught.Macro.Steps) {
		taught.Warnings = append(taught.Warnings, "nothing checks that the site took the row, so one that it ignores will count as done; add an assert with update_macro")
	}
	return info, taught, err
}

// Teach is SaveSteps for what is kept elsewhere than among the macros. The actions count as saved if keep succeeds.
func (s *Service) Teach(name string, from int, columns map[string]string, keep func(teach.Taught) error) error {
	return s.Journal.Save(from, func(actions []teach.Action) error {
		taught, err := teach.Compose(name, actions, columns)
		if err != nil {
			return err
		}
		return keep(taught)
	})
}

// keepLessons stores the fingerprints of a macro that has just been saved. It runs without them too.
func (s *Service) keepLessons(ctx context.Context, info store.MacroInfo, taught *teach.Taught, values []string) {
	portraits := make([]string, len(taught.Lessons))
	for i, lesson := range taught.Lessons {
		if lesson != nil {
			portraits[i] = lesson.Portrait
		}
	}
	if err := s.keepPortraits(ctx, info.ID, portraits, values); err != nil {
		taught.Warnings = append(taught.Warnings, "the steps have no fingerprints until their first run: "+err.Error())
	}
}

// keepPortraits gives a macro that was taught or recorded its fingerprints, so that even its first run tells a decoy.
// portraits has an entry for each step: the page as it was when the step's element was used, or nothing. values are
// the texts of the example that are data, besides those that the steps type.
func (s *Service) keepPortraits(ctx context.Context, macroID string, portraits, values []string) error {
	saved, err := s.Macro(ctx, macroID, 0)
	if err != nil {
		return err
	}
	var prints []store.Fingerprint
	m := saved.Macro
	values = append(values, player.TypedBy(m, macro.Scope{Vars: m.Vars})...)
	for index, portrait := range portraits[:min(len(portraits), len(m.Steps))] {
		portrait = string(s.driver.SecretMasker().MaskJSON([]byte(portrait)))
		if fingerprint := player.FirstPrint(m.Steps[index], portrait, values); fingerprint != nil {
			text, _ := json.Marshal(fingerprint)
			prints = append(prints, store.Fingerprint{Owner: macroID, StepKey: stepKey(m, index), Print: text})
		}
	}
	return s.db.SetFingerprints(ctx, prints)
}

// EndsWithCheck is false for steps that send something and do not look at what came of it.
func EndsWithCheck(steps []macro.Step) bool {
	for _, step := range slices.Backward(steps) {
		if step.MaySend() || step.Type == macro.Assert || step.Type == macro.WaitFor {
			return !step.MaySend()
		}
	}
	return true
}

// playAndNote plays a row, and puts the steps that have worked in the journal.
func (r *run) playAndNote(plays *player.Player, p *page.Page, vars macro.Vars) player.Result {
	m := r.Macro.Macro
	steps, passed := make([]teach.Step, len(m.Steps)), map[int]bool{}
	partners, loopEnd := macro.Blocks(m.Steps), -1
	for i, step := range m.Steps {
		if step.Type == macro.Loop || step.Type == macro.While || step.Type == macro.ForEach {
			loopEnd = max(loopEnd, partners[i])
		}
		steps[i] = teach.Step{Step: step, KeepsTarget: i < loopEnd || !slices.Contains(retargeted, step.Type) || usesStored(m, step)}
	}
	plays.OnStep = func(index int, lesson *teach.Lesson, wasPassed bool) {
		steps[index].Lesson, passed[index] = lesson, wasPassed && partners[index] < 0
	}
	action := teach.Action{From: p.Place(), Vars: m.Vars}
	result := plays.Take(r.ctx, 1, vars, player.Past{})
	action.To = p.Place()
	if result.Error != nil {
		steps = steps[:completed(partners, result.Error.Step-1)]
	}
	if (result.Error == nil || result.Error.Step > 0) && player.OpensStartURL(m) {
		action.Steps = append(action.Steps, teach.Step{Step: macro.Step{Type: macro.Navigate, Value: m.StartURL}})
	}
	for i, step := range steps {
		if !passed[i] {
			action.Steps = append(action.Steps, step)
		}
	}
	r.service.Journal.Fill(r.currentProgress().Action, action)
	return result
}

// retargeted are the steps that get locators from the page. What is read or checked is often named by its content,
// which will differ next time.
var retargeted = []macro.StepType{
	macro.Click, macro.DblClick, macro.RightClick, macro.Hover, macro.Type, macro.Select, macro.Check, macro.Keypress, macro.Upload, macro.Download,
}

// usesStored reports whether a step's target needs more than the variables that the run was given.
func usesStored(m *macro.Macro, step macro.Step) bool {
	_, err := macro.Scope{Vars: m.Vars}.FillTarget(step.Target)
	return err != nil
}

// completed counts the steps before a failed one, leaving out a block that it is in.
func completed(partners []int, failed int) int {
	for at := 0; at < failed; at++ {
		end := at
		for partners[end] > end {
			end = partners[end]
		}
		if end >= failed {
			return at
		}
		at = end
	}
	return max(failed, 0)
}
