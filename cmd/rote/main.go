// Command rote drives a real Chrome for agents, and replays what worked as macros.
package main

import (
	"os"

	"rote/internal/cli"
	_ "rote/internal/lazy/gc" // for a quick start
)

func main() { os.Exit(cli.Main()) }
