// Package servers starts the programs behind testbed. It imports nothing of Rote's, so the store's own tests can use it.
package servers

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

const startPatience = 2 * time.Minute

// keeper runs a server until its own input ends, which it does however the tests' process ends, and then clears up.
// Its arguments are the folder, the signal that stops the server, its other files, and its command.
const keeper = `dir=$1 signal=$2 litter=$3; shift 3
exec 3<&0
"$@" </dev/null >"$dir/log" 2>&1 &
server=$!
trap '' PIPE
(read -r _ <&3; kill -s "$signal" $server) >/dev/null 2>&1 &
watcher=$!
wait $server
kill $watcher 2>/dev/null
cat "$dir/log"
rm -f $litter
rm -rf "$dir"`

// lifelines are the keepers' inputs. The garbage collector would close one that nothing refers to.
var lifelines = make(chan io.Closer, 16)

// server is a program with a folder of its own.
type server struct {
	dir string
	// unprivileged has a test that runs as root start the program as nobody.
	unprivileged bool
	// litter names the files that it leaves outside its folder, with a space between them.
	litter string
}

func newServer(name string, unprivileged bool) (server, error) {
	dir, err := os.MkdirTemp("", "rote-"+name+"-")
	if err != nil {
		return server{}, err
	}
	s := server{dir: dir, unprivileged: unprivileged && os.Geteuid() == 0}
	return s, s.own(dir)
}

func (s server) own(path string) error {
	if s.unprivileged {
		return os.Chown(path, nobody, nobody)
	}
	return nil
}

const nobody = 65534

func (s server) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.SysProcAttr = s.dir, apart(s.unprivileged)
	// The user's own PG*, AWS_* and WEED_* variables and configuration files must not steer it.
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.dir, "TMPDIR=" + s.dir, "LC_ALL=C"}
	return command
}

// start returns once ready gives no error.
func (s server) start(signal string, ready func(context.Context) error, program string, args ...string) error {
	command := s.command("sh", append([]string{"-c", keeper, "keeper", s.dir, signal, s.litter, program}, args...)...)
	lifeline, err := command.StdinPipe()
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() {
		log, err := command.Output()
		ended <- errors.Join(err, fmt.Errorf("%s has ended:\n%s", program, log))
	}()
	ctx, cancel := context.WithTimeout(context.Background(), startPatience)
	defer cancel()
	for {
		if err = ready(ctx); err == nil {
			lifelines <- lifeline
			return nil
		}
		select {
		case err := <-ended:
			return err
		case <-ctx.Done():
			return errors.Join(fmt.Errorf("%s was not ready in %s: %w", program, startPatience, err), lifeline.Close(), <-ended)
		case <-time.After(25 * time.Millisecond):
		}
	}
}

// retried starts a server again if it fails: another process may take a port between freePorts and the server.
func retried[T any](start func() (T, error)) (T, error) {
	if started, err := start(); err == nil {
		return started, nil
	}
	return start()
}

func freePorts(count int) (ports []string, err error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}

// repository is found before any test can change the working folder.
var repository = func() string {
	for dir, _ := os.Getwd(); ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil || dir == filepath.Dir(dir) {
			return dir
		}
	}
}()

// find looks in the given folders, the last match first, and then on PATH. scripts/need.sh looks in the same places.
func find(program, target string, patterns ...string) (string, error) {
	for _, pattern := range patterns {
		if !filepath.IsAbs(pattern) {
			pattern = filepath.Join(repository, pattern)
		}
		if found, _ := filepath.Glob(filepath.Join(pattern, program)); len(found) > 0 {
			return found[len(found)-1], nil
		}
	}
	path, err := exec.LookPath(program)
	if err != nil {
		return "", fmt.Errorf("this test needs the program %s, which was not found; `make %s` installs it", program, target)
	}
	return filepath.EvalSymlinks(path)
}
