package bpmapi

import (
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// installTaskCentre serves the portal's own routes for pools.
func installTaskCentre(s *web.Router) {
	const base = "GET /ecm/api/rest/ecm/centralTasks"
	s.Read(base+"/fillTypeTasks", taskCentreMenu)
	s.Read(base+"/getTasks/pool/{userCode}", poolTasks)
}

func openTasksOf(c *web.Call, assignee string) []company.Row {
	var rows []company.Row
	for row := range company.Rows(c.BPM.Requests, company.TaskLevel) {
		if task := row.Task(); task.Status == workflow.TaskOpen && task.Assignee == assignee {
			rows = append(rows, row)
		}
	}
	return rows
}

func taskCentreMenu(c *web.Call) {
	u := c.UserByCode(c.Query.Get("taskUserId"))
	if u == nil {
		c.OK([]kit.Object{})
		return
	}
	entry := func(kind string, id any, description string, total int, children []kit.Object) kit.Object {
		return kit.Object{"type": kind, "taskId": id, "description": description, "totalTask": total, "children": children}
	}
	pools := func(kind, description, prefix string, teams []*store.Team) kit.Object {
		var children []kit.Object
		total := 0
		for _, code := range store.TeamsOf(teams, u) {
			if count := len(openTasksOf(c, prefix+code)); count > 0 {
				children, total = append(children, entry("pool", prefix+code, c.AssigneeName(prefix+code), count, nil)), total+count
			}
		}
		return entry(kind, nil, description, total, children)
	}
	c.OK([]kit.Object{
		entry("root", nil, "Resumo de Tarefas", 0, nil),
		entry("open", nil, "Tarefas a concluir", len(openTasksOf(c, u.Code)), nil),
		pools("poolgroup", "Tarefas em pool: Grupo", "Pool:Group:", c.Directory.Groups),
		pools("poolrole", "Tarefas em pool: Papel", "Pool:Role:", c.Directory.Roles),
	})
}

// poolTasks gives one row too many when more follow, and totals that count only this page.
func poolTasks(c *web.Call) {
	rows := openTasksOf(c, c.Query.Get("taskId"))
	if c.Query.Get("sord") == "desc" {
		slices.Reverse(rows)
	}
	size, page := min(max(c.QueryInt("rows", 100), 1), web.BPMMaxPage), max(c.QueryInt("page", 1), 1)
	rows = rows[min(min(page-1, len(rows))*size, len(rows)):]
	rows = rows[:min(size+1, len(rows))]
	c.OK(kit.Object{"totalpages": 1, "totalrecords": strconv.Itoa(len(rows)), "currpage": page, "invdata": kit.Map(rows, func(row company.Row) kit.Object {
		r, a := row.Request, row.Activity
		return kit.Object{
			"companyId": store.CompanyID, "processInstanceId": r.Number, "processId": r.ProcessID, "version": r.Version,
			"processDescription": c.State.BPM.VersionOf(r, r.Version).Model().Description,
			"requesterId":        r.Requester, "requesterName": c.AssigneeName(r.Requester), "requesterLogin": UserView(c, r.Requester)["login"],
			"stateSequence": a.State, "stateDescription": c.State.BPM.StateOf(r, a).Description,
			"movementSequence": a.Movement, "threadSequence": a.Thread, "colleagueName": c.AssigneeName(row.Task().Assignee),
			"startDateProcess": r.Start.UnixMilli(), "expired": a.SLA(c.Now()) == "EXPIRED", "approachingExpiration": a.SLA(c.Now()) == "WARNING",
		}
	})})
}
