package dispatch

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// TakeArgs are those of Take.
type TakeArgs struct {
	RunnerID string `json:"runnerId"`
	// Ticket is new for each task. A call whose answer was lost is made again with the same one, and gets the same task.
	Ticket string `json:"ticket"`
}

// Work is a task with all that it needs, the values of secrets too. With no Kind there is none, and the runner asks again.
type Work struct {
	Lease
	Kind store.TaskKind `json:"kind,omitempty"`
	// Job is for all kinds but a validation, which has Markup.
	Job      suite.Job `json:"job,omitzero"`
	Markup   *Markup   `json:"markup,omitempty"`
	UpToStep int       `json:"upToStep,omitempty"`
}

// offer is a task that a runner could take, or the lane whose turn it is with its first task.
type offer struct{ taskID, laneID string }

var (
	errTaken  = errors.New("the task is no longer queued")
	errNoRoom = errors.New("the runner can no longer take the task")
)

// Take gives a runner its next task. When there is none it waits for one, and then answers with nothing: so secrets
// go only to a key that has just been checked.
func (s *Service) Take(ctx context.Context, caller Caller, args TakeArgs) (Work, error) {
	if !idForm().MatchString(args.Ticket) {
		return Work{}, invalid("a ticket must be up to 64 letters, digits, _ and -")
	}
	work, err := inTurn(ctx, s, func() (Work, error) { return s.takeNow(ctx, caller, args) })
	if err != nil || work.Kind != "" {
		return work, err
	}
	_, err = await(ctx, s, caller, s.Lease, []string{anyWork, roomOn(args.RunnerID)}, func(t *txn) (None, bool, error) {
		next, err := t.offerTo(caller, args)
		return None{}, next.taskID != "", err
	})
	return Work{}, err
}

func (s *Service) takeNow(ctx context.Context, caller Caller, args TakeArgs) (Work, error) {
	for {
		next, err := read(ctx, s, func(t *txn) (offer, error) { return t.offerTo(caller, args) })
		if err != nil || next.taskID == "" {
			return Work{}, err
		}
		k, err := s.claim(ctx, caller, args, next)
		if errors.Is(err, errTaken) || errors.Is(err, errNoRoom) {
			continue
		} else if err != nil {
			return Work{}, err
		}
		work, err := s.brief(ctx, caller, k)
		if err == nil || ctx.Err() != nil {
			return work, err
		}
		if _, err := s.Release(ctx, caller, ReleaseArgs{leaseOf(k), fault.From(err)}); err != nil {
			return Work{}, err
		}
	}
}

func (t *txn) offerTo(caller Caller, args TakeArgs) (offer, error) {
	m, err := t.own(caller, args.RunnerID)
	if err != nil {
		return offer{}, err
	}
	return t.choose(m, args.Ticket), nil
}

// choose puts first what someone waits for, and the tests that have come back. Then the project with the fewest tests
// under way has its turn, and of its lanes the one with the fewest, so that a large run starves no other.
func (t *txn) choose(m machine, ticket string) offer {
	if at := slices.IndexFunc(m.held, func(k store.Task) bool { return k.Ticket == ticket }); at >= 0 {
		return offer{taskID: m.held[at].ID}
	}
	for _, k := range t.UrgentTasks() {
		if m.hasRoom(k.Kind) && t.suits(m, k) && t.isBacked(k) {
			return offer{taskID: k.ID}
		}
	}
	if !m.hasRoom(store.TestTask) {
		return offer{}
	}
	lanes, underWay := t.Lanes(""), map[string]int{}
	for _, lane := range lanes {
		underWay[lane.ProjectID] += lane.Held
	}
	slices.SortStableFunc(lanes, func(a, b store.Lane) int {
		return cmp.Or(underWay[a.ProjectID]-underWay[b.ProjectID], a.Held-b.Held, a.ServedAt.Compare(b.ServedAt))
	})
	for _, lane := range lanes {
		if lane.Next != "" && !lane.IsRunOver && t.suits(m, sample(lane)) && t.isBacked(sample(lane)) {
			return offer{lane.Next, lane.ID}
		}
	}
	return offer{}
}

// claim takes the lane's task that JetStream deals or, if that deals none, the one that the rows have offered.
func (s *Service) claim(ctx context.Context, caller Caller, args TakeArgs, next offer) (k store.Task, err error) {
	if next.laneID != "" {
		if message := s.bus.Load().next(ctx, next.laneID); message != nil {
			next.taskID = string(message.Data())
			defer func() {
				// If this is lost the message comes again, and finds its row taken.
				if err == nil || errors.Is(err, errTaken) {
					_ = message.Ack()
				} else {
					_ = message.Nak()
				}
			}()
		}
	}
	k, err = write(ctx, s, func(t *txn) (store.Task, error) { return t.lease(caller, args, next.taskID) })
	if err == nil && k.ID == "" {
		err = errTaken
	}
	return k, err
}

// lease gives no task, and no error, when it has dropped one that is no longer wanted.
func (t *txn) lease(caller Caller, args TakeArgs, taskID string) (store.Task, error) {
	t.LockRunner(args.RunnerID)
	m, err := t.own(caller, args.RunnerID)
	if err != nil {
		return store.Task{}, err
	}
	k, exists := t.LockTask(taskID)
	switch {
	case k.RunnerID == m.ID && k.Ticket == args.Ticket:
		t.RenewLease(k.ID, m.ID, k.Attempt, t.at.Add(t.Lease))
		return k, nil
	case !exists || k.State != store.TaskQueued:
		return k, errTaken
	case !m.hasRoom(k.Kind) || !t.suits(m, k) || !t.isBacked(k) || slices.ContainsFunc(m.held, func(other store.Task) bool { return other.Ticket == args.Ticket }):
		return k, errNoRoom
	case t.unwanted(k) != "":
		t.DeleteTask(k.ID)
		return store.Task{}, nil
	}
	k.State, k.RunnerID, k.Ticket, k.Attempt = store.TaskRunning, m.ID, args.Ticket, k.Attempt+1
	k.TakenAt, k.LeaseUntil = t.at, t.at.Add(t.Lease)
	if t.SetTask(k); k.LaneID != "" {
		t.ServeLane(k.LaneID, t.at)
	}
	t.then(func() { t.dispatched.Add(1) })
	return k, nil
}

// unwanted says why a test needs no result any more, if it does not.
func (t *txn) unwanted(k store.Task) string {
	if k.Kind != store.TestTask {
		return ""
	}
	if run, _ := t.TestRun(k.ProjectID, k.RunID); run.Status != workspace.RunOpen {
		return "the run was " + run.Status
	}
	if result, _ := t.Result(k.RunID, k.TestID); result.Stamp() != k.Prior {
		return "the test has got a result in another way"
	}
	return ""
}

// brief asks the workspace as the runner's user, which checks the role again and notes who has got which secrets.
func (s *Service) brief(ctx context.Context, caller Caller, k store.Task) (w Work, err error) {
	w = Work{Lease: leaseOf(k), Kind: k.Kind, UpToStep: k.UpToStep}
	switch k.Kind {
	case store.ValidationTask:
		w.Markup, err = read(ctx, s, func(t *txn) (markup *Markup, _ error) {
			t.Payload(k.ID, &markup)
			return markup, nil
		})
	case store.SessionTask:
		w.Job, err = workspace.SessionJob(ctx, s.Workspace, caller, workspace.SessionJobArgs{ProjectID: k.ProjectID, EnvironmentID: k.EnvironmentID, TestCaseID: k.TestID, Version: k.Version})
	case store.TestTask, store.ProofTask:
		job := workspace.JobArgs{TestCaseID: k.TestID, EnvironmentID: k.EnvironmentID, RunID: k.RunID}
		if w.Job, err = s.Workspace.Job(ctx, caller, job); err == nil && w.Job.Case.Version != k.Version {
			err = conflict("the test has changed since this was asked for; ask again")
		}
		w.Job.Retries, w.Job.NoRepair = k.Retries, k.NoRepair
	}
	if err != nil {
		return Work{}, err
	}
	return w, nil
}
