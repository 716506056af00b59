package mail

import "time"

// Hurry sets how often a box looks again unprompted and how long it waits for an answer, and lets it redial at once.
func (b *Box) Hurry(recheck, answer time.Duration) {
	b.pace.recheck, b.pace.poll, b.pace.answer, b.pace.redial = recheck, recheck, answer, time.Millisecond
}

// Waiting counts the calls of Wait that are running.
func (b *Box) Waiting() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.waiting)
}
