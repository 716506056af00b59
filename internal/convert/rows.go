package convert

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
)

// A loop that csvRead drives becomes a data source where each of its turns stands alone, so that each is a row with a
// status, and is never sent twice. Any other use of csvRead reads the file as the macro runs.

// rowLoop is a macro taken apart around such a loop.
type rowLoop struct {
	before, body, after []*node
	// read is one of its csvRead commands, and first the line at which they begin.
	read  *command
	first int
	// isCounted is set for a times loop.
	isCounted bool
}

var (
	untilEnd  = lazy.Regexp(`(?i)^\(?["']?\$\{!csvReadStatus\}["']?(?:={2,3}["']OK["']|!==?["']END_OF_FILE["'])\)?$|^(?:Number\()?\$\{!csvReadLineNumber\}\)?<=(?:Number\()?\$\{!csvReadMaxRow\}\)?$`)
	nextLine  = lazy.Regexp(`(?i)^(?:return)?\(?(?:Number|parseInt)?\(?(?:\$\{!csvReadLineNumber\}|storedVars\[['"]!csvReadLineNumber['"]\])\)?\+1\)?;?$`)
	namesRead = lazy.Regexp(`(?i)\$\{(!?\w+)|storedVars\[['"](!?\w+)`)
)

func unspaced(text string) string { return strings.Join(strings.Fields(text), "") }

// flat lists the commands that run, those of blocks too.
func flat(nodes []*node) (all []*node) {
	for _, n := range nodes {
		if !n.isDisabled && n.name != "comment" && n.name != "" {
			all = append(append(append(all, n), flat(n.body)...), flat(n.other)...)
		}
	}
	return all
}

func isRead(n *node) bool { return n.name == "csvread" && !n.isDisabled }

func setsLine(n *node) bool { return strings.EqualFold(n.stores(), lineNumber) && !n.isDisabled }

// isQuiet reports whether a command leaves the page alone, so that it may run once more or once less.
func isQuiet(n *node) bool {
	if strings.EqualFold(n.stores(), csvLine) {
		return n.isDisabled
	}
	return n.isDisabled || slices.Contains([]string{"", "comment", "label", "echo", "store", "csvread", "pause"}, n.name) || (n.kind == plain && setsLine(n))
}

func isBusy(n *node) bool { return !isQuiet(n) }

// findRows gives nil unless the macro has the same meaning with its file as a data source.
func (v *visionMacro) findRows(nodes []*node, names variables) *rowLoop {
	all := flat(nodes)
	reads := slices.DeleteFunc(slices.Clone(all), func(n *node) bool { return !isRead(n) })
	if v.readsFile = len(reads) > 0; !v.readsFile || slices.ContainsFunc(reads, func(n *node) bool { return n.target != reads[0].target || n.mentions("${") }) {
		return nil
	}
	lines := slices.DeleteFunc(slices.Clone(all), func(n *node) bool { return !setsLine(n) })
	r := &rowLoop{body: nodes, read: reads[0].command, first: 1}
	at := slices.IndexFunc(nodes, func(n *node) bool { return (n.kind == loop || n.kind == repeat) && slices.ContainsFunc(n.body, isRead) })
	var head *node
	if at < 0 {
		// With no loop of its own, it is written for the button that plays it once for each line.
		followsLoop := len(lines) == 0 || (len(lines) == 1 && strings.EqualFold(strings.TrimSpace(lines[0].target), "${!loop}"))
		if len(reads) > 1 || !slices.Contains(nodes, reads[0]) || !followsLoop {
			return nil
		}
	} else {
		head = nodes[at]
		r.before, r.body, r.after = nodes[:at], head.body, nodes[at+1:]
		r.isCounted = head.name == "times"
		if !r.goesLineByLine(head, lines) || !r.standsAlone(v, names) {
			return nil
		}
	}
	if slices.ContainsFunc(all, func(n *node) bool {
		return n != head && (n.mentions("!csvreadmaxrow") || n.name == "csvreadarray")
	}) {
		return nil
	}
	v.readsFile = false
	return r
}

// goesLineByLine reports whether the loop takes each line from some first one to the last. It notes that first one.
func (r *rowLoop) goesLineByLine(head *node, lines []*node) bool {
	if len(lines) == 2 && slices.Contains(r.before, lines[0]) && lines[0].name == "store" {
		r.first, _ = strconv.Atoi(strings.TrimSpace(lines[0].target))
		lines = lines[1:]
	}
	if len(lines) != 1 || r.first < 1 || !slices.Contains(r.body, lines[0]) {
		return false
	}
	step, read := slices.Index(r.body, lines[0]), slices.IndexFunc(r.body, isRead)
	counts := head.name == "times" && strings.EqualFold(unspaced(head.target), "${"+maxRow+"}") && r.first == 1
	if strings.EqualFold(unspaced(lines[0].target), "${!times}") {
		return counts && step < read && !slices.ContainsFunc(r.body[:read], isBusy)
	}
	// The work must see the line of its own turn: it follows the reading of that, and the next is read only after it.
	isReadAhead := slices.ContainsFunc(r.before, isRead) && slices.ContainsFunc(r.body[step:], isRead)
	seesOwnLine := isReadAhead || (read < step && !slices.ContainsFunc(flat(r.body[:read]), func(n *node) bool { return n.mentions("!col") }))
	return (counts || (head.name != "times" && untilEnd().MatchString(unspaced(head.target)))) && nextLine().MatchString(unspaced(lines[0].target)) &&
		seesOwnLine && !slices.ContainsFunc(r.body[step:], func(n *node) bool { return isBusy(n) || (n.name == "store" && n.mentions("!col")) })
}

// standsAlone reports whether a turn needs nothing of the turns before it, and nothing acts after the last.
func (r *rowLoop) standsAlone(v *visionMacro, names variables) bool {
	if slices.ContainsFunc(r.after, isBusy) || slices.ContainsFunc(r.before, func(n *node) bool { return v.labelOf(n) != "" }) || leaves(r.body) {
		return false
	}
	labels := map[string]bool{"": true}
	for _, n := range flat(r.body) {
		labels[v.labelOf(n)] = true
	}
	if slices.ContainsFunc(flat(slices.Concat(r.before, r.body)), func(n *node) bool { return n.kind == plain && !labels[n.jumpsTo()] }) {
		return false
	}
	// carried holds what only the first row stores, and what a turn changes before it has stored it anew.
	carried := map[string]bool{}
	from, to := r.once()
	for _, n := range slices.Concat(flat(r.before[from:to]), flat(r.body)) {
		carried[names.key(n.stores())] = true
	}
	for _, top := range slices.Concat(r.body, r.after) {
		for _, n := range flat([]*node{top}) {
			read := namesRead().FindAllStringSubmatch(n.target+" "+n.value, -1)
			if n.name == "assert" || n.name == "verify" || n.name == "foreach" {
				read = append(read, []string{"", bare(n.target), ""})
			}
			if slices.ContainsFunc(read, func(m []string) bool {
				key := names.key(m[1] + m[2])
				return carried[key] && key != "" && key[0] != '!'
			}) {
				return false
			}
			if key := names.key(n.stores()); n == top || names.writes[key] == 1 {
				delete(carried, key)
			}
		}
	}
	return true
}

// leaves reports whether a break or a continue is about the loop that has this body.
func leaves(body []*node) bool {
	return slices.ContainsFunc(body, func(n *node) bool {
		return !n.isDisabled && (n.name == "break" || n.name == "continue" || ((n.kind == branch || n.isJump) && (leaves(n.body) || leaves(n.other))))
	})
}

// once gives the range of the commands before the loop that only the first row runs.
func (r *rowLoop) once() (from, to int) {
	for i, n := range r.before {
		if isBusy(n) {
			to = i + 1
		}
	}
	return max(slices.IndexFunc(r.before, isBusy), 0), to
}

func (t *translator) eachRow(r *rowLoop) {
	t.enter(r.read)
	t.DataSource = &macro.DataSource{Type: "file", Path: strings.TrimSpace(r.read.target), Delimiter: "comma", HeaderRow: cmp.Or(r.first-1, -1), Numbered: true}
	t.note(Differs, "the macro runs once for each line of the file, from line %d on; put the file in the working folder, or give it with --data", r.first)
	if t.vision.mentions["!loop"] {
		t.put(setVar("!loop", "{{$row}}"))
	}
	if t.vision.mentions["!csvreadlinenumber"] {
		t.put(setVar(lineNumber, "{{add($row, "+strconv.Itoa(r.first-1)+")}}"))
	}
	from, to := r.once()
	if t.each(r.before[:from]); from < to {
		t.enter(r.before[from].command)
		t.note(Differs, "the commands before the loop run with the first row only, and each row goes on from the page that the last has left")
		t.put(macro.Step{Type: macro.If, Value: "{{$row}} == 1"})
		t.each(r.before[from:to])
		t.put(macro.Step{Type: macro.EndIf})
		t.actor, t.open = -1, nil
	}
	t.each(r.before[to:])
	t.forgetChanging()
	if t.vision.mentions["!times"] && r.isCounted {
		t.put(setVar("!times", "{{$row}}"))
	}
	t.sequence(r.body)
	if t.each(r.after); from == to {
		t.startBlank()
	}
}
