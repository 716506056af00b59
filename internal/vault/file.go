package vault

import (
	"context"
	"crypto/cipher"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"rote/internal/fault"
	"rote/internal/macro"
)

const (
	// stem begins the name of each file of a vault.
	stem     = "rote-vault."
	fileName = stem + "json"
	// KeyFileName is the file in the home that holds the key where nothing better can.
	KeyFileName = stem + "key"
	lockName    = stem + "lock"

	formatVersion = 1
	// lockPatience outlasts another process's wait for the keyring.
	lockPatience = 3 * unlockPatience
)

// file is a vault as it is stored.
type file struct {
	Version int     `json:"version"`
	Key     keyInfo `json:"key"`
	Entries []entry `json:"entries"`
}

type entry struct {
	Info
	// Sealed is the nonce, and the value under AES-256-GCM.
	Sealed []byte `json:"sealed"`
}

// bound is the associated data of an entry: with another name or other origins, its value does not open.
func (i Info) bound() []byte {
	return fmt.Appendf(nil, "rote vault %d %q %t %q", formatVersion, i.Name, i.Private, i.Origins)
}

func (e entry) open(key cipher.AEAD) (string, error) {
	value, err := key.Open(nil, nil, e.Sealed, e.bound())
	if err != nil {
		return "", fault.New(fault.Forbidden, "the secret %s has been damaged or changed outside Rote, so it is not used; save it again", e.Name)
	}
	return string(value), nil
}

func (f *file) isSound() bool {
	return f.Version >= 1 && f.Key.Rounds >= 1 && f.Key.Rounds <= maxRounds
}

func (f *file) index(name string, private bool) int {
	return slices.IndexFunc(f.Entries, func(e entry) bool { return e.Name == name && e.Private == private })
}

func (f *file) names(private bool) (names []string) {
	for _, e := range f.Entries {
		if e.Private == private {
			names = append(names, e.Name)
		}
	}
	slices.Sort(names)
	return names
}

func (f *file) missing(name string, private bool) error {
	if private {
		return fault.New(fault.NotFound, "the vault holds nothing for %.80q", name)
	}
	return fault.New(fault.NotFound, "there is no secret named %.80q. The user can save one with `rote secret set %.80s --origin URL`%s",
		name, name, macro.DidYouMean(name, f.names(false)))
}

func (v *Vault) path(name string) string { return filepath.Join(v.home, name) }

// read needs no lock, since the file is only ever replaced whole.
func (v *Vault) read() (*file, error) {
	path := v.path(fileName)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || v.home == "" {
		return &file{Version: formatVersion}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the secrets: %w", err)
	}
	f := &file{}
	switch err := json.Unmarshal(text, f); {
	case f.Version > formatVersion:
		return nil, fault.New(fault.Conflict, "%s was written by a newer Rote; update Rote to use these secrets", path)
	case err != nil || !f.isSound():
		return nil, fault.New(fault.Conflict, "%s is damaged, and has been left as it is; restore it from a backup, or move it away and save the secrets again", path)
	}
	return f, nil
}

// change reads the file, edits it and writes it, while no other process can.
func (v *Vault) change(edit func(*file) error) error {
	return v.locked(func() error {
		f, err := v.read()
		if err != nil {
			return err
		}
		if err := edit(f); err != nil {
			return err
		}
		text, err := json.MarshalIndent(f, "", "  ")
		if err != nil {
			return err
		}
		return v.write(fileName, append(text, '\n'))
	})
}

func (v *Vault) locked(work func() error) error {
	if err := os.MkdirAll(v.home, 0o700); err != nil {
		return fmt.Errorf("cannot make Rote's home: %w", err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(v.path(lockName))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return fault.New(fault.Conflict, "another Rote process has been changing the secrets for %s; end it, and try again", lockPatience)
	} else if err != nil {
		return fmt.Errorf("cannot lock the secrets: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	return work()
}

// write replaces a file so that a crash leaves the old one or the new one. The caller holds the lock.
func (v *Vault) write(name string, content []byte) error {
	draft := v.path(name + ".new")
	_ = os.Remove(draft)
	out, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = out.Write(content)
		err = errors.Join(err, out.Sync(), out.Close())
	}
	if err == nil {
		err = os.Rename(draft, v.path(name))
	}
	if err != nil {
		_ = os.Remove(draft)
		return fmt.Errorf("cannot write %s: %w", v.path(name), err)
	}
	// The new name must last too. Windows cannot sync a folder.
	if folder, err := os.Open(v.home); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// Holds reports whether a path is a file of any vault, or another name for one of this home's.
func Holds(home, path string) bool {
	if strings.HasPrefix(strings.ToLower(filepath.Base(path)), stem) {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc([]string{fileName, KeyFileName}, func(name string) bool {
		own, err := os.Stat(filepath.Join(home, name))
		return err == nil && os.SameFile(info, own)
	})
}
