package fluigtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

const datasetSyncJob = 23

func (s *Server) installAdmin() {
	s.installPanel()
	s.installDirectory()
	s.installReplacements()
	s.installEnvironment()
}

// installPanel serves the control panel's internal routes: jobs, global events and mechanisms.
func (s *Server) installPanel() {
	const jobs, events, mechanisms = " /ecm/api/rest/ecm/jobscheduler/", " /ecm/api/rest/ecm/globalevent/", " /ecm/api/rest/ecm/mechanism/"
	s.read("GET"+jobs+"getJobs", panel((*call).listJobs))
	s.write("POST"+jobs+"addJob/{$}", panel((*call).addJob))
	s.write("DELETE"+jobs+"deleteJob/{$}", panel((*call).deleteJobs))
	s.write("POST"+jobs+"runJob", panel((*call).runJob))
	s.read("GET"+events+"getEventList", panel((*call).listGlobalEvents))
	s.write("POST"+events+"saveEventList", panel((*call).saveGlobalEvents))
	s.write("DELETE"+events+"deleteGlobalEvent", panel(func(c *call) {
		c.state.Admin.Events = slices.DeleteFunc(c.state.Admin.Events, func(e globalEvent) bool { return e.ID == c.query.Get("eventName") })
		c.content("OK")
	}))
	s.read("GET"+mechanisms+"getCustomAttributionMechanismList", panel((*call).listMechanisms))
	s.write("POST"+mechanisms+"createAttributionMechanism", panel(func(c *call) { c.saveMechanism(true) }))
	s.write("POST"+mechanisms+"updateAttributionMechanism", panel(func(c *call) { c.saveMechanism(false) }))
	s.write("DELETE"+mechanisms+"deleteAttributionMechanism", panel(func(c *call) {
		c.state.Admin.Mechanisms = slices.DeleteFunc(c.state.Admin.Mechanisms, func(m *mechanism) bool { return m.ID == c.query.Get("mechanismId") })
		c.content("OK")
	}))
}

// panel refuses anyone but an administrator, with a 500.
func panel(handle func(*call)) func(*call) { return forAdmins(http.StatusInternalServerError, handle) }

func forAdmins(status int, handle func(*call)) func(*call) {
	return func(c *call) {
		if c.requireAdmin(status) {
			handle(c)
		}
	}
}

// listJobs repeats the last page when asked for a later one, and its totals count only the page.
func (c *call) listJobs() {
	jobs := slices.DeleteFunc(slices.Clone(c.state.Admin.Jobs), func(j *job) bool {
		return c.query.Has("datasetId") && j.Dataset != c.query.Get("datasetId")
	})
	var rows []*job
	page := c.queryInt("page", 1)
	for chunk := range slices.Chunk(jobs, max(c.queryInt("rows", 30), 1)) {
		if rows, page = chunk, page-1; page <= 0 {
			break
		}
	}
	c.ok(object{"currpage": c.queryInt("page", 1), "totalpages": 1, "totalrecords": strconv.Itoa(len(rows)), "invdata": viewAll(rows, func(j *job) object {
		last := "-"
		if !j.LastRun.IsZero() {
			last = j.LastRun.Format("02/01/2006 15:04:05")
		}
		kind := "Tarefa agendada"
		if j.Type == datasetSyncJob {
			kind = "Sincronização de dataset"
		}
		return object{"jobId": j.ID, "jobTypeInt": j.Type, "jobType": kind, "description": j.Description, "lastExecution": last, "nextExecution": "-"}
	})})
}

// addJob takes any expression and any dataset, and makes duplicates.
func (c *call) addJob() {
	var in struct{ Description, Expression, JobType, DatasetID string }
	if !c.decode(&in) {
		return
	}
	kind := atoiOr(in.JobType, 0)
	if kind <= 0 || kind == datasetSyncJob && in.DatasetID == "" {
		c.legacyFail(http.StatusOK, "Tipo de tarefa ou dataset inválido.")
		return
	}
	c.scheduleJob(job{Description: in.Description, Expression: in.Expression, Dataset: in.DatasetID, Type: kind})
	c.content("OK")
}

func (s *Server) scheduleJob(j job) {
	j.ID = fmt.Sprintf("job-%d", s.nextID("job"))
	s.state.Admin.Jobs = append(s.state.Admin.Jobs, &j)
}

type jobReference struct {
	JobID   string
	JobType *int
}

// findJob answers by itself when the type is missing, and gives nil when it is another job's.
func (c *call) findJob(ref jobReference) (found *job, ok bool) {
	if ref.JobType == nil {
		c.legacyFail(http.StatusInternalServerError, "java.lang.NullPointerException")
		return nil, false
	}
	return findFirst(c.state.Admin.Jobs, func(j *job) bool { return j.ID == ref.JobID && j.Type == *ref.JobType }), true
}

// deleteJobs answers OK even when it found nothing to delete.
func (c *call) deleteJobs() {
	var in struct{ ToDelete []jobReference }
	if !c.decode(&in) {
		return
	}
	for _, ref := range in.ToDelete {
		found, ok := c.findJob(ref)
		if !ok {
			return
		}
		c.state.Admin.Jobs = slices.DeleteFunc(c.state.Admin.Jobs, func(j *job) bool { return j == found })
	}
	c.content("OK")
}

func (c *call) runJob() {
	var ref jobReference
	if !c.decode(&ref) {
		return
	}
	if found, ok := c.findJob(ref); found != nil {
		found.LastRun = c.now()
		c.content("OK")
	} else if ok {
		c.legacyFail(http.StatusOK, "Tarefa não encontrada.")
	}
}

func (c *call) listGlobalEvents() {
	c.ok(viewAll(c.state.Admin.Events, func(e globalEvent) object {
		return object{"globalEventPK": object{"companyId": companyID, "eventId": e.ID}, "eventDescription": e.Code}
	}))
}

// saveGlobalEvents replaces the whole list. It takes JSON, but only when labelled as a form.
func (c *call) saveGlobalEvents() {
	if !c.consumes("application/x-www-form-urlencoded") {
		return
	}
	var in []struct {
		GlobalEventPK    struct{ EventID string }
		EventDescription string
	}
	if err := json.Unmarshal(c.body, &in); err != nil {
		c.legacyFail(http.StatusInternalServerError, err.Error())
		return
	}
	var events []globalEvent
	for _, e := range in {
		if _, err := compileScript(e.GlobalEventPK.EventID, e.EventDescription); err != nil {
			c.legacyFail(http.StatusOK, "Erro ao compilar o evento: "+err.Error())
			return
		}
		events = append(events, globalEvent{e.GlobalEventPK.EventID, storedText(e.EventDescription)})
	}
	c.state.Admin.Events = events
	c.content("OK")
}

func (c *call) listMechanisms() {
	c.ok(viewAll(c.state.Admin.Mechanisms, func(m *mechanism) object {
		return object{
			"attributionMecanismPK": object{"companyId": companyID, "attributionMecanismId": m.ID},
			"name":                  m.Name, "description": m.Description, "attributionMecanismDescription": m.Code,
			"assignmentType": 1, "preSelectionClass": nil, "configurationClass": "",
			"controlClass": "com.datasul.technology.webdesk.workflow.assignment.customization.CustomAssignmentImpl",
		}
	}))
}

// saveMechanism blanks whatever an update leaves out.
func (c *call) saveMechanism(create bool) {
	var in struct {
		AttributionMecanismPK                             struct{ AttributionMecanismID string }
		Name, Description, AttributionMecanismDescription string
	}
	if !c.decode(&in) {
		return
	}
	saved := mechanism{in.AttributionMecanismPK.AttributionMecanismID, in.Name, in.Description, storedText(in.AttributionMecanismDescription)}
	switch existing := c.mechanismByID(saved.ID); {
	case saved.ID == "" || create != (existing == nil):
		c.legacyFail(http.StatusOK, "Código de mecanismo inválido ou já existente: "+saved.ID)
		return
	case create:
		c.state.Admin.Mechanisms = append(c.state.Admin.Mechanisms, &saved)
	default:
		*existing = saved
	}
	c.content("OK")
}

// seedAdmin adds a nightly job for ds_fornecedores, the global events afterCreateUser and
// afterDeactivateUser, the mechanism mec_gestor, and Ana as Márcia's substitute in January 2026.
func (s *Server) seedAdmin() {
	if s.cfg.empty {
		return
	}
	s.scheduleJob(job{Description: "Sincronizar fornecedores", Expression: "0 0 2 * * ?", Dataset: "ds_fornecedores", Type: datasetSyncJob})
	admin := &s.state.Admin
	admin.Events = []globalEvent{
		{"afterCreateUser", "function afterCreateUser(user) {\n  log.info(\"Usuário criado: \" + user.getLogin());\n}\n"},
		{"afterDeactivateUser", "function afterDeactivateUser(login) {\n  log.info(\"Usuário desativado: \" + login);\n}\n"},
	}
	admin.Mechanisms = []*mechanism{{"mec_gestor", "Gestor da área", "Atribui a tarefa ao gestor da área",
		"function resolve(process, colleague) {\n  var users = new java.util.ArrayList();\n  users.add(\"" + codeJoao + "\");\n  return users;\n}\n"}}
	january := func(day int) time.Time { return time.Date(2026, time.January, day, 0, 0, 0, 0, s.now().Location()) }
	admin.Replacements = []*replacement{{User: codeMarcia, Substitute: codeAna, Reason: "Férias", Start: january(12), End: january(30), Workflow: true}}
}
