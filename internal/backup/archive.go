package backup

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"iter"
	"strings"
	"time"

	"rote/internal/fault"
	"rote/internal/store"
)

// A backup is a ZIP file with these members. The manifest comes last, and is read first.
const (
	manifestName   = "rote-backup.json"
	secretsName    = "secrets.json"
	tablesFolder   = "tables/"
	artifactFolder = "artifacts/"

	// layout is the version of all but the tables, which have the store's format.
	layout = 1
	// maxWholeBytes limits the members that are read into memory: the manifest and the secrets.
	maxWholeBytes = 64 << 20
)

type manifest struct {
	Layout    int           `json:"layout"`
	Format    int64         `json:"format"`
	CreatedAt time.Time     `json:"createdAt"`
	Tables    []store.Table `json:"tables"`
	// WithoutSecrets tells secrets that were left out from there being none.
	WithoutSecrets bool `json:"withoutSecrets,omitempty"`
	// Digest covers the names and contents of all other members. ZIP's own checksums leave out the names.
	Digest string `json:"digest"`
}

func tableName(table store.Table) string { return tablesFolder + table.Name + ".jsonl" }

type writer struct {
	zip    *zip.Writer
	digest hash.Hash
}

func (w *writer) add(name string, method uint16, modified time.Time) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: method, Modified: modified}
	header.SetMode(0o600)
	member, err := w.zip.CreateHeader(header)
	fmt.Fprintf(w.digest, "%q", name)
	return io.MultiWriter(member, w.digest), err
}

// addTable writes a JSON list for each row.
func (w *writer) addTable(table store.Table, rows iter.Seq2[store.Cells, error]) (count int64, _ error) {
	member, err := w.add(tableName(table), zip.Deflate, time.Now())
	if err != nil {
		return 0, err
	}
	encoder := json.NewEncoder(member)
	encoder.SetEscapeHTML(false)
	for cells, err := range rows {
		if err == nil {
			err = encoder.Encode(cells)
		}
		if err != nil {
			return count, err
		}
		count++
	}
	return count, nil
}

func (w *writer) finish(m manifest) error {
	m.Digest = hex.EncodeToString(w.digest.Sum(nil))
	member, err := w.add(manifestName, zip.Deflate, m.CreatedAt)
	if err == nil {
		err = json.NewEncoder(member).Encode(m)
	}
	if err != nil {
		return err
	}
	return w.zip.Close()
}

type archive struct {
	*zip.ReadCloser
	manifest
	path string
}

// openArchive reads the manifest alone.
func openArchive(path string) (*archive, error) {
	file, err := zip.OpenReader(path)
	if _, ofSystem := errors.AsType[*fs.PathError](err); ofSystem && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
		return nil, fault.New(fault.NotFound, "cannot read the backup: %v", err)
	}
	unknown := fault.New(fault.InvalidArgument, "%s is no backup of Rote's, or it is damaged or cut short", path)
	if err != nil {
		return nil, unknown
	}
	a := &archive{ReadCloser: file, path: path}
	if text, err := a.whole(manifestName); err != nil || json.Unmarshal(text, &a.manifest) != nil && a.Layout <= layout || a.Layout < 1 {
		_ = file.Close()
		return nil, unknown
	}
	return a, nil
}

// member gives nil if there is none. zip.Reader.Open would first index every artifact.
func (a *archive) member(name string) *zip.File {
	for _, member := range a.File {
		if member.Name == name {
			return member
		}
	}
	return nil
}

func (a *archive) open(name string) (io.ReadCloser, error) {
	if member := a.member(name); member != nil {
		return member.Open()
	}
	return nil, fs.ErrNotExist
}

func (a *archive) whole(name string) ([]byte, error) {
	member, err := a.open(name)
	if err != nil {
		return nil, err
	}
	defer member.Close()
	return io.ReadAll(io.LimitReader(member, maxWholeBytes))
}

func (a *archive) damage(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, "%s is damaged: %s", a.path, fmt.Sprintf(format, args...))
}

// verify reads the whole file.
func (a *archive) verify(ctx context.Context) error {
	digest := sha256.New()
	for _, member := range a.File {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if member.Name == manifestName {
			continue
		}
		if key, isArtifact := strings.CutPrefix(member.Name, artifactFolder); isArtifact && !fs.ValidPath(key) {
			return a.damage("%.100q is no name of an artifact", member.Name)
		}
		fmt.Fprintf(digest, "%q", member.Name)
		content, err := member.Open()
		if err == nil {
			_, err = io.Copy(digest, content)
			_ = content.Close()
		}
		if err != nil {
			return a.damage("%.100q: %v", member.Name, err)
		}
	}
	if hex.EncodeToString(digest.Sum(nil)) != a.Digest {
		return a.damage("its content is not what was written")
	}
	return nil
}

func (a *archive) rows(table store.Table) iter.Seq2[store.Cells, error] {
	return func(yield func(store.Cells, error) bool) {
		member, err := a.open(tableName(table))
		if err != nil {
			yield(nil, a.damage("%s: %v", tableName(table), err))
			return
		}
		defer member.Close()
		for decoder, number := json.NewDecoder(member), 1; ; number++ {
			cells, err := decodeRow(decoder, table)
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				err = a.damage("%s, row %d: %v", tableName(table), number, err)
			}
			if !yield(cells, err) || err != nil {
				return
			}
		}
	}
}

func decodeRow(decoder *json.Decoder, table store.Table) (store.Cells, error) {
	var values []json.RawMessage
	if err := decoder.Decode(&values); err != nil {
		return nil, err
	}
	cells := table.NewCells()
	if len(values) != len(cells) {
		return nil, fmt.Errorf("it has %d values for %d columns", len(values), len(cells))
	}
	for i, value := range values {
		if err := json.Unmarshal(value, cells[i]); err != nil {
			return nil, err
		}
	}
	return cells, nil
}
