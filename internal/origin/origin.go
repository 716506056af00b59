// Package origin holds the origins that --allow-origin lets a browser reach.
package origin

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/idna"

	"rote/internal/fault"
)

// List is a set of patterns. A nil List allows everything.
type List struct{ patterns []pattern }

type pattern struct {
	// scheme is empty for both http and https.
	scheme string
	// host may begin with "*.", which stands for one or more labels.
	host string
	// port is empty for the scheme's own, and "*" for any.
	port string
}

var (
	patternForm  = regexp.MustCompile(`^(?:(https?)://)?(\*\.)?([^\s/:*@?#\\\[\],;]+|\[[0-9a-f:.]+\])(?::(\*|\d{1,5}))?/?$`)
	defaultPorts = map[string]string{"http": "80", "https": "443"}
	webSchemes   = map[string]string{"http": "http", "https": "https", "ws": "http", "wss": "https"}
)

// Parse gives nil for no patterns.
func Parse(texts []string) (*List, error) {
	if len(texts) == 0 {
		return nil, nil
	}
	list := &List{}
	for _, text := range texts {
		parts := patternForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
		if parts == nil {
			return nil, fault.New(fault.InvalidArgument,
				"--allow-origin: %q is not an origin such as https://shop.example, https://*.shop.example or http://localhost:*; give one for each flag, with no path", text)
		}
		list.patterns = append(list.patterns, pattern{parts[1], parts[2] + plainHost(parts[3]), parts[4]})
	}
	return list, nil
}

// plainHost spells a host as a browser does.
func plainHost(host string) string {
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.Trim(strings.ToLower(host), "[]"), ".")
}

// Allows reports whether an http, https, ws or wss address is on the list.
func (l *List) Allows(address string) bool {
	if l == nil {
		return true
	}
	// Only the origin is parsed: a browser takes paths that net/url refuses.
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		rest = rest[:end]
	}
	parsed, err := url.Parse("//" + rest)
	scheme = webSchemes[strings.ToLower(scheme)]
	if err != nil || scheme == "" {
		return false
	}
	host, port := plainHost(parsed.Hostname()), cmp.Or(parsed.Port(), defaultPorts[scheme])
	return slices.ContainsFunc(l.patterns, func(p pattern) bool {
		suffix, isWild := strings.CutPrefix(p.host, "*")
		return (p.scheme == "" || p.scheme == scheme) &&
			(host == p.host || (isWild && strings.HasSuffix(host, suffix))) &&
			(p.port == "*" || cmp.Or(p.port, defaultPorts[scheme]) == port)
	})
}

// Sockets gives the WebSocket addresses on the list, in the syntax of the web's URLPattern.
func (l *List) Sockets() (patterns []string) {
	for _, p := range l.patterns {
		host := p.host
		if strings.Contains(host, ":") {
			host = "[" + strings.ReplaceAll(host, ":", `\:`) + "]"
		}
		if p.port != "" {
			host += ":" + p.port
		}
		for _, scheme := range []string{"ws", "wss"} {
			if p.scheme == "" || p.scheme == webSchemes[scheme] {
				patterns = append(patterns, scheme+"://"+host+"/*")
			}
		}
	}
	return patterns
}

// Refusal is the error for an address that is not on the list.
func Refusal(address string) error {
	return fault.New(fault.RestrictedPage, "%s is not among the origins that --allow-origin permits; ask the user to add it if it is needed", address)
}
