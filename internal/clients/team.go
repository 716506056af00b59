package clients

import "strings"

// remoteName differs from entryName, so that a team's server can stand beside a local Rote.
const remoteName = "rote-team"

// Instructions are for a person on another machine, so they name no path of this one.
type Instructions struct {
	// Before and After are whole sentences. Text is to be copied.
	Before, Text, After string
}

// Remote says how the client reaches a server's MCP endpoint, with OAuth.
func (c Client) Remote(endpoint string) Instructions {
	const signIn = " A browser opens, in which you sign in and approve it."
	entry := []field{{"url", endpoint}}
	switch c.Name {
	case "claude-code":
		return Instructions{"Run this in a terminal.", "claude mcp add --transport http --scope user " + remoteName + " " + ShellWord(endpoint),
			"In a new session, run /mcp, pick " + remoteName + " and authenticate." + signIn}
	case "codex":
		return Instructions{"Run this in a terminal.", "codex mcp add " + remoteName + " --url " + ShellWord(endpoint),
			"If it does not ask by itself, run: codex mcp login " + remoteName + "." + signIn}
	case "claude-desktop":
		return Instructions{"In its settings, under Connectors, add a custom connector with this address.", endpoint,
			"Press Connect." + signIn + " Connectors call from Anthropic's servers, so this takes an https address that is reachable from the internet."}
	case "vscode":
		entry = append([]field{{"type", "http"}}, entry...)
	}
	return Instructions{c.paste(), c.format.fresh([]string{c.section, remoteName}, entry), "Start " + remoteName + " in " + c.Title + "'s list of MCP servers." + signIn}
}

// Local says how the client starts a Rote that works on a server and executes on the client's machine.
func (c Client) Local(serverURL, apiKey string) Instructions {
	// The display's variables do no harm on another system.
	entry := c.newEntry(Server{"rote", []string{"mcp", "--tools", "all"}}, "linux")
	env := []field{{"ROTE_SERVER", serverURL}, {"ROTE_API_KEY", apiKey}}
	if _, isTOML := c.format.(tomlFormat); isTOML {
		for _, variable := range env {
			entry = append(entry, field{"env." + variable.name, variable.value})
		}
	} else {
		entry = append(entry, field{"env", env})
	}
	return Instructions{c.paste(), c.format.fresh(c.entryPath(), entry), c.Next}
}

func (c Client) paste() string {
	return "Add this to " + map[string]string{
		"claude-code":    "~/.claude.json",
		"claude-desktop": "claude_desktop_config.json, which Edit Config opens in the Developer settings",
		"cursor":         "~/.cursor/mcp.json",
		"vscode":         `the file that "MCP: Open User Configuration" opens`,
		"codex":          "~/.codex/config.toml",
	}[c.Name] + "."
}

// ShellWord quotes a text for a POSIX shell, if it needs that. An IPv6 address does.
func ShellWord(text string) string {
	if text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789:/._-") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
