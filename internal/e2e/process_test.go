package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/cli"
	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/player"
	"rote/internal/testsite"
)

// asRote makes the test program be Rote, so that tests can start it as a process.
const asRote = "ROTE_TEST_AS_ROTE"

func TestMain(m *testing.M) {
	if os.Getenv(asRote) != "" {
		os.Exit(cli.Main())
	}
	_ = os.Setenv(asRote, "yes")
	// The race detector would hold each process back for a second at its end.
	_ = os.Setenv("GORACE", "atexit_sleep_ms=0")
	os.Exit(m.Run())
}

type object = map[string]any

// rote is a `rote mcp` process with a client.
type rote struct {
	t       testing.TB
	home    string
	process *exec.Cmd
	stdin   io.Closer
	session *mcp.ClientSession
	// progress has the progress notifications.
	progress chan *mcp.ProgressNotificationParams
	wait     func() error
}

func roteArgs(home string, more ...string) []string {
	args := []string{"mcp", "--headless", "--home", home}
	for _, arg := range testsite.BrowserArgs {
		args = append(args, "--browser-arg="+arg)
	}
	return append(args, more...)
}

func startRote(t testing.TB, args ...string) *rote { return startRoteIn(t, t.TempDir(), args...) }

func startRoteIn(t testing.TB, home string, args ...string) *rote {
	return startRoteWith(t, home, os.Environ(), args...)
}

func startRoteWith(t testing.TB, home string, env []string, args ...string) *rote {
	r := &rote{t: t, home: home, process: exec.Command(must(os.Executable())(t), roteArgs(home, args...)...), progress: make(chan *mcp.ProgressNotificationParams, 1000)}
	// The browser's crash handler shows the home in its environment alone.
	r.process.Env, r.process.Stderr = append(slices.Clip(env), "ROTE_TEST_MARK="+home), t.Output()
	stdin, stdout := must(r.process.StdinPipe())(t), must(r.process.StdoutPipe())(t)
	check(t, r.process.Start())
	r.stdin, r.wait = stdin, sync.OnceValue(r.process.Wait)
	client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, request *mcp.ProgressNotificationClientRequest) { r.progress <- request.Params },
	})
	r.session = must(client.Connect(t.Context(), &mcp.IOTransport{Reader: stdout, Writer: stdin, MaxLineLength: -1}, nil))(t)
	t.Cleanup(func() {
		_ = stdin.Close()
		// The race detector sets the exit status too.
		if err := r.wait(); err != nil && r.process.ProcessState.Exited() {
			t.Errorf("rote ended with %v", err)
		}
	})
	return r
}

// toolError is the error shape of every tool.
type toolError struct {
	fault.Error
	Tool      string
	Retryable bool
}

func (r *rote) raw(tool string, args object) *mcp.CallToolResult {
	r.t.Helper()
	return must(r.session.CallTool(r.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: args}))(r.t)
}

func textOf(result *mcp.CallToolResult) string {
	var texts []string
	for _, content := range result.Content {
		if text, ok := content.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// call gives the result of a call that must succeed.
func call[T any](r *rote, tool string, args object) T {
	r.t.Helper()
	result := r.raw(tool, args)
	if result.IsError {
		r.t.Fatalf("%s failed: %s", tool, textOf(result))
	}
	return convert[T](r.t, result.StructuredContent)
}

func (r *rote) do(tool string, args object) object {
	r.t.Helper()
	return call[object](r, tool, args)
}

// refuses makes a call that must fail with the code, and with a message that says something.
func (r *rote) refuses(tool string, args object, code fault.Code, says string) toolError {
	r.t.Helper()
	result := r.raw(tool, args)
	got := convert[struct{ Error toolError }](r.t, result.StructuredContent).Error
	if !result.IsError || got.Tool != tool || got.Code != code || !strings.Contains(got.Message, says) {
		r.t.Fatalf("%s gave %s\nwant %s with %q", tool, textOf(result), code, says)
	}
	return got
}

// report is a run's result.
type report struct {
	jobs.Report
	Results []player.Result `json:"results"`
}

// run makes a call that answers with a run, whose status and rows must be as given, as in "failed: done failed".
func (r *rote) run(tool string, args object, want string) report {
	r.t.Helper()
	got := call[report](r, tool, args)
	if got.outline() != want {
		r.t.Fatalf("%s gave %q, want %q\n%s", tool, got.outline(), want, must(json.Marshal(got))(r.t))
	}
	return got
}

func (r report) outline() string {
	outline := string(r.Status) + ":"
	for _, result := range r.Results {
		outline += " " + string(result.Status)
	}
	return outline
}

func (r *rote) create(m object) string {
	r.t.Helper()
	return r.do("create_macro", m)["id"].(string)
}

func by(kind, value string) object {
	return object{"locators": []object{{"kind": kind, "value": value}}}
}

func step(kind string, target object, value string) object {
	return object{"type": kind, "target": target, "value": value}
}

func briefly(s object) object {
	s["options"] = object{"timeoutMs": 50}
	return s
}

const leadForm = `<title>Lead</title><form action="/submit" method="post"><label>Name <input name="name"></label><button>Save</button></form>`

// leads is a macro that sends each name through leadForm.
func leads(url string, names ...string) object {
	m := object{"name": "Leads", "startUrl": url, "steps": []object{
		step("type", by("label", "Name"), "{{name}}"), step("click", by("text", "Save"), ""), step("assert", nil, "textContains:Saved"),
	}}
	var rows [][]string
	for _, name := range names {
		rows = append(rows, []string{name})
	}
	if rows != nil {
		m["dataSource"] = object{"type": "inline", "columns": []string{"name"}, "rows": rows}
	}
	return m
}

func numbered(count int) (names []string) {
	for n := range count {
		names = append(names, fmt.Sprintf("n%03d", n+1))
	}
	return names
}

func writeFile(t testing.TB, dir, name, content string) string {
	path := filepath.Join(dir, name)
	check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
