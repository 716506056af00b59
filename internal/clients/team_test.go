package clients

import (
	"fmt"
	"strings"
	"testing"
)

func TestEachClientHasInstructionsForAServer(t *testing.T) {
	const server = "https://[::1]:8443"
	for _, c := range known {
		local := c.Local(server, `a "key"`)
		doc, err := c.format.decode(local.Text)
		if err != nil {
			t.Fatalf("%s: %v in %s", c.Name, err, local.Text)
		}
		entry := doc[c.section].(map[string]any)[entryName].(map[string]any)
		if got := fmt.Sprint(entry["command"], entry["args"], entry["env"]); got != `rote[mcp --tools all] map[ROTE_API_KEY:a "key" ROTE_SERVER:`+server+"]" {
			t.Errorf("%s starts %s", c.Name, got)
		}
		if strings.HasSuffix(local.Before, " .") {
			t.Errorf("%s has no file to paste into", c.Name)
		}
		want := map[string]string{"claude-code": "'%s/mcp'", "codex": "--url '%s/mcp'", "claude-desktop": "%s/mcp", "cursor": `"url": "%s/mcp"`, "vscode": `"url": "%s/mcp"`}[c.Name]
		if remote := c.Remote(server + "/mcp"); !strings.Contains(remote.Text, fmt.Sprintf(want, server)) {
			t.Errorf("%s gets %s", c.Name, remote.Text)
		}
	}
}
