package page

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
)

const (
	// MaxMarkupBytes bounds the HTML that targets are validated against.
	MaxMarkupBytes = 10 << 20
	// MaxValidated bounds the commands of one call.
	MaxValidated = 500

	validationTime = 2 * time.Minute
)

// CheckMarkup refuses what Validate would, and needs no browser.
func CheckMarkup(commands []macro.Step, markup string) error {
	switch {
	case len(markup) > MaxMarkupBytes:
		return fault.New(fault.LimitExceeded, "the html has %d bytes, and the limit is %d; leave out its scripts and pictures, or give a part of the page", len(markup), MaxMarkupBytes)
	case len(commands) > MaxValidated:
		return fault.New(fault.LimitExceeded, "there are %d commands, and the limit for one page is %d", len(commands), MaxValidated)
	case strings.TrimSpace(markup) == "":
		return fault.New(fault.InvalidArgument, "the html is empty; give the page's markup, as document.documentElement.outerHTML has it")
	}
	return nil
}

// Validate resolves the target of each command against some HTML, in a browser context of its own where no script runs
// and nothing is fetched. vars fills the targets, and may be nil.
func (d *Driver) Validate(ctx context.Context, commands []macro.Step, markup string, vars macro.Vars) ([]Validation, error) {
	if err := CheckMarkup(commands, markup); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(commands, func(c macro.Step) bool { return c.Target != nil }) {
		return []Validation{}, nil
	}
	own, err := d.Isolate(ctx, Isolation{})
	if err != nil {
		return nil, err
	}
	defer own.Close()
	// It reaches no origin at all.
	own.options.Allow = nil
	p, err := own.Hold(ctx, true)
	if err == nil {
		err = p.show(ctx, markup)
	}
	if err != nil {
		return nil, err
	}
	o := p.begin(ctx, validationTime)
	var results []Validation
	err = o.retry(func() (err error) {
		v := validator{op: o, scope: macro.Scope{Vars: macro.Vars{}, Row: 1, Index: 1}}
		maps.Copy(v.scope.Vars, vars)
		results, err = v.run(commands)
		return err
	})
	return results, o.finish(err)
}

type validator struct {
	*op
	scope macro.Scope
	// inside is the document that frame commands have led to. It is nil if that is not in the markup.
	top, inside *world
	probes      []*probe
}

func (v *validator) run(commands []macro.Step) (_ []Validation, err error) {
	if v.top, err = v.topWorld(); err != nil {
		return nil, err
	}
	v.inside = v.top
	// The probes point into it, so it must not grow.
	results := make([]Validation, 0, len(commands))
	for i, command := range commands {
		if command.Target != nil {
			results = append(results, Validation{Command: i + 1, Label: command.Caption()})
			err = v.plan(command, &results[len(results)-1])
		}
		if err == nil {
			err = v.heed(command)
		}
		if err != nil {
			return nil, err
		}
	}
	return results, v.resolveAll()
}

func (v *validator) plan(command macro.Step, result *Validation) error {
	pr := probe{Type: command.Type, mayMiss: command.Options.Optional, into: &result.Resolution}
	switch assertion, _ := macro.ParseAssertion(command.Value); command.Type {
	case macro.ExtractList:
		pr.Many = true
	case macro.If, macro.While, macro.WaitFor:
		pr.Many, pr.mayMiss = true, pr.mayMiss || command.Type != macro.WaitFor || command.Value == "hidden"
	case macro.Assert:
		pr.Many = slices.Contains([]macro.AssertKind{macro.AssertExists, macro.AssertNotExists, macro.AssertCount}, assertion.Kind)
		pr.mayMiss = pr.mayMiss || assertion.Kind == macro.AssertNotExists || (assertion.Kind == macro.AssertCount && assertion.Arg == "0")
	case macro.Drag:
		result.To = &Resolution{}
		if err := v.add(probe{into: result.To}, command.Options.To); err != nil {
			return err
		}
	}
	return v.add(pr, command.Target)
}

const outOfSight = "Its frame is not in the markup, which holds a frame's content only in srcdoc. Validate it against the frame's own HTML."

func (v *validator) add(pr probe, target *macro.Target) (err error) {
	pr.into.Samples = []Sample{}
	if pr.Target, err = v.scope.FillTarget(target); err != nil {
		pr.into.Note = fmt.Sprintf("Not resolved: %s. Give example values in vars.", strings.TrimSuffix(err.Error(), "; give it in vars or as a column of the data"))
		return nil
	}
	switch pr.start, err = v.startOf(pr.Target); {
	case isSetback(err) || fault.Is(err, fault.InvalidArgument):
		pr.into.Note = fmt.Sprintf("Not resolved: %v.", err)
	case err != nil:
		return err
	case pr.start == nil:
		pr.into.Note = outOfSight
	default:
		v.probes = append(v.probes, &pr)
	}
	return nil
}

// startOf is startWorld for a page whose frames may be empty shells. For one of those it gives nil.
func (v *validator) startOf(target *macro.Target) (w *world, err error) {
	for target.Within != nil {
		target = target.Within
	}
	if len(target.Locators[0].Frame) == 0 {
		return v.inside, nil
	}
	w = v.top
	for _, selector := range target.Locators[0].Frame {
		if w, err = v.enter(w, &macro.Target{Locators: []macro.Locator{{Kind: macro.ByCSS, Value: selector}}}, false); w == nil {
			return nil, aboutFrame(err, "for its frame "+selector)
		}
	}
	return w, nil
}

func (v *validator) enter(from *world, target *macro.Target, anyDepth bool) (*world, error) {
	f, err := v.findFrame(from, target, anyDepth)
	if err != nil {
		return nil, err
	}
	w, err := v.worldOf(f)
	if err != nil {
		return nil, err
	}
	if isWritten, err := v.isWritten(w); !isWritten {
		return nil, err
	}
	return w, nil
}

// isWritten reports whether a frame's content is in the markup.
func (v *validator) isWritten(w *world) (bool, error) {
	if !read(v.tab, func() bool { return strings.HasPrefix(w.frame.url, "about:srcdoc") }) {
		return false, nil
	}
	isStandIn, err := call[bool](v.op, w, "isStandIn")
	return err == nil && !isStandIn, err
}

// heed takes in what a command means for the targets after it.
func (v *validator) heed(command macro.Step) error {
	switch {
	case command.Type == macro.SetVar:
		if value, err := v.scope.Value(command.Value); err == nil {
			v.scope.Vars[command.Stores()] = value
		}
	case command.Type == macro.Navigate || (command.Type == macro.Frame && command.Target == nil):
		v.inside = v.top
	case command.Type == macro.Frame:
		var from *world
		target, err := v.scope.FillTarget(command.Target)
		if err == nil {
			from, err = v.startOf(target)
		}
		if v.inside = nil; from != nil {
			v.inside, err = v.enter(from, target, true)
		}
		// The command's own result says what is wrong with it.
		if !isSetback(err) && !fault.Is(err, fault.InvalidArgument, fault.Forbidden) {
			return err
		}
	}
	return nil
}

// resolveAll looks, as a step does, in each target's own document and, if that shows no match, in the frames in it.
func (v *validator) resolveAll() error {
	groups := map[*world][]*probe{}
	for _, pr := range v.probes {
		groups[pr.start] = append(groups[pr.start], pr)
	}
	for start, group := range groups {
		findings, err := v.findings(start, group)
		if err != nil {
			return err
		}
		for i, pr := range group {
			pr.found = findings[i]
		}
		missed := slices.DeleteFunc(slices.Clone(group), func(pr *probe) bool { return pr.found.Count > pr.found.Hidden || pr.found.Flaw != "" })
		remote, err := v.searchFrames(start, missed)
		if err != nil {
			return err
		}
		for _, pr := range group {
			*pr.into = pr.verdict(remote)
		}
	}
	return nil
}

// searchFrames also counts the frames that it cannot search.
func (v *validator) searchFrames(start *world, missed []*probe) (remote int, err error) {
	if len(missed) == 0 {
		return 0, nil
	}
	inner, unsure, err := v.innerWorlds(start)
	if err == nil && unsure && !v.isLastTry && time.Since(v.began) < minPatience {
		err = &setback{status: loading, seen: "a frame is still loading"}
	}
	if err != nil {
		return 0, err
	}
	for _, w := range inner {
		if isWritten, err := v.isWritten(w); err != nil {
			return 0, err
		} else if !isWritten {
			remote++
			continue
		}
		findings, err := v.findings(w, missed)
		if err != nil {
			return 0, err
		}
		for i, pr := range missed {
			pr.found.merge(findings[i])
		}
	}
	return remote, nil
}

func (v *validator) findings(w *world, probes []*probe) ([]finding, error) {
	if _, err := v.adoptClosedRoots(w, true); err != nil {
		return nil, err
	}
	chain, err := v.frameChain(w)
	if err != nil {
		return nil, err
	}
	findings, err := call[[]finding](v.op, w, "validate", probes)
	for _, found := range findings {
		for _, sample := range slices.Concat(found.Samples, found.NearMisses) {
			asTemplate(&macro.Target{Locators: sample.Locators}, chain)
			asTemplate(sample.Target, chain)
		}
	}
	return findings, err
}
