package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"rote/internal/bridge"
	"rote/internal/settings"
)

const extensionSteps = `Rote's extension is in %s

  1. In Chrome, open chrome://extensions and switch on "Developer mode".
  2. Press "Load unpacked" and choose that folder. If it is loaded already, press its reload button.
  3. Open the extension's options, paste this token, and switch on "AI access":

       %s

  4. Check the link with: rote doctor --extension

Its toolbar button opens a side panel, which runs and records macros while "rote serve" is up.
`

func extensionCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "extension",
		Short: "Set up the extension, by which Rote works in your own Chrome",
		Long: "Write Rote's Chrome extension into the home, and show its token and the steps to load it.\n\n" +
			"Run it again after upgrading Rote. The token stays the same.",
		Example: "  rote extension\n  rote extension --default        use it with no --extension flag\n  rote extension --default=false  launch a browser again",
		Args:    needs("no arguments", 0, 0),
	}
	flags := command.Flags()
	asJSON := flags.Bool("json", false, "print {path, token}")
	newToken := flags.Bool("new-token", false, "replace the token, which cuts the links that the old one made")
	forCopy := flags.Bool("for-copy", false, "print only a token for a copy of the extension, such as the zip of a release")
	byDefault := flags.Bool("default", false, "from now on, use the extension unless a flag asks for another browser")
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := o.resolve(command); err != nil {
			return err
		}
		if flags.Changed("default") {
			if err := settings.Update(o.home, func(s *settings.Settings) { s.UseExtension = *byDefault }); err != nil {
				return err
			}
		}
		chosen, err := settings.Load(o.home)
		if err != nil {
			return err
		}
		token, err := bridge.Install(o.home, *newToken)
		if err != nil {
			return err
		}
		if *forCopy {
			if token, err = bridge.TokenForCopy(o.home, token); err != nil {
				return err
			}
		}
		out := command.OutOrStdout()
		if *asJSON {
			return printJSON(out, map[string]string{"path": bridge.Folder(o.home), "token": token})
		}
		if *forCopy {
			_, err = fmt.Fprintln(out, token)
			return err
		}
		fmt.Fprintf(out, extensionSteps, printable(bridge.Folder(o.home)), token)
		if chosen.UseExtension {
			_, err = fmt.Fprintln(out, "`rote mcp` and `rote run` use it by default. `rote extension --default=false` ends that.")
		} else {
			_, err = fmt.Fprintln(out, "Then give --extension to `rote mcp`, `rote run` or `rote setup`, or run `rote extension --default`.")
		}
		return err
	}
	return command
}
