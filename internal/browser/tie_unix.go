//go:build unix

package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// startTied starts the browser with the protocol on descriptors 3 and 4. It ends by itself when they close,
// which happens however Rote ends. Its own process group keeps a Ctrl-C in the terminal from reaching it,
// and lets endHelpers find what it left behind.
func startTied(cmd *exec.Cmd, in, out *os.File) (endHelpers func(), err error) {
	cmd.ExtraFiles = []*os.File{in, out}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	return func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, cmd.Start()
}
