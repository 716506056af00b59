package e2e

import (
	"fmt"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
)

func TestWhatWasDoneOnceBecomesAnActionAndATest(t *testing.T) {
	t.Parallel()
	type saved struct {
		ID       string
		Commands []macro.Step
		Steps    []suite.Step
		Secrets  []string
	}
	site := stage(t, "people")
	r := startRote(t, "--isolated", "--tools", "browser,tests")
	project := call[saved](r, "create_project", object{"name": "People"}).ID
	r.do("create_environment", object{"projectId": project, "name": "Here", "baseUrl": site.Origin})
	r.open(site.Origin)
	seen := r.snapshot(nil)
	r.do("type-text", object{"target": refIn(t, seen, "User"), "text": "admin"})
	r.do("type-text", object{"target": refIn(t, seen, "Password"), "text": "hunter2"})
	r.do("tab-click", object{"target": refIn(t, seen, "Sign in")})
	r.refuses("save_steps", object{"name": "Sign in"}, fault.InvalidArgument, "give a projectId")
	r.refuses("save_steps", object{"name": "Sign in", "projectId": "prj_none"}, fault.NotFound, "no project")

	login := call[saved](r, "save_steps", object{"name": "Sign in", "projectId": project, "as": "action"})
	var values []string
	for _, command := range call[saved](r, "get_action", object{"actionId": login.ID}).Commands {
		values = append(values, command.Value)
	}
	equal(t, "the action's values and secrets", fmt.Sprint(values, login.Secrets), "[/ admin {{password}} ] [password]")

	r.do("wait", object{"target": refIn(t, r.snapshot(nil), "Edit", "ben@"), "state": "visible"})
	test := call[saved](r, "save_steps", object{"name": "Ben is listed", "projectId": project, "from": 1})
	text := textOf(r.raw("get_test", object{"testCaseId": test.ID}))
	if strings.Contains(text, "hunter2") || strings.Contains(text, site.Origin) || !strings.Contains(text, `"type":"assert"`) || test.Steps[0].Expected == "" {
		t.Errorf("the test is %s", text)
	}
}
