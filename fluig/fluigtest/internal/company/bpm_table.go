package company

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// installBPMTables shows requests and scripts to datasets and to SQL.
func (s *Company) installBPMTables() {
	s.addRequestDataset("workflowProcess", "Solicitações", RequestLevel,
		"processId version requesterId status active startDate endDate cardDocumentId cardIndexDocumentId",
		func(row Row) []any {
			r := row.Request
			return []any{r.ProcessID, r.Version, r.Requester, int(r.Status), r.Status == workflow.Open, datasetDate(r.Start), datasetDate(r.End), r.CardID, r.FormID}
		})
	s.addRequestDataset("processHistory", "Histórico das solicitações", ActivityLevel,
		"processHistoryPK.movementSequence stateSequence threadSequence previousMovementSequence active movementDate movementHour",
		func(row Row) []any {
			a := row.Activity
			return []any{a.Movement, a.State, a.Thread, a.Previous, a.Active(), datasetDate(a.Start), a.Start.Format(time.TimeOnly)}
		})
	s.addRequestDataset("processTask", "Tarefas das solicitações", TaskLevel,
		"processTaskPK.movementSequence processTaskPK.transferredSequence processTaskPK.colleagueId status active "+
			"choosedSequence choosedColleagueId completeColleagueId taskCompletionDate taskCompletionHour taskObservation",
		func(row Row) []any {
			t := row.Task()
			return []any{
				row.Activity.Movement, row.Transfer, t.Assignee, int(t.Status), t.Status == workflow.TaskOpen,
				t.Target, ChosenText(t), t.CompletedBy, datasetDate(t.End), SecondOfDay(t.End), t.Observation,
			}
		})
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

// datasetDate is a date in a built-in dataset: epoch milliseconds, or null.
func datasetDate(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMilli()
}

// addRequestDataset registers a dataset whose key starts with the company and the request number.
func (s *Company) addRequestDataset(id, description string, level Level, columns string, cells func(Row) []any) {
	numberColumn := id + "PK.processInstanceId"
	s.addNative(tabular.Native{ID: id, Description: description, Rows: func(q tabular.Query) tabular.Result {
		result := tabular.Result{Columns: append([]string{id + "PK.companyId", numberColumn}, strings.Fields(columns)...)}
		for row := range Rows(s.constrainedRequests(q, numberColumn), level) {
			result.Rows = append(result.Rows, append([]any{store.CompanyID, row.Request.Number}, cells(row)...))
		}
		return result
	}})
}

// constrainedRequests spares a scan when one request is asked for. The server applies the constraints again.
func (s *Company) constrainedRequests(q tabular.Query, numberColumn string) []*workflow.Request {
	for _, c := range q.Constraints {
		if c.Field == numberColumn && c.Initial == c.Final && !c.Like && (c.Type == "" || c.Type == "MUST") {
			if r, _ := s.State.BPM.Request(kit.AtoiOr(c.Initial, -1)); r != nil {
				return []*workflow.Request{r}
			}
			return nil
		}
	}
	return s.State.BPM.Requests
}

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
	for _, r := range s.State.BPM.Requests {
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
