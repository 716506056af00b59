package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"rote/internal/bridge"
	"rote/internal/browser"
	"rote/internal/page"
	"rote/internal/store"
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
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Check the home folder, the browser and its sandbox",
		Long:  "Check the home folder, the browser and its sandbox, and name the cure for each fault.\nWith --extension, check the link to your own Chrome in the place of a browser.\n\nThe exit status is 1 when a line says FAIL.",
		Args:  needs("no arguments", 0, 0),
	}
	o.addBrowserFlags(command)
	hideProfileFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := o.resolve(command); err != nil {
			return err
		}
		var failure error
		report := func(subject string, f finding) {
			text := wrapFor(os.Stdout, printable(f.text), 15)
			fmt.Fprintf(command.OutOrStdout(), "%-5s %-8s %s\n", f.verdict, subject, text)
			if f.verdict == broken {
				failure = errReported
			}
		}
		report("home", checkHome(command.Context(), o.home))
		defer o.link.Close()
		if o.extension {
			report("link", checkLink(command.Context(), o.browser))
			return failure
		}
		product, err := tryBrowser(command.Context(), o.browser)
		sandbox := checkSandbox(o.browser, err)
		switch {
		case sandbox.verdict == broken:
			report("browser", finding{broken, "It cannot start without its sandbox."})
		case err != nil:
			report("browser", finding{broken, sentence(err.Error()) + "."})
		default:
			report("browser", finding{healthy, product})
		}
		report("sandbox", sandbox)
		if o.browser.CDP == "" {
			report("display", checkDisplay(o.browser))
		}
		if bridge.IsInstalled(o.home) {
			report("link", finding{notable, "Not checked. `rote doctor --extension` checks the link to your own Chrome."})
		}
		return failure
	}
	return command
}

// checkLink has the extension answer, and touches no tab.
func checkLink(ctx context.Context, options browser.Options) finding {
	driver := page.NewDriver(options)
	defer driver.Close()
	product, err := driver.Probe(ctx)
	if err != nil {
		return finding{broken, sentence(err.Error()) + "."}
	}
	return finding{healthy, fmt.Sprintf("%s, through build %s of the extension", product, bridge.Build())}
}

func checkHome(ctx context.Context, home string) finding {
	const elsewhere = "or choose another folder with --home or ROTE_HOME."
	// A single run under sudo leaves folders that the user cannot write in.
	for _, name := range []string{"", "profiles", "locks", "artifacts"} {
		dir := filepath.Join(home, name)
		if failed, ok := errors.AsType[*fs.PathError](tryWriting(dir)); ok && errors.Is(failed, syscall.ENOSPC) {
			return finding{broken, fmt.Sprintf("The disk of %s is full.\nFree some space, %s", dir, elsewhere)}
		} else if ok {
			return finding{broken, fmt.Sprintf("Cannot write in %s: %v.\nMake it a folder that you own, %s", dir, failed.Err, elsewhere)}
		}
	}
	count, err := checkDatabase(ctx, home)
	path := filepath.Join(home, store.FileName)
	switch {
	case errors.Is(err, store.ErrNewerFormat):
		return finding{broken, fmt.Sprintf("A newer Rote wrote %s.\nUpgrade Rote, %s", path, elsewhere)}
	case errors.Is(err, store.ErrDamaged):
		return finding{broken, fmt.Sprintf("%s is damaged.\nRestore it from a backup, or move it away to begin with no macros.", path)}
	case err != nil:
		cause, _, _ := strings.Cut(err.Error(), ". Run `rote doctor`")
		return finding{broken, fmt.Sprintf("%s.\nSee that you own %s and the files beside it, and that the disk has room, %s", sentence(cause), path, elsewhere)}
	}
	return finding{healthy, fmt.Sprintf("%s, with %s", home, plural(count, "macro"))}
}

func tryWriting(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return err
	}
	// An empty file fits on a full disk.
	_, err = probe.Write(make([]byte, 64<<10))
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

func checkDatabase(ctx context.Context, home string) (macros int, err error) {
	db, err := store.Open(ctx, home)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := db.Check(ctx); err != nil {
		return 0, err
	}
	list, err := db.Macros(ctx)
	return len(list), err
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
		return finding{broken, sentence(launchErr.Error()) + "."}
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
