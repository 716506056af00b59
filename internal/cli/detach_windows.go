package cli

import "os/exec"

// detach has nothing to do, since the shell starts the browser.
func detach(*exec.Cmd) {}
