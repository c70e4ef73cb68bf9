package admin

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

const stateActive = "ACTIVE"

// User is an account. Roles and Groups are filled only for a single user.
type User struct {
	Login     string     `json:"login"`
	Code      string     `json:"code"` // what processes and SOAP call the user
	FullName  string     `json:"fullName"`
	FirstName string     `json:"firstName"`
	LastName  string     `json:"lastName"`
	Email     string     `json:"email"`
	State     string     `json:"state"` // ACTIVE, or BLOCKED once deactivated
	Updated   fluig.Time `json:"lastUpdateDate,omitzero"`
	Roles     []string   `json:"roles,omitempty"`
	Groups    []string   `json:"groups,omitempty"`
}

// Active reports whether the user can log in and receive tasks.
func (u User) Active() bool { return u.State == stateActive }

// UserListOptions narrows [Service.Users]. The zero value matches every active user.
type UserListOptions struct {
	Pattern  string `url:"pattern,omitempty"` // part of a name, login or e-mail
	Code     string `url:"code,omitempty"`
	Role     string `url:"role,omitempty"`
	Inactive bool   `url:"showInactive,omitempty"` // include deactivated users
}

// Users yields the matching users. An error ends the sequence.
//
// Fluig API: GET /admin/api/v1/users
func (s *Service) Users(ctx context.Context, opts UserListOptions) iter.Seq2[User, error] {
	return fluig.Pages[User](ctx, s.client, adminAPI+"/users", opts)
}

func userPath(login string) string { return fluig.Path(adminAPI+"/users/%v", login) }

// User returns a user with their roles and groups, or [fluig.ErrNotFound].
//
// Fluig API: GET /admin/api/v1/users/{login}
func (s *Service) User(ctx context.Context, login string) (User, error) {
	var user User
	if err := required("the login", login); err != nil {
		return user, err
	}
	req := fluig.Request{Effect: fluig.Read, Path: userPath(login), Query: url.Values{"expand": {"roles", "groups"}}}
	switch err := s.client.JSON(ctx, req, &user); {
	case isMissing(err):
		return user, notFound(fluig.KindUser, login, err)
	case err == nil && user.Login == "":
		return user, s.client.BadAnswer(req, errNoIdentifier)
	default:
		return user, err
	}
}

// Profile is the part of a user that can be edited. In an update, an empty field keeps its value.
type Profile struct {
	FirstName string `json:"firstName,omitempty"`
	LastName  string `json:"lastName,omitempty"`
	Email     string `json:"email,omitempty"`
}

func (p Profile) shownBy(u User) bool {
	same := func(want, got string) bool { return want == "" || strings.TrimSpace(want) == strings.TrimSpace(got) }
	return same(p.FirstName, u.FirstName) && same(p.LastName, u.LastName) && same(strings.ToLower(p.Email), strings.ToLower(u.Email))
}

// NewUser describes an account to create. Only Code is optional, and defaults to the login.
type NewUser struct {
	Login    string `json:"login"`
	Code     string `json:"code"`
	Password string `json:"password"`
	Profile
}

// CreateUser creates an account. An existing login is [fluig.ErrConflict].
//
// Fluig API: POST /admin/api/v1/users
func (s *Service) CreateUser(ctx context.Context, u NewUser) (User, error) {
	if err := cmp.Or(required("the first name", u.FirstName), required("the last name", u.LastName),
		required("the e-mail", u.Email), required("the password", u.Password)); err != nil {
		return User{}, err
	}
	if _, err := s.User(ctx, u.Login); !isMissing(err) {
		return User{}, cmp.Or[error](err, fluig.Errorf(fluig.ErrConflict, "user %s already exists", u.Login))
	}
	u.Code = cmp.Or(u.Code, u.Login)
	change := fluig.Change{Action: "create", Kind: fluig.KindUser, ID: u.Login, Details: map[string]any{"code": u.Code, "profile": u.Profile}}
	user, err := s.writeUser(ctx, change, fluig.Request{Method: http.MethodPost, Path: adminAPI + "/users", JSON: u}, replacesNothing, func(User) bool { return true })
	if failure, ok := errors.AsType[*fluig.Error](err); ok && strings.Contains(failure.Message, u.Password) { // a refusal may quote the request
		err = fluig.Errorf(failure.Code, "%s", strings.ReplaceAll(failure.Message, u.Password, "***")).WithHint("%s", failure.Hint)
	}
	return user, err
}

// UpdateUser changes the fields of profile that are set, and keeps the rest.
//
// Fluig API: PUT /admin/api/v1/users/{login}
func (s *Service) UpdateUser(ctx context.Context, login string, profile Profile) (User, error) {
	if profile == (Profile{}) {
		return User{}, fluig.Errorf(fluig.ErrInvalid, "nothing to change: give a name or an e-mail")
	}
	user, err := s.User(ctx, login)
	if err != nil || profile.shownBy(user) && (profile.Email == "" || profile.Email == user.Email) {
		return user, err
	}
	change := fluig.Change{Action: "update", Kind: fluig.KindUser, ID: user.Login, Details: map[string]any{
		"profile": profile, "previousProfile": Profile{user.FirstName, user.LastName, user.Email},
	}}
	unchanged := func(ctx context.Context) (bool, error) {
		now, err := s.User(ctx, login)
		return now.FirstName == user.FirstName && now.LastName == user.LastName && now.Email == user.Email, err
	}
	return s.writeUser(ctx, change, fluig.Request{Method: http.MethodPut, Path: userPath(user.Login), JSON: profile}, unchanged, profile.shownBy)
}

// SetUserActive activates or deactivates a user; Fluig never deletes one.
// Deactivating the client's own user is refused.
//
// Fluig API: POST /admin/api/v1/users/{login}/activate or deactivate
func (s *Service) SetUserActive(ctx context.Context, login string, active bool) (User, error) {
	user, err := s.User(ctx, login)
	if err != nil || user.Active() == active {
		return user, err
	}
	change := fluig.Change{Action: "activate", Kind: fluig.KindUser, ID: user.Login}
	if !active {
		if err := s.refuseSelf(ctx, user, "deactivating"); err != nil {
			return user, err
		}
		change.Action, change.Warnings = "deactivate", []string{"requests with an open task of this user will wait until someone else gets it"}
	}
	req := fluig.Request{Method: http.MethodPost, Path: userPath(user.Login) + "/" + change.Action}
	return s.writeUser(ctx, change, req, replacesNothing, func(u User) bool { return u.Active() == active })
}

func (s *Service) refuseSelf(ctx context.Context, user User, doing string) error {
	self, err := s.client.Identity(ctx)
	if err == nil && (self.Code == user.Code || strings.EqualFold(self.Login, user.Login)) {
		return fluig.Errorf(fluig.ErrRefused, "%s your own user, %s, would lock you out", doing, user.Login).WithHint("ask another administrator")
	}
	return err
}

func (s *Service) writeUser(ctx context.Context, change fluig.Change, req fluig.Request, unchanged check, applied func(User) bool) (user User, err error) {
	err = s.write(ctx, change, req, unchanged, func(ctx context.Context) (bool, error) {
		var err error
		if user, err = s.User(ctx, change.ID); isMissing(err) {
			return false, nil
		}
		return applied(user), err
	})
	return user, err
}
