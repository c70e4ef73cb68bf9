package fluigtest

import "slices"

// formDatasets lists the dataset that Fluig generates for each form.
func (s *Server) formDatasets() []nativeDataset {
	var datasets []nativeDataset
	for _, form := range s.state.GED.forms() {
		if form.Form.Dataset == "" {
			continue
		}
		datasets = append(datasets, nativeDataset{
			id: form.Form.Dataset, description: form.Name, formID: form.ID,
			special: []string{"tablename", "onlyMainCards", "checkSecurity"},
			rows: func(q datasetQuery) resultSet {
				table, _ := q.value("tablename")
				return s.state.GED.cardTable(form, table)
			},
		})
	}
	return datasets
}

// cardTable has a row for each card, or for each row of the named child table.
func (g *gedStore) cardTable(form *gedDocument, table string) resultSet {
	var fields []string
	for _, field := range form.current().Fields {
		if field.Table == table {
			fields = append(fields, field.Name)
		}
	}
	result := resultSet{columns: slices.Concat([]string{"metadata#id", "metadata#version", "metadata#active", "companyid", "documentid"}, fields)}
	for _, card := range g.children(form.ID) {
		rows := []int{0}
		if table != "" {
			rows = cardRows(card.Values)
		}
		for _, row := range rows {
			if cells, filled := tableCells(card, fields, row); filled || row == 0 {
				result.rows = append(result.rows, append([]any{card.ID, card.Version, true, companyID, card.ID}, cells...))
			}
		}
	}
	return result
}

// tableCells reports false when the row belongs only to other tables.
func tableCells(card *gedDocument, fields []string, row int) (cells []any, filled bool) {
	for _, name := range fields {
		if row > 0 {
			name = joinCell(name, row)
		}
		if value, ok := card.Values[name]; ok {
			cells, filled = append(cells, value), true
		} else {
			cells = append(cells, nil)
		}
	}
	return cells, filled
}
