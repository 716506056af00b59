package clients

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"rote/internal/fault"
)

// tomlFormat edits TOML. It changes a value in whatever form it is written, but adds keys only under
// a [table] header. Where TOML forbids that header, the edit does not parse and merge refuses it.
type tomlFormat struct{}

func (tomlFormat) decode(text string) (map[string]any, error) {
	doc := map[string]any{}
	err := toml.Unmarshal([]byte(text), &doc)
	if err == nil {
		return doc, nil
	}
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := placed.Position()
		return nil, fault.New(fault.InvalidArgument, "line %d, column %d: %s", line, column, cause)
	}
	return nil, fault.New(fault.InvalidArgument, "%s", cause)
}

func (tomlFormat) fresh(path []string, entry []field) string {
	lines := []string{"[" + strings.Join(path, ".") + "]"}
	for _, f := range entry {
		lines = append(lines, f.name+" = "+literal(f.value))
	}
	return strings.Join(lines, "\n") + "\n"
}

func (t tomlFormat) add(text string, path []string, entry []field) string {
	table := t.fresh(path, entry)
	if text != "" && !strings.HasSuffix(text, "\n\n") && !strings.HasSuffix(text, "\n\r\n") {
		table = "\n" + table
	}
	return appendLines(text, table)
}

func (t tomlFormat) set(text string, path []string, f field) string {
	spots := tomlSpots(text)
	fieldPath := append(slices.Clone(path), f.name)
	for _, spot := range spots {
		if !spot.header && slices.Equal(spot.path, fieldPath) {
			return splice(text, spot.from, spot.to, literal(f.value))
		}
	}
	for _, spot := range spots {
		if spot.header && slices.Equal(spot.path, path) {
			line := indentAt(text, spot.from) + f.name + " = " + literal(f.value) + "\n"
			rest := strings.IndexByte(text[spot.to:], '\n')
			if rest < 0 {
				return appendLines(text, line)
			}
			return splice(text, spot.to+rest+1, spot.to+rest+1, line)
		}
	}
	return t.add(text, path, []field{f})
}

func (tomlFormat) line(text string, path []string) int {
	spots := tomlSpots(text)
	for depth := len(path); depth > 0; depth-- {
		for _, spot := range spots {
			if len(spot.path) >= depth && slices.Equal(spot.path[:depth], path[:depth]) {
				return lineAt(text, spot.from)
			}
		}
	}
	return 1
}

// A tomlSpot is where a value is written, or for a table header its last key.
type tomlSpot struct {
	path     []string
	header   bool
	from, to int
}

// tomlSpots lists the headers and values of the text in order, up to its first error.
func tomlSpots(text string) []tomlSpot {
	var (
		spots  []tomlSpot
		table  []string
		parser unstable.Parser
	)
	parser.Reset([]byte(text))
	for parser.NextExpression() {
		switch node := parser.Expression(); node.Kind {
		case unstable.Table, unstable.ArrayTable:
			spot := keySpot(nil, node)
			spot.header = true
			table, spots = spot.path, append(spots, spot)
		case unstable.KeyValue:
			spots = append(spots, valueSpots(text, table, node)...)
		}
	}
	return spots
}

// valueSpots gives the spot of a key's value, then those inside it if it is an inline table.
func valueSpots(text string, parent []string, pair *unstable.Node) []tomlSpot {
	spot := keySpot(parent, pair)
	// The parser gives no range for an array, so the value is taken to be the pair without its key.
	spot.from = len(text) - len(strings.TrimLeft(text[spot.to:], " \t="))
	spot.to = int(pair.Raw.Offset + pair.Raw.Length)
	spots := []tomlSpot{spot}
	if value := pair.Value(); value.Kind == unstable.InlineTable {
		for children := value.Children(); children.Next(); {
			spots = append(spots, valueSpots(text, spot.path, children.Node())...)
		}
	}
	return spots
}

// keySpot gives the whole path of a node, and the range of its last key.
func keySpot(parent []string, node *unstable.Node) tomlSpot {
	spot := tomlSpot{path: slices.Clone(parent)}
	for keys := node.Key(); keys.Next(); {
		key := keys.Node()
		spot.path = append(spot.path, string(key.Data))
		spot.from, spot.to = int(key.Raw.Offset), int(key.Raw.Offset+key.Raw.Length)
	}
	return spot
}
