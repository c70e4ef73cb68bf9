package batch

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/spelling"
	"github.com/go-fluig/go-fluig/internal/files/table"
)

// These match a cell without letter case and accents.
var (
	totalLabel = lazy.Regexp(`^(grand |valor |sub[- ]?)?(tota(l|is|ls)|soma|somatorio|sum)( geral| general| (d[aeo]s?|of) .*)?\s*(\(.*\)|r\$)?\s*[:=]?$`)
	unitLabel  = lazy.Regexp(`^(\(\D+\)|\[\D+\]|(em )?(r\$|us\$|\$|%|brl|usd|eur|reais|kg|g|t|l|m|m2|m3|km|h|horas|dias|un|und|unid|unidades?|dd/mm/(aa|yy)(aa|yy)?)\.?)$`)
	amountText = lazy.Regexp(`^(?:r\$|us\$|\$)?\s*(-?\d[\d.,]*)\s*%?$`)
)

// refuseTotals stops at a row that a person added to sum up or explain the others. It would be sent like them.
func (b *batch) refuseTotals() error {
	var bad problems
	columns := slices.DeleteFunc(slices.Clone(b.table.Columns), func(column string) bool { return column == errorColumn })
	for i, row := range b.table.Rows {
		if b.table.HeaderRow == 0 || slices.Contains(b.opts.AcceptRows, row.Number) { // a program wrote JSON
			continue
		}
		var filled, texts []string
		for _, column := range columns {
			if cell := strings.TrimSpace(row.Cells[column]); cell != "" {
				if filled = append(filled, cell); !amountText().MatchString(strings.ToLower(cell)) && cell != "-" {
					texts = append(texts, spelling.Fold(cell))
				}
			}
		}
		isUnit := func(text string) bool { return unitLabel().MatchString(text) }
		switch {
		case len(texts) == 1 && totalLabel().MatchString(texts[0]), len(texts) == 0 && i == len(b.table.Rows)-1 && b.lastRowSumsUp():
			bad.addf(row.Number, "%.80q looks like a total", strings.Join(filled, "; "))
		case i == 0 && len(b.table.Rows) > 1 && len(texts) > 0 && len(texts) == len(filled) && len(slices.DeleteFunc(texts, isUnit)) == 0:
			bad.addf(row.Number, "%.80q looks like a line of units", strings.Join(filled, "; "))
		}
	}
	if len(bad) > 0 {
		return bad.err(b.opts.source()).WithHint("delete such a row; if it is a real item, add %s with its number", hint.Arg("accept-row"))
	}
	return nil
}

// lastRowSumsUp finds a total without a label: it holds a column's sum, and lacks a cell that the first row has.
func (b *batch) lastRowSumsUp() bool {
	above, last := b.table.Rows[:len(b.table.Rows)-1], b.table.Rows[len(b.table.Rows)-1]
	if len(above) < 2 || !slices.ContainsFunc(b.table.Columns, func(column string) bool {
		return table.IsBlank(last.Cells[column]) && !table.IsBlank(above[0].Cells[column])
	}) {
		return false
	}
	return slices.ContainsFunc(b.table.Columns, func(column string) bool {
		sum := 0.0
		for _, row := range above {
			sum += amount(row.Cells[column])
		}
		return sum != 0 && !b.isID(column) && math.Abs(sum-amount(last.Cells[column])) < 0.005
	})
}

// amount reads a number with either decimal mark, or gives 0. Only a question hangs on it, so it may guess.
func amount(cell string) float64 {
	match := amountText().FindStringSubmatch(strings.ToLower(strings.TrimSpace(cell)))
	if match == nil {
		return 0
	}
	digits, decimals := match[1], "0"
	if at := strings.LastIndexAny(digits, ".,"); at >= 0 && len(digits)-at-1 != 3 {
		digits, decimals = digits[:at], digits[at+1:]
	}
	number, _ := strconv.ParseFloat(strings.NewReplacer(".", "", ",", "").Replace(digits)+"."+decimals, 64)
	return number
}
