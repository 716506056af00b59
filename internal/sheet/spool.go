package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"rote/internal/fault"
)

// spool is a private copy of a data file, as UTF-8. It can be read many times, and no edit reaches it.
type spool struct {
	file *os.File
	size int64
	// named is set on systems that cannot remove a file while it is open.
	named bool
}

const saveAsCSV = `save it as "CSV UTF-8"`

var otherFormats = []struct {
	name  string
	start *regexp.Regexp
}{
	{"an Excel workbook or another zip file", regexp.MustCompile(`^PK(\x03\x04|\x05\x06)`)},
	{"an old Excel workbook", regexp.MustCompile(`^.{2,4}\x11.{1,3}\x1a`)},
	{"a PDF", regexp.MustCompile(`^%PDF-`)},
	{"JSON", regexp.MustCompile(`^\s*(\{\s*["}]|\[\s*([\[{"]|\]\s*$))`)},
	{"Markdown", regexp.MustCompile("^\\s*```")},
	{"HTML or XML", regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table)`)},
}

func newSpool(source io.Reader) (*spool, error) {
	const headBytes = 64 << 10
	text := bufio.NewReaderSize(transform.NewReader(source, unicode.BOMOverride(transform.Nop)), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, fault.New(fault.InvalidArgument, "it cannot be read: %v", err)
	}
	for _, format := range otherFormats {
		if format.start.Match(head) {
			return nil, fault.New(fault.InvalidArgument, "it is %s, and this version reads only CSV and TSV; save as CSV", format.name)
		}
	}
	var lines io.Reader = text
	if endsLinesWithCR(head) {
		lines = &crReader{source: text}
	}
	file, err := os.CreateTemp("", "rote-rows-*")
	if err != nil {
		return nil, fmt.Errorf("make a working copy: %w", err)
	}
	s := &spool{file: file, named: os.Remove(file.Name()) != nil}
	if s.size, err = io.Copy(file, io.LimitReader(lines, MaxFileBytes+1)); err != nil {
		return nil, errors.Join(fmt.Errorf("make a working copy: %w", err), s.close())
	}
	if s.size > MaxFileBytes {
		return nil, errors.Join(errFileTooLarge, s.close())
	}
	return s, nil
}

var errFileTooLarge = fault.New(fault.LimitExceeded, "it is larger than %d GiB; split it", MaxFileBytes>>30)

func (s *spool) close() error {
	err := s.file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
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
