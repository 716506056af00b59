package workspace

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/origin"
	"rote/internal/store"
	"rote/internal/suite"
	"rote/internal/vault"
)

// EnvironmentRef names an environment.
type EnvironmentRef struct {
	EnvironmentID string `json:"environmentId" need:"yes"`
}

func (r EnvironmentRef) subject() subject { return subject{store.Environments, r.EnvironmentID} }

// environment gives one of the project's, without its variables.
func (in *scope) environment(id string) (suite.Environment, error) {
	for _, e := range in.Environments(in.projectID) {
		if e.ID == id {
			return e, nil
		}
	}
	return suite.Environment{}, missing(store.Environments, id)
}

// CreateEnvironmentArgs are those of CreateEnvironment.
type CreateEnvironmentArgs struct {
	ProjectRef
	Name    string   `json:"name" need:"yes"`
	BaseURL string   `json:"baseUrl" need:"yes" about:"A relative navigate resolves against it."`
	Origins []string `json:"origins,omitempty" about:"Where secret variables may be typed, besides baseUrl's origin."`
}

// CreateEnvironment takes an admin if it is given origins.
func (s *Service) CreateEnvironment(ctx context.Context, caller Caller, args CreateEnvironmentArgs) (suite.Environment, error) {
	return write(ctx, s, caller, Editor, args.subject(), "environment.create", func(in *scope) (suite.Environment, error) {
		return in.saveEnvironment(suite.Environment{}, suite.Environment{Name: args.Name, BaseURL: args.BaseURL, Origins: args.Origins})
	})
}

// UpdateEnvironmentArgs are those of UpdateEnvironment.
type UpdateEnvironmentArgs struct {
	EnvironmentRef
	Name    *string   `json:"name,omitempty"`
	BaseURL *string   `json:"baseUrl,omitempty"`
	Origins *[]string `json:"origins,omitempty"`
}

// UpdateEnvironment takes an admin for any change to where secrets may go.
func (s *Service) UpdateEnvironment(ctx context.Context, caller Caller, args UpdateEnvironmentArgs) (suite.Environment, error) {
	return write(ctx, s, caller, Editor, args.subject(), "environment.update", func(in *scope) (suite.Environment, error) {
		old, err := in.environment(args.EnvironmentID)
		if err != nil {
			return old, err
		}
		next := old
		replace(&next.Name, args.Name)
		replace(&next.BaseURL, args.BaseURL)
		replace(&next.Origins, args.Origins)
		return in.saveEnvironment(old, next)
	})
}

// saveEnvironment leaves variables alone. With the zero old, the environment is new.
func (in *scope) saveEnvironment(old, next suite.Environment) (_ suite.Environment, err error) {
	if next.Name, err = line("the environment's name", next.Name, MaxName); err != nil {
		return old, err
	}
	if next.BaseURL, err = checkBaseURL(next.BaseURL); err != nil {
		return old, err
	}
	if next.Origins, err = tidyOrigins(next.Origins); err != nil {
		return old, err
	}
	if err := in.mayMoveSecrets(old, next); err != nil {
		return old, err
	}
	others := in.Environments(in.projectID)
	for _, other := range others {
		if other.ID != old.ID && sameName(other.Name, next.Name) {
			return old, conflict("there is an environment %q already, with the id %s", other.Name, other.ID)
		}
	}
	if next.ID, next.Variables = old.ID, nil; old.ID == "" {
		if next.ID = store.NewID("env"); len(others) >= MaxEnvironments {
			return old, tooMuch("a project may have at most %d environments", MaxEnvironments)
		}
	}
	in.SetEnvironment(in.projectID, next)
	return next, nil
}

func (in *scope) mayMoveSecrets(old, next suite.Environment) error {
	if !slices.Equal(slices.Sorted(slices.Values(old.Origins)), slices.Sorted(slices.Values(next.Origins))) {
		return in.require(Admin, "changing an environment's origins")
	}
	hasSecrets := slices.ContainsFunc(in.Variables(old.ID), func(v store.VariableInfo) bool { return v.Secret && !v.Unset })
	if hasSecrets && !sameOrigin(old.BaseURL, next.BaseURL) {
		return in.require(Admin, "moving an environment that has secrets to another origin")
	}
	return nil
}

// sameOrigin reports whether an address has the origin of a base URL, as a browser would see it.
func sameOrigin(baseURL, address string) bool {
	base, err := url.Parse(baseURL)
	if err != nil {
		return false
	}
	list, err := origin.Parse([]string{base.Scheme + "://" + base.Host})
	return err == nil && strings.HasPrefix(strings.ToLower(address), "http") && list.Allows(address)
}

func checkBaseURL(text string) (string, error) {
	text, err := line("baseUrl", text, MaxURL)
	if err != nil {
		return "", err
	}
	// The text is not repeated, as it may hold a password.
	switch parsed, err := url.Parse(text); {
	case err != nil || !sameOrigin(text, text) || strings.Contains(parsed.Host, "*") || strings.Contains(text, "{{"):
		return "", invalid("baseUrl must be a whole http or https address with no variables, such as https://staging.shop.example or http://localhost:3000")
	case parsed.User != nil:
		return "", invalid("baseUrl may not hold a user or a password, since every member can read it")
	}
	return text, nil
}

func tidyOrigins(given []string) ([]string, error) {
	if len(given) == 0 {
		return nil, nil
	}
	for _, text := range given {
		if err := checkText("an origin", text, MaxURL); err != nil {
			return nil, err
		}
	}
	origins, err := vault.ParseOrigins(given)
	if err != nil {
		typed := fault.From(err)
		typed.Message = strings.NewReplacer("--origin:", "origins:", "a secret", "an environment").Replace(typed.Message)
		return nil, typed
	}
	return origins, nil
}

// Environments is a page of them, without their variables.
type Environments struct {
	Environments []suite.Environment `json:"environments"`
	More
}

// ListEnvironments lists them by name.
func (s *Service) ListEnvironments(ctx context.Context, caller Caller, args ProjectPage) (Environments, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (list Environments, err error) {
		list.Environments, list.More, err = pagedByText(args.Page, "environments", in.Environments(in.projectID),
			func(e suite.Environment) string { return store.Fold(e.Name) })
		return list, err
	})
}
