package convert

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"rote/internal/fault"
	"rote/internal/macro"
)

// fileOf writes a file with one test. It is a .side file unless the format is UIVision.
func fileOf(format Format, commands ...[3]string) []byte {
	var rows []map[string]string
	for _, c := range commands {
		rows = append(rows, map[string]string{"command": c[0], "target": c[1], "value": c[2]})
	}
	file := map[string]any{"version": "3.0", "url": "http://desk.example/a/b", "tests": []any{map[string]any{"name": "Test", "commands": rows}}}
	if format == UIVision {
		file = map[string]any{"Name": "Test", "Commands": rows}
	}
	text, _ := json.Marshal(file)
	return text
}

func imported(t *testing.T, format Format, commands ...[3]string) Result {
	t.Helper()
	return must(Import("test", fileOf(format, commands...), Options{}))(t)
}

func samples(t testing.TB) map[string][]byte {
	all := map[string][]byte{}
	for _, c := range samplesPlayed() {
		all[c.file] = []byte(strings.ReplaceAll(sample(t, c.file), "%ORIGIN%", "http://desk.example"))
	}
	return all
}

func TestEachCommandIsPlayedAndDocumented(t *testing.T) {
	used := map[Format][]string{}
	for _, c := range samplesPlayed() {
		var project sideProject
		var file visionFile
		text := []byte(sample(t, c.file))
		if json.Unmarshal(text, &project) != nil || json.Unmarshal(text, &file) != nil {
			t.Fatalf("%s is broken", c.file)
		}
		for _, test := range project.Tests {
			for _, row := range test.Commands {
				if read := row.read(""); string(test.Name) == c.macro && !read.isDisabled {
					used[Side] = append(used[Side], read.name)
				}
			}
		}
		for _, row := range file.Commands {
			used[UIVision] = append(used[UIVision], visionName(string(row.Command)))
		}
	}
	manual := strings.ToLower(string(must(os.ReadFile(filepath.Join("..", "..", "docs", "import.md")))(t)))
	sidePart, visionPart, _ := strings.Cut(manual, "\n## ui.vision")
	for format, handlers := range map[Format]map[string]handler{Side: sideHandlers(), UIVision: visionHandlers()} {
		part := map[Format]string{Side: sidePart, UIVision: visionPart}[format]
		for _, name := range slices.AppendSeq(blockWords(), maps.Keys(handlers)) {
			if !slices.Contains(used[format], name) {
				t.Errorf("no sample in %s that is played uses %s", format, name)
			}
			if !strings.Contains(part, "`"+strings.Replace(name, "verify", "assert", 1)+"`") {
				t.Errorf("the table of %s lacks %s", format, name)
			}
		}
	}
}

func TestTheSameFileSavedInOtherWays(t *testing.T) {
	for name, text := range samples(t) {
		want := must(Import(name, text, Options{}))(t)
		for way, variant := range map[string][]byte{
			"a byte order mark": append([]byte("\uFEFF"), text...),
			"CRLF":              []byte(strings.ReplaceAll(string(text), "\n", "\r\n")),
			"UTF-16LE":          must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text))(t),
			"UTF-16BE":          must(unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(text))(t),
		} {
			if got, err := Import("misnamed.iim", variant, Options{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s with %s gives another result, or %v", name, way, err)
			}
		}
	}
}

func TestOwnMacrosPassThrough(t *testing.T) {
	text := []byte(`{"steps": [{"type": "click", "target": {"locators": [{"kind": "text", "value": "{{guest}}"}]}, "recordedAt": 5}]}`)
	want := must(macro.Parse(text))(t)
	want.Name = "book"
	if got := must(Import(`C:\macros\book.json`, text, Options{}))(t); got.Format != Rote || len(got.Notes) > 0 || !reflect.DeepEqual(got.Macros, []*macro.Macro{want}) {
		t.Errorf("got %+v", got)
	}
}

func TestRefusals(t *testing.T) {
	// Each test runs the next ten times, so that a small file would become 10^15 steps.
	var tests []string
	for i := range 15 {
		run := fmt.Sprintf(`{"command": "run", "target": "t%d"},`, i+1)
		tests = append(tests, fmt.Sprintf(`{"name": "t%d", "commands": [%s {}]}`, i, strings.Repeat(run, 10)))
	}
	for _, c := range []struct {
		text string
		code fault.Code
		says string
	}{
		{" \n", fault.InvalidArgument, "empty"},
		{`{"hello": 1}`, fault.InvalidArgument, "no format"},
		{"{\n\"tests\": [,]}", fault.InvalidArgument, "line 2"},
		{"{\"tests\": [{\n\"commands\": 5}]}", fault.InvalidArgument, "line 2: Tests.Commands cannot be a JSON number"},
		{`{"tests": []}`, fault.InvalidArgument, "no tests"},
		{`{"version": "4.0", "tests": [{}]}`, fault.InvalidArgument, "up to 3.0"},
		{"{\"tests\": \"caf\xe9\"}", fault.InvalidArgument, "save it as UTF-8"},
		{strings.Repeat(" ", MaxBytes+1), fault.LimitExceeded, "bytes"},
		{`{"tests": ` + strings.Repeat("[", 1<<20), fault.LimitExceeded, "nested more than 100"},
		{`{"Commands": [` + strings.Repeat("{},", MaxSteps) + "{}]}", fault.LimitExceeded, "objects"},
		{`{"Commands": [` + strings.Repeat("{},", macro.MaxSteps) + "{}]}", fault.LimitExceeded, "10000 commands"},
		{`{"tests": [` + strings.Repeat("{},", MaxMacros) + "{}]}", fault.LimitExceeded, "2000 tests"},
		{string(fileOf(Side, slices.Repeat(lines("if|true"), 5000)...)), fault.LimitExceeded, "command 65: blocks are nested more than 64"},
		{`{"tests": [` + strings.Join(tests, ",") + `]}`, fault.LimitExceeded, "limit"},
	} {
		if _, err := Import("file", []byte(c.text), Options{}); !fault.Is(err, c.code) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%.40q gives %v, want %s with %q", c.text, err, c.code, c.says)
		}
	}
}

func TestWhatIsNotCarriedOverIsNamedAndFails(t *testing.T) {
	for _, c := range []struct {
		format                Format
		commands, place, says string
	}{
		{Side, "echo|a; eyesOpen|x", "command 2", "no step"},
		{Side, "click|dom=document.forms[0]", "command 1", "kind of locator"},
		{Side, "click|css=a[href", "command 1", "do not pair up"},
		{Side, "executeScript|return 'id=a'|it; click|${it}", "command 2", "never a selector's syntax"},
		{Side, "store|id=a|it; times|2; click|${it}; store|id=b|it; end", "command 3", "never a selector's syntax"},
		{Side, "open|file:///etc/hosts", "command 1", "only http"},
		{Side, "sendKeys|id=a|${KEY_HELP}", "command 1", "no key"},
		{Side, "run|Test", "command 1", "itself"},
		{Side, "run|Other", "command 1", "no test"},
		{Side, "if|true; click|id=a", "command 1", "never closed"},
		{Side, "click|id=a; end", "command 2", "no block"},
		{Side, "do; end", "command 2", "does not fit"},
		{Side, "while|; click|id=a; end", "command 1", "no condition"},
		{Side, "times|many; click|id=a; end", "command 1", "whole number"},
		{Side, "storeJson|{a}|x", "command 1", "broken JSON"},
		{Side, "runScript|return '{{secret.bank}}'", "command 1", "can only be typed"},
		{UIVision, "OCRSearch|Total|n", "command 1", "screen"},
		{UIVision, "open|/relative", "command 1", "no base URL"},
		{UIVision, "gotoLabel|in; if|true; label|in; end", "command 1", "inside a block"},
		{UIVision, "onError|#restart", "command 1", "twice"},
		{UIVision, "echo|${!runtime}", "command 1", "internal variable"},
		{UIVision, "type|id=a|__KANTU_ENCRYPTED__00ff", "command 1", "encrypted"},
		{UIVision, "break", "command 1", "outside any loop"},
	} {
		r := imported(t, c.format, lines(c.commands)...)
		notes := slices.DeleteFunc(r.Notes, func(n Note) bool { return n.Severity != NotCarried })
		fails := slices.ContainsFunc(r.Macros[0].Steps, func(s macro.Step) bool { return s.Type == macro.Fail && strings.HasPrefix(s.Value, c.place+" (") })
		if len(notes) != 1 || notes[0].Place != c.place || !strings.Contains(notes[0].Message, c.says) || !fails {
			t.Errorf("%s gives %v and %+v", c.commands, notes, r.Macros[0].Steps)
		}
	}
}

func TestPasswordsArePointedOutAndNotRepeated(t *testing.T) {
	for commands, want := range map[string]string{
		"type|id=user|ada; type|name=userPassword|hunter22":         "command 2",
		"sendKeys|css=input[type=password]|hunter22${KEY_ENTER}":    "command 1",
		"store|hunter22|word; type|id=pwd|${word}":                  "command 2",
		"click|id=a; assertPrompt|Your PIN?; answerPrompt|hunter22": "command 3",
		"store|hunter22|adminPass":                                  "command 1",
		`storeJson|{"password": "hunter22"}|user`:                   "command 1",
		"open|https://ada:hunter22@desk.example/":                   "command 1",
		"type|id=passenger|Ada; type|id=shipping|fast":              "",
		"sendKeys|id=password|${KEY_ENTER}":                         "",
		"//type|id=password|hunter22":                               "",
	} {
		r := imported(t, Side, lines(commands)...)
		var places []string
		shown := fmt.Sprint(r.Notes)
		for _, note := range r.Notes {
			if note.Severity == Password {
				places = append(places, note.Place)
			}
		}
		for _, step := range r.Macros[0].Steps {
			if shown += step.Label; step.Type == macro.Comment {
				shown += step.Value
			}
		}
		if strings.Join(places, ",") != want || strings.Contains(shown, "hunter22") {
			t.Errorf("%s gives %s", commands, shown)
		}
	}
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"/x?q=100%": "http://desk.example/x?q=100%", "x#top": "http://desk.example/a/x#top", "": "http://desk.example/a/b", "?q=1": "http://desk.example/a/b?q=1",
		"//other.example/": "http://other.example/", "HTTPS://other.example/{{a}}": `HTTPS://other.example/\{{a}}`, "${path}": "http://desk.example/p?q=1", "/u/${id}": "http://desk.example/u/{{id}}",
	} {
		m := imported(t, Side, lines("store|/p?q=1|path; store|7|id; open|"+address)...).Macros[0]
		if got := m.Steps[2].Value; got != want || m.StartURL != "about:blank" {
			t.Errorf("%q has become %q after %q", address, got, m.StartURL)
		}
	}
	r := must(Import("", fileOf(Side, lines("open|/x")...), Options{BaseURL: "https://staging.example"}))(t)
	if got := r.Macros[0].Steps[0].Value; got != "https://staging.example/x" {
		t.Errorf("with another base URL it is %q", got)
	}
}

func TestOnlyOtherLocatorsThatAreSafeBecomeFallbacks(t *testing.T) {
	for _, c := range []struct {
		command, target, others string
		want                    int
	}{
		{"click", "id=a", `["id=a"], ["name=b"], ["xpath=//div[2]/a"], ["dom=x"]`, 2},
		{"click", "id=edited", `["id=a"], ["name=b"]`, 0},
		{"click", "id=a", `["id=a"], ["linkText=Delete"], ["xpath=//div[2]/a"]`, 1},
		{"assertElementPresent", "id=a", `["id=a"], ["name=b"]`, 0},
	} {
		text := fmt.Sprintf(`{"tests": [{"commands": [{"command": %q, "target": %q, "targets": [%s]}]}]}`, c.command, c.target, c.others)
		if got := must(Import("", []byte(text), Options{}))(t).Macros[0].Steps[0].Target.Locators; len(got)-1 != c.want {
			t.Errorf("%+v has the locators %+v", c, got)
		}
	}
}

func TestWhichLoopsBecomeADataSource(t *testing.T) {
	const (
		begin = `csvRead|a.csv; while|${!csvReadStatus} == "OK"; `
		next  = "executeScript_Sandbox|return Number(${!csvReadLineNumber})+1|!csvReadLineNumber; "
		end   = next + "csvRead|a.csv; end"
		work  = "type|id=a|${!COL1}; "
	)
	for commands, want := range map[string]bool{
		begin + work + end: true,
		begin + "storeText|id=b|seen; type|id=a|${seen}; " + end:                                                     true,
		"csvRead|a.csv; while|${!csvReadLineNumber} <= ${!csvReadMaxRow}; csvRead|a.csv; " + work + next + "end":     true,
		"csvRead|a.csv; times|${!csvReadMaxRow}; store|${!times}|!csvReadLineNumber; csvRead|a.csv; " + work + "end": true,
		begin + work + end + "; click|id=send":                                                                       false,
		begin + work + "if|${!COL2} == ''; break; end; " + end:                                                       false,
		begin + work + strings.Replace(end, "+1", "+2", 1):                                                           false,
		begin + next + "csvRead|a.csv; " + work + "end":                                                              false,
		begin + work + "csvRead|b.csv; " + end:                                                                       false,
		"storeText|id=b|seen; " + begin + "type|id=a|${seen}; " + end:                                                false,
		"store|0|n; " + begin + "executeScript|return ${n} + 1|n; " + end:                                            false,
		"store|3|!csvReadLineNumber; csvRead|a.csv; type|id=a|${!COL1}":                                              false,
		begin + work + "gotoIf|${!COL2} == ''|out; " + end + "; label|out; echo|Done":                                false,
	} {
		if m := imported(t, UIVision, lines(commands)...).Macros[0]; (m.DataSource != nil) != want {
			t.Errorf("%s has the data source %+v", commands, m.DataSource)
		}
	}
}

func TestSuitesBecomeTags(t *testing.T) {
	r := must(Import("", samples(t)["v3.side"], Options{}))(t)
	hasNote := slices.ContainsFunc(r.Notes, func(n Note) bool { return n.Macro == "locators" && n.Place == `suite "Smoke"` })
	if !slices.Equal(named(t, r, "form").Tags, []string{"Smoke"}) || named(t, r, "flow").Tags != nil || !hasNote {
		t.Errorf("the tags are %q, and the notes %v", named(t, r, "form").Tags, r.Notes)
	}
}
