package company

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// installBPMTables shows scripts and failures to SQL.
func (s *Company) installBPMTables() {
	s.addTable(tabular.SQLTable{
		Name: "event_proces",
		Columns: "COD_EMPRESA INTEGER, COD_DEF_PROCES TEXT, NUM_VERS INTEGER, COD_EVENT TEXT, SCRIPT_VERSION INTEGER, " +
			"DSL_EVENT TEXT, AUTHOR_ID TEXT, CREATE_DATE TEXT",
		Rows: s.scriptRows, Update: s.storeScriptRows,
	})
	s.addTable(tabular.SQLTable{
		Name: "PROCES_WORKFLOW_ERROR_LOG",
		Columns: "ID INTEGER, TENANT_ID INTEGER, INSTANCE_ID INTEGER, STATE_SEQUENCE INTEGER, EXECUTOR_USER_CODE TEXT, " +
			"METHOD INTEGER, DATA TEXT, ERROR_MESSAGE TEXT, ERROR_LOG TEXT, CREATED_AT TEXT",
		Rows: s.errorLogRows,
	})
}

// ChosenText lists who got the next task, separated by commas.
func ChosenText(t *workflow.Task) string { return strings.Join(t.Chosen, ",") }

func (s *Company) scriptRows() [][]any {
	var rows [][]any
	for _, p := range s.Processes() {
		for _, v := range p.Versions {
			for _, script := range v.Scripts {
				rows = append(rows, []any{store.CompanyID, p.ID, v.Number, script.Event, script.Revision, script.Code, store.AdminCode, nil})
			}
		}
	}
	return rows
}

func (s *Company) storeScriptRows(rows [][]any) {
	scripts := map[string][]workflow.Script{}
	for _, row := range rows {
		revision, _ := row[4].(int64)
		code, _ := row[5].(string)
		key := fmt.Sprintln(row[:3]...)
		scripts[key] = append(scripts[key], workflow.Script{Event: fmt.Sprint(row[3]), Revision: int(revision), Code: store.StoredText(code)})
	}
	for _, p := range s.Processes() {
		for _, v := range p.Versions {
			v.Scripts = scripts[fmt.Sprintln(store.CompanyID, p.ID, v.Number)]
		}
	}
}

// errorLogRows pairs each failure with one of another tenant under the same number, for queries that forget the tenant.
func (s *Company) errorLogRows() [][]any {
	const asyncRun = 300
	var rows [][]any
	for _, r := range s.BPM.Requests {
		f := r.Failure
		if f == nil {
			continue
		}
		at := f.At.Format(time.DateTime)
		trace := fmt.Sprintf("org.mozilla.javascript.JavaScriptException: %s\n\tat servicetask%d", f.Message, f.State)
		rows = append(rows,
			[]any{len(rows) + 1, store.CompanyID + 1, r.Number, 1, workflow.Auto, asyncRun, "{}", "Erro de outra empresa.", "", at},
			[]any{len(rows) + 2, store.CompanyID, r.Number, f.State, workflow.Auto, asyncRun, fmt.Sprintf(`{"cardId":%d}`, r.CardID), f.Message, trace, at})
	}
	return rows
}
