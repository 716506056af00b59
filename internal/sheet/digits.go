package sheet

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rote/internal/lazy"
)

// Plain numbers are laid out here, since excelize shows 1.005 under 0.00 as 1.00 where Excel shows 1.01, and
// heeds neither a section for zero nor a condition, which Excel's own format for phone numbers has.

// section is one of a format's parts between semicolons.
type section struct {
	tokens []string
	// op and limit are a condition such as [<=999], if it has one.
	op    string
	limit float64
	// cell is the section's cell in the scratch workbook, if it is a date, a time, a fraction or an exponent.
	cell string
}

var (
	formatToken = lazy.Regexp(`(?s)"[^"]*"|[\\_*].|\[[^\]]*\]|(?i:general|e[+-])|.`)
	condition   = lazy.Regexp(`^\[(<=|>=|<>|<|>|=)\s*(-?[\d.]+)\]$`)
	datePart    = lazy.Regexp(`^(?i)[dy]$`)
	timePart    = lazy.Regexp(`^(?i)([hms]|\[(h+|m+|s+)\])$`)
	exponent    = lazy.Regexp(`^(?i)e[+-]$`)
)

// sectionsOf leaves out the section for text.
func sectionsOf(code string) []section {
	sections := []section{{}}
	for _, token := range formatToken().FindAllString(code, -1) {
		last := &sections[len(sections)-1]
		switch match := condition().FindStringSubmatch(token); {
		case token == ";":
			sections = append(sections, section{})
		case match != nil:
			last.op = match[1]
			last.limit, _ = strconv.ParseFloat(match[2], 64)
		default:
			last.tokens = append(last.tokens, token)
		}
	}
	return slices.DeleteFunc(sections[:min(len(sections), 3)], func(s section) bool { return slices.Contains(s.tokens, "@") })
}

func (s section) has(part *regexp.Regexp) bool {
	return slices.ContainsFunc(s.tokens, part.MatchString)
}

// isPlain reports whether layOut can show the section.
func (s section) isPlain() bool {
	fraction := slices.Contains(s.tokens, "/") && slices.Contains(s.tokens, "?")
	return !fraction && !s.has(datePart()) && !s.has(timePart()) && !s.has(exponent())
}

// pick finds the section for a value. One that is for negative numbers alone spells their sign itself.
func pick(sections []section, value float64) (chosen section, shown float64, ok bool) {
	for i, s := range sections {
		op, last := s.op, i == len(sections)-1
		switch {
		case op != "":
		case i == 1 && (!last || sections[0].op == ""):
			op = "<"
		case last:
			return s, value, true
		case len(sections) == 2:
			op = ">="
		default:
			op = ">"
		}
		if value < s.limit && strings.Contains(op, "<") || value > s.limit && strings.Contains(op, ">") || value == s.limit && strings.Contains(op, "=") {
			if op == "<" && s.limit <= 0 {
				value = math.Abs(value)
			}
			return s, value, true
		}
	}
	return section{}, value, false
}

func isPlace(token string) bool { return token == "0" || token == "#" || token == "?" }

// layOut puts a value's digits in the section's places, rounding half away from zero in decimal.
func (s section) layOut(value float64) string {
	plain := strconv.FormatFloat(math.Abs(value), 'f', -1, 64)
	exact, _ := new(big.Rat).SetString(plain)
	point := slices.Index(s.tokens, ".")
	if point < 0 {
		point = len(s.tokens)
	}
	// before and after index the places on each side of the point.
	var before, after []int
	out, grouped, general := make([]string, len(s.tokens)), false, false
	for i, token := range s.tokens {
		switch {
		case isPlace(token) && i < point:
			before = append(before, i)
		case isPlace(token):
			after = append(after, i)
		case token == "," && len(before) > 0 && i+1 < len(s.tokens) && isPlace(s.tokens[i+1]):
			grouped = true
		case token == "," && i > 0 && len(before) > 0 && out[i-1] == "":
			exact.Quo(exact, big.NewRat(1000, 1))
		case token == "%":
			exact.Mul(exact, big.NewRat(100, 1))
			out[i] = token
		case strings.EqualFold(token, "general"):
			out[i], general = plain, true
		default:
			out[i] = literal(token)
		}
	}
	whole, decimals, _ := strings.Cut(exact.FloatString(len(after)), ".")
	whole = strings.TrimLeft(whole, "0")
	negative := value < 0 && (general || strings.Trim(whole+decimals, "0") != "")
	for n, i := range after {
		if strings.Trim(decimals[n:], "0") != "" || slices.ContainsFunc(after[n:], func(i int) bool { return s.tokens[i] == "0" }) {
			out[i] = decimals[n : n+1]
		}
	}
	if len(before) == 0 && point < len(out) {
		out[point] = whole + "."
	}
	// The first place takes all digits that are left.
	for n, written := len(before)-1, 0; n >= 0; n-- {
		i := before[n]
		if whole == "" && s.tokens[i] == "0" {
			whole = "0"
		}
		for more := true; more && whole != ""; more = n == 0 {
			if grouped && written > 0 && written%3 == 0 {
				out[i] = "," + out[i]
			}
			out[i], whole, written = whole[len(whole)-1:]+out[i], whole[:len(whole)-1], written+1
		}
	}
	shown := strings.TrimSpace(strings.Join(out, ""))
	if negative && shown != "" {
		return "-" + shown
	}
	return shown
}

// literal gives what a token shows. Padding and colours show nothing.
func literal(token string) string {
	switch {
	case len(token) == 1:
		return token
	case token[0] == '"':
		return token[1 : len(token)-1]
	case token[0] == '\\':
		return token[1:]
	case strings.HasPrefix(token, "[$"):
		currency, _, _ := strings.Cut(token[2:len(token)-1], "-")
		return currency
	case strings.ContainsAny(token[:1], "_*["):
		return ""
	}
	return token
}
