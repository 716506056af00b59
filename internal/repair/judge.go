package repair

import (
	"cmp"
	"slices"
)

const (
	// Sure is the least confidence with which Rote takes another element. It must also be leastLead times the next one.
	Sure      = 0.6
	leastLead = 3
	// leastKept is enough to go on with the element that the step's own locators match, if none is likelier.
	leastKept = 0.3
	likely    = 0.5
	// An option is offered in a question from this chance on.
	leastOffered  = 0.02
	maxCandidates = 5
)

// Outcome says what to do.
type Outcome int

const (
	// Ask means that no element is plainly the one.
	Ask Outcome = iota
	// Keep means that the step's locators still find it.
	Keep
	// Swap means that it is the first candidate.
	Swap
)

// Need is what a step asks of its element.
type Need struct {
	// Kinds holds the kinds that the step can work on, or nothing for any.
	Kinds []Kind
	// Reads is set for a step that only reads.
	Reads bool
	// ByPlace is set when the locators ask for the first or the last of something.
	ByPlace bool
	// SameRun is set when the print is from an earlier row of this run, so that no redesign lies between.
	SameRun bool
	// WasFound is set when its locators have found the element in this run. A page that lacks it is then more likely
	// that of another kind of record than a new design.
	WasFound bool
	// SameWords is set when the element's words are the point, as in a wait for "Saved".
	SameWords bool
}

// Candidate is an element that the step may mean.
type Candidate struct {
	// Node is its place in the scene.
	Node       int
	Confidence float64
	Reasons    []string
	// IsBarred is set when a rule forbids taking it without a person's word, whatever a model may say.
	IsBarred bool
}

// Verdict is the judgement of one scene.
type Verdict struct {
	Outcome Outcome
	// Candidates are the likeliest first.
	Candidates []Candidate
	// IsData is set with Keep when what has changed is data, and no redesign.
	IsData bool
	// Why says what keeps Rote from acting.
	Why string
	// Likeness is the share of the old page's words that this one has.
	Likeness float64
}

// trial is one judgement under way.
type trial struct {
	*comparison
	fingerprint *Print
	page        *layout
	need        Need
	// pairs holds the options of the element, and then those of each rival.
	pairs [][]option
}

// Judge decides which element of a scene is that of the print.
func (p *Print) Judge(scene *Scene, need Need) Verdict {
	if len(scene.Nodes) == 0 {
		if scene.Mark != (Mark{}) {
			return Verdict{Outcome: Keep}
		}
		return Verdict{Why: "the page is too large to look for it"}
	}
	page := newLayout(scene)
	t := &trial{comparison: compare(p.lasting(), page), fingerprint: p, page: page, need: need}
	t.pairs = t.match(func(part int) bool { return part == t.own || page.serves(part, need) })
	v := Verdict{Likeness: t.likeness()}
	if t.own >= 0 && t.keepsOwn() {
		v.Outcome, v.IsData = Keep, need.SameRun || !t.isPlainlyIt(t.own)
		return v
	}
	if v.Why = t.whyElsewhere(v.Likeness); v.Why != "" {
		return v
	}
	v.Why = "nothing on the page is enough like it"
	t.reweigh()
	for i, o := range t.pairs[0] {
		if o.chance < leastOffered || i == maxCandidates {
			break
		}
		doubt, isBarred := t.doubt(o.part)
		v.Candidates = append(v.Candidates, Candidate{page.pick(o.part, p.Own.Tag), min(o.chance, 0.99), t.reasons(o.part), isBarred})
		switch {
		case i > 0:
		case doubt != "":
			v.Why = doubt
		case len(t.pairs[0]) > 1 && t.pairs[0][1].chance*leastLead > o.chance && o.chance > 0.2:
			v.Why = "several elements are about as much like it"
		case o.chance >= Sure && o.part != t.own:
			v.Outcome, v.Why = Swap, ""
		}
	}
	return v
}

// reweigh takes the rules for evidence: a part that raises no doubt is the element more often than its signals say.
func (t *trial) reweigh() {
	options, total := t.pairs[0], 1.0
	for i := range options {
		if o := &options[i]; t.isPlainlyIt(o.part) {
			total, o.chance = total+o.chance*(plainOdds-1), o.chance*plainOdds
		}
	}
	for i := range options {
		options[i].chance /= total
	}
	slices.SortStableFunc(options, byChance)
}

// serves reports whether a step could use a part. A hidden one that the locators match stays in the running, so that
// it is not given up for one that merely shows.
func (l *layout) serves(at int, need Need) bool {
	p := &l.parts[at]
	if !slices.ContainsFunc(p.members, func(node int) bool {
		return !l.Nodes[node].Outside && (!l.Nodes[node].Hidden || slices.Contains(l.Located, node))
	}) {
		return false
	}
	return len(need.Kinds) == 0 || slices.Contains(need.Kinds, p.Kind)
}

// pick gives the node of a part that stands for an old element with that tag.
func (l *layout) pick(at int, tag string) int {
	p := &l.parts[at]
	if l.Nodes[p.core].Tag != tag && !p.Kind.isInput() {
		for _, node := range slices.Backward(p.members) {
			if l.Nodes[node].Tag == tag && !l.Nodes[node].Outside && !l.Nodes[node].Hidden && (node > p.core || p.Kind != Press) {
				return node
			}
		}
	}
	return p.core
}

func (l *layout) roleOf(p *part) string { return cmp.Or(l.Nodes[p.core].Role, l.Nodes[p.core].Tag) }
