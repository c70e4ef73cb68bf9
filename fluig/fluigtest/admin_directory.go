package fluigtest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"
)

const adminAPI = "/admin/api/v1"

// teamKind is what tells the routes of groups from those of roles.
type teamKind struct {
	path, duplicate string
	isGroup         bool
}

func (k teamKind) teams(c *call) *[]*team {
	if k.isGroup {
		return &c.state.Directory.Groups
	}
	return &c.state.Directory.Roles
}

func (k teamKind) find(c *call, code string) *team {
	return findFirst(*k.teams(c), func(t *team) bool { return t.Code == code })
}

func (s *Server) installDirectory() {
	read := func(path string, handle func(*call)) {
		s.read("GET "+adminAPI+path, forAdmins(http.StatusForbidden, handle))
	}
	write := func(method, path string, handle func(*call)) {
		s.write(method+" "+adminAPI+path, forAdmins(http.StatusForbidden, handle))
	}
	read("/users", func(c *call) { c.sendUsers(c.state.Directory.Users) })
	write("POST", "/users", (*call).createUser)
	read("/users/{login}", onUser(func(c *call, u *user) { c.ok(c.adminUserView(u)) }))
	write("PUT", "/users/{login}", onUser((*call).updateUser))
	write("POST", "/users/{login}/activate", onUser(func(_ *call, u *user) { u.Blocked = false }))
	write("POST", "/users/{login}/deactivate", onUser(func(_ *call, u *user) { u.Blocked = true }))
	for _, k := range []teamKind{{"/groups", "FDNDuplicatedGroupCodeException", true}, {"/roles", "FDNDuplicatedApplicationCodeException", false}} {
		read(k.path, func(c *call) { sendViews(c, *k.teams(c), k.view) }) // filters are ignored
		write("POST", k.path, k.create)
		read(k.path+"/{code}", k.onTeam(func(c *call, t *team) { c.ok(k.view(t)) }))
		write("PUT", k.path+"/{code}", k.onTeam(k.update))
		write("DELETE", k.path+"/{code}", k.onTeam(func(c *call, t *team) {
			*k.teams(c) = slices.DeleteFunc(*k.teams(c), func(other *team) bool { return other == t })
			c.status(http.StatusNoContent)
		}))
		read(k.path+"/{code}/users", k.listMembers)
		write("POST", k.path+"/{code}/users", k.addMember)
		write("DELETE", k.path+"/{code}/users/{login}", k.onTeam((*call).removeMember))
	}
}

func onUser(handle func(*call, *user)) func(*call) {
	return func(c *call) {
		if u := c.userByLogin(c.path("login")); u != nil {
			handle(c, u)
		} else {
			c.fail(http.StatusBadRequest, "FDNInvalidUserCodeException", "")
		}
	}
}

func (c *call) adminUserView(u *user) object {
	state := "ACTIVE"
	if u.Blocked {
		state = "BLOCKED"
	}
	since := time.Date(2026, time.January, 5, 9, 0, 0, 0, c.now().Location())
	updated := bpmDate(since)
	if c.r.Method != http.MethodGet {
		updated = since.UnixMilli()
	}
	return c.expansion().members(object{
		"id": u.ID, "login": u.Login, "code": u.Code, "email": u.Email, "firstName": u.FirstName, "lastName": u.LastName,
		"fullName": u.fullName(), "alias": u.Login, "state": state, "lastUpdateDate": updated,
	}, expandables{
		"roles":  func(expansion) any { return teamsOf(c.state.Directory.Roles, u) },
		"groups": func(expansion) any { return teamsOf(c.state.Directory.Groups, u) },
	})
}

// sendUsers hides deactivated users unless they are asked for.
func (c *call) sendUsers(users []*user) {
	f := &queryFilter[*user]{query: c.query}
	f.tests = append(f.tests, func(u *user) bool { return !u.Blocked || c.query.Get("showInactive") == "true" })
	f.contains("pattern", func(u *user) string { return strings.Join([]string{u.Login, u.fullName(), u.Email}, "\n") })
	for name, of := range map[string]func(*user) string{
		"code": func(u *user) string { return u.Code }, "userCode": func(u *user) string { return u.Code },
		"login": func(u *user) string { return u.Login }, "email": func(u *user) string { return u.Email },
	} {
		f.equal(name, of)
	}
	f.add("role", func(u *user, role string) bool { return slices.Contains(teamsOf(c.state.Directory.Roles, u), role) })
	sendViews(c, f.apply(users), c.adminUserView)
}

// createUser does not keep the password: every user of a stand-in has the same one.
func (c *call) createUser() {
	var in struct{ Login, Code, Email, FirstName, LastName, Password string }
	switch {
	case !c.decode(&in):
	case slices.Contains([]string{in.Login, in.Code, in.Email, in.FirstName, in.LastName, in.Password}, ""):
		c.fail(http.StatusBadRequest, "FDNRequiredFieldException", "")
	case c.userByLogin(in.Login) != nil || c.userByCode(in.Code) != nil:
		c.fail(http.StatusBadRequest, "FDNDuplicatedLoginException", "")
	default:
		people := &c.state.Directory
		u := &user{ID: len(people.Users) + 1, Login: in.Login, Code: in.Code, Email: in.Email, FirstName: in.FirstName, LastName: in.LastName}
		people.Users = append(people.Users, u)
		if everyone := c.roleByCode("user"); everyone != nil {
			everyone.Members = append(everyone.Members, u.Code)
		}
		c.json(http.StatusCreated, c.adminUserView(u))
	}
}

func (c *call) updateUser(u *user) {
	var in struct{ Email, FirstName, LastName string }
	if c.decode(&in) {
		u.Email, u.FirstName, u.LastName = cmp.Or(in.Email, u.Email), cmp.Or(in.FirstName, u.FirstName), cmp.Or(in.LastName, u.LastName)
		c.json(http.StatusCreated, c.adminUserView(u))
	}
}

func (k teamKind) onTeam(handle func(*call, *team)) func(*call) {
	return func(c *call) {
		if t := k.find(c, c.path("code")); t != nil {
			handle(c, t)
		} else {
			c.notFound("")
		}
	}
}

func (k teamKind) view(t *team) object {
	view := object{"tenantId": companyID, "code": t.Code, "description": t.Description, "data": nil}
	if k.isGroup {
		view["type"] = "user"
	}
	return view
}

func (k teamKind) create(c *call) {
	var in struct{ Code, Description string }
	switch {
	case !c.decode(&in):
	case in.Code == "" || k.isGroup && in.Description == "":
		c.fail(http.StatusInternalServerError, "java.lang.NullPointerException", "")
	case k.find(c, in.Code) != nil:
		c.fail(http.StatusBadRequest, k.duplicate, "")
	default:
		t := &team{Code: in.Code, Description: in.Description}
		*k.teams(c) = append(*k.teams(c), t)
		c.json(http.StatusCreated, k.view(t))
	}
}

func (k teamKind) update(c *call, t *team) {
	var in struct{ Description string }
	if c.decode(&in) {
		t.Description = cmp.Or(in.Description, t.Description)
		c.ok(k.view(t))
	}
}

// listMembers shows an unknown team as an empty one.
func (k teamKind) listMembers(c *call) {
	t := cmp.Or(k.find(c, c.path("code")), &team{})
	c.sendUsers(slices.DeleteFunc(slices.Clone(c.state.Directory.Users), func(u *user) bool { return !t.has(u) }))
}

// addMember answers 201 for a missing group or user, and keeps the orphan link when it can.
func (k teamKind) addMember(c *call) {
	var in struct{ Login string }
	if !c.decode(&in) {
		return
	}
	t, u := k.find(c, c.path("code")), c.userByLogin(in.Login)
	if !k.isGroup && (t == nil || u == nil) {
		c.notFound("")
		return
	}
	u = cmp.Or(u, &user{Login: in.Login, Code: in.Login})
	if t != nil && !t.has(u) {
		t.Members = append(t.Members, u.Code)
	}
	c.json(http.StatusCreated, c.adminUserView(u))
}

func (c *call) removeMember(t *team) {
	u := c.userByLogin(c.path("login"))
	if u == nil || !t.has(u) {
		c.notFound("")
		return
	}
	t.Members = slices.DeleteFunc(t.Members, func(code string) bool { return code == u.Code })
	c.status(http.StatusNoContent)
}
