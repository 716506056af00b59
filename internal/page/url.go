package page

import (
	"net/url"
	"strings"

	"rote/internal/fault"
	"rote/internal/snip"
)

const (
	blankURL = "about:blank"
	// MaxURLBytes is Chrome's own limit on an address.
	MaxURLBytes = 2 << 20
)

// isWeb judges an address as Chrome spells it.
func isWeb(address string) bool {
	return strings.HasPrefix(address, "http://") || strings.HasPrefix(address, "https://")
}

// CheckURL gives the address to open, or refuses it. Only what plainly begins with http:// or https:// passes,
// so no spelling that Chrome would read as another scheme can.
func CheckURL(address string) (string, error) {
	address = strings.TrimSpace(address)
	if len(address) > MaxURLBytes {
		return "", fault.New(fault.LimitExceeded, "the URL has %d bytes, and the limit is %d", len(address), MaxURLBytes)
	}
	if lower := strings.ToLower(address); isWeb(lower) || lower == blankURL {
		return address, nil
	}
	scheme, rest, found := strings.Cut(address, ":")
	isPort := rest != "" && rest[0] >= '0' && rest[0] <= '9'
	if !found || isPort || strings.ContainsAny(scheme, "/?#") || strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https") {
		return "", fault.New(fault.InvalidArgument, "%q is not a whole URL; begin it with https:// or http://", snip.To(address, 100))
	}
	return "", fault.New(fault.RestrictedPage, "Rote opens only http and https pages, not %q", snip.To(scheme, 40)+":")
}

// PlainURL leaves out the parts of an address that may hold a secret.
func PlainURL(address string) string {
	address, _, _ = strings.Cut(address, "#")
	address, _, _ = strings.Cut(address, "?")
	return snip.To(urlCredentials.ReplaceAllString(address, "$1"), 200)
}

// unescaped gives an address as people read it.
func unescaped(address string) string {
	if plain, err := url.PathUnescape(address); err == nil {
		return plain
	}
	return address
}
