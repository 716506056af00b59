package teach

import (
	"slices"
	"strings"

	"rote/internal/macro"
)

// target gives the target that finds a lesson's element for any row of data.
func (c columns) target(lesson *Lesson) *macro.Target {
	if row := lesson.Row; row != nil {
		if within := c.rowScope(row); within != nil {
			return scoped(within, c.locators(row.Locators), lesson.Frame)
		}
		if len(lesson.Locators) == 0 && len(row.Keys) > 0 {
			return scoped(keyedScope(row), c.locators(row.Locators), lesson.Frame)
		}
	}
	target := &macro.Target{Locators: c.locators(lesson.Locators)}
	setFrame(target, lesson.Frame)
	return target
}

// keyedScope gives the row by a text that only it holds: where it can, as the whole text of a cell, so that the row
// of Anna is not taken when that of Ann has gone.
func keyedScope(row *Row) *macro.Target {
	key := bestKey(row.Keys)
	rows := macro.Locator{Kind: macro.ByCSS, Value: macro.Escape(row.Selector)}
	for _, cell := range row.Cells {
		if cell.Text == key && cell.Row == row.Selector && !strings.Contains(key, `"`) {
			rows = cell.locator(macro.Escape(key))
			break
		}
	}
	return &macro.Target{Locators: []macro.Locator{rows}, HasText: macro.Escape(key)}
}

// locator finds the rows that have a template's text in the place of the cell.
func (c Cell) locator(template string) macro.Locator {
	return macro.Locator{Kind: macro.ByXPath, Value: "//" + c.Row + "[" + c.Path + `[normalize-space()="` + template + `"]]`}
}

func scoped(within *macro.Target, locators []macro.Locator, frame []string) *macro.Target {
	setFrame(within, frame)
	return &macro.Target{Locators: locators, Within: within}
}

func setFrame(target *macro.Target, frame []string) {
	for i := range target.Locators {
		target.Locators[i].Frame = frame
	}
}

// bestKey passes over a row's number, which says nothing of the row.
func bestKey(keys []string) string {
	return keys[max(0, slices.IndexFunc(keys, func(key string) bool {
		return len(strings.Trim(key, "#.")) > 3 || strings.Trim(key, "#.0123456789") != ""
	}))]
}

// rowScope gives the row that holds a column's value, or nil if this one holds none.
func (c columns) rowScope(row *Row) *macro.Target {
	rows := macro.Locator{Kind: macro.ByCSS, Value: macro.Escape(row.Selector)}
	for _, cell := range row.Cells {
		// hasText alone would take the row of joann@ for that of ann@, or one that has the value in another column.
		if one := c.holding(cell.Text); one != nil && (row.Selector != "" || len([]rune(cell.Text)) >= minPartChars) {
			return &macro.Target{Locators: []macro.Locator{cell.locator(one.variable())}, HasText: one.variable()}
		}
	}
	for _, one := range c {
		if slices.ContainsFunc(row.Keys, func(key string) bool { return key == one.value || one.within(key) >= 0 }) {
			return &macro.Target{Locators: []macro.Locator{rows}, HasText: one.variable()}
		}
	}
	return nil
}

// locators makes templates of locators. When one names a column's value, those that do not are dropped: they
// would find the example's element for a row whose own is missing.
func (c columns) locators(learned []macro.Locator) []macro.Locator {
	var fixed, varying []macro.Locator
	for _, locator := range learned {
		plain := macro.Escape(locator.Value)
		if locator.Value = c.inLocator(locator); locator.Value == plain {
			fixed = append(fixed, locator)
		} else {
			varying = append(varying, locator)
		}
	}
	if len(varying) > 0 {
		return varying
	}
	return fixed
}

// inLocator looks only in the words that a person sees, since markup may hold a value by chance.
func (c columns) inLocator(locator macro.Locator) string {
	switch locator.Kind {
	case macro.ByText, macro.ByLabel:
		return c.template(locator.Value)
	case macro.ByRole:
		if role, name, isNamed := strings.Cut(locator.Value, ":"); isNamed {
			return role + ":" + c.template(name)
		}
	case macro.ByAria:
		attribute, quoted, _ := strings.Cut(locator.Value, `"`)
		if name, isQuoted := strings.CutSuffix(quoted, `"]`); isQuoted {
			return attribute + `"` + c.template(name) + `"]`
		}
	default:
	}
	return macro.Escape(locator.Value)
}
