package mail

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"rote/internal/fault"
	"rote/internal/lazy"
)

const (
	// reach is how far, in bytes, the words that explain a code may be from it.
	reach = 300
	// maxCandidates bounds the work on a message that is all numbers.
	maxCandidates = 2000
)

var (
	address = lazy.Regexp(`(?i)(?:\bhttps?://|\bwww\.|\b[a-z0-9-]+\.[a-z]{2,}/)[!-~]+|[\w.+-]+@[\w-]+(?:\.[\w-]+)+`)
	// token keeps a date, a price or a phone number in one piece, so that no part of it looks like a code.
	token = lazy.Regexp(`\d(?:\n+\d\b){3,}|\(?\d{1,4}\)?(?:[ -]\d{1,4}\b)+(?:[-.,:/]\d+)*|\d+(?:[.,:/]\d+)+|(?:[A-Z0-9]+-)+[A-Z0-9]+\b|\w+`)

	numeric  = lazy.Regexp(`^(?:(?:G-)?\d{4,8}|\d{3}[ -]\d{3}|\d{4}[ -]\d{4}|\d\d \d\d \d\d|\d(?:\s+\d){3,7})$`)
	capitals = lazy.Regexp(`^(?:[A-Z0-9]{4,10}|[A-Z0-9]{3,5}-[A-Z0-9]{3,5})$`)
	anyCase  = lazy.Regexp(`^[A-Za-z0-9]{6,10}$`)
	// goesOn follows a token that is only the start of something longer.
	goesOn = lazy.Regexp(`^[-/]\w`)
	// wordy is a word with a number, such as "Office365", or the reverse, such as "15mins".
	wordy = lazy.Regexp(`^(?:\d+[a-z]+|[A-Z]?[a-z]{3,}\d+)$`)
	year  = lazy.Regexp(`^(?:19|20)\d\d(?:[ -](?:19|20)\d\d)?$`)
	// stop ends a sentence. A single line break does so only before a capital, since plain text is wrapped anywhere.
	stop    = lazy.Regexp(`[.!?]\s+\p{Lu}|[.!?] *\n|。|\n\s*\n|\n *\p{Lu}`)
	setOff  = lazy.Regexp(`(?:^|[.:!。]\s*|\n\s*\n)` + gap + `$`)
	nothing = lazy.Regexp(`^` + gap + `\.?$`)
)

// Code gives the message's one-time code. With a pattern it is what that regular expression, or its first group,
// matches. Without one it is found by the words around it. No error quotes a candidate.
func (m *Message) Code(pattern string) (string, error) {
	find := codesByWords
	if pattern != "" {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return "", fault.New(fault.InvalidArgument, "the code's pattern is not a regular expression (RE2): %v", err)
		}
		find = func(text string, codes map[string]bool) error {
			for _, match := range re.FindAllStringSubmatch(text, -1) {
				if code := strings.TrimSpace(match[min(1, len(match)-1)]); code != "" {
					codes[code] = true
				}
			}
			return nil
		}
	}
	codes := map[string]bool{}
	for i, text := range []string{m.Subject, m.Text, m.plain.text} {
		// The plain form is a second chance, for HTML that shows its code as a picture.
		if i == 2 && len(codes) > 0 {
			break
		}
		if err := find(visible(text), codes); err != nil {
			return "", err
		}
	}
	if len(codes) > 1 {
		return "", fault.New(fault.Conflict, `the message has %d different candidates for its code, and Rote does not guess. Give a pattern that only the right one fits, with the words before it, such as "sign-in code: (\d{6})"; mailText shows the message`, len(codes))
	}
	for code := range codes {
		return code, nil
	}
	if pattern != "" {
		return "", fault.New(fault.NotFound, "nothing in the message matches the pattern %#q. mailText shows the message", pattern)
	}
	return "", fault.New(fault.NotFound, `the message has nothing that its words call a one-time code. Give a pattern, such as "\b\d{6}\b"; mailText shows the message`)
}

// visible makes plain digits and spaces of wide ones, and drops the marks that senders put inside a code to keep
// phones from dialling it.
func visible(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Cf, r):
			return -1
		case r == '\u2010':
			return '-'
		}
		return r
	}, norm.NFKC.String(strings.ReplaceAll(text, "，", ", "))) // a wide comma is never inside a number
}

func codesByWords(text string, codes map[string]bool) error {
	text = address().ReplaceAllString(text, "…")
	places := slices.DeleteFunc(token().FindAllStringIndex(text, -1), func(at []int) bool {
		return shape(strings.Trim(text[at[0]:at[1]], "_")) == "" || goesOn().MatchString(text[at[1]:min(len(text), at[1]+2)])
	})
	if len(places) > maxCandidates {
		return fault.New(fault.LimitExceeded, "the message has more than %d numbers that could be a code. Give a pattern", maxCandidates)
	}
	lastLength, lastEnd := 0, -reach
	for _, at := range places {
		written := strings.Trim(text[at[0]:at[1]], "_")
		code := shape(written)
		c := surroundings(text, at[0], at[1])
		c.written = written
		// Words that have introduced one code do not also introduce the postcode below it, though they may a list.
		c.spent = at[0]-lastEnd < reach && len(code) != lastLength
		listed := lastEnd > 0 && at[0]-lastEnd < 10 && len(code) == lastLength && orElse().MatchString(text[lastEnd:at[0]])
		if listed || c.isCode() {
			codes[code], lastLength, lastEnd = true, len(code), at[1]
		}
	}
	return nil
}

// shape gives a token as it is typed into a form, or "" if no code looks like it.
func shape(written string) string {
	switch {
	case !strings.ContainsAny(written, "0123456789"):
		return ""
	case numeric().MatchString(written):
		return strings.Join(strings.FieldsFunc(written, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	case strings.ContainsFunc(written, unicode.IsLetter) &&
		(capitals().MatchString(written) || anyCase().MatchString(written) && !wordy().MatchString(written)):
		return written
	}
	return ""
}

// candidate is a token among its words, which are in lower case.
type candidate struct {
	written string
	// before and after are all that is in reach; lead and tail are the parts of them in the token's sentence.
	before, after, lead, tail string
	alone                     bool // on its line
	spent                     bool
}

// other stands in for the name of a code of another kind.
const other = "\x00"

func surroundings(text string, start, end int) candidate {
	before, after := text[max(0, start-reach):start], text[end:min(len(text), end+reach)]
	lineEnd, _, _ := strings.Cut(after, "\n")
	alone := nothing().MatchString(before[strings.LastIndexByte(before, '\n')+1:]) && nothing().MatchString(lineEnd)

	// A token that starts a paragraph belongs to the sentence above.
	lead, tail := before, after
	if stops := stop().FindAllStringIndex(strings.TrimRight(before, " \t\n*"), -1); stops != nil {
		lead = before[stops[len(stops)-1][0]:]
	}
	if at := stop().FindStringIndex(after); at != nil {
		tail = after[:at[0]]
	}
	words := func(text string) string { return otherCode().ReplaceAllString(strings.ToLower(text), other) }
	return candidate{before: words(before), after: words(after), lead: words(lead), tail: words(tail), alone: alone}
}

// sinceCue gives what follows the last name of a code in text, if that is the name of a one-time code.
func sinceCue(text string) (string, bool) {
	cues := cue().FindAllStringIndex(text, -1)
	if cues == nil {
		return "", false
	}
	rest := text[cues[len(cues)-1][1]:]
	return rest, !strings.Contains(rest, other)
}

func (c candidate) isCode() bool {
	between, named := sinceCue(c.lead)
	direct := named && onlyLink().MatchString(between)
	lettered := !numeric().MatchString(c.written)
	if never().MatchString(c.before) || unit().MatchString(c.after) || lettered && sale().MatchString(c.lead+c.tail) {
		return false
	}
	if year().MatchString(c.written) {
		return direct && between != " " || c.namedAfter()
	}
	if direct {
		return true
	}
	if c.isAnothers(between, named) {
		return false
	}
	if named && endsInLink().MatchString(between) || c.namedAfter() ||
		enter().MatchString(c.lead) && (toSignIn().MatchString(c.tail) || cue().MatchString(c.tail)) {
		return true
	}
	if !c.alone || c.spent || strings.Contains(c.lead, other) {
		return false
	}
	if named {
		return true
	}
	// From further off, words explain only what is too long for a house number and is not the next line of an address.
	_, above := sinceCue(c.before)
	below, _, _ := strings.Cut(strings.TrimSpace(c.after), "\n")
	return len(c.written) >= 6 && setOff().MatchString(c.before) && (above || cue().MatchString(below))
}

// isAnothers reports whether the token is the number of the thing that is named just before it. "The code for your
// order: 123456" gives a code; "the code for order 123456" and "Order: 123456" do not.
func (c candidate) isAnothers(between string, named bool) bool {
	owned := thing().FindStringSubmatch(c.before)
	switch {
	case owned == nil:
		return false
	case c.alone && strings.Contains(c.lead, "verify "): // a heading, such as "Verify your account"
		return false
	default:
		return !named || strings.Trim(owned[1], " ") == "" || len(strings.Fields(between)) < 3 || !c.alone && strings.Contains(between, ",")
	}
}

func (c candidate) namedAfter() bool {
	at := cue().FindStringIndex(c.tail)
	return at != nil && at[0] < 60 && isYour().MatchString(c.tail) && !strings.ContainsAny(c.tail[:at[0]], other+",;")
}
