package mail

import (
	"net/url"
	"strings"

	"rote/internal/fault"
	"rote/internal/lazy"
)

type link struct{ url, wording string }

var bareURL = lazy.Regexp(`(?i)\bhttps?://[^\s\p{Z}<>"“”«»。，、（）「」]+`)

// bareLinks finds the URLs in plain text. The wording of each is what leads up to it: the start of its line or, where
// it starts the line, the line above.
func bareLinks(text string) (links []link) {
	end := 0
	for _, at := range bareURL().FindAllStringIndex(text, -1) {
		lead := strings.TrimRight(text[end:at[0]], " \t\n<([")
		address := trimURL(text[at[0]:at[1]])
		// Some senders escape their plain text as if it were HTML. Other entities stay: &copy=1 is a parameter.
		links = append(links, link{strings.ReplaceAll(address, "&amp;", "&"), lead[strings.LastIndexByte(lead, '\n')+1:]})
		end = at[1]
	}
	return links
}

// trimURL takes off the punctuation of the sentence around a URL, but not a bracket that the URL itself opened.
func trimURL(address string) string {
	spare := map[byte]int{
		')': strings.Count(address, ")") - strings.Count(address, "("),
		']': strings.Count(address, "]") - strings.Count(address, "["),
	}
	for {
		address = strings.TrimRight(address, ".,;:!?'")
		last := address[len(address)-1]
		if spare[last] <= 0 {
			return address
		}
		spare[last]--
		address = address[:len(address)-1]
	}
}

// Link gives the one http or https link that has text in its URL or its wording. An empty text matches every link.
func (m *Message) Link(text string) (string, error) {
	want, total := fold(text), 0
	// The forms are not pooled, because click tracking gives the same link another URL in each.
	for _, form := range []body{m.rich, m.plain} {
		all, found := map[string]bool{}, map[string]bool{}
		for _, l := range form.links {
			lower := strings.ToLower(l.url)
			if host, ok := strings.CutPrefix(strings.Replace(lower, "https:", "http:", 1), "http://"); !ok || host == "" {
				continue
			}
			all[l.url] = true
			unescaped, _ := url.PathUnescape(l.url)
			if strings.Contains(fold(l.url), want) || strings.Contains(fold(unescaped), want) || strings.Contains(fold(l.wording), want) {
				found[l.url] = true
			}
		}
		// No URL is quoted: a link that signs someone in is a secret.
		if len(found) > 1 {
			return "", fault.New(fault.Conflict, "%d different links in the message match %q. Give more of the wanted link's wording or URL; mailText shows the message", len(found), text)
		}
		for address := range found {
			return address, nil
		}
		total = max(total, len(all))
	}
	return "", fault.New(fault.NotFound, "no link in the message has %q in its URL or wording (web links in it: %d). mailText shows the message", text, total)
}
