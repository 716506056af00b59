package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/browser"
	"rote/internal/page"
)

// finding is one line of the doctor's report.
type finding struct {
	verdict, text string
}

const (
	healthy = "ok"
	notable = "note"
	broken  = "FAIL"
)

func doctorCommand(o *options) *cobra.Command {
	command := &cobra.Command{Use: "doctor", Short: "Check the home folder, the browser and its sandbox", Args: needs("no arguments", 0, 0)}
	o.addBrowserFlags(command)
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		var failure error
		report := func(subject string, f finding) {
			text := strings.ReplaceAll(printable(f.text), "\n", "\n"+strings.Repeat(" ", 15))
			fmt.Fprintf(command.OutOrStdout(), "%-5s %-8s %s\n", f.verdict, subject, text)
			if f.verdict == broken {
				failure = errReported
			}
		}
		report("home", checkHome(command.Context(), o.home, e))
		product, err := tryBrowser(command.Context(), o.browser)
		sandbox := checkSandbox(o.browser, err)
		if sandbox.verdict == broken {
			report("browser", finding{broken, "It cannot start without its sandbox."})
		} else if err != nil {
			report("browser", finding{broken, err.Error()})
		} else {
			report("browser", finding{healthy, product})
		}
		report("sandbox", sandbox)
		if o.browser.CDP == "" {
			report("display", checkDisplay(o.browser))
		}
		return failure
	})
	return command
}

func checkHome(ctx context.Context, home string, e *engine) finding {
	err := os.MkdirAll(home, 0o700)
	if err == nil {
		var probe *os.File
		if probe, err = os.CreateTemp(home, "probe"); err == nil {
			err = errors.Join(probe.Close(), os.Remove(probe.Name()))
		}
	}
	if err != nil {
		return finding{broken, fmt.Sprintf("Cannot write in %s: %v.\nMake it a folder that you own, or choose another with --home or ROTE_HOME.", home, err)}
	}
	macros, err := e.jobs.Macros(ctx)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ". Run `rote doctor`")
		return finding{broken, cause + ".\nRestore the file from a backup, or choose another folder with --home or ROTE_HOME."}
	}
	return finding{healthy, fmt.Sprintf("%s, with %s", home, plural(len(macros), "macro"))}
}

// tryBrowser runs a script in a blank tab. A browser that it launches has no window and leaves no trace.
func tryBrowser(ctx context.Context, options browser.Options) (string, error) {
	scratch, err := os.MkdirTemp("", "rote-doctor-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	options.Home, options.Headless, options.Isolated = scratch, true, true
	driver := page.NewDriver(options)
	defer driver.Close()
	b, err := driver.Browser(ctx)
	if err != nil {
		return "", errors.New(strings.Replace(err.Error(), "Run `rote doctor`, or name", "Install it again, or name", 1))
	}
	if options.CDP != "" {
		return b.Info().Product + ", attached", nil
	}
	if _, err := driver.Open(ctx, "about:blank", 30*time.Second); err != nil {
		return "", fmt.Errorf("%s starts, but cannot show a page: %w", b.Info().Product, err)
	}
	path, err := browser.Find(options.Path)
	return b.Info().Product + " at " + path, err
}

func checkSandbox(options browser.Options, launchErr error) finding {
	switch {
	case options.CDP != "":
		return finding{notable, "That is up to whoever started the browser."}
	case launchErr != nil && strings.Contains(launchErr.Error(), browser.SandboxCure):
		return finding{broken, launchErr.Error()}
	case !browser.Sandboxed():
		return finding{notable, "Off, because Chrome cannot use it as root. Run Rote as an ordinary user to have it on."}
	case slices.Contains(options.Args, "--no-sandbox"):
		return finding{notable, "Off, by --browser-arg=--no-sandbox. Leave that out unless you trust every page that Rote visits."}
	case launchErr != nil:
		return finding{notable, "Not checked, as the browser did not start."}
	}
	return finding{healthy, "On"}
}

func checkDisplay(options browser.Options) finding {
	switch {
	case options.Headless:
		return finding{healthy, "Not needed: the browser is headless"}
	case browser.HasDisplay():
		return finding{healthy, "The browser will show a window"}
	}
	return finding{notable, "None, so the browser runs headless. Set DISPLAY or WAYLAND_DISPLAY to watch it."}
}
