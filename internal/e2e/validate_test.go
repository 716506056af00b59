package e2e

import (
	"fmt"
	"html"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/testsite"
)

const shopMarkup = `<!doctype html><title>Plans</title><h1>Plans</h1>
<div class="plan"><h2>Solo</h2><button>Choose</button></div>
<div class="plan"><h2>Team {{big}}</h2><button>Choose</button></div>
<table><tr><td>Ada</td><td><a href="#">Edit</a></td></tr><tr><td>Ben</td><td><a href="#">Edit</a></td></tr></table>
<label>Email address <input name="email"></label><input type="password" id="pw" value="Quokka7">
<button>Save</button><button hidden>Save</button><dialog><button>Confirm</button></dialog>
<noscript><button>Save</button></noscript>
<div><template shadowrootmode="closed"><button>Sealed</button></template></div>
<iframe title="Card" srcdoc="<button>Pay</button><iframe sandbox srcdoc='<button>Deep</button>'></iframe>"></iframe>
<iframe title="Gift" srcdoc="<button>Pay</button>"></iframe><iframe id="far" src="%ORIGIN%/far"></iframe>
<script>document.write("<button>Scripted</button>")</script><img src="x" onerror="document.body.innerHTML = ''">`

// reaching holds the ways in which markup can make a browser connect.
const reaching = `<base href="%ORIGIN%/"><meta http-equiv="refresh" content="0;url=%ORIGIN%/refresh">
<link rel="preconnect" href="%ORIGIN%"><LINK/rel=prefetch href="%ORIGIN%/a"><link rel="stylesheet" href="%ORIGIN%/b"><link rel="prerender" href="%ORIGIN%/c">
<link rel="icon" href="%ORIGIN%/d"><link rel="manifest" href="%ORIGIN%/e"><link rel="modulepreload" href="%ORIGIN%/f">
<style>@import "%ORIGIN%/g"; @font-face{font-family:x;src:url(%ORIGIN%/h)} body{font-family:x;background:url(%ORIGIN%/i)}</style>
<script src="%ORIGIN%/j"></script><script type="speculationrules">{"prefetch":[{"urls":["%ORIGIN%/k"]}]}</script>
<img src="%ORIGIN%/l" srcset="%ORIGIN%/m 2x"><video src="%ORIGIN%/n" poster="%ORIGIN%/o" autoplay></video><object data="%ORIGIN%/p"></object>
<embed src="%ORIGIN%/q"><iframe src="%ORIGIN%/r"></iframe><iframe src="data:text/html,<link rel=preconnect href=%ORIGIN%>"></iframe>
<svg><title/><image href="%ORIGIN%/s"/><use href="%ORIGIN%/t#a"/></svg><a href="%ORIGIN%/u" ping="%ORIGIN%/v">Away</a>`

type validations struct{ Results []page.Validation }

func clickBy(kind, value string) object { return step("click", by(kind, value), "") }

func TestValidateAutomation(t *testing.T) {
	t.Parallel()
	// A bare listener, since a preconnect sends no request.
	listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = listener.Close() })
	var connections atomic.Int64
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			connections.Add(1)
			_ = conn.Close()
		}
	}()
	markup := shopMarkup + reaching + `<iframe srcdoc="` + html.EscapeString(reaching) + `"></iframe><iframe sandbox srcdoc="` + html.EscapeString(reaching) + `"></iframe>`
	markup = strings.ReplaceAll(markup, "%ORIGIN%", "http://"+listener.Addr().String())

	site := testsite.New(t)
	r := startRote(t, "--tools", "all")
	r.open(site.Page("/", leadForm))
	tabs := textOf(r.raw("tabs-list", nil))

	inRow := func(name string) object {
		return step("click", object{"locators": by("text", "Edit")["locators"], "within": object{"locators": by("css", "tr")["locators"], "hasText": name}}, "")
	}
	cases := []struct {
		command object
		want    string
	}{
		{clickBy("role", "button:Save"), "1 true"},
		{clickBy("role", "button:Choose"), "2 false"},
		{clickBy("text", "Edit"), "2 false"},
		{clickBy("text", "Pay"), "2 false"},
		{step("extractList", by("text", "Edit"), "links"), "2 true"},
		{step("type", by("label", "E-mail address"), "x"), "0 false near Email address"},
		{clickBy("text", "Svae"), "0 false near Save"},
		{clickBy("role", "link:Save"), "0 false near Save"},
		{step("type", by("css", "h1"), "x"), "1 false"},
		{step("type", by("id", "pw"), "x"), "1 true"},
		{clickBy("text", "Confirm"), "1 true"},
		{clickBy("text", "Sealed"), "1 true"},
		{clickBy("text", "Deep"), "1 true"},
		{clickBy("text", "Scripted"), "0 false"},
		{clickBy("css", "p:nope(1)"), "0 false"},
		{inRow("{{who}}"), "1 true"},
		{inRow("{{unknown}}"), "0 false"},
		{inRow("Benn"), "0 false near Ben Edit"},
		{step("assert", by("text", "Failure"), "notExists"), "0 true"},
		{step("frame", by("css", "[title=Gift]"), ""), "1 true"},
		{clickBy("text", "Pay"), "1 true"},
		{step("frame", nil, ""), ""},
		{step("frame", by("id", "far"), ""), "1 true"},
		{clickBy("text", "Save"), "0 false"},
	}
	var commands []object
	for _, c := range cases {
		commands = append(commands, c.command)
	}
	answer := r.raw("validate_automation", object{"commands": commands, "html": markup, "vars": object{"who": "Ben"}})
	results := convert[validations](t, answer.StructuredContent).Results
	if len(results) != len(cases)-1 || leak.MatchString(textOf(answer)) {
		t.Fatalf("the answer is %s", textOf(answer))
	}
	var offered []object
	var contexts []string
	for _, result := range results {
		got := fmt.Sprint(result.Matches, result.OK)
		if len(result.NearMisses) > 0 {
			got += " near " + result.NearMisses[0].Name
		}
		equal(t, fmt.Sprint("command ", result.Command, " ", result.Note), got, cases[result.Command-1].want)
		for _, sample := range result.Samples {
			for _, target := range []*macro.Target{{Locators: sample.Locators}, sample.Target} {
				if target != nil {
					offered = append(offered, object{"type": "hover", "target": target})
				}
			}
			if result.Command <= 3 && result.Matches > 1 {
				contexts = append(contexts, sample.Context+" by "+sample.Target.Within.HasText)
			}
		}
	}
	equal(t, "what tells the matches apart", strings.Join(contexts, ", "), `Solo by Solo, Team {{big}} by Team \{{big}}, Ada by Ada, Ben by Ben`)
	for _, result := range call[validations](r, "validate_automation", object{"commands": offered, "html": markup}).Results {
		equal(t, fmt.Sprintf("the matches of %s, which was offered (%s)", offered[result.Command-1]["target"], result.Note), result.Matches, 1)
	}

	r.refuses("validate_automation", object{"commands": commands, "html": strings.Repeat(" ", page.MaxMarkupBytes+1)}, fault.LimitExceeded, "the limit is")
	r.refuses("validate_automation", object{"commands": []object{commands[0], {"type": "clik"}}, "html": markup}, fault.InvalidArgument, "command 2")
	equal(t, "the tabs", textOf(r.raw("tabs-list", nil)), tabs)
	equal(t, "connections", connections.Load(), 0)
}

// BenchmarkValidate resolves ten targets against a table of leads.
func BenchmarkValidate(b *testing.B) {
	e := newEngine(b, browser.Options{})
	var commands []macro.Step
	for _, name := range []string{"button:Save", "button:Edit", "link:Lead 7", "button:Svae", "heading:Leads"} {
		for _, kind := range []macro.StepType{macro.Click, macro.WaitFor} {
			commands = append(commands, macro.Step{Type: kind, Target: &macro.Target{Locators: []macro.Locator{{Kind: macro.ByRole, Value: name}}}})
		}
	}
	must(e.driver.Browser(b.Context()))(b)
	for _, size := range []int{100 << 10, 1 << 20, page.MaxMarkupBytes} {
		markup := []byte(`<!doctype html><h1>Leads</h1><button>Save</button><table>`)
		for n := 0; len(markup) < size-500; n++ {
			markup = fmt.Appendf(markup, `<tr class="lead-row lead-row--open" data-id="%[1]d"><td class="cell cell--name"><a href="/leads/%[1]d">Lead %[1]d</a></td>`+
				`<td class="cell cell--mail">lead%[1]d@shop.example</td><td class="cell cell--tools"><button class="button button--small" type="button">Edit</button></td></tr>`, n)
		}
		b.Run(fmt.Sprint(size>>10, "KiB"), func(b *testing.B) {
			for b.Loop() {
				equal(b, "matches", must(e.driver.Validate(b.Context(), commands, string(markup), nil))(b)[0].Matches, 1)
			}
		})
	}
}
