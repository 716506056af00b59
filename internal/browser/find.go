package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"rote/internal/fault"
)

// Find gives the browser to launch: the given one, else the first of Chrome, Chromium, Edge and Brave that
// is on PATH or in its usual place.
func Find(given string) (string, error) {
	if given != "" {
		path, err := exec.LookPath(given)
		if err != nil {
			return "", fault.New(fault.NotFound, "there is no browser program at %q; correct --browser or ROTE_BROWSER", given)
		}
		return path, nil
	}
	for _, place := range usualPlaces() {
		if path, err := exec.LookPath(place); err == nil {
			return path, nil
		}
	}
	return "", fault.New(fault.Disconnected,
		"no Chrome, Chromium, Edge or Brave was found. Install one (%s), or name yours with --browser or ROTE_BROWSER", installCommand())
}

func usualPlaces() []string {
	places := []string{
		"google-chrome", "google-chrome-stable", "chromium", "chromium-browser",
		"microsoft-edge", "microsoft-edge-stable", "brave-browser", "brave",
	}
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"} {
			for _, root := range []string{"/", os.Getenv("HOME")} {
				places = append(places, filepath.Join(root, "Applications", app+".app", "Contents", "MacOS", app))
			}
		}
	case "windows":
		for _, program := range []string{
			`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`,
			`Microsoft\Edge\Application\msedge.exe`, `BraveSoftware\Brave-Browser\Application\brave.exe`,
		} {
			for _, root := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				if folder := os.Getenv(root); folder != "" {
					places = append(places, filepath.Join(folder, program))
				}
			}
		}
	default:
		places = append(places, "/opt/google/chrome/chrome", "/usr/bin/chromium", "/snap/bin/chromium",
			"/opt/microsoft/msedge/msedge", "/opt/brave.com/brave/brave")
	}
	return places
}

func installCommand() string {
	switch runtime.GOOS {
	case "darwin":
		return "brew install --cask google-chrome"
	case "windows":
		return "winget install Google.Chrome"
	default:
		return "on Debian: sudo apt-get install chromium"
	}
}

// HasDisplay reports whether a browser could open a window.
func HasDisplay() bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || os.Getenv("DISPLAY") != "" || os.Getenv("WAYLAND_DISPLAY") != ""
}

// Sandboxed reports whether a launched browser keeps its sandbox. Chromium refuses to start with it as root.
func Sandboxed() bool { return runtime.GOOS != "linux" || os.Geteuid() != 0 }
