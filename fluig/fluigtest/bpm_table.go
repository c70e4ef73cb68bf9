package fluigtest

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// installBPMTables shows requests and scripts to datasets and to SQL.
func (s *Server) installBPMTables() {
	s.addRequestDataset("workflowProcess", "Solicitações", requestLevel,
		"processId version requesterId status active startDate endDate cardDocumentId cardIndexDocumentId",
		func(row bpmRow) []any {
			r := row.request
			return []any{r.ProcessID, r.Version, r.Requester, int(r.Status), r.Status == workflow.Open, datasetDate(r.Start), datasetDate(r.End), r.CardID, r.FormID}
		})
	s.addRequestDataset("processHistory", "Histórico das solicitações", activityLevel,
		"processHistoryPK.movementSequence stateSequence threadSequence previousMovementSequence active movementDate movementHour",
		func(row bpmRow) []any {
			a := row.activity
			return []any{a.Movement, a.State, a.Thread, a.Previous, a.Active(), datasetDate(a.Start), a.Start.Format(time.TimeOnly)}
		})
	s.addRequestDataset("processTask", "Tarefas das solicitações", taskLevel,
		"processTaskPK.movementSequence processTaskPK.transferredSequence processTaskPK.colleagueId status active "+
			"choosedSequence choosedColleagueId completeColleagueId taskCompletionDate taskCompletionHour taskObservation",
		func(row bpmRow) []any {
			t := row.task()
			return []any{
				row.activity.Movement, row.transfer, t.Assignee, int(t.Status), t.Status == workflow.TaskOpen,
				t.Target, chosenText(t), t.CompletedBy, datasetDate(t.End), secondOfDay(t.End), t.Observation,
			}
		})
	s.addTable(sqlTable{
		name: "event_proces",
		columns: "COD_EMPRESA INTEGER, COD_DEF_PROCES TEXT, NUM_VERS INTEGER, COD_EVENT TEXT, SCRIPT_VERSION INTEGER, " +
			"DSL_EVENT TEXT, AUTHOR_ID TEXT, CREATE_DATE TEXT",
		rows: s.scriptRows, update: s.storeScriptRows,
	})
	s.addTable(sqlTable{
		name: "PROCES_WORKFLOW_ERROR_LOG",
		columns: "ID INTEGER, TENANT_ID INTEGER, INSTANCE_ID INTEGER, STATE_SEQUENCE INTEGER, EXECUTOR_USER_CODE TEXT, " +
			"METHOD INTEGER, DATA TEXT, ERROR_MESSAGE TEXT, ERROR_LOG TEXT, CREATED_AT TEXT",
		rows: s.errorLogRows,
	})
}

func chosenText(t *workflow.Task) string { return strings.Join(t.Chosen, ",") }

// datasetDate is a date in a built-in dataset: epoch milliseconds, or null.
func datasetDate(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMilli()
}

// addRequestDataset registers a dataset whose key starts with the company and the request number.
func (s *Server) addRequestDataset(id, description string, level bpmLevel, columns string, cells func(bpmRow) []any) {
	numberColumn := id + "PK.processInstanceId"
	s.addNative(nativeDataset{id: id, description: description, rows: func(q datasetQuery) resultSet {
		result := resultSet{columns: append([]string{id + "PK.companyId", numberColumn}, strings.Fields(columns)...)}
		for row := range bpmRows(s.constrainedRequests(q, numberColumn), level) {
			result.rows = append(result.rows, append([]any{companyID, row.request.Number}, cells(row)...))
		}
		return result
	}})
}

// constrainedRequests spares a scan when one request is asked for. The server applies the constraints again.
func (s *Server) constrainedRequests(q datasetQuery, numberColumn string) []*workflow.Request {
	for _, c := range q.constraints {
		if c.Field == numberColumn && c.Initial == c.Final && !c.Like && (c.Type == "" || c.Type == "MUST") {
			if r, _ := s.state.BPM.Request(atoiOr(c.Initial, -1)); r != nil {
				return []*workflow.Request{r}
			}
			return nil
		}
	}
	return s.state.BPM.Requests
}

func (s *Server) scriptRows() [][]any {
	var rows [][]any
	for _, p := range s.processes() {
		for _, v := range p.Versions {
			for _, script := range v.Scripts {
				rows = append(rows, []any{companyID, p.ID, v.Number, script.Event, script.Revision, script.Code, UserCode, nil})
			}
		}
	}
	return rows
}

func (s *Server) storeScriptRows(rows [][]any) {
	scripts := map[string][]workflow.Script{}
	for _, row := range rows {
		revision, _ := row[4].(int64)
		code, _ := row[5].(string)
		key := fmt.Sprintln(row[:3]...)
		scripts[key] = append(scripts[key], workflow.Script{Event: fmt.Sprint(row[3]), Revision: int(revision), Code: storedText(code)})
	}
	for _, p := range s.processes() {
		for _, v := range p.Versions {
			v.Scripts = scripts[fmt.Sprintln(companyID, p.ID, v.Number)]
		}
	}
}

// errorLogRows pairs each failure with one of another tenant under the same number, for queries that forget the tenant.
func (s *Server) errorLogRows() [][]any {
	const asyncRun = 300
	var rows [][]any
	for _, r := range s.state.BPM.Requests {
		f := r.Failure
		if f == nil {
			continue
		}
		at := f.At.Format(time.DateTime)
		trace := fmt.Sprintf("org.mozilla.javascript.JavaScriptException: %s\n\tat servicetask%d", f.Message, f.State)
		rows = append(rows,
			[]any{len(rows) + 1, companyID + 1, r.Number, 1, workflow.Auto, asyncRun, "{}", "Erro de outra empresa.", "", at},
			[]any{len(rows) + 2, companyID, r.Number, f.State, workflow.Auto, asyncRun, fmt.Sprintf(`{"cardId":%d}`, r.CardID), f.Message, trace, at})
	}
	return rows
}
