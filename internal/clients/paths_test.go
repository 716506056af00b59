package clients

import (
	"path/filepath"
	"strings"
	"testing"

	"rote/internal/fault"
)

func TestPaths(t *testing.T) {
	const (
		desktop  = "Claude/claude_desktop_config.json"
		packaged = "AppData/Local/Packages/Claude_abc/LocalCache/Roaming/"
	)
	for _, test := range []struct {
		client, goos, env string
		files             []string
		want              string
	}{
		{client: "claude-code", goos: "linux", want: ".claude.json"},
		{client: "claude-code", goos: "darwin", env: "CLAUDE_CONFIG_DIR=~/work", want: "work/.claude.json"},
		{client: "cursor", goos: "linux", env: "XDG_CONFIG_HOME=~/xdg", want: ".cursor/mcp.json"},
		{client: "codex", goos: "windows", want: ".codex/config.toml"},
		{client: "codex", goos: "linux", env: "CODEX_HOME=~/other", want: "other/config.toml"},
		{client: "vscode", goos: "linux", want: ".config/Code/User/mcp.json"},
		{client: "vscode", goos: "linux", env: "XDG_CONFIG_HOME=~/xdg", want: "xdg/Code/User/mcp.json"},
		{client: "vscode", goos: "linux", env: "XDG_CONFIG_HOME=relative", want: ".config/Code/User/mcp.json"},
		{client: "vscode", goos: "darwin", env: "XDG_CONFIG_HOME=~/xdg", want: "Library/Application Support/Code/User/mcp.json"},
		{client: "vscode", goos: "windows", env: "APPDATA=~/roam", want: "roam/Code/User/mcp.json"},
		{client: "claude-desktop", goos: "linux", want: ".config/" + desktop},
		{client: "claude-desktop", goos: "darwin", want: "Library/Application Support/" + desktop},
		{client: "claude-desktop", goos: "windows", want: "AppData/Roaming/" + desktop},
		{client: "claude-desktop", goos: "windows", files: []string{packaged + "other"}, want: packaged + desktop},
		{
			client: "claude-desktop", goos: "windows", files: []string{packaged + desktop, "AppData/Roaming/" + desktop},
			want: packaged + desktop,
		},
		{
			client: "claude-desktop", goos: "windows", files: []string{packaged + "other", "AppData/Roaming/" + desktop},
			want: "AppData/Roaming/" + desktop,
		},
	} {
		home := tempHome(t)
		if name, value, ok := strings.Cut(test.env, "="); ok {
			t.Setenv(name, strings.Replace(value, "~", home, 1))
		}
		for _, file := range test.files {
			write(t, filepath.Join(home, file), "")
		}
		client, err := Find(test.client)
		must(t, err)
		if got, err := client.locate(test.goos); err != nil || got != filepath.Join(home, test.want) {
			t.Errorf("%+v: got %s, %v", test, got, err)
		}
	}
}

func TestPathWithoutAHome(t *testing.T) {
	client, _ := inTempHome(t, "cursor")
	t.Setenv("HOME", "")
	t.Setenv("USERPROFILE", "")
	_, err := client.Path()
	wantFault(t, err, fault.NotFound, "Cursor", "is not defined")
}
