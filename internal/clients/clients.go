// Package clients adds Rote to the user-level MCP configuration of the programs that can start it.
// Those files are the user's own, so an edit changes Rote's entry and leaves every other byte alone.
package clients

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"rote/internal/fault"
)

// Server is the command by which a client starts Rote.
type Server struct {
	Command string
	Args    []string
}

// Outcome says what Install did.
type Outcome string

// The outcomes of Install.
const (
	Added     Outcome = "added"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
)

// Client is a program that starts MCP servers. Get one from Find.
type Client struct {
	// Name is the client's name on the command line.
	Name string
	// Title is the client's name in a sentence.
	Title string
	// Next says, in whole sentences, what the user does after Install.
	Next string

	aliases []string
	locate  func(goos string) (string, error)
	format  format
	// section is the top-level key that holds the servers.
	section string
	// typed is set where an entry says "type": "stdio".
	typed bool
	// hidesDisplay is set where a server gets only the environment variables that its entry names.
	hidesDisplay bool
}

var known = []Client{
	{
		Name: "claude-code", Title: "Claude Code", aliases: []string{"claude-cli"},
		Next:   "Start a new Claude Code session. Its /mcp command lists rote.",
		locate: claudeCodePath, format: jsonFormat{}, section: "mcpServers", typed: true,
	},
	{
		Name: "claude-desktop", Title: "Claude Desktop", aliases: []string{"claude-app", "desktop"},
		Next:   "Quit Claude Desktop (closing its window is not enough) and start it again.",
		locate: claudeDesktopPath, format: jsonFormat{}, section: "mcpServers",
	},
	{
		Name: "cursor", Title: "Cursor", aliases: []string{"cursor-ide", "cursor-agent"},
		Next:   "Restart Cursor. The MCP page of its settings lists rote.",
		locate: cursorPath, format: jsonFormat{}, section: "mcpServers", typed: true,
	},
	{
		Name: "vscode", Title: "VS Code", aliases: []string{"code", "vsc", "visual-studio-code"},
		Next:   `In VS Code, run "MCP: List Servers" from the Command Palette and start rote.`,
		locate: vsCodePath, format: jsonFormat{}, section: "servers", typed: true,
	},
	{
		Name: "codex", Title: "Codex", aliases: []string{"codex-cli", "openai-codex"},
		Next:   "Start a new Codex session. Its /mcp command lists rote.",
		locate: codexPath, format: tomlFormat{}, section: "mcp_servers", hidesDisplay: true,
	},
}

// Names lists the clients by their names on the command line.
func Names() []string {
	names := make([]string, len(known))
	for i, client := range known {
		names[i] = client.Name
	}
	return names
}

// Find gives the client of that name or alias, whatever its case and punctuation.
func Find(name string) (Client, error) {
	for _, client := range known {
		if fold(name) == fold(client.Name) ||
			slices.ContainsFunc(client.aliases, func(alias string) bool { return fold(name) == fold(alias) }) {
			return client, nil
		}
	}
	return Client{}, fault.New(fault.InvalidArgument, "unknown client %q%s The clients are %s",
		name, suggestion(fold(name)), strings.Join(Names(), ", "))
}

// fold drops what people spell differently: "VS Code", "vs-code" and "vscode" are one name.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// suggestion ends the sentence about an unknown name, with the near names if there are any.
func suggestion(folded string) string {
	var near []string
	for _, client := range known {
		name := fold(client.Name)
		if levenshtein.ComputeDistance(folded, name) <= 2 || len(folded) >= 2 && strings.HasPrefix(name, folded) {
			near = append(near, client.Name)
		}
	}
	if len(near) == 0 {
		return "."
	}
	return fmt.Sprintf("; did you mean %s?", strings.Join(near, " or "))
}

// Path gives the client's configuration file, which need not exist yet.
func (c Client) Path() (string, error) {
	path, err := c.locate(runtime.GOOS)
	if err != nil {
		return "", fault.New(fault.NotFound, "cannot tell where %s keeps its configuration: %v", c.Title, err)
	}
	return path, nil
}

// Snippet gives a configuration that holds only the server, for the user to paste. It ends with a line break.
func (c Client) Snippet(server Server) string {
	return c.format.fresh(c.entryPath(), c.newEntry(server, runtime.GOOS))
}

// Install adds the server to the client's configuration under the name "rote", or brings that entry up to date.
// On any error the file is as it was.
func (c Client) Install(server Server) (Outcome, error) {
	path, err := c.Path()
	if err != nil {
		return "", err
	}
	outcome, err := c.installAt(path, server)
	if err != nil {
		return "", fmt.Errorf("%s: %w. The file was left as it is; `rote setup %s --print` shows the entry to add by hand",
			path, err, c.Name)
	}
	return outcome, nil
}

func (c Client) installAt(path string, server Server) (Outcome, error) {
	file, err := readConfig(path)
	if err != nil {
		return "", err
	}
	text, outcome, err := c.merge(file.text, server)
	if err != nil || outcome == Unchanged {
		return outcome, err
	}
	return outcome, file.replace(text)
}
