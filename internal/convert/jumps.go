package convert

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rote/internal/macro"
)

// A jump that only skips commands becomes an if, and one that only goes back a loop. For any others, the commands
// between the labels become the sections of one loop, with a variable that says at which of them to go on.

// jumpsTo gives the label that a command goes to, or "".
func (c *command) jumpsTo() string {
	switch {
	case c.isDisabled:
	case c.name == "gotolabel":
		return strings.TrimSpace(c.target)
	case c.name == "gotoif" || (c.name == "onerror" && strings.EqualFold(strings.TrimSpace(c.target), "#goto")):
		return strings.TrimSpace(c.value)
	}
	return ""
}

// labelOf gives the name of a label that something still jumps to, or "".
func (v *visionMacro) labelOf(n *node) string {
	if name := strings.TrimSpace(n.target); n.kind == plain && n.name == "label" && !n.isDisabled && v.jumps[name] > 0 {
		return name
	}
	return ""
}

// untangle makes blocks of the jumps that fit one.
func (v *visionMacro) untangle(nodes []*node) (out []*node) {
	// back gives the index of the latest node that fits, unless a label stands after it.
	back := func(fits func(*node) bool) int {
		for i, n := range slices.Backward(out) {
			if fits(n) {
				return i
			} else if v.labelOf(n) != "" {
				break
			}
		}
		return -1
	}
	for _, n := range nodes {
		n.body, n.other = v.untangle(n.body), v.untangle(n.other)
		label, goal := v.labelOf(n), n.jumpsTo()
		from := -1
		switch {
		case label != "" && v.jumps[label] == 1:
			if from = back(func(o *node) bool { return o.kind == plain && o.name == "gotoif" && o.jumpsTo() == label }); from >= 0 {
				n, v.jumps[label] = &node{command: out[from].command, kind: branch, isNegated: true}, 0
			}
		case n.kind == plain && n.name != "onerror" && goal != "" && v.jumps[goal] == 1:
			if from = back(func(o *node) bool { return v.labelOf(o) == goal }); from >= 0 {
				n, v.jumps[goal] = &node{command: n.command, kind: repeat, isJump: true}, 0
			}
		}
		if from >= 0 {
			n.body, out = slices.Clone(out[from+1:]), out[:from]
		}
		out = append(out, n)
	}
	return out
}

// sectioned translates commands that have labels among them, and reports whether they had.
func (t *translator) sectioned(nodes []*node) bool {
	l := openLoop{isJump: true, counter: fmt.Sprint("!section", len(t.loops)+1), sections: map[string]int{}}
	sections := [][]*node{nil}
	for _, n := range nodes {
		if label := t.vision.labelOf(n); label != "" && l.sections[label] == 0 {
			l.sections[label], sections = len(sections), append(sections, nil)
		}
		sections[len(sections)-1] = append(sections[len(sections)-1], n)
	}
	if len(sections) == 1 {
		return false
	}
	t.forgetChanging()
	t.put(setVar(l.counter, "0"))
	t.put(macro.Step{Type: macro.While, Value: always, Label: "Go round again for each jump"})
	t.loops = append(t.loops, l)
	t.depth++
	for i, section := range sections {
		t.put(macro.Step{Type: macro.If, Value: fmt.Sprintf("{{%s}} <= %d", l.counter, i)})
		t.actor, t.open = -1, nil
		t.each(section)
		t.put(macro.Step{Type: macro.EndIf})
	}
	t.depth--
	t.loops, t.actor, t.open = t.loops[:len(t.loops)-1], -1, nil
	t.put(macro.Step{Type: macro.Break})
	t.put(macro.Step{Type: macro.EndLoop})
	return true
}

// jumpIf goes to a label, always if the condition is "".
func (t *translator) jumpIf(condition, label string) {
	if condition != "" {
		t.begin(macro.Step{Type: macro.If, Value: condition})
		defer t.put(macro.Step{Type: macro.EndIf})
	}
	for i, l := range slices.Backward(t.loops) {
		if section := l.sections[label]; section > 0 {
			step := setVar(l.counter, strconv.Itoa(section))
			step.Label = "Go to " + shorten(label, 60)
			t.put(step)
			t.put(t.outTo(macro.Continue, i))
			return
		}
	}
	t.unsupported("the label %s is missing, or inside a block that this command is not in", quote(label))
}

func (t *translator) onError(c *command) {
	if t.rescue = c.jumpsTo(); t.rescue == "" {
		t.refuse("only #goto can be carried over: to start again could send the same thing twice")
	}
}
