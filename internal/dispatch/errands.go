package dispatch

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/quality"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// An errand is a validation or a proof: a task whose answer goes to its caller, and into no run.

// validationPatience stays under the minute after which MCP clients give up.
const validationPatience = 55 * time.Second

// Markup is a page, and the commands whose targets are to be resolved in it.
type Markup struct {
	Commands []macro.Step `json:"commands"`
	HTML     string       `json:"html"`
	Vars     macro.Vars   `json:"vars,omitempty"`
}

// Outcome is that of an errand.
type Outcome struct {
	Results []page.Validation `json:"results,omitempty"`
	Proof   *suite.Proof      `json:"proof,omitempty"`
	Error   *fault.Error      `json:"error,omitempty"`
}

// ValidateArgs are those of Validate.
type ValidateArgs struct {
	// ProjectID is optional, and says whose runners may see the markup.
	ProjectID string `json:"projectId,omitempty"`
	Markup
}

// Validated holds a result for each command with a target.
type Validated struct {
	Results []page.Validation `json:"results"`
}

// Validate has a runner resolve targets in some markup, which is deleted as soon as that is done.
func (s *Service) Validate(ctx context.Context, caller Caller, args ValidateArgs) (Validated, error) {
	if err := page.CheckMarkup(args.Commands, args.HTML); err != nil {
		return Validated{}, err
	}
	k, err := write(ctx, s, func(t *txn) (store.Task, error) {
		k, err := t.validation(caller, args.ProjectID)
		if err == nil {
			k, err = t.addErrand(caller, k)
			t.SetPayload(k.ID, args.Markup)
		}
		return k, err
	})
	if err != nil {
		return Validated{}, err
	}
	outcome, hasEnded, err := s.collect(ctx, caller, k.ID, validationPatience)
	if !hasEnded {
		// If this fails too, the sweeper ends it.
		_ = change(context.WithoutCancel(ctx), s, func(t *txn) error {
			if k, exists := t.LockTask(k.ID); exists {
				t.SetPayload(k.ID, nil)
				t.stop(k, fault.New(fault.Cancelled, "its caller no longer waits"))
			}
			return nil
		})
		if err == nil {
			err = fault.New(fault.Timeout, "no runner has answered within %s; list_runners shows what they are doing", validationPatience)
		}
	}
	return Validated{append([]page.Validation{}, outcome.Results...)}, err
}

// validation picks the runners that may see a caller's markup. With no project it may be of any in which the caller
// works, so they must be the caller's own, or serve all of those: anyone can share one project with a user.
func (t *txn) validation(caller Caller, projectID string) (store.Task, error) {
	k := store.Task{Kind: store.ValidationTask, Author: caller.UserID, ProjectID: projectID}
	if projectID != "" {
		_, err := t.enter(caller, workspace.Editor, store.Projects, projectID)
		return k, err
	}
	runners, projects := t.online(), workspace.Reach(t.Tx, caller, workspace.Editor)
	if err := caller.NeedSignIn(); err != nil || len(t.suited(runners, k)) > 0 {
		return k, err
	}
	if len(projects) == 0 {
		return k, fault.New(fault.Forbidden, "this needs a runner's browser, and so the role editor in a project, or a runner of your own")
	}
	servesSome := false
	for _, m := range runners {
		servesSome = servesSome || slices.ContainsFunc(projects, func(p store.Project) bool { return t.serves(m, p.ID) })
		if !slices.ContainsFunc(projects, func(p store.Project) bool { return !t.serves(m, p.ID) }) {
			k.Runners = append(k.Runners, m.ID)
		}
	}
	switch k.ProjectID = projects[0].ID; {
	case len(k.Runners) > 0:
		return k, nil
	case servesSome:
		return k, invalid("no runner serves all of your projects, and a page goes to no other team's; say which project it is of with projectId")
	}
	return k, t.needRunner(nil, k)
}

func (t *txn) needRunner(runners []machine, k store.Task) error {
	if len(t.suited(runners, k)) == 0 {
		return fault.New(fault.Disconnected, "this needs a browser, which the server does not have, and %s", t.noRunner(runners, k))
	}
	return nil
}

func (t *txn) addErrand(caller Caller, k store.Task) (store.Task, error) {
	underWay := slices.DeleteFunc(t.Errands(), func(other store.Task) bool {
		return other.Author != caller.UserID || other.Kind == store.SessionTask || other.State == store.TaskEnded
	})
	if len(underWay) >= MaxErrands {
		return k, tooMuch("you have %d validations and proofs under way, which is the limit; wait for them", MaxErrands)
	}
	k.ID, k.Author, k.IsUrgent, k.CreatedAt = store.NewID("task"), caller.UserID, true, t.at
	t.AddTask(k)
	t.wakeLater(anyWork)
	return k, t.needRunner(t.online(), k)
}

// collect waits for an errand's outcome, and forgets it.
func (s *Service) collect(ctx context.Context, caller Caller, taskID string, limit time.Duration) (outcome Outcome, hasEnded bool, err error) {
	hasEnded, err = await(ctx, s, caller, limit, []string{taskID}, func(t *txn) (bool, bool, error) {
		k, exists := t.Task(taskID)
		if !exists {
			return false, false, conflict("another call has taken the answer; ask again")
		}
		if k.State == store.TaskEnded {
			t.Payload(taskID, &outcome)
		}
		return k.State == store.TaskEnded, k.State == store.TaskEnded, nil
	})
	if hasEnded {
		err = change(ctx, s, func(t *txn) error { t.DeleteTask(taskID); return nil })
	}
	if outcome.Error != nil {
		err = outcome.Error
	}
	return outcome, hasEnded, err
}

// ProveArgs are those of Prove. With no environment, the project must have just one.
type ProveArgs struct {
	TestCaseID    string `json:"testCaseId"`
	EnvironmentID string `json:"environmentId,omitempty"`
	Patience
}

// Prove scores a test after a runner has executed it with each of its actions left out in turn.
func (s *Service) Prove(ctx context.Context, caller Caller, args ProveArgs) (a quality.Analysis, _ error) {
	input, err := s.Workspace.QualityInput(ctx, caller, workspace.TestRef{TestCaseID: args.TestCaseID})
	if err != nil {
		return a, err
	}
	k, err := write(ctx, s, func(t *txn) (k store.Task, _ error) {
		in, err := t.enter(caller, workspace.Editor, store.Tests, args.TestCaseID)
		if err != nil {
			return k, err
		}
		t.Lock(in.ProjectID)
		where, err := in.Environment(args.EnvironmentID)
		if err != nil {
			return k, err
		}
		a.Environment = suite.Environment{Name: where.Name, BaseURL: where.BaseURL}
		// A proof is of one state of the test, its actions and its environment.
		state, err := json.Marshal([]any{caller.UserID, input.Case, where})
		if err != nil {
			return k, err
		}
		k = store.Task{Kind: store.ProofTask, ProjectID: in.ProjectID, TestID: args.TestCaseID, Digest: fmt.Sprintf("%x", sha256.Sum256(state))}
		k.Terms = store.Terms{Title: input.Case.Title, Version: input.Case.Version, EnvironmentID: where.ID}
		for _, earlier := range t.Errands() {
			if earlier.Digest == k.Digest {
				return earlier, nil
			}
		}
		t.audit(caller, in.ProjectID, "test.prove", k.TestID, k.Title+", in "+where.Name)
		return t.addErrand(caller, k)
	})
	if err != nil {
		return a, err
	}
	outcome, hasEnded, err := s.collect(ctx, caller, k.ID, args.limit())
	input.Proof = outcome.Proof
	a.Scorecard, a.Proof, a.IsProving = quality.Score(input), outcome.Proof, !hasEnded
	return a, err
}

// ConcludeArgs are those of Conclude.
type ConcludeArgs struct {
	Lease
	Outcome
}

// Conclude takes the outcome of an errand from its runner.
func (s *Service) Conclude(ctx context.Context, caller Caller, args ConcludeArgs) (None, error) {
	if err := checkAnswer(args.Outcome); err != nil {
		return None{}, err
	}
	return None{}, change(ctx, s, func(t *txn) error {
		k, err := t.held(caller, args.Lease)
		switch {
		case err != nil:
			return err
		case k.Kind != store.ValidationTask && k.Kind != store.ProofTask:
			return invalid("a %s has no such outcome", k.Kind)
		case k.ProjectID != "" && !t.allows(caller, workspace.Editor, k.ProjectID):
			return fault.New(fault.Forbidden, "the user of this runner may no longer execute in the project")
		}
		t.end(k, nil)
		t.SetPayload(k.ID, args.Outcome)
		return nil
	})
}

func checkAnswer(answer any) error {
	text, err := json.Marshal(answer)
	if len(text) > MaxAnswerBytes {
		return tooMuch("the answer has %d bytes, and the limit is %d", len(text), MaxAnswerBytes)
	}
	return err
}
