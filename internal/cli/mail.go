package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"rote/internal/macro"
	"rote/internal/mail"
)

func mailCommand(o *options) *cobra.Command {
	command := group(o, "mail", "Set up the IMAP accounts that the mail steps read", mailSet, mailList, mailDelete)
	command.Example = "  rote mail set --host imap.example.com --user ops@example.com"
	return command
}

func accountName(args []string) string { return append(args, macro.DefaultAccount)[0] }

func mailSet(o *options) *cobra.Command {
	command := &cobra.Command{
		Use: "set [NAME] --host HOST --user USER", Short: "Try an account and save it; its password is read from standard input",
		// An argument too many is likely the password, so no message repeats one.
		Args: func(command *cobra.Command, args []string) error {
			if len(args) > 1 {
				return fmt.Errorf("set takes the account's name alone, and reads the password from standard input")
			}
			return command.ValidateRequiredFlags()
		},
	}
	var account mail.Account
	flags := command.Flags()
	flags.StringVar(&account.Host, "host", "", "the IMAP server's `name`")
	flags.StringVar(&account.User, "user", "", "the `name` to sign in with")
	flags.IntVar(&account.Port, "port", 0, "the server's `port` (default 993, or 143 with --starttls)")
	flags.BoolVar(&account.StartTLS, "starttls", false, "begin in plain text and change to TLS")
	flags.StringVar(&account.Mailbox, "mailbox", "", "the `folder` to read (default INBOX)")
	flags.StringVar(&account.CAFile, "ca-file", "", "trust the certificates in this PEM `file`, in place of the system's")
	_ = command.MarkFlagRequired("host")
	_ = command.MarkFlagRequired("user")
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) (err error) {
		if account.CAFile != "" {
			if account.CAFile, err = filepath.Abs(account.CAFile); err != nil {
				return err
			}
		}
		if account.Password, err = readSecret(command.Context(), "Password of "+account.User); err != nil {
			return err
		}
		if err = e.jobs.SetMailAccount(command.Context(), accountName(args), account); err == nil {
			command.PrintErrf("Signed in to %s, and saved it as the account %q.\n", account, accountName(args))
		}
		return err
	})
	return command
}

func mailList(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the accounts", Args: needs("no arguments", 0, 0),
		RunE: o.using(func(command *cobra.Command, _ []string, e *engine) error {
			names, err := e.jobs.MailAccounts()
			if err == nil && len(names) == 0 {
				command.PrintErrln("No account is saved yet. Add one with `rote mail set --host HOST --user USER`.")
			}
			for _, name := range names {
				account, err := e.jobs.MailAccount(name)
				if err != nil {
					return err
				}
				fmt.Fprintln(command.OutOrStdout(), printable(name+"  "+account.String()))
			}
			return err
		}),
	}
}

func mailDelete(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "delete [NAME]", Aliases: []string{"rm"}, Short: "Forget an account", Args: needs("an account's name", 0, 1),
		RunE: o.using(func(command *cobra.Command, args []string, e *engine) error {
			err := e.jobs.DeleteMailAccount(accountName(args))
			if err == nil {
				command.PrintErrf("Deleted the account %q.\n", accountName(args))
			}
			return err
		}),
	}
}
