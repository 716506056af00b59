package mcpserver

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
	"rote/internal/teach"
)

type pointerArgs struct {
	targetArgs
	Button    page.Button `json:"button" enum:"left middle right"`
	Modifiers []string    `json:"modifiers" about:"Any of Ctrl, Alt, Shift and Meta."`
}

type typeArgs struct {
	targetArgs
	Text       *string `json:"text"`
	Mode       string  `json:"mode" enum:"replace append clear insert" default:"\"replace\"" about:"insert types at the caret."`
	PressEnter bool    `json:"pressEnter"`
}

type pressArgs struct {
	Key string `json:"key" need:"yes" about:"Such as Enter, Escape, ArrowDown, a or Ctrl+A."`
	optionalTargetArgs
}

type selectArgs struct {
	targetArgs
	Values []string `json:"values" need:"yes" about:"Each is an option's text or value."`
}

type scrollArgs struct {
	optionalTargetArgs
	X  *float64 `json:"x" about:"Pixels to the right."`
	Y  *float64 `json:"y" about:"Pixels down."`
	To string   `json:"to" enum:"top bottom"`
}

type dialogArgs struct {
	Accept bool    `json:"accept" need:"yes"`
	Text   *string `json:"text" about:"The answer to a prompt."`
	tabArg
	timeoutArg
}

// outcome is what every action answers.
type outcome struct {
	Changes  page.Changes `json:"changes"`
	Warnings []string     `json:"warnings,omitempty"`
	// Action is its number, for the from of save_steps.
	Action int `json:"action,omitempty"`
}

func actionTools() []tool {
	return []tool{
		{
			name: "tab-click", toolset: Browser, effect: acts, action: does(clicking(macro.Click)),
			about: "Click an element with the real mouse, once it is visible, enabled and clear. Like every action, answers with changes: " +
				"the new URL, tab, dialog, download, errors, text and elements with their refs, or none.",
		},
		{name: "double-click", toolset: Browser, effect: acts, action: does(clicking(macro.DblClick)), about: "Double-click an element."},
		{name: "hover", toolset: Browser, effect: moves, action: does(clicking(macro.Hover)), about: "Move the mouse onto an element."},
		{name: "type-text", toolset: Browser, effect: acts, action: does(typeText), about: "Type into a field as a keyboard would. A date takes the form 2031-03-09. " +
			"The text {{secret.NAME}} or {{totp(secret.NAME)}} types what the user saved with `rote secret set`."},
		{name: "press-key", toolset: Browser, effect: acts, action: does(pressKey), about: "Press a key in the target, or wherever the focus is. The page gets it, and not the browser's own menus."},
		{name: "select-option", toolset: Browser, effect: acts, action: does(selectOption), about: "Choose in a select element, or in an ARIA combobox or listbox."},
		{
			name: "tab-scroll", toolset: Browser, effect: moves, action: does(scroll),
			about: "Scroll the page, or the box that the target is or lies in. A target alone is brought into view. Actions scroll by themselves.",
		},
		{
			name: "wait", toolset: Browser, effect: looks, action: does(wait),
			about: "Wait for one of: ms, a navigation, or a target's state. Seldom needed, since actions wait for their element and for what they set off.",
		},
		{name: "handle-dialog", toolset: Browser, effect: acts, action: does(handleDialog), about: "Answer the alert, confirm, prompt or leave-page dialog that holds a tab."},
	}
}

// act runs an action, and puts it in the journal if it has worked. The action's one step gets its target here.
func (c *call) act(a aimed, action teach.Action, do func() error) (outcome, error) {
	var result outcome
	a.OnWarning = func(text string) { result.Warnings = append(result.Warnings, text) }
	a.StartLesson()
	action.From = a.Place()
	var err error
	if result.Changes, err = a.Watch(c.ctx, a.query.Timeout, do); err != nil {
		return result, err
	}
	step := &action.Steps[0]
	if lesson := a.Lesson(); step.Type == macro.Keypress && lesson != nil && lesson.Secret && utf8.RuneCountInString(strings.TrimPrefix(step.Value, "Shift+")) == 1 {
		result.Action = c.Jobs.Journal.Add(teach.Action{Warning: "a character that was pressed into a password field is left out; use type-text for a password"})
		return result, nil
	}
	if !a.query.IsEmpty() {
		step.Target, step.Lesson = a.target, a.Lesson()
	}
	if a.query.IsEmpty() || step.Target != nil || step.Lesson != nil {
		result.Action = c.Jobs.Journal.Add(action)
	}
	return result, nil
}

func single(step macro.Step) teach.Action { return teach.Action{Steps: []teach.Step{{Step: step}}} }

func clicking(kind macro.StepType) func(*call, pointerArgs) (any, error) {
	return func(c *call, args pointerArgs) (any, error) {
		step := macro.Step{Type: kind, Options: macro.Options{Modifiers: strings.Join(args.Modifiers, "+")}}
		held, err := macro.ParseModifiers(step.Options.Modifiers)
		if err != nil {
			return nil, err
		}
		a, err := c.aim(args.Target, args.tabArg, args.timeoutArg)
		if err != nil {
			return nil, err
		}
		how := page.Click{Button: args.Button, Double: kind == macro.DblClick, Modifiers: page.Held(held)}
		if kind == macro.Hover {
			return c.act(a, single(step), func() error { return a.Hover(c.ctx, a.query, how.Modifiers) })
		}
		if args.Button != page.LeftButton {
			step.Options.Button = string(args.Button)
		}
		return c.act(a, single(step), func() error { return a.Click(c.ctx, a.query, how) })
	}
}

func typeText(c *call, args typeArgs) (any, error) {
	what := page.Typing{Caret: page.Caret(args.Mode), Enter: args.PressEnter}
	switch {
	case args.Mode == "clear":
		what.Caret = page.Replace
	case args.Text == nil:
		return nil, invalid("the argument text is missing")
	case len(*args.Text) > macro.MaxTemplateBytes:
		return nil, fault.New(fault.LimitExceeded, "the text has %d bytes, and the limit is %d", len(*args.Text), macro.MaxTemplateBytes)
	default:
		what.Text = *args.Text
	}
	a, err := c.aim(args.Target, args.tabArg, args.timeoutArg)
	if err != nil {
		return nil, err
	}
	action := single(macro.Step{Type: macro.Type, Value: macro.Escape(what.Text), Options: macro.Options{PressEnter: what.Enter}})
	if what.Sealed = macro.LoneSecret(what.Text); what.Sealed != nil {
		action.Steps[0].Value = what.Sealed.String()
	}
	if what.Caret != page.Replace {
		action.Steps[0].Options.Clear = new(false)
	}
	if what.Caret == page.Insert {
		action.Warning = "text that was inserted at the caret will be added at the end of its field"
	}
	return c.act(a, action, func() error { return a.Type(c.ctx, a.query, what) })
}

func pressKey(c *call, args pressArgs) (any, error) {
	key, err := macro.ParseKey(args.Key)
	if err != nil {
		return nil, err
	}
	a, err := c.aim(args.Target, args.tabArg, args.timeoutArg)
	if err != nil {
		return nil, err
	}
	return c.act(a, single(macro.Step{Type: macro.Keypress, Value: args.Key}), func() error { return a.Press(c.ctx, a.query, key) })
}

func selectOption(c *call, args selectArgs) (any, error) {
	a, err := c.aim(args.Target, args.tabArg, args.timeoutArg)
	if err != nil {
		return nil, err
	}
	var action teach.Action
	if len(args.Values) == 1 && strings.TrimSpace(args.Values[0]) != "" {
		action = single(macro.Step{Type: macro.Select, Value: macro.Escape(args.Values[0])})
	} else {
		action = teach.Choosing(args.Values)
	}
	return c.act(a, action, func() error { return a.Select(c.ctx, a.query, args.Values) })
}

func scroll(c *call, args scrollArgs) (any, error) {
	a, err := c.aim(args.Target, args.tabArg, args.timeoutArg)
	if err != nil {
		return nil, err
	}
	action := single(macro.Step{Type: macro.Scroll, Value: args.To})
	var how *page.Scroll
	switch {
	case args.To != "" && args.Y != nil:
		return nil, invalid("give y or to, not both")
	case args.To != "" || args.X != nil || args.Y != nil:
		how = &page.Scroll{To: args.To}
		if args.X != nil && *args.X != 0 {
			how.X, action.Warning = *args.X, "a macro does not scroll sideways, except to bring an element into view"
		}
		if args.Y != nil {
			how.Y = *args.Y
		}
		if args.To == "" {
			action.Steps[0].Value = strconv.Itoa(int(how.Y))
		}
	case a.query.IsEmpty():
		return nil, invalid("give a target, x, y or to")
	}
	var result struct {
		page.Position
		outcome
	}
	result.outcome, err = c.act(a, action, func() (err error) {
		result.Position, err = a.Scroll(c.ctx, a.query, how)
		return err
	})
	return result, err
}

func handleDialog(c *call, args dialogArgs) (any, error) {
	p, err := c.page(args.TabID)
	if err != nil {
		return nil, err
	}
	from := p.Place()
	var result struct {
		Answered page.Dialog `json:"answered"`
		outcome
	}
	if result.Answered, result.Changes, err = p.AnswerDialog(c.ctx, page.DialogAnswer{Accept: args.Accept, Text: args.Text}, args.or(navigationTimeout)); err != nil {
		return nil, err
	}
	action := single(macro.Step{Type: macro.Dialog, Value: map[bool]string{true: "accept", false: "dismiss"}[args.Accept]})
	if action.From = from; args.Text != nil {
		action.Steps[0].Options.Text = macro.Escape(*args.Text)
	}
	result.Action = c.Jobs.Journal.Add(action)
	return result, nil
}
