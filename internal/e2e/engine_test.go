package e2e

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rote/internal/browser"
	"rote/internal/files"
	"rote/internal/gen/bundle"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/testsite"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// convert gives a value in another shape, by way of JSON.
func convert[T any](t testing.TB, value any) (converted T) {
	t.Helper()
	check(t, json.Unmarshal(must(json.Marshal(value))(t), &converted))
	return converted
}

// engine is Rote within the test's process.
type engine struct {
	home, files string
	driver      *page.Driver
	jobs        *jobs.Service
}

func newEngine(t testing.TB, options browser.Options) *engine {
	e := &engine{home: t.TempDir(), files: must(filepath.EvalSymlinks(t.TempDir()))(t)}
	options.Home, options.Headless, options.Isolated, options.Args = e.home, true, true, testsite.BrowserArgs
	options.Path = os.Getenv("ROTE_BROWSER")
	e.driver = page.NewDriver(options)
	e.jobs = jobs.New(e.home, e.driver, must(files.New([]string{e.files}, e.home))(t))
	t.Cleanup(func() {
		check(t, e.jobs.Close())
		e.driver.Close()
	})
	return e
}

// ownBrowser starts a browser as its user would, with none of Rote's flags, and gives its debugging address.
func ownBrowser(t testing.TB, start string) string {
	profile := must(os.MkdirTemp("", "rote-test-profile-"))(t)
	check(t, os.Mkdir(filepath.Join(profile, "Default"), 0o700))
	preferences := must(json.Marshal(map[string]any{"download": map[string]any{"default_directory": t.TempDir()}}))(t)
	check(t, os.WriteFile(filepath.Join(profile, "Default", "Preferences"), preferences, 0o600))
	args := slices.Concat(testsite.BrowserArgs, []string{
		"--headless", "--remote-debugging-port=0", "--user-data-dir=" + profile, "--no-first-run", "--disable-background-networking", start,
	})
	if !browser.Sandboxed() {
		args = append(args, "--no-sandbox")
	}
	command := exec.Command(must(browser.Find(os.Getenv("ROTE_BROWSER")))(t), args...)
	stderr := must(command.StderrPipe())(t)
	check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Signal(os.Interrupt)
		// The pipe ends when the browser's last process has.
		_, _ = io.Copy(io.Discard, stderr)
		_ = command.Wait()
		_ = os.RemoveAll(profile)
	})
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if socket, found := strings.CutPrefix(lines.Text(), "DevTools listening on ws://"); found {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			host, _, _ := strings.Cut(socket, "/")
			return "http://" + host
		}
	}
	t.Fatal("the browser ended before it named its port")
	return ""
}

// runNode runs a TypeScript program of the project, and gives what it printed.
func runNode(t testing.TB, entry string, args ...string) []byte {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program.cjs")
	check(t, os.WriteFile(program, must(bundle.ForNode(filepath.Join("..", "..", "ts", entry)))(t), 0o600))
	command := exec.Command("node", append([]string{program}, args...)...)
	command.Env = append(os.Environ(), "NODE_PATH="+must(filepath.Abs("../../node_modules"))(t))
	command.Stderr = t.Output()
	return must(command.Output())(t)
}
