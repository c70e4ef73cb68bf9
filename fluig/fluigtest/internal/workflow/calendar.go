package workflow

import "time"

// WorkDay is the working time of one day in the only calendar: 08:00 to 12:00 and 13:00 to 17:00, Monday to Friday.
const WorkDay = 8 * time.Hour

// Zone returns the server's time zone, that of São Paulo.
func Zone() *time.Location { return time.FixedZone("-03", -3*60*60) }

// firstMonday is the origin from which working time is counted.
func firstMonday() time.Time { return time.Date(1970, time.January, 5, 0, 0, 0, 0, Zone()) }

// worked returns the working time between the origin and t.
func worked(t time.Time) time.Duration {
	const day = 24 * time.Hour
	since := t.Sub(firstMonday())
	weeks, weekday, clock := since/(7*day), since%(7*day)/day, since%day
	total := (weeks*5 + min(weekday, 5)) * WorkDay
	if weekday < 5 {
		total += min(max(clock-8*time.Hour, 0), 4*time.Hour) + min(max(clock-13*time.Hour, 0), 4*time.Hour)
	}
	return total
}

// WorkTime returns the working time between two moments.
func WorkTime(from, to time.Time) time.Duration { return worked(to) - worked(from) }

// AddWorkTime moves t by working time. Forwards it stops at the end of a shift, backwards at the start of one.
func AddWorkTime(t time.Time, d time.Duration) time.Time {
	const shift = WorkDay / 2
	if d == 0 {
		return t
	}
	total := worked(t) + d
	shifts, rest := total/shift, total%shift
	if rest == 0 && d > 0 {
		shifts, rest = shifts-1, shift
	}
	days := int(shifts / 2)
	start := 8*time.Hour + shifts%2*5*time.Hour
	return firstMonday().AddDate(0, 0, days/5*7+days%5).Add(start + rest)
}
