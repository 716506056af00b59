package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	"rote/internal/fault"
	"rote/internal/llm/llmtest"
)

func TestWithAModel(t *testing.T) {
	var answer atomic.Pointer[func(llmtest.Request) llmtest.Reply]
	answers := func(reply func(llmtest.Request) llmtest.Reply) { answer.Store(&reply) }
	picks := func(text string) { answers(func(r llmtest.Request) llmtest.Reply { return llmtest.Pick(r, text) }) }
	model := llmtest.Start(t, func(r llmtest.Request) llmtest.Reply { return (*answer.Load())(r) })
	for _, setting := range model.Env() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	secretive := newShop(t, &rote{}, "")
	r := startRoteIn(t, homeWithSecrets(t, secretive.site.Origin), "--isolated")
	renamed := func(t *testing.T, name string) *shop {
		return newShop(t, r, form(field("Note", ""), button("Send", `id="go"`), button("Close", "")), clickForAWhile("#go")).learn(form(field("Note", ""), button(name, ""), button("Close", "")))
	}

	t.Run("it is not asked when Rote is sure", func(t *testing.T) {
		renamed(t, "Send").play("done: done")
		equal(t, "requests", len(model.Received()), 0)
	})
	t.Run("it gives a second opinion", func(t *testing.T) {
		picks("Submit")
		s := renamed(t, "Submit")
		s.play("done: done done", "Ana", "Ben")
		s.received("did=Submit", "did=Submit")
		s.hasRepairs("1 ai saved")
		equal(t, "requests", len(model.Received()), 1)
	})
	t.Run("it may choose none, or fail", func(t *testing.T) {
		picks("no such words")
		s := renamed(t, "Submit")
		s.balks(fault.ElementNotFound, "the model chose none")
		answers(func(llmtest.Request) llmtest.Reply { return llmtest.Say("Click them all") })
		s.balks(fault.ElementNotFound, "called something else")
	})
	t.Run("it does not get round the guard", func(t *testing.T) {
		picks("Purchase")
		renamed(t, "Purchase").balks(fault.ElementNotFound, "a person must approve")
		picks("Don't send")
		renamed(t, "Don't send").balks(fault.ElementNotFound, "opposite")
	})
	t.Run("aiDecide has a timeout", func(t *testing.T) {
		answers(func(llmtest.Request) llmtest.Reply {
			<-t.Context().Done()
			return llmtest.Say("late")
		})
		s := newShop(t, r, "", briefly(step("aiDecide", nil, "Is it paid?")))
		equal(t, "code", s.play("failed: failed").Results[0].Error.Code, fault.Timeout)
	})
	t.Run("it is sent no secret", func(t *testing.T) {
		page := func(send string) string {
			return `<p>Invoice 7 is paid.` + form(`<input id="pin" aria-label="PIN"><input id="pw" aria-label="Word"><p><span id="echo"></span>`, send,
				`<script>oninput = () => { echo.textContent = "Code " + pin.value + " " + pw.value }</script>`)
		}
		s := secretive
		s.rote = r.in(t)
		s.show(page(button("Send", `id="go"`)))
		s.id = s.create(object{"name": "Decide", "startUrl": s.site.Origin + "/", "steps": []object{
			step("type", by("id", "pin"), "{{secret.pin}}"), step("type", by("id", "pw"), "{{secret.pw}}"),
			with(step("aiDecide", nil, "Has {{name}} paid?"), object{"name": "paid"}), clickForAWhile("#go"),
		}})
		answers(func(r llmtest.Request) llmtest.Reply {
			if strings.Contains(r.Text(), "Has Ana paid?") && strings.Contains(r.Text(), "Invoice 7 is paid.") {
				return llmtest.Say("yes")
			}
			return llmtest.Say("1")
		})
		earlier := len(model.Received())
		s.learn(page(button("Submit", "")))
		equal(t, "the answer", s.play("done: done", "Ana").Results[0].Vars["paid"], "yes")
		s.hasRepairs("4 ai saved")
		requests := model.Received()[earlier:]
		equal(t, "requests", len(requests), 3)
		for _, request := range requests {
			if leak.MatchString(request.Body) {
				t.Errorf("the model was sent %s", request.Text())
			}
		}
		s.storesNoSecret()
	})
}

func TestAIDecideIsRefusedWithoutAModel(t *testing.T) {
	t.Setenv("ROTE_MODEL", "")
	startRote(t).refuses("run_steps", object{"steps": []object{step("aiDecide", nil, "Is it paid?")}}, fault.InvalidArgument, "ROTE_MODEL")
}
