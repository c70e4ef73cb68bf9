package company

import "github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"

// formDatasets lists the dataset that Fluig generates for each form.
func (s *Company) formDatasets() []tabular.Native {
	var datasets []tabular.Native
	for _, form := range s.GED.Forms() {
		if form.Form.Dataset == "" {
			continue
		}
		datasets = append(datasets, tabular.Native{
			ID: form.Form.Dataset, Description: form.Name, FormID: form.ID,
			Special: []string{"tablename", "onlyMainCards", "checkSecurity"},
			Rows: func(q tabular.Query) tabular.Result {
				table, _ := q.Value("tablename")
				return s.GED.CardTable(form, table, q.Allows("metadata#id"))
			},
		})
	}
	return datasets
}
