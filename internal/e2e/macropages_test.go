package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"strings"

	"rote/internal/browser"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
)

// leaveMacroWork gives the pages a dry run of a file, a run with an unknown and a failed row, a trigger, and
// a question that stays open.
func (room showroom) leaveMacroWork() {
	t, ctx := room.t, room.t.Context()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(max(map[string]int{"A-1": http.StatusBadGateway, "A-2": http.StatusUnprocessableEntity}[r.PostFormValue("order")], http.StatusOK))
		fmt.Fprint(w, `<form method="post"><label>Order <input name="order"></label><button>Book</button></form><a href="#">Help</a> <a href="#">Help</a>`)
	}))
	t.Cleanup(site.Close)
	// It only saves and watches. The server runs.
	macros := jobs.New(room.home, page.NewDriver(browser.Options{Home: room.home}), nil)
	defer macros.Close()
	upload := must(macros.AddUpload("orders.csv", strings.NewReader("Order,Desk\nA-1,north\nA-2,south\nA-3,east\n")))(t)
	_, owner := openAsNewBrowser(t, room.ownerLink())
	save := func(name, last string) string {
		return must(macros.Create(ctx, must(macro.Parse(fmt.Appendf(nil, `{"name": %q, "startUrl": %q, "triggers": [{"type": "schedule", "cron": "0 8 * * *", "enabled": false}],
			"steps": [{"type": "type", "value": "{{order}}", "target": {"locators": [{"kind": "label", "value": "Order"}]}}, %s]}`, name, site.URL, last)))(t)))(t).ID
	}
	run := func(macroID, how, rows string) {
		response := must(owner.PostForm(room.url+"/macros/"+macroID+"/run", url.Values{"ticket": {"one"}, "upload": {upload}, "do": {how}, "rows": {rows}}))(t) //nolint:bodyclose // It is closed below.
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			t.Fatalf("the run was refused: %s", must(io.ReadAll(response.Body))(t))
		}
		check(t, macros.Wait(ctx, path.Base(response.Request.URL.Path), -1, nil))
	}
	book := save("Book orders", `{"type": "click", "target": {"locators": [{"kind": "text", "value": "Book"}]}}`)
	run(book, "dry", "")
	run(book, "run", "1-2")
	run(save("Ask for help", `{"type": "click", "target": {"locators": [{"kind": "text", "value": "Help"}]}, "options": {"timeoutMs": 100}}`), "run", "")
}
