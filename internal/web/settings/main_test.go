package settings

import (
	"context"
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/store"
	"rote/internal/vault"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

const (
	publicURL = "https://rote.example"
	password  = "correct horse"
	// markup is given as a name wherever a user or a client can give one.
	markup = `<img src=x onerror="alert(1)">`
)

var ctx = context.Background()

// site has the project Shop with an admin, an editor and a viewer, the admin of the server, and a stranger.
type site struct {
	*testing.T
	Options
	mux                                   *http.ServeMux
	project                               string
	root, admin, editor, viewer, stranger auth.Caller
}

type callerKey struct{}

func newSite(t *testing.T) *site {
	s := newEmptySite(t)
	for name, caller := range map[string]*auth.Caller{"root": &s.root, "admin": &s.admin, "editor": &s.editor, "viewer": &s.viewer, "stranger": &s.stranger} {
		// No password is hashed for these, which would take most of the tests' time.
		user := store.Account{ID: "usr_" + name, Email: name + "@example.com", IsAdmin: name == "root"}
		*caller = auth.Caller{UserID: user.ID, IsAdmin: user.IsAdmin, Via: "browser"}
		done(must(s.Dispatch.Open(ctx)).Write(ctx, func(tx *store.Tx) error {
			tx.SetUser(user)
			return nil
		}))
	}
	s.project = must(s.Workspace.CreateProject(ctx, s.admin, workspace.CreateProjectArgs{Name: "Shop"})).ID
	for _, role := range []workspace.Role{workspace.Editor, workspace.Viewer} {
		must(s.Workspace.AddMember(ctx, s.admin, workspace.AddMemberArgs{ProjectRef: s.ref(), Email: string(role) + "@example.com", Role: role}))
	}
	return s
}

func newEmptySite(t *testing.T) *site {
	t.Parallel()
	db := must(store.OpenScratch(ctx, ":memory:", store.Latest))
	t.Cleanup(func() { done(db.Close()) })
	open := func(context.Context) (*store.Store, error) { return db, nil }
	s := &site{T: t, mux: http.NewServeMux(), Options: Options{Accounts: auth.New(open), Workspace: workspace.New(open, vault.New(t.TempDir())), PublicURL: publicURL}}
	s.Dispatch = dispatch.New(dispatch.Options{Open: open, Workspace: s.Workspace})
	Mount(ui.New(s.mux, ui.Options{Identify: func(r *http.Request) (auth.Caller, error) { return r.Context().Value(callerKey{}).(auth.Caller), nil }}), s.Options)
	return s
}

func (s *site) ref() workspace.ProjectRef { return workspace.ProjectRef{ProjectID: s.project} }

func done(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	done(err)
	return value
}

type answer struct {
	*testing.T
	*httptest.ResponseRecorder
	asked string
}

func (s *site) send(caller auth.Caller, method, path string, form url.Values) answer {
	s.Helper()
	r := httptest.NewRequestWithContext(context.WithValue(ctx, callerKey{}, caller), method, publicURL+path, strings.NewReader(form.Encode()))
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	a := answer{s.T, httptest.NewRecorder(), method + " " + path}
	if s.mux.ServeHTTP(a.ResponseRecorder, r); strings.Contains(a.Body.String(), "<img src=x") {
		s.Errorf("%s has a name as markup", a.asked)
	}
	return a
}

func (s *site) get(caller auth.Caller, path string) answer {
	s.Helper()
	return s.send(caller, http.MethodGet, path, nil)
}

// post takes the fields as pairs of name and value.
func (s *site) post(caller auth.Caller, path string, fields ...string) answer {
	s.Helper()
	form := url.Values{"_form": {path}}
	for i := 0; i < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return s.send(caller, http.MethodPost, path, form)
}

func (a answer) text() string { return html.UnescapeString(a.Body.String()) }

func (a answer) is(status int, says ...string) answer {
	a.Helper()
	if a.Code != status {
		a.Errorf("%s gives %d, want %d: %s", a.asked, a.Code, status, a.Body)
	}
	for _, text := range says {
		if !strings.Contains(a.text(), text) {
			a.Errorf("%s does not say %q: %s", a.asked, text, a.Body)
		}
	}
	return a
}

func (a answer) shows(says ...string) answer {
	a.Helper()
	return a.is(http.StatusOK, says...)
}

func (a answer) hides(texts ...string) {
	a.Helper()
	for _, text := range texts {
		if strings.Contains(a.text(), text) {
			a.Errorf("%s says %q", a.asked, text)
		}
	}
}

func (a answer) succeeds() {
	a.Helper()
	a.is(http.StatusSeeOther)
}
