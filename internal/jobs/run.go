package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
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
	// ctx ends with the cause for which the run is stopped. Writes to the database do not use it, as they go on then.
	ctx  context.Context
	stop context.CancelCauseFunc
	// beginning ends when no more rows are to begin.
	beginning   context.Context
	beginNoMore context.CancelFunc
	// asking is held by the row whose question is open.
	asking chan struct{}
	// ending is held while a row's end is recorded.
	ending   sync.Mutex
	notebook notebook

	feed feed
	// hidePasswords masks those that have been typed in the run's browser.
	hidePasswords func(macro.Vars) macro.Vars

	mu sync.Mutex
	// changed is closed and replaced when the run's stored state has changed.
	changed  chan struct{}
	progress progress
	// underWay holds the rows that have begun and not ended, by number.
	underWay map[int]*turn
	// failure says why no more rows begin, if it is not just a row's failure.
	failure error
	// failures counts the latest rows that have failed, with none done in between.
	failures int
	// isWindingUp is set when the run is to stop as soon as no row is in the middle of sending.
	isWindingUp bool
	// cutShort is set when a stop has interrupted a row.
	cutShort bool
}

// Start checks a request and begins the run, which outlasts ctx. It gives the run's id. A run that is resumed with
// no row left has ended when it returns.
func (s *Service) Start(ctx context.Context, request Request) (string, error) {
	r := &run{plan: &plan{Request: request}, service: s, asking: make(chan struct{}, 1), changed: make(chan struct{}), underWay: map[int]*turn{}}
	r.ctx, r.stop = context.WithCancelCause(context.WithoutCancel(ctx))
	r.beginning, r.beginNoMore = context.WithCancel(r.ctx)
	s.starting.RLock()
	defer s.starting.RUnlock()
	err := s.prepare(ctx, r.plan)
	r.closeRows()
	if err == nil && r.kept.rows < r.total {
		if err = r.launch(ctx); err == nil {
			return r.id, nil
		}
	} else if err == nil {
		err = r.endAgain(ctx)
	}
	r.stop(err)
	r.feed.close()
	r.release()
	if r.isNew {
		s.removeFiles(r.id)
	}
	return r.id, err
}

// endAgain is for a resumed run with no row left, which may lack its results file or a proper end.
func (r *run) endAgain(ctx context.Context) error {
	s := r.service
	stored, err := s.record(ctx, r.id)
	if err != nil || (len(stored.Error) == 0 && r.Out+r.OutName == "") {
		return err
	}
	if err := s.planOutput(r.plan); err != nil {
		return err
	}
	unlock, err := s.lockRun(r.id, true)
	if err != nil {
		return err
	}
	r.db, r.progress = s.db, s.progressOf(stored)
	if err := r.enter(ctx); err != nil {
		unlock()
		return err
	}
	r.end(unlock)
	return nil
}

func (r *run) launch(ctx context.Context) (err error) {
	s := r.service
	if r.db, err = s.store(ctx); err != nil {
		return err
	}
	if err := r.openFeed(); err != nil {
		return err
	}
	first, err := r.holdFirstTab(ctx)
	if err != nil {
		return err
	}
	r.hidePasswords = first.HidePasswords
	r.progress = progress{
		Ended: r.kept.rows, Passed: r.kept.rows, Warned: r.kept.warned, Began: time.Now(),
		Notice: strings.TrimSpace(strings.Join(append(r.notices, s.driver.Notice()), "\n")),
	}
	unlock, err := s.lockRun(r.id, r.owner != "")
	if err != nil {
		first.Release()
		return err
	}
	err = r.enter(ctx)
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
		r.feed.close()
		r.end(unlock)
		r.stop(nil)
		r.announce()
	})
	return nil
}

func (r *run) holdFirstTab(ctx context.Context) (*page.Page, error) {
	driver, navigates := r.service.driver, player.Navigates(r.Macro.Macro)
	if r.Resume || r.Trigger != "" {
		if err := driver.NeedProfile(ctx); err != nil {
			return nil, err
		}
	}
	if r.Tab != 0 && !navigates {
		return driver.HoldTab(ctx, r.Tab)
	}
	return driver.Hold(ctx, navigates)
}

// enter puts the run on record as running.
func (r *run) enter(ctx context.Context) error {
	stored := store.Run{ID: r.id, MacroID: r.Macro.ID, MacroName: r.Macro.Name, MacroVersion: r.Macro.Version, TotalRows: r.total}
	if stored.Spec, _ = json.Marshal(r.spec); !r.IsDry {
		stored.Owner = r.owner
	}
	if r.Resume {
		return r.db.ReopenRun(ctx, stored)
	}
	return r.db.AddRun(ctx, stored)
}

func (r *run) work(first *page.Page) {
	var workers, listener sync.WaitGroup
	finished := make(chan struct{})
	listener.Go(func() { r.listen(finished) })
	shared := player.Player{
		Macro: r.Macro.Macro, Callees: r.callees, Files: r.service.files, Memory: &player.Memory{}, Login: player.NewLogin(), Leaves: !r.Live,
		IsLive: r.Live, IsDry: r.IsDry, Model: r.model, Mailboxes: r.mailboxes, Dir: r.service.artifactDir(r.id),
	}
	if !r.Live {
		shared.Album = album{r}
	}
	workers.Go(func() {
		defer first.Release()
		r.playRows(first, shared)
	})
	for range r.tabs() - 1 {
		workers.Go(func() {
			other, err := r.service.driver.Hold(r.ctx, true)
			if err != nil {
				r.Log(0, "going on with one tab fewer: "+err.Error())
				return
			}
			defer other.Release()
			r.playRows(other, shared)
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
		r.heedStop()
	}
}

// heedStop acts on a stop that another process has asked for. A row calls it too, so that none is sent after one.
func (r *run) heedStop() {
	switch stop, windUp := r.db.StopAsked(r.ctx, r.id); {
	case stop:
		r.stop(player.ErrStopped)
	case windUp && !r.windsUp():
		r.service.WindUp(r.id)
	}
}

// halt lets the rows that are under way end, and begins no more.
func (r *run) halt(why error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.haltLocked(why)
}

func (r *run) haltLocked(why error) {
	r.beginNoMore()
	if r.failure == nil && r.ctx.Err() == nil {
		r.failure = why
	}
}

// end writes the results and puts the run's end on record.
func (r *run) end(unlock func()) {
	s, ctx := r.service, context.WithoutCancel(r.ctx)
	counts, failure := s.counts(ctx, r.id)
	if failure == nil && r.spec.Out != "" {
		failure = s.Export(ctx, r.id, r.spec.Out)
	}
	final := store.Run{ID: r.id, Status: store.Done, Progress: r.encodedProgress()}
	r.mu.Lock()
	failure = errors.Join(r.failure, failure)
	switch {
	case errors.Is(context.Cause(r.ctx), player.ErrStopped) && (r.progress.Ended < r.total || r.cutShort):
		final.Status = store.Stopped
	case failure != nil || counts.Failed+counts.Unknown > 0:
		final.Status = store.Failed
	}
	r.mu.Unlock()
	if failure != nil {
		final.Error, _ = json.Marshal(fault.From(failure))
	}
	if counts.Done+r.feed.skipped == r.total && !r.IsDry {
		_ = os.Remove(filepath.Join(s.inputDir(r.id), varsFile))
	}
	// Whoever sees the end may resume at once, and must then find the locks free.
	r.release()
	s.mu.Lock()
	defer s.mu.Unlock()
	// Should this fail, the run is found without an owner, and ended then.
	if s.unrecorded.Delete(r.id); r.db.EndRun(ctx, final, string(player.Unknown)) != nil {
		s.unrecorded.Store(r.id, final)
	}
	unlock()
	s.live = slices.DeleteFunc(s.live, func(other *run) bool { return other == r })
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
