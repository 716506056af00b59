package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"rote/internal/tester"
)

func variableCommand(o *options) *cobra.Command {
	set := &cobra.Command{
		Use: "set KEY", Short: "Save a secret variable, whose value is read from standard input",
		// An argument too many is likely the value, so no message repeats one.
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || strings.Contains(args[0], "=") {
				return errors.New("set takes the variable's key alone, and reads its value from standard input, which no shell keeps in its history")
			}
			return nil
		},
	}
	project := set.Flags().String("project", "", "the project's `name` or id (default: the only one)")
	environment := set.Flags().String("env", "", "the environment's `name` or id (default: the only one)")
	set.RunE = o.usingTester(func(command *cobra.Command, args []string, t *tester.Tester) error {
		found, err := t.SetSecret(command.Context(), *project, *environment, args[0], func() (string, error) {
			return readSecret(command.Context(), "Value of "+printable(args[0]))
		})
		if err == nil {
			command.PrintErrln(printable(fmt.Sprintf("Saved {{%s}} as a secret of the environment %q in %q.", args[0], found.EnvironmentName, found.ProjectName)))
		}
		return err
	})
	command := &cobra.Command{
		Use: "variable", Short: "Give a test environment a secret without showing it to an agent",
		Example: "  rote variable set password --env staging   then type {{password}} in a test",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("variable has one command, set")
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(set)
	return command
}
