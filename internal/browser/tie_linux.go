package browser

import "syscall"

// dieWithParent also ends a browser that is too stuck to notice its closed pipe.
func dieWithParent(attr *syscall.SysProcAttr) { attr.Pdeathsig = syscall.SIGKILL }
