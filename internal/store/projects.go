package store

import "time"

// Kind is a kind of record in a project. Its value is the table's name.
type Kind string

// The kinds.
const (
	Projects     Kind = "projects"
	Folders      Kind = "folders"
	Tests        Kind = "tests"
	Actions      Kind = "actions"
	Environments Kind = "environments"
	TestRuns     Kind = "test_runs"
	Executions   Kind = "executions"
	TestRepairs  Kind = "test_repairs"
)

// ProjectOf gives the id of the project that holds a record, or "" if there is no such record.
func (t *Tx) ProjectOf(kind Kind, id string) string {
	switch kind {
	case Projects:
		return scalar[string](t, `SELECT id FROM projects WHERE id = $1`, id)
	case Actions:
		return scalar[string](t, `SELECT project_id FROM actions WHERE id = $1 AND NOT deleted`, id)
	default:
		return scalar[string](t, `SELECT project_id FROM `+string(kind)+` WHERE id = $1`, id)
	}
}

// Lock has other writers of the project wait until the transaction ends. It comes before any write to the project.
func (t *Tx) Lock(projectID string) {
	t.serial = scalar[int64](t, `UPDATE projects SET serial = serial + 1 WHERE id = $1 RETURNING serial`, projectID)
}

// Project holds tests, and all that they need.
type Project struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"createdAt"`
	// Role is that of the user who asked.
	Role string `json:"role"`
}

// AddProject gives the new project's id.
func (t *Tx) AddProject(name string) string {
	id := NewID("prj")
	t.exec(`INSERT INTO projects (id, name, name_key, created_at) VALUES ($1, $2, $3, $4)`, id, name, Fold(name), now())
	return id
}

// ProjectFilter picks projects. Without Everyones, it keeps those that the user is a member of.
type ProjectFilter struct {
	UserID    string
	Everyones bool
	// NameOrID is optional.
	NameOrID string
}

// Projects lists projects by folded name and id.
func (t *Tx) Projects(f ProjectFilter, w Window) []Project {
	q := new(query).add(`SELECT id, name, created_at, COALESCE(role, '') FROM projects LEFT JOIN members ON project_id = id AND user_id = ?
		WHERE (name_key, id) > (?, ?)`, f.UserID, w.After.Text, w.After.ID)
	if !f.Everyones {
		q.add(`AND role IS NOT NULL`)
	}
	if f.NameOrID != "" {
		q.add(`AND (id = ? OR name_key = ?)`, f.NameOrID, Fold(f.NameOrID))
	}
	q.add(`ORDER BY name_key, id LIMIT ?`, w.Limit)
	return all(t, func(p *Project) []any { return []any{&p.ID, &p.Name, fromMillis{&p.CreatedAt}, &p.Role} }, q.text, q.args...)
}

// Contents counts what a project holds.
type Contents struct {
	Tests          int `json:"tests"`
	AutomatedTests int `json:"automatedTests"`
	ArchivedTests  int `json:"archivedTests"`
	Folders        int `json:"folders"`
	Actions        int `json:"actions"`
	Environments   int `json:"environments"`
	OpenRuns       int `json:"openRuns"`
}

// Contents counts archived tests apart from the others.
func (t *Tx) Contents(projectID string) Contents {
	c, _ := first(t, func(c *Contents) []any {
		return []any{&c.Tests, &c.AutomatedTests, &c.ArchivedTests, &c.Folders, &c.Actions, &c.Environments, &c.OpenRuns}
	}, `SELECT count(*) FILTER (WHERE NOT archived), count(*) FILTER (WHERE automated AND NOT archived), count(*) FILTER (WHERE archived),
		(SELECT count(*) FROM folders WHERE project_id = $1), (SELECT count(*) FROM actions WHERE project_id = $1 AND NOT deleted),
		(SELECT count(*) FROM environments WHERE project_id = $1), (SELECT count(*) FROM test_runs WHERE project_id = $1 AND ended_at = 0)
		FROM tests WHERE project_id = $1`, projectID)
	return c
}

// Member is a user's place in a project.
type Member struct {
	UserID string `json:"userId"`
	Role   string `json:"role"`
	// Email and Disabled are those of the account.
	Email    string `json:"email,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

// Role gives "" for a user who is no member.
func (t *Tx) Role(projectID, userID string) string {
	return scalar[string](t, `SELECT role FROM members WHERE project_id = $1 AND user_id = $2`, projectID, userID)
}

// Members lists members by id.
func (t *Tx) Members(projectID string, w Window) []Member {
	return all(t, func(m *Member) []any { return []any{&m.UserID, &m.Role, &m.Email, &m.Disabled} },
		`SELECT user_id, role, COALESCE(email, ''), COALESCE(disabled, FALSE) FROM members LEFT JOIN users ON id = user_id
		WHERE project_id = $1 AND user_id > $2 ORDER BY user_id LIMIT $3`, projectID, w.After.ID, w.Limit)
}

// CountMembers counts those with a role whose accounts are not disabled.
func (t *Tx) CountMembers(projectID, role string) int {
	return scalar[int](t, `SELECT count(*) FROM members LEFT JOIN users ON id = user_id WHERE project_id = $1 AND role = $2 AND disabled IS NOT TRUE`, projectID, role)
}

// SetMember adds or changes a member or, with no role, removes one.
func (t *Tx) SetMember(projectID string, m Member) {
	t.exec(`DELETE FROM members WHERE project_id = $1 AND user_id = $2`, projectID, m.UserID)
	if m.Role != "" {
		t.exec(`INSERT INTO members (project_id, user_id, role) VALUES ($1, $2, $3)`, projectID, m.UserID, m.Role)
	}
}

// Folder has no ParentID at the project's top.
type Folder struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	ParentID string `json:"parentId,omitempty"`
}

// Folders gives all of a project's, in no order.
func (t *Tx) Folders(projectID string) []Folder {
	return all(t, func(f *Folder) []any { return []any{&f.ID, &f.Name, &f.ParentID} }, `SELECT id, name, parent_id FROM folders WHERE project_id = $1`, projectID)
}

// SetFolder adds or changes one.
func (t *Tx) SetFolder(projectID string, f Folder) {
	t.exec(`INSERT INTO folders (id, project_id, parent_id, name) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET parent_id = excluded.parent_id, name = excluded.name`, f.ID, projectID, f.ParentID, f.Name)
}

// DeleteFolder leaves it to the caller to empty it first.
func (t *Tx) DeleteFolder(id string) { t.exec(`DELETE FROM folders WHERE id = $1`, id) }

// CountInFolder counts the tests that are directly in a folder, and not archived.
func (t *Tx) CountInFolder(id string) int {
	return scalar[int](t, `SELECT count(*) FROM tests WHERE folder_id = $1 AND NOT archived`, id)
}
