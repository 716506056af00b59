// Package ui is the shell of the web pages: routes with their guards, the layout, and the parts that pages are made of.
// It decides nothing about projects or macros; the services do.
package ui

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"sync"

	"rote/internal/auth"
	"rote/internal/fault"
)

// MaxFormBytes bounds the body of a form, unless its route has another Limit.
const MaxFormBytes = 256 << 10

// Options are what a Site needs of the server around it.
type Options struct {
	// Identify gives the zero Caller for a request that is not signed in.
	Identify func(*http.Request) (auth.Caller, error)
	// NameOf gives what the top bar calls a user. It may be nil.
	NameOf func(context.Context, auth.Caller) string
	// PublicURL is trusted as the origin of forms, for a proxy that changes the Host header. It may be empty.
	PublicURL string
	// Log gets the errors that are Rote's own fault. It may be nil.
	Log *slog.Logger
}

// Access says who gets as far as a route's handler.
type Access string

// The kinds of access. What a user may do in a project is checked by the services.
const (
	SignedIn  Access = "signed in"
	Public    Access = "public"
	OwnerOnly Access = "owner"
)

// Route is a pattern of http.ServeMux, and who may ask for it.
type Route struct {
	Pattern string
	Access  Access
}

// Section is an entry of the top bar.
type Section struct {
	Label, Href string
	// Under lists the beginnings of other paths that belong to it.
	Under []string
	// Order sorts the entries, lowest first.
	Order int

	access Access
}

// Site mounts pages. All must be mounted before the first request.
type Site struct {
	*shared
	access Access
	limit  int64
}

type shared struct {
	Options
	mux *http.ServeMux
	// pages holds the pages alone, to show the one from which a form has come when that form fails.
	pages    *http.ServeMux
	origins  *http.CrossOriginProtection
	routes   []Route
	sections []Section
	assets   map[string]asset

	watchServer sync.Once
	closing     chan struct{}
}

// Handler answers with a page, or with a Redirect.
type Handler func(*Request) (View, error)

// New serves the assets, the editor's check, and a page for each address that nothing else on mux has.
func New(mux *http.ServeMux, options Options) *Site {
	options.Log = cmp.Or(options.Log, slog.Default())
	s := &Site{access: SignedIn, limit: MaxFormBytes, shared: &shared{
		Options: options, mux: mux, pages: http.NewServeMux(), origins: http.NewCrossOriginProtection(),
		assets: loadAssets(), closing: make(chan struct{}),
	}}
	if public, err := url.Parse(options.PublicURL); err == nil && public.Host != "" {
		// It refuses only an origin that lacks a scheme, which no browser would send.
		_ = s.origins.AddTrustedOrigin(public.Scheme + "://" + public.Host)
	}
	s.Public().Raw("GET /assets/{name}", s.serveAsset)
	s.Limit(MaxEditorBytes).Raw("POST /editor/check", checkEditor)
	s.Public().Raw("/", func(_ http.ResponseWriter, r *Request) error {
		return fault.New(fault.NotFound, "there is no page at %.200q", r.URL.Path)
	})
	return s
}

// Public gives a Site whose routes need no sign-in.
func (s *Site) Public() *Site { return &Site{s.shared, Public, s.limit} }

// OwnerOnly gives a Site whose routes and sections are for the holder of the home folder alone.
func (s *Site) OwnerOnly() *Site { return &Site{s.shared, OwnerOnly, s.limit} }

// Limit gives a Site whose routes take bodies of up to that many bytes.
func (s *Site) Limit(bytes int64) *Site { return &Site{s.shared, s.access, bytes} }

// Routes lists all that is mounted.
func (s *Site) Routes() []Route { return slices.Clone(s.routes) }

// Section adds an entry to the top bar.
func (s *Site) Section(section Section) {
	section.access = s.access
	s.sections = append(s.sections, section)
	slices.SortStableFunc(s.sections, func(a, b Section) int { return cmp.Compare(a.Order, b.Order) })
}

// Page mounts a page under a pattern such as "GET /tests/{id}". Its handler must change nothing: it is called again
// when a form of the page fails, and over and over for a live page.
func (s *Site) Page(pattern string, handle Handler) {
	s.pages.HandleFunc(pattern, func(_ http.ResponseWriter, raw *http.Request) {
		again := raw.Context().Value(retryKey{}).(*retry)
		again.request.Request = raw
		if again.err = s.admit(again.request.Caller); again.err == nil {
			again.view, again.err = handle(again.request)
		}
	})
	s.Raw(pattern, func(w http.ResponseWriter, r *Request) error {
		if r.wantsEvents() {
			return s.stream(w, r, handle)
		}
		view, err := handle(r)
		if err != nil {
			return err
		}
		return s.show(w, r, view)
	})
}

// Form mounts what a Form component posts to. On an error, the page that the form came from is shown again, with the
// error in the form and all that was typed. An upload is in r.FormFile.
func (s *Site) Form(pattern string, handle Handler) {
	s.Raw(pattern, func(w http.ResponseWriter, r *Request) error {
		defer r.dropUploads()
		if err := r.readForm(s.limit); err != nil {
			return s.showAgain(w, r, err)
		}
		view, err := handle(r)
		if err != nil {
			return s.showAgain(w, r, err)
		}
		return s.show(w, r, view)
	})
}

// Raw mounts a handler that writes its own answer, behind the same guards. An error that it returns before it has
// written anything becomes a page. For a file, see ServeFile.
func (s *Site) Raw(pattern string, handle func(http.ResponseWriter, *Request) error) {
	s.routes = append(s.routes, Route{pattern, s.access})
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, raw *http.Request) {
		guardHeaders(w.Header())
		raw.Body = http.MaxBytesReader(w, raw.Body, s.limit)
		r := &Request{Request: raw, site: s.shared, writer: w}
		err := s.enter(r)
		switch {
		case err == nil && s.access != Public && !r.Caller.IsSignedIn():
			s.askToSignIn(w, r)
			return
		case err == nil:
			if err = s.admit(r.Caller); err == nil {
				err = handle(w, r)
			}
		}
		if err != nil {
			s.showError(w, r, err)
		}
	})
}

func (s *Site) enter(r *Request) (err error) {
	if err := s.origins.Check(r.Request); err != nil {
		return fault.New(fault.Forbidden, "this form was sent from another site, so nothing was changed")
	}
	if r.Pattern != "GET /assets/{name}" {
		r.Caller, err = s.Identify(r.Request)
	}
	return err
}

func (s *Site) admit(caller auth.Caller) error {
	switch {
	case s.access != Public && !caller.IsSignedIn():
		return fault.New(fault.Forbidden, "you are signed out")
	case s.access == OwnerOnly && !caller.IsOwner:
		return fault.New(fault.Forbidden, "this page drives the browser of the server's machine, so it is only for that machine's user, who opens it with `rote ui`")
	}
	return nil
}
