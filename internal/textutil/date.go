// Package date reads a day as people write it.
package textutil

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	// extras are a weekday, and a time of day with its zone.
	extras = regexp.MustCompile(
		`^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\b|(t|\s+(at\s+)?)\d\d?:\d\d(:\d\d(\.\d+)?)?(\s*[ap]m)?(\s*[+-]\d\d?(:?\d\d)?|\s*(z|utc|gmt|[a-z]{1,2}[sd]?t)\b)*`,
	)
	// packed is 20261201.
	packed     = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)$`)
	ordinal    = regexp.MustCompile(`(\d)(st|nd|rd|th)\b( of\b)?`)
	separators = regexp.MustCompile(`[\s\p{Zs}\p{Pd},./]+`)
)

// ParseDate returns the start of a day, in UTC. Of a timestamp it takes the day as written, whatever the zone.
func ParseDate(text string) (time.Time, error) {
	day, whole, err := ParseEndDate(text)
	if err == nil && !whole {
		return time.Time{}, fmt.Errorf("%q names a month, and no day of it", text)
	}
	return day, err
}

// ParseEndDate is [ParseDate], but reads a month with no day as its last day, and then reports false.
func ParseEndDate(text string) (day time.Time, whole bool, err error) {
	fail := func(why string, args ...any) (time.Time, bool, error) {
		return time.Time{}, false, fmt.Errorf("%q %s", text, fmt.Sprintf(why, args...))
	}
	w, ok := split(text)
	switch {
	case !ok || len(w.rest) > 3 || len(w.rest) > 2 && w.year != 0 || len(w.rest) < 2 && w.year == 0:
		return fail("is not a date")
	case w.year == 0:
		return fail("has no year of four digits")
	case len(w.rest) == 0:
		return fail("names a year, and no day of it")
	case len(w.rest) == 1:
		if first, exists := on(w.year, w.rest[0], 1); exists {
			return first.AddDate(0, 1, -1), false, nil
		}
		return fail("is not a date")
	}
	day, exists := on(w.year, w.rest[0], w.rest[1])
	if swapped, also := on(w.year, w.rest[1], w.rest[0]); also && !w.ordered {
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

// written is the numbers of a date.
type written struct {
	year int
	rest []int
	// ordered says that rest starts with the month, which has a name or follows the year.
	ordered bool
}

func split(text string) (w written, ok bool) {
	text = extras.ReplaceAllString(strings.ToLower(strings.TrimSpace(text)), " ")
	text = ordinal.ReplaceAllString(packed.ReplaceAllString(text, "$1-$2-$3"), "$1")
	named := false
	for i, word := range strings.Fields(separators.ReplaceAllString(text, " ")) {
		n, err := strconv.Atoi(word)
		switch month := monthOf(word); {
		case month != 0 && !named:
			w.rest, w.ordered, named = append([]int{month}, w.rest...), true, true
		case err == nil && len(word) <= 2:
			w.rest = append(w.rest, n)
		case len(word) == 4 && n >= 1000 && w.year == 0:
			w.year, w.ordered = n, w.ordered || i == 0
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

func on(year, month, day int) (t time.Time, exists bool) {
	t = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return t, int(t.Month()) == month && t.Day() == day
}

// DateOf returns the day on which a moment falls in its own zone, as [ParseDate] gives days.
func DateOf(moment time.Time) time.Time {
	day, _ := on(moment.Year(), int(moment.Month()), moment.Day())
	return day
}

// FormatDate gives a day as 2026-12-01, or "" if it is zero.
func FormatDate(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return day.Format(time.DateOnly)
}
