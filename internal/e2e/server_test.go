package e2e

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/testsite"
)

const accountPassword = "correct horse battery"

// teamServer is a `rote serve` process.
type teamServer struct {
	t       testing.TB
	home    string
	process *exec.Cmd
	// url is its public URL. It has a setupLink while there is no account.
	url, setupLink string
	// database holds the flag that its admin commands need, if any.
	database []string
	wait     func() error
}

func startServer(t testing.TB, args ...string) *teamServer {
	return startServerIn(t, t.TempDir(), args...)
}

// startServerIn returns once the server listens. That is on a free port, unless args say otherwise.
func startServerIn(t testing.TB, home string, args ...string) *teamServer {
	all := []string{"serve", "--home", home, "--listen", "127.0.0.1:0", "--headless", "--log-level", "warn"}
	for _, arg := range testsite.BrowserArgs {
		all = append(all, "--browser-arg="+arg)
	}
	s := &teamServer{t: t, home: home, process: exec.Command(must(os.Executable())(t), append(all, args...)...)}
	if at := slices.Index(args, "--database"); at >= 0 {
		s.database = args[at : at+2]
	}
	s.process.Stderr = t.Output()
	stdout := bufio.NewReader(must(s.process.StdoutPipe())(t))
	check(t, s.process.Start())
	s.wait = sync.OnceValue(s.process.Wait)
	t.Cleanup(func() {
		if err := s.stop(); err != nil && s.process.ProcessState.Exited() {
			t.Errorf("rote serve ended with %v", err)
		}
	})
	// The greeting is one write.
	greeting := make([]byte, 4096)
	greeting = greeting[:must(stdout.Read(greeting))(t)]
	links := regexp.MustCompile(`https?://\S+`).FindAllString(string(greeting), -1)
	if len(links) < 2 {
		t.Fatalf("rote serve printed %s", greeting)
	}
	if s.url = links[0]; len(links) > 2 {
		s.setupLink = links[2]
	}
	go func() { _, _ = io.Copy(io.Discard, stdout) }()
	return s
}

func (s *teamServer) stop() error {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	return s.wait()
}

// admin gives the standard output of `rote admin`, which gets accountPassword as its input.
func (s *teamServer) admin(args ...string) string {
	s.t.Helper()
	command := exec.Command(must(os.Executable())(s.t), slices.Concat([]string{"admin"}, args, []string{"--home", s.home}, s.database)...)
	command.Stdin, command.Stderr = strings.NewReader(accountPassword+"\n"), s.t.Output()
	return strings.TrimSpace(string(must(command.Output())(s.t)))
}

// user makes an account with accountPassword, and gives an API key of it.
func (s *teamServer) user(email string, flags ...string) string {
	s.t.Helper()
	s.admin(append([]string{"user", "add", email, "--password-stdin"}, flags...)...)
	return s.admin("key", "create", email)
}

// env is the environment of a process that works on the server.
func (s *teamServer) env(key string) []string {
	return append(os.Environ(), "ROTE_SERVER="+s.url, "ROTE_API_KEY="+key)
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// agent is an MCP client over HTTP. It has no process of its own.
func (s *teamServer) agent(key string) *rote {
	transport := &mcp.StreamableClientTransport{Endpoint: s.url + "/mcp", HTTPClient: &http.Client{Transport: bearer(key)}}
	session := must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(s.t.Context(), transport, nil))(s.t)
	s.t.Cleanup(func() { _ = session.Close() })
	return &rote{t: s.t, home: s.home, session: session}
}
