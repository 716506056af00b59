package page

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/snip"
)

// comparison is what an assertion expected, and what it found.
type comparison struct{ expected, actual string }

// LastCheck gives what the latest assertion or request expected and found, whether it passed or not. It holds no secret.
func (p *Page) LastCheck() (expected, actual string) {
	last := read(p.home, func() comparison { return p.home.barrier().checked })
	return last.expected, last.actual
}

// NoteCheck sets what LastCheck gives, for an assertion that is not about the page.
func (p *Page) NoteCheck(expected, actual string) {
	last := comparison{snip.To(p.Mask(expected), 1000), snip.To(p.Mask(actual), 1000)}
	p.home.mu.Lock()
	defer p.home.mu.Unlock()
	p.home.barrier().checked = last
}

// Assert is Verify for an assertion that is not negated and reads no attribute.
func (p *Page) Assert(ctx context.Context, q Query, kind macro.AssertKind, arg string) error {
	return p.Verify(ctx, q, macro.Assertion{Kind: kind, Arg: arg}, "")
}

// claim is an assertion under way.
type claim struct {
	*op
	macro.Assertion
	q    Query
	attr string
	// fits reports whether a text is as the assertion says, if that were not negated.
	fits func(string) bool
	// actual is what the latest try saw of the thing itself.
	actual *string
}

// Verify waits for a filled assertion to be true, and otherwise says what was expected and what was there.
func (p *Page) Verify(ctx context.Context, q Query, a macro.Assertion, attr string) error {
	c := &claim{op: p.begin(ctx, q.Timeout), Assertion: a, q: q, attr: attr}
	p.NoteCheck(c.String(), "")
	if err := c.prepare(); err != nil {
		return err
	}
	err := c.persist(q, c.try)
	if a.Kind == macro.AssertDialogAnswered {
		// An answer that was left would go to a dialog that it is not meant for.
		p.planned = nil
	}
	last, isSetback := errors.AsType[*setback](err)
	switch {
	case c.actual != nil && (err == nil || (isSetback && last.status == untrue)):
		p.NoteCheck(c.String(), *c.actual)
	case isSetback:
		p.NoteCheck(c.String(), last.seen)
	}
	if isSetback && last.status != ambiguous && last.status != loading {
		expected := c.String()
		if q.Target != nil {
			expected += " of " + q.Target.String()
		}
		failure := fault.New(fault.AssertionFailed, "expected %s, but after %s %s", expected, c.timeout, last.seen)
		if q.Target != nil {
			failure.Target = q.Target.String()
		}
		return failure
	}
	if t := p.tab; err == nil && !c.denies() && (q.Target != nil || c.Kind.ReadsText()) {
		t.update(func() { t.barrier().provenAt = t.main.committed })
	}
	// The page has done what it put off, or the step would not be here.
	p.last.deferred = p.last.deferred && (err != nil || c.denies())
	return c.explain(q, err)
}

func (c *claim) String() string {
	words := []string{c.Word()}
	if c.Arg != "" || strings.HasSuffix(string(c.Kind), "Equals") {
		words = append(words, fmt.Sprintf("%q", snip.To(c.Arg, 200)))
	}
	if c.attr != "" {
		words = append(words, "for "+c.attr)
	}
	return strings.Join(words, " ")
}

// denies reports whether a page with nothing on it would bear the claim out.
func (c *claim) denies() bool {
	count, err := macro.ParseCount(c.Arg)
	return c.Not || c.Kind == macro.AssertNotExists || (c.Kind == macro.AssertCount && err == nil && count == 0)
}

func (c *claim) prepare() error {
	wanted := c.Arg
	if c.Kind.ReadsText() || strings.HasPrefix(string(c.Kind), "title") || c.Kind == macro.AssertSelectedEquals {
		wanted = tidy(wanted)
	}
	switch {
	case c.Kind.IsPattern():
		pattern, err := macro.CompilePattern(c.Arg)
		if err != nil {
			return err
		}
		c.fits = pattern.MatchString
	case c.Kind == macro.AssertAttrExists:
		c.fits = func(string) bool { return true }
	case !strings.HasSuffix(string(c.Kind), "Contains"):
		c.fits = func(text string) bool { return text == lineEnds.Replace(wanted) }
	case tidy(wanted) == "":
		return fault.New(fault.InvalidArgument, "%s was given empty text, which anything would contain; check the row's data", c.Word())
	default:
		c.fits = func(text string) bool { return strings.Contains(text, wanted) }
	}
	return nil
}

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return &setback{status: untrue, seen: fmt.Sprintf(format, args...)}
}

// judge decides on one thing by the ways in which it may be written. It is shown as the first.
func (c *claim) judge(what string, forms ...string) error {
	c.actual = new(snip.To(forms[0], 300))
	return unless(slices.ContainsFunc(forms, c.fits) != c.Not, "%s was %q", what, *c.actual)
}

func (c *claim) try() error {
	c.actual = nil
	if !c.denies() {
		return c.test()
	}
	// Before the look, so that an answer which comes meanwhile is not taken for seen.
	doubt := c.doubtDenial()
	return cmp.Or(c.test(), doubt)
}

func (c *claim) test() error {
	switch c.Kind {
	case macro.AssertDialogAnswered:
		return unless(len(c.planned) == 0, "no dialog had come")
	case macro.AssertURLContains, macro.AssertURLEquals, macro.AssertURLMatches, macro.AssertTitleContains, macro.AssertTitleEquals, macro.AssertTitleMatches:
		where, err := c.location()
		if err != nil {
			return err
		}
		if strings.HasPrefix(string(c.Kind), "title") {
			return c.judge("the title", tidy(where.Title))
		}
		c.actual = new(snip.To(c.tab.secrets.hideURL(where.URL), 300))
		return unless((c.fits(where.URL) || c.fits(unescaped(where.URL))) != c.Not, "the URL was %s", *c.actual)
	case macro.AssertExists, macro.AssertNotExists, macro.AssertCount:
		count, err := c.judgeCount(c.q, c.Kind, c.Arg)
		c.actual = new(fmt.Sprintf("%d matched", count))
		return err
	}
	if c.q.Target == nil {
		return c.testPageText()
	}
	element := c.q.quarry()
	element.hidden = (!c.Kind.ReadsText() || c.q.Target.IncludeHidden) && !c.q.Optional
	found, err := c.look(element, want{Kind: wantState, Attr: c.attr, Live: c.q.Live})
	if err != nil {
		return err
	}
	state := valueOf[assertedState](found)
	if c.q.Live && found.Hidden {
		state.Texts = []string{""}
	}
	return c.testElement(state)
}

func (o *op) testCount(q Query, kind macro.AssertKind, arg string) error {
	_, err := o.judgeCount(q, kind, arg)
	return err
}

func (o *op) judgeCount(q Query, kind macro.AssertKind, arg string) (int, error) {
	count, miss, err := o.count(q)
	switch {
	case err != nil:
		return 0, err
	case kind == macro.AssertExists && miss != nil:
		return 0, miss
	case kind == macro.AssertExists:
		return count, nil
	case kind == macro.AssertNotExists:
		return count, unless(count == 0, "%d matched", count)
	}
	wanted, err := macro.ParseCount(arg)
	if err != nil {
		return count, err
	}
	return count, unless(count == wanted, "%d matched", count)
}

type assertedState struct {
	elementState
	// Attr holds the ways in which the attribute may be written, and none if the element lacks it.
	Attr []string
	// Selected holds the labels of the chosen options. It is nil but for a select element.
	Selected []string
	ReadOnly bool
}

func (c *claim) testElement(s assertedState) error {
	readsValue := c.Kind == macro.AssertValueEquals || c.Kind == macro.AssertValueMatches
	switch {
	// A password field has no text, so that any denial would pass.
	case s.Secret && (readsValue || strings.EqualFold(c.attr, "value") || (c.Not && c.Kind.ReadsText() && s.Texts[0] == "")):
		return fault.New(fault.InvalidArgument, "%s is a password field, which is never read", s.Element)
	case readsValue:
		return c.judge("its value", s.Values...)
	case c.Kind.ReadsText():
		return c.judge("its text", s.Texts...)
	case c.Kind.ReadsAttr() && len(s.Attr) == 0:
		c.actual = new("no such attribute")
		return unless(c.Not, "%s had no attribute %s", s.Element, c.attr)
	case c.Kind.ReadsAttr():
		return c.judge("its "+c.attr, s.Attr...)
	case c.Kind == macro.AssertSelectedEquals && s.Selected == nil:
		return fault.New(fault.InvalidArgument, "%s is not a select element", s.Element)
	case c.Kind == macro.AssertSelectedEquals && len(s.Selected) == 0:
		return c.judge("its choice", "")
	case c.Kind == macro.AssertSelectedEquals:
		return c.judge("its choice", s.Selected...)
	case c.Kind == macro.AssertEditable:
		c.actual = new(map[bool]string{false: "editable", true: "not editable"}[s.Disabled || s.ReadOnly])
		return unless((s.Disabled || s.ReadOnly) == c.Not, "%s was %s", s.Element, *c.actual)
	case c.Kind == macro.AssertEnabled || c.Kind == macro.AssertDisabled:
		c.actual = new(string(map[bool]macro.AssertKind{false: macro.AssertEnabled, true: macro.AssertDisabled}[s.Disabled]))
	case s.Checked == nil:
		return fault.New(fault.InvalidArgument, "%s is not a checkbox, radio button or switch", s.Element)
	default:
		c.actual = new(string(map[bool]macro.AssertKind{false: macro.AssertUnchecked, true: macro.AssertChecked}[*s.Checked]))
	}
	return unless(*c.actual == string(c.Kind), "%s was not", s.Element)
}

// tidy makes one space of each run of white space, as the runtime does.
func tidy(text string) string { return strings.Join(strings.Fields(text), " ") }
