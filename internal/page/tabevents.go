package page

import (
	"rote/internal/browser"
	"rote/internal/cdp"
)

// listener is the Driver as its browser sees it.
type listener Driver

func (l *listener) TabOpened(id, openerID TabID, session *cdp.Session) {
	l.mu.Lock()
	defer l.mu.Unlock()
	opener := l.tabs[openerID]
	for _, tab := range l.tabs {
		// A tab from a click with Ctrl or the middle button names no opener.
		if openerID == 0 && read(tab, tab.hasAskedForWindow) {
			opener = tab
		}
	}
	if opener != nil {
		l.tabs[id] = opener.adoptPopup(id, session)
		(*Driver)(l).remember(l.tabs[id])
		(*Driver)(l).curb(l.tabs[id])
	}
}

func (l *listener) TabClosed(id TabID) {
	l.mu.Lock()
	tab := l.tabs[id]
	delete(l.tabs, id)
	l.mu.Unlock()
	if tab != nil {
		tab.end(errTabClosed)
	}
}

func (l *listener) TabLost(id TabID, cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if tab := l.tabs[id]; tab != nil {
		tab.end(cause)
	}
}

func (l *listener) DownloadBegan(frameID string, file *browser.Download) {
	(*Driver)(l).onDownload(frameID, file)
}
