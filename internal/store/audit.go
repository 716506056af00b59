package store

import (
	"time"

	"github.com/google/uuid"
)

// AuditEntry says who has done what. It never holds the value of a variable, a password or a token.
type AuditEntry struct {
	ID string    `json:"id"`
	At time.Time `json:"at"`
	// UserID is empty for the owner of the database, and for whoever had not signed in.
	UserID string `json:"userId,omitempty"`
	// Via is what the user came through: a browser, an API key, an OAuth client or the command line.
	Via       string `json:"via,omitempty"`
	ProjectID string `json:"projectId,omitempty"`
	// Action is a noun and a verb, as in "test.create".
	Action    string `json:"action"`
	SubjectID string `json:"subjectId,omitempty"`
	Detail    string `json:"detail,omitempty"`
	// Email and ProjectName are filled in when the log is read.
	Email       string `json:"email,omitempty"`
	ProjectName string `json:"projectName,omitempty"`
}

// Audit adds an entry to the log, which is kept only if the rest of the transaction is. It gives the entry its id and time.
func (t *Tx) Audit(e AuditEntry) {
	t.exec(`INSERT INTO audit_log (id, created_at, user_id, via, project_id, action, subject_id, detail) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		uuid.Must(uuid.NewV7()).String(), now(), e.UserID, e.Via, e.ProjectID, e.Action, e.SubjectID, e.Detail)
}

// AuditFilter picks entries. Each of its fields is optional.
type AuditFilter struct {
	ProjectID, UserID string
	// Action is a whole one, or its noun.
	Action string
}

// AuditLog lists entries from the newest.
func (t *Tx) AuditLog(f AuditFilter, w Window) []AuditEntry {
	q := new(query).add(`SELECT a.id, a.created_at, user_id, via, project_id, action, subject_id, detail, COALESCE(email, ''), COALESCE(p.name, '')
		FROM audit_log a LEFT JOIN users u ON u.id = user_id LEFT JOIN projects p ON p.id = project_id WHERE TRUE`)
	if w.After.ID != "" {
		q.add(`AND a.id < ?`, w.After.ID)
	}
	if f.ProjectID != "" {
		q.add(`AND project_id = ?`, f.ProjectID)
	}
	if f.UserID != "" {
		q.add(`AND user_id = ?`, f.UserID)
	}
	if f.Action != "" {
		q.add(`AND substr(action || '.', 1, ?) = ?`, len(f.Action)+1, f.Action+".")
	}
	q.add(`ORDER BY a.id DESC LIMIT ?`, w.Limit)
	return all(t, func(e *AuditEntry) []any {
		return []any{&e.ID, fromMillis{&e.At}, &e.UserID, &e.Via, &e.ProjectID, &e.Action, &e.SubjectID, &e.Detail, &e.Email, &e.ProjectName}
	}, q.text, q.args...)
}
