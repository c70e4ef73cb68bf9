package catalog

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/op"
)

type deadlineInput struct {
	Mode     string  `json:"modo,omitempty" flag:"-" enum:"duracao,fim,inicio" help:"What to compute: length, end or start; the one not given if absent"`
	Start    string  `json:"startDate,omitempty" flag:"start" help:"ISO 8601 instant; São Paulo time without an offset"`
	End      string  `json:"endDate,omitempty" flag:"end" help:"ISO 8601 instant"`
	Seconds  float64 `json:"duration,omitempty" flag:"seconds" min:"0" max:"2000000000" help:"Length in seconds"`
	Minutes  float64 `json:"duracaoEmMinutos,omitempty" flag:"minutes" min:"0" max:"30000000" help:"Length in minutes; wins over seconds"`
	LocalID  int     `json:"localId,omitempty" flag:"location" help:"Location id, for its holidays"`
	PeriodID string  `json:"periodId,omitempty" flag:"schedule" help:"Id of the working hours"`
}

type deadlineResult struct {
	Start   time.Time `json:"startDate"`
	End     time.Time `json:"endDate"`
	Seconds int       `json:"seconds"`
}

// given returns the two values that were given, with the one to compute left zero.
func (in deadlineInput) given() (r deadlineResult, err error) {
	var count int
	if in.Start != "" && in.Mode != "inicio" {
		count++
		if r.Start, err = parseWorkInstant(in.Start); err != nil {
			return r, err
		}
	}
	if in.End != "" && in.Mode != "fim" {
		count++
		if r.End, err = parseWorkInstant(in.End); err != nil {
			return r, err
		}
	}
	if seconds := int(math.Round(cmp.Or(in.Minutes*60, in.Seconds))); seconds > 0 && in.Mode != "duracao" {
		count++
		r.Seconds = seconds
	}
	if count != 2 {
		return r, fluig.Errorf(fluig.ErrInvalid, "give two of start, end and a positive length; the third is computed")
	}
	return r, nil
}

func parseWorkInstant(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05-0700", "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, text, period.Zone()); err == nil {
			return t, nil
		}
	}
	return time.Time{}, fluig.Errorf(fluig.ErrInvalid, "%q is not an instant", text).WithHint("write it as 2026-03-02T09:00, or 2026-03-02T09:00:00-03:00")
}

var _ = define(op.Spec{
	Tool: "fluig_deadline_calc", Command: "task deadline", Toolset: "bpm",
	Summary: "Compute a deadline, a start or a length in working hours",
	Notes:   "Give two of start, end and length. A process's deadlineTime is in seconds, except in Studio's .process file.",
	Example: "fluig task deadline --start 2026-03-06T16:00 --minutes 480 --env demo",
}, func(ctx context.Context, c *op.Call, in deadlineInput) (deadlineResult, error) {
	r, err := in.given()
	service, calendar := bpm.New(c.Client), bpm.Calendar{PeriodID: in.PeriodID, LocalID: in.LocalID}
	switch length := time.Duration(r.Seconds) * time.Second; {
	case err != nil:
	case r.Start.IsZero():
		r.Start, err = service.SubtractWorkingTime(ctx, r.End, length, calendar)
	case r.End.IsZero():
		r.End, err = service.AddWorkingTime(ctx, r.Start, length, calendar)
	default:
		length, err = service.WorkingTime(ctx, r.Start, r.End, calendar)
		r.Seconds = int(length.Seconds())
	}
	r.Start, r.End = r.Start.In(period.Zone()), r.End.In(period.Zone())
	return r, err
})
