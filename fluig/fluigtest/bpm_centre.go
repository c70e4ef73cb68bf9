package fluigtest

import (
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// installTaskCentre serves the portal's own routes for pools.
func (s *Server) installTaskCentre() {
	const base = "GET /ecm/api/rest/ecm/centralTasks"
	s.read(base+"/fillTypeTasks", (*call).taskCentreMenu)
	s.read(base+"/getTasks/pool/{userCode}", (*call).poolTasks)
}

func (s *Server) openTasksOf(assignee string) []bpmRow {
	var rows []bpmRow
	for row := range bpmRows(s.state.BPM.Requests, taskLevel) {
		if task := row.task(); task.Status == workflow.TaskOpen && task.Assignee == assignee {
			rows = append(rows, row)
		}
	}
	return rows
}

func (c *call) taskCentreMenu() {
	u := c.userByCode(c.query.Get("taskUserId"))
	if u == nil {
		c.ok([]object{})
		return
	}
	entry := func(kind string, id any, description string, total int, children []object) object {
		return object{"type": kind, "taskId": id, "description": description, "totalTask": total, "children": children}
	}
	pools := func(kind, description, prefix string, teams []*team) object {
		var children []object
		total := 0
		for _, code := range teamsOf(teams, u) {
			if count := len(c.openTasksOf(prefix + code)); count > 0 {
				children, total = append(children, entry("pool", prefix+code, c.assigneeName(prefix+code), count, nil)), total+count
			}
		}
		return entry(kind, nil, description, total, children)
	}
	c.ok([]object{
		entry("root", nil, "Resumo de Tarefas", 0, nil),
		entry("open", nil, "Tarefas a concluir", len(c.openTasksOf(u.Code)), nil),
		pools("poolgroup", "Tarefas em pool: Grupo", "Pool:Group:", c.state.Directory.Groups),
		pools("poolrole", "Tarefas em pool: Papel", "Pool:Role:", c.state.Directory.Roles),
	})
}

// poolTasks gives one row too many when more follow, and totals that count only this page.
func (c *call) poolTasks() {
	rows := c.openTasksOf(c.query.Get("taskId"))
	if c.query.Get("sord") == "desc" {
		slices.Reverse(rows)
	}
	size, page := min(max(c.queryInt("rows", 100), 1), bpmMaxPage), max(c.queryInt("page", 1), 1)
	rows = rows[min(min(page-1, len(rows))*size, len(rows)):]
	rows = rows[:min(size+1, len(rows))]
	c.ok(object{"totalpages": 1, "totalrecords": strconv.Itoa(len(rows)), "currpage": page, "invdata": viewAll(rows, func(row bpmRow) object {
		r, a := row.request, row.activity
		return object{
			"companyId": companyID, "processInstanceId": r.Number, "processId": r.ProcessID, "version": r.Version,
			"processDescription": c.state.BPM.VersionOf(r, r.Version).Model().Description,
			"requesterId":        r.Requester, "requesterName": c.assigneeName(r.Requester), "requesterLogin": c.bpmUserView(r.Requester)["login"],
			"stateSequence": a.State, "stateDescription": c.state.BPM.StateOf(r, a).Description,
			"movementSequence": a.Movement, "threadSequence": a.Thread, "colleagueName": c.assigneeName(row.task().Assignee),
			"startDateProcess": r.Start.UnixMilli(), "expired": a.SLA(c.now()) == "EXPIRED", "approachingExpiration": a.SLA(c.now()) == "WARNING",
		}
	})})
}
