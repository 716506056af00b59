package bridge

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

//go:embed extension
var packed embed.FS

// buildMark stands in the extension's files where their build is to be named.
const buildMark = "ROTE_BUILD"

// A home's port is taken from below the ranges in which systems hand out ports of their own choice.
const firstPort, portCount = 20000, 10000

// Build names the extension that this binary carries, by its content.
var Build = sync.OnceValue(func() string {
	sum := sha256.New()
	for name, content := range packedFiles {
		fmt.Fprintf(sum, "%s %d %s", name, len(content), content)
	}
	return hex.EncodeToString(sum.Sum(nil)[:4])
})

func packedFiles(yield func(name string, content []byte) bool) {
	entries, _ := packed.ReadDir("extension")
	for _, entry := range entries {
		if content, _ := packed.ReadFile("extension/" + entry.Name()); !yield(entry.Name(), content) {
			return
		}
	}
}

// Files gives the extension as it is to be loaded.
func Files(yield func(name string, content []byte) bool) {
	for name, content := range packedFiles {
		if !yield(name, bytes.ReplaceAll(content, []byte(buildMark), []byte(Build()))) {
			return
		}
	}
}

// Folder is where the unpacked extension of a home lies.
func Folder(home string) string { return filepath.Join(home, "extension") }

// stateDir holds what the extension must not be able to read, and the locks.
func stateDir(home string) string { return filepath.Join(home, "bridge") }

func tokenPath(home string) string { return filepath.Join(stateDir(home), "token") }

// address tells the extension where to find Rote. It lies among the extension's files, and holds no secret.
type address struct {
	Port int `json:"port"`
	// ID tells this home from another that has come by the same port.
	ID   string `json:"id"`
	Home string `json:"home"`
}

func addressPath(home string) string { return filepath.Join(Folder(home), "link.json") }

func readAddress(home string) (a address, err error) {
	data, err := os.ReadFile(addressPath(home))
	if err == nil {
		err = json.Unmarshal(data, &a)
	}
	return a, err
}

func (a address) write(home string) error {
	data, _ := json.Marshal(a)
	return replaceFile(addressPath(home), data)
}

// readToken gives "" for a home that has none.
func readToken(home string) (string, error) {
	data, err := os.ReadFile(tokenPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return strings.TrimSpace(string(data)), err
}

// TokenForCopy adds the home's address to its token, for a copy of the extension that lies elsewhere and so lacks it.
func TokenForCopy(home, token string) (string, error) {
	a, err := readAddress(home)
	return fmt.Sprintf("%s@%d/%s", token, a.Port, a.ID), err
}

// IsInstalled reports whether Install has been run in the home.
func IsInstalled(home string) bool {
	token, _ := readToken(home)
	_, err := readAddress(home)
	return token != "" && err == nil
}

// Install writes the extension into Folder, and gives the token. The token stays the same unless a new one is
// asked for, which cuts the links that the old one made.
func Install(home string, newToken bool) (token string, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("cannot write the extension: %w. Run `rote doctor`", err)
		}
	}()
	for _, dir := range []string{stateDir(home), Folder(home)} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
	}
	lock := flock.New(filepath.Join(stateDir(home), "install.lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	for name, content := range Files {
		if err := replaceFile(filepath.Join(Folder(home), name), content); err != nil {
			return "", err
		}
	}
	if old, err := readAddress(home); err != nil || old.Home != home {
		sum := sha256.Sum256([]byte(home))
		fresh := address{firstPort + int(binary.BigEndian.Uint32(sum[:])%portCount), rand.Text(), home}
		if err := fresh.write(home); err != nil {
			return "", err
		}
	}
	if token, err = readToken(home); err != nil || (token != "" && !newToken) {
		return token, err
	}
	token = rand.Text()
	return token, replaceFile(tokenPath(home), []byte(token+"\n"))
}

// replaceFile never lets a reader see half a file.
func replaceFile(path string, content []byte) error {
	if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
		return nil
	}
	if err := os.WriteFile(path+".new", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
