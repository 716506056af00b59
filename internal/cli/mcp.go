package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"rote/internal/client"
	"rote/internal/mcpserver"
	"rote/internal/workspace"
)

func addToolsFlag(command *cobra.Command) *string {
	return command.Flags().String("tools", "", "the `toolsets` to offer: browser, macros, tests or all (ROTE_TOOLS; default \"browser,macros\")")
}

func toolsets(flag string) ([]mcpserver.Toolset, error) {
	return mcpserver.ParseToolsets(cmp.Or(flag, os.Getenv("ROTE_TOOLS"), "browser,macros"))
}

func mcpCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve Rote's tools to an agent, over standard input and output",
		Args:  needs("no arguments", 0, 0),
	}
	o.addBrowserFlags(command)
	tools := addToolsFlag(command)
	command.RunE = o.using(func(command *cobra.Command, _ []string, e *engine) error {
		chosen, err := toolsets(*tools)
		if err != nil {
			return err
		}
		if isTerminal(os.Stdin) {
			fmt.Fprintln(os.Stderr, "Waiting for an MCP client on standard input. `rote setup CLIENT` has your client start this for you.")
		}
		if o.extension {
			// So that the options page shows this process before its first call.
			e.link.Start()
		}
		tests := o.tester(e)
		defer tests.Close()
		backend := mcpserver.Backend{Version: version(), Jobs: e.jobs, Driver: e.driver, Caller: workspace.Owner, Tester: tests}
		if backend.Server, _ = tests.Workspace.(*client.Client); backend.Server == nil {
			backend.Workspace = e.workspace()
			var endSessions func()
			backend.Dispatch, endSessions = o.localDispatch(e, backend.Workspace)
			defer endSessions()
		}
		server := mcpserver.New(backend, chosen)
		session, err := server.Connect(command.Context(), &mcp.StdioTransport{MaxLineLength: mcpserver.MaxMessageBytes}, nil)
		if err != nil {
			return err
		}
		ended := make(chan error, 1)
		go func() { ended <- session.Wait() }()
		select {
		case <-command.Context().Done():
			// Closing the session would wait for the calls under way, which end only with the engine.
			return nil
		case err := <-ended:
			if errors.Is(err, io.EOF) {
				return nil
			}
			return err
		}
	})
	return command
}
