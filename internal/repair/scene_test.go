package repair

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
)

// sketch is a scene that is made without a browser, of XML in which each control and text has a line of its own.
// The attribute "at" marks what the step's locators match, "is" the element that it means, and "label" names a field.
type sketch struct {
	*Scene
	meant int
}

var kindsOfTag = map[string]Kind{"input": Field, "select": Choice, "button": Press, "a": Press, "h1": Heading, "h2": Heading}

func draw(t *testing.T, markup string) sketch {
	t.Helper()
	s := sketch{&Scene{URL: "https://shop.test/orders/17"}, -1}
	decoder := xml.NewDecoder(strings.NewReader("<body>" + markup + "</body>"))
	decoder.Strict = false
	for open, y := -1, 0; ; {
		next, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return s
		} else if err != nil {
			t.Fatal(err)
		}
		switch token := next.(type) {
		case xml.StartElement:
			s.add(token, open, y)
			open = len(s.Nodes) - 1
		case xml.CharData:
			if text := strings.TrimSpace(string(token)); text != "" {
				s.Nodes, y = append(s.Nodes, Node{Parent: open, Text: text}), y+30
				if outer := &s.Nodes[open]; outer.Kind != Other {
					outer.Name = text
				}
			}
		case xml.EndElement:
			node := &s.Nodes[open]
			if y == node.Box[1] {
				y += 30
			}
			node.Box[3], open = y-node.Box[1], node.Parent
		}
	}
}

func (s *sketch) add(element xml.StartElement, parent, y int) {
	has := map[string]string{}
	for _, attribute := range element.Attr {
		has[attribute.Name.Local] = attribute.Value
	}
	tag := element.Name.Local
	s.Nodes = append(s.Nodes, Node{
		Parent: parent, Tag: tag, Kind: cmp.Or(kindsOfTag[tag], Other), Role: map[string]string{"nav": "navigation"}[tag], Box: [4]int{0, y, 200, 0},
		Name: cmp.Or(has["label"], has["placeholder"]), Hints: has["placeholder"], ID: has["id"], Class: has["class"], Type: has["type"],
		Field: has["name"], Link: has["href"], Hidden: has["hidden"] != "", Outside: has["outside"] != "",
	})
	if has["at"] != "" {
		s.Located = append(s.Located, len(s.Nodes)-1)
	}
	if has["is"] != "" {
		s.meant = len(s.Nodes) - 1
	}
}

// expect holds a verdict to the sketch: the meant element is taken or, if there is none, a question gives that reason.
func (s sketch) expect(t *testing.T, v Verdict, why string) {
	t.Helper()
	taken := -1
	switch v.Outcome {
	case Keep:
		taken = s.Located[0]
	case Swap:
		taken = v.Candidates[0].Node
		if best := v.Candidates[0]; best.Confidence < Sure || len(best.Reasons) == 0 || best.IsBarred {
			t.Errorf("a swap rests on %+v", best)
		}
	case Ask:
	}
	if taken != s.meant || !strings.Contains(v.Why, why) {
		t.Errorf("node %d is taken, want %d and the reason %q; the verdict is %+v", taken, s.meant, why, v)
	}
}

// menu makes two sketches one page.
const menu = `<nav><a href="/">Home</a><a href="/orders">Orders</a><a href="/customers">Customers</a><a href="/reports">Reports</a>
	<a href="/settings">Settings</a><a href="/help">Help</a></nav>`
