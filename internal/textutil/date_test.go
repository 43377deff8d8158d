package textutil_test

import (
	"strings"
	"testing"

	"github.com/olmcompat/olmcompat/internal/textutil"
)

func TestEverySpellingGivesTheSameDay(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-12-01": {
			"2026-12-01", " 2026-12-1 ", "2026/12/01", "2026.12.01", "20261201", "2026‑12‑01", "2026-12-01T23:30:00-08:00", "2026-12-01t00:10:00.123z",
			"2026-12-01 00:00:00", "2026-12-01 00:00:00 +0100 CET", "Dec 1, 2026", "DEC. 1ST, 2026", "1 December 2026", "1\u00a0december\u00a02026", "01-Dec-2026",
			"1st of December 2026", "Tuesday, December 1, 2026 at 3:04 PM", "Tue Dec  1 14:32:56 UTC 2026", "Tue, 01 Dec 2026 14:32:56 GMT",
		},
		"2023-09-05": {"Sept 5, 2023", "5 sep 2023", "2023 September 5"},
		"2026-08-25": {"25/08/2026", "8/25/2026", "25.8.2026", "25 August 2026 10:00"},
		"2026-03-03": {"03/03/2026"},
	} {
		for _, text := range spellings {
			if day, err := textutil.ParseDate(
				text,
			); err != nil || textutil.FormatDate(day) != want ||
				day != textutil.DateOf(day) {
				t.Errorf("%q is %v, %v; want %s", text, day, err, want)
			}
		}
	}
}

func TestARefusalNamesItsCause(t *testing.T) {
	for want, texts := range map[string][]string{
		"is ambiguous: it may be 1 December or 12 January": {"01/12/2026", "1.12.2026", "01-12-2026 10:00"},
		"names a month, and no day of it":                  {"2026-12", "Dec 2026", "12/2026"},
		"names a year, and no day of it":                   {"2026"},
		"has no year of four digits":                       {"Dec 1", "01/12/26", "1-Dec-26"},
		"is no day of the calendar":                        {"2026-02-29", "2026-13-01", "31 June 2026", "13/13/2026", "2026-00-10"},
		"is not a date":                                    {"", "soon", "true", "46357", "2026-12-01-02", "May June 2026", "2026-13", "2026-12-01 or later", "0001-01-01"},
	} {
		for _, text := range texts {
			if day, err := textutil.ParseDate(
				text,
			); err == nil || !strings.HasSuffix(err.Error(), want) ||
				!day.IsZero() {
				t.Errorf("%q is %v, %v; want %q", text, day, err, want)
			}
		}
	}
}

func TestAMonthEndsOnItsLastDay(t *testing.T) {
	if day, whole, err := textutil.ParseEndDate(
		"Feb 2024",
	); textutil.FormatDate(day) != "2024-02-29" || whole ||
		err != nil {
		t.Errorf("got %v, %v, %v", day, whole, err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Tue, 1st Dec 2026 14:32:56 +01:00")
	f.Add("25/12/2026")
	f.Fuzz(func(t *testing.T, text string) {
		if day, err := textutil.ParseDate(text); err == nil {
			if again, err := textutil.ParseDate(textutil.FormatDate(day)); err != nil || !again.Equal(day) {
				t.Errorf("%q is %v, which reads back as %v, %v", text, day, again, err)
			}
		}
	})
}
