package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"rote/internal/testsite"
)

func TestOnlyAKeptProfileStaysSignedIn(t *testing.T) {
	site, home := testsite.New(t), t.TempDir()
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		site.Record(r.Header.Get("Cookie"))
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "ana", MaxAge: 3600})
		site.WritePage(w, "")
	})
	// Not t.TempDir: the path of a socket in it would be too long.
	temp := must(os.MkdirTemp("", "rote"))(t)
	defer os.RemoveAll(temp)
	t.Setenv("TMPDIR", temp)
	for _, args := range [][]string{nil, {"--isolated"}, {"--profile", "other"}, nil} {
		r := startRoteIn(t, home, args...)
		r.do("open_tab", object{"url": site.Origin})
		check(t, r.stdin.Close())
		check(t, r.wait())
	}
	site.Expect("", "", "", "user=ana")
	equal(t, "temporary files", len(must(os.ReadDir(temp))(t)), 0)
	equal(t, "profiles and their locks", len(must(os.ReadDir(filepath.Join(home, "profiles")))(t)), 4)
}

func TestAnAttachedBrowserKeepsItsUsersTab(t *testing.T) {
	site := testsite.New(t)
	url := site.Page("/", leadForm+`<img src="/answer?record=opened">`)
	address := ownBrowser(t, url)
	site.Await(1)
	r := startRote(t, "--cdp", address)
	r.run("run_steps", object{"steps": []object{step("type", by("label", "Name"), "the user's")}}, "done: done")
	tab := r.do("page_snapshot", nil)["tabId"]
	r.run("run_macro", object{"id": r.create(leads(site.Page("/other", leadForm), "Ana"))}, "done: done")
	equal(t, "the field", r.do("page_snapshot", object{"tabId": tab})["elements"].([]any)[0].(object)["value"], "the user's")
	check(t, r.stdin.Close())
	check(t, r.wait())
	equal(t, "connected afterwards", startRote(t, "--cdp", address).do("connection_status", nil)["connected"], true)
}
