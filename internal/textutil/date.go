package textutil

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// These patterns match a date that is already in lower case.
const (
	weekday   = `^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b`
	timeOfDay = `(t|\s+(at\s+)?)\d\d?:\d\d(:\d\d(\.\d+)?)?(\s*[ap]m)?`
	timeZone  = `(\s*[+-]\d\d?(:?\d\d)?|\s*(z|utc|gmt|[a-z]{1,2}[sd]?t)\b)*`
)

var (
	ignoredParts = regexp.MustCompile(weekday + "|" + timeOfDay + timeZone)
	// packedDate matches a date with no separators, such as 20261201.
	packedDate = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)$`)
	ordinal    = regexp.MustCompile(`(\d)(st|nd|rd|th)\b( of\b)?`)
	separators = regexp.MustCompile(`[\s\p{Zs}\p{Pd},./]+`)
)

// ParseDate reads a day in any common spelling, and returns its start in UTC. A timestamp gives
// the day as it is written, whatever its zone. A date such as 01/02/2026 is refused as ambiguous.
func ParseDate(text string) (time.Time, error) {
	day, hasDay, err := ParseEndDate(text)
	if err == nil && !hasDay {
		return time.Time{}, fmt.Errorf("%q names a month, and no day of it", text)
	}
	return day, err
}

// ParseEndDate is like [ParseDate], but also takes a month with no day. It then returns
// the last day of that month, and hasDay is false.
func ParseEndDate(text string) (day time.Time, hasDay bool, err error) {
	fail := func(why string, args ...any) (time.Time, bool, error) {
		return time.Time{}, false, fmt.Errorf("%q %s", text, fmt.Sprintf(why, args...))
	}
	w, ok := splitDate(text)
	switch {
	case !ok || len(w.rest) > 3 || len(w.rest) > 2 && w.year != 0 || len(w.rest) < 2 && w.year == 0:
		return fail("is not a date")
	case w.year == 0:
		return fail("has no year of four digits")
	case len(w.rest) == 0:
		return fail("names a year, and no day of it")
	case len(w.rest) == 1:
		if first, exists := calendarDay(w.year, w.rest[0], 1); exists {
			return first.AddDate(0, 1, -1), false, nil
		}
		return fail("is not a date")
	}
	day, exists := calendarDay(w.year, w.rest[0], w.rest[1])
	if swapped, also := calendarDay(w.year, w.rest[1], w.rest[0]); also && !w.monthFirst {
		if exists && !swapped.Equal(day) {
			return fail("is ambiguous: it may be %s or %s", swapped.Format("2 January"), day.Format("2 January"))
		}
		day, exists = swapped, true
	}
	if !exists {
		return fail("is no day of the calendar")
	}
	return day, true, nil
}

// dateParts holds the numbers of a date, before it is known which is the month and which the day.
type dateParts struct {
	year int
	rest []int
	// monthFirst is set if rest must start with the month, because the month was named or followed the year.
	monthFirst bool
}

func splitDate(text string) (w dateParts, ok bool) {
	text = ignoredParts.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), " ")
	text = ordinal.ReplaceAllString(packedDate.ReplaceAllString(text, "$1-$2-$3"), "$1")
	named := false
	for i, word := range strings.Fields(separators.ReplaceAllString(text, " ")) {
		n, err := strconv.Atoi(word)
		switch month := monthOf(word); {
		case month != 0 && !named:
			w.rest, w.monthFirst, named = append([]int{month}, w.rest...), true, true
		case err == nil && len(word) <= 2:
			w.rest = append(w.rest, n)
		case len(word) == 4 && n >= 1000 && w.year == 0:
			w.year, w.monthFirst = n, w.monthFirst || i == 0
		default:
			return w, false
		}
	}
	return w, true
}

func monthOf(word string) int {
	for month := time.January; month <= time.December; month++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

// calendarDay reports whether the day exists, because time.Date would turn 31 April into 1 May.
func calendarDay(year, month, day int) (t time.Time, exists bool) {
	t = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t, int(t.Month()) == month && t.Day() == day
}

// DateOf returns the day on which a moment falls in its own zone, as the start of that day in UTC.
func DateOf(moment time.Time) time.Time {
	day, _ := calendarDay(moment.Year(), int(moment.Month()), moment.Day())
	return day
}

// FormatDate gives a day as 2026-12-01, or "" if it is zero.
func FormatDate(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return day.Format(time.DateOnly)
}

// estimateMark starts a date that is only expected.
const estimateMark = "~"

// ParseEstimate reads a date that is only expected, such as "~Jan 2025", and returns the last day of its
// month. isEstimate is false if the text does not start with a tilde.
func ParseEstimate(text string) (month time.Time, isEstimate bool, err error) {
	bare, isEstimate := strings.CutPrefix(strings.TrimSpace(text), estimateMark)
	if !isEstimate {
		return time.Time{}, false, nil
	}
	day, _, err := ParseEndDate(bare)
	if err != nil {
		return time.Time{}, true, err
	}
	return day.AddDate(0, 0, 1-day.Day()).AddDate(0, 1, -1), true, nil
}

// FormatEstimate gives a day that is only expected as ~Jan 2025, or "" if it is zero.
func FormatEstimate(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return estimateMark + day.Format("Jan 2006")
}
