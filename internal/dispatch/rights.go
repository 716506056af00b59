package dispatch

import (
	"fmt"
	"slices"
	"strings"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/snip"
	"rote/internal/store"
	"rote/internal/workspace"
)

// This file says which runner may have which work.

type permission struct {
	caller    Caller
	need      workspace.Role
	projectID string
}

func (t *txn) enter(caller Caller, need workspace.Role, kind store.Kind, id string) (workspace.Entry, error) {
	return workspace.Enter(t.Tx, caller, need, kind, id)
}

func (t *txn) allows(caller Caller, need workspace.Role, projectID string) bool {
	asked := permission{caller, need, projectID}
	if _, isKnown := t.may[asked]; !isKnown {
		_, err := t.enter(caller, need, store.Projects, projectID)
		t.may[asked] = err == nil
	}
	return t.may[asked]
}

// callerOf gives a user's present rights, and nobody for one who is disabled. Only the owner has no id.
func (t *txn) callerOf(userID, via string) Caller {
	if userID == "" {
		return Caller{IsOwner: true, Via: via}
	}
	caller, _ := auth.CallerIn(t.Tx, userID, via)
	return caller
}

// isBacked reports whether the user who has asked for a task may still execute in its project.
func (t *txn) isBacked(k store.Task) bool {
	return k.ProjectID == "" || t.allows(t.callerOf(k.Author, ""), workspace.Editor, k.ProjectID)
}

// machine is a runner with its rights and its tasks.
type machine struct {
	store.KnownRunner
	caller Caller
	held   []store.Task
}

// online lists the runners that are connected, but for private ones.
func (t *txn) online() (all []machine) {
	held, callers := map[string][]store.Task{}, map[string]Caller{}
	for _, k := range t.HeldTasks() {
		held[k.RunnerID] = append(held[k.RunnerID], k)
	}
	for _, r := range t.Runners(t.at.Add(-t.Lease)) {
		if _, isKnown := callers[r.UserID]; !isKnown {
			callers[r.UserID] = t.callerOf(r.UserID, "")
		}
		if !r.IsPrivate {
			all = append(all, machine{r, callers[r.UserID], held[r.ID]})
		}
	}
	return all
}

// own gives the runner that is calling.
func (t *txn) own(caller Caller, runnerID string) (machine, error) {
	r, exists := t.Runner(runnerID)
	if !exists || r.UserID != caller.UserID || !caller.IsSignedIn() {
		return machine{}, fault.New(fault.NotFound, "there is no runner %.80q of yours; it must call in first", runnerID)
	}
	return machine{r, caller, t.TasksOfRunner(runnerID)}, nil
}

func (t *txn) serves(m machine, projectID string) bool {
	return (len(m.Projects) == 0 || slices.Contains(m.Projects, projectID)) && t.allows(m.caller, workspace.Editor, projectID)
}

// suits reports whether a runner may have a task, were it free. It must have all the task's labels, and may have more.
func (t *txn) suits(m machine, k store.Task) bool {
	switch {
	case m.IsDraining, slices.ContainsFunc(k.Labels, func(label string) bool { return !slices.Contains(m.Labels, label) }):
		return false
	case (m.IsPrivate || len(k.Runners) > 0) && !slices.Contains(k.Runners, m.ID):
		return false
	case k.ProjectID == "":
		return m.UserID == k.Author
	}
	return t.serves(m, k.ProjectID)
}

func (t *txn) suited(runners []machine, k store.Task) []machine {
	return slices.DeleteFunc(slices.Clone(runners), func(m machine) bool { return !t.suits(m, k) })
}

func (m machine) count(kinds ...store.TaskKind) (n int) {
	for _, k := range m.held {
		if slices.Contains(kinds, k.Kind) {
			n++
		}
	}
	return n
}

// hasRoom keeps a place for a validation beside the slots, since that takes a moment and its caller is waiting.
func (m machine) hasRoom(kind store.TaskKind) bool {
	if kind == store.ValidationTask {
		return m.count(kind) == 0
	}
	return m.count(store.SessionTask) == 0 && m.count(store.TestTask, store.ProofTask) < m.Slots
}

// noRunner says that none suits a task, and what to do about it.
func (t *txn) noRunner(runners []machine, k store.Task) string {
	start := "with ROTE_SERVER, and in ROTE_API_KEY the key of an editor of the project"
	if t.Here != nil {
		start += ". Runners connect to a `rote serve` on this home; without one, use execute_run"
	}
	if len(k.Labels) == 0 {
		return "no runner is connected for this project; start `rote runner` " + start
	}
	wanted, have := strings.Join(k.Labels, ","), []string{}
	k.Labels = nil
	for _, m := range t.suited(runners, k) {
		have = append(have, "["+strings.Join(m.Labels, ",")+"]")
	}
	others := ""
	if slices.Sort(have); len(have) > 0 {
		others = " (those connected have " + snip.To(strings.Join(slices.Compact(have), " "), 300) + ")"
	}
	return fmt.Sprintf("no runner of this project has all of the labels %s%s; start `rote runner --labels %[1]s` %[3]s", wanted, others, start)
}
