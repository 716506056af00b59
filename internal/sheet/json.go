package sheet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"rote/internal/fault"
	"rote/internal/lazy"
)

var jsonStart = lazy.Regexp(`^\s*(\{\s*["}]|\[\s*([\[{"]|\]\s*$))`)

// objects reads a JSON list of objects, or one object after another, as in JSON Lines.
type objects struct {
	*text
	decoder *json.Decoder
	budget  *io.LimitedReader
	// keys are the columns in the order in which they first appear.
	keys           []string
	places, byFold map[string]int
	// lines trails the decoder, to turn its offsets into lines.
	lines         *bufio.Reader
	counted       int64
	line, emitted int
}

func (s *text) objects(o Options) (*table, error) {
	budget := &io.LimitedReader{R: s.reader(), N: MaxRowBytes}
	j := &objects{
		text: s, decoder: json.NewDecoder(budget), budget: budget,
		places: map[string]int{}, byFold: map[string]int{}, lines: bufio.NewReader(s.reader()), line: 1,
	}
	rows, err := keep(func(emit func(parsed) error) error { return j.parse(o.Sheet, emit) })
	if err != nil {
		return nil, err
	}
	return &table{spool: rows, unit: "line", keyed: true, start: func() reader {
		next, begun := rows.kept(), false
		return func() (record, error) {
			if !begun {
				begun = true
				return record{cells: j.keys, line: 1}, nil
			}
			p, err := next()
			return record{cells: p.Cells, line: p.Line}, err
		}
	}}, nil
}

func (j *objects) parse(key string, emit func(parsed) error) (err error) {
	switch start := bytes.TrimSpace(j.head); {
	case bytes.HasPrefix(start, []byte("[")):
		err = j.list(emit)
	case bytes.HasPrefix(start, []byte("{")) && key != "":
		err = j.listUnder(key, emit)
	default:
		err = j.each(true, emit)
	}
	if err != nil {
		return err
	}
	if _, err := j.decoder.Token(); !errors.Is(err, io.EOF) {
		return badLine(j.lineAt(j.decoder.InputOffset()), "text follows the end of the JSON; give one list of objects, or one object on each line")
	}
	if len(j.keys) == 0 {
		return invalid("it is empty; it must hold a list of objects, or one object on each line")
	}
	return nil
}

func (j *objects) list(emit func(parsed) error) error {
	if open, err := j.decoder.Token(); err != nil || open != json.Delim('[') {
		return badLine(j.lineAt(j.decoder.InputOffset()), "a list of objects must begin here")
	}
	if err := j.each(false, emit); err != nil {
		return err
	}
	_, err := j.decoder.Token()
	return j.broken(err)
}

// listUnder reads the rows of an answer such as {"count": 2, "items": [...]}.
func (j *objects) listUnder(key string, emit func(parsed) error) error {
	var keys []string
	_, err := j.decoder.Token()
	for err == nil && j.decoder.More() {
		var token json.Token
		if token, err = j.decoder.Token(); err != nil {
			break
		}
		name, _ := token.(string)
		if keys = append(keys, name); name != key {
			err = j.decoder.Decode(new(json.RawMessage))
		} else if err := j.list(emit); err != nil {
			return err
		}
	}
	if err == nil {
		_, err = j.decoder.Token()
	}
	if err == nil && !slices.Contains(keys, key) {
		return invalid("--sheet is %.60q, but the keys of the JSON object are %s", key, quoteAll(keys))
	}
	return j.broken(err)
}

// each reads objects up to the end of their list, or of the file if they stand bare.
func (j *objects) each(bare bool, emit func(parsed) error) error {
	for j.budget.N = MaxRowBytes; j.decoder.More(); j.budget.N = MaxRowBytes {
		var raw json.RawMessage
		if err := j.decoder.Decode(&raw); err != nil {
			return j.broken(err)
		}
		line := j.lineAt(j.decoder.InputOffset() - int64(len(raw)))
		cells, list, err := j.cells(raw, line)
		switch {
		case err != nil:
			return err
		case bare && list != "" && j.emitted == 0 && !j.decoder.More():
			return invalid("it is one object, with a list of objects under %.60q; give --sheet %.60q if those are the rows, or put the object in [ ] if it is the only row", list, list)
		case record{cells: cells}.extent() == 0:
			continue
		}
		if j.emitted++; j.emitted > MaxRows {
			return errTooManyRows
		}
		if err := emit(parsed{Cells: cells, Line: line}); err != nil {
			return err
		}
	}
	if j.budget.N == 0 {
		return j.broken(io.ErrUnexpectedEOF)
	}
	return nil
}

// cells puts an object's values in their columns. list is a key that holds a list of objects, if there is one.
func (j *objects) cells(raw json.RawMessage, line int) (cells []string, list string, err error) {
	if err := j.checkDecoded(string(raw), line); err != nil {
		return nil, "", err
	}
	if raw[0] != '{' {
		return nil, "", badLine(line, `a row must be an object, such as {"name": "Ada"}, but this is %.40s`, raw)
	}
	fields := json.NewDecoder(bytes.NewReader(raw))
	seen, known := map[int]bool{}, len(j.keys)
	for _, err = fields.Token(); err == nil && fields.More(); {
		var value json.RawMessage
		token, _ := fields.Token()
		key, _ := token.(string)
		if err = fields.Decode(&value); err != nil {
			break
		}
		place, ok := j.places[key]
		if !ok {
			place, j.places[key], j.keys = len(j.keys), len(j.keys), append(j.keys, key)
		}
		cell := cellOf(value)
		switch {
		case seen[place]:
			return nil, "", badLine(line, "the object has the key %.60q twice; remove one", key)
		case place >= MaxColumns:
			return nil, "", fault.New(fault.LimitExceeded, "line %d: there are more than %d columns", line, MaxColumns)
		case len(cell) > MaxCellBytes && !bytes.HasPrefix(value, []byte("[")):
			return nil, "", fault.New(fault.LimitExceeded, "line %d: a cell is longer than %d MiB", line, MaxCellBytes>>20)
		case len(cell) > MaxCellBytes:
			return nil, "", fault.New(fault.LimitExceeded, "line %d: the list under %.60q is longer than the %d MiB of a cell; if it holds the rows, give --sheet %.60q", line, key, MaxCellBytes>>20, key)
		case value[0] == '[' && cell[1] == '{':
			list = key
		}
		cells = append(cells, make([]string, max(0, place+1-len(cells)))...)
		cells[place], seen[place] = cell, true
	}
	// A key that changes its spelling halfway would leave each of two columns half empty.
	for place := known; place < len(j.keys); place++ {
		key := j.keys[place]
		if other, ok := j.byFold[fold(key)]; ok && !seen[other] {
			return nil, "", badLine(line, "the key %.60q is spelled %.60q in an earlier row; spell them alike", key, j.keys[other])
		}
		j.byFold[fold(key)] = place
	}
	return cells, list, j.broken(err)
}

// cellOf gives a string's text, nothing for null, and anything else as it is written.
func cellOf(value json.RawMessage) (cell string) {
	// The decoder has checked the value, so neither call can fail.
	if value[0] == '"' || value[0] == 'n' {
		_ = json.Unmarshal(value, &cell)
		return cell
	}
	var compact bytes.Buffer
	_ = json.Compact(&compact, value)
	return compact.String()
}

// lineAt must be asked for offsets in rising order.
func (j *objects) lineAt(offset int64) int {
	for ; j.counted < offset; j.counted++ {
		if c, _ := j.lines.ReadByte(); c == '\n' {
			j.line++
		}
	}
	return j.line
}

// broken names the line on which the value begins that could not be read.
func (j *objects) broken(err error) error {
	if err == nil {
		return nil
	}
	rest, _ := io.ReadAll(io.LimitReader(j.decoder.Buffered(), 1024))
	line := j.lineAt(j.decoder.InputOffset() + int64(len(rest)-len(bytes.TrimLeft(rest, ", \t\r\n"))))
	switch {
	case j.budget.N == 0:
		return fault.New(fault.LimitExceeded, "line %d: the row is longer than %d MiB; if one object holds all rows, name their key with --sheet", line, MaxRowBytes>>20)
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return badLine(line, "the JSON breaks off before its end")
	}
	return badLine(line, "the JSON that begins here is not valid: %v", err)
}
