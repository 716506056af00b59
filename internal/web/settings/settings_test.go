package settings

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"rote/internal/auth"
	"rote/internal/dispatch"
	"rote/internal/workspace"
)

func TestEmptyPagesSayWhatToDoNext(t *testing.T) {
	s := newEmptySite(t)
	s.project = must(s.Workspace.CreateProject(ctx, auth.Owner, workspace.CreateProjectArgs{Name: "Shop"})).ID
	for path, says := range map[string]string{
		"/runners": "export ROTE_SERVER=" + publicURL, keysPath: "Add an account", applicationsPath: "Go to the accounts", passwordPath: "Go to the accounts",
		accountsPath: "Add one for each colleague", auditPath + "?about=key": "widen it", "/projects/" + s.project + "/members": "Add a colleague",
	} {
		s.get(auth.Owner, path).shows(says)
	}
}

func TestAKeyIsShownOnceAndRevokedAtOnce(t *testing.T) {
	s := newSite(t)
	s.get(s.editor, keysPath).shows("No API keys yet").hides("Everyone's", accountsPath, auditPath)
	made := s.post(s.editor, keysPath, "name", markup).shows("cannot be shown again")
	secret := regexp.MustCompile(`export ROTE_API_KEY=(\S+?)<`).FindStringSubmatch(made.text())[1]
	if caller, err := s.Accounts.Bearer(ctx, secret, ""); err != nil || caller.UserID != s.editor.UserID || made.Header().Get("Cache-Control") != "no-store" {
		t.Errorf("the key is of %+v (%v), and came with %v", caller, err, made.Header())
	}
	s.get(s.editor, keysPath).shows(markup, secret[len(secret)-4:]).hides(secret)
	s.get(s.root, keysPath+"?of=everyone").shows(markup, "editor@example.com").hides(secret)
	s.get(s.root, auditPath).shows("Created an API key").hides(secret)
	s.get(s.viewer, keysPath+"?of=everyone").is(http.StatusForbidden).hides(markup)
	s.post(s.root, keysPath, "name", "theirs", "user", s.editor.UserID).is(http.StatusForbidden)
	s.post(auth.Owner, keysPath, "name", "for CI", "user", s.viewer.UserID).shows("acts as viewer@example.com")
	s.post(s.editor, keysPath, "_page", keysPath, "name", strings.Repeat("n", auth.MaxName+1)).is(http.StatusRequestEntityTooLarge, "New API key", "nnnnnnnn")

	revoke := keysPath + "/" + must(s.Accounts.ListKeys(ctx, s.editor, auth.ListKeysArgs{})).Keys[0].ID + "/revoke"
	s.post(s.viewer, revoke).is(http.StatusNotFound)
	s.post(s.editor, revoke).succeeds()
	if _, err := s.Accounts.Bearer(ctx, secret, ""); err == nil {
		t.Error("the key still works")
	}
}

func TestAnApplicationIsListedAndRevoked(t *testing.T) {
	s := newSite(t)
	s.get(s.editor, applicationsPath).shows("No application has access", "/connect")
	client := must(s.Accounts.Register(ctx, auth.RegisterArgs{Name: markup, RedirectURIs: []string{"https://agent.example/back"}}))
	approval := auth.ApproveArgs{ClientID: client.ID, RedirectURI: client.RedirectURIs[0], Resource: publicURL + "/mcp", Challenge: "challenge"}
	tokens := must(s.Accounts.Exchange(ctx, auth.Credentials{ClientID: client.ID}, must(s.Accounts.Approve(ctx, s.editor, approval)), approval))
	must(s.Accounts.Bearer(ctx, tokens.Access, approval.Resource))
	s.get(s.editor, applicationsPath).shows(markup, "Answered at agent.example").hides(tokens.Access, tokens.Refresh)
	s.get(s.root, accountsPath+"/"+s.editor.UserID).shows(markup)
	s.get(s.viewer, applicationsPath).shows().hides(markup)

	revoke := applicationsPath + "/" + must(s.Accounts.ListGrants(ctx, s.editor, auth.UserRef{})).Grants[0].ID + "/revoke"
	s.post(s.viewer, revoke).is(http.StatusNotFound)
	s.post(s.editor, revoke).succeeds()
	if _, err := s.Accounts.Bearer(ctx, tokens.Access, approval.Resource); err == nil {
		t.Error("its token still works")
	}
}

func TestAnAdminLooksAfterAnAccountAndItsUserAfterThePassword(t *testing.T) {
	s := newSite(t)
	signsIn := func(password string, want bool) {
		t.Helper()
		if _, err := s.Accounts.SignIn(ctx, auth.SignInArgs{Email: "ada@example.com", Password: password}); (err == nil) != want {
			t.Errorf("signing in with %q gives %v", password, err)
		}
	}
	s.post(s.root, accountsPath, "_page", accountsPath, "email", "ada@example.com", "password", "tiny").is(http.StatusBadRequest, `value="ada@example.com"`).hides("tiny")
	s.post(s.root, accountsPath, "email", "ada@example.com", "password", password).succeeds()
	ada := auth.Caller{UserID: must(s.Accounts.EnableUser(ctx, s.root, auth.UserRef{User: "ada@example.com"})).ID}
	page := accountsPath + "/" + ada.UserID

	s.get(s.admin, accountsPath).is(http.StatusForbidden).hides("ada@")
	s.get(s.admin, page).is(http.StatusForbidden).hides("ada@")
	for _, act := range []string{accountsPath, page + "/admin", page + "/disable", page + "/enable", page + "/password"} {
		s.post(s.admin, act, "email", "eve@example.com", "admin", "on", "password", "taken over").is(http.StatusForbidden)
	}
	s.post(ada, page+"/password", "password", "without the old one").is(http.StatusBadRequest, "current password is wrong")
	s.post(ada, passwordPath, "current", password, "password", "a new password", "again", "a typo").is(http.StatusBadRequest, "differ")
	s.post(ada, passwordPath, "current", password, "password", " a new password", "again", " a new password").succeeds()
	signsIn(" a new password", true)

	s.post(s.root, page+"/password", "password", "a third password").succeeds()
	s.post(s.root, page+"/disable").succeeds()
	signsIn("a third password", false)
	s.get(s.root, page).shows("Enable account", "Make admin")
	s.post(s.root, accountsPath+"/"+s.root.UserID+"/admin").is(http.StatusConflict, "no admin")
	s.post(s.root, page+"/enable").succeeds()
	s.post(s.root, page+"/admin", "admin", "on").succeeds()
	signsIn("a third password", true)
	s.get(s.root, page).shows("Disable account", "Remove admin rights").hides("argon2")
	s.get(s.root, auditPath+"?about=login").shows("Someone", "Failed to sign in", "Signed in").hides("The machine's user")
	s.get(s.root, accountsPath+"/usr_absent").is(http.StatusNotFound)
}

func TestOnlyAProjectsAdminChangesItsMembers(t *testing.T) {
	s := newSite(t)
	page := "/projects/" + s.project + "/members"
	s.get(s.stranger, page).is(http.StatusNotFound).hides("Shop", "editor@")
	s.get(s.editor, page).shows("admin@example.com", "viewer@example.com", "ask one of the admins").hides("Add member", "Remove")
	for _, act := range []string{page, page + "/" + s.editor.UserID, page + "/" + s.viewer.UserID + "/remove"} {
		s.post(s.editor, act, "email", "stranger@example.com", "role", "admin").is(http.StatusForbidden)
	}
	s.post(s.admin, page, "_page", page, "email", "nobody@example.com", "role", "viewer").is(http.StatusNotFound, `value="nobody@example.com"`)
	s.post(s.admin, page+"/"+s.admin.UserID+"/remove").is(http.StatusConflict, "no admin")
	s.post(s.admin, page, "email", "stranger@example.com", "role", "viewer").succeeds()
	s.post(s.admin, page+"/"+s.editor.UserID, "role", "admin").succeeds()
	s.post(s.admin, page+"/"+s.viewer.UserID+"/remove").succeeds()
	if left := s.post(s.admin, page+"/"+s.admin.UserID+"/remove", "_page", page); left.Header().Get("Location") != "/" {
		t.Errorf("one who has left is sent to %q", left.Header().Get("Location"))
	}
	members := must(s.Workspace.ListMembers(ctx, s.root, workspace.ProjectPage{ProjectRef: s.ref()})).Members
	if got := fmt.Sprint(members); got != "[{usr_editor admin editor@example.com false} {usr_stranger viewer stranger@example.com false}]" {
		t.Errorf("the members are %s", got)
	}
}

func TestTheAuditLogIsPagedAndKeepsToItsReader(t *testing.T) {
	s := newSite(t)
	must(s.Workspace.CreateProject(ctx, s.stranger, workspace.CreateProjectArgs{Name: "Hidden plans"}))
	s.editor.Via = fmt.Sprintf("API key %q (key_0123456789)", markup)
	for n := range 55 {
		must(s.Workspace.CreateFolder(ctx, s.editor, workspace.CreateFolderArgs{ProjectRef: s.ref(), Name: fmt.Sprintf("Folder %02d", n)}))
	}
	own := auditPath + "?project=" + s.project
	first := s.get(s.admin, own).shows("Created a folder", "Folder 54", "Folder 05", "editor@example.com")
	first.hides("Folder 04", "Hidden plans", "stranger@")
	next := regexp.MustCompile(`rel="next" href="([^"]+)"`).FindStringSubmatch(first.text())[1]
	s.get(s.admin, next).shows("Folder 04", "Gave a role", "viewer@example.com as viewer").hides("Folder 05", "Hidden plans", `rel="next"`)
	s.get(s.root, auditPath+"?about=project&user="+s.stranger.UserID).shows("Created a project").hides("Folder 54", `<div class="hint">Shop`)
	s.get(s.admin, auditPath).is(http.StatusForbidden)
	s.get(s.editor, own).is(http.StatusForbidden)
	s.get(s.stranger, own).is(http.StatusNotFound)
	s.get(s.root, auditPath+"?cursor=odd").is(http.StatusBadRequest)

	for action, want := range map[string]string{
		"action.delete": "Deleted an action", "run.cancel": "Cancelled a run", "variable.set": "Set a variable", "repair.review": "Reviewed a repair", "login.end": "Signed out",
	} {
		if got := deed(action); got != want {
			t.Errorf("%s is %q, want %q", action, got, want)
		}
	}
}

func TestRunnersAndSessionsShowToTheirProjectAlone(t *testing.T) {
	s := newSite(t)
	must(s.Workspace.CreateEnvironment(ctx, s.admin, workspace.CreateEnvironmentArgs{ProjectRef: s.ref(), Name: "Staging", BaseURL: "https://shop.example"}))
	must(s.Dispatch.Beat(ctx, s.editor, dispatch.BeatArgs{Runner: dispatch.Runner{ID: "rnr_0123456789", Name: markup, Slots: 3, Labels: []string{"linux"}}}))
	s.get(s.viewer, "/runners").shows(markup, "linux", "idle", "0 of 3 slots", "editor@example.com", "None is open")

	session := must(s.Dispatch.OpenSession(ctx, s.editor, dispatch.OpenArgs{ProjectID: s.project, Patience: dispatch.Patience{TimeoutSeconds: 0.001}})).SessionID
	must(s.Dispatch.Take(ctx, s.editor, dispatch.TakeArgs{RunnerID: "rnr_0123456789", Ticket: "tkt_0123456789"}))
	closing := "/runners/sessions/" + session + "/close"
	s.get(s.editor, "/runners").shows("in a session", "Shop", closing)
	s.get(s.viewer, "/runners").shows(session).hides(closing)
	s.get(s.stranger, "/runners").shows("No runner is connected").hides(markup, session, "Shop")
	s.post(s.stranger, closing).is(http.StatusNotFound).hides("open_browser_session")
	s.post(s.viewer, closing).is(http.StatusForbidden)
	s.post(s.admin, closing).succeeds()
	s.get(s.editor, "/runners").shows("None is open")
}

func TestConnectGivesEachClientThisServersAddress(t *testing.T) {
	s := newSite(t)
	s.get(s.viewer, "/connect").shows("rote-team "+publicURL+"/mcp", `"ROTE_SERVER": "`+publicURL+`"`, "rote runner").hides("rote setup")
	s.get(s.viewer, "/connect?client=codex").shows("--url "+publicURL+"/mcp", "[mcp_servers.rote]")
	s.get(auth.Owner, "/connect?client=cursor").shows("rote setup cursor --tools all")
	s.get(s.viewer, "/connect?client=%3Cimg+src%3Dx").is(http.StatusBadRequest, "claude-code")
}
