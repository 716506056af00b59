package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"rote/internal/browser"
	"rote/internal/testsite"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rote": func() { os.Exit(Main()) }})
}

func TestScripts(t *testing.T) { testscript.Run(t, scriptsIn(t, "testdata")) }

// scriptsIn gives each script a home of its own, the files of testdata/common, and a site that serves its
// .html files. %ORIGIN% in a .json file stands for that site. Besides testscript's commands there are:
//
//	status N PROGRAM ARG...   run a program, which must end with that exit status
//	received WHAT...          the site has received exactly this since the last such line
//	await N                   wait until the site has received so many more things
//	tool NAME JSON            call a tool of a `rote mcp` on the same home, and print its result
//	rows FILE N               write a CSV file whose column n counts from 1 to N
func scriptsIn(t *testing.T, dir string) testscript.Params {
	path, err := browser.Find(os.Getenv("ROTE_BROWSER"))
	if err != nil {
		t.Fatal(err)
	}
	// No variable of the environment passes arguments to the browser.
	launcher := filepath.Join(t.TempDir(), "browser")
	if err := os.WriteFile(launcher, fmt.Appendf(nil, "#!/bin/sh\nexec '%s' '%s' \"$@\"\n", path, strings.Join(testsite.BrowserArgs, "' '")), 0o700); err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		Dir: dir, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error { return setUp(env, launcher) },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": status, "received": received, "await": await, "tool": tool, "rows": writeRows,
		},
	}
}

// stage is what one script works with.
type stage struct {
	t    testing.TB
	env  []string
	site *testsite.Site
	// checked counts what the site had received at the last check.
	checked int
}

func stageOf(ts *testscript.TestScript) *stage { return ts.Value("stage").(*stage) }

func setUp(env *testscript.Env, launcher string) error {
	t := env.T().(testing.TB)
	site := testsite.New(t)
	site.Handle("/{page}", func(w http.ResponseWriter, r *http.Request) {
		markup, err := os.ReadFile(filepath.Join(env.WorkDir, r.PathValue("page")+".html"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		site.WritePage(w, string(markup))
	})
	env.Setenv("HOME", filepath.Join(env.WorkDir, "user"))
	env.Setenv("ROTE_HOME", filepath.Join(env.WorkDir, "home"))
	env.Setenv("ROTE_BROWSER", launcher)
	// The race detector would otherwise hold each process back for a second as it ends.
	env.Setenv("GORACE", "atexit_sleep_ms=0")
	env.Values["stage"] = &stage{t: t, env: env.Vars, site: site}
	err := errors.Join(os.MkdirAll(env.Getenv("HOME"), 0o700), os.CopyFS(env.WorkDir, os.DirFS("testdata/common")),
		os.CopyFS(filepath.Join(env.WorkDir, "examples"), os.DirFS("../../examples")))
	macros, _ := filepath.Glob(filepath.Join(env.WorkDir, "*.json"))
	for _, path := range macros {
		text, readErr := os.ReadFile(path)
		err = errors.Join(err, readErr, os.WriteFile(path, []byte(site.Fill(string(text))), 0o600))
	}
	return err
}

// command is for a process that testscript's exec cannot talk to.
func (s *stage) command(ts *testscript.TestScript, args ...string) *exec.Cmd {
	command := exec.CommandContext(s.t.Context(), args[0], args[1:]...)
	command.Dir, command.Env = ts.MkAbs("."), s.env
	return command
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

func status(ts *testscript.TestScript, _ bool, args []string) {
	expectStatus(ts, ts.Exec(args[1], args[2:]...), args[0])
}

func expectStatus(ts *testscript.TestScript, err error, want string) {
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != number(ts, want) {
		ts.Fatalf("the exit status is %d, want %s", got, want)
	}
}

func received(ts *testscript.TestScript, _ bool, want []string) {
	s := stageOf(ts)
	got := s.site.Received()[s.checked:]
	s.checked += len(got)
	if len(want) > 0 && want[0] == "-any-order" {
		want, got = slices.Sorted(slices.Values(want[1:])), slices.Sorted(slices.Values(got))
	}
	if !slices.Equal(got, want) {
		ts.Fatalf("the site received %q, want %q", got, want)
	}
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	s := stageOf(ts)
	s.site.Await(s.checked + number(ts, args[0]))
}

func tool(ts *testscript.TestScript, _ bool, args []string) {
	client := mcp.NewClient(&mcp.Implementation{Name: "script", Version: "1"}, nil)
	session, err := client.Connect(context.Background(), &mcp.CommandTransport{Command: stageOf(ts).command(ts, "rote", "mcp")}, nil)
	ts.Check(err)
	defer session.Close()
	result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: args[0], Arguments: json.RawMessage(args[1])})
	ts.Check(err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		ts.Fatalf("%s", text)
	}
	fmt.Fprintln(ts.Stdout(), text)
}

func writeRows(ts *testscript.TestScript, _ bool, args []string) {
	text := []byte("n\n")
	for n := range number(ts, args[1]) {
		text = fmt.Appendln(text, n+1)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), text, 0o600))
}
