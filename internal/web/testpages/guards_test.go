package testpages

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"

	"rote/internal/auth"
	"rote/internal/web/ui"
)

func (w *world) patterns(method string) (patterns []string) {
	for _, route := range w.site.Routes() {
		if pattern, isOfMethod := strings.CutPrefix(route.Pattern, method+" "); isOfMethod && route.Access == ui.SignedIn && pattern != "/editor/check" {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func TestHostileTextStaysTextOnEveryPageAndNoValueIsShown(t *testing.T) {
	w := newWorld(t).furnish()
	pages := w.crawl("admin")
	for _, pattern := range w.patterns("GET") {
		if _, isReached := pages[w.path(pattern)]; !isReached && !strings.HasSuffix(pattern, "/file") {
			t.Errorf("no link leads to %s", pattern)
		}
	}
	pages["a search"] = w.get("admin", "/projects/{id}?text="+url.QueryEscape(hostile)).expect(http.StatusOK)
	pages["an error"] = w.get("admin", "/tests/"+url.PathEscape(hostile)).expect(http.StatusNotFound, "!list_tests")
	form := w.get("admin", "/tests/{id}/edit").form("/tests/{id}")
	form.Set("steps", `[{"action": "a", "commands": [{"type": "<x-evil>"}]}]`)
	pages["a failed form"] = w.post("admin", "/tests/{id}", form).expect(http.StatusBadRequest)
	for address, page := range pages {
		if body := page.Body.String(); !strings.Contains(body, "&lt;x-evil") || strings.Contains(body, secret) {
			t.Errorf("%s lacks the hostile text, or shows a variable's value", address)
		}
		for _, node := range page.elements() {
			for _, a := range node.Attr {
				isAddress := slices.Contains([]string{"href", "src", "action", "poster"}, a.Key)
				if strings.Contains(node.Data+a.Key, "evil") || a.Key == "style" || isAddress && a.Val != "#main" && ui.LocalPath(a.Val) != a.Val {
					t.Errorf("%s has <%s %s=%q>", address, node.Data, a.Key, a.Val)
				}
			}
		}
	}
}

func TestAViewerSeesNoControlThatTheyMayNotUse(t *testing.T) {
	w := newWorld(t).furnish()
	// The crawl itself fails on a link to a page that the viewer is refused.
	for address, page := range w.crawl("viewer") {
		for _, node := range page.elements() {
			if action, isForm := attribute(node, "action"); isForm && action != "/logout" && action != "/projects" {
				t.Errorf("%s offers %s", address, action)
			}
		}
	}
	w.get("viewer", "/tests/{id}/edit").expect(http.StatusForbidden, "role editor")
	w.get("editor", "/environments/{id}").expect(http.StatusOK, "Set variable", "!Set secret", "!Other origins")
	if deletes := strings.Count(w.get("editor", "/environments/{id}").Body.String(), "data-confirm"); deletes != 1 {
		t.Errorf("an editor is offered to delete %d variables, of which one is not secret", deletes)
	}
}

func TestNoFormOrPageGetsPastTheRoles(t *testing.T) {
	w := newWorld(t).furnish()
	logged := func() int {
		return len(must(w.Accounts.ListAudit(w.ctx, auth.Owner, auth.AuditArgs{Limit: auth.MaxPage})).Entries)
	}
	before := logged()
	form := url.Values{"decision": {"accept"}, "repair": {w.ids["repairs"]}, "name": {"x"}}
	for _, pattern := range w.patterns("POST") {
		if pattern != "/projects" {
			w.post("viewer", pattern, form).expect(http.StatusForbidden, "role editor")
			w.post("stranger", pattern, form).expect(http.StatusNotFound, "!x-evil")
		}
	}
	for _, pattern := range w.patterns("GET") {
		if pattern != "/{$}" {
			w.get("stranger", pattern).expect(http.StatusNotFound, "!x-evil")
		}
	}
	w.get("stranger", "/").expect(http.StatusOK, "No projects yet")
	w.post("editor", "/environments/{id}/secrets", url.Values{"key": {"a"}, "value": {"b"}}).expect(http.StatusForbidden, "role admin")
	if logged() != before {
		t.Error("something has been changed")
	}
}

func TestAnArtifactCannotRunScript(t *testing.T) {
	w := newWorld(t).furnish()
	for name, want := range map[string]string{
		hostile + ".png": "image/png inline", "video.webm": "video/webm inline",
		"page.html": "application/octet-stream attachment", "logo.svg": "application/octet-stream attachment", "console.json": "application/octet-stream attachment",
	} {
		h := w.get("viewer", filePath(w.ids["executions"], 2, name)).expect(http.StatusOK).Header()
		if got := h.Get("Content-Type") + " " + h.Get("Content-Disposition"); !strings.HasPrefix(got, want) ||
			h.Get("X-Content-Type-Options") != "nosniff" || !strings.HasSuffix(h.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("%s comes with %v", name, h)
		}
	}
	part := httptest.NewRequest(http.MethodGet, filePath(w.ids["executions"], 0, "video.webm"), nil)
	part.Header.Set("Range", "bytes=2-4")
	if got := w.send("viewer", part).expect(http.StatusPartialContent).Body.String(); got != "234" {
		t.Errorf("the range is %q", got)
	}
	w.get("viewer", filePath(w.ids["executions"], 1, "video.webm")).expect(http.StatusNotFound)
}
