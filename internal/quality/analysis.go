package quality

import "rote/internal/suite"

// Analysis is a scorecard, with the proof that it rests on.
type Analysis struct {
	Scorecard
	Proof *suite.Proof
	// Environment is where a proof has acted.
	Environment suite.Environment
	// IsProving says that the score lacks the proof, which is still going on. The same call waits for it again.
	IsProving bool
}
