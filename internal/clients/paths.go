package clients

import (
	"os"
	"path/filepath"
	"strings"
)

func claudeCodePath(string) (string, error) {
	return under(os.Getenv("CLAUDE_CONFIG_DIR"), "", ".claude.json")
}

func cursorPath(string) (string, error) {
	return under("", ".cursor", "mcp.json")
}

func codexPath(string) (string, error) {
	return under(os.Getenv("CODEX_HOME"), ".codex", "config.toml")
}

func vsCodePath(goos string) (string, error) {
	return underAppData(goos, "Code/User/mcp.json")
}

func claudeDesktopPath(goos string) (string, error) {
	const file = "Claude/claude_desktop_config.json"
	usual, err := underAppData(goos, file)
	if err != nil || goos != "windows" {
		return usual, err
	}
	// An MSIX install sees its package's private copy of AppData laid over the real one: a file in the
	// copy hides the usual one, and a file that only the usual place has shows through.
	private := packagedAppData("Claude_")
	if private == "" {
		return usual, nil
	}
	if packaged := filepath.Join(private, file); exists(packaged) || !exists(usual) {
		return packaged, nil
	}
	return usual, nil
}

// packagedAppData gives the private AppData of the Windows package whose name starts so, or "" without one.
func packagedAppData(prefix string) string {
	packages, err := under(os.Getenv("LOCALAPPDATA"), "AppData/Local", "Packages")
	if err != nil {
		return ""
	}
	entries, _ := os.ReadDir(packages) // A folder that cannot be listed holds no package of this user.
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			return filepath.Join(packages, entry.Name(), "LocalCache", "Roaming")
		}
	}
	return ""
}

// underAppData places a file where Electron programs keep their settings.
func underAppData(goos, file string) (string, error) {
	switch goos {
	case "windows":
		return under(os.Getenv("APPDATA"), "AppData/Roaming", file)
	case "darwin":
		return under("", "Library/Application Support", file)
	default:
		dir := os.Getenv("XDG_CONFIG_HOME")
		if !filepath.IsAbs(dir) {
			dir = "" // The XDG specification says to ignore a relative path.
		}
		return under(dir, ".config", file)
	}
}

// under places a file in dir or, when dir is empty, in a folder of the user's home.
func under(dir, inHome, file string) (string, error) {
	if dir != "" {
		return filepath.Abs(filepath.Join(dir, file))
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(home, inHome, file), nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
