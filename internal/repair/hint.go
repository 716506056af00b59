package repair

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// A hint is all that is known of a step that has never run. With no rivals to rule neighbours out, only the same
// words will do: "Save draft" is not "Save". The confidences count the clues that agree.
const (
	byOneClue  = 0.9
	byTwoClues = 0.95
	byLikeness = 0.4
)

// Hint is what a step's locators and label say of its element.
type Hint struct {
	// names are what it is called, and keys what its id or field name says, each as its telling words.
	names, keys [][]string
	// label is what a label of the author's says.
	label []string
	kinds []Kind
	// SignsIn is set when the macro types a password, so that a sign-in form is no surprise.
	SignsIn bool
}

var (
	keyInCSS    = lazy.Regexp(`(?:#([\w-]+)|\[(?:id|name|data-[\w-]+)=["']?([^"'\]]+)["']?\]|^\w*\.([\w-]+))$`)
	keyInXPath  = lazy.Regexp(`@(?:id|name|data-[\w-]+)\s*=\s*["']([^"']+)["']\s*\]$`)
	nameInCSS   = lazy.Regexp(`\[(?:aria-label|placeholder|title|alt)=["']([^"']+)["']\]$`)
	nameInXPath = lazy.Regexp(`(?:text\(\)|normalize-space\(\.?\)|\.)\s*=\s*["']([^"']+)["']\s*\]$`)
	quotedName  = lazy.Regexp(`["“']([^"”']+)["”']`)

	// idleWords say what kind of thing it is, or what is done with it.
	idleWords = strings.Fields("btn button input field txt link box checkbox dropdown menu js the")
	verbs     = strings.Fields("click press tap type enter fill select choose pick check tick read extract hover wait on in into for over")

	kindsOfRole = map[string][]Kind{
		"button": {Press}, "link": {Press}, "a": {Press}, "tab": {Press}, "menuitem": {Press}, "heading": {Heading},
		"textbox": {Field}, "searchbox": {Field}, "textarea": {Field}, "combobox": {Choice, Field}, "select": {Choice},
		"checkbox": {Toggle}, "radio": {Toggle}, "switch": {Toggle},
	}
)

func telling(text string) []string {
	return slices.DeleteFunc(split(text), func(word string) bool { return slices.Contains(idleWords, word) })
}

// HintOf reads a target whose variables are filled in. label is empty unless the author wrote it.
func HintOf(target *macro.Target, label string) *Hint {
	h := &Hint{}
	add := func(list *[][]string, words []string) {
		if len(words) > 0 {
			*list = append(*list, words)
		}
	}
	captured := func(pattern *regexp.Regexp, value string) string {
		if match := pattern.FindStringSubmatch(strings.TrimSpace(value)); match != nil {
			return cmp.Or(match[1:]...)
		}
		return ""
	}
	for _, l := range target.Locators {
		h.kinds = append(h.kinds, kindsOfRole[strings.ToLower(l.Tag)]...)
		switch l.Kind {
		case macro.ByText:
			add(&h.names, split(l.Value))
		case macro.ByLabel:
			add(&h.names, split(l.Value))
			h.kinds = append(h.kinds, Field, Choice, Toggle, File)
		case macro.ByRole:
			role, name, _ := strings.Cut(l.Value, ":")
			add(&h.names, split(name))
			if h.kinds = append(h.kinds, kindsOfRole[role]...); kindsOfRole[role] == nil {
				h.kinds = append(h.kinds, Other)
			}
		case macro.ByXPath:
			add(&h.names, split(captured(nameInXPath(), l.Value)))
			add(&h.keys, telling(captured(keyInXPath(), l.Value)))
		default:
			add(&h.names, split(captured(nameInCSS(), l.Value)))
			add(&h.keys, telling(captured(keyInCSS(), l.Value)))
		}
	}
	h.label = telling(cmp.Or(captured(quotedName(), label), label))
	for len(h.label) > 1 && slices.Contains(verbs, h.label[0]) && !quotedName().MatchString(label) {
		h.label = h.label[1:]
	}
	return h
}

// IsEmpty reports whether there is nothing to go by.
func (h *Hint) IsEmpty() bool { return len(h.names)+len(h.keys)+len(h.label) == 0 }

// Judge decides which element of a scene the hint speaks of. A target that matches anything is not repaired this way.
func (h *Hint) Judge(scene *Scene, need Need) Verdict {
	v := Verdict{Why: "nothing on the page is called so", Likeness: 1}
	if scene.IsBusy() {
		return Verdict{Why: StillLoading}
	}
	if len(scene.Located) > 0 || len(scene.Nodes) == 0 {
		return Verdict{}
	}
	l := newLayout(scene)
	for at := range l.parts {
		p := &l.parts[at]
		if !l.serves(at, need) || (len(h.kinds) > 0 && !slices.Contains(h.kinds, p.Kind)) || (!need.Reads && !p.Kind.isControl()) {
			continue
		}
		if c, fits := h.weigh(l, p, need); fits {
			v.Candidates = append(v.Candidates, c)
		}
	}
	slices.SortStableFunc(v.Candidates, func(a, b Candidate) int { return cmp.Compare(b.Confidence, a.Confidence) })
	v.Candidates = v.Candidates[:min(len(v.Candidates), maxCandidates)]
	switch all := v.Candidates; {
	case len(all) == 0 || all[0].Confidence < byOneClue:
	case len(all) > 1 && all[1].Confidence == all[0].Confidence:
		v.Why = "several elements are called so"
		for i := range all {
			all[i].Confidence = min(all[i].Confidence, byLikeness)
		}
	case all[0].IsBarred:
		v.Why = "the element that is called so is in a sign-in form"
	default:
		v.Outcome, v.Why = Swap, ""
	}
	return v
}

func (h *Hint) weigh(l *layout, p *part, need Need) (c Candidate, fits bool) {
	core := l.Nodes[p.core]
	names := [][]string{split(l.nameOf(p)), split(core.Name)}
	plain := [][]string{telling(l.nameOf(p)), telling(core.Name)}
	keys := [][]string{telling(core.ID), telling(core.Field), telling(core.TestID)}
	if class := strings.Fields(core.Class); len(class) > 0 {
		keys = append(keys, telling(class[0]))
	}
	meet := func(clues, own [][]string) bool {
		return slices.ContainsFunc(clues, func(clue []string) bool {
			return len(clue) > 0 && slices.ContainsFunc(own, func(words []string) bool { return strings.Join(words, "") == strings.Join(clue, "") })
		})
	}
	byName, byLabel := meet(h.names, names), meet([][]string{h.label}, plain)
	// A heading that says "Total" is not #total.
	byKey := meet(h.keys, keys) || (p.Kind.isControl() && meet(h.keys, plain))
	byKey = byKey || (p.Kind.isInput() && meet(h.names, keys))
	c = Candidate{Node: p.core, IsBarred: p.SignIn && !h.SignsIn}
	for reason, holds := range []bool{byName, byKey, byLabel && (p.Kind.isControl() || !need.Reads || need.SameWords)} {
		if holds {
			c.Reasons = append(c.Reasons, []string{"it is called what a locator says", "its id, field name or name says what a locator does", "it is called what the step's label says"}[reason])
		}
	}
	wanted, own := bagOf(slices.Concat(slices.Concat(h.names...), h.label)...), bagOf(slices.Concat(names...)...)
	if len(wanted) == 0 {
		wanted = bagOf(slices.Concat(h.keys...)...)
	}
	shared := len(wanted.shared(own))
	isGainsaid := len(h.names) > 0 && !byName && (need.SameWords || (len(own) > 0 && len(bagOf(slices.Concat(h.names...)...).shared(own)) == 0))
	switch {
	case len(c.Reasons) > 1 && !isGainsaid:
		c.Confidence = byTwoClues
	case len(c.Reasons) == 1 && !isGainsaid:
		c.Confidence = byOneClue
	case len(c.Reasons) > 0 || (shared*2 >= len(wanted) && shared > 0 && p.isLeaf()):
		c.Confidence, c.IsBarred = byLikeness*float64(shared+1)/float64(len(union(wanted, own))+1), c.IsBarred || need.SameWords
		c.Reasons = append(c.Reasons, "its name is not quite what the step says")
	default:
		return c, false
	}
	return c, true
}
