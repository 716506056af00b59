// Package vault keeps secrets encrypted in Rote's home, and masks their values in text.
//
// A secret is for pages of the origins that it was saved with. A private entry, such as a mail account's password, is for
// Rote's own use: it has a name space of its own, so no macro can name it.
package vault

import (
	"crypto/cipher"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/origin"
)

// Limits of a vault. Going beyond one is refused with fault.LimitExceeded.
const (
	MaxValueBytes = 8 << 10
	MaxEntries    = 1000
	MaxOrigins    = 50
)

// Vault is the secrets of one home. Several processes may use it at once.
type Vault struct {
	home    string
	keyring keyring

	mu sync.Mutex
	// keys holds the ciphers that have been derived, by the key's fingerprint.
	keys map[string]cipher.AEAD
	// asked is the question to the keyring that has had no answer yet.
	asked *question
	known known
	// shared is the sealing key of a database that several homes use. It takes the place of the home's own.
	shared string
}

// New opens nothing yet.
func New(home string) *Vault {
	return &Vault{home: home, keyring: systemKeyring{}, keys: map[string]cipher.AEAD{}}
}

// Info describes an entry, without its value.
type Info struct {
	Name    string    `json:"name"`
	Origins []string  `json:"origins,omitempty"`
	Private bool      `json:"private,omitempty"`
	Updated time.Time `json:"updated"`
}

// Secret is an entry that may be typed into pages.
type Secret struct {
	Info
	value string
}

// String keeps the value out of whatever prints a Secret.
func (s Secret) String() string { return "secret." + s.Name }

// GoString does the same for %#v.
func (s Secret) GoString() string { return s.String() }

// For gives the value, if a document of that origin may have it.
func (s Secret) For(pageOrigin string) (string, error) {
	// With no origins the list is nil, which allows everything.
	if list, err := origin.Parse(s.Origins); err == nil && list != nil && list.Allows(pageOrigin) {
		return s.value, nil
	}
	where := "a page of " + pageOrigin
	if pageOrigin == "null" {
		where = "a page with no origin, such as a blank or sandboxed one"
	}
	return "", fault.New(fault.Forbidden, "the secret %s is only for %s, and this field is in %s, so it was not typed. If the site is the right one, the user can save the secret again with another --origin",
		s.Name, strings.Join(s.Origins, ", "), where)
}

// Set saves a secret, in the place of any of that name.
func (v *Vault) Set(name, value string, origins []string) (Info, error) {
	if err := macro.CheckSecretName(name); err != nil {
		return Info{}, err
	}
	origins, err := ParseOrigins(origins)
	if err != nil {
		return Info{}, err
	}
	return v.put(Info{Name: name, Origins: origins}, value)
}

// SetPrivate saves a value that no page may receive. Its name is any text, such as "mail/default".
func (v *Vault) SetPrivate(name, value string) error {
	_, err := v.put(Info{Name: name, Private: true}, value)
	return err
}

func (v *Vault) put(info Info, value string) (Info, error) {
	switch {
	case strings.TrimSpace(value) == "":
		return Info{}, fault.New(fault.InvalidArgument, "the value of %s is empty", info.Name)
	case len(value) > MaxValueBytes:
		return Info{}, fault.New(fault.LimitExceeded, "the value of %s is longer than the limit of %d bytes", info.Name, MaxValueBytes)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		return Info{}, fault.New(fault.InvalidArgument, "the value of %s is not UTF-8 text", info.Name)
	}
	info.Updated = time.Now().UTC().Truncate(time.Second)
	return info, v.change(func(f *file) error {
		at := f.index(info.Name, info.Private)
		if at < 0 && len(f.Entries) >= MaxEntries {
			return fault.New(fault.LimitExceeded, "the vault holds %d entries, which is the limit; delete some", MaxEntries)
		}
		key, err := v.keyToWrite(f)
		if err != nil {
			return err
		}
		sealed := entry{info, key.Seal(nil, nil, []byte(value), info.bound())}
		if at < 0 {
			f.Entries = append(f.Entries, sealed)
		} else {
			f.Entries[at] = sealed
		}
		return nil
	})
}

// Get gives a secret.
func (v *Vault) Get(name string) (Secret, error) { return v.get(name, false) }

// Private gives the value of a private entry.
func (v *Vault) Private(name string) (string, error) {
	s, err := v.get(name, true)
	return s.value, err
}

func (v *Vault) get(name string, private bool) (Secret, error) {
	f, err := v.read()
	if err != nil {
		return Secret{}, err
	}
	at := f.index(name, private)
	if at < 0 {
		return Secret{}, f.missing(name, private)
	}
	key, err := v.key(f.Key, unlockPatience)
	if err != nil {
		return Secret{}, err
	}
	// No value leaves before the masker knows it.
	v.learn(f, key)
	value, err := f.Entries[at].open(key)
	return Secret{f.Entries[at].Info, value}, err
}

// List describes all entries, by name. It needs no key.
func (v *Vault) List() ([]Info, error) {
	f, err := v.read()
	if err != nil {
		return nil, err
	}
	list := make([]Info, len(f.Entries))
	for i, e := range f.Entries {
		list[i] = e.Info
	}
	slices.SortFunc(list, func(a, b Info) int { return strings.Compare(a.Name, b.Name) })
	return list, nil
}

// Delete removes a secret. It needs no key, so that a vault whose key is lost can be emptied and used again.
func (v *Vault) Delete(name string) error { return v.remove(name, false) }

// DeletePrivate removes a private entry.
func (v *Vault) DeletePrivate(name string) error { return v.remove(name, true) }

func (v *Vault) remove(name string, private bool) error {
	return v.change(func(f *file) error {
		at := f.index(name, private)
		if at < 0 {
			return fault.New(fault.NotFound, "there is no secret named %.80q%s", name, macro.DidYouMean(name, f.names(private)))
		}
		f.Entries = slices.Delete(f.Entries, at, at+1)
		return nil
	})
}
