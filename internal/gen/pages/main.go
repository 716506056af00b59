// Command pages formats and compiles the templates under internal/web, and bundles ts/web. With -check it only reports
// what is stale. It imports none of the program, so it runs while that does not yet compile for want of its output.
package main

//go:generate go run -C ../../.. ./internal/gen/pages

import (
	"bytes"
	"errors"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/a-h/templ/generator"
	"github.com/a-h/templ/parser/v2"

	"rote/internal/gen/bundle"
	"rote/internal/gen/output"
)

const (
	templates = "internal/web"
	sources   = "ts/web"
	assets    = "internal/web/ui/assets"
	compiled  = "_templ.go"
)

func main() {
	output.Main(func() (output.Files, error) {
		made := output.Files{}
		return made, errors.Join(compileAll(made), bundleAll(made))
	})
}

func compileAll(made output.Files) error {
	return fs.WalkDir(os.DirFS("."), templates, func(file string, _ fs.DirEntry, err error) error {
		switch _, isMade := made[file]; {
		case err != nil:
			return err
		case path.Ext(file) == ".templ":
			if err := compile(made, file); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		case !isMade && (strings.HasSuffix(file, compiled) || path.Dir(file) == assets):
			made[file] = nil
		}
		return nil
	})
}

func compile(made output.Files, file string) error {
	written, err := parser.Parse(file)
	if err != nil {
		return err
	}
	var tidy, code bytes.Buffer
	if err := written.Write(&tidy); err != nil {
		return err
	}
	// The code names lines of the template, so it is made from the formatted one.
	template, err := parser.ParseString(tidy.String())
	if err != nil {
		return err
	}
	if _, err := generator.Generate(template, &code, generator.WithFileName(file)); err != nil {
		return err
	}
	made[file] = tidy.Bytes()
	made[strings.TrimSuffix(file, ".templ")+compiled], err = format.Source(code.Bytes())
	return err
}

// bundleAll makes an asset of each script and style sheet at the top of ts/web. What they import lies in its folders.
func bundleAll(made output.Files) error {
	entries, err := os.ReadDir(sources)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		kind := path.Ext(entry.Name())
		if kind != ".ts" && kind != ".css" {
			continue
		}
		name := entry.Name()
		if kind == ".ts" {
			name = strings.TrimSuffix(name, kind) + ".js"
		}
		if made[path.Join(assets, name)], err = bundle.ForWeb(path.Join(sources, entry.Name())); err != nil {
			return err
		}
	}
	return nil
}
