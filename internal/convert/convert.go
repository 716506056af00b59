// Package convert turns the files of other automation tools into macros. It knows no browser and reads no files.
package convert

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
)

// Format names a kind of file.
type Format string

// The formats. Rote covers SmartMacros JSON too.
const (
	Rote     Format = "rote"
	Side     Format = "side"
	UIVision Format = "uivision"
	Recorder Format = "recorder"
	IMacros  Format = "imacros"
)

// Options adjust an import.
type Options struct {
	// BaseURL is what relative addresses resolve against, in place of the one in the file.
	BaseURL string `json:"baseUrl,omitempty"`
}

// Result is what a file has become.
type Result struct {
	Format Format `json:"format"`
	// Macros are valid, and each has a name of its own. One from UI.Vision may call a macro that is in another file.
	Macros []*macro.Macro `json:"macros"`
	Notes  []Note         `json:"notes"`
}

// Severity says what a note is about.
type Severity string

// The severities.
const (
	// NotCarried marks a command that has become a fail step.
	NotCarried Severity = "notCarried"
	// Password marks a command that holds what seems to be a password.
	Password Severity = "password"
	// Differs marks a command that runs, but not quite as it did.
	Differs Severity = "differs"
)

// Note tells the user of something to look at. It never holds text that a command types.
type Note struct {
	Macro string `json:"macro"`
	// Place is where the command stands in the file, as in "command 4" or "line 12".
	Place    string   `json:"place"`
	Command  string   `json:"command"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

// String gives the note as one line.
func (n Note) String() string {
	kind := map[Severity]string{NotCarried: "not carried over", Password: "recorded password", Differs: "differs"}[n.Severity]
	place := n.Place
	if n.Command != "" {
		place += " (" + n.Command + ")"
	}
	return fmt.Sprintf("%q, %s: %s: %s", n.Macro, place, kind, n.Message)
}

// reader declares a format.
type reader struct {
	format Format
	fits   func(*source) bool
	read   func(*source, *output) error
}

// readers are asked in this order.
func readers() []reader {
	return []reader{
		{Recorder, isRecording, readRecording},
		{IMacros, isIMacros, readIMacros},
		{Side, func(s *source) bool { return s.has("tests") && !s.has("steps") }, readSide},
		{UIVision, func(s *source) bool { return s.has("Commands") }, readVision},
		{Rote, func(s *source) bool { return s.has("steps") }, readOwn},
	}
}

// Import tells the format from the content. The file's name only names a macro that has no name of its own.
func Import(name string, content []byte, options Options) (Result, error) {
	if base, err := url.Parse(options.BaseURL); options.BaseURL != "" && (err != nil || !isWeb(base)) {
		return Result{}, invalid("the base URL %s must begin with http:// or https://", quote(options.BaseURL))
	}
	s, err := newSource(content)
	if err != nil {
		return Result{}, err
	}
	file := path.Base("/" + strings.ReplaceAll(name, `\`, "/"))
	s.name = cmp.Or(strings.Trim(strings.TrimSuffix(file, path.Ext(file)), "/ "), "Imported")
	for _, r := range readers() {
		if r.fits(s) {
			out := &output{Result: Result{Format: r.format, Notes: []Note{}}, options: options, names: map[string]bool{}, noted: map[Note]bool{}}
			if err := r.read(s, out); err != nil {
				return Result{}, err
			}
			return out.Result, nil
		}
	}
	return Result{}, invalid("the file is in no format that Rote reads: Selenium IDE .side, Chrome DevTools Recorder JSON, UI.Vision JSON, iMacros .iim, SmartMacros JSON or Rote's own")
}

// readOwn also takes the macros that an export has put beside their caller.
func readOwn(s *source, out *output) error {
	m, err := macro.Parse(s.text)
	if err != nil {
		return err
	}
	m.Name = cmp.Or(m.Name, out.uniqueName(s.name))
	out.Macros = append(out.Macros, m)
	var callees []json.RawMessage
	// A field of that name which is no list is another program's.
	if _ = json.Unmarshal(s.fields["callees"], &callees); len(callees) >= MaxMacros {
		return tooMuch("it holds more than the limit of %d macros", MaxMacros)
	}
	for i, text := range callees {
		callee, err := macro.Parse(text)
		if err != nil {
			return fmt.Errorf("callee %d: %w", i+1, err)
		}
		out.Macros = append(out.Macros, callee)
	}
	return nil
}

func isWeb(u *url.URL) bool { return (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" }

func invalid(format string, args ...any) error {
	return fault.New(fault.InvalidArgument, format, args...)
}

func tooMuch(format string, args ...any) error {
	return fault.New(fault.LimitExceeded, format, args...)
}
