package cli

import (
	"rote/internal/vault"
	"rote/internal/workspace"
)

// workspace gives the tests of this home, on the database that the macros have.
func (e *engine) workspace() *workspace.Service {
	return workspace.New(e.jobs.Store, vault.New(e.jobs.Home()))
}
