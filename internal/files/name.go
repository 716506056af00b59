package files

import (
	"path"
	"strings"
	"unicode"

	"rote/internal/lazy"
)

// maxNameBytes leaves room for a number below the 255 bytes that file systems allow.
const maxNameBytes = 200

// Windows opens a device for these names, whatever extension follows.
var deviceName = lazy.Regexp(`(?i)^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)`)

// SafeName turns any text into one harmless file name for Linux, macOS and Windows. Ordinary names stay as they are.
func SafeName(name string) string {
	name = strings.Map(func(r rune) rune {
		// A change of writing direction can disguise the extension.
		if strings.ContainsRune(`/\:*?"<>|`, r) || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			return '_'
		}
		return r
	}, strings.ToValidUTF8(name, "_"))
	// A leading dot hides a file and a leading dash reads as a flag; Windows drops dots and spaces at the end.
	name = strings.TrimLeftFunc(name, func(r rune) bool { return r == '-' || dotOrSpace(r) })
	name = shorten(strings.TrimRightFunc(name, dotOrSpace))
	switch {
	case name == "":
		return "file"
	case deviceName().MatchString(name):
		return shorten("_" + name)
	default:
		return name
	}
}

func dotOrSpace(r rune) bool { return r == '.' || unicode.IsSpace(r) }

func shorten(name string) string {
	if len(name) <= maxNameBytes {
		return name
	}
	stem, extension := splitExtension(name)
	stem = strings.ToValidUTF8(stem[:maxNameBytes-len(extension)], "")
	return strings.TrimRightFunc(stem, dotOrSpace) + extension
}

func splitExtension(name string) (stem, extension string) {
	const longest = 16
	if extension = path.Ext(name); len(extension) > longest {
		extension = ""
	}
	if strings.HasSuffix(name, ".tar"+extension) {
		extension = ".tar" + extension
	}
	return strings.TrimSuffix(name, extension), extension
}
