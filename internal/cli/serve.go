package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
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
		Short: "Serve the web pages, MCP and runners, fire triggers, and stand behind the Chrome extension",
		Args:  needs("no arguments", 0, 0),
	}
	var f serveFlags
	f.declare(command.Flags())
	o.addDatabaseFlag(command)
	o.addArtifactsFlag(command)
	o.addBrowserFlags(command)
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		return o.serve(command.Context(), command.OutOrStdout(), e, &f, nil)
	})
	return command
}

// serve works until ctx ends. It calls ready, if that is set, once requests are taken.
func (o *options) serve(ctx context.Context, out io.Writer, e *engine, f *serveFlags, ready func(*team)) error {
	if err := f.read(); err != nil {
		return err
	}
	// The OAuth library logs there.
	slog.SetDefault(f.log)
	if other, isServed := servedAt(o.home); isServed && !f.asksForAServer() && o.databaseURL() == "" {
		fmt.Fprintf(out, "Another Rote has the pages of this home, at %s.\nRote is serving %s. Press Ctrl+C to stop it.\n", printable(other), printable(o.home))
		return e.serveThisMachine(ctx, out)
	}
	listener, publicURL, err := f.open()
	if err != nil {
		return err
	}
	defer listener.Close()
	t, err := o.team(ctx, e, f, publicURL)
	if err != nil {
		return err
	}
	var setup string
	if !f.isForOwner {
		if setup, err = t.accounts.SetupLink(ctx, publicURL.String()); err != nil {
			return err
		}
	}
	retract, err := announce(o.home, publicURL.String())
	if err != nil {
		return err
	}
	defer retract()
	if setup != "" {
		setup = "There is no account yet. This link makes the first admin, and works once:\n  " + setup + "\n"
	}
	fmt.Fprintf(out, "Rote is serving %s. Press Ctrl+C to stop it.\n  Pages  %s\n  MCP    %[2]s/mcp\n%s", printable(o.home), publicURL, setup)
	t.log.Info("serving", "listen", listener.Addr().String(), "url", publicURL.String(), "version", version())
	// Triggers end with the signal, and so start no run while the last requests are answered.
	t.loops = append(t.loops, func(background context.Context) error {
		both, cancel := context.WithCancel(background)
		defer cancel()
		defer context.AfterFunc(ctx, cancel)()
		return e.serveThisMachine(both, out)
	})
	if ready != nil {
		ready(t)
	}
	return t.run(ctx, func(ctx context.Context) error { return t.server.Serve(ctx, listener, f.secure) })
}

// serveThisMachine fires the triggers and reports on the extension, until ctx ends.
func (e *engine) serveThisMachine(ctx context.Context, out io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	var reporting sync.WaitGroup
	defer reporting.Wait()
	defer cancel()
	reporting.Go(func() { reportLink(ctx, out, e.jobs.Home(), e.chrome.link) })
	triggers := &jobs.Triggers{OnSchedule: e.jobs, OnVisit: e.chrome.jobs, Visits: e.chrome.link.Visits, Tell: func(line string) {
		fmt.Fprintln(out, time.Now().Format(time.DateTime), printable(line))
	}}
	return triggers.Serve(ctx)
}

// reportLink prints each change of the link's state, until the context ends.
func reportLink(ctx context.Context, out io.Writer, home string, link *bridge.Link) {
	// The extension gets the time to call before it is said to be missing.
	_, _ = link.Wait(ctx)
	for said := ""; ctx.Err() == nil; {
		conn, changed, err := link.State()
		if line := linkLine(home, conn, err); line != "" && line != said {
			fmt.Fprintln(out, wrapFor(os.Stdout, printable(line), 0))
			said = line
		}
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// linkLine is empty in a home without the extension, whose user would take the advice for a fault of the server.
func linkLine(home string, conn *bridge.Conn, unlinked error) string {
	switch {
	case unlinked == nil:
		return fmt.Sprintf("The extension is linked, in %s.", conn.Browser)
	case bridge.IsInstalled(home):
		return sentence(unlinked.Error()) + "."
	}
	return ""
}
