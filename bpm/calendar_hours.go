package bpm

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
)

const secondsInDay = 24 * 60 * 60

// workingHours is a copy of one of the server's calendars, so that measuring takes no call for each interval.
type workingHours struct {
	id       string
	shifts   [7][]shift // by weekday
	holidays map[holiday]bool
	offset   int64   // of the server's zone
	before   []int64 // working seconds before each day since 1970, as far as was needed
}

type shift struct {
	Calendar string `dataset:"businessPeriodPK.periodId"`
	Weekday  int    `dataset:"businessPeriodPK.weekDay"` // 1 is Sunday
	Start    int64  `dataset:"initialHour"`              // seconds since midnight
	End      int64  `dataset:"finalHour"`
}

type holiday struct {
	Day   int `dataset:"holidayDay"`
	Month int `dataset:"holidayMonth"`
	Year  int `dataset:"holidayYear"` // 0 is every year
}

// workingHours returns the calendar of a request, or nil and a warning if it cannot be read.
func (s *Service) workingHours(ctx context.Context, r requestAnswer, now time.Time) (*workingHours, []string, error) {
	_, offset := r.Start.Zone()
	h := &workingHours{id: cmp.Or(r.PeriodID, "Default"), holidays: map[holiday]bool{}, offset: int64(offset), before: []int64{0}}
	datasets := dataset.New(s.client)
	shifts, err := fluig.Collect(dataset.Scan[shift](datasets.Run(ctx, "businessPeriod", dataset.Query{})))
	for _, sh := range shifts {
		if sh.Calendar == h.id && sh.Weekday >= 1 && sh.Weekday <= 7 && sh.End > sh.Start {
			h.shifts[sh.Weekday-1] = append(h.shifts[sh.Weekday-1], sh)
		}
	}
	if isOutage(err) {
		return nil, nil, err
	}
	if h.longestDay() == 0 {
		why := cmp.Or[error](err, fluig.Errorf(fluig.ErrNotFound, "the dataset businessPeriod has no hours for it"))
		return nil, []string{fmt.Sprintf("could not read the calendar %s, so every hour counts: %v", h.id, why)}, nil
	}
	var warnings []string
	holidays, err := fluig.Collect(dataset.Scan[holiday](datasets.Run(ctx, "holiday", dataset.Query{})))
	if isOutage(err) {
		return nil, nil, err
	} else if err != nil {
		warnings = append(warnings, "could not read the holidays, so they count as working days: "+err.Error())
	}
	for _, day := range holidays {
		h.holidays[day] = true
	}
	return h, append(warnings, s.compareHours(ctx, h, r.Start.Time, now)...), nil
}

// compareHours has the server count up to a year too: its holidays may depend on a location, which the dataset does not give.
func (s *Service) compareHours(ctx context.Context, h *workingHours, start, now time.Time) []string {
	const tolerance = 5 * time.Minute
	start = start.Truncate(time.Second)
	end := start.AddDate(1, 0, 0)
	if today := now.Truncate(24 * time.Hour); today.Before(end) {
		end = today
	}
	theirs, err := s.WorkingTime(ctx, start, end, Calendar{PeriodID: h.id})
	if ours := time.Duration(h.between(start, end)) * time.Second; err == nil && (ours-theirs).Abs() > tolerance {
		return []string{fmt.Sprintf("from %s to %s the server counts %.1f working hours, and its calendar %s gives %.1f, so durations may differ from Fluig's own",
			start.Format(time.DateOnly), end.Format(time.DateOnly), theirs.Hours(), h.id, ours.Hours())}
	}
	return nil // without an answer there is nothing to compare
}

func (h *workingHours) longestDay() (longest int) {
	for _, shifts := range h.shifts {
		longest = max(longest, int(workedUntil(shifts, secondsInDay)))
	}
	return longest
}

func workedUntil(shifts []shift, clock int64) (seconds int64) {
	for _, sh := range shifts {
		seconds += max(min(clock, sh.End)-sh.Start, 0)
	}
	return seconds
}

func (h *workingHours) shiftsOn(day int64) []shift {
	date := time.Unix(day*secondsInDay, 0).UTC()
	if year, month, number := date.Date(); h.holidays[holiday{number, int(month), year}] || h.holidays[holiday{number, int(month), 0}] {
		return nil
	}
	return h.shifts[date.Weekday()]
}

// worked returns the working seconds from 1970 to t.
func (h *workingHours) worked(t time.Time) int64 {
	local := min(max(t.Unix()+h.offset, 0), math.MaxUint32)
	day := local / secondsInDay
	for last := int64(len(h.before)) - 1; last < day; last++ {
		h.before = append(h.before, h.before[last]+workedUntil(h.shiftsOn(last), secondsInDay))
	}
	return h.before[day] + workedUntil(h.shiftsOn(day), local%secondsInDay)
}

// between counts every second if h is nil.
func (h *workingHours) between(start, end time.Time) int32 {
	seconds := end.Unix() - start.Unix()
	if h != nil {
		seconds = h.worked(end) - h.worked(start)
	}
	return int32(min(max(seconds, 0), math.MaxInt32))
}
