package testpages

import (
	"cmp"
	"fmt"
	"strconv"

	"rote/internal/fault"
	"rote/internal/web/ui"
	"rote/internal/workspace"
)

const versionsPage = 20

// versioned is a test or an action.
type versioned struct {
	where  workspace.Location
	path   string
	latest int
	// text words a version for comparing.
	text func(version int) (string, error)
}

// history is a list of versions, with the difference between two of them.
type history struct {
	versioned
	workspace.History
	emails map[string]string
	// from is 0 when the first version is compared with nothing.
	from, to      int
	before, after string
}

func (p pages) history(r *ui.Request, of versioned, list workspace.History) (h history, err error) {
	to, badTo := r.Int("to")
	from, badFrom := r.Int("from")
	if err := cmp.Or(badTo, badFrom); err != nil {
		return h, err
	}
	h = history{versioned: of, History: list, to: cmp.Or(to, of.latest)}
	if h.after, err = of.text(h.to); err != nil {
		return h, err
	}
	if h.from = cmp.Or(from, h.to-1); h.from != 0 {
		if h.before, err = of.text(h.from); err != nil {
			return h, err
		}
	}
	h.emails, err = p.emails(r, each(list.Versions, func(v workspace.Version) string { return v.Author })...)
	return h, err
}

// edit is the version that a form changes. It is the zero edit for something new.
type edit struct {
	version int
	// began is set when others have saved since the form was opened at that version. before and after show what they changed.
	began         int
	before, after string
}

// editOf keeps the version that a failed form was opened at, unless it has failed for being stale. Then the form shows
// what has changed meanwhile, and to send it again is to overrule that.
func editOf(r *ui.Request, latest int, text func(version int) (string, error)) (e edit, err error) {
	failure, sent := r.Failure()
	began, _ := strconv.Atoi(sent.Get("version"))
	switch {
	case failure == nil || began < 1 || began >= latest:
		return edit{version: latest}, nil
	case failure.Code != fault.Conflict:
		return edit{version: began}, nil
	}
	e = edit{version: latest, began: began}
	if e.before, err = text(began); err == nil {
		e.after, err = text(latest)
	}
	return e, err
}

func (e edit) button(noun string) string {
	switch {
	case e.version == 0:
		return "Create " + noun
	case e.began != 0:
		return fmt.Sprintf("Save over version %d", e.version)
	default:
		return "Save " + noun
	}
}
