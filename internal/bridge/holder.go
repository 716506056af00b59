package bridge

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const (
	// portSuffix ends the name of the file that a process locks to say that it listens on a port.
	portSuffix = ".port"
	// strayAge is how old an unlocked file must be to be taken for a dead process's, and not for a new one's.
	strayAge = time.Minute
)

// An unpacked extension's id depends on where it lies, so any may knock. Only the token lets it in.
var extensionOrigin = regexp.MustCompile(`^chrome-extension://[a-p]{32}$`)

// door is a server on the loopback interface that answers extensions alone.
type door struct {
	port   int
	server *http.Server
}

// openDoor takes any free port for 0.
func openDoor(port int, serve func(w http.ResponseWriter, r *http.Request, port int)) (*door, error) {
	listener, err := net.Listen("tcp", hostOf(port))
	if err != nil {
		return nil, err
	}
	d := &door{port: listener.Addr().(*net.TCPAddr).Port}
	d.server = &http.Server{ReadHeaderTimeout: greetingTimeout, IdleTimeout: silenceLimit, MaxHeaderBytes: 64 << 10}
	d.server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A page can point a name of its own at this machine, but it cannot choose its Origin.
		if r.Host != hostOf(d.port) || !extensionOrigin.MatchString(r.Header.Get("Origin")) {
			http.Error(w, "This port is for Rote's Chrome extension alone.", http.StatusForbidden)
			return
		}
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		serve(w, r, d.port)
	})
	go func() { _ = d.server.Serve(listener) }()
	return d, nil
}

func hostOf(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }

func (d *door) close() {
	if d != nil {
		_ = d.server.Close()
	}
}

// announce lets the holder know of a port for as long as this process lives, or until it is withdrawn.
func announce(home string, port int) (withdraw func(), err error) {
	lock := flock.New(filepath.Join(stateDir(home), strconv.Itoa(port)+portSuffix))
	return func() {
		_ = lock.Close()
		_ = os.Remove(lock.Path())
	}, lock.Lock()
}

// announced lists the ports of the home's live processes.
func announced(home string) []int {
	ports := []int{}
	entries, _ := os.ReadDir(stateDir(home))
	for _, entry := range entries {
		number, isPort := strings.CutSuffix(entry.Name(), portSuffix)
		port, err := strconv.Atoi(number)
		if !isPort || err != nil {
			continue
		}
		lock := flock.New(filepath.Join(stateDir(home), entry.Name()), flock.SetFlag(os.O_RDONLY))
		free, err := lock.TryRLock()
		_ = lock.Close()
		if !free && !errors.Is(err, fs.ErrNotExist) {
			ports = append(ports, port)
		} else if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > strayAge {
			_ = os.Remove(lock.Path())
		}
	}
	return ports
}

// holder is a process's part in holding the home's port, at which the extension asks which processes there are.
type holder struct {
	home string
	lock *flock.Flock
	door *door
	// held is the address that the door serves.
	held address
}

func newHolder(home string) *holder {
	return &holder{home: home, lock: flock.New(filepath.Join(stateDir(home), "holder.lock"))}
}

// try takes the port if no other process of the home has it.
func (h *holder) try() error {
	if mine, err := h.lock.TryLock(); err != nil || !mine {
		return err
	}
	want, err := readAddress(h.home)
	if err != nil || (h.door != nil && want == h.held) {
		return err
	}
	h.door.close()
	serve := func(w http.ResponseWriter, r *http.Request, _ int) {
		if r.URL.Path != "/"+want.ID {
			http.NotFound(w, r)
			return
		}
		_ = json.NewEncoder(w).Encode(announced(h.home))
	}
	h.held = want
	h.door, err = openDoor(want.Port, serve)
	// Another program has the port. The extension reads the address anew each time it looks for Rote.
	for range 20 {
		if err == nil {
			break
		}
		h.held.Port = firstPort + rand.IntN(portCount)
		h.door, err = openDoor(h.held.Port, serve)
	}
	if err != nil {
		return fmt.Errorf("cannot listen on 127.0.0.1: %w", err)
	}
	if h.held == want {
		return nil
	}
	return h.held.write(h.home)
}

func (h *holder) release() {
	h.door.close()
	_ = h.lock.Close()
}

// holderAnswers reports whether the home's port is served, as the extension would find it.
func holderAnswers(home string) bool {
	a, err := readAddress(home)
	if err != nil {
		return false
	}
	client := http.Client{Timeout: time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + hostOf(a.Port))
	if err == nil {
		_ = response.Body.Close()
	}
	return err == nil
}
