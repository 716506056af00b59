package executor

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/suite"
)

func places(omissions []suite.Omission) string {
	var all []string
	for _, o := range omissions {
		all = append(all, describe(o.Place))
	}
	return strings.Join(all, "; ")
}

func TestProve(t *testing.T) {
	b := newBench(t)
	b.Page("/", `<input id="note"><button id="show" onclick="save.hidden = false">Show</button><button id="save" hidden onclick="out.append('Saved')">Save</button><p id="out"></p>`)
	job := b.job(list(cmd("call", "", "note"), click("#show")), list(click("#save"), says("Saved"), cmd("screenshot", "", "")))
	job.Evidence = suite.Everything
	job.Case.Callees = map[string]suite.Action{"note": b.action("Note", cmd("type", "#note", "hello"))}
	job.Case.Preconditions = []suite.Action{b.action("Before", open("/"), cmd("call", "", "note"))}
	job.Case.Cleanups = []suite.Action{b.action("Tidy", tell("tidied"))}
	proof := must(b.Prove(t.Context(), job))(t)
	expect(t, proof.Tried, 3)
	expect(t, places(proof.Unnoticed), `step 1, action "Note", command 1`)
	expect(t, places(proof.Unclear), "step 1, command 2")
	expect(t, len(proof.Warnings), 0)
	// The baseline, the three omissions and the control.
	expect(t, b.count("tidied"), 5)
	b.expectNoFiles()

	_, err := b.Prove(t.Context(), b.job(list(lacks("Saved"))))
	expect(t, fault.Is(err, fault.AssertionFailed), true)
}

func TestATestThatPassesOnlyOnceProvesNothing(t *testing.T) {
	b := newBench(t)
	b.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		b.Record("visit")
		b.WritePage(w, fmt.Sprintf("<button>Idle</button><p>%d</p>", b.count("visit")))
	})
	proof := must(b.Prove(t.Context(), b.job(list(click("button"), cmd("extract", "p", "n"), cmd("assert", "", "that:{{n}} == 1")))))(t)
	expect(t, places(proof.Unclear), "step 1, command 1")
	expectIn(t, fmt.Sprint(proof.Warnings), "prove nothing")
}
