package macro

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
)

// ParseYesNo reads the value of a check step, in the words that spreadsheets use. Blank is an error.
func ParseYesNo(value string) (bool, error) {
	switch strings.ToLower(strings.TrimSpace(value)) {
	case "yes", "y", "true", "1", "on", "x":
		return true, nil
	case "no", "n", "false", "0", "off":
		return false, nil
	default:
		return false, invalid("%s is neither yes nor no; write yes, true, on, 1, y or x, or else no, false, off, 0 or n", quote(value))
	}
}

// Exports often write 3 as 3.0 or 3.00. Three zeros could be a group of thousands, so they are not read.
var countForm = lazy.Regexp(`^([0-9]+)(\.00?)?$`)

// ParseCount reads a whole number that is not negative: milliseconds, turns or elements.
func ParseCount(value string) (int, error) {
	match := countForm().FindStringSubmatch(strings.TrimSpace(value))
	if match == nil {
		return 0, invalid("%s is not a whole number from 0 up; write digits only, with no unit", quote(value))
	}
	count, err := strconv.ParseInt(match[1], 10, 32)
	if err != nil {
		return 0, tooMuch("the number %s is too large", cut(match[1]))
	}
	return int(count), nil
}

// Size is that of a viewport, in CSS pixels.
type Size struct{ Width, Height int }

var sizeForm = lazy.Regexp(`^\s*([0-9]{1,9})\s*[xX×]\s*([0-9]{1,9})\s*$`)

// ParseSize reads the value of a viewport step.
func ParseSize(value string) (Size, error) {
	var size Size
	if match := sizeForm().FindStringSubmatch(value); match != nil {
		size.Width, _ = strconv.Atoi(match[1])
		size.Height, _ = strconv.Atoi(match[2])
	}
	switch {
	case min(size.Width, size.Height) == 0:
		return Size{}, invalid("%s is not a width and a height in pixels, such as 390x844", quote(value))
	case max(size.Width, size.Height) > MaxViewportSide:
		return Size{}, tooMuch("a side of %s is over the limit of %d pixels", quote(value), MaxViewportSide)
	}
	return size, nil
}

func checkBy[T any](parse func(string) (T, error)) func(string) error {
	return func(value string) error {
		_, err := parse(value)
		return err
	}
}

func checkCount(most int, unit string) func(string) error {
	return func(value string) error {
		count, err := ParseCount(value)
		if count > most {
			return tooMuch("%d %s are over the limit of %d", count, unit, most)
		}
		return err
	}
}

func checkScroll(value string) error {
	if _, err := strconv.Atoi(value); err != nil && value != "top" && value != "bottom" {
		return invalid("%s is not top, bottom or a whole number of pixels", quote(value))
	}
	return nil
}

func checkWebURL(value string) error {
	parsed, err := url.Parse(strings.TrimSpace(value))
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return invalid("%s is not a URL that begins with http:// or https://", quote(value))
	}
	return nil
}

func checkCallee(value string) error {
	if strings.Contains(value, "{{") {
		return invalid("a variable cannot choose the macro to call; put each call inside an if")
	}
	return nil
}

// checkName judges the name of a variable that is to be written.
func checkName(name string) error {
	switch {
	case blank(name):
		return invalid("a variable needs a name")
	case len(name) > MaxNameBytes:
		return tooMuch("the name %s is longer than %d bytes", quote(name), MaxNameBytes)
	case strings.Contains(name, "{{"), strings.Contains(name, "}}"):
		return invalid("%s names a variable, so write it without braces", quote(name))
	case builtins[strings.TrimSpace(name)] != nil:
		return invalid("%s is built in; choose another name", quote(name))
	default:
		return nil
	}
}

func checkPointer(options Options) error {
	if buttons := []string{"left", "middle", "right", "back", "forward"}; options.Button != "" && !slices.Contains(buttons, options.Button) {
		return invalid("options.button cannot be %s%s", quote(options.Button), suggest(options.Button, buttons))
	}
	_, err := ParseModifiers(options.Modifiers)
	return err
}
