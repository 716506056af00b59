package quality

import (
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// This file holds the rules on how commands find their elements, and wait for them.

var (
	quotedText   = lazy.Regexp(`"[^"]*"|'[^']*'`)
	expression   = lazy.Regexp(`\{\{.*?\}\}`)
	cssByPlace   = lazy.Regexp(`:nth-[a-z-]+\(\s*\d+\s*\)|:(first|last)-(child|of-type)|(\b(div|span)\s*>\s*){2}[a-z]|^(html\s*>\s*)?body\s*>\s*\w+\s*>`)
	xpathByPlace = lazy.Regexp(`\[\s*(\d+|last\(\)[\s\d-]*|position\(\)\s*=\s*\d+)\s*\]|^/html/body/`)
	aboutOrder   = lazy.Regexp(`(?i)\b(first|second|third|last|top|bottom|sort\w*|order\w*|newest|oldest|latest)\b`)

	cssName       = lazy.Regexp(`[#.]((?:\\.|[\w-])+)`)
	nameInAttr    = lazy.Regexp(`[\[@](?:id|class)\s*(?:~?=|,)\s*["']?([^"'\]]+)`)
	fromFramework = lazy.Regexp(`(?i)^(ember|react|radix|headlessui|mui|mat|cdk|ng|ext|yui|gwt|ui-id|el-id|rc[-_]|pv_id|downshift|select2|jss|makeStyles|jsx|svelte)([-_:][a-z_:-]*|gen|)\d|[:«]r[0-9a-z]{1,3}[:»]|^_r_|^sc-[a-z]{5,7}$|^css-[a-z]*\d[a-z\d]*$|\d{5}|[-_]\d{4}$`)
	aYear         = lazy.Regexp(`[-_](19|20)\d\d$`)
	hashLike      = lazy.Regexp(`(?i)\d[a-z]+\d|^\d+[a-z]{4}|[a-z]\d+[a-z]+\d`)
	wordWithDigit = lazy.Regexp(`(?i)^(\d+x\d+|\d?fa|i18n|a11y|l10n)$`)

	sleeping = lazy.Regexp(`new Promise\(\s*\(?\s*(\w+)\s*\)?\s*=>\s*\{?\s*(?:window\.)?setTimeout\(\s*\w+\s*,`)
)

const betterLocator = `Find it by role and name, as in {"kind": "role", "value": "button:Save"}, or by its label. ` +
	"For one of several, add within and hasText. validate_automation offers a locator for each match."

func (r *review) checkLocators() {
	for _, c := range r.all {
		var placed, generated string
		for _, target := range []*macro.Target{c.Target, c.Options.To} {
			// Only the first locator counts: a fallback does no harm while that one works.
			for t := target; t != nil && len(t.Locators) > 0; t = t.Within {
				if first := t.Locators[0]; placed == "" && (t.Nth != nil || goesByPlace(first)) && !r.meansPlace(c, t) {
					placed = r.quote(first.Value)
				} else if generated == "" && slices.ContainsFunc(namesIn(first), looksGenerated) {
					generated = r.quote(first.Value)
				}
			}
		}
		if placed != "" {
			r.report(positionalLocator, c.at, betterLocator, "The target %s goes by position, so it finds another element when the page is rearranged.", placed)
		}
		if generated != "" {
			r.report(generatedLocator, c.at, betterLocator, "The locator %s has a name that looks generated, which the next build may change.", generated)
		}
	}
}

func goesByPlace(l macro.Locator) bool {
	syntax := quotedText().ReplaceAllString(strings.TrimSpace(l.Value), `""`)
	switch l.Kind {
	case macro.ByXPath:
		return xpathByPlace().MatchString(syntax)
	case macro.ByText, macro.ByLabel, macro.ByRole:
		return false
	default:
		return cssByPlace().MatchString(syntax)
	}
}

// meansPlace reports whether no name would do: the command reads a cell of a named row, or the test is about order.
func (r *review) meansPlace(c command, t *macro.Target) bool {
	reading := []macro.StepType{macro.Assert, macro.Extract, macro.ExtractList, macro.WaitFor}
	isColumn := c.Type == macro.ExtractList || (t.Within != nil && t.Within.HasText != "")
	return slices.Contains(reading, c.Type) && (isColumn || aboutOrder().MatchString(r.sentences(c)))
}

// namesIn lists the ids and classes that a locator depends on.
func namesIn(l macro.Locator) (names []string) {
	value := expression().ReplaceAllString(strings.TrimSpace(l.Value), "x")
	if l.Kind != macro.ByID && l.Kind != macro.ByCSS && l.Kind != macro.ByXPath {
		return nil
	}
	if l.Kind == macro.ByID && !strings.ContainsAny(value, " >[") {
		return []string{strings.ReplaceAll(strings.TrimPrefix(value, "#"), `\`, "")}
	}
	for _, match := range nameInAttr().FindAllStringSubmatch(value, -1) {
		names = append(names, strings.Fields(match[1])...)
	}
	if l.Kind != macro.ByXPath {
		for _, match := range cssName().FindAllStringSubmatch(quotedText().ReplaceAllString(value, ""), -1) {
			names = append(names, strings.ReplaceAll(match[1], `\`, ""))
		}
	}
	return names
}

func looksGenerated(name string) bool {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' })
	return fromFramework().MatchString(aYear().ReplaceAllString(name, "")) || slices.ContainsFunc(parts, func(part string) bool {
		return len(part) >= 5 && hashLike().MatchString(part) && !wordWithDigit().MatchString(part)
	})
}

func (r *review) checkWaits() {
	for _, c := range r.all {
		if c.Type == macro.Wait || (c.Type == macro.RunJS && sleeping().MatchString(c.Value)) {
			r.report(fixedWait, c.at, "Remove it: each command waits for its element. To wait for something else, use waitFor or assert, with timeoutMs if it is slow.",
				"The command waits for a fixed time, which is too long on most days and too short on some.")
		}
	}
}
