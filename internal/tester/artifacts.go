package tester

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// The folders below Options.Artifacts. That may hold other people's files too, so Rote deletes only in these.
const (
	// recordedDir is for executions that the workspace knows. It says when their files can go.
	recordedDir = "executions"
	// scratchDir is for proofs and for tests from files. They go by their age.
	scratchDir = "scratch-executions"
)

func (t *Tester) executorIn(name string) (Executor, error) {
	dir := filepath.Join(t.Artifacts, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fault.New(fault.InvalidArgument, "cannot keep artifacts in %s: %v. Set ROTE_ARTIFACTS to another folder", t.Artifacts, err)
	}
	executor, err := t.NewExecutor(dir)
	if err == nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.executors = append(t.executors, executor)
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

// discard deletes the files of executions that the workspace does not know, or no longer does.
func (t *Tester) discard(artifacts []suite.Artifact) {
	if len(artifacts) == 0 {
		return
	}
	root, err := os.OpenRoot(filepath.Join(t.Artifacts, recordedDir))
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

func allArtifacts(e suite.Execution) []suite.Artifact {
	all := slices.Clone(e.Artifacts)
	for _, try := range e.Earlier {
		all = append(all, try.Artifacts...)
	}
	return all
}

// Artifact finds a file of an execution by its name or its kind. With neither it gives the picture of the failure, or
// else the last screenshot. A try counts from 1; 0 is the last, or with no name the last that failed.
func (t *Tester) Artifact(ctx context.Context, executionID, name string, try int) (suite.Artifact, error) {
	e, err := t.Execution(ctx, executionID, Patience{})
	switch {
	case err != nil:
		return suite.Artifact{}, err
	case e.Status == Running:
		return suite.Artifact{}, fault.New(fault.Conflict, "the execution has not ended yet; wait for it with get_execution")
	}
	tries := append(slices.Clone(e.Earlier), e.Execution)
	switch {
	case try > len(tries):
		return suite.Artifact{}, fault.New(fault.NotFound, "there is no try %d; the execution took %d", try, len(tries))
	case try == 0 && name == "" && e.Flaky:
		try = max(len(tries)-1, 1)
	case try == 0:
		try = len(tries)
	}
	wanted, names := []string{name}, []string{}
	if name == "" {
		wanted = []string{"failure", "screenshot"}
	}
	for _, artifact := range tries[try-1].Artifacts {
		names = append(names, artifact.Name)
	}
	for _, want := range wanted {
		for _, artifact := range slices.Backward(tries[try-1].Artifacts) {
			if artifact.Name != want && artifact.Kind != want {
				continue
			}
			if _, err := os.Stat(artifact.Path); err != nil {
				return artifact, fault.New(fault.NotFound, "the file of %s is gone from %s; execute the test again", artifact.Name, artifact.Path)
			}
			return artifact, nil
		}
	}
	if name == "" {
		return suite.Artifact{}, fault.New(fault.NotFound, "the execution, which %s, has no picture; its artifacts are %q", e.Status, names)
	}
	return suite.Artifact{}, fault.New(fault.NotFound, "the execution has no artifact %.60q%s", name, macro.DidYouMean(name, names))
}
