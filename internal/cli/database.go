package cli

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"rote/internal/store"
	"rote/internal/vault"
)

// addDatabaseFlag gives the flag to a command and to those beneath it.
func (o *options) addDatabaseFlag(command *cobra.Command) {
	command.PersistentFlags().StringVar(&o.database, "database", "", "`URL` of the team's PostgreSQL database; by default SQLite in the home (ROTE_DATABASE)")
}

// teamStore gives the database of the tests and the accounts, which the engine closes. Macros stay in the home's.
func (o *options) teamStore(ctx context.Context, e *engine) (_ *store.Store, err error) {
	address := cmp.Or(o.database, os.Getenv("ROTE_DATABASE"))
	if address == "" {
		return e.jobs.Store(ctx)
	}
	if e.postgres == nil {
		e.postgres, err = store.OpenURL(ctx, address)
	}
	return e.postgres, err
}

// teamVault gives what seals the secrets in that database.
func (o *options) teamVault(_ context.Context, _ *store.Store) (*vault.Vault, error) {
	return vault.New(o.home), nil
}
