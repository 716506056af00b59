package store

import "rote/internal/suite"

// Environments gives all of a project's by folded name, without their variables.
func (t *Tx) Environments(projectID string) []suite.Environment {
	return all(t, func(e *suite.Environment) []any { return []any{&e.ID, &e.Name, &e.BaseURL, fromJSON{&e.Origins}} },
		`SELECT id, name, base_url, origins FROM environments WHERE project_id = $1 ORDER BY name_key`, projectID)
}

// SetEnvironment adds or changes one, but not its variables.
func (t *Tx) SetEnvironment(projectID string, e suite.Environment) {
	t.exec(`INSERT INTO environments (id, project_id, name, name_key, base_url, origins) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (id) DO UPDATE SET name = excluded.name, name_key = excluded.name_key, base_url = excluded.base_url, origins = excluded.origins`,
		e.ID, projectID, e.Name, Fold(e.Name), e.BaseURL, t.json(e.Origins))
}

// VariableInfo is all that a list says of a variable.
type VariableInfo struct {
	Key    string `json:"key"`
	Secret bool   `json:"secret"`
	// Unset marks a secret that came from files, and has not been given a value yet.
	Unset bool `json:"unset,omitempty"`
}

// Variables gives an environment's, in no order.
func (t *Tx) Variables(environmentID string) []VariableInfo {
	return all(t, func(v *VariableInfo) []any { return []any{&v.Key, &v.Secret, &v.Unset} },
		`SELECT name, secret, secret AND value = '' FROM variables WHERE environment_id = $1`, environmentID)
}

// Values gives them with their values, those of secret ones still sealed.
func (t *Tx) Values(environmentID string) []suite.Variable {
	return all(t, func(v *suite.Variable) []any { return []any{&v.Key, &v.Secret, &v.Value} },
		`SELECT name, secret, value FROM variables WHERE environment_id = $1 ORDER BY name`, environmentID)
}

// SetVariable adds or changes one. The caller has sealed a secret value.
func (t *Tx) SetVariable(environmentID string, v suite.Variable) {
	t.exec(`INSERT INTO variables (environment_id, name, secret, value) VALUES ($1, $2, $3, $4)
		ON CONFLICT (environment_id, name) DO UPDATE SET secret = excluded.secret, value = excluded.value`, environmentID, v.Key, v.Secret, v.Value)
}

// DeleteVariable removes one.
func (t *Tx) DeleteVariable(environmentID, key string) {
	t.exec(`DELETE FROM variables WHERE environment_id = $1 AND name = $2`, environmentID, key)
}
