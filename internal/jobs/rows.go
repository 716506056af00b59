package jobs

import (
	"context"
	"fmt"

	"rote/internal/fault"
	"rote/internal/page"
	"rote/internal/plainjson"
	"rote/internal/player"
	"rote/internal/store"
)

// This file plays a run's rows, and puts their ends on record.

func (r *run) playRows(p *page.Page, plays player.Player) {
	plays.Page, plays.Host = p, r.hostIn(p)
	for isFirst := true; ; isFirst = false {
		t, err := r.nextTurn()
		if t != nil && !isFirst {
			if err = p.Reset(r.ctx); err != nil {
				err = fmt.Errorf("cannot begin row %d: %w", t.number, err)
				r.leave(t)
			}
		}
		switch {
		case err != nil:
			r.halt(err)
			return
		case t == nil:
			return
		case r.Live:
			r.record(ending{t, r.playAndNote(&plays, p, t.vars)})
		default:
			r.record(ending{t, plays.Take(r.ctx, t.number, t.vars, t.past)})
		}
	}
}

// ending is a row's end. It has no turn if the row was not played.
type ending struct {
	turn   *turn
	result player.Result
}

func (r *run) record(ends ...ending) {
	if len(ends) == 0 {
		return
	}
	r.ending.Lock()
	defer r.ending.Unlock()
	rows := make([]store.Row, len(ends))
	var err error
	for at := 0; at < len(ends) && err == nil; at++ {
		result := ends[at].result
		rows[at] = store.Row{Number: result.Row, Status: string(result.Status), Pending: result.IsPending}
		if t := ends[at].turn; t != nil && !r.IsDry {
			rows[at].Key, rows[at].FreesKey = t.key, result.Status != player.Done && !result.Acted
			if result.IsInDoubt {
				rows[at].KeyStatus = string(player.Unknown)
			}
		}
		rows[at].Result, err = encodeResult(result)
	}
	if err == nil {
		err = r.db.SetRows(context.WithoutCancel(r.ctx), r.id, rows...)
	}
	if first := ends[0].result; err != nil {
		r.halt(fmt.Errorf("row %d ended as %s, but that is not on record: %w", first.Row, first.Status, err))
	}
	for _, end := range ends {
		r.count(end)
		r.leave(end.turn)
		r.tell(end.result)
	}
}

// count keeps the run's tallies, and halts it when they say so.
func (r *run) count(end ending) {
	result, t := end.result, end.turn
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress.Ended++
	r.progress.Warned += min(len(result.Warnings), 1)
	r.progress.stored = result.Vars
	r.cutShort = r.cutShort || (result.Error != nil && result.Error.Code == fault.Cancelled)
	if result.Halt != nil {
		r.haltLocked(result.Halt)
	}
	switch {
	// A row that was unknown before, and was only looked up, says nothing of how the site is doing now.
	case t == nil || (t.past.Earlier != nil && !t.isSending && result.Status == player.Unknown):
		r.progress.Passed++
	case result.Status == player.Done:
		r.failures = 0
	case result.Status != player.Skipped:
		if r.spec.OnError == StopRun {
			r.beginNoMore()
		}
		if r.failures++; r.failures == r.spec.MaxFailures {
			r.haltLocked(fault.New(fault.LimitExceeded, "%d rows in a row have failed", r.failures))
		}
	}
}

// leave takes a row off the list of those that are under way.
func (r *run) leave(t *turn) {
	if t == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.underWay, t.number)
	r.stopIfWoundUp()
}

func (r *run) stopIfWoundUp() {
	for _, t := range r.underWay {
		if t.isSending {
			return
		}
	}
	if r.isWindingUp {
		r.stop(player.ErrStopped)
	}
}

func (r *run) windsUp() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.isWindingUp
}

func (r *run) goesOn() bool { return r.beginning.Err() == nil }

func (r *run) tell(result player.Result) {
	if result.Error != nil {
		r.Log(result.Row, fmt.Sprintf("%s: %s", result.Status, result.Error.Message))
	} else if r.total > 1 {
		r.Log(result.Row, string(result.Status))
	}
	if r.OnRow != nil {
		r.OnRow(result)
	}
}

// encodeResult leaves "<" as it is, since reports pass the stored text on.
func encodeResult(result player.Result) ([]byte, error) {
	return plainjson.Marshal(result)
}
