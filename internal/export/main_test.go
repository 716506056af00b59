package export

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"rote/internal/gen/bundle"
	"rote/internal/macro"
	"rote/internal/testsite"
)

func got[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func read(t testing.TB, path string) string { return string(got(os.ReadFile(path))(t)) }

func write(t testing.TB, path, content string) {
	got(0, os.MkdirAll(filepath.Dir(path), 0o700))(t)
	got(0, os.WriteFile(path, []byte(content), 0o600))(t)
}

func parsed(t testing.TB, text string) *macro.Macro { return got(macro.Parse([]byte(text)))(t) }

func pick(string) (*macro.Macro, error) {
	return macro.Parse([]byte(`{"name": "Pick", "vars": {"mark": "!"}, "steps": [
		{"type": "click", "target": {"locators": [{"kind": "css", "value": "button"}], "within": {"locators": [{"kind": "role", "value": "listitem"}], "hasText": "{{room}}"}}},
		{"type": "setVar", "value": "{{room}}{{mark}}", "options": {"name": "picked"}}]}`))
}

const studio = "../convert/testdata/studio/"

var studioScript = sync.OnceValues(func() ([]byte, error) { return bundle.ForPage("../../ts/scenes/imported/studio.ts") })

func newStudio(t *testing.T) *testsite.Site {
	site, script := testsite.New(t), got(studioScript())(t)
	site.Handle("/studio.js", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(script) })
	for _, path := range got(filepath.Glob(studio + "*.html"))(t) {
		site.Page("/"+filepath.Base(path), read(t, path))
	}
	return site
}

const who = `O'Neil for "more"`

// plainReceived is what testdata/plain.json sends, whichever tool runs it.
func plainReceived() []string {
	return []string{
		"900x700 1 touch false", "book elm", "offer", "quotes", "book elm", "book elm", "hover", "offer with Shift", "keydown g", "keyup g", "book oak", "book oak", "book oak",
		"scrolled 120 0,40",
		"day=&extras=g,s&file=&guest=`${x}` " + strings.ToUpper(who) + " {{ \u2028\\&level=0&mail=007@b.test&news=on&notes=&password=&plan=p&token=t-1", who,
	}
}
