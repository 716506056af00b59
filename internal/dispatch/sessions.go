package dispatch

import (
	"cmp"
	"context"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/workspace"
)

// OpenArgs are those of OpenSession.
type OpenArgs struct {
	ProjectID     string   `json:"projectId" need:"yes"`
	EnvironmentID string   `json:"environmentId,omitempty" about:"By default the only one."`
	TestCaseID    string   `json:"testCaseId,omitempty" about:"Run this test's preconditions first, and its cleanups at the close."`
	UpToStep      int      `json:"upToStep,omitempty" range:"0 10000" about:"Also run the test's steps up to and with this one. With 0, only its preconditions run."`
	Labels        []string `json:"labels,omitempty" about:"Only a runner that has all of these."`
	Patience
}

// OpenSession opens a browser on a runner, and waits for the page. The opening is the session's first command: if a step
// of the test fails, the session is open where it did.
func (s *Service) OpenSession(ctx context.Context, caller Caller, args OpenArgs) (CommandState, error) {
	if err := s.sweepHere(ctx); err != nil {
		return CommandState{}, err
	}
	// No browser is started for a call that will be refused.
	k, err := read(ctx, s, func(t *txn) (store.Task, error) { return t.draftSession(caller, args) })
	if err == nil && s.Here != nil {
		k.Labels, k.Runners = nil, []string{""}
		k.Runners[0], err = s.Here(ctx)
	}
	if err != nil {
		return CommandState{}, err
	}
	opening := store.LiveCommand{ID: store.NewID("cmd"), SessionID: k.ID}
	if err := change(ctx, s, func(t *txn) error {
		t.TakeTurns("sessions")
		if err := t.checkRoom(k); err != nil {
			return err
		}
		t.AddTask(k)
		t.AddLiveCommand(opening, nil, KeptCommands)
		t.audit(caller, k.ProjectID, "session.open", k.ID, k.Title)
		t.wakeLater(anyWork)
		return nil
	}); err != nil {
		return CommandState{}, err
	}
	state, err := s.GetCommand(ctx, caller, GetCommandArgs{opening.ID, args.Patience})
	if err != nil {
		// The caller will never learn its id. If this fails too, the session ends when it has been idle.
		_, _ = s.CloseSession(context.WithoutCancel(ctx), caller, SessionRef{k.ID})
	} else if state.Closed != "" && state.Error != nil {
		err = state.Error
	}
	return state, err
}

func (t *txn) draftSession(caller Caller, args OpenArgs) (store.Task, error) {
	k := store.Task{ID: store.NewID("ses"), Kind: store.SessionTask, ProjectID: args.ProjectID, TestID: args.TestCaseID, IsUrgent: true, Author: caller.UserID, CreatedAt: t.at}
	in, err := t.enter(caller, workspace.Editor, store.Projects, args.ProjectID)
	if err != nil {
		return k, err
	}
	// A project with no environment yet can still look at a site.
	if args.EnvironmentID != "" || len(t.Environments(in.ProjectID)) > 0 {
		where, err := in.Environment(args.EnvironmentID)
		if k.EnvironmentID = where.ID; err != nil {
			return k, err
		}
	}
	steps := 0
	if args.TestCaseID != "" {
		test, err := in.Test(args.TestCaseID)
		if err != nil {
			return k, err
		}
		body, _ := t.TestBody(test.ID, test.Version)
		k.Title, k.Version, steps = test.Title, test.Version, len(body.Steps)
	}
	switch k.UpToStep = args.UpToStep; {
	case k.UpToStep != 0 && args.TestCaseID == "":
		return k, invalid("upToStep counts the steps of a test; give its testCaseId")
	case k.UpToStep < 0 || k.UpToStep > steps:
		return k, invalid("upToStep must be from 0 to %d, the number of the test's steps, not %d", steps, k.UpToStep)
	}
	if k.Labels, err = TidyLabels(args.Labels); err != nil {
		return k, err
	}
	return k, t.checkRoom(k)
}

func isLive(k store.Task) bool {
	return k.Kind == store.SessionTask && (k.State == store.TaskQueued || k.State == store.TaskRunning)
}

// checkRoom refuses a session that could begin only when another has been closed.
func (t *txn) checkRoom(k store.Task) error {
	live := slices.DeleteFunc(t.Errands(), func(other store.Task) bool { return !isLive(other) })
	var own []string
	for _, other := range live {
		if other.Author == k.Author {
			own = append(own, other.ID)
		}
	}
	if len(own) >= MaxSessions {
		return tooMuch("you have %d sessions open, which is the limit; close one of %v with close_browser_session", len(own), own)
	}
	if t.Here != nil {
		return nil
	}
	runners := t.online()
	if err := t.needRunner(runners, k); err != nil {
		return err
	}
	free := slices.DeleteFunc(t.suited(runners, k), machine.isInSession)
	waiting := slices.DeleteFunc(live, func(other store.Task) bool { return other.State != store.TaskQueued || len(t.suited(free, other)) == 0 })
	switch {
	case len(free) > len(waiting):
		return nil
	case len(own) > 0:
		return conflict("a runner holds one session at a time, and none is free; go on with your own %v, or close it with close_browser_session", own)
	}
	return conflict("a runner holds one session at a time, and none is free; try again later, or start another `rote runner`")
}

// SessionRef names a live session.
type SessionRef struct {
	SessionID string `json:"sessionId" need:"yes"`
}

// checkSession is the one door to a session. Only its opener drives it, and only while they may execute.
func (t *txn) checkSession(caller Caller, k store.Task, id string, adminMay bool) error {
	switch {
	case k.Kind != store.SessionTask || !t.allows(caller, workspace.Viewer, k.ProjectID):
		return fault.ForAgents(fault.New(fault.NotFound, "there is no session or command %.80q", id), "open_browser_session opens a new one")
	case k.Author != caller.UserID && (!adminMay || !t.allows(caller, workspace.Admin, k.ProjectID)):
		return fault.New(fault.Forbidden, "this session is another user's; only they drive it, and an admin of the project may close it")
	}
	_, err := t.enter(caller, workspace.Editor, store.Projects, k.ProjectID)
	return err
}

// Session is a live one, as the members of its project see it.
type Session struct {
	ID        string `json:"sessionId"`
	ProjectID string `json:"projectId"`
	// Status is opening, open, busy or closed. Reason says why it was closed.
	Status        string    `json:"status"`
	Reason        string    `json:"reason,omitempty"`
	Author        string    `json:"author,omitempty"`
	EnvironmentID string    `json:"environmentId,omitempty"`
	TestCaseID    string    `json:"testCaseId,omitempty"`
	Title         string    `json:"title,omitempty"`
	RunnerID      string    `json:"runnerId,omitempty"`
	Runner        string    `json:"runner,omitempty"`
	Commands      int       `json:"commands"`
	OpenedAt      time.Time `json:"openedAt"`
	// ClosesAt is when it ends if no more commands come.
	ClosesAt time.Time `json:"closesAt,omitzero"`
	// MayClose is set for its opener and the project's admins.
	MayClose bool `json:"mayClose,omitempty"`
}

func (t *txn) session(caller Caller, k store.Task) Session {
	last := t.LastLiveCommand(k.ID)
	s := Session{
		ID: k.ID, ProjectID: k.ProjectID, Status: "open", Author: k.Author, EnvironmentID: k.EnvironmentID, TestCaseID: k.TestID, Title: k.Title,
		Commands: last.Number, OpenedAt: k.CreatedAt,
	}
	switch {
	case !isLive(k):
		s.Status, s.Reason = "closed", k.Reason
		return s
	case last.IsPending && last.Number == 0:
		s.Status = "opening"
	case last.IsPending:
		s.Status = "busy"
	}
	s.RunnerID, s.Runner, s.MayClose = k.RunnerID, t.nameOf(k.RunnerID), t.checkSession(caller, k, k.ID, true) == nil
	s.ClosesAt, _ = t.deadline(k)
	return s
}

// deadline says when a live session is to end, and why.
func (t *txn) deadline(k store.Task) (time.Time, *fault.Error) {
	last, idle := k.CreatedAt.Add(t.Longest), cmp.Or(k.UsedAt, k.CreatedAt).Add(t.Idle)
	switch {
	case k.State == store.TaskQueued:
		return idle, fault.New(fault.Timeout, "no runner has become free within %s", t.Idle)
	case idle.Before(last) && !t.LastLiveCommand(k.ID).IsPending:
		return idle, fault.New(fault.Timeout, "it had no command for %s", t.Idle)
	}
	return last, fault.New(fault.Timeout, "it had been open for %s, which is the limit", t.Longest)
}

// CloseSession ends a session, and gives its runner back once the test's cleanups have run. To close it again does no harm.
func (s *Service) CloseSession(ctx context.Context, caller Caller, args SessionRef) (Session, error) {
	return write(ctx, s, func(t *txn) (Session, error) {
		k, _ := t.LockTask(args.SessionID)
		if err := t.checkSession(caller, k, args.SessionID, true); err != nil {
			return Session{}, err
		}
		if isLive(k) {
			why := "it was closed"
			if k.Author != caller.UserID {
				why += " by an admin of the project"
			}
			t.stop(k, fault.New(fault.Cancelled, "%s", why))
			t.audit(caller, k.ProjectID, "session.close", k.ID, k.Title)
			k, _ = t.Task(k.ID)
		}
		return t.session(caller, k), nil
	})
}

// Sessions is a list of them.
type Sessions struct {
	Sessions []Session `json:"sessions"`
}

// ListSessions lists those that are not closed, the oldest first. It shows nothing of their pages.
func (s *Service) ListSessions(ctx context.Context, caller Caller, args ListArgs) (Sessions, error) {
	return read(ctx, s, func(t *txn) (Sessions, error) {
		list := Sessions{[]Session{}}
		projects, err := t.projects(caller, args)
		for _, k := range t.Errands() {
			if isLive(k) && slices.Contains(projects, k.ProjectID) {
				list.Sessions = append(list.Sessions, t.session(caller, k))
			}
		}
		return list, err
	})
}
