package bpm

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/period"
)

const commonestPaths = 10

// durations are seconds. Four bytes each keep a large history small, and hold 68 years.
type durations []int32

// percentile sorts d, and interpolates between the two nearest values.
func (d durations) percentile(share float64) *int {
	if len(d) == 0 {
		return nil
	}
	slices.Sort(d)
	at := share * float64(len(d)-1)
	below, above := float64(d[int(at)]), float64(d[int(math.Ceil(at))])
	return new(int(math.Round(below + (above-below)*(at-math.Floor(at)))))
}

func (d durations) total() (sum int) {
	for _, seconds := range d {
		sum += int(seconds)
	}
	return sum
}

func shareOf(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(math.Round(float64(part)/float64(whole)*10000) / 10000)
}

// tally is what is kept of the requests that were read.
type tally struct {
	now          time.Time
	hours        *workingHours // nil counts every hour
	requests     []requestFacts
	steps        map[int]*stepTally
	names        map[int]string
	paths        map[string]durations // by state numbers, with spaces between
	withoutSteps int
}

type requestFacts struct {
	start            int64
	seconds, version int32
	open, finished   bool
}

type stepTally struct {
	whole, pool, work, open    durations
	late, withDeadline, rework int
}

func newTally(now time.Time) *tally {
	return &tally{now: now, steps: map[int]*stepTally{}, names: map[int]string{}, paths: map[string]durations{}}
}

func (t *tally) add(r Request, activities []listedActivity) {
	facts := requestFacts{start: r.Start.Unix(), version: int32(r.Version), open: r.Status == RequestOpen, finished: r.Status == RequestFinalized}
	if facts.finished {
		facts.seconds = t.hours.between(r.Start.Time, r.End.Time)
	}
	if t.requests = append(t.requests, facts); len(activities) == 0 {
		t.withoutSteps++
		return
	}
	slices.SortFunc(activities, func(a, b listedActivity) int { return a.Movement - b.Movement })
	visited := map[int]bool{}
	for i, a := range activities {
		t.names[a.State.Sequence] = a.State.Name
		// The first step is the start itself, unless the request was only saved there.
		if !a.isRouting() && (i > 0 || a.Active) && !a.wasCanceled(r) {
			t.addVisit(a, visited[a.State.Sequence])
		}
		visited[a.State.Sequence] = true
	}
	if facts.finished {
		path := pathOf(activities)
		t.paths[path] = append(t.paths[path], facts.seconds)
	}
}

func (a listedActivity) wasCanceled(r Request) bool {
	has := func(status TaskStatus) bool {
		return slices.ContainsFunc(a.Tasks, func(t listedTask) bool { return t.Status == status })
	}
	if a.Active {
		return r.Status == RequestCanceled
	}
	return a.End.IsZero() || (has(TaskCanceled) && !has(TaskCompleted))
}

func (t *tally) addVisit(a listedActivity, again bool) {
	step := t.steps[a.State.Sequence]
	if step == nil {
		step = &stepTally{}
		t.steps[a.State.Sequence] = step
	}
	end := a.End.Time
	if a.Active {
		end = t.now
	}
	if again {
		step.rework++
	}
	if !a.Deadline.IsZero() {
		if step.withDeadline++; end.After(a.Deadline.Time) {
			step.late++
		}
	}
	whole := t.hours.between(a.Start.Time, end)
	if a.Active {
		step.open = append(step.open, whole)
		return
	}
	step.whole = append(step.whole, whole)
	switch inPool, taken := a.pooling(); {
	case !inPool:
		step.work = append(step.work, whole)
	case taken == nil: // a manager or a deadline moved it
		step.pool = append(step.pool, whole)
	case !taken.IsZero():
		step.pool, step.work = append(step.pool, t.hours.between(a.Start.Time, *taken)), append(step.work, t.hours.between(*taken, end))
	}
}

// pooling returns when a person first got the task: nil if nobody did, and zero if the server does not say.
func (a listedActivity) pooling() (inPool bool, taken *time.Time) {
	for _, task := range a.Tasks {
		if task.Assignee.IsPool() {
			inPool = true
		} else if taken == nil || task.Assigned.Before(*taken) {
			taken = &task.Assigned.Time
		}
	}
	return inPool, taken
}

// pathOf orders parallel steps by branch, so that who was quicker does not make another path.
func pathOf(activities []listedActivity) string {
	for start := 0; start < len(activities); start++ {
		end := start
		for end < len(activities) && activities[end].Thread != 0 {
			end++
		}
		slices.SortStableFunc(activities[start:end], func(a, b listedActivity) int { return a.Thread - b.Thread })
		start = end
	}
	var states []string
	for _, a := range activities {
		if !strings.HasPrefix(a.State.BPMNType, "GATEWAY_") {
			states = append(states, strconv.Itoa(a.State.Sequence))
		}
	}
	return strings.Join(states, " ")
}

func (t *tally) sumUp(stats *Stats, by string) {
	stats.DaySeconds = secondsInDay
	if t.hours != nil {
		stats.Calendar, stats.DaySeconds = t.hours.id, t.hours.longestDay()
	}
	stats.RequestStats = sumRequests(t.requests)
	stats.Steps, stats.Paths, stats.Trend, stats.Versions = []StepStats{}, t.commonest(stats.Finished), t.trend(by), []VersionStats{}
	for state, s := range t.steps {
		stats.Steps = append(stats.Steps, StepStats{
			State: state, Name: t.names[state], Count: len(s.whole), Median: s.whole.percentile(0.5), P90: s.whole.percentile(0.9), Total: s.whole.total(),
			PoolMedian: s.pool.percentile(0.5), PoolP90: s.pool.percentile(0.9), PoolTotal: s.pool.total(), WorkMedian: s.work.percentile(0.5), WorkP90: s.work.percentile(0.9),
			Late: s.late, LateShare: shareOf(s.late, s.withDeadline), Rework: s.rework, ReworkShare: shareOf(s.rework, len(s.whole)+len(s.open)),
			Open: len(s.open), OpenMedian: s.open.percentile(0.5), OldestOpen: s.open.percentile(1), OpenTotal: s.open.total(),
		})
	}
	slices.SortFunc(stats.Steps, func(a, b StepStats) int { return cmp.Or(b.Total+b.OpenTotal-a.Total-a.OpenTotal, a.State-b.State) })
	byVersion := map[int32][]requestFacts{}
	for _, r := range t.requests {
		byVersion[r.version] = append(byVersion[r.version], r)
	}
	for _, version := range slices.Sorted(maps.Keys(byVersion)) {
		stats.Versions = append(stats.Versions, VersionStats{int(version), sumRequests(byVersion[version])})
	}
}

func sumRequests(requests []requestFacts) RequestStats {
	sum := RequestStats{Requests: len(requests)}
	var lengths durations
	for _, r := range requests {
		switch {
		case r.open:
			sum.Open++
		case r.finished:
			lengths = append(lengths, r.seconds)
		default:
			sum.Canceled++
		}
	}
	sum.Finished, sum.Median, sum.P90 = len(lengths), lengths.percentile(0.5), lengths.percentile(0.9)
	return sum
}

func (t *tally) commonest(finished int) []PathStats {
	keys := slices.SortedFunc(maps.Keys(t.paths), func(a, b string) int { return cmp.Or(len(t.paths[b])-len(t.paths[a]), strings.Compare(a, b)) })
	paths := []PathStats{}
	for _, key := range keys[:min(len(keys), commonestPaths)] {
		path := PathStats{Count: len(t.paths[key]), Share: *shareOf(len(t.paths[key]), finished), Median: t.paths[key].percentile(0.5)}
		var names []string
		for word := range strings.FieldsSeq(key) {
			state, _ := strconv.Atoi(word) // pathOf wrote it
			path.States, names = append(path.States, state), append(names, cmp.Or(t.names[state], fmt.Sprint("state ", state)))
		}
		path.Path = strings.Join(names, " > ")
		paths = append(paths, path)
	}
	return paths
}

// trend includes the periods without requests, so that a chart of it keeps its scale.
func (t *tally) trend(by string) []PeriodStats {
	trend := []PeriodStats{}
	requests := slices.DeleteFunc(slices.Clone(t.requests), func(r requestFacts) bool { return r.start <= 0 })
	if len(requests) == 0 {
		return trend
	}
	slices.SortFunc(requests, func(a, b requestFacts) int { return cmp.Compare(a.start, b.start) })
	switch days := (requests[len(requests)-1].start - requests[0].start) / secondsInDay; {
	case by != "":
	case days <= 21:
		by = "day"
	case days <= 140:
		by = "week"
	default:
		by = "month"
	}
	first := time.Unix(requests[0].start, 0).In(period.Zone())
	year, month, day := first.Date()
	layout, months, days := time.DateOnly, 0, 1
	switch by {
	case "week":
		day, days = day-(int(first.Weekday())+6)%7, 7
	case "month":
		layout, day, months, days = "2006-01", 1, 1, 0
	}
	for ; len(requests) > 0; month, day = month+time.Month(months), day+days {
		end := time.Date(year, month+time.Month(months), day+days, 0, 0, 0, 0, period.Zone()).Unix()
		count, _ := slices.BinarySearchFunc(requests, end, func(r requestFacts, end int64) int { return cmp.Compare(r.start, end) })
		trend = append(trend, PeriodStats{time.Date(year, month, day, 12, 0, 0, 0, time.UTC).Format(layout), sumRequests(requests[:count])})
		requests = requests[count:]
	}
	return trend
}
