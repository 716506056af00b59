package panel

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/player"
)

const (
	// lookPatience bounds the search for an element that was there a moment ago.
	lookPatience    = 3 * time.Second
	maxPictureBytes = 400 << 10
)

// questionParams name one question, so that nothing meant for it reaches the run's next.
type questionParams struct {
	runParams
	Question int
}

var errPassed = fault.New(fault.Conflict, "that question has been answered or withdrawn")

type answerParams struct {
	questionParams
	Answer player.Answer
}

func (p *Panel) answer(ctx context.Context, params answerParams) (none, error) {
	if params.Question == 0 {
		return none{}, errPassed
	}
	params.Answer.IsPersons = true
	owner, _ := p.owner(params.RunID)
	// A pick that is going on would swallow the run's next click.
	_, _ = p.eraseNow(ctx, none{})
	return none{}, owner.Jobs.Answer(ctx, params.RunID, params.Question, params.Answer)
}

// scene is an open question of this process, in its tab.
type scene struct {
	Engine
	player.Question
	page *page.Page
	// life ends with the question, and when something else is shown.
	life context.Context
}

func (p *Panel) sceneOf(ctx context.Context, params questionParams) (*scene, error) {
	owner, isHere := p.owner(params.RunID)
	report, err := owner.Jobs.Report(ctx, params.RunID, jobs.Filter{Limit: 1})
	switch {
	case err != nil:
		return nil, err
	case report.NeedsUser == nil || report.QuestionCount != params.Question:
		return nil, errPassed
	case !isHere:
		return nil, fault.New(fault.NotFound, "the Rote that has this run is not linked to the extension, so its page cannot be shown")
	}
	s := &scene{Engine: owner, Question: *report.NeedsUser}
	if s.page, err = owner.Driver.Page(ctx, s.Tab); err != nil {
		return nil, err
	}
	life, erase := context.WithCancel(p.life)
	s.life = life
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	p.erase = erase
	go func() {
		defer erase()
		_ = owner.Jobs.WaitPast(life, params.RunID, params.Question)
	}()
	return s, nil
}

func (p *Panel) eraseNow(context.Context, none) (none, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.erase()
	return none{}, nil
}

type showParams struct {
	questionParams
	// Candidate counts from 1, and Target is one that pick has given. With neither, only the page is shown.
	Candidate int
	Target    *macro.Target
	// Raise brings the tab to the front.
	Raise bool
}

// shown is an element that has been highlighted.
type shown struct {
	Element *page.Element `json:"element,omitempty"`
	Target  *macro.Target `json:"target,omitempty"`
	// Picture is a JPEG of a page that is not in the user's Chrome.
	Picture    []byte `json:"picture,omitempty"`
	IsHeadless bool   `json:"isHeadless,omitempty"`
}

func (p *Panel) show(ctx context.Context, params showParams) (shown, error) {
	s, err := p.sceneOf(ctx, params.questionParams)
	if err == nil && params.Raise {
		err = s.page.Activate(ctx, true)
	}
	switch {
	case err != nil:
		return shown{}, err
	case params.Target != nil:
		return s.showTarget(params.Target)
	case params.Candidate != 0:
		return s.showCandidate(params.Candidate)
	}
	return s.pictured(nil), nil
}

func (s *scene) showCandidate(number int) (shown, error) {
	var candidates []page.Element
	if json.Unmarshal(s.Candidates, &candidates) != nil || number < 1 || number > len(candidates) {
		return shown{}, fault.New(fault.InvalidArgument, "the question has no candidate %d", number)
	}
	q, err := s.page.ByRef(candidates[number-1].Ref)
	var got shown
	if err == nil {
		got, err = s.highlight(q)
	}
	if fault.Is(err, fault.StaleRef) {
		err = fault.New(fault.StaleRef, "that element has left the page. Press \"Try again\" to have Rote look anew")
	}
	return got, err
}

// showTarget highlights what the step would act on with that target, which is not always what was picked: the
// step's scope still holds.
func (s *scene) showTarget(target *macro.Target) (shown, error) {
	filled, err := macro.Scope{}.FillTarget(target)
	if err != nil {
		return shown{}, err
	}
	filled.Within, filled.HasText = cmp.Or(s.Within, filled.Within), cmp.Or(s.HasText, filled.HasText)
	got, err := s.highlight(page.Query{Target: filled, Hasty: true})
	if fault.Is(err, fault.ElementNotFound, fault.AmbiguousElement) && (s.Within != nil || s.HasText != "") {
		err = fault.New(fault.ElementNotFound, "the step is limited to a part of the page, and that element is not in it. The step looks for %s", s.Target)
	}
	got.Target = target
	return got, err
}

func (s *scene) highlight(q page.Query) (shown, error) {
	q.Timeout = lookPatience
	element, err := s.page.Resolve(s.life, q)
	if err != nil {
		return shown{}, err
	}
	// Each of an element's locators matches it alone.
	exact, err := macro.Scope{}.FillTarget(&macro.Target{Locators: element.Locators})
	if err == nil {
		err = s.page.Highlight(s.life, exact)
	}
	if err != nil {
		return shown{}, err
	}
	return s.pictured(&element), nil
}

// pictured takes no picture where the person can see the page itself, or a dialog holds it.
func (s *scene) pictured(element *page.Element) shown {
	got := shown{Element: element, IsHeadless: !s.Driver.CanBeSeen()}
	if s.Driver.Extension() != nil || s.Code == fault.DialogOpen {
		return got
	}
	ctx, cancel := context.WithTimeout(s.life, lookPatience)
	defer cancel()
	picture, _ := s.page.Screenshot(ctx, page.Shot{JPEG: true, Quality: 70, MaxBytes: maxPictureBytes})
	got.Picture = picture.Data
	return got
}

// pick has the person point at an element, and highlights it. It answers nothing: a stray click must not steer a run.
func (p *Panel) pick(ctx context.Context, params questionParams) (shown, error) {
	s, err := p.sceneOf(ctx, params)
	switch {
	case err != nil:
		return shown{}, err
	case !s.Driver.CanBeSeen():
		return shown{}, fault.New(fault.Conflict, "this run's browser has no window to point in")
	}
	if err := s.page.Activate(ctx, true); err != nil {
		return shown{}, err
	}
	picking, cancel := context.WithCancel(s.life)
	defer cancel()
	defer context.AfterFunc(ctx, cancel)()
	lesson, err := s.page.Pick(picking)
	if picking.Err() != nil {
		return shown{}, fault.New(fault.Cancelled, "no element was picked")
	} else if err != nil {
		return shown{}, err
	}
	target := lesson.Target(s.Within != nil)
	if len(target.Locators) == 0 {
		return shown{}, fault.New(fault.ElementNotFound, "no locator would find that element again; pick another")
	}
	return s.showTarget(target)
}
