package player

import (
	"context"
	"fmt"
	"os"
	"time"

	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/macro"
	"rote/internal/page"
)

// Past is what earlier tries have left of a row.
type Past struct {
	// Earlier is the result of a try that may have sent the row.
	Earlier *Result
	// IsAsked is set when the row is to run unless the confirm steps find it.
	IsAsked bool
}

// take is one row, through all its tries.
type take struct {
	*Player
	ctx    context.Context
	number int
	vars   macro.Vars
	notes  []string
	// hasRenewed is set when the row has renewed the login, at a time when so many rows were done.
	hasRenewed    bool
	doneAtRenewal int64
}

// Take runs a row, and settles as far as it can whether the site has it. A row that may have been sent is run again
// only if it is asked for, or if the confirm steps show that the site lacks it. vars override the macro's own.
func (p *Player) Take(ctx context.Context, number int, vars macro.Vars, past Past) Result {
	t := &take{Player: p, ctx: ctx, number: number, vars: vars}
	defer p.Page.RestoreViewport()
	result := t.settle(past)
	result.Warnings = append(t.notes, result.Warnings...)
	if result.Status == Done && p.Login != nil {
		p.Login.done.Add(1)
	}
	return result
}

func (t *take) settle(past Past) Result {
	for {
		if past.Earlier != nil {
			switch found := t.lookUp(); {
			case found.verdict == isThere:
				return found.done(*past.Earlier)
			case found.verdict == isNotThere:
				t.notes, past = append(t.notes, "an earlier try was cut off or failed, and the confirm steps did not find the row on the site"), Past{}
			case !past.IsAsked || found.isInterrupted():
				return found.unsettled(*past.Earlier)
			}
		}
		r := t.playPart(t.ctx, t.Macro, t.number, t.vars)
		if !r.session.hasEnded || r.result.Acted {
			t.portray(&r.result)
		}
		result := r.result
		if r.session.hasEnded {
			err := t.renew(r)
			if err == nil {
				if result.Acted {
					past = Past{Earlier: &result}
				}
				continue
			}
			r.fail(err)
			result = r.result
		} else if result.Status == Unknown && !isInterruption(&result.Error.Error) {
			result = t.settleNow(result, result.Error.Code == fault.Timeout || fault.Is(r.doubt, fault.Timeout))
		}
		return t.recalling(result, past)
	}
}

// recalling adds to a result that an earlier try may have sent the row.
func (t *take) recalling(result Result, past Past) Result {
	switch {
	case past.Earlier == nil:
	case result.IsPending:
		// It is as it was, and has to be asked for again.
		return lookup{failure: result.Error}.unsettled(*past.Earlier)
	default:
		t.notes = append(t.notes, fmt.Sprintf("an earlier try had acted on the site, and ended as %s", past.Earlier.Status))
		result.Acted = result.Status != Done
	}
	return result
}

// settleNow looks up a row that has just become unknown.
func (t *take) settleNow(result Result, mayStillCome bool) Result {
	switch found := t.lookUp(); {
	case found.verdict == isThere:
		return found.done(result)
	case found.verdict == isUnclear:
		return found.unsettled(result)
	case mayStillCome:
		t.notes = append(t.notes, "the confirm steps did not find the row, but the site may still be working on it; resuming the run looks again")
	default:
		result.Status, result.Error = Failed, reworded(result.Error, ". The confirm steps did not find the row on the site")
	}
	return result
}

// pictureTime bounds a screenshot of a failure, whose page may hang.
const pictureTime = 5 * time.Second

func (t *take) portray(result *Result) {
	if t.IsLive || result.Error == nil || (result.Status == Skipped && result.Error.Code != DryRun) {
		return
	}
	// An open dialog is no reason for another question.
	t.Page.Hooks = page.Hooks{}
	ctx, cancel := context.WithTimeout(t.ctx, pictureTime)
	defer cancel()
	picture, err := t.Page.Portrait(ctx)
	if err != nil {
		return
	}
	path, err := files.Place(t.Dir, fmt.Sprintf("row-%d-%s.png", t.number, result.Status))
	if err == nil {
		err = os.WriteFile(path, picture.Data, 0o600)
	}
	if err != nil {
		t.notes = append(t.notes, "cannot save a screenshot: "+err.Error())
		return
	}
	result.Screenshot = path
}
