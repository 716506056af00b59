package testfiles

import (
	"bytes"
	"slices"

	"rote/internal/macro"
	"rote/internal/plainjson"
	"rote/internal/suite"
)

// encode gives an item's file. A secret's value has no place in it.
func (i *Item) encode() []byte {
	switch {
	case i.Test != nil:
		t := i.Test
		return layOut(testFile[[]suite.Step]{t.Title, t.Description, t.Priority, t.Tags, t.Preconditions, t.Cleanups, append([]suite.Step{}, t.Steps...)}, 4)
	case i.Action != nil:
		return layOut(actionFile[[]macro.Step]{i.Action.Name, i.Action.SavesLogin, append([]macro.Step{}, i.Action.Commands...)}, 2)
	}
	e := i.Environment
	file := environmentFile{Name: e.Name, BaseURL: e.BaseURL, Origins: e.Origins, Variables: map[string]string{}}
	for _, variable := range e.Variables {
		if variable.Secret {
			file.Secrets = append(file.Secrets, variable.Key)
		} else {
			file.Variables[variable.Key] = variable.Value
		}
	}
	slices.Sort(file.Secrets)
	return layOut(file, 2)
}

// layOut indents JSON down to a depth, and gives each value there one line, so that a diff shows whole commands.
func layOut(value any, depth int) []byte {
	// The values are read from JSON.
	indented, _ := plainjson.Indent(value)
	var out []byte
	for line := range bytes.Lines(indented) {
		content := bytes.TrimLeft(line, " ")
		level := (len(line) - len(content)) / 2
		if closes := content[0] == '}' || content[0] == ']'; level > depth || (level == depth && closes) {
			if out = bytes.TrimSuffix(out, []byte("\n")); out[len(out)-1] == ',' {
				out = append(out, ' ')
			}
			line = content
		}
		out = append(out, line...)
	}
	return out
}

// The files. Steps and commands are read as raw JSON, which package suite checks.
type (
	manifest struct {
		Format  int    `json:"format"`
		Project string `json:"project"`
	}
	folderMark struct {
		Name string `json:"name"`
	}
	testFile[Steps any] struct {
		Title         string   `json:"title"`
		Description   string   `json:"description,omitempty"`
		Priority      string   `json:"priority,omitempty"`
		Tags          []string `json:"tags,omitempty"`
		Preconditions []string `json:"preconditions,omitempty"`
		Cleanups      []string `json:"cleanups,omitempty"`
		Steps         Steps    `json:"steps"`
	}
	actionFile[Commands any] struct {
		Name       string   `json:"name"`
		SavesLogin bool     `json:"savesLogin,omitempty"`
		Commands   Commands `json:"commands"`
	}
	environmentFile struct {
		Name      string            `json:"name"`
		BaseURL   string            `json:"baseUrl"`
		Origins   []string          `json:"origins,omitempty"`
		Variables map[string]string `json:"variables,omitempty"`
		Secrets   []string          `json:"secrets,omitempty"`
	}
)
