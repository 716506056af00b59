package mcpserver

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/player"
)

// This file puts a risky repair to the client's user. An elicitation goes past the agent, whose own word is not enough.

const (
	approvalKey   = "approval"
	approvalField = "approve"
	// From this version of the protocol on, a server does not call its client: it answers with a request, and the
	// client makes its call again with the response.
	roundTripsSince = "2026-07-28"
	// approvalLife is how long a response is taken. A client need never send one.
	approvalLife = 24 * time.Hour
)

// awaited is a question that has been put to a person.
type awaited struct {
	runID         string
	questionCount int
}

// approvals holds the awaited questions by the state with which their responses come back.
var approvals sync.Map

func (c *call) canElicit() bool {
	has := c.request.ClientCapabilities()
	return has != nil && has.Elicitation != nil && (has.Elicitation.Form != nil || has.Elicitation.URL == nil)
}

func (c *call) takesRoundTrips() bool {
	first := c.request.Session.InitializeParams()
	return first == nil || first.ProtocolVersion >= roundTripsSince
}

func approvalForm(report jobs.Report) *mcp.ElicitParams {
	return &mcp.ElicitParams{
		Message: fmt.Sprintf("Rote is running %q, and needs your approval in row %d, %s.", cmp.Or(report.Macro, "some steps"), report.Row, report.NeedsUser.Message),
		// A form with nothing to fill in is one that a client could accept without showing it.
		RequestedSchema: map[string]any{"type": "object", "required": []string{approvalField}, "properties": map[string]any{
			approvalField: map[string]any{"type": "boolean", "title": "Go on with that element"},
		}},
	}
}

// seekApproval gives a result that asks the client's user, or reports whether they have approved in time.
func (c *call) seekApproval(report jobs.Report, limit time.Duration) (asking *mcp.CallToolResult, approved bool) {
	question := awaited{report.RunID, report.QuestionCount}
	if c.takesRoundTrips() {
		state := rand.Text()
		approvals.Store(state, question)
		time.AfterFunc(approvalLife, func() { approvals.Delete(state) })
		return &mcp.CallToolResult{InputRequests: mcp.InputRequestMap{approvalKey: approvalForm(report)}, RequestState: state}, false
	}
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	go func() {
		_ = c.Jobs.WaitPast(ctx, question.runID, question.questionCount)
		cancel()
	}()
	response, _ := c.request.Session.Elicit(ctx, approvalForm(report))
	return nil, c.approve(question, response)
}

func (c *call) approve(question awaited, response *mcp.ElicitResult) bool {
	if response == nil || response.Action != "accept" || response.Content[approvalField] != true {
		return false
	}
	// This fails when the question has been settled from elsewhere, and then the run's state says how.
	return c.Jobs.Answer(c.ctx, question.runID, question.questionCount, player.Answer{Choice: player.Approve, IsPersons: true}) == nil
}

// resuming wraps a tool that may ask for approval, so that the call that brings the response does not start anew.
func resuming[Args interface{ limit() time.Duration }](run func(*call, Args) (any, error)) func(*call, Args) (any, error) {
	return func(c *call, args Args) (any, error) {
		params := c.request.Params
		if params.RequestState == "" {
			return run(c, args)
		}
		stored, isKnown := approvals.LoadAndDelete(params.RequestState)
		if !isKnown {
			return nil, fault.New(fault.Conflict, "that request for approval is no longer open; look at run_status")
		}
		question := stored.(awaited)
		if response, _ := params.InputResponses[approvalKey].(*mcp.ElicitResult); c.approve(question, response) {
			return c.attend(question.runID, args.limit())
		}
		return c.brief(question.runID)
	}
}
