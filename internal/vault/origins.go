package vault

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"rote/internal/fault"
	"rote/internal/origin"
)

// ParseOrigins gives the origins of some URLs or patterns. One with no scheme is https.
func ParseOrigins(texts []string) ([]string, error) {
	switch {
	case len(texts) == 0:
		return nil, fault.New(fault.InvalidArgument, "a secret needs the site that it may be typed into, as in --origin https://crm.example")
	case len(texts) > MaxOrigins:
		return nil, fault.New(fault.LimitExceeded, "a secret may have at most %d origins", MaxOrigins)
	}
	var origins []string
	for _, text := range texts {
		scheme, host, hasScheme := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "://")
		if !hasScheme {
			scheme, host = "https", scheme
		}
		// People paste the address of the login page.
		if end := strings.IndexAny(host, "/?#"); end >= 0 {
			host = host[:end]
		}
		one := scheme + "://" + host
		if _, err := origin.Parse([]string{one}); err != nil {
			return nil, fault.New(fault.InvalidArgument, "--origin: %.200q is not an origin such as https://crm.example, https://*.crm.example or http://localhost:8080", text)
		}
		name, _, _ := strings.Cut(host, ":")
		if domain, isWild := strings.CutPrefix(strings.TrimSuffix(name, "."), "*."); isWild && domain != "localhost" {
			if suffix, _ := publicsuffix.PublicSuffix(domain); suffix == domain {
				return nil, fault.New(fault.InvalidArgument, "--origin: anyone can have a site under %s; name your own", domain)
			}
		}
		if !slices.Contains(origins, one) {
			origins = append(origins, one)
		}
	}
	return origins, nil
}
