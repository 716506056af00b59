package origin

import (
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
)

func TestAllows(t *testing.T) {
	for _, c := range []struct{ pattern, allowed, refused string }{
		{
			"https://shop.example",
			`https://shop.example HTTPS://Shop.Example:443/a%zz https://shop.example./ wss://shop.example/live https://a:p^%@b@shop.example/ https://shop.example:/ https://shop.example?@evil.test`,
			`http://shop.example ws://shop.example https://shop.example:8443 https://shop.example.evil.test https://evilshop.example https://a.shop.example
			https://shop.example@evil.test https://shop.example:443@evil.test https://evil.test\@shop.example https://evil.test#@shop.example https://evil.test/shop.example
			https://ѕhop.example https:///shop.example ftp://shop.example blob:https://shop.example/1 shop.example https://`,
		},
		{"Shop.Example/", "http://shop.example https://shop.example http://shop.example:80", "http://shop.example:443 https://shop.example:80"},
		{"*.shop.example", "https://a.shop.example http://a_b.c.shop.example http://r3---x.shop.example", "https://shop.example https://evilshop.example https://.shop.example https://a.shop.example.evil.test"},
		{"*.info.example", "https://a.INFO.example", "https://a_b.İnfo.example"},
		{"http://localhost:*", "http://localhost http://localhost:3000", "https://localhost:3000 http://localhost.evil.test:3000 http://localhost:99999"},
		{"localhost:080", "http://localhost https://localhost:80", "https://localhost"},
		{"http://[0:0:0:0:0:0:0:1]:8080", "http://[::1]:8080/", "http://[::1] http://[::2]:8080"},
		{"https://Bücher.example", "https://xn--bcher-kva.example https://bücher.example", "https://bucher.example"},
	} {
		list, err := Parse([]string{c.pattern})
		if err != nil {
			t.Fatal(err)
		}
		for want, addresses := range map[bool]string{true: c.allowed, false: c.refused} {
			for address := range strings.FieldsSeq(addresses) {
				if list.Allows(address) != want {
					t.Errorf("%s allows %s: want %v", c.pattern, address, want)
				}
			}
		}
	}
}

func TestBadPatterns(t *testing.T) {
	for _, text := range []string{"", "*", ".", "*..", "a..b", "a.*.b", "*shop.example", "ftp://a", "https://a/path", "a,b", "u@a", "a:70000", "*.0.0.1", "*.[::1]", "[:]", "(a|b).example"} {
		if _, err := Parse([]string{"shop.example", text}); !fault.Is(err, fault.InvalidArgument) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestNoPatternsAllowEverything(t *testing.T) {
	if list, err := Parse(nil); err != nil || !list.Allows("https://any.example") {
		t.Errorf("got %v, %v", list, err)
	}
}

func TestSockets(t *testing.T) {
	list, _ := Parse([]string{"https://*.shop.example", "localhost:*", "http://[::1]:81"})
	want := []string{"wss://*.shop.example/*", "ws://localhost:*/*", "wss://localhost:*/*", `ws://[\:\:1]:81/*`}
	if got := list.Sockets(); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
