//go:build !unix

package servers

import "syscall"

func apart(bool) *syscall.SysProcAttr { return nil }
