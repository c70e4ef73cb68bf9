package dataset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// checkedRows is how many rows are compared with the filters and order. A script
// that ignores them shows it early, and checking every row would slow an export.
const checkedRows = 1000

var (
	errStopped = errors.New("the caller left the loop")
	errLimit   = errors.New("the limit was reached")
)

// stream passes the server's rows to the caller. It applies the fields and the limit,
// because a custom dataset may ignore them.
type stream struct {
	plan  plan
	yield func([]jsontext.Value, error) bool

	columns    []string
	picks      []int // server's position of each column; nil to keep all
	picked     []jsontext.Value
	conditions conditions
	order      orderCheck
	rows       int
	phantom    bool
	warnings   []string
}

func (s *stream) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(s.warnings, warning) {
		s.warnings = append(s.warnings, warning)
	}
}

func (s *stream) Columns(names []string) error {
	s.conditions = newConditions(s.plan, names)
	s.order = orderCheck{column: -1, descending: s.plan.Descending}
	if s.plan.Order != "" {
		s.order.column = indexFold(names, s.plan.Order)
	}
	if len(s.plan.Fields) == 0 || len(names) == 0 {
		s.columns = names
		return nil
	}
	var missing []string
	for _, field := range s.plan.Fields {
		if i := indexFold(names, field); i < 0 {
			missing = append(missing, field)
		} else if !slices.Contains(s.picks, i) {
			s.picks, s.columns = append(s.picks, i), append(s.columns, names[i])
		}
	}
	switch {
	case s.picks == nil:
		return fluig.Errorf(fluig.ErrInvalid, "dataset %q has no column %s: it returned %s", s.plan.id, quoteAll(missing), quoteAll(names))
	case missing != nil:
		s.warn("the dataset has no column %s: it returned %s", quoteAll(missing), quoteAll(names))
	case len(names) > len(s.picks):
		s.warn("the dataset ignored the list of fields, so its other columns were removed by the client")
	}
	s.picked = make([]jsontext.Value, len(s.picks))
	return nil
}

func (s *stream) Row(cells []jsontext.Value) error {
	s.phantom = s.rows == 0 && isPhantom(cells)
	if s.rows == s.plan.Limit && s.rows > 0 {
		return errLimit
	}
	if s.rows++; s.rows <= checkedRows && !isPhantom(cells) {
		s.check(cells)
	}
	if s.picks != nil {
		for i, from := range s.picks {
			s.picked[i] = cells[from]
		}
		cells = s.picked
	}
	if !s.yield(cells, nil) {
		return errStopped
	}
	return nil
}

func (s *stream) check(cells []jsontext.Value) {
	for _, c := range s.conditions {
		if c.column >= 0 && c.Initial != c.Final && servertext.IsDayFirstDate(cellText(cells[c.column])) {
			s.warn("%s", servertext.DayFirstWarning("the range on", c.Field))
		}
	}
	if s.order.column >= 0 && servertext.IsDayFirstDate(cellText(cells[s.order.column])) {
		s.warn("%s", servertext.DayFirstWarning("the order by", s.plan.Order))
		s.order.column = -1
	}
	if field := s.conditions.brokenBy(cells); field != "" {
		s.warn("the dataset seems to ignore the filter on %q: row %d does not match it. The rows are shown as they came", field, s.rows)
		s.conditions = nil
	}
	if s.order.column >= 0 && s.order.brokenBy(cellText(cells[s.order.column])) {
		s.warn("the dataset seems to ignore the order by %q: row %d is out of place. The rows are shown as they came", s.plan.Order, s.rows)
		s.order.column = -1
	}
}

func (s *stream) warnOfStrays(names []string) {
	if len(names) > 0 && len(s.plan.Fields) == 0 {
		s.warn("rows had values under %s, which the dataset does not list as columns; they were left out", quoteAll(names))
	}
}

func (s *stream) finish() {
	for _, c := range s.plan.Constraints {
		if c.Initial != c.Final && (servertext.IsDayFirstDate(c.Initial) || servertext.IsDayFirstDate(c.Final)) {
			s.warn("%s", servertext.DayFirstWarning("the range on", c.Field))
		}
	}
	if s.phantom {
		s.warn("the only row is empty, which is how some datasets say that nothing matched (a phantom row)")
	}
	if p := s.plan; p.PageSize == 0 && p.Limit == 0 && !p.hasSQLLimit() && s.rows == defaultCap {
		s.warn("exactly %d rows came back, which may be a limit of the server; set a higher limit to check", defaultCap)
	}
}

func isPhantom(cells []jsontext.Value) bool {
	return !slices.ContainsFunc(cells, func(cell jsontext.Value) bool { return cell != nil && string(cell) != `""` }) &&
		slices.ContainsFunc(cells, func(cell jsontext.Value) bool { return cell != nil })
}
