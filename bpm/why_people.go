package bpm

import (
	"context"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
)

// listedPeople bounds both the users asked for in one URL and those shown.
const listedPeople = 30

// People are those who could act on a task.
type People struct {
	Active   int      `json:"active"`
	Inactive int      `json:"inactive"`
	List     []Person `json:"list"` // the first 30, active ones first
}

// Person is a user of the directory.
type Person struct {
	Code   string `json:"code" dataset:"colleaguePK.colleagueId"`
	Name   string `json:"name" dataset:"colleagueName"`
	Login  string `json:"login"`
	Active bool   `json:"active"`
}

// people reads the built-in datasets. Unlike the directory's API, they need no administrator.
func (s *Service) people(ctx context.Context, assignee User) (*People, error) {
	codes := []string{assignee.Code}
	if assignee.IsPool() {
		var err error
		if codes, err = s.poolMembers(ctx, assignee.Code); err != nil {
			return nil, err
		}
	}
	found, err := s.persons(ctx, codes)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 && len(codes) > 0 { // hidden from this user, which is not the same as inactive
		return nil, fluig.Errorf(fluig.ErrNotFound, "the dataset colleague does not list %s", strings.Join(codes[:min(3, len(codes))], ", "))
	}
	slices.SortFunc(found, func(a, b Person) int { return strings.Compare(a.Name, b.Name) })
	active := slices.DeleteFunc(slices.Clone(found), func(p Person) bool { return !p.Active })
	inactive := slices.DeleteFunc(found, func(p Person) bool { return p.Active })
	list := append(append([]Person{}, active...), inactive...)
	return &People{len(active), len(inactive), list[:min(len(list), listedPeople)]}, nil
}

func (s *Service) poolMembers(ctx context.Context, pool string) ([]string, error) {
	id, column := "colleagueGroup", "groupId"
	team, known := strings.CutPrefix(pool, "Pool:Group:")
	if !known {
		id, column = "workflowColleagueRole", "roleId"
		if team, known = strings.CutPrefix(pool, "Pool:Role:"); !known {
			return nil, fluig.Errorf(fluig.ErrUnsupported, "%s is neither a group nor a role", pool)
		}
	}
	member := id + "PK.colleagueId"
	query := dataset.Query{Fields: []string{member}, Constraints: []dataset.Constraint{{Field: id + "PK." + column, Initial: team}}}
	var codes []string
	for row, err := range dataset.New(s.client).Run(ctx, id, query).Rows() {
		if err != nil {
			return nil, err
		}
		codes = append(codes, row.Text(member))
	}
	return codes, nil
}

func (s *Service) persons(ctx context.Context, codes []string) ([]Person, error) {
	const code = "colleaguePK.colleagueId"
	if len(codes) == 0 {
		return nil, nil
	}
	query := dataset.Query{Fields: []string{code, "colleagueName", "login", "active"}}
	wanted := map[string]bool{}
	for _, c := range codes {
		wanted[c] = true
		if len(codes) <= listedPeople {
			query.Constraints = append(query.Constraints, dataset.Constraint{Field: code, Initial: c, Type: dataset.Should})
		}
	}
	found, err := fluig.Collect(dataset.Scan[Person](dataset.New(s.client).Run(ctx, "colleague", query)))
	return slices.DeleteFunc(found, func(p Person) bool { return !wanted[p.Code] }), err
}
