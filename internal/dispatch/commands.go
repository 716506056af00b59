package dispatch

import (
	"bytes"
	"context"
	"encoding/json"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/snip"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/workspace"
)

// SendArgs are those of SendCommand.
type SendArgs struct {
	SessionRef
	Command json.RawMessage `json:"command" need:"yes" shape:"command"`
	Cursor  string          `json:"cursor,omitempty" about:"Have the snapshot go on where the last one stopped."`
}

// The statuses of a command.
const (
	Pending = "pending"
	Done    = "done"
	Failed  = "failed"
)

// Sent names a command that is pending.
type Sent struct {
	CommandID string `json:"commandId"`
}

// parseCommand takes a target of the form {"ref": "e12"} too, which no saved command may have.
func parseCommand(raw json.RawMessage) (c suite.Command, _ error) {
	var fields map[string]json.RawMessage
	if len(raw) > MaxCommandBytes {
		return c, tooMuch("the command has %d bytes, and the limit is %d", len(raw), MaxCommandBytes)
	}
	if json.Unmarshal(raw, &fields) != nil || fields == nil {
		return c, invalid(`the command must be one object, such as {"type": "navigate", "value": "/cart"}`)
	}
	var target map[string]string
	if json.Unmarshal(fields["target"], &target) == nil && len(target) == 1 && target["ref"] != "" {
		// The rest is checked with a target that stands in for the element.
		c.Ref = target["ref"]
		fields["target"], _ = json.Marshal(macro.Target{Locators: []macro.Locator{{Kind: macro.ByText, Value: "ref"}}})
		raw, _ = json.Marshal(fields)
	}
	steps, err := suite.ParseCommands(bytes.Join([][]byte{[]byte("["), raw, []byte("]")}, nil))
	if err == nil {
		c.Step = steps[0]
	}
	return c, err
}

// SendCommand gives a session its next command. The one before must have ended.
func (s *Service) SendCommand(ctx context.Context, caller Caller, args SendArgs) (Sent, error) {
	command, badCommand := parseCommand(args.Command)
	command.Cursor = snip.To(args.Cursor, maxCursor)
	if err := s.sweepHere(ctx); err != nil {
		return Sent{}, err
	}
	return write(ctx, s, func(t *txn) (Sent, error) {
		k, _ := t.LockTask(args.SessionID)
		if err := t.checkSession(caller, k, args.SessionID, false); err != nil {
			return Sent{}, err
		}
		last := t.LastLiveCommand(k.ID)
		switch {
		case !isLive(k):
			return Sent{}, conflict("the session has ended: %s. Open another with open_browser_session", k.Reason)
		case badCommand != nil:
			return Sent{}, badCommand
		case last.IsPending:
			return Sent{}, conflict("a session takes one command at a time, and %s is still pending; wait for it with get_browser_command", last.ID)
		}
		next := store.LiveCommand{ID: store.NewID("cmd"), SessionID: k.ID, Number: last.Number + 1}
		t.AddLiveCommand(next, command, KeptCommands)
		t.use(k)
		return Sent{next.ID}, nil
	})
}

func (t *txn) use(k store.Task) {
	k.UsedAt = t.at
	t.SetTask(k)
	t.wakeLater(k.ID)
}

func (t *txn) failPending(k store.Task, why *fault.Error) {
	if last := t.LastLiveCommand(k.ID); last.IsPending {
		failure := fault.New(why.Code, "the session has ended: %s", why.Message)
		// Whether it has reached the page is not known.
		failure.Delivered = last.Number > 0
		t.AnswerLiveCommand(last.ID, suite.Answer{Error: failure})
	}
}

// GetCommandArgs are those of GetCommand.
type GetCommandArgs struct {
	CommandID string `json:"commandId" need:"yes"`
	Patience
}

// CommandState is a command with its answer, if it has one yet.
type CommandState struct {
	SessionID string `json:"sessionId"`
	CommandID string `json:"commandId"`
	Status    string `json:"status"`
	suite.Answer
	// Closed says why the session has ended, if it has.
	Closed string `json:"closed,omitempty"`
}

// GetCommand waits for one that is pending.
func (s *Service) GetCommand(ctx context.Context, caller Caller, args GetCommandArgs) (CommandState, error) {
	if err := s.sweepHere(ctx); err != nil {
		return CommandState{}, err
	}
	look := func(t *txn) (CommandState, bool, error) {
		c, _ := t.LiveCommand(args.CommandID)
		k, _ := t.Task(c.SessionID)
		state := CommandState{SessionID: k.ID, CommandID: c.ID, Status: Pending, Closed: k.Reason}
		if err := t.checkSession(caller, k, args.CommandID, false); err != nil {
			return state, false, err
		}
		if !c.IsPending {
			t.LiveCommandBody(c.ID, &state.Answer)
			if state.Status = Done; state.Error != nil {
				state.Status = Failed
			}
		}
		if state.Vars == nil {
			state.Vars = macro.Vars{}
		}
		return state, !c.IsPending, nil
	}
	state, err := await(ctx, s, caller, 0, nil, look)
	if err != nil || state.Status != Pending {
		return state, err
	}
	return await(ctx, s, caller, args.limit(), []string{state.SessionID}, look)
}

// NextArgs are those of NextCommand.
type NextArgs struct {
	Lease
	// Answer, if it is set, is that to the command with the Number.
	Number int           `json:"number"`
	Answer *suite.Answer `json:"answer,omitempty"`
}

// Next is a session's pending command, or why the session is over. With neither, the runner asks again.
type Next struct {
	Number  int            `json:"number,omitempty"`
	Command *suite.Command `json:"command,omitempty"`
	Over    string         `json:"over,omitempty"`
}

// NextCommand takes a runner's answer, and waits for the command after it. The same call may be made twice.
func (s *Service) NextCommand(ctx context.Context, caller Caller, args NextArgs) (Next, error) {
	if args.Answer != nil {
		if err := checkAnswer(args.Answer); err != nil {
			return Next{}, err
		}
		if err := change(ctx, s, func(t *txn) error {
			k, _ := t.LockTask(args.TaskID)
			if err := t.checkAttendant(caller, args.Lease, k); err != nil {
				return err
			}
			if last := t.LastLiveCommand(k.ID); last.IsPending && last.Number == args.Number {
				t.AnswerLiveCommand(last.ID, args.Answer)
				t.use(k)
			}
			return nil
		}); err != nil {
			return Next{}, err
		}
	}
	return await(ctx, s, caller, s.Lease, []string{args.TaskID}, func(t *txn) (next Next, _ bool, _ error) {
		k, _ := t.Task(args.TaskID)
		if err := t.checkAttendant(caller, args.Lease, k); err != nil {
			return next, false, err
		}
		if last := t.LastLiveCommand(k.ID); last.IsPending && last.Number > args.Number {
			next.Number = last.Number
			t.LiveCommandBody(last.ID, &next.Command)
		}
		next.Over = k.Reason
		return next, next != Next{}, nil
	})
}

// checkAttendant lets a runner go on with a session. Both their users must still have the role.
func (t *txn) checkAttendant(caller Caller, l Lease, k store.Task) error {
	if err := t.checkLease(caller, l, k); err != nil {
		return err
	}
	if !t.isBacked(k) || !t.allows(caller, workspace.Editor, k.ProjectID) {
		return fault.New(fault.Forbidden, "its opener, or the user of its runner, may no longer execute in the project")
	}
	return nil
}
