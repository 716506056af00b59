package dispatch

import (
	"slices"
	"strings"
	"time"

	"rote/internal/lazy"
	"rote/internal/suite"
)

// The limits. Input beyond one is refused.
const (
	// MaxLabels is for one runner, or one request for runners.
	MaxLabels = 20
	// MaxSlots and MaxProjects are for one runner, and MaxRunners for one user.
	MaxSlots    = 64
	MaxProjects = 100
	MaxRunners  = 1000
	// MaxLosses is how many runners may die with a task before it is given up.
	MaxLosses = 3
	// MaxSessions and MaxErrands bound one user's live sessions, and validations and proofs under way.
	MaxSessions = 8
	MaxErrands  = 16
	// MaxSchedules is for one project.
	MaxSchedules = 100
	// MaxCommandBytes bounds a session's command, and MaxAnswerBytes what a runner says to one, or of a validation or a proof.
	MaxCommandBytes = 1 << 20
	MaxAnswerBytes  = 8 << 20
	// KeptCommands is how many of a session's earlier commands can still be asked for.
	KeptCommands = 100
)

const (
	// keptFor is how long an answer waits to be fetched, and an ended session can tell why it has ended.
	keptFor = time.Hour
	// maxReason bounds what a runner says of a failure.
	maxReason = 2000
	maxCursor = 40
)

var (
	labelForm = lazy.Regexp(`^[a-z0-9][a-z0-9_.:=/-]{0,49}$`)
	idForm    = lazy.Regexp(`^[\w-]{1,64}$`)
)

// TidyLabels gives labels in lower case, in order, and each once.
func TidyLabels(labels []string) ([]string, error) {
	if len(labels) > MaxLabels {
		return nil, tooMuch("there are %d labels, and the limit is %d", len(labels), MaxLabels)
	}
	tidy := []string{}
	for _, label := range labels {
		if label = strings.ToLower(strings.TrimSpace(label)); !labelForm().MatchString(label) {
			return nil, invalid("the label %.60q must begin with a letter or a digit, and have up to 50 of those and _ . : = / -", label)
		}
		tidy = append(tidy, label)
	}
	slices.Sort(tidy)
	return slices.Compact(tidy), nil
}

func checkRetries(retries int) error {
	if retries < 0 || retries > suite.MaxRetries {
		return invalid("retries must be from 0 to %d, not %d", suite.MaxRetries, retries)
	}
	return nil
}

// Patience says how long a call waits for a runner. MCP clients give up on a call after a minute.
type Patience struct {
	TimeoutSeconds float64 `json:"timeoutSeconds" default:"50" range:"0 600" about:"How long to wait. The work goes on afterwards."`
}

func (p Patience) limit() time.Duration {
	return time.Duration(min(p.TimeoutSeconds, 600) * float64(time.Second))
}
