package vault

import (
	"encoding/json"
	"fmt"

	"rote/internal/fault"
)

// NewShared makes a sealing key for a database that several homes use. It gives that encrypted with ROTE_KEY or else
// with a key of this home's, for the database to keep.
func (v *Vault) NewShared() (string, error) { return v.wrap(newSealingText()) }

// wrap gives a vault of its own, whose one entry is the sealing key.
func (v *Vault) wrap(sealingText string) (string, error) {
	wrapped := &file{Version: formatVersion}
	// The lock is for the key file, which may have to be made.
	err := v.locked(func() error {
		key, err := v.keyToWrite(wrapped)
		if err == nil {
			wrapped.add(key, Secret{Info{Name: sealingEntry, Private: true}, sealingText})
		}
		return err
	})
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(wrapped)
	return string(text), err
}

// Sharing gives the vault of a home, which seals and opens with a key that NewShared has made, here or elsewhere.
func Sharing(home, wrapped string) (*Vault, error) {
	v, f := New(home), &file{}
	if err := json.Unmarshal([]byte(wrapped), f); err != nil || !f.isSound() || len(f.Entries) != 1 {
		return nil, fault.New(fault.Conflict, "the database's sealing key is damaged; restore a backup")
	}
	key, err := v.key(f.Key, unlockPatience)
	if err != nil {
		return nil, fault.New(fault.Forbidden, "this server does not have the key to the database's secrets: %s. All servers of one database need the same ROTE_KEY", f.Key.mismatch())
	}
	if v.shared, err = f.Entries[0].open(key); err != nil {
		return nil, fault.New(fault.Conflict, "the database's sealing key is damaged; restore a backup")
	}
	return v, nil
}

func (k keyInfo) mismatch() string {
	switch {
	case k.Place == inFile:
		return fmt.Sprintf("its first server had no ROTE_KEY, so set that to what the file %s in that server's home holds", KeyFileName)
	case k.Place == inKeyring:
		return fmt.Sprintf("its first server had no ROTE_KEY, so set that to the entry %s of the service %q in that machine's keyring", k.Salt, keyringService)
	case environmentKey() == "":
		return "ROTE_KEY is not set"
	default:
		return "ROTE_KEY is not the one that its first server had"
	}
}
