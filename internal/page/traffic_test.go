package page

import (
	"net/http"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
)

func TestOnlyWhatNoInputPrecedesIsTakenForThePoll(t *testing.T) {
	for name, hasInput := range map[string]bool{"a save": true, "the next poll": false} {
		tab := &Tab{}
		tab.complete(nil)
		tab.main = tab.frame("top")
		o := (&Page{tab: tab}).begin(t.Context(), 0)
		post := func(id network.RequestID) *request {
			e := requestSent{RequestID: id, LoaderID: "loader", FrameID: "top", Type: network.ResourceTypeFetch}
			e.Request.URL, e.Request.Method = "https://example.test/graphql", http.MethodPost
			tab.onRequest(e)
			return tab.traffic.open[id]
		}
		post("slow").began = time.Now().Add(-requestPatience)
		o.markInput()
		tab.traffic.inputAt = time.Now().Add(-time.Second)
		tab.onRequestEnd(loadingEnded{RequestID: "slow"})
		if hasInput {
			o.markInput()
		}
		if got := post("next").write; got != hasInput {
			t.Errorf("%s counts as a write: %t", name, got)
		}
	}
}
