package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"rote/internal/fault"
)

var (
	deleteBefore = form(button("Keep", ""), button("Delete", `id="x1"`))
	deleteAfter  = form(button("Delete", ""), button("Keep", ""))
)

func guardRefusesAnAgent(t *testing.T, r *rote) {
	// Only the element's old name says that the step is risky.
	s := newShop(t, r, deleteBefore, clickOn("#x1")).learn(deleteAfter)
	if offers := s.asks(fault.ElementNotFound, "a person must approve"); offers[0].Name != "Delete" || !offers[0].Risky {
		t.Errorf("the candidates are %+v", offers)
	}
	for _, answer := range []object{{"choice": "approve"}, {"choice": "approve", "candidate": 1}, {"choice": "retry", "target": by("css", "button:first-child")}} {
		s.refuses("answer_run", answer, fault.Forbidden, "only a person")
	}
	s.refuses("answer_run", object{"choice": "approve", "isPersons": true}, fault.InvalidArgument, "isPersons")
	s.run("answer_run", object{"choice": "retry"}, "waiting_user:")
	s.do("stop_run", nil)
	s.fails("Ana")
	s.received()

	marked := with(step("click", by("css", "#go"), ""), object{"risky": true})
	newShop(t, r, form(button("Send", `id="go"`)), marked).learn(form(button("Send", ""))).balks(fault.ElementNotFound, "a person must approve")
}

func guardSeesARiskyElement(t *testing.T, r *rote) {
	s := newShop(t, r, form(button("Save", `id="go"`)), clickOn("#go")).learn(form(button("Save and pay", "")))
	s.balks(fault.ElementNotFound, "a person must approve")

	link := `<p><a class="act" href="/answer?body=Done&record=%[1]s">%[1]s</a></p>`
	s = newShop(t, r, fmt.Sprintf(link, "Archive"), clickOn(".act")).learn(fmt.Sprintf(link, "Delete"))
	s.asks(fault.ElementNotFound, "not the element of earlier runs")
	s.refuses("answer_run", object{"choice": "approve"}, fault.Forbidden, "only a person")
	s.do("stop_run", nil)
	s.received()
}

func guardKeepsTheScope(t *testing.T, r *rote) {
	table := func(class string, names ...string) string {
		rows := `<tr><td>Cho<td>Locked`
		for _, name := range names {
			rows += fmt.Sprintf(`<tr><td>%[1]s<td><button class="%[2]s" name="edit" value="%[1]s">Edit</button> <button>Print</button>`, name, class)
		}
		return form("<table>", rows, "</table>")
	}
	row, edit := by("css", "tr"), by("css", ".edit")
	row["hasText"], edit["within"] = "{{name}}", row
	s := newShop(t, r, table("edit", "Ben", "First"), step("click", edit, "")).learn(table("x", "Ben", "Dee"))
	s.fails("Cho", "Nobody")
	s.play("done: done done", "Dee", "Ben")
	s.fails("Cho")
	s.received("edit=Dee", "edit=Ben")
	equal(t, "the saved scope", s.saved().Steps[0].Target.Within.HasText, "{{name}}")

	// An answer does not lead out of it either.
	s.asks(fault.ElementNotFound, "within")
	s.run("answer_run", object{"choice": "retry", "target": by("css", "[value=Ben]")}, "waiting_user:")
	s.do("stop_run", nil)
	s.received()

	report := by("css", ".get")
	report["hasText"] = "March"
	s = newShop(t, r, form(button("Report March", `class="get"`)), step("click", report, "")).learn(form(button("Report", `class="get"`)))
	s.balks(fault.ElementNotFound, "")
}

func guardWaitsForADisabledElement(t *testing.T, r *rote) {
	s := newShop(t, r, form(button("Save", `id="go"`)), clickOn("#go")).learn(form(button("Save", ""), `<h2>Locked</h2>`, button("Saving", `id="go" disabled`)))
	s.balks(fault.ElementNotInteractable, "disabled")
	s.show(form(button("Save", "disabled"), button("Save draft", "")))
	s.balks(fault.ElementNotInteractable, "disabled")
}

func guardFailsAnAssertion(t *testing.T, r *rote) {
	s := newShop(t, r, `<p id="ok">Order placed</p>`, step("assert", by("css", "#ok"), "exists")).learn(`<div><p>Order placed</p></div>`)
	failure := s.fails("Ana")
	if failure.Code != fault.AssertionFailed || !strings.Contains(failure.Message, "never repaired") || !strings.Contains(string(failure.Candidates), "Order placed") {
		t.Errorf("the error is %+v", failure)
	}
	s.hasRepairs()
}

func guardDoubtsAbsence(t *testing.T, r *rote) {
	const banner = `<p %s>Unsaved changes</p><button id="hide" onclick="%s">Hide</button>`
	for _, absence := range []object{step("assert", by("css", "#note"), "notExists"), step("waitFor", by("css", "#note"), "hidden")} {
		seen := step("waitFor", by("css", "#note"), "")
		s := newShop(t, r, fmt.Sprintf(banner, `id="note"`, "note.remove()"), seen, clickOn("#hide"), absence)
		s.learn(fmt.Sprintf(banner, `id="hint"`, ""))
		s.failing = 2
		if failure := s.fails("Ana"); failure.Step != 3 || !strings.Contains(failure.Message, "Unsaved changes") {
			t.Errorf("%s, while the banner stays: %+v", absence["type"], failure)
		}
	}
}

func TestAPersonApprovesARiskyRepairInTheClient(t *testing.T) {
	t.Parallel()
	// From this version on, a server asks by answering a call; before it, by a call of its own.
	for _, version := range []string{"2026-07-28", "2025-11-25"} {
		t.Run(version, func(t *testing.T) {
			responses, messages := make(chan *mcp.ElicitResult, 1), make(chan string, 9)
			client := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
				ElicitationHandler: func(_ context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					messages <- request.Params.Message
					return <-responses, nil
				},
			})
			command := exec.Command(must(os.Executable())(t), roteArgs(t.TempDir(), "--isolated")...)
			session := must(client.Connect(t.Context(), &mcp.CommandTransport{Command: command}, &mcp.ClientSessionOptions{ProtocolVersion: version}))(t)
			defer session.Close()
			s := newShop(t, &rote{session: session}, deleteBefore, clickOn("#x1")).learn(deleteAfter)

			responses <- &mcp.ElicitResult{Action: "decline"}
			s.play("waiting_user:", "Ana", "Ben")
			if message := <-messages; !strings.Contains(message, `the button "Delete"`) {
				t.Errorf("the person was asked: %s", message)
			}
			responses <- &mcp.ElicitResult{Action: "accept", Content: object{"approve": false}}
			s.run("answer_run", object{"choice": "retry"}, "waiting_user:")
			s.received()
			responses <- &mcp.ElicitResult{Action: "accept", Content: object{"approve": true}}
			s.run("answer_run", object{"choice": "retry"}, "done: done done")
			s.received("did=Delete", "did=Delete")
			s.hasRepairs("1 fingerprint accepted")
		})
	}
}
