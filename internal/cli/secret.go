package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"
	"golang.org/x/term"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/vault"
)

func secretCommand(o *options) *cobra.Command {
	command := group(o, "secret", "Save passwords that macros can type and no one is shown", secretSet, secretList, secretDelete)
	command.Example = "  rote secret set crm --origin https://crm.example   then type {{secret.crm}} in a macro"
	return command
}

func (o *options) usingVault(run func(*cobra.Command, []string, *vault.Vault) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		if err := o.resolve(command); err != nil {
			return err
		}
		return run(command, args, vault.New(o.home))
	}
}

func secretSet(o *options) *cobra.Command {
	command := &cobra.Command{
		Use: "set NAME --origin URL", Short: "Save a secret, whose value is read from standard input",
		// An argument too many is likely the value, so no message repeats one.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || strings.Contains(args[0], "=") {
				return fmt.Errorf("set takes the secret's name alone, and reads its value from standard input, which no shell keeps in its history")
			}
			return nil
		},
	}
	origins := command.Flags().StringArray("origin", nil, "the `URL` of a site that it may be typed into; repeatable")
	command.RunE = o.usingVault(func(command *cobra.Command, args []string, v *vault.Vault) error {
		// These come first, so that no one types a password in vain.
		if err := macro.CheckSecretName(args[0]); err != nil {
			return err
		}
		if _, err := vault.ParseOrigins(*origins); err != nil {
			return err
		}
		value, err := readSecret(command.Context(), "Value of "+args[0])
		if err != nil {
			return err
		}
		info, err := v.Set(args[0], value, *origins)
		if err != nil {
			return err
		}
		command.PrintErrf("Saved {{secret.%s}} for %s. The key is in %s.\n", info.Name, strings.Join(info.Origins, ", "), v.KeyPlace())
		switch {
		case utf8.RuneCountInString(strings.TrimSpace(value)) < vault.MinMaskedChars:
			command.PrintErrln("It is too short to be masked where a page repeats it.")
		case !vault.IsDistinct(value):
			command.PrintErrln("It is a short word or number, and will show as *** also where a page has it by chance.")
		}
		return nil
	})
	return command
}

// readSecret reads all of standard input less its last line break or, in a terminal, one line that is not shown.
func readSecret(ctx context.Context, prompt string) (string, error) {
	read := func() ([]byte, error) {
		// UTF-16 takes two bytes for one, and what is cut off here is still too long for the vault.
		return io.ReadAll(transform.NewReader(io.LimitReader(os.Stdin, 4*vault.MaxValueBytes), unicode.BOMOverride(transform.Nop)))
	}
	if fd := int(os.Stdin.Fd()); isTerminal(os.Stdin) {
		// The echo is off before the prompt shows, and on again however this ends.
		state, err := term.MakeRaw(fd)
		if err != nil {
			return "", err
		}
		defer func() { _ = term.Restore(fd, state) }()
		read = func() ([]byte, error) {
			line, err := term.NewTerminal(struct {
				io.Reader
				io.Writer
			}{os.Stdin, os.Stderr}, "").ReadPassword(prompt + " (not shown): ")
			return []byte(line), err
		}
	}
	var value []byte
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return "", context.Cause(ctx)
	case err := <-done:
		// That is how Ctrl-C and Ctrl-D at the prompt come back.
		if errors.Is(err, io.EOF) {
			fmt.Fprint(os.Stderr, "\r\n")
			return "", fault.New(fault.Cancelled, "interrupted")
		} else if err != nil {
			return "", fault.New(fault.InvalidArgument, "cannot read the value from standard input: %v", err)
		}
		return strings.TrimSuffix(strings.TrimSuffix(string(value), "\n"), "\r"), nil
	}
}

func secretList(o *options) *cobra.Command {
	command := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the names and origins of the secrets", Args: needs("no arguments", 0, 0)}
	command.Flags().Bool("json", false, "print JSON")
	command.RunE = o.usingVault(func(command *cobra.Command, _ []string, v *vault.Vault) error {
		list, err := v.List()
		if err != nil {
			return err
		}
		var rows [][]string
		for _, info := range list {
			where := strings.Join(info.Origins, ", ")
			if info.Private {
				where = "no page"
			}
			rows = append(rows, []string{info.Name, info.Updated.Local().Format(time.DateOnly), where})
		}
		return printList(command, map[string]any{"secrets": list}, "NAME\tSAVED\tTYPED INTO",
			"No secret is saved yet. Add one with `rote secret set NAME --origin URL`.", rows)
	})
	return command
}

func secretDelete(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "delete NAME", Aliases: []string{"rm"}, Short: "Delete a secret for good", Args: needs("a secret's name", 1, 1),
		RunE: o.usingVault(func(command *cobra.Command, args []string, v *vault.Vault) error {
			err := v.Delete(args[0])
			// All that list shows can be deleted, or a vault whose key is lost could not be emptied.
			if fault.Is(err, fault.NotFound) && v.DeletePrivate(args[0]) == nil {
				err = nil
			}
			if err == nil {
				command.PrintErrf("Deleted %s.\n", printable(args[0]))
			}
			return err
		}),
	}
}
