package ui

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"rote/internal/macro"
)

const (
	maxShownValue = 400
	maxShownDepth = 4
)

// Depths gives the class that indents each step by the blocks around it.
func Depths(steps []macro.Step) []string {
	classes, depth := make([]string, len(steps)), 0
	for i, step := range steps {
		if step.Type == macro.EndIf || step.Type == macro.EndLoop || step.Type == macro.Else {
			depth = max(0, depth-1)
		}
		classes[i] = "depth" + strconv.Itoa(min(depth, maxShownDepth))
		if slices.Contains([]macro.StepType{macro.If, macro.Else, macro.Loop, macro.While, macro.ForEach}, step.Type) {
			depth++
		}
	}
	return classes
}

// optionWords gives each option of a step but options.to as "name: value", or as the name alone for one that is true.
func optionWords(options macro.Options) (words []string) {
	options.To = nil
	var fields map[string]json.RawMessage
	if text, err := options.MarshalJSON(); err != nil || json.Unmarshal(text, &fields) != nil {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if value := string(fields[name]); value != "true" {
			name += ": " + Shorten(value, maxShownValue)
		}
		words = append(words, name)
	}
	return words
}

// diffLine is a line of a difference. Its numbers are empty on the side that lacks it.
type diffLine struct {
	kind          string
	before, after string
	// head and tail are what a changed line has in common with its counterpart, and text is the rest.
	head, text, tail string
}

func diffLines(before, after string) (lines []diffLine) {
	whole := func(text string) []byte {
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		return []byte(text)
	}
	unified := strings.Split(string(diff.Diff("a", whole(before), "b", whole(after))), "\n")
	var left, right int
	next := func(number *int) string { *number++; return strconv.Itoa(*number - 1) }
	// The first three lines name the files.
	for _, line := range unified[min(3, len(unified)):] {
		switch {
		case strings.HasPrefix(line, "@@"):
			ranges := strings.FieldsFunc(line, func(r rune) bool { return r < '0' || r > '9' })
			left, _ = strconv.Atoi(ranges[0])
			right, _ = strconv.Atoi(ranges[2])
			if left > 1 {
				lines = append(lines, diffLine{kind: "gap", head: "…"})
			}
		case strings.HasPrefix(line, "-"):
			lines = append(lines, diffLine{kind: "removed", before: next(&left), head: line[1:]})
		case strings.HasPrefix(line, "+"):
			lines = append(lines, diffLine{kind: "added", after: next(&right), head: line[1:]})
		case line != "":
			lines = append(lines, diffLine{kind: "same", before: next(&left), after: next(&right), head: line[1:]})
		}
	}
	markChanges(lines)
	return lines
}

// markChanges pairs removed lines with as many added ones after them, and sets apart where each pair differs.
func markChanges(lines []diffLine) {
	run := func(from int, kind string) (n int) {
		for from+n < len(lines) && lines[from+n].kind == kind {
			n++
		}
		return n
	}
	for i := 0; i < len(lines); {
		removed := run(i, "removed")
		if run(i+removed, "added") == removed {
			for j := i; j < i+removed; j++ {
				splitPair(&lines[j], &lines[j+removed])
			}
		}
		i += max(removed, 1)
	}
}

func splitPair(x, y *diffLine) {
	a, b := []rune(x.head), []rune(y.head)
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	x.head, x.text, x.tail = string(a[:head]), string(a[head:len(a)-tail]), string(a[len(a)-tail:])
	y.head, y.text, y.tail = string(b[:head]), string(b[head:len(b)-tail]), string(b[len(b)-tail:])
}
