package macropages

import (
	"bytes"
	"cmp"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

// view is a page as a browser without scripts has it. It sends only what the page's own forms hold.
type view struct {
	*desk
	address *url.URL
	status  int
	body    string
	root    *html.Node
	// typed holds what has been entered, by the fields' names, and file an upload's name and content.
	typed url.Values
	file  [2]string
}

func (d *desk) fetch(method, address, contentType string, body io.Reader) *view {
	d.Helper()
	request := must(http.NewRequestWithContext(d.Context(), method, d.url+address, body))(d)
	request.Header.Set("Content-Type", contentType)
	response := must((&http.Client{Jar: must(cookiejar.New(nil))(d)}).Do(request))(d) //nolint:bodyclose // It is closed below.
	defer response.Body.Close()
	text := string(must(io.ReadAll(response.Body))(d))
	return &view{desk: d, address: response.Request.URL, status: response.StatusCode, body: text, root: must(html.Parse(strings.NewReader(text)))(d), typed: url.Values{}}
}

func (d *desk) open(address string) *view {
	d.Helper()
	return d.fetch(http.MethodGet, address, "", nil)
}

func (d *desk) post(address string, form url.Values) *view {
	d.Helper()
	return d.fetch(http.MethodPost, address, "application/x-www-form-urlencoded", strings.NewReader(form.Encode()))
}

func attr(n *html.Node, name string) (value string, has bool) {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val, true
		}
	}
	return "", false
}

func valueOfAttr(n *html.Node, name string) string {
	value, _ := attr(n, name)
	return value
}

func rawText(n *html.Node) string {
	var text strings.Builder
	for each := range n.Descendants() {
		if each.Type == html.TextNode {
			text.WriteString(each.Data)
		} else if !slices.Contains([]string{"span", "a", "code", "mark", "time"}, each.Data) {
			text.WriteString(" ")
		}
	}
	return text.String()
}

func textOf(n *html.Node) string { return strings.Join(strings.Fields(rawText(n)), " ") }

func (v *view) text() string { return textOf(v.root) }

func (v *view) says(texts ...string) *view {
	v.Helper()
	for _, text := range texts {
		if !strings.Contains(v.text(), text) {
			v.Fatalf("%s (%d) does not say %q: %s", v.address, v.status, text, v.text())
		}
	}
	return v
}

// lacks looks at the markup too.
func (v *view) lacks(text string) *view {
	v.Helper()
	if strings.Contains(v.body, text) || strings.Contains(v.text(), text) {
		v.Fatalf("%s has %q: %s", v.address, text, v.text())
	}
	return v
}

func (v *view) find(tag, name string) *html.Node {
	v.Helper()
	for n := range v.root.Descendants() {
		if n.Type == html.ElementNode && n.Data == tag && strings.HasPrefix(cmp.Or(valueOfAttr(n, "aria-label"), textOf(n)), name) {
			return n
		}
	}
	v.Fatalf("%s (%d) has no %s %q: %s", v.address, v.status, tag, name, v.text())
	return nil
}

func (v *view) follow(link string) *view {
	v.Helper()
	return v.open(valueOfAttr(v.find("a", link), "href"))
}

// set takes pairs of a field's name and a value. It gives a copy, so that the page can be used again as it was.
func (v *view) set(pairs ...string) *view {
	other := *v
	other.typed = maps.Clone(v.typed)
	for i := 0; i < len(pairs); i += 2 {
		other.typed[pairs[i]] = append(slices.Clone(other.typed[pairs[i]]), pairs[i+1])
	}
	return &other
}

func (v *view) attach(name, content string) *view {
	other := v.set()
	other.file = [2]string{name, content}
	return other
}

// form gives what pressing a button would send, and where to.
func (v *view) form(name string) (action string, values url.Values) {
	v.Helper()
	button := v.find("button", name)
	form, values, known := button, url.Values{}, map[string]bool{}
	for form.Data != "form" {
		form = form.Parent
	}
	for n := range form.Descendants() {
		field, value := valueOfAttr(n, "name"), valueOfAttr(n, "value")
		_, isChecked := attr(n, "checked")
		switch known[field] = true; {
		case field == "" || (n.Data == "button" && n != button) || valueOfAttr(n, "type") == "file" || (valueOfAttr(n, "type") == "checkbox" && !isChecked):
			continue
		case n.Data == "textarea":
			value = rawText(n)
		case n.Data == "select":
			value = valueOfAttr(n.FirstChild, "value")
			for option := range n.ChildNodes() {
				if _, isSelected := attr(option, "selected"); isSelected {
					value = valueOfAttr(option, "value")
				}
			}
		}
		values.Add(field, value)
	}
	for field, typed := range v.typed {
		if values[field] = typed; !known[field] {
			v.Fatalf("the form of %q has no field %q", name, field)
		}
	}
	return valueOfAttr(form, "action"), values
}

func (v *view) press(button string) *view {
	v.Helper()
	action, values := v.form(button)
	if v.file[0] == "" {
		return v.post(action, values)
	}
	var body bytes.Buffer
	parts := multipart.NewWriter(&body)
	for name := range values {
		must(0, parts.WriteField(name, values.Get(name)))(v)
	}
	must(io.WriteString(must(parts.CreateFormFile("file", v.file[0]))(v), v.file[1]))(v)
	must(0, parts.Close())(v)
	return v.fetch(http.MethodPost, action, parts.FormDataContentType(), &body)
}

// pictures gives the address of each picture that is shown.
func (v *view) pictures() (addresses []string) {
	for n := range v.root.Descendants() {
		if n.Data == "image" || (n.Data == "img" && valueOfAttr(n, "alt") != "") {
			addresses = append(addresses, valueOfAttr(n, "href")+valueOfAttr(n, "src"))
		}
	}
	return addresses
}
