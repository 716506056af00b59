package jobs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/store"
)

// This file makes a run the player.Host of its rows.

const logLines = 20

// progress is where a run stands between two rows' ends.
type progress struct {
	Row   int `json:"row"`
	Step  int `json:"step"`
	Ended int `json:"ended"`
	// Passed counts the ended rows that have taken no time, since they were settled before.
	Passed int      `json:"passed,omitempty"`
	Log    []string `json:"log,omitempty"`
	Notice string   `json:"notice,omitempty"`
	Warned int      `json:"warned,omitempty"`
	// Began is when the run began, or was last resumed.
	Began time.Time `json:"began,omitzero"`
	// Action is the number of live steps in the journal of their process.
	Action int `json:"action,omitempty"`
	// stored holds the current row's variables. Only the owner knows them before the row has ended.
	stored macro.Vars
}

func (r *run) currentProgress() progress {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.progress
}

func (r *run) encodedProgress() []byte {
	encoded, _ := json.Marshal(r.currentProgress())
	return encoded
}

func (r *run) Reached(row, step int, stored macro.Vars) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Row, r.progress.Step, r.progress.stored = row, step, maps.Clone(stored)
	r.underWay[row].step = step
}

func (r *run) Log(row int, line string) {
	if r.total > 1 && row > 0 {
		line = fmt.Sprintf("row %d: %s", row, line)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := r.progress.Log[max(0, len(r.progress.Log)-logLines+1):]
	r.progress.Log = append(append([]string{}, kept...), line)
}

// Sending writes the result that the row is to have should this process die.
func (r *run) Sending(row int) error {
	r.heedStop()
	r.mu.Lock()
	t, isWindingUp := r.underWay[row], r.isWindingUp
	step := t.step
	t.isSending = t.isSending || !isWindingUp
	r.mu.Unlock()
	if isWindingUp {
		return player.ErrStopped
	}
	cutOff := fault.New(fault.Disconnected, "step %d or later: Rote itself ended in the middle of the row%s", step, player.MayBeSent)
	result, _ := json.Marshal(player.Result{
		Row: row, Status: player.Unknown, Vars: macro.Vars{}, Error: &player.StepError{Error: *cutOff, Step: step}, Acted: true,
	})
	err := r.db.SetRows(context.WithoutCancel(r.ctx), r.id, store.Row{Number: row, Status: store.RowSending, Result: result, Key: t.key})
	if err != nil {
		r.halt(err)
	}
	return err
}

// ask puts the question of the row that waits in that page.
func (r *run) ask(ctx context.Context, p *page.Page, q player.Question) (player.Answer, error) {
	isPlanned := q.Code == player.Paused || q.Code == player.NeedsAValue || q.Code == player.SignedOut
	if isPlanned && r.Unattended {
		// Every other row would come to the same step.
		r.halt(nil)
	}
	if r.Unattended || (!isPlanned && r.spec.OnError != Ask) {
		return player.Answer{}, player.ErrUnanswered
	}
	select {
	case r.asking <- struct{}{}:
		defer func() { <-r.asking }()
	case <-ctx.Done():
		return player.Answer{}, context.Cause(ctx)
	}
	r.keepQuestionPicture(ctx, p, q)
	lasting := context.WithoutCancel(ctx)
	question, _ := json.Marshal(q)
	if err := r.db.SetQuestion(lasting, r.id, question, r.encodedProgress()); err != nil {
		r.halt(err)
		return player.Answer{}, err
	}
	r.announce()
	answer, err := r.awaitAnswer(ctx)
	if answer.Choice == player.Stop {
		r.stop(player.ErrStopped)
	}
	if err == nil {
		r.Log(q.Row, fmt.Sprintf("step %d asked (%s), and the answer was %s", q.Step, q.Code, answer.Choice))
	}
	cleared := r.db.ClearQuestion(lasting, r.id)
	return answer, cmp.Or(err, cleared)
}

func (r *run) awaitAnswer(ctx context.Context) (answer player.Answer, err error) {
	for {
		changed := r.nextChange()
		if r.windsUp() {
			return answer, player.ErrStopped
		}
		stored, err := r.db.Run(context.WithoutCancel(ctx), r.id)
		if err != nil {
			return answer, err
		}
		if len(stored.Answer) > 0 {
			err = json.Unmarshal(stored.Answer, &answer)
			return answer, err
		}
		select {
		case <-changed:
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return answer, context.Cause(ctx)
		}
	}
}
