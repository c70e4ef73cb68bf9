package company

import (
	"embed"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

//go:embed scripts/ds_*.js
var demoDatasets embed.FS

func (s *Company) seedDatasets() {
	s.State.Datasets = store.DatasetState{Custom: map[string]*store.CustomDataset{}, Disabled: map[string]bool{}}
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

func (s *Company) installDirectoryDatasets() {
	s.addNative(tabular.Native{ID: "colleague", Rows: func(tabular.Query) tabular.Result {
		out := tabular.Result{Columns: []string{"colleaguePK.companyId", "colleaguePK.colleagueId", "userTenantId", "colleagueName", "login", "mail", "active", "adminUser"}}
		for _, u := range s.State.Directory.Users {
			out.Rows = append(out.Rows, []any{store.CompanyID, u.Code, u.ID, u.FullName(), u.Login, u.Email, strconv.FormatBool(!u.Blocked), strconv.FormatBool(s.IsAdmin(u))})
		}
		return out
	}})
	s.addTeamDatasets("group", "colleagueGroup", "group", func() []*store.Team { return s.State.Directory.Groups })
	s.addTeamDatasets("workflowRole", "workflowColleagueRole", "role", func() []*store.Team { return s.State.Directory.Roles })
}

// addTeamDatasets registers the list of groups or roles, and that of their members.
func (s *Company) addTeamDatasets(list, members, noun string, teams func() []*store.Team) {
	s.addNative(tabular.Native{ID: list, Rows: func(tabular.Query) tabular.Result {
		out := tabular.Result{Columns: []string{list + "PK.companyId", list + "PK." + noun + "Id", noun + "Description"}}
		for _, t := range teams() {
			out.Rows = append(out.Rows, []any{store.CompanyID, t.Code, t.Description})
		}
		return out
	}})
	s.addNative(tabular.Native{ID: members, Rows: func(tabular.Query) tabular.Result {
		out := tabular.Result{Columns: []string{members + "PK.companyId", members + "PK.colleagueId", members + "PK." + noun + "Id"}}
		for _, t := range teams() {
			for _, code := range t.Members {
				out.Rows = append(out.Rows, []any{store.CompanyID, code, t.Code})
			}
		}
		return out
	}})
}
