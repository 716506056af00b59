package cli

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rote/internal/fault"
	"rote/internal/macro"
)

// needs is cobra.ExactArgs with a message that says what the arguments are.
func needs(what string, least, most int) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return fmt.Errorf("%s needs %s", command.Name(), what)
		case len(args) > most && command.Flags().Lookup("data") != nil && looksLikeData(args[most]):
			return fmt.Errorf("%s takes %s; give the rows as --data %s", command.Name(), what, args[most])
		case len(args) > most && strings.Contains(command.Use, "NAME"):
			return fmt.Errorf("%s takes %s, and %q is one argument too many; put a name with spaces in quotes", command.Name(), what, args[most])
		case len(args) > most:
			return fmt.Errorf("%s takes %s, and %q is one argument too many", command.Name(), what, args[most])
		}
		return nil
	}
}

// group makes a command that holds others. It prints its help, unless it is given a function of its own.
func group(o *options, name, short string, members ...func(*options) *cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	var names []string
	for _, build := range members {
		member := build(o)
		command.AddCommand(member)
		names = append(names, member.Name())
	}
	command.Args = func(_ *cobra.Command, args []string) error {
		// ValidArgs are words for the command's own function.
		if len(args) == 0 || len(args) == 1 && slices.Contains(command.ValidArgs, args[0]) {
			return nil
		}
		return fmt.Errorf("%s has no command %q%s", name, args[0], macro.DidYouMean(args[0], slices.Concat(command.ValidArgs, names)))
	}
	return command
}

// parseFlag gives the zero value for a flag that was not given.
func parseFlag[T any](name, text string, parse func(string) (T, error)) (value T, err error) {
	if text == "" {
		return value, nil
	}
	if value, err = parse(text); err != nil {
		err = fmt.Errorf("--%s: %w", name, err)
	}
	return value, err
}

// refuseEmpty keeps an unset shell variable from having other rows or tests run than were meant, or elsewhere.
func refuseEmpty(flags *pflag.FlagSet, names ...string) error {
	for _, name := range names {
		if flag := flags.Lookup(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fault.New(fault.InvalidArgument, "--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

func valuesOf(flag *pflag.Flag) []string {
	if list, isList := flag.Value.(pflag.SliceValue); isList {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// givenFlags repeats, for a shell, those of the named flags that were given.
func givenFlags(flags *pflag.FlagSet, names ...string) (words string) {
	for _, name := range names {
		flag := flags.Lookup(name)
		if !flag.Changed {
			continue
		}
		for _, value := range valuesOf(flag) {
			if words += " --" + name; flag.NoOptDefVal == "" || value != flag.NoOptDefVal {
				words += "=" + shellWord(value)
			}
		}
	}
	return words
}

var (
	plainWord    = regexp.MustCompile(`^[\w./:@=-]+$`)
	shellsExpand = regexp.MustCompile("[\"$`!]|\\\\$")
)

// shellWord prefers double quotes, which Windows takes too.
func shellWord(text string) string {
	switch {
	case plainWord.MatchString(text):
		return text
	case shellsExpand.MatchString(text):
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return `"` + text + `"`
}
