package workspace

import (
	"cmp"
	"context"
	"slices"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/store"
)

// Members is a page of them.
type Members struct {
	Members []store.Member `json:"members"`
	More
}

// ListMembers lists a project's members by id.
func (s *Service) ListMembers(ctx context.Context, caller Caller, args ProjectPage) (Members, error) {
	return read(ctx, s, caller, Viewer, args.subject(), func(in *scope) (list Members, err error) {
		list.Members, list.More, err = paged(args.Page, "members", func(w store.Window) []store.Member { return in.Members(in.projectID, w) },
			func(m store.Member) store.Mark { return store.Mark{ID: m.UserID} })
		return list, err
	})
}

// AddMemberArgs are those of AddMember.
type AddMemberArgs struct {
	ProjectRef
	Email string `json:"email"`
	Role  Role   `json:"role"`
}

// AddMember is SetMember for the account with an email.
func (s *Service) AddMember(ctx context.Context, caller Caller, args AddMemberArgs) (store.Member, error) {
	return write(ctx, s, caller, Admin, args.subject(), "member.set", func(in *scope) (store.Member, error) {
		user, err := auth.FindUser(in.Tx, args.Email)
		if err != nil {
			return store.Member{}, err
		}
		return in.giveRole(user.ID, args.Role)
	})
}

// MemberRef names a user in a project.
type MemberRef struct {
	ProjectRef
	UserID string `json:"userId"`
}

// SetMemberArgs are those of SetMember.
type SetMemberArgs struct {
	MemberRef
	Role Role `json:"role"`
}

// SetMember gives a user a role, in the place of any other.
func (s *Service) SetMember(ctx context.Context, caller Caller, args SetMemberArgs) (store.Member, error) {
	return write(ctx, s, caller, Admin, args.subject(), "member.set", func(in *scope) (store.Member, error) {
		userID, err := line("the user's id", args.UserID, MaxName)
		if err != nil {
			return store.Member{}, err
		}
		return in.giveRole(userID, args.Role)
	})
}

// giveRole takes the owner's word for an id. Anyone else could leave a project to an admin who does not exist.
func (in *scope) giveRole(userID string, role Role) (store.Member, error) {
	user, exists := in.User(userID)
	member := store.Member{UserID: userID, Role: string(role), Email: user.Email, Disabled: user.Disabled}
	switch {
	case !slices.Contains(roles, role):
		return member, invalid("the role must be viewer, editor or admin, not %.40q", role)
	case !exists && !in.caller.IsOwner && in.Role(in.projectID, userID) == "":
		return member, fault.New(fault.NotFound, "there is no account with the id %.80q", userID)
	}
	return member, in.setMember(member)
}

// RemoveMember takes a user's role away. It also knows the user by email.
func (s *Service) RemoveMember(ctx context.Context, caller Caller, args MemberRef) (Deleted, error) {
	return write(ctx, s, caller, Admin, args.subject(), "member.remove", func(in *scope) (Deleted, error) {
		user, _ := auth.FindUser(in.Tx, args.UserID)
		userID := cmp.Or(user.ID, args.UserID)
		if in.Role(in.projectID, userID) == "" {
			return Deleted{}, fault.New(fault.NotFound, "the project has no member %.254q", args.UserID)
		}
		return Deleted{userID, cmp.Or(user.Email, userID), true}, in.setMember(store.Member{UserID: userID})
	})
}

// setMember keeps a project's last admin. One that the owner has made has none to keep.
func (in *scope) setMember(m store.Member) error {
	had := in.CountMembers(in.projectID, string(Admin))
	in.SetMember(in.projectID, m)
	if had > 0 && in.CountMembers(in.projectID, string(Admin)) == 0 {
		return conflict("this would leave the project with no admin; make another member one first")
	}
	return nil
}
