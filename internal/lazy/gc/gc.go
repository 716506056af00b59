// Package gc puts off the first garbage collection until the program that imports it has started.
//
// The libraries' own initialization allocates just enough to set one off, while an MCP client waits. This package is
// initialized before most of them because it imports so little.
package gc

import (
	"runtime/debug"
	"time"
)

const headStart = 60 * time.Millisecond

func init() {
	percent := debug.SetGCPercent(-1)
	time.AfterFunc(headStart, func() { debug.SetGCPercent(percent) })
}
