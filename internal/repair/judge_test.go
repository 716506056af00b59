package repair

import (
	"math"
	"strings"
	"testing"
)

func rows(cells ...string) string {
	var table string
	for _, cell := range cells {
		name, attributes, _ := strings.Cut(cell, " ")
		table += "<tr><td>" + name + "</td><td><button " + attributes + ">Edit</button></td></tr>"
	}
	return "<table>" + table + "</table>"
}

func TestWhichElementIsTaken(t *testing.T) {
	const contact = `<input label="Name" id="a"/><input label="Email" id="b" at/><input label="Phone" id="c"/>`
	const save = `<input label="Title"/><button class="main" at>Save</button><button>Close</button>`
	reads := Need{Reads: true}
	for name, c := range map[string]struct {
		before, after string
		need          Need
		why           string
	}{
		"new markup":             {before: contact, after: `<div><input label="Name"/></div><div><input label="Email" is/></div><div><input label="Phone"/></div>`},
		"a longer name":          {before: contact, after: `<input label="Name"/><input label="Email address" is/><input label="Phone"/>`},
		"a decoy in its place":   {before: contact, after: `<input label="Email" is/><input label="Name" at/><input label="Phone"/>`},
		"a button for a link":    {before: `<a class="go" at>Export</a><a>Print</a>`, after: `<button is>Export</button><button>Print</button>`},
		"an icon that is named":  {before: `<button class="ic-bold"/><button class="ic-italic" at/><button class="ic-quote"/>`, after: `<button label="Bold"/><button label="Italic" is/><button label="Quote"/>`},
		"markup of its initials": {before: `<input label="Name"/><input class="cc" at/><input label="City"/>`, after: `<input label="Name"/><input label="Credit card" is/><input label="City"/>`},
		"its row has moved":      {before: rows("Ana", "Ben at", "Cho"), after: rows("Ben is", "Cho at", "Ana")},
		"the same id":            {before: `<button id="go" at>Send</button><button>Close</button>`, after: `<div><button id="go" is>Submit</button></div><button>Close</button>`},

		"a neighbour moves up":         {before: contact, after: `<input label="Name" id="a"/><input label="Phone" id="c" at/>`},
		"another field in its place":   {before: contact, after: `<input label="Name" id="a"/><input label="Fax" id="d"/><input label="Phone" id="c"/>`, why: "called something else"},
		"its row has gone":             {before: rows("Ana", "Ben at", "Cho"), after: rows("Ana", "Cho at")},
		"another row in its place":     {before: rows("Ana", "Ben at", "Cho"), after: rows("Ana", "Dee", "Cho"), why: "look-alikes"},
		"half of its name":             {before: `<a at>Approve request</a><a>Back</a>`, after: `<a>Reject request</a><a>Back</a>`, why: "called something else"},
		"only its field name":          {before: `<button name="action" at>Approve</button>`, after: `<button name="action">Reject</button>`},
		"its opposite":                 {before: save, after: `<input label="Title"/><button class="main">Don't save</button><button>Close</button>`, why: "opposite"},
		"another number":               {before: `<a at>Invoice 1001</a><a>Back</a>`, after: `<a>Invoice 1002</a><a>Back</a>`, why: "another number"},
		"another icon in its place":    {before: `<a class="ic-eye"/><a class="ic-pencil" at/><a class="ic-star"/>`, after: `<a class="ic-eye"/><a class="ic-bin"/><a class="ic-star"/>`, why: "called something else"},
		"a field that was split":       {before: `<input label="Name" at/><input label="City"/>`, after: `<input label="First name"/><p>or</p><p>else</p><input label="City"/><input label="Last name"/>`, why: "several"},
		"only a wrong kind":            {before: contact, after: `<input label="Name" id="a"/><a>Email</a><input label="Phone" id="c"/>`, need: Need{Kinds: []Kind{Field}}},
		"outside its hasText":          {before: save, after: `<input label="Title"/><button outside>Save</button><button>Close</button>`},
		"hidden, beside a look-alike":  {before: save, after: `<input label="Title"/><button class="main" at hidden is>Save</button><button>Close</button><button>Save</button>`},
		"renamed within one run":       {before: save, after: `<input label="Title"/><button class="main">Save as copy</button><button>Close</button>`, need: Need{WasFound: true}, why: "called something else"},
		"other words where they count": {before: `<p class="note" at>Saved</p>`, after: `<p class="note">Saved nothing</p>`, need: Need{Reads: true, SameWords: true}, why: "says something else"},
		"a link that has turned risky": {before: `<p><a class="act" at>Archive</a></p>`, after: `<p><a class="act" at>Delete account</a></p>`, need: Need{ByPlace: true}},
		"a loose label's neighbour": {
			before: `<div><label>Street</label><input placeholder="Type here" at/></div><div><label>City</label><input placeholder="Type here"/></div>`,
			after:  `<div><label>City</label><input placeholder="Type here" at/></div>`,
		},

		"a sign-in form": {before: contact, after: `<form><input label="Email"/><input label="Password" type="password"/></form>`, why: "sign-in"},
		"a spinner":      {before: contact, after: `<input label="Email"/><div class="spinner"/>`, why: StillLoading},

		"another balance": {before: `<dl><dt>Balance</dt><dd at>12.50</dd></dl>`, after: `<dl><dt>Balance</dt><dd at is>overdrawn</dd></dl>`, need: reads},
		"other results": {
			before: `<ul><li><a at>Red kettle</a></li><li><a>Blue teapot</a></li><li><a>Green mug</a></li></ul>`,
			after:  `<ul><li><a at is>Oak table</a></li><li><a>Pine chair</a></li><li><a>Elm stool</a></li></ul>`,
		},
		"a count in its name": {before: `<button id="cart" at>Cart (3)</button>`, after: `<button id="cart" at is>Cart (4)</button>`},
	} {
		t.Run(name, func(t *testing.T) {
			after := draw(t, menu+c.after)
			after.expect(t, Take(draw(t, menu+c.before).Scene, nil).Judge(after.Scene, c.need), c.why)
		})
	}
}

func TestNothingIsTakenOnAnotherPage(t *testing.T) {
	fingerprint := Take(draw(t, menu+`<h1>Order</h1><button id="a" at>Retry</button>`).Scene, nil)
	for _, c := range []struct{ url, markup, why string }{
		{"https://shop.test/orders/18", menu + `<h1>Order</h1><button is>Retry</button>`, ""},
		{"https://shop.test/orders/17", `<h1>Something broke</h1><button>Retry</button>`, "another page"},
		{"https://shop.test/jobs", `<a>Home</a><a>Help</a><h1>Jobs</h1><button>Retry</button>`, "another page"},
		{"https://other.test/orders/17", menu + `<h1>Order</h1><button>Retry</button>`, "another site"},
	} {
		after := draw(t, c.markup)
		after.URL = c.url
		after.expect(t, fingerprint.Judge(after.Scene, Need{}), c.why)
	}
}

func TestAPageThatIsTooLargeKeepsItsMatchAndGetsNoOther(t *testing.T) {
	fingerprint := Take(draw(t, `<button at>Save</button>`).Scene, nil)
	if v := fingerprint.Judge(&Scene{Mark: Mark{1}}, Need{}); v.Outcome != Keep {
		t.Errorf("with a match: %+v", v)
	}
	if v := fingerprint.Judge(&Scene{}, Need{}); v.Outcome != Ask || !strings.Contains(v.Why, "too large") {
		t.Errorf("with none: %+v", v)
	}
}

// Belief propagation is exact where the options form no loop, so these chances can be counted by hand.
func TestTwoOldPartsCannotBecomeOneNewPart(t *testing.T) {
	all := [][]option{{{part: 0, odds: 10}}, {{part: 0, odds: 100}, {part: 1, odds: 1}}}
	pair(all, 2)
	// The matchings weigh 1 (none), 10, 100, 1, and 10 (the first with part 0, the second with part 1).
	for i, want := range []float64{20.0 / 122, 100.0 / 122} {
		if got := all[i][0].chance; math.Abs(got-want) > 0.005 {
			t.Errorf("old part %d has the chance %.3f, want %.3f", i, got, want)
		}
	}
}
