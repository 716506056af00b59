package oauth

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Limits of a client's registration.
const (
	MaxRedirectURIs = 10
	MaxURIBytes     = 2000
)

// noAppsOwn are the schemes that a browser acts on itself, or that send the code over a network or to a stranger's program.
var noAppsOwn = []string{
	"about", "blob", "chrome", "chrome-extension", "content", "data", "devtools", "edge", "file", "filesystem", "ftp", "ftps",
	"gopher", "intent", "jar", "javascript", "ldap", "mailto", "microsoft-edge", "moz-extension", "nfs", "resource", "search-ms",
	"sftp", "smb", "sms", "ssh", "tel", "telnet", "vbscript", "view-source", "ws", "wss",
}

// checkRedirect takes https, http on loopback, and a native app's own scheme (RFC 8252).
func checkRedirect(uri string) error {
	u, err := url.Parse(uri)
	switch {
	case len(uri) > MaxURIBytes:
		return errors.New("is too long")
	// A browser reads a backslash as a slash, and a host in another script can pass for a known one.
	case strings.ContainsFunc(uri, func(r rune) bool { return r <= ' ' || r > '~' || r == '\\' }):
		return errors.New("must be ASCII, with no space or backslash")
	case err != nil || u.Scheme == "" || !strings.HasPrefix(uri, u.Scheme+":"):
		return errors.New("must be an absolute URI, with its scheme in lower case")
	case strings.Contains(uri, "#") || u.User != nil:
		return errors.New("may have no fragment and no user")
	case slices.ContainsFunc([]string{"code", "state", "iss", "error"}, u.Query().Has):
		return errors.New("may not have a parameter of the response in its query")
	case u.Scheme == "https" && (u.Hostname() == "" || strings.ContainsFunc(u.Host, func(r rune) bool { return r == '*' || r > '~' })):
		return errors.New("must name one host")
	case u.Scheme == "http" && !isLoopback(u):
		return errors.New("must use https, as its host is not localhost, 127.0.0.1 or [::1]")
	case slices.Contains(noAppsOwn, u.Scheme) || strings.HasPrefix(u.Scheme, "ms-"):
		return errors.New("has a scheme that is not an application's own")
	}
	return nil
}

func isLoopback(u *url.URL) bool {
	address, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "http" && (u.Hostname() == "localhost" || address.IsLoopback())
}

// isRegistered compares letter by letter, but for the port on loopback, which a program learns only when it listens.
// op.ValidateAuthReqRedirectURI would also let the scheme, the host and the fragment differ there.
func isRegistered(registered []string, uri string) bool {
	return checkRedirect(uri) == nil && slices.ContainsFunc(registered, func(known string) bool { return anyPort(known) == anyPort(uri) })
}

func anyPort(uri string) string {
	if u, err := url.Parse(uri); err == nil && isLoopback(u) {
		return strings.Replace(uri, u.Host, strings.TrimSuffix(u.Host, ":"+u.Port()), 1)
	}
	return uri
}
