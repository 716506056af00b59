package macro

import (
	"encoding/json"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"rote/internal/fault"
)

var sample = Scope{Row: 7, Index: 2, Now: time.Date(2031, 3, 9, 14, 30, 5, 0, time.UTC), Vars: Vars{
	"name": "Zoë Roy", "First name": "Zoë", "weight(kg)": "61", "Sales ('000)": "12", "a.b": "dotted",
	"price": json.Number("1.50"), "cell": "{{name}}", "nothing": nil, "blank": " ", "tags": []string{"a", "<b>"},
	"rooms": []any{map[string]any{"Price": "90", "No. of beds": "2"}}, "listed": `["x", 1]`,
}}

func TestFill(t *testing.T) {
	for source, want := range map[string]string{
		"":                                    "",
		"Hi {{ name }}!":                      "Hi Zoë Roy!",
		"{{First name}} {{a.b}}":              "Zoë dotted",
		"{{weight(kg)}} {{Sales ('000)}}":     "61 12",
		`{{["weight(kg)"]}} {{[weight(kg)]}}`: "61 61",
		"{{cell}}":                            "{{name}}",
		"{{price}}|{{nothing}}|{{tags}}":      `1.50||["a","<b>"]`,
		"{{rooms[0].Price}} {{tags.1}}":       "90 <b>",
		"{{rooms[0].No. of beds}}":            "2",
		`\{{name}} \\{{price}} a\b }}`:        `{{name}} \1.50 a\b }}`,
		"{{{price}}}":                         "{1.50}",
		"{{$row}} {{$index}}":                 "7 2",
		"{{$date}} {{$time}} {{$timestamp}}":  "2031-03-09 14:30:05 1930833005000",
		"{{upper(name)}} {{lower(name)}}":     "ZOË ROY zoë roy",
		"[{{trim(blank)}}]":                   "[]",
		"{{pad($row,3)}} {{pad(-5, 3)}}":      "007 -05",
		"{{pad(name, 2)}}":                    "Zoë Roy",
		"{{length(name)}} {{length(tags)}}":   "7 2",
		`{{upper(replace(name, " ", ", "))}}`: "ZOË, ROY",
		`{{replace(cell, '}}', ")")}}`:        "{{name)",
		`{{replace(name, "", "x")}}`:          "Zoë Roy",
		`{{join(tags)}} {{join(tags, "\n")}}`: "a, <b> a\n<b>",
		`{{urlencode("a b/c&d")}}`:            "a%20b%2Fc%26d",
		"{{add(price, 1)}} {{add(0.1, 0.2)}}": "2.50 0.3",
		"{{add(9007199254740993, -1)}}":       "9007199254740992",

		"{{naame}}":          `error: unknown variable "naame"; did you mean "name"?`,
		"{{Name}}":           `error: did you mean "name"?`,
		"{{row}}":            `error: did you mean "$row"?`,
		"{{}}":               "error: names no variable",
		"{{name} x":          "error: never closed",
		"{{rooms[1]}}":       "error: it is a list of 1",
		"{{rooms[0].price}}": `error: did you mean "Price"?`,
		"{{name.first}}":     "error: neither a list nor an object",
		"{{pad(name)}}":      "error: does not fit the form pad(x, n)",
		"{{shout(name)}}":    `error: unknown function "shout"`,
		"{{join(name)}}":     "error: is not a list",
		`{{add("1,5", 1)}}`:  "error: is not a number",
		"{{random(-1)}}":     "error: not a whole number",
	} {
		t.Run(source, func(t *testing.T) {
			got, err := sample.Fill(source)
			wantText(t, got, err, want)
		})
	}
}

func TestRandomValues(t *testing.T) {
	for source, form := range map[string]string{"{{$random}}": `^[a-z0-9]{8}$`, "{{random(20)}}": `^[a-z0-9]{20}$`, "{{$uuid}}": `^[0-9a-f-]{36}$`} {
		first, _ := sample.Fill(source)
		second, err := sample.Fill(source)
		if err != nil || first == second || !regexp.MustCompile(form).MatchString(first) {
			t.Errorf("%s gave %q, then %q, %v", source, first, second, err)
		}
	}
}

func TestValueKeepsTheTypeOfALoneExpression(t *testing.T) {
	for source, want := range map[string]any{"{{tags}}": []string{"a", "<b>"}, "{{price}}": json.Number("1.50"), "{{price}}%": "1.50%", "": ""} {
		if got, err := sample.Value(source); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %#v, %v; want %#v", source, got, err, want)
		}
	}
}

func TestList(t *testing.T) {
	for name, want := range map[string]string{"tags": `["a","<b>"]`, "{{tags}}": `["a","<b>"]`, "listed": `["x",1]`, "name": "error: is not a list", "nothing": "error: is not a list"} {
		got, err := sample.List(name)
		wantText(t, Text(got), err, want)
	}
}

// madeOf draws text from pieces, which meets a syntax's corners far more often than any text would.
func madeOf(pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 12), func(drawn []string) string { return strings.Join(drawn, "") })
}

func TestEscapeRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), madeOf("{", "{{", "}}", `\`, "name", " ")).Draw(t, "text")
		if got, err := sample.Fill(Escape(text)); err != nil || got != text {
			t.Fatalf("%q filled to %q, %v", Escape(text), got, err)
		}
	})
}

func TestAnyTemplateFillsOrIsRefused(t *testing.T) {
	pieces := madeOf("{{", "}}", "pad(", "join(", ")", ",", `"`, "'", `\`, "[", "]", ".", "0", "rooms", "tags", " ", " == ", " empty")
	rapid.Check(t, func(t *rapid.T) {
		source := "{{" + pieces.Draw(t, "inside") + "}}" + pieces.Draw(t, "after")
		_, filling := sample.Fill(source)
		_, parsing := ParseCondition(source)
		for _, err := range []error{filling, parsing} {
			if err != nil && !fault.Is(err, fault.InvalidArgument) {
				t.Fatalf("got %v", err)
			}
		}
	})
}
