package macro

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The step types. The table in steptable.go says what each one takes.
const (
	Navigate     StepType = "navigate"
	Back         StepType = "back"
	Forward      StepType = "forward"
	Reload       StepType = "reload"
	Tab          StepType = "tab"
	Frame        StepType = "frame"
	Click        StepType = "click"
	DblClick     StepType = "dblclick"
	Hover        StepType = "hover"
	RightClick   StepType = "rightclick"
	Drag         StepType = "drag"
	Type         StepType = "type"
	Select       StepType = "select"
	Check        StepType = "check"
	Keypress     StepType = "keypress"
	Scroll       StepType = "scroll"
	Upload       StepType = "upload"
	Dialog       StepType = "dialog"
	Wait         StepType = "wait"
	WaitFor      StepType = "waitFor"
	Assert       StepType = "assert"
	Pause        StepType = "pause"
	Prompt       StepType = "prompt"
	Extract      StepType = "extract"
	ExtractList  StepType = "extractList"
	ExtractTable StepType = "extractTable"
	SetVar       StepType = "setVar"
	Screenshot   StepType = "screenshot"
	Clipboard    StepType = "clipboard"
	Download     StepType = "download"
	Webhook      StepType = "webhook"
	Request      StepType = "request"
	Mock         StepType = "mock"
	Viewport     StepType = "viewport"
	RunJS        StepType = "runJs"
	If           StepType = "if"
	Else         StepType = "else"
	EndIf        StepType = "endIf"
	Loop         StepType = "loop"
	While        StepType = "while"
	ForEach      StepType = "forEach"
	EndLoop      StepType = "endLoop"
	Break        StepType = "break"
	Call         StepType = "call"
	Comment      StepType = "comment"
	AIDecide     StepType = "aiDecide"
	MailWait     StepType = "mailWait"
	MailRead     StepType = "mailRead"
	MailOTP      StepType = "mailOtp"
	MailLink     StepType = "mailLink"
	MailText     StepType = "mailText"
	Continue     StepType = "continue"
	Fail         StepType = "fail"
	Log          StepType = "log"
	Compute      StepType = "compute"
	Mouse        StepType = "mouse"
	Submit       StepType = "submit"
	ExtractInfo  StepType = "extractInfo"
	ReadRows     StepType = "readRows"
)

// presence says whether a step takes a target, or a value.
type presence int

const (
	none presence = iota
	optional
	required
)

type trait int

const (
	// sends marks a step that can make the application store something.
	sends trait = 1 << iota
	// showsValue puts the value into the default label. Nothing that is entered into a page has it.
	showsValue
	// storesInValue marks a step whose value names the variable that it writes.
	storesInValue
	// selfEvident leaves the summary out of the guide, since the name says as much.
	selfEvident
	// forImports marks a step that macros need mostly when they come from other tools. The guide only names it.
	forImports
	// steers marks a step that decides which one is next.
	steers
)

// stepSpec declares a step type. Validation, labels, the schema and the documents are all made from it.
type stepSpec struct {
	name    StepType
	verb    string // begins the default label
	summary string
	target  presence
	value   valueSpec
	options []string // besides the common ones
	needs   string   // an option that must be set
	stores  string   // the default of options.name
	traits  trait
	example string
}

// valueSpec says what a step's value is.
type valueSpec struct {
	need  presence
	about string
	// words, when set, are the only values allowed.
	words []string
	// verbatim values are not templates.
	verbatim bool
	// check judges the value; a template is judged only if it holds no variable.
	check func(string) error
}

var specs = func() map[StepType]stepSpec {
	byName := make(map[StepType]stepSpec, len(stepTable))
	for _, spec := range stepTable {
		byName[spec.name] = spec
	}
	return byName
}()

func (s stepSpec) has(t trait) bool { return s.traits&t != 0 }

// allOptions lists the step's own options, then the common ones.
func (s stepSpec) allOptions() []string {
	all := append(slices.Clone(s.options), "timeoutMs", "risky")
	if s.target != none {
		all = append(all, "optional")
	}
	if !s.has(steers) {
		all = append(all, "ignoreError", "flag")
	}
	return all
}

// optionSpec declares one field of Options.
type optionSpec struct {
	name, about string
	// field points into Options. Its type decides how the option is decoded, and its schema.
	field func(*Options) any
}

var optionTable = append([]optionSpec{
	{"timeoutMs", "How long the step may wait, in milliseconds; 10000 unless set.", func(o *Options) any { return &o.TimeoutMs }},
	{"optional", "Skip the step if its element is absent. It waits 2 s for it, unless timeoutMs is set.", func(o *Options) any { return &o.Optional }},
	{"risky", "Marks a step that cannot be undone, such as paying or deleting.", func(o *Options) any { return &o.Risky }},
	{"pressEnter", "Press Enter after the text.", func(o *Options) any { return &o.PressEnter }},
	{"clear", "false keeps what the field holds and adds the text at its end.", func(o *Options) any { return &o.Clear }},
	{"button", "left (the default), middle, right, back or forward.", func(o *Options) any { return &o.Button }},
	{"modifiers", "Keys to hold meanwhile, as in Ctrl+Shift.", func(o *Options) any { return &o.Modifiers }},
	{"attr", "An attribute. To extract, also text (the default), value or html.", func(o *Options) any { return &o.Attr }},
	{"name", "The variable that the step writes.", func(o *Options) any { return &o.Name }},
	{"question", "What the user is asked.", func(o *Options) any { return &o.Question }},
	{"text", "What to enter into a prompt dialog.", func(o *Options) any { return &o.Text }},
	{"to", "For drag, the target to drop on. For mail, text in a recipient's name or address.", func(o *Options) any { return targetOrText{&o.To, &o.Recipient} }},
	{"vars", "Variables for the called macro. Each one that is text is a template.", func(o *Options) any { return &o.Vars }},
	{"soft", "Go on if it is false, and fail at the end.", func(o *Options) any { return &o.Soft }},
	{"method", "Unless set, GET, or POST with a body; for a mock, any.", func(o *Options) any { return &o.Method }},
	{"headers", "An object of HTTP headers.", func(o *Options) any { return &o.Headers }},
	{"body", "Text, or JSON.", func(o *Options) any { return &o.Body }},
	{"status", "What a request expects (2xx unless set; or 201, `200,404`, any), or a mock gives (200 unless set; or fail).", func(o *Options) any { return &o.Status }},
	{"from", "Text in the sender's name or address.", func(o *Options) any { return &o.From }},
	{"subject", "Text in the subject.", func(o *Options) any { return &o.Subject }},
	{"account", "The mail account; `default` unless set.", func(o *Options) any { return &o.Account }},
	{"contains", "Text in the link's URL or wording.", func(o *Options) any { return &o.Contains }},
	{"pattern", "A regular expression; the code is its first group, or its match.", func(o *Options) any { return &o.Pattern }},
}, importOptions...)

// targetOrText is an option that goes into one of two fields, by its JSON type.
type targetOrText struct {
	target **Target
	text   *string
}

var optionNames = each(optionTable, func(option optionSpec) string { return option.name })

// StepTypes lists the step types that can run, in the order of the documents.
func StepTypes() []StepType {
	return each(stepTable, func(spec stepSpec) StepType { return spec.name })
}

// MaySend reports whether a step of this type can make the application store something.
func (t StepType) MaySend() bool { return specs[t].has(sends) }

// Steers reports whether a step of this type is one of control flow.
func (t StepType) Steers() bool { return specs[t].has(steers) }

// OpensLoop reports whether a step of this type is closed by endLoop.
func (t StepType) OpensLoop() bool { return t == Loop || t == While || t == ForEach }

// Timeout returns how long the step may wait.
func (s Step) Timeout() time.Duration {
	switch {
	case s.Options.TimeoutMs > 0:
		return time.Duration(s.Options.TimeoutMs) * time.Millisecond
	case s.Type == MailWait:
		return MailWaitTimeout
	default:
		return DefaultTimeout
	}
}

// brackets are left out of a question that names a variable, so that a template can hold the name.
var brackets = strings.NewReplacer("{", "", "}", "", "[", "", "]", "")

// Stores returns the variable that the step writes, or "".
func (s Step) Stores() string {
	switch spec := specs[s.Type]; {
	case spec.has(storesInValue):
		return cmp.Or(strings.TrimSpace(s.Value), strings.TrimSpace(s.Options.Name), spec.stores)
	case s.Type == AIDecide && blank(s.Options.Name):
		return strings.Join(strings.Fields(brackets.Replace(s.Value)), " ")
	case slices.Contains(spec.options, "name"):
		return cmp.Or(strings.TrimSpace(s.Options.Name), spec.stores)
	default:
		return ""
	}
}
