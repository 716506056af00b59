package jobs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/repair"
	"rote/internal/store"
)

// This file keeps what a run learns of its elements for later runs.

// notebook is a run's dealings with stored fingerprints and repairs.
type notebook struct {
	mu sync.Mutex
	// recalled holds each macro's steps by their keys.
	recalled map[string]map[string]player.Recalled
	// recorded holds the id of each repair, and settled those that a done row has already saved.
	recorded map[*player.Repair]string
	settled  map[string]bool
}

func digest(value any) string {
	text, _ := json.Marshal(value)
	return fmt.Sprintf("%.12x", sha256.Sum256(text))
}

// stepKey names a step by its target, and by how many steps of its type have that target before it. "Next" is another
// button on each page.
func stepKey(m *macro.Macro, index int) string {
	step, earlier := m.Steps[index], 0
	for _, other := range m.Steps[:index] {
		if other.Type == step.Type && reflect.DeepEqual(other.Target, step.Target) {
			earlier++
		}
	}
	return digest([]any{m.Section, step.Type, step.Target, earlier})
}

// idOf gives the id of the run's macro, or of one that it calls. It is empty for a macro that is not saved.
func (r *run) idOf(m *macro.Macro) string { return cmp.Or(r.calleeIDs[m], r.Macro.ID) }

// ownerOf gives the name under which a macro's fingerprints are kept, or nothing for steps that run only once.
func (r *run) ownerOf(m *macro.Macro) string {
	if id := r.idOf(m); id != "" || r.Live {
		return id
	}
	whole := r.Macro.Macro
	first := whole.Steps[:min(len(whole.Steps), 1)]
	return "file_" + digest([]any{whole.Name, whole.StartURL, first})
}

func (r *run) Recall(m *macro.Macro, index int) player.Recalled {
	owner, n := r.ownerOf(m), &r.notebook
	if owner == "" {
		return player.Recalled{}
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.recalled == nil {
		n.recalled = map[string]map[string]player.Recalled{}
	}
	if n.recalled[owner] == nil {
		var err error
		// Without its fingerprints a run would take a decoy for the element.
		if n.recalled[owner], err = recallAll(context.WithoutCancel(r.ctx), r.db, owner); err != nil {
			r.halt(err)
			r.stop(err)
		}
	}
	return n.recalled[owner][stepKey(m, index)]
}

func recallAll(ctx context.Context, db *store.Store, owner string) (map[string]player.Recalled, error) {
	all := map[string]player.Recalled{}
	prints, err := db.Fingerprints(ctx, owner)
	if err != nil {
		return all, err
	}
	for _, stored := range prints {
		fingerprint := &repair.Print{}
		if err := json.Unmarshal(stored.Print, fingerprint); err != nil {
			return all, fmt.Errorf("a fingerprint of %s is damaged: %w", owner, err)
		}
		all[stored.StepKey] = player.Recalled{Print: fingerprint}
	}
	undone, err := db.UndoneRepairs(ctx, owner)
	for _, u := range undone {
		step := all[u.StepKey]
		step.Undone = append(step.Undone, u.NewTarget)
		all[u.StepKey] = step
	}
	return all, err
}

func (r *run) Learned(findings []player.Finding) {
	ctx := context.WithoutCancel(r.ctx)
	r.notebook.mu.Lock()
	defer r.notebook.mu.Unlock()
	err := r.saveRepairs(ctx, findings)
	var prints []store.Fingerprint
	for _, finding := range findings {
		if owner := r.ownerOf(finding.Macro); owner != "" && finding.Print != nil {
			text, _ := json.Marshal(finding.Print)
			prints = append(prints, store.Fingerprint{Owner: owner, StepKey: stepKey(repaired(finding), finding.Index), Print: text})
		}
	}
	if err == nil && len(prints) > 0 {
		err = r.db.SetFingerprints(ctx, prints)
	}
	if err != nil {
		r.halt(fmt.Errorf("cannot keep what the row has learned of the page: %w", err))
	}
}

// repaired gives a finding's macro as it is with the finding's repair in it.
func repaired(finding player.Finding) *macro.Macro {
	if finding.Repair == nil {
		return finding.Macro
	}
	m := *finding.Macro
	m.Steps = slices.Clone(m.Steps)
	m.Steps[finding.Index].Target = finding.Repair.New
	return &m
}
