package admin

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/reread"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const adminRole = "admin"

var errNoIdentifier = errors.New("it has no login or code")

// Team is a group or a role.
type Team struct {
	Code        string `json:"code"`
	Description string `json:"description"`
	Type        string `json:"type,omitempty"` // of a group: user or community
}

// Teams manages either the groups or the roles, whose routes are alike.
type Teams struct {
	service *Service
	kind    string
}

// Groups manages the groups.
//
// Fluig API: /admin/api/v1/groups
func (s *Service) Groups() Teams { return Teams{s, fluig.KindGroup} }

// Roles manages the roles.
//
// Fluig API: /admin/api/v1/roles
func (s *Service) Roles() Teams { return Teams{s, fluig.KindRole} }

func (t Teams) collection() string { return adminAPI + "/" + t.kind + "s" }

func (t Teams) path(code string) string { return t.collection() + fluig.Path("/%v", code) }

// List yields every team. An error ends the sequence. The server ignores filters, so there are none.
func (t Teams) List(ctx context.Context) iter.Seq2[Team, error] {
	return fluig.Pages[Team](ctx, t.service.client, t.collection(), nil)
}

// Get returns one team, or [fluig.ErrNotFound].
func (t Teams) Get(ctx context.Context, code string) (Team, error) {
	var team Team
	if err := required("the code of the "+t.kind, code); err != nil {
		return team, err
	}
	req := fluig.Request{Effect: fluig.Read, Path: t.path(code)}
	switch err := t.service.client.JSON(ctx, req, &team); {
	case isMissing(err):
		return team, notFound(t.kind, code, err)
	case err == nil && team.Code == "":
		return team, t.service.client.BadAnswer(req, errNoIdentifier)
	default:
		return team, err
	}
}

// Create adds a team, whose description defaults to its code. An existing code is [fluig.ErrConflict].
func (t Teams) Create(ctx context.Context, code, description string) (Team, error) {
	if _, err := t.Get(ctx, code); !isMissing(err) {
		return Team{}, cmp.Or[error](err, fluig.Errorf(fluig.ErrConflict, "%s %s already exists", t.kind, code))
	}
	team := Team{Code: code, Description: cmp.Or(description, code)} // a group without one crashes the server
	if t.kind == fluig.KindGroup {
		team.Type = "user"
	}
	change := fluig.Change{Action: "create", Kind: t.kind, ID: code, After: team.Description}
	return t.write(ctx, change, fluig.Request{Method: http.MethodPost, Path: t.collection(), JSON: team}, replacesNothing)
}

// SetDescription changes the description of a team.
func (t Teams) SetDescription(ctx context.Context, code, description string) (Team, error) {
	if err := required("the description", description); err != nil {
		return Team{}, err
	}
	team, err := t.Get(ctx, code)
	if err != nil || team.Description == description {
		return team, err
	}
	change := fluig.Change{Action: "update", Kind: t.kind, ID: code, Before: team.Description, After: description}
	return t.write(ctx, change, fluig.Request{Method: http.MethodPut, Path: t.path(code), JSON: map[string]string{"description": description}},
		reread.Same(team, func(ctx context.Context) (Team, error) { return t.Get(ctx, code) }))
}

// write proves a change by finding the team with the description in change.After.
func (t Teams) write(ctx context.Context, change fluig.Change, req fluig.Request, unchanged check) (team Team, err error) {
	err = t.service.write(ctx, change, req, unchanged, func(ctx context.Context) (bool, error) {
		var err error
		if team, err = t.Get(ctx, change.ID); isMissing(err) {
			return false, nil
		}
		return servertext.StoredAs(change.After, team.Description), err
	})
	return team, err
}

// DeletedTeam is what a deletion removed.
type DeletedTeam struct {
	Team
	Members []string `json:"members"` // logins
}

// Delete removes a team and returns it with its members. Fluig's own roles, admin and user, are refused.
func (t Teams) Delete(ctx context.Context, code string) (DeletedTeam, error) {
	team, err := t.Get(ctx, code)
	if err != nil {
		return DeletedTeam{}, err
	}
	if t.kind == fluig.KindRole && (team.Code == adminRole || team.Code == "user") {
		return DeletedTeam{}, fluig.Errorf(fluig.ErrRefused, "role %s belongs to Fluig, and deleting it would lock people out", team.Code)
	}
	members, err := t.logins(ctx, code)
	if err != nil {
		return DeletedTeam{}, err
	}
	change := fluig.Change{
		Action: "delete", Kind: t.kind, ID: code, Before: team.Description, Details: map[string]any{"members": members},
		Warnings: []string{"tasks in the pool of this " + t.kind + " will have nobody to take them"},
	}
	return DeletedTeam{team, members}, t.service.write(ctx, change, fluig.Request{Method: http.MethodDelete, Path: t.path(code)},
		reread.Same(members, func(ctx context.Context) ([]string, error) { return t.logins(ctx, code) }),
		func(ctx context.Context) (bool, error) {
			if _, err := t.Get(ctx, code); !isMissing(err) {
				return false, err
			}
			return true, nil
		})
}

// Members lists the users of a team, deactivated ones included. An unknown team is [fluig.ErrNotFound].
func (t Teams) Members(ctx context.Context, code string) ([]User, error) {
	members, err := t.members(ctx, code)
	if len(members) == 0 { // an unknown team must not look like an empty one
		if _, err := t.Get(ctx, code); err != nil {
			return nil, err
		}
	}
	return members, err
}

func (t Teams) members(ctx context.Context, code string) ([]User, error) {
	return fluig.Collect(fluig.Pages[User](ctx, t.service.client, t.path(code)+"/users", url.Values{"showInactive": {"true"}, "pageSize": {"1000"}}))
}

func (t Teams) logins(ctx context.Context, code string) ([]string, error) {
	members, err := t.members(ctx, code)
	logins := make([]string, len(members))
	for i, member := range members {
		logins[i] = member.Login
	}
	return logins, err
}

// AddMember puts a user in a team, and reports whether that changed anything.
// Both are checked first, as the server would store a link to a missing one.
func (t Teams) AddMember(ctx context.Context, code, login string) (bool, error) {
	return t.setMember(ctx, code, login, true)
}

// RemoveMember takes a user out of a team, and reports whether that changed
// anything. Taking the client's own user out of the admin role is refused.
func (t Teams) RemoveMember(ctx context.Context, code, login string) (bool, error) {
	return t.setMember(ctx, code, login, false)
}

func (t Teams) setMember(ctx context.Context, code, login string, member bool) (bool, error) {
	team, err := t.Get(ctx, code)
	if err != nil {
		return false, err
	}
	user, err := t.service.User(ctx, login)
	if err != nil {
		return false, err
	}
	applied := func(ctx context.Context) (bool, error) {
		logins, err := t.logins(ctx, team.Code)
		return slices.Contains(logins, user.Login) == member, err
	}
	if already, err := applied(ctx); already || err != nil {
		return false, err
	}
	change := fluig.Change{Action: "add", Kind: t.kind + " member", ID: team.Code + "/" + user.Login}
	req := fluig.Request{Method: http.MethodPost, Path: t.path(team.Code) + "/users", JSON: map[string]string{"login": user.Login}}
	if !member {
		change.Action, req = "remove", fluig.Request{Method: http.MethodDelete, Path: req.Path + fluig.Path("/%v", user.Login)}
		if t.kind == fluig.KindRole && team.Code == adminRole {
			if err := t.service.refuseSelf(ctx, user, "taking the admin role from"); err != nil {
				return false, err
			}
		}
	}
	err = t.service.write(ctx, change, req, replacesNothing, applied)
	return err == nil, err
}
