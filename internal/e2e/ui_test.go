package e2e

import (
	"bufio"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

var ownerLinkPattern = regexp.MustCompile(`http://\S+/login/owner\S+`)

// openAsNewBrowser gives the page that a link leads to, and the client with the cookies that it has got.
func openAsNewBrowser(t testing.TB, link string) (string, *http.Client) {
	client := &http.Client{Jar: must(cookiejar.New(nil))(t)}
	response := must(client.Get(link))(t) //nolint:bodyclose // It is closed below.
	defer response.Body.Close()
	return string(must(io.ReadAll(response.Body))(t)), client
}

func TestUIStartsAServerOrFindsIt(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	rote := func(opener string, args ...string) *exec.Cmd {
		command := exec.Command(must(os.Executable())(t), append(args, "--home", home)...)
		command.Env = append(os.Environ(), "BROWSER="+opener)
		return command
	}
	check(t, rote("", "macro", "add", "../../examples/add-leads.json").Run())
	old := filepath.Join(home, "artifacts", "executions", "old.png")
	check(t, os.MkdirAll(filepath.Dir(old), 0o700))
	check(t, os.WriteFile(old, nil, 0o600))
	check(t, os.Chtimes(old, time.Time{}, time.Now().AddDate(-1, 0, 0)))
	first := rote("false", "ui", "--listen", "127.0.0.1:0")
	lines := bufio.NewScanner(must(first.StdoutPipe())(t))
	check(t, first.Start())
	t.Cleanup(func() {
		_ = first.Process.Signal(os.Interrupt)
		check(t, first.Wait())
	})
	var link string
	for link == "" && lines.Scan() {
		link = ownerLinkPattern.FindString(lines.Text())
	}
	signedIn, _ := openAsNewBrowser(t, link)
	contains(t, signedIn, "Add leads")
	again, _ := openAsNewBrowser(t, link)
	contains(t, again, "has been used")

	opener := filepath.Join(t.TempDir(), "opener")
	check(t, os.WriteFile(opener, []byte("#!/bin/sh\nprintf %s \"$1\" > \"$0.link\"\n"), 0o700))
	printed := ownerLinkPattern.FindString(string(must(rote(opener, "ui", "--no-open").Output())(t)))
	if _, err := os.Stat(opener + ".link"); err == nil || strings.Split(printed, "?")[0] != strings.Split(link, "?")[0] {
		t.Fatalf("with --no-open, the link is %q, and the opener's file gives %v", printed, err)
	}
	if said := must(rote(opener, "ui").Output())(t); ownerLinkPattern.Match(said) {
		t.Fatalf("a link that was opened is printed too: %s", said)
	}
	opened, _ := openAsNewBrowser(t, string(must(os.ReadFile(opener+".link"))(t)))
	contains(t, opened, "Add leads")

	// A server that is given an address of its own does not stand back for the one that runs, so it reads that address.
	second := rote("", "serve", "--public-url", "nowhere")
	said := bufio.NewReader(must(second.StdoutPipe())(t))
	second.Stderr = second.Stdout
	check(t, second.Start())
	line, _ := said.ReadString('\n')
	_, _ = second.Process.Kill(), second.Wait()
	contains(t, line, "--public-url must be")

	if _, err := os.Stat(old); err != nil {
		t.Errorf("rote ui has deleted an old artifact: %v", err)
	}
}
