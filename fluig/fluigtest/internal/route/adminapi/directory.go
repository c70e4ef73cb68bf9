package adminapi

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

const adminAPI = "/admin/api/v1"

// teamKind is what tells the routes of groups from those of roles.
type teamKind struct {
	path, duplicate string
	isGroup         bool
}

func (k teamKind) teams(c *web.Call) *[]*store.Team {
	if k.isGroup {
		return &c.Directory.Groups
	}
	return &c.Directory.Roles
}

func (k teamKind) find(c *web.Call, code string) *store.Team {
	return kit.FindFirst(*k.teams(c), func(t *store.Team) bool { return t.Code == code })
}

func installDirectory(s *web.Router) {
	read := func(path string, handle func(*web.Call)) {
		s.Read("GET "+adminAPI+path, forAdmins(http.StatusForbidden, handle))
	}
	write := func(method, path string, handle func(*web.Call)) {
		s.Write(method+" "+adminAPI+path, forAdmins(http.StatusForbidden, handle))
	}
	read("/users", func(c *web.Call) { sendUsers(c, c.Directory.Users) })
	write("POST", "/users", createUser)
	read("/users/{login}", onUser(func(c *web.Call, u *store.User) { c.OK(adminUserView(c, u)) }))
	write("PUT", "/users/{login}", onUser(updateUser))
	write("POST", "/users/{login}/activate", onUser(func(_ *web.Call, u *store.User) { u.Blocked = false }))
	write("POST", "/users/{login}/deactivate", onUser(func(_ *web.Call, u *store.User) { u.Blocked = true }))
	for _, k := range []teamKind{{"/groups", "FDNDuplicatedGroupCodeException", true}, {"/roles", "FDNDuplicatedApplicationCodeException", false}} {
		read(k.path, func(c *web.Call) { web.SendViews(c, *k.teams(c), k.view) }) // filters are ignored
		write("POST", k.path, k.create)
		read(k.path+"/{code}", k.onTeam(func(c *web.Call, t *store.Team) { c.OK(k.view(t)) }))
		write("PUT", k.path+"/{code}", k.onTeam(k.update))
		write("DELETE", k.path+"/{code}", k.onTeam(func(c *web.Call, t *store.Team) {
			*k.teams(c) = slices.DeleteFunc(*k.teams(c), func(other *store.Team) bool { return other == t })
			c.Status(http.StatusNoContent)
		}))
		read(k.path+"/{code}/users", k.listMembers)
		write("POST", k.path+"/{code}/users", k.addMember)
		write("DELETE", k.path+"/{code}/users/{login}", k.onTeam(removeMember))
	}
}

func onUser(handle func(*web.Call, *store.User)) func(*web.Call) {
	return func(c *web.Call) {
		if u := c.UserByLogin(c.Path("login")); u != nil {
			handle(c, u)
		} else {
			c.Fail(http.StatusBadRequest, "FDNInvalidUserCodeException", "")
		}
	}
}

func adminUserView(c *web.Call, u *store.User) kit.Object {
	state := "ACTIVE"
	if u.Blocked {
		state = "BLOCKED"
	}
	since := time.Date(2026, time.January, 5, 9, 0, 0, 0, c.Now().Location())
	updated := web.Date(since)
	if c.Request.Method != http.MethodGet {
		updated = since.UnixMilli()
	}
	return c.Expansion().Members(kit.Object{
		"id": u.ID, "login": u.Login, "code": u.Code, "email": u.Email, "firstName": u.FirstName, "lastName": u.LastName,
		"fullName": u.FullName(), "alias": u.Login, "state": state, "lastUpdateDate": updated,
	}, web.Expandables{
		"roles":  func(web.Expansion) any { return store.TeamsOf(c.Directory.Roles, u) },
		"groups": func(web.Expansion) any { return store.TeamsOf(c.Directory.Groups, u) },
	})
}

// sendUsers hides deactivated users unless they are asked for.
func sendUsers(c *web.Call, users []*store.User) {
	f := &web.QueryFilter[*store.User]{Query: c.Query}
	f.Tests = append(f.Tests, func(u *store.User) bool { return !u.Blocked || c.Query.Get("showInactive") == "true" })
	f.Contains("pattern", func(u *store.User) string { return strings.Join([]string{u.Login, u.FullName(), u.Email}, "\n") })
	for name, of := range map[string]func(*store.User) string{
		"code": func(u *store.User) string { return u.Code }, "userCode": func(u *store.User) string { return u.Code },
		"login": func(u *store.User) string { return u.Login }, "email": func(u *store.User) string { return u.Email },
	} {
		f.Equal(name, of)
	}
	f.Add("role", func(u *store.User, role string) bool {
		return slices.Contains(store.TeamsOf(c.Directory.Roles, u), role)
	})
	web.SendViews(c, f.Apply(users), func(u *store.User) kit.Object { return adminUserView(c, u) })
}

// createUser does not keep the password: every user of a stand-in has the same one.
func createUser(c *web.Call) {
	var in struct{ Login, Code, Email, FirstName, LastName, Password string }
	switch {
	case !c.Decode(&in):
	case slices.Contains([]string{in.Login, in.Code, in.Email, in.FirstName, in.LastName, in.Password}, ""):
		c.Fail(http.StatusBadRequest, "FDNRequiredFieldException", "")
	case c.UserByLogin(in.Login) != nil || c.UserByCode(in.Code) != nil:
		c.Fail(http.StatusBadRequest, "FDNDuplicatedLoginException", "")
	default:
		people := &c.Directory
		u := &store.User{ID: len(people.Users) + 1, Login: in.Login, Code: in.Code, Email: in.Email, FirstName: in.FirstName, LastName: in.LastName}
		people.Users = append(people.Users, u)
		if everyone := c.RoleByCode("user"); everyone != nil {
			everyone.Members = append(everyone.Members, u.Code)
		}
		c.JSON(http.StatusCreated, adminUserView(c, u))
	}
}

func updateUser(c *web.Call, u *store.User) {
	var in struct{ Email, FirstName, LastName string }
	if c.Decode(&in) {
		u.Email, u.FirstName, u.LastName = cmp.Or(in.Email, u.Email), cmp.Or(in.FirstName, u.FirstName), cmp.Or(in.LastName, u.LastName)
		c.JSON(http.StatusCreated, adminUserView(c, u))
	}
}

func (k teamKind) onTeam(handle func(*web.Call, *store.Team)) func(*web.Call) {
	return func(c *web.Call) {
		if t := k.find(c, c.Path("code")); t != nil {
			handle(c, t)
		} else {
			c.NotFound("")
		}
	}
}

func (k teamKind) view(t *store.Team) kit.Object {
	view := kit.Object{"tenantId": store.CompanyID, "code": t.Code, "description": t.Description, "data": nil}
	if k.isGroup {
		view["type"] = "user"
	}
	return view
}

func (k teamKind) create(c *web.Call) {
	var in struct{ Code, Description string }
	switch {
	case !c.Decode(&in):
	case in.Code == "" || k.isGroup && in.Description == "":
		c.Fail(http.StatusInternalServerError, "java.lang.NullPointerException", "")
	case k.find(c, in.Code) != nil:
		c.Fail(http.StatusBadRequest, k.duplicate, "")
	default:
		t := &store.Team{Code: in.Code, Description: in.Description}
		*k.teams(c) = append(*k.teams(c), t)
		c.JSON(http.StatusCreated, k.view(t))
	}
}

func (k teamKind) update(c *web.Call, t *store.Team) {
	var in struct{ Description string }
	if c.Decode(&in) {
		t.Description = cmp.Or(in.Description, t.Description)
		c.OK(k.view(t))
	}
}

// listMembers shows an unknown team as an empty one.
func (k teamKind) listMembers(c *web.Call) {
	t := cmp.Or(k.find(c, c.Path("code")), &store.Team{})
	sendUsers(c, slices.DeleteFunc(slices.Clone(c.Directory.Users), func(u *store.User) bool { return !t.Has(u) }))
}

// addMember answers 201 for a missing group or user, and keeps the orphan link when it can.
func (k teamKind) addMember(c *web.Call) {
	var in struct{ Login string }
	if !c.Decode(&in) {
		return
	}
	t, u := k.find(c, c.Path("code")), c.UserByLogin(in.Login)
	if !k.isGroup && (t == nil || u == nil) {
		c.NotFound("")
		return
	}
	u = cmp.Or(u, &store.User{Login: in.Login, Code: in.Login})
	if t != nil && !t.Has(u) {
		t.Members = append(t.Members, u.Code)
	}
	c.JSON(http.StatusCreated, adminUserView(c, u))
}

func removeMember(c *web.Call, t *store.Team) {
	u := c.UserByLogin(c.Path("login"))
	if u == nil || !t.Has(u) {
		c.NotFound("")
		return
	}
	t.Members = slices.DeleteFunc(t.Members, func(code string) bool { return code == u.Code })
	c.Status(http.StatusNoContent)
}
