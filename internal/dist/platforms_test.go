package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// Compiling every library for another system takes minutes. Checking Rote's types against their declarations takes
// seconds, and finds a call that the system lacks just as well. `make dist` compiles.
func TestTheCodeFitsOtherSystems(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	declarationsOnly := func(fset *token.FileSet, name string, source []byte) (*ast.File, error) {
		file, err := parser.ParseFile(fset, name, source, parser.SkipObjectResolution)
		if err == nil && !strings.HasPrefix(name, filepath.Join(root, "internal")) {
			for _, declaration := range file.Decls {
				if function, is := declaration.(*ast.FuncDecl); is {
					function.Body = nil
				}
			}
		}
		return file, err
	}
	for _, platform := range [][]string{{"GOOS=windows", "GOARCH=amd64"}, {"GOOS=darwin", "GOARCH=arm64"}} {
		loaded, err := packages.Load(&packages.Config{
			Mode: packages.LoadAllSyntax, Dir: root, ParseFile: declarationsOnly, Env: append(os.Environ(), append(platform, "CGO_ENABLED=0")...),
		}, "./cmd/rote")
		if err != nil {
			t.Fatal(err)
		}
		checked := 0
		for p := range packages.Postorder(loaded) {
			if strings.HasPrefix(p.PkgPath, "rote/internal/") {
				checked++
				for _, problem := range p.Errors {
					t.Errorf("%s: %v", platform, problem)
				}
			}
		}
		if checked == 0 {
			t.Errorf("%s: none of Rote's packages was loaded", platform)
		}
	}
}
