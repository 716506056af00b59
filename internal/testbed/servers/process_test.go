package servers

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestAKilledTestLeavesNoServerAndNoFolder(t *testing.T) {
	if os.Getenv("ROTE_DOOMED") != "" {
		fmt.Println(Postgres(t))
		_, _ = os.Stdin.Read(make([]byte, 1))
		return
	}
	// Not t.TempDir, which the user nobody cannot enter.
	dir, err := os.MkdirTemp("", "rote-doomed-")
	if err != nil || os.Chmod(dir, 0o777|os.ModeSticky) != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	doomed := exec.Command(os.Args[0], "-test.run", t.Name())
	doomed.Env = append(os.Environ(), "ROTE_DOOMED=1", "TMPDIR="+dir)
	input, _ := doomed.StdinPipe()
	defer input.Close()
	output, _ := doomed.StdoutPipe()
	if err := doomed.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	folders := func() []string {
		found, _ := filepath.Glob(filepath.Join(dir, "*"))
		return found
	}
	address, err := url.Parse(strings.TrimSpace(line))
	had := folders()
	if _, _ = doomed.Process.Kill(), doomed.Wait(); err != nil || address.Host == "" || len(had) != 1 {
		t.Fatalf("the test printed %q, and had the folders %v", line, had)
	}
	// The folder goes once the server has ended, and no event tells a stranger of that.
	for deadline := time.Now().Add(time.Minute); len(folders()) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%v is still there", folders())
		}
	}
	if conn, err := net.Dial("tcp", address.Host); err == nil {
		t.Errorf("the server still listens (%v)", conn.Close())
	}
}

func TestAServerThatFailsSaysWhyWithoutTheWait(t *testing.T) {
	s, err := newServer("failing", false)
	if err != nil {
		t.Fatal(err)
	}
	never := errors.New("never ready")
	err = s.start("KILL", func(context.Context) error { return never }, "echo", "the port is taken")
	if _, gone := os.Stat(s.dir); errors.Is(err, never) || !strings.Contains(fmt.Sprint(err), "the port is taken") || gone == nil {
		t.Errorf("got %v, and its folder gives %v", err, gone)
	}
}
