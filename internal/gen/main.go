// Command gen writes the project's generated files. With -check it only reports those that are stale.
package main

//go:generate go run -C ../.. ./internal/gen

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"

	"rote/internal/gen/bundle"
	"rote/internal/gen/output"
	"rote/internal/macro"
	"rote/internal/mcpserver"
)

func main() { output.Main(generate) }

// forWorld bundles a script for Rote's world in a page. ts/page/unmask.ts says why some properties are renamed.
func forWorld(entry string) ([]byte, error) {
	list, err := os.ReadFile("ts/page/masked.json")
	if err != nil {
		return nil, err
	}
	var masked []string
	if err := json.Unmarshal(list, &masked); err != nil {
		return nil, fmt.Errorf("ts/page/masked.json: %w", err)
	}
	return bundle.ForPage(entry, masked...)
}

// extensionScripts gives the entry point in ts/extension of each script.
var extensionScripts = map[string]string{"worker.js": "worker.ts", "options.js": "options.ts", "panel.js": "panel/main.ts"}

// extension gives the files that package bridge embeds: the scripts, and ts/extension/static as it stands.
func extension() (output.Files, error) {
	const from, to = "ts/extension/", "internal/bridge/extension/"
	made := output.Files{}
	static, err := os.ReadDir(from + "static")
	if err != nil {
		return nil, err
	}
	for _, file := range static {
		if strings.HasPrefix(file.Name(), ".") {
			continue
		}
		if made[to+file.Name()], err = os.ReadFile(from + "static/" + file.Name()); err != nil {
			return nil, err
		}
	}
	for name, entry := range extensionScripts {
		if made[to+name], err = bundle.ForExtension(from + entry); err != nil {
			return nil, err
		}
	}
	return made, nil
}

func generate() (output.Files, error) {
	runtime, err := forWorld("ts/page/main.ts")
	if err != nil {
		return nil, err
	}
	overlay, err := forWorld("ts/overlay/main.ts")
	if err != nil {
		return nil, err
	}
	tools, err := mcpserver.Schemas()
	if err != nil {
		return nil, err
	}
	made, err := extension()
	if err != nil {
		return nil, err
	}
	maps.Copy(made, output.Files{
		"internal/page/runtime.js": runtime,
		"internal/page/overlay.js": overlay,
		"docs/macro.schema.json":   macro.Schema(),
		"docs/tools.md":            []byte(mcpserver.Reference()),
		"docs/tools.schema.json":   tools,
		"docs/steps.md":            []byte(macro.Reference()),
	})
	return made, nil
}
