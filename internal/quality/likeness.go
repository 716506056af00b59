package quality

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"

	"rote/internal/macro"
	"rote/internal/suite"
)

// Likeness is the same for two tests that do the same: those with the same commands, whatever their labels, timeouts
// and division into steps, and manual ones with the same sentences. It is "" for a test with no steps, which is like no other.
func Likeness(test suite.Test) string {
	if len(test.Steps) == 0 {
		return ""
	}
	var essence []any
	for _, step := range test.Steps {
		before := len(essence)
		for _, command := range step.Commands {
			if command.Type != macro.Comment {
				command.ID, command.Label, command.Options.TimeoutMs = "", "", 0
				essence = append(essence, command)
			}
		}
		if len(essence) == before {
			essence = append(essence, []string{folded(step.Action), folded(step.Expected)})
		}
	}
	// Steps hold nothing that JSON cannot.
	text, _ := json.Marshal(essence)
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

func folded(sentence string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(sentence)), " "), ".!")
}
