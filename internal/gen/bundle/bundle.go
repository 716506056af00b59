// Package bundle turns TypeScript into one file of JavaScript, with no need for Node.
package bundle

import (
	"errors"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

// ForPage bundles a script for a browser. It is minified, because every frame of every page parses it.
// Each of the aliased properties is written with the prefix "rote$".
func ForPage(entry string, aliased ...string) ([]byte, error) {
	aliases := map[string]any{}
	for _, name := range aliased {
		aliases[name] = "rote$" + name
	}
	return build(entry, api.BuildOptions{
		MangleProps: "^(" + strings.Join(aliased, "|") + ")$", MangleCache: aliases,
		Format: api.FormatIIFE, Target: api.ES2022,
		MinifyWhitespace: true, MinifySyntax: true, MinifyIdentifiers: true, LineLimit: 200,
		Banner: map[string]string{"js": "// Code generated from " + entry + " by `make generate`. DO NOT EDIT."},
	})
}

// ForExtension bundles a script of the extension. It stays readable, for a user who wants to see what they load.
func ForExtension(entry string) ([]byte, error) {
	return build(entry, api.BuildOptions{
		Format: api.FormatIIFE, Target: api.ES2022,
		Banner: map[string]string{"js": "// Code generated from " + entry + " by `make generate`. DO NOT EDIT."},
	})
}

// ForWeb bundles a script or a style sheet of the web pages.
func ForWeb(entry string) ([]byte, error) {
	banner := "/* Code generated from " + entry + " by `make generate`. DO NOT EDIT. */"
	return build(entry, api.BuildOptions{
		Format: api.FormatIIFE, Target: api.ES2022, Charset: api.CharsetUTF8,
		MinifyWhitespace: true, MinifySyntax: true, LineLimit: 200,
		Banner: map[string]string{"js": banner, "css": banner},
	})
}

// ForNode bundles a CommonJS program. The packages that it imports are left for Node to find.
func ForNode(entry string) ([]byte, error) {
	return build(entry, api.BuildOptions{Format: api.FormatCommonJS, Platform: api.PlatformNode, Packages: api.PackagesExternal})
}

func build(entry string, options api.BuildOptions) ([]byte, error) {
	options.EntryPoints = []string{entry}
	options.Bundle = true
	options.Metafile = true
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return nil, errors.New(strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
	}
	if strings.Contains(result.Metafile, "node_modules/") {
		return nil, errors.New(entry + " imports an npm package, whose licence a release would lack: internal/dist gathers only those of Go modules")
	}
	return result.OutputFiles[0].Contents, nil
}
