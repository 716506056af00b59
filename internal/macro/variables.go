package macro

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"rote/internal/fault"
)

// CheckVariables refuses, before anything runs, a variable that nothing can define: not m.Vars, not known
// (the columns and the run's variables), not an earlier step and not a later step of the same loop.
// It follows each call through lookup, and refuses a missing macro, a cycle and a chain beyond MaxCallDepth.
// It also refuses a secret that a called macro would do anything with but type. The confirm and signIn steps are
// checked each by themselves, since they do not see what the other steps store.
func CheckVariables(m *Macro, known []string, lookup func(nameOrID string) (*Macro, error)) error {
	c := callGraph{lookup: lookup, done: map[string]*usage{}}
	use, err := c.whole(m, known)
	if err != nil {
		return err
	}
	var found problems
	for _, n := range use.needs {
		if found.full() {
			break
		}
		if n.source == "$index" {
			found.add(at(n.place, invalid("$index has a value only inside a loop; the number of the data row is $row")))
			continue
		}
		found.add(at(n.place, n.explain(slices.Concat(known, slices.Collect(maps.Keys(m.Vars))), n.stored)))
	}
	return found.err()
}

// Inputs lists the variables that a macro reads before any step has stored them, in the order of first use: those that
// a column can fill. It covers confirm, signIn and the macros that are called, and includes names that vars gives a default.
func Inputs(m *Macro, lookup func(nameOrID string) (*Macro, error)) ([]string, error) {
	use, err := callGraph{lookup: lookup, done: map[string]*usage{}, withoutVars: true}.whole(m, nil)
	if err != nil {
		return nil, err
	}
	var names []string
	seen := map[string]bool{"$index": true}
	for _, n := range use.needs {
		name := n.source
		if strings.HasPrefix(name, "[") {
			name, _, _ = firstKey(name, func(string) bool { return false })
		}
		if !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names, nil
}

// whole analyses a macro that is run, with all its sections.
func (c callGraph) whole(m *Macro, known []string) (*usage, error) {
	all := &usage{}
	reported := map[string]bool{}
	for _, section := range []Section{Main, Confirm, SignIn} {
		part := m.Of(section)
		if part == nil {
			continue
		}
		use, err := c.analyse(part, known, nil)
		if err != nil {
			return nil, fault.From(err)
		}
		for _, n := range use.needs {
			if !reported[n.source] {
				n.stored = use.stores
				all.needs, reported[n.source] = append(all.needs, n), true
			}
		}
	}
	return all, nil
}

// need is the use of a variable that its macro does not define in time.
type need struct {
	*expression
	// inside holds the calls around it. Any of them may turn out to be a column's name, as length(cm) is.
	inside []string
	place  string
	// step is the index of the step, or of the call that leads to it.
	step int
	// stored holds all that the steps of its section store, sooner or later.
	stored map[string]bool
}

func (n need) metBy(defined func(string) bool) bool {
	if _, _, ok := firstKey(n.source, defined); ok {
		return true
	}
	return slices.ContainsFunc(n.inside, defined)
}

func (n need) explain(given []string, stored map[string]bool) error {
	name, _, late := firstKey(n.source, func(name string) bool { return stored[name] })
	switch {
	case late:
		return invalid("the variable %s is used before any step stores it; give it a first value in vars", quote(name))
	case n.flaw != nil:
		return n.flaw
	}
	given = slices.AppendSeq(given, maps.Keys(stored))
	if nearest(n.source, given) != "" {
		name = n.source
	}
	return unknownVariable(name, given)
}

// usage is what a macro, with all that it calls, asks of its caller and leaves to it.
type usage struct {
	needs  []need
	stores map[string]bool
	// shown holds, for each expression that must not be a secret, the place of its first such use.
	shown map[string]string
	// depth is the length of its longest chain of calls.
	depth int
}

// callGraph analyses each macro once, however many paths lead to it.
type callGraph struct {
	lookup func(string) (*Macro, error)
	done   map[string]*usage
	// withoutVars counts a variable as undefined although vars has it.
	withoutVars bool
}

func (c callGraph) callee(name string, chain []string) (*usage, error) {
	if slices.Contains(chain, name) {
		return nil, invalid("macros call each other in a cycle: %s", strings.Join(append(chain, name), " → "))
	}
	use := c.done[name]
	if len(chain) >= MaxCallDepth || use != nil && len(chain)+use.depth >= MaxCallDepth {
		return nil, tooMuch("calls are nested more than %d deep", MaxCallDepth)
	}
	if use != nil {
		return use, nil
	}
	var m *Macro
	var err error
	if c.lookup != nil {
		m, err = c.lookup(name)
	}
	if err != nil {
		return nil, err
	}
	if m == nil {
		return nil, fault.New(fault.NotFound, "no saved macro has the name or id %s", quote(name))
	}
	use, err = c.analyse(m, nil, append(slices.Clone(chain), name))
	c.done[name] = use
	return use, err
}

func (c callGraph) analyse(m *Macro, known, chain []string) (*usage, error) {
	f := flow{
		usage: usage{stores: map[string]bool{}, shown: map[string]string{}}, steps: m.Steps, section: m.Section, callees: map[int]*usage{},
		defined: map[string]bool{}, reported: map[string]bool{}, hasSecrets: !m.shadowsSecrets(),
	}
	for i, step := range m.Steps {
		if step.Type != Call {
			continue
		}
		use, err := c.callee(step.Value, chain)
		if err != nil {
			return nil, at(f.place(i), err)
		}
		f.callees[i], f.depth = use, max(f.depth, use.depth+1)
	}
	if !c.withoutVars {
		known = slices.AppendSeq(slices.Clone(known), maps.Keys(m.Vars))
	}
	for _, name := range known {
		f.defined[name] = true
	}
	if len(chain) == 0 {
		for _, source := range m.SignedOutWhen.templates() {
			f.use(source, "signedOutWhen", func(name string) bool { return f.defined[name] })
		}
	}
	// A called macro goes on from its caller's page, and a first navigate takes the place of startUrl.
	if len(chain) == 0 && (len(m.Steps) == 0 || m.Steps[0].Type != Navigate) {
		f.use(m.StartURL, "startUrl", func(name string) bool { return f.defined[name] })
	}
	return &f.usage, f.walk()
}

// flow follows the variables through the steps of one macro.
type flow struct {
	usage
	steps             []Step
	callees           map[int]*usage
	defined, reported map[string]bool
	section           Section
	hasSecrets        bool
	// at is the index of the step that is being walked.
	at int
}

func (f *flow) place(i int) string {
	if f.steps[i].Type == Call {
		return fmt.Sprintf("%s calls %s", f.section.Place(i), quote(f.steps[i].Value))
	}
	return f.section.Place(i)
}

func (f *flow) storedBy(i int) []string {
	if callee := f.callees[i]; callee != nil {
		return slices.Collect(maps.Keys(callee.stores))
	}
	return slices.DeleteFunc([]string{f.steps[i].Stores(), strings.TrimSpace(f.steps[i].Options.Flag)}, blank)
}

func (f *flow) walk() error {
	partner := Blocks(f.steps)
	// loopEnd ends the outermost open loop, and lastStore holds the last step in it that stores each variable.
	loopEnd, lastStore := -1, map[string]int{}
	for i, step := range f.steps {
		f.at = i
		defined := func(name string) bool {
			return f.defined[name] || lastStore[name] > i || name == "$index" && (i < loopEnd || step.Type == While)
		}
		if err := checkBraces(step, defined); err != nil {
			return at(f.place(i), err)
		}
		for _, source := range step.templates() {
			f.use(source, f.place(i), defined)
		}
		if err := f.followSecrets(i); err != nil {
			return err
		}
		if callee := f.callees[i]; callee != nil {
			for _, n := range callee.needs {
				f.require(n, f.place(i)+": ", func(name string) bool { return defined(name) || step.Options.Vars.has(name) })
			}
		}
		for _, name := range f.storedBy(i) {
			f.defined[name], f.stores[name] = true, true
		}
		if step.Type.OpensLoop() && i > loopEnd {
			loopEnd = partner[i]
			for later := i + 1; later < loopEnd; later++ {
				for _, name := range f.storedBy(later) {
					lastStore[name] = later
				}
			}
		}
	}
	return nil
}

// checkBraces refuses "status == done" where {{status}} was meant: it would be false for every row.
func checkBraces(step Step, defined func(string) bool) error {
	if step.Type != If && step.Type != While {
		return nil
	}
	condition, err := ParseCondition(step.Value)
	name, literal := condition.left.literal()
	if err == nil && literal && name != "" && defined(name) && !strings.Contains(step.Value, "{{") {
		return invalid("the condition %s tests the word %s; write {{%s}} for the variable", quote(step.Value), quote(name), cut(name))
	}
	return err
}

func (f *flow) use(source, place string, defined func(string) bool) {
	var visit func(e *expression, inside []string)
	visit = func(e *expression, inside []string) {
		switch {
		case e == nil || e.constant != nil || builtins[e.source] != nil && e.source != "$index":
		case f.hasSecrets && strings.HasPrefix(e.source, secretPrefix):
		case e.function == nil:
			f.require(need{expression: e, inside: inside, place: place}, "", defined)
		default:
			for _, arg := range e.args {
				visit(arg, append(slices.Clone(inside), e.source))
			}
		}
	}
	// Validation has reported a template that does not parse.
	t, _ := parseTemplate(source)
	for _, p := range t {
		visit(p.expr, nil)
	}
}

// require notes the first use of a variable that is not defined. via names the call that led to it.
func (f *flow) require(n need, via string, defined func(string) bool) {
	if !f.reported[n.source] && !n.metBy(defined) {
		f.reported[n.source] = true
		n.place, n.step = via+n.place, f.at
		f.needs = append(f.needs, n)
	}
}
