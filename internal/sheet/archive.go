package sheet

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"rote/internal/fault"
)

const (
	// A part above freeBytes may be at most maxRatio times its packed size. Real sheets stay under 50.
	maxRatio, freeBytes = 200, 16 << 20
	// maxIndexBytes bounds a part that is held in memory: the list of sheets, or the styles.
	maxIndexBytes = 64 << 20
	maxDepth      = 64
)

// archive holds the parts of a zip file by their names in lower case.
type archive map[string]*zip.File

func openArchive(s *spool) (archive, error) {
	zipped, err := zip.NewReader(s.file, s.size)
	if err != nil {
		return nil, damaged(err)
	}
	parts := archive{}
	for _, part := range zipped.File {
		parts[partName(part.Name)] = part
	}
	return parts, nil
}

func partName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func damaged(cause any) error {
	return invalid("the workbook is damaged or cut short (%v); open it in a spreadsheet and save it again", cause)
}

// element is a step of a walk through XML.
type element struct {
	name, parent string
	attrs        []xml.Attr
	// end is set at the closing tag, and text then holds what stood before it since the last tag.
	end  bool
	text []byte
}

func (e *element) attr(name string) string {
	for _, a := range e.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (e *element) flag(name string) bool {
	value := e.attr(name)
	return value == "1" || value == "true"
}

// walk streams a part of at most limit bytes. archive/zip refuses a part that is longer than it says.
func (a archive) walk(name string, limit uint64, visit func(*element) error) error {
	part := a[partName(name)]
	switch {
	case part == nil:
		return damaged("it lacks " + name)
	case part.UncompressedSize64 > limit:
		return fault.New(fault.LimitExceeded, "%s unpacks to more than %d MiB; split the workbook, or save the sheet as CSV", name, limit>>20)
	case part.UncompressedSize64 > freeBytes && part.UncompressedSize64/maxRatio > part.CompressedSize64:
		return fault.New(fault.LimitExceeded, "%s unpacks to more than %d times its size, as a zip bomb does; save the sheet as CSV", name, maxRatio)
	}
	source, err := part.Open()
	if err != nil {
		return damaged(err)
	}
	defer source.Close()
	// encoding/xml holds a whole token in memory.
	budget := &io.LimitedReader{R: source}
	decoder := xml.NewDecoder(budget)
	open := []string{""}
	var e element
	for {
		budget.N = MaxRowBytes
		token, err := decoder.RawToken()
		switch {
		case budget.N == 0 || len(e.text) > MaxRowBytes:
			return fault.New(fault.LimitExceeded, "%s holds a text longer than %d MiB", name, MaxRowBytes>>20)
		case errors.Is(err, io.EOF) && len(open) == 1:
			return nil
		case err != nil:
			return damaged(name + ": " + err.Error())
		}
		switch token := token.(type) {
		case xml.CharData:
			e.text = append(e.text, token...)
			continue
		case xml.StartElement:
			e = element{name: token.Name.Local, parent: open[len(open)-1], attrs: token.Attr, text: e.text[:0]}
			if open = append(open, e.name); len(open) > maxDepth {
				return fault.New(fault.LimitExceeded, "%s is nested more than %d deep", name, maxDepth)
			}
		case xml.EndElement:
			if open[len(open)-1] != token.Name.Local {
				return damaged(name + ": its tags do not pair up")
			}
			open = open[:len(open)-1]
			e = element{name: token.Name.Local, parent: open[len(open)-1], end: true, text: e.text}
		default:
			continue
		}
		if err := visit(&e); err != nil {
			return err
		}
		e.text = e.text[:0]
	}
}

// starts shows visit each opening tag of a small part.
func (a archive) starts(name string, visit func(*element)) error {
	return a.walk(name, maxIndexBytes, func(e *element) error {
		if !e.end {
			visit(e)
		}
		return nil
	})
}
