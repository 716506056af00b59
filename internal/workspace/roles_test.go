package workspace

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/suite"
)

const hidden = "correct horse battery"

// furnished is a project with one of everything.
type furnished struct {
	project
	folderID, executionID, repairID string
	test                            TestRef
	action                          ActionRef
	run, otherRun                   RunRef
	guest                           store.Account
}

func furnish() furnished {
	p := newProject()
	f := furnished{project: p, folderID: p.folder("Cart", ""), test: p.test("Pay", TestFields{}, click("Next")), action: p.action("Sign in", click("Go"))}
	f.run, f.otherRun, f.guest = p.run(), p.run(), account()
	f.executionID = store.NewID("exe")
	sent := must(p.Upload(ctx, Owner, UploadArgs{f.test.TestCaseID, f.executionID, 1, 3, strings.NewReader("png")}))
	p.finish(f.test, f.run, suite.Execution{ID: f.executionID, Status: suite.Passed, Artifacts: []suite.Artifact{{Name: "1.png", Kind: "screenshot", Key: sent.Key}}})
	f.repairID = p.propose(f.test, suite.Place{Step: 1, Command: 1}, "Next", "On")
	must(p.SetVariable(ctx, Owner, p.variable("password", hidden, true)))
	return f
}

type permission struct {
	method string
	// need is empty for what anyone may call who is signed in.
	need Role
	args any
}

// permissions are in an order in which all of them can succeed.
func (f furnished) permissions() []permission {
	page, attachment := ProjectPage{ProjectRef: f.ProjectRef}, AttachmentRef{f.test, f.action.ActionID}
	elsewhere := []suite.Environment{{Name: "Staging", BaseURL: "https://other.example"}}
	return []permission{
		{"CreateProject", "", CreateProjectArgs{"Beside " + f.ProjectID}},
		{"Import", "", ImportArgs{Bundle: Bundle{Project: "Imported beside " + f.ProjectID}}},
		{"ListProjects", "", Page{}},
		{"ListRepairs", "", ListRepairsArgs{}},

		{"GetProject", Viewer, f.ProjectRef},
		{"Resolve", Viewer, ResolveArgs{Project: f.ProjectID}},
		{"ListMembers", Viewer, page},
		{"ListFolders", Viewer, page},
		{"ListTags", Viewer, page},
		{"ListTests", Viewer, ListTestsArgs{ProjectRef: f.ProjectRef}},
		{"Select", Viewer, SelectArgs{ProjectID: f.ProjectID}},
		{"GetTest", Viewer, GetTestArgs{TestRef: f.test}},
		{"GetTestHistory", Viewer, HistoryArgs{TestRef: f.test}},
		{"QualityInput", Viewer, f.test},
		{"Draft", Viewer, DraftArgs{ProjectRef: f.ProjectRef, Macro: &macro.Macro{Steps: []macro.Step{click("Go")}}}},
		{"ListActions", Viewer, page},
		{"GetAction", Viewer, GetActionArgs{ActionRef: f.action}},
		{"ListEnvironments", Viewer, page},
		{"ListVariables", Viewer, ListVariablesArgs{EnvironmentRef: f.env}},
		{"ListRuns", Viewer, ListRunsArgs{ProjectRef: f.ProjectRef}},
		{"GetRun", Viewer, GetRunArgs{RunID: f.run.RunID}},
		{"GetExecution", Viewer, ExecutionRef{f.executionID}},
		{"OpenArtifact", Viewer, ArtifactRef{ExecutionID: f.executionID}},
		{"ListRepairs", Viewer, ListRepairsArgs{ProjectID: f.ProjectID}},
		{"Locate", Viewer, LocateArgs{ExecutionID: f.executionID}},
		{"GetOutline", Viewer, f.ProjectRef},
		{"RecentResults", Viewer, RecentResultsArgs{f.ProjectRef, []string{f.test.TestCaseID}}},
		{"GetActionHistory", Viewer, ActionHistoryArgs{ActionRef: f.action}},
		{"GetResult", Viewer, ResultRef{f.run, f.test.TestCaseID}},
		{"GetExecutedCase", Viewer, ExecutionRef{f.executionID}},
		{"ListCauses", Viewer, f.run},
		{"GetTrends", Viewer, TrendsArgs{ProjectRef: f.ProjectRef}},

		{"CreateFolder", Editor, CreateFolderArgs{ProjectRef: f.ProjectRef, Name: "New"}},
		{"UpdateFolder", Editor, UpdateFolderArgs{FolderRef: FolderRef{f.folderID}, Name: new("Basket")}},
		{"DeleteFolder", Editor, FolderRef{f.folderID}},
		{"CreateTest", Editor, CreateTestArgs{ProjectRef: f.ProjectRef, Title: "New"}},
		{"UpdateTest", Editor, UpdateTestArgs{TestRef: f.test, Title: new("Pay up")}},
		{"ArchiveTest", Editor, f.test},
		{"RestoreTest", Editor, f.test},
		{"CreateAction", Editor, CreateActionArgs{ProjectRef: f.ProjectRef, Name: "New", Commands: commands(click("Go"))}},
		{"UpdateAction", Editor, UpdateActionArgs{ActionRef: f.action, Name: new("Log in")}},
		{"AttachAction", Editor, AttachArgs{AttachmentRef: attachment}},
		{"DetachAction", Editor, DetachArgs{AttachmentRef: attachment}},
		{"DeleteAction", Editor, f.action},
		{"CreateEnvironment", Editor, CreateEnvironmentArgs{ProjectRef: f.ProjectRef, Name: "New", BaseURL: "http://localhost:3000"}},
		{"UpdateEnvironment", Editor, UpdateEnvironmentArgs{EnvironmentRef: f.env, BaseURL: new("https://SHOP.example:443/app/")}},
		{"SetVariable", Editor, f.variable("user", "ada", false)},
		{"DeleteVariable", Editor, VariableRef{f.env, "user"}},
		{"CreateRun", Editor, f.runArgs(SelectArgs{})},
		{"Job", Editor, f.jobArgs(f.test, f.run)},
		{"Upload", Editor, UploadArgs{TestCaseID: f.test.TestCaseID, ExecutionID: "next", Number: 1}},
		{"Finish", Editor, FinishArgs{JobArgs: f.jobArgs(f.test, f.run), Execution: suite.Execution{Status: suite.Failed}}},
		{"RecordResult", Editor, RecordResultArgs{RunRef: f.run, TestCaseID: f.test.TestCaseID, Status: suite.Blocked}},
		{"CloseRun", Editor, f.run},
		{"CancelRun", Editor, f.otherRun},
		{"ReviewRepair", Editor, ReviewArgs{f.repairID, true}},
		{"Export", Editor, f.ProjectRef},
		{"Import", Editor, ImportArgs{ProjectID: f.ProjectID, Bundle: Bundle{Folders: [][]string{{"Imported"}}}}},

		{"AddMember", Admin, AddMemberArgs{f.ProjectRef, f.guest.Email, Editor}},
		{"SetMember", Admin, SetMemberArgs{MemberRef{f.ProjectRef, f.guest.ID}, Viewer}},
		{"RemoveMember", Admin, MemberRef{f.ProjectRef, f.guest.ID}},
		{"CreateEnvironment", Admin, CreateEnvironmentArgs{f.ProjectRef, "Wide", "https://shop.example", []string{"https://id.example"}}},
		{"UpdateEnvironment", Admin, UpdateEnvironmentArgs{EnvironmentRef: f.env, BaseURL: new("http://shop.example")}},
		{"UpdateEnvironment", Admin, UpdateEnvironmentArgs{EnvironmentRef: f.env, BaseURL: new("https://shop.example:8443")}},
		{"Import", Admin, ImportArgs{ProjectID: f.ProjectID, Bundle: Bundle{Environments: elsewhere}}},
		{"UpdateEnvironment", Admin, UpdateEnvironmentArgs{EnvironmentRef: f.env, Origins: &[]string{"https://id.example"}}},
		{"SetVariable", Admin, f.variable("token", hidden, true)},
		{"SetVariable", Admin, SetVariableArgs{VariableRef: VariableRef{f.env, "password"}, Value: hidden}},
		{"DeleteVariable", Admin, VariableRef{f.env, "password"}},
	}
}

// invoke sends the arguments through JSON, as a remote caller's would come.
func (p permission) invoke(s *Service, caller Caller) (answer string, _ error) {
	args := reflect.New(reflect.TypeOf(p.args))
	done(json.Unmarshal(encode(p.args), args.Interface()))
	out := reflect.ValueOf(s).MethodByName(p.method).Call([]reflect.Value{reflect.ValueOf(ctx), reflect.ValueOf(caller), args.Elem()})
	err, _ := out[1].Interface().(error)
	return string(encode(out[0].Interface())), err
}

func TestEveryMethodHasAPermission(t *testing.T) {
	listed := map[string]bool{}
	for _, p := range (furnished{}).permissions() {
		listed[p.method] = true
	}
	for method := range reflect.TypeFor[*Service]().Methods() {
		if !listed[method.Name] {
			t.Errorf("%s has no row in permissions", method.Name)
		}
	}
}

func TestEachRoleMayDoItsPartAndNoMore(t *testing.T) {
	for role, may := range map[Role]string{Viewer: "viewer", Editor: "viewer editor", Admin: "viewer editor admin", "owner": "viewer editor admin", "server's admin": "viewer editor admin"} {
		f, caller := furnish(), Owner
		if role == "server's admin" {
			caller = Caller{UserID: account().ID, IsAdmin: true}
		} else if role != "owner" {
			caller = f.member(role)
		}
		for _, p := range f.permissions() {
			answer, err := p.invoke(f.Service, caller)
			if isAllowed := strings.Contains(may, string(p.need)); isAllowed && err != nil || !isAllowed && !fault.Is(err, fault.Forbidden) {
				t.Errorf("%s of %s by the %s: %v", p.method, encode(p.args), role, err)
			}
			if strings.Contains(answer, hidden) != (p.method == "Job" && err == nil) {
				t.Errorf("%s answers the %s with %s", p.method, role, answer)
			}
		}
	}
}

func TestAStrangerCannotTellAnIDFromOneThatDoesNotExist(t *testing.T) {
	f, stranger := furnish(), newProject().member(Admin)
	before := must(f.Export(ctx, Owner, f.ProjectRef))
	ids := regexp.MustCompile(`\b[a-z]{3}_[a-z2-7]{10}\b`)
	for _, p := range f.permissions() {
		refused(t, failure(p.invoke(f.Service, Caller{})), fault.Forbidden, "not signed in")
		answer, err := p.invoke(f.Service, stranger)
		if p.need == "" {
			if err != nil || strings.Contains(answer, `"`+f.ProjectID) {
				t.Errorf("%s answers %s, %v", p.method, answer, err)
			}
			continue
		}
		ghost := reflect.New(reflect.TypeOf(p.args))
		done(json.Unmarshal(ids.ReplaceAll(encode(p.args), []byte("xxx_aaaaaaaaaa")), ghost.Interface()))
		ghostAnswer, ghostErr := permission{method: p.method, args: ghost.Elem().Interface()}.invoke(f.Service, stranger)
		if !fault.Is(err, fault.NotFound) || !fault.Is(ghostErr, fault.NotFound) {
			t.Fatalf("%s: %v and %v", p.method, err, ghostErr)
		}
		equal(t, p.method, answer+ids.ReplaceAllString(err.Error(), "ID"), ghostAnswer+ids.ReplaceAllString(ghostErr.Error(), "ID"))
	}
	equal(t, "the project is untouched", same(before, must(f.Export(ctx, Owner, f.ProjectRef))), true)
	_, err := f.CreateProject(ctx, stranger, CreateProjectArgs{before.Project})
	equal(t, "a name that another's project has", err, nil)
}

// The owner may use both projects, and still cannot join them.
func TestIDsOfTwoProjectsNeverMeet(t *testing.T) {
	f, other := furnish(), furnish()
	job := func(environmentID, runID string) JobArgs { return JobArgs{f.test.TestCaseID, environmentID, runID} }
	passed := suite.Execution{Status: suite.Passed}
	for _, p := range []permission{
		{method: "CreateFolder", args: CreateFolderArgs{f.ProjectRef, "New", other.folderID}},
		{method: "UpdateFolder", args: UpdateFolderArgs{FolderRef: FolderRef{f.folderID}, ParentID: &other.folderID}},
		{method: "Resolve", args: ResolveArgs{Project: f.ProjectID, Folder: other.folderID}},
		{method: "Resolve", args: ResolveArgs{Project: f.ProjectID, Environment: other.env.EnvironmentID}},
		{method: "ListTests", args: ListTestsArgs{ProjectRef: f.ProjectRef, FolderID: other.folderID}},
		{method: "CreateTest", args: CreateTestArgs{f.ProjectRef, "New", nil, TestFields{FolderID: &other.folderID}}},
		{method: "CreateTest", args: CreateTestArgs{f.ProjectRef, "New", doing(call(other.action.ActionID)), TestFields{}}},
		{method: "UpdateTest", args: UpdateTestArgs{TestRef: f.test, TestFields: TestFields{FolderID: &other.folderID}}},
		{method: "UpdateTest", args: UpdateTestArgs{TestRef: f.test, TestFields: TestFields{Cleanups: &[]string{other.action.ActionID}}}},
		{method: "AttachAction", args: AttachArgs{AttachmentRef: AttachmentRef{f.test, other.action.ActionID}}},
		{method: "DetachAction", args: DetachArgs{AttachmentRef: AttachmentRef{f.test, other.action.ActionID}}},
		{method: "UpdateAction", args: UpdateActionArgs{ActionRef: f.action, Commands: commands(call(other.action.ActionID))}},
		{method: "CreateRun", args: f.runArgs(SelectArgs{TestCaseIDs: []string{other.test.TestCaseID}})},
		{method: "CreateRun", args: f.runArgs(SelectArgs{FolderID: other.folderID})},
		{method: "CreateRun", args: CreateRunArgs{"New", other.env.EnvironmentID, SelectArgs{ProjectID: f.ProjectID}}},
		{method: "RecordResult", args: RecordResultArgs{RunRef: f.run, TestCaseID: other.test.TestCaseID, Status: suite.Passed}},
		{method: "RecentResults", args: RecentResultsArgs{f.ProjectRef, []string{other.test.TestCaseID}}},
		{method: "GetResult", args: ResultRef{f.run, other.test.TestCaseID}},
		{method: "GetTrends", args: TrendsArgs{f.ProjectRef, other.env.EnvironmentID}},
		{method: "Job", args: job(other.env.EnvironmentID, "")},
		{method: "Job", args: job(other.env.EnvironmentID, f.run.RunID)},
		{method: "Job", args: job("", other.run.RunID)},
		{method: "Finish", args: FinishArgs{JobArgs: job(other.env.EnvironmentID, ""), Execution: passed}},
		{method: "Finish", args: FinishArgs{JobArgs: job("", other.run.RunID), Execution: passed}},
		{method: "Draft", args: DraftArgs{ProjectRef: f.ProjectRef, EnvironmentID: other.env.EnvironmentID, Macro: &macro.Macro{Steps: []macro.Step{click("Go")}}}},
		{method: "Import", args: ImportArgs{ProjectID: f.ProjectID, Archive: []string{other.test.TestCaseID}}},
		{method: "Import", args: ImportArgs{ProjectID: f.ProjectID, DeleteActions: []string{other.action.ActionID}}},
	} {
		if _, err := p.invoke(f.Service, Owner); !fault.Is(err, fault.NotFound) {
			t.Errorf("%s of %s: %v", p.method, encode(p.args), err)
		}
	}
}

func TestAProjectKeepsAnAdmin(t *testing.T) {
	ada, ben := Caller{UserID: account().ID}, Caller{UserID: account().ID}
	p := ProjectRef{must(shared.CreateProject(ctx, ada, CreateProjectArgs{"Ada's"})).ID}
	refused(t, failure(shared.CreateProject(ctx, ada, CreateProjectArgs{" ADA'S "})), fault.Conflict, p.ProjectID)
	refused(t, failure(shared.RemoveMember(ctx, ada, MemberRef{p, ada.UserID})), fault.Conflict, "no admin")
	refused(t, failure(shared.SetMember(ctx, ada, SetMemberArgs{MemberRef{p, ada.UserID}, Editor})), fault.Conflict, "no admin")
	refused(t, failure(shared.SetMember(ctx, ada, SetMemberArgs{MemberRef{p, ben.UserID}, "boss"})), fault.InvalidArgument, "viewer, editor or admin")
	refused(t, failure(shared.RemoveMember(ctx, Owner, MemberRef{p, ada.UserID})), fault.Conflict, "no admin")
	refused(t, failure(shared.SetMember(ctx, ada, SetMemberArgs{MemberRef{p, "usr_nobody"}, Admin})), fault.NotFound, "no account")
	refused(t, failure(shared.AddMember(ctx, ada, AddMemberArgs{p, "nobody@example.com", Admin})), fault.NotFound, "no account")
	gone := account()
	gone.Disabled = true
	keepAccount(gone)
	equal(t, "by email in any case", must(shared.AddMember(ctx, ada, AddMemberArgs{p, strings.ToUpper(gone.Email), Admin})).UserID, gone.ID)
	refused(t, failure(shared.RemoveMember(ctx, ada, MemberRef{p, ada.UserID})), fault.Conflict, "no admin")
	must(shared.SetMember(ctx, ada, SetMemberArgs{MemberRef{p, ben.UserID}, Admin}))
	equal(t, "the only project", must(shared.Resolve(ctx, ben, ResolveArgs{})).ProjectID, p.ProjectID)
	must(shared.RemoveMember(ctx, ben, MemberRef{p, ada.UserID}))
	refused(t, failure(shared.GetProject(ctx, ada, p)), fault.NotFound, "no project")
}
