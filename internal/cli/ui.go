package cli

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/auth"
	"rote/internal/browser"
	"rote/internal/store"
)

// openerPatience is how long the program that opens a link gets to fail. Some stay for as long as the browser does.
const openerPatience = 2 * time.Second

func uiCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "ui",
		Short: "Open Rote's web pages in your browser, signed in",
		Long: "Open Rote's web pages in your browser, signed in as this machine's user.\n\n" +
			"If no server runs on this home, this command is one, as `rote serve` is, until you press Ctrl+C.\n" +
			"If one does, its own flags say which browser runs the macros. Give the same --database as it has.",
		Args: needs("no arguments", 0, 0),
	}
	noOpen := command.Flags().Bool("no-open", false, "print the link, and open no browser")
	// It deletes no artifacts, since it cannot know for how long the home's own server keeps them.
	f := serveFlags{isForOwner: true}
	command.Flags().StringVar(&f.listen, "listen", "", "if it starts a server, listen at this `address` (default "+defaultListen+", or a free port)")
	o.addDatabaseFlag(command)
	o.addBrowserFlags(command)
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		ctx, out := command.Context(), command.OutOrStdout()
		if address, isServed := servedAt(o.home); isServed {
			link, err := o.ownerLink(ctx, e, address)
			if err == nil {
				offerLink(out, link, *noOpen)
			}
			return err
		}
		return o.serve(ctx, out, e, &f, func(t *team) {
			t.loops = append(t.loops, func(ctx context.Context) error {
				link, err := o.ownerLink(ctx, e, t.publicURL.String())
				if err == nil {
					offerLink(out, link, *noOpen)
				}
				return err
			})
		})
	})
	return command
}

// ownerLink leads to the macros, if the home has any.
func (o *options) ownerLink(ctx context.Context, e *engine, address string) (string, error) {
	macros, err := e.jobs.Macros(ctx)
	if err != nil {
		return "", err
	}
	link, err := auth.New(func(ctx context.Context) (*store.Store, error) { return o.teamStore(ctx, e) }).OwnerLink(ctx, address)
	if len(macros) > 0 {
		link += "&next=" + url.QueryEscape("/macros")
	}
	return link, err
}

func offerLink(out io.Writer, link string, noOpen bool) {
	if !noOpen && opens(link) {
		fmt.Fprintln(out, "The pages are open in your browser. If you do not see them, `rote ui --no-open` prints a link.")
		return
	}
	fmt.Fprintf(out, "Open this link in your browser. It signs you in, and works once in the next %.0f minutes:\n  %s\n", auth.OwnerLinkLifetime.Minutes(), link)
}

// opens hands a link to the user's own browser: the program that BROWSER names, or else the system's choice.
func opens(link string) bool {
	opener := []string{"xdg-open"}
	switch chosen := os.Getenv("BROWSER"); {
	case chosen != "":
		opener = []string{chosen}
	case !browser.HasDisplay():
		return false
	case runtime.GOOS == "darwin":
		opener = []string{"open"}
	case runtime.GOOS == "windows":
		opener = []string{"rundll32", "url.dll,FileProtocolHandler"}
	}
	process := exec.Command(opener[0], append(opener[1:], link)...)
	if detach(process); process.Start() != nil {
		return false
	}
	ended := make(chan error, 1)
	go func() { ended <- process.Wait() }()
	select {
	case err := <-ended:
		return err == nil
	case <-time.After(openerPatience):
		return true
	}
}
