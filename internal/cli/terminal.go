package cli

import (
	"io/fs"
	"os"
	"strings"
	"unicode"

	"github.com/rivo/uniseg"
	"golang.org/x/term"
)

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// isOfType takes 0 for a regular file.
func isOfType(file *os.File, kind fs.FileMode) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().Type() == kind
}

// columns gives a terminal's width as it is now.
func columns(terminal *os.File) int {
	if width, _, err := term.GetSize(int(terminal.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}

// printable keeps text from pages and files from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}

// wrapFor breaks long lines between words for a terminal, which would break them anywhere. Each line but the first
// is indented, and the first is taken to begin at that column.
func wrapFor(out *os.File, text string, indent int) string {
	if isTerminal(out) {
		text = wrap(text, max(columns(out)-1-indent, 20))
	}
	return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", indent))
}

func wrap(text string, width int) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		var wrapped strings.Builder
		used := 0
		for at, word := range strings.Split(line, " ") {
			size := uniseg.StringWidth(word)
			switch {
			case at == 0:
			case used+1+size > width:
				wrapped.WriteByte('\n')
				used = 0
			default:
				wrapped.WriteByte(' ')
				used++
			}
			wrapped.WriteString(word)
			used += size
		}
		lines[i] = wrapped.String()
	}
	return strings.Join(lines, "\n")
}
