package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/store"
)

func macroCommand(o *options) *cobra.Command {
	return group(o, "macro", "List, show, add and remove saved macros", macroList, macroShow, macroAdd, macroRemove)
}

func macroList(o *options) *cobra.Command {
	command := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the saved macros", Args: needs("no arguments", 0, 0)}
	command.Flags().Bool("json", false, "print JSON")
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		list, err := e.jobs.Macros(command.Context())
		if err != nil {
			return err
		}
		var rows [][]string
		for _, m := range list {
			var data string
			if m.DataFile != "" {
				data = "file"
			} else if m.DataRows > 0 {
				data = fmt.Sprint(m.DataRows)
			}
			rows = append(rows, []string{m.ID, fmt.Sprint(m.Version), fmt.Sprint(m.StepCount), data, string(cmp.Or(m.LastRunStatus, "never")), m.Name})
		}
		return printList(command, map[string]any{"macros": list}, "ID\tVERSION\tSTEPS\tROWS\tLAST RUN\tNAME",
			"No macro is saved yet. Add one with `rote macro add FILE`, or have an agent create one.", rows)
	})
	return command
}

func macroShow(o *options) *cobra.Command {
	command := &cobra.Command{Use: "show NAME", Short: "Print a saved macro as a macro file", Args: needs("a macro's name or id", 1, 1)}
	version := command.Flags().Int("version", 0, "print the version with this `number`, not the latest")
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		saved, err := e.jobs.Macro(command.Context(), args[0], *version)
		if err != nil {
			return err
		}
		return printJSON(command.OutOrStdout(), saved.Macro)
	})
	return command
}

func macroAdd(o *options) *cobra.Command {
	command := &cobra.Command{Use: "add FILE", Short: "Check a macro file and save it", Args: needs("a macro file", 1, 1)}
	name := command.Flags().String("name", "", "save it under this `name`")
	replace := command.Flags().Bool("replace", false, "save it as the next version of the macro with the same name")
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		ctx := command.Context()
		m, err := readMacro(args[0])
		if err != nil {
			return err
		}
		m.Name = cmp.Or(*name, m.Name)
		var saved store.MacroInfo
		switch old, findErr := e.jobs.Find(ctx, m.Name); {
		case fault.Is(findErr, fault.NotFound):
			saved, err = e.jobs.Create(ctx, m)
		case findErr != nil:
			err = findErr
		case *replace:
			saved, err = e.jobs.Revise(ctx, old.ID, func(*macro.Macro) (*macro.Macro, error) { return m, nil })
		default:
			err = fault.New(fault.Conflict, "a macro named %q is saved already; pass --replace to save its next version, or --name for another name", m.Name)
		}
		if err == nil {
			fmt.Fprintf(command.OutOrStdout(), "Saved %q as %s, version %d, with %s.\n", saved.Name, saved.ID, saved.Version, plural(saved.StepCount, "step"))
		}
		return err
	})
	return command
}

func macroRemove(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "rm NAME", Aliases: []string{"remove", "delete"}, Short: "Remove a saved macro and all its versions", Args: needs("a macro's name or id", 1, 1),
		RunE: o.using(func(command *cobra.Command, args []string, e *engine) error {
			removed, err := e.jobs.Delete(command.Context(), args[0])
			if err == nil {
				fmt.Fprintf(command.OutOrStdout(), "Removed %q (%s).\n", removed.Name, removed.ID)
			}
			return err
		}),
	}
}
