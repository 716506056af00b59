package vault

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	gokeyring "github.com/zalando/go-keyring"
)

const (
	// unlockPatience is how long the keyring may take when a secret is needed. It may be asking for the user's password.
	unlockPatience = 30 * time.Second
	// maskPatience is how long it may take when the key is only wanted for masking.
	maskPatience = 2 * time.Second
)

// keyring is the system's store of passwords. Its calls may never return.
type keyring interface {
	get(account string) (string, error)
	set(account, key string) error
}

type systemKeyring struct{}

const keyringService = "rote"

// usesBus is set where the keyring is a service of the desktop's D-Bus.
const usesBus = runtime.GOOS != "darwin" && runtime.GOOS != "windows"

var errNoDesktop = errors.New("this process has no desktop session to reach that through")

func (systemKeyring) get(account string) (string, error) {
	// MCP clients hand on few variables, and the library then finds the bus by this path. With none it would launch one.
	if _, err := os.Stat(fmt.Sprintf("/run/user/%d/bus", os.Getuid())); usesBus && err != nil && os.Getenv("DBUS_SESSION_BUS_ADDRESS") == "" {
		return "", errNoDesktop
	}
	return gokeyring.Get(keyringService, account)
}

func (systemKeyring) set(account, key string) error {
	// Over SSH there may be a bus, but no screen on which to unlock the keyring.
	if usesBus && (os.Getenv("DBUS_SESSION_BUS_ADDRESS") == "" || os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "") {
		return errNoDesktop
	}
	return gokeyring.Set(keyringService, account, key)
}

// question is a call of the keyring, which cannot be cancelled and so runs by itself.
type question struct {
	account string
	done    chan struct{}
	key     string
	err     error
}

func ask(account string, call func() (string, error)) *question {
	q := &question{account: account, done: make(chan struct{})}
	go func() {
		defer close(q.done)
		q.key, q.err = call()
	}()
	return q
}

var errNoAnswer = errors.New("it gave no answer in time, and may be locked")

func (q *question) wait(patience time.Duration) (string, error) {
	select {
	case <-q.done:
	case <-time.After(patience):
	}
	select {
	case <-q.done:
		return q.key, q.err
	default:
		return "", errNoAnswer
	}
}

// askKeyring joins a question that is still open, so that the user is asked to unlock once and a late answer counts.
func (v *Vault) askKeyring(account string, patience time.Duration) (string, error) {
	v.mu.Lock()
	if v.asked == nil || v.asked.account != account {
		v.asked = ask(account, func() (string, error) { return v.keyring.get(account) })
	}
	q := v.asked
	v.mu.Unlock()
	key, err := q.wait(patience)
	if errors.Is(err, errNoAnswer) {
		return "", err
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.asked = nil; errors.Is(err, gokeyring.ErrNotFound) {
		return "", errors.New("it is not there any more")
	} else if err != nil && !errors.Is(err, errNoDesktop) {
		return "", fmt.Errorf("that answered: %w", err)
	}
	return key, err
}

// storeInKeyring reports whether the keyring has taken the key and gives it back.
func (v *Vault) storeInKeyring(account, key string) bool {
	stored, err := ask(account, func() (string, error) {
		if err := v.keyring.set(account, key); err != nil {
			return "", err
		}
		return v.keyring.get(account)
	}).wait(unlockPatience)
	return err == nil && stored == key
}
