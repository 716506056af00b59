package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"rote/internal/jobs"
	"rote/internal/macro"
)

// stepRest is how long the last step must stay the same to be printed: a word is being typed, or a click may
// become a double one.
const stepRest = 1500 * time.Millisecond

// stepList prints the lines of a list that changes, each when it is new or different.
type stepList struct {
	to    io.Writer
	lines []string
}

// update leaves the last step for later, unless the list has come to rest.
func (l *stepList) update(steps []macro.Step, isAtRest bool) {
	for isAtRest && len(l.lines) > len(steps) {
		fmt.Fprintf(l.to, "%3d  (removed)\n", len(l.lines))
		l.lines = l.lines[:len(l.lines)-1]
	}
	for i, step := range steps {
		line := stepLine(step)
		switch {
		case i == len(steps)-1 && !isAtRest:
		case i == len(l.lines):
			l.lines = append(l.lines, line)
			fmt.Fprintf(l.to, "%3d  %s\n", i+1, line)
		case l.lines[i] != line:
			l.lines[i] = line
			fmt.Fprintf(l.to, "%3d  %s (changed)\n", i+1, line)
		}
	}
}

// endsInField reports whether the last step is a click into a field, whose place the typing will take.
func endsInField(steps []macro.Step) bool {
	if len(steps) == 0 || steps[len(steps)-1].Type != macro.Click {
		return false
	}
	return slices.ContainsFunc(steps[len(steps)-1].Target.Locators, func(l macro.Locator) bool {
		return l.Kind == macro.ByLabel || l.Kind == macro.ByPlaceholder
	})
}

// stepLine leaves out what was typed, as a field that shows its text may turn out to be a password's.
func stepLine(step macro.Step) string {
	line := step.Label
	if step.Value != "" && !strings.HasSuffix(line, step.Value) && step.Type != macro.Navigate &&
		(step.Type != macro.Type || strings.HasPrefix(step.Value, "{{secret.")) {
		line += fmt.Sprintf(": %.80s", step.Value)
	}
	if step.Options.PressEnter {
		line += ", then Enter"
	}
	return printable(strings.Join(strings.Fields(line), " "))
}

func followRecording(ctx context.Context, recording *jobs.Recording) *stepList {
	list := &stepList{to: os.Stdout}
	for {
		progress := recording.Progress()
		list.update(progress.Steps, false)
		for rested := time.After(stepRest); progress.Changed != nil; {
			select {
			case <-rested:
				list.update(progress.Steps, !endsInField(progress.Steps))
			case <-progress.Changed:
				progress.Changed = nil
			case <-recording.Done():
				return list
			case <-ctx.Done():
				fmt.Println()
				return list
			}
		}
	}
}
