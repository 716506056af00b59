package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Match gives, for each wanted name that a column fits, the index of that column. A column fits if it differs
// only in case, spaces and the marks _ - . : and *. An exact match wins; two columns that fit alike are an error.
func Match(columns, wanted []string) (map[string]int, error) {
	byFold := map[string][]int{}
	for i, column := range columns {
		if key := fold(column); key != "" {
			byFold[key] = append(byFold[key], i)
		}
	}
	found := map[string]int{}
	for _, name := range wanted {
		fits := byFold[fold(name)]
		if exact := slices.DeleteFunc(slices.Clone(fits), func(i int) bool { return columns[i] != name }); len(exact) > 0 {
			fits = exact
		}
		switch {
		case len(fits) == 1:
			found[name] = fits[0]
		case len(fits) > 1:
			return nil, clash(columns, fits[0], fits[1], name)
		}
	}
	return found, nil
}

func clash(columns []string, a, b int, name string) error {
	cause := fmt.Sprintf("columns %d and %d are both named %.60q", a+1, b+1, columns[a])
	if columns[a] != columns[b] {
		cause = fmt.Sprintf("columns %d (%.60q) and %d (%.60q) both fit the variable %.60q", a+1, columns[a], b+1, columns[b], name)
	}
	if b >= 30 {
		return invalid("%s; rename one, in the file or with --columns", cause)
	}
	return invalid("%s; rename one, in the file or with --columns: --columns %sother renames column %d", cause, strings.Repeat(",", b), b+1)
}

// fold keeps other signs, since "Price $" and "Price %" are different columns.
func fold(name string) string {
	name = cleanName(name)
	folded := strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune("_-.:*", r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
	if folded == "" {
		return name
	}
	return folded
}

func foldAll(names []string) map[string]bool {
	set := map[string]bool{}
	for _, name := range names {
		if key := fold(name); key != "" {
			set[key] = true
		}
	}
	return set
}

// cleanName takes out what cannot be seen, and so would never be typed into a template.
func cleanName(name string) string {
	return strings.TrimSpace(invisible.Replace(name))
}

var invisible = strings.NewReplacer("\ufeff", "", "\u200b", "", "\u00a0", " ", "\r\n", " ", "\n", " ")

// Names hands out names of columns that Match can tell apart.
type Names struct {
	// last holds, for each name that is taken, the last number that was put after it.
	last map[string]int
}

// Reserve marks names as taken.
func (n *Names) Reserve(names []string) {
	if n.last == nil {
		n.last = map[string]int{}
	}
	for _, name := range names {
		n.last[fold(name)] = 1
	}
}

// Take returns name or, if that or one like it is taken, "name (2)" and so on.
func (n *Names) Take(name string) string {
	key, free := fold(name), name
	for n.last[fold(free)] > 0 {
		n.last[key]++
		free = fmt.Sprintf("%s (%d)", name, n.last[key])
	}
	n.Reserve([]string{free})
	return free
}
