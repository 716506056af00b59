package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/bridge"
	"rote/internal/jobs"
)

func serveCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Stay up, fire the macros' triggers and serve the Chrome extension",
		Args:  needs("no arguments", 0, 0),
	}
	o.addBrowserFlags(command)
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		out := command.OutOrStdout()
		fmt.Fprintf(out, "Rote is serving %s. Press Ctrl+C to stop it.\n", printable(o.home))
		ctx, cancel := context.WithCancel(command.Context())
		var reporting sync.WaitGroup
		defer reporting.Wait()
		defer cancel()
		reporting.Go(func() { reportLink(ctx, out, e.chrome.link) })
		triggers := &jobs.Triggers{OnSchedule: e.jobs, OnVisit: e.chrome.jobs, Visits: e.chrome.link.Visits, Tell: func(line string) {
			fmt.Fprintln(out, time.Now().Format(time.DateTime), printable(line))
		}}
		return triggers.Serve(ctx)
	})
	return command
}

// reportLink prints each change of the link's state, until the context ends.
func reportLink(ctx context.Context, out io.Writer, link *bridge.Link) {
	// The extension gets the time to call before it is said to be missing.
	_, _ = link.Wait(ctx)
	for said := ""; ctx.Err() == nil; {
		conn, changed, err := link.State()
		var line string
		if err == nil {
			line = fmt.Sprintf("The extension is linked, in %s.", conn.Browser)
		} else {
			line = sentence(err.Error()) + "."
		}
		if line != said {
			fmt.Fprintln(out, wrapFor(os.Stdout, printable(line), 0))
			said = line
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
