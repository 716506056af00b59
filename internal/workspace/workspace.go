// Package workspace keeps projects of tests, and decides who may do what with them.
//
// Each method of Service takes the caller and one struct of arguments, and all that goes in or out can travel as JSON.
// The tags of those structs also declare the tools' parameters: see mcpserver's param.
package workspace

import (
	"context"
	"fmt"
	"slices"
	"time"

	"rote/internal/artifacts"
	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/vault"
)

// Service opens its database when a call first needs it.
type Service struct {
	// Files holds the artifacts. It may be nil where none is uploaded or opened.
	Files artifacts.Store

	open  func(context.Context) (*store.Store, error)
	vault *vault.Vault
	now   func() time.Time
}

// New takes a function that gives the database. Whoever opens that closes it.
func New(open func(context.Context) (*store.Store, error), secrets *vault.Vault) *Service {
	return &Service{open: open, vault: secrets, now: time.Now}
}

// Caller is who asks. The owner and the server's admins are admins of every project.
type Caller = auth.Caller

// Owner is the user of a local Rote.
var Owner = auth.Owner

// Role says what a member of a project may do. Each may do all that those before it may.
type Role string

const (
	// Viewer reads.
	Viewer Role = "viewer"
	// Editor writes and executes.
	Editor Role = "editor"
	// Admin has the members, the secrets and the origins that secrets may go to.
	Admin Role = "admin"
)

var roles = []Role{Viewer, Editor, Admin}

// Covers reports whether a role may do all that another may.
func (r Role) Covers(need Role) bool { return slices.Index(roles, r) >= slices.Index(roles, need) }

// scope is one call's transaction, in one project in which the caller has a role.
type scope struct {
	*store.Tx
	caller    Caller
	about     subject
	projectID string
	role      Role
}

// subject is the record that a call is about. Its project is the call's.
type subject struct {
	kind store.Kind
	id   string
}

var kindWords = map[store.Kind]struct{ noun, hint string }{
	store.Projects:     {"project", "list_projects gives the ids"},
	store.Folders:      {"folder", "list_folders gives the project's"},
	store.Tests:        {"test", "list_tests gives the project's"},
	store.Actions:      {"reusable action", "list_actions gives the project's"},
	store.Environments: {"environment", "list_environments gives the project's"},
	store.TestRuns:     {"run", "list_test_runs gives the project's"},
	store.Executions:   {noun: "execution"},
	store.TestRepairs:  {"repair", "list_repairs gives the ids"},
}

// missing is the error both for what does not exist and for what is in another project, so that none can tell which.
func missing(kind store.Kind, id string) error {
	err := fault.New(fault.NotFound, "there is no %s %.80q", kindWords[kind].noun, id)
	if kind == store.Executions {
		return fmt.Errorf("%w; one outside a run is kept for a day", err)
	}
	return fault.ForAgents(err, kindWords[kind].hint)
}

// enter is the one door to a project.
func enter(tx *store.Tx, caller Caller, need Role, about subject) (*scope, error) {
	in := &scope{Tx: tx, caller: caller, about: about, projectID: tx.ProjectOf(about.kind, about.id), role: Admin}
	if !caller.AdministersAll() {
		in.role = Role(tx.Role(in.projectID, caller.UserID))
	}
	if in.projectID == "" || in.role == "" {
		return nil, missing(about.kind, about.id)
	}
	if err := in.require(need, "this"); err != nil {
		return nil, err
	}
	return in, nil
}

// require is the one check of a role.
func (in *scope) require(need Role, what string) error {
	if !in.role.Covers(need) {
		return fault.New(fault.Forbidden, "%s takes the role %s, and yours in this project is %s; ask one of its admins", what, need, in.role)
	}
	return nil
}

func read[T any](ctx context.Context, s *Service, caller Caller, need Role, about subject, work func(*scope) (T, error)) (T, error) {
	return survey(ctx, s, caller, func(tx *store.Tx) (none T, _ error) {
		in, err := enter(tx, caller, need, about)
		if err != nil {
			return none, err
		}
		return work(in)
	})
}

// survey cannot write. It is called directly only by what spans the projects visibleTo the caller.
func survey[T any](ctx context.Context, s *Service, caller Caller, work func(*store.Tx) (T, error)) (T, error) {
	return transact(ctx, s, caller, (*store.Store).Read, work)
}

// write takes the action, such as "test.create", under which the audit log is to have the change.
func write[T any](ctx context.Context, s *Service, caller Caller, need Role, about subject, action string, work func(*scope) (T, error)) (T, error) {
	return change(ctx, s, caller, func(tx *store.Tx) (*scope, error) { return enter(tx, caller, need, about) }, action, work)
}

// change is the package's only way to a transaction that can write, so nothing is written without its entry in the
// audit log. It is called directly only by what may make the project that it enters.
func change[T any](ctx context.Context, s *Service, caller Caller, door func(*store.Tx) (*scope, error), action string, work func(*scope) (T, error)) (T, error) {
	return transact(ctx, s, caller, (*store.Store).Write, func(tx *store.Tx) (none T, _ error) {
		in, err := door(tx)
		if err != nil {
			return none, err
		}
		tx.Lock(in.projectID)
		result, err := work(in)
		if err == nil {
			in.audit(action, result)
		}
		return result, err
	})
}

type beginner = func(*store.Store, context.Context, func(*store.Tx) error) error

func transact[T any](ctx context.Context, s *Service, caller Caller, begin beginner, work func(*store.Tx) (T, error)) (none T, _ error) {
	if err := caller.NeedSignIn(); err != nil {
		return none, err
	}
	db, err := s.open(ctx)
	if err != nil {
		return none, err
	}
	var result T
	if err := begin(db, ctx, func(tx *store.Tx) (err error) {
		result, err = work(tx)
		return err
	}); err != nil {
		return none, err
	}
	return result, nil
}

// visibleTo picks the projects that a caller may see: all of them, or those with a name or an id.
func visibleTo(c Caller, nameOrID string) store.ProjectFilter {
	return store.ProjectFilter{UserID: c.UserID, Everyones: c.AdministersAll(), NameOrID: nameOrID}
}

// Deleted says what is gone.
type Deleted struct {
	ID      string `json:"id,omitempty"`
	Name    string `json:"name"`
	Deleted bool   `json:"deleted"`
}
