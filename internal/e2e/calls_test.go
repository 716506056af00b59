package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/player"
	"rote/internal/testsite"
)

func request(address string, options object) object {
	return with(step("request", nil, address), options)
}

func redirect(status int, to string) string {
	return fmt.Sprintf("/answer?status=%d&location=%s", status, url.QueryEscape(to))
}

// TestRequestsAndMocksKeepTheirBounds has what a scene cannot: cookies, secrets, --allow-origin and a dry run.
func TestRequestsAndMocksKeepTheirBounds(t *testing.T) {
	t.Parallel()
	site, forbidden := testsite.New(t), testsite.New(t)
	site.Handle("/echo", func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		heard := strings.Join([]string{r.Method, r.Header.Get("Cookie"), r.Header.Get("X-Key"), r.Header.Get("Authorization"), string(body)}, "|")
		site.Record(heard)
		_, _ = io.WriteString(w, heard)
	})
	site.Handle("/login", func(w http.ResponseWriter, r *http.Request) {
		w.Header()["Set-Cookie"] = []string{"sid=7; HttpOnly", "old=; Max-Age=0", "stray=1; Domain=localhost"}
		http.Redirect(w, r, "/echo", http.StatusFound)
	})
	site.Handle("/loop", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/loop", http.StatusFound) })
	site.Handle("/huge", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 5<<20)) })
	site.Handle("/old", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Set-Cookie", "old=1")
		site.WritePage(w, leadForm)
	})
	home := site.Page("/", leadForm)
	r := startRoteIn(t, homeWithSecrets(t, site.Origin), "--allow-origin", site.Origin, "--allow-origin", site.Cross)

	heard := 0
	play := func(want string, received []string, steps ...object) player.Result {
		t.Helper()
		got := r.run("run_steps", object{"url": home, "steps": steps}, want).Results[0]
		equal(t, "the site", fmt.Sprintf("%q", site.Received()[heard:]), fmt.Sprintf("%q", received))
		if whole := string(must(json.Marshal(got))(t)); leak.MatchString(whole) {
			t.Errorf("a secret is in %s", whole)
		}
		heard = len(site.Received())
		return got
	}
	fails := func(code fault.Code, s object) {
		t.Helper()
		equal(t, fmt.Sprint(s), play("failed: failed", nil, s).Error.Code, code)
	}

	key := object{"X-Key": "k {{secret.pin}}", "Authorization": "plain"}
	quoted := `"Quokka7 \"<&>\" é/+Wombat"`
	play("done: done", []string{"POST||k " + savedPIN + `|plain|{"pw":` + quoted + "}"},
		request(redirect(307, "/echo"), object{"headers": key, "body": object{"pw": "{{secret.pw}}"}}))
	moved := play("done: done", []string{"GET||||"}, request(redirect(302, site.Cross+"/echo"), object{"headers": key, "body": "{{secret.pw}}"}))
	equal(t, "warnings of a header that stayed behind", len(moved.Warnings), 1)
	fails(fault.Forbidden, request(site.Cross+"/echo", object{"headers": key}))
	fails(fault.Forbidden, request(redirect(307, site.Cross+"/echo"), object{"body": "{{secret.pw}}"}))
	fails(fault.RestrictedPage, request(forbidden.Origin+"/report", nil))
	fails(fault.RestrictedPage, request(redirect(302, forbidden.Origin+"/report"), nil))
	fails(fault.LimitExceeded, request("/loop", nil))
	fails(fault.LimitExceeded, request("/huge", nil))
	if !play("failed: unknown", nil, request("/answer?status=500", object{"method": "DELETE"})).Acted {
		t.Error("the row does not know that it has sent something")
	}

	fetching := func(address string) object {
		return step("runJs", nil, fmt.Sprintf(`return fetch(%q).then((answer) => answer.text(), () => "blocked")`, address))
	}
	mock := with(step("mock", nil, forbidden.Origin+"/rates"), object{"body": "canned"})
	got := play("done: done", nil, mock, with(fetching(forbidden.Origin+"/rates"), object{"name": "rates"}), fetching(forbidden.Origin+"/report"))
	equal(t, "with a mock", fmt.Sprint(got.Vars), "map[rates:canned result:blocked]")
	equal(t, "after it", play("done: done", nil, fetching(forbidden.Origin+"/rates")).Vars["result"], "blocked")

	id := r.create(object{"name": "Dry", "startUrl": home, "steps": []object{
		with(step("mock", nil, "/rates"), object{"body": "canned"}), step("navigate", nil, site.Origin+"/rates"), step("assert", nil, "textContains:canned"),
		request("/answer?record=read", nil), request("/report", object{"body": "written"}),
	}})
	dry := r.run("run_macro", object{"id": id, "dryRun": true}, "done: skipped").Results[0]
	equal(t, "the dry run's last step", dry.Error.Step, 5)
	equal(t, "what the dry run sent", fmt.Sprint(site.Received()[heard:]), "[read]")
	heard++

	play("done: done", []string{"GET|old=1|||", "GET|sid=7|||", "GET|sid=7|||", "GET||||"},
		step("navigate", nil, site.Origin+"/old"), request("echo", nil), request("/login", object{"body": "x"}),
		step("navigate", nil, site.Origin+"/echo"), request(site.Cross+"/echo", nil))
	forbidden.Expect()
}
