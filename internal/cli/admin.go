package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/auth"
	"rote/internal/macro"
	"rote/internal/store"
	"rote/internal/vault"
	"rote/internal/workspace"
)

// adminCommands are in the order in which help lists them.
var adminCommands = []func(*options) *cobra.Command{
	adminUserCommand,
	adminKeyCommand,
	adminMemberCommand,
	adminAuditCommand,
	adminBackupCommand,
	adminRestoreCommand,
}

func adminCommand(o *options) *cobra.Command {
	command := group(o, "admin", "Look after a team server's accounts and data, also while it runs", adminCommands...)
	command.Example = "  rote admin user add ada@example.com --admin\n" +
		"  rote admin key create ada@example.com --name ci\n" +
		"  rote admin member add Shop ada@example.com --role editor"
	o.addDatabaseFlag(command)
	return command
}

// group makes a command that only holds others.
func group(o *options, name, short string, members ...func(*options) *cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, RunE: func(command *cobra.Command, _ []string) error { return command.Help() }}
	var names []string
	for _, build := range members {
		member := build(o)
		command.AddCommand(member)
		names = append(names, member.Name())
	}
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		return fmt.Errorf("%s has no command %q%s", name, args[0], macro.DidYouMean(args[0], names))
	}
	return command
}

// administration is what an admin command works with. Whoever can open the database is its owner.
type administration struct {
	*cobra.Command
	ctx       context.Context
	owner     auth.Caller
	accounts  *auth.Service
	workspace *workspace.Service
}

func (o *options) administering(run func(administration, []string) error) func(*cobra.Command, []string) error {
	return o.using(func(command *cobra.Command, args []string, e *engine) error {
		open := func(ctx context.Context) (*store.Store, error) { return o.teamStore(ctx, e) }
		owner := auth.Caller{IsOwner: true, Via: "rote admin"}
		return run(administration{command, command.Context(), owner, auth.New(open), workspace.New(open, vault.New(o.home))}, args)
	})
}

// say tells what has been done, unless it has failed.
func (a administration) say(err error, format string, args ...any) error {
	if err == nil {
		fmt.Fprintln(a.OutOrStdout(), printable(fmt.Sprintf(format, args...)))
	}
	return err
}

func (a administration) project(nameOrID string) (workspace.ProjectRef, error) {
	found, err := a.workspace.Resolve(a.ctx, a.owner, workspace.ResolveArgs{Project: nameOrID})
	return workspace.ProjectRef{ProjectID: found.ProjectID}, err
}

// listing is a command that prints a table or, with --json, all that fetch has given.
func listing[T any](o *options, command *cobra.Command, head, empty string, fetch func(administration, []string) (T, error), rows func(T) [][]string) *cobra.Command {
	asJSON := command.Flags().Bool("json", false, "print JSON")
	command.RunE = o.administering(func(a administration, args []string) error {
		list, err := fetch(a, args)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return printJSON(a.OutOrStdout(), list)
		case len(rows(list)) == 0:
			a.PrintErrln(empty)
			return nil
		}
		table := tabwriter.NewWriter(a.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, head)
		for _, row := range rows(list) {
			for i, cell := range row {
				row[i] = printable(cmp.Or(cell, "-"))
			}
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		return table.Flush()
	})
	return command
}

func minuteOf(at time.Time) string {
	if at.IsZero() {
		return "never"
	}
	return at.Local().Format("2006-01-02 15:04")
}

func adminAuditCommand(o *options) *cobra.Command {
	command := &cobra.Command{Use: "audit", Short: "Print the audit log, from the newest entry", Args: needs("no arguments", 0, 0)}
	var asked auth.AuditArgs
	project := command.Flags().String("project", "", "only the project with this `name` or id")
	command.Flags().StringVar(&asked.Action, "action", "", "only this `action`, such as secret.release, or all of a kind, such as key")
	command.Flags().IntVar(&asked.Limit, "limit", 50, "at most this `number` of entries, up to 1000")
	command.Flags().StringVar(&asked.Cursor, "cursor", "", "go on after the entry with this `id`, the nextCursor of --json")
	return listing(o, command, "TIME\tWHO\tPROJECT\tACTION\tDETAIL\tTHROUGH", "The audit log has no such entry.",
		func(a administration, _ []string) (auth.AuditLog, error) {
			if *project != "" {
				found, err := a.project(*project)
				if asked.ProjectID = found.ProjectID; err != nil {
					return auth.AuditLog{}, err
				}
			}
			return a.accounts.ListAudit(a.ctx, a.owner, asked)
		},
		func(log auth.AuditLog) (rows [][]string) {
			for _, e := range log.Entries {
				rows = append(rows, []string{minuteOf(e.At), cmp.Or(e.Email, e.UserID), e.ProjectName, e.Action, e.Detail, e.Via})
			}
			return rows
		})
}
