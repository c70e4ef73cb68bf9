package bpm

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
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

// refuseLogins explains an empty list: Fluig matches nothing when given a login in place of a user code.
func (s *Service) refuseLogins(ctx context.Context, codes ...string) error {
	for _, code := range codes {
		if user := (User{Code: code}); code == "" || code == Me || user.IsPool() || user.IsSystem() {
			continue
		}
		var found struct{ Content struct{ UserCode fluig.Text } }
		req := fluig.Request{Effect: fluig.Read, Path: "/portal/api/rest/wcmservice/rest/user/findUserByLogin", Query: url.Values{"login": {code}}}
		_ = s.client.JSON(ctx, req, &found) // it fails for anything that is not a login
		if actual := cmp.Or(string(found.Content.UserCode), code); actual != code {
			return fluig.Errorf(fluig.ErrInvalid, "%q is a login, and Fluig filters by user code", code).WithHint("use %s", actual)
		}
	}
	return nil
}
