package page

import "rote/internal/cdp"

// witness follows a tab beside the engine, as a recorder does. A popup takes over its opener's.
// Its methods are called under the tab's lock, mostly on the connection's reader: they may send, but never wait.
type witness interface {
	// watch is called for each new session of the tab, before its page runs.
	watch(t *Tab, s *cdp.Session)
	// hear is called with each event, once the tab has taken it in.
	hear(t *Tab, s *cdp.Session, event any)
}
