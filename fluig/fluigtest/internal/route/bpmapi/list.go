package bpmapi

import (
	"net/http"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const requestPath = "/requests/{request}"

func installRequestLists(s *web.Router) {
	cache := &rowCache{}
	for _, scope := range []string{"", processPath, versionPath} {
		Read(s, scope+"/requests", listRows(cache, company.RequestLevel, func(c *web.Call, row company.Row, expand web.Expansion) kit.Object {
			return requestView(c, row.Request, expand)
		}))
	}
	for _, scope := range []string{"", processPath, versionPath, requestPath} {
		Read(s, scope+"/activities", listRows(cache, company.ActivityLevel, activityView))
	}
	for _, scope := range []string{"", processPath + "/requests", versionPath + "/requests", requestPath} {
		Read(s, scope+"/tasks", listRows(cache, company.TaskLevel, taskView))
	}
	Read(s, "/tasks/count", countTasks)
	Read(s, versionPath+"/states/activities/resume", onVersion(resumeByState))
	Read(s, requestPath, onRequest(func(c *web.Call, r *workflow.Request) error {
		c.OK(requestView(c, r, c.Expansion()))
		return nil
	}))
}

func onRequest(handle func(*web.Call, *workflow.Request) error) func(*web.Call) error {
	return func(c *web.Call) error {
		r, err := c.BPM.Request(c.PathInt("request"))
		if err != nil {
			return err
		}
		return handle(c, r)
	}
}

func listRows(cache *rowCache, level company.Level, view func(*web.Call, company.Row, web.Expansion) kit.Object) func(*web.Call) error {
	return func(c *web.Call) error {
		unscoped := c.Request.URL.Path == bpmAPI+"/tasks" && !c.Query.Has("processId")
		if unscoped && c.BPM.HasOrphans && strings.HasPrefix(c.Query.Get("assignee"), "Pool:") {
			return javaException("java.lang.NullPointerException")
		}
		rows, err := pagedRows(c, cache, level)
		if err == nil {
			web.SendViews(c, rows, func(row company.Row) kit.Object { return view(c, row, c.Expansion()) })
		}
		return err
	}
}

// countTasks stands for the hang of an unfiltered count with what a proxy would answer.
func countTasks(c *web.Call) error {
	if c.Query.Get("processId") == "" {
		c.Raw(http.StatusGatewayTimeout, "text/plain", []byte("Gateway Timeout"))
		return nil
	}
	c.Query.Del("slaStatus")
	rows, err := matchingRows(c, company.TaskLevel, 0)
	if err != nil {
		return err
	}
	counts := map[string]int{}
	for _, row := range rows {
		counts[row.Period().SLA(c.Now())]++
	}
	c.OK(kit.Object{"onTime": counts["ON_TIME"], "approachingExpiration": counts["WARNING"], "expired": counts["EXPIRED"]})
	return nil
}

func resumeByState(c *web.Call, p *workflow.Process, v *workflow.Version) error {
	if p.ID == company.VacationProcess {
		return javaException("javax.ejb.EJBException") // real servers do this for some processes, whatever the query
	}
	rows, err := matchingRows(c, company.ActivityLevel, 0)
	if err != nil {
		return err
	}
	counts := map[int]map[string]int{}
	for _, state := range v.Model().States {
		counts[state.Sequence] = map[string]int{"onTime": 0, "warning": 0, "expired": 0, "active": 0, "completed": 0, "total": 0}
	}
	slaNames := map[string]string{"ON_TIME": "onTime", "WARNING": "warning", "EXPIRED": "expired"}
	for _, row := range rows {
		if row.Activity.Version != v.Number {
			continue
		}
		count := counts[row.Activity.State]
		count["total"]++
		if row.Activity.Active() {
			count["active"]++
			count[slaNames[row.Period().SLA(c.Now())]]++
		} else {
			count["completed"]++
		}
	}
	c.OK(kit.Object{"items": kit.Map(stateFilter(c).Apply(v.Model().States), func(state *procxml.State) kit.Object {
		return kit.Object{
			"processId": p.ID, "processVersion": v.Number, "processDescription": v.Model().Description,
			"state": stateView(p.ID, v.Number, state, c.Expansion().Under("state")), "resumeProcessActivity": counts[state.Sequence],
		}
	})})
	return nil
}
