package company

import (
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/erp"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

func (s *Company) seedRM() {
	tables := erp.RMTables()
	people, suppliers, contacts := tables[0], tables[1], tables[2]
	s.RM = store.RMState{
		people.Name: {
			people.Row(1, "Ana Conceição Souza", "ana.souza@ipe.example", "1988-03-14T00:00:00", "SP"),
			people.Row(2, "João Araújo", "joao.araujo@ipe.example", "1975-11-02T00:00:00", "MG"),
			people.Row(3, "Cecília D'Ávila", nil, "1996-07-30T00:00:00", "SP"),
		},
		suppliers.Name: {
			suppliers.Row(1, "000101", "Aços São Bento", "SP", 150000, 1),
			suppliers.Row(1, "000103", "Fundição Três Corações", "MG", nil, 1),
			suppliers.Row(1, "000105", "Elétrica Paraná & Cia", "PR", 27300.75, 1),
		},
		contacts.Name: {
			contacts.Row(1, "000101", 1, "Inês Brandão"),
			contacts.Row(1, "000101", 2, "Otávio Leão"),
		},
	}
}
