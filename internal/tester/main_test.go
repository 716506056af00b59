package tester

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"rote/internal/artifacts"
	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/vault"
	"rote/internal/workspace"
)

// home is a Tester on a real database. Its executor is the test's puppet; internal/e2e has the real one.
type home struct {
	*Tester
	Workspace *workspace.Service
	t         rapid.TB
	// started hears of each job, and verdicts ends one.
	started  chan suite.Job
	verdicts chan suite.Status
}

func newHome(t *testing.T) *home {
	dir := t.TempDir()
	db := must(store.Open(t.Context(), dir))(t)
	h := &home{t: t, started: make(chan suite.Job, 100), verdicts: make(chan suite.Status, 100)}
	h.Workspace = workspace.New(func(context.Context) (*store.Store, error) { return db, nil }, vault.New(dir))
	h.Workspace.Files = artifacts.Folder(filepath.Join(dir, "artifacts", workspace.ArtifactsDir))
	h.Tester = New(Options{
		Workspace: h.Workspace, Caller: workspace.Owner,
		Artifacts: filepath.Join(dir, "artifacts"), Locks: filepath.Join(dir, "locks"),
		NewExecutor: func(artifacts string) (Executor, error) { return puppet{h, artifacts}, nil },
	})
	t.Cleanup(sync.OnceFunc(func() { h.Close(); _ = db.Close() }))
	return h
}

type puppet struct {
	*home
	dir string
}

func (p puppet) Close() {}

func (p puppet) Execute(ctx context.Context, job suite.Job) suite.Execution {
	e := suite.Execution{ID: uuid.NewString()}
	e.Artifacts = []suite.Artifact{{Name: "failure.png", Kind: "failure", Path: put(p.t, p.dir, e.ID+"/failure.png", "picture")}}
	p.started <- job
	select {
	case e.Status = <-p.verdicts:
	case <-ctx.Done():
		e.Status, e.Error = suite.Blocked, &suite.Failure{Error: *fault.From(ctx.Err())}
	}
	return e
}

func (p puppet) Prove(ctx context.Context, job suite.Job) (suite.Proof, error) {
	p.Execute(ctx, job)
	return suite.Proof{Tried: 1}, ctx.Err()
}

func must[T any](value T, err error) func(rapid.TB) T {
	return func(t rapid.TB) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t rapid.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func refused(t rapid.TB, err error, code fault.Code, says string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), says) {
		t.Fatalf("got %v, want %s with %q", err, code, says)
	}
}

func put(t rapid.TB, dir, name, content string) string {
	path := filepath.Join(dir, filepath.FromSlash(name))
	check(t, os.MkdirAll(filepath.Dir(path), 0o700))
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func testFile(title, page string) string {
	quoted, _ := json.Marshal(title)
	return `{"title": ` + string(quoted) + `, "steps": [{"action": "Go", "commands": [{"type": "navigate", "value": "/` + page + `"}]}]}`
}

// shop writes a project with an environment, and a test for each title.
func shop(t *testing.T, titles ...string) string {
	dir := t.TempDir()
	put(t, dir, "rote.json", `{"format": 1, "project": "Shop"}`)
	put(t, dir, "environments/live.json", `{"name": "live", "baseUrl": "http://127.0.0.1:1", "variables": {"user": "ada"}, "secrets": ["pass"]}`)
	for _, title := range titles {
		put(t, dir, "tests/"+title+".json", testFile(filepath.Base(title), title))
	}
	return dir
}

func (h *home) found() workspace.Resolved {
	return must(h.Workspace.Resolve(context.Background(), h.Caller, workspace.ResolveArgs{}))(h.t)
}

func (h *home) bundle() workspace.Bundle {
	return must(h.Workspace.Export(context.Background(), h.Caller, workspace.ProjectRef{ProjectID: h.found().ProjectID}))(h.t)
}

func (h *home) test(title string) workspace.TestRef {
	for _, test := range h.bundle().Tests {
		if test.Title == title {
			return workspace.TestRef{TestCaseID: test.ID}
		}
	}
	h.t.Fatalf("there is no test %q", title)
	return workspace.TestRef{}
}

func (h *home) push(dir string) string {
	h.t.Helper()
	return lines(must(h.Push(context.Background(), Transfer{Dir: dir}))(h.t))
}

func (h *home) pull(dir string) string {
	h.t.Helper()
	return lines(must(h.Pull(context.Background(), Transfer{Dir: dir}))(h.t))
}

func lines(done Transferred) string {
	var all []string
	for _, change := range done.Changes {
		all = append(all, change.Verb+" "+change.What)
	}
	return strings.Join(all, "; ")
}
