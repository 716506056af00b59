package cli

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"rote/internal/auth"
	"rote/internal/fault"
)

func adminUserCommand(o *options) *cobra.Command {
	return group(o, "user", "Add, list and change accounts", userAdd, userList, userPasswd,
		userEdit("disable", "End an account's sessions and connections, and refuse its API keys", "Disabled %s.", func(a administration, user auth.UserRef) (auth.User, error) {
			return a.accounts.DisableUser(a.ctx, a.owner, user)
		}),
		userEdit("enable", "Let a disabled account in again", "Enabled %s.", func(a administration, user auth.UserRef) (auth.User, error) {
			return a.accounts.EnableUser(a.ctx, a.owner, user)
		}),
		userEdit("promote", "Make a user an admin of the server and of every project", "%s is an admin of the server.", func(a administration, user auth.UserRef) (auth.User, error) {
			return a.accounts.SetAdmin(a.ctx, a.owner, auth.SetAdminArgs{UserRef: user, IsAdmin: true})
		}),
		userEdit("demote", "Leave a user only their roles in projects", "%s is no admin of the server.", func(a administration, user auth.UserRef) (auth.User, error) {
			return a.accounts.SetAdmin(a.ctx, a.owner, auth.SetAdminArgs{UserRef: user})
		}))
}

func userEdit(name, short, done string, edit func(administration, auth.UserRef) (auth.User, error)) func(*options) *cobra.Command {
	return func(o *options) *cobra.Command {
		return &cobra.Command{Use: name + " EMAIL", Short: short, Args: needs("an email", 1, 1), RunE: o.administering(func(a administration, args []string) error {
			user, err := edit(a, auth.UserRef{User: args[0]})
			return a.say(err, done, user.Email)
		})}
	}
}

// withPassword makes a command that takes an email, and a password from standard input or from a person.
func withPassword(o *options, name, short string, run func(a administration, email, password string) error) *cobra.Command {
	command := &cobra.Command{
		Use: name + " EMAIL", Short: short,
		// An argument too many is likely the password, so no message repeats one.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New(name + " takes the email alone, and asks for the password or reads it with --password-stdin")
			}
			return nil
		},
	}
	fromStdin := command.Flags().Bool("password-stdin", false, "read the password from standard input; without this, a terminal asks for it")
	command.RunE = o.administering(func(a administration, args []string) error {
		if !*fromStdin && !isTerminal(os.Stdin) {
			return fault.New(fault.InvalidArgument, "there is no terminal to ask for the password; pipe it in, with --password-stdin")
		}
		password, err := readSecret(a.ctx, "Password")
		if err != nil {
			return err
		}
		if isTerminal(os.Stdin) {
			if again, err := readSecret(a.ctx, "The same again"); err != nil {
				return err
			} else if again != password {
				return fault.New(fault.InvalidArgument, "the two passwords differ, so nothing was saved")
			}
		}
		return run(a, args[0], password)
	})
	return command
}

func userAdd(o *options) *cobra.Command {
	var isAdmin bool
	command := withPassword(o, "add", "Make an account", func(a administration, email, password string) error {
		user, err := a.accounts.AddUser(a.ctx, a.owner, auth.AddUserArgs{Email: email, Password: password, IsAdmin: isAdmin})
		return a.say(err, "Added the %s %s (%s).", standingOf(user), user.Email, user.ID)
	})
	command.Flags().BoolVar(&isAdmin, "admin", false, "make it an admin of the server and of every project")
	return command
}

func userPasswd(o *options) *cobra.Command {
	return withPassword(o, "passwd", "Set an account's password, which ends its sessions and connections", func(a administration, email, password string) error {
		user, err := a.accounts.ChangePassword(a.ctx, a.owner, auth.ChangePasswordArgs{UserRef: auth.UserRef{User: email}, Password: password})
		return a.say(err, "Changed the password of %s, and ended their sessions and connections. Their API keys still work.", user.Email)
	})
}

func standingOf(user auth.User) string {
	switch {
	case user.Disabled:
		return "disabled"
	case user.IsAdmin:
		return "admin"
	default:
		return "user"
	}
}

func userList(o *options) *cobra.Command {
	command := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the accounts", Args: needs("no arguments", 0, 0)}
	return listing(o, command, "ID\tKIND\tADDED\tEMAIL", "There is no account yet. Add one with `rote admin user add EMAIL --admin`.",
		func(a administration, _ []string) (auth.Users, error) {
			return a.accounts.ListUsers(a.ctx, a.owner, auth.None{})
		},
		func(list auth.Users) (rows [][]string) {
			for _, user := range list.Users {
				rows = append(rows, []string{user.ID, standingOf(user), minuteOf(user.CreatedAt), user.Email})
			}
			return rows
		})
}
