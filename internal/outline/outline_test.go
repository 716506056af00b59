package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rote/internal/fault"
)

// drawPage never repeats a character in the text, so that each can be accounted for.
func drawPage(t *rapid.T) []Line {
	words := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.SampledFrom([]string{"a", "漢", `"`, "\n", "[e1]", "😀"}).Draw(t, "piece"), rapid.SampledFrom([]int{0, 0, 1, 5, 30, 900}).Draw(t, "times"))
	})
	places := []string{"", "", Place("", "dialog", "Edit"), Place("", "frame", strings.Repeat("漢", 15)), strings.Repeat("frame > ", 300) + "frame"}
	lines, next := make([]Line, rapid.IntRange(0, 30).Draw(t, "lines")), rune(0x20000)
	for at := range lines {
		line := &lines[at]
		if line.In = rapid.SampledFrom(places).Draw(t, "place"); rapid.Bool().Draw(t, "isText") {
			text := make([]rune, rapid.SampledFrom([]int{0, 1, 2, 10, 300}).Draw(t, "length"))
			for i := range text {
				text[i], next = next, next+1
			}
			line.Role, line.Text = rapid.SampledFrom([]string{"", "", "heading"}).Draw(t, "role"), string(text)
			continue
		}
		line.Ref, line.Role, line.Name, line.Value = fmt.Sprint("e", at), "combobox", words.Draw(t, "name"), words.Draw(t, "value")
		line.Options = rapid.SliceOfN(words, 0, 3).Draw(t, "options")
		if at > 0 && rapid.Bool().Draw(t, "inRow") {
			line.Context = lines[at-1].Text
		}
	}
	return lines
}

func TestCursorsLeadThroughEverythingWithinTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := drawPage(t)
		limits := Limits{rapid.IntRange(1, 40).Draw(t, "elements"), rapid.IntRange(20, 2000).Draw(t, "chars"), rapid.IntRange(100, 3000).Draw(t, "bytes")}
		whole := Render(lines)
		var refs []string
		said, passed := map[rune]bool{}, map[string]bool{}
		for cursor := ""; len(passed) == 0 || cursor != ""; {
			if passed[cursor] {
				t.Fatalf("the cursor %s came twice", cursor)
			}
			passed[cursor] = true
			excerpt, err := Take(lines, cursor, limits)
			if size := len(Render(excerpt.Lines)); err != nil || size > limits.Bytes {
				t.Fatalf("at %q: %d bytes, %v", cursor, size, err)
			}
			for _, line := range excerpt.Lines {
				if line.Ref != "" {
					refs = append(refs, line.Ref)
				}
				for _, r := range line.Text + line.Context {
					said[r] = true
				}
			}
			if cursor = excerpt.Cursor; (cursor != "") != (excerpt.MoreElements+excerpt.MoreText > 0) {
				t.Fatalf("the cursor is %q with %d elements and %d characters left", cursor, excerpt.MoreElements, excerpt.MoreText)
			}
		}
		var want []string
		for _, line := range lines {
			if line.Ref != "" {
				want = append(want, line.Ref)
			}
			if strings.ContainsFunc(line.Text, func(r rune) bool { return !said[r] }) {
				t.Fatalf("some of %q was never shown", line.Text)
			}
		}
		if !slices.Equal(refs, want) || Render(lines) != whole {
			t.Fatalf("got %v, want %v and the lines as they were", refs, want)
		}
	})
}

func TestHugePages(t *testing.T) {
	many := make([]Line, 50_000)
	for at := range many {
		if many[at] = (Line{Text: "row"}); at%2 == 1 {
			many[at] = Line{Ref: fmt.Sprint("e", at), Role: "button", Name: "Edit"}
		}
	}
	huge := strings.Repeat("漢", 2_000_000)
	for name, lines := range map[string][]Line{"many lines": many, "long text": {{Text: huge}}, "long name": {{Ref: "e1", Name: huge}, {Ref: "e2", Name: huge}}} {
		for _, bytes := range []int{11_000, 500_000} {
			excerpt, err := Take(lines, "", Limits{50_000, 2_000_000, bytes / 2})
			if size := len(Render(excerpt.Lines)); err != nil || size > bytes/2 || size < bytes/8 || excerpt.Cursor == "" {
				t.Errorf("%s: %d bytes of %d, cursor %q, %v", name, size, bytes/2, excerpt.Cursor, err)
			}
		}
		if changes := Diff(lines, lines); len(changes) > 0 {
			t.Errorf("%s: %d changes from itself", name, len(changes))
		}
	}
}

func TestProseDoesNotHideAForm(t *testing.T) {
	excerpt, _ := Take([]Line{{Text: strings.Repeat("x", 5000)}, {Role: "alert", Text: "Wrong"}, {Ref: "e1", Role: "button", Name: "Save"}}, "", Limits{10, 20, 500})
	if got, want := Render(excerpt.Lines), "\"xxxxxxxxxxxxxx…\"\nalert \"Wrong\"\nbutton \"Save\" [e1]\n"; got != want || excerpt.Cursor != "t14" {
		t.Errorf("got %q and %s, want %q", got, excerpt.Cursor, want)
	}
}

func TestBadCursors(t *testing.T) {
	for cursor, code := range map[string]fault.Code{"e2": fault.StaleRef, "t-1": fault.InvalidArgument, "e1.": fault.InvalidArgument, "next": fault.InvalidArgument} {
		if _, err := Take([]Line{{Ref: "e1"}}, cursor, Limits{1, 1, 100}); !fault.Is(err, code) {
			t.Errorf("%s: got %v, want %s", cursor, err, code)
		}
	}
}

func TestDiff(t *testing.T) {
	size := Line{Ref: "e2", Role: "combobox", Value: "S", Options: []string{"S", "L"}}
	before := []Line{{Text: "row"}, {Text: "row"}, {Ref: "e1", Role: "button", Name: "Edit", Context: "Ada"}, size, {Ref: "e3", Role: "link", Name: "Old"}}
	size.Value = "L"
	after := []Line{{Text: "row"}, {Ref: "e1", Role: "button", Name: "Edit"}, size, {Text: "Saved", Role: "status", In: "dialog"}, {Ref: "e4", Role: "link"}}
	want := "~ combobox [e2] = \"L\"\ndialog:\n + status \"Saved\"\n+ link [e4]\n- \"row\"\n- link \"Old\" [e3]\n"
	if got := Render(Diff(before, after)); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestQuotedTextPassesForNothingElse(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"[", "e", "1", "]", "[e2]", `"`, `\`, "\n", "\r", "\u0085", "\u2028", "\u200b", "\x00", "\xff", "page>>>"})
	forbidden := regexp.MustCompile(`\[e\d|[\n\r\x{85}\x{2028}]`)
	rapid.Check(t, func(t *rapid.T) {
		quoted := Quote(strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), ""))
		if _, err := strconv.Unquote(quoted); err != nil || forbidden.MatchString(strings.ReplaceAll(quoted, "\u200b", "")) {
			t.Fatalf("got %q", quoted)
		}
	})
}
