package fluigtest

import (
	"net/http"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const requestPath = "/requests/{request}"

func (s *Server) installRequestLists() {
	for _, scope := range []string{"", processPath, versionPath} {
		s.bpmRead(scope+"/requests", listRows(requestLevel, func(s *Server, row bpmRow, expand expansion) object {
			return s.requestView(row.request, expand)
		}))
	}
	for _, scope := range []string{"", processPath, versionPath, requestPath} {
		s.bpmRead(scope+"/activities", listRows(activityLevel, (*Server).activityView))
	}
	for _, scope := range []string{"", processPath + "/requests", versionPath + "/requests", requestPath} {
		s.bpmRead(scope+"/tasks", listRows(taskLevel, (*Server).taskView))
	}
	s.bpmRead("/tasks/count", (*call).countTasks)
	s.bpmRead(versionPath+"/states/activities/resume", onVersion((*call).resumeByState))
	s.bpmRead(requestPath, onRequest(func(c *call, r *workflow.Request) error {
		c.ok(c.requestView(r, c.expansion()))
		return nil
	}))
}

func onRequest(handle func(*call, *workflow.Request) error) func(*call) error {
	return func(c *call) error {
		r, err := c.state.BPM.Request(c.pathInt("request"))
		if err != nil {
			return err
		}
		return handle(c, r)
	}
}

func listRows(level bpmLevel, view func(*Server, bpmRow, expansion) object) func(*call) error {
	return func(c *call) error {
		unscoped := c.r.URL.Path == bpmAPI+"/tasks" && !c.query.Has("processId")
		if unscoped && c.state.BPM.HasOrphans && strings.HasPrefix(c.query.Get("assignee"), "Pool:") {
			return javaException("java.lang.NullPointerException")
		}
		rows, err := c.pagedRows(level)
		if err == nil {
			sendViews(c, rows, func(row bpmRow) object { return view(c.Server, row, c.expansion()) })
		}
		return err
	}
}

// countTasks stands for the hang of an unfiltered count with what a proxy would answer.
func (c *call) countTasks() error {
	if c.query.Get("processId") == "" {
		c.raw(http.StatusGatewayTimeout, "text/plain", []byte("Gateway Timeout"))
		return nil
	}
	c.query.Del("slaStatus")
	rows, err := c.matchingRows(taskLevel, 0)
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.period().SLA(c.now())]++
	}
	c.ok(object{"onTime": counts["ON_TIME"], "approachingExpiration": counts["WARNING"], "expired": counts["EXPIRED"]})
	return nil
}

func (c *call) resumeByState(p *workflow.Process, v *workflow.Version) error {
	if p.ID == vacationProcess {
		return javaException("javax.ejb.EJBException") // real servers do this for some processes, whatever the query
	}
	rows, err := c.matchingRows(activityLevel, 0)
	if err != nil {
		return err
	}
	counts := map[int]map[string]int{}
	for _, state := range v.Model().States {
		counts[state.Sequence] = map[string]int{"onTime": 0, "warning": 0, "expired": 0, "active": 0, "completed": 0, "total": 0}
	}
	slaNames := map[string]string{"ON_TIME": "onTime", "WARNING": "warning", "EXPIRED": "expired"}
	for _, row := range rows {
		if row.activity.Version != v.Number {
			continue
		}
		count := counts[row.activity.State]
		count["total"]++
		if row.activity.Active() {
			count["active"]++
			count[slaNames[row.period().SLA(c.now())]]++
		} else {
			count["completed"]++
		}
	}
	c.ok(object{"items": viewAll(c.stateFilter().apply(v.Model().States), func(state *procxml.State) object {
		return object{
			"processId": p.ID, "processVersion": v.Number, "processDescription": v.Model().Description,
			"state": stateView(p.ID, v.Number, state, c.expansion().under("state")), "resumeProcessActivity": counts[state.Sequence],
		}
	})})
	return nil
}
