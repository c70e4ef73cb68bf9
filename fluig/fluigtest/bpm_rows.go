package fluigtest

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// bpmLevel is what a list is made of.
type bpmLevel int

const (
	requestLevel bpmLevel = iota
	activityLevel
	taskLevel
)

// bpmRow is a request, one of its activities, or one of that activity's tasks.
type bpmRow struct {
	request  *workflow.Request
	activity *workflow.Activity
	transfer int // the task's position, from 1
}

func (row bpmRow) task() *workflow.Task { return &row.activity.Tasks[row.transfer-1] }

func (row bpmRow) period() workflow.Period {
	if row.activity == nil {
		return row.request.Period
	}
	period := row.activity.Period
	if row.transfer > 0 {
		period.End = row.task().End
	}
	return period
}

// steps returns the row's own activity, or for a request the ones that it is in.
func (row bpmRow) steps() []*workflow.Activity {
	if row.activity != nil {
		return []*workflow.Activity{row.activity}
	}
	return row.request.Current()
}

func (row bpmRow) heldBy(match func(assignee string) bool) bool {
	if row.transfer > 0 {
		return match(row.task().Assignee)
	}
	return slices.ContainsFunc(row.steps(), func(a *workflow.Activity) bool { return a.Current() != nil && match(a.Current().Assignee) })
}

// bpmRows yields rows in their natural order: by request, movement and transfer.
func bpmRows(requests []*workflow.Request, level bpmLevel) iter.Seq[bpmRow] {
	return func(yield func(bpmRow) bool) {
		for _, r := range requests {
			if !yieldRows(r, level, yield) {
				return
			}
		}
	}
}

func yieldRows(r *workflow.Request, level bpmLevel, yield func(bpmRow) bool) bool {
	if level == requestLevel {
		return yield(bpmRow{request: r})
	}
	for _, a := range r.Activities {
		if level == activityLevel && !yield(bpmRow{request: r, activity: a}) {
			return false
		}
		for i := range a.Tasks {
			if level == taskLevel && !yield(bpmRow{r, a, i + 1}) {
				return false
			}
		}
	}
	return true
}

// scopedRequests narrows by number through the index, so that such lists cost no scan.
func (c *call) scopedRequests(level bpmLevel) ([]*workflow.Request, error) {
	store := &c.state.BPM
	if c.path("request") != "" {
		r, err := store.Request(c.pathInt("request"))
		return []*workflow.Request{r}, err
	}
	requests := store.Requests
	if level == requestLevel {
		first, _ := store.Position(c.queryInt("initialProcessInstanceId", 0))
		end, _ := store.Position(c.queryInt("finalProcessInstanceId", math.MaxInt32) + 1)
		requests = requests[first:max(first, end)]
	}
	if !c.query.Has("processInstanceId") {
		return requests, nil
	}
	numbers := viewAll(c.query["processInstanceId"], func(text string) int { return atoiOr(text, -1) })
	slices.Sort(numbers)
	var picked []*workflow.Request
	for _, number := range slices.Compact(numbers) {
		if i, ok := slices.BinarySearchFunc(requests, number, func(r *workflow.Request, n int) int { return cmp.Compare(r.Number, n) }); ok {
			picked = append(picked, requests[i])
		}
	}
	return picked, nil
}

func (c *call) rowFilter(level bpmLevel) *queryFilter[bpmRow] {
	f := &queryFilter[bpmRow]{query: maps.Clone(c.query)}
	if level == taskLevel && c.query.Has("processId") {
		f.query["processId"] = strings.Split(c.query.Get("processId"), ",") // repeats are ignored here
	}
	for _, name := range []string{"processId", "processVersion"} {
		if value := c.path(name); value != "" {
			f.query.Set(name, value)
		}
	}
	c.filterByRequest(f)
	now := c.now()
	f.oneOf("slaStatus", "ON_TIME WARNING EXPIRED", func(row bpmRow) string { return row.period().SLA(now) })
	for name, of := range rowDates(level) {
		f.dates(name, of)
	}
	f.add("stateSequence", func(row bpmRow, state string) bool {
		return slices.ContainsFunc(row.steps(), func(a *workflow.Activity) bool { return strconv.Itoa(a.State) == state })
	})
	if level != activityLevel {
		f.add("assignee", func(row bpmRow, code string) bool { return row.heldBy(func(held string) bool { return held == code }) })
		f.add("assigneeName", func(row bpmRow, name string) bool {
			return row.heldBy(func(held string) bool { return hasText(c.assigneeName(held), name) })
		})
	}
	filterByLevel(f, level)
	return f
}

func (c *call) filterByRequest(f *queryFilter[bpmRow]) {
	f.equal("processId", func(row bpmRow) string { return row.request.ProcessID })
	f.number("processVersion", func(row bpmRow) int { return row.request.Version })
	f.equal("requester", func(row bpmRow) string { return row.request.Requester })
	f.contains("requesterName", func(row bpmRow) string { return c.assigneeName(row.request.Requester) })
	f.add("manager", func(row bpmRow, code string) bool { return c.engine().Manages(row.request, code) })
	for _, pair := range f.query["formFields"] {
		name, value, _ := strings.Cut(pair, ":")
		f.tests = append(f.tests, func(row bpmRow) bool {
			card := c.state.GED.card(row.request.CardID)
			return card != nil && card.Values[name] == value
		})
	}
}

func filterByLevel(f *queryFilter[bpmRow], level bpmLevel) {
	switch level {
	case requestLevel:
		f.oneOf("status", "OPEN CANCELED FINALIZED", func(row bpmRow) string { return row.request.Status.String() })
		f.add("participants", func(row bpmRow, code string) bool {
			return !yieldRows(row.request, taskLevel, func(t bpmRow) bool { return t.task().Assignee != code })
		})
		f.add("completeColleagueIds", func(row bpmRow, code string) bool {
			return !yieldRows(row.request, taskLevel, func(t bpmRow) bool { return t.task().CompletedBy != code })
		})
		return
	case activityLevel:
		f.flag("active", func(row bpmRow) bool { return row.activity.Active() })
	case taskLevel:
		f.oneOf("status", "NOT_COMPLETED PENDING_CONSENSUS COMPLETED TRANSFERRED CANCELED", func(row bpmRow) string { return row.task().Status.String() })
		f.number("transferSequence", func(row bpmRow) int { return row.transfer })
	}
	f.number("movementSequence", func(row bpmRow) int { return row.activity.Movement })
}

func rowDates(level bpmLevel) map[string]func(bpmRow) time.Time {
	dates := map[string]func(bpmRow) time.Time{
		"StartDate":    func(row bpmRow) time.Time { return row.period().Start },
		"EndDate":      func(row bpmRow) time.Time { return row.period().End },
		"DeadlineDate": func(row bpmRow) time.Time { return row.period().Deadline },
		"WarningDate":  func(row bpmRow) time.Time { return row.period().Warning },
	}
	if level == taskLevel {
		dates["AssignStartDate"] = func(row bpmRow) time.Time { return row.task().Start }
		dates["AssignEndDate"] = func(row bpmRow) time.Time { return row.task().End }
	}
	return dates
}

func (s *Server) rowOrderings(level bpmLevel) orderings[bpmRow] {
	orders := orderings[bpmRow]{
		"processInstanceId": orderBy(func(row bpmRow) int { return row.request.Number }),
		"processId":         orderBy(func(row bpmRow) string { return row.request.ProcessID }),
		"processVersion":    orderBy(func(row bpmRow) int { return row.request.Version }),
	}
	for name, of := range rowDates(level) {
		if name == "DeadlineDate" && level != requestLevel {
			name = "Deadline"
		}
		orders[strings.ToLower(name[:1])+name[1:]] = func(a, b bpmRow) int { return of(a).Compare(of(b)) }
	}
	addUserOrderings(s, orders, "requester", func(row bpmRow) string { return row.request.Requester })
	switch level {
	case requestLevel:
		orders["status"] = orderBy(func(row bpmRow) workflow.Status { return row.request.Status })
		return orders
	case activityLevel:
		orders["state"] = orderBy(func(row bpmRow) int { return row.activity.State })
		orders["active"] = orderBy(func(row bpmRow) string { return strconv.FormatBool(row.activity.Active()) })
	case taskLevel:
		orders["status"] = orderBy(func(row bpmRow) workflow.TaskStatus { return row.task().Status })
		orders["transferSequence"] = orderBy(func(row bpmRow) int { return row.transfer })
		addUserOrderings(s, orders, "assignee", func(row bpmRow) string { return row.task().Assignee })
	}
	orders["movementSequence"] = orderBy(func(row bpmRow) int { return row.activity.Movement })
	return orders
}

func addUserOrderings[T any](s *Server, orders orderings[T], member string, code func(T) string) {
	orders[member], orders[member+".code"] = orderBy(code), orderBy(code)
	orders[member+".name"] = orderBy(func(item T) string { return s.assigneeName(code(item)) })
	orders[member+".mail"] = orderBy(func(item T) string { return s.assigneeMail(code(item)) })
}

// matchingRows returns the rows that the query selects, in its order. In the natural order it stops at limit.
func (c *call) matchingRows(level bpmLevel, limit int) ([]bpmRow, error) {
	requests, err := c.scopedRequests(level)
	if err == nil && c.path("processId") != "" {
		_, err = c.state.BPM.Process(c.path("processId"))
	}
	filter := c.rowFilter(level)
	if err := cmp.Or(err, filter.err); err != nil {
		return nil, err
	}
	order := c.query["order"]
	natural := []string{"processInstanceId", "movementSequence", "transferSequence"}[:level+1]
	if len(order) <= len(natural) && slices.Equal(order, natural[:len(order)]) {
		order = nil
	}
	var rows []bpmRow
	for row := range bpmRows(requests, level) {
		if filter.matches(row) {
			if rows = append(rows, row); order == nil && len(rows) == limit {
				break
			}
		}
	}
	return rows, c.rowOrderings(level).sort(rows, order)
}

// rowCache keeps the matches of lists being paged, so that reading all the pages costs one scan.
type rowCache struct {
	store    *workflow.Store
	revision int
	lists    map[string][]bpmRow
}

func (c *call) pagedRows(level bpmLevel) ([]bpmRow, error) {
	const maxLists = 16
	cache, store := &c.rowCache, &c.state.BPM
	if cache.store != store || cache.revision != store.Revision || len(cache.lists) > maxLists {
		*cache = rowCache{store, store.Revision, map[string][]bpmRow{}}
	}
	query := maps.Clone(c.query)
	query.Del("page")
	key := c.r.URL.Path + "?" + query.Encode()
	if c.queryInt("page", 1) <= 1 {
		delete(cache.lists, key) // time and cards change without a new revision
		return c.matchingRows(level, c.bpmPageSize()+1)
	}
	if rows, ok := cache.lists[key]; ok {
		return rows, nil
	}
	rows, err := c.matchingRows(level, 0)
	if err == nil {
		cache.lists[key] = rows
	}
	return rows, err
}
