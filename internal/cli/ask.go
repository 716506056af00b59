package cli

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/sheet"
)

// choiceKeys are the answers in the order in which they are offered, each with its short form.
var choiceKeys = []struct {
	choice player.Choice
	key    string
}{{player.Approve, "a"}, {player.Retry, "r"}, {player.Continue, "c"}, {player.Skip, "s"}, {player.SkipRow, "n"}, {player.Stop, "q"}}

// errSettled ends the wait for an answer when another process has answered, or the run has ended.
var errSettled = errors.New("settled from elsewhere")

// asker puts a run's questions to the user.
type asker struct {
	lines chan string
	out   *os.File
	// isLive is set for a terminal. What is typed there between questions was not meant for the next one.
	isLive bool
}

func newAsker(in *os.File, out *os.File) *asker {
	a := &asker{lines: make(chan string), out: out, isLive: isTerminal(in)}
	// A read of standard input cannot be interrupted, so this ends with the process.
	go func() {
		defer close(a.lines)
		scanner := bufio.NewScanner(in)
		scanner.Buffer(nil, sheet.MaxCellBytes)
		for scanner.Scan() {
			a.lines <- scanner.Text()
		}
	}()
	return a
}

// settle puts a run's question to the user, unless it is answered from elsewhere first.
func (a *asker) settle(ctx context.Context, service *jobs.Service, report jobs.Report) error {
	asking, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		_ = service.WaitPast(asking, report.RunID, report.QuestionCount)
		cancel(errSettled)
	}()
	answer, answered := a.ask(asking, *report.NeedsUser, report.TotalRows)
	if !answered {
		return nil
	}
	// What comes through a pipe may come from an agent.
	answer.IsPersons = a.isLive
	if err := service.Answer(ctx, report.RunID, report.QuestionCount, answer); !fault.Is(err, fault.Conflict) {
		return err
	}
	return nil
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
	case errors.Is(err, errSettled):
		fmt.Fprintln(a.out, "\nThe question was settled from elsewhere.")
		return answer, false
	case err != nil:
		fmt.Fprintln(a.out)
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
	message := q.Message
	if totalRows > 1 {
		message = fmt.Sprintf("Row %d of %d: %s", q.Row, totalRows, message)
	}
	fmt.Fprintf(a.out, "\n%s\n", wrapFor(a.out, printable(message), 0))
	for i, c := range candidatesOf(q) {
		line := strings.TrimSpace(fmt.Sprintf("%s %q  %s", c.Role, cmp.Or(c.Name, c.Near), c.Context))
		if len(c.Reasons) > 0 {
			line += fmt.Sprintf("  (%.2f: %s)", c.Confidence, strings.Join(c.Reasons, "; "))
		}
		lead := "-"
		if q.Choices[player.Approve] != "" {
			lead = fmt.Sprintf("%d ", i+1)
		}
		fmt.Fprintln(a.out, " ", lead, wrapFor(a.out, printable(line), 3+len(lead)))
	}
	for _, offer := range choiceKeys {
		key, effect := offer.key, q.Choices[offer.choice]
		switch {
		case effect == "", q.Code == player.NeedsAValue && offer.choice == player.Continue:
			continue
		case q.Code == player.NeedsAValue:
			key = "/" + key
		case q.Code == player.Paused && offer.choice == player.Continue:
			effect += " (or just press Enter)"
		}
		fmt.Fprintf(a.out, "  %s  %-9s %s\n", key, offer.choice, effect)
	}
}

type candidate struct {
	page.Element
	Confidence float64
	Reasons    []string
}

func candidatesOf(q player.Question) (candidates []candidate) {
	_ = json.Unmarshal(q.Candidates, &candidates)
	return candidates
}

// choose gives the answer that a letter or a word stands for, if the question offers it.
func choose(q player.Question, typed string) (player.Choice, bool) {
	for _, offer := range choiceKeys {
		if q.Choices[offer.choice] != "" && (strings.EqualFold(typed, offer.key) || strings.EqualFold(typed, string(offer.choice))) {
			return offer.choice, true
		}
	}
	return "", false
}

func (a *asker) read(ctx context.Context, q player.Question) (player.Answer, error) {
	if q.Code == player.NeedsAValue {
		line, err := a.line(ctx, "Value: ")
		return valueOrChoice(q, line), err
	}
	for {
		line, err := a.line(ctx, "Your choice: ")
		if line = strings.TrimSpace(line); err != nil || (line == "" && q.Code == player.Paused) {
			return player.Answer{Choice: player.Continue}, err
		}
		choice, offered := choose(q, line)
		number, _ := strconv.Atoi(line)
		switch {
		case q.Choices[player.Approve] != "" && number >= 1 && number <= len(candidatesOf(q)):
			return player.Answer{Choice: player.Approve, Candidate: number}, nil
		case offered && q.TakesValue && choice == player.Continue:
			line, err = a.line(ctx, "Value: ")
			return player.Answer{Choice: choice, Value: &line}, err
		case offered:
			return player.Answer{Choice: choice}, nil
		case !a.isLive:
			// The next line was written for the next question, and must not answer this one.
			fmt.Fprintf(a.out, "%.40q is not one of the answers, so the run is stopped.\n", line)
			return player.Answer{Choice: player.Stop}, nil
		}
		fmt.Fprintln(a.out, "Type one of the letters above, then Enter.")
	}
}

// valueOrChoice takes "/q" as a choice, "//q" as the value "/q", and any other line as it stands.
func valueOrChoice(q player.Question, line string) player.Answer {
	word := strings.TrimLeft(line, "/")
	if choice, offered := choose(q, strings.TrimRight(word, " ")); offered && choice != player.Continue && word != line {
		if line = line[1:]; line == word {
			return player.Answer{Choice: choice}
		}
	}
	return player.Answer{Choice: player.Continue, Value: &line}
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
		return "", context.Cause(ctx)
	}
}
