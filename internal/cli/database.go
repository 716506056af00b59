package cli

import (
	"cmp"
	"context"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"rote/internal/artifacts"
	"rote/internal/store"
	"rote/internal/vault"
	"rote/internal/workspace"
)

// addDatabaseFlag gives the flag to a command and to those beneath it.
func (o *options) addDatabaseFlag(command *cobra.Command) {
	command.PersistentFlags().StringVar(&o.database, "database", "", "`URL` of the team's PostgreSQL database; by default SQLite in the home (ROTE_DATABASE)")
}

func (o *options) databaseURL() string { return cmp.Or(o.database, os.Getenv("ROTE_DATABASE")) }

// teamStore gives the database of the tests and the accounts, which the engine closes. Macros stay in the home's.
func (o *options) teamStore(ctx context.Context, e *engine) (_ *store.Store, err error) {
	address := o.databaseURL()
	if address == "" {
		return e.jobs.Store(ctx)
	}
	if e.postgres == nil {
		e.postgres, err = store.OpenURL(ctx, address)
	}
	return e.postgres, err
}

// teamVault gives what seals the secrets in that database. It refuses a server whose key is not the database's.
func (o *options) teamVault(ctx context.Context, db *store.Store) (*vault.Vault, error) {
	if !db.IsPostgres() {
		return vault.New(o.home), nil
	}
	wrapped, err := db.SealingKey(ctx)
	if err == nil && wrapped == "" {
		if wrapped, err = vault.New(o.home).NewShared(); err == nil {
			// Another server may have been quicker, and then its key counts.
			err = db.Write(ctx, func(tx *store.Tx) error {
				wrapped = tx.OfferSealingKey(wrapped)
				return nil
			})
		}
	}
	if err != nil {
		return nil, err
	}
	return vault.Sharing(o.home, wrapped)
}

func (o *options) addArtifactsFlag(command *cobra.Command) {
	command.Flags().StringVar(&o.artifacts, "artifacts", "", "the `place` of the files of executions: a folder, or s3://BUCKET/PREFIX (default: artifacts in the home)")
}

// teamArtifacts keeps to a folder of its own in the place that was named, since retention deletes all that is old there.
func (o *options) teamArtifacts(ctx context.Context) (artifacts.Store, error) {
	return artifacts.Open(ctx, strings.TrimSuffix(cmp.Or(o.artifacts, artifactsDir(o.home)), "/")+"/"+workspace.ArtifactsDir)
}
