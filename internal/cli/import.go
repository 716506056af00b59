package cli

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"rote/internal/convert"
	"rote/internal/fault"
	"rote/internal/files"
	"rote/internal/importer"
	"rote/internal/sheet"
	"rote/internal/workspace"
)

type importFlags struct {
	out, project, folder, columns string
	json                          bool
	convert                       convert.Options
	sheet                         sheet.Options
}

func importCommand(o *options) *cobra.Command {
	command := &cobra.Command{
		Use:   "import FILE",
		Short: "Bring in recordings of other tools, or manual test cases",
		Long: "Bring in a Chrome DevTools Recorder, Selenium IDE, UI.Vision, iMacros, SmartMacros or Rote file, or manual\n" +
			"test cases from CSV or xlsx. The content says which it is; - is standard input.\n\n" +
			"Macros are saved, unless --out or --project says otherwise. Nothing is replaced: a name that is taken\n" +
			"gets a number. A command that cannot be carried over is named, and becomes a step that fails.",
		Example: "  rote import checkout.json\n  rote import shop.side --out macros\n  rote import cases.xlsx --project Shop --folder Legacy",
		Args:    needs("the file to import", 1, 1),
	}
	var f importFlags
	flags := command.Flags()
	flags.StringVar(&f.out, "out", "", "write a macro file for each test or recording into this `folder`, and save nothing")
	flags.StringVar(&f.project, "project", "", "make tests in the project with this `name` or id, which is made if it is new")
	flags.StringVar(&f.folder, "folder", "", "put the tests below this `path` of folders")
	flags.StringVar(&f.convert.BaseURL, "base-url", "", "the `URL` that relative addresses resolve against, in place of the file's")
	flags.BoolVar(&f.json, "json", false, "print JSON")
	flags.StringVar(&f.sheet.Sheet, "sheet", "", "the workbook's sheet, by `name` or number")
	flags.StringVar(&f.sheet.Encoding, "encoding", "", "the `name` of a table's encoding, if it is not UTF-8, such as windows-1252")
	flags.StringVar(&f.sheet.Delimiter, "delimiter", "", "the `character` between a table's cells, or tab")
	flags.IntVar(&f.sheet.HeaderRow, "header-row", 0, "the `number` of a table's header row; -1 for none")
	flags.StringVar(&f.columns, "columns", "", "`names` for a table's columns from the left, with commas between; an empty one keeps the file's")
	command.RunE = o.using(func(command *cobra.Command, args []string, e *engine) error {
		if err := refuseEmpty(flags, "out", "project"); err != nil {
			return err
		}
		report, err := f.take(command, o, e, args[0])
		if err != nil {
			return err
		}
		return f.tell(command, report)
	})
	return command
}

func (f *importFlags) take(command *cobra.Command, o *options, e *engine, name string) (report importer.Report, err error) {
	var content []byte
	if name == "-" {
		name = "standard input"
		content, err = importer.ReadAll(name, command.InOrStdin())
	} else {
		content, err = importer.ReadFile(name)
	}
	if err != nil {
		return report, err
	}
	if f.columns != "" {
		f.sheet.Columns = strings.Split(f.columns, ",")
	}
	isCases := importer.IsCases(name, content) || slices.ContainsFunc([]string{"sheet", "delimiter", "header-row", "columns"}, command.Flags().Changed)
	var result convert.Result
	switch {
	case f.out != "" && isCases:
		return report, fault.New(fault.InvalidArgument, "%s holds test cases, which go into a project; give --project NAME, and then `rote pull` writes them as files", name)
	case f.out != "" && f.project+f.folder != "":
		return report, fault.New(fault.InvalidArgument, "--out writes macro files, and --project and --folder make tests; give only one of the two")
	case !isCases:
		if result, err = importer.Convert(name, content, f.convert); err != nil {
			return report, err
		} else if f.out != "" {
			return writeMacros(f.out, result)
		} else if f.project+f.folder == "" {
			return importer.Macros(command.Context(), e.jobs, result)
		}
	}
	t := o.tester(e)
	defer t.Close()
	found, err := t.Workspace.Resolve(command.Context(), t.Caller, workspace.ResolveArgs{Project: f.project})
	to := importer.Destination{ProjectID: found.ProjectID, Folder: importer.SplitFolder(f.folder)}
	switch isNew := fault.Is(err, fault.NotFound); {
	case isNew && f.project == "":
		return report, fault.New(fault.InvalidArgument, "tests need a project, and there is none yet; give --project NAME to make one")
	case isNew && !strings.HasPrefix(f.project, "prj_"):
		to.NewProject, f.project = f.project, fmt.Sprintf("the new project %q", f.project)
	case err != nil:
		return report, err
	default:
		f.project = fmt.Sprintf("the project %q", found.ProjectName)
	}
	if isCases {
		return importer.Cases(command.Context(), t.Workspace, t.Caller, to, name, content, f.sheet)
	}
	return importer.Tests(command.Context(), t.Workspace, t.Caller, to, result)
}

// writeNew writes a file under a name that is free, and gives its path.
func writeNew(dir, name string, content []byte) (string, error) {
	path, err := files.Place(dir, name)
	if err == nil {
		err = os.WriteFile(path, content, 0o600)
	}
	if err != nil {
		return "", fault.New(fault.InvalidArgument, "cannot write into %s: %v", dir, err)
	}
	return path, nil
}

func writeMacros(dir string, result convert.Result) (importer.Report, error) {
	report := importer.Report{Format: string(result.Format), Notes: result.Notes}
	for _, m := range result.Macros {
		var content bytes.Buffer
		if err := printJSON(&content, m); err != nil {
			return report, err
		}
		path, err := writeNew(dir, strings.NewReplacer("/", "-", `\`, "-").Replace(m.Name)+".json", content.Bytes())
		if err != nil {
			return report, err
		}
		report.Saved = append(report.Saved, importer.Saved{Kind: "file", ID: path, Name: m.Name, Steps: len(m.Steps)})
	}
	return report, nil
}

func (f *importFlags) tell(command *cobra.Command, report importer.Report) error {
	failing := 0
	for _, note := range report.Notes {
		if command.PrintErrln(oneLine(note.String())); note.Severity == convert.NotCarried {
			failing++
		}
	}
	for _, warning := range report.Warnings {
		command.PrintErrln("Warning:", oneLine(warning))
	}
	out := command.OutOrStdout()
	if f.json {
		return printJSON(out, report)
	}
	tests := 0
	for _, saved := range report.Saved {
		line := fmt.Sprintf("Saved the %s %q as %s", saved.Kind, strings.TrimPrefix(saved.Folder+"/"+saved.Name, "/"), saved.ID)
		switch saved.Kind {
		case "file":
			line = fmt.Sprintf("Wrote %q to %s", saved.Name, saved.ID)
		case "test":
			tests++
		}
		if saved.Kind != "environment" {
			line += ", with " + plural(saved.Steps, "step")
		}
		if saved.RenamedFrom != "" {
			line += fmt.Sprintf("; the name %q was taken", saved.RenamedFrom)
		}
		fmt.Fprintln(out, oneLine(line+"."))
	}
	if report.ProjectID != "" {
		fmt.Fprintln(out, oneLine(fmt.Sprintf("Added %s to %s.", plural(tests, "test"), f.project)))
	}
	if failing > 0 {
		fmt.Fprintf(out, "%s could not be carried over. A run fails where it comes to one, until you replace that fail step.\n", plural(failing, "command"))
	}
	return nil
}
