package script

import "github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"

// Resolve runs a custom assignment mechanism, and returns the users and pools that it lists. The error is an [*Error].
func (e *Env) Resolve(request Request, mechanism Source, requester string) (codes []string, err error) {
	r, c := e.NewRuntime(Scope{Request: request}, mechanism), request.Context()
	u, _ := e.Host.User(c.User)
	process := java.NewBean("WorkflowProcess", map[string]any{
		"workflowProcessPK": java.NewBean("WorkflowProcessPK", map[string]any{"companyId": e.Company, "processInstanceId": c.Number}),
		"processId":         c.Process, "version": c.Version, "requesterId": requester, "active": true,
	})
	colleague := java.NewBean("Colleague", map[string]any{
		"colleaguePK":   java.NewBean("ColleaguePK", map[string]any{"companyId": e.Company, "colleagueId": c.User}),
		"colleagueName": u.fullName(), "mail": u.Email, "login": u.Login, "active": u.Active, "adminUser": u.Admin, "groupId": "",
	})
	err = r.run(Position{Event: "resolve"}, func() {
		items, _ := java.Items(java.Unwrap(r.call("resolve", process, colleague)))
		for _, item := range items {
			if item != nil {
				codes = append(codes, java.Text(item))
			}
		}
	})
	return codes, err
}
