package repair

import (
	"net/url"
	"strings"
	"time"

	"rote/internal/lazy"
)

const (
	// A print is renewed on each good row until it has been seen so often, and from then on once in so long.
	settledAfter = 3
	renewEvery   = 24 * time.Hour
	// A part of the mark that changes dataChanges times, each within unrestLooks of the last, is data.
	dataChanges  = 2
	unrestLooks  = 10
	maxPageWords = 100
	maxNameRunes = 80
)

// Print is the fingerprint of a step's element: what it was, where it stood, and what else was there.
// Of the page's text it holds only the element's own name; all else is tokens.
type Print struct {
	// Name is for messages. It is empty once it is known to be data.
	Name   string   `json:"name,omitempty"`
	Role   string   `json:"role,omitempty"`
	Own    traits   `json:"own"`
	Rivals []traits `json:"rivals,omitempty"`
	Mark   Mark     `json:"mark"`
	// Changes counts how often each part of the mark has changed, and Unrest the looks until one change is forgotten.
	Changes [markParts]int `json:"changes"`
	Unrest  [markParts]int `json:"unrest"`
	// Host, Address and Page tell its page from others: by the URL, and by the words of its controls and headings.
	Host    token `json:"host"`
	Address token `json:"address"`
	Page    bag   `json:"page,omitempty"`
	// Busy is set when its page seemed to be loading, though it was not.
	Busy bool `json:"busy,omitempty"`
	// Lingers is set when the element is known to stay on the page while its locators match nothing, as a button does
	// that they pick by its state.
	Lingers bool      `json:"lingers,omitempty"`
	Looks   int       `json:"looks"`
	SeenAt  time.Time `json:"seenAt"`
}

// Take makes a print of the element that a scene's locators match, or nil if the scene is too large for one.
// It leaves out the words of the given values: those of the row, and what was typed.
func Take(scene *Scene, values []string) *Print {
	if len(scene.Located) != 1 {
		return nil
	}
	scene = scene.without(values)
	l := newLayout(scene)
	own := l.own()
	part := &l.parts[own]
	p := &Print{
		Name: shorten(l.nameOf(part)), Role: l.roleOf(part), Own: part.traits, Rivals: l.rivalsOf(own), Mark: scene.Mark,
		Page: l.pageWords(own), Busy: scene.IsBusy(), Looks: 1, SeenAt: time.Now(),
	}
	p.Host, p.Address = addressOf(scene.URL)
	return p
}

func shorten(text string) string {
	if letters := []rune(text); len(letters) > maxNameRunes {
		return string(letters[:maxNameRunes-1]) + "…"
	}
	return text
}

var variablePart = lazy.Regexp(`[^/#]*\d[^/#]*`)

// addressOf takes /orders/17 and /orders/18 for one page.
func addressOf(address string) (host, path token) {
	parsed, err := url.Parse(address)
	if err != nil {
		return 0, 0
	}
	route, _, _ := strings.Cut(parsed.Fragment, "?")
	if !strings.Contains(route, "/") {
		route = ""
	}
	return digest(parsed.Host), digest("/" + variablePart().ReplaceAllString(strings.Trim(parsed.Path, "/")+"#"+route, "*"))
}

// pageWords gives the words of the controls and headings that are nearest to a part.
func (l *layout) pageWords(own int) (words bag) {
	for distance := 1; distance < len(l.parts) && len(words) < maxPageWords; distance++ {
		for _, at := range []int{own - distance, own + distance} {
			if at >= 0 && at < len(l.parts) && (l.parts[at].Kind.isControl() || l.parts[at].Kind == Heading) && len(l.parts[at].Words) > 0 {
				words = union(words, l.parts[at].Words)
			}
		}
	}
	return words
}

// varies reports whether a part of the mark is known to differ from run to run.
func (p *Print) varies(part int) bool { return p.Changes[part] >= dataChanges }

// Expected gives the mark without the parts that vary. With no print, any mark will do.
func (p *Print) Expected() Mark {
	if p == nil {
		return Mark{}
	}
	return p.Steady(p.Mark)
}

// WantsLook reports whether the next good row should renew the print.
func (p *Print) WantsLook() bool {
	return p == nil || p.Looks < settledAfter || time.Since(p.SeenAt) > renewEvery
}

// After gives the print as the successor of an earlier one of the same element, with what varies between them.
// With isData, whatever has changed is taken for data at once.
func (p *Print) After(old *Print, isData bool) *Print {
	if old == nil {
		return p
	}
	next := *p
	next.Looks, next.Lingers = old.Looks+1, old.Lingers
	for part := range next.Mark {
		changes, unrest := old.Changes[part], max(old.Unrest[part]-1, 0)
		switch {
		case old.Mark[part] != p.Mark[part] && isData && part != markKind:
			changes = dataChanges
		case old.Mark[part] != p.Mark[part]:
			changes, unrest = min(changes+1, dataChanges), unrestLooks
		case unrest == 0 && changes < dataChanges:
			changes = 0
		}
		next.Changes[part], next.Unrest[part] = changes, unrest
	}
	if next.varies(markName) {
		next.Name, next.Own.Words = "", p.Own.Words.shared(old.Own.Words)
	}
	if stable := p.Page.shared(old.Page); len(stable) >= leastPageWords && next.Looks <= settledAfter {
		next.Page = stable
	}
	return &next
}

// Moved gives the print of an element that a repair has found. What was data before still is.
func (p *Print) Moved(old *Print) *Print {
	if old == nil {
		return p
	}
	before := *old
	before.Mark, before.Page, before.Looks, before.Lingers = p.Mark, nil, 0, false
	return p.After(&before, false)
}

// Admitting gives the mark to expect once another mark has been judged to be the element's: what the two share.
func (p *Print) Admitting(mark Mark) Mark {
	for part, expected := range p.Expected() {
		if expected != mark[part] {
			mark[part] = 0
		}
	}
	return mark
}

// Steady gives another element's mark without the parts that vary in this one's.
func (p *Print) Steady(mark Mark) Mark {
	for part := range mark {
		if p != nil && p.varies(part) {
			mark[part] = 0
		}
	}
	return mark
}

// IsSurely reports whether an element with that mark is the print's, by its name and all else that is checked.
func (p *Print) IsSurely(mark Mark) bool {
	return p.Expected()[markName] != 0 && p.Admitting(mark) == p.Expected()
}

// IsNamedByData reports whether its words differ from run to run.
func (p *Print) IsNamedByData() bool { return p != nil && p.varies(markName) }

// StandsInData reports whether the words around it do.
func (p *Print) StandsInData() bool {
	return p != nil && (p.varies(markLeads) || p.varies(markLeads+1) || p.varies(markLeads+2))
}

// lasting gives the traits of the element and its rivals, less what is known to vary.
func (p *Print) lasting() []traits {
	all := append([]traits{p.Own}, p.Rivals...)
	for i := range all {
		t := &all[i]
		if t.Shape != p.Own.Shape {
			continue
		}
		if p.IsNamedByData() {
			t.Letters, t.Numbers, t.Words = 0, 0, t.Words.shared(p.Own.Words)
		}
		if p.varies(markLeads) {
			t.Own = nil
		}
	}
	return all
}
