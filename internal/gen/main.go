// Command gen writes the project's generated files. With -check it only reports those that are stale.
package main

//go:generate go run -C ../.. ./internal/gen

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"rote/internal/gen/bundle"
	"rote/internal/macro"
	"rote/internal/mcpserver"
)

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a generated file is stale")
	flag.Parse()
	if err := run(*check); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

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
func extension() (map[string][]byte, error) {
	const from, to = "ts/extension/", "internal/bridge/extension/"
	made := map[string][]byte{}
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

func run(check bool) error {
	runtime, err := forWorld("ts/page/main.ts")
	if err != nil {
		return err
	}
	overlay, err := forWorld("ts/overlay/main.ts")
	if err != nil {
		return err
	}
	tools, err := mcpserver.Schemas()
	if err != nil {
		return err
	}
	made, err := extension()
	if err != nil {
		return err
	}
	maps.Copy(made, map[string][]byte{
		"internal/page/runtime.js": runtime,
		"internal/page/overlay.js": overlay,
		"docs/macro.schema.json":   macro.Schema(),
		"docs/tools.md":            []byte(mcpserver.Reference()),
		"docs/tools.schema.json":   tools,
		"docs/steps.md":            []byte(macro.Reference()),
	})
	for path, content := range made {
		if have, _ := os.ReadFile(path); bytes.Equal(have, content) {
			continue
		}
		if check {
			return fmt.Errorf("%s is stale: run `make generate`", path)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
