package workspace

import (
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"rote/internal/fault"
)

// Limits of the workspace. Input beyond one is refused with fault.LimitExceeded. Those of texts count characters.
const (
	MaxName        = 200
	MaxTag         = 50
	MaxDescription = 20_000
	MaxNote        = 5000
	MaxURL         = 2000
	MaxKey         = 100
	// MaxValueBytes bounds a variable's value.
	MaxValueBytes = 8 << 10

	// MaxTags and MaxAttached are for one test, and the latter for its preconditions and its cleanups each.
	MaxTags     = 50
	MaxAttached = 20
	// MaxFolders, MaxActions and MaxEnvironments are for one project.
	MaxFolders      = 2000
	MaxFolderDepth  = 10
	MaxActions      = 1000
	MaxEnvironments = 100
	// MaxVariables is for one environment.
	MaxVariables = 500
	// MaxSelected bounds the tests of a run, and of an import.
	MaxSelected = 20_000
	// MaxExecutionBytes bounds the JSON of an execution, and MaxRepairs what is kept of its repairs.
	MaxExecutionBytes = 32 << 20
	MaxRepairs        = 1000
	// MaxPage bounds one page of a list.
	MaxPage = 1000
)

// TrialLifetime is how long an execution outside a run is kept at least.
const TrialLifetime = 24 * time.Hour

// everything is the limit of a window on a list that is bounded by other means.
const everything = 1 << 30

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

func conflict(format string, args ...any) error { return fault.New(fault.Conflict, format, args...) }

func tooMuch(format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...)
}

// checkText is for a text that may be empty, and may have several lines.
func checkText(what, text string, limit int) error {
	switch length := utf8.RuneCountInString(text); {
	case length > limit:
		return tooMuch("%s has %d characters, over the limit of %d", what, length, limit)
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return invalid("%s is not UTF-8 text", what)
	}
	return nil
}

// line gives a name without the white space around it.
func line(what, text string, limit int) (string, error) {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return "", invalid("%s is empty", what)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", invalid("%s must be one line, with no control characters", what)
	}
	return text, checkText(what, text, limit)
}

// replace sets a field, if an update has given it.
func replace[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}
