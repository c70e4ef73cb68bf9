package period_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
)

// It is already Monday in UTC, and still Sunday in São Paulo.
var now = time.Date(2026, 3, 2, 2, 30, 0, 0, time.UTC)

func TestNamedPeriods(t *testing.T) {
	for query, want := range map[period.Query]string{
		{Period: "today"}:                 "2026-03-01 2026-03-01",
		{Period: "yesterday"}:             "2026-02-28 2026-02-28",
		{Period: "this_week"}:             "2026-02-23 2026-03-01",
		{Period: "last_week"}:             "2026-02-16 2026-02-22",
		{Period: "this_month"}:            "2026-03-01 2026-03-01",
		{Period: "last_month"}:            "2026-02-01 2026-02-28",
		{Period: "this_year"}:             "2026-01-01 2026-03-01",
		{Period: "last_year"}:             "2025-01-01 2025-12-31",
		{Period: "last_n_days", Days: 30}: "2026-01-31 2026-03-01",
	} {
		from, to, _ := strings.Cut(want, " ")
		span, got, err := query.Resolve(now)
		if err != nil || *got != (period.Resolved{Period: query.Period, ReferenceDate: "2026-03-01", From: from, To: to, TimeZone: "America/Sao_Paulo"}) {
			t.Errorf("%+v = %+v, %v; want %s", query, got, err, want)
		}
		if explicit, resolved, _ := (period.Query{From: from, To: to}).Resolve(now); span != explicit || resolved != nil {
			t.Errorf("%+v spans %v, but its days span %v (resolved: %v)", query, span, explicit, resolved)
		}
	}
}

func TestRefusedQueries(t *testing.T) {
	for query, want := range map[period.Query]string{
		{Period: "today", To: "2026-01-01"}:    "cannot be combined",
		{Period: "last_n_days"}:                "needs days",
		{Period: "last_n_days", Days: 3661}:    "needs days",
		{Period: "today", Days: 3}:             "goes only with",
		{Days: 3}:                              "goes only with",
		{Period: "soon"}:                       "unknown period",
		{From: "31/12/2026"}:                   "from: ",
		{To: "2026-02-30"}:                     "to: ",
		{From: "2026-01-02", To: "2026-01-01"}: "is after",
	} {
		if _, _, err := query.Resolve(now); !errors.Is(err, fluig.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v; want %q", query, err, want)
		}
	}
}

func TestOpenBounds(t *testing.T) {
	from, _, _ := period.Query{From: "2026-03-01"}.Resolve(now)
	to, _, _ := period.Query{To: "2026-02-28"}.Resolve(now)
	if !from.Contains(now) || to.Contains(now) || to.Contains(time.Time{}) || !(period.Span{}).Contains(time.Time{}) {
		t.Errorf("wrong bounds: %v, %v", from, to)
	}
}

func TestSummerTimeSkippedMidnight(t *testing.T) {
	span, _, _ := period.Query{From: "2018-11-04", To: "2018-11-04"}.Resolve(now)
	if got := span.Start.Format(time.RFC3339); got != "2018-11-04T01:00:00-02:00" || span.End.Sub(span.Start) != 23*time.Hour {
		t.Errorf("span = %v", span)
	}
}

func TestEveryInstantIsTodayAndNotYesterday(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		at := time.Unix(rapid.Int64Range(1e9, 2e9).Draw(t, "instant"), 0)
		today, _, _ := period.Query{Period: "today"}.Resolve(at)
		yesterday, _, _ := period.Query{Period: "yesterday"}.Resolve(at)
		if !today.Contains(at) || yesterday.Contains(at) || !yesterday.End.Equal(today.Start) {
			t.Fatalf("at %v: today %v, yesterday %v", at, today, yesterday)
		}
	})
}
