package fluigtest

import (
	"embed"
	"strconv"
)

//go:embed scripts/ds_*.js
var demoDatasets embed.FS

func (s *Server) seedDatasets() {
	s.state.Datasets = datasetState{Custom: map[string]*customDataset{}, Disabled: map[string]bool{}}
	if s.cfg.empty {
		return
	}
	admin := s.userByLogin(Login)
	s.publishDataset(admin, "ds_fornecedores", customDataset{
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
		s.publishDataset(admin, d[0], customDataset{Description: d[1], Source: string(source)})
	}
	// Settings that a careless save loses.
	settings := s.state.Datasets.Custom["ds_fornecedores"].Settings
	settings["serverOffline"], settings["journalingAdherence"] = true, 1
}

func (s *Server) installDirectoryDatasets() {
	s.addNative(nativeDataset{id: "colleague", rows: func(datasetQuery) resultSet {
		out := resultSet{columns: []string{"colleaguePK.companyId", "colleaguePK.colleagueId", "userTenantId", "colleagueName", "login", "mail", "active", "adminUser"}}
		for _, u := range s.state.Directory.Users {
			out.rows = append(out.rows, []any{companyID, u.Code, u.ID, u.fullName(), u.Login, u.Email, strconv.FormatBool(!u.Blocked), strconv.FormatBool(s.isAdmin(u))})
		}
		return out
	}})
	s.addTeamDatasets("group", "colleagueGroup", "group", func() []*team { return s.state.Directory.Groups })
	s.addTeamDatasets("workflowRole", "workflowColleagueRole", "role", func() []*team { return s.state.Directory.Roles })
}

// addTeamDatasets registers the list of groups or roles, and that of their members.
func (s *Server) addTeamDatasets(list, members, noun string, teams func() []*team) {
	s.addNative(nativeDataset{id: list, rows: func(datasetQuery) resultSet {
		out := resultSet{columns: []string{list + "PK.companyId", list + "PK." + noun + "Id", noun + "Description"}}
		for _, t := range teams() {
			out.rows = append(out.rows, []any{companyID, t.Code, t.Description})
		}
		return out
	}})
	s.addNative(nativeDataset{id: members, rows: func(datasetQuery) resultSet {
		out := resultSet{columns: []string{members + "PK.companyId", members + "PK.colleagueId", members + "PK." + noun + "Id"}}
		for _, t := range teams() {
			for _, code := range t.Members {
				out.rows = append(out.rows, []any{companyID, code, t.Code})
			}
		}
		return out
	}})
}
