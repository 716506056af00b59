// Package export writes macros and tests in the formats of other tools. What a format cannot hold is named in a note,
// and becomes a step that fails there.
package export

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/plainjson"
	"rote/internal/suite"
)

// Format names what is written.
type Format string

// The formats.
const (
	Playwright Format = "playwright"
	Recorder   Format = "recorder"
	Rote       Format = "rote"
)

// MaxRows bounds the rows that are written into a file.
const MaxRows = 10_000

// ParseFormat reads a format's name.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(name))
	if !slices.Contains([]Format{Playwright, Recorder, Rote}, format) {
		return "", fault.New(fault.InvalidArgument, "there is no format %.40q; give playwright, recorder or rote", name)
	}
	return format, nil
}

// File is an export, with a name that suits it.
type File struct {
	Name    string
	Content []byte
	Notes   []Note
}

// Note is something that the file does not hold, or that it needs.
type Note struct {
	Place string `json:"place,omitempty"`
	// Fails is set when the file has a failing step in the place of the real one.
	Fails   bool   `json:"fails,omitempty"`
	Message string `json:"message"`
}

func (n Note) String() string {
	text := n.Message
	if n.Fails {
		text = "not exported: " + text
	}
	return strings.TrimPrefix(n.Place+": "+text, ": ")
}

// routine is a list of steps.
type routine struct {
	// title and expected are the sentences of a test's step, or title is the name of an action or macro.
	title, expected string
	// where begins the place of each step, up to its number.
	where string
	steps []macro.Step
	vars  macro.Vars
}

func (r *routine) place(i int) string { return fmt.Sprintf("%s %d", r.where, i+1) }

// source is a macro or a test, as all formats see it.
type source struct {
	name, description string
	tags              []string
	isTest            bool
	baseURL, startURL string
	vars              macro.Vars
	// secrets names the variables whose values must not be written.
	secrets             []string
	columns             []string
	rows                [][]string
	before, body, after []*routine
	// callees holds each routine under all the names that calls give it, and called holds each once.
	callees map[string]*routine
	called  []*routine
	notes   []Note
}

func (s *source) note(place string, fails bool, format string, args ...any) {
	if n := (Note{place, fails, fmt.Sprintf(format, args...)}); !slices.Contains(s.notes, n) {
		s.notes = append(s.notes, n)
	}
}

// each goes through the steps of all routines.
func (s *source) each(yield func(macro.Step) bool) {
	for _, r := range slices.Concat(s.before, s.body, s.after, s.called) {
		for _, step := range r.steps {
			if !yield(step) {
				return
			}
		}
	}
}

// follow finds the routines that can be called.
func (s *source) follow(find func(name string) (*routine, error)) error {
	s.callees = map[string]*routine{}
	for queue := slices.Concat(s.before, s.body, s.after); len(queue) > 0; queue = queue[1:] {
		for i, step := range queue[0].steps {
			name := strings.TrimSpace(step.Value)
			if step.Type != macro.Call || s.callees[name] != nil {
				continue
			}
			callee, err := find(name)
			if err != nil {
				return fmt.Errorf("%s: %w", queue[0].place(i), err)
			}
			if s.callees[name] = callee; !slices.Contains(s.called, callee) {
				s.called, queue = append(s.called, callee), append(queue, callee)
			}
		}
	}
	return nil
}

// Macro exports a macro with those that it calls. Rows are written only if they are inline.
func Macro(format Format, m *macro.Macro, lookup func(nameOrID string) (*macro.Macro, error)) (File, error) {
	s := &source{name: m.Name, tags: m.Tags, vars: m.Vars, body: []*routine{{where: "step", steps: m.Steps}}}
	if first := slices.IndexFunc(m.Steps, func(step macro.Step) bool { return !step.Prepares() }); first < 0 || m.Steps[first].Type != macro.Navigate {
		s.startURL = m.StartURL
	}
	for _, section := range []macro.Section{macro.Confirm, macro.SignIn} {
		// The other formats leave these out.
		if part := m.Of(section); part != nil && format == Rote {
			s.after = append(s.after, &routine{where: string(section) + " step", steps: part.Steps})
		}
	}
	var callees []*macro.Macro
	if err := s.follow(func(name string) (*routine, error) {
		callee, err := lookup(name)
		if err != nil {
			return nil, err
		}
		named := *callee
		named.Name, callees = name, append(callees, &named)
		return &routine{title: callee.Name, where: fmt.Sprintf("macro %q, step", callee.Name), steps: callee.Steps, vars: callee.Vars}, nil
	}); err != nil {
		return File{}, err
	}
	if format == Rote {
		return s.asRote(struct {
			*macro.Macro
			Callees []*macro.Macro `json:"callees,omitempty"`
		}{m, callees})
	}
	if data := m.DataSource; data != nil && data.Path != "" {
		s.note("dataSource", false, "the rows of %s are not in the export", data.Path)
	} else if data != nil {
		if s.columns, s.rows = data.Columns, data.Rows; len(s.rows) > MaxRows {
			return File{}, fault.New(fault.LimitExceeded, "the macro has %d rows, and an export takes %d at most", len(s.rows), MaxRows)
		}
	}
	for i, has := range []bool{m.DataSource != nil && m.DataSource.Key != "", len(m.Confirm) > 0, len(m.SignIn) > 0, len(m.ParsedTriggers()) > 0} {
		if has {
			s.note([]string{"key", "confirm", "signIn", "triggers"}[i], false, "left out: %s",
				[]string{"each run sends all rows again", "nothing looks up a row that was cut off", "nothing renews an expired login", "nothing starts the export by itself"}[i])
		}
	}
	return s.write(format)
}

// Test exports a test with its actions and its environment. No secret's value is written, even if the environment has it.
func Test(format Format, c suite.Case, environment suite.Environment) (File, error) {
	s := &source{name: c.Title, description: c.Description, tags: c.Tags, isTest: true, baseURL: environment.BaseURL, vars: macro.Vars{}}
	for _, v := range environment.Variables {
		if v.Secret {
			s.secrets = append(s.secrets, v.Key)
		} else {
			s.vars[v.Key] = v.Value
		}
	}
	actions := map[string]*routine{}
	routineOf := func(action suite.Action) *routine {
		if actions[action.Name] == nil {
			actions[action.Name] = &routine{title: action.Name, where: fmt.Sprintf("action %q, command", action.Name), steps: action.Commands}
		}
		return actions[action.Name]
	}
	for _, action := range c.Preconditions {
		s.before = append(s.before, routineOf(action))
	}
	for i, step := range c.Steps {
		s.body = append(s.body, &routine{title: step.Action, expected: step.Expected, where: fmt.Sprintf("step %d, command", i+1), steps: step.Commands})
	}
	for _, action := range c.Cleanups {
		s.after = append(s.after, routineOf(action))
	}
	if err := s.follow(func(name string) (*routine, error) {
		for given, action := range c.Callees {
			if strings.TrimSpace(given) == name {
				action.Name = cmp.Or(action.Name, name)
				return routineOf(action), nil
			}
		}
		return nil, fault.New(fault.NotFound, "there is no reusable action with the name or id %.80q", name)
	}); err != nil {
		return File{}, err
	}
	if format == Rote {
		return s.asRote(parcelOf(c, environment))
	}
	return s.write(format)
}

func (s *source) write(format Format) (File, error) {
	s.hidePasswords()
	if format == Recorder {
		return s.asRecording()
	}
	return s.asPlaywright(), nil
}

func (s *source) file(extension string, content []byte) File {
	name := []rune(strings.ToLower(strings.Join(strings.FieldsFunc(s.name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")))
	return File{Name: cmp.Or(string(name[:min(len(name), 50)]), "export") + extension, Content: content, Notes: s.notes}
}

func (s *source) jsonFile(extension string, value any) (File, error) {
	content, err := plainjson.Indent(value)
	return s.file(extension, content), err
}

// refusal is raised by a rule for what its format cannot hold, and caught for the one step.
type refusal string

func refuse(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// must refuses the step for an error. A validated step gives none.
func must[T any](value T, err error) T {
	if err != nil {
		refuse("%s", fault.From(err).Message)
	}
	return value
}

// attempt gives the reason for which a rule refused, or "".
func attempt(rule func()) (reason string) {
	defer func() {
		switch raised := recover().(type) {
		case nil:
		case refusal:
			reason = string(raised)
		default:
			panic(raised)
		}
	}()
	rule()
	return ""
}

// rule gives the entry of a table of rules. A test makes sure that each word of the language has one.
func rule[K ~string, R any](table map[K]R, word K) R {
	found, has := table[word]
	if !has {
		refuse("%s %q", noRule, word)
	}
	return found
}

const noRule = "there is no export rule for"
