package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"rote/internal/page"
	"rote/internal/player"
)

// choiceKeys are the answers in the order in which they are offered, each with its short form.
var choiceKeys = []struct {
	choice player.Choice
	key    string
}{{player.Retry, "r"}, {player.Continue, "c"}, {player.Skip, "s"}, {player.SkipRow, "n"}, {player.Stop, "q"}}

// asker puts a run's questions to the user.
type asker struct {
	lines chan string
	out   io.Writer
	// isLive is set for a terminal. What is typed there between questions was not meant for the next one.
	isLive bool
}

func newAsker(in *os.File, out io.Writer) *asker {
	a := &asker{lines: make(chan string), out: out, isLive: isTerminal(in)}
	// A read of standard input cannot be interrupted, so this ends with the process.
	go func() {
		defer close(a.lines)
		for scanner := bufio.NewScanner(in); scanner.Scan(); {
			a.lines <- scanner.Text()
		}
	}()
	return a
}

// ask reports false when ctx has ended first. The end of the input stops the run.
func (a *asker) ask(ctx context.Context, q player.Question, totalRows int) (player.Answer, bool) {
	a.dropTypeAhead()
	a.show(q, totalRows)
	answer, err := a.read(ctx, q)
	switch {
	case errors.Is(err, io.EOF):
		fmt.Fprintln(a.out, "\nThe input has ended, so the run is stopped.")
		return player.Answer{Choice: player.Stop}, true
	case err != nil:
		fmt.Fprintln(a.out, "\nThe question is no longer open.")
		return answer, false
	}
	return answer, true
}

func (a *asker) dropTypeAhead() {
	for more := a.isLive; more; {
		select {
		case _, more = <-a.lines:
		case <-time.After(20 * time.Millisecond):
			return
		}
	}
}

func (a *asker) show(q player.Question, totalRows int) {
	lead := ""
	if totalRows > 1 {
		lead = fmt.Sprintf("Row %d: ", q.Row)
	}
	fmt.Fprintf(a.out, "\n%s%s\n", lead, printable(q.Message))
	var candidates []page.Element
	_ = json.Unmarshal(q.Candidates, &candidates)
	for _, c := range candidates {
		fmt.Fprintln(a.out, printable(strings.TrimRight(fmt.Sprintf("  - %s %q  %s", c.Role, c.Name, c.Context), " ")))
	}
	for _, offer := range choiceKeys {
		if effect := q.Choices[offer.choice]; effect != "" && q.Code != player.NeedsAValue {
			fmt.Fprintf(a.out, "  %s  %-9s %s\n", offer.key, offer.choice, effect)
		}
	}
}

func (a *asker) read(ctx context.Context, q player.Question) (player.Answer, error) {
	if q.Code == player.NeedsAValue {
		value, err := a.line(ctx, "Value: ")
		return player.Answer{Choice: player.Continue, Value: &value}, err
	}
	for {
		line, err := a.line(ctx, "Your choice: ")
		if line = strings.TrimSpace(line); err != nil || (line == "" && q.Code == player.Paused) {
			return player.Answer{Choice: player.Continue}, err
		}
		for _, offer := range choiceKeys {
			if q.Choices[offer.choice] == "" || (!strings.EqualFold(line, offer.key) && !strings.EqualFold(line, string(offer.choice))) {
				continue
			}
			answer := player.Answer{Choice: offer.choice}
			if q.TakesValue && offer.choice == player.Continue {
				line, err = a.line(ctx, "Value: ")
				answer.Value = &line
			}
			return answer, err
		}
		fmt.Fprintln(a.out, "Type one of the letters above, then Enter.")
	}
}

func (a *asker) line(ctx context.Context, prompt string) (string, error) {
	fmt.Fprint(a.out, prompt)
	select {
	case line, open := <-a.lines:
		if !open {
			return "", io.EOF
		}
		if !a.isLive {
			fmt.Fprintln(a.out)
		}
		return line, nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
