// Package settings keeps the user's choices in a JSON file in the home.
package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rote/internal/fault"
	"rote/internal/files"
)

const (
	// FileName is the file's name in the home.
	FileName = "settings.json"
	// MaxBytes bounds the file.
	MaxBytes = 1 << 20
)

// Settings are the choices. The zero value of each is its default, and none may be left out of the JSON when it
// has that value, or it could not be set back.
type Settings struct {
	// UseExtension drives the user's own Chrome when no flag names a browser.
	UseExtension bool `json:"useExtension"`
}

// Load reads the settings. A home without the file has the defaults.
func Load(home string) (Settings, error) {
	var s Settings
	err := read(filepath.Join(home, FileName), &s)
	return s, err
}

// Update changes the settings. It keeps the keys that it does not know, which a newer Rote may have written.
func Update(home string, change func(*Settings)) error {
	path := filepath.Join(home, FileName)
	lock := flock.New(path + ".lock")
	if err := errors.Join(os.MkdirAll(home, 0o700), lock.Lock()); err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	defer lock.Close()
	var s Settings
	var all map[string]json.RawMessage
	if err := read(path, &s, &all); err != nil {
		return err
	}
	change(&s)
	known, _ := json.Marshal(s)
	_ = json.Unmarshal(known, &all)
	data, _ := json.MarshalIndent(all, "", "  ")
	// A reader takes no lock, and so must never meet half a file.
	err := files.Replace(path, 0o600, func(w io.Writer) error {
		_, err := w.Write(append(data, '\n'))
		return err
	})
	if err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	return nil
}

func read(path string, into ...any) error {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return fmt.Errorf("cannot read the settings: %w", err)
	}
	if len(data) > MaxBytes {
		return fault.New(fault.LimitExceeded, "%s is larger than the limit of %d bytes; delete it to have the defaults", path, MaxBytes)
	}
	for _, value := range into {
		if err := json.Unmarshal(data, value); err != nil {
			return fault.New(fault.InvalidArgument, "cannot read %s: %v. Correct it, or delete it to have the defaults", path, err)
		}
	}
	return nil
}
