package signin

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"rote/internal/auth"
	"rote/internal/store"
	"rote/internal/web/ui"
)

const password = "correct horse"

type site struct {
	*testing.T
	Options
	mux *http.ServeMux
}

// newSite has a page / that says who is signed in. Its requests all come from 192.0.2.1.
func newSite(t *testing.T, publicURL string, proxies ...string) site {
	t.Parallel()
	db := must(store.Open(t.Context(), t.TempDir()))
	t.Cleanup(func() { _ = db.Close() })
	accounts := auth.New(func(context.Context) (*store.Store, error) { return db, nil })
	s := site{t, Options{accounts, publicURL, must(auth.ParseProxies(proxies))}, http.NewServeMux()}
	shell := ui.New(s.mux, ui.Options{Identify: Identify(accounts, publicURL)})
	Mount(shell, s.Options)
	shell.Page("GET /{$}", func(r *ui.Request) (ui.View, error) {
		return ui.View{Title: fmt.Sprintf("owner %t, admin %t", r.Caller.IsOwner, r.Caller.IsAdmin)}, nil
	})
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s site) add(email string) {
	must(s.Accounts.AddUser(s.Context(), auth.Owner, auth.AddUserArgs{Email: email, Password: password}))
}

type answer struct {
	*testing.T
	*httptest.ResponseRecorder
}

// send posts if there is a form. It takes headers as pairs of name and value.
func (s site) send(path string, form url.Values, headers ...string) answer {
	r := httptest.NewRequest(http.MethodGet, s.PublicURL+path, strings.NewReader(form.Encode()))
	if form != nil {
		r.Method, headers = http.MethodPost, append(headers, "Content-Type", "application/x-www-form-urlencoded")
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	a := answer{s.T, httptest.NewRecorder()}
	s.mux.ServeHTTP(a.ResponseRecorder, r)
	return a
}

func as(email, password string) url.Values {
	return url.Values{"email": {email}, "password": {password}}
}

// is takes a text of the page, or the whole address of a redirect.
func (a answer) is(status int, says string) answer {
	a.Helper()
	if to := a.Header().Get("Location"); a.Code != status || to != "" && to != says || to == "" && !strings.Contains(a.Body.String(), says) {
		a.Errorf("got %d %s %s, want %d with %q", a.Code, to, a.Body, status, says)
	}
	return a
}

// cookie gives the first, which is the session's, as a browser sends it back.
func (a answer) cookie() string { return strings.Split(a.Header().Get("Set-Cookie"), ";")[0] }

func TestTheSessionsCookie(t *testing.T) {
	for publicURL, want := range map[string][2]string{
		"http://127.0.0.1:8080": {"rote_session_8080=", "; Path=/; Max-Age=1209600; HttpOnly; SameSite=Lax"},
		"https://rote.example":  {"__Host-rote_session=", "; Path=/; Max-Age=1209600; HttpOnly; Secure; SameSite=Lax"},
	} {
		t.Run(publicURL, func(t *testing.T) {
			s := newSite(t, publicURL)
			s.add("ada@example.com")
			first := s.send("/login", as("ADA@example.com", password)).is(http.StatusSeeOther, "/")
			if set := first.Header().Get("Set-Cookie"); !strings.HasPrefix(set, want[0]) || !strings.HasSuffix(set, want[1]) {
				t.Errorf("the cookie is %s", set)
			}
			s.send("/", nil, "Cookie", first.cookie()).is(http.StatusOK, "owner false, admin false")
			second := s.send("/login", as("ada@example.com", password), "Cookie", first.cookie()).cookie()
			s.send("/", nil, "Cookie", first.cookie()).is(http.StatusSeeOther, "/login?next=%2F")
			s.send("/logout", url.Values{}, "Cookie", second, "Sec-Fetch-Site", "cross-site").is(http.StatusForbidden, "another site")
			s.send("/", nil, "Cookie", second).is(http.StatusOK, "")
			s.send("/logout", url.Values{}, "Cookie", second).is(http.StatusSeeOther, "/login")
			s.send("/", nil, "Cookie", second).is(http.StatusSeeOther, "/login?next=%2F")
			s.send("/login", as("ada@example.com", password), "Origin", "https://other.example").is(http.StatusForbidden, "another site")
		})
	}
}

func TestARefusalDoesNotTellWhetherThereIsAnAccount(t *testing.T) {
	s := newSite(t, "https://rote.example")
	s.add("ada@example.com")
	s.add("ben@example.com")
	must(s.Accounts.DisableUser(t.Context(), auth.Owner, auth.UserRef{User: "ben@example.com"}))
	seen := map[string]bool{}
	for email, typed := range map[string]string{"ada@example.com": "not the one", "ben@example.com": password, "nobody@example.com": password} {
		got := s.send("/login", as(email, typed)).is(http.StatusUnauthorized, "The email or the password is wrong").is(http.StatusUnauthorized, email)
		seen[fmt.Sprint(got.Header(), strings.ReplaceAll(got.Body.String(), email, ""))] = true
	}
	if len(seen) != 1 {
		t.Errorf("the answers differ: %v", seen)
	}
}

func TestTheLimitGoesByTheAddressThatAProxyHasSeen(t *testing.T) {
	s := newSite(t, "https://rote.example", "192.0.2.1")
	s.add("ada@example.com")
	known := strings.Split(s.send("/login", as("ada@example.com", password)).Header().Values("Set-Cookie")[1], ";")[0]
	for _, email := range []string{"ada@example.com", "nobody@example.com"} {
		for i := range auth.MaxGuesses {
			s.send("/login", as(email, "a guess"), "X-Forwarded-For", fmt.Sprintf("203.0.113.%d, 198.51.100.1", i)).is(http.StatusUnauthorized, "wrong")
		}
		s.send("/login", as(email, password), "X-Forwarded-For", "198.51.100.1").is(http.StatusTooManyRequests, "try again in")
	}
	s.send("/login", as("ada@example.com", password), "X-Forwarded-For", "198.51.100.2").is(http.StatusSeeOther, "/")
	s.send("/login", as("ada@example.com", password), "X-Forwarded-For", "198.51.100.1", "Cookie", known).is(http.StatusSeeOther, "/")
}

func TestSigningInLeadsNowhereElse(t *testing.T) {
	s := newSite(t, "https://rote.example")
	s.add("ada@example.com")
	cookie := s.send("/login?next=//other.example", as("ada@example.com", password)).is(http.StatusSeeOther, "/").cookie()
	for next, want := range map[string]string{
		"/runs/1?status=failed": "/runs/1?status=failed", "/a/..//other.example": "/other.example",
		"https://other.example": "/", "//other.example": "/", "///other.example": "/", `/\other.example`: "/", "/\t/other.example": "/",
		`/#/../\other.example`: "/", `/a/../\other.example`: "/", "javascript:alert(1)": "/", "other.example": "/", "/%2Fother.example": "/",
	} {
		s.send("/login?next="+url.QueryEscape(next), nil, "Cookie", cookie).is(http.StatusSeeOther, want)
	}
}

func TestTheOneTimeLinks(t *testing.T) {
	s := newSite(t, "http://127.0.0.1:8080")
	s.send("/login", nil).is(http.StatusOK, "no account yet")
	owner, setup := must(s.Accounts.OwnerLink(t.Context(), "")), must(s.Accounts.SetupLink(t.Context(), ""))
	cookie := s.send(owner+"&next=/macros", nil).is(http.StatusSeeOther, "/macros").cookie()
	s.send(owner, nil).is(http.StatusForbidden, "has been used")
	s.send(owner, nil, "Cookie", cookie).is(http.StatusSeeOther, "/")
	s.send("/", nil, "Cookie", cookie).is(http.StatusOK, "owner true")

	s.send("/setup", nil).is(http.StatusForbidden, "incomplete")
	s.send("/setup?token=guess", as("eve@example.com", password)).is(http.StatusForbidden, "incomplete")
	s.send(setup, nil).is(http.StatusOK, "Create account")
	s.send(setup, as("ada@example.com", "short")).is(http.StatusBadRequest, "at least 8")
	s.send("/", nil, "Cookie", s.send(setup, as("ada@example.com", password)).cookie()).is(http.StatusOK, "owner false, admin true")
	s.send(setup, as("eve@example.com", password)).is(http.StatusForbidden, "has its first account")
}
