package schedule

import (
	"strings"
	"testing"
	"time"

	"rote/internal/fault"
)

func parse(t *testing.T, expression, zone string) *Schedule {
	t.Helper()
	s, err := Parse(expression, zone)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestFirings(t *testing.T) {
	const layout = "2006-01-02T15:04Z07:00"
	// Each list is a moment and then the firings that follow it.
	for _, c := range []struct{ name, expression, zone, list string }{
		{"weekdays", " 30 8 * * MON-FRI ", "Asia/Kolkata", "2026-03-06T03:00Z 2026-03-09T08:30+05:30 2026-03-10T08:30+05:30"},
		{"Sunday as 7", "0 0 * * 7", "UTC", "2026-03-02T00:00Z 2026-03-08T00:00Z"},
		{"up to Sunday", "0 0 * * Sat-Sun", "UTC", "2026-03-02T00:00Z 2026-03-07T00:00Z 2026-03-08T00:00Z 2026-03-14T00:00Z"},
		{"a skipped time", "30 2 * * *", "Europe/Berlin", "2026-03-28T02:30+01:00 2026-03-29T03:00+02:00 2026-03-30T02:30+02:00"},
		{"many skipped times", "*/30 * * * *", "America/New_York", "2026-03-08T01:30-05:00 2026-03-08T03:00-04:00 2026-03-08T03:30-04:00"},
		{"a skipped midnight", "@daily", "America/Santiago", "2026-09-05T12:00-04:00 2026-09-06T01:00-03:00 2026-09-07T00:00-03:00"},
		{"a skipped day", "0 9 * * *", "Pacific/Apia", "2011-12-29T09:00-10:00 2011-12-31T00:00+14:00 2011-12-31T09:00+14:00"},
		{"a repeated time", "30 2 * * *", "Europe/Berlin", "2026-10-25T00:00+02:00 2026-10-25T02:30+02:00 2026-10-26T02:30+01:00"},
		{"a start within the repeat", "30 2 * * *", "Europe/Berlin", "2026-10-25T02:10+01:00 2026-10-26T02:30+01:00"},
		{"a repeated hour", "@hourly", "America/New_York", "2026-11-01T00:30-04:00 2026-11-01T01:00-04:00 2026-11-01T02:00-05:00"},
		{"leap days", "0 0 29 2 *", "UTC", "2096-03-01T00:00Z 2104-02-29T00:00Z"},
		{"the end of a far leap year", "0 12 * * *", "Europe/Berlin", "2040-12-30T12:00+01:00 2040-12-31T12:00+01:00 2041-01-01T12:00+01:00"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, list := parse(t, c.expression, c.zone), strings.Fields(c.list)
			at, err := time.Parse(layout, list[0])
			if err != nil {
				t.Fatal(err)
			}
			for _, want := range list[1:] {
				if at = s.Next(at); at.Format(layout) != want {
					t.Fatalf("got %s, want %s", at.Format(layout), want)
				}
			}
		})
	}
}

func TestADailyTimeFiresOnceOnEveryDay(t *testing.T) {
	for _, zone := range []string{"Europe/London", "America/Havana", "America/Santiago", "Australia/Lord_Howe", "Africa/Casablanca", ""} {
		for _, expression := range []string{"0 0 * * *", "30 1 * * *", "15 2 * * *"} {
			s := parse(t, expression, zone)
			at := s.Next(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
			for range 366 {
				want := wallClock(at).AddDate(0, 0, 1).Format(time.DateOnly)
				if at = s.Next(at); at.Format(time.DateOnly) != want {
					t.Fatalf("%q in %s fired at %s, want on %s", expression, zone, at, want)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"", "", "is empty"},
		{"0 0 8 * * *", "", "give five fields"},
		{"@reboot", "", "give five fields"},
		{"0 24 * * *", "", "bad hour (0-23)"},
		{"0 8 * * monday", "", "bad day of week"},
		{", * * * *", "", "bad minute"},
		{"0 0 30 2 *", "", "never fires"},
		{"@every 5m", "", "is an interval"},
		{"TZ=UTC", "", "names a time zone"},
		{"@daily", "Berlin", `the time zone "Berlin" is not known`},
	} {
		if _, err := Parse(c[0], c[1]); !fault.Is(err, fault.InvalidArgument) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q in %q: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
	if _, err := Parse(strings.Repeat("1,", MaxBytes), ""); !fault.Is(err, fault.LimitExceeded) {
		t.Errorf("got %v for a long expression", err)
	}
}
