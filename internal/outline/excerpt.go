package outline

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"rote/internal/fault"
	"rote/internal/snip"
)

// Limits bound an excerpt. Bytes bounds what Render makes of it, and must leave room for a bare line: 100 will do.
type Limits struct {
	Elements, TextChars, Bytes int
}

// Excerpt is as much of an outline as fits some limits.
type Excerpt struct {
	Lines []Line
	// MoreElements follow the excerpt, and MoreText characters were left out of it or follow it.
	MoreElements, MoreText int
	// Cursor leads to the rest: first to the other elements, then to the text that was left out.
	Cursor string
}

// A cursor is "e12" or "e12.300" to go on from that element, or "t300" for the text alone. 300 is where in the
// page's text the first gap began.
var cursorForm = regexp.MustCompile(`^(?:(e\d{1,12})(?:\.(\d{1,12}))?|t(\d{1,12}))$`)

// Take gives the excerpt that begins at a cursor, or at the top. Elements come before text, and headings and
// messages before other text, so that no amount of prose hides a form.
func Take(lines []Line, cursor string, limits Limits) (Excerpt, error) {
	lines = withShortPlaces(lines, limits.Bytes/4)
	parts := cursorForm.FindStringSubmatch(cursor)
	if cursor == "" {
		return take(lines, 0, -1, limits), nil
	} else if parts == nil {
		return Excerpt{}, fault.New(fault.InvalidArgument, "%.40q is not a cursor that a snapshot gave", cursor)
	}
	gap, err := strconv.Atoi(parts[2] + parts[3])
	if err != nil {
		gap = -1
	}
	if parts[1] == "" {
		return takeText(lines, gap, limits), nil
	}
	from := slices.IndexFunc(lines, func(line Line) bool { return line.Ref == parts[1] })
	if from < 0 {
		return Excerpt{}, fault.New(fault.StaleRef, "the page has changed at the cursor %s; take a snapshot from the top", cursor)
	}
	return take(lines, from, gap, limits), nil
}

// withShortPlaces leaves out the names of places that are nested so deep that no line would fit under them.
func withShortPlaces(lines []Line, bytes int) []Line {
	isLong := func(line Line) bool { return len(line.In) > bytes }
	if !slices.ContainsFunc(lines, isLong) {
		return lines
	}
	lines = slices.Clone(lines)
	for at, line := range lines {
		if isLong(line) {
			lines[at].In = "frame or dialog"
		}
	}
	return lines
}

// squeezed cuts an element's texts and options until its line fits.
func squeezed(line Line, bytes int) Line {
	line.OptionCount = max(line.OptionCount, len(line.Options))
	for most := bytes; most > 0 && cost(line, "") > bytes; most /= 2 {
		line.Options = slices.Clone(line.Options[:min(len(line.Options), most/16)])
		for at, option := range line.Options {
			line.Options[at] = snip.To(option, most)
		}
		line.Name, line.Near, line.Value, line.Context = snip.To(line.Name, most), snip.To(line.Near, most), snip.To(line.Value, most), snip.To(line.Context, most)
	}
	if cost(line, "") > bytes {
		return Line{Mark: line.Mark, Ref: line.Ref, Role: line.Role, In: line.In}
	}
	return line
}

// cost is the bytes that Render needs for a line, after another.
func cost(line Line, previous string) int {
	size := len(line.appendTo(make([]byte, 0, 256))) + 2
	if line.In != previous {
		size += len(line.In) + 2
	}
	return size
}

func take(lines []Line, from, gap int, limits Limits) (e Excerpt) {
	textBytes := 0
	for _, line := range lines[from:] {
		textBytes += len(line.Text)
	}
	bytesLeft := limits.Bytes
	reserved := min(textBytes, limits.TextChars, limits.Bytes/3)
	shown, count, end, place := make([]*Line, len(lines)), 0, len(lines), ""
	for at := from; at < len(lines); at++ {
		if lines[at].Ref == "" {
			// After text of another place, the next element's place is named again.
			if lines[at].In != place {
				place = ""
			}
			continue
		}
		if end == len(lines) {
			line := &lines[at]
			if count == 0 {
				// The first is always shown, or the cursor would never pass it.
				line = new(squeezed(*line, bytesLeft))
			}
			if size := cost(*line, place); count < limits.Elements && (count == 0 || size <= bytesLeft-reserved) {
				shown[at], count, bytesLeft, place = line, count+1, bytesLeft-size, line.In
				continue
			}
			end = at
		}
		e.MoreElements++
	}
	// With no elements asked for, the text of the whole page is.
	textEnd := end
	if limits.Elements == 0 {
		textEnd = len(lines)
	}
	charsLeft := limits.TextChars
	for _, notable := range []bool{true, false} {
		for at := from; at < textEnd; at++ {
			line := lines[at]
			if line.Ref != "" || line.Text == "" || (line.Role != "") != notable || isSaidByContext(line, shown[at+1:]) {
				continue
			}
			most := charsLeft
			if notable {
				most = min(most, 200, charsLeft-limits.TextChars/2)
			}
			if line.Text = fit(line, most, bytesLeft); line.Text == "" {
				break
			}
			shown[at], charsLeft, bytesLeft = new(line), charsLeft-utf8.RuneCountInString(line.Text), bytesLeft-cost(line, "")
		}
	}
	offset, earlierGap := 0, gap
	e.Lines = slices.Grow(e.Lines, count)
	for at, line := range lines {
		length, kept := utf8.RuneCountInString(line.Text), 0
		if shown[at] != nil {
			e.Lines = append(e.Lines, *shown[at])
			if kept = length; shown[at].Text != line.Text {
				kept = utf8.RuneCountInString(shown[at].Text) - 1
			}
		}
		if at >= from && kept < length && !isSaidByContext(line, shown[at+1:]) {
			if e.MoreText += length - kept; gap < 0 && at < textEnd {
				gap = offset + kept
			}
		}
		offset += length
	}
	switch {
	case e.MoreElements > 0 && limits.Elements > 0 && gap >= 0:
		e.Cursor = fmt.Sprintf("%s.%d", lines[end].Ref, gap)
	case e.MoreElements > 0 && limits.Elements > 0:
		e.Cursor = lines[end].Ref
	case gap >= 0 && limits.TextChars > 0:
		if e.Cursor = fmt.Sprintf("t%d", gap); earlierGap >= 0 {
			e.MoreText = max(offset-gap, 0)
		}
	}
	return e
}

// isSaidByContext reports whether a text is the context of the element that follows it, as a short row's is.
func isSaidByContext(text Line, after []*Line) bool {
	return len(after) > 0 && after[0] != nil && after[0].Context != "" && after[0].Context == strings.ReplaceAll(text.Text, " | ", " ")
}

// fit gives as much of a line's text as the limits allow, ending in "…" if that is not all.
func fit(line Line, chars, bytes int) string {
	text := []rune(line.Text)
	if len(text) <= chars && cost(line, "") <= bytes {
		return line.Text
	}
	for length := min(len(text), chars, bytes) - 1; length > 0; length = min(length-1, length*9/10) {
		if line.Text = string(text[:length]) + "…"; cost(line, "") <= bytes {
			return line.Text
		}
	}
	return ""
}

func takeText(lines []Line, from int, limits Limits) (e Excerpt) {
	offset, charsLeft, bytesLeft := 0, max(limits.TextChars, 2), limits.Bytes
	for _, line := range lines {
		text := []rune(line.Text)
		start := min(max(from-offset, 0), len(text))
		if offset += len(text); start == len(text) {
			continue
		}
		whole, kept := string(text[start:]), 0
		if line.Text = whole; e.Cursor == "" {
			if line.Text = fit(line, charsLeft, bytesLeft); line.Text != "" {
				kept = utf8.RuneCountInString(line.Text)
				e.Lines, charsLeft, bytesLeft = append(e.Lines, line), charsLeft-kept, bytesLeft-cost(line, "")
			}
			if line.Text != whole {
				kept = max(kept-1, 0)
				e.Cursor = fmt.Sprintf("t%d", offset-len(text)+start+kept)
			}
		}
		e.MoreText += len(text) - start - kept
	}
	return e
}

// Render gives one line of text for each line, under the dialog or frame that it stands in.
func Render(lines []Line) string {
	var text []byte
	place := ""
	for _, line := range lines {
		if line.In != "" {
			if line.In != place {
				text = append(text, line.In+":\n"...)
			}
			text = append(text, ' ')
		}
		place = line.In
		text = append(line.appendTo(text), '\n')
	}
	return string(text)
}
