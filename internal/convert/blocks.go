package convert

import (
	"slices"
	"strconv"
	"strings"

	"rote/internal/macro"
)

// node is a command or, with a body, a block.
type node struct {
	*command
	kind        nodeKind
	body, other []*node
	// isNegated turns the condition of a branch round.
	isNegated bool
	// isJump marks a loop that was made of a jump. A break or a continue is never about such a one.
	isJump bool
}

type nodeKind int

const (
	plain nodeKind = iota
	branch
	// loop is while, times or forEach, and repeat a loop whose command stands at its end.
	loop
	repeat
)

// blockWords are the commands that nest reads, and the others that steer.
func blockWords() []string {
	return strings.Fields("if elseif else end while times foreach do repeatif")
}

// nester reads a flat list of commands into blocks.
type nester struct {
	rest []*command
	// misplaced is the first command that has no place, and why says what is wrong with it.
	misplaced *command
	why       string
	isTooDeep bool
}

func (n *nester) fail(c *command, why string) {
	if n.rest = nil; n.misplaced == nil {
		n.misplaced, n.why = c, why
	}
}

// sequence reads up to a command that ends a block or a branch, and gives that too. It is nil at the end.
func (n *nester) sequence(depth int) (nodes []*node, end *command) {
	for len(n.rest) > 0 {
		c := n.rest[0]
		n.rest = n.rest[1:]
		switch {
		case c.isDisabled || !slices.Contains(blockWords(), c.name):
			nodes = append(nodes, &node{command: c})
		case c.name == "end" || c.name == "else" || c.name == "elseif" || c.name == "repeatif":
			return nodes, c
		default:
			nodes = append(nodes, n.block(c, depth+1))
		}
	}
	return nodes, nil
}

func (n *nester) block(c *command, depth int) *node {
	block := &node{command: c, kind: loop}
	if depth > macro.MaxBlockDepth {
		n.isTooDeep = true
		n.fail(c, "")
		return block
	}
	var end *command
	block.body, end = n.sequence(depth)
	wanted := "end"
	switch c.name {
	case "do":
		if block.kind, wanted = repeat, "repeatif"; end != nil {
			block.command = end
		}
	case "if", "elseif":
		if block.kind = branch; end != nil && end.name == "elseif" {
			block.other = []*node{n.block(end, depth+1)}
			return block
		} else if end != nil && end.name == "else" {
			block.other, end = n.sequence(depth)
		}
	}
	if end == nil {
		n.fail(c, "its block is never closed")
	} else if end.name != wanted {
		n.fail(end, "it does not fit the block that begins at "+c.place)
	}
	return block
}

// nest gives no nodes for commands whose blocks do not pair up, of which the sources run none either.
func (t *translator) nest(commands []*command) []*node {
	if len(commands) > macro.MaxSteps {
		t.err = tooMuch("%s has more than the limit of %d commands", quote(t.Name), macro.MaxSteps)
		return nil
	}
	n := &nester{rest: commands}
	nodes, end := n.sequence(0)
	if end != nil {
		n.fail(end, "no block is open before it")
	}
	switch {
	case n.isTooDeep:
		t.err = tooMuch("%s, %s: blocks are nested more than %d deep, where each elseIf counts as one more", quote(t.Name), n.misplaced.place, macro.MaxBlockDepth)
	case n.misplaced != nil:
		t.enter(n.misplaced)
		t.unsupported("%s, so none of the commands can run", n.why)
	default:
		return nodes
	}
	return nil
}

// openLoop is a loop around the current command.
type openLoop struct {
	isJump bool
	// counter is the variable for its turn, if it has one, and kind the internal variable that reads it.
	kind, counter string
	// sections holds, for a loop that stands in for jumps, the number of each label's section. counter holds that.
	sections map[string]int
}

func (t *translator) sequence(nodes []*node) {
	if t.vision != nil && t.sectioned(nodes) {
		return
	}
	t.each(nodes)
}

func (t *translator) each(nodes []*node) {
	for _, n := range nodes {
		switch {
		case t.isFull() || t.err != nil:
			return
		case n.kind == plain:
			t.translate(n.command)
		case n.kind == branch:
			t.begin(macro.Step{Type: macro.If, Value: t.condition(n.command, n.isNegated)})
			if t.inside(n, n.body); n.other != nil {
				t.put(macro.Step{Type: macro.Else})
				t.inside(n, n.other)
			}
			t.put(macro.Step{Type: macro.EndIf})
		default:
			t.loop(n)
		}
	}
}

// condition gives the value of an if or a while.
func (t *translator) condition(c *command, isNegated bool) string {
	t.enter(c)
	code := t.script(c.target, false).String()
	if code == "" {
		t.refuse("it has no condition")
	}
	if isNegated {
		code = "!(" + code + ")"
	}
	if t.settle() {
		return always
	}
	return "js:" + code
}

// begin adds the step that opens a block.
func (t *translator) begin(step macro.Step) {
	step.Label, t.label = t.label, ""
	t.add(step)
}

func (t *translator) inside(n *node, body []*node) {
	before := t.manner
	t.depth++
	t.actor, t.open = -1, nil
	t.sequence(body)
	t.depth--
	if t.actor, t.open = -1, nil; t.manner != before {
		t.enter(n.command)
		t.note(Differs, "what its block sets, such as a timeout or !errorIgnore, holds for the commands written after that, whichever way the run goes")
	}
}

func (t *translator) loop(n *node) {
	t.forgetChanging()
	t.enter(n.command)
	l := openLoop{isJump: n.isJump}
	step := macro.Step{Type: macro.While, Value: always, Options: macro.Options{AtLeastOnce: n.kind == repeat}}
	switch n.name {
	case "times":
		step, l.kind = macro.Step{Type: macro.Loop, Value: t.text(n.target).template()}, "!times"
	case "foreach":
		list, isUse := t.resolve(bare(n.target))
		if !isUse {
			t.refuse("no test stores the variable %s", quote(n.target))
		}
		step, l.kind = macro.Step{Type: macro.ForEach, Value: "{{" + t.expression(list) + "}}", Options: macro.Options{Name: t.write(n.stores())}}, "!foreach"
	case "gotolabel":
	default:
		// The condition may read what the body stores.
		t.loops = append(t.loops, l)
		step.Value = t.condition(n.command, false)
		t.loops = t.loops[:len(t.loops)-1]
		if t.side != nil {
			step.Options.MaxTurns = sideLoopLimit(n.value)
		}
	}
	if t.settle() {
		step = macro.Step{Type: macro.Loop, Value: "1"}
	}
	t.begin(step)
	if l.kind != "" && t.vision != nil && t.vision.mentions[l.kind] {
		l.counter = l.kind + strconv.Itoa(len(t.loops)+1)
		t.put(setVar(l.counter, map[string]string{"!times": "{{$index}}", "!foreach": "{{add($index, -1)}}"}[l.kind]))
	}
	t.loops = append(t.loops, l)
	t.inside(n, n.body)
	t.loops = t.loops[:len(t.loops)-1]
	t.put(macro.Step{Type: macro.EndLoop})
}

func sideLoopLimit(value string) int {
	if limit, err := strconv.Atoi(strings.TrimSpace(value)); err == nil && limit > 0 {
		return min(limit, macro.MaxLoopTurns)
	}
	return 1000
}

// leaving handles break and continue.
func leaving(kind macro.StepType) handler {
	return func(t *translator, _ *command) {
		for i, l := range slices.Backward(t.loops) {
			if !l.isJump {
				t.emit(t.outTo(kind, i))
				return
			}
		}
		t.refuse("it stands outside any loop")
	}
}

// outTo gives the break or continue that is about one of the open loops.
func (t *translator) outTo(kind macro.StepType, loop int) macro.Step {
	if out := len(t.loops) - loop; out > 1 {
		return macro.Step{Type: kind, Value: strconv.Itoa(out)}
	}
	return macro.Step{Type: kind}
}
