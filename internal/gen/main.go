// Command gen writes the project's generated files. With -check it only reports those that are stale.
package main

//go:generate go run -C ../.. ./internal/gen

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"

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

// pageRuntime bundles ts/page. Its unmask.ts says why some properties are renamed.
func pageRuntime() ([]byte, error) {
	list, err := os.ReadFile("ts/page/masked.json")
	if err != nil {
		return nil, err
	}
	var masked []string
	if err := json.Unmarshal(list, &masked); err != nil {
		return nil, fmt.Errorf("ts/page/masked.json: %w", err)
	}
	return bundle.ForPage("ts/page/main.ts", masked...)
}

func run(check bool) error {
	runtime, err := pageRuntime()
	if err != nil {
		return err
	}
	tools, err := mcpserver.Schemas()
	if err != nil {
		return err
	}
	for path, content := range map[string][]byte{
		"internal/page/runtime.js": runtime,
		"docs/macro.schema.json":   macro.Schema(),
		"docs/tools.md":            []byte(mcpserver.Reference()),
		"docs/tools.schema.json":   tools,
		"docs/steps.md":            []byte(macro.Reference()),
	} {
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
