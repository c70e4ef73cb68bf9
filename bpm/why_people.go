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

func (p Person) user() User { return User{Code: p.Code, Name: p.Name, Login: p.Login} }

const colleagueCode = "colleaguePK.colleagueId"

// teamSource is the built-in dataset that holds the members of one kind of pool.
type teamSource struct{ noun, prefix, dataset, team, member string }

var teamSources = []teamSource{
	{"group", "Pool:Group:", "colleagueGroup", "colleagueGroupPK.groupId", "colleagueGroupPK.colleagueId"},
	{"role", "Pool:Role:", "workflowColleagueRole", "workflowColleagueRolePK.roleId", "workflowColleagueRolePK.colleagueId"},
}

// teamOf splits a pool's code. The id is empty for a pool of an unknown kind.
func teamOf(pool string) (source teamSource, id string) {
	for _, source := range teamSources {
		if id, found := strings.CutPrefix(pool, source.prefix); found {
			return source, id
		}
	}
	return teamSource{}, ""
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
	source, team := teamOf(pool)
	if team == "" {
		return nil, fluig.Errorf(fluig.ErrUnsupported, "%s is neither a group nor a role", pool)
	}
	query := dataset.Query{Fields: []string{source.member}, Constraints: []dataset.Constraint{{Field: source.team, Initial: team}}}
	var codes []string
	for row, err := range dataset.New(s.client).Run(ctx, source.dataset, query).Rows() {
		if err != nil {
			return nil, err
		}
		codes = append(codes, row.Text(source.member))
	}
	return codes, nil
}

func (s *Service) persons(ctx context.Context, codes []string) ([]Person, error) {
	if len(codes) == 0 {
		return nil, nil
	}
	var constraints []dataset.Constraint
	wanted := map[string]bool{}
	for _, c := range codes {
		wanted[c] = true
		if len(codes) <= listedPeople {
			constraints = append(constraints, dataset.Constraint{Field: colleagueCode, Initial: c, Type: dataset.Should})
		}
	}
	found, err := s.colleagues(ctx, constraints...)
	return slices.DeleteFunc(found, func(p Person) bool { return !wanted[p.Code] }), err
}

func (s *Service) colleagues(ctx context.Context, constraints ...dataset.Constraint) ([]Person, error) {
	query := dataset.Query{Fields: []string{colleagueCode, "colleagueName", "login", "active"}, Constraints: constraints}
	return fluig.Collect(dataset.Scan[Person](dataset.New(s.client).Run(ctx, "colleague", query)))
}

// directory is who is active, and who is in each pool.
type directory struct {
	active  map[string]bool     // by user code
	members map[string][]string // by pool
}

// readDirectory takes three calls, however many users there are.
func (s *Service) readDirectory(ctx context.Context) (*directory, error) {
	everyone, err := s.colleagues(ctx)
	if err != nil {
		return nil, err
	}
	if len(everyone) == 0 {
		return nil, fluig.Errorf(fluig.ErrForbidden, "the dataset colleague lists nobody")
	}
	d := &directory{map[string]bool{}, map[string][]string{}}
	for _, p := range everyone {
		d.active[p.Code] = p.Active
	}
	for _, source := range teamSources {
		for row, err := range dataset.New(s.client).Run(ctx, source.dataset, dataset.Query{Fields: []string{source.team, source.member}}).Rows() {
			if err != nil {
				return nil, err
			}
			pool := source.prefix + row.Text(source.team)
			d.members[pool] = append(d.members[pool], row.Text(source.member))
		}
	}
	return d, nil
}

// count returns how many could act on a task, or nil if the directory does not tell.
func (d *directory) count(assignee User) *People {
	codes := []string{assignee.Code}
	if _, team := teamOf(assignee.Code); d == nil {
		return nil
	} else if team != "" {
		codes = d.members[assignee.Code]
	}
	var people People
	for _, code := range codes {
		if active, listed := d.active[code]; active {
			people.Active++
		} else if listed {
			people.Inactive++
		}
	}
	if len(codes) > 0 && people.Active+people.Inactive == 0 {
		return nil
	}
	return &people
}
