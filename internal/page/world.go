package page

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/snip"
)

// world is a JavaScript context in one document. A frame gets a new one with each document.
type world struct {
	frame    *frame
	session  *cdp.Session
	id       runtime.ExecutionContextID
	uniqueID string

	// The rest is guarded by the tab's lock.

	// signal is the guard's last word on the action under way. It outlasts the document.
	signal outcome
	// refs and handles map the elements that an agent has been told of.
	refs    map[handle]string
	handles map[string]handle
	// listening holds the nodes with a click listener that the runtime has been given.
	listening map[proto.BackendNodeID]bool
	// stuck is closed when the frame answers a call that was given up on.
	stuck <-chan struct{}
	// adopted holds the child frames whose elements the runtime has been given.
	adopted map[*frame]bool
	// nextCensus is the earliest time to look for closed shadow roots again, and unseen is how many elements the
	// last search for them could not account for.
	nextCensus time.Time
	unseen     int
	// hearsKeys is set once the page is known to listen to keys.
	hearsKeys bool
	roots     *roots
}

func (t *Tab) watchWorlds(s *cdp.Session) {
	type created struct {
		Context struct {
			ID             runtime.ExecutionContextID
			Name, UniqueID string
			AuxData        struct {
				FrameID   frameID
				IsDefault bool
			}
		}
	}
	// A signal may arrive just after its document has been replaced, so each frame's previous world is kept.
	recent := map[runtime.ExecutionContextID]*world{}
	on(t, s, runtime.ExecutionContextCreated.Method, func(e created) {
		c := e.Context
		if c.AuxData.FrameID == "" {
			return
		}
		f := t.frame(c.AuxData.FrameID)
		w := &world{frame: f, session: s, id: c.ID, uniqueID: c.UniqueID, adopted: map[*frame]bool{}}
		switch {
		case c.AuxData.IsDefault:
			f.pageWorld = w
		case c.Name == worldName:
			// A session that was cut off in mid-action has left its world behind, whose guard would cancel this one's input.
			if left := f.world; left != nil && left.session == s {
				left.send("disarm")
			}
			for id, old := range recent {
				if old.frame == f || t.frames[old.frame.id] != old.frame {
					delete(recent, id)
				}
			}
			f.world, recent[c.ID] = w, w
		}
	})
	on(t, s, runtime.ExecutionContextDestroyed.Method, func(e runtime.EventExecutionContextDestroyed) {
		t.dropWorldsIf(func(w *world) bool { return w.uniqueID == e.ExecutionContextUniqueID })
	})
	on(t, s, runtime.ExecutionContextsCleared.Method, func(struct{}) { t.dropWorlds(s) })
	on(t, s, runtime.BindingCalled.Method, func(e runtime.EventBindingCalled) {
		if w, signal := recent[e.ExecutionContextID], outcome(e.Payload); w != nil && (signal == inputHit || signal == inputMissed) {
			w.signal = signal
		}
	})
}

func (t *Tab) dropWorlds(s *cdp.Session) {
	t.dropWorldsIf(func(w *world) bool { return w.session == s })
}

func (t *Tab) dropWorldsIf(gone func(*world) bool) {
	for _, f := range t.frames {
		if f.world != nil && gone(f.world) {
			f.world = nil
		}
		if f.pageWorld != nil && gone(f.pageWorld) {
			f.pageWorld = nil
		}
	}
}

// invocation is a call of the runtime that is under way.
type invocation = cdp.Reply[runtime.CallFunctionOnResult]

// params makes a call of a function of ts/page/main.ts. An argument is an object's id, or anything that JSON holds.
func (w *world) params(function string, args ...any) runtime.CallFunctionOnParams {
	params := runtime.CallFunctionOnParams{
		FunctionDeclaration: worldName + "." + function, UniqueContextID: w.uniqueID,
		ReturnByValue: new(true), AwaitPromise: new(true),
	}
	for _, arg := range args {
		if object, ok := arg.(runtime.RemoteObjectID); ok {
			params.Arguments = append(params.Arguments, &runtime.CallArgument{ObjectID: object})
			continue
		}
		value, _ := json.Marshal(arg)
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: value})
	}
	return params
}

func (w *world) send(function string, args ...any) invocation {
	return cdp.Send(w.session, runtime.CallFunctionOn, w.params(function, args...))
}

// sendAsUser lets the function do what a page may do only after a click.
func (w *world) sendAsUser(function string, args ...any) invocation {
	params := w.params(function, args...)
	params.UserGesture = new(true)
	return cdp.Send(w.session, runtime.CallFunctionOn, params)
}

// object gives the id of an object that a function returns. The caller releases it.
func (o *op) object(w *world, function string, args ...any) (runtime.RemoteObjectID, error) {
	params := w.params(function, args...)
	params.ReturnByValue = nil
	result, err := await(o, cdp.Send(w.session, runtime.CallFunctionOn, params))
	if err != nil {
		return "", err
	}
	if result.Result == nil || result.Result.ObjectID == "" || result.ExceptionDetails != nil {
		return "", errGone
	}
	return result.Result.ObjectID, nil
}

func (w *world) release(objects ...runtime.RemoteObjectID) {
	for _, object := range objects {
		cdp.Send(w.session, runtime.ReleaseObject, runtime.ReleaseObjectParams{ObjectID: object})
	}
}

// call runs a function of the runtime and decodes its result.
func call[T any](o *op, w *world, function string, args ...any) (T, error) {
	return resultOf[T](o, w.send(function, args...))
}

func resultOf[T any](o *op, sent invocation) (T, error) {
	var value T
	encoded, err := o.encodedResult(sent)
	if err != nil || len(encoded) == 0 {
		return value, err
	}
	if err := json.Unmarshal(encoded, &value); err != nil {
		return value, fmt.Errorf("cannot read the page's answer: %w", err)
	}
	return value, nil
}

// encodedResult gives what a function returned, if anything, as JSON with no secret in it.
func (o *op) encodedResult(sent invocation) ([]byte, error) {
	result, err := await(o, sent)
	if err != nil {
		return nil, err
	}
	if thrown := result.ExceptionDetails; thrown != nil && strings.Contains(exceptionText(thrown), "call stack size") {
		return nil, fault.New(fault.LimitExceeded, "the page's elements are nested too deeply to be read: the limit is about 1,000 levels")
	}
	if result.ExceptionDetails != nil {
		return nil, fault.New(fault.Internal, "Rote's script failed in the page: %s", exceptionText(result.ExceptionDetails))
	}
	if result.Result == nil || len(result.Result.Value) == 0 {
		return nil, nil
	}
	return o.tab.secrets.hideInAnswer(result.Result.Value), nil
}

func exceptionText(details *runtime.ExceptionDetails) string {
	switch thrown := details.Exception; {
	case thrown != nil && thrown.Description != "":
		return snip.To(thrown.Description, 1000)
	case thrown != nil && len(thrown.Value) > 0:
		return snip.To(string(thrown.Value), 1000)
	default:
		return details.Text
	}
}
