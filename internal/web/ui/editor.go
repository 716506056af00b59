package ui

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/a-h/templ"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/plainjson"
	"rote/internal/suite"
)

// MaxEditorBytes is the Limit for a form with an Editor. It leaves room for the largest test, percent-encoded.
const MaxEditorBytes = 4 * macro.MaxTestBytes

// Language says what an Editor holds.
type Language string

// The languages: the steps of a test, a list of commands, and a whole macro.
const (
	OfTestSteps Language = "steps"
	OfCommands  Language = "commands"
	OfMacro     Language = "macro"
)

// verdict is the answer to the editor's script.
type verdict struct {
	Problems []finding `json:"problems"`
	// Preview is HTML.
	Preview string `json:"preview"`
}

// finding has a line and a column from 1, or neither.
type finding struct {
	Message string `json:"message"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
}

// maxPreviewBytes spares the browser a preview of thousands of steps at each key.
const maxPreviewBytes = 256 << 10

func checkEditor(w http.ResponseWriter, r *Request) error {
	text, err := io.ReadAll(r.Body)
	if err != nil {
		return fault.New(fault.LimitExceeded, "the text is over the limit of %s", Bytes(MaxEditorBytes))
	}
	answer := verdict{Problems: []finding{}}
	preview, err := Language(r.Query("language")).read(text)
	switch {
	case err != nil:
		answer.Problems = findings(text, err)
	case len(text) <= maxPreviewBytes:
		var html strings.Builder
		if err := preview.Render(r.rendering(), &html); err != nil {
			return err
		}
		answer.Preview = html.String()
	}
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(answer)
}

func (l Language) read(text []byte) (templ.Component, error) {
	switch l {
	case OfTestSteps:
		steps, err := suite.ParseSteps(text)
		return TestSteps(steps), err
	case OfCommands:
		commands, err := suite.ParseCommands(text)
		return Steps(commands), err
	case OfMacro:
		m, err := macro.Parse(text)
		if err != nil {
			return nil, err
		}
		return Steps(m.Steps), nil
	default:
		return nil, fault.New(fault.InvalidArgument, "the editor has no language %.40q", l)
	}
}

// findings takes the parser's message apart. That has a problem on each line, each beginning with its place.
func findings(text []byte, err error) (all []finding) {
	messages := strings.Split(err.Error(), "\n- ")
	if len(messages) > 1 {
		messages = messages[1:]
	}
	byLine := regexp.MustCompile(`^(?:broken JSON at |[\w ]+ \()?line (\d+)(?:, column (\d+))?`)
	byNumber := regexp.MustCompile(`^(?:step|command) (\d+)(?:, command (\d+))?`)
	for _, message := range messages {
		found := finding{Message: Sentence(message)}
		if match := byLine.FindStringSubmatch(message); match != nil {
			found.Line, _ = strconv.Atoi(match[1])
			found.Column, _ = strconv.Atoi(match[2])
			found.Column = max(found.Column, 1)
		} else if match := byNumber.FindStringSubmatch(message); match != nil {
			item, _ := strconv.Atoi(match[1])
			command, _ := strconv.Atoi(match[2])
			before := text[:offsetOf(text, item, command)]
			found.Line = bytes.Count(before, []byte("\n")) + 1
			found.Column = utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
		}
		all = append(all, found)
	}
	return all
}

// offsetOf finds an item of a JSON list, and a command of that item unless command is 0. Both count from 1.
func offsetOf(text []byte, item, command int) int {
	at, raw := member(text, func(i int, _ string) bool { return i == item })
	if command == 0 {
		return at
	}
	list, raw := member(raw, func(_ int, key string) bool { return strings.EqualFold(key, "commands") })
	inList, _ := member(raw, func(i int, _ string) bool { return i == command })
	return at + list + inList
}

// member gives the first value in a list or an object that is wanted, with its offset.
func member(text []byte, isWanted func(i int, key string) bool) (int, json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	opening, err := decoder.Token()
	for i := 1; err == nil && decoder.More(); i++ {
		var key string
		if opening == json.Delim('{') {
			token, _ := decoder.Token()
			key, _ = token.(string)
		}
		var raw json.RawMessage
		if err = decoder.Decode(&raw); err == nil && isWanted(i, key) {
			return int(decoder.InputOffset()) - len(raw), raw
		}
	}
	return 0, nil
}

// jsonWidth is how long a line of JSON may get before its object or list is broken up.
const jsonWidth = 88

// JSON lays a value out for an Editor or a Diff: indented, but with what is short on one line.
func JSON(value any) string {
	compact, err := plainjson.Marshal(value)
	if err != nil {
		return err.Error()
	}
	return layOut(compact, "", 0)
}

// layOut takes compact JSON, and the length of the key that stands before it.
func layOut(raw []byte, indent string, key int) string {
	if raw[0] != '{' && raw[0] != '[' || len(raw) == 2 {
		return string(raw)
	}
	var members []string
	decoder := json.NewDecoder(bytes.NewReader(raw))
	for _, err := decoder.Token(); err == nil && decoder.More(); {
		var name string
		if raw[0] == '{' {
			from := decoder.InputOffset()
			_, _ = decoder.Token()
			name = strings.TrimPrefix(string(raw[from:decoder.InputOffset()]), ",") + ": "
		}
		var value json.RawMessage
		if err = decoder.Decode(&value); err == nil {
			members = append(members, name+layOut(value, indent+"  ", len(name)))
		}
	}
	opening, closing := string(raw[:1]), string(raw[len(raw)-1:])
	line := opening + strings.Join(members, ", ") + closing
	if indent != "" && len(indent)+key+len(line) <= jsonWidth && !strings.Contains(line, "\n") {
		return line
	}
	return opening + "\n" + indent + "  " + strings.Join(members, ",\n"+indent+"  ") + "\n" + indent + closing
}
