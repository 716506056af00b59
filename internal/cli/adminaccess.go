package cli

import (
	"cmp"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"rote/internal/auth"
	"rote/internal/fault"
	"rote/internal/workspace"
)

func adminKeyCommand(o *options) *cobra.Command {
	return group(o, "key", "Create, list and revoke API keys", keyCreate, keyList, keyRevoke)
}

func keyCreate(o *options) *cobra.Command {
	command := &cobra.Command{Use: "create EMAIL", Short: "Print a new API key, which has all that user's rights", Args: needs("an email", 1, 1)}
	name := command.Flags().String("name", "", "a `name` that says what the key is for")
	command.RunE = o.administering(func(a administration, args []string) error {
		key, err := a.accounts.CreateKey(a.ctx, a.owner, auth.CreateKeyArgs{UserRef: auth.UserRef{User: args[0]}, Name: *name})
		if err != nil {
			return err
		}
		if isTerminal(os.Stdout) {
			a.PrintErrf("This is the key %s. Copy it now: it cannot be shown again.\n", key.ID)
		}
		_, err = fmt.Fprintln(a.OutOrStdout(), key.Secret)
		return err
	})
	return command
}

func keyList(o *options) *cobra.Command {
	command := &cobra.Command{Use: "list [EMAIL]", Aliases: []string{"ls"}, Short: "List everyone's API keys, or one user's", Args: needs("at most an email", 0, 1)}
	return listing(o, command, "ID\tENDS IN\tCREATED\tLAST USED\tUSER\tNAME", "There is no API key. Make one with `rote admin key create EMAIL`.",
		func(a administration, args []string) (auth.Keys, error) {
			asked := auth.ListKeysArgs{Everyones: len(args) == 0}
			if !asked.Everyones {
				asked.User = args[0]
			}
			return a.accounts.ListKeys(a.ctx, a.owner, asked)
		},
		func(list auth.Keys) (rows [][]string) {
			for _, key := range list.Keys {
				rows = append(rows, []string{key.ID, key.Hint, minuteOf(key.CreatedAt), minuteOf(key.UsedAt), key.Email, key.Name})
			}
			return rows
		})
}

func keyRevoke(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "revoke ID", Short: "Revoke an API key at once, by its id or by the key itself", Args: needs("a key's id", 1, 1),
		RunE: o.administering(func(a administration, args []string) error {
			key, err := a.accounts.RevokeKey(a.ctx, a.owner, auth.KeyRef{KeyID: args[0]})
			return a.say(err, "Revoked the key %q (%s) of %s.", key.Name, key.ID, key.Email)
		}),
	}
}

func adminMemberCommand(o *options) *cobra.Command {
	return group(o, "member", "Give users roles in projects", memberAdd, memberList, memberRemove)
}

func memberAdd(o *options) *cobra.Command {
	command := &cobra.Command{Use: "add PROJECT EMAIL --role ROLE", Short: "Give a user a role in a project, in the place of any other", Args: needs("a project's id or name, and an email", 2, 2)}
	role := command.Flags().String("role", "", "the `role`: viewer, editor or admin")
	command.RunE = o.administering(func(a administration, args []string) error {
		if *role == "" {
			return fault.New(fault.InvalidArgument, "give --role: viewer (reads), editor (writes and executes) or admin (members and secrets too)")
		}
		project, err := a.project(args[0])
		if err != nil {
			return err
		}
		member, err := a.workspace.AddMember(a.ctx, a.owner, workspace.AddMemberArgs{ProjectRef: project, Email: args[1], Role: workspace.Role(*role)})
		return a.say(err, "%s has the role %s in %s.", member.Email, member.Role, args[0])
	})
	return command
}

func memberList(o *options) *cobra.Command {
	command := &cobra.Command{Use: "list PROJECT", Aliases: []string{"ls"}, Short: "List a project's members", Args: needs("a project's id or name", 1, 1)}
	return listing(o, command, "ROLE\tEMAIL", "The project has no member. Admins of the server can use it all the same.",
		func(a administration, args []string) (all workspace.Members, err error) {
			var asked workspace.ProjectPage
			asked.ProjectRef, err = a.project(args[0])
			for hasMore := true; hasMore && err == nil; hasMore = asked.Cursor != "" {
				earlier := all.Members
				all, err = a.workspace.ListMembers(a.ctx, a.owner, asked)
				all.Members, asked.Cursor = append(earlier, all.Members...), all.NextCursor
			}
			return all, err
		},
		func(list workspace.Members) (rows [][]string) {
			for _, member := range list.Members {
				rows = append(rows, []string{member.Role, cmp.Or(member.Email, member.UserID)})
			}
			return rows
		})
}

func memberRemove(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "remove PROJECT EMAIL", Aliases: []string{"rm"}, Short: "Take a user's role in a project away", Args: needs("a project's id or name, and an email", 2, 2),
		RunE: o.administering(func(a administration, args []string) error {
			project, err := a.project(args[0])
			if err != nil {
				return err
			}
			gone, err := a.workspace.RemoveMember(a.ctx, a.owner, workspace.MemberRef{ProjectRef: project, UserID: args[1]})
			return a.say(err, "Removed %s from %s.", gone.Name, args[0])
		}),
	}
}
