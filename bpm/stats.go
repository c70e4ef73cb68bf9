package bpm

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

// StatsOptions narrows [Service.Stats]. The zero value covers every request of every version.
type StatsOptions struct {
	Started  period.Span
	Versions []int
	// By is "day", "week" or "month", the periods of the trend. If empty, it suits the dates found.
	By        string
	ClockTime bool      // count every hour, not only working hours
	Now       time.Time // when open steps are measured; the present if zero
	Progress  func(requests int)
}

// Stats shows where the time of a process goes. Durations are in seconds of working time, unless Calendar is empty.
// Medians and percentiles are interpolated, as a spreadsheet's PERCENTILE is, and nil where nothing was measured.
type Stats struct {
	ProcessID   string `json:"processId"`
	Description string `json:"processDescription"`
	Calendar    string `json:"calendar"`
	DaySeconds  int    `json:"workDaySeconds"` // of the longest working day
	RequestStats
	Steps    []StepStats    `json:"items"` // where most time went first
	Paths    []PathStats    `json:"paths"` // the ten commonest among finished requests
	Trend    []PeriodStats  `json:"trend"` // by when the requests started
	Versions []VersionStats `json:"versions"`
	Warnings []string       `json:"warnings,omitempty"`
}

// RequestStats counts requests, and measures the finished ones from start to end.
type RequestStats struct {
	Requests int  `json:"requests"`
	Open     int  `json:"open"`
	Finished int  `json:"finished"`
	Canceled int  `json:"canceled"`
	Median   *int `json:"medianSeconds"`
	P90      *int `json:"p90Seconds"`
}

// PeriodStats is the requests that started in one day, week or month.
type PeriodStats struct {
	Period string `json:"period"` // 2026-03, or the date of the day or of the week's Monday
	RequestStats
}

// VersionStats is the requests that run or ended on one version.
type VersionStats struct {
	Version int `json:"version"`
	RequestStats
}

// StepStats measures one state, which keeps its number across versions. A visit that a cancellation ended is left out.
type StepStats struct {
	State int    `json:"stateSequence"`
	Name  string `json:"stateName"` // in the newest request
	// Count is the visits that have ended, which Median, P90 and Total measure.
	Count  int  `json:"count"`
	Median *int `json:"medianSeconds"`
	P90    *int `json:"p90Seconds"`
	Total  int  `json:"totalSeconds"`
	// Those visits are split into the wait in a pool, if they began in one, and the time with a person or the server.
	PoolMedian *int `json:"poolMedianSeconds"`
	PoolP90    *int `json:"poolP90Seconds"`
	PoolTotal  int  `json:"poolTotalSeconds"`
	WorkMedian *int `json:"workMedianSeconds"`
	WorkP90    *int `json:"workP90Seconds"`
	// Late counts the visits, open ones too, that passed their deadline. LateShare is of those that had one.
	Late      int      `json:"late"`
	LateShare *float64 `json:"lateShare"`
	// Rework counts the visits, open ones too, by a request that had been in the state before.
	Rework      int      `json:"rework"`
	ReworkShare *float64 `json:"reworkShare"`
	Open        int      `json:"open"`
	OpenMedian  *int     `json:"openMedianSeconds"`
	OldestOpen  *int     `json:"oldestOpenSeconds"`
	OpenTotal   int      `json:"openTotalSeconds"`
}

// PathStats is one way from the start to an end. Parallel branches are listed one after the other.
type PathStats struct {
	Path   string  `json:"path"`
	States []int   `json:"states"`
	Count  int     `json:"count"`
	Share  float64 `json:"share"`
	Median *int    `json:"medianSeconds"`
}

// Stats measures the requests of a process. It only reads: one or two calls for each 100 requests, and keeps a few numbers of each.
//
// Fluig API: GET /process-management/api/v2/requests and /activities; the datasets businessPeriod and holiday
func (s *Service) Stats(ctx context.Context, processID string, opts StatsOptions) (Stats, error) {
	if !slices.Contains([]string{"", "day", "week", "month"}, opts.By) {
		return Stats{}, fluig.Errorf(fluig.ErrInvalid, "a trend is by day, week or month, not by %q", opts.By)
	}
	if _, err := s.Versions(ctx, processID); fluig.CodeOf(err) != fluig.ErrForbidden && err != nil {
		return Stats{}, err
	}
	stats, t := Stats{ProcessID: processID}, newTally(cmp.Or(opts.Now, time.Now()))
	list := RequestListOptions{Filter: Filter{ProcessIDs: []string{processID}, Versions: opts.Versions, Started: opts.Started}, OldestFirst: true}
	for page, err := range s.requestPages(ctx, list) {
		if err != nil {
			return Stats{}, err
		}
		page = slices.DeleteFunc(page, func(a requestAnswer) bool { return !opts.Started.Contains(a.Start.Time) })
		if len(page) == 0 {
			continue
		}
		if stats.Description = page[len(page)-1].Description; len(t.requests) == 0 && !opts.ClockTime {
			if t.hours, stats.Warnings, err = s.workingHours(ctx, page[0], t.now); err != nil {
				return Stats{}, err
			}
		}
		if err := s.tallyPage(ctx, t, page); err != nil {
			return Stats{}, err
		}
		if opts.Progress != nil {
			opts.Progress(len(t.requests))
		}
	}
	if t.withoutSteps > 0 {
		stats.Warnings = append(stats.Warnings, fmt.Sprintf("the server listed no steps for %d requests", t.withoutSteps))
	}
	t.sumUp(&stats, opts.By)
	return stats, nil
}

func (s *Service) tallyPage(ctx context.Context, t *tally, page []requestAnswer) error {
	chunks := slices.Collect(slices.Chunk(page, idsPerQuery))
	listed := make([]map[int][]listedActivity, len(chunks))
	group, ctx := parallel.WithContext(ctx)
	group.SetLimit(parallelQueries - 1) // each answer has some megabytes
	for i, chunk := range chunks {
		group.Go(func() (err error) {
			ids := make([]int, len(chunk))
			for j, a := range chunk {
				ids[j] = a.ID
			}
			listed[i], err = s.activitiesOf(ctx, ids)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, a := range page {
		t.add(a.Request, listed[i/idsPerQuery][a.ID])
	}
	return nil
}
