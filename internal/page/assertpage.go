package page

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/network"

	"rote/internal/macro"
	"rote/internal/snip"
)

// This file holds what assertions ask about a page as a whole: its text, and whether it is there to be judged.

// doubtDenial gives a setback while the page could lack something merely because it has not come.
func (c *claim) doubtDenial() error {
	top, err := c.topWorld()
	if err != nil {
		return err
	}
	t := c.tab
	t.mu.Lock()
	isBlank, status, awaited := !isWeb(strings.TrimPrefix(t.main.url, "blob:")), t.traffic.lastStatus, t.awaited()
	isMeant := t.barrier().provenAt.Equal(t.main.committed)
	if c.isLastTry {
		for _, r := range awaited {
			t.barrier().polls[r.key] = true
		}
	}
	t.mu.Unlock()
	if isBlank {
		// A page may have written into the blank tab that it opened.
		if texts, err := call[[]string](c.op, top, "pageTexts"); err != nil {
			return err
		} else if texts[0] == "" {
			return &setback{status: loading, seen: "the tab is blank, which proves nothing"}
		}
	}
	switch {
	case status >= http.StatusInternalServerError && !isMeant:
		return &setback{status: loading, seen: fmt.Sprintf("the page came with status %d, which proves nothing until another assertion has shown that it is the one meant", status)}
	case len(awaited) > 0 && !c.isLastTry:
		return &setback{status: loading, seen: awaited[0].key + " has had no answer"}
	case len(awaited) > 0:
		c.warn(awaited[0].key + " has had no answer, and was taken for a long poll")
	}
	// The page may not yet have handled an answer that has just come.
	if read(t, func() bool { return t.traffic.ended != t.traffic.digested }) {
		if err := c.digest(); err != nil {
			return err
		}
	}
	return c.doubtAbsence()
}

// awaited lists the requests whose answers may still change the page. It is called under the tab's lock.
func (t *Tab) awaited() (open []*request) {
	for _, r := range t.traffic.open {
		isOurs := r.frame.parent == nil || r.frame.used
		// The same slow request in the next document is no poll.
		isPoll := t.barrier().polls[r.key] || (r.key == t.traffic.polled && t.traffic.polledAt.After(t.main.committed) && r.began.Sub(t.traffic.polledAt) < time.Second)
		if isOurs && r.kind != network.ResourceTypePing && !r.isAnswered() && !isPoll {
			open = append(open, r)
		}
	}
	slices.SortFunc(open, func(a, b *request) int { return a.began.Compare(b.began) })
	return open
}

func (c *claim) testPageText() error {
	start, err := c.startWorld(nil)
	if err != nil {
		return err
	}
	hasText := false
	_, err = c.inFrames(start, func(in *world) (found sighting, err error) {
		if c.Not && !c.walked[in] {
			c.walked[in] = true
			if err := c.walkForRoots(in); err != nil {
				return found, err
			}
		}
		if err = c.findIn(in, &hasText); isSetback(err) {
			if more, err := c.adoptTextRoots(in); err != nil {
				return found, err
			} else if more {
				return found, c.findIn(in, &hasText)
			}
		}
		return found, err
	})
	miss, isMiss := errors.AsType[*setback](err)
	switch {
	case err == nil:
		return unless(!c.Not, "the page said %q", *c.actual)
	case !isMiss || !miss.isAbsence():
		return err
	case !c.Not:
		return unless(false, "%s", miss.seen)
	case miss.unsure && !c.isLastTry && time.Since(c.began) < requestPatience:
		return &setback{status: loading, seen: "a frame is still loading"}
	case !hasText:
		return &setback{status: loading, seen: "the page has no text at all, which proves nothing"}
	}
	return nil
}

// findIn looks for the claim's text in one document. What it finds is the actual text, or else the first page's beginning.
func (c *claim) findIn(in *world, hasText *bool) error {
	var seen string
	isFound := false
	if c.Kind == macro.AssertTextContains {
		got, err := call[answer](c.op, in, "findText", c.Arg)
		if err != nil {
			return err
		}
		seen, isFound = got.Seen, got.Status == statusOK
	} else {
		texts, err := call[[]string](c.op, in, "pageTexts")
		if err != nil {
			return err
		}
		seen = snip.To(texts[0], 300)
		if at := slices.IndexFunc(texts, c.fits); at >= 0 {
			pattern, _ := macro.CompilePattern(c.Arg)
			seen, isFound = excerptAt(c.Mask(texts[at]), pattern.FindStringIndex(c.Mask(texts[at]))), true
		}
	}
	if *hasText = *hasText || seen != ""; isFound || c.actual == nil {
		c.actual = &seen
	}
	if isFound {
		return nil
	}
	return &setback{status: missing, seen: fmt.Sprintf("the page said %q", seen)}
}

// excerptAt gives a match with the words around it.
func excerptAt(text string, match []int) string {
	const lead = 60
	if match != nil && match[0] > lead {
		text = "…" + strings.ToValidUTF8(text[match[0]-lead:], "")
	}
	return snip.To(text, 300)
}
