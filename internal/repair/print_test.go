package repair

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

func TestAPrintIsTheSameWhateverWasTyped(t *testing.T) {
	printFor := func(value string) *Print {
		s := draw(t, menu+`<div><p>Hello `+value+`</p><a href="/people/`+value+`" at>Open `+value+`</a></div>`)
		s.Mark = Mark{1, markDigest("Open " + value), 2, markDigest("Hello " + value), markDigest("Home"), markDigest("")}
		fingerprint := Take(s.Scene, []string{strings.ToUpper(value)})
		fingerprint.SeenAt = fingerprint.SeenAt.Truncate(1 << 62)
		return fingerprint
	}
	one, other := printFor("Quokka"), printFor("4711")
	if !reflect.DeepEqual(one, other) {
		t.Errorf("the prints differ:\n%+v\n%+v", one, other)
	}
	if want := (Mark{1, 0, 2, 0, markDigest("Home"), markDigest("")}); one.Mark != want {
		t.Errorf("the mark is %v, want %v", one.Mark, want)
	}
}

func TestAPrintsNameHoldsNoValue(t *testing.T) {
	long, note := strings.Repeat("wombat ", 40), "The quokka has not paid its last invoice"
	for text, values := range map[string][]string{
		"Open Quokka Wombat Numbat": {"Quokka", "Wombat", "Numbat"},
		"Open 山田太郎様":                {"山田", "山田太郎"},
		"Open " + long[:114] + "…":  {long},
		"Open " + note[:30] + "…":   {note},
		"Open " + note:              {note},
	} {
		if name := Take(draw(t, `<button at>`+text+`</button>`).Scene, values).Name; strings.TrimRight(name, " 様") != "Open" {
			t.Errorf("the name of %q is %q", text, name)
		}
	}
}

func TestAColumnsYesLeavesAButtonItsName(t *testing.T) {
	if fingerprint := Take(draw(t, `<button at>Yes</button><button>No</button>`).Scene, []string{"yes"}); fingerprint.Name != "Yes" {
		t.Errorf("the name is %q", fingerprint.Name)
	}
}

func TestAPrintHoldsNoTextButItsElementsName(t *testing.T) {
	text, err := json.Marshal(Take(draw(t, menu+`<p>Wombat</p><button class="numbat" at>Save</button>`).Scene, nil))
	if err != nil || !strings.Contains(string(text), `"Save"`) {
		t.Fatalf("the print is %s (%v)", text, err)
	}
	for _, word := range []string{"wombat", "numbat", "customers", "shop.test"} {
		if strings.Contains(strings.ToLower(string(text)), word) {
			t.Errorf("the print holds %q", word)
		}
	}
}

func TestAPrintLearnsWhatVaries(t *testing.T) {
	var fingerprint *Print
	see := func(name string, times int) {
		for range times {
			s := draw(t, `<p at>`+name+`</p>`)
			s.Mark = Mark{1, markDigest(name), 2, 3, 4, 5}
			fingerprint = Take(s.Scene, nil).After(fingerprint, false)
		}
	}
	see("Inbox", 1)
	see("Mailbox", unrestLooks+1)
	see("Messages", 1)
	if fingerprint.IsNamedByData() || !fingerprint.IsSurely(fingerprint.Mark) || fingerprint.IsSurely(Mark{1, 9, 2, 3, 4, 5}) || fingerprint.WantsLook() {
		t.Errorf("two renamings, far apart, have left %+v", fingerprint)
	}
	see("Letters", 1)
	if !fingerprint.IsNamedByData() || fingerprint.Name != "" || fingerprint.Expected() != (Mark{1, 0, 2, 3, 4, 5}) || fingerprint.IsSurely(fingerprint.Mark) {
		t.Errorf("a name that keeps changing has left %+v", fingerprint)
	}
	if moved := Take(draw(t, `<b at>Post</b>`).Scene, nil).Moved(fingerprint); !moved.IsNamedByData() || !moved.WantsLook() {
		t.Errorf("a repair has left %+v", moved)
	}
}

func TestAPrintOfALargePageIsSmall(t *testing.T) {
	var names []string
	for n := range 2000 {
		names = append(names, fmt.Sprint("Person", n))
	}
	text, _ := json.Marshal(Take(draw(t, menu+rows(append(names, "Zoe at")...)).Scene, nil))
	if len(text) > 20<<10 {
		t.Errorf("the print has %d bytes", len(text))
	}
}
