package script

import (
	"fmt"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

// serverURL is in the links that scripts build. It leads nowhere.
const serverURL = "https://fluig.ipe.example"

func newFluigAPI(r *Runtime) any {
	services := map[string]java.Members{
		"AuthorizeClientService": {"invoke": r.invoke},
		"UserService": {
			"getCurrent":     func() any { return r.userVO(r.userCode()) },
			"findByUserCode": r.userVO,
		},
		"SecurityService": {"getCurrentTenantId": func() any { return int64(r.env.Company) }},
		"PageService":     {"getServerURL": func() string { return serverURL }},
		"DocumentService": {
			"getDownloadURL": func(id int) string { return fmt.Sprint(serverURL, "/volume/stream/", r.document(id).ID) },
			"getActive":      func(id int) java.Object { return r.documentDTO(r.document(id)) },
		},
		"CardAPIService": {"edit": func(id int, fields []any) error {
			values := map[string]string{}
			for _, field := range fields {
				values[textProperty(field, "fieldId")] = textProperty(field, "value")
			}
			return r.env.Host.EditCard(id, values)
		}},
		"WorkflowService": {"findObservations": r.findObservations},
	}
	members := java.Members{}
	for name, methods := range services {
		members["get"+name] = func() java.Object { return java.NewObject("fluigAPI.get"+name+"()", methods) }
	}
	return java.NewObject("fluigAPI", members)
}

func (u User) fullName() string { return strings.TrimSpace(u.FirstName + " " + u.LastName) }

// userVO is null for an unknown user, such as the System:Auto of the server's own jobs.
func (r *Runtime) userVO(code string) any {
	u, ok := r.env.Host.User(code)
	if !ok {
		return nil
	}
	return java.NewBean("UserVO", map[string]any{
		"id": u.ID, "code": u.Code, "login": u.Login, "email": u.Email, "firstName": u.FirstName, "lastName": u.LastName, "fullName": u.fullName(),
		"isActive": u.Active, "tenantId": r.env.Company, "groups": java.NewList(u.Groups), "roles": java.NewList(u.Roles),
	})
}

// findObservations knows only the note of the move that is running.
func (r *Runtime) findObservations(number, state, _ int) java.Object {
	if r.scope.Request == nil || r.scope.Request.Context().Number != number || r.scope.Request.Context().State != state {
		panic(java.Unsupported("findObservations for another task than the current one"))
	}
	var notes []java.Object
	if c := r.scope.Request.Context(); c.Comment != "" {
		notes = append(notes, java.NewBean("ProcessObservationVO", map[string]any{
			"observation": c.Comment, "colleagueId": c.User, "processInstanceId": number, "stateSequence": state, "observationDate": r.env.Host.Now(),
		}))
	}
	return java.NewList(notes)
}

// serverBean returns one of the beans inside Fluig that scripts look up to build mail.
func serverBean(name string) (java.Object, error) {
	url := func() string { return serverURL }
	switch name {
	case "java:global/fluig/wcm-core/service/SDK":
		return java.NewObject(name, java.Members{"getServerURL": url, "getServerContextURL": url, "getProtectedTenantContextPath": url}), nil
	case "java:global/fluig/ecm-ejb/wdk/GlobalParam":
		parameters := java.NewObject("GlobalParam", java.Members{"getTemplatesFolder": func() string { return "/templates" }})
		return java.NewObject(name, java.Members{"read": func(int) java.Object { return parameters }}), nil
	}
	return nil, java.Unsupported("the server's own bean " + name)
}
