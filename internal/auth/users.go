package auth

import (
	"context"
	"net/mail"
	"strings"

	"rote/internal/fault"
	"rote/internal/store"
)

// User is an account.
type User = store.Account

// shown is a user as it may leave the package.
func shown(u User) User {
	u.PasswordHash = ""
	return u
}

// UserRef names an account by its email or its id. Left empty, it is the caller's own.
type UserRef struct {
	User string `json:"user,omitempty"`
}

// FindUser takes an email or an id.
func FindUser(tx *store.Tx, emailOrID string) (User, error) {
	user, exists := tx.User(emailOrID)
	if !exists {
		user, exists = tx.UserByEmail(emailOrID)
	}
	if !exists {
		return user, fault.New(fault.NotFound, "there is no account %.254q; an admin of the server can add one", emailOrID)
	}
	return user, nil
}

// account gives the caller's own or, to an admin, anyone's. Others cannot tell whether it exists.
func (t txn) account(caller Caller, ref UserRef) (User, error) {
	if err := caller.NeedSignIn(); err != nil {
		return User{}, err
	}
	if ref.User == "" && caller.UserID == "" {
		return User{}, invalid("the owner of the database has no account; say whose is meant")
	}
	if ref.User == "" {
		ref.User = caller.UserID
	}
	user, err := FindUser(t.Tx, ref.User)
	if user.ID != caller.UserID && !caller.AdministersAll() {
		return User{}, needAdmin(caller, "another's account")
	}
	return user, err
}

// Me gives the caller's account. The owner has none, and gets an admin with no id and no email.
func (s *Service) Me(ctx context.Context, caller Caller, _ None) (User, error) {
	if caller.IsOwner && caller.UserID == "" {
		return User{IsAdmin: true}, nil
	}
	return read(ctx, s, func(t txn) (User, error) {
		user, err := t.account(caller, UserRef{})
		return shown(user), err
	})
}

// Users is all of them.
type Users struct {
	Users []User `json:"users"`
}

// ListUsers lists the accounts by email, for an admin.
func (s *Service) ListUsers(ctx context.Context, caller Caller, _ None) (Users, error) {
	return read(ctx, s, func(t txn) (Users, error) {
		if err := needAdmin(caller, "listing accounts"); err != nil {
			return Users{}, err
		}
		users := t.Accounts()
		for i := range users {
			users[i] = shown(users[i])
		}
		return Users{users}, nil
	})
}

// AddUserArgs are those of AddUser.
type AddUserArgs struct {
	Email    string `json:"email"`
	Password string `json:"password"`
	IsAdmin  bool   `json:"isAdmin,omitempty"`
}

// AddUser takes an admin.
func (s *Service) AddUser(ctx context.Context, caller Caller, args AddUserArgs) (User, error) {
	if err := needAdmin(caller, "adding an account"); err != nil {
		return User{}, err
	}
	user, err := s.newUser(ctx, args)
	if err != nil {
		return User{}, err
	}
	return write(ctx, s, func(t txn) (User, error) { return shown(user), t.addUser(caller, user) })
}

func (s *Service) newUser(ctx context.Context, args AddUserArgs) (User, error) {
	email, err := line("the email", args.Email, MaxEmail)
	if err != nil {
		return User{}, err
	}
	if parsed, err := mail.ParseAddress(email); err != nil || parsed.Address != email || len(strings.Fields(email)) > 1 {
		return User{}, invalid("%q is not an email address such as ada@example.com", email)
	}
	hash, err := s.newPassword(ctx, args.Password)
	return User{ID: store.NewID("usr"), Email: email, IsAdmin: args.IsAdmin, CreatedAt: s.Now().UTC(), PasswordHash: hash}, err
}

func (t txn) addUser(caller Caller, user User) error {
	if twin, exists := t.UserByEmail(user.Email); exists {
		return fault.New(fault.Conflict, "there is an account %s already", twin.Email)
	}
	t.SetUser(user)
	detail := user.Email
	if user.IsAdmin {
		detail += ", as an admin"
	}
	t.Audit(caller.Entry("user.add", user.ID, detail))
	return nil
}

// DisableUser ends a user's sessions and grants, and has their API keys refused until EnableUser.
func (s *Service) DisableUser(ctx context.Context, caller Caller, args UserRef) (User, error) {
	return s.editUser(ctx, caller, args, "user.disable", func(t txn, user *User) {
		user.Disabled = true
		t.SignOutEverywhere(user.ID)
	})
}

// EnableUser lets a disabled user sign in again.
func (s *Service) EnableUser(ctx context.Context, caller Caller, args UserRef) (User, error) {
	return s.editUser(ctx, caller, args, "user.enable", func(_ txn, user *User) { user.Disabled = false })
}

// SetAdminArgs are those of SetAdmin.
type SetAdminArgs struct {
	UserRef
	IsAdmin bool `json:"isAdmin"`
}

// SetAdmin makes a user an admin of the server, or no longer one.
func (s *Service) SetAdmin(ctx context.Context, caller Caller, args SetAdminArgs) (User, error) {
	action := "user.demote"
	if args.IsAdmin {
		action = "user.promote"
	}
	return s.editUser(ctx, caller, args.UserRef, action, func(_ txn, user *User) { user.IsAdmin = args.IsAdmin })
}

// editUser keeps an admin, unless it is the owner who asks: the owner can always make another.
func (s *Service) editUser(ctx context.Context, caller Caller, ref UserRef, action string, edit func(txn, *User)) (User, error) {
	if err := needAdmin(caller, "changing an account"); err != nil {
		return User{}, err
	}
	return write(ctx, s, func(t txn) (User, error) {
		user, err := t.account(caller, ref)
		if err != nil {
			return user, err
		}
		edit(t, &user)
		t.SetUser(user)
		if _, admins := t.CountUsers(); admins == 0 && !caller.IsOwner {
			return user, fault.New(fault.Conflict, "this would leave the server with no admin; make another user one first")
		}
		t.Audit(caller.Entry(action, user.ID, user.Email))
		return shown(user), nil
	})
}

// ChangePasswordArgs are those of ChangePassword. Current is needed for the caller's own account only.
type ChangePasswordArgs struct {
	UserRef
	Current  string `json:"current,omitempty"`
	Password string `json:"password"`
}

// ChangePassword ends all the user's sessions and grants, the caller's own too. API keys stay.
func (s *Service) ChangePassword(ctx context.Context, caller Caller, args ChangePasswordArgs) (User, error) {
	user, err := read(ctx, s, func(t txn) (User, error) { return t.account(caller, args.UserRef) })
	if err != nil {
		return User{}, err
	}
	hash, err := s.newPassword(ctx, args.Password)
	if err != nil {
		return User{}, err
	}
	set := func(t txn) User {
		latest, _ := t.User(user.ID)
		latest.PasswordHash = hash
		t.SetUser(latest)
		t.SignOutEverywhere(user.ID)
		t.Audit(caller.Entry("user.password", user.ID, user.Email))
		return shown(latest)
	}
	if user.ID != caller.UserID {
		return write(ctx, s, func(t txn) (User, error) { return set(t), nil })
	}
	own := func(txn) guess { return guess{user, []rate{rateOf(MaxGuesses, "current password", user.ID)}} }
	return tryPassword(ctx, s, args.Current, own, func(t txn, _ guess, isRight bool) (User, error) {
		if !isRight {
			return User{}, kept{invalid("the current password is wrong")}
		}
		return set(t), nil
	})
}

// NamesArgs are those of Names.
type NamesArgs struct {
	UserIDs []string `json:"userIds"`
}

// Names gives emails by user id, and leaves out what is no id. An id cannot be guessed: the caller has it from a
// project in which that user has worked.
func (s *Service) Names(ctx context.Context, caller Caller, args NamesArgs) (map[string]string, error) {
	return read(ctx, s, func(t txn) (map[string]string, error) {
		if err := caller.NeedSignIn(); err != nil {
			return nil, err
		}
		names, asked := map[string]string{}, map[string]bool{}
		for _, id := range args.UserIDs {
			if asked[id] {
				continue
			}
			if asked[id] = true; len(asked) > MaxPage {
				return nil, fault.New(fault.LimitExceeded, "at most %d users can be named at once", MaxPage)
			}
			if user, exists := t.User(id); exists {
				names[id] = user.Email
			}
		}
		return names, nil
	})
}
