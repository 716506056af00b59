package page

import (
	"rote/internal/macro"
	"rote/internal/teach"
)

// StartLesson has the next actions note how a macro could find their element.
func (p *Page) StartLesson() { p.learning, p.lesson = true, nil }

// Lesson gives what the latest action noted, or nil if it had no element.
func (p *Page) Lesson() *teach.Lesson { return p.lesson }

// teaches reports whether a question is the one that finds the element of an action or a wait.
func (o *op) teaches(q quarry, w want) bool {
	switch {
	case !o.learning || (q.Target == nil && q.Ref == 0):
		return false
	case w.Kind == wantAim:
		return w.Aim.Gesture != dropGesture
	}
	return w.Kind != wantLocate && w.Kind != wantCount && w.Kind != wantList && w.Kind != wantFrame
}

func (p *Page) keepLesson(lesson *teach.Lesson, chain []string) { p.lesson = completed(lesson, chain) }

// completed makes what a document has said fit for a macro. chain names its frames.
func completed(lesson *teach.Lesson, chain []string) *teach.Lesson {
	lesson.Frame = chain
	if lesson.Place != "" {
		lesson.Locators = []macro.Locator{{Kind: macro.ByCSS, Value: lesson.Place}}
	}
	return lesson
}

// Place says where the page is, for a journal.
func (p *Page) Place() teach.Place {
	t := p.tab
	// The journal outlasts the tab, and must not keep its logs and snapshots alive.
	life, link := t.life.Done(), t.browser.Done()
	place := teach.Place{Tab: int(t.ID), IsOpen: func() bool { return !isClosed(life) && !isClosed(link) }}
	if t.opener != nil {
		place.Opener = int(t.opener.ID)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.main != nil {
		place.URL = t.secrets.hideInQuery(t.main.url)
	}
	return place
}
