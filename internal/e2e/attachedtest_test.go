package e2e

import (
	"os"
	"slices"
	"testing"

	"rote/internal/browser"
	"rote/internal/executor"
	"rote/internal/suite"
	"rote/internal/testsite"
)

func TestAnExecutionInAnAttachedBrowserHasNoneOfItsCookies(t *testing.T) {
	t.Parallel()
	site := testsite.New(t)
	own := site.Page("/own", `<script>document.cookie = "who=owner"; fetch("/report", {method: "POST", body: document.cookie})</script>`)
	site.Page("/", `<a href="/answer?body=content&disposition=attachment">Get</a><script>fetch("/report", {method: "POST", body: "[" + document.cookie + "]"})</script>`)
	e := newEngine(t, browser.Options{CDP: ownBrowser(t, own)})
	site.Await(1)
	steps := must(suite.ParseSteps([]byte(`[{"action": "Get it", "commands": [{"type": "download", "target": {"locators": [{"kind": "text", "value": "Get"}]}}]}]`)))(t)
	result := executor.New(e.driver, executor.Options{Artifacts: t.TempDir()}).Execute(t.Context(), suite.Job{
		Case: suite.Case{Test: suite.Test{Steps: steps}}, Environment: suite.Environment{BaseURL: site.Origin},
	})
	at := slices.IndexFunc(result.Artifacts, func(a suite.Artifact) bool { return a.Kind == "download" })
	if result.Status != suite.Passed || at < 0 || string(must(os.ReadFile(result.Artifacts[at].Path))(t)) != "content" {
		t.Errorf("got %+v, with the error %+v", result, result.Error)
	}
	site.Expect("who=owner", "[]")
	if tabs := must(e.driver.Tabs(t.Context()))(t); len(tabs) != 1 || tabs[0].URL != own {
		t.Errorf("the browser has the tabs %+v", tabs)
	}
}
