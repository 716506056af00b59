package e2e

import (
	"fmt"
	"html"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"rote/internal/testsite"
)

// desk is an application that stores names, lists them, and can ask for a login. Its site records what it stores.
type desk struct {
	*testsite.Site

	mu sync.Mutex
	// onSave may answer a form itself, and then reports true. It is given the function that stores the name.
	onSave func(w http.ResponseWriter, r *http.Request, name string, store func()) bool
	// session is the cookie that is good. With none, no login is needed.
	session    string
	signIns    int
	listStatus int
}

const deskPassword = "open sesame"

func newDesk(t testing.TB) *desk {
	d := &desk{Site: testsite.New(t), listStatus: http.StatusOK}
	d.behindLogin("/", func(w http.ResponseWriter, _ *http.Request) {
		d.WritePage(w, strings.Replace(leadForm, "/submit", "/save", 1))
	})
	d.behindLogin("/save", func(w http.ResponseWriter, r *http.Request) {
		name := r.PostFormValue("name")
		store := func() { d.Record(name) }
		if special := get(d, &d.onSave); special == nil || !special(w, r, name, store) {
			store()
			d.WritePage(w, "<h1>Saved</h1>")
		}
	})
	d.behindLogin("/list", func(w http.ResponseWriter, r *http.Request) {
		status, found := get(d, &d.listStatus), "Nothing"
		if name := r.FormValue("q"); status == http.StatusOK && slices.Contains(d.Received(), name) {
			found = "Found " + html.EscapeString(name)
		}
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(status)
		d.WritePage(w, "<p>"+found)
	})
	d.Handle("/login", func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			d.mu.Lock()
			defer d.mu.Unlock()
			if d.signIns++; r.PostFormValue("password") == deskPassword {
				http.SetCookie(w, &http.Cookie{Name: "session", Value: d.session})
				http.Redirect(w, r, "/", http.StatusSeeOther)
				return
			}
		}
		// Its field and its button would fit the macro's steps.
		d.WritePage(w, `<h1>Sign in</h1><form method="post"><label>Name <input name="name"></label>
			<label>Password <input name="password" type="password"></label><button>Save</button></form>`)
	})
	return d
}

func get[T any](d *desk, field *T) T {
	d.mu.Lock()
	defer d.mu.Unlock()
	return *field
}

func set[T any](d *desk, field *T, value T) {
	d.mu.Lock()
	defer d.mu.Unlock()
	*field = value
}

func (d *desk) isSignedIn(r *http.Request) bool {
	cookie, _ := r.Cookie("session")
	session := get(d, &d.session)
	return session == "" || (cookie != nil && cookie.Value == session)
}

func (d *desk) behindLogin(path string, handler http.HandlerFunc) {
	d.Handle(path, func(w http.ResponseWriter, r *http.Request) {
		if w.Header().Set("Cache-Control", "no-store"); !d.isSignedIn(r) {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		handler(w, r)
	})
}

// expire ends the login.
func (d *desk) expire() {
	d.mu.Lock()
	defer d.mu.Unlock()
	number, _ := strconv.Atoi(d.session)
	d.session = fmt.Sprint(number + 1)
}

// once has the desk treat the first form with that name in its own way.
func (d *desk) once(name string, treat func(w http.ResponseWriter, r *http.Request, store func())) {
	var first sync.Once
	before := get(d, &d.onSave)
	set(d, &d.onSave, func(w http.ResponseWriter, r *http.Request, got string, store func()) (isTreated bool) {
		if got != name {
			return before != nil && before(w, r, got, store)
		}
		if first.Do(func() { isTreated = true }); isTreated {
			treat(w, r, store)
		}
		return isTreated
	})
}

// hang leaves the first form with that name unanswered. The channel is closed when it has come.
func (d *desk) hang(name string, stores bool) <-chan struct{} {
	came := make(chan struct{})
	d.once(name, func(_ http.ResponseWriter, r *http.Request, store func()) {
		if stores {
			store()
		}
		close(came)
		d.Hold(r)
	})
	return came
}

func (d *desk) refuse(name string) {
	d.once(name, func(w http.ResponseWriter, _ *http.Request, _ func()) { d.WritePage(w, "Refused") })
}

// macro sends each name to the desk.
func (d *desk) macro(names ...string) object {
	m := leads(d.Origin, names...)
	briefly(m["steps"].([]object)[2])
	return m
}

func (d *desk) confirming(m object) object {
	m["confirm"] = []object{step("navigate", nil, d.Origin+"/list?q={{name}}"), briefly(step("assert", nil, "textContains:Found {{name}}"))}
	return m
}

func signingIn(m object, sign any, password string) object {
	m["signedOutWhen"] = sign
	if password != "" {
		m["signIn"] = []object{with(step("type", by("label", "Password"), password), object{"pressEnter": true})}
	}
	return m
}

func (d *desk) expectInAnyOrder(t *testing.T, want ...string) {
	t.Helper()
	equal(t, "stored", strings.Join(slices.Sorted(slices.Values(d.Received())), " "), strings.Join(want, " "))
}

func rowsOf(names ...string) (rows []object) {
	for _, name := range names {
		rows = append(rows, object{"name": name})
	}
	return rows
}

// killedAt starts a run, kills its Rote when the moment has come, and gives another Rote on the same home.
func (r *rote) killedAt(moment <-chan struct{}, args object) *rote {
	r.t.Helper()
	args["wait"] = false
	r.do("run_macro", args)
	<-moment
	check(r.t, r.process.Process.Kill())
	_ = r.wait()
	return startRoteIn(r.t, r.home)
}

func contains(t testing.TB, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%q lacks %q", text, want)
	}
}
