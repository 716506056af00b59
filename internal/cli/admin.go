package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"rote/internal/auth"
	"rote/internal/store"
	"rote/internal/vault"
	"rote/internal/workspace"
)

func adminCommand(o *options) *cobra.Command {
	command := group(o, "admin", "Look after a team server's accounts and data, also while it runs",
		adminUserCommand, adminKeyCommand, adminMemberCommand, adminAuditCommand, adminBackupCommand, adminRestoreCommand)
	command.Example = "  rote admin user add ada@example.com --admin\n" +
		"  rote admin key create ada@example.com --name ci\n" +
		"  rote admin member add Shop ada@example.com --role editor"
	o.addDatabaseFlag(command)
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
	command.Flags().Bool("json", false, "print JSON")
	command.RunE = o.administering(func(a administration, args []string) error {
		list, err := fetch(a, args)
		if err != nil {
			return err
		}
		return printList(command, list, head, empty, rows(list))
	})
	return command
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
