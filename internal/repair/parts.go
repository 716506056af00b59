package repair

import (
	"slices"
	"strings"
)

// part is what a person takes for one thing: a control or a text, with the wrappers that hold nothing else.
type part struct {
	traits
	// members are its nodes, outermost first, and core is the one that says most.
	members []int
	core    int
}

// layout is a scene, read into parts.
type layout struct {
	*Scene
	parts []part
	// partOf gives the part of each element, or -1.
	partOf []int
	// pieces holds the texts in order. Those of a node run from first to end, and its nodes up to after.
	pieces            []string
	first, end, after []int
	// holderOf gives the element that each piece is in.
	holderOf []int
	children [][]int
	// passwords counts the password fields in each node, and inputs all its inputs.
	passwords, inputs []int
	pieceWords        []bag
	nodeMarkup        []bag
}

func newLayout(scene *Scene) *layout {
	count := len(scene.Nodes)
	l := &layout{
		Scene: scene, partOf: make([]int, count), first: make([]int, count), end: make([]int, count), after: make([]int, count),
		children: make([][]int, count), passwords: make([]int, count), inputs: make([]int, count), nodeMarkup: make([]bag, count),
	}
	l.measure()
	l.group()
	order := 0
	for i := range l.parts {
		p := &l.parts[i]
		p.traits = l.traitsOf(p)
		if p.Order = order; p.isLeaf() {
			order++
		}
	}
	l.rankTwins()
	return l
}

func (l *layout) measure() {
	for i, node := range l.Nodes {
		l.first[i] = len(l.pieces)
		if node.Tag == "" && len(split(node.Text)) > 0 {
			l.pieces, l.pieceWords = append(l.pieces, node.Text), append(l.pieceWords, bagOf(node.Text))
			l.holderOf = append(l.holderOf, node.Parent)
		}
		l.end[i], l.after[i] = len(l.pieces), i+1
		if node.Tag != "" {
			l.nodeMarkup[i] = markupBag(node.ID, node.Class, node.Field, node.TestID)
			if node.Parent >= 0 {
				l.children[node.Parent] = append(l.children[node.Parent], i)
			}
		}
	}
	for i, node := range slices.Backward(l.Nodes) {
		if node.Kind.isInput() && !node.Hidden {
			l.inputs[i]++
			if strings.EqualFold(node.Type, "password") {
				l.passwords[i]++
			}
		}
		if up := node.Parent; up >= 0 {
			l.end[up], l.after[up] = max(l.end[up], l.end[i]), max(l.after[up], l.after[i])
			l.inputs[up] += l.inputs[i]
			l.passwords[up] += l.passwords[i]
		}
	}
}

// group joins an element to its parent when it has all of the parent's text, and the parent is a control or holds
// nothing else.
func (l *layout) group() {
	for i, node := range l.Nodes {
		l.partOf[i] = -1
		if node.Tag == "" || (node.Hidden && !slices.Contains(l.Located, i) && l.end[i] == l.first[i]) {
			continue
		}
		if up := node.Parent; up > 0 && l.partOf[up] >= 0 && l.end[i]-l.first[i] == l.end[up]-l.first[up] {
			outer := &l.parts[l.partOf[up]]
			core := l.Nodes[outer.core].Kind
			isLabel := core == Press && !node.Kind.isControl()
			if isLabel || (len(l.children[up]) == 1 && !core.isInput()) {
				outer.members, l.partOf[i] = append(outer.members, i), l.partOf[up]
				if node.Kind.isControl() || core == Other {
					outer.core = i
				}
				continue
			}
		}
		l.partOf[i] = len(l.parts)
		l.parts = append(l.parts, part{members: []int{i}, core: i})
	}
}

// rankTwins numbers the parts that look alike, and finds the words that tell each from the others.
func (l *layout) rankTwins() {
	counts := map[token]int{}
	around := map[[2]token]int{}
	for i := range l.parts {
		p := &l.parts[i]
		p.Rank = counts[p.Look]
		counts[p.Look]++
		for _, word := range p.Context {
			around[[2]token{p.Look, word}]++
		}
	}
	for i := range l.parts {
		p := &l.parts[i]
		if p.Twins = counts[p.Look]; p.Twins > 1 {
			p.Own = slices.DeleteFunc(slices.Clone(p.Context), func(word token) bool { return around[[2]token{p.Look, word}] > 1 })
		}
	}
}

func (l *layout) holds(outer, inner int) bool { return outer <= inner && inner < l.after[outer] }

// textOf gives the beginning of a node's text.
func (l *layout) textOf(node int) string {
	return strings.Join(l.pieces[l.first[node]:min(l.end[node], l.first[node]+maxOwnPieces)], " ")
}

// own gives the part that the step's locators match, or -1 if they match none or several.
func (l *layout) own() int {
	if len(l.Located) != 1 {
		return -1
	}
	return l.partOf[l.Located[0]]
}
