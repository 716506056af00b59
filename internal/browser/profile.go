package browser

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gofrs/flock"

	"rote/internal/fault"
)

// throwawayPrefix cannot begin the name of a kept profile.
const throwawayPrefix = "_throwaway-"

// Chrome's offers to save a password or an address are windows of the browser, which take the keyboard.
const firstPreferences = `{"credentials_enable_service":false,"profile":{"password_manager_leak_detection":false},
"autofill":{"profile_enabled":false,"credit_card_enabled":false},"translate":{"enabled":false}}`

// profile is a browser's data folder, which this process holds a lock on.
type profile struct {
	dir    string
	lock   *flock.Flock
	kept   bool
	notice string
}

// CheckProfileName refuses a name that could not be a folder's.
func CheckProfileName(name string) error {
	isOdd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && !strings.ContainsRune("._-", r)
	}
	if name == "" || strings.ContainsAny(name[:1], "._-") || strings.ContainsFunc(name, isOdd) || utf8.RuneCountInString(name) > 64 {
		return fault.New(fault.InvalidArgument, "the profile name %q may hold only letters, digits, '.', '_' and '-', 64 at most", name)
	}
	return nil
}

func takeProfile(options Options) (*profile, error) {
	root := filepath.Join(options.Home, "profiles")
	if err := os.MkdirAll(root, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the browser's profile: %w; choose another folder with --home", err)
	}
	sweepThrowaways(root)
	notice := ""
	if !options.Isolated {
		name := cmp.Or(options.Profile, "default")
		if err := CheckProfileName(name); err != nil {
			return nil, err
		}
		if kept, err := lockProfile(filepath.Join(root, name), true); kept != nil || err != nil {
			return kept, err
		}
		notice = fmt.Sprintf("Another Rote process is using the profile %q, so this browser has a throwaway one and is signed in nowhere.", name)
	}
	for {
		// Another process's sweep may hold a new name's lock for a moment.
		throwaway, err := lockProfile(filepath.Join(root, throwawayPrefix+rand.Text()[:10]), false)
		if err != nil {
			return nil, err
		}
		if throwaway != nil {
			throwaway.notice = notice
			return throwaway, nil
		}
	}
}

// lockProfile gives nil when another holds the profile.
func lockProfile(dir string, kept bool) (*profile, error) {
	lock := flock.New(dir + ".lock")
	if held, err := lock.TryLock(); err != nil || !held {
		return nil, err
	}
	p := &profile{dir: dir, lock: lock, kept: kept}
	preferences := filepath.Join(dir, "Default", "Preferences")
	_, err := os.Stat(preferences)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(os.MkdirAll(filepath.Dir(preferences), 0o700), os.WriteFile(preferences, []byte(firstPreferences), 0o600))
		if err != nil {
			// Half a file would pass for a whole one next time.
			_ = os.Remove(preferences)
		}
	}
	if err != nil {
		p.release()
		return nil, fmt.Errorf("cannot make the browser's profile: %w", err)
	}
	return p, nil
}

// downloads is where the browser writes files until they are whole.
func (p *profile) downloads() string { return filepath.Join(p.dir, "Incoming") }

func (p *profile) release() {
	if p.kept {
		_ = p.lock.Unlock()
		return
	}
	// A browser that was killed leaves the folder of its socket among the system's temporary files.
	if socket, err := os.Readlink(filepath.Join(p.dir, "SingletonSocket")); err == nil && filepath.Base(socket) == "SingletonSocket" {
		for _, path := range []string{socket, filepath.Join(filepath.Dir(socket), "SingletonCookie"), filepath.Dir(socket)} {
			_ = os.Remove(path)
		}
	}
	// The browser's helpers may write for a moment after it has ended.
	for try := 0; os.RemoveAll(p.dir) != nil && try < 20; try++ {
		time.Sleep(50 * time.Millisecond)
	}
	_ = p.lock.Unlock()
	_ = os.Remove(p.lock.Path())
}

// sweepThrowaways removes the throwaway profiles of processes that were killed.
func sweepThrowaways(root string) {
	entries, _ := os.ReadDir(root)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), throwawayPrefix) {
			continue
		}
		dir := filepath.Join(root, entry.Name())
		lock := flock.New(dir + ".lock")
		if free, _ := lock.TryLock(); free {
			(&profile{dir: dir, lock: lock}).release()
		}
	}
}
