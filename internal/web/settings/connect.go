package settings

import (
	"cmp"
	"fmt"

	"rote/internal/clients"
	"rote/internal/web/ui"
)

// keyStandIn is where the user's own key goes. No page but the one that makes a key can know it.
const keyStandIn = "YOUR_API_KEY"

// shells has the same lines for two kinds of shell.
type shells struct{ posix, powerShell string }

func (p pages) variables(key string) shells {
	return shells{
		fmt.Sprintf("export ROTE_SERVER=%s\nexport ROTE_API_KEY=%s", clients.ShellWord(p.PublicURL), key),
		fmt.Sprintf("$env:ROTE_SERVER = '%s'\n$env:ROTE_API_KEY = '%s'", p.PublicURL, key),
	}
}

func (p pages) runnerCommand() shells {
	const command = "\nrote runner"
	lines := p.variables(keyStandIn)
	return shells{lines.posix + command, lines.powerShell + command}
}

type connectPage struct {
	client     clients.Client
	endpoint   string
	remote     clients.Instructions
	local      clients.Instructions
	runner     shells
	isLoopback bool
}

func (p pages) connect(r *ui.Request) (ui.View, error) {
	client, err := clients.Find(cmp.Or(ui.Shorten(r.Query("client"), 40), clients.Names()[0]))
	if err != nil {
		return ui.View{}, err
	}
	page := connectPage{client: client, endpoint: p.PublicURL + "/mcp", local: client.Local(p.PublicURL, keyStandIn), runner: p.runnerCommand(), isLoopback: p.IsLoopback}
	page.remote = client.Remote(page.endpoint)
	view := ui.View{
		Title: "Connect your agent", Lead: ui.Text("Your agent gets this server's projects and tests, with exactly your rights."),
		Assets: []string{"settings"}, Body: connectBody(r, page),
	}
	for _, name := range clients.Names() {
		other, _ := clients.Find(name)
		view.Tabs = append(view.Tabs, ui.Link{Label: other.Title, Href: ui.WithQuery("/connect", "client", name), Current: name == client.Name})
	}
	return view, nil
}
