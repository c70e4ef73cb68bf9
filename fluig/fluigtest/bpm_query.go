package fluigtest

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const bpmMaxPage = 1000

// queryFilter turns query parameters into tests. A parameter that is absent adds none.
type queryFilter[T any] struct {
	query url.Values
	tests []func(T) bool
	err   error // the first malformed parameter
}

func (f *queryFilter[T]) add(name string, test func(item T, value string) bool) {
	if values := f.query[name]; len(values) > 0 && values[0] != "" {
		f.tests = append(f.tests, func(item T) bool {
			return slices.ContainsFunc(values, func(value string) bool { return test(item, value) })
		})
	}
}

func (f *queryFilter[T]) check(name string, valid func(string) bool) {
	for _, value := range f.query[name] {
		if !valid(value) && f.err == nil {
			f.err = badParameter(name, value)
		}
	}
}

func badParameter(name, value string) error {
	return &workflow.Refusal{Status: http.StatusBadRequest, Code: "BPMInvalidParameterException", Message: "Valor inválido para " + name + ": " + value}
}

func (f *queryFilter[T]) equal(name string, of func(T) string) {
	f.add(name, func(item T, value string) bool { return of(item) == value })
}

func (f *queryFilter[T]) oneOf(name, allowed string, of func(T) string) {
	f.check(name, func(value string) bool { return slices.Contains(strings.Fields(allowed), value) })
	f.equal(name, of)
}

func (f *queryFilter[T]) flag(name string, of func(T) bool) {
	f.oneOf(name, "true false", func(item T) string { return strconv.FormatBool(of(item)) })
}

func (f *queryFilter[T]) number(name string, of func(T) int) {
	f.check(name, func(value string) bool { return atoiOr(value, -1) >= 0 })
	f.add(name, func(item T, value string) bool { return of(item) == atoiOr(value, -1) })
}

func (f *queryFilter[T]) contains(name string, of func(T) string) {
	f.add(name, func(item T, value string) bool { return hasText(of(item), value) })
}

func hasText(text, part string) bool {
	return strings.Contains(strings.ToLower(text), strings.ToLower(part))
}

// dates adds initial<name> and final<name>, both inclusive. An unset date is in no range.
func (f *queryFilter[T]) dates(name string, of func(T) time.Time) {
	f.limit("initial"+name, func(item T, limit time.Time) bool { return !of(item).IsZero() && !of(item).Before(limit) })
	f.limit("final"+name, func(item T, limit time.Time) bool { return !of(item).IsZero() && !of(item).After(limit) })
}

func (f *queryFilter[T]) limit(name string, test func(T, time.Time) bool) {
	limit, ok := parseBPMDate(f.query.Get(name))
	f.check(name, func(string) bool { return ok })
	f.add(name, func(item T, _ string) bool { return test(item, limit) })
}

func (f *queryFilter[T]) matches(item T) bool {
	return !slices.ContainsFunc(f.tests, func(test func(T) bool) bool { return !test(item) })
}

func (f *queryFilter[T]) apply(items []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !f.matches(item) })
}

// parseBPMDate reads a date in UTC when it ends in Z, else in the server's zone: a numeric offset is ignored.
func parseBPMDate(text string) (time.Time, bool) {
	const layout = "2006-01-02T15:04:05"
	zone := workflow.Zone()
	if i := strings.LastIndexAny(text, "Z+-"); i >= len(layout) {
		if text[i] == 'Z' {
			zone = time.UTC
		}
		text = text[:i]
	}
	t, err := time.ParseInLocation(layout, text, zone)
	return t, err == nil
}

// bpmDate is a date as REST shows it, or nil when it is unset.
func bpmDate(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.In(workflow.Zone()).Format("2006-01-02T15:04:05.000-0700")
}

// orderings maps the values of the order parameter to comparisons.
type orderings[T any] map[string]func(a, b T) int

func orderBy[T any, K cmp.Ordered](key func(T) K) func(a, b T) int {
	return func(a, b T) int { return cmp.Compare(key(a), key(b)) }
}

func (o orderings[T]) sort(items []T, order []string) error {
	for _, field := range slices.Backward(order) {
		name, descending := strings.CutPrefix(field, "-")
		compare := o[name]
		if compare == nil {
			return badParameter("order", field)
		}
		slices.SortStableFunc(items, func(a, b T) int {
			if descending {
				return compare(b, a)
			}
			return compare(a, b)
		})
	}
	return nil
}

// sendMatches answers with the page asked for of the items that pass the filter.
func sendMatches[T any](c *call, items []T, filter *queryFilter[T], orders orderings[T], view func(T) object) error {
	items = filter.apply(items)
	if err := cmp.Or(filter.err, orders.sort(items, c.query["order"])); err != nil {
		return err
	}
	sendViews(c, items, view)
	return nil
}

// sendViews renders only the page that it answers with.
func sendViews[T any](c *call, items []T, view func(T) object) {
	c.query.Set("pageSize", strconv.Itoa(c.bpmPageSize()))
	page, hasNext := pageOf(c, items, bpmMaxPage)
	c.ok(object{"items": viewAll(page, view), "hasNext": hasNext})
}

func (c *call) bpmPageSize() int {
	if size := c.queryInt("pageSize", 0); size > 0 {
		return min(size, bpmMaxPage)
	}
	return bpmMaxPage
}

func viewAll[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}

// expansion holds the expand parameters that apply to one level of an answer. Commas are not separators.
type expansion []string

func (c *call) expansion() expansion { return c.query["expand"] }

// under returns the expansion of a member, which is nil when the member was not asked for.
func (e expansion) under(member string) expansion {
	var nested expansion
	for _, path := range e {
		if head, rest, _ := strings.Cut(path, "."); head == member {
			nested = append(nested, rest)
		}
	}
	return nested
}

// members fills those of view's members that were asked for, and lists the others in _expandables.
func (e expansion) members(view object, members expandables) object {
	var closed []string
	for name, render := range members {
		if nested := e.under(name); nested != nil {
			view[name] = render(nested)
		} else {
			view[name], closed = nil, append(closed, name)
		}
	}
	if closed != nil {
		slices.Sort(closed)
		view["_expandables"] = closed
	}
	return view
}

// expandables are the members of an answer that the expand parameter controls.
type expandables = map[string]func(expansion) any
