package page

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"time"

	"rote/internal/browser"
	"rote/internal/fault"
	"rote/internal/files"
)

const (
	// downloadPatience is the least time that a file gets to arrive, once it has begun.
	downloadPatience = 10 * time.Minute
	// maxDownloads bounds the downloads that a tab remembers.
	maxDownloads = 1000
)

// download is a file that a tab is saving.
type download struct {
	name string
	// done is closed when the download has ended. path is then where the whole file is, or empty.
	done chan struct{}
	path string
	// err is why a whole file could not be put in its place.
	err error
}

// destination is where the next download of a tab is to go.
type destination struct{ dir, name string }

// onDownload runs on the connection's reader.
func (d *Driver) onDownload(id string, file *browser.Download) {
	b := d.Running()
	if b == nil {
		return
	}
	// A link to a new tab saves its file there, and the tab closes at once.
	var owner, expecting *Tab
	for _, tab := range d.followed() {
		if read(tab, func() bool { return tab.frames[frameID(id)] != nil }) || (owner == nil && read(tab, func() bool { return tab.awaitsPage })) {
			owner = tab
		}
	}
	if file.Opener != 0 {
		d.mu.Lock()
		owner = d.tabs[file.Opener]
		d.mu.Unlock()
	}
	for tab := owner; tab != nil && expecting == nil; tab = tab.opener {
		if read(tab, func() bool { return tab.saveTo != nil }) {
			expecting = tab
		}
	}
	if owner != nil {
		owner.update(func() {
			if f := owner.frames[frameID(id)]; f != nil {
				owner.abandon(f)
			}
		})
	}
	saved := &download{name: file.Name, done: make(chan struct{})}
	var to *destination
	if b.Info().PID != 0 || d.isolated {
		to = &destination{dir: filepath.Join(d.options.Home, "downloads")}
	}
	if expecting != nil {
		expecting.update(func() { to, expecting.saveTo, expecting.saving = expecting.saveTo, nil, saved })
	} else if owner != nil {
		if owner.opener != nil && read(owner, func() bool { return owner.main == nil || owner.main.commits == 0 }) {
			owner = owner.opener
		}
		owner.update(func() { owner.downloads = append(owner.downloads[max(0, len(owner.downloads)-maxDownloads):], saved) })
	}
	d.moving.Go(func() {
		defer close(saved.done)
		select {
		case <-file.Done:
			saved.path, saved.err = keep(file, to)
		case <-b.Done():
		}
	})
}

// keep moves a whole file to its place. With no place, as in the user's own browser, it stays where it is.
func keep(file *browser.Download, to *destination) (string, error) {
	if to == nil || file.Path == "" {
		return file.Path, nil
	}
	path, err := files.Place(to.dir, cmp.Or(to.name, file.Name))
	if err == nil {
		err = files.Move(file.Path, path)
	}
	if err != nil {
		return "", err
	}
	return path, nil
}

// Download clicks an element, and saves the file that comes in a folder, under the name that the page suggests
// unless one is given. It returns the path when the file is whole.
func (p *Page) Download(ctx context.Context, q Query, dir, name string) (string, error) {
	state := Click{}.pointing()
	var t *Tab
	defer func() {
		if t != nil {
			t.update(func() { t.saveTo, t.saving = nil, nil })
		}
	}()
	if err := p.pursue(ctx, q, func(o *op) error {
		t = o.tab
		t.update(func() { t.saveTo, t.saving = &destination{dir, name}, nil })
		return o.pointAt(q.quarry(), state)
	}); err != nil {
		return "", err
	}
	o := p.begin(ctx, q.Timeout)
	began, err := o.until(o.timeout, func() bool { return t.saving != nil })
	file := read(t, func() *download { return t.saving })
	if file == nil {
		if err == nil && !began {
			err = fault.New(fault.Timeout, "clicked %s, but no download began within %s. If the link shows a page instead, use a click step; else raise the timeout", q.Target, o.timeout)
		}
		return "", o.finish(err)
	}
	p.last.deferred = false
	return o.awaitDownload(file)
}

func (o *op) awaitDownload(file *download) (string, error) {
	patience := max(o.timeout, downloadPatience)
	// The file goes on arriving when its tab closes.
	select {
	case <-file.done:
	case <-o.ctx.Done():
		return "", context.Cause(o.ctx)
	case <-time.After(patience):
		return "", fault.New(fault.Timeout, "the download of %q was not whole after %s; raise the timeout", file.name, patience)
	}
	if file.path == "" && isClosed(o.tab.browser.Done()) {
		return "", browser.Gone()
	}
	return file.path, file.failure()
}

// failure may be called when the download has ended.
func (file *download) failure() error {
	switch {
	case file.err != nil:
		return fault.From(fmt.Errorf("cannot keep the download %q: %w", file.name, file.err))
	case file.path == "":
		// Chrome does not say which.
		return fault.New(fault.NavigationFailed, "the download of %q broke off, the disk is full, or the browser refused it; try again", file.name)
	}
	return nil
}

// Downloads waits for the files that the run's tabs began to save by themselves, and gives their paths, once.
func (p *Page) Downloads(ctx context.Context) ([]string, error) {
	var paths []string
	for _, t := range p.tabs() {
		var begun []*download
		t.update(func() { begun, t.downloads = t.downloads, nil })
		for _, file := range begun {
			path, err := p.begin(ctx, 0).awaitDownload(file)
			switch {
			case err == nil:
				paths = append(paths, path)
			case ctx.Err() != nil:
				return paths, err
			default:
				p.warn(err.Error())
			}
		}
	}
	return paths, nil
}
