package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/jobs"
	"rote/internal/macro"
	"rote/internal/page"
)

func recordCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "record URL",
		Short: "Do a job once in the browser, and save it as a macro",
		Long: "Open a page, and save what you do there as a macro.\n\n" +
			"Press Finish in the bar at the foot of the page, close the browser, or press Ctrl+C: each saves the macro.\n" +
			"A password is not recorded. Its step types a secret, which you then set with `rote secret set`.",
		Example: "  rote record https://crm.example/leads/new --name \"Add a lead\"\n  rote record https://crm.example --out add-lead.json",
		Args:    needs("the URL of the page where the job begins", 1, 1),
	}
	name := command.Flags().String("name", "", "save the macro under this `name` (default: after the site)")
	out := command.Flags().String("out", "", "also write the macro to this new `file`")
	o.addBrowserFlags(command)
	hideFlags(command, "headless", "files")
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		ctx := command.Context()
		// All that can be refused is refused before the person has done the work.
		if _, err := e.driver.CheckURL(args[0]); err != nil {
			return err
		}
		if *name != "" {
			if err := e.jobs.CheckNewName(ctx, *name); err != nil {
				return err
			}
		}
		if err := checkNewFile(*out); err != nil {
			return err
		}
		if err := o.needWindow(); err != nil {
			return err
		}
		recording, err := e.jobs.StartRecording(ctx, page.RecordOptions{URL: args[0], Bar: true})
		if err != nil {
			return err
		}
		defer recording.Cancel()
		fmt.Println("Recording. Do the job once, then press Finish in the page, or Ctrl+C here.")
		printed := followRecording(ctx, recording)
		return saveRecording(context.WithoutCancel(ctx), recording, printed, *name, *out, command)
	})
	return command
}

func (o *options) needWindow() error {
	switch {
	case !o.browser.Launches():
		return nil
	case o.browser.Headless:
		return fault.New(fault.InvalidArgument, "a recording needs a window; leave out --headless and ROTE_HEADLESS")
	case !browser.HasDisplay():
		return machineFault{errors.New("a recording needs a window, and there is no display; record on a desktop, or attach to a browser there with --cdp")}
	}
	return o.needBrowser()
}

func checkNewFile(path string) error {
	if path == "" {
		return nil
	}
	if err := writeNewFile(path, nil); err != nil {
		return err
	}
	return os.Remove(path)
}

func writeNewFile(path string, m *macro.Macro) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.New(fault.InvalidArgument, "cannot make the new file %s for --out: %v", path, failed.Err)
	}
	return errors.Join(printJSON(file, m), file.Close())
}

func saveRecording(ctx context.Context, recording *jobs.Recording, printed *stepList, name, out string, command *cobra.Command) error {
	recorded, err := recording.Finish(ctx, name)
	if fault.Is(err, fault.Conflict) {
		// Another process has taken the name meanwhile.
		recorded, err = recording.Finish(ctx, "")
	}
	if recorded.Macro == nil {
		return outcomeOf(err)
	}
	printed.update(recorded.Macro.Steps, true)
	fmt.Println()
	run := recorded.Info.Name
	if err == nil {
		fmt.Printf("Saved %q as %s, with %s.\n", recorded.Info.Name, recorded.Info.ID, plural(recorded.Info.StepCount, "step"))
	} else if out == "" {
		// The work must not go with the database.
		_ = printJSON(os.Stdout, recorded.Macro)
	}
	if out != "" {
		if failed := writeNewFile(out, recorded.Macro); failed != nil {
			err = errors.Join(err, failed)
		} else {
			fmt.Printf("Wrote %s.\n", out)
		}
	}
	for _, warning := range recorded.Warnings {
		fmt.Printf("Note: %s.\n", printable(warning))
	}
	if len(recorded.Needs) > 0 {
		fmt.Println("\nWhat you typed into secret fields was not recorded. Set it first:")
	}
	for _, secret := range recorded.Needs {
		fmt.Printf("  rote secret set %s --origin %s%s\n", secret.Name, shellWord(secret.Origin), givenFlags(command.Flags(), "home"))
	}
	if run != "" {
		fmt.Printf("\nRun it with:\n  rote run %s%s\n", shellWord(run), givenFlags(command.Flags(), "home", "profile", "cdp", "extension"))
	}
	return outcomeOf(err)
}

// outcomeOf says an error here, since after Ctrl+C any that is returned reads "interrupted".
func outcomeOf(err error) error {
	if err == nil {
		return nil
	}
	fmt.Fprintln(os.Stderr, "rote:", printable(err.Error()))
	return errReported
}
