//go:build unix

package cli

import (
	"os/exec"
	"syscall"
)

// detach keeps the Ctrl+C that ends Rote from ending the user's browser too.
func detach(process *exec.Cmd) { process.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
