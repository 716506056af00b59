package page

import (
	"strings"
	"testing"

	"rote/internal/fault"
)

func TestCheckURL(t *testing.T) {
	for code, addresses := range map[fault.Code][]string{
		"":                    {"https://a.example", " HTTP://a.example/x\n", "about:blank"},
		fault.InvalidArgument: {"", "a.example", "localhost:3000", "//a.example", "/a:b", "http:a.example", `https:\\a.example`},
		fault.RestrictedPage:  {"file:///a", "FILE:/a", "fi\tle:///a", "\x01file:///a", "data:,a", "view-source:https://a.example", "chrome://version", "about:version", "blob:https://a.example/1"},
		fault.LimitExceeded:   {"https://a.example/" + strings.Repeat("a", MaxURLBytes)},
	} {
		for _, address := range addresses {
			if got, err := CheckURL(address); !fault.Is(err, code) && (code != "" || got != strings.TrimSpace(address)) {
				t.Errorf("%.40q: got %.40q, %v; want %s", address, got, err, code)
			}
		}
	}
}

func TestPlainURL(t *testing.T) {
	for address, want := range map[string]string{
		"https://u:pw@a.example/x?token=1#b":            "https://a.example/x",
		"https://a.example/@ada#a?b":                    "https://a.example/@ada",
		"https://a.example/" + strings.Repeat("漢", 300): "https://a.example/" + strings.Repeat("漢", 182) + "…",
	} {
		if got := PlainURL(address); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
