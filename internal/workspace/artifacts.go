package workspace

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
)

const (
	// ArtifactsDir is the folder, below that of artifacts, which Service.Files stands for.
	ArtifactsDir = "executions"
	// MaxArtifactBytes bounds one file that is sent to a server.
	MaxArtifactBytes = 256 << 20
	// MaxArtifacts bounds their number for one execution.
	MaxArtifacts = 10_000
)

// UploadArgs name a file of an execution that Finish is yet to bring.
type UploadArgs struct {
	TestCaseID  string
	ExecutionID string
	// Number tells the execution's files apart, and counts from 1.
	Number  int
	Bytes   int64
	Content io.Reader `json:"-"`
}

// Uploaded has what an artifact gives as its Key.
type Uploaded struct {
	Key string `json:"key"`
}

func (in *scope) keyPrefix(executionID string) string { return in.projectID + "/" + executionID + "/" }

// Upload keeps a file. Once its execution is recorded, it cannot be replaced.
func (s *Service) Upload(ctx context.Context, caller Caller, args UploadArgs) (Uploaded, error) {
	key, err := read(ctx, s, caller, Editor, subject{store.Tests, args.TestCaseID}, func(in *scope) (string, error) {
		if args.Number < 1 || args.Number > MaxArtifacts || args.Bytes < 0 || args.Bytes > MaxArtifactBytes {
			return "", tooMuch("an execution may have at most %d files, each of a known size up to %d MiB", MaxArtifacts, MaxArtifactBytes>>20)
		}
		return fmt.Sprint(in.keyPrefix(args.ExecutionID), args.Number), in.checkExecutionID(args.ExecutionID)
	})
	if err == nil {
		err = filesFault(ctx, s.Files.Put(ctx, key, args.Content, args.Bytes))
	}
	if err != nil {
		return Uploaded{}, err
	}
	return Uploaded{key}, nil
}

// filesFault makes a failure of the folder or the bucket the server's own. With the code that the bucket has given it, a
// caller would take it for a refusal of the execution and lose its result, and would be shown the bucket's address.
func filesFault(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return err
	}
	return fault.New(fault.Internal, "%v", err)
}

// admitArtifacts gives an execution as it may be kept. Only the owner's may name files of this machine; anyone else's
// names what was uploaded for it, and nothing else.
func (in *scope) admitArtifacts(e suite.Execution) (suite.Execution, error) {
	if in.caller.IsOwner {
		return e, nil
	}
	for _, artifact := range e.AllArtifacts() {
		number, isOurs := strings.CutPrefix(artifact.Key, in.keyPrefix(e.ID))
		if !isOurs || number == "" || strings.Trim(number, "0123456789") != "" {
			return e, invalid("the artifact %.80q has not been uploaded for this execution", artifact.Name)
		}
	}
	return withoutPaths(e), nil
}

func withoutPaths(e suite.Execution) suite.Execution {
	return e.MapArtifacts(func(a suite.Artifact) suite.Artifact {
		a.Path = ""
		return a
	})
}

// keyOf finds the file of a local execution by the end of its path, which still holds after the folder has moved.
func keyOf(a suite.Artifact) string {
	const mark = "/" + ArtifactsDir + "/"
	if at := strings.LastIndex(filepath.ToSlash(a.Path), mark); a.Key == "" && at >= 0 {
		return filepath.ToSlash(a.Path)[at+len(mark):]
	}
	return a.Key
}

// discard deletes the files of forgotten executions. What it cannot delete is left to their retention.
func (s *Service) discard(ctx context.Context, expired []suite.Artifact) {
	for _, artifact := range expired {
		if key := keyOf(artifact); key != "" && s.Files != nil {
			_ = s.Files.Delete(ctx, key)
		}
	}
}

// ArtifactRef names a file of an execution by its name or its kind. With neither it is the picture of the failure, or
// else the last screenshot. A try counts from 1; 0 is the last, or with no name the last that failed.
type ArtifactRef struct {
	ExecutionID string `json:"executionId"`
	Name        string `json:"name,omitempty"`
	Try         int    `json:"try,omitempty"`
}

// OpenedArtifact must be closed. All that its Artifact says is its uploader's word.
type OpenedArtifact struct {
	suite.Artifact
	Try               int `json:"try"`
	io.ReadSeekCloser `json:"-"`
}

// OpenArtifact gives a file of an execution.
func (s *Service) OpenArtifact(ctx context.Context, caller Caller, args ArtifactRef) (OpenedArtifact, error) {
	found, err := read(ctx, s, caller, Viewer, subject{store.Executions, args.ExecutionID}, func(in *scope) (OpenedArtifact, error) {
		e, _ := in.Execution(args.ExecutionID)
		return args.pick(e.Execution)
	})
	if err != nil {
		return OpenedArtifact{}, err
	}
	key := keyOf(found.Artifact)
	if key != "" {
		found.ReadSeekCloser, err = s.Files.Open(ctx, key)
	}
	if key == "" || fault.Is(err, fault.NotFound) {
		return OpenedArtifact{}, fault.New(fault.NotFound, "the file of %s is gone, deleted or past its retention; execute the test again", found.Name)
	}
	if err != nil {
		return OpenedArtifact{}, filesFault(ctx, err)
	}
	if !caller.IsOwner {
		found.Path = ""
	}
	return found, nil
}

func (r ArtifactRef) pick(e suite.Execution) (none OpenedArtifact, _ error) {
	tries := append(slices.Clone(e.Earlier), e)
	switch {
	case r.Try < 0 || r.Try > len(tries):
		return none, fault.New(fault.NotFound, "there is no try %d; the execution took %d", r.Try, len(tries))
	case r.Try == 0 && r.Name == "" && e.Flaky:
		r.Try = max(len(tries)-1, 1)
	case r.Try == 0:
		r.Try = len(tries)
	}
	wanted, names := []string{r.Name}, []string{}
	if r.Name == "" {
		wanted = []string{"failure", "screenshot"}
	}
	for _, want := range wanted {
		for _, artifact := range slices.Backward(tries[r.Try-1].Artifacts) {
			if artifact.Name == want || artifact.Kind == want {
				return OpenedArtifact{Artifact: artifact, Try: r.Try}, nil
			}
		}
	}
	for _, artifact := range tries[r.Try-1].Artifacts {
		names = append(names, artifact.Name)
	}
	if r.Name == "" {
		return none, fault.New(fault.NotFound, "the execution, which %s, has no picture; its artifacts are %q", e.Status, names)
	}
	return none, fault.New(fault.NotFound, "the execution has no artifact %.60q%s", r.Name, macro.DidYouMean(r.Name, names))
}
