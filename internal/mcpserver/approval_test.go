package mcpserver

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/player"
)

func TestAnApprovalThatComesTooLateIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := &call{request: &mcp.CallToolRequest{Session: &mcp.ServerSession{}, Params: &mcp.CallToolParamsRaw{}}}
		asking, _ := c.seekApproval(jobs.Report{NeedsUser: &player.Question{}}, 0)
		time.Sleep(approvalLife - time.Second)
		if _, isOpen := approvals.Load(asking.RequestState); !isOpen {
			t.Fatal("the request was closed before its time")
		}
		time.Sleep(2 * time.Second)
		c.request.Params.RequestState = asking.RequestState
		if _, err := resuming(runSteps)(c, runStepsArgs{}); !fault.Is(err, fault.Conflict) {
			t.Errorf("a late response gave %v", err)
		}
	})
}
