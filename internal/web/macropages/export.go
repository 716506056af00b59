package macropages

import (
	"bytes"
	"net/http"

	"rote/internal/export"
	"rote/internal/macro"
	"rote/internal/web/ui"
)

// exportFormat is a format as the page offers it.
type exportFormat struct {
	format       export.Format
	title, about string
}

var exportFormats = []exportFormat{
	{export.Playwright, "Playwright Test", "TypeScript that runs without Rote."},
	{export.Recorder, "Chrome DevTools Recorder", "JSON to import in the Recorder panel."},
	{export.Rote, "Rote", "JSON with all that it holds, for another Rote or for git."},
}

// exporter writes what a request names.
type exporter func(*ui.Request, export.Format) (export.File, error)

// offered is a format with what its file would lack, or why there is none.
type offered struct {
	exportFormat
	notes   []export.Note
	problem error
}

func (write exporter) offers(r *ui.Request) (all []offered) {
	for _, f := range exportFormats {
		file, err := write(r, f.format)
		all = append(all, offered{f, file.Notes, err})
	}
	return all
}

func (write exporter) download(w http.ResponseWriter, r *ui.Request) error {
	format, err := export.ParseFormat(r.PathValue("format"))
	if err != nil {
		return err
	}
	file, err := write(r, format)
	if err == nil {
		ui.ServeFile(w, r, file.Name, "", bytes.NewReader(file.Content))
	}
	return err
}

func (p *pages) writeMacro(r *ui.Request, format export.Format) (export.File, error) {
	m, err := p.shown(r)
	if err != nil {
		return export.File{}, err
	}
	return export.Macro(format, m.Macro, func(name string) (*macro.Macro, error) {
		callee, err := p.Jobs.Shown(r.Context(), name, 0)
		return callee.Macro, err
	})
}

func (p *pages) exportMacro(r *ui.Request) (ui.View, error) {
	m, err := p.shown(r)
	if err != nil {
		return ui.View{}, err
	}
	return underMacro(m, "Export", exportPage(exporter(p.writeMacro).offers(r))), nil
}
