package page

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
	"rote/internal/fault"
	"rote/internal/macro"
)

// MaxInspected bounds the elements whose attributes and properties one assertion looks at.
const MaxInspected = 1000

// Traits are what each element of an "elements" assertion must have.
type Traits struct {
	Attributes macro.Vars `json:"attributes,omitempty"`
	Properties macro.Vars `json:"properties,omitempty"`
}

// VerifyElements waits until a target's matches are as many as the assertion says and have the traits or, for its
// opposite, until that is not so.
func (p *Page) VerifyElements(ctx context.Context, q Query, a macro.Assertion, traits Traits) error {
	wanted, err := macro.ParseQuantity(a.Arg)
	if err != nil {
		return err
	}
	o := p.begin(ctx, q.Timeout)
	err = o.persist(q, func() error {
		count, _, err := o.count(q)
		holds, seen := wanted.Fits(count), fmt.Sprintf("%d matched", count)
		if len(traits.Attributes)+len(traits.Properties) > 0 && holds && count > MaxInspected {
			return fault.New(fault.LimitExceeded, "%s, and only %d can be inspected; narrow the target", seen, MaxInspected)
		}
		for i := 0; len(traits.Attributes)+len(traits.Properties) > 0 && err == nil && holds && i < count; i++ {
			var lacking string
			if lacking, err = o.lackingTrait(q, i, traits); lacking != "" {
				holds, seen = false, fmt.Sprintf("match %d had another %.60s", i+1, lacking)
			}
		}
		if p.NoteCheck(a.Arg, seen); err != nil {
			return err
		}
		return unless(holds != a.Not, "%s", seen)
	})
	if last, ok := errors.AsType[*setback](err); ok && last.status == untrue {
		return fault.New(fault.AssertionFailed, "expected %s:%s of %s, but after %s %s", a.Word(), a.Arg, q, o.timeout, last.seen)
	}
	return o.explain(q, err)
}

// lackingTrait asks in the page's own world, since Rote's does not see the properties that scripts add.
func (o *op) lackingTrait(q Query, index int, traits Traits) (name string, _ error) {
	target := *q.Target
	if target.Nth == nil && !target.First {
		target.Nth = &index
	}
	found, err := o.look(quarry{subject: subject{Target: &target}, hidden: target.IncludeHidden}, want{Kind: wantLocate})
	if err != nil {
		return "", err
	}
	w := found.world
	source, err := call[string](o, w, "traitTest")
	pageWorld := read(o.tab, func() *world { return w.frame.pageWorld })
	if err != nil || pageWorld == nil {
		return "", errors.Join(err, errGone)
	}
	own, err := o.object(w, "held", found.Handle)
	if err != nil {
		return "", err
	}
	defer w.release(own)
	node, err := await(o, cdp.Send(w.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: own}))
	if err != nil {
		return "", err
	}
	theirs, err := await(o, cdp.Send(w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node.Node.BackendNodeID, ExecutionContextID: pageWorld.id}))
	if err != nil {
		return "", err
	}
	defer w.release(theirs.Object.ObjectID)
	argument, err := json.Marshal(traits)
	if err != nil {
		return "", err
	}
	value, err := scriptValue(await(o, cdp.Send(w.session, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: source, ObjectID: theirs.Object.ObjectID, Arguments: []*runtime.CallArgument{{Value: argument}}, ReturnByValue: new(true),
	})))
	if err == nil {
		err = json.Unmarshal(value, &name)
	}
	return name, err
}
