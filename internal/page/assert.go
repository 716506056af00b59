package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// Assert waits for something to be true, and otherwise says what was expected and what was there.
func (p *Page) Assert(ctx context.Context, q Query, kind macro.AssertKind, arg string) error {
	expected := string(kind)
	if arg != "" || kind == macro.AssertValueEquals {
		expected = fmt.Sprintf("%s %q", kind, shorten(arg, 200))
	}
	if strings.HasSuffix(string(kind), "Contains") && tidy(arg) == "" {
		return fault.New(fault.InvalidArgument, "%s was given empty text, which anything would contain; check the row's data", kind)
	}
	if q.Target != nil {
		expected += " of " + q.Target.String()
	}
	o := p.begin(ctx, q.Timeout)
	err := o.persist(q, func() error { return o.test(q, kind, arg) })
	if last, ok := errors.AsType[*setback](err); ok && last.status != ambiguous && last.status != loading {
		failure := fault.New(fault.AssertionFailed, "expected %s, but after %s %s", expected, o.timeout, last.seen)
		if q.Target != nil {
			failure.Target = q.Target.String()
		}
		return failure
	}
	// The page has done what it put off, or the step would not be here.
	p.last.deferred = p.last.deferred && (err != nil || kind == macro.AssertNotExists)
	return o.explain(q, err)
}

func unless(holds bool, format string, args ...any) error {
	if holds {
		return nil
	}
	return &setback{status: untrue, seen: fmt.Sprintf(format, args...)}
}

// test is one try at an assertion.
func (o *op) test(q Query, kind macro.AssertKind, arg string) error {
	switch kind {
	case macro.AssertURLContains, macro.AssertTitleContains:
		where, err := o.location()
		if err != nil {
			return err
		}
		if kind == macro.AssertTitleContains {
			return unless(strings.Contains(tidy(where.Title), tidy(arg)), "the title was %q", shorten(where.Title, 200))
		}
		return unless(strings.Contains(where.URL, arg) || strings.Contains(unescaped(where.URL), arg), "the URL was %s", shorten(o.tab.secrets.hideURL(where.URL), 300))
	case macro.AssertExists, macro.AssertNotExists, macro.AssertCount:
		return o.testCount(q, kind, arg)
	}
	if q.Target == nil {
		return o.testPageText(arg)
	}
	element := q.quarry()
	element.hidden = kind != macro.AssertTextContains && kind != macro.AssertTextEquals && !q.Optional
	found, err := o.look(element, want{Kind: wantState})
	if err != nil {
		return err
	}
	return valueOf[elementState](found).test(kind, arg)
}

func (o *op) testCount(q Query, kind macro.AssertKind, arg string) error {
	count, miss, err := o.count(q)
	switch {
	case err != nil:
		return err
	case kind == macro.AssertExists && miss != nil:
		return miss
	case kind == macro.AssertExists:
		return nil
	case kind == macro.AssertNotExists:
		return unless(count == 0, "%d matched", count)
	}
	wanted, err := macro.ParseCount(arg)
	if err != nil {
		return err
	}
	return unless(count == wanted, "%d matched", count)
}

func (o *op) testPageText(text string) error {
	start, err := o.startWorld(nil)
	if err != nil {
		return err
	}
	look := func(in *world) error {
		got, err := call[answer](o, in, "findText", text)
		if err == nil && got.Status != statusOK {
			err = &setback{status: missing, seen: fmt.Sprintf("the page said %q", got.Seen)}
		}
		return err
	}
	_, err = o.inFrames(start, func(in *world) (found sighting, err error) {
		err = look(in)
		if isSetback(err) {
			if more, err := o.adoptTextRoots(in); err != nil {
				return found, err
			} else if more {
				return found, look(in)
			}
		}
		return found, err
	})
	return err
}

func (s elementState) test(kind macro.AssertKind, arg string) error {
	switch kind {
	case macro.AssertTextContains:
		holds := slices.ContainsFunc(s.Texts, func(text string) bool { return strings.Contains(text, tidy(arg)) })
		return unless(holds, "its text was %q", shorten(s.Texts[0], 300))
	case macro.AssertTextEquals:
		return unless(slices.Contains(s.Texts, tidy(arg)), "its text was %q", shorten(s.Texts[0], 300))
	case macro.AssertValueEquals:
		if s.Secret {
			return fault.New(fault.InvalidArgument, "%s is a password field, which is never read", s.Element)
		}
		return unless(slices.Contains(s.Values, lineEnds.Replace(arg)), "its value was %q", shorten(s.Values[0], 300))
	case macro.AssertChecked, macro.AssertUnchecked:
		if s.Checked == nil {
			return fault.New(fault.InvalidArgument, "%s is not a checkbox, radio button or switch", s.Element)
		}
		return unless(*s.Checked == (kind == macro.AssertChecked), "%s was not", s.Element)
	default:
		return unless(s.Disabled == (kind == macro.AssertDisabled), "%s was not", s.Element)
	}
}

// tidy makes one space of each run of white space, as the runtime does.
func tidy(text string) string { return strings.Join(strings.Fields(text), " ") }
