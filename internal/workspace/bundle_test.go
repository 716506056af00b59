package workspace

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/suite"
)

func outcomes(imported Imported) []string {
	return each(imported.Changes, func(c Change) string { return c.Name + ":" + c.Outcome })
}

func TestAProjectGoesToAnotherWithoutLoss(t *testing.T) {
	p, copied := newProject(), newProject()
	p.folder("Empty", "")
	p.action("Z", click("Go"))
	p.action("A", call("Z"))
	p.test("Twin", TestFields{FolderID: new(p.folder("Cart", p.folder("Shop", ""))), Tags: &[]string{"smoke"}, Cleanups: &[]string{"A"}}, call("Z"))
	must(p.ArchiveTest(ctx, Owner, p.test("Old", TestFields{Description: new("<b>")})))
	must(p.SetVariable(ctx, Owner, p.variable("user", "ada", false)))
	must(p.SetVariable(ctx, Owner, p.variable("password", hidden, true)))
	bundle := must(p.Export(ctx, Owner, p.ProjectRef))

	must(p.Import(ctx, Owner, ImportArgs{ProjectID: copied.ProjectID, Bundle: bundle, DryRun: true}))
	equal(t, "after a dry run", copied.titles(ListTestsArgs{}), "[]")
	must(p.Import(ctx, copied.member(Editor), ImportArgs{ProjectID: copied.ProjectID, Bundle: bundle}))
	ids := regexp.MustCompile(`"(id|project)":"[^"]*"`)
	equal(t, "the copy", ids.ReplaceAllString(string(encode(must(p.Export(ctx, Owner, copied.ProjectRef)))), ""), ids.ReplaceAllString(string(encode(bundle)), ""))
	equal(t, "its variables", must(p.ListVariables(ctx, Owner, ListVariablesArgs{EnvironmentRef: copied.env})).Variables, "[{password true true} {user false false}]")
	for _, projectID := range []string{p.ProjectID, copied.ProjectID} {
		equal(t, "again", outcomes(must(p.Import(ctx, Owner, ImportArgs{ProjectID: projectID, Bundle: bundle}))),
			"[A:unchanged Z:unchanged Staging:unchanged Twin:unchanged Old:unchanged]")
	}
	equal(t, "the secret is kept", p.job(TestRef{bundle.Tests[0].ID}, RunRef{}).Environment.Variables[0].Value, hidden)
}

func TestAnImportIsWholeOrNothing(t *testing.T) {
	p := newProject()
	p.action("Sign in", click("Go"))
	spare := p.action("Spare", click("Go"))
	test, left := p.test("A", TestFields{}, call("Spare")), p.test("Left out", TestFields{}, call("Sign in"))
	gone := p.test("Z", TestFields{FolderID: new(p.folder("Gone", ""))})
	b := must(p.Export(ctx, Owner, p.ProjectRef))
	b.Actions, b.Tests = b.Actions[:1], b.Tests[:1]
	b.Actions[0].Name, b.Tests[0].Steps = "Log in", []suite.Step{{Action: "Do", Commands: []macro.Step{call("Log in")}}}
	args := ImportArgs{ProjectID: p.ProjectID, Bundle: b, Archive: []string{gone.TestCaseID}, DeleteActions: []string{spare.ActionID}, DeleteFolders: b.Folders}

	must(p.UpdateTest(ctx, Owner, UpdateTestArgs{TestRef: test, Title: new("Edited")}))
	before := must(p.Export(ctx, Owner, p.ProjectRef))
	refused(t, failure(p.Import(ctx, Owner, args)), fault.Conflict, "is at version 2, not 1")
	equal(t, "unchanged", same(before, must(p.Export(ctx, Owner, p.ProjectRef))), true)

	anew := args
	anew.ProjectID, anew.Project = "", "Anew"
	refused(t, failure(p.Import(ctx, Owner, anew)), fault.NotFound, gone.TestCaseID)
	refused(t, failure(p.Resolve(ctx, Owner, ResolveArgs{Project: "Anew"})), fault.NotFound, "no project")

	args.Tests[0].Version = 2
	equal(t, "changes", outcomes(must(p.Import(ctx, Owner, args))), "[Log in:updated Staging:unchanged A:updated Z:archived Spare:deleted Gone:deleted]")
	equal(t, "the call in a test that was left out", p.get(left).Steps[0].Commands[0].Value, "Log in")
}

func TestAMacroBecomesSteps(t *testing.T) {
	p := newProject()
	must(p.SetVariable(ctx, Owner, p.variable("user", "ada", false)))
	field := func(label, value string) string {
		return `{"type": "type", "target": {"locators": [{"kind": "label", "value": "` + label + `"}]}, "value": "` + value + `"}`
	}
	m := must(macro.Parse([]byte(`{"startUrl": "https://shop.example/login?next=1", "vars": {"user": "ben", "plan": "Team", "pwd": "in vars"}, "steps": [` + strings.Join([]string{
		field("User", "{{user}}"), field("Password", "typed out"), field("Old", "{{pwd}}"), field("Key", "{{secret.key}}"), `{"type": "assert", "value": "urlContains:/home"}`,
		`{"type": "if", "value": "{{plan}} == {{column}}"}`, `{"type": "navigate", "value": "https://other.example/"}`, `{"type": "endIf"}`,
		`{"type": "comment", "value": "Leave"}`, `{"type": "navigate", "value": "https://shop.example"}`,
	}, ",") + `]}`)))
	d := must(p.Draft(ctx, Owner, DraftArgs{ProjectRef: p.ProjectRef, Macro: m}))
	equal(t, "values", each(d.Steps, func(s suite.Step) []string { return each(s.Commands, func(c macro.Step) string { return c.Value }) }),
		"[[Team /login?next=1 {{user}} {{password}} {{pwd}} {{key}} urlContains:/home] [{{plan}} == {{column}} https://other.example/ ] [Leave /]]")
	equal(t, "needs", []any{d.Secrets, d.Variables}, "[[password key pwd] [user column]]")
	equal(t, "sentences", []bool{strings.Contains(d.Steps[0].Expected, "/home"), d.Steps[2].Action == "Leave"}, "[true true]")
	equal(t, "warnings", regexp.MustCompile(`other.example.*value for password, key, pwd, column with`).MatchString(strings.Join(d.Warnings, " ")), true)
	must(p.CreateTest(ctx, Owner, CreateTestArgs{ProjectRef: p.ProjectRef, Title: "T", Steps: encode(d.Steps)}))

	for address, want := range map[string]string{
		"https://shop.example/app/a:b?c": "./a:b?c", "https://shop.example:443/app/": "./", "https://shop.example/apple": "/apple", "https://shop.example?q=/": "/?q=/",
		"https://shop.example//other.example": "", "https://shop.example.org/app/": "", "http://shop.example/app/": "",
	} {
		equal(t, address, relativeTo("https://shop.example/app/", address), cmp.Or(want, address))
	}
}
