package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rote/internal/lazy"
	"rote/internal/macro"
	"rote/internal/snip"
	"rote/internal/suite"
)

// group makes steps of commands, with their captions as the sentences. A step ends with its checks, and a comment or
// a new page begins one, but never within a block.
func group(commands []macro.Step) (steps []suite.Step) {
	partners, blockEnd, start := macro.Blocks(commands), -1, 0
	acts := func(c macro.Step) bool { return c.Type != macro.Comment && c.Type != macro.SetVar }
	for i, command := range commands {
		hasActed := slices.ContainsFunc(commands[start:i], acts)
		if i > blockEnd && hasActed && (command.Type == macro.Comment || command.Type == macro.Navigate || isCheck(commands[i-1]) && !isCheck(command)) {
			steps, start = append(steps, describe(commands[start:i])), i
		}
		blockEnd = max(blockEnd, partners[i])
	}
	return append(steps, describe(commands[start:]))
}

func isCheck(c macro.Step) bool { return c.Type == macro.Assert || c.Type == macro.WaitFor }

func describe(commands []macro.Step) suite.Step {
	var deeds, checks, comments []string
	for _, c := range commands {
		switch {
		case c.Type == macro.Comment && strings.TrimSpace(c.Value) != "":
			comments = append(comments, c.Value)
		case isCheck(c):
			checks = append(checks, expectation(c))
		case c.Type != macro.Comment && c.Type != macro.SetVar:
			deeds = append(deeds, c.Caption())
		}
	}
	if len(comments) > 0 {
		deeds = comments
	} else if len(deeds) == 0 {
		deeds = []string{"Look at the page"}
	}
	const longest = 1000
	return suite.Step{Action: snip.To(strings.Join(deeds, "; "), longest), Expected: snip.To(strings.Join(checks, "; "), longest), Commands: commands}
}

var wordStart = lazy.Regexp(`([a-z])([A-Z])`)

// expectation words a check, as in `"Status": text contains "Saved"`. Its caption would not say what it looks for.
func expectation(check macro.Step) string {
	if check.Label != "" {
		return check.Label
	}
	kind, arg, hasArg := strings.Cut(cmp.Or(check.Value, "exists"), ":")
	if check.Type == macro.WaitFor {
		kind = "is " + cmp.Or(check.Value, "visible")
	}
	words := strings.ToLower(wordStart().ReplaceAllString(kind, "$1 $2"))
	if hasArg {
		words += fmt.Sprintf(" %q", arg)
	}
	if check.Target == nil {
		return "The page: " + words
	}
	return strings.TrimPrefix(macro.Step{Type: macro.Assert, Target: check.Target}.Caption(), "Assert ") + ": " + words
}
