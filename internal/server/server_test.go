package server

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/auth"
	"rote/internal/client"
	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/workspace"
)

const listTools = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`

func TestMCPTakesABearerAndNoForeignPage(t *testing.T) {
	r := start(t)
	for _, path := range []string{"/mcp", "/api/mcp/http"} {
		list := r.ask("POST", path, listTools)
		list.is(t, 200, `"name":"get_execution"`)
		for _, absent := range []string{"execute_test", "execute_run", "run_macro", "open-tab"} {
			if strings.Contains(list.body, `"name":"`+absent) {
				t.Errorf("%s offers %s", path, absent)
			}
		}
		for _, bearer := range []string{"", "Bearer ", "Bearer " + r.key.Secret + "x", "Basic " + r.key.Secret} {
			stranger := r.ask("POST", path, listTools, "Authorization", bearer)
			if stranger.is(t, 401, "FORBIDDEN"); !strings.Contains(stranger.header.Get("WWW-Authenticate"), `resource_metadata="https://rote.example/`) {
				t.Errorf("the challenge is %q", stranger.header.Get("WWW-Authenticate"))
			}
		}
		r.ask("POST", path, listTools, "Host", "rote.example", "Origin", "https://rote.example").is(t, 200, "tools")
		r.ask("POST", path, listTools, "Origin", "http://localhost:6274").is(t, 200, "tools")
		r.ask("POST", path, listTools, "Origin", "https://other.example").is(t, 403, "other.example")
		r.ask("POST", path, listTools, "Origin", "null").is(t, 403, "null")
		r.ask("POST", path, listTools, "Host", "other.example").is(t, 403, "--public-url")
	}
	r.ask("POST", "/api/v1/tools/execute_test", "{}").is(t, 404, "no tool")
	must(r.Accounts.RevokeKey(t.Context(), r.user, auth.KeyRef{KeyID: r.key.ID}))(t)
	r.ask("POST", "/mcp", listTools).is(t, 401, "FORBIDDEN")
}

// The other scenarios call tools, prompts and resources of the suite's own example server.
func TestTheConformanceScenariosPass(t *testing.T) {
	r := start(t)
	// The suite cannot send a bearer.
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(p *httputil.ProxyRequest) {
		p.SetURL(must(url.Parse(r.url))(t))
		p.Out.Host = p.In.Host
		p.Out.Header.Set("Authorization", "Bearer "+r.key.Secret)
	}})
	defer proxy.Close()
	program := must(filepath.Abs("../../node_modules/@modelcontextprotocol/conformance/dist/index.js"))(t)
	for _, scenario := range []string{"server-initialize", "ping", "logging-set-level", "tools-list", "resources-list", "dns-rebinding-protection"} {
		command := exec.CommandContext(t.Context(), "node", program, "server", "--url", proxy.URL+"/mcp", "--scenario", scenario)
		command.Dir = t.TempDir()
		if output, err := command.CombinedOutput(); err != nil || !strings.Contains(string(output), "SUCCESS") {
			t.Errorf("%s: %v\n%s", scenario, err, output)
		}
	}
}

func TestALargeRequestIsRefusedUnread(t *testing.T) {
	r := start(t)
	for target, size := range map[string]int{"POST /mcp": MaxJSONBytes, "POST /api/v1/workspace/import": MaxJSONBytes, "PUT /api/v1/uploads/a/b/1": MaxRequestBytes} {
		conn := must(net.Dial("tcp", strings.TrimPrefix(r.url, "http://")))(t)
		fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Length: %d\r\n\r\n", target, r.key.Secret, size+1)
		if line := must(bufio.NewReader(conn).ReadString('\n'))(t); !strings.Contains(line, " 413 ") {
			t.Errorf("%s answers %s", target, line)
		}
		_ = conn.Close()
	}
	r.ask("POST", "/api/v1/workspace/import", strings.Repeat("[", 100_000)).is(t, 400, "JSON")
}

func TestHealthMetricsAndTheLogTellNothingPrivate(t *testing.T) {
	r := start(t, func(s *Server) {
		route(s, "broken", func(context.Context, workspace.Caller, struct{}) (any, error) {
			return nil, errors.New("open /srv/private")
		})
	})
	r.ask("GET", "/healthz", "", "Authorization", "").is(t, 200, "ok")
	r.ask("POST", "/api/v1/tools/list_projects?token=once", "").is(t, 200, "Shop")
	r.ask("GET", "/links/once", "").is(t, 404, "")
	broken := r.ask("POST", "/api/v1/broken", "")
	if broken.is(t, 500, "its log has the cause"); strings.Contains(broken.body, "private") {
		t.Errorf("the caller is told %s", broken.body)
	}
	metrics := r.ask("GET", "/metrics", "", "Authorization", "")
	metrics.is(t, 200, `rote_http_requests_total{route="POST /api/v1/tools/{name}",status="200"} 1`)
	_ = r.db.Close()
	r.ask("GET", "/healthz", "").is(t, 503, "failing")

	_ = r.shutDown()
	log := answer{body: r.log.String()}
	log.is(t, 0, `"route":"POST /api/v1/tools/{name}","status":200`)
	log.is(t, 0, `"user":"`+r.user.UserID)
	log.is(t, 0, "/srv/private")
	for _, private := range []string{r.key.Secret, "once", "Shop"} {
		if strings.Contains(log.body+metrics.body, private) {
			t.Errorf("%q is in the log or the metrics", private)
		}
	}
}

func TestAStopEndsPollsAndWaitsForWork(t *testing.T) {
	began, polled := make(chan bool), make(chan error)
	mayEnd := make(chan bool)
	r := start(t, func(s *Server) {
		poll(s, "poll", func(ctx context.Context, _ workspace.Caller, _ struct{}) (any, error) {
			began <- true
			<-ctx.Done()
			return nil, ctx.Err()
		})
		route(s, "work", func(ctx context.Context, _ workspace.Caller, _ struct{}) (string, error) {
			began <- true
			<-mayEnd
			return "done", ctx.Err()
		})
	})
	worked, c := make(chan error), r.client(r.url)
	for route, ended := range map[string]chan error{"poll": polled, "work": worked} {
		go func() {
			_, err := client.Call[string](t.Context(), c, route, nil)
			ended <- err
		}()
		<-began
	}
	go func() { _ = r.shutDown() }()
	refused(t, <-polled, fault.Disconnected, "not available")
	close(mayEnd)
	if err := <-worked; err != nil {
		t.Errorf("the work under way ended with %v", err)
	}
}

func TestACallThatWaitsEndsWithItsKey(t *testing.T) {
	r, ctx := start(t), t.Context()
	runner := dispatch.Runner{ID: "one", Name: "one", Slots: 1}
	must(r.Dispatch.Beat(ctx, r.user, dispatch.BeatArgs{Runner: runner}))(t)
	called := make(chan answer)
	go func() {
		called <- r.ask("POST", "/mcp", fmt.Sprintf(`{"jsonrpc": "2.0", "id": 1, "method": "tools/call",
			"params": {"name": "analyze_test_quality", "arguments": {"testCaseId": %q, "prove": true}}}`, r.job.TestCaseID))
	}()
	var work dispatch.Work
	for work.Kind == "" {
		work = must(r.Dispatch.Take(ctx, r.user, dispatch.TakeArgs{RunnerID: runner.ID, Ticket: "first"}))(t)
	}
	polled := make(chan answer)
	go func() { polled <- r.ask("POST", "/api/v1/runner/take", `{"runnerId": "one", "ticket": "second"}`) }()

	must(r.Accounts.RevokeKey(ctx, r.user, auth.KeyRef{KeyID: r.key.ID}))(t)
	must(r.Dispatch.Conclude(ctx, r.user, dispatch.ConcludeArgs{Lease: work.Lease, Outcome: dispatch.Outcome{Proof: &suite.Proof{}}}))(t)
	(<-called).is(t, 200, "revoked during the call")
	(<-polled).is(t, 401, "revoked")
}

func TestThePublicURLIsAnOrigin(t *testing.T) {
	for text, want := range map[string]string{"HTTPS://Rote.Example:443/": "https://rote.example", "http://[::1]:8080": "http://[::1]:8080", "http://a:180": "http://a:180"} {
		if got := must(ParsePublicURL(text))(t).String(); got != want {
			t.Errorf("%s gives %s", text, got)
		}
	}
	for _, text := range []string{"rote.example", "ftp://rote.example", "https://rote.example/rote", "https://ada@rote.example"} {
		_, err := ParsePublicURL(text)
		refused(t, err, fault.InvalidArgument, "--public-url")
	}
}

func TestAWrongKeyOrAddressSaysWhich(t *testing.T) {
	r := start(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if strings.HasPrefix(request.URL.Path, "/moved") {
			http.Redirect(w, request, "/elsewhere", http.StatusPermanentRedirect)
		} else {
			w.WriteHeader(http.StatusUnauthorized)
		}
	}))
	defer other.Close()
	closed := httptest.NewServer(nil)
	closed.Close()
	for _, c := range []struct {
		address, key string
		code         fault.Code
		says         string
	}{
		{r.url, r.key.Secret + "x", fault.Forbidden, "refused ROTE_API_KEY"},
		{r.url, "", fault.InvalidArgument, "ROTE_API_KEY is not"},
		{r.url, "two words", fault.InvalidArgument, "ROTE_API_KEY holds"},
		{"", r.key.Secret, fault.InvalidArgument, "ROTE_SERVER is not set"},
		{r.key.Secret, r.url, fault.InvalidArgument, "ROTE_SERVER is no address"},
		{r.url + "/projects", r.key.Secret, fault.InvalidArgument, "ROTE_SERVER"},
		{strings.Replace(r.url, "http", "https", 1), r.key.Secret, fault.InvalidArgument, "HTTP response to HTTPS"},
		{other.URL, r.key.Secret, fault.InvalidArgument, "not a Rote server"},
		{other.URL + "/moved", r.key.Secret, fault.InvalidArgument, "redirects"},
		{closed.URL, r.key.Secret, fault.Disconnected, "cannot reach"},
	} {
		remote, err := client.New(c.address, c.key)
		if err == nil {
			_, err = remote.Resolve(t.Context(), r.user, workspace.ResolveArgs{})
			remote.Close()
		}
		if refused(t, err, c.code, c.says); err != nil && strings.Contains(err.Error(), r.key.Secret) {
			t.Errorf("the key is in %v", err)
		}
	}
	for _, copied := range []string{"/", "/mcp", "/api/mcp/http/\n"} {
		must(r.client(r.url+copied).Resolve(t.Context(), r.user, workspace.ResolveArgs{}))(t)
	}
}
