package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

// controlRoles are the ARIA roles of things that a person operates. The list does not come from the code under test.
var controlRoles = strings.Fields(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option
	radio scrollbar searchbox slider spinbutton switch tab textbox treeitem
	doc-backlink doc-biblioref doc-glossref doc-noteref`)

// internalRoles gives Rote's word for each control that has no role in ARIA, and so has one of Chrome's own.
var internalRoles = map[string]string{
	"DisclosureTriangle":        "button",
	"DisclosureTriangleGrouped": "button",
	"ColorWell":                 "textbox",
	"Date":                      "textbox",
	"DateTime":                  "textbox",
	"InputTime":                 "textbox",
}

// reading is Rote's view of one element. ts/accuracy/main.ts has the same shape.
type reading struct {
	Tag, Role, Name, Markup string
	Control                 bool
}

// identity is what one side calls an element.
type identity struct{ role, name string }

// pair is one interactive element, as both sides see it.
type pair struct {
	page, tag, markup string
	chrome, rote      identity
}

func (p pair) agrees() bool { return p.chrome == p.rote }

func (p pair) String() string {
	return fmt.Sprintf("%s\n  Chrome: %s %+q\n  Rote:   %s %+q\n  %s",
		p.page, p.chrome.role, p.chrome.name, p.rote.role, p.rote.name, p.markup)
}

// result is the outcome for some pages.
type result struct {
	title string
	pages int
	pairs []pair
	// unreached counts Chrome's controls that are no element of the document or of an open shadow root,
	// such as the parts of a date field.
	unreached int
}

func (r *result) add(other result) {
	r.pages += other.pages
	r.pairs = append(r.pairs, other.pairs...)
	r.unreached += other.unreached
}

func collapse(name string) string { return strings.Join(strings.Fields(name), " ") }

// compare pairs each node that Chrome exposes with its element, if either side takes it for a control.
func compare(page string, tree []axNode, readings map[nodeID]reading) result {
	found := result{pages: 1}
	for _, node := range tree {
		if node.Ignored {
			continue
		}
		role := node.Role.Value
		if mapped, ok := internalRoles[role]; ok {
			role = mapped
		}
		isControl := slices.Contains(controlRoles, role)
		switch read, ok := readings[node.BackendDOMNodeID]; {
		case ok && (isControl || read.Control):
			found.pairs = append(found.pairs, pair{
				page: page, tag: read.Tag, markup: read.Markup,
				chrome: identity{role, collapse(node.Name.Value)}, rote: identity{read.Role, collapse(read.Name)},
			})
		case isControl:
			found.unreached++
		}
	}
	return found
}

// tally counts the elements, or the cases, on which the two sides agree.
type tally struct{ agreed, all int }

func (t *tally) count(agrees bool) {
	t.all++
	if agrees {
		t.agreed++
	}
}

func (t tally) String() string {
	if t.all == 0 {
		return "0/0\t-"
	}
	return fmt.Sprintf("%d/%d\t%.2f%%", t.agreed, t.all, 100*float64(t.agreed)/float64(t.all))
}

// tallies counts by element, and by distinct case: a tag with Chrome's role and name. A case agrees only if all
// of its elements do.
func (r *result) tallies() (elements, cases tally) {
	type distinct struct {
		tag string
		identity
	}
	failed := map[distinct]bool{}
	for _, p := range r.pairs {
		elements.count(p.agrees())
		key := distinct{p.tag, p.chrome}
		failed[key] = failed[key] || !p.agrees()
	}
	for _, fails := range failed {
		cases.count(!fails)
	}
	return elements, cases
}

// report prints each disagreement, then the agreement for each folder and in total.
func report(out io.Writer, results []result) error {
	total := result{title: "total"}
	for _, r := range results {
		total.add(r)
	}
	for _, p := range total.pairs {
		if !p.agrees() {
			fmt.Fprintf(out, "%s\n\n", p)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "folder\tpages\telements\t\tdistinct cases\t\tunreached")
	for _, r := range slices.Concat(results, []result{total}) {
		elements, cases := r.tallies()
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%d\n", r.title, r.pages, elements, cases, r.unreached)
	}
	return table.Flush()
}
