package workspace

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
)

func TestEachChangeIsAVersionAndAStaleOneIsRefused(t *testing.T) {
	p := newProject()
	test := p.test("Pay", TestFields{Tags: &[]string{"smoke", " Smoke ", "cart"}})
	update := func(args UpdateTestArgs) (TestInfo, error) {
		args.TestRef = test
		return p.UpdateTest(ctx, Owner, args)
	}
	equal(t, "manual", must(update(UpdateTestArgs{Title: new("Pay")})).Automated, false)
	equal(t, "automated", must(update(UpdateTestArgs{Version: 1, Step: 1, Commands: commands(click("Next"))})).Automated, true)
	refused(t, failure(update(UpdateTestArgs{Version: 1, Title: new("Lost")})), fault.Conflict, "is at version 2, not 1")
	refused(t, failure(update(UpdateTestArgs{Step: 2, Commands: commands()})), fault.InvalidArgument, "")
	refused(t, failure(update(UpdateTestArgs{Step: 1, Commands: commands(click("Go"), macro.Step{Type: "clik"})})), fault.InvalidArgument, "step 1, command 2")

	var rivals sync.WaitGroup
	var winners atomic.Int32
	for i := range 4 {
		rivals.Go(func() {
			if _, err := update(UpdateTestArgs{Version: 2, Title: new(fmt.Sprint("Pay ", i))}); err == nil {
				winners.Add(1)
			}
		})
	}
	rivals.Wait()
	equal(t, "rivals that were saved", winners.Load(), 1)

	history := must(p.GetTestHistory(ctx, Owner, HistoryArgs{TestRef: test}))
	equal(t, "history", each(history.Versions, func(v store.Version) string { return v.Change }), "[changed title changed step 1 created]")
	first := must(p.GetTest(ctx, Owner, GetTestArgs{test, 1}))
	equal(t, "version 1", []any{first.Title, first.Tags, first.Steps[0].Commands, first.LatestVersion}, "[Pay [smoke cart] [] 3]")
	refused(t, failure(p.GetTest(ctx, Owner, GetTestArgs{test, 4})), fault.NotFound, "its latest is 3")
}

func TestSearchTextIsTextInAnyCase(t *testing.T) {
	p := newProject()
	for _, title := range []string{"100% off", "1000 off", "a_b", "axb", `C:\temp!`, "Größe ändern", "ΟΔΟΣ", "İzmir", "It's [x]*?"} {
		p.test(title, TestFields{})
	}
	p.test("Described", TestFields{Description: new("Two\n  lines"), Tags: &[]string{"Éclair"}})
	for text, want := range map[string]string{
		"0%": "[100% off]", "_": "[a_b]", `\`: `[C:\temp!]`, "!": `[C:\temp!]`, "'s [x]*?": "[It's [x]*?]", "GRÖSSE A\u0308": "[Größe ändern]",
		"οδος": "[ΟΔΟΣ]", "izmir": "[İzmir]", "two lines": "[Described]", "éCL": "[Described]", "described two": "[]", "' OR 1=1 --": "[]",
	} {
		equal(t, text, p.titles(ListTestsArgs{Text: text}), want)
	}
	equal(t, "a step's sentence", len(p.titles(ListTestsArgs{Text: "do IT"})), 10)
	equal(t, "a tag", p.titles(ListTestsArgs{Tag: "éCLAIR"}), "[Described]")
	equal(t, "automated", p.titles(ListTestsArgs{Automated: new(true)}), "[]")
}

func TestPagesMissAndRepeatNothingWhileTestsComeAndGo(t *testing.T) {
	p := newProject()
	var want []string
	for _, title := range []string{"b", "B", "b", "c", "é"} {
		want = append(want, p.test(title, TestFields{}).TestCaseID)
	}
	seen, args := map[string]int{}, ListTestsArgs{ProjectRef: p.ProjectRef, Page: Page{Limit: 2}}
	for pages := 1; ; pages++ {
		page := must(p.ListTests(ctx, Owner, args))
		for _, test := range page.Tests {
			seen[test.ID]++
		}
		if args.Cursor = page.NextCursor; args.Cursor == "" {
			equal(t, "pages", pages, 3)
			break
		}
		refused(t, failure(p.ListTags(ctx, Owner, ProjectPage{p.ProjectRef, args.Page})), fault.InvalidArgument, "not a nextCursor of this list")
		p.test("a", TestFields{})
		must(p.ArchiveTest(ctx, Owner, TestRef{page.Tests[1].ID}))
	}
	equal(t, "times seen", each(want, func(id string) int { return seen[id] }), "[1 1 1 1 1]")
	equal(t, "archived", p.titles(ListTestsArgs{Archived: true})[1], "c")
}

// walk gives a list's rows, asked for one at a time.
func walk[T any](list func(Page) ([]T, More)) (rows []T) {
	for page := (Page{Limit: 1}); len(rows) < 10; {
		some, more := list(page)
		if rows, page.Cursor = append(rows, some...), more.NextCursor; page.Cursor == "" {
			break
		}
	}
	return rows
}

func TestEveryListPages(t *testing.T) {
	p, user := newProject(), Caller{UserID: "pager"}
	var run RunRef
	var test TestRef
	for _, name := range []string{"Ä", "b", "C"} {
		must(p.CreateProject(ctx, user, CreateProjectArgs{name}))
		must(p.SetMember(ctx, Owner, SetMemberArgs{MemberRef{p.ProjectRef, name}, Viewer}))
		must(p.SetVariable(ctx, Owner, p.variable(name, "", false)))
		must(p.CreateEnvironment(ctx, Owner, CreateEnvironmentArgs{ProjectRef: p.ProjectRef, Name: name, BaseURL: "http://localhost"}))
		p.folder(name, "")
		p.action(name, click(name))
		test = p.test(name, TestFields{Tags: &[]string{name}}, click(name))
		p.propose(test, inStep(1), name, "Other")
		run = p.run()
	}
	must(p.AttachAction(ctx, Owner, AttachArgs{AttachmentRef: AttachmentRef{test, "b"}}))
	for name, list := range map[string]func(Page) any{
		"projects":     func(page Page) any { return must(p.ListProjects(ctx, user, page)) },
		"members":      func(page Page) any { return must(p.ListMembers(ctx, Owner, ProjectPage{p.ProjectRef, page})) },
		"folders":      func(page Page) any { return must(p.ListFolders(ctx, Owner, ProjectPage{p.ProjectRef, page})) },
		"tags":         func(page Page) any { return must(p.ListTags(ctx, Owner, ProjectPage{p.ProjectRef, page})) },
		"actions":      func(page Page) any { return must(p.ListActions(ctx, Owner, ProjectPage{p.ProjectRef, page})) },
		"environments": func(page Page) any { return must(p.ListEnvironments(ctx, Owner, ProjectPage{p.ProjectRef, page})) },
		"variables":    func(page Page) any { return must(p.ListVariables(ctx, Owner, ListVariablesArgs{p.env, page})) },
		"runs":         func(page Page) any { return must(p.ListRuns(ctx, Owner, ListRunsArgs{p.ProjectRef, "", page})) },
		"results":      func(page Page) any { return must(p.GetRun(ctx, Owner, GetRunArgs{run.RunID, "", page})) },
		"repairs":      func(page Page) any { return must(p.ListRepairs(ctx, Owner, ListRepairsArgs{p.ProjectID, "", page})) },
		"versions":     func(page Page) any { return must(p.GetTestHistory(ctx, Owner, HistoryArgs{test, page})) },
	} {
		rows := func(page Page) (rows []any, _ More) {
			var answer map[string]any
			done(json.Unmarshal(encode(list(page)), &answer))
			cursor, _ := answer["nextCursor"].(string)
			return answer[name].([]any), More{cursor}
		}
		whole, _ := rows(Page{})
		equal(t, name+" are several", len(whole) > 1, true)
		equal(t, name, walk(rows), whole)
	}
}

func TestFoldersStayATree(t *testing.T) {
	p := newProject()
	chain := []string{p.folder("Shop", "")}
	for len(chain) < MaxFolderDepth {
		chain = append(chain, p.folder("In", chain[len(chain)-1]))
	}
	move := func(id, parentID string) error {
		return failure(p.UpdateFolder(ctx, Owner, UpdateFolderArgs{FolderRef: FolderRef{id}, ParentID: &parentID}))
	}
	refused(t, failure(p.CreateFolder(ctx, Owner, CreateFolderArgs{p.ProjectRef, "Deep", chain[9]})), fault.LimitExceeded, "10 deep")
	refused(t, move(chain[0], p.folder("Other", "")), fault.LimitExceeded, "10 deep")
	refused(t, move(chain[0], chain[0]), fault.InvalidArgument, "into itself")
	refused(t, move(chain[0], chain[3]), fault.InvalidArgument, "into itself")
	refused(t, move(chain[2], chain[0]), fault.Conflict, `"Shop/In" already`)

	test := p.test("Deepest", TestFields{FolderID: &chain[9]})
	equal(t, "in a subfolder", p.titles(ListTestsArgs{FolderID: chain[0]}), "[Deepest]")
	equal(t, "by path", must(p.Resolve(ctx, Owner, ResolveArgs{Project: p.ProjectID, Folder: "shop/in"})).FolderID, chain[1])
	refused(t, failure(p.DeleteFolder(ctx, Owner, FolderRef{chain[8]})), fault.Conflict, "subfolders: 1")
	refused(t, failure(p.DeleteFolder(ctx, Owner, FolderRef{chain[9]})), fault.Conflict, "tests: 1")
	must(p.ArchiveTest(ctx, Owner, test))
	must(p.DeleteFolder(ctx, Owner, FolderRef{chain[9]}))
	equal(t, "the restored test's folder", must(p.RestoreTest(ctx, Owner, test)).FolderID, chain[8])
}

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	p := newProject()
	before, long := must(p.Export(ctx, Owner, p.ProjectRef)), func(limit int) string { return strings.Repeat("é", limit+1) }
	test := func(title string, fields TestFields) error {
		return failure(p.CreateTest(ctx, Owner, CreateTestArgs{p.ProjectRef, title, nil, fields}))
	}
	environment := func(baseURL string, origins ...string) error {
		return failure(p.CreateEnvironment(ctx, Owner, CreateEnvironmentArgs{p.ProjectRef, "New", baseURL, origins}))
	}
	variable := func(key, value string) error { return failure(p.SetVariable(ctx, Owner, p.variable(key, value, true))) }
	list := func(args ListTestsArgs) error {
		args.ProjectRef = p.ProjectRef
		return failure(p.ListTests(ctx, Owner, args))
	}
	for _, err := range []error{
		test(long(MaxName), TestFields{}), test("T", TestFields{Description: new(long(MaxDescription))}), test("T", TestFields{Priority: new(long(MaxTag))}),
		test("T", TestFields{Tags: new(make([]string, MaxTags+1))}), test("T", TestFields{Tags: &[]string{long(MaxTag)}}),
		environment(long(MaxURL)), environment("http://localhost", make([]string, 51)...),
		variable(long(MaxKey), "v"), variable("key", long(MaxValueBytes/2)), list(ListTestsArgs{Text: long(MaxName)}),
	} {
		refused(t, err, fault.LimitExceeded, "")
	}
	for _, err := range []error{
		test(" ", TestFields{}), test("two\nlines", TestFields{}), test("\xff", TestFields{}), test("T", TestFields{Description: new("\x00")}),
		environment("shop.example"), environment("file:///etc"), environment("ws://shop.example"), environment("https://*.example.org"),
		environment("https://ada:pw@shop.example"), environment("https://shop.example/{{x}}"), environment("http://localhost", "https://*.com"),
		variable("{{key}}", "v"), variable("secret.b", "v"), variable("$row", "v"), variable("key", " "),
		list(ListTestsArgs{Page: Page{Limit: MaxPage + 1}}), list(ListTestsArgs{Page: Page{Cursor: "e30"}}),
		failure(p.CreateAction(ctx, Owner, CreateActionArgs{ProjectRef: p.ProjectRef, Name: "Empty"})),
	} {
		refused(t, err, fault.InvalidArgument, "")
	}
	equal(t, "unchanged", same(before, must(p.Export(ctx, Owner, p.ProjectRef))), true)
}
