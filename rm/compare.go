package rm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// difference is something that was sent and is not what RM holds.
type difference struct {
	text      string
	magnitude bool // a number with its separator dropped
}

func rowsOf(tables []Table, name string) []Row {
	if i := slices.IndexFunc(tables, func(t Table) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return tables[i].Rows
	}
	return nil
}

// differences compares each row sent with the closest stored one, as RM may have chosen its key.
func (w *save) differences(stored Record) (found []difference) {
	for _, t := range w.sent {
		candidates := rowsOf(stored.Tables, t.Name)
		for _, row := range t.Rows {
			if len(row) == 0 {
				if len(candidates) >= len(t.Rows) {
					found = append(found, difference{text: "RM still has rows of " + t.Name})
				}
				continue
			}
			closest := []difference{{text: "RM has no row of " + t.Name}}
			for i, candidate := range candidates {
				if d := w.compare(t.Name, row, candidate); i == 0 || len(d) < len(closest) {
					closest = d
				}
			}
			found = append(found, closest...)
		}
	}
	return found
}

func (w *save) compare(table string, sent, stored Row) (found []difference) {
	for _, column := range slices.Sorted(maps.Keys(sent)) {
		f := w.schema.field(table, column)
		got, _ := stored.get(column)
		want, got := strings.TrimSpace(sent[column]), strings.TrimSpace(got)
		if want == got || f.Key > 0 && generated(want) || f.Type == "dateTime" && want != "" && strings.HasPrefix(got, want) {
			continue
		}
		d := difference{text: fmt.Sprintf("%s.%s was sent as %q and is stored as %q", table, column, want, got)}
		if f.fractional() && want != "" && got != "" {
			if sameNumber(want, got) {
				continue
			}
			d.magnitude = sameNumber(strings.NewReplacer(".", "", ",", "").Replace(want), got)
		}
		found = append(found, d)
	}
	return found
}

func sameNumber(a, b string) bool {
	parse := func(text string) float64 {
		number, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		if err != nil {
			return math.NaN()
		}
		return number
	}
	return parse(a) == parse(b)
}
