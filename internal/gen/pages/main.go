// Command pages formats and compiles the templates under internal/web, and bundles ts/web. With -check it only reports
// what is stale. It imports nothing of Rote's, so it runs while Rote does not yet compile for want of its output.
package main

//go:generate go run -C ../../.. ./internal/gen/pages

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/format"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/a-h/templ/generator"
	"github.com/a-h/templ/parser/v2"
	"github.com/evanw/esbuild/pkg/api"
)

const (
	templates = "internal/web"
	sources   = "ts/web"
	assets    = "internal/web/ui/assets"
	compiled  = "_templ.go"
)

// outputs holds what each file should contain. A nil content is a file whose source is gone.
type outputs map[string][]byte

func main() {
	check := flag.Bool("check", false, "write nothing, and fail if a generated file is stale")
	flag.Parse()
	if err := run(*check); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(check bool) error {
	made := outputs{}
	if err := errors.Join(made.compileAll(), made.bundleAll()); err != nil {
		return err
	}
	for file, content := range made {
		var err error
		switch have, _ := os.ReadFile(file); {
		case content != nil && bytes.Equal(have, content):
		case check:
			err = fmt.Errorf("%s is stale: run `make generate`", file)
		case content == nil:
			err = os.Remove(file)
		default:
			err = os.WriteFile(file, content, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (made outputs) compileAll() error {
	return fs.WalkDir(os.DirFS("."), templates, func(file string, _ fs.DirEntry, err error) error {
		switch _, isMade := made[file]; {
		case err != nil:
			return err
		case path.Ext(file) == ".templ":
			if err := made.compile(file); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		case !isMade && (strings.HasSuffix(file, compiled) || path.Dir(file) == assets):
			made[file] = nil
		}
		return nil
	})
}

func (made outputs) compile(file string) error {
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
func (made outputs) bundleAll() error {
	entries, err := os.ReadDir(sources)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		kind := path.Ext(entry.Name())
		if kind != ".ts" && kind != ".css" {
			continue
		}
		source := path.Join(sources, entry.Name())
		banner := "/* Code generated from " + source + " by `make generate`. DO NOT EDIT. */"
		result := api.Build(api.BuildOptions{
			EntryPoints: []string{source}, Bundle: true, Format: api.FormatIIFE, Target: api.ES2022, Charset: api.CharsetUTF8,
			MinifyWhitespace: true, MinifySyntax: true, LineLimit: 200,
			Banner: map[string]string{"js": banner, "css": banner},
		})
		if len(result.Errors) > 0 {
			return errors.New(strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
		}
		name := entry.Name()
		if kind == ".ts" {
			name = strings.TrimSuffix(name, kind) + ".js"
		}
		made[path.Join(assets, name)] = result.OutputFiles[0].Contents
	}
	return nil
}
