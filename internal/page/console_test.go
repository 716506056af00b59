package page

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/chromedp/cdproto/runtime"
)

func TestRing(t *testing.T) {
	r := ring[int]{most: 3}
	for i := range 5 {
		r.add(i)
	}
	for added, want := range map[int][]int{0: {2, 3, 4}, 3: {3, 4}, 5: nil} {
		if got := r.since(added); !slices.Equal(got, want) || r.evicted != 2 {
			t.Errorf("since %d: got %v with %d evicted", added, got, r.evicted)
		}
	}
	r.clear()
	if r.add(5); !slices.Equal(r.since(3), []int{5}) || r.evicted != 0 {
		t.Errorf("after a clear: %+v", r)
	}
}

func TestFormatArgs(t *testing.T) {
	text := func(s string) string { return `{"type": "string", "value": "` + s + `"},` }
	const seven = `{"type": "number", "value": 7}`
	for args, want := range map[string]string{
		"":                               "",
		text("%d%% of %s") + seven:       "7% of %s",
		text("%ca") + text("b") + seven:  "a 7",
		text("%s") + text("%d") + seven:  "%d 7",
		seven + `,{"type": "undefined"}`: "7 undefined",
		`{"type": "object", "preview": {"overflow": true, "properties": [{"name": "a", "value": "1"}]}}`:   "{a: 1, …}",
		`{"type": "object", "subtype": "array", "preview": {"properties": [{"name": "0", "value": "1"}]}}`: "[1]",
	} {
		var objects []*runtime.RemoteObject
		if err := json.Unmarshal([]byte("["+args+"]"), &objects); err != nil {
			t.Fatal(err)
		}
		if got := formatArgs(objects); got != want {
			t.Errorf("%s: got %q, want %q", args, got, want)
		}
	}
}
