// Package period turns "last_month", or a first and a last day, into a span of
// time on the São Paulo clock, whatever the zone of this machine or the server.
package period

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows has no zone database

	"github.com/go-fluig/go-fluig/fluig"
)

const (
	zoneName = "America/Sao_Paulo"
	maxDays  = 3660
	lastN    = "last_n_days"
	names    = "today, yesterday, this_week, last_week, this_month, last_month, this_year, last_year, " + lastN
)

var zone = sync.OnceValue(func() *time.Location {
	location, _ := time.LoadLocation(zoneName) // embedded, so it is always found
	return location
})

// Zone returns America/Sao_Paulo.
func Zone() *time.Location { return zone() }

// Query names some days, either by Period or by From and To. The zero value means all time.
type Query struct {
	// Period is today, yesterday, this_week, last_week, this_month, last_month,
	// this_year, last_year or last_n_days. Weeks start on Monday.
	Period   string
	Days     int    // for last_n_days: how many, ending today
	From, To string // inclusive, as YYYY-MM-DD; either may be empty
}

// Resolved says which days a named period stood for.
type Resolved struct {
	Period        string `json:"period"`
	ReferenceDate string `json:"referenceDate"`
	From          string `json:"from"`
	To            string `json:"to"`
	TimeZone      string `json:"timeZone"`
}

// Span runs from Start up to, but not including, End. A zero bound is open.
type Span struct{ Start, End time.Time }

// Contains reports whether t is in the span. Only the zero span contains the zero time.
func (s Span) Contains(t time.Time) bool {
	if s.Start.IsZero() && s.End.IsZero() {
		return true
	}
	return !t.IsZero() && !t.Before(s.Start) && (s.End.IsZero() || t.Before(s.End))
}

// Resolve returns the span that q means at the instant now. Resolved is nil unless q has a Period.
func (q Query) Resolve(now time.Time) (Span, *Resolved, error) {
	switch {
	case q.Period != "" && (q.From != "" || q.To != ""):
		return Span{}, nil, fluig.Errorf(fluig.ErrInvalid, "period cannot be combined with from or to").WithHint("give one or the other")
	case q.Period == lastN && (q.Days < 1 || q.Days > maxDays):
		return Span{}, nil, fluig.Errorf(fluig.ErrInvalid, "period %s needs days, from 1 to %d", lastN, maxDays)
	case q.Period != lastN && q.Days != 0:
		return Span{}, nil, fluig.Errorf(fluig.ErrInvalid, "days goes only with period %s", lastN)
	case q.Period == "":
		span, err := q.explicit()
		return span, nil, err
	}
	// Days are counted in UTC, where each has 24 hours.
	year, month, day := now.In(zone()).Date()
	today := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	first, last, ok := q.days(today)
	if !ok {
		return Span{}, nil, fluig.Errorf(fluig.ErrInvalid, "unknown period %q", q.Period).WithHint("use one of: %s", names)
	}
	return Span{startOf(first), startOf(last.AddDate(0, 0, 1))},
		&Resolved{q.Period, today.Format(time.DateOnly), first.Format(time.DateOnly), last.Format(time.DateOnly), zoneName}, nil
}

func (q Query) days(today time.Time) (first, last time.Time, ok bool) {
	monday := today.AddDate(0, 0, -(int(today.Weekday())+6)%7)
	month := today.AddDate(0, 0, 1-today.Day())
	year := today.AddDate(0, 0, 1-today.YearDay())
	switch q.Period {
	case "today":
		return today, today, true
	case "yesterday":
		return today.AddDate(0, 0, -1), today.AddDate(0, 0, -1), true
	case "this_week":
		return monday, today, true
	case "last_week":
		return monday.AddDate(0, 0, -7), monday.AddDate(0, 0, -1), true
	case "this_month":
		return month, today, true
	case "last_month":
		return month.AddDate(0, -1, 0), month.AddDate(0, 0, -1), true
	case "this_year":
		return year, today, true
	case "last_year":
		return year.AddDate(-1, 0, 0), year.AddDate(0, 0, -1), true
	case lastN:
		return today.AddDate(0, 0, 1-q.Days), today, true
	}
	return first, last, false
}

func (q Query) explicit() (span Span, err error) {
	if span.Start, err = bound("from", q.From, 0); err != nil {
		return Span{}, err
	}
	if span.End, err = bound("to", q.To, 1); err != nil {
		return Span{}, err
	}
	if !span.End.IsZero() && !span.Start.Before(span.End) {
		return Span{}, fluig.Errorf(fluig.ErrInvalid, "from (%s) is after to (%s)", q.From, q.To)
	}
	return span, nil
}

func bound(name, text string, daysLater int) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse(time.DateOnly, strings.TrimSpace(text))
	if err != nil {
		return time.Time{}, fluig.Errorf(fluig.ErrInvalid, "%s: %q is not a day", name, text).WithHint("write it as YYYY-MM-DD, such as 2026-12-31")
	}
	return startOf(day.AddDate(0, 0, daysLater)), nil
}

// startOf returns the first instant of a day. Until 2018, summer time skipped one midnight a year.
func startOf(day time.Time) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, zone())
	if start.Day() != day.Day() {
		return start.Add(time.Hour)
	}
	return start
}
