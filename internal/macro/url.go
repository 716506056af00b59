package macro

import (
	"net/url"
	"strings"
	"unicode"

	"rote/internal/lazy"
)

// FillURL fills a template for a URL so that no value reaches beyond the part it stands in. A variable that
// begins the template is taken as it stands. Any other is checked in the host, percent-encoded apart from
// its slashes in the path, and encoded whole in the query or the fragment.
func (s Scope) FillURL(template string) (string, error) {
	t, err := parseTemplate(strings.TrimSpace(template))
	if err != nil {
		return "", err
	}
	out := urlWriter{vars: s.Vars}
	if err := s.expand(t, &out); err != nil {
		return "", err
	}
	filled, outline := out.String(), out.outline.String()
	switch {
	case blank(filled):
		return "", invalid("the URL %s is empty once it is filled", quote(template))
	case parentSegments(filled) > parentSegments(outline):
		return "", invalid(`a variable brings ".." into the path of %s`, quote(filled))
	case strings.HasPrefix(filled, "//") && !strings.HasPrefix(outline, "//"):
		return "", invalid("a variable turns the path of %s into a host", quote(template))
	}
	return filled, nil
}

type urlSection int

const (
	inHost urlSection = iota
	inPath
	inQuery
)

type urlWriter struct {
	strings.Builder
	vars    Vars
	section urlSection
	begun   bool
	// outline is the same URL with a letter for each variable in its path: what the template's author wrote.
	outline strings.Builder
}

// pastHost matches a URL whose host has ended, or whose scheme has none. Browsers skip any number of
// slashes before the host of a web address, and read a backslash as a slash.
var pastHost = lazy.Regexp(`(?i)^(?:(?:about|blob|data|mailto|tel):|file://[^/]*/|/(?:[^/\\]|$))|[^:/\\][/\\]|[^/\\]:[0-9]+[/\\]|//[^/\\]+:[/\\]`)

func (w *urlWriter) syntax(text string) {
	w.begun = true
	w.WriteString(text)
	w.outline.WriteString(text)
	switch {
	case strings.ContainsAny(text, "?#"):
		w.section = inQuery
	case w.section == inHost && pastHost().MatchString(w.String()):
		w.section = inPath
	}
}

func (w *urlWriter) data(value string, from *expression) error {
	encoded := from.function == functions["urlencode"] && !w.vars.has(from.source)
	switch {
	case !w.begun && blank(value):
		return invalid("is empty, but the URL begins with it")
	case !w.begun:
		w.syntax(strings.TrimSpace(value))
	case w.section == inHost:
		return w.host(value)
	case w.section == inPath:
		if !encoded {
			value = strings.ReplaceAll(url.PathEscape(value), "%2F", "/")
		}
		w.WriteString(value)
		w.outline.WriteByte('x')
	case encoded:
		w.syntax(value)
	default:
		w.syntax(urlEncode(value))
	}
	return nil
}

func (w *urlWriter) host(value string) error {
	const longestHost = 1024
	switch {
	case value == "":
		return invalid("is empty, but it stands in the URL's host")
	case strings.ContainsAny(value, `/@?#\`), strings.ContainsFunc(value, unicode.IsSpace), strings.ContainsFunc(value, unicode.IsControl):
		return invalid(`stands in the URL's host, which cannot hold %s; for a path, write a "/" before the variable`, quote(value))
	case w.Len()+len(value) > longestHost:
		return tooMuch("makes the URL's host longer than %d bytes", longestHost)
	}
	w.syntax(value)
	return nil
}

// parentSegments counts the segments of a URL's path that a browser reads as "..".
func parentSegments(address string) int {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	count := 0
	for segment := range strings.FieldsFuncSeq(address, func(r rune) bool { return r == '/' || r == '\\' }) {
		if plain, err := url.PathUnescape(segment); err == nil && plain == ".." {
			count++
		}
	}
	return count
}
