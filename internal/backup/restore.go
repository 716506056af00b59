package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"reflect"
	"strings"

	"rote/internal/artifacts"
	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/vault"
)

// source gives the rows of a table.
type source func(store.Table) iter.Seq2[store.Cells, error]

// Restore fills an empty database from a backup. It checks the whole file and the key before it changes anything, and
// overwrites no secret and no artifact. The rows come last and in one transaction, so after a failure it can be run again.
func Restore(ctx context.Context, o Options) (summary Summary, _ error) {
	a, err := openArchive(o.File)
	if err != nil {
		return summary, err
	}
	defer a.Close()
	latest, err := store.SchemaAt(ctx, store.Latest)
	if err != nil {
		return summary, err
	}
	if a.Layout > layout || a.Format > latest.Format {
		return summary, fault.New(fault.Conflict, "a newer Rote wrote %s: it has layout %d and format %d, and this one knows up to %d and %d; upgrade Rote",
			o.File, a.Layout, a.Format, layout, latest.Format)
	}
	if err := o.Store.Read(ctx, func(tx *store.Tx) error { return checkEmpty(tx, latest, o.Store) }); err != nil {
		return summary, err
	}
	if err := a.verify(ctx); err != nil {
		return summary, err
	}
	parcel, err := unlock(a, o)
	if err != nil {
		return summary, err
	}
	summary = Summary{CreatedAt: a.CreatedAt, LacksSecrets: a.WithoutSecrets || o.WithoutSecrets}
	err = a.upgraded(ctx, latest, func(rows source) error {
		wrapped, err := restoreSecrets(o, parcel, &summary)
		if err == nil && o.Artifacts != nil {
			summary.Artifacts, err = restoreArtifacts(ctx, a, o.Artifacts)
		}
		if err != nil {
			return err
		}
		return o.Store.Write(ctx, func(tx *store.Tx) (err error) {
			tx.TakeTurns("restore")
			if err := checkEmpty(tx, latest, o.Store); err != nil {
				return err
			}
			if wrapped != "" {
				tx.OfferSealingKey(wrapped)
			}
			summary.Rows, err = load(tx, latest, rows)
			return err
		})
	})
	return summary, err
}

func checkEmpty(tx *store.Tx, schema store.Schema, db *store.Store) error {
	for _, table := range schema.Tables {
		if tx.HasRows(table) {
			return fault.New(fault.Conflict, "%s is not empty: its table %s has rows. Nothing has been changed. Restore into a new home or a new database, before a server starts on it", db, table.Name)
		}
	}
	return nil
}

func load(tx *store.Tx, schema store.Schema, rows source) (counts map[string]int64, err error) {
	counts = map[string]int64{}
	for _, table := range carried(schema) {
		if counts[table.Name], err = tx.Load(table, rows(table)); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// upgraded gives work the rows in the latest format. Those of an older one pass through the migrations in a scratch database.
func (a *archive) upgraded(ctx context.Context, latest store.Schema, work func(source) error) error {
	if a.Format < 1 {
		return a.damage("it names no format")
	}
	schema, err := store.SchemaAt(ctx, a.Format)
	if err != nil {
		return err
	}
	if !reflect.DeepEqual(a.Tables, carried(schema)) {
		return a.damage("its tables are not those of format %d", a.Format)
	}
	if a.Format == latest.Format {
		return work(a.rows)
	}
	scratch, err := store.OpenScratch(ctx, "", a.Format)
	if err != nil {
		return err
	}
	defer scratch.Close()
	if err := scratch.Write(ctx, func(tx *store.Tx) error {
		_, err := load(tx, schema, a.rows)
		return err
	}); err != nil {
		return err
	}
	if err := scratch.UpgradeTo(ctx, store.Latest); err != nil {
		return err
	}
	return scratch.Read(ctx, func(tx *store.Tx) error { return work(tx.Dump) })
}

func unlock(a *archive, o Options) (none vault.Parcel, _ error) {
	if o.WithoutSecrets || a.member(secretsName) == nil {
		return none, nil
	}
	locked, err := a.whole(secretsName)
	if err != nil {
		return none, err
	}
	key, err := o.readKey()
	why := "holds another key"
	if errors.Is(err, fs.ErrNotExist) {
		why = "is not there"
	} else if err != nil {
		return none, err
	}
	parcel, err := vault.Unlock(locked, key)
	if fault.Is(err, fault.Forbidden) {
		return none, fault.New(fault.Forbidden, "the backup's secrets need the key that was written with it, and %s %s. Nothing has been changed. "+
			"Name that file with --key-file, or set the ROTE_KEY that the backup was made under; --without-secrets restores all else", o.keyFile(), why)
	}
	return parcel, err
}

// restoreSecrets gives the sealing key back, encrypted, if that is for the database to keep and not the home.
func restoreSecrets(o Options, parcel vault.Parcel, summary *Summary) (wrapped string, err error) {
	secrets := vault.New(o.Home)
	if o.Store.IsPostgres() {
		if wrapped, err = secrets.Share(&parcel); err != nil {
			return "", err
		}
	}
	summary.KeptSecrets, err = secrets.Unpack(parcel)
	return wrapped, err
}

func restoreArtifacts(ctx context.Context, a *archive, files artifacts.Store) (count int, _ error) {
	for _, member := range a.File {
		key, isArtifact := strings.CutPrefix(member.Name, artifactFolder)
		if !isArtifact {
			continue
		}
		present, err := files.Open(ctx, key)
		if err == nil {
			err = present.Close()
		} else if fault.Is(err, fault.NotFound) {
			content, cause := member.Open()
			if err = cause; err == nil {
				err = errors.Join(files.Put(ctx, key, content, int64(member.UncompressedSize64)), content.Close())
			}
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return count, fmt.Errorf("cannot restore the artifact %.200q: %w", key, err)
		}
		count++
	}
	return count, nil
}
