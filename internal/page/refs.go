package page

import (
	"strconv"
	"strings"
	"sync/atomic"

	"rote/internal/fault"
	"rote/internal/snip"
)

// maxRefs bounds the refs that one document keeps. Past it they all go stale.
const maxRefs = 500_000

// lastRef counts for the whole process, so that no ref ever names a second element.
var lastRef atomic.Int64

// ref is an agent's name for an element.
type ref struct {
	name   string
	world  *world
	handle handle
}

// refOf is called under the tab's lock.
func (w *world) refOf(h handle) string {
	if w.refs[h] == "" {
		if w.refs == nil || len(w.refs) == maxRefs {
			w.refs, w.handles = map[handle]string{}, map[string]handle{}
		}
		name := "e" + strconv.FormatInt(lastRef.Add(1), 10)
		w.refs[h], w.handles[name] = name, h
	}
	return w.refs[h]
}

func (t *Tab) findRef(name string) *ref {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.frames {
		if f.world != nil && f.world.handles[name] != 0 {
			return &ref{name, f.world, f.world.handles[name]}
		}
	}
	return nil
}

// ByRef gives the query for an element that a snapshot of this tab has named.
func (p *Page) ByRef(name string) (Query, error) {
	name = strings.Trim(name, "[] ")
	if number, isRef := strings.CutPrefix(name, "e"); !isRef || number == "" || strings.Trim(number, "0123456789") != "" {
		return Query{}, fault.New(fault.InvalidArgument, "%.40q is not a ref; a snapshot gives refs such as e12", name)
	}
	if found := p.tab.findRef(name); found != nil {
		return Query{ref: found}, nil
	}
	for _, tab := range p.driver.followed() {
		if tab.findRef(name) != nil {
			return Query{}, staleRef(name, "belongs to tab "+strconv.Itoa(int(tab.ID))+", not to tab "+strconv.Itoa(int(p.tab.ID))+"; give that tabId")
		}
	}
	return Query{}, staleRef(name, "is not in the page that the tab shows now; take a new snapshot")
}

func staleRef(name, why string) error {
	name = snip.To(name, 40)
	failure := fault.New(fault.StaleRef, "the ref %s %s", name, why)
	failure.Target = "ref " + name
	return failure
}

// lookByRef is look for an agent's ref.
func (o *op) lookByRef(q quarry, w want) (sighting, error) {
	if _, err := o.topWorld(); err != nil {
		return sighting{}, err
	}
	if current := read(o.tab, func() *world { return q.world.frame.world }); current != q.world {
		return sighting{}, staleRef(q.refName, "is of a page that has been left; take a new snapshot")
	}
	if _, err := o.worldOf(q.world.frame); err != nil {
		return sighting{}, err
	}
	return o.ask(q.world, q, w)
}
