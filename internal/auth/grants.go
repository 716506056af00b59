package auth

import (
	"context"
	"fmt"

	"rote/internal/fault"
	"rote/internal/store"
)

// Grant is a user's approval of a client. Its code and its tokens end with it.
type Grant = store.Grant

func viaClient(g Grant) string { return fmt.Sprintf("OAuth client %q (%s)", g.ClientName, g.ID) }

// ApproveArgs are those of Approve, as the protocol's side has checked them. Challenge is that of PKCE, by S256.
type ApproveArgs struct {
	ClientID, RedirectURI, Resource, Challenge string
}

// Approve gives the authorization code of a new grant.
func (s *Service) Approve(ctx context.Context, caller Caller, args ApproveArgs) (code string, _ error) {
	return write(ctx, s, func(t txn) (string, error) {
		if _, isEnabled := CallerIn(t.Tx, caller.UserID, ""); !isEnabled {
			return "", forbidden("an application acts for an account; sign in with one")
		}
		client, err := t.client(args.ClientID)
		if err != nil {
			return "", err
		}
		if len(t.Grants(caller.UserID, t.now)) >= MaxGrants {
			return "", fault.New(fault.LimitExceeded, "a user may have at most %d connected applications; revoke one in the settings first", MaxGrants)
		}
		grant := Grant{ID: store.NewID("grt"), UserID: caller.UserID, ClientID: client.ID, Resource: args.Resource,
			RedirectURI: args.RedirectURI, Challenge: args.Challenge, CreatedAt: t.now, ExpiresAt: t.now.Add(CodeLifetime)}
		t.AddGrant(grant)
		t.KeepOAuthClient(client.ID, t.now.Add(ClientLifetime))
		t.Audit(caller.Entry("grant.approve", grant.ID, fmt.Sprintf("%q, answered at %s", client.Name, args.RedirectURI)))
		return t.issue(kindCode, caller.UserID, grant.ID, CodeLifetime), nil
	})
}

// Tokens are what a code or a refresh token is traded for.
type Tokens struct {
	Access, Refresh string
}

// Exchange trades a code, once, for a client that Authenticate has passed. proof has the challenge that the client's
// verifier makes. A refusal is fault.Forbidden.
func (s *Service) Exchange(ctx context.Context, client Credentials, code string, proof ApproveArgs) (Tokens, error) {
	return s.trade(ctx, client, kindCode, code, func(g Grant) error {
		switch {
		case g.RedirectURI != proof.RedirectURI:
			return forbidden("redirect_uri is not that of the authorization request")
		case g.Challenge != proof.Challenge:
			return forbidden("code_verifier does not match the code_challenge")
		}
		return checkResource(g, proof.Resource)
	})
}

// Refresh trades a refresh token, once, as Exchange does a code.
func (s *Service) Refresh(ctx context.Context, client Credentials, token, resource string) (Tokens, error) {
	return s.trade(ctx, client, kindRefresh, token, func(g Grant) error { return checkResource(g, resource) })
}

func checkResource(g Grant, resource string) error {
	if g.Resource != resource {
		return forbidden("the grant is for the resource %s", g.Resource)
	}
	return nil
}

// trade revokes the grant of a token that comes a second time: two parties have it, and none can tell which is the
// thief. A request that is wrong in another way changes nothing, so a code that has only been seen cannot end a grant.
func (s *Service) trade(ctx context.Context, client Credentials, kind, presented string, check func(Grant) error) (Tokens, error) {
	noun := map[string]string{kindCode: "code", kindRefresh: "refresh token"}[kind]
	return write(ctx, s, func(t txn) (Tokens, error) {
		refuse := func(err error) (Tokens, error) {
			t.count(client.failures())
			return Tokens{}, kept{err}
		}
		token, _ := t.find(kind, presented)
		grant, exists := t.Grant(token.GrantID)
		if !exists || grant.ClientID != client.ClientID {
			return refuse(forbidden("the %s is unknown, has expired or has been revoked; authorize again", noun))
		}
		if err := check(grant); err != nil {
			return refuse(err)
		}
		if token.Spent {
			t.revoke(Caller{UserID: grant.UserID, Via: viaClient(grant)}, grant, ", as a "+noun+" came a second time, from "+client.Address)
			return refuse(forbidden("the %s has been used before, so its grant is revoked; authorize again", noun))
		}
		refreshes := rateOf(MaxRefreshes, "refresh", grant.ID)
		if err := t.allow("refreshes", refreshes); err != nil {
			return Tokens{}, err
		}
		t.count(refreshes)
		token.Spent, token.ExpiresAt = true, t.now.Add(RefreshLifetime)
		t.SetToken(token)
		t.TouchGrant(grant.ID, t.now, t.now.Add(RefreshLifetime))
		t.KeepOAuthClient(grant.ClientID, t.now.Add(ClientLifetime))
		return Tokens{t.issue(kindAccess, grant.UserID, grant.ID, AccessLifetime), t.issue(kindRefresh, grant.UserID, grant.ID, RefreshLifetime)}, nil
	})
}

func (t txn) accessToken(presented, resource string) (Caller, error) {
	token, _ := t.find(kindAccess, presented)
	grant, _ := t.Grant(token.GrantID)
	caller, isEnabled := CallerIn(t.Tx, grant.UserID, viaClient(grant))
	switch {
	case !isEnabled:
		return Caller{}, forbidden("the access token is unknown, has expired or has been revoked")
	case grant.Resource != resource:
		return Caller{}, forbidden("the access token is only for %s", grant.Resource)
	}
	caller.grantID = grant.ID
	return caller, nil
}

func (t txn) revoke(caller Caller, g Grant, why string) {
	t.DeleteGrant(g.ID)
	t.Audit(caller.Entry("grant.revoke", g.ID, fmt.Sprintf("%q%s", g.ClientName, why)))
}

// RevokeToken ends the grant of a client's access or refresh token. It says nothing of a token that is not that client's.
func (s *Service) RevokeToken(ctx context.Context, client Credentials, presented string) error {
	_, err := write(ctx, s, func(t txn) (None, error) {
		for _, kind := range []string{kindAccess, kindRefresh} {
			token, _ := t.find(kind, presented)
			if grant, exists := t.Grant(token.GrantID); exists && grant.ClientID == client.ClientID {
				t.revoke(Caller{UserID: grant.UserID, Via: viaClient(grant)}, grant, ", at its own request")
				return None{}, nil
			}
		}
		t.count(client.failures())
		return None{}, nil
	})
	return err
}

// Grants is a list of them.
type Grants struct {
	Grants []Grant `json:"grants"`
}

// ListGrants lists the applications that a user has approved, from the newest.
func (s *Service) ListGrants(ctx context.Context, caller Caller, args UserRef) (Grants, error) {
	return read(ctx, s, func(t txn) (Grants, error) {
		user, err := t.account(caller, args)
		return Grants{t.Grants(user.ID, t.now)}, err
	})
}

// GrantRef names a grant.
type GrantRef struct {
	GrantID string `json:"grantId"`
}

// RevokeGrant ends all its tokens at once. An admin may revoke anyone's.
func (s *Service) RevokeGrant(ctx context.Context, caller Caller, args GrantRef) (Grant, error) {
	if err := caller.NeedSignIn(); err != nil {
		return Grant{}, err
	}
	return write(ctx, s, func(t txn) (Grant, error) {
		grant, exists := t.Grant(args.GrantID)
		if !exists || grant.UserID != caller.UserID && !caller.AdministersAll() {
			return grant, fault.New(fault.NotFound, "there is no connected application %.80q", args.GrantID)
		}
		t.revoke(caller, grant, "")
		return grant, nil
	})
}
