package macro

import (
	"encoding/json"
	"html"
	"maps"
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"rote/internal/plainjson"
)

// encoding is the language of a body, in which a variable has to stay data.
type encoding int

const (
	asText encoding = iota
	asJSON
	asForm
	asMarkup
)

const contentType = "Content-Type"

// Message holds the headers and the body of a request or a mock, filled but for their secrets.
type Message struct {
	// Headers has its names in canonical form.
	Headers map[string]Sealed
	// Body is nil when there is none. Its plain pieces are final, and a secret's value has to go through Escape.
	Body     Sealed
	encoding encoding
}

// Escape gives a text as it must be written into the body.
func (m Message) Escape(text string) string {
	switch m.encoding {
	case asJSON:
		quoted := plainjson.Text(text)
		return quoted[1 : len(quoted)-1]
	case asForm:
		return url.QueryEscape(text)
	case asMarkup:
		return html.EscapeString(text)
	default:
		return text
	}
}

// HasSecret reports whether any piece is a secret.
func (s Sealed) HasSecret() bool {
	return slices.ContainsFunc(s, func(p Piece) bool { return p.Secret != "" })
}

// Plain joins the pieces of a text that has no secret.
func (s Sealed) Plain() string {
	return strings.Join(each(s, func(p Piece) string { return p.Text }), "")
}

func sealedOf(value any) Sealed {
	if sealed, isSealed := value.(Sealed); isSealed {
		return sealed
	}
	return Sealed{{Text: Text(value)}}
}

func (o Options) encoding() encoding {
	for name, value := range o.Headers {
		if strings.EqualFold(name, contentType) {
			return o.encodingFor(value)
		}
	}
	return o.encodingFor("")
}

func (o Options) encodingFor(declared string) encoding {
	kind, _, _ := mime.ParseMediaType(declared)
	text, isText := o.Body.(string)
	switch t, _ := parseTemplate(strings.TrimSpace(text)); {
	case kind == "application/x-www-form-urlencoded":
		return asForm
	case !isText || strings.HasSuffix(kind, "json"):
		return asJSON
	case strings.HasSuffix(kind, "xml") || kind == "text/html":
		return asMarkup
	case kind == "" && strings.IndexAny(t.sketch(), "{[") == 0:
		return asJSON
	default:
		return asText
	}
}

// FillMessage fills the headers and the body of a request or a mock. It adds a Content-Type if the body has none.
func (s Scope) FillMessage(o Options) (Message, error) {
	headers := map[string]Sealed{}
	for _, name := range slices.Sorted(maps.Keys(o.Headers)) {
		value, err := s.SealedValue(o.Headers[name])
		if err == nil {
			err = CheckHeader(name, sealedOf(value).Plain())
		}
		if err != nil {
			return Message{}, at("options.headers", err)
		}
		headers[http.CanonicalHeaderKey(name)] = sealedOf(value)
	}
	w := bodyWriter{Scope: s, Message: Message{Headers: headers, encoding: o.encodingFor(headers[contentType].Plain())}}
	if o.Body == nil {
		return w.Message, nil
	}
	w.Body = Sealed{}
	if err := w.write(o.Body); err != nil {
		return Message{}, at("options.body", err)
	}
	if _, isDeclared := headers[contentType]; !isDeclared {
		headers[contentType] = Sealed{{Text: "text/plain; charset=utf-8"}}
		if w.encoding == asJSON {
			headers[contentType] = Sealed{{Text: "application/json"}}
		}
	}
	return w.Message, nil
}

type bodyWriter struct {
	Scope
	Message
	size int
}

func (w *bodyWriter) syntax(text string) {
	w.Body, w.size = append(w.Body, Piece{Text: text}), w.size+len(text)
}

// data writes a value as text that has no meaning in the body's language.
func (w *bodyWriter) data(value any) error {
	for _, piece := range sealedOf(value) {
		piece.Text = w.Escape(piece.Text)
		w.Body, w.size = append(w.Body, piece), w.size+len(piece.Text)
	}
	return checkFilled(w.size)
}

// jsonValue writes one value of JSON.
func (w *bodyWriter) jsonValue(value any) error {
	switch value.(type) {
	case nil:
		w.syntax("null")
	case string, Sealed:
		w.syntax(`"`)
		defer w.syntax(`"`)
		return w.data(value)
	default:
		w.syntax(Text(value))
	}
	return checkFilled(w.size)
}

func (w *bodyWriter) write(body any) error {
	switch body := body.(type) {
	case string:
		return w.text(body)
	case map[string]any:
		if w.encoding == asForm {
			return w.form(body)
		}
	}
	return w.tree(body)
}

func (w *bodyWriter) text(source string) error {
	t, err := parseTemplate(source)
	if err != nil {
		return err
	}
	var quotes quoteTracker
	for _, p := range t {
		if p.expr == nil {
			w.syntax(p.text)
			quotes.read(p.text)
			continue
		}
		value, err := w.eval(p.expr)
		text, isText := value.(string)
		switch {
		case err != nil:
		case len(t) == 1:
			err = w.whole(value)
		case w.encoding != asJSON || quotes.isInside:
			err = w.data(value)
		case isText && json.Valid([]byte(text)) && strings.IndexAny(strings.TrimSpace(text), `"{[`) != 0:
			// A cell is always text, also when it holds a number.
			w.syntax(text)
		default:
			err = w.jsonValue(value)
		}
		if err != nil {
			return err
		}
	}
	return checkFilled(w.size)
}

// whole writes a variable that is all of the body.
func (w *bodyWriter) whole(value any) error {
	object, isObject := asObject(value)
	if isObject && w.encoding == asForm {
		return w.form(mapTexts(map[string]any(object), Escape).(map[string]any))
	}
	_, isSealed := value.(Sealed)
	_, isList := asList(value)
	w.encoding = asText
	err := w.data(value)
	if isObject || (isList && !isSealed) {
		w.encoding = asJSON
	}
	return err
}

func (w *bodyWriter) tree(value any) (err error) {
	switch value := value.(type) {
	case string:
		filled, err := w.SealedValue(value)
		if err != nil {
			return err
		}
		return w.jsonValue(filled)
	case []any:
		w.syntax("[")
		for i := 0; err == nil && i < len(value); i++ {
			w.separate(i, ",")
			err = w.tree(value[i])
		}
		w.syntax("]")
	case map[string]any:
		w.syntax("{")
		for i, name := range slices.Sorted(maps.Keys(value)) {
			w.separate(i, ",")
			w.syntax(`"` + w.Escape(name) + `":`)
			if err := w.tree(value[name]); err != nil {
				return err
			}
		}
		w.syntax("}")
	default:
		return w.jsonValue(value)
	}
	return err
}

func (w *bodyWriter) separate(written int, separator string) {
	if written > 0 {
		w.syntax(separator)
	}
}

// form gives a field that holds a list once for each item.
func (w *bodyWriter) form(fields map[string]any) (err error) {
	written := 0
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		values, isList := fields[name].([]any)
		if !isList {
			values = []any{fields[name]}
		}
		for _, value := range values {
			if template, isText := value.(string); isText {
				if value, err = w.SealedValue(template); err != nil {
					return err
				}
			}
			w.separate(written, "&")
			w.syntax(w.Escape(name) + "=")
			if err := w.data(value); err != nil {
				return err
			}
			written++
		}
	}
	return nil
}

// quoteTracker knows whether the JSON that it has read ends inside a string.
type quoteTracker struct{ isInside, isEscaped bool }

func (q *quoteTracker) read(text string) {
	for _, c := range []byte(text) {
		if c == '"' && !q.isEscaped {
			q.isInside = !q.isInside
		}
		q.isEscaped = c == '\\' && !q.isEscaped
	}
}
