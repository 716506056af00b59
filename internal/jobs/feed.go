package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/player"
	"rote/internal/store"
)

// AlreadyDone is the code of a row that is skipped for its key.
const AlreadyDone fault.Code = "ALREADY_DONE"

// skipsAtOnce is how many rows that need no browser are put on record together.
const skipsAtOnce = 500

// turn is a row that is to be played.
type turn struct {
	number int
	vars   macro.Vars
	// key is the digest of its key, if the run has a key column.
	key  string
	past player.Past
	// step and isSending are guarded by the run's lock.
	step      int
	isSending bool
}

// feed hands out the rows that are to be played, in order, and settles the others.
type feed struct {
	mu sync.Mutex
	// rows is nil for a run with no data.
	rows    *sealedRows
	earlier *rowCursor
	later   []*rowCursor
	// number is that of the last row that was read, and left counts the run's rows after it.
	number, left int
	// seen holds the first row of each key.
	seen    map[rowDigest]int
	skipped int
	// notBefore is when the next row may begin.
	notBefore time.Time
}

func (r *run) openFeed() (err error) {
	f := &r.feed
	f.left, f.seen = r.total, map[rowDigest]int{}
	if r.Resume {
		f.earlier = r.service.cursor(r.id)
	}
	for _, id := range r.laterRuns {
		f.later = append(f.later, r.service.cursor(id))
	}
	f.rows, err = r.service.openRows(r.id, r.spec)
	return err
}

func (f *feed) close() { f.rows.close() }

// nextTurn waits for the rate limit. It gives nil when no more rows are to begin.
func (r *run) nextTurn() (*turn, error) {
	f := &r.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	var skips []ending
	defer func() { r.record(skips...) }()
	for f.left > 0 && r.goesOn() {
		t, skip, err := r.readRow()
		switch {
		case errors.Is(err, io.EOF) && r.IsDry:
			return nil, fault.New(fault.NotFound, "no row is left to try: earlier runs have sent them all, or may have")
		case err != nil:
			return nil, fmt.Errorf("cannot begin row %d: %w", f.number, err)
		case t != nil:
			f.left--
			r.record(skips...)
			skips = nil
			return r.pace(t), nil
		case skip != nil && !r.IsDry:
			f.left, f.skipped = f.left-1, f.skipped+1
			if skips = append(skips, ending{result: *skip}); len(skips) == skipsAtOnce {
				r.record(skips...)
				skips = nil
			}
		}
	}
	return nil, nil
}

// pace begins a row when its time has come.
func (r *run) pace(t *turn) *turn {
	f := &r.feed
	select {
	case <-time.After(time.Until(f.notBefore)):
	case <-r.beginning.Done():
	}
	f.notBefore = time.Now().Add(r.spec.Interval)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.beginning.Err() != nil {
		return nil
	}
	r.underWay[t.number] = t
	return t
}

// readRow gives the next row as a turn, as a result that skips it, or as neither if it is to stay as it is.
func (r *run) readRow() (t *turn, skip *player.Result, err error) {
	f, ctx := &r.feed, context.WithoutCancel(r.ctx)
	var cells []string
	if f.number++; f.rows != nil {
		cells, err = f.rows.next()
	}
	if err != nil || !r.spec.Only.has(f.number) {
		return nil, nil, err
	}
	t = &turn{number: f.number, vars: r.varsOf(cells)}
	twin := t.number
	if r.keyAt >= 0 {
		key := r.keyOf(cells)
		twin = cmp.Or(f.seen[key], twin)
		t.key, f.seen[key] = key.String(), twin
	}
	own, err := f.earlier.at(ctx, t.number)
	switch {
	case err != nil:
		return nil, nil, err
	case own != nil && !r.isTakenAgain(*own):
		f.left--
		return nil, nil, nil
	case twin != t.number:
		return nil, skipFor(t.number, "it repeats row %d", twin), nil
	case own != nil:
		if earlier := resultOf(*own); earlier.Acted || earlier.Status == player.Unknown {
			t.past = player.Past{Earlier: &earlier, IsAsked: r.Retry.asksFor(t.number, earlier.Status)}
		}
	}
	return r.heedOthers(ctx, t)
}

// otherTry is a row, which may have sent something, for the same record as a turn's. which names it in a message.
type otherTry struct{ status, which string }

// otherTries gives those of later runs over the same rows, and the last with the same key.
func (r *run) otherTries(ctx context.Context, t *turn) (tries []otherTry, _ error) {
	for _, later := range r.feed.later {
		row, err := later.at(ctx, t.number)
		if err != nil {
			return nil, err
		}
		if row == nil || (!mayBeOnSite(*row) && !resultOf(*row).Acted) {
			continue
		}
		try := otherTry{row.Status, fmt.Sprintf("row %d of %s had the same data", t.number, later.runID)}
		if row.Status == string(player.Skipped) {
			try.status = string(player.Unknown)
		}
		tries = append(tries, try)
	}
	if t.key == "" {
		return tries, nil
	}
	last, err := r.db.Key(ctx, r.owner, t.key)
	if last.Status != "" && (last.RunID != r.id || t.past.Earlier == nil) {
		tries = append(tries, otherTry{last.Status, fmt.Sprintf("row %d of %s had this key", last.Number, last.RunID)})
	}
	return tries, err
}

// heedOthers adds what those have done. One that is done outweighs all, and one that is unknown outweighs a failure.
func (r *run) heedOthers(ctx context.Context, t *turn) (*turn, *player.Result, error) {
	tries, err := r.otherTries(ctx, t)
	if err != nil {
		return nil, nil, err
	}
	for _, try := range tries {
		earlier := player.Result{Row: t.number, Status: player.Unknown, Vars: macro.Vars{}, Acted: true}
		switch {
		case try.status == string(player.Done):
			return nil, skipFor(t.number, "%s, and is done", try.which), nil
		case try.status == string(player.Unknown) || try.status == store.RowSending:
			if r.IsDry {
				return nil, nil, nil
			}
			earlier.Error = &player.StepError{Error: *fault.New(fault.Conflict, "%s, and was cut off%s", try.which, player.MayBeSent)}
			t.past = player.Past{Earlier: &earlier, IsAsked: r.Retry.asksFor(t.number, player.Unknown)}
		case t.past.Earlier == nil || t.past.Earlier.Status != player.Unknown:
			earlier.Status, earlier.IsPending = player.Failed, true
			earlier.Error = &player.StepError{Error: *fault.New(fault.Conflict, "%s, and failed after it had acted on the site", try.which)}
			t.past = player.Past{Earlier: &earlier, IsAsked: true}
		}
	}
	return t, nil, nil
}

func skipFor(number int, why string, args ...any) *player.Result {
	return &player.Result{Row: number, Status: player.Skipped, Vars: macro.Vars{}, Error: &player.StepError{Error: *fault.New(AlreadyDone, why, args...)}}
}
