// Package backup writes a database, its secrets and its artifacts into one file, and restores them from it.
//
// Secret variables stay sealed as they are in the database. The key that seals them and the entries of the home's vault
// are encrypted with a key that is not in the file.
package backup

import (
	"archive/zip"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"rote/internal/artifacts"
	"rote/internal/fault"
	"rote/internal/store"
	"rote/internal/vault"
)

// Options are those of both directions.
type Options struct {
	File string
	// KeyFile holds the key to the backup's secrets. By default it is File with .key added. Write makes it if need be.
	KeyFile string
	Store   *store.Store
	// Home is that of the vault.
	Home string
	// Artifacts is nil to leave them out.
	Artifacts      artifacts.Store
	WithoutSecrets bool
}

// Summary says what has been written or restored.
type Summary struct {
	CreatedAt time.Time
	// Rows counts them by table.
	Rows      map[string]int64
	Artifacts int
	// KeyFile is that of a backup which has been written with secrets.
	KeyFile string
	// LacksSecrets is set by a restore if they were left out, now or when the backup was made.
	LacksSecrets bool
	// KeptSecrets are those that the home had already with another value, which a restore has left as they were.
	KeptSecrets []string
}

func (o Options) keyFile() string { return cmp.Or(o.KeyFile, o.File+".key") }

func (o Options) readKey() (string, error) {
	const maxKeyBytes = 4 << 10
	file, err := os.Open(o.keyFile())
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxKeyBytes+1))
	key := strings.TrimSpace(string(text))
	if err == nil && (key == "" || len(text) > maxKeyBytes) {
		err = fault.New(fault.InvalidArgument, "the key file %s must hold between 1 and %d bytes", o.keyFile(), maxKeyBytes)
	}
	return key, err
}

// carried gives the tables that a backup has.
func carried(schema store.Schema) []store.Table {
	return slices.DeleteFunc(slices.Clone(schema.Tables), func(table store.Table) bool { return table.Name == store.SealingKeyTable })
}

// Write makes a backup of one moment of the database, while others use it. It replaces an earlier backup once the new one
// is whole, and never any other file.
func Write(ctx context.Context, o Options) (summary Summary, _ error) {
	if err := checkPlace(o); err != nil {
		return summary, err
	}
	schema, err := store.SchemaAt(ctx, store.Latest)
	if err != nil {
		return summary, err
	}
	err = replace(o.File, func(file io.Writer) (err error) {
		summary, err = write(ctx, o, schema, file)
		return err
	})
	return summary, err
}

func checkPlace(o Options) error {
	file, _ := filepath.Abs(o.File)
	if key, _ := filepath.Abs(o.keyFile()); key == file {
		return fault.New(fault.InvalidArgument, "the backup and its key need a file each")
	}
	info, err := os.Stat(o.File)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil //nolint:nilerr // Writing will say what is wrong with the path.
	}
	if info.Mode().IsRegular() {
		if earlier, err := openArchive(o.File); err == nil {
			return earlier.Close()
		}
	}
	return fault.New(fault.Conflict, "%s exists and is no backup of Rote's, so it is not replaced; name a new file", o.File)
}

// replace has a file appear whole, for its owner alone, or not at all.
func replace(path string, fill func(io.Writer) error) error {
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return fault.New(fault.InvalidArgument, "cannot write %s: %v", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	if err := fill(draft); err != nil {
		_ = draft.Close()
		return err
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

func write(ctx context.Context, o Options, schema store.Schema, file io.Writer) (Summary, error) {
	w := &writer{zip.NewWriter(file), sha256.New()}
	summary := Summary{CreatedAt: time.Now().UTC().Truncate(time.Second), Rows: map[string]int64{}}
	err := o.Store.Read(ctx, func(tx *store.Tx) (err error) {
		if tx.Format() != schema.Format {
			return fault.New(fault.Conflict, "a newer Rote has just upgraded the database; make the backup with that one")
		}
		for _, table := range carried(schema) {
			if summary.Rows[table.Name], err = w.addTable(table, tx.Dump(table)); err != nil {
				return err
			}
		}
		return nil
	})
	// The sealing key and an artifact are there before the row that needs them, so these two come after the rows.
	if err == nil && !o.WithoutSecrets {
		summary.KeyFile, err = addSecrets(ctx, o, w)
	}
	if err == nil && o.Artifacts != nil {
		summary.Artifacts, err = addArtifacts(ctx, o.Artifacts, w)
	}
	if err != nil {
		return summary, err
	}
	return summary, w.finish(manifest{Layout: layout, Format: schema.Format, CreatedAt: summary.CreatedAt, Tables: carried(schema), WithoutSecrets: o.WithoutSecrets})
}

func pack(ctx context.Context, o Options) (vault.Parcel, error) {
	secrets := vault.New(o.Home)
	wrapped, err := o.Store.SealingKey(ctx)
	if err == nil && wrapped != "" {
		secrets, err = vault.Sharing(o.Home, wrapped)
	}
	if err != nil {
		return vault.Parcel{}, err
	}
	return secrets.Pack()
}

func addSecrets(ctx context.Context, o Options, w *writer) (keyFile string, _ error) {
	parcel, err := pack(ctx, o)
	if err != nil {
		return "", fmt.Errorf("%w. With --without-secrets, the backup needs no key", err)
	}
	if parcel.IsEmpty() {
		return "", nil
	}
	// A key that is there stays, since earlier backups may need it.
	key, err := o.readKey()
	if errors.Is(err, fs.ErrNotExist) {
		key = vault.NewKey()
		err = replace(o.keyFile(), func(file io.Writer) error {
			_, err := fmt.Fprintln(file, key)
			return err
		})
	}
	if err != nil {
		return "", err
	}
	locked, err := parcel.Lock(key)
	if err != nil {
		return "", err
	}
	member, err := w.add(secretsName, zip.Deflate, time.Now())
	if err == nil {
		_, err = member.Write(locked)
	}
	return o.keyFile(), err
}

func addArtifacts(ctx context.Context, files artifacts.Store, w *writer) (count int, _ error) {
	err := files.Walk(ctx, func(object artifacts.Object) error {
		file, err := files.Open(ctx, object.Key)
		if fault.Is(err, fault.NotFound) {
			// Retention has just taken it.
			return nil
		} else if err != nil {
			return err
		}
		defer file.Close()
		// Pictures and videos are compressed already. The limit ends the copy of a file that is still growing.
		member, err := w.add(artifactFolder+object.Key, zip.Store, object.ModTime)
		if err == nil {
			_, err = io.Copy(member, io.LimitReader(file, object.Bytes))
		}
		count++
		return err
	})
	return count, err
}
