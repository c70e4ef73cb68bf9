package company

import (
	"fmt"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// DatasetSyncJob is the type of the job that synchronises a dataset.
const DatasetSyncJob = 23

// ScheduleJob stores a job under a new id.
func (s *Company) ScheduleJob(j store.Job) {
	j.ID = fmt.Sprintf("job-%d", s.nextID("job"))
	s.Admin.Jobs = append(s.Admin.Jobs, &j)
}

// seedAdmin adds the log, a nightly job for ds_fornecedores, the global events afterCreateUser and
// afterDeactivateUser, the mechanism mec_gestor, the widget avisos, and Ana as Márcia's substitute in January 2026.
func (s *Company) seedAdmin() {
	if s.Config.Empty {
		return
	}
	s.ServerLog = []byte(seededLog)
	s.ScheduleJob(store.Job{Description: "Sincronizar fornecedores", Expression: "0 0 2 * * ?", Dataset: "ds_fornecedores", Type: DatasetSyncJob})
	admin := &s.Admin
	admin.Events = []store.GlobalEvent{
		{ID: "afterCreateUser", Code: "function afterCreateUser(user) {\n  log.info(\"Usuário criado: \" + user.getLogin());\n}\n"},
		{ID: "afterDeactivateUser", Code: "function afterDeactivateUser(login) {\n  log.info(\"Usuário desativado: \" + login);\n}\n"},
	}
	admin.Mechanisms = []*store.Mechanism{{ID: "mec_gestor", Name: "Gestor da área", Description: "Atribui a tarefa ao gestor da área",
		Code: "function resolve(process, colleague) {\n  var users = new java.util.ArrayList();\n  users.add(\"" + codeJoao + "\");\n  return users;\n}\n"}}
	admin.Packages = []*store.Package{{
		Code: "avisos", Type: "widget", Title: "Avisos", Version: "1.0", Root: "/avisos", File: "quadro-de-avisos.war", InEditor: true,
		Files: map[string][]byte{
			"WEB-INF/classes/application.info": []byte("application.type=widget\napplication.code=avisos\napplication.title=Avisos\n" +
				"application.version=1.0\napplication.uiwidget=true\nview.file=view.ftl\napplication.tenant.code=demo\n"),
			"WEB-INF/classes/view.ftl": []byte("<p class=\"aviso\">Sem avisos hoje.</p>\n"),
			"WEB-INF/jboss-web.xml":    []byte("<jboss-web><context-root>/avisos</context-root></jboss-web>\n"),
			"resources/css/avisos.css": []byte(".aviso { color: navy }\n"),
		},
	}}
	january := func(day int) time.Time { return time.Date(2026, time.January, day, 0, 0, 0, 0, s.Now().Location()) }
	admin.Replacements = []*store.Replacement{{User: codeMarcia, Substitute: CodeAna, Reason: "Férias", Start: january(12), End: january(30), Workflow: true}}
}
