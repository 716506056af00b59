package e2e

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/mail/mailtest"
	"rote/internal/testsite"
	"rote/internal/vault"
)

func TestMailStepsTakeEachRowsOwnMessage(t *testing.T) {
	t.Parallel()
	site, server, home := testsite.New(t), mailtest.Start(t), t.TempDir()
	writeFile(t, home, vault.KeyFileName, "rote-key-of-a-test")
	codes := map[string]string{"ana": "481516", "ben": "234200"}
	site.Handle("/ask", func(w http.ResponseWriter, r *http.Request) {
		name := r.PostFormValue("name")
		if code := codes[name]; code != "" {
			server.Deliver(mailtest.HTML("desk@shop.example", name+"@mail.example", "Your code",
				fmt.Sprintf(`<p>Your code is <b>%s</b>.</p><a href="%s/">Help</a> <a href="%[2]s/answer?record=verify-%s">Verify</a>`, code, site.Origin, name)))
		}
		site.WritePage(w, leadForm)
	})
	server.Deliver(mailtest.Text("desk@shop.example", "cho@mail.example", "Your code", "Your code is 999999."))
	m := leads(site.Page("/", strings.Replace(leadForm, "/submit", "/ask", 1)), "ana", "ben", "cho")
	steps := m["steps"].([]object)
	m["steps"] = []object{
		steps[0], steps[1],
		with(step("mailWait", nil, ""), object{"from": "desk@", "to": "{{name}}@", "timeoutMs": 1500}),
		with(step("mailRead", nil, ""), object{"subject": "code"}),
		step("mailOtp", nil, "code"), with(step("mailLink", nil, "link"), object{"contains": "verify"}), step("mailText", nil, "text"),
		step("type", by("label", "Name"), "{{code}}"), steps[1], step("navigate", nil, "{{link}}"),
	}
	r := startRoteIn(t, home)
	id := r.create(m)
	r.refuses("run_macro", object{"id": id}, fault.NotFound, "rote mail set")

	account := server.Account
	command := exec.Command(must(os.Executable())(t), "mail", "set", "--home", home, "--host", account.Host, "--port", fmt.Sprint(account.Port), "--user", account.User, "--ca-file", account.CAFile)
	command.Stdin, command.Stderr = strings.NewReader(account.Password), t.Output()
	check(t, command.Run())
	got := r.run("run_macro", object{"id": id}, "failed: done done failed")
	contains(t, got.Results[1].Vars["text"].(string), "Your code is 234200")
	equal(t, "the step of the row with only an old message", got.Results[2].Error.Step, 3)
	site.Expect("name=481516", "verify-ana", "name=234200", "verify-ben")
	equal(t, "flags", fmt.Sprint(server.Flags()), "[[] [] []]")
}
