package catalog

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
	"github.com/go-fluig/go-fluig/internal/op"
)

// workflowFilter holds the filters that requests and tasks share.
type workflowFilter struct {
	ProcessIDs    []string          `json:"processId,omitempty" flag:"process" help:"Process ids"`
	Versions      []int             `json:"processVersion,omitempty" flag:"version" min:"1" help:"Process versions"`
	RequestIDs    []int             `json:"processInstanceId,omitempty" flag:"request" min:"1" help:"Request numbers"`
	State         int               `json:"stateSequence,omitempty" flag:"state" min:"1" help:"State number"`
	Assignee      string            `json:"assignee,omitempty" help:"Login, code, pool or me"`
	Requester     string            `json:"requester,omitempty" help:"Login, code or me"`
	Manager       string            `json:"manager,omitempty" help:"Login, code or me"`
	AssigneeName  string            `json:"assigneeName,omitempty" help:"Assignee, by name"`
	RequesterName string            `json:"requesterName,omitempty" help:"Requester, by name"`
	SLA           []bpm.SLA         `json:"slaStatus,omitempty" flag:"sla" enum:"ON_TIME,WARNING,EXPIRED" help:"Against the deadline"`
	FieldValues   map[string]string `json:"formFields,omitempty" flag:"where" help:"Fields to match; needs a process"`
	workflowDays
}

type workflowDays struct {
	From   string `json:"from,omitempty" help:"First day, YYYY-MM-DD"`
	To     string `json:"to,omitempty" help:"Last day, inclusive"`
	Period string `json:"period,omitempty" enum:"today,yesterday,this_week,last_week,this_month,last_month,this_year,last_year,last_n_days" help:"São Paulo days, instead of from and to"`
	Days   int    `json:"days,omitempty" help:"How many, for last_n_days"`
	Date   string `json:"date,omitempty" enum:"started,ended,due" help:"Date that the days apply to; started if absent"`
}

// resolve returns the library's filter, and the days that a named period stands for at now.
func (f workflowFilter) resolve(now time.Time) (bpm.Filter, *period.Resolved, error) {
	span, resolved, err := period.Query{Period: f.Period, Days: f.Days, From: f.From, To: f.To}.Resolve(now)
	if err == nil && f.Date != "" && span == (period.Span{}) {
		err = fluig.Errorf(fluig.ErrInvalid, "date %s needs a period, or from or to", f.Date)
	}
	filter := bpm.Filter{
		ProcessIDs: f.ProcessIDs, Versions: f.Versions, RequestIDs: f.RequestIDs, State: f.State, SLA: f.SLA, FieldValues: f.FieldValues,
		Assignee: f.Assignee, Requester: f.Requester, Manager: f.Manager, AssigneeName: f.AssigneeName, RequesterName: f.RequesterName,
	}
	switch f.Date {
	case "ended":
		filter.Ended = span
	case "due":
		filter.Due = span
	default:
		filter.Started = span
	}
	return filter, resolved, err
}

// requestFilter selects requests. Embed it in the input of any operation on many of them.
type requestFilter struct {
	workflowFilter
	Status []bpm.RequestStatus `json:"status,omitempty" enum:"OPEN,CANCELED,FINALIZED" help:"Statuses; all if absent"`
}

// options returns what [bpm.Service.Requests] takes, and the days that a named period stands for.
func (f requestFilter) options() (bpm.RequestListOptions, *period.Resolved, error) {
	filter, resolved, err := f.resolve(time.Now())
	return bpm.RequestListOptions{Filter: filter, Status: f.Status}, resolved, err
}

// workflowPaging gives an agent a page at a time, and a file or the command line every match.
type workflowPaging struct {
	Limit      int      `json:"limit,omitempty" tool:"-" min:"1" help:"Stop after this many"`
	WithFields bool     `json:"withFields,omitempty" tool:"-" help:"Include the form's main fields"`
	PageSize   int      `json:"pageSize,omitempty" flag:"-" default:"100" min:"1" max:"1000" help:"Rows a page"`
	Page       int      `json:"page,omitempty" flag:"-" min:"1" max:"1000000" help:"Page, from 1"`
	Expand     []string `json:"expand,omitempty" flag:"-" help:"formFields adds the form's main fields"`
	Fields     []string `json:"fields,omitempty" flag:"-" help:"Members to keep in each item"`
	// Destino is the pipeline's own argument, which it declares itself.
	Destino string
}

func (p workflowPaging) withFields() bool {
	return p.WithFields || slices.ContainsFunc(p.Expand, func(name string) bool { return strings.EqualFold(name, "formFields") })
}

// window returns the rows to skip, and those to show: 0 for all.
func (p workflowPaging) window(c *op.Call) (offset, size int) {
	if c.Shell || p.Destino != "" {
		return 0, p.Limit
	}
	return (cmp.Or(p.Page, 1) - 1) * p.PageSize, p.PageSize
}

// oneMore is the limit that shows whether anything follows size rows.
func oneMore(size int) int {
	if size == 0 {
		return 0
	}
	return size + 1
}

type workflowPage struct {
	paged[any]
	ResolvedPeriod *period.Resolved `json:"resolvedPeriod,omitempty"`
	Note           string           `json:"note,omitempty"`
}

// readWorkflowPage reads size rows, or all for 0, and keeps only the members that p names, if any.
func readWorkflowPage[T any](ctx context.Context, c *op.Call, p workflowPaging, size int, open func(context.Context) iter.Seq2[T, error]) (*workflowPage, error) {
	page := &workflowPage{}
	err := readPages(ctx, c, &page.paged, pages[any]{limit: size, anyMembers: p.withFields() || len(p.Fields) > 0,
		open: func(ctx context.Context) iter.Seq2[any, error] {
			return converted(open(ctx), func(item T) (any, error) { return keepMembers(item, p.Fields) })
		}})
	if page.stream != nil && len(p.Fields) == 0 {
		page.stream.Row = reflect.TypeFor[T]()
	}
	return page, err
}

// keepMembers projects here, because Fluig's own fields parameter can empty every item.
func keepMembers(item any, names []string) (any, error) {
	if len(names) == 0 {
		return item, nil
	}
	var all map[string]json.RawMessage
	data, err := json.Marshal(item)
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(name string, _ json.RawMessage) bool { return !slices.Contains(names, name) })
	if err == nil && len(kept) == 0 {
		err = fluig.Errorf(fluig.ErrInvalid, "fields names no member of an item").
			WithHint("they are: %s", strings.Join(slices.Sorted(maps.Keys(all)), ", "))
	}
	return kept, err
}
