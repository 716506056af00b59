package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"rote/internal/artifacts"
	"rote/internal/vault"
	"rote/internal/workspace"
)

// artifactsDir is where executions on this machine leave their files.
func artifactsDir(home string) string {
	dir := cmp.Or(os.Getenv("ROTE_ARTIFACTS"), os.Getenv("SMARTT_ARTIFACTS_DIR"), filepath.Join(home, "artifacts"))
	if absolute, err := filepath.Abs(dir); err == nil {
		return absolute
	}
	return dir
}

// workspace gives the tests of this home, on the database that the macros have.
func (e *engine) workspace() *workspace.Service {
	tests := workspace.New(e.jobs.Store, vault.New(e.jobs.Home()))
	tests.Files = artifacts.Folder(filepath.Join(artifactsDir(e.jobs.Home()), workspace.ArtifactsDir))
	return tests
}
