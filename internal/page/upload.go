package page

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/dom"
	cdppage "github.com/chromedp/cdproto/page"

	"rote/internal/browser"
	"rote/internal/cdp"
	"rote/internal/fault"
)

// chooser is a file chooser that a page asked for, and that was kept from opening.
type chooser struct {
	session *cdp.Session
	cdppage.EventFileChooserOpened
}

func (t *Tab) interceptChooser(s *cdp.Session, on bool) {
	t.update(func() { t.chooser = nil })
	cdp.Send(s, cdppage.SetInterceptFileChooserDialog, cdppage.SetInterceptFileChooserDialogParams{Enabled: on})
}

// Upload gives files to a file input, or to the chooser that a click on the element opens.
func (p *Page) Upload(ctx context.Context, q Query, paths []string) error {
	field := q.quarry()
	field.hidden = true
	state := Click{}.pointing()
	return p.pursue(ctx, q, func(o *op) error {
		found, err := o.look(field, want{Kind: wantFileInput})
		if err != nil {
			return err
		}
		if len(found.Value) == 0 {
			return o.uploadByClick(found, state, paths)
		}
		object, err := o.object(found.world, "held", found.Handle)
		if err != nil {
			return err
		}
		defer found.world.release(object)
		multiple := valueOf[struct{ Multiple bool }](found).Multiple
		return o.setFiles(found.world, found.world.session, dom.SetFileInputFilesParams{Files: paths, ObjectID: object}, multiple)
	})
}

func (o *op) uploadByClick(button sighting, state *pointing, paths []string) error {
	t, w := o.tab, button.world
	t.interceptChooser(w.session, true)
	defer t.interceptChooser(w.session, false)
	if err := o.pointAt(button.held(), state); err != nil {
		return err
	}
	opened, err := o.until(o.timeout, func() bool { return t.chooser != nil })
	if err != nil {
		return o.finish(err)
	}
	asked := read(t, func() *chooser { return t.chooser })
	if !opened || asked.BackendNodeID == 0 {
		return fault.New(fault.ElementNotInteractable, "the element is no file input, and clicking it opened no file chooser that Rote can answer; target the input itself")
	}
	multiple := asked.Mode == cdppage.FileChooserOpenedModeSelectMultiple
	return o.finish(o.setFiles(w, asked.session, dom.SetFileInputFilesParams{Files: paths, BackendNodeID: asked.BackendNodeID}, multiple))
}

func (o *op) setFiles(w *world, s *cdp.Session, params dom.SetFileInputFilesParams, multiple bool) error {
	if len(params.Files) > 1 && !multiple {
		return fault.New(fault.InvalidArgument, "the field takes one file, and %d were given", len(params.Files))
	}
	o.markInput()
	_, err := await(o, cdp.Send(s, dom.SetFileInputFiles, params))
	// Chrome lets an extension name files only if the user has allowed it file URLs.
	if refusal, ok := errors.AsType[*setback](err); ok && o.driver.options.Extension != nil && strings.HasSuffix(refusal.seen, "Not allowed") {
		err = o.setContents(s, params)
	}
	if err != nil {
		return err
	}
	err = o.conclude(w)
	// Pages read a file before they send it.
	o.last.deferred = true
	return err
}

// setContents gives a file input the files' bytes in place of their paths.
func (o *op) setContents(s *cdp.Session, params dom.SetFileInputFilesParams) error {
	input := params.ObjectID
	if input == "" {
		w := read(o.tab, func() *world {
			if asked := o.tab.chooser; asked != nil && o.tab.frames[asked.FrameID] != nil {
				return o.tab.frames[asked.FrameID].world
			}
			return nil
		})
		if w == nil {
			return errGone
		}
		node, err := await(o, cdp.Send(s, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: params.BackendNodeID, ExecutionContextID: w.id}))
		if err != nil || node.Object == nil {
			return cmp.Or(err, error(errGone))
		}
		input = node.Object.ObjectID
		defer w.release(input)
	}
	sent, err := browser.SendFiles(s, input, params.Files)
	if err == nil {
		_, err = await(o, sent)
	}
	return err
}
