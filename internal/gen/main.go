// Command gen writes the project's generated files. With -check it only reports those that are stale.
package main

//go:generate go run -C ../.. ./internal/gen

import (
	"bytes"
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

func run(check bool) error {
	runtime, err := bundle.ForPage("ts/page/main.ts")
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
