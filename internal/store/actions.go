package store

import (
	"maps"
	"slices"
	"time"

	"rote/internal/suite"
)

// ActionInfo is what a list says of a reusable action.
type ActionInfo struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version int    `json:"version"`
	// Uses counts the tests and actions that attach or call it.
	Uses      int       `json:"uses"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// ActionBody is one version of an action. Calls is as in TestBody.
type ActionBody struct {
	suite.Action
	Calls map[string]string `json:"calls,omitempty"`
}

// AddAction gives the id of an action that has no version yet, so that others can be saved that call it.
func (t *Tx) AddAction(projectID, name string) string {
	id := NewID("act")
	t.exec(`INSERT INTO actions (id, project_id, name, name_key, version, updated_at) VALUES ($1, $2, $3, $4, 0, $5)`, id, projectID, name, Fold(name), now())
	return id
}

// NameAction has calls find an action by another name. SaveAction follows it, with that name.
func (t *Tx) NameAction(id, name string) {
	t.exec(`UPDATE actions SET name = $1, name_key = $2 WHERE id = $3`, name, Fold(name), id)
}

// SaveAction adds an action's next version.
func (t *Tx) SaveAction(v Version, b ActionBody) {
	t.exec(`UPDATE actions SET name = $1, name_key = $2, version = $3, updated_at = $4 WHERE id = $5`, b.Name, Fold(b.Name), v.Version, now(), b.ID)
	t.addVersion(b.ID, v, b, slices.Collect(maps.Values(b.Calls)))
}

// DeleteAction frees its name, and keeps its versions.
func (t *Tx) DeleteAction(id string) {
	t.exec(`UPDATE actions SET deleted = TRUE, updated_at = $1 WHERE id = $2`, now(), id)
	t.exec(`DELETE FROM action_uses WHERE owner_id = $1`, id)
}

// ActionBody gives one version.
func (t *Tx) ActionBody(id string, version int) (ActionBody, bool) {
	return body[ActionBody](t, id, version)
}

// ActionVersion gives the version that a run has fixed or, with no run, the latest. It knows deleted actions too.
func (t *Tx) ActionVersion(id, runID string) int {
	if runID != "" {
		return scalar[int](t, `SELECT version FROM test_run_actions WHERE run_id = $1 AND action_id = $2`, runID, id)
	}
	return scalar[int](t, `SELECT version FROM actions WHERE id = $1`, id)
}

// Action finds an action's id and latest version by its id or its name.
func (t *Tx) Action(projectID, nameOrID string) (ActionInfo, bool) {
	return first(t, func(a *ActionInfo) []any { return []any{&a.ID, &a.Name, &a.Version} },
		`SELECT id, name, version FROM actions WHERE project_id = $1 AND NOT deleted AND (id = $2 OR name_key = $3) ORDER BY id = $2 DESC`,
		projectID, nameOrID, Fold(nameOrID))
}

// Actions lists actions by folded name.
func (t *Tx) Actions(projectID string, w Window) []ActionInfo {
	return all(t, func(a *ActionInfo) []any { return []any{&a.ID, &a.Name, &a.Version, &a.Uses, fromMillis{&a.UpdatedAt}} },
		`SELECT id, name, version, (SELECT count(*) FROM action_uses WHERE action_id = id), updated_at FROM actions
		WHERE project_id = $1 AND NOT deleted AND name_key > $2 ORDER BY name_key LIMIT $3`, projectID, w.After.Text, w.Limit)
}

// User is a test or an action that attaches or calls an action.
type User struct {
	ID string `json:"id"`
	// Kind is "test", "archived test" or "action".
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Version int    `json:"version"`
}

// Users lists those whose latest version uses an action.
func (t *Tx) Users(actionID string) []User {
	return all(t, func(u *User) []any { return []any{&u.ID, &u.Kind, &u.Name, &u.Version} }, `
		SELECT id, CASE WHEN archived THEN 'archived test' ELSE 'test' END, title, version FROM action_uses JOIN tests ON id = owner_id WHERE action_id = $1
		UNION ALL SELECT id, 'action', name, version FROM action_uses JOIN actions ON id = owner_id WHERE action_id = $1 ORDER BY 3, 1`, actionID)
}

// Callees gives, for each of a project's actions that calls any, the ids of those.
func (t *Tx) Callees(projectID string) map[string][]string {
	callees := map[string][]string{}
	for _, call := range all(t, pairFields[string, string],
		`SELECT owner_id, action_id FROM actions JOIN action_uses ON owner_id = id WHERE project_id = $1 AND NOT deleted ORDER BY 1, 2`, projectID) {
		callees[call.key] = append(callees[call.key], call.value)
	}
	return callees
}
