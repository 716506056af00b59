package mcpserver

import (
	"cmp"
	"fmt"

	"rote/internal/convert"
	"rote/internal/importer"
	"rote/internal/sheet"
)

type importArgs struct {
	Path      string `json:"path" about:"A file in a folder that --files allows."`
	Content   string `json:"content" about:"The file's text, in place of path."`
	Name      string `json:"name" about:"For a file that holds one macro."`
	BaseURL   string `json:"baseUrl" about:"For relative addresses, in place of the file's."`
	ProjectID string `json:"projectId" with:"tests" about:"Make tests in this project, and no macros. A CSV or xlsx file then gives manual tests."`
	Folder    string `json:"folder" with:"tests" about:"A path of folders for the tests."`
}

// maxListed bounds each list of an import's answer, which an agent has to read.
const maxListed = 200

func importMacro(c *call, args importArgs) (any, error) {
	report, err := args.take(c)
	if err != nil {
		return nil, err
	}
	if notes, saved := len(report.Notes), len(report.Saved); max(notes, saved, len(report.Warnings)) > maxListed {
		report.Notes, report.Saved = report.Notes[:min(notes, maxListed)], report.Saved[:min(saved, maxListed)]
		report.Warnings = append(report.Warnings[:min(len(report.Warnings), maxListed)], fmt.Sprintf("each list shows %d entries at most; %d things were saved, with %d notes", maxListed, saved, notes))
	}
	return struct {
		ID string `json:"id"`
		importer.Report
	}{report.Saved[0].ID, report}, nil
}

func (args importArgs) take(c *call) (report importer.Report, err error) {
	name, content := cmp.Or(args.Path, "content"), []byte(args.Content)
	switch {
	case (args.Path == "") == (args.Content == ""):
		return report, invalid("give either path or content")
	case args.Path != "":
		if args.Path, err = c.Jobs.ResolveFile(args.Path); err == nil {
			content, err = importer.ReadFile(args.Path)
		}
		if err != nil {
			return report, err
		}
	}
	to, isCases := importer.Destination{ProjectID: args.ProjectID, Folder: importer.SplitFolder(args.Folder)}, importer.IsCases(name, content)
	switch {
	case args.ProjectID == "" && (isCases || args.Folder != ""):
		return report, invalid("test cases and folders need a projectId, and so the tests toolset")
	case isCases:
		return importer.Cases(c.ctx, c.tests(), c.Caller, to, name, content, sheet.Options{})
	}
	result, err := importer.Convert(name, content, convert.Options{BaseURL: args.BaseURL})
	switch {
	case err != nil:
		return report, err
	case args.Name != "" && len(result.Macros) > 1:
		return report, invalid("the file holds %d macros, so one name will not do; leave it out", len(result.Macros))
	case args.Name != "":
		result.Macros[0].Name = args.Name
		for i := range result.Notes {
			result.Notes[i].Macro = args.Name
		}
	}
	if args.ProjectID != "" {
		return importer.Tests(c.ctx, c.tests(), c.Caller, to, result)
	}
	return importer.Macros(c.ctx, c.Jobs, result)
}

func importTools() []tool {
	return []tool{{
		name: "import_macro", toolset: Macros, effect: adds, action: does(importMacro),
		about: "Save a Chrome Recorder, Selenium IDE, UI.Vision, iMacros or SmartMacros file as macros. " +
			"The notes name recorded passwords, and each command that became a fail step.",
	}}
}
