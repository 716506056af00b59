package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"go.uber.org/goleak"
)

const someExtension = "chrome-extension://abcdefghijklmnopabcdefghijklmnop"

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("waited in vain for " + what)
		}
	}
}

func installed(t *testing.T) (home, token string) {
	home = t.TempDir()
	token, err := Install(home, false)
	check(t, err)
	return home, token
}

func start(t *testing.T, link *Link) *Link {
	t.Cleanup(link.Close)
	link.Start()
	return link
}

// knock gives the status of a request, or 0, and the ports in its answer.
func knock(t *testing.T, port int, path, host, origin string) (status int, ports []int) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, "http://"+hostOf(port)+"/"+path, nil)
	check(t, err)
	request.Host, request.Close = host, true
	request.Header.Set("Origin", origin)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil
	}
	defer response.Body.Close()
	_ = json.NewDecoder(response.Body).Decode(&ports)
	return response.StatusCode, ports
}

// find looks for a number of processes, as the extension does.
func find(t *testing.T, home string, count int) (ports []int) {
	t.Helper()
	eventually(t, fmt.Sprint(count, " processes"), func() bool {
		a, err := readAddress(home)
		check(t, err)
		_, ports = knock(t, a.Port, a.ID, hostOf(a.Port), someExtension)
		return len(ports) == count
	})
	return ports
}

// caller plays the extension.
type caller struct {
	*testing.T
	socket *websocket.Conn
	nonce  string
}

func dial(t *testing.T, port int) *caller {
	socket, _, err := websocket.Dial(t.Context(), "ws://"+hostOf(port), &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {someExtension}}}) //nolint:bodyclose // Dial owns the body.
	check(t, err)
	t.Cleanup(func() { _ = socket.CloseNow() })
	var first map[string]string
	check(t, wsjson.Read(t.Context(), socket, &first))
	if len(first) != 1 {
		t.Errorf("before any proof, Rote said %v", first)
	}
	return &caller{t, socket, first["nonce"]}
}

// greet gives the code with which Rote closed the socket, or -1 if it accepted it.
func (c *caller) greet(token, claim string, port int, build string) websocket.StatusCode {
	check(c.T, wsjson.Write(c.Context(), c.socket, map[string]string{"nonce": "n", "proof": claim}))
	var self introduction
	if err := wsjson.Read(c.Context(), c.socket, &self); err != nil {
		return max(0, websocket.CloseStatus(err))
	}
	if self.Proof != proof(token, "rote", port, c.nonce, "n") {
		c.Errorf("Rote did not prove the token")
	}
	check(c.T, wsjson.Write(c.Context(), c.socket, Extension{Build: build}))
	if _, _, err := c.socket.Read(c.Context()); err != nil {
		return max(0, websocket.CloseStatus(err))
	}
	return -1
}

func join(t *testing.T, port int, token, build string) (*caller, websocket.StatusCode) {
	c := dial(t, port)
	return c, c.greet(token, proof(token, "extension", port, c.nonce, "n"), port, build)
}

func says(t *testing.T, link *Link, want string) {
	t.Helper()
	eventually(t, "the link to say "+want, func() bool {
		_, _, err := link.State()
		return err != nil && strings.Contains(err.Error(), want)
	})
}

func TestOnlyAnExtensionIsAnswered(t *testing.T) {
	home, _ := installed(t)
	start(t, New(home, "test"))
	own := find(t, home, 1)[0]
	a, _ := readAddress(home)
	for _, port := range []int{a.Port, own} {
		for _, origin := range []string{"", "null", "http://" + hostOf(port), "https://shop.example", someExtension + ".shop.example"} {
			if status, _ := knock(t, port, a.ID, hostOf(port), origin); status != http.StatusForbidden {
				t.Errorf("the origin %q got %d", origin, status)
			}
		}
		if status, _ := knock(t, port, a.ID, fmt.Sprint("shop.example:", port), someExtension); status != http.StatusForbidden {
			t.Errorf("another host's name got %d", status)
		}
	}
	if status, _ := knock(t, a.Port, "OTHERHOME", hostOf(a.Port), someExtension); status != http.StatusNotFound {
		t.Errorf("another home's extension got %d", status)
	}
}

func TestAProofHoldsForOneGreetingAlone(t *testing.T) {
	home, token := installed(t)
	link := start(t, New(home, "test"))
	port := find(t, home, 1)[0]
	earlier := dial(t, port).nonce
	for name, claim := range map[string]func(nonce string) string{
		"none":             func(string) string { return "" },
		"the token itself": func(string) string { return token },
		"another token":    func(nonce string) string { return proof("other", "extension", port, nonce, "n") },
		"another port":     func(nonce string) string { return proof(token, "extension", port+1, nonce, "n") },
		"Rote's own":       func(nonce string) string { return proof(token, "rote", port, nonce, "n") },
		"an earlier one":   func(string) string { return proof(token, "extension", port, earlier, "n") },
	} {
		c := dial(t, port)
		if code := c.greet(token, claim(c.nonce), port, Build()); code != closeWrongToken {
			t.Errorf("%s: the socket's end was %d", name, code)
		}
	}
	says(t, link, "wrong token")
	c := dial(t, port)
	if code := c.greet(token, strings.Repeat("0", maxGreetingBytes), port, Build()); code == -1 || code == closeWrongToken {
		t.Errorf("a greeting past the limit was read: %d", code)
	}
}

func TestOneExtensionOfTheRightBuildIsLinkedUntilTheTokenChanges(t *testing.T) {
	home, token := installed(t)
	link := start(t, New(home, "test"))
	port := find(t, home, 1)[0]
	if _, code := join(t, port, token, "old"); code != closeOtherBuild {
		t.Errorf("another build got %d", code)
	}
	says(t, link, "build old")
	first, _ := join(t, port, token, Build())
	if _, code := join(t, port, token, Build()); code != closeTaken {
		t.Errorf("a second browser got %d", code)
	}
	_, err := link.Wait(t.Context())
	check(t, err)

	if same, _ := Install(home, false); same != token {
		t.Error("the token changed unasked")
	}
	_, err = Install(home, true)
	check(t, err)
	for err == nil {
		_, _, err = first.socket.Read(t.Context())
	}
	if websocket.CloseStatus(err) != closeWrongToken {
		t.Errorf("the link ended with %v", err)
	}
	says(t, link, "wrong token")
}

func TestThePortIsTakenOverAndMoved(t *testing.T) {
	home := t.TempDir()
	first := start(t, New(home, "test"))
	says(t, first, "has not been set up")
	_, err := Install(home, false)
	check(t, err)
	find(t, home, 1)
	start(t, New(home, "test"))
	find(t, home, 2)
	before, _ := readAddress(home)
	first.Close()
	find(t, home, 1)
	if after, _ := readAddress(home); after != before {
		t.Errorf("the address went from %v to %v", before, after)
	}

	other, _ := installed(t)
	occupant, err := net.Listen("tcp", hostOf(0))
	check(t, err)
	defer occupant.Close()
	taken := address{occupant.Addr().(*net.TCPAddr).Port, "ID", other}
	check(t, taken.write(other))
	// What a killed process leaves is no process.
	check(t, os.WriteFile(filepath.Join(stateDir(other), "1"+portSuffix), nil, 0o600))
	start(t, New(other, "test"))
	eventually(t, "another port", func() bool { a, _ := readAddress(other); return a.Port != taken.Port })
	if find(t, other, 1)[0] == 1 {
		t.Error("a dead process was named")
	}
}

func TestRequestsAreBoundedAndEndWithTheLink(t *testing.T) {
	home, token := installed(t)
	link := New(home, "test")
	link.Handle("wait", func(ctx context.Context, _ json.RawMessage) (any, error) {
		<-ctx.Done()
		return nil, ctx.Err()
	})
	link.Handle("odd", func(context.Context, json.RawMessage) (any, error) { return make(chan int), nil })
	start(t, link)
	c, _ := join(t, find(t, home, 1)[0], token, Build())
	ask := func(id int, method string) {
		check(t, c.socket.Write(t.Context(), websocket.MessageText, fmt.Appendf(nil, `b{"id": %d, "method": %q}`, id, method)))
	}
	hear := func(id int, code string) {
		t.Helper()
		var data []byte
		for len(data) < 2 {
			var err error
			_, data, err = c.socket.Read(t.Context())
			check(t, err)
		}
		if got := string(data); !strings.Contains(got, fmt.Sprintf(`"id":%d,`, id)) || !strings.Contains(got, code) {
			t.Errorf("got %s, want %s for request %d", got, code, id)
		}
	}
	ask(1000, "odd")
	hear(1000, "INTERNAL")
	for id := range MaxRequests + 1 {
		ask(id+1, "wait")
	}
	hear(MaxRequests+1, "LIMIT_EXCEEDED")
}

func TestTheFolderHoldsNoToken(t *testing.T) {
	home, token := installed(t)
	entries, err := os.ReadDir(Folder(home))
	check(t, err)
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(Folder(home), entry.Name()))
		check(t, err)
		if text := string(content); strings.Contains(text, token) || strings.Contains(text, buildMark) {
			t.Errorf("%s holds the token, or lacks its build", entry.Name())
		}
	}
}
