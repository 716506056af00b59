package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// pauses are those between the tries of sending a result. Together they outlast a server's restart.
var pauses = [...]time.Duration{200 * time.Millisecond, time.Second, 3 * time.Second, 6 * time.Second, 10 * time.Second}

func persist(ctx context.Context, try func() error) error {
	err := try()
	for _, pause := range pauses {
		if !IsUnreachable(err) {
			break
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		err = try()
	}
	return err
}

// Upload sends an execution's files, and gives it with their keys. Its id must not change afterwards.
// A file that cannot be read or kept is left out with a warning, so that the result is not lost over it.
func (c *Client) Upload(ctx context.Context, testCaseID string, e suite.Execution) (suite.Execution, error) {
	var number int
	var fatal error
	var warnings []string
	e = e.MapArtifacts(func(artifact suite.Artifact) suite.Artifact {
		if number++; fatal != nil {
			return artifact
		}
		route := fmt.Sprintf("uploads/%s/%s/%d", url.PathEscape(testCaseID), url.PathEscape(e.ID), number)
		err := persist(ctx, func() error { return c.upload(ctx, route, &artifact) })
		if fault.Is(err, fault.LimitExceeded, fault.Internal) {
			warnings = append(warnings, fmt.Sprintf("the server lacks the artifact %s: %v", artifact.Name, err))
		} else {
			fatal = err
		}
		return artifact
	})
	isLost := func(artifact suite.Artifact) bool { return artifact.Key == "" }
	for i := range e.Earlier {
		e.Earlier[i].Artifacts = slices.DeleteFunc(e.Earlier[i].Artifacts, isLost)
	}
	e.Artifacts, e.Warnings = slices.DeleteFunc(e.Artifacts, isLost), slices.Concat(e.Warnings, warnings)
	return e, fatal
}

func (c *Client) upload(ctx context.Context, route string, artifact *suite.Artifact) error {
	file, err := os.Open(artifact.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if artifact.Bytes = info.Size(); artifact.Bytes > workspace.MaxArtifactBytes {
		return fault.New(fault.LimitExceeded, "it is larger than %d MiB", workspace.MaxArtifactBytes>>20)
	}
	var kept workspace.Uploaded
	err = c.send(ctx, http.MethodPut, route, io.LimitReader(file, artifact.Bytes), artifact.Bytes, &kept)
	artifact.Key = kept.Key
	return err
}

// Finish sends an execution with its files. In what it gives, they still have their paths on this machine.
func (c *Client) Finish(ctx context.Context, caller workspace.Caller, args workspace.FinishArgs) (done workspace.Finished, err error) {
	if args.Execution, err = c.Upload(ctx, args.TestCaseID, args.Execution); err != nil {
		return done, err
	}
	mayHaveArrived := false
	err = persist(ctx, func() (err error) {
		done, err = Call[workspace.Finished](ctx, c, "workspace/finish", args)
		if mayHaveArrived && fault.Is(err, fault.Conflict) {
			if kept, absent := c.GetExecution(ctx, caller, workspace.ExecutionRef{ExecutionID: args.Execution.ID}); absent == nil {
				done.Execution, err = kept, nil
			}
		}
		mayHaveArrived = true
		return err
	})
	paths := map[string]string{}
	for _, artifact := range args.Execution.AllArtifacts() {
		paths[artifact.Key] = artifact.Path
	}
	done.Execution.Execution = done.Execution.MapArtifacts(func(artifact suite.Artifact) suite.Artifact {
		artifact.Path = paths[artifact.Key]
		return artifact
	})
	return done, err
}
