package cli

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"rote/internal/browser"
	"rote/internal/clients"
	"rote/internal/files"
)

func setupCommand(o *options) *cobra.Command {
	names := strings.Join(clients.Names(), ", ")
	command := &cobra.Command{
		Use:   "setup CLIENT",
		Short: "Add Rote to the MCP configuration of an agent's program",
		Long: "Add Rote to the MCP configuration of one of these, keeping all that is there: " + names + ".\n\n" +
			"The flags of `rote mcp` that are given here are written into the entry. With none, an entry keeps its own.",
		Example:   "  rote setup claude-code\n  rote setup cursor --headless --print",
		Args:      needs("the name of a client ("+names+")", 1, 1),
		ValidArgs: clients.Names(),
	}
	onlyPrint := command.Flags().Bool("print", false, "only show the entry, and change no file")
	o.addBrowserFlags(command)
	tools := addToolsFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		client, err := clients.Find(args[0])
		if err != nil {
			return err
		}
		if _, err := toolsets(*tools); err != nil {
			return err
		}
		if err := o.checkServer(command); err != nil {
			return err
		}
		server, err := serverCommand(command.Flags())
		if err != nil {
			return err
		}
		path, err := client.Path()
		if err != nil {
			return err
		}
		if *onlyPrint {
			command.PrintErrf("For %s, in %s:\n", client.Title, path)
			_, err := fmt.Fprint(command.OutOrStdout(), client.Snippet(server))
			return err
		}
		outcome, err := client.Install(server)
		if err != nil {
			return err
		}
		done := map[clients.Outcome]string{clients.Added: "Added Rote to", clients.Updated: "Updated Rote's entry in", clients.Unchanged: "Rote is already in"}
		_, err = fmt.Fprintf(command.OutOrStdout(), "%s %s.\n%s\n", done[outcome], path, client.Next)
		return err
	}
	return command
}

// checkServer refuses now what would keep the server from working later, where a client hides its errors.
func (o *options) checkServer(command *cobra.Command) error {
	if err := o.resolve(command); err != nil {
		return err
	}
	if command.Flags().Changed("browser") {
		if _, err := browser.Find(o.browser.Path); err != nil {
			return err
		}
	}
	_, err := files.New(o.folders, o.home)
	return err
}

// serverCommand is how a client starts this program with the given flags, from any folder and with any PATH.
func serverCommand(flags *pflag.FlagSet) (clients.Server, error) {
	self, err := os.Executable()
	if err != nil {
		return clients.Server{}, fmt.Errorf("cannot tell where this program is: %w", err)
	}
	// A link on PATH outlasts an upgrade, where the file that it leads to may not.
	if onPath, err := exec.LookPath("rote"); err == nil && isSameFile(onPath, self) {
		self = onPath
	}
	server := clients.Server{Command: self, Args: []string{"mcp"}}
	flags.Visit(func(flag *pflag.Flag) {
		for _, value := range valuesOf(flag) {
			if flag.Name == "home" || flag.Name == "files" || (flag.Name == "browser" && strings.ContainsAny(value, `/\`)) {
				value, _ = filepath.Abs(value)
			}
			switch {
			case flag.Name == "print":
			case flag.Value.Type() == "bool" && value == "true":
				server.Args = append(server.Args, "--"+flag.Name)
			default:
				server.Args = append(server.Args, "--"+flag.Name+"="+value)
			}
		}
	})
	return server, nil
}

func isSameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
