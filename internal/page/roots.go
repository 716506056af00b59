package page

import (
	"time"

	proto "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/runtime"

	"rote/internal/cdp"
)

const (
	// describeDepth keeps one answer within the nesting that Chrome's protocol can encode.
	describeDepth = 60
	textRootGrace = 500 * time.Millisecond
)

// adoptClosedRoots gives the runtime the closed shadow roots that it does not know yet, and reports whether there
// may have been any. Walking the whole document is slow, so that is done only when the debugger counts more
// elements than the runtime does. Unless forced, it leaves a page that is asked often some rest.
func (o *op) adoptClosedRoots(in *world, force bool) (bool, error) {
	t := o.tab
	began := time.Now()
	if o.counted[in] || (!force && read(t, func() bool { return began.Before(in.nextCensus) })) {
		return false, nil
	}
	// The debugger counts in all the documents of one process.
	worlds := read(t, func() (worlds []*world) {
		for _, f := range t.frames {
			if f.world != nil && f.world.session == in.session {
				worlds = append(worlds, f.world)
			}
		}
		return worlds
	})
	unseen, err := o.countUnseen(in.session, worlds)
	walks := err == nil && unseen > 0 && unseen != read(t, func() int { return in.unseen })
	if walks {
		for _, w := range worlds {
			if err := o.checkPace(); err != nil {
				return false, err
			}
			if err := o.walkForRoots(w); err != nil && !isSetback(err) {
				return false, err
			}
		}
		unseen, err = o.countUnseen(in.session, worlds)
	}
	if err != nil {
		return false, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, w := range worlds {
		o.counted[w] = true
		w.unseen, w.nextCensus = unseen, time.Now().Add(4*time.Since(began))
	}
	return walks, nil
}

// adoptTextRoots is adoptClosedRoots for a search for text. A root that holds only text changes no count, so the
// document is walked once when the text is slow to come.
func (o *op) adoptTextRoots(in *world) (bool, error) {
	if o.walked[in] || (!o.isLastTry && time.Since(o.began) < textRootGrace) {
		return o.adoptClosedRoots(in, o.isLastTry)
	}
	o.walked[in] = true
	return true, o.walkForRoots(in)
}

func (o *op) countUnseen(s *cdp.Session, worlds []*world) (int, error) {
	// No element has this name, so the search matches them all.
	search := cdp.Send(s, dom.PerformSearch, dom.PerformSearchParams{Query: ":not(rote-x)"})
	counts := make([]invocation, len(worlds))
	count := func(quick bool) {
		for i, w := range worlds {
			counts[i] = w.send("census", quick)
		}
	}
	count(true)
	all, err := await(o, search)
	if err != nil {
		return 0, err
	}
	cdp.Send(s, dom.DiscardSearchResults, dom.DiscardSearchResultsParams{SearchID: all.SearchID})
	unseen, err := o.subtract(int(all.ResultCount), counts)
	if err != nil || unseen == 0 {
		return 0, err
	}
	count(false)
	return o.subtract(int(all.ResultCount), counts)
}

func (o *op) subtract(unseen int, counts []invocation) (int, error) {
	for _, count := range counts {
		seen, err := resultOf[int](o, count)
		if err != nil && !isSetback(err) {
			return 0, err
		}
		unseen -= seen
	}
	return unseen, nil
}

func (o *op) walkForRoots(w *world) error {
	document, err := o.object(w, "document")
	if err != nil {
		return err
	}
	defer w.release(document)
	var closed []proto.BackendNodeID
	parts := []dom.DescribeNodeParams{{ObjectID: document}}
	var walk func(node *proto.Node)
	walk = func(node *proto.Node) {
		if node.ChildNodeCount > 0 && len(node.Children) == 0 {
			parts = append(parts, dom.DescribeNodeParams{BackendNodeID: node.BackendNodeID})
			return
		}
		for _, root := range node.ShadowRoots {
			if root.ShadowRootType == proto.ShadowRootTypeClosed {
				closed = append(closed, root.BackendNodeID)
			}
			if root.ShadowRootType != proto.ShadowRootTypeUserAgent {
				walk(root)
			}
		}
		for _, child := range node.Children {
			walk(child)
		}
	}
	for i := 0; i < len(parts); i++ {
		part := parts[i]
		part.Depth, part.Pierce = new(int64(describeDepth)), new(true)
		described, err := await(o, cdp.Send(w.session, dom.DescribeNode, part))
		if err != nil {
			return err
		}
		// A node whose children are all white space would be asked for again and again.
		described.Node.ChildNodeCount = 0
		walk(described.Node)
	}
	for _, id := range closed {
		root, err := o.resolve(w, id)
		if err != nil {
			return err
		}
		w.send("adoptRoots", root)
		w.release(root)
	}
	return nil
}

// resolve gives a node as an object of a world. The caller releases it.
func (o *op) resolve(w *world, node proto.BackendNodeID) (runtime.RemoteObjectID, error) {
	resolved, err := await(o, cdp.Send(w.session, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: w.id}))
	if err != nil {
		return "", err
	}
	if resolved.Object == nil || resolved.Object.ObjectID == "" {
		return "", errGone
	}
	return resolved.Object.ObjectID, nil
}
