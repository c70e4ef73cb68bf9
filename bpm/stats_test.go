package bpm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/orders"
)

const (
	stateReview = 2
	stateFix    = 3
	stateDone   = 4

	reviewProcess = `id: review
name: Review
manager: {role: gestor}
steps:
  ask: {start: Ask, number: 1, next: review}
  review: {task: Review, number: 2, assign: {poolGroup: Compras}, deadline: 6h, next: [fix, done]}
  fix: {task: Fix, number: 3, assign: {executor: ask}, next: review}
  done: {end: Done, number: 4}
`
	holidays = `function createDataset() {
  var d = DatasetBuilder.newDataset();
  d.addColumn("holidayDay"); d.addColumn("holidayMonth"); d.addColumn("holidayYear");
  d.addRow([10, 3, 0]); d.addRow([3, 4, 2026]); d.addRow([12, 3, 2025]);
  return d;
}`
)

// workedByCounting shares nothing with the code under test: it walks through the minutes.
func workedByCounting(from, to time.Time) (seconds float64) {
	for at := from.In(time.FixedZone("", -3*3600)); at.Before(to); at = at.Add(time.Minute) {
		_, month, day := at.Date()
		isOff := at.Weekday() == time.Saturday || at.Weekday() == time.Sunday || month == 3 && day == 10 || month == 4 && day == 3
		if hour := at.Hour(); !isOff && hour >= 8 && hour < 17 && hour != 12 {
			seconds += 60
		}
	}
	return seconds
}

// diary is what a test did to its requests, in lists of seconds and in counts.
type diary struct {
	lists  map[string][]float64
	counts map[string]int
}

func (d diary) note(name string, state int, from, to time.Time) {
	d.lists[fmt.Sprint(name, state)] = append(d.lists[fmt.Sprint(name, state)], workedByCounting(from, to))
}

func (d diary) percentile(name string, state int, percent float64) any {
	list := slices.Sorted(slices.Values(d.lists[fmt.Sprint(name, state)]))
	if len(list) == 0 {
		return nil
	}
	whole, fraction := math.Modf(float64(len(list)-1) * percent / 100)
	list = append(list, 0)
	return int(math.Round(list[int(whole)]*(1-fraction) + list[int(whole)+1]*fraction))
}

func measured(values ...*int) (plain []any) {
	for _, v := range values {
		if plain = append(plain, nil); v != nil {
			plain[len(plain)-1] = *v
		}
	}
	return plain
}

// playReviews runs requests to a random point, and writes down when it did what.
func playReviews(t *testing.T, d desk, clock *atomic.Int64, now time.Time) diary {
	did, random := diary{map[string][]float64{}, map[string]int{}}, rand.New(rand.NewPCG(19, 19))
	pass := func(most int) time.Time { return time.Unix(clock.Add(int64(random.IntN(most))*60), 0) }
	for range 40 {
		clock.Store(testkit.Now().Unix())
		started := pass(50_000)
		outcome, err := d.Start(t.Context(), "review", bpm.SendOptions{})
		path := "Ask"
		for since, visits := started, 0; err == nil && outcome.Status == bpm.RequestOpen; visits++ {
			step := outcome.Steps[0]
			state, fate, end := step.State.Sequence, random.IntN(10), now
			if path += " > " + step.State.Name; fate == 0 {
				outcome, err = d.Cancel(t.Context(), outcome.ID, "no longer needed")
				did.counts["canceled"]++
				break
			}
			taken := since
			if state == stateReview && fate != 2 {
				taken = pass(900)
				_, err = d.Take(t.Context(), outcome.ID, bpm.Branch{})
				testkit.NoError(t, err)
			}
			if fate > 2 {
				end = pass(1500)
			}
			did.counts[fmt.Sprint("rework", state)] += min(visits/2, 1)
			if state == stateReview && end.After(step.Deadline.Time) {
				did.counts["late2"]++
			}
			if fate <= 2 {
				did.note("open", state, since, now)
				break
			}
			did.note("whole", state, since, end)
			if did.note("work", state, taken, end); state == stateReview {
				did.note("pool", state, since, taken)
			}
			to := map[int]int{stateFix: stateReview, stateReview: stateFix + random.IntN(2)}[state]
			if outcome, err = d.Move(t.Context(), outcome.ID, sending(bpm.SendOptions{To: to})); to == stateDone {
				did.note("request", 0, started, end)
				did.counts[path+" > Done"]++
			}
			since = end
		}
		testkit.NoError(t, err)
		did.counts[started.In(period.Zone()).Format("2006-01")]++
	}
	return did
}

func TestStatsMatchAnIndependentCount(t *testing.T) {
	t.Parallel()
	var clock atomic.Int64
	d, now := openDesk(t, fluigtest.WithClock(func() time.Time { return time.Unix(clock.Load(), 0) })), testkit.Now().AddDate(0, 2, 0)
	orders.Release(t, d.Kit, reviewProcess)
	d.Server.AddDataset("holiday", holidays)
	did := playReviews(t, d, &clock, now)

	got, err := bpm.New(d.Client.ReadOnly()).Stats(t.Context(), "review", bpm.StatsOptions{Now: now, By: "month"})
	testkit.NoError(t, err)
	same := func(what string, got, want any) {
		t.Helper()
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	same("requests", []int{got.Requests, got.Finished, got.Canceled, got.Open, len(got.Steps), len(got.Trend)},
		[]int{40, len(did.lists["request0"]), did.counts["canceled"], len(did.lists["open2"]) + len(did.lists["open3"]), 2, 2})
	same("time to finish", measured(got.Median, got.P90), []any{did.percentile("request", 0, 50), did.percentile("request", 0, 90)})
	for _, s := range got.Steps {
		at := func(name string, percent float64) any { return did.percentile(name, s.State, percent) }
		same(s.Name, measured(s.Median, s.P90, s.PoolMedian, s.PoolP90, s.WorkMedian, s.WorkP90, s.OpenMedian, s.OldestOpen),
			[]any{at("whole", 50), at("whole", 90), at("pool", 50), at("pool", 90), at("work", 50), at("work", 90), at("open", 50), at("open", 100)})
		same(s.Name+" counts", []int{s.Count, s.Open, s.Late, s.Rework}, []int{len(did.lists[fmt.Sprint("whole", s.State)]), len(did.lists[fmt.Sprint("open", s.State)]),
			did.counts[fmt.Sprint("late", s.State)], did.counts[fmt.Sprint("rework", s.State)]})
		if s.Open == 0 || s.Rework == 0 {
			t.Errorf("the generated history leaves %s without open steps or rework", s.Name)
		}
	}
	for _, path := range got.Paths {
		same(path.Path, path.Count, did.counts[path.Path])
	}
	for _, month := range got.Trend {
		same(month.Period, month.Requests, did.counts[month.Period])
	}
	// The stand-in's own calendar knows nothing of those holidays.
	if len(got.Paths) < 2 || len(got.Warnings) != 1 || !strings.Contains(got.Warnings[0], "may differ from Fluig's own") {
		t.Errorf("paths %v, warnings %q", got.Paths, got.Warnings)
	}
}

func TestStats(t *testing.T) {
	onBothShapes(t, func(t *testing.T, d desk) {
		opts := bpm.StatsOptions{Now: time.Date(2026, 3, 20, 15, 0, 0, 0, time.UTC), By: "week"}
		stats, err := d.Stats(t.Context(), "compras", opts)
		testkit.NoError(t, err)
		d.Golden(t, "process_stats", stats)

		d.Server.AddDataset("businessPeriod", `function createDataset() { throw "no access"; }`)
		opts.Versions = []int{1}
		stats, err = d.Stats(t.Context(), "compras", opts)
		if testkit.NoError(t, err); stats.Calendar != "" || stats.Requests != 2 || !strings.Contains(fmt.Sprint(stats.Warnings), "every hour counts") {
			t.Errorf("without a calendar: %+v", stats)
		}
		_, err = d.Stats(t.Context(), "compra", opts)
		testkit.WantError(t, err, fluig.ErrNotFound)
	})
}
