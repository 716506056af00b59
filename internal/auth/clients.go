package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"strings"

	"rote/internal/fault"
	"rote/internal/store"
)

// Client is an application that has registered itself. Nothing vouches for its name.
type Client = store.OAuthClient

// ErrClient refuses a client that is not registered, or has not shown its secret.
var ErrClient = errors.New("the client is unknown or has expired, or its secret is wrong; register it again")

// RegisterArgs are those of Register. Which redirect URIs may be registered is for the protocol's side to check.
type RegisterArgs struct {
	Name         string
	RedirectURIs []string
	WantsSecret  bool
	Address      string
}

// Registered is the only answer that holds a client's secret.
type Registered struct {
	Client
	Secret string
}

// Register is open to all. A client can do nothing until a user approves it.
func (s *Service) Register(ctx context.Context, args RegisterArgs) (Registered, error) {
	name, err := line("client_name", cmp.Or(strings.TrimSpace(args.Name), "Unnamed client"), MaxName)
	if err != nil {
		return Registered{}, err
	}
	admit := func(t txn) error {
		if times := t.UnapprovedClients(args.Address, t.now.Add(-RateWindow)); len(times) >= MaxRegistrations {
			return Throttled{times[0].Add(RateWindow).Sub(t.now), "clients have registered from this address and not been approved"}
		}
		return nil
	}
	// Whoever is over the limit does not hold up the writers.
	if _, err := read(ctx, s, func(t txn) (None, error) { return None{}, admit(t) }); err != nil {
		return Registered{}, err
	}
	return write(ctx, s, func(t txn) (made Registered, _ error) {
		if err := admit(t); err != nil {
			return made, err
		}
		made.Client = Client{ID: "client_" + strings.ToLower(rand.Text()), Name: name, RedirectURIs: args.RedirectURIs, CreatedAt: t.now, ExpiresAt: t.now.Add(NewClientLifetime)}
		if args.WantsSecret {
			made.Secret = newToken(kindSecret)
			made.SecretHash = digest(made.Secret)
		}
		t.AddOAuthClient(made.Client, args.Address, maxUnapproved-1)
		return made, nil
	})
}

// Client gives fault.NotFound for one that is unknown or has expired.
func (s *Service) Client(ctx context.Context, id string) (Client, error) {
	return read(ctx, s, func(t txn) (Client, error) { return t.client(id) })
}

func (t txn) client(id string) (Client, error) {
	client, exists := t.OAuthClient(id, t.now)
	if !exists {
		return client, fault.New(fault.NotFound, "this application is not registered here, or its registration has expired; remove this server from it, and add it again")
	}
	return client, nil
}

// Credentials are what a client shows at the token and revocation endpoints.
type Credentials struct {
	ClientID, Secret string
	Address          string
}

// failures is the limit that a client's refused requests count against.
func (c Credentials) failures() rate { return rateOf(MaxTokenFailures, "token", c.ClientID, c.Address) }

// Authenticate gives ErrClient or Throttled, if not the client.
func (s *Service) Authenticate(ctx context.Context, c Credentials) (Client, error) {
	client, err := read(ctx, s, func(t txn) (Client, error) {
		client, _ := t.OAuthClient(c.ClientID, t.now)
		c.ClientID = client.ID
		return client, t.allow("failed requests for tokens", c.failures())
	})
	if err != nil || client.ID != "" && (client.SecretHash == "" || subtle.ConstantTimeCompare([]byte(digest(c.Secret)), []byte(client.SecretHash)) == 1) {
		return client, err
	}
	return write(ctx, s, func(t txn) (Client, error) {
		t.count(c.failures())
		return Client{}, kept{ErrClient}
	})
}
