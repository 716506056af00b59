package page

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/chromedp/cdproto/network"
	"golang.org/x/net/html"

	"rote/internal/cdp"
	"rote/internal/macro"
)

// This file shows someone's markup in a tab where it can run nothing and reach nothing.

const (
	// markupURL is answered by a mock. No name server knows its host.
	markupURL = "https://markup.invalid/"
	// The frames of srcdoc inherit this. With scripts switched off instead, <noscript> would show, as it did not where
	// the markup was taken.
	markupPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'none'; base-uri 'none'"
	// standIn is the content of a frame that would load its own. ts/page/validate.ts knows it.
	standIn = "<!--rote: not in the markup-->"
	// maxSrcdocDepth bounds frames inside one another. Deeper ones are left empty.
	maxSrcdocDepth = 8
)

// show has three guards, each of which holds by itself for what it covers: the policy, a mock that breaks every
// request, and a tab that is offline. What is no request is taken out by defuse.
func (p *Page) show(ctx context.Context, markup string) error {
	document := macro.Message{
		Body: macro.Sealed{{Text: defuse(markup, 0)}},
		Headers: map[string]macro.Sealed{
			"Content-Type": {{Text: "text/html; charset=utf-8"}}, "Content-Security-Policy": {{Text: markupPolicy}}, "X-Dns-Prefetch-Control": {{Text: "off"}},
		},
	}
	for _, rule := range []struct {
		pattern string
		Mock
	}{{"*", Mock{Status: macro.Broken}}, {markupURL, Mock{Message: document}}} {
		var err error
		if rule.Pattern, err = (macro.Scope{}).FillURLPattern(rule.pattern); err == nil {
			err = p.Mock(ctx, rule.Mock, validationTime)
		}
		if err != nil {
			return err
		}
	}
	cdp.Send(p.tab.session, network.EmulateNetworkConditionsByRule, network.EmulateNetworkConditionsByRuleParams{
		MatchedNetworkConditions: []*network.Conditions{{Offline: true}},
	})
	if err := p.Navigate(ctx, markupURL, validationTime); err != nil {
		return err
	}
	// With nothing to fetch, the load event comes as soon as the frames are there.
	o := p.begin(ctx, validationTime)
	if isLoaded, err := o.until(o.timeout, func() bool { return p.tab.main.loaded }); err != nil || !isLoaded {
		return cmp.Or(o.finish(err), slowPage(o.timeout, "the markup has not been laid out"))
	}
	return nil
}

// defuse takes out what opens a connection, or leaves the page, before any request can be refused: it empties each <link>
// and <meta>, and keeps each frame from navigating. The elements stay, so that positions count as they did. All else is
// kept byte for byte.
func defuse(markup string, depth int) string {
	if depth > maxSrcdocDepth {
		return ""
	}
	var out strings.Builder
	out.Grow(len(markup))
	tokens := html.NewTokenizer(strings.NewReader(markup))
	for read := 0; ; {
		kind := tokens.Next()
		raw := markup[read : read+len(tokens.Raw())]
		read += len(raw)
		switch kind {
		case html.ErrorToken:
			return out.String()
		case html.StartTagToken, html.SelfClosingTagToken:
			raw = defuseTag(tokens, kind, raw, depth)
		}
		out.WriteString(raw)
	}
}

func defuseTag(tokens *html.Tokenizer, kind html.TokenType, raw string, depth int) string {
	if kind == html.SelfClosingTagToken {
		// In SVG, a title or a style may close itself, and the markup goes on.
		tokens.NextIsNotRawText()
	}
	name, hasMore := tokens.TagName()
	switch string(name) {
	case "link", "meta":
		return "<" + string(name) + "/>"
	case "iframe", "frame":
		tag := html.Token{Type: kind, Data: string(name)}
		for hasMore {
			var key, value []byte
			key, value, hasMore = tokens.TagAttr()
			tag.Attr = append(tag.Attr, html.Attribute{Key: string(key), Val: string(value)})
		}
		if at := slices.IndexFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == "srcdoc" }); at >= 0 {
			tag.Attr[at].Val = defuse(tag.Attr[at].Val, depth+1)
		} else {
			// It wins over src, which stays for the locators that name it.
			tag.Attr = append(tag.Attr, html.Attribute{Key: "srcdoc", Val: standIn})
		}
		if at := slices.IndexFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == "sandbox" }); at >= 0 {
			// Or the frame would start a process of its own.
			tag.Attr[at].Val += " allow-same-origin"
		}
		if tag.Data == "frame" {
			tag.Attr = slices.DeleteFunc(tag.Attr, func(a html.Attribute) bool { return a.Key == "src" })
		}
		return tag.String()
	}
	return raw
}
