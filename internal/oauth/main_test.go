package oauth

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"rote/internal/auth"
	"rote/internal/store"
	"rote/internal/web/signin"
	"rote/internal/web/ui"
)

// The verifier and its challenge are the example of RFC 7636.
const (
	verifier  = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"
	challenge = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM"
	loopback  = "http://127.0.0.1:4000/back"
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// world is a server, and a browser that has signed in to it. No redirect is followed, so no request leaves that server.
type world struct {
	*testing.T
	url      string
	accounts *auth.Service
	browser  *http.Client
	ahead    atomic.Int64
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	db := must(store.Open(t.Context(), t.TempDir()))
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		server.Close()
		_ = db.Close()
	})
	w := &world{T: t, url: server.URL, browser: newBrowser(), accounts: auth.New(func(context.Context) (*store.Store, error) { return db, nil })}
	w.accounts.Now = func() time.Time { return time.Now().Add(time.Duration(w.ahead.Load())) }
	site := ui.New(mux, ui.Options{Identify: signin.Identify(w.accounts, w.url)})
	signin.Mount(site, signin.Options{Accounts: w.accounts, PublicURL: w.url})
	Mount(mux, site, Options{Accounts: w.accounts, PublicURL: w.url})
	setup := must(w.accounts.SetupLink(t.Context(), ""))
	w.post(w.browser, setup, url.Values{"email": {"ada@example.com"}, "password": {"correct horse"}}).is(http.StatusSeeOther, "")
	return w
}

func newBrowser() *http.Client {
	return &http.Client{Jar: must(cookiejar.New(nil)), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

func (w *world) pass(d time.Duration) { w.ahead.Add(int64(d)) }

type answer struct {
	t      *testing.T
	status int
	header http.Header
	body   string
}

// send takes headers as pairs of name and value.
func (w *world) send(from *http.Client, method, path, body string, headers ...string) answer {
	request := must(http.NewRequest(method, w.url+path, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := from.Do(request)
	if err != nil {
		w.Fatal(err)
	}
	defer response.Body.Close()
	return answer{w.T, response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))}
}

func (w *world) get(path string) answer { return w.send(w.browser, http.MethodGet, path, "") }

func (w *world) post(from *http.Client, path string, form url.Values, headers ...string) answer {
	return w.send(from, http.MethodPost, path, form.Encode(), append(headers, "Content-Type", "application/x-www-form-urlencoded")...)
}

func (a answer) is(status int, says string) answer {
	a.t.Helper()
	if a.status != status || !strings.Contains(a.body, says) {
		a.t.Errorf("got %d %s %.1500s, want %d with %q", a.status, a.header.Get("Location"), a.body, status, says)
	}
	return a
}

func (a answer) field(name string) string {
	var fields map[string]any
	if err := json.Unmarshal([]byte(a.body), &fields); err != nil {
		a.t.Fatalf("%v in %s", err, a.body)
	}
	return fmt.Sprint(fields[name])
}

func (a answer) sent() url.Values { return must(url.Parse(a.header.Get("Location"))).Query() }

type object = map[string]any

func (w *world) register(metadata object, headers ...string) answer {
	return w.send(newBrowser(), http.MethodPost, registerPath, string(must(json.Marshal(metadata))), headers...)
}

func (w *world) client(redirectURIs ...string) string {
	return w.register(object{"client_name": "Agent", "redirect_uris": redirectURIs}).is(http.StatusCreated, "").field("client_id")
}

// with changes parameters, as pairs of name and value. An empty value removes one.
func with(parameters url.Values, pairs ...string) url.Values {
	parameters = maps.Clone(parameters)
	for i := 0; i < len(pairs); i += 2 {
		if parameters.Del(pairs[i]); pairs[i+1] != "" {
			parameters.Set(pairs[i], pairs[i+1])
		}
	}
	return parameters
}

func (w *world) authorization(clientID string, changes ...string) string {
	return authorizePath + "?" + with(url.Values{
		"client_id": {clientID}, "redirect_uri": {loopback}, "response_type": {"code"}, "state": {"a b&c"},
		"code_challenge": {challenge}, "code_challenge_method": {"S256"}, "resource": {w.url + "/mcp"},
	}, changes...).Encode()
}

func (w *world) approve(path string, headers ...string) answer {
	return w.post(w.browser, path, url.Values{"answer": {"approve"}}, headers...)
}

// code gives the form that trades a new code of the client.
func (w *world) code(clientID string) url.Values {
	return url.Values{
		"grant_type": {"authorization_code"}, "client_id": {clientID}, "redirect_uri": {loopback}, "code_verifier": {verifier},
		"code": {w.approve(w.authorization(clientID)).sent().Get("code")},
	}
}

func (w *world) token(form url.Values, headers ...string) answer {
	return w.post(newBrowser(), tokenPath, form, headers...)
}

func refreshOf(clientID string, tokens answer) url.Values {
	return url.Values{"grant_type": {"refresh_token"}, "client_id": {clientID}, "refresh_token": {tokens.field("refresh_token")}}
}

func (w *world) works(tokens answer) bool {
	_, err := w.accounts.Bearer(w.Context(), tokens.field("access_token"), Resource(w.url))
	return err == nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// equal compares as printed.
func (w *world) equal(what string, got, want any) {
	w.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		w.Errorf("%s: got %v, want %v", what, got, want)
	}
}
