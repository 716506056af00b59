package ui

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"rote/internal/auth"
	"rote/internal/fault"
)

// Request is a request with its caller.
type Request struct {
	*http.Request
	Caller auth.Caller

	site   *shared
	writer http.ResponseWriter
	// failure is set while a page is shown again for a form that has failed.
	failure *failure
}

type requestKey struct{}

// Current gives a template the request that it is rendered for.
func Current(ctx context.Context) *Request {
	if r, ok := ctx.Value(requestKey{}).(*Request); ok {
		return r
	}
	return &Request{Request: &http.Request{URL: &url.URL{}}}
}

func (r *Request) rendering() context.Context { return context.WithValue(r.Context(), requestKey{}, r) }

// SetCookie adds a cookie to the answer.
func (r *Request) SetCookie(cookie *http.Cookie) { http.SetCookie(r.writer, cookie) }

// SetHeader sets a header of the answer.
func (r *Request) SetHeader(name, value string) { r.writer.Header().Set(name, value) }

// Query gives a parameter of the address, without white space around it.
func (r *Request) Query(name string) string { return strings.TrimSpace(r.URL.Query().Get(name)) }

// Text gives a field of the form as it was typed, but with line ends of one character.
func (r *Request) Text(name string) string {
	return strings.ReplaceAll(r.PostForm.Get(name), "\r\n", "\n")
}

// Field is Text without white space around it.
func (r *Request) Field(name string) string { return strings.TrimSpace(r.Text(name)) }

// Checked reports whether a checkbox of the form was ticked.
func (r *Request) Checked(name string) bool { return r.PostForm.Get(name) != "" }

// Int gives a whole number from the form or the address, and 0 if there is none.
func (r *Request) Int(name string) (int, error) {
	text := r.Field(name)
	if text == "" {
		text = r.Query(name)
	}
	if text == "" {
		return 0, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil {
		return 0, fault.New(fault.InvalidArgument, "%s must be a whole number, not %.40q", name, text)
	}
	return number, nil
}

// Failure gives the error of the form for which this page is shown again, and what that form sent; else nil and nil.
func (r *Request) Failure() (*fault.Error, url.Values) {
	if r.failure == nil {
		return nil, nil
	}
	return r.failure.err, r.failure.sent
}

// With gives this page's address with other parameters, as pairs of name and value. An empty value removes one.
func (r *Request) With(pairs ...string) string {
	return withQuery(r.URL.EscapedPath(), r.URL.Query(), pairs)
}

// Back gives the address of the page that a form came from.
func (r *Request) Back() string {
	if page := r.PostForm.Get(pageField); page != "" {
		return LocalPath(page)
	}
	if from, err := url.Parse(r.Referer()); err == nil {
		return LocalPath(from.RequestURI())
	}
	return "/"
}

// Path joins segments into a path, each of them escaped: Path("tests", id, "edit").
func Path(segments ...string) string {
	var path strings.Builder
	for _, segment := range segments {
		path.WriteString("/" + url.PathEscape(segment))
	}
	return path.String()
}

// WithQuery adds parameters to a path, as pairs of name and value. It leaves out those that are empty.
func WithQuery(path string, pairs ...string) string { return withQuery(path, url.Values{}, pairs) }

func withQuery(path string, query url.Values, pairs []string) string {
	for i := 0; i+1 < len(pairs); i += 2 {
		if query.Del(pairs[i]); pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// LocalPath gives an address that a request has named if it is one of this site, and else "/".
func LocalPath(address string) string {
	parsed, err := url.Parse(address)
	// http.Redirect resolves dots even in a fragment, and so makes "/\host" of "/#/../\host".
	if err != nil || strings.Contains(parsed.Fragment, `\`) || !strings.HasPrefix(address, "/") || strings.HasPrefix(parsed.Path, "//") || parsed.Host != "" || strings.Contains(parsed.Path, `\`) {
		return "/"
	}
	return address
}

// uploadInMemory is how much of an upload is held before it goes to a temporary file.
const uploadInMemory = 4 << 20

func (r *Request) readForm(limit int64) error {
	var err error
	if r.ContentLength <= limit {
		// ParseMultipartForm would drop the error of a form that is not multipart.
		if err = r.ParseForm(); err == nil {
			err = r.ParseMultipartForm(uploadInMemory)
		}
	}
	if _, isLarge := errors.AsType[*http.MaxBytesError](err); isLarge || r.ContentLength > limit {
		return fault.New(fault.LimitExceeded, "the form is over the limit of %s, so nothing was changed", Bytes(limit))
	}
	if err != nil && !errors.Is(err, http.ErrNotMultipart) {
		return fault.New(fault.InvalidArgument, "the form cannot be read: %v", err)
	}
	return nil
}

func (r *Request) dropUploads() {
	if r.MultipartForm != nil {
		_ = r.MultipartForm.RemoveAll()
	}
}
