package cli

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
)

// agent is tool with a `rote mcp` that lives until the script ends, and its runs with it.
func agent(ts *testscript.TestScript, _ bool, args []string) {
	client := mcp.NewClient(&mcp.Implementation{Name: "script", Version: "1"}, nil)
	session, err := client.Connect(context.Background(), &mcp.CommandTransport{Command: stageOf(ts).command(ts, "rote", "mcp")}, nil)
	ts.Check(err)
	ts.Defer(func() { _ = session.Close() })
	result, err := session.CallTool(context.Background(), &mcp.CallToolParams{Name: args[0], Arguments: json.RawMessage(args[1])})
	ts.Check(err)
	fmt.Fprintln(ts.Stdout(), result.Content[0].(*mcp.TextContent).Text)
}
