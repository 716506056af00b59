package auth

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the reverse proxies whose X-Forwarded-For is believed. With none, that header is never read.
type Proxies []netip.Prefix

// ParseProxies takes addresses, and ranges such as 10.0.0.0/8.
func ParseProxies(texts []string) (proxies Proxies, _ error) {
	for _, text := range texts {
		text = strings.TrimSpace(text)
		prefix, err := netip.ParsePrefix(text)
		if address := parseAddress(text); address.IsValid() {
			prefix, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, invalid("the proxy %.80q is neither an IP address nor a range such as 10.0.0.0/8", text)
		}
		if prefix.Bits() == 0 {
			return nil, invalid("the range %s would let every client say where it comes from; give the proxies' own addresses", text)
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}

// Address gives where a request comes from, for rate limits and the audit log. Each proxy appends its peer to
// X-Forwarded-For, so the header is read from its end, and only as far as trusted proxies wrote it: the rest is the
// client's to forge. An IPv6 address stands for its /64, all of which one machine may use.
func (p Proxies) Address(r *http.Request) string {
	address := parseAddress(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		before := parseAddress(strings.TrimSpace(hop))
		if !before.IsValid() || !slices.ContainsFunc(p, func(proxy netip.Prefix) bool { return proxy.Contains(address) }) {
			break
		}
		address = before
	}
	if address.Is6() && !address.IsLoopback() {
		return netip.PrefixFrom(address, 64).Masked().String()
	}
	return address.String()
}

// parseAddress takes one with or without a port.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(text)
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
