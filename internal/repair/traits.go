package repair

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const (
	maxOwnPieces = 6
	maxRowPieces = 8
	maxLeads     = 3
	maxInner     = 6
	// A form with a password and no more than this is taken for a sign-in.
	maxSignInFields = 4
	maxSignInPieces = 12
)

// traits are what is compared of a part. They hold no text, only tokens.
type traits struct {
	Kind Kind   `json:"kind"`
	Tag  string `json:"tag"`
	Type token  `json:"type,omitempty"`
	// Letters and Numbers spell its name: the accessible name, else its text, else the text beside a field.
	Letters token `json:"letters,omitempty"`
	Numbers token `json:"numbers,omitempty"`
	Words   bag   `json:"words,omitempty"`
	// Markup holds the words of its id, classes and other attributes, and of the icons in it.
	Markup bag `json:"markup,omitempty"`
	// Keys are whole values that name it to a program: id, test id, field name, link.
	Keys bag `json:"keys,omitempty"`
	// Context holds the words beside it, and those with which its row, card and section begin.
	Context bag    `json:"context,omitempty"`
	Box     [4]int `json:"box"`
	// Shape is the same for the items of one list, whatever they say.
	Shape token `json:"shape"`
	// IsCaptioned is set for a field whose name is only the text beside it.
	IsCaptioned bool `json:"captioned,omitempty"`
	// IsButton is set for a Press that is no link.
	IsButton bool `json:"button,omitempty"`
	// Pieces counts its texts.
	Pieces int `json:"pieces,omitempty"`
	// SignIn is set in a small form with a password field.
	SignIn bool `json:"signIn,omitempty"`
	// Look is the same for look-alikes. It is the one of that Rank among so many Twins.
	Look  token `json:"look"`
	Rank  int   `json:"rank,omitempty"`
	Twins int   `json:"twins"`
	// Own holds the words of its Context that none of its twins has.
	Own bag `json:"own,omitempty"`
	// Order counts the page's controls and texts before it.
	Order int `json:"order"`
}

func (l *layout) traitsOf(p *part) traits {
	core, top := l.Nodes[p.core], p.members[0]
	t := traits{Kind: core.Kind, Tag: core.Tag, Box: core.Box, Pieces: l.end[top] - l.first[top]}
	if core.Tag == "input" && core.Kind != Press {
		t.Type = digest(cmp.Or(strings.ToLower(core.Type), "text"))
	}
	t.IsButton = core.Kind == Press && (core.Role == "button" || core.Tag != "a")
	// The first word of a class says what an element is, and the rest what state it is in.
	class := split(core.Class)
	t.Shape = digest(fmt.Sprint(core.Tag, wordsOf(core.ID+" "+core.TestID), class[:min(len(class), 1)], l.Nodes[top].Tag, l.Nodes[max(l.Nodes[top].Parent, 0)].Tag))
	name := l.nameOf(p)
	t.IsCaptioned = core.Kind.isInput() && name != core.Name && name != l.strayLabelOf(p)
	letters, numbers := spelling(name)
	t.Letters, t.Numbers, t.Words = digest(letters), digest(numbers), wordsOf(name)
	t.Markup, t.Keys = l.markupOf(p)
	t.Markup = union(t.Markup, initialsOf(name))
	l.placeIn(&t, p)
	t.Look = digest(fmt.Sprint(t.Kind, t.Type, letters, numbers))
	if name == "" {
		t.Look = digest(fmt.Sprint(t.Kind, t.Tag, t.Markup))
	}
	return t
}

func (l *layout) nameOf(p *part) string {
	core := l.Nodes[p.core]
	name := l.textOf(p.members[0])
	if core.Kind.isInput() || name == "" {
		name = core.Name
	}
	if len(split(name)) == 0 {
		name = ""
	}
	if !core.Kind.isInput() {
		return name
	}
	if at := l.captionOf(p); at >= 0 && name == "" {
		return l.pieces[at]
	}
	return cmp.Or(l.strayLabelOf(p), name)
}

// strayLabelOf gives the label that stands by a field but is not tied to it, so that the browser names the field by
// its placeholder, or not at all. A person goes by the label.
func (l *layout) strayLabelOf(p *part) string {
	core := l.Nodes[p.core]
	if at := l.captionOf(p); at >= 0 && strings.Contains(core.Hints, core.Name) && l.Nodes[l.holderOf[at]].Tag == "label" {
		return l.pieces[at]
	}
	return ""
}

// captionOf gives the piece before a field or after a checkbox, if no other field is as near to it, or else -1.
func (l *layout) captionOf(p *part) int {
	inner := p.members[0]
	for outer := l.Nodes[inner].Parent; outer >= 0 && l.inputs[outer] == 1; inner, outer = outer, l.Nodes[outer].Parent {
		before, after := l.first[inner] > l.first[outer], l.end[inner] < l.end[outer]
		switch {
		case after && l.Nodes[p.core].Kind == Toggle:
			return l.end[inner]
		case before:
			return l.first[outer]
		}
	}
	return -1
}

func (l *layout) markupOf(p *part) (markup, keys bag) {
	nodes := slices.Clone(p.members)
	last := p.members[len(p.members)-1]
	for inner := last + 1; inner < l.after[last] && len(nodes) < len(p.members)+maxInner && l.Nodes[p.core].Kind == Press; inner++ {
		if l.Nodes[inner].Tag != "" {
			nodes = append(nodes, inner)
		}
	}
	for _, at := range nodes {
		node := l.Nodes[at]
		link := l.placeOf(node.Link)
		if node.Tag == "svg" {
			markup = append(markup, digest(node.Link))
		} else {
			markup = append(markup, markupBag(link)...)
		}
		markup = slices.Concat(markup, l.nodeMarkup[at], bagOf(node.Hints))
		if at <= last {
			keys = append(keys, keyOf(node.ID), keyOf(node.TestID), keyOf(link))
		}
		// "Approve" and "Reject" may both have the name "action".
		if at <= last && node.Kind != Press {
			keys = append(keys, keyOf(node.Field))
		}
	}
	return union(markup, keys), sorted(keys)
}

// placeOf gives a link without its query, which holds sessions and campaigns, and without the page's own host.
func (l *layout) placeOf(link string) string {
	address, err := url.Parse(link)
	if err != nil || address.Opaque != "" {
		return ""
	}
	if strings.Contains(l.URL, "//"+address.Host) {
		address.Host = ""
	}
	return strings.Trim(address.Host+address.Path+"#"+address.Fragment, "/#!")
}

// placeIn fills in where a part stands.
func (l *layout) placeIn(t *traits, p *part) {
	top := p.members[0]
	lead, leads, hasRow := l.first[top], 0, false
	if t.Pieces == 0 {
		lead = -1
	}
	for outer := l.Nodes[top].Parent; outer >= 0; outer = l.Nodes[outer].Parent {
		first, end := l.first[outer], l.end[outer]
		if l.passwords[outer] > 0 && l.inputs[outer] <= maxSignInFields && (l.Nodes[outer].Tag == "form" || end-first <= maxSignInPieces) {
			t.SignIn = true
		}
		if !hasRow && end-first > t.Pieces {
			before := l.pieceWords[max(first, l.first[top]-maxRowPieces):l.first[top]]
			after := l.pieceWords[l.end[top]:min(end, l.end[top]+maxRowPieces)]
			t.Context, hasRow = slices.Concat(slices.Concat(before, after)...), true
		}
		if leads < maxLeads && first != lead && first < end {
			lead, leads = first, leads+1
			t.Context = append(t.Context, l.pieceWords[lead]...)
		}
	}
	t.Context = sorted(t.Context)
}

// isLeaf reports whether it is a control or one text, and not just a box or a group.
func (t *traits) isLeaf() bool { return t.Kind.isControl() || t.Pieces == 1 }

// changesThings reports whether using the wrong one of its kind can do harm.
func (t *traits) changesThings() bool { return t.Kind.isInput() || t.IsButton }

// keyOf differs from the digest of the same text as a word.
func keyOf(value string) token {
	if value == "" {
		return 0
	}
	return digest("=" + value)
}
