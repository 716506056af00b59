package dispatch

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/workspace"
)

// Runner is what a runner says of itself. It chooses its own id.
type Runner = store.Runner

// Lease names one attempt at a task. Whatever a runner says of a task, it says under its lease.
type Lease struct {
	RunnerID string `json:"runnerId"`
	TaskID   string `json:"taskId"`
	Attempt  int    `json:"attempt"`
}

func leaseOf(k store.Task) Lease { return Lease{k.RunnerID, k.ID, k.Attempt} }

// BeatArgs are those of Beat.
type BeatArgs struct {
	Runner  Runner  `json:"runner"`
	Holding []Lease `json:"holding,omitempty"`
	// Heard holds the leases that the last answer has said to stop.
	Heard []Lease `json:"heard,omitempty"`
	// Waits has the call last until the next one is due, or until there is something new to stop.
	Waits bool `json:"waits,omitempty"`
}

// Pulse is the answer to a Beat.
type Pulse struct {
	Stop []Stop `json:"stop,omitempty"`
	// Serves names some of the projects whose work the runner may take, and Projects counts them. Only a call that does
	// not wait gets these.
	Serves   []string `json:"serves,omitempty"`
	Projects int      `json:"projects,omitempty"`
}

// Stop is a task whose outcome is no longer wanted.
type Stop struct {
	Lease
	Reason string `json:"reason"`
}

const (
	maxRunnerName = 100
	namedProjects = 10
)

func tidyRunner(r Runner) (_ Runner, err error) {
	isText := func(text string) bool {
		return len([]rune(text)) <= maxRunnerName && !strings.ContainsFunc(text, unicode.IsControl)
	}
	switch r.Name = strings.TrimSpace(r.Name); {
	case !idForm().MatchString(r.ID):
		return r, invalid("a runner's id must be up to 64 letters, digits, _ and -")
	case r.Name == "" || !isText(r.Name) || !isText(r.Version):
		return r, invalid("a runner's name must be one line of 1 to %d characters", maxRunnerName)
	case r.Slots < 1 || r.Slots > MaxSlots:
		return r, invalid("a runner has from 1 to %d slots, not %d", MaxSlots, r.Slots)
	case len(r.Projects) > MaxProjects || slices.ContainsFunc(r.Projects, func(id string) bool { return !idForm().MatchString(id) }):
		return r, invalid("a runner may name up to %d projects, each by its id", MaxProjects)
	}
	r.Labels, err = TidyLabels(r.Labels)
	return r, err
}

// Beat makes a runner known, and renews its leases.
func (s *Service) Beat(ctx context.Context, caller Caller, args BeatArgs) (Pulse, error) {
	runner, err := tidyRunner(args.Runner)
	if len(args.Holding) > 2*MaxSlots+1 {
		err = tooMuch("a runner cannot hold %d tasks", len(args.Holding))
	}
	if err := cmp.Or(caller.NeedSignIn(), err, s.sweepHere(ctx)); err != nil {
		return Pulse{}, err
	}
	gone, err := write(ctx, s, func(t *txn) (gone []Stop, _ error) {
		_, isKnown := t.Runner(runner.ID)
		if !isKnown {
			t.TakeTurns("runners")
			// A dead one outlasts its tasks, whose reasons name it.
			if t.ForgetRunners(t.at.Add(-keptFor)); t.CountRunners(caller.UserID) >= MaxRunners {
				return nil, tooMuch("a user may have at most %d runners, and one that was killed counts for %s", MaxRunners, keptFor)
			}
		}
		if !t.SetRunner(store.KnownRunner{Runner: runner, UserID: caller.UserID, SeenAt: t.at}) {
			return nil, conflict("the runner id %s is taken", runner.ID)
		}
		if !isKnown && !runner.IsPrivate {
			t.audit(caller, "", "runner.connect", runner.ID, runner.Name)
		}
		for _, l := range args.Holding {
			if !t.RenewLease(l.TaskID, runner.ID, l.Attempt, t.at.Add(t.Lease)) {
				gone = append(gone, Stop{l, errNotHeld.Message})
			}
		}
		return gone, nil
	})
	if err != nil {
		return Pulse{}, err
	}
	return await(ctx, s, caller, s.beat(), []string{stopOn(runner.ID)}, func(t *txn) (Pulse, bool, error) {
		p := Pulse{Stop: slices.Clone(gone)}
		m, err := t.own(caller, runner.ID)
		for _, k := range m.held {
			if k.State == store.TaskStopping {
				p.Stop = append(p.Stop, Stop{leaseOf(k), k.Reason})
			}
		}
		if !args.Waits && err == nil {
			p.Serves, err = t.servedBy(m)
			p.Serves, p.Projects = p.Serves[:min(len(p.Serves), namedProjects)], len(p.Serves)
		}
		return p, !args.Waits || slices.ContainsFunc(p.Stop, func(stop Stop) bool { return !slices.Contains(args.Heard, stop.Lease) }), err
	})
}

// servedBy gives the names of a runner's projects, and refuses one that it has named and may not serve.
func (t *txn) servedBy(m machine) (names []string, _ error) {
	for _, id := range m.Projects {
		if _, err := t.enter(m.caller, workspace.Editor, store.Projects, id); err != nil {
			return nil, invalid("the runner's key may not execute in the project %s: %v", id, err)
		}
	}
	for _, p := range workspace.Reach(t.Tx, m.caller, workspace.Editor) {
		if len(m.Projects) == 0 || slices.Contains(m.Projects, p.ID) {
			names = append(names, p.Name)
		}
	}
	return names, nil
}

// RunnerRef names a runner.
type RunnerRef struct {
	RunnerID string `json:"runnerId"`
}

// Leave removes a runner, and hands back all that it still has.
func (s *Service) Leave(ctx context.Context, caller Caller, args RunnerRef) (None, error) {
	return None{}, change(ctx, s, func(t *txn) error {
		t.LockRunner(args.RunnerID)
		m, err := t.own(caller, args.RunnerID)
		for _, k := range m.held {
			if k, err := t.held(caller, leaseOf(k)); err == nil {
				t.handBack(k)
			}
		}
		if err == nil {
			t.DeleteRunner(m.ID)
		}
		return err
	})
}

// ListArgs pick what is of one project or, with no id, of all the caller's.
type ListArgs struct {
	ProjectID string `json:"projectId,omitempty"`
}

// projects gives the ids of those that a list is about.
func (t *txn) projects(caller Caller, args ListArgs) (ids []string, _ error) {
	if args.ProjectID != "" {
		in, err := t.enter(caller, workspace.Viewer, store.Projects, args.ProjectID)
		return []string{in.ProjectID}, err
	}
	for _, p := range workspace.Reach(t.Tx, caller, workspace.Viewer) {
		ids = append(ids, p.ID)
	}
	return ids, caller.NeedSignIn()
}

// RunnerInfo is a runner as one caller may see it.
type RunnerInfo struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Labels  []string `json:"labels"`
	Version string   `json:"version,omitempty"`
	// Status is idle, busy, session or draining.
	Status string `json:"status"`
	Slots  int    `json:"slots"`
	// Used counts the slots in use, and Running holds only what is of the caller's projects.
	Used    int       `json:"used"`
	Running []Busy    `json:"running"`
	UserID  string    `json:"userId,omitempty"`
	SeenAt  time.Time `json:"seenAt"`
}

// Runners is a list of them.
type Runners struct {
	Runners []RunnerInfo `json:"runners"`
}

func (m machine) isInSession() bool {
	return slices.ContainsFunc(m.held, func(k store.Task) bool { return k.Kind == store.SessionTask && k.State == store.TaskRunning })
}

// ListRunners lists by name the connected runners that serve a project of the caller's, and the caller's own.
func (s *Service) ListRunners(ctx context.Context, caller Caller, args ListArgs) (Runners, error) {
	return read(ctx, s, func(t *txn) (Runners, error) {
		list := Runners{[]RunnerInfo{}}
		projects, err := t.projects(caller, args)
		if err != nil {
			return list, err
		}
		for _, m := range t.online() {
			isTheirs := args.ProjectID == "" && (caller.AdministersAll() || m.UserID == caller.UserID)
			if isTheirs || slices.ContainsFunc(projects, func(id string) bool { return t.serves(m, id) }) {
				list.Runners = append(list.Runners, m.info(projects))
			}
		}
		slices.SortStableFunc(list.Runners, func(a, b RunnerInfo) int { return strings.Compare(store.Fold(a.Name), store.Fold(b.Name)) })
		return list, nil
	})
}

func (m machine) info(projects []string) RunnerInfo {
	info := RunnerInfo{m.ID, m.Name, m.Labels, m.Version, "idle", m.Slots, m.count(store.TestTask, store.ProofTask, store.SessionTask), []Busy{}, m.UserID, m.SeenAt}
	switch {
	case m.IsDraining:
		info.Status = "draining"
	case m.isInSession():
		info.Status = "session"
	case info.Used > 0:
		info.Status = "busy"
	}
	for _, k := range m.held {
		if k.Kind != store.ValidationTask && slices.Contains(projects, k.ProjectID) {
			info.Running = append(info.Running, busyOf(k, m.Name))
		}
	}
	return info
}

// Stats are for a server's metrics. Dispatched and Lost count what this process has seen; the others are of all servers.
type Stats struct {
	Runners, Slots, Queued, Running, Sessions int
	// Dispatched counts the tasks that were taken, and Lost those whose runner fell silent or could not do them.
	Dispatched, Lost int64
}

// Stats names no project and no user.
func (s *Service) Stats(ctx context.Context) (Stats, error) {
	return read(ctx, s, func(t *txn) (Stats, error) {
		stats := Stats{Queued: t.CountQueued(), Dispatched: s.dispatched.Load(), Lost: s.lost.Load()}
		for _, m := range t.online() {
			stats.Runners, stats.Slots = stats.Runners+1, stats.Slots+m.Slots
			stats.Running += m.count(store.TestTask, store.ProofTask, store.ValidationTask)
			stats.Sessions += m.count(store.SessionTask)
		}
		return stats, nil
	})
}

var errNotHeld = fault.New(fault.Conflict, "the task is no longer this runner's: it was silent for too long, or the task has ended")
