package bpmapi

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// scopedRequests narrows by number through the index, so that such lists cost no scan.
func scopedRequests(c *web.Call, level company.Level) ([]*workflow.Request, error) {
	store := &c.BPM
	if c.Path("request") != "" {
		r, err := store.Request(c.PathInt("request"))
		return []*workflow.Request{r}, err
	}
	requests := store.Requests
	if level == company.RequestLevel {
		first, _ := store.Position(c.QueryInt("initialProcessInstanceId", 0))
		end, _ := store.Position(c.QueryInt("finalProcessInstanceId", math.MaxInt32) + 1)
		requests = requests[first:max(first, end)]
	}
	if !c.Query.Has("processInstanceId") {
		return requests, nil
	}
	numbers := kit.Map(c.Query["processInstanceId"], func(text string) int { return kit.AtoiOr(text, -1) })
	slices.Sort(numbers)
	var picked []*workflow.Request
	for _, number := range slices.Compact(numbers) {
		if i, ok := slices.BinarySearchFunc(requests, number, func(r *workflow.Request, n int) int { return cmp.Compare(r.Number, n) }); ok {
			picked = append(picked, requests[i])
		}
	}
	return picked, nil
}

func rowFilter(c *web.Call, level company.Level) *web.QueryFilter[company.Row] {
	f := &web.QueryFilter[company.Row]{Query: maps.Clone(c.Query)}
	if level == company.TaskLevel && c.Query.Has("processId") {
		f.Query["processId"] = strings.Split(c.Query.Get("processId"), ",") // repeats are ignored here
	}
	for _, name := range []string{"processId", "processVersion"} {
		if value := c.Path(name); value != "" {
			f.Query.Set(name, value)
		}
	}
	filterByRequest(c, f)
	now := c.Now()
	f.OneOf("slaStatus", "ON_TIME WARNING EXPIRED", func(row company.Row) string { return row.Period().SLA(now) })
	for name, of := range rowDates(level) {
		f.Dates(name, of)
	}
	f.Add("stateSequence", func(row company.Row, state string) bool {
		return slices.ContainsFunc(row.Steps(), func(a *workflow.Activity) bool { return strconv.Itoa(a.State) == state })
	})
	if level != company.ActivityLevel {
		f.Add("assignee", func(row company.Row, code string) bool {
			return row.HeldBy(func(held string) bool { return held == code })
		})
		f.Add("assigneeName", func(row company.Row, name string) bool {
			return row.HeldBy(func(held string) bool { return kit.HasText(c.AssigneeName(held), name) })
		})
	}
	filterByLevel(f, level)
	return f
}

func filterByRequest(c *web.Call, f *web.QueryFilter[company.Row]) {
	f.Equal("processId", func(row company.Row) string { return row.Request.ProcessID })
	f.Number("processVersion", func(row company.Row) int { return row.Request.Version })
	f.Equal("requester", func(row company.Row) string { return row.Request.Requester })
	f.Contains("requesterName", func(row company.Row) string { return c.AssigneeName(row.Request.Requester) })
	f.Add("manager", func(row company.Row, code string) bool { return c.Engine().Manages(row.Request, code) })
	for _, pair := range f.Query["formFields"] {
		name, value, _ := strings.Cut(pair, ":")
		f.Tests = append(f.Tests, func(row company.Row) bool {
			card := c.GED.Card(row.Request.CardID)
			return card != nil && card.Values[name] == value
		})
	}
}

func filterByLevel(f *web.QueryFilter[company.Row], level company.Level) {
	switch level {
	case company.RequestLevel:
		f.OneOf("status", "OPEN CANCELED FINALIZED", func(row company.Row) string { return row.Request.Status.String() })
		f.Add("participants", func(row company.Row, code string) bool {
			return !company.YieldRows(row.Request, company.TaskLevel, func(t company.Row) bool { return t.Task().Assignee != code })
		})
		f.Add("completeColleagueIds", func(row company.Row, code string) bool {
			return !company.YieldRows(row.Request, company.TaskLevel, func(t company.Row) bool { return t.Task().CompletedBy != code })
		})
		return
	case company.ActivityLevel:
		f.Flag("active", func(row company.Row) bool { return row.Activity.Active() })
	case company.TaskLevel:
		f.OneOf("status", "NOT_COMPLETED PENDING_CONSENSUS COMPLETED TRANSFERRED CANCELED", func(row company.Row) string { return row.Task().Status.String() })
		f.Number("transferSequence", func(row company.Row) int { return row.Transfer })
	}
	f.Number("movementSequence", func(row company.Row) int { return row.Activity.Movement })
}

func rowDates(level company.Level) map[string]func(company.Row) time.Time {
	dates := map[string]func(company.Row) time.Time{
		"StartDate":    func(row company.Row) time.Time { return row.Period().Start },
		"EndDate":      func(row company.Row) time.Time { return row.Period().End },
		"DeadlineDate": func(row company.Row) time.Time { return row.Period().Deadline },
		"WarningDate":  func(row company.Row) time.Time { return row.Period().Warning },
	}
	if level == company.TaskLevel {
		dates["AssignStartDate"] = func(row company.Row) time.Time { return row.Task().Start }
		dates["AssignEndDate"] = func(row company.Row) time.Time { return row.Task().End }
	}
	return dates
}

func rowOrderings(c *web.Call, level company.Level) web.Orderings[company.Row] {
	orders := web.Orderings[company.Row]{
		"processInstanceId": kit.OrderBy(func(row company.Row) int { return row.Request.Number }),
		"processId":         kit.OrderBy(func(row company.Row) string { return row.Request.ProcessID }),
		"processVersion":    kit.OrderBy(func(row company.Row) int { return row.Request.Version }),
	}
	for name, of := range rowDates(level) {
		if name == "DeadlineDate" && level != company.RequestLevel {
			name = "Deadline"
		}
		orders[strings.ToLower(name[:1])+name[1:]] = func(a, b company.Row) int { return of(a).Compare(of(b)) }
	}
	AddUserOrderings(c, orders, "requester", func(row company.Row) string { return row.Request.Requester })
	switch level {
	case company.RequestLevel:
		orders["status"] = kit.OrderBy(func(row company.Row) workflow.Status { return row.Request.Status })
		return orders
	case company.ActivityLevel:
		orders["state"] = kit.OrderBy(func(row company.Row) int { return row.Activity.State })
		orders["active"] = kit.OrderBy(func(row company.Row) string { return strconv.FormatBool(row.Activity.Active()) })
	case company.TaskLevel:
		orders["status"] = kit.OrderBy(func(row company.Row) workflow.TaskStatus { return row.Task().Status })
		orders["transferSequence"] = kit.OrderBy(func(row company.Row) int { return row.Transfer })
		AddUserOrderings(c, orders, "assignee", func(row company.Row) string { return row.Task().Assignee })
	}
	orders["movementSequence"] = kit.OrderBy(func(row company.Row) int { return row.Activity.Movement })
	return orders
}

// AddUserOrderings lets a list be ordered by the attributes of a user.
func AddUserOrderings[T any](c *web.Call, orders web.Orderings[T], member string, code func(T) string) {
	orders[member], orders[member+".code"] = kit.OrderBy(code), kit.OrderBy(code)
	orders[member+".name"] = kit.OrderBy(func(item T) string { return c.AssigneeName(code(item)) })
	orders[member+".mail"] = kit.OrderBy(func(item T) string { return c.AssigneeMail(code(item)) })
}

// matchingRows returns the rows that the query selects, in its order. In the natural order it stops at limit.
func matchingRows(c *web.Call, level company.Level, limit int) ([]company.Row, error) {
	requests, err := scopedRequests(c, level)
	if err == nil && c.Path("processId") != "" {
		_, err = c.BPM.Process(c.Path("processId"))
	}
	filter := rowFilter(c, level)
	if err := cmp.Or(err, filter.Err); err != nil {
		return nil, err
	}
	order := c.Query["order"]
	natural := []string{"processInstanceId", "movementSequence", "transferSequence"}[:level+1]
	if len(order) <= len(natural) && slices.Equal(order, natural[:len(order)]) {
		order = nil
	}
	var rows []company.Row
	for row := range company.Rows(requests, level) {
		if filter.Matches(row) {
			if rows = append(rows, row); order == nil && len(rows) == limit {
				break
			}
		}
	}
	return rows, rowOrderings(c, level).Sort(rows, order)
}

// rowCache keeps the matches of lists being paged, so that reading all the pages costs one scan.
type rowCache struct {
	store    *workflow.Store
	revision int
	lists    map[string][]company.Row
}

func pagedRows(c *web.Call, cache *rowCache, level company.Level) ([]company.Row, error) {
	const maxLists = 16
	store := &c.BPM
	if cache.store != store || cache.revision != store.Revision || len(cache.lists) > maxLists {
		*cache = rowCache{store, store.Revision, map[string][]company.Row{}}
	}
	query := maps.Clone(c.Query)
	query.Del("page")
	key := c.Request.URL.Path + "?" + query.Encode()
	if c.QueryInt("page", 1) <= 1 {
		delete(cache.lists, key) // time and cards change without a new revision
		return matchingRows(c, level, c.BPMPageSize()+1)
	}
	if rows, ok := cache.lists[key]; ok {
		return rows, nil
	}
	rows, err := matchingRows(c, level, 0)
	if err == nil {
		cache.lists[key] = rows
	}
	return rows, err
}
