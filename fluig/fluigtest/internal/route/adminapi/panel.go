// Package adminapi serves the control panel and the directory.
package adminapi

import (
	"encoding/json"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/internal/js"
)

// Install adds the routes of this package.
func Install(s *web.Router) {
	installPanel(s)
	installDirectory(s)
	installReplacements(s)
	installEnvironment(s)
	installWidgets(s)
}

// installPanel serves the control panel's internal routes: jobs, services, global events and mechanisms.
func installPanel(s *web.Router) {
	const jobs, events, mechanisms = " /ecm/api/rest/ecm/jobscheduler/", " /ecm/api/rest/ecm/globalevent/", " /ecm/api/rest/ecm/mechanism/"
	s.Read("GET"+jobs+"getJobs", panel(listJobs))
	s.Write("POST"+jobs+"addJob/{$}", panel(addJob))
	s.Write("DELETE"+jobs+"deleteJob/{$}", panel(deleteJobs))
	s.Write("POST"+jobs+"runJob", panel(runJob))
	s.Read("GET /ecm/api/rest/ecm/ecmservices/findByType", panel(listServices))
	s.Read("GET /api/public/2.0/authorize/client/test", panel(testService))
	s.Read("GET"+events+"getEventList", panel(listGlobalEvents))
	s.Write("POST"+events+"saveEventList", panel(saveGlobalEvents))
	s.Write("DELETE"+events+"deleteGlobalEvent", panel(func(c *web.Call) {
		c.Admin.Events = slices.DeleteFunc(c.Admin.Events, func(e store.GlobalEvent) bool { return e.ID == c.Query.Get("eventName") })
		c.Content("OK")
	}))
	s.Read("GET"+mechanisms+"getCustomAttributionMechanismList", panel(listMechanisms))
	s.Write("POST"+mechanisms+"createAttributionMechanism", panel(func(c *web.Call) { saveMechanism(c, true) }))
	s.Write("POST"+mechanisms+"updateAttributionMechanism", panel(func(c *web.Call) { saveMechanism(c, false) }))
	s.Write("DELETE"+mechanisms+"deleteAttributionMechanism", panel(func(c *web.Call) {
		c.Admin.Mechanisms = slices.DeleteFunc(c.Admin.Mechanisms, func(m *store.Mechanism) bool { return m.ID == c.Query.Get("mechanismId") })
		c.Content("OK")
	}))
}

// panel refuses anyone but an administrator, with a 500.
func panel(handle func(*web.Call)) func(*web.Call) {
	return forAdmins(http.StatusInternalServerError, handle)
}

func forAdmins(status int, handle func(*web.Call)) func(*web.Call) {
	return func(c *web.Call) {
		if c.RequireAdmin(status) {
			handle(c)
		}
	}
}

// listJobs repeats the last page when asked for a later one, and its totals count only the page.
func listJobs(c *web.Call) {
	jobs := slices.DeleteFunc(slices.Clone(c.Admin.Jobs), func(j *store.Job) bool {
		return c.Query.Has("datasetId") && j.Dataset != c.Query.Get("datasetId")
	})
	var rows []*store.Job
	page := c.QueryInt("page", 1)
	for chunk := range slices.Chunk(jobs, max(c.QueryInt("rows", 30), 1)) {
		if rows, page = chunk, page-1; page <= 0 {
			break
		}
	}
	c.OK(kit.Object{"currpage": c.QueryInt("page", 1), "totalpages": 1, "totalrecords": strconv.Itoa(len(rows)), "invdata": kit.Map(rows, func(j *store.Job) kit.Object {
		last := "-"
		if !j.LastRun.IsZero() {
			last = j.LastRun.Format("02/01/2006 15:04:05")
		}
		kind := "Tarefa agendada"
		if j.Type == company.DatasetSyncJob {
			kind = "Sincronização de dataset"
		}
		return kit.Object{"jobId": j.ID, "jobTypeInt": j.Type, "jobType": kind, "description": j.Description, "lastExecution": last, "nextExecution": "-"}
	})})
}

// addJob takes any expression and any dataset, and makes duplicates.
func addJob(c *web.Call) {
	var in struct{ Description, Expression, JobType, DatasetID string }
	if !c.Decode(&in) {
		return
	}
	kind := kit.AtoiOr(in.JobType, 0)
	if kind <= 0 || kind == company.DatasetSyncJob && in.DatasetID == "" {
		c.LegacyFail(http.StatusOK, "Tipo de tarefa ou dataset inválido.")
		return
	}
	c.ScheduleJob(store.Job{Description: in.Description, Expression: in.Expression, Dataset: in.DatasetID, Type: kind})
	c.Content("OK")
}

type jobReference struct {
	JobID   string
	JobType *int
}

// findJob answers by itself when the type is missing, and gives nil when it is another job's.
func findJob(c *web.Call, ref jobReference) (found *store.Job, ok bool) {
	if ref.JobType == nil {
		c.LegacyFail(http.StatusInternalServerError, "java.lang.NullPointerException")
		return nil, false
	}
	return kit.FindFirst(c.Admin.Jobs, func(j *store.Job) bool { return j.ID == ref.JobID && j.Type == *ref.JobType }), true
}

// deleteJobs answers OK even when it found nothing to delete.
func deleteJobs(c *web.Call) {
	var in struct{ ToDelete []jobReference }
	if !c.Decode(&in) {
		return
	}
	for _, ref := range in.ToDelete {
		found, ok := findJob(c, ref)
		if !ok {
			return
		}
		c.Admin.Jobs = slices.DeleteFunc(c.Admin.Jobs, func(j *store.Job) bool { return j == found })
	}
	c.Content("OK")
}

func runJob(c *web.Call) {
	var ref jobReference
	if !c.Decode(&ref) {
		return
	}
	if found, ok := findJob(c, ref); found != nil {
		found.LastRun = c.Now()
		c.Synchronise(found.Dataset)
		c.Content("OK")
	} else if ok {
		c.LegacyFail(http.StatusOK, "Tarefa não encontrada.")
	}
}

func listGlobalEvents(c *web.Call) {
	c.OK(kit.Map(c.Admin.Events, func(e store.GlobalEvent) kit.Object {
		return kit.Object{"globalEventPK": kit.Object{"companyId": store.CompanyID, "eventId": e.ID}, "eventDescription": e.Code}
	}))
}

// saveGlobalEvents replaces the whole list. It takes JSON, but only when labelled as a form.
func saveGlobalEvents(c *web.Call) {
	if !c.Consumes("application/x-www-form-urlencoded") {
		return
	}
	var in []struct {
		GlobalEventPK    struct{ EventID string }
		EventDescription string
	}
	if err := json.Unmarshal(c.Body, &in); err != nil {
		c.LegacyFail(http.StatusInternalServerError, err.Error())
		return
	}
	var events []store.GlobalEvent
	for _, e := range in {
		if _, err := js.Parse(e.EventDescription); err != nil {
			c.LegacyFail(http.StatusOK, "Erro ao compilar o evento: "+err.Error())
			return
		}
		events = append(events, store.GlobalEvent{ID: e.GlobalEventPK.EventID, Code: store.StoredText(e.EventDescription)})
	}
	c.Admin.Events = events
	c.Content("OK")
}

func listMechanisms(c *web.Call) {
	c.OK(kit.Map(c.Admin.Mechanisms, func(m *store.Mechanism) kit.Object {
		return kit.Object{
			"attributionMecanismPK": kit.Object{"companyId": store.CompanyID, "attributionMecanismId": m.ID},
			"name":                  m.Name, "description": m.Description, "attributionMecanismDescription": m.Code,
			"assignmentType": 1, "preSelectionClass": nil, "configurationClass": "",
			"controlClass": "com.datasul.technology.webdesk.workflow.assignment.customization.CustomAssignmentImpl",
		}
	}))
}

// saveMechanism blanks whatever an update leaves out.
func saveMechanism(c *web.Call, create bool) {
	var in struct {
		AttributionMecanismPK                             struct{ AttributionMecanismID string }
		Name, Description, AttributionMecanismDescription string
	}
	if !c.Decode(&in) {
		return
	}
	saved := store.Mechanism{ID: in.AttributionMecanismPK.AttributionMecanismID, Name: in.Name, Description: in.Description, Code: store.StoredText(in.AttributionMecanismDescription)}
	switch existing := c.MechanismByID(saved.ID); {
	case saved.ID == "" || create != (existing == nil):
		c.LegacyFail(http.StatusOK, "Código de mecanismo inválido ou já existente: "+saved.ID)
		return
	case create:
		c.Admin.Mechanisms = append(c.Admin.Mechanisms, &saved)
	default:
		*existing = saved
	}
	c.Content("OK")
}
