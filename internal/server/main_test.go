package server

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"rote/internal/artifacts"
	"rote/internal/auth"
	"rote/internal/client"
	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/vault"
	"rote/internal/workspace"
)

// running is a server on a real database and port, with one user who has a project with one test.
type running struct {
	*Server
	t    *testing.T
	db   *store.Store
	url  string
	key  auth.NewKey
	user workspace.Caller
	job  workspace.JobArgs
	log  sharedBuffer
	// shutDown waits for Serve to return.
	shutDown func() error
}

type sharedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *sharedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *sharedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func start(t *testing.T, mount ...func(*Server)) *running {
	t.Setenv("ROTE_KEY", "a key for the tests of the server")
	home, ctx := t.TempDir(), t.Context()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	r := &running{t: t, db: must(store.Open(ctx, home))(t), url: "http://" + listener.Addr().String()}
	open := func(context.Context) (*store.Store, error) { return r.db, nil }
	services := Services{Accounts: auth.New(open), Workspace: workspace.New(open, vault.New(home))}
	services.Workspace.Files = artifacts.Folder(t.TempDir())
	services.Dispatch = dispatch.New(dispatch.Options{Open: open, Workspace: services.Workspace})
	r.Server = New(Options{
		Version: "v1", PublicURL: must(url.Parse("https://rote.example"))(t), Services: services, Health: r.db.Ping,
		Log: slog.New(slog.NewJSONHandler(&r.log, nil)),
	})
	for _, more := range mount {
		more(r.Server)
	}
	serving, stop := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- r.Serve(serving, listener, nil) }()
	r.shutDown = sync.OnceValue(func() error {
		http.DefaultClient.CloseIdleConnections()
		stop()
		return <-ended
	})
	t.Cleanup(func() {
		if err := r.shutDown(); err != nil {
			t.Error(err)
		}
		_ = r.db.Close()
	})

	r.user.UserID = must(r.Accounts.AddUser(ctx, auth.Owner, auth.AddUserArgs{Email: "ada@example.com", Password: "correct horse battery"}))(t).ID
	r.key = must(r.Accounts.CreateKey(ctx, auth.Owner, auth.CreateKeyArgs{UserRef: auth.UserRef{User: r.user.UserID}, Name: "tests"}))(t)
	project := workspace.ProjectRef{ProjectID: must(r.Workspace.CreateProject(ctx, r.user, workspace.CreateProjectArgs{Name: "Shop"}))(t).ID}
	r.job.EnvironmentID = must(r.Workspace.CreateEnvironment(ctx, r.user, workspace.CreateEnvironmentArgs{ProjectRef: project, Name: "local", BaseURL: "http://localhost"}))(t).ID
	steps := json.RawMessage(`[{"action": "Look", "commands": [{"type": "reload"}]}]`)
	r.job.TestCaseID = must(r.Workspace.CreateTest(ctx, r.user, workspace.CreateTestArgs{ProjectRef: project, Title: "Look", Steps: steps}))(t).ID
	return r
}

func (r *running) client(address string) *client.Client {
	c := must(client.New(address, r.key.Secret))(r.t)
	r.t.Cleanup(c.Close)
	return c
}

type answer struct {
	status int
	header http.Header
	body   string
}

// ask sends the key, unless the headers, which come in pairs, replace it.
func (r *running) ask(method, path, body string, headers ...string) answer {
	r.t.Helper()
	request := must(http.NewRequestWithContext(r.t.Context(), method, r.url+path, strings.NewReader(body)))(r.t)
	headers = append([]string{"Authorization", "Bearer " + r.key.Secret, "Content-Type", "application/json", "Accept", "application/json, text/event-stream"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.t.Fatal(err)
	}
	defer response.Body.Close()
	return answer{response.StatusCode, response.Header, string(must(io.ReadAll(response.Body))(r.t))}
}

func (a answer) is(t *testing.T, status int, says string) {
	t.Helper()
	if a.status != status || !strings.Contains(a.body, says) {
		t.Errorf("got %d %.300s\nwant %d with %q", a.status, a.body, status, says)
	}
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func refused(t *testing.T, err error, code fault.Code, says string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), says) {
		t.Errorf("got %v\nwant %s with %q", err, code, says)
	}
}
