package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"rote/internal/export"
	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/tester"
)

type exportFlags struct {
	format, out, data string
	vars              []string
	tests             tester.Selection
}

func exportCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "export [FILE|NAME|DIR]",
		Short: "Write a macro or tests for Playwright, for Chrome's Recorder, or as Rote's JSON",
		Long: "Write a macro file, a saved macro, or tests from the workspace or from a folder of files, in another format.\n\n" +
			"What the format cannot hold is named, and becomes a step that fails there. No secret's value is written.",
		Example: "  rote export add-leads.json --data leads.csv --out add-leads.spec.ts\n  rote export \"Read balance\" --format recorder\n" +
			"  rote export --project Shop --test Checkout\n  rote export e2e --env ci --out playwright/tests",
		Args: needs("a macro, or a folder of tests", 0, 1),
	}
	var f exportFlags
	flags := command.Flags()
	flags.StringVar(&f.format, "format", "playwright", "the format's `name`: playwright, recorder or rote")
	flags.StringVar(&f.out, "out", "", "write to this new file or into this folder, and not to standard output; a `path` with no extension is a folder")
	flags.StringVar(&f.data, "data", "", "a `file` whose rows replace the macro's own")
	flags.StringArrayVar(&f.vars, "var", nil, "set a macro's variable, as `NAME=VALUE`; repeatable")
	flags.StringVar(&f.tests.Project, "project", "", "export the tests of the project with this `name` or id")
	flags.StringVar(&f.tests.Title, "test", "", "only the test with this `title` or id, or those with this in their title")
	flags.StringVar(&f.tests.Environment, "env", "", "the environment's `name`, if there are several")
	flags.StringVar(&f.tests.BaseURL, "base-url", "", "another `URL` than the environment's")
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		format, err := export.ParseFormat(f.format)
		if err != nil {
			return err
		}
		which, isTests := strings.Join(args, ""), f.tests.Project+f.tests.Title+f.tests.Environment+f.tests.BaseURL != ""
		if info, err := os.Stat(which); err == nil && info.IsDir() {
			f.tests.Dir, which, isTests = which, "", true
		}
		var made []export.File
		switch {
		case isTests && (which+f.data != "" || f.vars != nil):
			return fault.New(fault.InvalidArgument, "--project, --test, --env and --base-url are for tests, and a macro, --data and --var are not; give only one kind")
		case isTests:
			made, err = f.ofTests(command.Context(), o, e, format)
		case which == "":
			return fault.New(fault.InvalidArgument, "export needs a macro, a folder of tests, --project or --test")
		default:
			made, err = f.ofMacro(command.Context(), e, format, which)
		}
		if err != nil {
			return err
		}
		return f.write(command, e, made)
	})
	return command
}

func (f *exportFlags) ofTests(ctx context.Context, o *options, e *engine, format export.Format) (made []export.File, _ error) {
	t := o.tester(e)
	defer t.Close()
	cases, environment, err := t.Cases(ctx, f.tests)
	environment.BaseURL = cmp.Or(f.tests.BaseURL, environment.BaseURL)
	for _, c := range cases {
		file, err := export.Test(format, c, environment)
		if made = append(made, file); err != nil {
			return nil, fmt.Errorf("%q: %w", c.Title, err)
		}
	}
	return made, err
}

func (f *exportFlags) ofMacro(ctx context.Context, e *engine, format export.Format, which string) ([]export.File, error) {
	saved, err := findMacro(ctx, e, which)
	if err != nil {
		return nil, err
	}
	m := *saved.Macro
	lookup := func(nameOrID string) (*macro.Macro, error) {
		callee, err := e.jobs.Macro(ctx, nameOrID, 0)
		return callee.Macro, err
	}
	vars, err := parseVars(f.vars, &m)
	if err != nil {
		return nil, err
	}
	m.Vars = macro.Vars{}
	maps.Copy(m.Vars, saved.Vars)
	if maps.Copy(m.Vars, vars); f.data != "" {
		m.DataSource = &macro.DataSource{Type: "file", Path: f.data}
		if own := saved.DataSource; own != nil && own.Numbered {
			m.DataSource.Numbered, m.DataSource.HeaderRow = true, own.HeaderRow
		}
	}
	if m.DataSource != nil && m.DataSource.Path != "" && (format != export.Rote || f.data != "") {
		if m.DataSource, err = export.Inlined(&m, lookup); err != nil {
			return nil, err
		}
	}
	file, err := export.Macro(format, &m, lookup)
	return []export.File{file}, err
}

func (f *exportFlags) write(command *cobra.Command, e *engine, made []export.File) (err error) {
	info, _ := os.Stat(f.out)
	isFolder := f.out != "" && (info != nil && info.IsDir() || filepath.Ext(f.out) == "")
	if len(made) > 1 && !isFolder {
		return fault.New(fault.InvalidArgument, "%d tests are selected; give a folder with --out, or pick one with --test", len(made))
	}
	for _, file := range made {
		// A saved secret that was written into a macro as plain text stays behind too.
		content, path := []byte(e.driver.Vault().Masker().Mask(string(file.Content))), f.out
		if string(content) != string(file.Content) {
			file.Notes = append(file.Notes, export.Note{Message: "the value of a saved secret was written out, and is masked; use {{secret.NAME}} in its place"})
		}
		switch {
		case isFolder:
			path, err = writeNew(f.out, freeName(f.out, file.Name), content)
		case path == "":
			_, err = command.OutOrStdout().Write(content)
		default:
			err = createFile(path, content)
		}
		if err != nil {
			return err
		}
		if path != "" {
			fmt.Fprintln(command.OutOrStdout(), oneLine("Wrote "+path+"."))
		}
		for _, note := range file.Notes {
			command.PrintErrln(oneLine(cmp.Or(path, file.Name) + ": " + note.String()))
		}
	}
	return nil
}

// freeName puts its number before all extensions, since Playwright looks for .spec.ts.
func freeName(dir, name string) string {
	stem, extensions, _ := strings.Cut(name, ".")
	for n := 2; isFile(filepath.Join(dir, name)); n++ {
		name = fmt.Sprintf("%s-%d.%s", stem, n, extensions)
	}
	return name
}

func createFile(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fault.New(fault.Conflict, "%s exists already; remove it, or give another name", path)
	} else if err != nil {
		return fault.New(fault.InvalidArgument, "cannot write %s: %v", path, errors.Unwrap(err))
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}
