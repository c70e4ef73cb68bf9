package bpm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// Me stands for the caller's own user code in a filter.
const Me = "me"

// User is a person, a pool of people, or the engine itself.
type User struct {
	// Code is a user code, which often differs from the login, or Pool:Group:ID, Pool:Role:ID or System:Auto.
	Code  string `json:"code"`
	Name  string `json:"name,omitempty"`
	Login string `json:"login,omitempty"`
	Email string `json:"mail,omitempty"`
}

// IsPool reports a task that nobody has taken yet.
func (u User) IsPool() bool { return strings.HasPrefix(u.Code, "Pool:") }

// IsSystem reports a step that no person performs.
func (u User) IsSystem() bool { return strings.HasPrefix(u.Code, "System:") }

func (u User) isPerson() bool { return u.Code != "" && !u.IsPool() && !u.IsSystem() }

// String gives the name and the code, as in "Ana Souza (00042)".
func (u User) String() string {
	if u.Name == "" || u.Name == u.Code || u.IsPool() {
		return u.Code
	}
	return u.Name + " (" + u.Code + ")"
}

// ownCode replaces [Me] in each of codes.
func (s *Service) ownCode(ctx context.Context, codes ...*string) error {
	for _, code := range codes {
		if *code != Me {
			continue
		}
		me, err := s.client.Identity(ctx)
		if err != nil {
			return err
		}
		*code = me.Code
	}
	return nil
}

// FindUser returns the user who has this code or login. [Me] is the caller. A code wins over a login.
// An unknown user is [fluig.ErrNotFound].
func (s *Service) FindUser(ctx context.Context, name string) (Person, error) {
	if strings.TrimSpace(name) == "" {
		return Person{}, fluig.Errorf(fluig.ErrInvalid, "the user is empty")
	}
	if err := s.ownCode(ctx, &name); err != nil {
		return Person{}, err
	}
	ways := []dataset.Constraint{{Field: colleagueCode, Initial: name, Type: dataset.Should}}
	for _, login := range slices.Compact([]string{name, strings.ToLower(name)}) { // some databases compare letter case
		ways = append(ways, dataset.Constraint{Field: "login", Initial: login, Type: dataset.Should})
	}
	found, err := s.colleagues(ctx, ways...)
	if err != nil {
		return Person{}, err
	}
	for _, matches := range []func(Person) bool{
		func(p Person) bool { return p.Code == name },
		func(p Person) bool { return strings.EqualFold(p.Login, name) },
		func(p Person) bool { return strings.EqualFold(p.Code, name) },
	} {
		if i := slices.IndexFunc(found, matches); i >= 0 {
			return found[i], nil
		}
	}
	return Person{}, s.errNoUser(ctx, name)
}

// errUnknownUser tells a missing user from a missing dataset.
var errUnknownUser = errors.New("unknown user")

// errNoUser looks for the leading zeros that a spreadsheet drops from a code.
func (s *Service) errNoUser(ctx context.Context, name string) error {
	missing := fluig.Errorf(fluig.ErrNotFound, "no user has the code or login %q", name)
	missing.Err = errUnknownUser
	if strings.Trim(name, "0123456789") == "" {
		digits := strings.TrimLeft(name, "0")
		similar, _ := s.colleagues(ctx, dataset.Constraint{Field: colleagueCode, Initial: "%" + digits, Like: true}) // only for the hint
		if i := slices.IndexFunc(similar, func(p Person) bool { return strings.TrimLeft(p.Code, "0") == digits }); i >= 0 {
			return missing.WithHint("did you mean %s, who is %s?", similar[i].Code, similar[i].Name)
		}
	}
	return missing.WithHint("find them with %s", hint.Command("user list").InGo("admin.Service.Users"))
}

// toCodes replaces each login among names with its user code, and refuses an unknown user.
// Not everyone may read the directory, so a name that cannot be checked stays as it is.
func (s *Service) toCodes(ctx context.Context, names ...*string) (changed bool, _ error) {
	for _, name := range names {
		if user := (User{Code: *name}); *name == "" || *name == Me || user.IsPool() || user.IsSystem() {
			continue
		}
		switch found, err := s.FindUser(ctx, *name); {
		case err == nil:
			changed, *name = changed || found.Code != *name, found.Code
		case isOutage(err), errors.Is(err, errUnknownUser):
			return false, err
		}
	}
	return changed, nil
}
