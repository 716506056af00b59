package executor

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/mail"
	"rote/internal/player"
	"rote/internal/suite"
	"rote/internal/vault"
)

// plan is a job as macros, checked. It does not change once it is made.
type plan struct {
	suite.Job
	preconditions, cleanups []*part
	steps                   *part
	callees                 map[string]*macro.Macro
	manualSteps             []int
	// vars holds a macro.Sealed for each secret, whose values are in secrets.
	vars      macro.Vars
	secrets   map[string]string
	origins   []string
	mailboxes map[string]*mail.Box
}

// part is a precondition, a cleanup, or the commands of all steps.
type part struct {
	*macro.Macro
	places     []suite.Place
	savesLogin bool
}

func (p *part) place(at player.Spot) suite.Place {
	place := p.places[at.Top]
	if at.Macro != p.Macro {
		place.Action, place.Command = at.Macro.Name, at.Index+1
	}
	return place
}

// describe names a place as messages do.
func describe(place suite.Place) string {
	where := fmt.Sprintf("%s %q", place.Part, place.Action)
	if place.Part == suite.InStep {
		if where = fmt.Sprintf("step %d", place.Step); place.Action != "" {
			where += fmt.Sprintf(", action %q", place.Action)
		}
	}
	if place.Command == 0 {
		return where
	}
	return fmt.Sprintf("%s, command %d", where, place.Command)
}

// placedError is an error of a test that has not run.
type placedError struct {
	error
	suite.Place
}

func (e placedError) Unwrap() error { return e.error }

func failureOf(err error) *suite.Failure {
	placed, _ := errors.AsType[placedError](err)
	return &suite.Failure{Error: *fault.From(err), Place: placed.Place}
}

func macroOf(name string, commands []macro.Step) *macro.Macro {
	m := &macro.Macro{Name: name, Steps: slices.Clone(commands)}
	m.NameSteps()
	return m
}

func partsOf(kind suite.Part, actions []suite.Action) (parts []*part) {
	for _, action := range actions {
		p := &part{Macro: macroOf(action.Name, action.Commands), savesLogin: action.SavesLogin && kind == suite.InPrecondition}
		for i := range action.Commands {
			p.places = append(p.places, suite.Place{Part: kind, Action: action.Name, Command: i + 1})
		}
		if len(p.places) > 0 {
			parts = append(parts, p)
		}
	}
	return parts
}

// layOut gives a plan that is not checked yet.
func layOut(job suite.Job) *plan {
	p := &plan{
		Job: job, callees: map[string]*macro.Macro{}, steps: &part{},
		preconditions: partsOf(suite.InPrecondition, job.Case.Preconditions), cleanups: partsOf(suite.InCleanup, job.Case.Cleanups),
	}
	for name, action := range job.Case.Callees {
		p.callees[strings.TrimSpace(name)] = macroOf(cmp.Or(action.Name, name), action.Commands)
	}
	var commands []macro.Step
	for s, step := range job.Case.Steps {
		if !slices.ContainsFunc(step.Commands, func(c macro.Step) bool { return c.Type != macro.Comment }) {
			p.manualSteps = append(p.manualSteps, s+1)
		}
		for c, command := range step.Commands {
			commands, p.steps.places = append(commands, command), append(p.steps.places, suite.Place{Part: suite.InStep, Step: s + 1, Command: c + 1})
		}
	}
	p.steps.Macro = macroOf(job.Case.Title, commands)
	return p
}

func (e *Executor) plan(job suite.Job) (*plan, error) {
	p := layOut(job)
	switch {
	case len(p.manualSteps) == len(job.Case.Steps):
		return nil, fault.New(fault.InvalidArgument, "this is a manual test: none of its steps has commands. Give them some, or carry it out by hand and record the result")
	case job.Retries < 0 || job.Retries > suite.MaxRetries:
		return nil, fault.New(fault.LimitExceeded, "a test may have from 0 to %d retries, not %d", suite.MaxRetries, job.Retries)
	case !slices.Contains([]suite.Evidence{"", suite.Everything, suite.OfFailures}, job.Evidence):
		return nil, fault.New(fault.InvalidArgument, "the evidence must be %s or %s, not %.40q", suite.Everything, suite.OfFailures, job.Evidence)
	}
	return p, e.ready(p)
}

func (e *Executor) ready(p *plan) error {
	if err := p.takeVariables(); err != nil {
		return err
	}
	if err := p.checkVariables(); err != nil {
		return err
	}
	return e.provide(p)
}

func (p *plan) parts() []*part { return slices.Concat(p.preconditions, []*part{p.steps}, p.cleanups) }

func (p *plan) takeVariables() (err error) {
	p.vars, p.secrets = macro.Vars{}, map[string]string{}
	for _, v := range p.Environment.Variables {
		if p.vars[v.Key] = v.Value; v.Secret {
			p.vars[v.Key], p.secrets[v.Key] = macro.Sealed{{Secret: v.Key}}, v.Value
		}
	}
	origins := slices.Clone(p.Environment.Origins)
	if p.Environment.BaseURL != "" {
		base, err := url.Parse(p.Environment.BaseURL)
		if err != nil || base.Host == "" || (base.Scheme != "http" && base.Scheme != "https") {
			return fault.New(fault.InvalidArgument, "the baseUrl of the environment %q is not a whole http or https URL", p.Environment.Name)
		}
		origins = append([]string{base.Scheme + "://" + base.Host}, origins...)
	}
	for _, each := range origins {
		parsed, err := vault.ParseOrigins([]string{each})
		if err != nil && len(p.secrets) > 0 {
			return fault.New(fault.InvalidArgument, "the environment %q cannot give its secrets to %.200q, which is not the origin of one site", p.Environment.Name, each)
		}
		p.origins = append(p.origins, parsed...)
	}
	return nil
}

func (p *plan) lookUp(name string) (*macro.Macro, error) {
	if m := p.callees[strings.TrimSpace(name)]; m != nil {
		return m, nil
	}
	return nil, fault.New(fault.NotFound, "there is no reusable action with the name or id %.80q", name)
}

var leadingStep = regexp.MustCompile(`(?m)^(- )?step (\d+)`)

// checkVariables refuses a variable that neither the environment nor an earlier command defines.
func (p *plan) checkVariables() error {
	whole, places := &macro.Macro{}, []suite.Place{}
	for _, each := range p.parts() {
		whole.Steps, places = append(whole.Steps, each.Steps...), append(places, each.places...)
	}
	err := macro.CheckVariables(whole, slices.Collect(maps.Keys(p.vars)), p.lookUp)
	if err == nil {
		return nil
	}
	failure, first := fault.From(err), suite.Place{}
	failure.Message = leadingStep.ReplaceAllStringFunc(failure.Message, func(lead string) string {
		found := leadingStep.FindStringSubmatch(lead)
		number, _ := strconv.Atoi(found[2])
		if number < 1 || number > len(places) {
			return lead
		}
		first = cmp.Or(first, places[number-1])
		return found[1] + describe(places[number-1])
	})
	return placedError{failure, first}
}

// provide finds what the commands need beside the browser, so that a missing setting stops no test halfway.
func (e *Executor) provide(p *plan) (err error) {
	p.mailboxes = map[string]*mail.Box{}
	loan := vault.Lend(p.secrets, nil)
	for _, m := range p.macros() {
		for _, piece := range m.Secrets() {
			if _, err := loan.Get(piece.Secret); err != nil {
				return err
			}
		}
		for _, step := range m.Steps {
			account := cmp.Or(strings.TrimSpace(step.Options.Account), macro.DefaultAccount)
			switch {
			case step.Type == macro.AIDecide && e.options.Model == nil:
				return fault.New(fault.InvalidArgument, "the command %q needs a model, and none is set up: set ROTE_MODEL, and ROTE_MODEL_KEY or ROTE_MODEL_URL, where the test runs", step.Label)
			case step.Type == macro.Upload && e.options.Files == nil:
				return fault.New(fault.Forbidden, "the command %q uploads a file, and no folder is allowed for that; pass --files", step.Label)
			case step.ReadsMailbox() && p.mailboxes[account] == nil:
				if p.mailboxes[account], err = e.mailbox(account); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// macros lists the parts, and the actions that they can call.
func (p *plan) macros() (all []*macro.Macro) {
	for _, each := range p.parts() {
		all = append(all, each.Macro)
	}
	return p.reach(all...)
}

// reach adds to some macros those that they call, at any depth.
func (p *plan) reach(all ...*macro.Macro) []*macro.Macro {
	for i := 0; i < len(all); i++ {
		for _, step := range all[i].Steps {
			if callee := p.callees[strings.TrimSpace(step.Value)]; step.Type == macro.Call && callee != nil && !slices.Contains(all, callee) {
				all = append(all, callee)
			}
		}
	}
	return all
}
