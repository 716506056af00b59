package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/target"

	"rote/internal/cdp"
	"rote/internal/macro"
)

// recorder is a `rote record` process, with a person on a second connection to its browser.
type recorder struct {
	person
	process *exec.Cmd
	output  *bufio.Reader
}

func roteCommand(t *testing.T, home string, args ...string) *exec.Cmd {
	command := exec.Command(must(os.Executable())(t), append(args, "--home", home)...)
	// With a key of its own, no keyring is asked.
	command.Env, command.Stderr = append(os.Environ(), "ROTE_KEY="+strings.Repeat("ab", 32)), t.Output()
	return command
}

func dialBrowser(t *testing.T, address string) *cdp.Conn {
	answer, err := http.Get(address + "/json/version")
	check(t, err)
	defer answer.Body.Close()
	var about struct{ WebSocketDebuggerURL string }
	check(t, json.NewDecoder(answer.Body).Decode(&about))
	conn := cdp.NewConn(must(cdp.Dial(t.Context(), about.WebSocketDebuggerURL))(t))
	t.Cleanup(conn.Close)
	return conn
}

func startRecorder(t *testing.T, conn *cdp.Conn, command *exec.Cmd, url string) recorder {
	r := recorder{process: command, output: bufio.NewReader(must(command.StdoutPipe())(t))}
	check(t, command.Start())
	t.Cleanup(func() { _ = command.Process.Kill() })
	must(r.output.ReadString('\n'))(t)
	root := person{t, conn.Root()}
	for _, tab := range do(root, target.GetTargets, target.GetTargetsParams{}).TargetInfos {
		if tab.URL == url {
			attached := do(root, target.AttachToTarget, target.AttachToTargetParams{TargetID: tab.TargetID, Flatten: new(true)})
			r.person = person{t, conn.Session(string(attached.SessionID))}
		}
	}
	r.fixWindow()
	r.see("Recording")
	return r
}

func (r recorder) ends(saying ...string) string {
	r.t.Helper()
	said := string(must(io.ReadAll(r.output))(r.t))
	check(r.t, r.process.Wait())
	for _, words := range saying {
		if !strings.Contains(said, words) {
			r.t.Errorf("rote record did not say %q:\n%s", words, said)
		}
	}
	return said
}

func TestRecordCommand(t *testing.T) {
	t.Parallel()
	const password, code = "tr0ub4dor&3", "918273"
	site, home, address := recordSite(t), t.TempDir(), ownBrowser(t, "about:blank")
	conn, out := dialBrowser(t, address), filepath.Join(home, "login.json")
	record := func(path string, args ...string) recorder {
		url := site.Origin + path
		return startRecorder(t, conn, roteCommand(t, home, append([]string{"record", url, "--cdp", address}, args...)...), url)
	}

	r := record("/login", "--name", "Sign in", "--out", out)
	r.click("user")
	r.types("ana")
	// The field is a plain one before the first key, and a button repeats what it holds.
	r.click("show", "key")
	r.types(password)
	r.click("echo", "code")
	r.types(code)
	r.keys("Enter")
	r.seeLoaded("/submit")
	r.click("Finish")
	said := r.ends("  1  Type into \"User\"\n", "rote secret set 127_0_0_1_key --origin "+site.Origin+" --home=", `rote run "Sign in" --home=`)
	equal(t, "the steps", strings.Join(stepLines(must(macro.Parse(must(os.ReadFile(out))(t)))(t).Steps), "\n"), strings.Join([]string{
		`type label "User" = ana`, `click role "button:Show"`, `type label "Key" = {{secret.127_0_0_1_key}}`, `click id "#echo"`,
		`type label "Code" = {{secret.127_0_0_1_code}} {"pressEnter":true}`,
	}, "\n"))
	kept := []byte(said)
	check(t, filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			kept = append(kept, must(os.ReadFile(path))(t)...)
		}
		return err
	}))
	equal(t, "whether a secret was kept or printed", bytes.Contains(kept, []byte(password[:6])) || bytes.Contains(kept, []byte(code)), false)

	for name, value := range map[string]string{"127_0_0_1_key": password, "127_0_0_1_code": code} {
		set := roteCommand(t, home, "secret", "set", name, "--origin", site.Origin)
		set.Stdin = strings.NewReader(value)
		check(t, set.Run())
	}
	check(t, roteCommand(t, home, "run", "Sign in", "--cdp", address).Run())
	const sent = "code=" + code + "&key=" + password + "&user=ana"
	site.Expect(sent, sent)

	for says, args := range map[string][]string{
		"is saved already": {site.Origin, "--name", "Sign in"}, "cannot make the new file": {site.Origin, "--out", out},
		"needs a window": {site.Origin, "--headless"}, "http": {"file:///etc/hosts"},
	} {
		refused := roteCommand(t, home, append([]string{"record"}, args...)...)
		refused.Stderr = nil
		if said, _ := refused.CombinedOutput(); refused.ProcessState.ExitCode() != 2 || !bytes.Contains(said, []byte(says)) {
			t.Errorf("record %q ended with %s: %s", args, refused.ProcessState, said)
		}
	}

	if runtime.GOOS != "windows" {
		r = record("/order")
		r.click("pay")
		check(t, r.process.Process.Signal(os.Interrupt))
		r.ends(`Saved "Recording of 127.0.0.1"`, "with 1 step.")
		r.seeGone("Undo")
	}

	r = record("/travel")
	check(t, r.process.Process.Kill())
	_ = r.process.Wait()
	r.click("Finish")
	r.seeGone("Undo")

	r = record("/popup")
	r.click("seen")
	r.see("1 step")
	cdp.Send(conn.Root(), cdpbrowser.Close, cdp.Empty{})
	r.ends(`Click "Seen"`, "with 1 step.")
}
