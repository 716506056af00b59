package macro

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"rote/internal/fault"
	"rote/internal/snip"
)

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

func tooMuch(format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...)
}

// at says where err happened, unless it is nil.
func at(place string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", place, err)
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }

// each returns what f makes of each item.
func each[T, U any](items []T, f func(T) U) []U {
	made := make([]U, len(items))
	for i, item := range items {
		made[i] = f(item)
	}
	return made
}

// cut makes s fit into one line of a message.
func cut(s string) string { return snip.Line(s, 60) }

func quote(s string) string { return strconv.Quote(cut(s)) }

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// nearest returns the name that word is most likely a slip for, or "".
func nearest[S ~string](word string, names []S) S {
	var best S
	if len(word) > MaxNameBytes {
		return best
	}
	word = separators.Replace(strings.ToLower(word))
	length := utf8.RuneCountInString(word)
	least := 3
	for _, name := range names {
		folded := separators.Replace(strings.ToLower(string(name)))
		other := utf8.RuneCountInString(folded)
		if max(length-other, other-length) >= least {
			continue
		}
		distance := levenshtein.ComputeDistance(word, folded)
		if distance == 2 && sameLetters(word, folded) {
			distance = 1
		}
		// Two changes turn most short words into some other word.
		if allowed := min(2, min(length, other)/3); distance <= allowed && distance < least {
			best, least = name, distance
		}
	}
	return best
}

func sameLetters(a, b string) bool {
	x, y := []rune(a), []rune(b)
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y)
}

// suggest ends a message about an unknown word with the near name, or else with the names to choose from.
func suggest[S ~string](word string, names []S) string {
	const most = 45
	if near := nearest(word, names); near != "" {
		return fmt.Sprintf("; did you mean %s?", quote(string(near)))
	}
	if len(names) == 0 {
		return ""
	}
	var shown []string
	for _, name := range names[:min(most, len(names))] {
		shown = append(shown, cut(string(name)))
	}
	if len(names) > most {
		shown = append(shown, "…")
	}
	return "; choose from: " + strings.Join(shown, ", ")
}

// problems gathers what is wrong with some input, so that one answer lets its author fix it all.
type problems struct {
	list []error
}

const maxProblems = 10

func (p *problems) add(err error) {
	if err != nil && !p.full() {
		p.list = append(p.list, err)
	}
}

// full reports that looking further is of no use.
func (p *problems) full() bool { return len(p.list) > maxProblems }

func (p *problems) err() error {
	if len(p.list) == 0 {
		return nil
	}
	if len(p.list) == 1 {
		return fault.From(p.list[0])
	}
	code := fault.InvalidArgument
	lines := []string{fmt.Sprintf("%d problems:", len(p.list))}
	if p.full() {
		lines[0] = fmt.Sprintf("more than %d problems; the first are:", maxProblems)
	}
	for _, problem := range p.list[:min(len(p.list), maxProblems)] {
		if fault.Is(problem, fault.LimitExceeded) {
			code = fault.LimitExceeded
		}
		lines = append(lines, "- "+problem.Error())
	}
	return fault.New(code, "%s", strings.Join(lines, "\n"))
}

// DidYouMean gives the end of a message about an unknown word: the name that it may be a slip for, or those there are.
func DidYouMean(word string, names []string) string { return suggest(word, names) }
