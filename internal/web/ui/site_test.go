package ui

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/a-h/templ"

	"rote/internal/auth"
	"rote/internal/fault"
)

// rig is a site on which a request's header X-User says who asks.
type rig struct {
	*Site
	t           *testing.T
	isSignedOut atomic.Bool
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t}
	r.Site = New(http.NewServeMux(), Options{Log: slog.New(slog.DiscardHandler), Identify: func(request *http.Request) (auth.Caller, error) {
		if user := request.Header.Get("X-User"); !r.isSignedOut.Load() {
			return auth.Caller{UserID: user, IsOwner: user == "owner"}, nil
		}
		return auth.Caller{}, nil
	}})
	return r
}

// ask takes headers as pairs of name and value.
func (r *rig) ask(user, method, address, body string, headers ...string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(method, address, strings.NewReader(body)), httptest.NewRecorder()
	headers = append([]string{"X-User", user, "Content-Type", "application/x-www-form-urlencoded"}, headers...)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	r.mux.ServeHTTP(answer, request)
	return answer
}

// expect wants each text in the answer, or with "!" before it, not.
func (r *rig) expect(answer *httptest.ResponseRecorder, status int, texts ...string) {
	r.t.Helper()
	if answer.Code != status {
		r.t.Errorf("the status is %d, want %d", answer.Code, status)
	}
	for _, text := range texts {
		if text, isUnwanted := strings.CutPrefix(text, "!"); strings.Contains(answer.Body.String(), text) == isUnwanted {
			r.t.Errorf("wanted is %v for %q in\n%s", !isUnwanted, text, answer.Body)
		}
	}
}

func holding(parent templ.Component, children ...templ.Component) templ.Component {
	return templ.ComponentFunc(func(ctx context.Context, w io.Writer) error {
		return parent.Render(templ.WithChildren(ctx, templ.Join(children...)), w)
	})
}

func page(view View) Handler { return func(*Request) (View, error) { return view, nil } }

func TestWhoGetsAsFarAsAHandler(t *testing.T) {
	r := newRig(t)
	var posts atomic.Int32
	r.Page("GET /private", page(View{Title: "Private"}))
	r.OwnerOnly().Page("GET /macros", page(View{Title: "Drives the browser"}))
	r.OwnerOnly().Section(Section{Label: "Macros", Href: "/macros"})
	r.Form("POST /act", func(*Request) (View, error) { posts.Add(1); return Redirect("/private", "Done"), nil })
	r.Form("POST /fail", func(*Request) (View, error) { return View{}, fault.New(fault.Conflict, "no") })

	if to := r.ask("", "GET", "/private?a=1", "").Header().Get("Location"); to != "/login?next=%2Fprivate%3Fa%3D1" {
		t.Errorf("a stranger is sent to %q", to)
	}
	r.expect(r.ask("", "GET", "/private", "", "Accept", "text/event-stream"), 401)
	r.expect(r.ask("ada", "GET", "/private", ""), 200, "!Macros")
	r.expect(r.ask("owner", "GET", "/private", ""), 200, "Macros")
	r.expect(r.ask("ada", "GET", "/macros", ""), 403, "rote ui", "!Drives")
	r.expect(r.ask("ada", "POST", "/fail", "_page=/macros"), 409, "!Drives")
	r.expect(r.ask("", "POST", "/act", ""), 401)
	r.expect(r.ask("ada", "POST", "/act", "", "Sec-Fetch-Site", "cross-site"), 403, "another site")
	r.expect(r.ask("ada", "POST", "/act", "", "Sec-Fetch-Site", "same-site"), 403, "another site")
	r.expect(r.ask("ada", "POST", "/act", "", "Origin", "http://other.example"), 403, "another site")
	r.expect(r.ask("ada", "POST", "/act", "a="+strings.Repeat("x", MaxFormBytes)), 413, "256 KB")
	r.expect(r.ask("ada", "POST", "/act", "a=%zz"), 400, "cannot be read")
	if posts.Load() != 0 {
		t.Error("a form that was refused has reached its handler")
	}
	done := r.ask("ada", "POST", "/act", "", "Sec-Fetch-Site", "same-origin")
	r.expect(done, 303)
	next := r.ask("ada", "GET", "/private", "", "Cookie", done.Header().Get("Set-Cookie"))
	r.expect(next, 200, ">Done<")
	if h := next.Header(); h.Get("Cache-Control") != "no-store" || !strings.Contains(h.Get("Content-Security-Policy"), "default-src 'none'") || strings.Contains(h.Get("Content-Security-Policy"), "unsafe") {
		t.Errorf("the headers are %v", h)
	}
}

func TestAFormThatFailsKeepsWhatWasTypedButPasswords(t *testing.T) {
	r := newRig(t)
	fields := []templ.Component{
		Input(Field{Name: "name", Value: "at first"}), Input(Field{Name: "pin", Type: "password"}), TextArea(Field{Name: "story"}),
		Select(Field{Name: "plan", Value: "a"}, []Option{{Value: "a"}, {Value: "b"}}), Checkbox(Field{Name: "news"}, true),
	}
	r.Page("GET /things/{id}", func(request *Request) (View, error) {
		if request.PathValue("id") == "gone" {
			return View{}, fault.New(fault.NotFound, "it is gone")
		}
		return View{Title: "Thing " + request.PathValue("id"), Body: templ.Join(holding(Form("/other"), fields[0]), holding(Form("/save"), fields...))}, nil
	})
	r.Form("POST /save", func(*Request) (View, error) { return View{}, fault.New(fault.InvalidArgument, "the name <b> is taken") })
	sent := func(from string) string {
		return url.Values{pageField: {from}, formField: {"/save"}, keepField: {"story"}, "name": {`"Ada"`}, "pin": {"s3cret"}, "story": {"\nlong </textarea>"}, "plan": {"b"}}.Encode()
	}
	const cause, story = "The name &lt;b&gt; is taken", ">\n\nlong &lt;/textarea&gt;</textarea>"
	r.expect(r.ask("ada", "POST", "/save", sent("/things/7")), 400, "Thing 7", cause, `value="&#34;Ada&#34;"`, `value="at first"`, story, `value="b" selected`, "! checked", "!s3cret")
	r.expect(r.ask("ada", "POST", "/save", sent("/things/gone")), 400, cause, story, "!s3cret")
	r.expect(r.ask("ada", "POST", "/save", sent("//other.example/things/7")), 400, cause, "!other.example")
	r.expect(r.ask("", "POST", "/save", sent("/things/7")), 401, story, "/login?next=%2Fthings%2F7", "!s3cret")
}

func TestAnInternalErrorIsToldOnlyToTheMachinesUser(t *testing.T) {
	r := newRig(t)
	r.Page("GET /broken", func(*Request) (View, error) { return View{}, errors.New("open /srv/rote.db") })
	r.expect(r.ask("ada", "GET", "/broken", ""), 500, "its log", "!rote.db")
	r.expect(r.ask("owner", "GET", "/broken", ""), 500, "rote.db")
}

func TestLocalPath(t *testing.T) {
	for _, address := range []string{"", "x", "//a.example", "https://a.example/", `/\a.example`, `/#/../\a.example`, "/%2Fa.example", "/\t/a.example", "javascript:1"} {
		if got := LocalPath(address); got != "/" {
			t.Errorf("%q gives %q", address, got)
		}
	}
	if address := "/tests/a%20b?text=//x"; LocalPath(address) != address {
		t.Errorf("%q is refused", address)
	}
}

func TestALivePageSendsItsChangesWhileItsReaderMaySeeThem(t *testing.T) {
	r := newRig(t)
	var title atomic.Value
	r.Page("GET /live", func(*Request) (View, error) {
		now := title.Load().(string)
		return View{Title: now, Live: now != "last"}, nil
	})
	server := httptest.NewServer(r.mux)
	defer server.Close()
	follow := func() func(event, text string) {
		title.Store("first\n\nevent: go")
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/live", nil)
		request.Header = http.Header{"Accept": {"text/event-stream"}, "X-User": {"ada"}}
		answer, err := server.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = answer.Body.Close() })
		lines := bufio.NewScanner(answer.Body)
		return func(event, text string) {
			t.Helper()
			var got string
			for lines.Scan() && lines.Text() != "" {
				got += lines.Text()
			}
			if !strings.HasPrefix(got, event) || !strings.Contains(got, text) || event == "" && got != "" {
				t.Fatalf("got %q, want %q with %q", got, event, text)
			}
		}
	}
	next := follow()
	next("event: content", `first\n\nevent: go`)
	title.Store("last")
	next("event: content", "last")
	next("event: end", "")
	next("", "")

	next = follow()
	next("event: content", "first")
	r.isSignedOut.Store(true)
	next("event: stop", "signed out")
	next("", "")
	r.isSignedOut.Store(false)

	follow()("event: content", "first")
	if err := server.Config.Shutdown(t.Context()); err != nil {
		t.Errorf("a live page holds the server up: %v", err)
	}
}
