package vault

import (
	"crypto/cipher"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// codeLifetime is how long a one-time code that was typed is masked. After that it is a number like any other.
const codeLifetime = 10 * time.Minute

// known holds the values that this process masks. One that is deleted or replaced stays, since a page may still show it.
type known struct {
	masker atomic.Pointer[Masker]

	mu sync.Mutex
	// values holds each with the time at which it may be forgotten, if ever.
	values map[string]time.Time
	// opened holds the sealed entries that have been learned.
	opened map[string]bool

	// refreshing guards the file as Refresh last saw it.
	refreshing sync.Mutex
	seen       os.FileInfo
}

// Masker gives a masker of every value that this process has met. It is nil, which masks nothing, before the first.
func (v *Vault) Masker() *Masker {
	if v == nil {
		return nil
	}
	return v.known.masker.Load()
}

// Refresh has the masker learn what has been saved since the last call, by any process. Mostly that costs one look at
// the file. Without the key nothing can be masked, but nothing can be typed either, and Get says why.
func (v *Vault) Refresh() {
	k := &v.known
	k.refreshing.Lock()
	defer k.refreshing.Unlock()
	info, err := os.Stat(v.path(fileName))
	if err != nil {
		return
	}
	patience := maskPatience
	if k.seen != nil && os.SameFile(info, k.seen) && info.ModTime().Equal(k.seen.ModTime()) && info.Size() == k.seen.Size() {
		v.mu.Lock()
		isAsking := v.asked != nil
		v.mu.Unlock()
		if patience = 0; !isAsking {
			return
		}
	}
	k.seen = info
	if f, err := v.read(); err == nil && len(f.Entries) > 0 {
		if key, err := v.key(f.Key, patience); err == nil {
			v.learn(f, key)
		}
	}
}

func (v *Vault) learn(f *file, key cipher.AEAD) {
	k := &v.known
	k.mu.Lock()
	defer k.mu.Unlock()
	var fresh []string
	for _, e := range f.Entries {
		if k.opened[string(e.Sealed)] {
			continue
		}
		if value, err := e.open(key); err == nil {
			if k.opened == nil {
				k.opened = map[string]bool{}
			}
			k.opened[string(e.Sealed)] = true
			fresh = append(fresh, value)
			if g, err := parseSeed(value); err == nil {
				fresh = append(fresh, g.seed)
			}
		}
	}
	k.add(time.Time{}, fresh...)
}

// add is called with the lock held.
func (k *known) add(until time.Time, values ...string) {
	if k.values == nil {
		k.values = map[string]time.Time{}
	}
	changed := false
	for _, value := range values {
		if old, has := k.values[value]; !has || !old.IsZero() {
			k.values[value], changed = until, changed || !has
		}
	}
	if changed {
		maps.DeleteFunc(k.values, func(_ string, until time.Time) bool { return !until.IsZero() && time.Now().After(until) })
		k.masker.Store(NewMasker(slices.Collect(maps.Keys(k.values))...))
	}
}
