package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/bridge"
	"rote/internal/browser"
	"rote/internal/jobs"
	"rote/internal/page"
	"rote/internal/panel"
)

// behindPanel names the commands that answer the extension's side panel.
var behindPanel = map[string]bool{"mcp": true, "run": true, "serve": true, "ui": true}

// openPanel gives an engine a second one, which works in the user's Chrome whatever the flags say. It opens nothing
// in a home where the extension has not been set up.
func (o *options) openPanel(command *cobra.Command, e *engine) {
	link := bridge.New(o.home, command.CommandPath())
	link.Lasting = command.Name() == "serve" || command.Name() == "ui"
	driver := page.NewDriver(browser.Options{Home: o.home, Extension: link, Idle: panel.Idle, Allow: o.browser.Allow})
	e.chrome = &engine{driver: driver, jobs: jobs.New(o.home, driver, e.files), link: link}
	e.panel = panel.New(o.home, link, panel.Engine{Driver: driver, Jobs: e.chrome.jobs}, panel.Engine{Driver: e.driver, Jobs: e.jobs})
	link.Start()
}

// outlastPanel keeps a `rote run` that has done its own work from cutting off what the side panel has started in it.
func (e *engine) outlastPanel(ctx context.Context) {
	if e.panel == nil || ctx.Err() != nil || !e.panel.IsBusy() {
		return
	}
	fmt.Fprintln(os.Stderr, "Waiting for what was started in the side panel. Press Ctrl+C to stop that.")
	for ctx.Err() == nil && e.panel.IsBusy() {
		time.Sleep(200 * time.Millisecond)
	}
}
