package convert

import (
	"fmt"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/plainjson"
)

// output gathers what a reader makes of a file.
type output struct {
	Result
	options Options
	names   map[string]bool
	noted   map[Note]bool
	// steps and bytes count what all macros hold.
	steps, bytes int
}

func (o *output) uniqueName(wanted string) string {
	wanted = shorten(wanted, 180)
	name := wanted
	for n := 2; o.names[strings.ToLower(name)]; n++ {
		name = fmt.Sprintf("%s (%d)", wanted, n)
	}
	o.names[strings.ToLower(name)] = true
	return name
}

// builder makes one macro. A reader calls at for each command, then add, note or unsupported, and finish at the end.
type builder struct {
	macro.Macro
	out            *output
	place, command string
}

func (o *output) begin(name string) *builder {
	if strings.TrimSpace(name) == "" {
		name = "Untitled"
	}
	return &builder{Macro: macro.Macro{Name: o.uniqueName(name)}, out: o}
}

// at names the command that the following calls are about.
func (b *builder) at(place, command string) { b.place, b.command = place, shorten(command, 60) }

func (b *builder) note(severity Severity, format string, args ...any) {
	n := Note{Macro: b.Name, Place: b.place, Command: b.command, Severity: severity, Message: fmt.Sprintf(format, args...)}
	if !b.out.noted[n] && len(b.out.Notes) < MaxSteps {
		b.out.noted[n], b.out.Notes = true, append(b.out.Notes, n)
	}
}

// password points out that the command holds one.
func (b *builder) password() {
	b.note(Password, "the macro holds it as plain text; save it with `rote secret set NAME --origin URL`, and type {{secret.NAME}} instead")
}

// unsupported stands a step that fails in the command's place, and says why.
func (b *builder) unsupported(format string, args ...any) {
	why := fmt.Sprintf(format, args...)
	b.note(NotCarried, "%s", why)
	what := b.place
	if b.command != "" {
		what += " (" + b.command + ")"
	}
	b.put(macro.Step{Type: macro.Fail, Label: "Not carried over: " + b.command, Value: macro.Escape(what + " was not carried over: " + why)})
}

// add appends steps. One that is not valid is not carried over, and if it opens a block, that stays a block.
func (b *builder) add(steps ...macro.Step) {
	for _, step := range steps {
		err := step.Check()
		if err == nil {
			b.put(step)
			continue
		}
		b.unsupported("%v", err)
		if step.Type == macro.If {
			b.put(macro.Step{Type: macro.If, Value: always})
		} else if step.Type.OpensLoop() {
			b.put(macro.Step{Type: macro.Loop, Value: "1"})
		}
	}
}

// always is a condition that holds.
const always = "1 == 1"

func (b *builder) put(step macro.Step) {
	if b.isFull() {
		return
	}
	b.out.steps++
	b.out.bytes += len(step.Value) + len(step.Label) + len(step.Options.Text)
	for _, target := range []*macro.Target{step.Target, step.Options.To} {
		for ; target != nil; target = target.Within {
			for _, locator := range target.Locators {
				b.out.bytes += len(locator.Value)
			}
		}
	}
	b.Steps = append(b.Steps, step)
}

// isFull reports that finish will refuse the file, so that a reader may as well stop.
func (b *builder) isFull() bool {
	return len(b.Steps) > macro.MaxSteps || b.out.steps > MaxSteps || b.out.bytes > MaxOutputBytes
}

// finish adds the macro to the result. Only a limit is an error: a macro that is not valid as a whole, as with a block
// that is never closed, becomes one that fails at once.
func (b *builder) finish() error {
	switch {
	case len(b.Steps) > macro.MaxSteps:
		return tooMuch("%s would have more than the limit of %d steps", quote(b.Name), macro.MaxSteps)
	case b.isFull() || len(b.out.Macros) == MaxMacros:
		return tooMuch("the file would become more than the limit of %d macros, %d steps or %d MiB; split it", MaxMacros, MaxSteps, MaxOutputBytes>>20)
	case len(b.Steps) == 0:
		b.put(macro.Step{Type: macro.Comment, Value: "The original has no commands."})
	}
	m, err := b.parse()
	if err != nil && !fault.Is(err, fault.LimitExceeded) {
		b.Macro = macro.Macro{Name: b.Name}
		b.at("the whole macro", "")
		b.unsupported("%v", err)
		m, err = b.parse()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", quote(b.Name), err)
	}
	b.out.Macros = append(b.out.Macros, m)
	return nil
}

func (b *builder) parse() (*macro.Macro, error) {
	text, err := plainjson.Marshal(b.Macro)
	if err != nil {
		return nil, err
	}
	return macro.Parse(text)
}

// startBlank gives a macro a tab of its own if it opens a page before it uses one, but not with its first step.
func (b *builder) startBlank() {
	first := slices.IndexFunc(b.Steps, func(s macro.Step) bool { return !s.Prepares() })
	uses := slices.IndexFunc(b.Steps, func(s macro.Step) bool { return s.Type == macro.Navigate || s.Target != nil })
	if uses > first && b.Steps[uses].Type == macro.Navigate {
		b.StartURL = "about:blank"
	}
}
