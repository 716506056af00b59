package browser

import (
	"cmp"
	"context"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"rote/internal/fault"
)

const probeTimeout = 10 * time.Second

// Probe gives the name and version of the browser that would be launched, without opening it.
func Probe(ctx context.Context, given string) (string, error) {
	path, err := Find(given)
	// On Windows, --version opens a window.
	if err != nil || runtime.GOOS == "windows" {
		return path, err
	}
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	ask := exec.CommandContext(ctx, path, "--version")
	ask.WaitDelay = time.Second
	said, err := ask.Output()
	if err != nil {
		return "", fault.New(fault.Disconnected, "the browser %s does not run: %v. Run `rote doctor`, or name another with --browser", path, err)
	}
	version, _, _ := strings.Cut(strings.TrimSpace(string(said)), "\n")
	return cmp.Or(version, path), nil
}
