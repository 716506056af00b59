package page

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/publicsuffix"

	"rote/internal/cdp"
)

// This file shares the browser's cookies with a request that Rote makes itself.

func (o *op) addCookies(request *http.Request) error {
	jar, err := await(o, cdp.Send(o.tab.session, network.GetCookies, network.GetCookiesParams{URLs: []string{request.URL.String()}}))
	if err != nil {
		return err
	}
	pairs := request.Header.Values("Cookie")
	for _, cookie := range jar.Cookies {
		// Not through http.Cookie, which would drop bytes that a browser sends.
		if _, err := request.Cookie(cookie.Name); err != nil {
			pairs = append(pairs, strings.TrimPrefix(cookie.Name+"="+cookie.Value, "="))
		}
	}
	if len(pairs) > 0 {
		request.Header.Set("Cookie", strings.Join(pairs, "; "))
	}
	return nil
}

var sameSites = map[http.SameSite]network.CookieSameSite{
	http.SameSiteLaxMode: network.CookieSameSiteLax, http.SameSiteStrictMode: network.CookieSameSiteStrict, http.SameSiteNoneMode: network.CookieSameSiteNone,
}

func (o *op) keepCookies(from *url.URL, cookies []*http.Cookie) error {
	for _, cookie := range cookies {
		domain, isOwn := cookieDomain(from.Hostname(), cookie.Domain)
		if !isOwn {
			continue
		}
		params := network.SetCookieParams{
			Name: cookie.Name, Value: cookie.Value, URL: originOfURL(from), Domain: domain, Path: cookie.Path,
			Secure: &cookie.Secure, HTTPOnly: &cookie.HttpOnly, SameSite: sameSites[cookie.SameSite],
		}
		if cookie.Quoted {
			params.Value = `"` + cookie.Value + `"`
		}
		if path := from.EscapedPath(); !strings.HasPrefix(cookie.Path, "/") {
			params.Path = cmp.Or(path[:max(0, strings.LastIndex(path, "/"))], "/")
		}
		if cookie.MaxAge != 0 {
			cookie.Expires = time.Now().Add(time.Duration(min(cookie.MaxAge, 1<<30)) * time.Second)
		}
		if !cookie.Expires.IsZero() {
			// To Chrome, a time before 1970 means a cookie that lasts for the session.
			params.Expires = proto.TimeSinceEpoch(max(1, cookie.Expires.Unix()))
		}
		// Chrome refuses a cookie here where it would pass over it in an answer.
		if _, err := await(o, cdp.Send(o.tab.session, network.SetCookie, params)); err != nil && !isSetback(err) {
			return err
		}
	}
	return nil
}

// cookieDomain judges a cookie's Domain, since the debugger may set a cookie for any. It gives "" for the host alone.
func cookieDomain(host, given string) (domain string, isOwn bool) {
	host, given = strings.ToLower(host), strings.ToLower(strings.TrimPrefix(given, "."))
	if suffix, _ := publicsuffix.PublicSuffix(given); given == "" || given == suffix || net.ParseIP(host) != nil {
		return "", given == "" || given == host
	}
	return "." + given, host == given || strings.HasSuffix(host, "."+given)
}
