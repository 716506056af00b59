package report

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
)

func artifact(t testing.TB, kind, mimeType, content string) suite.Artifact {
	path := filepath.Join(t.TempDir(), kind)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return suite.Artifact{Name: kind, Kind: kind, MimeType: mimeType, Path: path}
}

// sample has a test of each kind, and the text wherever a page or a user could have put some.
func sample(text string) Run {
	place := suite.Place{Part: suite.InStep, Step: 1, Command: 2}
	target := &macro.Target{Locators: []macro.Locator{{Kind: macro.ByText, Value: text}}}
	failed := suite.Execution{
		Status: suite.Failed, DurationMs: 1500, Warnings: []string{text},
		Error:    &suite.Failure{Error: fault.Error{Code: fault.AssertionFailed, Message: text}, Place: place},
		Timeline: []suite.Moment{{Place: place, Label: text, Status: suite.Failed, Expected: "wanted " + text, Actual: "seen " + text, URL: text}},
		Repairs:  []suite.Repair{{Place: place, Old: target, New: target, Reasons: []string{text}}},
	}
	twice := failed
	twice.Earlier = []suite.Execution{failed}
	run := Run{Project: text, Environment: text, BaseURL: text}
	for _, execution := range []suite.Execution{
		{Status: suite.Passed}, {Status: suite.Skipped}, {Status: suite.Passed, Flaky: true, Earlier: []suite.Execution{failed}},
		{Status: suite.Blocked, Error: &suite.Failure{Error: fault.Error{Code: fault.NotFound, Message: text}}}, twice,
	} {
		test := suite.Test{Title: text, Description: text, Tags: []string{text}, Steps: []suite.Step{{Action: text, Expected: text}}}
		run.Results = append(run.Results, Result{Case: suite.Case{Folder: []string{text}, Test: test}, File: text, Execution: execution})
	}
	return run
}

var pageText = rapid.Map(rapid.SliceOfN(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
	"\x00", "\x1b[31m", "\xff", "\xed\xa0\x80", "\uffff", "]]>", `"'`, "<script>alert(1)</script>", "</style>", "<!--", "&amp;", `" onload="x`, "[[ATTACHMENT|a]]",
})), 1, 4), func(parts []string) string { return "x" + strings.Join(parts, "") })

func TestJUnitIsValidForAnyText(t *testing.T) {
	type problem struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	}
	rapid.Check(t, func(t *rapid.T) {
		var out bytes.Buffer
		if err := writeJUnit(&out, sample(pageText.Draw(t, "text"))); err != nil {
			t.Fatal(err)
		}
		var read struct {
			Counts []xml.Attr `xml:",any,attr"`
			Cases  []struct {
				Name    string    `xml:"name,attr"`
				Failure []problem `xml:"failure"`
				Error   []problem `xml:"error"`
				Skipped []problem `xml:"skipped"`
				Flaky   []problem `xml:"flakyFailure"`
				Rerun   []problem `xml:"rerunFailure"`
				Out     string    `xml:"system-out"`
			} `xml:"testsuite>testcase"`
		}
		if err := xml.Unmarshal(out.Bytes(), &read); err != nil {
			t.Fatal(err)
		}
		got, names := fmt.Sprint(read.Counts[1:5]), map[string]bool{}
		for _, c := range read.Cases {
			got += fmt.Sprintf(" %d%d%d%d%d", len(c.Failure), len(c.Error), len(c.Skipped), len(c.Flaky), len(c.Rerun))
			if names[c.Name] = true; strings.Contains(c.Out, "[[ATTACHMENT|") {
				t.Fatalf("a page has named an attachment: %s", c.Out)
			}
		}
		if want := "[{{ tests} 5} {{ failures} 1} {{ errors} 1} {{ skipped} 1}] 00000 00100 00010 01000 10001"; got != want || len(names) != 5 {
			t.Fatalf("got %s with %d names, want %s with 5", got, len(names), want)
		}
		if failure := read.Cases[4].Failure[0]; failure.Type != "ASSERTION_FAILED" || !strings.Contains(failure.Text, "Step 1: x") || !strings.Contains(failure.Text, "Actual:   seen x") {
			t.Fatalf("the failure is %+v", failure)
		}
	})
}

func render(t rapid.TB, run Run, room int64) string {
	var out strings.Builder
	if err := writeHTML(&out, run, room); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// skeleton gives a page's elements and the names of their attributes.
func skeleton(t rapid.TB, page string) (parts []string) {
	root, err := html.Parse(strings.NewReader(page))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.ElementNode {
			parts = append(parts, node.Data)
		}
		for _, attribute := range node.Attr {
			parts = append(parts, attribute.Key)
		}
	}
	return parts
}

func TestTextStaysTextInThePage(t *testing.T) {
	want := skeleton(t, render(t, sample("plain"), 0))
	rapid.Check(t, func(t *rapid.T) {
		if got := skeleton(t, render(t, sample(pageText.Draw(t, "text")), 0)); !slices.Equal(got, want) {
			t.Fatalf("the text has changed the page's elements to %v", got)
		}
	})
}

func TestFailuresComeFirstAndGetTheRoom(t *testing.T) {
	run := sample("plain")
	passed, failed := &run.Results[0], &run.Results[4]
	passed.Timeline = []suite.Moment{{Place: suite.Place{Part: suite.InStep, Step: 1}, Screenshot: "screenshot"}}
	passed.Artifacts = []suite.Artifact{artifact(t, "video", "video/mp4", "4th film"), artifact(t, "screenshot", "image/png", "3rd shot")}
	failed.Artifacts = []suite.Artifact{artifact(t, "video", "video/mp4", "2nd film"), artifact(t, "failure", "image/png", "1st shot")}
	for fit, room := range []int64{0, 8, 8*passedShare - 1, 8 * passedShare, 16 * passedShare} {
		page := render(t, run, room)
		for rank, content := range []string{"1st shot", "2nd film", "3rd shot", "4th film"} {
			if has := strings.Contains(page, base64.StdEncoding.EncodeToString([]byte(content))); has != (rank < fit) {
				t.Errorf("with room for %d, the %s is there: %v", fit, content, has)
			}
		}
		if says := strings.Contains(page, fmt.Sprintf("are gone: %d.", 4-fit)); says != (fit < 4) {
			t.Errorf("with room for %d, the page tells what it left out: %v", fit, says)
		}
		var order []string
		for _, rest := range strings.Split(page, `<details class="test `)[1:] {
			order = append(order, rest[:strings.IndexAny(rest, ` "`)])
		}
		if !slices.Equal(order, kinds) {
			t.Errorf("the tests come as %v", order)
		}
	}
}

func TestALongLogKeepsItsErrorsAndItsEnd(t *testing.T) {
	lines := []logLine{{Level: "error", Text: "early"}}
	for n := range 1000 {
		lines = append(lines, logLine{Level: "log", Text: fmt.Sprint(n)})
	}
	text, _ := json.Marshal(lines)
	log := tryView{Execution: suite.Execution{Artifacts: []suite.Artifact{artifact(t, "console", "application/json", string(text))}}}.Log("console")
	if len(log.Lines) != MaxLogLines || log.Lines[0].Text != "early" || log.Lines[MaxLogLines-1].Text != "999" || log.Total != 1001 {
		t.Errorf("kept %+v", log)
	}
}
