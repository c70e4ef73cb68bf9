package bpm

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
)

const (
	maxPageSize = 1000
	// zoneMargin is enough for any time zone that a server may read a date in.
	zoneMargin = 14 * time.Hour
)

// Filter narrows a list of requests or tasks. The zero value matches all.
type Filter struct {
	ProcessIDs []string
	Versions   []int
	RequestIDs []int
	State      int
	// Assignee, Requester and Manager are user codes, logins or [Me]. Assignee may be a pool.
	Assignee, Requester, Manager string
	// AssigneeName and RequesterName match people by name.
	AssigneeName, RequesterName string
	SLA                         []SLA
	// FieldValues are form fields and the values they must have. It needs ProcessIDs.
	FieldValues         map[string]string
	Started, Ended, Due period.Span
}

func (s *Service) filterQuery(ctx context.Context, f Filter) (url.Values, error) {
	if len(f.FieldValues) > 0 && len(f.ProcessIDs) == 0 {
		return nil, fluig.Errorf(fluig.ErrInvalid, "a filter on form fields needs a process")
	}
	if slices.Contains(f.ProcessIDs, "") { // the server would drop the filter and match every process
		return nil, fluig.Errorf(fluig.ErrInvalid, "a process id in the filter is empty")
	}
	if err := s.ownCode(ctx, &f.Assignee, &f.Requester, &f.Manager); err != nil {
		return nil, err
	}
	query := url.Values{}
	addGiven(query, "processId", f.ProcessIDs...)
	addNumbers(query, "processVersion", f.Versions...)
	addNumbers(query, "processInstanceId", f.RequestIDs...)
	if f.State != 0 {
		addNumbers(query, "stateSequence", f.State)
	}
	addGiven(query, "assignee", f.Assignee)
	addGiven(query, "requester", f.Requester)
	addGiven(query, "manager", f.Manager)
	addGiven(query, "assigneeName", f.AssigneeName)
	addGiven(query, "requesterName", f.RequesterName)
	for _, name := range slices.Sorted(maps.Keys(f.FieldValues)) {
		query.Add("formFields", name+":"+f.FieldValues[name])
	}
	addSpan(query, "StartDate", f.Started)
	addSpan(query, "EndDate", f.Ended)
	addSpan(query, "DeadlineDate", f.Due)
	return query, addChoices(query, "slaStatus", f.SLA, SLAOnTime, SLAWarning, SLAExpired)
}

// explainEmpty looks for the mistakes that Fluig answers with an empty list and no error.
// Fluig filters by user code only, so it replaces any login in f, and the list must then be read again.
func (s *Service) explainEmpty(ctx context.Context, f *Filter) (again bool, _ error) {
	for _, id := range f.ProcessIDs {
		if _, err := s.Versions(ctx, id); errors.Is(err, fluig.ErrNotFound) {
			return false, err
		}
	}

	return s.toCodes(ctx, &f.Assignee, &f.Requester, &f.Manager)
}

// inSpans applies the exact bounds, because the server was given wider ones.
func (f Filter) inSpans(start, end, deadline fluig.Time) bool {
	return f.Started.Contains(start.Time) && f.Ended.Contains(end.Time) && f.Due.Contains(deadline.Time)
}

// addSpan widens the span, because the server reads a date in its own time zone, which we cannot ask for.
func addSpan(query url.Values, name string, span period.Span) {
	const layout = "2006-01-02T15:04:05"
	if !span.Start.IsZero() {
		query.Set("initial"+name, span.Start.UTC().Add(-zoneMargin).Format(layout))
	}
	if !span.End.IsZero() {
		query.Set("final"+name, span.End.UTC().Add(zoneMargin).Format(layout))
	}
}

func addGiven(query url.Values, name string, values ...string) {
	for _, value := range values {
		if value != "" {
			query.Add(name, value)
		}
	}
}

func addNumbers(query url.Values, name string, numbers ...int) {
	for _, number := range numbers {
		query.Add(name, strconv.Itoa(number))
	}
}

func addChoices[T ~string](query url.Values, name string, given []T, allowed ...T) error {
	for _, value := range given {
		upper := strings.ToUpper(string(value))
		if !slices.Contains(allowed, T(upper)) {
			return fluig.Errorf(fluig.ErrInvalid, "unknown %s %q", name, value).WithHint("use one of: %s", joinText(allowed, ", "))
		}
		query.Add(name, upper)
	}
	return nil
}

// pageSizeFor avoids fetching much more than a caller wants. Zero wants everything.
func pageSizeFor(offset, limit int) (string, error) {
	if offset < 0 || limit < 0 {
		return "", fluig.Errorf(fluig.ErrInvalid, "an offset or a limit cannot be negative")
	}
	if limit == 0 {
		return strconv.Itoa(maxPageSize / 2), nil
	}
	return strconv.Itoa(min(max(offset+limit, 20), maxPageSize)), nil
}
