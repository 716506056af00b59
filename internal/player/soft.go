package player

import (
	"fmt"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// softFailures holds the first false assertion that a row has gone on after, and counts them all.
type softFailures struct {
	first error
	step  int
	place string
	count int
}

func isSoft(step macro.Step, err error) bool {
	return step.Options.Soft && fault.Is(err, fault.AssertionFailed)
}

// standing is what forgive needs to know of the time before a step.
type standing struct {
	inputs int
	looked bool
}

func (f *flow) beforeStep() standing { return standing{f.Page.Inputs(), f.looked} }

// forgive makes a warning of the error of a step with ignoreError, unless that leaves open what the site has got.
func (f *flow) forgive(step macro.Step, before standing, err error) error {
	if err == nil {
		return nil
	}
	hasActed := f.Page.Inputs() != before.inputs || (step.Target == nil && step.MaySend())
	isPlain := fault.Is(err, fault.ScriptError) || (!hasActed && fault.Is(err, fault.ElementNotFound, fault.AmbiguousElement,
		fault.ElementNotInteractable, fault.AssertionFailed, fault.InvalidArgument, fault.NotFound, fault.Timeout, fault.NavigationFailed))
	isIgnored := step.Options.IgnoreError && isPlain && f.ctx.Err() == nil && !f.skipped
	if flag := strings.TrimSpace(step.Options.Flag); flag != "" && (isIgnored || isSoft(step, err)) {
		f.store(flag, false)
	}
	if !isIgnored {
		return err
	}
	// A step that has failed is no judge of the input before it.
	f.looked, f.wasAbsent = before.looked && !hasActed, true
	f.warn("it failed, and was ignored: " + err.Error())
	return nil
}

// soften keeps the error of a soft assertion for the row's end, and gives any other back.
func (f *flow) soften(step macro.Step, err error) error {
	if !isSoft(step, err) {
		return err
	}
	if f.soft.count++; f.soft.count == 1 {
		f.soft.first, f.soft.step, f.soft.place = err, f.step, f.place
	} else {
		f.warn(err.Error())
	}
	return nil
}

// withSoftFailures gives the error with which a row ends. Each false assertion that is not that error is a warning.
func (r *row) withSoftFailures(err error) error {
	soft := r.soft
	if soft.count == 0 {
		return err
	}
	if err != nil {
		place := r.place
		r.place = soft.place
		r.warn(soft.first.Error())
		r.place = place
		return err
	}
	if r.step, r.place = soft.step, soft.place; soft.count > 1 {
		return fmt.Errorf("%w. It is the first of %d soft assertions that failed; the warnings have the others", soft.first, soft.count)
	}
	return soft.first
}
