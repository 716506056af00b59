package macro

import (
	"encoding/json"
	"math/big"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"rote/internal/lazy"
)

// builtinSpec declares a variable that is always there.
type builtinSpec struct {
	name, about string
	value       func(Scope) any
}

var builtinTable = []builtinSpec{
	{"$row", "the number of the data row, from 1", func(s Scope) any { return number(s.Row) }},
	{"$index", "the turn of the innermost loop, from 1", func(s Scope) any { return number(s.Index) }},
	{"$date", "today, as 2031-03-09", func(s Scope) any { return s.now().Format(time.DateOnly) }},
	{"$time", "the time of day, as 14:30:05", func(s Scope) any { return s.now().Format(time.TimeOnly) }},
	{"$timestamp", "milliseconds since 1970", func(s Scope) any { return json.Number(strconv.FormatInt(s.now().UnixMilli(), 10)) }},
	{"$random", "8 random small letters and digits, new at each use", func(Scope) any { return randomText(8) }},
	{"$uuid", "a random UUID, new at each use", func(Scope) any { return uuid.NewString() }},
}

var builtins = func() map[string]func(Scope) any {
	byName := map[string]func(Scope) any{}
	for _, builtin := range builtinTable {
		byName[builtin.name] = builtin.value
	}
	return byName
}()

func (s Scope) now() time.Time {
	if s.Now.IsZero() {
		return time.Now()
	}
	return s.Now
}

func number(n int) json.Number { return json.Number(strconv.Itoa(n)) }

// function declares one function of the template language.
type function struct {
	usage, about string
	least, most  int
	run          func(args []any) (any, error)
}

func (f *function) name() string {
	name, _, _ := strings.Cut(f.usage, "(")
	return name
}

var functionTable = []*function{
	{"upper(x)", "x in capitals", 1, 1, onText(strings.ToUpper)},
	{"lower(x)", "x in small letters", 1, 1, onText(strings.ToLower)},
	{"trim(x)", "x without white space at its ends", 1, 1, onText(strings.TrimSpace)},
	{"random(n)", "n random small letters and digits", 1, 1, random},
	{"pad(x, n)", "x with zeros in front, up to n characters", 2, 2, pad},
	{"length(x)", "the number of items in a list, or of characters in text", 1, 1, length},
	{"replace(x, old, new)", "x with each old changed to new", 3, 3, replace},
	{"join(list, separator)", "the items as one text; the separator is a comma and a space unless given", 1, 2, join},
	{"item(list, n)", "the item at n, counted from 0", 2, 2, itemAt},
	{"append(list, x)", "the list with x at its end", 2, 2, appended},
	{"urlencode(x)", "x percent-encoded, slashes too", 1, 1, onText(urlEncode)},
	{"add(a, b)", "the exact sum; a negative b subtracts", 2, 2, add},
	{"totp(secret.NAME)", "the one-time code of that secret, at the moment of typing", 1, 1, totp},
}

var functions = func() map[string]*function {
	byName := map[string]*function{}
	for _, f := range functionTable {
		byName[f.name()] = f
	}
	return byName
}()

func functionNames() []string { return each(functionTable, (*function).name) }

func onText(change func(string) string) func([]any) (any, error) {
	return func(args []any) (any, error) { return change(Text(args[0])), nil }
}

// urlEncode writes a space as %20, which unlike + means the same in every part of a URL.
func urlEncode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func randomText(size int) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyz0123456789"
	text := make([]byte, size)
	for i := range text {
		text[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(text)
}

func sizeArgument(arg any) (int, error) {
	size, err := ParseCount(Text(arg))
	if err != nil {
		return 0, err
	}
	return size, checkFilled(size)
}

func random(args []any) (any, error) {
	size, err := sizeArgument(args[0])
	if err != nil {
		return nil, err
	}
	return randomText(size), nil
}

func pad(args []any) (any, error) {
	size, err := sizeArgument(args[1])
	if err != nil {
		return nil, err
	}
	text := Text(args[0])
	zeros := strings.Repeat("0", max(0, size-utf8.RuneCountInString(text)))
	if digits, negative := strings.CutPrefix(text, "-"); negative && decimalForm().MatchString(text) {
		return "-" + zeros + digits, nil
	}
	return zeros + text, nil
}

func length(args []any) (any, error) {
	if list, ok := asList(args[0]); ok {
		return number(len(list)), nil
	}
	if object, ok := asObject(args[0]); ok {
		return number(len(object)), nil
	}
	return number(utf8.RuneCountInString(Text(args[0]))), nil
}

func replace(args []any) (any, error) {
	text, from, to := Text(args[0]), Text(args[1]), Text(args[2])
	if from == "" {
		return text, nil
	}
	if err := checkFilled(len(text) + strings.Count(text, from)*(len(to)-len(from))); err != nil {
		return nil, err
	}
	return strings.ReplaceAll(text, from, to), nil
}

func itemAt(args []any) (any, error) {
	list, ok := asList(args[0])
	if !ok {
		return nil, invalid("%s is not a list", quote(Text(args[0])))
	}
	index, err := ParseCount(Text(args[1]))
	if err != nil {
		return nil, err
	}
	if index >= len(list) {
		return nil, invalid("there is no item %d in a list of %d, counted from 0", index, len(list))
	}
	return list[index], nil
}

func appended(args []any) (any, error) {
	list, ok := asList(args[0])
	if !ok {
		return nil, invalid("%s is not a list", quote(Text(args[0])))
	}
	longer := append(slices.Clone(list), args[1])
	return longer, checkFilled(len(Text(longer)))
}

func join(args []any) (any, error) {
	list, ok := asList(args[0])
	if !ok {
		return nil, invalid("%s is not a list", quote(Text(args[0])))
	}
	separator := ", "
	if len(args) > 1 {
		separator = Text(args[1])
	}
	var out strings.Builder
	for i, item := range list {
		if i > 0 {
			out.WriteString(separator)
		}
		out.WriteString(Text(item))
		if err := checkFilled(out.Len()); err != nil {
			return nil, err
		}
	}
	return out.String(), nil
}

// add keeps as many decimal places as its arguments have, so that 1.50 and 1 make 2.50.
func add(args []any) (any, error) {
	sum, places := new(big.Rat), 0
	for _, arg := range args {
		text := strings.TrimSpace(Text(arg))
		term, ok := parseDecimal(text)
		if !ok {
			return nil, invalid("%s is not a number; %s", quote(text), numberAdvice)
		}
		needed, _ := term.FloatPrec()
		if _, written, _ := strings.Cut(text, "."); !strings.ContainsAny(written, "eE") {
			needed = max(needed, len(written))
		}
		places = max(places, needed)
		sum.Add(sum, term)
	}
	return json.Number(sum.FloatString(places)), nil
}

const numberAdvice = "a number is digits with at most one decimal point, and replace() can take out separators and units"

var decimalForm = lazy.Regexp(`^[+-]?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][+-]?[0-9]{1,3})?$`)

func parseDecimal(text string) (*big.Rat, bool) {
	// Arithmetic on big numbers takes more than linear time.
	const mostDigits = 2000
	if len(text) > mostDigits || !decimalForm().MatchString(text) {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}
