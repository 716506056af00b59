package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var legalFile = regexp.MustCompile(`(?i)^([a-z0-9]+[-_])*(un)?(licen[cs]e|copying|notice|patents)([-_.][a-z0-9-]+)*$`)

// licences gathers the terms of Go and of each module that is in the program for a platform. A package may have terms
// of its own, so every folder from it up to its module's is looked in.
func licences(env []string) ([]byte, error) {
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}|{{.Dir}}|{{$.Dir}}{{end}}{{end}}`
	packages, err := output(env, "go", "list", "-deps", "-f", format, "./cmd/rote")
	if err != nil {
		return nil, err
	}
	goRoot, err := output(nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	folders := map[string][]string{"The Go standard library": {goRoot}}
	for line := range strings.Lines(packages) {
		if parts := strings.Split(strings.TrimSpace(line), "|"); len(parts) == 3 {
			for dir := parts[2]; len(dir) >= len(parts[1]); dir = filepath.Dir(dir) {
				folders[parts[0]] = append(folders[parts[0]], dir)
			}
		}
	}
	var all bytes.Buffer
	all.WriteString("Rote contains this software, under these terms. The scripts and styles of its pages and its extension are its own.\n")
	for _, module := range slices.Sorted(maps.Keys(folders)) {
		terms, err := termsIn(slices.Compact(slices.Sorted(slices.Values(folders[module]))))
		if err != nil {
			return nil, err
		}
		if len(terms) == 0 {
			return nil, fmt.Errorf("%s has no licence file in %s", module, folders[module][0])
		}
		fmt.Fprintf(&all, "\n%s\n%s\n%[1]s\n%[3]s", strings.Repeat("=", 80), module, terms)
	}
	return all.Bytes(), nil
}

func termsIn(folders []string) (terms []byte, _ error) {
	for _, dir := range folders {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if entry.IsDir() || !legalFile.MatchString(entry.Name()) || filepath.Ext(entry.Name()) == ".go" {
				continue
			}
			text, err := os.ReadFile(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			terms = fmt.Appendf(terms, "\n--- %s\n\n%s\n", entry.Name(), bytes.TrimSpace(text))
		}
	}
	return terms, nil
}
