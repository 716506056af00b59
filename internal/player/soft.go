package player

import (
	"fmt"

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
