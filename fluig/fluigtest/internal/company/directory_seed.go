package company

import "github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"

// Codes of the demo users other than the administrator.
const (
	CodeAna     = "00042"                         // buyer
	codeJoao    = "00107"                         // manager
	codeMarcia  = "k3v9xq2m7c1yul51556120291152a" // finance
	codeAndre   = "00215"                         // blocked: he left the company
	codeCecilia = "00233"                         // in no group
)

func (s *Company) seedDirectory() {
	users := []*store.User{
		{Login: store.AdminLogin, Code: store.AdminCode, FirstName: "Administração", LastName: "Demo"},
		{Login: "ana.souza", Code: CodeAna, FirstName: "Ana", LastName: "Conceição Souza"},
		{Login: "joao.araujo", Code: codeJoao, FirstName: "João", LastName: "Araújo"},
		{Login: "marcia.goncalves", Code: codeMarcia, FirstName: "Márcia", LastName: "Gonçalves"},
		{Login: "andre.simoes", Code: codeAndre, FirstName: "André", LastName: "Simões", Blocked: true},
		{Login: "cecilia.davila", Code: codeCecilia, FirstName: "Cecília", LastName: "D'Ávila"},
	}
	var everyone []string
	for i, u := range users {
		u.ID, u.Email = i+1, u.Login+"@ipe.example"
		everyone = append(everyone, u.Code)
	}
	s.Directory = store.Directory{
		Users: users,
		Groups: []*store.Team{
			{Code: "Compras", Description: "Compras e suprimentos", Members: []string{store.AdminCode, CodeAna}},
			{Code: "Financeiro", Description: "Contas a pagar e orçamento", Members: []string{store.AdminCode, codeMarcia}},
			{Code: "Diretoria", Description: "Diretoria executiva", Members: []string{codeJoao, codeAndre}},
			{Code: "Juridico", Description: "Jurídico", Members: []string{}},
		},
		Roles: []*store.Team{
			{Code: store.AdminRole, Description: "Administrador", Members: []string{store.AdminCode}},
			{Code: "user", Description: "Usuário", Members: everyone},
			{Code: "gestor", Description: "Gestor de área", Members: []string{store.AdminCode, codeJoao}},
			{Code: "comprador", Description: "Comprador", Members: []string{CodeAna}},
		},
	}
}
