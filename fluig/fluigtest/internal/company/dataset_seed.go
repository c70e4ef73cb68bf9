package company

import (
	"embed"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

//go:embed scripts/ds_*.js
var demoDatasets embed.FS

func (s *Company) seedDatasets() {
	s.Datasets = store.DatasetState{Custom: map[string]*store.CustomDataset{}, Disabled: map[string]bool{}}
	if s.Config.Empty {
		return
	}
	admin := s.UserByLogin(store.AdminLogin)
	s.PublishDataset(admin, "ds_fornecedores", store.CustomDataset{
		Description: "Fornecedores homologados",
		Source:      "function createDataset(fields, constraints, sortFields) {\n\treturn DatasetBuilder.newDataset();\n}\n",
	})
	for _, d := range [][2]string{
		{"ds_fornecedores", "Fornecedores homologados"},
		{"ds_produtos", "Catálogo de produtos"},
		{"ds_usuarios_ativos", "Usuários ativos"},
		{"ds_generic_rm_sql", "Ponte para as sentenças do RM"},
		{"ds_rm_acesso", "Conta de integração com o RM"},
	} {
		source, err := demoDatasets.ReadFile("scripts/" + d[0] + ".js")
		if err != nil {
			panic(err)
		}
		s.PublishDataset(admin, d[0], store.CustomDataset{Description: d[1], Source: string(source)})
	}
	// Settings that a careless save loses.
	settings := s.State.Datasets.Custom["ds_fornecedores"].Settings
	settings["serverOffline"], settings["journalingAdherence"] = true, 1
}
