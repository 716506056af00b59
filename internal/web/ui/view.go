package ui

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"rote/internal/auth"
	"rote/internal/fault"
)

// View is a page, which the layout puts under the top bar.
type View struct {
	// Title is the page's heading, and names its tab.
	Title string
	// Crumbs lead from the section down to the page's parent.
	Crumbs []Link
	// Badges stand beside the heading, Lead under it, and Actions across from it. Each may be nil.
	Badges, Lead, Actions templ.Component
	Tabs                  []Link
	Body                  templ.Component
	// Assets names the scripts and style sheets of ts/web that the page needs besides the shell's, without extension.
	Assets []string
	Width  Width
	// Live has the page follow its handler, until that gives a View without it.
	Live bool
	// Status is 200 unless set.
	Status int
	// FormLeaves lets the page's forms lead off the site. A browser holds every redirect that follows a form to the
	// policy, so no list of targets would do: an OAuth client may send the user on to any site or program.
	FormLeaves bool

	redirect, notice string
	isWarning        bool
}

// Width says how much of the window a page takes.
type Width string

// The widths besides the usual one: a single small form, and the whole window.
const (
	Narrow Width = "narrow"
	Wide   Width = "wide"
)

// Link is a crumb, a tab or a filter.
type Link struct {
	Label, Href string
	Current     bool
	// Count is shown beside the label, unless it is 0.
	Count int
}

// Redirect sends the browser on. The notice, if not empty, is shown once at the top of the next page.
// An address that a request has named goes through LocalPath first.
func Redirect(to, notice string) View { return View{redirect: to, notice: notice} }

// AsWarning marks the notice of a Redirect as telling of something that did not work.
func (v View) AsWarning() View {
	v.isWarning = true
	return v
}

const (
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; media-src 'self'; " +
		"connect-src 'self'; base-uri 'none'; frame-ancestors 'none'; form-action 'self'"
	noticeCookie   = "rote_notice"
	warningMark    = "!"
	maxNoticeRunes = 500
)

func guardHeaders(h http.Header) {
	h.Set("Content-Security-Policy", policy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

func (s *shared) show(w http.ResponseWriter, r *Request, view View) error {
	if view.redirect != "" {
		if view.notice != "" {
			value := base64.RawURLEncoding.EncodeToString([]byte(Shorten(view.notice, maxNoticeRunes)))
			if view.isWarning {
				value = warningMark + value
			}
			r.SetCookie(&http.Cookie{
				Name: noticeCookie, Value: value,
				Path: "/", MaxAge: 60, HttpOnly: true, SameSite: http.SameSiteStrictMode,
			})
		}
		http.Redirect(w, r.Request, view.redirect, http.StatusSeeOther)
		return nil
	}
	// The content comes first, since the layout shows a failure that no form in it has taken.
	var inner, page bytes.Buffer
	if err := content(view).Render(r.rendering(), &inner); err != nil {
		return err
	}
	if err := layout(r, view, takeNotice(r), templ.Raw(inner.String())).Render(r.rendering(), &page); err != nil {
		return err
	}
	if view.FormLeaves {
		w.Header().Set("Content-Security-Policy", strings.TrimSuffix(policy, "; form-action 'self'"))
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(cmp.Or(view.Status, http.StatusOK))
	_, _ = page.WriteTo(w)
	return nil
}

// takeNotice gives nil if the last page has left none.
func takeNotice(r *Request) templ.Component {
	cookie, err := r.Cookie(noticeCookie)
	if err != nil {
		return nil
	}
	r.SetCookie(&http.Cookie{Name: noticeCookie, Path: "/", MaxAge: -1})
	value, isWarning := strings.CutPrefix(cookie.Value, warningMark)
	text, _ := base64.RawURLEncoding.DecodeString(value)
	if isWarning {
		return noticeLine(Warn, string(text))
	}
	return noticeLine(Good, string(text))
}

// failure is a form that has failed.
type failure struct {
	err  *fault.Error
	sent url.Values
	// isShown is set once the form has been rendered with it.
	isShown bool
}

// retry carries a page's answer out of shared.pages.
type retry struct {
	request *Request
	view    View
	err     error
}

type retryKey struct{}

func (s *shared) showAgain(w http.ResponseWriter, r *Request, cause error) error {
	r.failure = &failure{err: s.explain(r, cause), sent: r.PostForm}
	page := *r
	again := &retry{request: &page, err: cause}
	raw := r.Clone(context.WithValue(r.Context(), retryKey{}, again))
	raw.Method, raw.Form, raw.PostForm = http.MethodGet, nil, nil
	raw.URL, _ = url.Parse(r.Back())
	s.pages.ServeHTTP(discard{}, raw)
	if again.err != nil || again.view.redirect != "" {
		return s.show(w, r, View{Title: "Nothing was changed", Width: Narrow, Status: statusOf(r, cause), Body: wayOut(r.Back())})
	}
	again.view.Status = statusOf(r, cause)
	return s.show(w, &page, again.view)
}

// discard takes the mux's own answer to an address that is no page.
type discard struct{}

func (discard) Header() http.Header         { return http.Header{} }
func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}

// askToSignIn keeps the long texts of a form whose sender's session has ended.
func (s *Site) askToSignIn(w http.ResponseWriter, r *Request) {
	// A live page must not be given the login page for its content.
	if (r.Method == http.MethodGet || r.Method == http.MethodHead) && !r.wantsEvents() {
		http.Redirect(w, r.Request, WithQuery("/login", "next", r.URL.RequestURI()), http.StatusSeeOther)
		return
	}
	if r.ContentLength <= MaxEditorBytes && r.ParseForm() != nil {
		r.PostForm = nil
	}
	r.failure = &failure{err: fault.New(fault.Forbidden, "you are signed out, so nothing was changed"), sent: r.PostForm}
	view := View{Title: "Sign in again", Width: Narrow, Status: http.StatusUnauthorized, Body: signInAgain(WithQuery("/login", "next", r.Back()))}
	if err := s.show(w, r, view); err != nil {
		s.showError(w, r, err)
	}
}

// explain keeps the words of an internal error, which may name files and hosts, for the log and the machine's user.
func (s *shared) explain(r *Request, err error) *fault.Error {
	problem := fault.ForPeople(err)
	if problem.Code == fault.Internal {
		s.Log.Error("a page failed", "route", r.Pattern, "error", err)
		if !r.Caller.IsOwner {
			return fault.New(fault.Internal, "something went wrong in the server; its log has the details")
		}
	}
	return problem
}

func (s *shared) showError(w http.ResponseWriter, r *Request, err error) {
	problem := s.explain(r, err)
	status := statusOf(r, err)
	title := map[int]string{
		http.StatusNotFound: "Not found", http.StatusForbidden: "Not allowed", http.StatusInternalServerError: "Something went wrong",
	}[status]
	view := View{Title: cmp.Or(title, "That did not work"), Width: Narrow, Status: status, Body: errorPage(problem)}
	if s.show(w, r, view) != nil {
		http.Error(w, problem.Message, status)
	}
}

// statusOf also tells a caller who is over a rate limit when to come back.
func statusOf(r *Request, err error) int {
	if limit, isThrottled := errors.AsType[auth.Throttled](err); isThrottled {
		r.SetHeader("Retry-After", limit.Seconds())
		return http.StatusTooManyRequests
	}
	return fault.From(err).Code.HTTPStatus()
}

// navigation gives the sections that the caller may see. The current one has the longest beginning of the path.
func (r *Request) navigation() (links []Link) {
	best, longest := -1, 0
	for _, section := range r.site.sections {
		if (&Site{access: section.access}).admit(r.Caller) != nil {
			continue
		}
		for _, path := range append(slices.Clone(section.Under), section.Href) {
			if (r.URL.Path == path || strings.HasPrefix(r.URL.Path, path+"/")) && len(path) > longest {
				best, longest = len(links), len(path)
			}
		}
		links = append(links, Link{Label: section.Label, Href: section.Href})
	}
	if best >= 0 {
		links[best].Current = true
	}
	return links
}

func (r *Request) callerName() string {
	if r.site.NameOf != nil {
		if name := r.site.NameOf(r.Context(), r.Caller); name != "" {
			return name
		}
	}
	if r.Caller.IsOwner {
		return "This machine's user"
	}
	return ""
}
