package tester

import (
	"os"
	"path/filepath"
	"time"

	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// scratchDir is for the files of executions that this home's workspace does not know. They go by their age.
const scratchDir = "scratch-executions"

// recordedDir is for those of executions that a workspace is to have. Options.Artifacts may hold other people's files
// too, so Rote deletes only in these two folders below it.
func (t *Tester) recordedDir() string {
	if t.IsRemote {
		return scratchDir
	}
	return workspace.ArtifactsDir
}

// executorIn keeps no failure, so a call works again once the disk has room or the settings are mended.
func (t *Tester) executorIn(name string) (Executor, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if executor := t.executors[name]; executor != nil {
		return executor, nil
	}
	if t.NewExecutor == nil {
		return nil, fault.New(fault.Forbidden, "the server starts no browser; a runner executes for it")
	}
	dir := filepath.Join(t.Artifacts, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fault.New(fault.InvalidArgument, "cannot keep artifacts in %s: %v. Set ROTE_ARTIFACTS to another folder", t.Artifacts, err)
	}
	t.sweep()
	executor, err := t.NewExecutor(dir)
	if err == nil {
		t.executors[name] = executor
	}
	return executor, err
}

// sweep deletes scratch executions that are older than those which the workspace forgets.
func (t *Tester) sweep() {
	dir := filepath.Join(t.Artifacts, scratchDir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > workspace.TrialLifetime {
			// What cannot be deleted now is tried again next time.
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

// discard deletes the files of executions that the workspace will not have.
func (t *Tester) discard(artifacts []suite.Artifact) {
	if len(artifacts) == 0 {
		return
	}
	root, err := os.OpenRoot(filepath.Join(t.Artifacts, t.recordedDir()))
	if err != nil {
		return
	}
	defer root.Close()
	for _, artifact := range artifacts {
		// The file goes, and each folder that it leaves empty. The root refuses a path outside it.
		file, err := filepath.Rel(root.Name(), artifact.Path)
		for err == nil && file != "." {
			err, file = root.Remove(file), filepath.Dir(file)
		}
	}
}
