package convert

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"rote/internal/fault"
	"rote/internal/macro"
)

// checkImport fails unless a file is refused with a typed error, or gives macros that are valid as they are saved.
func checkImport(t *testing.T, content []byte) Result {
	r, err := Import("file", content, Options{})
	if err != nil && !fault.Is(err, fault.InvalidArgument, fault.LimitExceeded, fault.Forbidden) {
		t.Fatalf("the error is not about the file: %v", err)
	}
	for _, m := range r.Macros {
		if _, err := macro.Parse(must(json.Marshal(m))(t)); err != nil {
			t.Fatalf("%q is not valid: %v", m.Name, err)
		}
		if r.Format != Rote && len(m.Secrets()) > 0 {
			t.Fatalf("%q reads a saved secret", m.Name)
		}
	}
	return r
}

func FuzzImport(f *testing.F) {
	for _, text := range samples(f) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, content []byte) { checkImport(t, content) })
}

// FuzzCommands gets past the JSON: each byte of the first argument picks a command, and the others hold their arguments.
func FuzzCommands(f *testing.F) {
	f.Add([]byte("\x00\x21\x42\x63\x04\x15\x36\x57"), "id=a|${x}|link=a*@POS=2|${KEY_CTRL}a|${!COL1}|x|`${x}`|#goto|tab=1", true)
	f.Add([]byte("\x09\x1a\x2b\x3c\x4d\x5e\x6f\x70"), `css=${x}|x|{{secret.a}}|\${x}|'${x}'|index=1|handle=${x}|/a?b|${secret.a}|secret.a`, false)
	names := map[bool][]string{
		false: append(slices.Sorted(maps.Keys(sideHandlers())), blockWords()...),
		true:  append(slices.Sorted(maps.Keys(visionHandlers())), blockWords()...),
	}
	f.Fuzz(func(t *testing.T, picks []byte, arguments string, isVision bool) {
		words := strings.Split(arguments, "|")
		var commands [][3]string
		for i, pick := range picks {
			commands = append(commands, [3]string{names[isVision][int(pick)%len(names[isVision])], words[2*i%len(words)], words[(2*i+1)%len(words)]})
		}
		for _, note := range checkImport(t, fileOf(map[bool]Format{true: UIVision}[isVision], commands...)).Notes {
			if note.Place == "the whole macro" {
				t.Fatalf("the steps do not fit together: %v", note)
			}
		}
	})
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{`{{a}}`, `\`, `{`, `\{`, `{{{`, `\\{{\`, `"]}}`, "secret.a", "upper(a)", "$uuid"} {
		f.Add(text, text, text)
	}
	f.Fuzz(func(t *testing.T, before, name, after string) {
		if !utf8.ValidString(before+name+after) || name == "" || name != strings.TrimSpace(name) || len(name) > 200 {
			return
		}
		template := literal(before).plusVariable(name).plus(after).template()
		if got, err := (macro.Scope{Vars: macro.Vars{name: "{{X}}"}}).Fill(template); err != nil || got != before+"{{X}}"+after {
			t.Fatalf("%q fills to %q, or %v", template, got, err)
		}
	})
}
