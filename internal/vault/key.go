package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"time"

	"rote/internal/fault"
)

// keyPlace says where a vault's key is kept.
type keyPlace string

const (
	inEnvironment keyPlace = "environment"
	inKeyring     keyPlace = "keyring"
	inFile        keyPlace = "file"
)

const (
	// passphraseRounds slows the guessing of ROTE_KEY, which a person may have made up. Rote's own keys are random.
	passphraseRounds = 600_000
	maxRounds        = 20 * passphraseRounds
)

// keyInfo says how to find and recognise a key. None of it is secret.
type keyInfo struct {
	Place keyPlace `json:"place"`
	// Salt also names the key in the keyring, so that a home may move.
	Salt        string `json:"salt"`
	Rounds      int    `json:"rounds"`
	Fingerprint string `json:"fingerprint"`
}

func (k keyInfo) derive(text string) (key cipher.AEAD, fingerprint string, err error) {
	stretched, err := pbkdf2.Key(sha256.New, text, []byte(k.Salt), k.Rounds, sha256.Size)
	if err != nil {
		return nil, "", err
	}
	both, err := hkdf.Expand(sha256.New, stretched, "rote vault", 32+16)
	if err != nil {
		return nil, "", err
	}
	block, err := aes.NewCipher(both[:32])
	if err != nil {
		return nil, "", err
	}
	key, err = cipher.NewGCMWithRandomNonce(block)
	return key, hex.EncodeToString(both[32:]), err
}

func environmentKey() string { return strings.TrimSpace(os.Getenv("ROTE_KEY")) }

func (v *Vault) fileKey() (string, error) {
	text, err := os.ReadFile(v.path(KeyFileName))
	return strings.TrimSpace(string(text)), err
}

// key finds the key that a vault was made with: in ROTE_KEY, or else where it was put.
func (v *Vault) key(k keyInfo, patience time.Duration) (cipher.AEAD, error) {
	v.mu.Lock()
	key := v.keys[k.Fingerprint]
	v.mu.Unlock()
	fits := func(text string) bool {
		if text == "" {
			return false
		}
		derived, fingerprint, err := k.derive(text)
		if err != nil || fingerprint != k.Fingerprint {
			return false
		}
		v.mu.Lock()
		defer v.mu.Unlock()
		key, v.keys[fingerprint] = derived, derived
		return true
	}
	if key != nil || fits(environmentKey()) {
		return key, nil
	}
	var text string
	var err error
	switch k.Place {
	case inKeyring:
		text, err = v.askKeyring(k.Salt, patience)
	case inFile:
		text, err = v.fileKey()
	default:
		if err = errors.New("it is not set for this process"); environmentKey() != "" {
			err = nil
		}
	}
	switch {
	case fits(text):
		return key, nil
	case err == nil:
		err = errors.New("what is there now is another key")
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("that file is missing")
	}
	return nil, fault.New(fault.Forbidden, "the secrets cannot be opened: their key was in %s, but %v. Nothing has been changed. "+
		"Bring the key back or, if it is lost, delete each entry of `rote secret list` and save it again", v.describe(k.Place), err)
}

func (v *Vault) describe(place keyPlace) string {
	switch place {
	case inKeyring:
		return "the system's keyring"
	case inFile:
		return v.path(KeyFileName)
	default:
		return "the variable ROTE_KEY"
	}
}

// KeyPlace says in words where the key is kept; "" if there is no entry.
func (v *Vault) KeyPlace() string {
	f, err := v.read()
	if err != nil || len(f.Entries) == 0 {
		return ""
	}
	return v.describe(f.Key.Place)
}

// keyToWrite gives the key of the entries that are there. A vault with none gets a key anew.
func (v *Vault) keyToWrite(f *file) (cipher.AEAD, error) {
	if len(f.Entries) > 0 {
		return v.key(f.Key, unlockPatience)
	}
	k := keyInfo{Place: inEnvironment, Salt: rand.Text(), Rounds: passphraseRounds}
	text := environmentKey()
	if text == "" {
		var err error
		if k.Place, text, err = v.makeKey(k.Salt); err != nil {
			return nil, err
		}
	}
	if k.Place == inKeyring || k.Place == inFile && isOwnKey(text) {
		k.Rounds = 1
	}
	key, fingerprint, err := k.derive(text)
	k.Fingerprint = fingerprint
	f.Key = k
	return key, err
}

const keyPrefix = "rote-key-"

// NewKey gives a random key, as text.
func NewKey() string { return keyPrefix + rand.Text() + rand.Text() }

func isOwnKey(text string) bool { return strings.HasPrefix(text, keyPrefix) }

// makeKey never replaces a key, since a backup of the vault may need it.
func (v *Vault) makeKey(account string) (keyPlace, string, error) {
	text, err := v.fileKey()
	if text != "" {
		return inFile, text, nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", fmt.Errorf("cannot read the key: %w", err)
	}
	text = NewKey()
	if v.storeInKeyring(account, text) {
		return inKeyring, text, nil
	}
	return inFile, text, v.write(KeyFileName, []byte(text+"\n"))
}
