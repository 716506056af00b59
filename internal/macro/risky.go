package macro

import (
	"slices"
	"strings"
)

var riskyWords = []string{"delete", "remove", "pay", "purchase", "buy", "confirm", "submit order", "checkout", "send money", "transfer"}

var wordBreaks = strings.NewReplacer("-", " ", "_", " ")

// IsRisky reports whether the step may do what cannot be undone: it says so, or its label or its locators do.
func (s Step) IsRisky() bool {
	texts := []string{s.Label}
	if s.Target != nil {
		for _, locator := range s.Target.Locators {
			texts = append(texts, locator.Value)
		}
	}
	return s.Options.Risky || slices.ContainsFunc(texts, SoundsRisky)
}

// SoundsRisky reports whether a label or an element's name speaks of what cannot be undone.
func SoundsRisky(text string) bool {
	said := strings.Join(strings.Fields(wordBreaks.Replace(strings.ToLower(text))), " ")
	return slices.ContainsFunc(riskyWords, func(word string) bool { return strings.Contains(said, word) })
}

// MaySend reports whether the step can make the application store something.
func (s Step) MaySend() bool { return s.Type.MaySend() || s.Options.PressEnter }

// HasVariables reports whether the target may mean another element in each row.
func (t *Target) HasVariables() bool {
	return slices.ContainsFunc(t.templates(), func(template string) bool { return strings.Contains(template, "{{") })
}
