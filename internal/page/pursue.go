package page

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"rote/internal/fault"
)

// hastyPatience is how long a hasty query waits for an ambiguous target to become clear.
const hastyPatience = 300 * time.Millisecond

// pursue runs tries on an element, after the page has settled, and words the failure if none works.
func (p *Page) pursue(ctx context.Context, q Query, try func(o *op) error) error {
	o := p.begin(ctx, q.Timeout)
	return o.explain(q, o.persist(q, func() error { return try(o) }))
}

func (o *op) persist(q Query, try func() error) error {
	if err := o.settle(); err != nil {
		return err
	}
	o.began = time.Now()
	patient := func() error {
		err := try()
		if last, ok := errors.AsType[*setback](err); ok && q.Hasty && last.status == ambiguous {
			o.timeout = min(o.timeout, max(hastyPatience, time.Since(o.began)).Round(time.Millisecond))
		}
		if last, ok := errors.AsType[*setback](err); ok && q.Optional && last.isAbsence() {
			if o.isLastTry || (!last.unsure && time.Since(o.began) >= q.AbsentAfter) {
				return ErrAbsent
			}
		}
		return err
	}
	if v := o.beginVigil(q); v != nil {
		return o.retry(func() error { return o.watchedTry(v, patient) })
	}
	return o.retry(patient)
}

// explain turns the last setback into an error that says what was tried, what was seen and what to try next.
func (o *op) explain(q Query, err error) error {
	last, ok := errors.AsType[*setback](err)
	if !ok || last.status == loading {
		return o.finish(err)
	}
	code, advice := fault.ElementNotInteractable, "Clear the way in an earlier step, or raise the timeout"
	switch last.status {
	case missing, doubted:
		code, advice = fault.ElementNotFound, "Look at the page for a better locator, or raise the timeout"
		if last.present {
			advice = "Check the value, or raise the timeout"
		}
	case ambiguous:
		code, advice = fault.AmbiguousElement, "Narrow the target with within, hasText or nth"
	case hidden:
		advice = "Reveal it in an earlier step, or raise the timeout"
	}
	failure := fault.New(code, "tried %s for %s; at last, %s. %s", q, o.timeout, last.seen, advice)
	failure.Target = q.String()
	if len(last.candidates) > 0 {
		failure.Candidates, _ = json.Marshal(last.candidates)
	}
	return failure
}
