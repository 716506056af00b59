package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/snip"
)

// Call is an HTTP request that Rote makes itself, with the browser's cookies.
type Call struct {
	// URL may be relative to the current page.
	URL, Method string
	macro.Message
	Expect  macro.Status
	Timeout time.Duration
}

// Response tells how far a Call came. It is filled in as far as it is known when there is an error too.
type Response struct {
	// WasSent is set once a server may have had the request, and Status is 0 until the last has answered.
	WasSent bool
	Status  int
	Header  http.Header
	Content []byte
}

// transport keeps no connection, since one that the server has closed would fail a request that cannot be repeated.
var transport = &http.Transport{
	Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true, MaxResponseHeaderBytes: 1 << 20,
	DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		// A browser asks no name server about these.
		if host, port, err := net.SplitHostPort(address); err == nil && strings.HasSuffix(strings.ToLower(host), ".localhost") {
			address = net.JoinHostPort("localhost", port)
		}
		return (&net.Dialer{}).DialContext(ctx, network, address)
	},
}

// Request makes the call and follows its redirects. A status that is not expected is an error.
func (p *Page) Request(ctx context.Context, r Call) (Response, error) {
	o := p.begin(ctx, r.Timeout)
	p.NoteCheck("status "+r.Expect.Expected(), "")
	// The cookies of a login may be on their way.
	if err := o.settle(); err != nil {
		return Response{}, err
	}
	o.began = time.Now()
	x := exchange{op: o, Call: r}
	err := x.run()
	if x.Status != 0 {
		p.NoteCheck("status "+r.Expect.Expected(), fmt.Sprint("status ", x.Status))
	}
	if err == nil && !r.Expect.Accepts(x.Status) {
		said := snip.To(tidy(p.tab.secrets.hideBody(strings.ToValidUTF8(string(x.Content), "\uFFFD"))), 300)
		err = fault.New(fault.NavigationFailed, "expected status %s, but %s was answered with %d and %s", r.Expect.Expected(), &x, x.Status, cmp.Or(said, "no body"))
	}
	return x.Response, o.finish(err)
}

// exchange is a request on its way through redirects, each of which changes it.
type exchange struct {
	*op
	Call
	Response
	address      *url.URL
	isRedirected bool
}

func (x *exchange) String() string {
	return x.Method + " " + x.tab.secrets.hide(PlainURL(x.address.String()))
}

func (x *exchange) run() error {
	base := read(x.tab, func() string {
		if x.tab.main == nil || !isWeb(x.tab.main.url) {
			return ""
		}
		return x.tab.main.url
	})
	x.address, x.Headers = cmp.Or(parseLeniently(base), &url.URL{}), maps.Clone(x.Headers)
	for to, hops := x.URL, 0; hops <= macro.MaxRedirects; hops++ {
		if err := x.aim(to); err != nil {
			return err
		}
		if err := x.send(); err != nil {
			return err
		}
		status := x.Status
		if to = x.Header.Get("Location"); to == "" || status/100 != 3 || x.Expect.Names(status) {
			return nil
		}
		if status == http.StatusSeeOther && x.Method != http.MethodHead || (status <= http.StatusFound && x.Method == http.MethodPost) {
			x.Method, x.Body = http.MethodGet, nil
			delete(x.Headers, "Content-Type")
		}
		x.Status, x.isRedirected = 0, true
	}
	return fault.New(fault.LimitExceeded, "%s still redirects after %d redirects, which is the limit", x, macro.MaxRedirects)
}

// parseLeniently takes the spaces and the letters that a browser would escape in a query. It gives nil for no URL.
func parseLeniently(address string) *url.URL {
	address, _, _ = strings.Cut(strings.TrimSpace(address), "#")
	path, query, _ := strings.Cut(address, "?")
	parsed, err := url.Parse(path)
	if err != nil {
		return nil
	}
	var escaped strings.Builder
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' || c == '"' || c == '<' || c == '>' {
			fmt.Fprintf(&escaped, "%%%02X", c)
		} else {
			escaped.WriteByte(c)
		}
	}
	parsed.RawQuery = escaped.String()
	return parsed
}

// originOfURL spells an origin as a browser does.
func originOfURL(address *url.URL) string {
	own := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), own)
}

func (x *exchange) aim(to string) error {
	next := parseLeniently(to)
	if next == nil {
		return fault.New(fault.InvalidArgument, "%q is not a URL", x.tab.secrets.hide(PlainURL(to)))
	}
	if next = x.address.ResolveReference(next); next.Scheme == "" {
		return fault.New(fault.InvalidArgument, "%q is relative, but no page is open; navigate first, or give a whole URL", PlainURL(to))
	}
	if next.Host == "" || (next.Scheme != "http" && next.Scheme != "https") {
		return fault.New(fault.RestrictedPage, "Rote requests only http and https addresses, not %q", x.tab.secrets.hide(PlainURL(next.String())))
	}
	if x.isRedirected && originOfURL(next) != originOfURL(x.address) {
		delete(x.Headers, "Authorization")
		delete(x.Headers, "Cookie")
	}
	x.address = next
	if len(next.String()) > MaxURLBytes {
		return fault.New(fault.LimitExceeded, "the URL is longer than %d bytes", MaxURLBytes)
	}
	// The host as the request will go to it, whatever else a browser might read into the address.
	return x.CheckURL(originOfURL(next) + next.EscapedPath())
}

// build makes the request for the current hop, whose origin decides which secrets it may hold.
func (x *exchange) build(ctx context.Context) (*http.Request, error) {
	origin := originOfURL(x.address)
	var body strings.Builder
	for _, piece := range x.Body {
		text := piece.Text
		if piece.Secret != "" {
			value, err := x.unsealForCall(macro.Sealed{piece}, origin)
			if err != nil {
				return nil, err
			}
			text = x.Escape(value)
		}
		body.WriteString(text)
	}
	request, err := http.NewRequestWithContext(ctx, x.Method, x.address.String(), strings.NewReader(body.String()))
	if err != nil {
		return nil, fault.New(fault.InvalidArgument, "%s cannot be sent: %v", x, errors.Unwrap(err))
	}
	request.Header.Set("Accept", "application/json, */*;q=0.8")
	request.Header.Set("User-Agent", "Rote")
	if user := x.address.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	for name, sealed := range x.Headers {
		value, err := x.unsealForCall(sealed, origin)
		if x.isRedirected && fault.Is(err, fault.Forbidden) {
			delete(x.Headers, name)
			x.warn(fmt.Sprintf("the header %s holds a secret, so it did not follow the redirect to %s", name, origin))
			continue
		}
		if err = cmp.Or(err, macro.CheckHeader(name, value)); err != nil {
			return nil, err
		}
		request.Header.Set(name, value)
	}
	return request, x.addCookies(request)
}

func (x *exchange) unsealForCall(text macro.Sealed, origin string) (string, error) {
	if !text.HasSecret() {
		return text.Plain(), nil
	}
	value, err := x.Unseal(text, origin)
	if fault.Is(err, fault.Forbidden) {
		err = fault.New(fault.Forbidden, "%s was not sent: it holds %s, which is not for %s. If that site is the right one, the user can add it to the secret's origins", x, namesOfSecrets(text), origin)
	}
	return value, err
}

func namesOfSecrets(text macro.Sealed) string {
	var names []string
	for _, piece := range text {
		if piece.Secret != "" {
			names = append(names, "the secret "+piece.Secret)
		}
	}
	return strings.Join(names, " and ")
}

// send makes one hop, and keeps its answer and its cookies.
func (x *exchange) send() error {
	timed, cancel := context.WithCancelCause(x.ctx)
	defer cancel(nil)
	request, err := x.build(timed)
	if err != nil {
		return err
	}
	defer time.AfterFunc(x.left(), func() { cancel(context.DeadlineExceeded) }).Stop()
	var isConnected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { isConnected.Store(true) }}
	answer, err := transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(timed, trace)))
	if x.WasSent = x.WasSent || isConnected.Load(); err != nil {
		return x.failure(timed, err)
	}
	defer answer.Body.Close()
	if err := x.keepCookies(x.address, answer.Cookies()); err != nil {
		return err
	}
	body, err := io.ReadAll(io.LimitReader(answer.Body, macro.MaxResponseBytes+1))
	if err != nil {
		return x.failure(timed, err)
	}
	if x.Status, x.Header = answer.StatusCode, answer.Header; len(body) > macro.MaxResponseBytes {
		return fault.New(fault.LimitExceeded, "%s was answered with status %d, and with more than the limit of %d bytes", x, x.Status, macro.MaxResponseBytes)
	}
	x.Content = body
	return nil
}

func (x *exchange) failure(timed context.Context, err error) error {
	switch {
	case x.ctx.Err() != nil:
		return context.Cause(x.ctx)
	case timed.Err() != nil:
		return fault.New(fault.Timeout, "%s has had no whole answer in %s. Check the site, or raise the timeout", x, x.timeout)
	case x.WasSent:
		return fault.New(fault.NavigationFailed, "%s got no answer: %v", x, err)
	}
	return fault.New(fault.NavigationFailed, "%s could not be sent: %v. Check the address, and that the site is up", x, err)
}
