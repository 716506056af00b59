package clients

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"rote/internal/fault"
)

const entryName = "rote"

// A field is one key of an entry. Its value is a string or a []any of strings, as a decoder would give it.
type field struct {
	name  string
	value any
}

// A format edits one kind of file as text. A path is a chain of keys from the top of the document.
// Only decode takes text that may be broken.
type format interface {
	decode(text string) (map[string]any, error)
	// fresh gives a document that holds only the entry.
	fresh(path []string, entry []field) string
	// add puts in an entry that the document lacks.
	add(text string, path []string, entry []field) string
	// set changes or adds one field of the entry at path.
	set(text string, path []string, f field) string
	// line says where path, or as much of it as exists, is written.
	line(text string, path []string) int
}

func (c Client) entryPath() []string { return []string{c.section, entryName} }

func (c Client) newEntry(server Server, goos string) []field {
	var entry []field
	if c.typed {
		entry = append(entry, field{"type", "stdio"})
	}
	entry = append(entry, field{"command", server.Command}, field{"args", list(server.Args...)})
	if c.hidesDisplay && goos == "linux" {
		// Without these Rote finds no display and runs unseen, and the browser cannot reach the keyring.
		entry = append(entry, field{"env_vars",
			list("DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS")})
	}
	return entry
}

// merge gives the text with the server in it. It makes each change twice, in the text and in the decoded
// document, and refuses the edit unless the two agree.
func (c Client) merge(text string, server Server) (string, Outcome, error) {
	if server.Command == "" || !utf8.ValidString(server.Command+" "+strings.Join(server.Args, " ")) {
		return "", "", fault.New(fault.InvalidArgument, "cannot write the command %q with the arguments %q: "+
			"it is empty, or not UTF-8", server.Command, server.Args)
	}
	want, err := c.format.decode(text)
	if err != nil {
		return "", "", err
	}
	path := c.entryPath()
	entry, isNew := want, false
	for depth, key := range path {
		if isNew = entry[key] == nil; isNew {
			entry[key] = map[string]any{}
		}
		var ok bool
		if entry, ok = entry[key].(map[string]any); !ok {
			return "", "", fault.New(fault.InvalidArgument, "line %d: %s should hold keys and values",
				c.format.line(text, path[:depth+1]), strings.Join(path[:depth+1], "."))
		}
	}
	if entry["url"] != nil {
		return "", "", fault.New(fault.Conflict, "line %d: the name %q is taken by a server with a url; rename or remove it",
			c.format.line(text, path), entryName)
	}

	edited, outcome := text, Unchanged
	var fields []field
	if isNew {
		fields = c.newEntry(server, runtime.GOOS)
		edited, outcome = c.format.add(text, path, fields), Added
	} else {
		fields = changes(entry, server)
		for _, f := range fields {
			edited, outcome = c.format.set(edited, path, f), Updated
		}
	}
	for _, f := range fields {
		entry[f.name] = f.value
	}
	if got, err := c.format.decode(edited); err != nil || !same(got, want) {
		return "", "", fault.New(fault.InvalidArgument,
			"line %d: %s is written in a form that Rote cannot add to, such as an inline table or dotted keys",
			c.format.line(text, path), c.section)
	}
	return edited, outcome, nil
}

// changes lists what an existing entry needs in order to start the server.
func changes(entry map[string]any, server Server) []field {
	var fields []field
	if !same(entry["command"], server.Command) {
		fields = append(fields, field{"command", server.Command})
	}
	keepArgs := slices.Equal(server.Args, []string{"mcp"}) && startsMCP(entry["args"])
	if args := list(server.Args...); !keepArgs && !same(entry["args"], args) {
		fields = append(fields, field{"args", args})
	}
	return fields
}

// startsMCP tells `mcp` with flags of the user's choice from the arguments of some other command, like `go run`.
func startsMCP(value any) bool {
	args, _ := value.([]any)
	if !slices.Contains(args, any("mcp")) {
		return false
	}
	first, _ := args[0].(string)
	return first == "mcp" || strings.HasPrefix(first, "--")
}

// same compares decoded values. reflect.DeepEqual would not do: TOML has nan, which differs from itself.
func same(a, b any) bool { return fmt.Sprintf("%#v", a) == fmt.Sprintf("%#v", b) }

func list(items ...string) []any {
	values := make([]any, len(items))
	for i, item := range items {
		values[i] = item
	}
	return values
}
