package workspace

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"rote/internal/artifacts"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/testbed/servers"
	"rote/internal/vault"
)

// The tests share one database, each in projects of its own. All of them run on SQLite, and then on PostgreSQL.
var (
	home   string
	shared *Service
	ctx    = context.Background()
)

func TestMain(m *testing.M) {
	home = must(os.MkdirTemp("", "workspace"))
	// With a key in the home, the vault leaves the system's keyring alone.
	done(os.WriteFile(filepath.Join(home, vault.KeyFileName), []byte("rote-key-for-tests"), 0o600))
	done(os.Unsetenv("ROTE_KEY"))
	code := runOn(m, must(store.Open(ctx, home)))
	if code == 0 {
		if code = runOn(m, must(store.OpenURL(ctx, must(servers.PostgresForMain())))); code != 0 {
			fmt.Println("These failed on PostgreSQL, and passed on SQLite.")
		}
	}
	done(os.RemoveAll(home))
	os.Exit(code)
}

func runOn(m *testing.M, db *store.Store) int {
	defer db.Close()
	shared = New(func(context.Context) (*store.Store, error) { return db, nil }, vault.New(home))
	shared.Files = artifacts.Folder(must(os.MkdirTemp("", "artifacts")))
	defer os.RemoveAll(string(shared.Files.(artifacts.Folder)))
	return m.Run()
}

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

func refused(t *testing.T, err error, code fault.Code, says string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v, want %s with %q", err, code, says)
	}
}

// equal compares as printed.
func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func each[T, U any](all []T, part func(T) U) (parts []U) {
	for _, one := range all {
		parts = append(parts, part(one))
	}
	return parts
}

func button(name string) *macro.Target {
	return &macro.Target{Locators: []macro.Locator{{Kind: macro.ByRole, Value: "button:" + name}}}
}

func click(name string) macro.Step { return macro.Step{Type: macro.Click, Target: button(name)} }

func call(action string) macro.Step { return macro.Step{Type: macro.Call, Value: action} }

func commands(all ...macro.Step) json.RawMessage { return encode(all) }

// doing gives one step with the commands.
func doing(all ...macro.Step) json.RawMessage {
	return encode([]suite.Step{{Action: "Do it", Commands: all}})
}

// project is a project with one environment, which the owner works on.
type project struct {
	*Service
	ProjectRef
	env EnvironmentRef
}

var projects atomic.Int32

func newProject() project {
	p := project{Service: new(*shared)}
	p.ProjectID = must(p.CreateProject(ctx, Owner, CreateProjectArgs{fmt.Sprint("Project ", projects.Add(1))})).ID
	p.env.EnvironmentID = must(p.CreateEnvironment(ctx, Owner, CreateEnvironmentArgs{ProjectRef: p.ProjectRef, Name: "Staging", BaseURL: "https://shop.example"})).ID
	return p
}

func (p project) member(role Role) Caller {
	userID := string(role) + "@" + p.ProjectID
	must(p.SetMember(ctx, Owner, SetMemberArgs{MemberRef{p.ProjectRef, userID}, role}))
	return Caller{UserID: userID}
}

func (p project) folder(name, parentID string) string {
	return must(p.CreateFolder(ctx, Owner, CreateFolderArgs{p.ProjectRef, name, parentID})).ID
}

func (p project) test(title string, fields TestFields, all ...macro.Step) TestRef {
	return TestRef{must(p.CreateTest(ctx, Owner, CreateTestArgs{p.ProjectRef, title, doing(all...), fields})).ID}
}

func (p project) action(name string, all ...macro.Step) ActionRef {
	return ActionRef{must(p.CreateAction(ctx, Owner, CreateActionArgs{ProjectRef: p.ProjectRef, Name: name, Commands: commands(all...)})).ID}
}

func (p project) variable(key, value string, secret bool) SetVariableArgs {
	return SetVariableArgs{VariableRef{p.env, key}, value, &secret}
}

func (p project) runArgs(pick SelectArgs) CreateRunArgs {
	pick.ProjectID = p.ProjectID
	return CreateRunArgs{"Nightly", p.env.EnvironmentID, pick}
}

// run opens one of all the tests.
func (p project) run() RunRef {
	return RunRef{must(p.CreateRun(ctx, Owner, p.runArgs(SelectArgs{}))).ID}
}

func (p project) jobArgs(test TestRef, run RunRef) JobArgs {
	return JobArgs{test.TestCaseID, p.env.EnvironmentID, run.RunID}
}

func (p project) job(test TestRef, run RunRef) suite.Job {
	return must(p.Job(ctx, Owner, p.jobArgs(test, run)))
}

func (p project) finish(test TestRef, run RunRef, e suite.Execution) Finished {
	return must(p.Finish(ctx, Owner, FinishArgs{JobArgs: p.jobArgs(test, run), Execution: e}))
}

// propose gives the id of a repair from one button to another.
func (p project) propose(test TestRef, place suite.Place, from, to string) string {
	repair := suite.Repair{Place: place, Old: button(from), New: button(to), Solver: "fingerprint"}
	return p.finish(test, RunRef{}, suite.Execution{Status: suite.Passed, Repairs: []suite.Repair{repair}}).Execution.Repairs[0].ID
}

func (p project) get(test TestRef) Test {
	return must(p.GetTest(ctx, Owner, GetTestArgs{TestRef: test}))
}

func (p project) titles(args ListTestsArgs) []string {
	args.ProjectRef = p.ProjectRef
	return each(must(p.ListTests(ctx, Owner, args)).Tests, func(t TestInfo) string { return t.Title })
}

func captions(all []macro.Step) string { return strings.Join(each(all, macro.Step.Caption), "; ") }
