package auth

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
)

// Key is all that is kept of an API key.
type Key = store.APIKey

// CreateKeyArgs are those of CreateKey.
type CreateKeyArgs struct {
	UserRef
	Name string `json:"name,omitempty"`
}

// NewKey is the only answer that holds a key itself.
type NewKey struct {
	Key
	Secret string `json:"secret"`
}

const hintLength = 4

// CreateKey makes a key with all its user's rights. Only the owner can make one for another, as it acts in that user's name.
func (s *Service) CreateKey(ctx context.Context, caller Caller, args CreateKeyArgs) (NewKey, error) {
	return write(ctx, s, func(t txn) (NewKey, error) {
		user, err := t.account(caller, args.UserRef)
		name, nameErr := line("the key's name", cmp.Or(args.Name, "unnamed"), MaxName)
		switch {
		case err != nil || nameErr != nil:
			return NewKey{}, cmp.Or(err, nameErr)
		case user.ID != caller.UserID && !caller.IsOwner:
			return NewKey{}, forbidden("a key acts in its user's name, so only that user can make one, or `rote admin key create` on the server")
		case user.Disabled:
			return NewKey{}, fault.New(fault.Conflict, "the account %s is disabled; enable it first", user.Email)
		case len(t.APIKeys(user.ID)) >= MaxKeys:
			return NewKey{}, fault.New(fault.LimitExceeded, "a user may have at most %d API keys; revoke one first", MaxKeys)
		}
		secret := newToken(kindKey)
		key := Key{ID: store.NewID("key"), UserID: user.ID, Email: user.Email, Name: name, Hint: secret[len(secret)-hintLength:], CreatedAt: t.now.UTC()}
		t.AddAPIKey(key, digest(secret))
		t.Audit(caller.Entry("key.create", key.ID, fmt.Sprintf("%q of %s", name, user.Email)))
		return NewKey{key, secret}, nil
	})
}

// ListKeysArgs are those of ListKeys.
type ListKeysArgs struct {
	UserRef
	// Everyones takes an admin.
	Everyones bool `json:"everyones,omitempty"`
}

// Keys is a list of them.
type Keys struct {
	Keys []Key `json:"keys"`
}

// ListKeys lists them by user, and from the oldest.
func (s *Service) ListKeys(ctx context.Context, caller Caller, args ListKeysArgs) (Keys, error) {
	return read(ctx, s, func(t txn) (Keys, error) {
		if args.Everyones {
			return Keys{t.APIKeys("")}, needAdmin(caller, "listing everyone's keys")
		}
		user, err := t.account(caller, args.UserRef)
		return Keys{t.APIKeys(user.ID)}, err
	})
}

// KeyRef names a key by its id.
type KeyRef struct {
	KeyID string `json:"keyId"`
}

// RevokeKey holds at every server from the next request on, and for the calls that wait. An admin may revoke anyone's.
func (s *Service) RevokeKey(ctx context.Context, caller Caller, args KeyRef) (Key, error) {
	if err := caller.NeedSignIn(); err != nil {
		return Key{}, err
	}
	return write(ctx, s, func(t txn) (Key, error) {
		key, exists := t.APIKey(args.KeyID)
		if strings.HasPrefix(args.KeyID, kindKey) {
			// The key itself is what one has at hand when it has leaked. No message repeats it.
			key, exists = t.APIKeyByHash(digest(args.KeyID))
			args.KeyID = kindKey + "_…"
		}
		if !exists || key.UserID != caller.UserID && !caller.AdministersAll() {
			return key, fault.New(fault.NotFound, "there is no API key %.20q", args.KeyID)
		}
		t.DeleteAPIKey(key.ID)
		t.Audit(caller.Entry("key.revoke", key.ID, fmt.Sprintf("%q of %s", key.Name, key.Email)))
		return key, nil
	})
}

// useGrain is how exact a key's last use is. To note each one would put a write into every request.
const useGrain = time.Minute

// Bearer gives the caller that an API key or an OAuth access token stands for. An access token must have been issued
// for the resource, so with none only a key will do. A refusal is fault.Forbidden; any other error is the database's.
func (s *Service) Bearer(ctx context.Context, token, resource string) (Caller, error) {
	if strings.HasPrefix(token, kindAccess) {
		return read(ctx, s, func(t txn) (Caller, error) { return t.accessToken(token, resource) })
	}
	var key Key
	caller, err := read(ctx, s, func(t txn) (Caller, error) {
		var exists bool
		if key, exists = t.APIKeyByHash(digest(token)); !exists {
			return Caller{}, forbidden("the API key is not known here: it is mistyped, has been revoked, or belongs to another server")
		}
		caller, isEnabled := CallerIn(t.Tx, key.UserID, fmt.Sprintf("API key %q (%s)", key.Name, key.ID))
		if !isEnabled {
			return caller, forbidden("the account of this API key is disabled")
		}
		caller.keyID = key.ID
		return caller, nil
	})
	if err == nil && s.Now().Sub(key.UsedAt) >= useGrain {
		// A full disk is no reason to refuse a request that only reads.
		_, _ = write(ctx, s, func(t txn) (None, error) {
			t.TouchAPIKey(key.ID, t.now)
			return None{}, nil
		})
	}
	return caller, err
}
