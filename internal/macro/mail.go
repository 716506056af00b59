package macro

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// DefaultAccount is the mail account of a step that names none.
const DefaultAccount = "default"

// MailFilter says which messages a mail step means. Each text that is set must be in its header, in any case.
type MailFilter struct{ Account, From, To, Subject string }

func mailOptions(more ...string) []string {
	return append([]string{"from", "to", "subject", "account"}, more...)
}

// IsMail reports whether the type is one of the five mail steps.
func (t StepType) IsMail() bool { return slices.Contains(specs[t].options, "account") }

// ReadsMailbox reports whether the step goes to the mailbox. A mail step that does not uses the message last loaded.
func (s Step) ReadsMailbox() bool {
	o := s.Options
	return s.Type == MailWait || s.Type == MailRead || s.Type.IsMail() && o.From+o.Recipient+o.Subject+o.Account != ""
}

// FillMail gives a mail step's filter. It refuses a text that is blank once filled, which would match any message.
func (s Scope) FillMail(step Step) (MailFilter, error) {
	o := step.Options
	filter := MailFilter{Account: cmp.Or(strings.TrimSpace(o.Account), DefaultAccount), From: o.From, To: o.Recipient, Subject: o.Subject}
	if !specs[step.Type].has(storesInValue) {
		filter.Subject = cmp.Or(o.Subject, step.Value)
	}
	for i, text := range []*string{&filter.From, &filter.To, &filter.Subject} {
		if *text == "" {
			continue
		}
		filled, err := s.Fill(*text)
		if err == nil && blank(filled) {
			err = invalid("%s is blank once it is filled, so it would match any message", quote(*text))
		}
		if err != nil {
			return MailFilter{}, at(mailOptions()[i], err)
		}
		*text = strings.TrimSpace(filled)
	}
	return filter, nil
}

func (s Step) checkMail(spec stepSpec) error {
	o, stores := s.Options, spec.has(storesInValue)
	switch {
	case !s.Type.IsMail():
		return nil
	case stores && s.Value != "" && o.Name != "" && s.Value != o.Name:
		return invalid("%s names its variable twice, in value and in options.name; keep one", s.Type)
	case !stores && s.Value != "" && o.Subject != "" && s.Value != o.Subject:
		return invalid("%s gives the subject twice, in value and in options.subject; keep one", s.Type)
	case strings.Contains(o.Account, "{{"):
		return invalid("a variable cannot choose the account; put each mail step inside an if")
	case len(o.Pattern) > MaxPatternBytes:
		return tooMuch("options.pattern is longer than %d bytes", MaxPatternBytes)
	}
	if _, err := regexp.Compile(o.Pattern); err != nil {
		return invalid("options.pattern is not a regular expression: %v", err)
	}
	return nil
}
