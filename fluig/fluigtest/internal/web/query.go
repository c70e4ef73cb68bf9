package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// BPMMaxPage is the largest page of the process module.
const BPMMaxPage = 1000

// QueryFilter turns query parameters into tests. A parameter that is absent adds none.
type QueryFilter[T any] struct {
	Query url.Values
	Tests []func(T) bool
	Err   error // the first malformed parameter
}

// Add makes a parameter filter the list.
func (f *QueryFilter[T]) Add(name string, test func(item T, value string) bool) {
	if values := f.Query[name]; len(values) > 0 && values[0] != "" {
		f.Tests = append(f.Tests, func(item T) bool {
			return slices.ContainsFunc(values, func(value string) bool { return test(item, value) })
		})
	}
}

func (f *QueryFilter[T]) check(name string, valid func(string) bool) {
	for _, value := range f.Query[name] {
		if !valid(value) && f.Err == nil {
			f.Err = BadParameter(name, value)
		}
	}
}

// BadParameter is the refusal for an invalid value.
func BadParameter(name, value string) error {
	return &workflow.Refusal{Status: http.StatusBadRequest, Code: "BPMInvalidParameterException", Message: "Valor inválido para " + name + ": " + value}
}

// Equal filters by exact text.
func (f *QueryFilter[T]) Equal(name string, of func(T) string) {
	f.Add(name, func(item T, value string) bool { return of(item) == value })
}

// OneOf is Equal for a parameter with fixed values, given separated by spaces.
func (f *QueryFilter[T]) OneOf(name, allowed string, of func(T) string) {
	f.check(name, func(value string) bool { return slices.Contains(strings.Fields(allowed), value) })
	f.Equal(name, of)
}

// Flag tells whether a child holds true.
func (f *QueryFilter[T]) Flag(name string, of func(T) bool) {
	f.OneOf(name, "true false", func(item T) string { return strconv.FormatBool(of(item)) })
}

// Number filters by an integer.
func (f *QueryFilter[T]) Number(name string, of func(T) int) {
	f.check(name, func(value string) bool { return kit.AtoiOr(value, -1) >= 0 })
	f.Add(name, func(item T, value string) bool { return of(item) == kit.AtoiOr(value, -1) })
}

// Contains filters by part of a text, in any letter case.
func (f *QueryFilter[T]) Contains(name string, of func(T) string) {
	f.Add(name, func(item T, value string) bool { return kit.HasText(of(item), value) })
}

// Dates adds initial<name> and final<name>, both inclusive. An unset date is in no range.
func (f *QueryFilter[T]) Dates(name string, of func(T) time.Time) {
	f.Limit("initial"+name, func(item T, limit time.Time) bool { return !of(item).IsZero() && !of(item).Before(limit) })
	f.Limit("final"+name, func(item T, limit time.Time) bool { return !of(item).IsZero() && !of(item).After(limit) })
}

// Limit filters by a date.
func (f *QueryFilter[T]) Limit(name string, test func(T, time.Time) bool) {
	limit, ok := ParseDate(f.Query.Get(name))
	f.check(name, func(string) bool { return ok })
	f.Add(name, func(item T, _ string) bool { return test(item, limit) })
}

// Matches tells whether an item passes every filter.
func (f *QueryFilter[T]) Matches(item T) bool {
	return !slices.ContainsFunc(f.Tests, func(test func(T) bool) bool { return !test(item) })
}

// Apply returns the items that match.
func (f *QueryFilter[T]) Apply(items []T) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !f.Matches(item) })
}

// ParseDate reads a date in UTC when it ends in Z, else in the server's zone: a numeric offset is ignored.
func ParseDate(text string) (time.Time, bool) {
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

// Date is a date as REST shows it, or nil when it is unset.
func Date(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.In(workflow.Zone()).Format("2006-01-02T15:04:05.000-0700")
}

// Orderings maps the values of the order parameter to comparisons.
type Orderings[T any] map[string]func(a, b T) int

// Sort orders items as the order parameters ask.
func (o Orderings[T]) Sort(items []T, order []string) error {
	for _, field := range slices.Backward(order) {
		name, descending := strings.CutPrefix(field, "-")
		compare := o[name]
		if compare == nil {
			return BadParameter("order", field)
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

// SendMatches answers with the page asked for of the items that pass the filter.
func SendMatches[T any](c *Call, items []T, filter *QueryFilter[T], orders Orderings[T], view func(T) kit.Object) error {
	items = filter.Apply(items)
	if err := cmp.Or(filter.Err, orders.Sort(items, c.Query["order"])); err != nil {
		return err
	}
	SendViews(c, items, view)
	return nil
}

// SendViews renders only the page that it answers with.
func SendViews[T any](c *Call, items []T, view func(T) kit.Object) {
	c.Query.Set("pageSize", strconv.Itoa(c.BPMPageSize()))
	page, hasNext := PageOf(c, items, BPMMaxPage)
	c.OK(kit.Object{"items": kit.Map(page, view), "hasNext": hasNext})
}

// BPMPageSize returns the page size that the call asks for, within the limit.
func (c *Call) BPMPageSize() int {
	if size := c.QueryInt("pageSize", 0); size > 0 {
		return min(size, BPMMaxPage)
	}
	return BPMMaxPage
}

// Expansion holds the expand parameters that apply to one level of an answer. Commas are not separators.
type Expansion []string

// Expansion returns the members that the call asks to expand.
func (c *Call) Expansion() Expansion { return c.Query["expand"] }

// Under returns the expansion of a member, which is nil when the member was not asked for.
func (e Expansion) Under(member string) Expansion {
	var nested Expansion
	for _, path := range e {
		if head, rest, _ := strings.Cut(path, "."); head == member {
			nested = append(nested, rest)
		}
	}
	return nested
}

// Members fills those of view's members that were asked for, and lists the others in _expandables.
func (e Expansion) Members(view kit.Object, members Expandables) kit.Object {
	var closed []string
	for name, render := range members {
		if nested := e.Under(name); nested != nil {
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

// Expandables are the members of an answer that the expand parameter controls.
type Expandables = map[string]func(Expansion) any
