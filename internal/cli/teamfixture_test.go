package cli

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/web/signin"
	"rote/internal/workspace"
)

// Every name in the furnished project holds mark, and the values of its variables hold hiddenValue.
const (
	mark        = "Zebra"
	hiddenValue = "hidden-value"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// serveTeam runs all of `rote serve` in this process.
func serveTeam(t *testing.T) *team {
	t.Setenv("ROTE_KEY", "a key for the table of roles")
	o, command := &options{home: t.TempDir()}, &cobra.Command{Use: "serve"}
	new(cobra.Command).AddCommand(command)
	e := must(o.engine(command))
	ctx, stop := context.WithCancel(context.Background())
	ready, ended := make(chan *team), make(chan error)
	go func() {
		ended <- o.serve(ctx, io.Discard, e, &serveFlags{listen: "127.0.0.1:0", logLevel: "error"}, func(started *team) { ready <- started })
	}()
	select {
	case err := <-ended:
		panic(err)
	case started := <-ready:
		t.Cleanup(func() {
			http.DefaultClient.CloseIdleConnections()
			stop()
			if err := <-ended; err != nil {
				t.Error(err)
			}
			e.close()
		})
		return started
	}
}

// visitor has an API key and a browser's session. The zero visitor but for its team is not signed in.
type visitor struct {
	*team
	auth.Caller
	email, key, session string
}

func (t *team) visitor(name string) visitor {
	const password = "correct horse battery"
	ctx, v := context.Background(), visitor{team: t, email: name + "@example.com"}
	v.UserID = must(t.accounts.AddUser(ctx, auth.Owner, auth.AddUserArgs{Email: v.email, Password: password})).ID
	v.key = must(t.accounts.CreateKey(ctx, v.Caller, auth.CreateKeyArgs{Name: name})).Secret
	v.session = must(t.accounts.SignIn(ctx, auth.SignInArgs{Email: v.email, Password: password})).Token
	return v
}

func (v visitor) ask(method, path, contentType, body string) (status int, answer string) {
	request := must(http.NewRequest(method, v.publicURL.String()+path, strings.NewReader(body)))
	request.Header.Set("Content-Type", contentType)
	request.Header.Set("Accept", "application/json, text/event-stream")
	if path == "/mcp" || strings.HasPrefix(path, "/api/") {
		request.Header.Set("Authorization", "Bearer "+v.key)
	} else {
		request.AddCookie(&http.Cookie{Name: signin.CookieName(v.publicURL.String()), Value: v.session})
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil {
		panic(err)
	}
	defer response.Body.Close()
	return response.StatusCode, response.Header.Get("Location") + string(must(io.ReadAll(response.Body)))
}

func (v visitor) tool(name, args string) string {
	_, answer := v.ask("POST", "/mcp", "application/json", `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "`+name+`", "arguments": `+args+`}}`)
	return answer
}

// furnished holds the ids of a project that has one of everything. $name stands for one in a text.
type furnished map[string]string

func (f furnished) fill(text string) string {
	return os.Expand(text, func(name string) string { return f[name] })
}

const (
	pressGo   = `{"type": "click", "target": {"locators": [{"kind": "text", "value": "Go"}]}}`
	testSteps = `[{"action": "` + mark + `", "commands": [` + pressGo + `]}]`
)

var firstID = regexp.MustCompile(`"structuredContent":.*?"(?:id|sessionId|commandId)":"([^"]+)"`)

// furnish has the founder make a project, and hold a live session in it with a runner of theirs.
func furnish(founder, guest visitor) furnished {
	ctx, f := context.Background(), furnished{"unique": store.NewID("u"), "guest": guest.UserID, "guestEmail": guest.email}
	add := func(name, tool, args string) {
		answer := founder.tool(tool, f.fill(args))
		if found := firstID.FindStringSubmatch(answer); found != nil {
			f[name] = found[1]
		} else if name != "" || strings.Contains(answer, `"isError":true`) {
			panic(answer)
		}
	}
	add("project", "create_project", `{"name": "Zebra $unique"}`)
	add("folder", "create_folder", `{"projectId": "$project", "name": "Zebra"}`)
	add("environment", "create_environment", `{"projectId": "$project", "name": "Zebra", "baseUrl": "http://localhost"}`)
	add("", "set_variable", `{"environmentId": "$environment", "key": "zebraSecret", "value": "secret-hidden-value", "secret": true}`)
	add("", "set_variable", `{"environmentId": "$environment", "key": "plain", "value": "plain-hidden-value"}`)
	add("action", "create_action", `{"projectId": "$project", "name": "Zebra", "commands": [`+pressGo+`]}`)
	add("test", "create_test", `{"projectId": "$project", "title": "Zebra", "tags": ["Zebra"], "steps": `+testSteps+`}`)
	for _, name := range []string{"run", "secondRun", "thirdRun"} {
		add(name, "create_run", `{"projectId": "$project", "environmentId": "$environment", "name": "Zebra"}`)
	}
	add("schedule", "set_schedule", `{"projectId": "$project", "environmentId": "$environment", "name": "Zebra", "cron": "@yearly"}`)
	must(founder.workspace.AddMember(ctx, founder.Caller, workspace.AddMemberArgs{ProjectRef: workspace.ProjectRef{ProjectID: f["project"]}, Email: guest.email, Role: workspace.Viewer}))

	f["execution"] = store.NewID("exe")
	f["file"] = must(founder.workspace.Upload(ctx, founder.Caller,
		workspace.UploadArgs{TestCaseID: f["test"], ExecutionID: f["execution"], Number: 1, Bytes: int64(len(mark)), Content: strings.NewReader(mark)})).Key
	finish := workspace.FinishArgs{JobArgs: workspace.JobArgs{TestCaseID: f["test"], RunID: f["run"]}}
	must(0, json.Unmarshal([]byte(f.fill(`{"executionId": "$execution", "status": "passed", "artifacts": [{"name": "log", "kind": "console", "key": "$file"}], "repairs": [{
		"part": "step", "step": 1, "command": 1, "oldLocator": {"locators": [{"kind": "text", "value": "Go"}]}, "newLocator": {"locators": [{"kind": "text", "value": "Zebra"}]}}]}`)), &finish.Execution))
	f["repair"] = must(founder.workspace.Finish(ctx, founder.Caller, finish)).Execution.Repairs[0].ID

	f["runner"] = store.NewID("rnr")
	must(founder.dispatch.Beat(ctx, founder.Caller, dispatch.BeatArgs{Runner: dispatch.Runner{ID: f["runner"], Name: mark, Slots: 1, Labels: []string{f["unique"]}}}))
	add("session", "open_browser_session", `{"projectId": "$project", "labels": ["$unique"], "timeoutSeconds": 0}`)
	lease := must(founder.dispatch.Take(ctx, founder.Caller, dispatch.TakeArgs{RunnerID: f["runner"], Ticket: "first"})).Lease
	f["lease"] = strings.Trim(string(must(json.Marshal(lease))), "{}")
	opened := make(chan dispatch.Next, 1)
	go func() {
		opened <- must(founder.dispatch.NextCommand(ctx, founder.Caller, dispatch.NextArgs{Lease: lease, Answer: &suite.Answer{Snapshot: mark}}))
	}()
	for f["command"] == "" && len(opened) == 0 {
		// The session takes no command until its runner has said that it is open.
		sent, _ := founder.dispatch.SendCommand(ctx, founder.Caller, dispatch.SendArgs{SessionRef: dispatch.SessionRef{SessionID: f["session"]}, Command: json.RawMessage(pressGo)})
		f["command"] = sent.CommandID
	}
	<-opened
	return f
}

// changes counts the entries of the project's audit log, which every change adds to.
func (t *team) changes(f furnished) int {
	return len(must(t.accounts.ListAudit(context.Background(), auth.Owner, auth.AuditArgs{ProjectID: f["project"], Limit: auth.MaxPage})).Entries)
}
