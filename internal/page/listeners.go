package page

import (
	"slices"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/domdebugger"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
)

// This file asks which events a page listens to. Only the debugger can tell.

// maxNewListeners bounds the elements with a click listener that one look at a document takes in.
const maxNewListeners = 500

var clickListeners = []string{"click", "dblclick", "mousedown", "pointerdown", "mouseup", "pointerup"}

var keyListeners = []string{"keydown", "keypress", "keyup", "beforeinput", "textInput"}

// roots are a document's window and the document itself, in the world of the page's scripts.
type roots struct{ window, document runtime.RemoteObjectID }

func (o *op) rootsOf(w *world) (*roots, error) {
	t := o.tab
	t.mu.Lock()
	known, pageWorld := w.roots, w.frame.pageWorld
	t.mu.Unlock()
	if known != nil {
		return known, nil
	}
	if pageWorld == nil {
		return nil, errGone
	}
	ask := func(name string) cdp.Reply[runtime.EvaluateResult] {
		return cdp.Send(w.session, runtime.Evaluate, runtime.EvaluateParams{Expression: name, UniqueContextID: pageWorld.uniqueID})
	}
	var objects []runtime.RemoteObjectID
	for _, reply := range []cdp.Reply[runtime.EvaluateResult]{ask("window"), ask("document")} {
		root, err := await(o, reply)
		if err != nil {
			return nil, err
		}
		objects = append(objects, root.Result.ObjectID)
	}
	return read(t, func() *roots {
		w.roots = &roots{objects[0], objects[1]}
		return w.roots
	}), nil
}

type listenerList = cdp.Reply[domdebugger.GetEventListenersResult]

// deepListeners asks for the listeners of every node. Piercing also lists those of other worlds, which is why the
// window, where the guard has its own, is asked for apart.
func deepListeners(w *world, r *roots) listenerList {
	params := domdebugger.GetEventListenersParams{ObjectID: r.document, Depth: new(int64(-1)), Pierce: new(true)}
	return cdp.Send(w.session, domdebugger.GetEventListeners, params)
}

// listenerLists are the answers, still to come, that tell whether a document listens to keys.
type listenerLists []listenerList

// askForListeners gives none where the answer is known, or cannot be had. Both mean that keys are to be sent.
func (o *op) askForListeners(w *world) (listenerLists, error) {
	if read(o.tab, func() bool { return w.hearsKeys }) {
		return nil, nil
	}
	r, err := o.rootsOf(w)
	if isSetback(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return listenerLists{
		cdp.Send(w.session, domdebugger.GetEventListeners, domdebugger.GetEventListenersParams{ObjectID: r.window}),
		deepListeners(w, r),
	}, nil
}

// hearsKeys reports whether anything in the document may listen to keys.
func (o *op) hearsKeys(w *world, lists listenerLists) (bool, error) {
	for _, reply := range lists {
		found, err := await(o, reply)
		if err != nil {
			return true, err
		}
		if slices.ContainsFunc(found.Listeners, func(l *domdebugger.EventListener) bool { return slices.Contains(keyListeners, l.Type) }) {
			o.tab.update(func() { w.hearsKeys = true })
			return true, nil
		}
	}
	return lists == nil, nil
}

// adoptListening tells a document which of its elements listen for clicks.
func (o *op) adoptListening(w *world, listeners listenerList) error {
	t := o.tab
	found, err := await(o, listeners)
	if err != nil {
		return err
	}
	var asked []cdp.Reply[dom.ResolveNodeResult]
	t.mu.Lock()
	if w.listening == nil || len(w.listening) > maxRefs {
		w.listening = map[proto.BackendNodeID]bool{}
	}
	for _, l := range found.Listeners {
		if node := l.BackendNodeID; !w.listening[node] && len(asked) < maxNewListeners && slices.Contains(clickListeners, l.Type) {
			w.listening[node] = true
			asked = append(asked, cdp.Send(w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: w.id, ObjectGroup: "listening"}))
		}
	}
	t.mu.Unlock()
	if len(asked) == 0 {
		return nil
	}
	var objects []any
	for _, reply := range asked {
		if resolved, err := await(o, reply); err != nil && !isSetback(err) {
			return err
		} else if err == nil && resolved.Object != nil && resolved.Object.ObjectID != "" {
			objects = append(objects, resolved.Object.ObjectID)
		}
	}
	w.send("adoptListening", objects...)
	cdp.Send(w.session, runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: "listening"})
	return nil
}
