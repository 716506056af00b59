package cli

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A home's server holds a lock while it lives, and has its address in a file beside that.

func servedPaths(home string) (lock, address string) {
	return filepath.Join(home, "locks", "server.lock"), filepath.Join(home, "locks", "server.url")
}

// announce tells the other commands on this home where its server is, unless another server has done so.
func announce(home, address string) (retract func(), _ error) {
	lockPath, addressPath := servedPaths(home)
	if err := os.MkdirAll(filepath.Dir(lockPath), 0o700); err != nil {
		return nil, err
	}
	if _, isTaken := servedAt(home); isTaken {
		return func() {}, nil
	}
	if err := os.WriteFile(addressPath, []byte(address), 0o600); err != nil {
		return nil, err
	}
	// A shared lock, so that two servers which start at once do not wait for each other.
	lock := flock.New(lockPath)
	return func() { _ = lock.Close() }, lock.RLock()
}

// servedAt gives the address of the server that runs on this home, if one does.
func servedAt(home string) (address string, isServed bool) {
	lockPath, addressPath := servedPaths(home)
	lock := flock.New(lockPath)
	defer lock.Close()
	if isFree, err := lock.TryLock(); isFree || err != nil {
		return "", false
	}
	text, err := os.ReadFile(addressPath)
	return string(text), err == nil
}
