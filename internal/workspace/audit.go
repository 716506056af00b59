package workspace

import (
	"fmt"
	"net/url"
	"strings"

	"rote/internal/snip"
	"rote/internal/store"
	"rote/internal/suite"
)

// maxDetail bounds what an entry of the audit log says beside its action.
const maxDetail = 1000

// audit writes an entry about what a change has given. Where that tells of no record, the entry is about the call's subject.
func (in *scope) audit(action string, result any) {
	id, detail := gistOf(result)
	if id == "" {
		id = in.about.id
	}
	entry := in.caller.Entry(action, id, snip.To(detail, maxDetail))
	entry.ProjectID = in.projectID
	in.Audit(entry)
}

// gistOf is all that the audit log learns of a result. It picks ids, names and keys, and never a value, a step or a note.
func gistOf(result any) (id, detail string) {
	switch r := result.(type) {
	case Project:
		return r.ID, r.Name
	case store.Member:
		return r.UserID, strings.TrimSpace(r.Email + " as " + r.Role)
	case Deleted:
		return r.ID, r.Name
	case Folder:
		return r.ID, r.Path
	case TestInfo:
		return r.ID, fmt.Sprintf("%s, version %d", r.Title, r.Version)
	case SavedAction:
		return r.ID, fmt.Sprintf("%s, version %d", r.Name, r.Version)
	case suite.Environment:
		base, _ := url.Parse(r.BaseURL)
		return r.ID, r.Name + ", at " + strings.Join(append([]string{base.Scheme + "://" + base.Host}, r.Origins...), ", ")
	case SavedVariable:
		if r.Secret {
			return "", r.Key + ", as a secret"
		}
		return "", r.Key
	case suite.Job:
		return r.Environment.ID, fmt.Sprintf("of %s, for %q: %s", r.Environment.Name, r.Case.Title, strings.Join(secretKeys(r.Environment), ", "))
	case Run:
		return r.ID, r.Name
	case Result:
		return "", fmt.Sprintf("%s: %s", r.Title, r.Status)
	case Finished:
		return r.Execution.ID, fmt.Sprintf("of %s: %s", r.Execution.TestCaseID, r.Execution.Status)
	case Repair:
		return r.ID, r.Title + ": " + r.Status
	case Change:
		return r.ID, r.Name
	default:
		return "", ""
	}
}

// auditChanges gives each thing that an import has changed the entry that a call of its own would have.
func (im *importer) auditChanges() {
	for _, c := range im.Changes {
		action := c.Kind + "." + strings.TrimSuffix(c.Outcome, "d")
		switch {
		case c.Outcome == "unchanged":
		case c.Kind == "environment":
			e, _ := im.environment(c.ID)
			im.audit(action, e)
		default:
			im.audit(action, c)
		}
	}
}
