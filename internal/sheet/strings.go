package sheet

import (
	"encoding/binary"
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"

	"rote/internal/fault"
	"rote/internal/lazy"
)

// sharedStrings holds a workbook's texts on disk, since they grow with its rows.
type sharedStrings struct {
	// index holds where each text begins and ends in texts, as two uint32.
	texts, index *spool
}

var errCellTooLong = fault.New(fault.LimitExceeded, "a cell is longer than %d MiB", MaxCellBytes>>20)

func (s *sharedStrings) read(a archive, part string) (err error) {
	if s.texts != nil {
		return damaged("it has two tables of texts")
	}
	if s.texts, err = newSpool(); err != nil {
		return err
	}
	if s.index, err = newSpool(); err != nil {
		return err
	}
	var item []byte
	err = a.walk(part, MaxFileBytes, func(e *element) error {
		switch {
		case e.isText():
			if item = append(item, e.text...); len(item) > MaxCellBytes {
				return errCellTooLong
			}
		case e.end && e.name == "si":
			span := binary.LittleEndian.AppendUint32(nil, uint32(s.texts.size))
			_, textErr := s.texts.Write(item)
			_, indexErr := s.index.Write(binary.LittleEndian.AppendUint32(span, uint32(s.texts.size)))
			item = item[:0]
			return errors.Join(textErr, indexErr)
		}
		return nil
	})
	return errors.Join(err, s.texts.flush(), s.index.flush())
}

// isText is false for the reading aids that Japanese Excel stores beside a text.
func (e *element) isText() bool { return e.end && e.name == "t" && e.parent != "rPh" }

func (s *sharedStrings) get(number string) (string, error) {
	var span [8]byte
	i, err := strconv.ParseUint(strings.TrimSpace(number), 10, 32)
	if err != nil || s.index == nil || int64(i) >= s.index.size/8 {
		return "", damaged("a cell refers to a text that is not there")
	}
	if _, err := s.index.file.ReadAt(span[:], int64(i)*8); err != nil {
		return "", err
	}
	start, end := binary.LittleEndian.Uint32(span[:]), binary.LittleEndian.Uint32(span[4:])
	item := make([]byte, end-start)
	_, err = s.texts.file.ReadAt(item, int64(start))
	return string(item), err
}

func (s *sharedStrings) close() {
	for _, spool := range []*spool{s.texts, s.index} {
		if spool != nil {
			_ = spool.close()
		}
	}
}

var escapes = lazy.Regexp(`(_x[0-9A-Fa-f]{4}_)+`)

// unescape reads the _x000D_ by which a workbook spells what XML cannot hold. Line breaks become \n, as in CSV.
func unescape(cell string) string {
	if strings.Contains(cell, "_x") {
		cell = escapes().ReplaceAllStringFunc(cell, func(run string) string {
			var units []uint16
			for ; run != ""; run = run[7:] {
				unit, _ := strconv.ParseUint(run[2:6], 16, 16)
				units = append(units, uint16(unit))
			}
			return string(utf16.Decode(units))
		})
	}
	return strings.ReplaceAll(cell, "\r\n", "\n")
}
