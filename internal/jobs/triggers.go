package jobs

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"rote/internal/bridge"
	"rote/internal/macro"
)

// triggerTick is how often the clock and the saved macros are looked at. A timer would miss a computer's sleep.
const triggerTick = time.Second

// Triggers starts the saved macros whose time has come, or whose page the user has opened.
type Triggers struct {
	// OnSchedule runs the first kind, and OnVisit the second. The latter goes through the extension.
	OnSchedule, OnVisit *Service
	Visits              func(context.Context) <-chan bridge.Visit
	// Tell hears what happens, from any goroutine.
	Tell func(string)
	// Now defaults to the clock.
	Now func() time.Time

	armed  map[string]*armedMacro
	firing sync.WaitGroup

	mu sync.Mutex
	// busy holds the ids of the macros that have fired and not ended, and launched counts those that OnSchedule runs.
	busy     map[string]bool
	launched int
}

// armedMacro is one version of a macro with its enabled triggers.
type armedMacro struct {
	Saved
	triggers []armedTrigger
}

type armedTrigger struct {
	macro.Trigger
	// due is a schedule's next time.
	due time.Time
}

// Serve returns when ctx has ended and the runs that it began have. One process on a home fires its triggers, and
// any other waits to take over.
func (t *Triggers) Serve(ctx context.Context) error {
	unlock, _, err := t.OnSchedule.takeLock("triggers", func(lock *flock.Flock) (bool, error) {
		if isFirst, err := lock.TryLock(); isFirst || err != nil {
			return isFirst, err
		}
		t.Tell("Another `rote serve` fires the triggers. This one takes over when that ends.")
		return lock.TryLockContext(ctx, triggerTick)
	})
	defer unlock()
	if ctx.Err() == nil && err == nil {
		t.watch(ctx)
	} else if ctx.Err() == nil {
		return fmt.Errorf("cannot lock the triggers: %w", err)
	}
	return nil
}

func (t *Triggers) watch(ctx context.Context) {
	t.armed, t.busy = map[string]*armedMacro{}, map[string]bool{}
	if t.Now == nil {
		t.Now = time.Now
	}
	defer t.firing.Wait()
	ticker := time.NewTicker(triggerTick)
	defer ticker.Stop()
	// The extension tells of the user's pages only while a macro wants that.
	var visits <-chan bridge.Visit
	unsubscribe, trouble := func() {}, ""
	defer func() { unsubscribe() }()
	for {
		if err := t.arm(ctx); err != nil && ctx.Err() == nil && err.Error() != trouble {
			trouble = err.Error()
			t.Tell("Cannot read the macros: " + trouble)
		}
		if wants := t.wantsVisits(); wants && visits == nil {
			visits, unsubscribe = t.subscribe(ctx)
		} else if !wants && visits != nil {
			unsubscribe()
			visits = nil
		}
		t.fireDue(ctx)
		for isTick := false; !isTick; {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				isTick = true
			case visit, isOpen := <-visits:
				if !isOpen {
					unsubscribe()
					visits = nil
				} else if !visit.Driven {
					t.fireFor(ctx, visit)
				}
			}
		}
	}
}

func (t *Triggers) subscribe(ctx context.Context) (<-chan bridge.Visit, func()) {
	ctx, cancel := context.WithCancel(ctx)
	return t.Visits(ctx), cancel
}

// arm takes up the macros as they are saved now.
func (t *Triggers) arm(ctx context.Context) error {
	db, err := t.OnSchedule.store(ctx)
	if err != nil {
		return err
	}
	infos, err := db.Macros(ctx)
	if err != nil {
		return err
	}
	armed := map[string]*armedMacro{}
	for _, info := range infos {
		old := t.armed[info.ID]
		if armed[info.ID] = old; old != nil && old.Version == info.Version {
			continue
		}
		m, err := db.MacroBody(ctx, info.ID, info.Version)
		if err != nil {
			t.Tell(fmt.Sprintf("Cannot read %q: %v", info.Name, err))
			m = &macro.Macro{}
		}
		armed[info.ID] = t.armOne(Saved{info.ID, info.Version, m}, old)
	}
	t.armed = armed
	return nil
}

func (t *Triggers) armOne(saved Saved, old *armedMacro) *armedMacro {
	m := &armedMacro{Saved: saved}
	for _, trigger := range saved.ParsedTriggers() {
		if !trigger.Enabled {
			continue
		}
		// A new version, such as one with a repair, must not lose a time that has just come.
		if old != nil {
			if at := slices.IndexFunc(old.triggers, func(a armedTrigger) bool { return a.Trigger == trigger }); at >= 0 {
				m.triggers = append(m.triggers, old.triggers[at])
				continue
			}
		}
		armed := armedTrigger{Trigger: trigger}
		if armed.wind(t.Now()); trigger.Type == macro.OnVisit {
			t.Tell(fmt.Sprintf("%q runs on a visit to %s.", saved.Name, trigger.URL))
		} else {
			t.Tell(fmt.Sprintf("%q runs next on %s.", saved.Name, armed.due.Format("Mon 2 Jan 2006 at 15:04 MST")))
		}
		m.triggers = append(m.triggers, armed)
	}
	return m
}

func (a *armedTrigger) wind(now time.Time) {
	if times, err := a.Schedule(); err == nil {
		a.due = times.Next(now)
	}
}

func (t *Triggers) wantsVisits() bool {
	for _, m := range t.armed {
		if slices.ContainsFunc(m.triggers, func(a armedTrigger) bool { return a.Type == macro.OnVisit }) {
			return true
		}
	}
	return false
}

// fireDue fires once for all the times that have passed, as they do while the computer sleeps.
func (t *Triggers) fireDue(ctx context.Context) {
	now := t.Now()
	for _, m := range t.armed {
		for at := range m.triggers {
			if a := &m.triggers[at]; !a.due.IsZero() && !now.Before(a.due) {
				a.wind(now)
				t.fire(ctx, firing{m.Saved, a.Trigger, 0})
			}
		}
	}
}

func (t *Triggers) fireFor(ctx context.Context, visit bridge.Visit) {
	for _, m := range t.armed {
		if at := slices.IndexFunc(m.triggers, func(a armedTrigger) bool { return a.MatchesURL(visit.URL) }); at >= 0 {
			t.fire(ctx, firing{m.Saved, m.triggers[at].Trigger, visit.Tab})
		}
	}
}
