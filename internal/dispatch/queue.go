package dispatch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// RunArgs are those of RunOnRunner.
type RunArgs struct {
	RunID    string         `json:"runId" need:"yes"`
	Labels   []string       `json:"labels,omitempty" about:"Only runners that have all of these. Other labels than before move the tests that still wait."`
	Again    []suite.Status `json:"again,omitempty" enum:"failed blocked passed skipped" about:"Also queue the tests that have these results."`
	Retries  int            `json:"retries,omitempty" range:"0 5" about:"More tries for a test that fails. One that then passes is marked flaky."`
	NoRepair bool           `json:"noRepair,omitempty" about:"Fail when a locator finds nothing."`
}

// Queued says what RunOnRunner has done.
type Queued struct {
	RunID string `json:"runId"`
	// Queued counts the tests that this call has queued, and Already those that were queued or running before it.
	Queued  int `json:"queued"`
	Already int `json:"alreadyQueued,omitempty"`
	// Manual counts the pending tests that no runner can execute.
	Manual int `json:"manual,omitempty"`
	// Runners counts those that match, and Slots theirs.
	Runners int    `json:"runners"`
	Slots   int    `json:"slots"`
	Warning string `json:"warning,omitempty"`
}

// RunOnRunner queues a run's automated tests that are pending, also when no runner could take them now.
func (s *Service) RunOnRunner(ctx context.Context, caller Caller, args RunArgs) (Queued, error) {
	return write(ctx, s, func(t *txn) (Queued, error) { return t.queue(ctx, caller, args, false) })
}

func (t *txn) queue(ctx context.Context, caller Caller, args RunArgs, closesRun bool) (q Queued, _ error) {
	in, err := t.enter(caller, workspace.Editor, store.TestRuns, args.RunID)
	if err != nil {
		return q, err
	}
	t.Lock(in.ProjectID)
	run, runErr := in.OpenRun(args.RunID)
	labels, labelsErr := TidyLabels(args.Labels)
	if err := cmp.Or(runErr, labelsErr, checkRetries(args.Retries), checkAgain(args.Again)); err != nil {
		return q, err
	}
	t.DropOvertaken(run.ID)
	waited := setOf(t.QueuedTests(run.ID))
	for _, earlier := range t.Lanes(run.ID) {
		// A schedule's run is still closed at its end when its tests have been moved.
		if closesRun = closesRun || earlier.ClosesRun; !slices.Equal(earlier.Labels, labels) || !t.isBacked(sample(earlier)) {
			t.ClearLane(earlier.ID)
		}
	}
	hasTask, isEnding, missed := setOf(t.TestsWithTasks(run.ID)), t.endingTests(run.ID), 0
	lane := store.Lane{ID: store.NewID("lane"), ProjectID: in.ProjectID, RunID: run.ID, Labels: labels, ClosesRun: closesRun, Author: caller.UserID}
	var ids []string
	for _, r := range t.Results(run.ID, "", store.Window{Limit: workspace.MaxSelected}) {
		switch isWanted := r.Automated && (r.Status == suite.Pending || waited[r.TestCaseID] || slices.Contains(args.Again, r.Status)); {
		case isEnding[r.TestCaseID]:
			if isWanted {
				missed++
			}
		case hasTask[r.TestCaseID]:
			q.Already++
		case !r.Automated && r.Status == suite.Pending:
			q.Manual++
		case isWanted:
			ids = append(ids, store.NewID("task"))
			t.AddTask(store.Task{
				ID: ids[len(ids)-1], Kind: store.TestTask, ProjectID: in.ProjectID, LaneID: lane.ID, RunID: run.ID, TestID: r.TestCaseID,
				Number: r.Number, Prior: r.Stamp(), Author: caller.UserID, CreatedAt: t.at,
				Terms: store.Terms{Labels: labels, Title: r.Title, Version: r.Version, Retries: args.Retries, NoRepair: args.NoRepair},
			})
		}
	}
	if len(ids) > 0 {
		t.AddLane(lane)
		t.audit(caller, in.ProjectID, "run.queue", run.ID, strings.TrimSpace(fmt.Sprintf("%s, %d of its tests %s", run.Name, len(ids), strings.Join(labels, ","))))
		t.then(func() { t.bus.Load().publish(ctx, lane.ID, ids) })
		t.wakeLater(anyWork)
	}
	q.RunID, q.Queued = run.ID, len(ids)
	runners := t.online()
	for _, m := range t.suited(runners, sample(lane)) {
		q.Runners, q.Slots = q.Runners+1, q.Slots+m.Slots
	}
	switch q.Warning = t.whyWaiting(runners, lane); {
	case missed > 0:
		q.Warning = fmt.Sprintf("runners are still stopping %d of the tests, which could not be queued; call this again once get_run no longer shows them under queue", missed)
	case q.Queued+q.Already == 0:
		q.Warning = "nothing was queued: no automated test of the run is pending. To execute some once more, name their results in again"
	}
	return q, nil
}

// endingTests gives those of a run that a runner still has, and whose outcome will not be taken.
func (t *txn) endingTests(runID string) map[string]bool {
	ending := map[string]bool{}
	for _, k := range t.HeldTasks() {
		if k.RunID == runID && (k.State == store.TaskStopping || t.unwanted(k) != "") {
			ending[k.TestID] = true
		}
	}
	return ending
}

func checkAgain(statuses []suite.Status) error {
	for _, status := range statuses {
		if !slices.Contains([]suite.Status{suite.Passed, suite.Failed, suite.Blocked, suite.Skipped}, status) {
			return invalid("again may hold passed, failed, blocked and skipped, not %.40q", status)
		}
	}
	return nil
}

func setOf(ids []string) map[string]bool {
	set := make(map[string]bool, len(ids))
	for _, id := range ids {
		set[id] = true
	}
	return set
}

// sample stands for any test of a lane.
func sample(lane store.Lane) store.Task {
	return store.Task{Kind: store.TestTask, ProjectID: lane.ProjectID, Author: lane.Author, Terms: store.Terms{Labels: lane.Labels}}
}

// whyWaiting is empty if a runner will come to the lane by itself.
func (t *txn) whyWaiting(runners []machine, lane store.Lane) string {
	switch suited := t.suited(runners, sample(lane)); {
	case !t.isBacked(sample(lane)):
		return "the tests wait in the queue: the user who queued them may no longer execute in the project. An editor takes them over by queueing them again"
	case len(suited) == 0:
		return "the tests wait in the queue: " + t.noRunner(runners, sample(lane))
	case !slices.ContainsFunc(suited, func(m machine) bool { return !m.isInSession() }):
		return "the tests wait in the queue: every runner that matches holds a live session, and takes no test until that is closed"
	}
	return ""
}

// Progress says which of a run's tests wait for a runner, and which runner has which.
type Progress struct {
	Queued int `json:"queued"`
	// QueuedTests holds their ids, in the run's order.
	QueuedTests []string `json:"-"`
	Running     []Busy   `json:"running"`
	// Warning says why no runner takes those that are queued.
	Warning string `json:"warning,omitempty"`
}

// Busy is a task that a runner has.
type Busy struct {
	Kind       store.TaskKind `json:"kind"`
	ProjectID  string         `json:"projectId,omitempty"`
	RunID      string         `json:"runId,omitempty"`
	TestCaseID string         `json:"testCaseId,omitempty"`
	Title      string         `json:"title,omitempty"`
	RunnerID   string         `json:"runnerId"`
	Runner     string         `json:"runner"`
	// Attempt is above 1 when a runner has died with the task, or handed it back.
	Attempt  int       `json:"attempt"`
	Since    time.Time `json:"since"`
	Stopping bool      `json:"stopping,omitempty"`
}

func busyOf(k store.Task, runner string) Busy {
	return Busy{k.Kind, k.ProjectID, k.RunID, k.TestID, k.Title, k.RunnerID, runner, k.Attempt, k.TakenAt, k.State == store.TaskStopping}
}

// Progress takes a viewer.
func (s *Service) Progress(ctx context.Context, caller Caller, args workspace.RunRef) (Progress, error) {
	return read(ctx, s, func(t *txn) (Progress, error) {
		p := Progress{Running: []Busy{}}
		if _, err := t.enter(caller, workspace.Viewer, store.TestRuns, args.RunID); err != nil {
			return p, err
		}
		lanes := t.Lanes(args.RunID)
		if len(lanes) == 0 {
			return p, nil
		}
		for _, k := range t.HeldTasks() {
			if k.RunID == args.RunID {
				busy := busyOf(k, t.nameOf(k.RunnerID))
				busy.Stopping = busy.Stopping || lanes[0].IsRunOver
				p.Running = append(p.Running, busy)
			}
		}
		if !lanes[0].IsRunOver {
			p.QueuedTests = t.QueuedTests(args.RunID)
		}
		p.Queued = len(p.QueuedTests)
		for _, lane := range lanes {
			if lane.Next != "" && p.Queued > 0 && p.Warning == "" {
				p.Warning = t.whyWaiting(t.online(), lane)
			}
		}
		return p, nil
	})
}

func (t *txn) nameOf(runnerID string) string {
	r, _ := t.Runner(runnerID)
	return cmp.Or(r.Name, runnerID)
}
