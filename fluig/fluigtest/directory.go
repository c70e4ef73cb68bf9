package fluigtest

import (
	"slices"
	"strings"
)

const (
	companyName = "Metalúrgica Ipê (demo)"
	adminRole   = "admin"
)

type directory struct {
	Users  []*user
	Groups []*team
	Roles  []*team
}

type user struct {
	ID                  int
	Login               string
	Code                string // colleagueId
	FirstName, LastName string
	Email               string
	Blocked             bool
}

func (u *user) fullName() string { return u.FirstName + " " + u.LastName }

// team is a group or a role.
type team struct {
	Code        string
	Description string
	Members     []string // user codes
}

func (t *team) has(u *user) bool { return slices.Contains(t.Members, u.Code) }

// findFirst returns the first match, or nil.
func findFirst[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

func (s *Server) userByLogin(login string) *user {
	return findFirst(s.state.Directory.Users, func(u *user) bool { return strings.EqualFold(u.Login, login) })
}

func (s *Server) userByCode(code string) *user {
	return findFirst(s.state.Directory.Users, func(u *user) bool { return u.Code == code })
}

func (s *Server) groupByCode(code string) *team {
	return findFirst(s.state.Directory.Groups, func(t *team) bool { return t.Code == code })
}

func (s *Server) roleByCode(code string) *team {
	return findFirst(s.state.Directory.Roles, func(t *team) bool { return t.Code == code })
}

func (s *Server) isAdmin(u *user) bool { return s.roleByCode(adminRole).has(u) }

// teamsOf returns the codes of the teams that u belongs to.
func teamsOf(teams []*team, u *user) []string {
	codes := []string{}
	for _, t := range teams {
		if t.has(u) {
			codes = append(codes, t.Code)
		}
	}
	return codes
}

// Codes of the demo users other than the administrator.
const (
	codeAna     = "00042"                         // buyer
	codeJoao    = "00107"                         // manager
	codeMarcia  = "k3v9xq2m7c1yul51556120291152a" // finance
	codeAndre   = "00215"                         // blocked: he left the company
	codeCecilia = "00233"                         // in no group
)

func (s *Server) seedDirectory() {
	users := []*user{
		{Login: Login, Code: UserCode, FirstName: "Administração", LastName: "Demo"},
		{Login: "ana.souza", Code: codeAna, FirstName: "Ana", LastName: "Conceição Souza"},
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
	s.state.Directory = directory{
		Users: users,
		Groups: []*team{
			{"Compras", "Compras e suprimentos", []string{UserCode, codeAna}},
			{"Financeiro", "Contas a pagar e orçamento", []string{UserCode, codeMarcia}},
			{"Diretoria", "Diretoria executiva", []string{codeJoao, codeAndre}},
			{"Juridico", "Jurídico", []string{}},
		},
		Roles: []*team{
			{adminRole, "Administrador", []string{UserCode}},
			{"user", "Usuário", everyone},
			{"gestor", "Gestor de área", []string{UserCode, codeJoao}},
			{"comprador", "Comprador", []string{codeAna}},
		},
	}
}
