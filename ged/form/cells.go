package form

import "maps"

// WithRows returns the fields together with the rows of one child table, named by [Cell] and numbered from 1.
// Every write takes that map: [Service.CreateCard], [Service.UpdateCard], and the Fields of a start or a move.
// Call it once for each child table. An update changes the card's rows that have these numbers; [Service.AddRow] adds one.
func WithRows(fields map[string]string, rows ...ChildRow) map[string]string {
	cells := map[string]string{}
	maps.Copy(cells, fields)
	for i, row := range rows {
		for field, value := range row {
			cells[Cell(field, i+1)] = value
		}
	}
	return cells
}

// ChildRow holds the values of one row of a child table, by field.
type ChildRow map[string]string
