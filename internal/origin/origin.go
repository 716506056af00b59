// Package origin holds the origins that --allow-origin lets a browser reach.
package origin

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"rote/internal/fault"
	"rote/internal/lazy"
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
	patternForm   = lazy.Regexp(`(?i)^(?:(https?)://)?(\*\.)?([^\s/:*@?#\\\[\],;]+|\[[0-9a-f:.]+\])(?::(\*|\d{1,5}))?/?$`)
	authorityForm = lazy.Regexp(`^(?:.*@)?([^:\[\]]+|\[[^\]]+\])(?::(\d*))?$`)
	nameForm      = lazy.Regexp(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	// browserNames takes underscores and hyphens anywhere, as browsers do.
	browserNames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))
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
		p, ok := parsePattern(strings.TrimSpace(text))
		if !ok {
			return nil, fault.New(fault.InvalidArgument,
				"--allow-origin: %q is not an origin such as https://shop.example, https://*.shop.example or http://localhost:*; give one for each flag, with no path", text)
		}
		list.patterns = append(list.patterns, p)
	}
	return list, nil
}

func parsePattern(text string) (pattern, bool) {
	parts := patternForm().FindStringSubmatch(text)
	if parts == nil {
		return pattern{}, false
	}
	host, isHost := plainHost(parts[3])
	port, isPort := plainPort(parts[4])
	return pattern{strings.ToLower(parts[1]), parts[2] + host, port}, isHost && isPort && (parts[2] == "" || !isNumeric(host))
}

// plainHost spells a host as a browser does, and reports whether it is one.
func plainHost(host string) (string, bool) {
	if strings.HasPrefix(host, "[") {
		address, err := netip.ParseAddr(strings.Trim(host, "[]"))
		return address.String(), err == nil && address.Is6()
	}
	var err error
	if utf8.RuneCountInString(host) != len(host) {
		host, err = browserNames.ToASCII(host)
	}
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	return host, err == nil && nameForm().MatchString(host)
}

// isNumeric reports whether a host is an IP address or the end of one, which has no subdomains.
func isNumeric(host string) bool {
	return strings.Contains(host, ":") || strings.Trim(host[strings.LastIndex(host, ".")+1:], "0123456789") == ""
}

func plainPort(port string) (string, bool) {
	if port == "" || port == "*" {
		return port, true
	}
	number, err := strconv.ParseUint(port, 10, 16)
	return strconv.FormatUint(number, 10), err == nil
}

// Allows reports whether an http, https, ws or wss address is on the list.
func (l *List) Allows(address string) bool {
	if l == nil {
		return true
	}
	// Only the origin is parsed: a browser takes paths and passwords that net/url refuses.
	scheme, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, `/?#\`); end >= 0 {
		rest = rest[:end]
	}
	parts := authorityForm().FindStringSubmatch(rest)
	scheme = webSchemes[strings.ToLower(scheme)]
	if parts == nil || scheme == "" {
		return false
	}
	host, isHost := plainHost(parts[1])
	port, isPort := plainPort(cmp.Or(parts[2], defaultPorts[scheme]))
	return isHost && isPort && slices.ContainsFunc(l.patterns, func(p pattern) bool {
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
