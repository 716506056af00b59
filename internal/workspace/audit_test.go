package workspace

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/suite"
)

func keepAccount(a store.Account) {
	done(must(shared.open(ctx)).Write(ctx, func(tx *store.Tx) error {
		tx.SetUser(a)
		return nil
	}))
}

func account() store.Account {
	id := store.NewID("usr")
	a := store.Account{ID: id, Email: "x" + id + "@example.com"}
	keepAccount(a)
	return a
}

// logged gives a user's entries from the oldest.
func logged(userID string) []auth.AuditEntry {
	entries := must(auth.New(shared.open).ListAudit(ctx, Owner, auth.AuditArgs{UserID: userID, Limit: auth.MaxPage})).Entries
	slices.Reverse(entries)
	return entries
}

func TestEveryChangeIsLoggedAndNoReadIs(t *testing.T) {
	// An upload counts only through the Finish that names it.
	reads := regexp.MustCompile(`^(Get|List|Locate|Recent|Open|Resolve|Select|QualityInput|Draft|Export|Upload)`)
	f := furnish()
	caller := f.member(Admin)
	caller.Via = "a test"
	for _, p := range f.permissions() {
		before := len(logged(caller.UserID))
		must(p.invoke(f.Service, caller))
		added := logged(caller.UserID)[before:]
		if (len(added) == 0) != reads.MatchString(p.method) {
			t.Errorf("%s has added %v", p.method, added)
		}
		for _, e := range added {
			if e.Via != "a test" || e.SubjectID == "" || e.Action == "" || (e.ProjectID == f.ProjectID) != (p.need != "") || strings.Contains(string(encode(e)), hidden) {
				t.Errorf("%s has added %+v", p.method, e)
			}
		}
	}
}

func TestTheLogSaysWhatChangedAndHoldsNoValue(t *testing.T) {
	p := newProject()
	test, admin := p.test("Pay", TestFields{}, click("Next")), p.member(Admin)
	job := p.jobArgs(test, RunRef{})
	must(p.SetVariable(ctx, admin, p.variable("user", "plain value", false)))
	must(p.Job(ctx, admin, job))
	must(p.SetVariable(ctx, admin, p.variable("password", hidden, true)))
	must(p.Job(ctx, admin, job))
	refused(t, failure(p.Job(ctx, admin, JobArgs{TestCaseID: test.TestCaseID, EnvironmentID: "env_none"})), fault.NotFound, "env_none")
	refused(t, failure(p.CreateFolder(ctx, admin, CreateFolderArgs{ProjectRef: p.ProjectRef})), fault.InvalidArgument, "empty")
	moved := ImportArgs{ProjectID: p.ProjectID, DryRun: true, Bundle: Bundle{Environments: []suite.Environment{{Name: "Staging", BaseURL: "https://other.example/?token=t"}}}}
	must(p.Import(ctx, admin, moved))
	moved.DryRun, moved.Archive = false, []string{test.TestCaseID}
	must(p.Import(ctx, admin, moved))
	equal(t, "the log", strings.Join(each(logged(admin.UserID), func(e auth.AuditEntry) string { return e.Action + " " + e.Detail }), "\n"), `variable.set user
variable.set password, as a secret
secret.release of Staging, for "Pay": password
environment.update Staging, at https://other.example
test.archive Pay
project.import `)
}

func TestOnlyAdminsReadAProjectsLog(t *testing.T) {
	p, accounts := newProject(), auth.New(shared.open)
	admin, args := p.member(Admin), auth.AuditArgs{ProjectID: p.ProjectID}
	refused(t, failure(accounts.ListAudit(ctx, p.member(Editor), args)), fault.Forbidden, "role admin")
	refused(t, failure(accounts.ListAudit(ctx, newProject().member(Admin), args)), fault.NotFound, "no project")
	refused(t, failure(accounts.ListAudit(ctx, admin, auth.AuditArgs{})), fault.Forbidden, "admin of the server")
	refused(t, failure(accounts.ListAudit(ctx, Caller{}, args)), fault.Forbidden, "not signed in")
	var actions []string
	for args.Limit = 3; ; {
		page := must(accounts.ListAudit(ctx, admin, args))
		actions = append(actions, each(page.Entries, func(e auth.AuditEntry) string { return e.Action })...)
		if args.Cursor = page.NextCursor; args.Cursor == "" {
			break
		}
	}
	equal(t, "from the newest", actions, "[member.set member.set environment.create project.create]")
}

// What would get past the audit log is a second way to a writing transaction, or to the vault's key.
func TestThereIsOneWayToWriteAndOneToASecret(t *testing.T) {
	var source string
	for _, name := range must(filepath.Glob("*.go")) {
		if !strings.HasSuffix(name, "_test.go") {
			source += string(must(os.ReadFile(name)))
		}
	}
	for _, way := range []string{`Store\)\.Write\b`, `s\.open\(`, `vault\.Open\(`} {
		equal(t, "uses of "+way, len(regexp.MustCompile(way).FindAllString(source, -1)), 1)
	}
}
