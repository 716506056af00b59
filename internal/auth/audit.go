package auth

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"rote/internal/fault"
	"rote/internal/store"
)

// AuditArgs are those of ListAudit. Each is optional, but only an admin of the server may leave the project out.
type AuditArgs struct {
	ProjectID string `json:"projectId,omitempty"`
	UserID    string `json:"userId,omitempty"`
	// Action is a whole one, such as "key.create", or its noun.
	Action string `json:"action,omitempty"`
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// AuditEntry says who has done what.
type AuditEntry = store.AuditEntry

// AuditLog is a page of entries, from the newest.
type AuditLog struct {
	Entries    []AuditEntry `json:"entries"`
	NextCursor string       `json:"nextCursor,omitempty"`
}

const defaultPage = 50

// ListAudit gives an admin of the server the whole log, and an admin of a project that project's.
func (s *Service) ListAudit(ctx context.Context, caller Caller, args AuditArgs) (AuditLog, error) {
	return read(ctx, s, func(t txn) (log AuditLog, _ error) {
		if err := t.mayAudit(caller, args.ProjectID); err != nil {
			return log, err
		}
		if args.Limit < 0 || args.Limit > MaxPage {
			return log, invalid("limit must be from 1 to %d", MaxPage)
		}
		if args.Cursor != "" && uuid.Validate(args.Cursor) != nil {
			return log, invalid("the cursor is not a nextCursor of this list; leave it out to begin again")
		}
		limit := cmp.Or(args.Limit, defaultPage)
		log.Entries = t.AuditLog(store.AuditFilter{ProjectID: args.ProjectID, UserID: args.UserID, Action: args.Action},
			store.Window{After: store.Mark{ID: args.Cursor}, Limit: limit + 1})
		if len(log.Entries) > limit {
			log.Entries, log.NextCursor = log.Entries[:limit], log.Entries[limit-1].ID
		}
		return log, nil
	})
}

func (t txn) mayAudit(caller Caller, projectID string) error {
	if projectID == "" || !caller.IsSignedIn() {
		return needAdmin(caller, "the whole audit log")
	}
	switch role := t.Role(projectID, caller.UserID); {
	case t.ProjectOf(store.Projects, projectID) == "" || role == "" && !caller.AdministersAll():
		return fault.ForAgents(fault.New(fault.NotFound, "there is no project %.80q", projectID), "list_projects gives the ids")
	case role != "admin" && !caller.AdministersAll():
		return forbidden("the audit log takes the role admin, and yours in this project is %s", role)
	}
	return nil
}
