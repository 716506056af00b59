package jobs

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"rote/internal/fault"
	"rote/internal/player"
)

// maxSelectionBytes bounds a list of rows as text.
const maxSelectionBytes = 1 << 20

// Span is the rows from one number to another, both included.
type Span struct{ From, To int }

// Range picks rows by their numbers. Its spans are in order and apart. An empty Range picks all.
type Range []Span

// Retry picks rows to run again, by their numbers or by how they ended. The zero value picks none.
type Retry struct {
	Rows     Range
	Statuses []player.RowStatus
}

// ParseRange reads a list such as "3", "10-20", "50-" or "1,4,7-9".
func ParseRange(text string) (Range, error) {
	retry, err := parseSelection(text, nil, `a number or a range, such as 7, 10-20 or 50-`)
	return retry.Rows, err
}

// ParseRetry reads the same, and the words failed, unknown and skipped.
func ParseRetry(text string) (Retry, error) {
	return parseSelection(text, []player.RowStatus{player.Failed, player.Unknown, player.Skipped}, `failed, unknown, skipped, a number or a range such as 10-20`)
}

func parseSelection(text string, words []player.RowStatus, expected string) (retry Retry, err error) {
	if len(text) > maxSelectionBytes {
		return retry, fault.New(fault.LimitExceeded, "the list of rows is longer than %d bytes; use ranges", maxSelectionBytes)
	}
	var spans []Span
	for part := range strings.SplitSeq(text, ",") {
		part = strings.TrimSpace(part)
		span, isSpan := parseSpan(part)
		switch status := player.RowStatus(strings.ToLower(part)); {
		case slices.Contains(words, status):
			retry.Statuses = append(retry.Statuses, status)
		case !isSpan:
			return retry, fault.New(fault.InvalidArgument, "%.40q is not %s", part, expected)
		case span.From < 1 || span.To < span.From:
			return retry, fault.New(fault.InvalidArgument, "%.40q picks no row; rows count from 1, and a range goes upwards", part)
		default:
			spans = append(spans, span)
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.From, b.From) })
	for _, span := range spans {
		if last := len(retry.Rows) - 1; last >= 0 && span.From <= retry.Rows[last].To {
			retry.Rows[last].To = max(retry.Rows[last].To, span.To)
		} else {
			retry.Rows = append(retry.Rows, span)
		}
	}
	return retry, nil
}

func parseSpan(text string) (Span, bool) {
	from, to, isRange := strings.Cut(strings.NewReplacer("..", "-", "–", "-", ":", "-", " ", "").Replace(text), "-")
	if !isRange {
		to = from
	} else if to == "" {
		to = strconv.Itoa(math.MaxInt32)
	}
	first, firstErr := strconv.Atoi(from)
	last, lastErr := strconv.Atoi(to)
	return Span{first, last}, firstErr == nil && lastErr == nil
}

func (r Range) has(number int) bool {
	at, _ := slices.BinarySearchFunc(r, number, func(s Span, number int) int { return cmp.Compare(s.To, number) })
	return len(r) == 0 || (at < len(r) && r[at].From <= number)
}

// count gives how many of so many rows it picks.
func (r Range) count(rows int) (count int) {
	if len(r) == 0 {
		return rows
	}
	for _, span := range r {
		count += max(min(span.To, rows)-span.From+1, 0)
	}
	return count
}

// first lists the first so many numbers that it picks.
func (r Range) first(count int) []int {
	numbers := make([]int, 0, count)
	if len(r) == 0 {
		r = Range{{1, count}}
	}
	for _, span := range r {
		for number := span.From; number <= span.To && len(numbers) < count; number++ {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// String gives the text that ParseRange reads.
func (r Range) String() string {
	parts := make([]string, len(r))
	for i, span := range r {
		if parts[i] = strconv.Itoa(span.From); span.To == math.MaxInt32 {
			parts[i] += "-"
		} else if span.To > span.From {
			parts[i] += "-" + strconv.Itoa(span.To)
		}
	}
	return strings.Join(parts, ", ")
}

func (r Range) check(rows int) error {
	if len(r) > 0 && r[len(r)-1].From > rows {
		return fault.New(fault.InvalidArgument, "there is no row %d: the data has %d. Rows count from 1, without the header", r[len(r)-1].From, rows)
	}
	return nil
}

func (r Retry) isEmpty() bool { return len(r.Rows)+len(r.Statuses) == 0 }

// asksFor never picks a row that is done.
func (r Retry) asksFor(number int, status player.RowStatus) bool {
	return status != player.Done && (slices.Contains(r.Statuses, status) || (len(r.Rows) > 0 && r.Rows.has(number)))
}
