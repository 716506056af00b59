package convert

import (
	"slices"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/player"
)

// lines reads commands that are written as "click|id=save; echo|Hi".
func lines(text string) (all [][3]string) {
	for line := range strings.SplitSeq(text, "; ") {
		var fields [3]string
		copy(fields[:], strings.Split(line, "|"))
		all = append(all, fields)
	}
	return all
}

func TestWhatEndsARow(t *testing.T) {
	const posts = `fetch("/report", {method: "POST", body: "posted"})`
	for _, c := range []struct {
		name, commands string
		format         Format
		isDry          bool
		// hurried is the type of the steps that wait in vain.
		hurried  macro.StepType
		code     fault.Code
		says     string
		acted    bool
		received []string
	}{
		{name: "another confirmation is not agreed to", commands: "click|id=confirm; assertConfirmation|Keep it?; acceptConfirmation; click|css=.row", code: fault.AssertionFailed, says: "Delete the booking?", acted: true, received: []string{"confirm false"}},
		{name: "another alert", commands: "click|id=alert; assertAlert|Saved; click|css=.row", code: fault.AssertionFailed, says: "dismissed", acted: true},
		{name: "another prompt", format: UIVision, commands: "answerOnNextPrompt|Kofi; click|id=prompt; assertPrompt|Age*", code: fault.AssertionFailed, acted: true, received: []string{"prompt null"}},
		{name: "no dialog", commands: "click|css=.row; assertAlert|Saved", hurried: macro.Assert, code: fault.AssertionFailed, says: "no dialog", acted: true, received: []string{"row 1"}},
		{name: "a glob that does not fit", format: UIVision, commands: "assertText|id=heading|Book*suite; click|css=.row", hurried: macro.Assert, code: fault.AssertionFailed},
		{name: "verify goes on", commands: "verifyTitle|Back office; click|css=.row", hurried: macro.Assert, code: fault.AssertionFailed, acted: true, received: []string{"row 1"}},
		{name: "a command that is not carried over", commands: "click|css=.row; eyesCheckWindow; click|id=link", code: fault.InvalidArgument, says: "command 3 (eyesCheckWindow) was not carried over", acted: true, received: []string{"row 1"}},
		{name: "errorIgnore does not cover that", format: UIVision, commands: "store|true|!errorIgnore; XClick|a.png; click|id=link", code: fault.InvalidArgument, says: "command 3 (XClick)"},
		{name: "nor a form that had no answer", format: UIVision, commands: `executeScript|document.forms[0].action = "/broken"; store|true|!errorIgnore; click|id=save; echo|on`, code: fault.NavigationFailed, acted: true, received: []string{"name=Ada&mail=&token=t-1&plan=b&extras=Gym&terms=on"}},
		{name: "a loop's limit", commands: "while|true|2; click|css=.row; end", code: fault.LimitExceeded, acted: true, received: []string{"row 1", "row 1"}},
		{name: "a hidden first match is not clicked", format: UIVision, commands: `executeScript|document.links[0].hidden = true; click|link=Read more@POS=1`, hurried: macro.Click, code: fault.ElementNotInteractable, acted: true},
		{name: "a condition that only reads has sent nothing", commands: `if|document.querySelector("#name").value === "Ada"; executeScript|return document.title.length|n; end; eyesCheck`, code: fault.InvalidArgument},
		{name: "one that posts has, once", commands: "if|" + posts + "; end; eyesCheck", code: fault.InvalidArgument, acted: true, received: []string{"posted"}},
		{name: "a password is not read", commands: "type|id=pw|hunter22; storeValue|id=pw|seen", code: fault.InvalidArgument, says: "never read"},

		{name: "a dry run passes scripts that read", isDry: true, commands: "if|1 < 2; executeScript|return 'Bo'|n; end; type|id=name|${n}; click|id=save", code: player.DryRun, says: "step 6"},
		{name: "and stops at a condition that acts", isDry: true, commands: `if|fetch("/answer?record=got"); end`, code: player.DryRun, says: "step 2"},
		{name: "at a script that acts", isDry: true, commands: `executeScript|return document.querySelector(".row").click()|n`, code: player.DryRun, says: "step 2"},
		{name: "at submit", isDry: true, commands: "submit|id=form", code: player.DryRun, says: "step 2"},
		{name: "at the mouse button", isDry: true, commands: "mouseDown|id=pad; mouseUp|id=pad", code: player.DryRun, says: "step 2"},
		{name: "and at keys for a button", isDry: true, commands: "sendKeys|id=save|a b; click|css=.row", code: player.DryRun, says: "step 2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			site := newDesk(t)
			m := imported(t, c.format, lines("open|"+site.Origin+"/desk.html; "+c.commands)...).Macros[0]
			hurry(m, func(s macro.Step) bool { return s.Type == c.hurried })
			row := play(t, m, jobs.Request{IsDry: c.isDry})[0]
			if row.Error == nil || row.Error.Code != c.code || !strings.Contains(row.Error.Message, c.says) || row.Acted != c.acted {
				t.Errorf("the row is %s with %+v, and acted is %v", row.Status, row.Error, row.Acted)
			}
			// Chrome sends a request again when a connection that it has used before breaks.
			got := site.Received()
			if c.code == fault.NavigationFailed {
				got = slices.Compact(got)
			}
			if !slices.Equal(got, c.received) {
				t.Errorf("the site received %q, want %q", got, c.received)
			}
		})
	}
}
