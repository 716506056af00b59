package clients

import (
	"strings"
	"testing"

	"rote/internal/fault"
)

// An edit is a file before and after Install, in one text: «added», ‹removed›.
type edit struct {
	name, text string
	args       []string
	want       Outcome
}

// side gives the text without one kind of marked part, and without the marks of the other.
func side(text, open, end string) string {
	for {
		before, rest, ok := strings.Cut(text, open)
		if !ok {
			return strings.NewReplacer("«", "", "»", "", "‹", "", "›", "").Replace(text)
		}
		_, after, _ := strings.Cut(rest, end)
		text = before + after
	}
}

func testEdits(t *testing.T, name string, edits []edit) {
	for _, test := range edits {
		texts := map[string]string{test.name: test.text}
		if strings.Contains(side(test.text, "«", "»"), "\n") {
			texts[test.name+" with a BOM and CRLF"] = byteOrderMark + strings.ReplaceAll(test.text, "\n", "\r\n")
		}
		for title, text := range texts {
			t.Run(title, func(t *testing.T) {
				client, path := inTempHome(t, name)
				client.hidesDisplay = false // One entry for every system.
				server := plain
				if test.args != nil {
					server.Args = test.args
				}
				write(t, path, side(text, "«", "»"))
				wantInstall(t, client, server, test.want)
				wantText(t, path, side(text, "‹", "›"))
				wantInstall(t, client, server, Unchanged)
			})
		}
	}
}

func TestJSONEdits(t *testing.T) {
	const (
		inline  = `"rote": {"command": "/bin/rote", "args": ["mcp"]}`
		entry   = "\n    \"rote\": {\n      \"command\": \"/bin/rote\",\n      \"args\": [\"mcp\"]\n    }"
		section = "\n  \"mcpServers\": {" + entry + "\n  }"
	)
	testEdits(t, "claude-desktop", []edit{
		{name: "empty file", want: Added, text: "«{" + section + "\n}\n»"},
		{name: "only a comment", want: Added, text: "// mine«\n{" + section + "\n}\n»"},
		{name: "empty object", want: Added, text: "{«" + section + "\n»}\n// no line break"},
		{name: "no section", want: Added,
			text: "{\n  \"z\": 12345678901234567890123,\n  \"a\": [1.10, 1e999, \"\\u00e9<\"]«," + section + "»\n}\n"},
		{name: "empty section", want: Added, text: "{\n  \"mcpServers\": {«" + entry + "\n  »},\n  \"a\": 1\n}"},
		{name: "null section", want: Added, text: "{\n  \"mcpServers\": ‹null›«{" + entry + "\n  }»\n}"},
		{name: "comments", want: Added,
			text: "/* top */ {\n  \"mcpServers\": {\n    \"a\": {}«,» // about a \n    // \"b\": {}«" + entry + "»\n  }\n}"},
		{name: "trailing commas", want: Added,
			text: "{\n  \"mcpServers\": {\n    \"a\": {},«" + entry + ",»\n  },\n}"},
		{name: "tabs", want: Added, text: "{\n\t\"mcpServers\": {\n\t\t\"a\": {}«,\n\t\t\"rote\": {\n" +
			"\t\t\t\"command\": \"/bin/rote\",\n\t\t\t\"args\": [\"mcp\"]\n\t\t}»\n\t}\n}"},
		{name: "one line", want: Added, text: `{"mcpServers":{"a":{}«, ` + inline + `»}}`},
		{name: "section written twice", want: Added, text: `{"mcpServers":{},"mcpServers":{«` + inline + `»}}`},
		{name: "a project's entry", want: Added,
			text: `{"projects":{"mcpServers":{"rote":{}}}«, "mcpServers": {` + inline + `}»}`},
		{name: "moved binary", want: Updated, text: `{"mcpServers": {"rote": {
			"env": {"ROTE_HOME": "/h"},
			"command": /* c */ ‹"/old"›«"/bin/rote"»,
			"args": ["mcp", "--headless"]}}}`},
		{name: "flags first", want: Unchanged,
			text: `{"mcpServers":{"rote":{"command":"\/bin\/rote","args":["--home","/h","mcp"]}}}`},
		{name: "new flags", want: Updated, args: []string{"mcp", "--isolated"},
			text: `{"mcpServers":{"rote":{"command":"/bin/rote","args":‹["mcp","--headless"]›«["mcp", "--isolated"]»}}}`},
		{name: "arguments of another command", want: Updated,
			text: `{"mcpServers":{"rote":{"command":‹"go"›«"/bin/rote"»,"args":‹["run",".","mcp"]›«["mcp"]»}}}`},
		{name: "missing fields", want: Updated,
			text: `{"mcpServers":{"rote":{"env":{}«, "command": "/bin/rote", "args": ["mcp"]»}}}`},
	})
}

func TestTOMLEdits(t *testing.T) {
	const table = "[mcp_servers.rote]\ncommand = \"/bin/rote\"\nargs = [\"mcp\"]\n"
	testEdits(t, "codex", []edit{
		{name: "empty file", want: Added, text: "«" + table + "»"},
		{name: "other settings", want: Added, text: "# mine\nx = nan\nat = 1979-05-27T07:32:00+02:00\n\n" +
			"[mcp_servers.a] # a\ncommand = 'a'«\n\n" + table + "»"},
		{name: "header inside a string", want: Added,
			text: "note = '''\n[mcp_servers.rote]\ncommand = 1\n'''\n\n«" + table + "»"},
		{name: "dotted neighbour", want: Added, text: "mcp_servers.a.command = 'a'\n«\n" + table + "»"},
		{name: "inline neighbour", want: Added, text: "[mcp_servers]\na = { command = 'a' }\n«\n" + table + "»"},
		{name: "moved binary", want: Updated, text: "[ mcp_servers.\"rote\" ]\ncommand\t= ‹'/old'›«\"/bin/rote\"» # c\n" +
			"args = ['mcp', '--headless']\n[mcp_servers.rote.env]\ncommand = 'kept'\n"},
		{name: "new flags", want: Updated, args: []string{"mcp", "--isolated"},
			text: "[mcp_servers.rote]\nargs = ‹[\n  'mcp',\n  ']',\n]›«[\"mcp\", \"--isolated\"]» # c\ncommand = '/bin/rote'\n"},
		{name: "missing field", want: Updated,
			text: "[mcp_servers.rote] # c\n«args = [\"mcp\"]\n»command = '/bin/rote'\n[other]\n"},
		{name: "only env", want: Updated,
			text: "[mcp_servers.rote.env]\nA = 'b'\n«\n[mcp_servers.rote]\nargs = [\"mcp\"]\ncommand = \"/bin/rote\"\n»"},
		{name: "inline entry", want: Updated,
			text: "mcp_servers = { rote = { command = ‹'/old'›«\"/bin/rote\"» , args = ['mcp'] } }\n"},
		{name: "dotted entry", want: Updated,
			text: "[mcp_servers]\nrote.command = ‹'/old'›«\"/bin/rote\"»\nrote.args = ['mcp']\n"},
	})
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		client, text string
		code         fault.Code
		want         string
	}{
		{"cursor", "{\n  \"a\": 1\n  \"b\": 2\n}", fault.InvalidArgument, "line 3, column 3"},
		{"cursor", "{\n\"a\": {", fault.InvalidArgument, "line 2"},
		{"cursor", "\n[]", fault.InvalidArgument, "line 2: the file should hold a JSON object"},
		{"cursor", "{\n\"mcpServers\": []}", fault.InvalidArgument, "line 2: mcpServers should hold"},
		{"cursor", "{\"mcpServers\": {\n\n\"rote\": 1}}", fault.InvalidArgument, "line 3: mcpServers.rote should hold"},
		{"cursor", "\xff\xfe{\x00}\x00", fault.InvalidArgument, "UTF-16"},
		{"vscode", `{"servers": {"rote": {"url": "https://rote.test"}}}`, fault.Conflict, "line 1: the name"},
		{"codex", "a = 1\nb = \n", fault.InvalidArgument, "line 2"},
		{"codex", "[a]\n\n[a]\n", fault.InvalidArgument, "line 3"},
		{"codex", "\n[[mcp_servers]]\n", fault.InvalidArgument, "line 2: mcp_servers should hold"},
		{"codex", "a = 1\nmcp_servers = { a = {} }\n", fault.InvalidArgument, "line 2: mcp_servers is written in a form"},
		{"codex", "[mcp_servers]\nrote.command = 'x'\n", fault.InvalidArgument, "line 2: mcp_servers is written in a form"},
	} {
		t.Run(test.want, func(t *testing.T) {
			client, path := inTempHome(t, test.client)
			write(t, path, test.text)
			_, err := client.Install(plain)
			wantFault(t, err, test.code, path, test.want)
			wantText(t, path, test.text)
		})
	}
}

// FuzzMerge holds that no file causes a panic, that only TOML has forms that cannot be edited, and that
// a second install changes nothing.
func FuzzMerge(f *testing.F) {
	f.Add("{\"mcpServers\": {\"a\": {}, // c\n},\n}")
	f.Add(`{"mcpServers":{"rote":{"args":[{}]/**/}}}`)
	f.Add("[mcp_servers.rote]\ncommand = 'a'\nargs = [1]\nenv = { A = 'b' }")
	f.Fuzz(func(t *testing.T, text string) {
		for _, name := range []string{"cursor", "codex"} {
			client, err := Find(name)
			must(t, err)
			edited, _, err := client.merge(text, plain)
			if err != nil {
				if name == "cursor" && strings.Contains(err.Error(), "in a form") {
					t.Errorf("sound JSON was refused: %v", err)
				}
				continue
			}
			if _, outcome, err := client.merge(edited, plain); outcome != Unchanged {
				t.Errorf("a second install into %q gives %q, %v", edited, outcome, err)
			}
		}
	})
}
