package macro

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"rote/internal/lazy"
	"rote/internal/plainjson"
)

// This file holds what request and mock steps share: methods, statuses, headers and addresses.

// Status is options.status as it was written.
type Status string

// Broken is the status of a mock that breaks the connection.
const Broken Status = "fail"

var (
	oneStatus      = lazy.Regexp(`^[2-5][0-9][0-9]$`)
	expectedStatus = lazy.Regexp(`^(any|[2-5]([0-9][0-9]|xx)(\s*,\s*[2-5]([0-9][0-9]|xx))*)$`)

	methods = []string{http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	// ownHeaders say where a message goes and where it ends, which is for its sender to say.
	ownHeaders = []string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade"}
)

// MarshalJSON writes a single status as the number that it is.
func (s Status) MarshalJSON() ([]byte, error) {
	if oneStatus().MatchString(string(s)) {
		return []byte(s), nil
	}
	return plainjson.Marshal(string(s))
}

// UnmarshalJSON reads a number or text.
func (s *Status) UnmarshalJSON(data []byte) error {
	text, ok := node{raw: data}.scalar()
	if *s = Status(text); !ok {
		return invalid("a status must be a number or text")
	}
	return nil
}

// Expected gives what a request with this option expects.
func (s Status) Expected() string {
	if s == "" {
		return "2xx"
	}
	return string(s)
}

// Names reports whether a request expects the code by its number or its class.
func (s Status) Names(code int) bool {
	digits := strconv.Itoa(code)
	return strings.Contains(s.Expected(), digits) || strings.Contains(s.Expected(), digits[:1]+"xx")
}

// Accepts reports whether a request may end with the code.
func (s Status) Accepts(code int) bool { return s == "any" || s.Names(code) }

// Code gives the status that a mock answers with.
func (s Status) Code() int {
	if code, err := strconv.Atoi(string(s)); err == nil {
		return code
	}
	return http.StatusOK
}

// IsSafeMethod reports whether a method is one that stores nothing.
func IsSafeMethod(method string) bool { return slices.Contains(methods[:3], method) }

// Method gives the method of a request or a mock, in capitals. It is "" for a mock that answers any.
func (s Step) Method() string {
	switch {
	case s.Options.Method != "" || s.Type != Request:
		return strings.ToUpper(s.Options.Method)
	case s.Options.Body != nil:
		return http.MethodPost
	default:
		return http.MethodGet
	}
}

func (r *reader) headers(n node, path string) (headers map[string]string) {
	if !r.is(jsonObject, n, path) {
		return nil
	}
	seen := map[string]bool{}
	for name, value := range n.children() {
		switch key := strings.ToLower(name); {
		case len(headers) == MaxHeaders:
			r.report(tooMuch("%s has more than the limit of %d entries", path, MaxHeaders))
			return nil
		case seen[key]:
			r.report(invalid("%s has %s twice", path, quote(name)))
		default:
			seen[key] = true
		}
		if headers == nil {
			headers = map[string]string{}
		}
		headers[name] = r.scalar(value, path+"."+cut(name))
	}
	return headers
}

func (s Step) checkHTTP(report func(error)) {
	if s.Type != Request && s.Type != Mock {
		return
	}
	o, method := s.Options, s.Method()
	switch {
	case method != "" && !slices.Contains(methods, method):
		report(invalid("options.method cannot be %s%s", quote(o.Method), suggest(o.Method, methods)))
	case s.Type == Request && o.Body != nil && (method == http.MethodGet || method == http.MethodHead):
		report(invalid("a %s request has no body; put the values into the URL, or set options.method", method))
	}
	switch {
	case o.Status == "":
	case s.Type == Request && !expectedStatus().MatchString(string(o.Status)):
		report(invalid(`options.status must be a status from 200 to 599, a class such as "4xx", several such as "200,404", or "any"; not %s`, quote(string(o.Status))))
	case s.Type == Mock && o.Status != Broken && !oneStatus().MatchString(string(o.Status)):
		report(invalid("options.status must be a status from 200 to 599, or %q; not %s", Broken, quote(string(o.Status))))
	}
	for _, name := range slices.Sorted(maps.Keys(o.Headers)) {
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			report(invalid("%s cannot be the name of a header", quote(name)))
		case slices.Contains(ownHeaders, http.CanonicalHeaderKey(name)):
			report(invalid("Rote sets the header %s itself; leave it out", name))
		default:
			report(CheckHeader(name, o.Headers[name]))
		}
	}
	if _, isList := o.Body.([]any); isList && o.encoding() == asForm {
		report(invalid("the body of a form must be an object or text, not a list"))
	}
}

// CheckHeader judges a header's value, and does not repeat it.
func CheckHeader(name, value string) error {
	switch {
	case len(value) > MaxHeaderBytes:
		return tooMuch("the header %s is longer than %d bytes", cut(name), MaxHeaderBytes)
	case !httpguts.ValidHeaderFieldValue(value):
		return invalid("the header %s holds a line break or another control character", cut(name))
	}
	return nil
}

// httpTemplates lists the headers' values and the texts in the body.
func (o Options) httpTemplates() (all []string) {
	for _, name := range slices.Sorted(maps.Keys(o.Headers)) {
		all = append(all, o.Headers[name])
	}
	mapTexts(o.Body, func(text string) string {
		all = append(all, text)
		return text
	})
	return all
}

// RewriteHTTP passes each template in the headers and the body through change. It leaves the old ones as they are.
func (o *Options) RewriteHTTP(change func(string) string) {
	o.Headers, o.Body = maps.Clone(o.Headers), mapTexts(o.Body, change)
	for _, name := range slices.Sorted(maps.Keys(o.Headers)) {
		o.Headers[name] = change(o.Headers[name])
	}
}

func mapTexts(value any, change func(string) string) any {
	switch value := value.(type) {
	case string:
		return change(value)
	case []any:
		return each(value, func(item any) any { return mapTexts(item, change) })
	case map[string]any:
		changed := make(map[string]any, len(value))
		for _, name := range slices.Sorted(maps.Keys(value)) {
			changed[name] = mapTexts(value[name], change)
		}
		return changed
	default:
		return value
	}
}

func checkRequestURL(value string) error {
	path, _, _ := strings.Cut(strings.TrimSpace(value), "?")
	if parsed, err := url.Parse(path); err != nil || parsed.Scheme != "" {
		return checkWebURL(path)
	}
	return nil
}

// A variable's own stars and question marks are swapped for these, which no URL holds, until the pattern is built.
const ownStar, ownMark = "\x00", "\x01"

type mockWriter struct{ plainWriter }

func (w *mockWriter) data(value string, from *expression) error {
	if blank(value) {
		return invalid("is blank, so the mock would answer other requests than were meant")
	}
	return w.plainWriter.data(strings.NewReplacer("*", ownStar, "?", ownMark).Replace(value), from)
}

// URLPattern says which requests a mock answers.
type URLPattern struct {
	source   string
	form     *regexp.Regexp
	hasQuery bool
}

func (p URLPattern) String() string { return p.source }

// Matches takes an address as a browser spells it.
func (p URLPattern) Matches(address string) bool {
	if address, _, _ = strings.Cut(address, "#"); !p.hasQuery {
		address, _, _ = strings.Cut(address, "?")
	}
	plain, err := url.PathUnescape(address)
	return p.form.MatchString(address) || (err == nil && p.form.MatchString(plain))
}

// FillURLPattern fills the value of a mock step. A variable stands for exactly its text.
func (s Scope) FillURLPattern(template string) (URLPattern, error) {
	t, err := parseTemplate(strings.TrimSpace(template))
	if err != nil {
		return URLPattern{}, err
	}
	var out mockWriter
	if err := s.expand(t, &out); err != nil {
		return URLPattern{}, err
	}
	return parseURLPattern(out.String())
}

func checkMockPattern(value string) error { return checkBy(parseURLPattern)(strings.TrimSpace(value)) }

var patternOrigin = lazy.Regexp(`(?i)^(https?|\*)://([^/?]+)(.*)$`)

func parseURLPattern(pattern string) (URLPattern, error) {
	if len(pattern) > MaxPatternBytes {
		return URLPattern{}, tooMuch("the pattern is longer than %d bytes", MaxPatternBytes)
	}
	stars := func(text, with string) string {
		return strings.NewReplacer(`\*`, with, ownStar, `\*`, ownMark, `\?`).Replace(regexp.QuoteMeta(text))
	}
	p := URLPattern{source: strings.NewReplacer(ownStar, "*", ownMark, "?").Replace(pattern), hasQuery: strings.Contains(pattern, "?")}
	var form string
	switch parts := patternOrigin().FindStringSubmatch(pattern); {
	case parts != nil:
		scheme, host, path := strings.ToLower(parts[1]), parts[2], parts[3]
		// A browser leaves a scheme's own port out.
		host = strings.TrimSuffix(host, map[string]string{"http": ":80", "https": ":443"}[scheme])
		if path == "" && strings.HasSuffix(host, "*") {
			path = "*"
		}
		form = "(?i:" + stars(scheme, "https?") + "://" + stars(host, "[^/?@]*") + ")/" + stars(strings.TrimPrefix(path, "/"), ".*")
	case strings.HasPrefix(pattern, "/") && !strings.HasPrefix(pattern, "//"):
		form = "https?://[^/]*" + stars(pattern, ".*")
	case strings.HasPrefix(pattern, "*"):
		form = stars(pattern, ".*")
	default:
		return URLPattern{}, invalid(`%s must begin with "/", "*", "http://" or "https://", as in "/api/leads/*"`, quote(p.source))
	}
	var err error
	if p.form, err = regexp.Compile("^" + form + "$"); err != nil {
		return URLPattern{}, invalid("%s cannot be a pattern: %v", quote(p.source), err)
	}
	return p, nil
}
