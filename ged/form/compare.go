package form

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

const maxListedDifferences = 10

// lookup falls back on another letter case, since databases may change that of a column.
func lookup(values map[string]string, field string) (string, bool) {
	if value, found := values[field]; found {
		return value, true
	}
	for name, value := range values {
		if strings.EqualFold(name, field) {
			return value, true
		}
	}
	return "", false
}

func sameValue(a, b string) bool {
	return strings.TrimSpace(plainLines(a)) == strings.TrimSpace(plainLines(b))
}

// difference is one way in which a stored card is not what was sent.
type difference struct {
	text string
	// rewritten means that the field is there with another value, and emptied that this value is blank.
	rewritten, emptied bool
}

func (d difference) String() string { return d.text }

// valueDifferences names each wanted value that got lacks. row is 0 for top-level fields.
func valueDifferences(want, got map[string]string, row int) (list []difference) {
	for _, field := range slices.Sorted(maps.Keys(want)) {
		value, found := lookup(got, field)
		name := field
		if row > 0 {
			name = Cell(field, row)
		}
		switch {
		case sameValue(value, want[field]):
		case found:
			list = append(list, difference{fmt.Sprintf("%s is %.80q instead of %.80q", name, value, want[field]), true, sameValue(value, "")})
		default:
			list = append(list, difference{text: fmt.Sprintf("%s (%.80q) was not stored, so the form may have no such field", name, want[field])})
		}
	}
	return list
}

// differences compares rows by position, because the server may renumber them.
func differences(want, got Card) []difference {
	list := valueDifferences(want.Values, got.Values, 0)
	wanted, stored := mergedRows(want.Rows), mergedRows(got.Rows)
	if len(wanted) != len(stored) {
		return append(list, difference{text: fmt.Sprintf("it has %d child rows instead of %d", len(stored), len(wanted))})
	}
	for i, row := range wanted {
		list = append(list, valueDifferences(row.Values, stored[i].Values, stored[i].Number)...)
	}
	return list
}

// mergedRows joins the rows that have the same number, in case a server gives one for each table.
func mergedRows(rows []Row) (merged []Row) {
	for _, row := range rows {
		if len(merged) == 0 || merged[len(merged)-1].Number != row.Number {
			merged = append(merged, Row{Number: row.Number, Table: row.Table, Values: map[string]string{}})
		}
		into := merged[len(merged)-1].Values
		for field, value := range row.Values {
			if into[field] == "" {
				into[field] = value
			}
		}
	}
	return merged
}

// checkCard compares a card that was written with what it should hold. A value that came back changed
// is a warning, because the form's events may rewrite it. Something that is missing is an error.
func (s *Service) checkCard(ctx context.Context, want, got Card) (Card, error) {
	list := differences(want, got)
	lost := slices.ContainsFunc(list, func(d difference) bool { return !d.rewritten })
	if !lost && slices.ContainsFunc(list, func(d difference) bool { return d.emptied }) {
		lost = !s.mayRewrite(ctx, got.FormID)
	}
	var texts []string
	for _, d := range list[:min(len(list), maxListedDifferences)] {
		texts = append(texts, d.text)
	}
	if more := len(list) - len(texts); more > 0 {
		texts = append(texts, fmt.Sprintf("and %d more", more))
	}
	if lost {
		return got, fluig.Errorf(fluig.ErrPartial, "card %d was written, but %s", got.ID, strings.Join(texts, "; "))
	}
	if len(texts) > 0 {
		got.Warnings = []string{"the server changed what was sent, as a form's inputFields event does: " + strings.Join(texts, "; ")}
	}
	return got, nil
}

// mayRewrite reports a form that has an inputFields event, or whose events cannot be read.
func (s *Service) mayRewrite(ctx context.Context, formID int) bool {
	events, err := itemsOf[Event](ctx, s, "getCustomizationEvents", formID)
	return err != nil || slices.ContainsFunc(events, func(e Event) bool { return e.ID == "inputFields" })
}

// cellText shows cells one to a line, for a diff.
func cellText(cells map[string]string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(cells)) {
		fmt.Fprintf(&text, "%s: %q\n", name, cells[name])
	}
	return text.String()
}

// with returns a copy of the card that has the given cells. A row that it lacks is added.
func (c Card) with(cells map[string]string) Card {
	c.Values, c.Rows = copyOf(c.Values), slices.Clone(c.Rows)
	for i := range c.Rows {
		c.Rows[i].Values = copyOf(c.Rows[i].Values)
	}
	for cell, value := range cells {
		field, number := SplitCell(cell)
		if number == 0 {
			set(c.Values, field, value)
			continue
		}
		if !c.hasRow(number) {
			c.Rows = append(c.Rows, Row{Number: number, Values: map[string]string{}})
		}
		for _, row := range c.Rows {
			if row.Number == number {
				set(row.Values, field, value)
			}
		}
	}
	slices.SortStableFunc(c.Rows, func(a, b Row) int { return a.Number - b.Number })
	return c
}

func copyOf(values map[string]string) map[string]string {
	clone := make(map[string]string, len(values))
	maps.Copy(clone, values)
	return clone
}

// set keeps the server's spelling of a field, so that no field is sent twice.
func set(values map[string]string, field, value string) {
	if _, exact := values[field]; !exact {
		for name := range values {
			if strings.EqualFold(name, field) {
				field = name
			}
		}
	}
	values[field] = value
}

func (c Card) hasRow(number int) bool {
	return slices.ContainsFunc(c.Rows, func(r Row) bool { return r.Number == number })
}
