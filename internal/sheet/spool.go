package sheet

import (
	"bufio"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"

	"rote/internal/fault"
)

// spool is a private temporary file. It can be read many times, and no edit reaches it.
type spool struct {
	file   *os.File
	buffer *bufio.Writer
	size   int64
	// named is set on systems that cannot remove a file while it is open.
	named bool
}

var (
	errFileTooLarge = fault.New(fault.LimitExceeded, "it holds more than %d GiB; split it", MaxFileBytes>>30)
	errTooManyRows  = fault.New(fault.LimitExceeded, "it has more than %d rows; split it", MaxRows)
)

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "rote-rows-*")
	if err != nil {
		return nil, fmt.Errorf("make a working copy: %w", err)
	}
	return &spool{file: file, buffer: bufio.NewWriterSize(file, 32<<10), named: os.Remove(file.Name()) != nil}, nil
}

func spoolOf(source io.Reader) (*spool, error) {
	s, err := newSpool()
	if err != nil {
		return nil, err
	}
	if _, err = io.Copy(s, source); err == nil {
		err = s.flush()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("make a working copy: %w", err), s.close())
	}
	return s, nil
}

func (s *spool) Write(p []byte) (int, error) {
	if s.size += int64(len(p)); s.size > MaxFileBytes {
		return 0, errFileTooLarge
	}
	return s.buffer.Write(p)
}

func (s *spool) flush() error { return s.buffer.Flush() }

func (s *spool) reader() *io.SectionReader { return io.NewSectionReader(s.file, 0, s.size) }

func (s *spool) close() error {
	err := s.file.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}

// parsed is a record of a format that is slow to parse, and so is parsed once and kept in a spool.
type parsed struct {
	Cells  []string
	Line   int
	Hidden bool
	// Typed is set if a cell holds something other than a formula.
	Typed bool
	Flaws map[int]string
}

// keep spools the records that parse gives.
func keep(parse func(emit func(parsed) error) error) (*spool, error) {
	s, err := newSpool()
	if err != nil {
		return nil, err
	}
	encoder := gob.NewEncoder(s)
	if err = parse(func(p parsed) error { return encoder.Encode(p) }); err == nil {
		err = s.flush()
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// kept reads what keep spooled, and then gives io.EOF.
func (s *spool) kept() func() (parsed, error) {
	decoder := gob.NewDecoder(s.reader())
	return func() (p parsed, err error) {
		err = decoder.Decode(&p)
		return p, err
	}
}
