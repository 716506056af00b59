package macropages

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"rote/internal/auth"
	"rote/internal/browser"
	"rote/internal/files"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/store"
	"rote/internal/testsite"
	"rote/internal/vault"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// driver is the one browser of all tests, which run in turn. The saved secrets are its own too.
var driver *page.Driver

func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "rote-test-")
	if err != nil || os.Setenv("ROTE_KEY", "a key for the tests of the pages of macros") != nil {
		panic(err)
	}
	driver = page.NewDriver(browser.Options{Home: home, Headless: true, Isolated: true, Args: testsite.BrowserArgs, Path: os.Getenv("ROTE_BROWSER")})
	code := m.Run()
	driver.Close()
	_ = os.RemoveAll(home)
	os.Exit(code)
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

// desk is a home with its pages, and a site to key rows into.
type desk struct {
	testing.TB
	home, url string
	jobs      *jobs.Service
	workspace *workspace.Service
	accounts  *auth.Service
	site      *ui.Site
	shop      *shop
	// caller is who is signed in.
	caller auth.Caller
}

func newDesk(t testing.TB) *desk {
	d := &desk{TB: t, home: t.TempDir(), caller: auth.Owner, shop: newShop(t)}
	d.jobs = d.process()
	d.workspace, d.accounts = workspace.New(d.jobs.Store, vault.New(d.home)), auth.New(d.jobs.Store)
	mux := http.NewServeMux()
	d.site = ui.New(mux, ui.Options{Identify: func(*http.Request) (auth.Caller, error) { return d.caller, nil }})
	Mount(d.site, Options{Jobs: d.jobs, Workspace: d.workspace})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	d.url = server.URL
	return d
}

// process stands for another Rote on the home: it shares the database and the locks, and knows nothing else.
func (d *desk) process() *jobs.Service {
	service := jobs.New(d.home, driver, must(files.New(nil, d.home))(d))
	d.Cleanup(func() { _ = service.Close() })
	return service
}

const (
	typeName  = `{"type": "type", "value": "{{name}}", "target": {"locators": [{"kind": "id", "value": "#name"}]}}`
	typeEmail = `{"type": "type", "value": "{{email}}", "target": {"locators": [{"kind": "id", "value": "#email"}]}}`
	clickSave = `{"type": "click", "target": {"locators": [{"kind": "id", "value": "#save"}]}}`
)

// add saves a macro for the shop's form, and gives its address.
func (d *desk) add(steps ...string) string {
	if steps == nil {
		steps = []string{typeName, typeEmail, clickSave}
	}
	m := must(macro.Parse(fmt.Appendf(nil, `{"name": "Add people", "startUrl": %q, "steps": [%s]}`, d.shop.url, strings.Join(steps, ","))))(d)
	return macroPath(must(d.jobs.Create(d.Context(), m))(d).ID)
}

func (d *desk) saved() jobs.Saved { return must(d.jobs.Macro(d.Context(), "Add people", 0))(d) }

// people is a CSV file with a row for each name.
func people(names ...string) string {
	text := "Name,Email\n"
	for _, name := range names {
		text += fmt.Sprintf("%s,%s@example.test\n", name, strings.ToLower(name))
	}
	return text
}

func (d *desk) preview(macroAddress, csv string) *view {
	return d.open(macroAddress+"/run").attach("people.csv", csv).press("Preview the file")
}

func (v *view) runID() string {
	v.Helper()
	parts := strings.Split(v.address.Path, "/")
	if len(parts) < 3 || parts[1] != "macro-runs" {
		v.Fatalf("%s is no run's page: %s", v.address, v.text())
	}
	return parts[2]
}

// ended gives a run's page once the run has ended, and asked once it has a question or has ended.
func (v *view) ended() *view {
	v.Helper()
	must(0, v.jobs.WaitEnd(v.Context(), v.runID(), -1))(v)
	return v.open(runPath(v.runID()))
}

func (v *view) asked() *view {
	v.Helper()
	must(0, v.jobs.Wait(v.Context(), v.runID(), -1, nil))(v)
	return v.open(runPath(v.runID()))
}

func (d *desk) runs() []store.Run { return must(d.jobs.Current(context.Background(), 100))(d) }

// shop has one form, and keeps the names that are posted to it.
type shop struct {
	url string

	mu       sync.Mutex
	received []string
	// form is the page, and answers gives the status of the next post of a name.
	form    string
	answers map[string]int
	// A post of the name Slow is announced on arrived, and answered when released is closed.
	arrived, released chan struct{}
}

const plainForm = `<h1>New person</h1><form method="post">
<p><label>Name <input id="name" name="name"></label><p><label>Email <input id="email" name="email"></label><p><button id="save">Save person</button></form>`

func newShop(t testing.TB) *shop {
	s := &shop{form: plainForm, answers: map[string]int{}, arrived: make(chan struct{}, 1), released: make(chan struct{})}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		s.mu.Lock()
		name, text := r.PostFormValue("name"), s.form
		status := max(s.answers[name], http.StatusOK)
		if r.Method == http.MethodPost {
			s.received, text = append(s.received, name), http.StatusText(status)
			delete(s.answers, name)
		}
		s.mu.Unlock()
		if name == "Slow" {
			s.arrived <- struct{}{}
			select {
			case <-s.released:
			case <-t.Context().Done():
			}
		}
		w.WriteHeader(status)
		fmt.Fprint(w, "<!doctype html><title>Shop</title>", text)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/form"
	return s
}

func (s *shop) show(form string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.form = form
}

// expectReceived compares all that the shop has ever been sent, in any order.
func (d *desk) expectReceived(names ...string) {
	d.Helper()
	d.shop.mu.Lock()
	defer d.shop.mu.Unlock()
	if got := slices.Sorted(slices.Values(d.shop.received)); !slices.Equal(got, slices.Sorted(slices.Values(names))) {
		d.Fatalf("the site received %q, want %q", got, names)
	}
}
