package testpages

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"rote/internal/artifacts"
	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/vault"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// hostile is in every text that a user or a page can choose. It would make an element, an attribute or a link of its own.
const hostile = `"'><x-evil x-evil=1></textarea></title>`

const secret = "seven-swans-a-swimming"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func encode(value any) json.RawMessage { return must(json.Marshal(value)) }

// world is the pages over real services, with one project. The header X-User names the caller: a role, or "stranger".
type world struct {
	Services
	t    testing.TB
	ctx  context.Context
	site *ui.Site
	mux  *http.ServeMux
	// ids holds that of one record of each kind, under the first part of its address.
	ids map[string]string
}

func newWorld(t testing.TB) *world {
	home := t.TempDir()
	// With a key in the home, the vault leaves the system's keyring alone.
	must(0, os.WriteFile(filepath.Join(home, vault.KeyFileName), []byte("rote-key-for-tests"), 0o600))
	db := must(store.Open(t.Context(), home))
	t.Cleanup(func() { _ = db.Close() })
	open := func(context.Context) (*store.Store, error) { return db, nil }
	w := &world{t: t, ctx: t.Context(), mux: http.NewServeMux(), ids: map[string]string{}}
	w.Accounts, w.Workspace = auth.New(open), workspace.New(open, vault.New(home))
	w.Workspace.Files, w.Dispatch = artifacts.Folder(filepath.Join(home, "files")), dispatch.New(dispatch.Options{Open: open, Workspace: w.Workspace})
	w.site = ui.New(w.mux, ui.Options{Identify: func(r *http.Request) (auth.Caller, error) { return auth.Caller{UserID: r.Header.Get("X-User")}, nil }})
	Mount(w.site, w.Services)

	w.ids["projects"] = must(w.Workspace.CreateProject(w.ctx, auth.Owner, workspace.CreateProjectArgs{Name: hostile})).ID
	for _, role := range []workspace.Role{workspace.Viewer, workspace.Editor, workspace.Admin} {
		must(0, db.Write(w.ctx, func(tx *store.Tx) error {
			tx.SetUser(store.Account{ID: string(role), Email: string(role) + "@example.com"})
			tx.SetMember(w.ids["projects"], store.Member{UserID: string(role), Role: string(role)})
			return nil
		}))
	}
	w.ids["environments"] = must(w.Workspace.CreateEnvironment(w.ctx, auth.Owner, workspace.CreateEnvironmentArgs{
		ProjectRef: w.project(), Name: hostile, BaseURL: "https://shop.example/?" + hostile,
	})).ID
	return w
}

func (w *world) project() workspace.ProjectRef { return projectRef(w.ids["projects"]) }

func target(text string) *macro.Target {
	return &macro.Target{Locators: []macro.Locator{{Kind: macro.ByText, Value: text}}}
}

// furnish adds one of everything, and a failed execution with two tries.
func (w *world) furnish() *world {
	ws, ctx, owner := w.Workspace, w.ctx, auth.Owner
	commands := []macro.Step{{Type: macro.Click, Label: hostile, Target: target(hostile)}, {Type: macro.Navigate, Value: "/?" + hostile}}
	w.ids["folders"] = must(ws.CreateFolder(ctx, owner, workspace.CreateFolderArgs{ProjectRef: w.project(), Name: hostile})).ID
	w.ids["actions"] = must(ws.CreateAction(ctx, owner, workspace.CreateActionArgs{ProjectRef: w.project(), Name: hostile, Commands: encode(commands)})).ID
	must(ws.UpdateAction(ctx, owner, workspace.UpdateActionArgs{ActionRef: workspace.ActionRef{ActionID: w.ids["actions"]}, SavesLogin: new(true)}))
	w.ids["tests"] = must(ws.CreateTest(ctx, owner, workspace.CreateTestArgs{
		ProjectRef: w.project(), Title: hostile, Steps: encode([]suite.Step{{Action: hostile, Expected: hostile, Commands: commands}}),
	})).ID
	must(ws.UpdateTest(ctx, owner, workspace.UpdateTestArgs{TestRef: workspace.TestRef{TestCaseID: w.ids["tests"]}, TestFields: workspace.TestFields{
		Description: new("\n" + hostile + "\n"), FolderID: new(w.ids["folders"]), Tags: &[]string{hostile, `a,b\`}, Priority: new(hostile), Preconditions: &[]string{hostile},
	}}))
	for key, isSecret := range map[string]bool{"plain": false, "pin": true} {
		ref := workspace.VariableRef{EnvironmentRef: workspace.EnvironmentRef{EnvironmentID: w.ids["environments"]}, Key: key}
		must(ws.SetVariable(ctx, owner, workspace.SetVariableArgs{VariableRef: ref, Value: secret, Secret: &isSecret}))
	}
	all := workspace.SelectArgs{ProjectID: w.ids["projects"]}
	w.ids["runs"] = must(ws.CreateRun(ctx, owner, workspace.CreateRunArgs{Name: hostile, EnvironmentID: w.ids["environments"], SelectArgs: all})).ID
	all.Tag = hostile
	w.ids["schedules"] = must(w.Dispatch.SetSchedule(ctx, owner, dispatch.SetScheduleArgs{Name: hostile, Cron: "@daily", EnvironmentID: w.ids["environments"], SelectArgs: all})).ID

	w.ids["executions"] = "exe_one"
	place := suite.Place{Part: suite.InStep, Step: 1, Command: 1}
	moment := suite.Moment{Place: place, Label: hostile, Status: suite.Failed, Expected: hostile, Actual: hostile, Error: hostile, URL: "javascript:" + hostile, Screenshot: hostile + ".png"}
	astray := suite.Moment{Place: suite.Place{Part: suite.InStep, Step: 99, Command: -1, Action: hostile}, Status: hostile}
	e := suite.Execution{
		ID: w.ids["executions"], Status: suite.Failed, DurationMs: 1200, Timeline: []suite.Moment{moment, astray}, Warnings: []string{hostile}, Vars: macro.Vars{hostile: hostile},
		Error: &suite.Failure{Error: fault.Error{Code: hostile, Message: hostile}, Place: place}, OtherErrors: []suite.Failure{{Error: fault.Error{Message: hostile}}},
		Repairs: []suite.Repair{{Place: place, Old: target(hostile), New: target("new " + hostile), Reasons: []string{hostile}}},
		Earlier: []suite.Execution{{Status: suite.Blocked}},
	}
	for i, file := range [][4]string{
		{hostile + ".png", "failure", "image/png", "<script>"}, {"page.html", "download", "text/html", "<script>"}, {"logo.svg", "download", "image/svg+xml", "<svg>"},
		{"video.webm", "video", "video/webm", "0123456789"},
		{"console.json", "console", "application/json", string(encode([]consoleEntry{{Level: hostile, Source: hostile, Text: hostile, Stack: hostile}}))},
		{"network.json", "network", "application/json", string(encode([]request{{Method: hostile, URL: "javascript:" + hostile, Type: hostile, Error: hostile}}))},
	} {
		sent := must(ws.Upload(ctx, owner, workspace.UploadArgs{TestCaseID: w.ids["tests"], ExecutionID: e.ID, Number: i + 1, Bytes: int64(len(file[3])), Content: strings.NewReader(file[3])}))
		e.Artifacts = append(e.Artifacts, suite.Artifact{Name: file[0], Kind: file[1], MimeType: file[2], Key: sent.Key})
	}
	done := must(ws.Finish(ctx, owner, workspace.FinishArgs{JobArgs: workspace.JobArgs{TestCaseID: w.ids["tests"], RunID: w.ids["runs"]}, Execution: e}))
	w.ids["repairs"] = done.Execution.Repairs[0].ID
	return w
}

// path fills in a pattern such as "/runs/{id}/tests/{test}".
func (w *world) path(pattern string) string {
	return strings.NewReplacer("{id}", w.ids[strings.Split(pattern, "/")[1]], "{test}", w.ids["tests"], "{$}", "").Replace(pattern)
}

type answer struct {
	*httptest.ResponseRecorder
	w *world
}

func (w *world) send(user string, request *http.Request) answer {
	request.Header.Set("X-User", user)
	a := answer{httptest.NewRecorder(), w}
	w.mux.ServeHTTP(a, request)
	return a
}

func (w *world) get(user, pattern string) answer {
	return w.send(user, httptest.NewRequest(http.MethodGet, w.path(pattern), nil))
}

func (w *world) post(user, pattern string, form url.Values) answer {
	request := httptest.NewRequest(http.MethodPost, w.path(pattern), strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	return w.send(user, request)
}

// expect wants each text in the page as it is read, or with "!" before it, not.
func (a answer) expect(status int, texts ...string) answer {
	a.w.t.Helper()
	read := strings.Join(strings.Fields(html.UnescapeString(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(a.Body.String(), " "))), " ")
	if a.Code != status {
		a.w.t.Errorf("the status is %d, want %d: %s", a.Code, status, read)
	}
	for _, text := range texts {
		if text, isUnwanted := strings.CutPrefix(text, "!"); strings.Contains(read, text) == isUnwanted {
			a.w.t.Errorf("wanted is %v for %q in: %s", !isUnwanted, text, read)
		}
	}
	return a
}

func (a answer) elements() (all []*html.Node) {
	for node := range must(html.Parse(strings.NewReader(a.Body.String()))).Descendants() {
		if node.Type == html.ElementNode {
			all = append(all, node)
		}
	}
	return all
}

func attribute(node *html.Node, name string) (string, bool) {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

// form gives what a browser would send of the form that posts to a pattern's address.
func (a answer) form(pattern string) url.Values {
	values := url.Values{}
	for _, form := range a.elements() {
		if action, _ := attribute(form, "action"); action != a.w.path(pattern) {
			continue
		}
		for node := range form.Descendants() {
			name, hasName := attribute(node, "name")
			value, _ := attribute(node, "value")
			kind, _ := attribute(node, "type")
			if _, isChecked := attribute(node, "checked"); !hasName || node.Data == "button" || kind == "checkbox" && !isChecked {
				continue
			}
			for child := range node.ChildNodes() {
				if _, isSelected := attribute(child, "selected"); node.Data == "textarea" {
					value = strings.ReplaceAll(child.Data, "\n", "\r\n")
				} else if isSelected || child == node.FirstChild {
					value, _ = attribute(child, "value")
				}
			}
			values.Add(name, value)
		}
	}
	if len(values) == 0 {
		a.w.t.Fatalf("the page has no form for %s", pattern)
	}
	return values
}

// crawl gives each page of the project that a user can reach by links, under its address.
func (w *world) crawl(user string) map[string]answer {
	seen := map[string]answer{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		address := queue[0]
		// The other paths are other packages' pages.
		if _, isSeen := seen[address]; isSeen || regexp.MustCompile(`/(connect|runners|members|export)$|/(file|import)\?`).MatchString(address) {
			continue
		}
		seen[address] = w.get(user, address).expect(http.StatusOK)
		for _, node := range seen[address].elements() {
			if href, _ := attribute(node, "href"); node.Data == "a" && strings.HasPrefix(href, "/") {
				queue = append(queue, href)
			}
		}
	}
	return seen
}
