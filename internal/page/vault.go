package page

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/vault"
)

// This file is the only place where the value of a saved secret goes to a page.

// Vault gives the secrets of the driver's home. From this call on, the driver masks all that are saved there now, so
// whoever begins a tool call or a run makes it first.
func (d *Driver) Vault() *vault.Vault {
	v := d.homeVault()
	v.Refresh()
	return v
}

// keeper is a vault or a loan.
type keeper interface {
	Get(name string) (vault.Secret, error)
	Code(s vault.Secret, pageOrigin string, now time.Time) (string, error)
}

func (d *Driver) ownVault() keeper {
	if d.secrets.loan != nil {
		return d.secrets.loan
	}
	return d.homeVault()
}

func (d *Driver) homeVault() *vault.Vault {
	if d.secrets.vault.Load() == nil {
		d.secrets.vault.CompareAndSwap(nil, vault.New(d.options.Home))
	}
	return d.secrets.vault.Load()
}

// CheckSecrets refuses a secret that a macro, or one that it calls, names and could not type: one that is missing,
// cannot be opened, or is given to totp and is no seed.
func (d *Driver) CheckSecrets(m *macro.Macro, callees map[string]*macro.Macro) error {
	v, used := d.Vault(), m.Secrets()
	for _, name := range slices.Sorted(maps.Keys(callees)) {
		used = append(used, callees[name].Secrets()...)
	}
	_, err := secretsOf(v, used)
	return err
}

// secretsOf gives the secret of each piece that names one.
func secretsOf(v keeper, text macro.Sealed) (secrets map[string]vault.Secret, err error) {
	secrets = map[string]vault.Secret{}
	for _, piece := range text {
		if piece.Secret == "" {
			continue
		}
		if secrets[piece.Secret], err = v.Get(piece.Secret); err == nil && piece.Code {
			_, err = secrets[piece.Secret].CodeDelay(time.Now())
		}
		if err != nil {
			return nil, err
		}
	}
	return secrets, nil
}

// unseal gives the text for one document, or refuses it. A document keeps its origin for life.
func (o *op) unseal(w *world, what Typing) (string, error) {
	// Not through call, which would mask a host whose name is also a secret, such as that of a company's account.
	answer, err := await(o, w.send("documentOrigin"))
	if err != nil {
		return "", err
	}
	var origin string
	if answer.Result == nil || json.Unmarshal(answer.Result.Value, &origin) != nil {
		return "", fault.New(fault.Internal, "the page has not said its origin, so no secret was typed")
	}
	return o.unsealFor(origin, what.Sealed, what.secrets)
}

// Unseal gives a text that is to be sent to an origin, or refuses it.
func (p *Page) Unseal(text macro.Sealed, origin string) (string, error) {
	secrets, err := secretsOf(p.driver.ownVault(), text)
	if err != nil {
		return "", err
	}
	return p.begin(p.tab.life, 0).unsealFor(origin, text, secrets)
}

func (o *op) unsealFor(origin string, sealed macro.Sealed, secrets map[string]vault.Secret) (_ string, err error) {
	var text strings.Builder
	for _, piece := range sealed {
		value, secret := piece.Text, secrets[piece.Secret]
		if piece.Secret != "" {
			if value, err = secret.For(origin); err != nil && o.driver.secrets.loan != nil {
				err = secret.Withheld(origin)
			}
		}
		if err == nil && piece.Code {
			value, err = o.code(secret, origin)
		}
		if err != nil {
			return "", err
		}
		text.WriteString(value)
	}
	return text.String(), nil
}

func (o *op) code(secret vault.Secret, origin string) (string, error) {
	delay, err := secret.CodeDelay(time.Now())
	next := time.Now().Add(delay)
	for err == nil && time.Now().Before(next) {
		_, err = o.wait(nil, time.Until(next))
	}
	if err != nil {
		return "", err
	}
	o.began = o.began.Add(delay)
	return o.driver.ownVault().Code(secret, origin, time.Now())
}

// stroke is a Stroke of ts/page/secret.ts.
type stroke struct {
	Text string     `json:"text"`
	Key  *strokeKey `json:"key,omitempty"`
}

type strokeKey struct {
	Code    string `json:"code"`
	KeyCode int64  `json:"keyCode"`
	Shift   bool   `json:"shiftKey"`
}

// enterSecret is enter for a text with a secret in it. It sends no key to the browser: typeSecret says why.
func (o *op) enterSecret(w *world, f field, text string) (difference string, err error) {
	text = f.fit(text)
	strokes := []stroke{{Text: text}}
	if characters := []rune(text); len(characters) <= maxKeyedChars {
		strokes = make([]stroke, len(characters))
		for i, character := range characters {
			if strokes[i].Text = string(character); !unicode.IsControl(character) {
				key := keyCaps[string(character)]
				strokes[i].Key = &strokeKey{key.code, key.keyCode, key.needsShift}
			}
		}
	}
	return resultOf[string](o, w.sendAsUser("typeSecret", strokes))
}

// coverSecrets blacks out, in all frames, each field that a secret was typed into and each text that holds one. The
// caller undoes that after its picture, also when there is an error.
func (o *op) coverSecrets(top *world) (uncover func(), err error) {
	_, uncover, err = o.cover(top)
	return uncover, err
}

// covering tells what a cover has found: each document, with the number of its texts that hold a secret.
type covering map[*world]int

func (o *op) cover(top *world) (found covering, uncover func(), err error) {
	masker, id := o.tab.secrets.saved(), rand.Text()
	var worlds []*world
	uncover = func() {
		for _, w := range worlds {
			w.send("uncover", id)
		}
	}
	if masker == nil {
		return nil, uncover, nil
	}
	// A frame that is still loading is drawn too, so these are not only the documents that are ready.
	o.tab.mu.Lock()
	for _, f := range o.tab.frames {
		if f.world != nil {
			worlds = append(worlds, f.world)
		}
	}
	o.tab.mu.Unlock()
	found = covering{}
	for _, w := range worlds {
		var failure error
		if w.session != top.session {
			failure = o.probe(w)
		}
		if failure == nil {
			found[w], failure = o.coverIn(w, id, masker)
		}
		// An advertisement that hangs or reloads must not keep the picture from being taken.
		if _, isSetback := errors.AsType[*setback](failure); w == top || !isSetback {
			err = cmp.Or(err, failure)
		}
	}
	return found, uncover, err
}

func (o *op) coverIn(w *world, id string, masker *vault.Masker) (int, error) {
	if _, err := o.adoptClosedRoots(w, true); err != nil {
		return 0, err
	}
	// Not through call, which would have masked them already.
	answer, err := await(o, w.send("textsToCover", id))
	if err != nil {
		return 0, err
	}
	var texts []string
	if answer.Result == nil || json.Unmarshal(answer.Result.Value, &texts) != nil {
		return 0, fault.New(fault.Internal, "the page could not be searched for secrets, so no picture was taken")
	}
	picked := []int{}
	for i, text := range texts {
		if masker.Mask(text) != text {
			picked = append(picked, i)
		}
	}
	_, err = call[any](o, w, "cover", id, picked)
	return len(picked), err
}
