package browser

import (
	"cmp"
	"path/filepath"

	"github.com/gofrs/flock"
)

// ProfileIsTaken reports whether a browser that was launched now would get a throwaway profile for want of its own.
func (o Options) ProfileIsTaken() bool {
	if !o.Launches() || o.Isolated {
		return false
	}
	lock := flock.New(filepath.Join(o.Home, "profiles", cmp.Or(o.Profile, "default")+".lock"))
	defer lock.Close()
	isFree, err := lock.TryLock()
	return err == nil && !isFree
}
