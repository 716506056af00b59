package executor

import (
	"context"
	"slices"
	"strings"

	"rote/internal/fault"
	"rote/internal/macro"
	"rote/internal/page"
)

// guard keeps a session's commands from handing a secret back in a form that no mask knows, such as reversed or less one
// letter. Code that is sent and a secret are never in one document, and the text of a secret is not edited or copied.
// The test's own commands are not held to that.
type guard struct {
	// hasScripted is set once a command has run a script or set a mock, either of which could wait for a secret.
	hasScripted bool
	// holders are the documents that a secret may have been typed into. A nil one could not be read, and may be any.
	holders []*page.Observation
	// typingInto is the document before the current step, if that types, and hasAsked is set when it has asked for a secret.
	typingInto *page.Observation
	hasAsked   bool
}

var (
	// plainSteps run no code that was sent. A step type that is not listed is taken to, so that a new one opens no way.
	plainSteps = []macro.StepType{
		macro.Navigate, macro.Back, macro.Forward, macro.Reload, macro.Tab, macro.Frame, macro.SwitchTo, macro.Viewport, macro.Network, macro.ClearCookies,
		macro.Click, macro.DblClick, macro.Hover, macro.RightClick, macro.Type, macro.Select, macro.Check, macro.Keypress, macro.Scroll, macro.ScrollTo,
		macro.Upload, macro.Submit, macro.Dialog, macro.Clipboard, macro.Download, macro.Screenshot, macro.Request, macro.Webhook, macro.AIDecide,
		macro.Wait, macro.WaitFor, macro.WaitForNavigation, macro.Assert, macro.Pause, macro.Prompt, macro.Fail, macro.Log, macro.Comment,
		macro.Extract, macro.ExtractList, macro.ExtractTable, macro.ExtractInfo, macro.SetVar, macro.ReadRows, macro.SaveRow,
		macro.If, macro.Else, macro.EndIf, macro.Loop, macro.While, macro.ForEach, macro.EndLoop, macro.Break, macro.Continue, macro.Call,
		macro.MailWait, macro.MailRead, macro.MailOTP, macro.MailLink, macro.MailText,
	}
	// editingSteps run none either, but can move or change a field's text.
	editingSteps = []macro.StepType{macro.Drag, macro.Mouse, macro.KeyDown, macro.KeyUp}
	// harmlessKeys neither edit nor copy a field's text.
	harmlessKeys = []string{"enter", "tab", "shift+tab", "escape"}
	// returning can bring back a document that has been left, with its fields filled.
	returning = []macro.StepType{macro.Back, macro.Forward, macro.Tab, macro.SwitchTo}
)

func (g *guard) mayHaveSecret() error {
	if g.hasScripted {
		return fault.New(fault.Forbidden, "this session has run a script or a mock of yours, which could read a secret, so it gives out none any more. "+
			"Open another session, or save the commands in the test and execute that")
	}
	g.hasAsked = true
	return nil
}

func (s *Session) before(ctx context.Context, step macro.Step) error {
	if s.hasAsked = false; step.Type == macro.Type {
		s.typingInto, _ = s.observe(ctx)
	}
	isCode := !slices.Contains(plainSteps, step.Type) && !slices.Contains(editingSteps, step.Type)
	keepsText := step.Options.AtCaret || step.Options.Clear != nil && !*step.Options.Clear
	edits := slices.Contains(editingSteps, step.Type) || step.Type == macro.Type && keepsText ||
		step.Type == macro.Keypress && !slices.Contains(harmlessKeys, strings.ToLower(strings.TrimSpace(step.Value)))
	if !s.isLive || !isCode && !edits {
		return nil
	}
	if len(s.holders) > 0 && s.t.hasPage {
		now, err := s.observe(ctx)
		// A page that has moved to another address without loading has let go of its form, but not of its scripts' memory.
		if err != nil || slices.ContainsFunc(s.holders, func(holder *page.Observation) bool {
			return holder == nil || now.IsOfSamePage(holder) && (isCode || routeOf(now.URL) == routeOf(holder.URL))
		}) {
			return fault.New(fault.Forbidden, "a secret has been typed into this page, and this command could hand it back; send reload or navigate first")
		}
	}
	s.hasScripted = s.hasScripted || isCode
	return nil
}

func (s *Session) after(ctx context.Context, step macro.Step) {
	switch {
	case step.Type == macro.Type && s.hasAsked:
		// The field may have been on a page that came while the step waited, unless the step itself has led there.
		if s.typingInto != nil {
			s.holders = append(s.holders, s.typingInto)
		}
		if !step.Options.PressEnter || s.typingInto == nil {
			s.suspect(ctx)
		}
	case len(s.holders) > 0 && slices.Contains(returning, step.Type):
		s.suspect(ctx)
	case step.Type == macro.Navigate || step.Type == macro.Reload:
		if i := slices.Index(s.holders, nil); i >= 0 {
			// The list stays one that is not empty, for the steps that return.
			s.holders[i] = &page.Observation{}
		}
	}
	s.hasAsked = false
}

func (s *Session) suspect(ctx context.Context) {
	now, _ := s.observe(ctx)
	if now != nil {
		now.Lines = nil
	}
	if now != nil || !slices.Contains(s.holders, nil) {
		s.holders = append(s.holders, now)
	}
}
