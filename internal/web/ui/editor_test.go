package ui

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"rote/internal/macro"
)

func TestTheEditorFindsThePlaceOfEachProblem(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		language     Language
		text, places string
	}{
		{OfCommands, `[{"type": "reload"}]`, "[]"},
		{OfCommands, "[\n{\"type\": \"reload\"},\n]", "[3:1]"},
		{OfCommands, "[\n  {\"type\": \"comment\", \"value\": \"é\"}, {\"type\": \"clik\"},\n {\"type\": \"navigate\"}]", "[2:38 3:2]"},
		{OfTestSteps, "[{\"action\": \"a\"},\n{\"expected\": \"b\"},\n{\"action\": \"commands\", \"Commands\": [\n{\"type\": \"reload\"},\n  {\"type\": \"endIf\"}]}]", "[2:1 5:3]"},
		{OfTestSteps, `{}`, "[0:0]"},
		{OfMacro, "{\"steps\": [{\"type\": \"reload\"}],\n\"signIn\": [\n{\"type\": \"clik\"}]}", "[3:1]"},
		{"other", `[]`, "[0:0]"},
	} {
		var got verdict
		if err := json.Unmarshal(r.ask("ada", "POST", "/editor/check?language="+string(c.language), c.text).Body.Bytes(), &got); err != nil {
			t.Fatal(err)
		}
		places := []string{}
		for _, p := range got.Problems {
			places = append(places, fmt.Sprintf("%d:%d", p.Line, p.Column))
		}
		if fmt.Sprint(places) != c.places || (got.Preview == "") == (len(places) == 0) {
			t.Errorf("%s gives %+v, want %s", c.text, got, c.places)
		}
	}
}

func TestThePreviewKeepsTextAsText(t *testing.T) {
	r := newRig(t)
	var got verdict
	const step = `[{"action": "<x>", "expected": "<x>", "commands": [{"type": "type", "label": "<x>", "value": "<x>", "target": {"locators": [{"kind": "text", "value": "<x>"}], "hasText": "<x>"}}]}]`
	if err := json.Unmarshal(r.ask("ada", "POST", "/editor/check?language=steps", step).Body.Bytes(), &got); err != nil || strings.Count(got.Preview, "&lt;x&gt;") != 6 {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestJSONIsLaidOutWithNoChangeToIt(t *testing.T) {
	values := []string{`[]`, `"a"`, `{"a,\"b":[1.50,1e3,null,{}],"<":"\u2028` + strings.Repeat("x", jsonWidth) + `"}`}
	for _, example := range macro.Examples() {
		values = append(values, "["+example.JSON+"]")
	}
	for _, value := range values {
		var before, after bytes.Buffer
		_ = json.Compact(&before, []byte(value))
		if err := json.Compact(&after, []byte(JSON(json.RawMessage(value)))); err != nil || before.String() != after.String() {
			t.Errorf("%s has become %s: %v", value, &after, err)
		}
	}
	if got := JSON([]macro.Step{{Type: macro.Navigate, Value: "/a?b&c"}}); got != "[\n  {\"type\": \"navigate\", \"value\": \"/a?b&c\"}\n]" {
		t.Error(got)
	}
}

func TestDiffLines(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a\nb", "a\nb\n", ""},
		{"", "a", "added :1 a[]|"},
		{"1\n2\n3\n4\n5\nby cörd now", "1\n2\n3\n4\n5\nby cash now", "gap : …[]|same 3:3 3[]|same 4:4 4[]|same 5:5 5[]|removed 6: by c[örd] now|added :6 by c[ash] now|"},
		{"@@ a\n-b", "@@ a", "same 1:1 @@ a[]|removed 2: -b[]|"},
	} {
		var got string
		for _, line := range diffLines(c.before, c.after) {
			got += fmt.Sprintf("%s %s:%s %s[%s]%s|", line.kind, line.before, line.after, line.head, line.text, line.tail)
		}
		if got != c.want {
			t.Errorf("%q to %q gives %s", c.before, c.after, got)
		}
	}
}

func TestWords(t *testing.T) {
	for got, want := range map[string]string{
		Number(-123456): "-123,456", Count(1000, "row"): "1,000 rows", Duration(185 * time.Second): "3 min 5 s", Bytes(1536): "1.5 KB",
		Shorten("größer", 4): "grö…", Sentence("step 1: no"): "Step 1: no", Sentence("baseUrl is empty"): "baseUrl is empty",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
