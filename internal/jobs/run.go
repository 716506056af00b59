package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"rote/internal/fault"
	"rote/internal/page"
	"rote/internal/player"
	"rote/internal/store"
	"rote/internal/teach"
)

// pollEvery is how often a run's owner and other processes look in the database for word from each other.
const pollEvery = 200 * time.Millisecond

// run is a live run of this process.
type run struct {
	*plan
	service *Service
	db      *store.Store
	id      string
	// ctx ends with the cause for which the run is stopped. Writes to the database do not use it, as they go on then.
	ctx  context.Context
	stop context.CancelCauseFunc
	// asking is held by the row whose question is open.
	asking chan struct{}
	// ending is held while a row's end is recorded.
	ending   sync.Mutex
	notebook notebook

	mu sync.Mutex
	// changed is closed and replaced when the run's stored state has changed.
	changed  chan struct{}
	progress progress
	// nextRow is the number of the next row to begin.
	nextRow int
	// halted is set when no more rows are to begin, and failure says why, if it is not just a row's failure.
	halted    bool
	failure   error
	anyFailed bool
	// cutShort is set when a stop has interrupted a row.
	cutShort bool
}

// Start checks a request and begins the run, which outlasts ctx. It gives the run's id.
func (s *Service) Start(ctx context.Context, request Request) (string, error) {
	p, err := s.prepare(ctx, request)
	if err != nil {
		return "", err
	}
	r := &run{plan: p, service: s, id: store.NewID("run"), asking: make(chan struct{}, 1), changed: make(chan struct{}), nextRow: 1}
	r.ctx, r.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	if err := r.launch(ctx); err != nil {
		r.stop(err)
		r.release()
		return "", err
	}
	return r.id, nil
}

func (r *run) release() {
	r.close()
	if r.Rows != nil {
		_ = r.Rows.Close()
	}
}

func (r *run) launch(ctx context.Context) (err error) {
	s := r.service
	if r.db, err = s.store(ctx); err != nil {
		return err
	}
	first, err := s.driver.Hold(ctx, player.Navigates(r.Macro.Macro))
	if err != nil {
		return err
	}
	r.progress.Notice = s.driver.Notice()
	unlock, err := s.lockRun(r.id)
	if err != nil {
		first.Release()
		return err
	}
	err = r.db.AddRun(ctx, store.Run{ID: r.id, MacroID: r.Macro.ID, MacroName: r.Macro.Name, MacroVersion: r.Macro.Version, TotalRows: r.total})
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil && s.closed {
		err = errClosing
	}
	if err != nil {
		first.Release()
		unlock()
		return err
	}
	if r.Live {
		r.progress.Action = s.Journal.Add(teach.Action{})
	}
	s.live, s.lastRun = append(s.live, r), r.id
	s.running.Go(func() {
		r.work(first)
		r.release()
		r.end()
		unlock()
		s.mu.Lock()
		s.live = slices.DeleteFunc(s.live, func(other *run) bool { return other == r })
		s.mu.Unlock()
		r.stop(nil)
		r.announce()
	})
	return nil
}

func (r *run) work(first *page.Page) {
	var workers, listener sync.WaitGroup
	finished := make(chan struct{})
	listener.Go(func() { r.listen(finished) })
	memory := &player.Memory{}
	workers.Go(func() {
		defer first.Release()
		r.playRows(first, memory)
	})
	for range r.Parallel - 1 {
		workers.Go(func() {
			other, err := r.service.driver.Hold(r.ctx, true)
			if err != nil {
				r.Log(0, "going on with one tab fewer: "+err.Error())
				return
			}
			defer other.Release()
			r.playRows(other, memory)
			other.Discard(context.WithoutCancel(r.ctx))
		})
	}
	workers.Wait()
	close(finished)
	listener.Wait()
}

// listen shows the run's progress to other processes, and hears when one of them stops it.
func (r *run) listen(finished <-chan struct{}) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	var shown string
	for {
		select {
		case <-finished:
			return
		case <-ticker.C:
		}
		if now := r.encodedProgress(); string(now) != shown && r.db.SetProgress(r.ctx, r.id, now) == nil {
			shown = string(now)
		}
		if stored, err := r.db.Run(r.ctx, r.id); err == nil && stored.StopAsked {
			r.stop(player.ErrStopped)
		}
	}
}

func (r *run) playRows(p *page.Page, memory *player.Memory) {
	plays := &player.Player{
		Page: p, Macro: r.Macro.Macro, Callees: r.callees, Files: r.service.files, Host: r.hostIn(p), Memory: memory, Leaves: !r.Live,
		IsLive: r.Live, Model: r.model, Mailboxes: r.mailboxes, Dir: filepath.Join(r.service.home, "artifacts", r.id),
	}
	for isFirst := true; ; isFirst = false {
		r.mu.Lock()
		number := r.nextRow
		if r.halted || number > r.total || r.ctx.Err() != nil {
			r.mu.Unlock()
			return
		}
		r.nextRow++
		vars, err := r.nextVars()
		r.mu.Unlock()
		if err == nil && !isFirst {
			err = p.Reset(r.ctx)
		}
		if err != nil {
			r.halt(fmt.Errorf("cannot begin row %d: %w", number, err))
			return
		}
		if r.Live {
			r.record(r.playAndNote(plays, p, vars))
		} else {
			r.record(plays.Play(r.ctx, number, vars))
		}
	}
}

func (r *run) record(result player.Result) {
	r.ending.Lock()
	defer r.ending.Unlock()
	encoded, err := encodeResult(result)
	if err == nil {
		err = r.db.SetRow(context.WithoutCancel(r.ctx), r.id, result.Row, string(result.Status), encoded)
	}
	if err != nil {
		r.halt(fmt.Errorf("row %d ended as %s, but that is not on record: %w", result.Row, result.Status, err))
	}
	failed := result.Status == player.Failed || result.Status == player.Unknown
	r.mu.Lock()
	r.progress.Ended++
	r.progress.Warned += min(len(result.Warnings), 1)
	r.progress.stored = result.Vars
	r.anyFailed = r.anyFailed || failed
	r.cutShort = r.cutShort || (result.Error != nil && result.Error.Code == fault.Cancelled)
	r.halted = r.halted || (failed && r.OnError == StopRun)
	r.mu.Unlock()
	if result.Error != nil {
		r.Log(result.Row, fmt.Sprintf("%s: %s", result.Status, result.Error.Message))
		// Someone may have closed the browser in order to stop the run.
		if result.Error.Code == fault.Disconnected {
			r.halt(&result.Error.Error)
		}
	} else if r.total > 1 {
		r.Log(result.Row, string(result.Status))
	}
	if r.OnRow != nil {
		r.OnRow(result)
	}
}

// encodeResult leaves "<" as it is, since reports pass the stored text on.
func encodeResult(result player.Result) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(result)
	return bytes.TrimSpace(text.Bytes()), err
}

// halt lets the rows that are under way end, and begins no more.
func (r *run) halt(why error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.halted = true
	if r.failure == nil && r.ctx.Err() == nil {
		r.failure = why
	}
}

func (r *run) end() {
	final := store.Run{ID: r.id, Status: store.Done, Progress: r.encodedProgress()}
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case errors.Is(context.Cause(r.ctx), player.ErrStopped) && (r.progress.Ended < r.total || r.cutShort):
		final.Status = store.Stopped
	case r.failure != nil || r.anyFailed:
		final.Status = store.Failed
	}
	if r.failure != nil {
		final.Error, _ = json.Marshal(fault.From(r.failure))
	}
	// Should this fail, the run is found without an owner, and ended as one that was cut off.
	_ = r.db.EndRun(context.WithoutCancel(r.ctx), final, string(player.Unknown))
}

func (r *run) announce() {
	r.mu.Lock()
	defer r.mu.Unlock()
	close(r.changed)
	r.changed = make(chan struct{})
}

func (r *run) nextChange() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.changed
}
