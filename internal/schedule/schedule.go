// Package schedule says when a cron expression fires in a time zone.
package schedule

import (
	"errors"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no database of time zones.

	"github.com/robfig/cron/v3"

	"rote/internal/fault"
	"rote/internal/lazy"
)

// MaxBytes bounds an expression.
const MaxBytes = 1000

const form = `give five fields (minute, hour, day of month, month, day of week), such as "30 8 * * MON-FRI", or @hourly, @daily, @weekly, @monthly or @yearly`

// Schedule is a set of wall-clock times in one zone.
type Schedule struct {
	// wall is asked in UTC, where no clock changes. In a real zone it would drop a skipped time and repeat a repeated one.
	wall cron.Schedule
	zone *time.Location
}

// Parse reads a cron expression. zone is an IANA name, or empty for the computer's own zone.
func Parse(expression, zone string) (*Schedule, error) {
	if len(expression) > MaxBytes {
		return nil, fault.New(fault.LimitExceeded, "the schedule is longer than %d bytes", MaxBytes)
	}
	bad := func(format string, args ...any) (*Schedule, error) {
		return nil, fault.New(fault.InvalidArgument, "the schedule %q "+format, append([]any{expression}, args...)...)
	}
	fields := strings.Fields(strings.ToLower(expression))
	switch {
	case len(fields) == 0:
		return bad("is empty; %s", form)
	case strings.Contains(fields[0], "tz="):
		return bad("names a time zone; give the zone apart from it")
	case fields[0] == "@every":
		return bad(`is an interval; give times on the clock, such as "*/15 * * * *" for every 15 minutes`)
	case len(fields) == 5:
		fields[4] = sundayAsZero(fields[4])
		if name, err := firstBadField(fields); err != nil {
			return bad("has a bad %s: %v", name, err)
		}
	}
	wall, err := cron.ParseStandard(strings.Join(fields, " "))
	if err != nil {
		return bad("cannot be read; %s", form)
	}
	// The five years that cron looks ahead from here hold every date.
	if wall.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return bad("never fires, since there is no such date")
	}
	s := &Schedule{wall: wall, zone: time.Local}
	if zone != "" {
		if s.zone, err = time.LoadLocation(zone); err != nil {
			return nil, fault.New(fault.InvalidArgument, "the time zone %.60q is not known; give an IANA name, such as Europe/Berlin, America/New_York or UTC", zone)
		}
	}
	return s, nil
}

// firstBadField tries each field alone, since cron's errors do not say which one they are about.
func firstBadField(fields []string) (string, error) {
	for i, name := range []string{"minute (0-59)", "hour (0-23)", "day of month (1-31)", "month (1-12 or JAN-DEC)", "day of week (0-7 or SUN-SAT)"} {
		// cron takes a field of commas alone, and then searches without end.
		if strings.Trim(fields[i], ",") == "" {
			return name, errors.New("it holds no value")
		}
		alone := []string{"*", "*", "*", "*", "*"}
		alone[i] = fields[i]
		if _, err := cron.ParseStandard(strings.Join(alone, " ")); err != nil {
			return name, err
		}
	}
	return "", nil
}

var upToSunday = lazy.Regexp(`^([1-6]|mon|tue|wed|thu|fri|sat)-(7|sun)$|^(0)-7$`)

// sundayAsZero allows 7 and FRI-SUN, as crontab does. The library's week ends on Saturday.
func sundayAsZero(days string) string {
	list := strings.Split(days, ",")
	for i, day := range list {
		if list[i] = upToSunday().ReplaceAllString(day, "$1$3-6,0"); day == "7" {
			list[i] = "0"
		}
	}
	return strings.Join(list, ",")
}

// Next returns the first firing after a moment, in the schedule's zone. A time that the clocks show twice
// fires the first time only. Times that they skip fire once, at the moment of the jump.
func (s *Schedule) Next(after time.Time) time.Time {
	for wall := wallClock(after.In(s.zone)); ; {
		next := s.wall.Next(wall)
		// cron gives up after five years, and leap days can be eight apart.
		if next.IsZero() {
			wall = wall.AddDate(4, 0, 0)
			continue
		}
		if at := s.firstReaching(next); at.After(after) {
			return at
		}
		wall = next
	}
}

// wallClock gives what the clock shows at t, as a time in UTC.
func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

// firstReaching returns the first moment at which the zone's clocks show wall or later. time.Date leaves
// open which it takes of two such moments.
func (s *Schedule) firstReaching(wall time.Time) time.Time {
	// No zone is a day ahead of UTC.
	for from := wall.Add(-24 * time.Hour).In(s.zone); ; {
		at := from.Add(max(0, wall.Sub(wallClock(from))))
		_, end := from.ZoneBounds()
		// Far ahead, at the end of a leap year, ZoneBounds can give an end that has passed. No clocks change then.
		if !end.After(from) || at.Before(end) {
			return at
		}
		from = end
	}
}
