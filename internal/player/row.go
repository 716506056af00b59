package player

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

const (
	// maxRemarks bounds the warnings and the files that one row lists.
	maxRemarks = 1000
	// openingTimeout bounds the opening of startUrl, which has no options to raise it with.
	openingTimeout = 30 * time.Second
)

// row is one row under way.
type row struct {
	*Player
	// part is the macro, or its confirm or signIn steps.
	part   *macro.Macro
	ctx    context.Context
	cancel context.CancelCauseFunc
	result Result
	// step is the number of the top macro's step, and place names the current step in words.
	step  int
	place string
	// announced is set once the host knows that the row may send, and sent once it may have.
	announced, sent bool
	skipped         bool
	// looked is set when a step has looked at the page since the last input. The macro then judges that for itself.
	looked bool
	// doubt names a request that the site had not answered when a step failed.
	doubt    error
	findings map[*macro.Step]Finding
	inbox    inbox
	// spotted holds the pictures of steps that have not yet found their element.
	spotted map[*macro.Step]page.Spotted
	session session
	// hasFilled is set once a dry run has filled a field.
	hasFilled bool
	// hasPassedOver is set when an answer has gone on without a step.
	hasPassedOver bool
	// director is nil but in a Sequence.
	director Director
	soft     softFailures
}

func (p *Player) newRow(ctx context.Context, part *macro.Macro, number int) *row {
	r := &row{Player: p, part: part, result: Result{Row: number, Status: Done, Vars: macro.Vars{}}, place: "opening startUrl"}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	r.announced = part.Section != macro.Main || p.IsDry
	return r
}

// playPart runs the steps of one part once.
func (p *Player) playPart(ctx context.Context, part *macro.Macro, number int, vars macro.Vars) *row {
	r := p.newRow(ctx, part, number)
	defer r.cancel(nil)
	p.Page.Hooks = page.Hooks{OnDialog: r.onDialog, OnNote: r.log, OnWarning: r.warn}
	if r.isDry() {
		lift := p.Page.HoldWrites()
		defer func() { lift(r.hasFilled && !r.session.hasEnded) }()
	}
	err := r.play(merged(p.Macro.Vars, vars))
	if err != nil && part.Section == macro.Main {
		// Before the wait for it: an answer that comes after the step has given up was never looked at.
		r.doubt = p.Page.Doubt()
	}
	finished := r.ctx.Err() == nil && !fault.Is(err, fault.Disconnected, fault.DebuggerUnavailable, fault.PageCrashed, fault.Timeout, fault.DialogOpen)
	if finished {
		if finishErr := r.finish(); err == nil {
			err = finishErr
		}
	}
	if (err == nil && !finished) || r.session.hasEnded {
		// The last step may have ended, but not what it set off.
		err = context.Cause(r.ctx)
	}
	if r.session.hasEnded && r.wasTurnedAway() {
		r.sent = false
	}
	r.clearMocks()
	err = r.withSoftFailures(err)
	if err == nil && r.isDry() {
		r.place, err = "after the last step", errNothingToSubmit
	}
	if err != nil {
		r.fail(err)
	} else {
		r.learn()
	}
	r.result.Vars = p.Page.HidePasswords(r.result.Vars)
	return r
}

func merged(layers ...macro.Vars) macro.Vars {
	all := macro.Vars{}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	return all
}

func (r *row) play(vars macro.Vars) (err error) {
	defer fault.Contain(&err)
	f := newFlow(r, r.part, vars, nil)
	if err := f.joinSession(); err != nil {
		return err
	}
	if err := r.markMail(); err != nil {
		return err
	}
	// The signIn steps begin on the page that asks for them.
	if OpensStartURL(r.part) && r.part.Section != macro.SignIn {
		r.Host.Reached(r.result.Row, 0, nil)
		if err := f.open(r.part.StartURL); err != nil {
			return err
		}
	}
	return f.run()
}

func (f *flow) open(template string) error {
	address, err := f.scope().FillURL(template)
	if err != nil {
		return err
	}
	return f.Page.Start(f.ctx, address, openingTimeout)
}

func (r *row) finish() (err error) {
	defer fault.Contain(&err)
	if err := r.Page.Finish(r.ctx, r.Leaves); err != nil {
		return err
	}
	paths, err := r.Page.Downloads(r.ctx)
	for _, path := range paths {
		r.addFile(path)
	}
	if err != nil || !r.sent || r.isDry() {
		return err
	} else if r.looked {
		return r.checkRedirects()
	}
	if err := r.checkSession(); err != nil {
		return err
	}
	sure, err := r.Page.Rejection()
	if sure {
		return refusal{err}
	}
	return cmp.Or(err, r.Page.Unaccepted())
}

func (r *row) log(line string) { r.Host.Log(r.result.Row, r.Page.MaskSecrets(line)) }

func (r *row) warn(text string) {
	if len(r.result.Warnings) < maxRemarks {
		r.result.Warnings = append(r.result.Warnings, fmt.Sprintf("%s: %s", r.place, r.Page.MaskSecrets(text)))
	}
}

func (r *row) addFile(path string) {
	if len(r.result.Files) == maxRemarks {
		r.log("the row lists no more of its files; this one is " + path)
		return
	}
	r.result.Files = append(r.result.Files, path)
}
