package browser

import (
	"regexp"
	"slices"
	"testing"

	"rote/internal/origin"
)

func TestTheExtensionsRulesAllowWhatTheListDoes(t *testing.T) {
	for _, pattern := range []string{"shop.example", "https://shop.example:443", "https://*.shop.example", "http://localhost:*", "http://[::1]:8080", "shop.example:80"} {
		list, err := origin.Parse([]string{pattern})
		if err != nil {
			t.Fatal(err)
		}
		for _, address := range []string{
			"http://shop.example/", "https://shop.example/a", "wss://shop.example/", "https://shop.example:80/", "https://a.b.shop.example/", "https://shopxexample/",
			"https://shop.example.other.example/", "https://other.example/.shop.example/", "https://shop.example@other.example/", "https://myshop.example/",
			"http://localhost/", "http://localhost:81/", "http://[::1]:8080/", "http://[::1]/",
		} {
			got := slices.ContainsFunc(allowedOrigins(list), func(o allowedOrigin) bool { return regexp.MustCompile(o.Expression).MatchString(address) })
			if got != list.Allows(address) {
				t.Errorf("%s, %s: the rules say %v", pattern, address, got)
			}
		}
	}
}
