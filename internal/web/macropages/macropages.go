// Package macropages has the pages of macros, their runs and their repairs, and those that import and export.
// The former drive this machine's browser or show what it saw, and so are for its owner alone.
package macropages

import (
	"strconv"

	"rote/internal/jobs"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

// Options are the services behind the pages.
type Options struct {
	Jobs      *jobs.Service
	Workspace *workspace.Service
}

type pages struct {
	Options
	imports recentImports
}

// formSlack is the room for a form's other fields beside its file.
const formSlack = 1 << 20

// Mount adds the pages to a site.
func Mount(site *ui.Site, options Options) {
	p, own := &pages{Options: options}, site.OwnerOnly()
	own.Section(ui.Section{Label: "Macros", Href: "/macros", Under: []string{"/macro-runs"}, Order: 20})
	own.Section(ui.Section{Label: "Repairs", Href: "/repairs", Order: 30})
	editing := own.Limit(ui.MaxEditorBytes)

	own.Page("GET /macros", p.list)
	own.Page("GET /macros/new", p.newMacro)
	own.Form("POST /macros/new", p.create)
	own.Page("GET /macros/{id}", p.steps)
	own.Page("GET /macros/{id}/step", p.stepEditor)
	editing.Form("POST /macros/{id}/step", p.saveStep)
	editing.Raw("POST /macros/{id}/step/check", p.checkStep)
	own.Form("POST /macros/{id}/arrange", p.arrange)
	own.Page("GET /macros/{id}/source", p.source)
	editing.Form("POST /macros/{id}/source", p.saveSource)
	own.Page("GET /macros/{id}/settings", p.settings)
	own.Form("POST /macros/{id}/settings", p.saveSettings)
	own.Form("POST /macros/{id}/delete", p.delete)
	own.Page("GET /macros/{id}/versions", p.versions)
	own.Page("GET /macros/{id}/versions/{version}", p.version)
	own.Form("POST /macros/{id}/versions/{version}", p.restore)
	own.Page("GET /macros/{id}/triggers", p.triggers)
	own.Form("POST /macros/{id}/triggers", p.changeTriggers)
	own.Form("POST /macros/{id}/data", p.saveData)
	own.Page("GET /macros/{id}/export", p.exportMacro)

	own.Page("GET /macros/{id}/run", p.setup)
	own.Limit(jobs.MaxUploadBytes+formSlack).Form("POST /macros/{id}/upload", p.upload)
	own.Form("POST /macros/{id}/run", p.start)
	own.Form("POST /macros/{id}/site", p.showSite)
	own.Page("GET /macros/{id}/runs", p.runsOfMacro)

	own.Page("GET /macro-runs", p.allRuns)
	own.Page("GET /macro-runs/{id}", p.run)
	own.Form("POST /macro-runs/{id}/stop", p.stop)
	own.Form("POST /macro-runs/{id}/resume", p.resume)
	own.Page("GET /macro-runs/{id}/retry", p.retryPage)
	own.Form("POST /macro-runs/{id}/answer", p.answer)
	own.Raw("GET /macro-runs/{id}/question/{question}", p.questionPicture)
	own.Page("GET /macro-runs/{id}/unknown", p.unknown)
	own.Form("POST /macro-runs/{id}/unknown", p.settle)
	own.Page("GET /macro-runs/{id}/rows/{row}", p.row)
	own.Raw("GET /macro-runs/{id}/rows/{row}/files/{file}", p.rowFile)
	own.Raw("GET /macro-runs/{id}/results/{format}", p.results)

	own.Page("GET /repairs", p.repairs)
	own.Form("POST /repairs", p.review)
	own.Raw("GET /repairs/{id}/{side}", p.repairPicture)

	site.Page("GET /tests/{id}/export", p.exportTest)
	for _, f := range exportFormats {
		own.Raw("GET /macros/{id}/export/"+string(f.format), p.downloadMacro)
		site.Raw("GET /tests/{id}/export/"+string(f.format), p.downloadTest)
	}
	site.Page("GET /import", p.importPage)
	site.Limit(maxImportForm).Form("POST /import", p.importFile)
}

var assets = []string{"macros"}

func macroPath(id string, rest ...string) string {
	return ui.Path(append([]string{"macros", id}, rest...)...)
}

func runPath(id string, rest ...string) string {
	return ui.Path(append([]string{"macro-runs", id}, rest...)...)
}

// numberIn gives a number in the path, or -1, which nothing has.
func numberIn(r *ui.Request, name string) int {
	if number, err := strconv.Atoi(r.PathValue(name)); err == nil {
		return number
	}
	return -1
}

// skipOf gives how many entries of a list come before this page of it.
func skipOf(r *ui.Request) int {
	const most = 1 << 30
	skip, _ := strconv.Atoi(r.Query("cursor"))
	return min(max(skip, 0), most)
}

// cut takes a list that was read with one entry more than a page, and gives the page and the cursor of the next.
func cut[T any](list []T, skip, size int) (page []T, next string) {
	if len(list) > size {
		return list[:size], strconv.Itoa(skip + size)
	}
	return list, ""
}
