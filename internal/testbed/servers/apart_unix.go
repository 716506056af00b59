//go:build unix

package servers

import "syscall"

// apart gives a process a group of its own, so that Ctrl+C does not end a keeper before it has cleared up.
func apart(asNobody bool) *syscall.SysProcAttr {
	attributes := &syscall.SysProcAttr{Setpgid: true}
	if asNobody {
		attributes.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return attributes
}
