//go:build unix && !linux

package browser

import "syscall"

// dieWithParent has nothing to set here: the closed pipe ends the browser.
func dieWithParent(*syscall.SysProcAttr) {}
