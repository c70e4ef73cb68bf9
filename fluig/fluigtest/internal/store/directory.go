package store

import (
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// PoolTeam returns the "Role" or "Group" with that id, or nil.
func (s *State) PoolTeam(kind, id string) *Team {
	if kind == "Role" {
		return s.RoleByCode(id)
	}
	return s.groupByCode(id)
}

// AssigneeName returns the name shown for a user or a pool.
func (s *State) AssigneeName(code string) string {
	if u := s.UserByCode(code); u != nil {
		return u.FullName()
	}
	if kind, id, ok := workflow.SplitPool(code); ok {
		if t := s.PoolTeam(kind, id); t != nil {
			return t.Description
		}
	}
	return code
}

// AssigneeMail returns the address shown for an assignee.
func (s *State) AssigneeMail(code string) string {
	if u := s.UserByCode(code); u != nil {
		return u.Email
	}
	return ""
}

// The company's name, and the role of its administrators.
const (
	CompanyName = "Metalúrgica Ipê (demo)"
	AdminRole   = "admin"
)

// Directory holds the users, groups and roles.
type Directory struct {
	Users  []*User
	Groups []*Team
	Roles  []*Team
}

// User is an account.
type User struct {
	ID                  int
	Login               string
	Code                string // colleagueId
	FirstName, LastName string
	Email               string
	Blocked             bool
}

// FullName joins the first and the last name.
func (u *User) FullName() string { return u.FirstName + " " + u.LastName }

// Team is a group or a role.
type Team struct {
	Code        string
	Description string
	Members     []string // user codes
}

// Has tells whether u is a member.
func (t *Team) Has(u *User) bool { return slices.Contains(t.Members, u.Code) }

// TeamsOf returns the codes of the teams that u belongs to.
func TeamsOf(teams []*Team, u *User) []string {
	codes := []string{}
	for _, t := range teams {
		if t.Has(u) {
			codes = append(codes, t.Code)
		}
	}
	return codes
}

// UserByLogin ignores letter case, and returns nil for an unknown login.
func (s *State) UserByLogin(login string) *User {
	return kit.FindFirst(s.Directory.Users, func(u *User) bool { return strings.EqualFold(u.Login, login) })
}

// UserByCode returns nil for an unknown code.
func (s *State) UserByCode(code string) *User {
	return kit.FindFirst(s.Directory.Users, func(u *User) bool { return u.Code == code })
}

func (s *State) groupByCode(code string) *Team {
	return kit.FindFirst(s.Directory.Groups, func(t *Team) bool { return t.Code == code })
}

// RoleByCode returns nil for an unknown code.
func (s *State) RoleByCode(code string) *Team {
	return kit.FindFirst(s.Directory.Roles, func(t *Team) bool { return t.Code == code })
}

// EnsureUser returns the user with that code, who is created if there is none.
func (s *State) EnsureUser(code string) *User {
	u := s.UserByCode(code)
	if u == nil {
		u = &User{ID: len(s.Directory.Users) + 1, Login: code, Code: code, FirstName: code, LastName: "Teste", Email: code + "@example.com"}
		s.Directory.Users = append(s.Directory.Users, u)
		s.Join("Role", "user", code)
	}
	return u
}

// Join creates the "Group" or "Role" if there is none, and adds users to it.
func (s *State) Join(kind, id string, codes ...string) {
	t := s.PoolTeam(kind, id)
	if t == nil {
		teams := map[bool]*[]*Team{true: &s.Directory.Roles, false: &s.Directory.Groups}[kind == "Role"]
		t = &Team{Code: id, Description: id, Members: []string{}}
		*teams = append(*teams, t)
	}
	for _, code := range codes {
		if !slices.Contains(t.Members, code) {
			t.Members = append(t.Members, code)
		}
	}
}

// IsAdmin tells whether u has the administrator role.
func (s *State) IsAdmin(u *User) bool { return s.RoleByCode(AdminRole).Has(u) }
