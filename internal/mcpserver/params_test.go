package mcpserver

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"rote/internal/macro"
)

type sampleArgs struct {
	Name  string   `json:"name" need:"yes"`
	Mode  string   `json:"mode" enum:"a b" default:"\"a\""`
	Count *int     `json:"count" range:"0 9"`
	Keys  []string `json:"keys" enum:"x y"`
}

// gives compares a result. A want that begins with "error: " holds words of the error instead.
func gives(got string, err error, want string) bool {
	if words, isError := strings.CutPrefix(want, "error: "); isError {
		return err != nil && strings.Contains(err.Error(), words)
	}
	return err == nil && got == want
}

func TestDecodeArguments(t *testing.T) {
	for given, want := range map[string]string{
		`{"name": "n", "mode": null, "other": null}`:             `{"name":"n","mode":"a","count":null,"keys":null}`,
		`{"name": "", "mode": "b", "count": 5.0, "keys": ["x"]}`: `{"name":"","mode":"b","count":5,"keys":["x"]}`,
		``:                                  "error: name is missing",
		`[]`:                                "error: must be an object",
		`{"name": null}`:                    "error: name is missing",
		`{"name": "n", "mod": "a"}`:         `error: no argument "mod"`,
		`{"name": 123456}`:                  "error: must be text, not this number",
		`{"name": "n", "count": 10}`:        "error: from 0 to 9",
		`{"name": "n", "count": 1.5}`:       "error: a whole number",
		`{"name": "n", "mode": "c"}`:        `error: cannot be "c"`,
		`{"name": "n", "keys": ["x", "z"]}`: `error: cannot be "z"`,
	} {
		var args sampleArgs
		err := decode([]byte(given), paramsOf(reflect.TypeOf(args)), reflect.ValueOf(&args).Elem())
		if got, _ := json.Marshal(args); !gives(string(got), err, want) {
			t.Errorf("%s: got %s, %v; want %s", given, got, err, want)
		}
	}
}

func TestParseElement(t *testing.T) {
	for given, want := range map[string]string{
		`{"ref": "e1", "nth": 0, "text": null}`:                               "e1",
		`{"role": "button", "name": "Save", "nth": 1}`:                        `role "button:Save" (nth 1)`,
		`{"role": "clickable", "name": "Open"}`:                               `text "Open"`,
		`{"selector": "(//a)[1]"}`:                                            `xpath "(//a)[1]"`,
		`{"text": "{{a}}", "within": {"selector": "tr", "hasText": "{{b}}"}}`: `text "{{a}}" within css "tr" having "{{b}}"`,
		`"e1"`:                                   "error: must be an object",
		`{}`:                                     "error: exactly one",
		`{"text": "a", "label": "a"}`:            "error: exactly one",
		`{"text": " "}`:                          "error: not empty",
		`{"txt": "a"}`:                           "error: no field",
		`{"text": "a", "name": "b"}`:             "error: goes with its role",
		`{"text": "a", "nth": -1}`:               "error: nth",
		`{"ref": "e1", "nth": 1}`:                "error: by itself",
		`{"text": "a", "within": {"ref": "e1"}}`: "error: by itself",
		strings.Repeat(`{"text": "a", "within": `, 50) + "null" + strings.Repeat("}", 50): "error: nested",
	} {
		parsed, err := parseElement([]byte(given))
		got := parsed.ref
		if err == nil && got == "" {
			parsed.target, err = macro.Scope{}.FillTarget(parsed.target)
			got = parsed.target.String()
		}
		if !gives(got, err, want) {
			t.Errorf("%.80s: got %s, %v; want %s", given, got, err, want)
		}
	}
}
