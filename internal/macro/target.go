package macro

import (
	"fmt"
	"slices"
	"strings"
)

// FillTarget returns a copy of t with its variables filled in as data, never as selector syntax; nil for nil.
// In the copy the kinds id, name, placeholder, aria, testid and css all hold a CSS selector, and if one
// locator of a target names a frame, all of them do.
func (s Scope) FillTarget(t *Target) (*Target, error) {
	if t == nil {
		return nil, nil
	}
	filled := &Target{Locators: slices.Clone(t.Locators), First: t.First, IncludeHidden: t.IncludeHidden}
	if t.Nth != nil {
		filled.Nth = new(*t.Nth)
	}
	frame, err := s.fillFrame(t.Frames())
	if err != nil {
		return nil, at("frame", err)
	}
	for i, locator := range t.Locators {
		value, err := s.fillLocator(locator)
		if err != nil {
			return nil, at(locator.describe(), err)
		}
		filled.Locators[i].Value, filled.Locators[i].Frame = value, frame
	}
	if t.HasText != "" {
		if filled.HasText, err = s.fillText(t.HasText); err != nil {
			return nil, at("hasText "+quote(t.HasText), err)
		}
	}
	if filled.Within, err = s.FillTarget(t.Within); err != nil {
		return nil, err
	}
	return filled, nil
}

func (s Scope) fillFrame(selectors []string) ([]string, error) {
	var filled []string
	for _, selector := range selectors {
		value, err := s.fillLocator(Locator{Kind: ByCSS, Value: selector})
		if err != nil {
			return nil, err
		}
		filled = append(filled, value)
	}
	return filled, nil
}

// Frames gives the CSS selectors of the iframes on the way to the target: the first chain that a locator names.
func (t *Target) Frames() []string {
	for _, locator := range t.Locators {
		if len(locator.Frame) > 0 {
			return locator.Frame
		}
	}
	return nil
}

// String describes the target in one short line, by its first locator.
func (t *Target) String() string {
	if t == nil || len(t.Locators) == 0 {
		return "no target"
	}
	line := t.Locators[0].describe()
	if t.HasText != "" {
		line += " having " + quote(t.HasText)
	}
	if t.Nth != nil {
		line += fmt.Sprintf(" (nth %d)", *t.Nth)
	}
	if frame := t.Frames(); frame != nil {
		line += " in frame " + quote(strings.Join(frame, " / "))
	}
	if t.Within != nil {
		line += " within " + t.Within.String()
	}
	return line
}

func (l Locator) describe() string {
	// Once it is filled, a bare test id is a test of each attribute that may hold one.
	first, _, _ := strings.Cut(strings.TrimPrefix(l.Value, `[data-testid="`), `"`)
	if l.Kind == ByTestID && l.Value == ByTestID.selectorFor(first) {
		l.Value = first
	}
	// A selector full of escaped quotes is hard to read.
	if value := cut(l.Value); strings.Contains(value, `"`) && !strings.Contains(value, "'") {
		return string(l.Kind) + " '" + value + "'"
	}
	return string(l.Kind) + " " + quote(l.Value)
}

// check reports each problem of a target, which the messages call path.
func (t *Target) check(path string, report func(error)) {
	if t == nil {
		return
	}
	if len(t.Locators) == 0 {
		report(invalid(`%s needs at least one locator, as in {"locators": [{"kind": "text", "value": "Save"}]}`, path))
	}
	frame := t.Frames()
	for i, locator := range t.Locators {
		report(at(fmt.Sprintf("%s, locator %d", path, i+1), locator.check()))
		if len(locator.Frame) > 0 && !slices.Equal(locator.Frame, frame) {
			report(invalid("%s: its locators name different frames, but they must all lead to one element", path))
		}
	}
	if frame != nil && t.Within != nil {
		report(invalid("%s: frame belongs on the locators of the outermost within, where the search begins", path))
	}
	if t.Nth != nil && *t.Nth < 0 {
		report(invalid("%s.nth counts from 0 and cannot be negative", path))
	}
	if t.Nth != nil && t.First {
		report(invalid("%s has both nth and first; keep one", path))
	}
	if len(t.Locators) > 0 && t.Locators[0].Fallback {
		report(invalid("%s: its first locator cannot be a fallback", path))
	}
	if t.HasText != "" && blank(t.HasText) {
		report(invalid("%s.hasText is blank, so it would keep every match", path))
	}
	t.Within.check(path+".within", report)
}

// StaysInFrame reports whether child frames are left out of the search. There is no first match across frames, and a
// hidden frame cannot be searched.
func (t *Target) StaysInFrame() bool {
	return t != nil && (t.First || t.IncludeHidden || t.Within.StaysInFrame())
}

// templates lists each text of a target that is filled.
func (t *Target) templates() []string {
	var all []string
	for ; t != nil; t = t.Within {
		for _, locator := range t.Locators {
			all = append(all, locator.Value)
		}
		all = append(append(all, t.Frames()...), t.HasText)
	}
	return all
}
