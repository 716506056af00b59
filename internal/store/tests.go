package store

import (
	"strings"
	"time"

	"rote/internal/suite"
)

// TestInfo is what a list says of a test.
type TestInfo struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Version   int       `json:"version"`
	FolderID  string    `json:"folderId,omitempty"`
	Tags      []string  `json:"tags,omitempty"`
	Priority  string    `json:"priority,omitempty"`
	StepCount int       `json:"stepCount"`
	Automated bool      `json:"automated"`
	Archived  bool      `json:"archived,omitempty"`
	UpdatedAt time.Time `json:"updatedAt"`
}

// TestBody is one version of a test.
type TestBody struct {
	suite.Test
	FolderID string `json:"folderId,omitempty"`
	// Preconditions and Cleanups hold the ids of actions.
	Preconditions []string `json:"preconditions,omitempty"`
	Cleanups      []string `json:"cleanups,omitempty"`
	// Calls holds the id of the action that each call's value meant when the version was saved.
	Calls map[string]string `json:"calls,omitempty"`
}

// Version tells of one change to a test or an action.
type Version struct {
	Version   int       `json:"version"`
	Change    string    `json:"change"`
	Author    string    `json:"author,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
}

func (t *Tx) addVersion(ownerID string, v Version, body any, uses []string) {
	t.exec(`INSERT INTO versions (owner_id, version, change, author, created_at, body) VALUES ($1, $2, $3, $4, $5, $6)`,
		ownerID, v.Version, v.Change, v.Author, now(), t.json(body))
	t.exec(`DELETE FROM action_uses WHERE owner_id = $1`, ownerID)
	for _, actionID := range uses {
		t.exec(`INSERT INTO action_uses (owner_id, action_id) VALUES ($1, $2) ON CONFLICT DO NOTHING`, ownerID, actionID)
	}
}

func body[T any](t *Tx, ownerID string, version int) (T, bool) {
	return first(t, func(b *T) []any { return []any{fromJSON{b}} }, `SELECT body FROM versions WHERE owner_id = $1 AND version = $2`, ownerID, version)
}

// Versions lists those of a test or an action, the newest first.
func (t *Tx) Versions(ownerID string, w Window) []Version {
	q := new(query).add(`SELECT version, change, author, created_at FROM versions WHERE owner_id = ?`, ownerID)
	if w.After.Number > 0 {
		q.add(`AND version < CAST(? AS BIGINT)`, w.After.Number)
	}
	q.add(`ORDER BY version DESC LIMIT ?`, w.Limit)
	return all(t, func(v *Version) []any { return []any{&v.Version, &v.Change, &v.Author, fromMillis{&v.CreatedAt}} }, q.text, q.args...)
}

// SaveTest adds a test, or its next version.
func (t *Tx) SaveTest(projectID, id string, v Version, b TestBody, likeness string) {
	words, automated := []string{Fold(b.Title), Fold(b.Description)}, false
	for _, step := range b.Steps {
		words, automated = append(words, Fold(step.Action), Fold(step.Expected)), automated || len(step.Commands) > 0
	}
	for _, tag := range b.Tags {
		words = append(words, Fold(tag))
	}
	t.exec(`INSERT INTO tests (id, project_id, folder_id, version, title, title_key, tags, priority, step_count, automated, likeness, updated_at, words_key)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13)
		ON CONFLICT (id) DO UPDATE SET folder_id = excluded.folder_id, version = excluded.version, title = excluded.title, title_key = excluded.title_key,
			tags = excluded.tags, priority = excluded.priority, step_count = excluded.step_count, automated = excluded.automated,
			likeness = excluded.likeness, updated_at = excluded.updated_at, words_key = excluded.words_key`,
		id, projectID, b.FolderID, v.Version, b.Title, Fold(b.Title), t.json(b.Tags), b.Priority, len(b.Steps), automated, likeness, now(), strings.Join(words, "\n"))
	t.exec(`DELETE FROM test_tags WHERE test_id = $1`, id)
	for _, tag := range b.Tags {
		t.exec(`INSERT INTO test_tags (test_id, tag_key, project_id, tag) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING`, id, Fold(tag), projectID, tag)
	}
	t.addVersion(id, v, b, b.Uses())
}

// Uses gives the ids of the actions that the test attaches or itself calls. One may stand twice.
func (b TestBody) Uses() (ids []string) {
	ids = append(append(ids, b.Preconditions...), b.Cleanups...)
	for _, id := range b.Calls {
		ids = append(ids, id)
	}
	return ids
}

// SetArchived makes no new version.
func (t *Tx) SetArchived(id string, archived bool) {
	t.exec(`UPDATE tests SET archived = $1, updated_at = $2 WHERE id = $3`, archived, now(), id)
}

// TestBody gives one version.
func (t *Tx) TestBody(id string, version int) (TestBody, bool) { return body[TestBody](t, id, version) }

const selectTests = `SELECT id, title, version, folder_id, tags, priority, step_count, automated, archived, updated_at FROM tests `

func testFields(i *TestInfo) []any {
	return []any{&i.ID, &i.Title, &i.Version, &i.FolderID, fromJSON{&i.Tags}, &i.Priority, &i.StepCount, &i.Automated, &i.Archived, fromMillis{&i.UpdatedAt}}
}

// Test gives a test, if it is the project's.
func (t *Tx) Test(projectID, id string) (TestInfo, bool) {
	return first(t, testFields, selectTests+`WHERE id = $1 AND project_id = $2`, id, projectID)
}

// TestFilter keeps the tests that meet all of its conditions. An empty text is none.
type TestFilter struct {
	ProjectID string
	Archived  bool
	// FolderID takes in its subfolders.
	FolderID, Tag, Text string
	Automated           *bool
}

var likeEscapes = strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`)

// Tests lists tests by folded title and id.
func (t *Tx) Tests(f TestFilter, w Window) []TestInfo {
	q := new(query).add(selectTests+`WHERE project_id = ? AND archived = ? AND (title_key, id) > (?, ?)`, f.ProjectID, f.Archived, w.After.Text, w.After.ID)
	if f.FolderID != "" {
		q.add(`AND folder_id IN (WITH RECURSIVE tree (id) AS (
			SELECT id FROM folders WHERE id = ? UNION SELECT folders.id FROM folders JOIN tree ON parent_id = tree.id) SELECT id FROM tree)`, f.FolderID)
	}
	if f.Tag != "" {
		q.add(`AND id IN (SELECT test_id FROM test_tags WHERE project_id = ? AND tag_key = ?)`, f.ProjectID, Fold(f.Tag))
	}
	if f.Automated != nil {
		q.add(`AND automated = ?`, *f.Automated)
	}
	if f.Text != "" {
		q.add(`AND words_key LIKE ? ESCAPE '!'`, "%"+likeEscapes.Replace(Fold(f.Text))+"%")
	}
	q.add(`ORDER BY title_key, id LIMIT ?`, w.Limit)
	return all(t, testFields, q.text, q.args...)
}

// TestsLike lists the project's other tests of a likeness, apart from archived ones.
func (t *Tx) TestsLike(projectID, id, likeness string, limit int) []TestInfo {
	return all(t, testFields, selectTests+`WHERE project_id = $1 AND likeness = $2 AND id <> $3 AND NOT archived ORDER BY title_key, id LIMIT $4`,
		projectID, likeness, id, limit)
}

// Tag is in use by that many tests.
type Tag struct {
	Name  string `json:"name"`
	Tests int    `json:"tests"`
}

// Tags lists those of the tests that are not archived, by folded name.
func (t *Tx) Tags(projectID string, w Window) []Tag {
	return all(t, func(tag *Tag) []any { return []any{&tag.Name, &tag.Tests} }, `SELECT min(tag), count(*) FROM test_tags JOIN tests ON id = test_id
		WHERE test_tags.project_id = $1 AND tag_key > $2 AND NOT archived GROUP BY tag_key ORDER BY tag_key LIMIT $3`, projectID, w.After.Text, w.Limit)
}
