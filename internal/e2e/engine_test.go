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
	"sync"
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
	socket, _ := startBrowser(t, newProfile(t, t.TempDir()), start)
	host, _, _ := strings.Cut(strings.TrimPrefix(socket, "ws://"), "/")
	return "http://" + host
}

func newProfile(t testing.TB, downloads string) string {
	profile := must(os.MkdirTemp("", "rote-test-profile-"))(t)
	t.Cleanup(func() { _ = os.RemoveAll(profile) })
	check(t, os.Mkdir(filepath.Join(profile, "Default"), 0o700))
	preferences := must(json.Marshal(map[string]any{"download": map[string]any{"default_directory": downloads}}))(t)
	check(t, os.WriteFile(filepath.Join(profile, "Default", "Preferences"), preferences, 0o600))
	return profile
}

// startBrowser gives the browser's debugging socket, and a way to end it before the test does.
func startBrowser(t testing.TB, profile string, more ...string) (socket string, quit func()) {
	args := slices.Concat(testsite.BrowserArgs, []string{
		"--headless", "--remote-debugging-port=0", "--user-data-dir=" + profile, "--no-first-run", "--disable-background-networking",
		// Each of these parts of the toolbar costs a renderer at the start.
		"--disable-features=WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
	}, more)
	if !browser.Sandboxed() {
		args = append(args, "--no-sandbox")
	}
	command := exec.Command(must(browser.Find(os.Getenv("ROTE_BROWSER")))(t), args...)
	stderr := must(command.StderrPipe())(t)
	check(t, command.Start())
	quit = sync.OnceFunc(func() {
		_ = command.Process.Signal(os.Interrupt)
		// The pipe ends when the browser's last process has.
		_, _ = io.Copy(io.Discard, stderr)
		_ = command.Wait()
	})
	t.Cleanup(quit)
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if socket, found := strings.CutPrefix(lines.Text(), "DevTools listening on "); found {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return socket, quit
		}
	}
	t.Fatal("the browser ended before it named its port")
	return "", nil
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
