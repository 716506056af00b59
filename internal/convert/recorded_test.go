package convert

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
)

func TestEachRecordedCommandIsPlayedAndDocumented(t *testing.T) {
	var played strings.Builder
	for name := range studioSamples() {
		played.WriteString("\n" + sample(t, "studio/"+name))
	}
	steps := slices.DeleteFunc(slices.Collect(maps.Keys((&replay{}).readers())), func(kind string) bool { return kind == "customStep" })
	for page, commands := range map[string][]string{"recorder": steps, "imacros": slices.Collect(maps.Keys((&iim{}).commands()))} {
		doc := string(must(os.ReadFile("../../docs/import-" + page + ".md"))(t))
		for _, command := range commands {
			if !strings.Contains(played.String(), "\n"+command) && !strings.Contains(played.String(), `"type": "`+command+`"`) {
				t.Errorf("no sample has %s", command)
			}
			if !strings.Contains(doc, "`"+command) {
				t.Errorf("docs/import-%s.md does not name %s", page, command)
			}
		}
	}
}

func TestWhatARecordingCannotCarryIsNamedAndFails(t *testing.T) {
	for text, place := range map[string]string{
		recordingOf(`{"type": "customStep", "name": "pay"}`): "step 2 (customStep)", recordingOf(`{"type": "swipe"}`): "step 2 (swipe)", recordingOf(`7`): "step 2",
		recordingOf(`{"type": "click", "selectors": []}`): "step 2 (click)", recordingOf(`{"type": "click", "selectors": ["a["]}`): "step 2 (click)",
		recordingOf(`{"type": "click", "selectors": ["a"], "offsetX": "left"}`): "step 2 (click)", recordingOf(`{"type": "keyDown", "key": "AudioVolumeUp"}`): "step 2 (keyDown)",
		recordingOf(`{"type": "waitForElement", "selectors": ["a"], "operator": "!="}`): "step 2 (waitForElement)", recordingOf(`{"type": "navigate", "url": "file:///x"}`): "step 2 (navigate)",
		recordingOf(`{"type": "hover", "selectors": ["a"], "assertedEvents": [{"type": "load"}]}`): "step 2 (hover)",

		"TAB T=1\r\n\r\nIMAGECLICK POS=1 IMAGE=a.png": "line 3 (IMAGECLICK)", "SET !ERRORIGNORE YES\nDS CMD=CLICK": "line 2 (DS)", "TAB T=1\nSET !USERAGENT x": "line 2 (SET)",
		"TAG POS=R1 TYPE=A ATTR=*": "line 1 (TAG)", "TAG POS=0 TYPE=A ATTR=*": "line 1 (TAG)", "TAG POS=1 TYPE=A ATTR=TXT:two words": "line 1 (TAG)",
		"TAG POS=1 TYPE=INPUT ATTR=* CONTENT={{!COL1}}": "line 1 (TAG)", "TAB T=1\nSAVEAS TYPE=CPL FOLDER=* FILE=*": "line 2 (SAVEAS)",
		"SET !ENCRYPTION STOREDKEY\nTAG POS=1 TYPE=INPUT:PASSWORD ATTR=* CONTENT=0A1B": "line 2 (TAG)", `SET !VAR1 EVAL("/{{!VAR2}}/.test('a')")`: "line 1 (SET)",
	} {
		r := checkImport(t, []byte(strings.ReplaceAll(text, "%ORIGIN%", "http://desk.example")))
		failing := slices.DeleteFunc(r.Notes, func(n Note) bool { return n.Severity != NotCarried })
		if len(failing) != 1 || !strings.Contains(failing[0].String(), place+": not carried over") {
			t.Errorf("%s has the notes %v, want one at %s", text, failing, place)
		} else if last := r.Macros[0].Steps[len(r.Macros[0].Steps)-1]; last.Type != macro.Fail || last.Options.IgnoreError || !strings.Contains(last.Value, place) {
			t.Errorf("%s ends with %+v", text, last)
		}
	}
}

func TestRecordedPasswordsArePointedOutAndNotRepeated(t *testing.T) {
	for _, text := range []string{
		recordingOf(`{"type": "change", "selectors": [["#f3"], ["aria/Password"]], "value": "tr0ub4dor"}`),
		recordingOf(`{"type": "navigate", "url": "https://ana:tr0ub4dor@desk.example/"}`),
		"TAG POS=1 TYPE=INPUT:PASSWORD ATTR=* CONTENT=tr0ub4dor", "TAG POS=1 TYPE=INPUT:PASSWORD ATTR=* CONTENT=my tr0ub4dor", `TAG SELECTOR="#pwd" CONTENT="tr0ub4dor x"`,
		`EVENTS TYPE=KEYPRESS SELECTOR="#password" CHARS="tr0ub4dor"`, "TAB T=1\nSET password tr0ub4dor", "TAB T=1\nONLOGIN USER=ana PASSWORD=tr0ub4dor",
		"SET !VAR1 tr0ub4dor\nTAG POS=1 TYPE=INPUT:PASSWORD ATTR=* CONTENT={{!VAR1}}",
	} {
		r := checkImport(t, []byte(strings.ReplaceAll(text, "%ORIGIN%", "http://desk.example")))
		shown := fmt.Sprint(r.Notes)
		for _, step := range r.Macros[0].Steps {
			if step.Type != macro.Navigate {
				shown += step.Label
			}
		}
		if !slices.ContainsFunc(r.Notes, func(n Note) bool { return n.Severity == Password }) || strings.Contains(shown, "tr0ub4dor") {
			t.Errorf("%s gives %s", text, shown)
		}
	}
}

func TestRecordingsAreToldFromOtherFiles(t *testing.T) {
	for text, want := range map[string]Format{
		`{"title": "t", "steps": []}`: Recorder, `{"steps": [{"type": "click", "selectors": ["a"]}]}`: Recorder,
		`{"title": "t", "steps": [{"type": "click", "target": {"locators": [{"kind": "id", "value": "a"}]}}]}`: Rote,
		`{"title": "t", "steps": [{"type": "navigate", "value": "https://desk.example"}]}`:                     Rote,
		"\uFEFFversion build=1\rurl goto=desk.example":                                                         IMacros, "iimPlay('CODE:\\\nURL GOTO=x');": "",
	} {
		if r := checkImport(t, []byte(text)); r.Format != want {
			t.Errorf("%s is taken for %q, not %q", text, r.Format, want)
		}
	}
}

func TestOversizedRecordingsAreRefused(t *testing.T) {
	for name, text := range map[string]string{
		"steps":  recordingOf(slices.Repeat([]string{`{"type": "close"}`}, macro.MaxSteps)...),
		"empty":  recordingOf(slices.Repeat([]string{`0`}, 1_000_000)...),
		"depth":  recordingOf(`{"type": "waitForElement", "properties": ` + strings.Repeat(`{"a":`, 100_000)),
		"frames": recordingOf(`{"type": "scroll", "frame": [` + strings.Repeat("0,", 1_000_000) + `0]}`),
		"lines":  strings.Repeat("TAB T=2\n", 1_000_000), "blank": "TAB T=2" + strings.Repeat("\n", 1_000_000), "line": "URL GOTO=" + strings.Repeat("a", 2<<20),
	} {
		if _, err := Import(name, []byte(text), Options{}); !fault.Is(err, fault.LimitExceeded) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func addStudio(f *testing.F, extension string) {
	for name := range studioSamples() {
		if strings.HasSuffix(name, extension) {
			f.Add(strings.NewReplacer("%ORIGIN%", "http://a.example", "%CROSS%", "http://b.example").Replace(sample(f, "studio/"+name)))
		}
	}
}

// checkFit also fails when the commands are fine one by one, and not together.
func checkFit(t *testing.T, text string) {
	for _, note := range checkImport(t, []byte(text)).Notes {
		if note.Place == "the whole macro" {
			t.Fatalf("the steps do not fit together: %v", note)
		}
	}
}

func FuzzIMacros(f *testing.F) {
	addStudio(f, ".iim")
	f.Add("URL GOTO={{secret.a}}\nSET secret.a {{totp(secret.a)}}\nPROMPT a $row\nTAG XPATH=\"//a['{{a}}\" CONTENT=\\{{a}}")
	f.Fuzz(checkFit)
}

func FuzzRecorder(f *testing.F) {
	addStudio(f, ".json")
	f.Fuzz(checkFit)
}

// FuzzRecordedText gets past the JSON.
func FuzzRecordedText(f *testing.F) {
	f.Add(`aria/{{secret.a}}[role="x"]`, `text/'"\`, `{{secret.a}}\`)
	f.Fuzz(func(t *testing.T, outer, inner, value string) {
		var steps []any
		for kind := range (&replay{}).readers() {
			steps = append(steps, map[string]any{
				"type": kind, "selectors": []any{outer, []string{outer, inner}}, "value": value, "key": value, "url": value, "target": inner, "expression": value, "operator": value,
			})
		}
		checkFit(t, string(must(json.Marshal(map[string]any{"title": value, "steps": steps}))(t)))
	})
}
