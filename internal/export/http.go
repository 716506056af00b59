package export

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"rote/internal/macro"
)

// message gives the entries that a request and a mock have in common.
func (p *program) message(s macro.Step) []string {
	o, headers, isTyped := s.Options, []string{}, false
	for _, name := range slices.Sorted(maps.Keys(o.Headers)) {
		headers, isTyped = append(headers, entry(name, p.text(o.Headers[name]))), isTyped || strings.EqualFold(name, "Content-Type")
	}
	body, language := "", o.BodyLanguage()
	switch template, isText := o.Body.(string); {
	case o.Body == nil:
	case !isText && language == "form":
		body = p.help("formOf", literal(o.Body, p.value))
	case !isText:
		body = literal(o.Body, p.value)
	case len(parts(template)) == 1 && (language != "form" || parts(template)[0].Expr == nil):
		body = p.value(template)
	case len(parts(template)) == 1:
		body = p.help("formOf", p.value(template))
	case language == "text":
		body = p.text(template)
	default:
		body = p.tagged(rule(map[string]string{"json": "jsonText", "form": "formText", "markup": "markupText"}, language), template)
	}
	if _, isText := o.Body.(string); isText && !isTyped && language == "json" {
		headers = append(headers, `"Content-Type": "application/json"`)
	}
	return []string{when(len(headers) > 0, "headers: "+object(headers...)), when(body != "", "body: "+body)}
}

func (p *program) request(s macro.Step) {
	entries := append([]string{when(s.Method() != "GET", "method: "+quoted(s.Method()))}, p.message(s)...)
	entries = append(entries, when(s.Options.Status != "", "status: "+quoted(string(s.Options.Status))))
	address := p.tagged("urlOf", strings.TrimSpace(s.Value))
	if p.baseURL == "" && !strings.HasPrefix(strings.ToLower(s.Value), "http") {
		address = "new URL(" + address + ", page.url()).href"
	}
	p.store(s, "await "+p.help("sendRequest", "page", address, options(s, entries...)))
}

func (p *program) mock(s macro.Step) {
	entries := append([]string{when(s.Method() != "", "method: "+quoted(s.Method())), when(s.Options.Status != "", "status: "+quoted(string(s.Options.Status)))}, p.message(s)...)
	p.await(p.help("mockRoute", "page", p.text(s.Value), cmp.Or(object(entries...), "{}")))
}
