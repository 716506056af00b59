package vault

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/json"
	"slices"
	"time"

	"rote/internal/fault"
)

// Parcel is a vault's entries on their way to another home. Only this package can read their values.
type Parcel struct {
	secrets     []Secret
	sealingText string
}

// IsEmpty reports whether there is neither a secret nor a sealing key.
func (p Parcel) IsEmpty() bool { return len(p.secrets) == 0 && p.sealingText == "" }

func (p *Parcel) take(f *file, key cipher.AEAD) error {
	for _, e := range f.Entries {
		value, err := e.open(key)
		switch {
		case err != nil:
			return err
		case e.Private && e.Name == sealingEntry:
			p.sealingText = value
		default:
			p.secrets = append(p.secrets, Secret{e.Info, value})
		}
	}
	return nil
}

func (p Parcel) all() []Secret {
	if p.sealingText == "" {
		return p.secrets
	}
	info := Info{Name: sealingEntry, Private: true, Updated: time.Now().UTC().Truncate(time.Second)}
	return append(slices.Clip(p.secrets), Secret{info, p.sealingText})
}

func (f *file) add(key cipher.AEAD, s Secret) {
	f.Entries = append(f.Entries, entry{s.Info, key.Seal(nil, nil, []byte(s.value), s.bound())})
}

// Pack gives all entries, and the key that the vault seals with.
func (v *Vault) Pack() (p Parcel, err error) {
	f, err := v.read()
	if err == nil && len(f.Entries) > 0 {
		var key cipher.AEAD
		if key, err = v.key(f.Key, unlockPatience); err == nil {
			err = p.take(f, key)
		}
	}
	if v.shared != "" {
		p.sealingText = v.shared
	}
	return p, err
}

// Lock encrypts the parcel so that any one of the keys opens it, and so does ROTE_KEY if that is set.
func (p Parcel) Lock(keys ...string) ([]byte, error) {
	var copies []*file
	for _, text := range withEnvironmentKey(keys) {
		f := &file{Version: formatVersion, Key: keyInfo{Salt: rand.Text(), Rounds: passphraseRounds}}
		if isOwnKey(text) {
			f.Key.Rounds = 1
		}
		key, fingerprint, err := f.Key.derive(text)
		if err != nil {
			return nil, err
		}
		f.Key.Fingerprint = fingerprint
		for _, s := range p.all() {
			f.add(key, s)
		}
		copies = append(copies, f)
	}
	return json.Marshal(copies)
}

func withEnvironmentKey(keys []string) []string {
	return slices.DeleteFunc(append(slices.Clone(keys), environmentKey()), func(text string) bool { return text == "" })
}

// Unlock tries each of the keys, and ROTE_KEY. It gives fault.Forbidden if none fits.
func Unlock(locked []byte, keys ...string) (p Parcel, _ error) {
	var copies []file
	if err := json.Unmarshal(locked, &copies); err != nil || slices.ContainsFunc(copies, func(f file) bool { return !f.isSound() }) {
		return p, fault.New(fault.InvalidArgument, "the secrets are damaged")
	}
	for _, text := range withEnvironmentKey(keys) {
		for _, f := range copies {
			if key, fingerprint, err := f.Key.derive(text); err == nil && fingerprint == f.Key.Fingerprint {
				err := p.take(&f, key)
				return p, err
			}
		}
	}
	return p, fault.New(fault.Forbidden, "no key opens the secrets")
}

// Unpack adds a parcel's entries under this vault's key, and replaces none: it names those that the vault has already
// with another value or other origins. The sealing key is the exception, and one that was there gets another name.
func (v *Vault) Unpack(p Parcel) (kept []string, _ error) {
	if p.IsEmpty() {
		return nil, nil
	}
	err := v.change(func(f *file) error {
		key, err := v.keyToWrite(f)
		if err != nil {
			return err
		}
		for _, s := range p.all() {
			at := f.index(s.Name, s.Private)
			if at < 0 {
				f.add(key, s)
				continue
			}
			have := f.Entries[at]
			switch value, err := have.open(key); {
			case err != nil:
				return err
			case value == s.value && slices.Equal(have.Origins, s.Origins):
			case s.Private && s.Name == sealingEntry:
				have.Name += "-before-" + time.Now().UTC().Format("20060102T150405")
				f.Entries = slices.Delete(f.Entries, at, at+1)
				f.add(key, Secret{have.Info, value})
				f.add(key, s)
			default:
				kept = append(kept, s.Name)
			}
		}
		if len(f.Entries) > MaxEntries {
			return fault.New(fault.LimitExceeded, "the vault would hold more than its limit of %d entries; delete some, or use a new home", MaxEntries)
		}
		return nil
	})
	return kept, err
}

// Share takes the sealing key out of a parcel, and gives it as NewShared would: "" if there is none.
func (v *Vault) Share(p *Parcel) (string, error) {
	text := p.sealingText
	if text == "" {
		return "", nil
	}
	p.sealingText = ""
	return v.wrap(text)
}
