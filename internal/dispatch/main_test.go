package dispatch

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/testbed"
	"rote/internal/vault"
	"rote/internal/workspace"
)

var ctx = context.Background()

func done(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	done(err)
	return value
}

func failure[T any](_ T, err error) error { return err }

// rig is a connected service whose clock the test moves, and whose sweeper the test calls.
type rig struct {
	*Service
	testing.TB
	db    *store.Store
	ahead *atomic.Int64
	// ada is the admin of shop.
	ada  Caller
	shop project
}

func onBoth(t *testing.T, test func(*rig)) {
	t.Parallel()
	testbed.Stores(t, func(t *testing.T, db *store.Store) { test(newRig(t, db, Timing{})) })
}

func newRig(t testing.TB, db *store.Store, timing Timing) *rig {
	home := t.TempDir()
	// With a key in the home, the vault leaves the system's keyring alone.
	done(os.WriteFile(filepath.Join(home, vault.KeyFileName), []byte("rote-key-for-tests"), 0o600))
	open := func(context.Context) (*store.Store, error) { return db, nil }
	r := &rig{Service: New(Options{Open: open, Workspace: workspace.New(open, vault.New(home)), Timing: timing}), TB: t, db: db, ahead: &atomic.Int64{}}
	r.now = func() time.Time { return time.Now().Add(time.Duration(r.ahead.Load())) }
	t.Cleanup(must(r.Connect(ctx, NATS{Folder: home})))
	r.bus.Load().patience = time.Minute
	// Under load, Connect may not have waited for the stream.
	done(r.sweepBus(ctx))
	r.ada = r.user("ada")
	r.shop = r.project(r.ada, "Shop")
	return r
}

// twin is another server on the same database, with no NATS.
func (r *rig) twin() *Service {
	s := New(r.Options)
	s.now = r.now
	return s
}

func (r *rig) pass(length time.Duration) { r.ahead.Add(int64(length)) }

func (r *rig) sweepNow() { done(r.sweepTasks(ctx)) }

func (r *rig) edit(work func(*store.Tx)) {
	done(r.db.Write(ctx, func(tx *store.Tx) error { work(tx); return nil }))
}

func (r *rig) user(name string) Caller {
	var account store.Account
	account.ID, account.Email = "usr_"+name, name+"@example.com"
	r.edit(func(tx *store.Tx) { tx.SetUser(account) })
	return Caller{UserID: account.ID}
}

func (r *rig) equal(what string, got, want any) {
	r.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		r.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (r *rig) holds(text, part string) {
	r.Helper()
	if !strings.Contains(text, part) {
		r.Errorf("%q is not in %q", part, text)
	}
}

func (r *rig) refused(err error, code fault.Code, says string) {
	r.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), says) {
		r.Errorf("got %v, want %s with %q", err, code, says)
	}
}

func (r *rig) audited(action string) (entries []store.AuditEntry) {
	r.edit(func(tx *store.Tx) {
		entries = tx.AuditLog(store.AuditFilter{Action: action}, store.Window{Limit: 1000})
	})
	return entries
}

type project struct {
	r         *rig
	admin     Caller
	id, envID string
}

func (r *rig) project(admin Caller, name string) project {
	p := project{r: r, admin: admin, id: must(r.Workspace.CreateProject(ctx, admin, workspace.CreateProjectArgs{Name: name})).ID}
	p.envID = must(r.Workspace.CreateEnvironment(ctx, admin, workspace.CreateEnvironmentArgs{ProjectRef: p.ref(), Name: "staging", BaseURL: "http://127.0.0.1:1"})).ID
	return p
}

func (p project) ref() workspace.ProjectRef { return workspace.ProjectRef{ProjectID: p.id} }

// grant with no role takes the user out.
func (p project) grant(user Caller, role workspace.Role) Caller {
	p.r.edit(func(tx *store.Tx) { tx.SetMember(p.id, store.Member{UserID: user.UserID, Role: string(role)}) })
	return user
}

func (p project) secret(key, value string) {
	var args workspace.SetVariableArgs
	done(json.Unmarshal(fmt.Appendf(nil, `{"environmentId": %q, "key": %q, "value": %q, "secret": true}`, p.envID, key, value), &args))
	must(p.r.Workspace.SetVariable(ctx, p.admin, args))
}

const (
	automated = `[{"action": "Open it", "commands": [{"type": "navigate", "value": "/"}]}]`
	manual    = `[{"action": "Look at it"}]`
)

func (p project) test(title, steps string) string {
	var args workspace.CreateTestArgs
	done(json.Unmarshal(fmt.Appendf(nil, `{"projectId": %q, "title": %q, "steps": %s}`, p.id, title, steps), &args))
	return must(p.r.Workspace.CreateTest(ctx, p.admin, args)).ID
}

// run makes one of new tests with these titles. One that is called "manual" is that.
func (p project) run(titles ...string) string {
	var ids []string
	for _, title := range titles {
		steps := automated
		if title == "manual" {
			steps = manual
		}
		ids = append(ids, p.test(title, steps))
	}
	return must(p.r.Workspace.CreateRun(ctx, p.admin, workspace.CreateRunArgs{Name: "A run", EnvironmentID: p.envID, SelectArgs: workspace.SelectArgs{ProjectID: p.id, TestCaseIDs: ids}})).ID
}

func (p project) queued(titles ...string) string {
	id := p.run(titles...)
	must(p.r.RunOnRunner(ctx, p.admin, RunArgs{RunID: id}))
	return id
}

func numbered(count int) (titles []string) {
	for i := range count {
		titles = append(titles, fmt.Sprint("T", i+1))
	}
	return titles
}

func (r *rig) getRun(id string) workspace.Run {
	return must(r.Workspace.GetRun(ctx, workspace.Owner, workspace.GetRunArgs{RunID: id}))
}

func (r *rig) statuses(runID string) (all []suite.Status) {
	for _, result := range r.getRun(runID).Results {
		all = append(all, result.Status)
	}
	return all
}

func (r *rig) progress(runID string) Progress {
	return must(r.Progress(ctx, workspace.Owner, workspace.RunRef{RunID: runID}))
}

// puppet makes a runner's calls, and has no browser.
type puppet struct {
	s      *Service
	caller Caller
	Runner
}

func (r *rig) runner(caller Caller, name string, slots int, labels ...string) puppet {
	p := puppet{r.Service, caller, Runner{ID: "rnr_" + name, Name: name, Slots: slots, Labels: labels}}
	p.beat()
	return p
}

func (p puppet) beat(holding ...Work) (reasons []string) {
	args := BeatArgs{Runner: p.Runner}
	for _, work := range holding {
		args.Holding = append(args.Holding, work.Lease)
	}
	for _, stop := range must(p.s.Beat(ctx, p.caller, args)).Stop {
		reasons = append(reasons, stop.Reason)
	}
	return reasons
}

// hasOffer reports whether a take would not wait.
func (p puppet) hasOffer() bool {
	return must(read(ctx, p.s, func(t *txn) (bool, error) { return t.choose(must(t.own(p.caller, p.ID)), "none").taskID != "", nil }))
}

// take gives no work, at once, when there is none.
func (p puppet) take() Work {
	if !p.hasOffer() {
		return Work{}
	}
	return must(p.s.Take(ctx, p.caller, TakeArgs{p.ID, store.NewID("tkt")}))
}

// await is take for work that is yet to come.
func (p puppet) await() (work Work) {
	for work.Kind == "" {
		work = must(p.s.Take(ctx, p.caller, TakeArgs{p.ID, store.NewID("tkt")}))
	}
	return work
}

func ended(work Work, status suite.Status) FinishArgs {
	return FinishArgs{work.Lease, suite.Execution{ID: store.NewID("exe"), Status: status}}
}

func (p puppet) finish(work Work, status suite.Status) error {
	return failure(p.s.Finish(ctx, p.caller, ended(work, status)))
}

// drain passes all that it is offered, and gives the titles.
func (p puppet) drain() (titles []string) {
	for work := p.take(); work.Kind != ""; work = p.take() {
		done(p.finish(work, suite.Passed))
		titles = append(titles, work.Job.Case.Title)
	}
	return titles
}

func later[T any](work func() (T, error)) (result func() (T, error)) {
	var value T
	failed := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		failed <- err
	}()
	return func() (T, error) {
		err := <-failed
		return value, err
	}
}
