package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/backup"
	"rote/internal/fault"
	"rote/internal/store"
)

// transfer has the flags of backup and of restore.
type transfer struct {
	backup.Options
	withoutArtifacts bool
}

func (t *transfer) declare(o *options, command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&t.KeyFile, "key-file", "", "the `file` with the key to the backup's secrets (default FILE.key)")
	flags.BoolVar(&t.WithoutSecrets, "without-secrets", false, "leave the secrets out; secret variables must then be set again")
	flags.BoolVar(&t.withoutArtifacts, "without-artifacts", false, "leave the files of executions out")
	o.addArtifactsFlag(command)
}

func (t *transfer) open(ctx context.Context, o *options, e *engine, file string) (err error) {
	t.File, t.Home = file, o.home
	if t.Store, err = o.teamStore(ctx, e); err == nil && !t.withoutArtifacts {
		t.Artifacts, err = o.teamArtifacts(ctx)
	}
	return err
}

func adminBackupCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write the database, its secrets and its artifacts into one file",
		Long: "Write the database, its secrets and its artifacts into one file. Servers may keep running.\n\n" +
			"The secrets are encrypted. Their key goes into a second file, which is made if it is not there.\nKeep that somewhere else than the backup.",
		Example: "  rote admin backup /backups/rote.zip --key-file /etc/rote/backup.key",
		Args:    needs("a file's name", 1, 1),
	}
	var t transfer
	t.declare(o, command)
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		// Opening would make one, and a mistyped home would be backed up night after night.
		if _, err := os.Stat(filepath.Join(o.home, store.FileName)); o.databaseURL() == "" && errors.Is(err, fs.ErrNotExist) {
			return fault.New(fault.NotFound, "%s has no database to back up; name the server's with --home or --database", o.home)
		}
		if err := t.open(command.Context(), o, e, args[0]); err != nil {
			return err
		}
		summary, err := backup.Write(command.Context(), t.Options)
		if err != nil {
			return err
		}
		out := command.OutOrStdout()
		say(out, "Backed up %s to %s: %s.", t.Store, t.File, holdings(summary))
		if summary.KeyFile != "" {
			also := ""
			if strings.TrimSpace(os.Getenv("ROTE_KEY")) != "" {
				also = " The present ROTE_KEY opens them too."
			}
			say(out, "Its secrets are encrypted with the key in %s, which a restore needs. Keep that somewhere else than the backup.%s", summary.KeyFile, also)
		}
		return nil
	})
	return command
}

func adminRestoreCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "restore FILE",
		Short: "Fill an empty home or database from a backup",
		Long:  "Fill an empty home or database from a backup, before a server starts on it.\nA backup of SQLite restores into PostgreSQL, and the other way round.",
		Example: "  rote admin restore rote.zip --home /var/lib/rote\n" +
			"  rote admin restore rote.zip --database postgres://rote@db/rote --artifacts s3://team/rote",
		Args: needs("a backup's file", 1, 1),
	}
	var t transfer
	t.declare(o, command)
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		if err := t.open(command.Context(), o, e, args[0]); err != nil {
			return err
		}
		summary, err := backup.Restore(command.Context(), t.Options)
		if err != nil {
			return err
		}
		out := command.OutOrStdout()
		say(out, "Restored the backup of %s into %s: %s.", summary.CreatedAt.Local().Format(time.DateTime), t.Store, holdings(summary))
		if summary.LacksSecrets {
			say(out, "No secret has been restored. Set each secret variable again.")
		}
		if len(summary.KeptSecrets) > 0 {
			say(out, "This home had other secrets by these names, and keeps them: %s.", strings.Join(summary.KeptSecrets, ", "))
		}
		if t.Store.IsPostgres() && summary.Rows["macros"] > 0 {
			say(out, "Rote takes macros from its home, and never from PostgreSQL. To have them in a new home, restore once more without --database.")
		}
		return nil
	})
	return command
}

func holdings(summary backup.Summary) string {
	var parts []string
	for _, kind := range [][2]string{{"users", "account"}, {"projects", "project"}, {"tests", "test"}, {"test_runs", "run"}, {"macros", "macro"}} {
		parts = append(parts, plural(int(summary.Rows[kind[0]]), kind[1]))
	}
	return strings.Join(parts, ", ") + " and " + plural(summary.Artifacts, "artifact")
}
