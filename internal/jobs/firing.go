package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/store"
	"rote/internal/webhook"
)

// This file runs a macro whose trigger has fired.

const (
	// profilePatience bounds the wait for a browser profile that another process has.
	profilePatience = time.Hour
	// WindUpPatience is how long a row that is sending gets to end, when Rote is told to.
	WindUpPatience = 30 * time.Second
	webhookTimeout = 30 * time.Second
)

type firing struct {
	Saved
	trigger macro.Trigger
	// tab is the one that was visited.
	tab int
}

func (t *Triggers) fire(ctx context.Context, f firing) {
	service := t.OnSchedule
	if f.trigger.Type == macro.OnVisit {
		service = t.OnVisit
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.busy[f.ID] {
		t.tellOverlap(f)
		return
	}
	if t.busy[f.ID] = true; service == t.OnSchedule {
		t.launched++
	}
	t.firing.Go(func() {
		report, err := t.run(ctx, service, f)
		t.mu.Lock()
		if delete(t.busy, f.ID); service == t.OnSchedule {
			// Between runs the profile is free for the user's other Rote processes.
			if t.launched--; t.launched == 0 {
				service.rest()
			}
		}
		t.mu.Unlock()
		t.conclude(context.WithoutCancel(ctx), f, report, err)
	})
}

func (t *Triggers) run(ctx context.Context, s *Service, f firing) (Report, error) {
	id, err := t.start(ctx, s, f)
	if err != nil {
		return Report{}, err
	}
	t.Tell(fmt.Sprintf("%q has begun, as %s.", f.Name, id))
	lasting := context.WithoutCancel(ctx)
	if s.Wait(ctx, id, -1, nil) != nil {
		s.WindUp(id)
		_ = s.WaitEnd(lasting, id, WindUpPatience)
		_ = s.Stop(lasting, id)
	}
	return s.Report(lasting, id, Filter{})
}

func (t *Triggers) start(ctx context.Context, s *Service, f firing) (string, error) {
	request := Request{Macro: f.Saved, Trigger: string(f.trigger.Type), Tab: page.TabID(f.tab), OnError: SkipRow, Unattended: true}
	for end, hasWaited := time.Now().Add(profilePatience), false; ; hasWaited = true {
		if err := s.checkIdle(ctx, f.Saved); err != nil {
			return "", err
		}
		var id string
		err := s.driver.CheckProfile()
		if err == nil {
			id, err = s.StartAlone(ctx, request)
		}
		if !errors.Is(err, page.ErrProfileInUse) || time.Now().After(end) {
			return id, err
		}
		if !hasWaited {
			t.Tell(fmt.Sprintf("%q waits for the browser profile, which another Rote process is using.", f.Name))
		}
		select {
		case <-time.After(triggerTick):
		case <-ctx.Done():
			return "", fault.New(fault.Cancelled, "Rote ended while the run waited for the browser profile")
		}
	}
}

func (t *Triggers) tellOverlap(f firing) {
	t.Tell(fmt.Sprintf("%q was not started: its last run has not ended.", f.Name))
}

// conclude tells of a firing's outcome, and posts it.
func (t *Triggers) conclude(ctx context.Context, f firing, report Report, err error) {
	if errors.Is(err, errOverlap) {
		t.tellOverlap(f)
		return
	}
	if c := report.Counts; err == nil {
		t.Tell(fmt.Sprintf("%q ended as %s: %d done, %d failed, %d unknown, %d skipped. See `rote runs show %s`.",
			f.Name, report.Status, c.Done, c.Failed, c.Unknown, c.Skipped, report.RunID))
	} else {
		t.Tell(fmt.Sprintf("%q was not started: %v.", f.Name, err))
		report = Report{MacroID: f.ID, Macro: f.Name, Status: store.Failed, Trigger: string(f.trigger.Type), Results: []json.RawMessage{}}
		report.Error, _ = json.Marshal(fault.From(err))
	}
	if f.trigger.Webhook == "" {
		return
	}
	report.Log, report.Vars = nil, nil
	allow := func(origin string) error {
		_, err := t.OnSchedule.driver.CheckURL(origin)
		return err
	}
	if _, err := webhook.Post(ctx, f.trigger.Webhook, report, webhookTimeout, allow); err != nil {
		t.Tell(fmt.Sprintf("The outcome of %q was not posted: %v.", f.Name, err))
	}
}
