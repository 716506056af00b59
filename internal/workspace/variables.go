package workspace

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"rote/internal/fault"
	"rote/internal/lazy"
	"rote/internal/store"
	"rote/internal/suite"
)

// VariableRef names a variable.
type VariableRef struct {
	EnvironmentRef
	Key string `json:"key" need:"yes"`
}

// SetVariableArgs are those of SetVariable.
type SetVariableArgs struct {
	VariableRef
	Value  string `json:"value" need:"yes"`
	Secret *bool  `json:"secret,omitempty" about:"Encrypt it, and mask it in results. Left out, a secret stays one."`
}

// SavedVariable is what SetVariable answers.
type SavedVariable struct {
	store.VariableInfo
	Warning string `json:"warning,omitempty"`
}

// SetVariable takes an admin for a variable that is secret, or is to become so.
func (s *Service) SetVariable(ctx context.Context, caller Caller, args SetVariableArgs) (SavedVariable, error) {
	admit := func(in *scope) (suite.Variable, error) {
		v := suite.Variable{Key: args.Key, Value: args.Value, Secret: in.variable(args.VariableRef).Secret}
		wasSecret := v.Secret
		if replace(&v.Secret, args.Secret); wasSecret || v.Secret {
			if err := in.require(Admin, "setting a secret variable"); err != nil {
				return v, err
			}
		}
		if v.Secret && strings.TrimSpace(v.Value) == "" {
			return v, invalid("the value of a secret variable cannot be empty")
		}
		return v, checkVariable(v)
	}
	// Sealing may wait for a person to unlock the keyring, which no transaction should sit out.
	stored, err := read(ctx, s, caller, Editor, args.subject(), admit)
	if err == nil && stored.Secret {
		stored.Value, err = s.vault.Seal(stored.Value, placeOf(args.EnvironmentID, args.Key))
	}
	if err != nil {
		return SavedVariable{}, err
	}
	return write(ctx, s, caller, Editor, args.subject(), "variable.set", func(in *scope) (SavedVariable, error) {
		v, err := admit(in)
		if err == nil && v.Secret != stored.Secret {
			err = conflict("someone else has just changed the variable %s; set it again", args.Key)
		}
		in.SetVariable(args.EnvironmentID, stored)
		saved := SavedVariable{VariableInfo: store.VariableInfo{Key: v.Key, Secret: v.Secret}}
		if args.Secret == nil && !v.Secret && passwordWords().MatchString(v.Key) {
			saved.Warning = "the value is stored as plain text, and may show in results and in files; if it is a secret, set it again with secret: true"
		}
		return saved, cmp.Or(err, in.checkVariableCount(args.EnvironmentID))
	})
}

// placeOf binds a sealed value to its variable, so that it cannot be copied to one that goes elsewhere.
func placeOf(environmentID, key string) string { return "variable " + environmentID + " " + key }

// variable gives the zero VariableInfo if there is none.
func (in *scope) variable(ref VariableRef) store.VariableInfo {
	for _, v := range in.Variables(ref.EnvironmentID) {
		if v.Key == ref.Key {
			return v
		}
	}
	return store.VariableInfo{}
}

// keyForm is what a template reads as one plain name.
var keyForm = lazy.Regexp(`^[\pL_]([\pL\pM\pN_. -]*[\pL\pM\pN_])?$`)

func checkVariable(v suite.Variable) error {
	switch err := checkText("the key", v.Key, MaxKey); {
	case err != nil:
		return err
	case !keyForm().MatchString(v.Key) || strings.HasPrefix(v.Key+".", "secret."):
		return invalid(`the key %q must begin with a letter, hold only letters, digits, spaces and _ - . and not be "secret" or begin with "secret."`, v.Key)
	case len(v.Value) > MaxValueBytes:
		return tooMuch("the value of %s is longer than the limit of %d bytes", v.Key, MaxValueBytes)
	}
	return checkText("the value of "+v.Key, v.Value, MaxValueBytes)
}

func (in *scope) checkVariableCount(environmentID string) error {
	if len(in.Variables(environmentID)) > MaxVariables {
		return tooMuch("an environment may have at most %d variables", MaxVariables)
	}
	return nil
}

// DeleteVariable takes an admin for a secret one.
func (s *Service) DeleteVariable(ctx context.Context, caller Caller, args VariableRef) (Deleted, error) {
	return write(ctx, s, caller, Editor, args.subject(), "variable.delete", func(in *scope) (_ Deleted, err error) {
		switch v := in.variable(args); {
		case v.Key == "":
			err = fault.ForAgents(fault.New(fault.NotFound, "the environment has no variable %.100q", args.Key), "list_variables gives the keys")
		case v.Secret:
			err = in.require(Admin, "deleting a secret variable")
		}
		if err == nil {
			in.DeleteVariable(args.EnvironmentID, args.Key)
		}
		return Deleted{Name: args.Key, Deleted: true}, err
	})
}

// ListVariablesArgs are those of ListVariables.
type ListVariablesArgs struct {
	EnvironmentRef
	Page
}

// Variables is a page of them. Its type has no room for a value.
type Variables struct {
	Variables []store.VariableInfo `json:"variables"`
	More
}

// ListVariables lists them by key.
func (s *Service) ListVariables(ctx context.Context, caller Caller, args ListVariablesArgs) (Variables, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (list Variables, err error) {
		list.Variables, list.More, err = pagedByText(args.Page, "variables", in.Variables(args.EnvironmentID), func(v store.VariableInfo) string { return v.Key })
		return list, err
	})
}

// secretKeys are those of the secrets that have a value.
func secretKeys(e suite.Environment) (keys []string) {
	for _, v := range e.Variables {
		if v.Secret && v.Value != "" {
			keys = append(keys, v.Key)
		}
	}
	return keys
}

// release is the only way by which the value of a secret leaves the workspace: in a job, to an editor, and after the
// audit log has it. build gives the variables as they are stored, and may be called twice. Secrets with no value are left out.
func (s *Service) release(ctx context.Context, caller Caller, about subject, build func(*scope) (suite.Job, error)) (suite.Job, error) {
	job, err := read(ctx, s, caller, Editor, about, build)
	if err == nil && len(secretKeys(job.Environment)) > 0 {
		job, err = write(ctx, s, caller, Editor, about, "secret.release", build)
	}
	if err != nil {
		return suite.Job{}, err
	}
	e := job.Environment
	job.Environment.Variables = nil
	for _, v := range e.Variables {
		if v.Secret && v.Value == "" {
			continue
		}
		if v.Secret {
			if v.Value, err = s.vault.Open(v.Value, placeOf(e.ID, v.Key)); err != nil {
				return suite.Job{}, fmt.Errorf("the secret variable %s of the environment %q cannot be read: %w", v.Key, e.Name, err)
			}
		}
		job.Environment.Variables = append(job.Environment.Variables, v)
	}
	return job, nil
}
