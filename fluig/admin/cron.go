package admin

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

const (
	dayOfMonth = "day of month"
	dayOfWeek  = "day of week"
)

type cronField struct {
	name      string
	low, high int
	words     string // names of the values, from low
}

// CheckCron returns [fluig.ErrInvalid] unless expression is in Quartz's syntax:
// seconds, minutes, hours, day of month, month, day of week and an optional
// year, with ? in exactly one of the two day fields.
func CheckCron(expression string) error {
	fields := []cronField{
		{"seconds", 0, 59, ""}, {"minutes", 0, 59, ""}, {"hours", 0, 23, ""}, {dayOfMonth, 1, 31, ""},
		{"month", 1, 12, "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"},
		{dayOfWeek, 1, 7, "SUN MON TUE WED THU FRI SAT"}, {"year", 1970, 2199, ""},
	}
	invalid := func(cause error) error {
		return fluig.Errorf(fluig.ErrInvalid, "%q is not a Quartz cron expression: %w", expression, cause).
			WithHint(`the fields are seconds, minutes, hours, day of month, month and day of week; "0 30 2 * * ?" is every day at 02:30`)
	}
	parts := strings.Fields(strings.ToUpper(expression))
	switch {
	case len(parts) == 5:
		return invalid(errors.New("it has 5 fields, as in Unix cron, and Quartz starts with the seconds"))
	case len(parts) < 6 || len(parts) > 7:
		return invalid(fmt.Errorf("it has %d fields instead of 6 or 7", len(parts)))
	case (parts[3] == "?") == (parts[5] == "?"):
		return invalid(errors.New("exactly one of day of month and day of week must be ?"))
	}
	for i, part := range parts {
		if f := fields[i]; !f.accepts(part) {
			return invalid(fmt.Errorf("%s is not valid for the %s, whose range is %d to %d", part, f.name, f.low, f.high))
		}
	}
	return nil
}

func (f cronField) accepts(part string) bool {
	return f.isSpecialDay(part) || !slices.ContainsFunc(strings.Split(part, ","), func(item string) bool { return !f.isSpan(item) })
}

// isSpecialDay recognises the forms with ?, L, W and #, which cannot be part of a list.
func (f cronField) isSpecialDay(part string) bool {
	switch f.name {
	case dayOfMonth:
		if offset, ok := strings.CutPrefix(part, "L-"); ok {
			return inRange(strings.TrimSuffix(offset, "W"), 0, 30)
		}
		return part == "?" || part == "L" || part == "LW" || strings.HasSuffix(part, "W") && f.isValue(part[:len(part)-1])
	case dayOfWeek:
		if day, nth, ok := strings.Cut(part, "#"); ok {
			return f.isValue(day) && inRange(nth, 1, 5)
		}
		return part == "?" || part == "L" || strings.HasSuffix(part, "L") && f.isValue(part[:len(part)-1])
	}
	return false
}

// isSpan recognises *, a value or a range, each with an optional step. A range may wrap, as in 22-2.
func (f cronField) isSpan(item string) bool {
	span, step, stepped := strings.Cut(item, "/")
	if stepped && !inRange(step, 1, f.high) {
		return false
	}
	if from, to, ok := strings.Cut(span, "-"); ok {
		return f.isValue(from) && f.isValue(to)
	}
	return span == "*" || span == "" && stepped || f.isValue(span)
}

func (f cronField) isValue(text string) bool {
	return inRange(text, f.low, f.high) || slices.Contains(strings.Fields(f.words), text)
}

func inRange(text string, low, high int) bool {
	n, err := strconv.ParseUint(text, 10, 16)
	return err == nil && int(n) >= low && int(n) <= high
}
