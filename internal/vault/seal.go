package vault

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"time"

	"rote/internal/fault"
)

// sealingEntry is the private entry whose random value is the key to what is sealed and kept elsewhere. While it is
// there, the vault keeps its own key.
const sealingEntry = "workspace/key"

// Seal encrypts a value that is kept outside the vault. It opens only with the same place, a text that says what it is.
func (v *Vault) Seal(value, place string) (string, error) {
	key, err := v.sealingKey()
	if fault.Is(err, fault.NotFound) {
		if err = v.change(v.addSealingKey); err == nil {
			key, err = v.sealingKey()
		}
	}
	if err != nil {
		return "", err
	}
	return base64.StdEncoding.EncodeToString(key.Seal(nil, nil, []byte(value), []byte(place))), nil
}

// Open gives the value that was sealed.
func (v *Vault) Open(sealed, place string) (string, error) {
	key, err := v.sealingKey()
	if fault.Is(err, fault.NotFound) {
		return "", fault.New(fault.Forbidden, "its key, the entry %s of %s, is gone; bring that back, or set the value again", sealingEntry, v.path(fileName))
	} else if err != nil {
		return "", err
	}
	raw, _ := base64.StdEncoding.DecodeString(sealed)
	value, err := key.Open(nil, nil, raw, []byte(place))
	if err != nil {
		return "", fault.New(fault.Forbidden, "it was sealed with another key, or changed outside Rote; set the value again")
	}
	return string(value), nil
}

func (v *Vault) addSealingKey(f *file) error {
	// Another process may have been quicker.
	if f.index(sealingEntry, true) >= 0 {
		return nil
	}
	key, err := v.keyToWrite(f)
	if err != nil {
		return err
	}
	info := Info{Name: sealingEntry, Private: true, Updated: time.Now().UTC().Truncate(time.Second)}
	f.add(key, Secret{info, newSealingText()})
	return nil
}

func newSealingText() string { return rand.Text() + rand.Text() }

func (v *Vault) sealingText() (string, error) {
	if v.shared != "" {
		return v.shared, nil
	}
	return v.Private(sealingEntry)
}

func (v *Vault) sealingKey() (cipher.AEAD, error) {
	text, err := v.sealingText()
	if err != nil {
		return nil, err
	}
	sum := sha256.Sum256([]byte(text))
	block, err := aes.NewCipher(sum[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
