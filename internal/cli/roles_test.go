package cli

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rote/internal/dispatch"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// The ranks, each of which may do what those before it may. A stranger is the admin of another project.
const (
	stranger = iota
	viewer
	editor
	admin
	// holder is only the user whose session or lease it is.
	holder
)

var rankNames = []string{"stranger", "viewer", "editor", "admin"}

// permission is a tool, or a route below /api/v1. They are listed in an order in which all can succeed.
type permission struct {
	name string
	need int
	args string
}

const (
	inProject = `{"projectId": "$project"}`
	ofTest    = `{"testCaseId": "$test"}`
	newTest   = `{"projectId": "$project", "title": "New", "steps": ` + testSteps + `}`
	newRun    = `{"projectId": "$project", "environmentId": "$environment", "name": "New"}`
	attached  = `{"testCaseId": "$test", "actionId": "$action"}`
	newSecret = `{"environmentId": "$environment", "key": "token", "value": "new-hidden-value", "secret": true}`
)

var toolPermissions = []permission{
	{"list_projects", stranger, `{}`}, {"create_project", stranger, `{"name": "Own $unique"}`}, {"list_repairs", stranger, `{}`},
	{"list_runners", stranger, `{}`}, {"list_schedules", stranger, `{}`},

	{"get_project", viewer, inProject}, {"list_folders", viewer, inProject}, {"list_tags", viewer, inProject}, {"list_tests", viewer, inProject},
	{"list_actions", viewer, inProject}, {"list_environments", viewer, inProject}, {"list_test_runs", viewer, inProject},
	{"list_repairs", viewer, inProject}, {"list_runners", viewer, inProject}, {"list_schedules", viewer, inProject},
	{"get_test", viewer, ofTest}, {"get_test_history", viewer, ofTest}, {"analyze_test_quality", viewer, ofTest},
	{"get_action", viewer, `{"actionId": "$action"}`}, {"list_variables", viewer, `{"environmentId": "$environment"}`}, {"get_run", viewer, `{"runId": "$run"}`},
	{"get_execution", viewer, `{"executionId": "$execution"}`}, {"get_artifact", viewer, `{"executionId": "$execution", "name": "log"}`},

	{"review_repair", editor, `{"id": "$repair", "accept": true}`},
	{"create_folder", editor, `{"projectId": "$project", "name": "New"}`}, {"update_folder", editor, `{"folderId": "$folder", "name": "Other"}`},
	{"delete_folder", editor, `{"folderId": "$folder"}`},
	{"create_test", editor, newTest}, {"update_test", editor, `{"testCaseId": "$test", "title": "Other"}`}, {"archive_test", editor, ofTest}, {"restore_test", editor, ofTest},
	{"create_action", editor, `{"projectId": "$project", "name": "New", "commands": [` + pressGo + `]}`}, {"update_action", editor, `{"actionId": "$action", "name": "Other"}`},
	{"attach_action", editor, attached}, {"detach_action", editor, attached}, {"delete_action", editor, `{"actionId": "$action"}`},
	{"analyze_test_quality", editor, `{"testCaseId": "$test", "prove": true, "timeoutSeconds": 0}`},
	{"create_environment", editor, `{"projectId": "$project", "name": "New", "baseUrl": "http://localhost"}`},
	{"update_environment", editor, `{"environmentId": "$environment", "name": "Other"}`},
	{"set_variable", editor, `{"environmentId": "$environment", "key": "user", "value": "new-hidden-value"}`}, {"delete_variable", editor, `{"environmentId": "$environment", "key": "user"}`},
	{"create_run", editor, newRun}, {"record_result", editor, `{"runId": "$run", "testCaseId": "$test", "status": "blocked"}`},
	{"run_on_runner", editor, `{"runId": "$secondRun", "labels": ["none"]}`}, {"cancel_run", editor, `{"runId": "$secondRun"}`}, {"close_run", editor, `{"runId": "$run"}`},
	{"set_schedule", editor, `{"projectId": "$project", "environmentId": "$environment", "name": "New", "cron": "@yearly"}`}, {"delete_schedule", editor, `{"scheduleId": "$schedule"}`},

	{"update_environment", admin, `{"environmentId": "$environment", "origins": ["https://other.example"]}`},
	{"set_variable", admin, newSecret}, {"delete_variable", admin, `{"environmentId": "$environment", "key": "zebraSecret"}`},
	{"send_browser_command", holder, `{"sessionId": "$session", "command": ` + pressGo + `}`}, {"get_browser_command", holder, `{"commandId": "$command", "timeoutSeconds": 0}`},
	{"close_browser_session", admin, `{"sessionId": "$session"}`},

	// No runner has that label. These get past the check of the role, and then say so.
	{"open_browser_session", editor, `{"projectId": "$project", "environmentId": "$environment", "labels": ["none"]}`},
	{"validate_automation", editor, `{"projectId": "$project", "commands": [` + pressGo + `], "html": "<p>"}`},
}

var routePermissions = []permission{
	{"POST tools/get_test", viewer, ofTest},
	{"GET artifacts/$execution/0/log", viewer, ""},
	{"POST workspace/resolve", viewer, `{"project": "$project"}`}, {"POST workspace/get-project", viewer, inProject}, {"POST workspace/select", viewer, inProject},
	{"POST workspace/get-test", viewer, ofTest}, {"POST workspace/quality-input", viewer, ofTest}, {"POST workspace/list-actions", viewer, inProject},
	{"POST workspace/draft", viewer, `{"projectId": "$project", "macro": {"name": "m", "steps": [` + pressGo + `]}}`}, {"POST workspace/list-repairs", viewer, inProject},
	{"POST workspace/list-variables", viewer, `{"environmentId": "$environment"}`}, {"POST workspace/get-run", viewer, `{"runId": "$run"}`},
	{"POST workspace/get-execution", viewer, `{"executionId": "$execution"}`},

	{"POST workspace/export", editor, inProject}, {"POST workspace/job", editor, `{"testCaseId": "$test", "runId": "$thirdRun"}`},
	{"POST workspace/import", editor, `{"projectId": "$project", "folders": [["New"]]}`}, {"POST workspace/review-repair", editor, `{"id": "$repair", "accept": false}`},
	{"POST workspace/create-test", editor, newTest}, {"POST workspace/create-run", editor, newRun},
	{"POST workspace/create-action", editor, `{"projectId": "$project", "name": "New", "commands": [` + pressGo + `]}`},
	{"PUT uploads/$test/$unique/1", editor, "file"},
	{"POST workspace/finish", editor, `{"testCaseId": "$test", "runId": "$thirdRun", "execution": {"status": "failed"}}`},
	{"POST workspace/close-run", editor, `{"runId": "$thirdRun"}`},
	{"POST workspace/set-variable", admin, newSecret},

	{"POST runner/beat", holder, `{"runner": {"id": "$runner", "name": "Mine", "slots": 1}}`}, {"POST runner/take", holder, `{"runnerId": "$runner", "ticket": "first"}`},
	{"POST runner/next-command", holder, `{$lease, "number": 1, "answer": {}}`}, {"POST runner/conclude", holder, `{$lease}`},
	{"POST runner/finish", holder, `{$lease, "execution": {"status": "passed"}}`},
	// This says nothing of a lease that is not the caller's. That the session is open afterwards shows that it does nothing.
	{"POST runner/release", stranger, `{$lease}`},
	{"POST runner/leave", holder, `{"runnerId": "$runner"}`},
}

var errorCode = regexp.MustCompile(`"error":\{[^{]*?"code":"(\w+)"`)

// judge looks at one answer. A stranger is told that there is no such thing, and a member that they may not.
func (p permission) judge(t *testing.T, rank int, answer string, changed bool) {
	code := ""
	if found := errorCode.FindStringSubmatch(answer); found != nil {
		code = found[1]
	}
	allowed := []string{"FORBIDDEN"}
	switch {
	case rank >= p.need:
		allowed = []string{"", "DISCONNECTED"}
	case strings.Contains(p.name, "runner/"):
		allowed = []string{"FORBIDDEN", "NOT_FOUND", "CONFLICT"}
	case rank == stranger:
		allowed = []string{"NOT_FOUND"}
	}
	givesValues := rank >= p.need && (strings.HasSuffix(p.name, "/job") || strings.HasSuffix(p.name, "/export") && !strings.Contains(answer, "secret-"+hiddenValue))
	switch {
	case !slices.Contains(allowed, code) || code == "" && !strings.Contains(p.name, "/") && !strings.Contains(answer, `"result"`):
		t.Errorf("%s answers the %s: %.400s", p.name, rankNames[rank], answer)
	case changed && (rank < p.need || p.need <= viewer):
		t.Errorf("%s by the %s has changed the project", p.name, rankNames[rank])
	case strings.Contains(answer, hiddenValue) != givesValues:
		t.Errorf("%s and the values of variables, for the %s: %.400s", p.name, rankNames[rank], answer)
	case rank == stranger && strings.Contains(strings.ToLower(answer), strings.ToLower(mark)):
		t.Errorf("%s shows a stranger %.400s", p.name, answer)
	}
}

func TestEachRoleOnEveryToolAndRoute(t *testing.T) {
	team := serveTeam(t)
	guest := team.visitor("guest")
	var founder visitor
	t.Run("the tables are whole", func(t *testing.T) { checkTables(t, guest) })
	for rank, role := range rankNames {
		v := team.visitor(role)
		v.tool("create_project", `{"name": "Elsewhere"}`)
		inFreshProject := func(name string, try func(*testing.T, furnished)) {
			t.Run(role+"/"+name, func(t *testing.T) {
				// A founder of their own, whose runner gets no work of an earlier project.
				founder = team.visitor("zebra-" + role + name)
				f := furnish(founder, guest)
				if rank > stranger {
					must(team.workspace.AddMember(t.Context(), founder.Caller,
						workspace.AddMemberArgs{ProjectRef: workspace.ProjectRef{ProjectID: f["project"]}, Email: v.email, Role: workspace.Role(role)}))
				}
				try(t, f)
			})
		}
		inFreshProject("tools", func(t *testing.T, f furnished) {
			for _, p := range toolPermissions {
				if p.name == "open_browser_session" {
					must(team.dispatch.Leave(t.Context(), founder.Caller, dispatch.RunnerRef{RunnerID: f["runner"]}))
				}
				before := team.changes(f)
				answer := v.tool(p.name, f.fill(p.args))
				p.judge(t, rank, answer, team.changes(f) != before)
			}
		})
		inFreshProject("API", func(t *testing.T, f furnished) {
			for _, p := range routePermissions {
				method, path, _ := strings.Cut(f.fill(p.name), " ")
				if status, _ := (visitor{team: team}).ask(method, "/api/v1/"+path, "application/json", f.fill(p.args)); status != 401 {
					t.Errorf("%s with no key: %d", p.name, status)
				}
				before := team.changes(f)
				_, answer := v.ask(method, "/api/v1/"+path, "application/json", f.fill(p.args))
				p.judge(t, rank, answer, team.changes(f) != before)
			}
			if state := founder.tool("get_browser_command", f.fill(`{"commandId": "$command", "timeoutSeconds": 0}`)); !strings.Contains(state, `"status":"pending"`) {
				t.Errorf("another user has moved the session: %s", state)
			}
		})
		inFreshProject("pages", func(t *testing.T, f furnished) { visitPages(t, v, rank, f) })
	}
}

func checkTables(t *testing.T, v visitor) {
	_, list := v.ask("POST", "/mcp", "application/json", `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`)
	tools := regexp.MustCompile(`"name":"([a-z_]+)"`).FindAllStringSubmatch(list, -1)
	if len(tools) < 40 {
		t.Fatalf("the tools are %s", list)
	}
	for _, tool := range tools {
		if !slices.ContainsFunc(toolPermissions, func(p permission) bool { return p.name == tool[1] }) {
			t.Errorf("the tool %s has no row", tool[1])
		}
	}
	for _, route := range v.server.Routes() {
		pattern := regexp.MustCompile("^" + wildcard.ReplaceAllString(strings.Replace(route, "/api/v1/", "", 1), "[^/]+") + "$")
		if strings.Contains(route, "/api/v1/") && !slices.ContainsFunc(routePermissions, func(p permission) bool { return pattern.MatchString(p.name) }) {
			t.Errorf("the route %s has no row", route)
		}
	}
}

var wildcard = regexp.MustCompile(`\{[^}]*\}`)

// anyForm has a fitting value for the fields of each form, so that none is refused for those.
const anyForm = "name=New&title=New&version=1&baseUrl=http://localhost&key=plain&value=new-hidden-value&status=passed&cron=@yearly&role=editor&email=$guestEmail" +
	"&environmentId=$environment&environment=$environment&decision=accept&repair=$repair&steps=[]&commands=[]"

// pathTo fills a pattern's wildcards from the word before each, and tells whether one of them is of the project.
func (f furnished) pathTo(pattern string) (path string, isOfProject bool) {
	parts := strings.Split(strings.TrimSuffix(pattern, "{$}"), "/")
	for i, part := range parts {
		if wildcard.MatchString(part) {
			id, isKnown := f[strings.TrimSuffix(strings.Replace(parts[i-1], "members", "guest", 1), "s")]
			if parts[i], isOfProject = id, isOfProject || isKnown; !isKnown {
				parts[i] = "other"
			}
		}
	}
	return strings.Join(parts, "/") + "?" + url.Values{"name": {"log"}, "key": {"plain"}}.Encode(), isOfProject
}

// visitPages asks for each route of the pages, the forms last.
func visitPages(t *testing.T, v visitor, rank int, f furnished) {
	routes := slices.SortedFunc(slices.Values(v.site.Routes()), func(a, b ui.Route) int { return strings.Compare(a.Pattern, b.Pattern) })
	for _, route := range routes {
		method, pattern, hasMethod := strings.Cut(route.Pattern, " ")
		if !hasMethod || route.Access == ui.Public {
			continue
		}
		path, isOfProject := f.pathTo(pattern)
		if route.Access == ui.OwnerOnly {
			// The repairs and files of macros are not the project's.
			path, isOfProject = furnished{}.pathTo(pattern)
		}
		before := v.changes(f)
		if status, answer := (visitor{team: v.team}).ask(method, path, "application/x-www-form-urlencoded", f.fill(anyForm)); !strings.HasPrefix(answer, "/login") && status != 401 && status != 403 {
			t.Errorf("%s, not signed in: %d %.200s", route.Pattern, status, answer)
		}
		status, answer := v.ask(method, path, "application/x-www-form-urlencoded", f.fill(anyForm))
		isForAdmins := strings.Contains(pattern, "/members") || strings.Contains(pattern, "/secrets") || strings.Contains(pattern, "/sessions/")
		mayChange := method == "POST" && (rank == admin || rank == editor && !isForAdmins)
		hidden := hiddenValue
		if rank >= editor && strings.HasPrefix(pattern, "/tests/{id}/export/") {
			// As `rote export` does, it writes the values of plain variables.
			hidden = "secret-" + hiddenValue
		}
		switch {
		case status >= 500, route.Access == ui.OwnerOnly && status != 403:
		case isOfProject && rank == stranger && status != 404:
		case isOfProject && rank > stranger && method == "POST" && mayChange == (status == 403):
		case isOfProject && rank == admin && method == "GET" && status >= 400:
		case !mayChange && v.changes(f) != before:
		case strings.Contains(answer, hidden), rank == stranger && strings.Contains(strings.ToLower(answer), strings.ToLower(mark)):
		default:
			continue
		}
		t.Errorf("%s answers the %s with %d: %.300s", route.Pattern, rankNames[rank], status, regexp.MustCompile(`(?s).*<main|<[^>]*>`).ReplaceAllString(answer, " "))
	}
}
