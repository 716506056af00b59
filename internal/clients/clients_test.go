package clients

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/fault"
)

var plain = Server{Command: "/bin/rote", Args: []string{"mcp"}}

// tempHome points every variable that locates a configuration at a new folder, or clears it.
func tempHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, name := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "APPDATA", "LOCALAPPDATA"} {
		t.Setenv(name, "")
	}
	return home
}

// inTempHome gives a client and the path of its configuration in a new home.
func inTempHome(t *testing.T, name string) (Client, string) {
	t.Helper()
	tempHome(t)
	client, err := Find(name)
	must(t, err)
	path, err := client.Path()
	must(t, err)
	return client, path
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	must(t, err)
	if string(got) != want {
		t.Errorf("the file holds\n%q\nwant\n%q", got, want)
	}
}

func wantInstall(t *testing.T, client Client, server Server, want Outcome) {
	t.Helper()
	if got, err := client.Install(server); err != nil || got != want {
		t.Fatalf("Install = %q, %v; want %q", got, err, want)
	}
}

func wantFault(t *testing.T, err error, code fault.Code, parts ...string) {
	t.Helper()
	if !fault.Is(err, code) {
		t.Fatalf("error = %v; want the code %s", err, code)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error %q lacks %q", err, part)
		}
	}
}

func TestFindForgivesSpelling(t *testing.T) {
	for name, want := range map[string]string{
		"Claude Code": "claude-code", "claude_desktop": "claude-desktop", "CURSOR": "cursor",
		"VS Code": "vscode", "code": "vscode", " codex-cli ": "codex",
	} {
		if client, err := Find(name); err != nil || client.Name != want {
			t.Errorf("Find(%q) = %q, %v; want %q", name, client.Name, err, want)
		}
	}
}

func TestFindSuggests(t *testing.T) {
	for name, want := range map[string]string{
		"curser":      "did you mean cursor?",
		"cluade-code": "did you mean claude-code?",
		"claude":      "did you mean claude-code or claude-desktop?",
		"emacs":       `"emacs". The clients are claude-code, claude-desktop, cursor, vscode, codex`,
		"":            `"". The clients are`,
	} {
		_, err := Find(name)
		wantFault(t, err, fault.InvalidArgument, want)
	}
}

func TestFirstInstallWritesTheSnippet(t *testing.T) {
	for name, want := range map[string]string{
		"claude-code":    `{ "mcpServers": { "rote": { "type": "stdio", "command": "/bin/rote", "args": ["mcp"] } } }`,
		"claude-desktop": `{ "mcpServers": { "rote": { "command": "/bin/rote", "args": ["mcp"] } } }`,
		"cursor":         `{ "mcpServers": { "rote": { "type": "stdio", "command": "/bin/rote", "args": ["mcp"] } } }`,
		"vscode":         `{ "servers": { "rote": { "type": "stdio", "command": "/bin/rote", "args": ["mcp"] } } }`,
		"codex":          `[mcp_servers.rote] command = "/bin/rote" args = ["mcp"]`,
	} {
		t.Run(name, func(t *testing.T) {
			client, path := inTempHome(t, name)
			snippet := client.Snippet(plain)
			if got := strings.Join(strings.Fields(snippet), " "); !strings.HasPrefix(got, want) {
				t.Errorf("Snippet = %s\nwant %s", got, want)
			}
			wantInstall(t, client, plain, Added)
			wantInstall(t, client, plain, Unchanged)
			wantText(t, path, snippet)
		})
	}
}

func TestCodexForwardsTheDisplayOnLinuxOnly(t *testing.T) {
	client, _ := inTempHome(t, "codex")
	for goos, want := range map[string]bool{"linux": true, "darwin": false, "windows": false} {
		text := client.format.fresh(client.entryPath(), client.newEntry(plain, goos))
		if strings.Contains(text, `env_vars = ["DISPLAY", `) != want {
			t.Errorf("on %s the entry is\n%s", goos, text)
		}
	}
}

func TestOddCharactersStayText(t *testing.T) {
	server := Server{Command: `C:\Users\Zoë "Z" O'Neil\new\rote.exe`, Args: []string{"mcp", "a\n[b]\t#\x7f\x01 //c", ""}}
	for _, name := range Names() {
		client, path := inTempHome(t, name)
		wantInstall(t, client, server, Added)
		text, err := os.ReadFile(path)
		must(t, err)
		doc, err := client.format.decode(string(text))
		must(t, err)
		entry := doc[client.section].(map[string]any)["rote"].(map[string]any)
		if entry["command"] != server.Command || !same(entry["args"], list(server.Args...)) {
			t.Errorf("%s reads %q", name, entry)
		}
	}
}

func TestCommandMustBeText(t *testing.T) {
	client, path := inTempHome(t, "cursor")
	for _, command := range []string{"", "/bin/\xff"} {
		_, err := client.Install(Server{Command: command})
		wantFault(t, err, fault.InvalidArgument, "empty, or not UTF-8")
	}
	if exists(path) {
		t.Error("a file was written")
	}
}
