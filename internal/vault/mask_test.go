package vault

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rote/internal/plainjson"
)

func TestMask(t *testing.T) {
	m := NewMasker(`p@ss "wörd"/1`, "4711", "abc", "hunter2", "hunter2-and-a-long-ending")
	for text, want := range map[string]string{
		`a p@ss "wörd"/1 b`:                    "a *** b",
		`?a=p%40ss+%22w%C3%B6rd%22%2F1&copy=1`: "?a=***&copy=1",
		`p@ss%20%22w%c3%b6rd%22/1`:             "***",
		`p@ss \"w\u00f6rd\"\/1\n`:              `***\n`,
		`p&#64;ss &quot;w&ouml;rd&#x22;/1`:     "***",
		`p@ss "wÃ¶rd"/1 p%40ss+%22w%F6rd%22/1`: "*** ***",
		`P@SS "WÖRD"/1`:                        "***",
		`it said p@ss "w…`:                     "it said ***…",
		`?a=p%40ss+%2…`:                        "?a=***…",
		`hunter2-a…-a-long-ending.`:            "***…***.",
		"hunter2-and-a-long-ending hunter2":    "*** ***",
		"PIN4711, 47110, %204711":              "PIN***, 47110, %20***",
		"Basic YWRhOmh1bnRlcjI=":               "Basic YWRhO***=",
		"68756E74657232":                       "***",
		"abc hunter a-long-ending 100% \\":     "abc hunter a-long-ending 100% \\",
	} {
		if got := m.Mask(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
	const answer = `{"4711": 4711, "hunter2": ["4711", "a\"hunter2\\"]}`
	if got := string(m.MaskJSON([]byte(answer))); got != `{"4711": 4711, "***": ["***", "a\"***\\"]}` {
		t.Errorf("got %s", got)
	}
	if got := m.Distinct().Mask("4711 hunter2"); got != "4711 ***" {
		t.Errorf("got %s", got)
	}
}

func TestAnyValueIsMaskedUnderAnyEscapes(t *testing.T) {
	inside := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	escapes := []func(string) string{
		url.QueryEscape, url.PathEscape, html.EscapeString,
		func(s string) string { return inside(plainjson.Text(s)) },
		func(s string) string { text, _ := json.Marshal(s); return inside(string(text)) },
	}
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringMatching(`Z[!-~ é😀\n]{11,30}Q`).Draw(t, "value")
		m, text := NewMasker(value), value
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(escapes)-1), 0, 3).Draw(t, "escapes") {
			text = escapes[i](text)
		}
		if got := m.Mask("(" + text + ")"); got != "(***)" {
			t.Fatalf("%s became %s", text, got)
		}
		if got := string(m.MaskJSON([]byte(plainjson.Text(text)))); got != `"***"` {
			t.Fatalf("%s became %s", plainjson.Text(text), got)
		}
		user := rapid.StringMatching(`[a-z]{0,2}`).Draw(t, "user")
		if got := m.Mask(base64.URLEncoding.EncodeToString([]byte(user + value))); len(strings.TrimRight(got, "=")) > len(user)+len(Masked) {
			t.Fatalf("in base64 it became %s", got)
		}
	})
}

// BenchmarkMask shows that the time does not grow with the number of secrets.
func BenchmarkMask(b *testing.B) {
	text := strings.Repeat(`{\"role\":\"link\",\"name\":\"Order 1234 &amp; more\",\"href\":\"/a%20b\"},`, 10_000)
	for _, count := range []int{1, 1000} {
		var values []string
		for i := range count {
			values = append(values, fmt.Sprintf("%x-secret", i*7919))
		}
		m := NewMasker(values...)
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				m.Mask(text)
			}
		})
	}
}
