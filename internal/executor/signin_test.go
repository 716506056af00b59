package executor

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	"rote/internal/fault"
	"rote/internal/suite"
)

// club is a site with a login. /home needs it, and /public looks the same without.
type club struct {
	*bench
	sessions sync.Map
	login    suite.Action
}

func newClub(t *testing.T, landing string, check ...string) *club {
	c := &club{bench: newBench(t)}
	c.Page("/login", `<form method="post" action="/session"><input type="password" name="p"></form>`)
	c.Handle("/session", func(w http.ResponseWriter, r *http.Request) {
		c.Record("login")
		id := fmt.Sprint(c.count("login"))
		c.sessions.Store(id, true)
		http.SetCookie(w, &http.Cookie{Name: "sid", Value: id, HttpOnly: true})
		http.Redirect(w, r, landing, http.StatusSeeOther)
	})
	c.Page("/public", `Hello`)
	c.Handle("/home", func(w http.ResponseWriter, r *http.Request) {
		if cookie, err := r.Cookie("sid"); err == nil {
			if _, isIn := c.sessions.Load(cookie.Value); isIn {
				c.WritePage(w, "Members only")
				return
			}
		}
		http.Redirect(w, r, "/login", http.StatusSeeOther)
	})
	c.Handle("/expire", func(w http.ResponseWriter, _ *http.Request) {
		if c.Record("expire"); c.count("expire") == 1 {
			c.sessions.Clear()
		}
		c.WritePage(w, "")
	})
	c.login = c.action("Sign in", append([]string{open("/login"), cmd("type", "[name=p]", "{{token}}", `"pressEnter": true`)}, check...)...)
	c.login.SavesLogin = true
	return c
}

func (c *club) test(commands ...string) suite.Job {
	job := withSecret(c.job(list(commands...)))
	job.Case.Preconditions = []suite.Action{c.login}
	return job
}

// isMember fails at once for one who is not.
var isMember = cmd("runJs", "", `if (document.body.innerText !== "Members only") throw "no member"`)

func TestALoginIsMadeOnce(t *testing.T) {
	c := newClub(t, "/home", says("Members"), cmd("extract", "body", "greeting"))
	job := c.test(isMember, tell("{{greeting}}"))
	results := make([]suite.Execution, 3)
	var tests sync.WaitGroup
	for i := range results {
		tests.Go(func() { results[i] = c.Execute(t.Context(), job) })
	}
	tests.Wait()
	c.Expect("login", "Members only", "Members only", "Members only")
	restored := slices.DeleteFunc(results, func(r suite.Execution) bool { return r.Timeline[0].Label != "Restore the saved login" })
	expect(t, len(restored), 2)

	job.Environment.Variables[0].Value = "another password"
	c.passes(job)
	expect(t, c.count("login"), 2)

	// A failure that has nothing to do with the login is not tried again, and does not cost the login.
	failing := c.test(tell("once"), lacks("Nonsense"))
	c.ends(failing, suite.Failed, fault.AssertionFailed, "Nonsense")
	expect(t, fmt.Sprint(c.count("once"), c.count("login")), "1 2")
	c.ends(c.job(list(open("/home"), isMember)), suite.Failed, fault.ScriptError, "no member")
}

func TestALoginThatHasEndedIsRenewed(t *testing.T) {
	c := newClub(t, "/home")
	c.passes(c.test(isMember, open("/expire")))
	job := c.test(isMember, tell("ran"))
	job.Retries, job.Case.Cleanups = 1, []suite.Action{c.action("Tidy", tell("tidied"))}
	result := c.passes(job)
	expect(t, fmt.Sprint(result.Flaky, result.Earlier, result.Warnings), "false [] []")
	c.passes(job)
	c.Expect("login", "expire", "login", "ran", "tidied", "ran", "tidied")
	c.expectNoFiles()
}

func TestALoginThatEndsMidwayCostsNoRetry(t *testing.T) {
	c := newClub(t, "/public")
	result := c.passes(c.test(open("/expire"), open("/home"), isMember))
	expect(t, result.Flaky, false)
	expectIn(t, fmt.Sprint(result.Warnings), "run again with a login of its own")
	c.Expect("login", "expire", "login", "expire")
	c.expectNoFiles()
}

func TestAnotherPasswordFieldIsNoReasonToRunAgain(t *testing.T) {
	c := newClub(t, "/home")
	c.Page("/account", `<input type="password" name="new">`)
	c.ends(c.test(open("/account?record=account"), isMember), suite.Failed, fault.ScriptError, "no member")
	c.Expect("login", "account")
}

func TestALoginInStorage(t *testing.T) {
	b := newBench(t)
	const database = `const database = () => new Promise((resolve) => {
		const request = indexedDB.open("auth", 3);
		request.onupgradeneeded = () => request.result.createObjectStore("keys", {keyPath: "id"}).createIndex("by", "by");
		request.onsuccess = () => resolve(request.result.transaction("keys", "readwrite").objectStore("keys"));
	});`
	b.Page("/sso", `<script>localStorage.sso = "cross"</script>`)
	b.Page("/login", `<input><button onclick="signIn()">Go</button><script>`+database+`
		async function signIn() {
			localStorage.token = document.querySelector("input").value; sessionStorage.tab = "tab";
			(await database()).put({id: 1, by: "me", at: new Date(5), bytes: new Uint8Array([7])}).transaction.oncomplete = () => location = "/app?record=opened";
		}</script>`)
	b.Page("/app", `<body><script>`+database+`
		const early = localStorage.token + " " + sessionStorage.tab;
		database().then((keys) => keys.index("by").get("me").onsuccess = ({target: {result}}) => {
			window.found = early + " " + result.at.getTime() + " " + result.bytes[0];
			document.body.append("Signed in");
		})</script>`)
	login := b.action("Sign in", open("%CROSS%/sso"), open("/login?record=login"), cmd("type", "input", "{{token}}"), click("button"), says("Signed in"))
	login.SavesLogin = true
	report := func(what string) string {
		return cmd("runJs", "", `await fetch("/report", {method: "POST", body: `+what+`})`)
	}
	job := withSecret(b.job(list(report("found"), open("%CROSS%/answer?type=text/html"), report("localStorage.sso"))))
	job.Case.Preconditions = []suite.Action{login}
	b.passes(job)
	b.passes(job)
	expect(t, fmt.Sprint(b.count("login"), b.count(token+" tab 5 7"), b.count("cross")), "1 2 2")
}

func TestALoginThatCannotBeSaved(t *testing.T) {
	b := newBench(t)
	b.Page("/", `<input type="password" onkeydown="if (event.key === 'Enter') { fetch('/report', {method: 'POST', body: 'login'}); this.replaceWith('Signed in') }">`)
	login := b.action("Sign in", cmd("type", "input", "{{token}}", `"pressEnter": true`))
	login.SavesLogin = true
	job := withSecret(b.job(list(says("Signed in"))))
	job.Case.Preconditions = []suite.Action{login}
	b.passes(job)
	expectIn(t, fmt.Sprint(b.passes(job).Warnings), "cannot be reused")
	b.Expect("login", "login")
}
