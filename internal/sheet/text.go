package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rote/internal/fault"
	"rote/internal/lazy"
)

// text is a copy of a text file, as UTF-8.
type text struct {
	*spool
	head []byte
	// encoding is the name that the user gave for anything but UTF-8.
	encoding string
}

var otherFormats = []struct {
	name  string
	start func() *regexp.Regexp
}{
	{"a PDF", lazy.Regexp(`^%PDF-`)},
	{"Markdown", lazy.Regexp("^\\s*```")},
	{"HTML or XML", lazy.Regexp(`(?i)^\s*<(\?xml|!doctype|html|table)`)},
}

func newText(source io.Reader, encodingName string) (*text, error) {
	t := &text{}
	var decoder transform.Transformer = transform.Nop
	if encodingName != "" {
		encoding, err := htmlindex.Get(encodingName)
		if err != nil {
			return nil, invalid("--encoding %.40q is not known; give a name such as utf-8, windows-1252, macintosh, shift_jis or utf-16le", encodingName)
		}
		if encoding != unicode.UTF8 {
			decoder, t.encoding = encoding.NewDecoder(), encodingName
		}
	}
	const headBytes = 64 << 10
	decoded := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(decoder)), headBytes)
	head, err := decoded.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, invalid("it cannot be read: %v", err)
	}
	for _, format := range otherFormats {
		if format.start().Match(head) {
			return nil, unsupported(format.name)
		}
	}
	var lines io.Reader = decoded
	if endsLinesWithCR(head) {
		lines = &crReader{source: decoded}
	}
	t.head = bytes.ReplaceAll(head[:min(len(head), 1024)], []byte("\r"), []byte("\n"))
	t.spool, err = spoolOf(lines)
	return t, err
}

// checkText refuses a cell, which begins on line, that is too long or was not decoded.
func (s *text) checkText(cell string, line int) error {
	if len(cell) > MaxCellBytes {
		return fault.New(fault.LimitExceeded, "line %d: a cell is longer than %d MiB", line, MaxCellBytes>>20)
	}
	return s.checkDecoded(cell, line)
}

func (s *text) checkDecoded(lines string, line int) error {
	const saveAsCSV = `save it as "CSV UTF-8"`
	for part := range strings.SplitSeq(lines, "\n") {
		switch {
		case strings.ContainsRune(part, 0):
			return badLine(line, "it holds a NUL byte, so the file is damaged or not UTF-8; give --encoding utf-16le if it is UTF-16, or %s", saveAsCSV)
		case !utf8.ValidString(part):
			return badLine(line, "the text is not UTF-8; name its encoding, such as --encoding windows-1252 for Excel in Western Europe and the Americas, or %s", saveAsCSV)
		case s.encoding != "" && strings.ContainsRune(part, utf8.RuneError):
			return badLine(line, "the text is not %s; give another --encoding, or %s", s.encoding, saveAsCSV)
		}
		line++
	}
	return nil
}

// endsLinesWithCR reports whether the first line ends in a bare CR, as in Excel's "CSV (Macintosh)".
func endsLinesWithCR(head []byte) bool {
	quoted := false
	for i, c := range head {
		if c == '"' {
			quoted = !quoted
		}
		if !quoted && (c == '\r' || c == '\n') {
			return c == '\r' && !bytes.HasPrefix(head[i+1:], []byte("\n"))
		}
	}
	return false
}

// crReader turns CR and CRLF into LF, since encoding/csv does not end a line at a bare CR.
type crReader struct {
	source  io.Reader
	afterCR bool
}

func (r *crReader) Read(p []byte) (int, error) {
	read, err := r.source.Read(p)
	kept := p[:0]
	for _, c := range p[:read] {
		switch {
		case c == '\r':
			kept = append(kept, '\n')
		case c != '\n' || !r.afterCR:
			kept = append(kept, c)
		}
		r.afterCR = c == '\r'
	}
	return len(kept), err
}
