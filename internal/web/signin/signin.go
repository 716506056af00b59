// Package signin has the pages by which a browser gets and loses its session, and the cookie that holds it.
package signin

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/web/ui"
)

// Options are those of Mount.
type Options struct {
	Accounts  *auth.Service
	PublicURL string
	Proxies   auth.Proxies
}

type pages struct{ Options }

// Mount adds /login, /logout, and the pages of the two one-time links.
func Mount(site *ui.Site, o Options) {
	p := pages{o}
	site = site.Public()
	site.Page("GET /login", p.showLogin)
	site.Form("POST /login", p.logIn)
	site.Form("POST /logout", p.logOut)
	site.Raw("GET "+auth.OwnerPath, p.logInOwner)
	site.Page("GET "+auth.SetupPath, p.showSetup)
	site.Form("POST "+auth.SetupPath, p.setUp)
}

// CookieName is that of the session's cookie. Under https, its prefix keeps other hosts of the domain from setting
// it. It has the port because browsers keep cookies by host alone, and two servers would sign each other out.
func CookieName(publicURL string) string {
	name := "rote_session"
	if public, err := url.Parse(publicURL); err == nil && public.Port() != "" {
		name += "_" + public.Port()
	}
	if isSecure(publicURL) {
		return "__Host-" + name
	}
	return name
}

func isSecure(publicURL string) bool { return strings.HasPrefix(publicURL, "https:") }

// browserCookie outlasts the session: see auth.Session.
func browserCookie(publicURL string) string {
	return strings.Replace(CookieName(publicURL), "session", "browser", 1)
}

func valueOf(r *http.Request, name string) string {
	if cookie, err := r.Cookie(name); err == nil {
		return cookie.Value
	}
	return ""
}

// Identify gives the function that reads a request's session. With none, that gives the zero Caller.
func Identify(accounts *auth.Service, publicURL string) func(*http.Request) (auth.Caller, error) {
	name := CookieName(publicURL)
	return func(r *http.Request) (auth.Caller, error) {
		if token := valueOf(r, name); token != "" {
			return accounts.SessionCaller(r.Context(), token)
		}
		return auth.Caller{}, nil
	}
}

// setCookie makes it Lax, not Strict, as a user comes to the consent page from another site.
func (p pages) setCookie(r *ui.Request, name, value string, lifetime time.Duration) {
	r.SetCookie(&http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(lifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: isSecure(p.PublicURL),
	})
}

// end ends the request's session on the server too, where a copy of the cookie would else still count.
func (p pages) end(r *ui.Request) error {
	if !r.Caller.IsSignedIn() {
		return nil
	}
	return p.Accounts.SignOut(r.Context(), valueOf(r.Request, CookieName(p.PublicURL)))
}

func (p pages) begin(r *ui.Request, session auth.Session) error {
	p.setCookie(r, CookieName(p.PublicURL), session.Token, auth.SessionLifetime)
	if session.Browser != "" {
		p.setCookie(r, browserCookie(p.PublicURL), session.Browser, auth.BrowserLifetime)
	}
	return p.end(r)
}

// nextOf gives where to go after signing in, which is always on this site.
func nextOf(r *ui.Request) string {
	// http.Redirect resolves dots even in a fragment, and so makes "/\host" of "/#/../\host".
	next, _, _ := strings.Cut(r.Query("next"), "#")
	return ui.LocalPath(next)
}

// LoginPath gives the address of the login page that leads on to next.
func LoginPath(next string) string {
	if next == "/" {
		next = ""
	}
	return ui.WithQuery("/login", "next", next)
}

func (p pages) showLogin(r *ui.Request) (ui.View, error) {
	if r.Caller.UserID != "" {
		return ui.Redirect(nextOf(r), ""), nil
	}
	return p.loginView(r, 0, "")
}

func (p pages) loginView(r *ui.Request, status int, problem string) (ui.View, error) {
	hasAccounts, err := p.Accounts.HasAccounts(r.Context())
	return ui.View{Title: "Sign in", Width: ui.Narrow, Status: status, Body: login(LoginPath(nextOf(r)), r.Field("email"), problem, hasAccounts)}, err
}

func (p pages) typed(r *ui.Request) auth.SignInArgs {
	return auth.SignInArgs{
		Email: r.Field("email"), Password: r.Text("password"),
		Address: p.Proxies.Address(r.Request), Browser: valueOf(r.Request, browserCookie(p.PublicURL)),
	}
}

func (p pages) logIn(r *ui.Request) (ui.View, error) {
	session, err := p.Accounts.SignIn(r.Context(), p.typed(r))
	switch limit, isThrottled := errors.AsType[auth.Throttled](err); {
	case isThrottled:
		r.SetHeader("Retry-After", limit.Seconds())
		return p.loginView(r, http.StatusTooManyRequests, err.Error())
	case fault.Is(err, fault.Forbidden):
		return p.loginView(r, http.StatusUnauthorized, err.Error())
	case err != nil:
		return ui.View{}, err
	}
	return ui.Redirect(nextOf(r), ""), p.begin(r, session)
}

func (p pages) logOut(r *ui.Request) (ui.View, error) {
	if err := p.end(r); err != nil {
		return ui.View{}, err
	}
	p.setCookie(r, CookieName(p.PublicURL), "", -time.Second)
	return ui.Redirect(LoginPath(nextOf(r)), "You are signed out."), nil
}

func (p pages) logInOwner(w http.ResponseWriter, r *ui.Request) error {
	session, err := p.Accounts.SignInOwner(r.Context(), r.Query("token"), p.Proxies.Address(r.Request))
	if err == nil {
		err = p.begin(r, session)
	}
	// The owner may well open the link a second time.
	if err != nil && !r.Caller.IsOwner {
		return err
	}
	http.Redirect(w, r.Request, nextOf(r), http.StatusSeeOther)
	return nil
}

func (p pages) showSetup(r *ui.Request) (ui.View, error) {
	return ui.View{
		Title: "Make the first account", Width: ui.Narrow, Body: setup(ui.WithQuery(auth.SetupPath, "token", r.Query("token"))),
		Lead: ui.Text("It will be an admin of this server, and can add the others."),
	}, p.Accounts.CheckSetup(r.Context(), r.Query("token"))
}

func (p pages) setUp(r *ui.Request) (ui.View, error) {
	session, err := p.Accounts.Setup(r.Context(), r.Query("token"), p.typed(r))
	if err != nil {
		return ui.View{}, err
	}
	return ui.Redirect("/", "Your account is made, and you are signed in."), p.begin(r, session)
}
