package repair

import (
	"testing"

	"rote/internal/macro"
)

func TestWhichElementAHintMeans(t *testing.T) {
	for name, c := range map[string]struct {
		kind                    macro.LocatorKind
		value, label, page, why string
	}{
		"another case":           {kind: macro.ByText, value: "Save order", page: `<button>Close</button><button is>SAVE ORDER</button>`},
		"an id that is a name":   {kind: macro.ByCSS, value: "#export-btn", page: `<button>Print</button><button is>Export</button>`},
		"an id that is a field":  {kind: macro.ByCSS, value: "#firstName", page: `<input name="last_name"/><input name="first_name" is/>`},
		"the step's label":       {kind: macro.ByXPath, value: "/html/body/div[3]", label: "Click the Export button", page: `<button>Print</button><button is>Export</button>`},
		"a longer name":          {kind: macro.ByText, value: "Save", page: `<button>Save draft</button>`, why: "nothing"},
		"two of that name":       {kind: macro.ByCSS, value: "#edit", page: rows("Ana", "Ben"), why: "several"},
		"another role":           {kind: macro.ByRole, value: "textbox:Search", page: `<button>Search</button>`, why: "nothing"},
		"a text and no control":  {kind: macro.ByCSS, value: "#total", page: `<h2>Total</h2>`, why: "nothing"},
		"a name that gainsays":   {kind: macro.ByText, value: "Approve", label: "Reject", page: `<button>Reject</button>`, why: "nothing"},
		"a sign-in form":         {kind: macro.ByCSS, value: "#email", page: `<form><input label="Email"/><input type="password"/></form>`, why: "sign-in"},
		"a page that is loading": {kind: macro.ByCSS, value: "#export", page: `<button>Export</button><p>Loading…</p>`, why: StillLoading},
	} {
		t.Run(name, func(t *testing.T) {
			s := draw(t, c.page)
			hint := HintOf(&macro.Target{Locators: []macro.Locator{{Kind: c.kind, Value: c.value}}}, c.label)
			s.expect(t, hint.Judge(s.Scene, Need{}), c.why)
		})
	}
}
