package mail

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"rote/internal/fault"
	"rote/internal/lazy"
)

// A font size of 0 is not among these: layouts set it on containers whose children set their own.
var (
	unseen    = lazy.Regexp(`(?:^|;)(?:display:none|visibility:hidden|opacity:0(?:\.0+)?)(?:!important)?(?:;|$)`)
	flattened = lazy.Regexp(`(?:^|;)(?:max-)?height:0[a-z]*(?:!important)?(?:;|$)`)
	blankRun  = lazy.Regexp(`\n{3,}`)
)

// render gives the text and the links that a reader of the HTML sees.
func render(source string) (body, error) {
	root, err := html.ParseWithOptions(strings.NewReader(source), html.ParseOptionEnableScripting(false))
	if err != nil {
		return body{}, fault.New(fault.LimitExceeded, "the message's HTML cannot be read: %v", err)
	}
	var r renderer
	r.walk(root, false, false)
	lines := strings.Split(string(r.text), "\n")
	for i, line := range lines {
		lines[i] = strings.Join(strings.Fields(line), " ")
	}
	text := strings.TrimSpace(blankRun().ReplaceAllString(strings.Join(lines, "\n"), "\n\n"))
	return body{text, append(r.links, bareLinks(string(r.unlinked))...)}, nil
}

type renderer struct {
	text []byte
	// unlinked is the text outside anchors. A URL inside one is its wording, not a second link.
	unlinked []byte
	// wording is that of the anchor that is open, with the alt text of its images.
	wording []byte
	links   []link
	midLine bool
}

func (r *renderer) write(text string, linked bool) {
	r.text = append(r.text, text...)
	if linked {
		r.wording = append(r.wording, text...)
	} else {
		r.unlinked = append(r.unlinked, text...)
	}
	r.midLine = r.midLine && text != "\n" || strings.TrimSpace(text) != ""
}

func (r *renderer) walk(n *html.Node, pre, linked bool) {
	if n.Type == html.TextNode {
		r.write(strings.Map(func(c rune) rune {
			switch {
			case c == '\u00ad' || c == '\u034f' || c == '\u200b' || c == '\ufeff': // invisible padding
				return -1
			case unicode.IsSpace(c) && (!pre || c != '\n'):
				return ' '
			}
			return c
		}, n.Data), linked)
		return
	}
	if n.Type != html.DocumentNode && (n.Type != html.ElementNode || hidden(n)) {
		return
	}
	edge := func() {}
	switch n.Data {
	case "br":
		r.write("\n", linked)
	case "img":
		r.wording = append(r.wording, " "+attr(n, "alt")+" "...)
	case "td", "th":
		edge = func() { r.write(" ", linked) }
	case "p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre", "hr":
		edge = func() { r.write("\n", linked); r.write("\n", linked) }
	case "div", "table", "tr", "li", "ul", "ol", "dl", "dt", "dd", "center", "section", "article", "header", "footer", "main", "address":
		edge = func() {
			if r.midLine {
				r.write("\n", linked)
			}
		}
	}
	anchor := n.Data == "a" && attr(n, "href") != "" && !linked
	if anchor {
		r.wording, r.unlinked = nil, append(r.unlinked, ' ')
	}
	edge()
	for child := range n.ChildNodes() {
		r.walk(child, pre || n.Data == "pre", linked || anchor)
	}
	edge()
	if anchor {
		// Browsers drop the line breaks and tabs in an address.
		address := strings.NewReplacer("\n", "", "\t", "").Replace(strings.TrimSpace(attr(n, "href")))
		r.links = append(r.links, link{address, string(r.wording) + " " + attr(n, "title") + " " + attr(n, "aria-label")})
	}
}

func hidden(n *html.Node) bool {
	switch n.Data {
	case "head", "title", "style", "script", "template", "iframe":
		return true
	}
	style := strings.ToLower(strings.Join(strings.Fields(attr(n, "style")), ""))
	return unseen().MatchString(style) || strings.Contains(style, "overflow:hidden") && flattened().MatchString(style) ||
		slices.Contains(strings.Fields(attr(n, "class")), "preheader") ||
		slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
}

func attr(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}
