package page

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
)

// MaxScriptResultBytes bounds what a script returns, as JSON.
const MaxScriptResultBytes = 16 << 20

// RunScript runs the body of an async function in the page's own world, and gives its value as JSON. The debugger
// compiles it, so no content security policy stands in the way.
func (p *Page) RunScript(ctx context.Context, body string, vars macro.Vars, timeout time.Duration) (json.RawMessage, error) {
	arguments, err := json.Marshal(vars)
	if err != nil {
		return nil, err
	}
	o := p.begin(ctx, timeout)
	var w, pageWorld *world
	var around [2]string
	if err := o.persist(Query{}, func() (err error) {
		if w, err = o.startWorld(nil); err != nil {
			return err
		}
		if pageWorld = read(o.tab, func() *world { return w.frame.pageWorld }); pageWorld == nil {
			return errGone
		}
		w.send("arm")
		around, err = call[[2]string](o, w, "scriptWrapping")
		return err
	}); err != nil {
		return nil, o.finish(err)
	}
	o.markInput()
	o.inputs++
	running := cdp.Send(w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: around[0] + body + around[1], Arguments: []*runtime.CallArgument{{Value: arguments}}, UniqueContextID: pageWorld.uniqueID,
		ReturnByValue: new(true), AwaitPromise: new(true), UserGesture: new(true),
	})
	if ended, err := o.wait(running.Done(), o.timeout); !ended && !isSetback(err) {
		if !fault.Is(err, fault.DialogOpen) {
			stopIfBusy(w)
		}
		if err == nil {
			err = fault.New(fault.Timeout, "the script has not returned after %s; raise the timeout if it needs longer", o.timeout)
		}
		return nil, err
	}
	value, err := scriptValue(await(o, running))
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return nil, fault.New(failure.Code, "%s", o.tab.secrets.hide(failure.Message))
	} else if err != nil {
		return nil, err
	}
	o.inputs--
	return value, o.conclude(w)
}

// stopIfBusy ends a script that holds the page. Were the page idle, it would be the next script that was ended.
func stopIfBusy(w *world) {
	select {
	case <-w.send("about").Done():
	case <-time.After(framePatience):
		cdp.Send(w.session, runtime.TerminateExecution, cdp.Empty{})
	}
}

func scriptValue(result runtime.CallFunctionOnResult, err error) (json.RawMessage, error) {
	if refusal, ok := errors.AsType[*setback](err); ok {
		return nil, fault.New(fault.ScriptError, "the script gave no value (%s); it must return something that JSON can hold, before its page is left", refusal.seen)
	}
	switch {
	case err != nil:
		return nil, err
	case result.ExceptionDetails != nil:
		return nil, fault.New(fault.ScriptError, "the script threw %s", exceptionText(result.ExceptionDetails))
	case result.Result.UnserializableValue != "":
		return json.Marshal(result.Result.UnserializableValue)
	case len(result.Result.Value) > MaxScriptResultBytes:
		return nil, fault.New(fault.LimitExceeded, "the script returned %d bytes, and the limit is %d", len(result.Result.Value), MaxScriptResultBytes)
	case len(result.Result.Value) == 0:
		return json.RawMessage("null"), nil
	}
	return json.RawMessage(result.Result.Value), nil
}
