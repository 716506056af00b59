// Command rote drives a real Chrome for agents, and replays what worked as macros.
package main

import (
	"os"

	"rote/internal/cli"
)

func main() { os.Exit(cli.Main()) }
