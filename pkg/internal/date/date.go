// Package date reads a day as people write it.
package date

import (
	"fmt"
	"strings"
	"time"
)

// Parse returns the start of a day, in UTC.
func Parse(text string) (time.Time, error) {
	day, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	if err != nil {
		return day, fmt.Errorf("%q is not a date", text)
	}
	return day, nil
}

// Format gives a day as 2026-12-01, or "" if it is zero.
func Format(day time.Time) string {
	if day.IsZero() {
		return ""
	}
	return day.Format(time.DateOnly)
}
