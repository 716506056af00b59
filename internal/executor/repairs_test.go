package executor

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"rote/internal/fault"
	"rote/internal/suite"
)

func TestRepairs(t *testing.T) {
	b := newBench(t)
	var design atomic.Int32
	b.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		b.WritePage(w, fmt.Sprintf(`<h1>Contacts</h1><p id="total%[1]d">Three contacts</p><form onclick="fetch('/report', {method: 'POST', body: event.target.textContent})">
			<label>Name <input></label><button type="button" id="a%[1]d">Save contact</button><button type="button" id="b%[1]d">Delete contact</button></form>`, design.Load()))
	})
	learned := b.passes(b.job(list(click("#a0"), click("#b0"), cmd("waitFor", "#total0", ""), cmd("assert", "#total0", "exists"))))
	expect(t, len(learned.Prints), 2)
	design.Store(1)
	after := func(commands ...string) suite.Job {
		job := b.job(list(open("/")), list(commands...))
		job.Prints = learned.Prints
		return job
	}

	result := b.passes(after(click("#a0")))
	if len(result.Repairs) != 1 {
		t.Fatalf("the repairs are %s", show(result.Repairs))
	}
	proposal := result.Repairs[0]
	expect(t, fmt.Sprint(describe(proposal.Place), " ", proposal.Solver, " ", proposal.Old.Locators[0].Value), "step 2, command 1 fingerprint #a0")
	accepted := after(click("#a0"))
	accepted.Case.Steps[1].Commands[0].Target = proposal.New
	expect(t, len(b.passes(accepted).Repairs), 0)

	job := after(cmd("click", "#a0", "", briefly))
	job.Refused = result.Repairs
	b.ends(job, suite.Failed, fault.ElementNotFound, "was undone")
	job.Refused, job.NoRepair = nil, true
	b.ends(job, suite.Failed, fault.ElementNotFound, "#a0")
	b.ends(after(cmd("click", "#b0", "", briefly)), suite.Failed, fault.ElementNotFound, "waits for no approval")
	b.ends(after(cmd("assert", "#total0", "exists", briefly)), suite.Failed, fault.AssertionFailed, "#total0")
	b.ends(after(cmd("waitFor", "#total0", "", briefly)), suite.Failed, fault.ElementNotFound, "#total0")
	b.Expect("Save contact", "Delete contact", "Save contact", "Save contact")
}

func TestAnElementThatWasSeenMayGo(t *testing.T) {
	b := newBench(t)
	b.Page("/", `<button onclick="this.textContent = 'Follow back'">Follow</button>`)
	const follow = `"target": {"locators": [{"kind": "role", "value": "button:Follow"}]}`
	job := b.job(list(`{"type": "click", `+follow+`}`, `{"type": "assert", "value": "notExists", `+follow+`}`))
	job.NoRepair = true
	b.passes(job)
}

func TestALocatorThatFindsAnotherElement(t *testing.T) {
	b := newBench(t)
	var buttons atomic.Value
	b.Handle("/", func(w http.ResponseWriter, _ *http.Request) {
		b.WritePage(w, fmt.Sprint(`<h1>Contacts</h1><p onclick="fetch('/report', {method: 'POST', body: event.target.textContent})">`, buttons.Load()))
	})
	job := b.job(list(open("/"), cmd("click", "p > :nth-child(odd)", "", briefly)))
	buttons.Store(`<button>Save contact</button>`)
	job.Prints = b.passes(job).Prints
	buttons.Store(`<button>Finish</button>`)
	expectIn(t, show(b.passes(job).Warnings), "differs from what it found before")
	buttons.Store(`<button>Export</button><button>Save contact</button>`)
	expect(t, len(b.passes(job).Repairs), 1)
	buttons.Store(`<button>Delete everything</button>`)
	b.ends(job, suite.Failed, fault.ElementNotFound, "")
	b.Expect("Save contact", "Finish", "Save contact")
}
