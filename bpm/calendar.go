package bpm

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
)

// Calendar names the working hours in which deadlines are counted. The zero value is the server's default.
type Calendar struct {
	PeriodID string // working hours
	LocalID  int    // location, which brings its holidays
}

func (c Calendar) request(route string, query url.Values) fluig.Request {
	addGiven(query, "periodId", c.PeriodID)
	if c.LocalID != 0 {
		addNumbers(query, "localId", c.LocalID)
	}
	return fluig.Request{Effect: fluig.Read, Path: api + "/date-calculator/" + route, Query: query}
}

func instant(t time.Time) []string { return []string{t.UTC().Format(time.RFC3339)} }

// WorkingTime returns how much of the time between two instants is working time.
//
// Fluig API: GET /process-management/api/v2/date-calculator/duration
func (s *Service) WorkingTime(ctx context.Context, start, end time.Time, calendar Calendar) (time.Duration, error) {
	if end.Before(start) {
		return 0, fluig.Errorf(fluig.ErrInvalid, "the end is before the start")
	}
	var answer struct{ TotalInSeconds *fluig.Int }
	req := calendar.request("duration", url.Values{"startDate": instant(start), "endDate": instant(end)})
	if err := s.client.JSON(ctx, req, &answer); err != nil {
		return 0, err
	}
	if answer.TotalInSeconds == nil {
		return 0, s.client.BadAnswer(req, errors.New("no totalInSeconds member"))
	}
	return time.Duration(*answer.TotalInSeconds) * time.Second, nil
}

// AddWorkingTime returns the instant that is length of working time after start.
//
// Fluig API: GET /process-management/api/v2/date-calculator/end-date
func (s *Service) AddWorkingTime(ctx context.Context, start time.Time, length time.Duration, calendar Calendar) (time.Time, error) {
	return s.shift(ctx, "end-date", url.Values{"startDate": instant(start)}, length, calendar)
}

// SubtractWorkingTime returns the instant that is length of working time before end.
//
// Fluig API: GET /process-management/api/v2/date-calculator/start-date
func (s *Service) SubtractWorkingTime(ctx context.Context, end time.Time, length time.Duration, calendar Calendar) (time.Time, error) {
	return s.shift(ctx, "start-date", url.Values{"endDate": instant(end)}, length, calendar)
}

func (s *Service) shift(ctx context.Context, route string, query url.Values, length time.Duration, calendar Calendar) (time.Time, error) {
	if length < time.Second {
		return time.Time{}, fluig.Errorf(fluig.ErrInvalid, "the length must be at least one second")
	}
	addNumbers(query, "seconds", int(length/time.Second))
	req := calendar.request(route, query)
	body, err := s.client.Bytes(ctx, req)
	if err != nil {
		return time.Time{}, err
	}
	var result fluig.Time // quoted, bare, or epoch milliseconds
	if result.UnmarshalJSON(bytes.TrimSpace(body)) != nil || result.IsZero() {
		return time.Time{}, s.client.BadAnswer(req, errors.New("it is not a date"))
	}
	return result.Time, nil
}
