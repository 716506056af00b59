package executor

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/page"
	"rote/internal/suite"
	"rote/internal/testsite"
)

// shared is the browser of all tests that leave it alive.
var shared *page.Driver

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "rote-test-")
	if err != nil {
		panic(err)
	}
	shared = page.NewDriver(browserOptions(home))
	code := m.Run()
	shared.Close()
	_ = os.RemoveAll(home)
	os.Exit(code)
}

func browserOptions(home string) browser.Options {
	return browser.Options{Home: home, Headless: true, Isolated: true, ForContexts: true, Args: testsite.BrowserArgs, Path: os.Getenv("ROTE_BROWSER")}
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// bench is an executor with a site to test.
type bench struct {
	*Executor
	*testsite.Site
	t   testing.TB
	dir string
}

func newBench(t testing.TB) *bench { return benchOn(t, shared) }

func benchOn(t testing.TB, driver *page.Driver) *bench {
	dir := t.TempDir()
	return &bench{New(driver, Options{Artifacts: dir}), testsite.New(t), t, dir}
}

// cmd writes a command. Its target is a CSS selector or empty, and its options are the inside of a JSON object.
func cmd(kind, css, value string, options ...string) string {
	fields := map[string]any{"type": kind, "value": value, "options": json.RawMessage("{" + strings.Join(options, ",") + "}")}
	if css != "" {
		fields["target"] = map[string]any{"locators": []any{map[string]string{"kind": "css", "value": css}}}
	}
	text, _ := json.Marshal(fields)
	return string(text)
}

// briefly is for a command that cannot succeed, however long it waits.
const briefly = `"timeoutMs": 200`

func open(path string) string  { return cmd("navigate", "", path) }
func click(css string) string  { return cmd("click", css, "") }
func says(text string) string  { return cmd("assert", "", "textContains:"+text) }
func lacks(text string) string { return cmd("assert", "", "textContains:"+text, briefly) }

// tell has the site record a text.
func tell(text string) string { return open("/answer?type=text/html&body=ok&record=" + text) }

func list(commands ...string) string { return "[" + strings.Join(commands, ",") + "]" }

func (b *bench) action(name string, commands ...string) suite.Action {
	b.t.Helper()
	return suite.Action{Name: name, Commands: must(suite.ParseCommands([]byte(b.Fill(list(commands...)))))(b.t)}
}

// job makes a test of one step for each list of commands.
func (b *bench) job(steps ...string) suite.Job {
	b.t.Helper()
	for i, commands := range steps {
		steps[i] = fmt.Sprintf(`{"action": "Do part %d", "commands": %s}`, i+1, commands)
	}
	parsed := must(suite.ParseSteps([]byte(b.Fill(list(steps...)))))(b.t)
	return suite.Job{
		Case: suite.Case{Test: suite.Test{Title: "A test", Steps: parsed}}, Evidence: suite.OfFailures,
		Environment: suite.Environment{Name: "local", BaseURL: b.Origin},
	}
}

func show(value any) string {
	text, _ := json.MarshalIndent(value, "", " ")
	return string(text)
}

func (b *bench) passes(job suite.Job) suite.Execution {
	b.t.Helper()
	result := b.Execute(b.t.Context(), job)
	if result.Status != suite.Passed || result.Error != nil {
		b.t.Fatalf("the test has not passed: %s", show(result))
	}
	return result
}

func (b *bench) ends(job suite.Job, status suite.Status, code fault.Code, message string) suite.Execution {
	b.t.Helper()
	result := b.Execute(b.t.Context(), job)
	if result.Status != status || result.Error == nil || result.Error.Code != code || !strings.Contains(result.Error.Message, message) {
		b.t.Fatalf("want %s with %s and %q, got %s", status, code, message, show(result))
	}
	return result
}

func (b *bench) artifact(result suite.Execution, kind string) []byte {
	b.t.Helper()
	at := slices.IndexFunc(result.Artifacts, func(a suite.Artifact) bool { return a.Kind == kind })
	if at < 0 {
		b.t.Fatalf("there is no %s in %s", kind, show(result))
	}
	return must(os.ReadFile(result.Artifacts[at].Path))(b.t)
}

func (b *bench) count(what string) (n int) {
	for _, each := range b.Received() {
		if each == what {
			n++
		}
	}
	return n
}

func (b *bench) expectNoFiles() {
	b.t.Helper()
	if left := must(os.ReadDir(b.dir))(b.t); len(left) > 0 {
		b.t.Errorf("the artifacts folder holds %v", left)
	}
}

func outlineOf(timeline []suite.Moment) string {
	var lines []string
	for _, m := range timeline {
		lines = append(lines, fmt.Sprintf("%s %s", describe(m.Place), m.Status))
	}
	return strings.Join(lines, "\n")
}

func expect[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%v\nwant\n%v", got, want)
	}
}

func expectIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in\n%s", part, text)
		}
	}
}
