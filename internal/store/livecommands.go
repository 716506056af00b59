package store

// LiveCommand is one of a live browser session. Number 0 is the session's opening.
type LiveCommand struct {
	ID, SessionID string
	Number        int
	IsPending     bool
}

const selectLiveCommands = `SELECT id, session_id, number, is_pending FROM session_commands `

func liveCommandFields(c *LiveCommand) []any {
	return []any{&c.ID, &c.SessionID, &c.Number, &c.IsPending}
}

// AddLiveCommand adds one that is pending, and forgets all but so many before it.
func (t *Tx) AddLiveCommand(c LiveCommand, body any, keep int) {
	t.exec(`INSERT INTO session_commands (id, session_id, number, is_pending, body) VALUES ($1, $2, $3, TRUE, $4)`, c.ID, c.SessionID, c.Number, t.json(body))
	t.exec(`DELETE FROM session_commands WHERE session_id = $1 AND number < $2`, c.SessionID, c.Number-keep)
}

// AnswerLiveCommand puts an answer in the place of a command's body.
func (t *Tx) AnswerLiveCommand(id string, answer any) {
	t.exec(`UPDATE session_commands SET is_pending = FALSE, body = $1 WHERE id = $2`, t.json(answer), id)
}

// LiveCommand gives one.
func (t *Tx) LiveCommand(id string) (LiveCommand, bool) {
	return first(t, liveCommandFields, selectLiveCommands+`WHERE id = $1`, id)
}

// LastLiveCommand gives a session's latest, which is the only one that can be pending.
func (t *Tx) LastLiveCommand(sessionID string) LiveCommand {
	c, _ := first(t, liveCommandFields, selectLiveCommands+`WHERE session_id = $1 ORDER BY number DESC LIMIT 1`, sessionID)
	return c
}

// LiveCommandBody reads the command while it is pending, and later its answer.
func (t *Tx) LiveCommandBody(id string, into any) {
	first(t, func(*struct{}) []any { return []any{fromJSON{into}} }, `SELECT body FROM session_commands WHERE id = $1`, id)
}
