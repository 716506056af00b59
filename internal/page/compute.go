package page

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
)

// ErrImpure says that code has been stopped before its first side effect, or needs a promise. RunScript can run it.
var ErrImpure = errors.New("the script may have a side effect")

// Condition makes the body of a function of an expression.
func (p *Page) Condition(ctx context.Context, expression string, timeout time.Duration) (body string, err error) {
	err = p.pursue(ctx, Query{Timeout: timeout}, func(o *op) error {
		w, err := o.topWorld()
		if err != nil {
			return err
		}
		around, err := call[[2]string](o, w, "conditionWrapping")
		body = around[0] + strings.TrimRight(expression, "; \t\r\n") + around[1]
		return err
	})
	return body, err
}

// Compute is RunScript for code that changes nothing, which V8 sees to. So it is no input, and can be tried again.
func (p *Page) Compute(ctx context.Context, body string, vars macro.Vars, timeout time.Duration) (value json.RawMessage, err error) {
	arguments, err := json.Marshal(vars)
	if err != nil {
		return nil, err
	}
	err = p.pursue(ctx, Query{Timeout: timeout}, func(o *op) error {
		w, err := o.startWorld(nil)
		if err != nil {
			return err
		}
		around, err := call[[2]string](o, w, "pureWrapping")
		pageWorld := read(o.tab, func() *world { return w.frame.pageWorld })
		if err != nil {
			return err
		} else if pageWorld == nil {
			return errGone
		}
		running := cdp.Send(w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			FunctionDeclaration: around[0] + body + around[1], Arguments: []*runtime.CallArgument{{Value: arguments}}, UniqueContextID: pageWorld.uniqueID,
			ReturnByValue: new(true), AwaitPromise: new(true), ThrowOnSideEffect: new(true),
		})
		if ended, err := o.wait(running.Done(), max(o.timeout, minPatience)); err != nil {
			return err
		} else if !ended {
			stopIfBusy(w)
			return fault.New(fault.ScriptError, "the script has not returned after %s; raise the timeout if it needs longer", o.timeout)
		}
		result, err := await(o, running)
		if refusal, ok := errors.AsType[*setback](err); ok && refusal != errGone {
			return ErrImpure
		} else if err != nil {
			return err
		}
		if thrown := result.ExceptionDetails; thrown != nil && needsMore(exceptionText(thrown), body) {
			return ErrImpure
		}
		value, err = scriptValue(result, nil)
		return err
	})
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return nil, fault.New(failure.Code, "%s", p.tab.secrets.hide(failure.Message))
	}
	return value, err
}

func needsMore(thrown, body string) bool {
	return strings.HasPrefix(thrown, "EvalError") || (strings.HasPrefix(thrown, "SyntaxError") && strings.Contains(body, "await"))
}
