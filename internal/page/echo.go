package page

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf16"

	"rote/internal/macro"
	"rote/internal/plainjson"
)

// This file keeps a typed password out of what a page says, as when it prints "Wrong password" with the value.

func inJSON(text string) string {
	quoted := plainjson.Text(text)
	return quoted[1 : len(quoted)-1]
}

// inASCII spells JSON as Chrome does.
func inASCII(text []byte) (spelled []byte) {
	for _, unit := range utf16.Encode(bytes.Runes(text)) {
		if unit < 0x7f {
			spelled = append(spelled, byte(unit))
		} else {
			spelled = append(spelled, `\u`+strconv.FormatInt(int64(unit)+0x10000, 16)[1:]...)
		}
	}
	return spelled
}

var basicAuth = regexp.MustCompile(`Basic [A-Za-z0-9+/]{8,}=*`)

// hideInAnswer masks passwords and saved secrets in the JSON of a page's answer.
func (s *secrets) hideInAnswer(answer []byte) []byte {
	answer = s.saved().Distinct().MaskJSON(answer)
	s.mu.Lock()
	distinct, isEmpty := slices.SortedFunc(slices.Values(s.distinct), func(a, b []byte) int { return len(b) - len(a) }), len(s.forms) == 0
	s.mu.Unlock()
	if isEmpty {
		return answer
	}
	for _, form := range distinct {
		for _, spelling := range [][]byte{form, inASCII(form)} {
			if !bytes.Contains(answer, spelling) {
				continue
			}
			// A password may, by a far chance, look like a part of the JSON itself.
			if hidden := bytes.ReplaceAll(answer, spelling, []byte(masked)); json.Valid(hidden) {
				answer = hidden
			}
		}
	}
	return basicAuth.ReplaceAllFunc(answer, func(header []byte) []byte {
		if plain, _ := base64.StdEncoding.DecodeString(string(header[len("Basic "):])); s.hide(string(plain)) != string(plain) {
			return []byte("Basic " + masked)
		}
		return header
	})
}

// HidePasswords gives variables without the saved secrets, and the passwords that were typed, which a step may have copied into them.
func (p *Page) HidePasswords(vars macro.Vars) macro.Vars {
	if safe, held := p.MaskValue(vars); held {
		vars = safe.(macro.Vars)
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if encoder.Encode(vars) != nil {
		return vars
	}
	hidden := p.driver.secrets.hideInAnswer(text.Bytes())
	if bytes.Equal(hidden, text.Bytes()) {
		return vars
	}
	decoder := json.NewDecoder(bytes.NewReader(hidden))
	decoder.UseNumber()
	safe := macro.Vars{}
	_ = decoder.Decode(&safe)
	return safe
}
