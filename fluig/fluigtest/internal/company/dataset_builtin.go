package company

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// addRow takes the cells after the company. Columns that it leaves out at the end are null.
type addRow func(cells ...any)

// builtin describes a dataset whose first column is the company. In columns, PK.x stands for <id>PK.x.
func builtin(id, description, columns string, rows func(tabular.Query, addRow)) tabular.Native {
	return tabular.Native{ID: id, Description: description, Phantom: id == "document", Rows: func(q tabular.Query) tabular.Result {
		result := tabular.Result{Columns: strings.Fields(strings.ReplaceAll("PK.companyId "+columns, "PK.", id+"PK."))}
		rows(q, func(cells ...any) {
			row := make([]any, len(result.Columns))
			row[0] = store.CompanyID
			copy(row[1:], cells)
			result.Rows = append(result.Rows, row)
		})
		return result
	}}
}

func (s *Company) builtinDatasets() []tabular.Native {
	groups, roles := func() []*store.Team { return s.Directory.Groups }, func() []*store.Team { return s.Directory.Roles }
	return []tabular.Native{
		builtin("colleague", "", `PK.colleagueId userTenantId colleagueName login mail active adminUser defaultLanguage emailHtml
			volumeId maxPrivateSize currentProject extensionNr especializationArea groupId`, s.colleagueRows),
		builtin("group", "", "PK.groupId groupDescription", teamRows(groups)),
		builtin("colleagueGroup", "", "PK.colleagueId PK.groupId", memberRows(groups)),
		builtin("workflowRole", "", "PK.roleId roleDescription", teamRows(roles)),
		builtin("workflowColleagueRole", "", "PK.colleagueId PK.roleId", memberRows(roles)),
		builtin("document", "Documentos", `PK.documentId PK.version documentDescription documentType parentDocumentId activeVersion deleted approved
			colleagueId publisherId createDate lastModifiedDate phisicalFile size datasetName cardDescription mimetype metaListId`, s.documentRows),
		builtin("processDefinition", "Processos", "PK.processId processDescription active publicProcess categoryId periodId", s.definitionRows),
		builtin("processState", "Atividades dos processos", `PK.processId PK.version PK.sequence stateName stateDescription bpmnType initialState
			deadlineTime engineAllocationId automatic stateType`, s.stateRows),
		builtin("workflowProcess", "Solicitações", `PK.processInstanceId processId version requesterId status active startDate endDate
			cardDocumentId cardIndexDocumentId startDateProcess endDateProcess deadlineDate expired sourceProcess
			attachmentSeqId sourceThreadSequence closureStatus periodId uUID`, s.requestRows),
		builtin("processHistory", "Histórico das solicitações", `PK.processInstanceId PK.movementSequence stateSequence threadSequence
			previousMovementSequence active movementDate movementHour subProcessId conversionSequence automaticLink returnLink`, s.historyRows),
		builtin("processTask", "Tarefas das solicitações", `PK.processInstanceId PK.movementSequence PK.transferredSequence PK.colleagueId status active
			choosedSequence choosedColleagueId completeColleagueId taskCompletionDate taskCompletionHour taskObservation
			startDate assignDate endDate deadlineDate deadlineHour closureStatus`, s.taskRows),
		builtin("processAttachment", "Anexos das solicitações", `PK.processInstanceId PK.attachmentSequence documentId version colleagueId
			attachedDate originalMovementSquence originalThreadSequence`, s.attachmentRows),
		builtin("businessPeriod", "Expedientes", "PK.periodId PK.weekDay PK.sequence initialHour finalHour", businessPeriodRows),
		builtin("holiday", "Feriados", "holidayDay holidayMonth holidayYear", func(tabular.Query, addRow) {}),
	}
}

func (s *Company) colleagueRows(_ tabular.Query, add addRow) {
	for _, u := range s.Directory.Users {
		add(u.Code, u.ID, u.FullName(), u.Login, u.Email, strconv.FormatBool(!u.Blocked), strconv.FormatBool(s.IsAdmin(u)), "pt_BR", "true")
	}
}

// businessPeriodRows describes the engine's only calendar. Day 1 is Sunday.
func businessPeriodRows(_ tabular.Query, add addRow) {
	const hour = 60 * 60
	for day := 2; day <= 6; day++ {
		add("Default", day, 1, 8*hour, 12*hour)
		add("Default", day, 2, 13*hour, 17*hour)
	}
}

func teamRows(teams func() []*store.Team) func(tabular.Query, addRow) {
	return func(_ tabular.Query, add addRow) {
		for _, t := range teams() {
			add(t.Code, t.Description)
		}
	}
}

func memberRows(teams func() []*store.Team) func(tabular.Query, addRow) {
	return func(_ tabular.Query, add addRow) {
		for _, t := range teams() {
			for _, code := range t.Members {
				add(code, t.Code)
			}
		}
	}
}

func (s *Company) documentRows(_ tabular.Query, add addRow) {
	for _, d := range s.GED.Where(func(d *store.Document) bool { return d.Type != store.DocRoot }) {
		var file, dataset, descriptor any
		if d.Form != nil {
			file, dataset, descriptor = d.Current().Main, d.Form.Dataset, d.Form.Descriptor
		} else if d.Content != nil {
			file = d.Name
		}
		add(d.ID, d.Version, d.Name, d.Type, d.Parent, true, d.Recycled, true, d.Publisher, d.Publisher,
			tabular.DateOf(d.Created), tabular.DateOf(d.Modified), file, float64(len(d.Content))/(1<<20), dataset, descriptor)
	}
}

func (s *Company) definitionRows(_ tabular.Query, add addRow) {
	for _, p := range s.Processes() {
		m := p.Latest().Model()
		add(p.ID, m.Description, m.Active, m.Public, m.Category, "Default")
	}
}

func (s *Company) stateRows(_ tabular.Query, add addRow) {
	for _, p := range s.Processes() {
		for _, v := range p.Versions {
			for _, state := range v.Model().States {
				add(p.ID, v.Number, state.Sequence, state.Name, state.Description, int(state.Kind), state.Kind.IsStart(),
					state.Deadline, state.Assignment.Mechanism, len(state.Conditions) > 0)
			}
		}
	}
}

// requestsOf spares a scan when one request is asked for. The constraints are applied again afterwards.
func (s *Company) requestsOf(q tabular.Query) []*workflow.Request {
	for _, c := range q.Constraints {
		if strings.HasSuffix(c.Field, "PK.processInstanceId") && c.Initial == c.Final && !c.Like && (c.Type == "" || c.Type == tabular.ConstraintMust) {
			if r, _ := s.BPM.Request(kit.AtoiOr(c.Initial, -1)); r != nil {
				return []*workflow.Request{r}
			}
			return nil
		}
	}
	return s.BPM.Requests
}

func (s *Company) requestRows(q tabular.Query, add addRow) {
	for _, r := range s.requestsOf(q) {
		start, end := tabular.DateOf(r.Start), tabular.DateOf(r.End)
		add(r.Number, r.ProcessID, r.Version, r.Requester, int(r.Status), r.Status == workflow.Open, start, end,
			r.CardID, r.FormID, start, end, tabular.DateOf(r.Deadline), r.SLA(s.Now()) == "EXPIRED", r.Parent, 1, 0)
	}
}

func (s *Company) historyRows(q tabular.Query, add addRow) {
	for row := range Rows(s.requestsOf(q), ActivityLevel) {
		a := row.Activity
		add(row.Request.Number, a.Movement, a.State, a.Thread, a.Previous, a.Active(), tabular.DateOf(a.Start), a.Start.Format(time.TimeOnly))
	}
}

func (s *Company) taskRows(q tabular.Query, add addRow) {
	for row := range Rows(s.requestsOf(q), TaskLevel) {
		a, t := row.Activity, row.Task()
		add(row.Request.Number, a.Movement, row.Transfer, t.Assignee, int(t.Status), t.Status == workflow.TaskOpen,
			t.Target, ChosenText(t), t.CompletedBy, tabular.DateOf(t.End), SecondOfDay(t.End), t.Observation,
			tabular.DateOf(a.Start), tabular.DateOf(t.Start), tabular.DateOf(t.End), tabular.DateOf(a.Deadline), SecondOfDay(a.Deadline))
	}
}

func (s *Company) attachmentRows(q tabular.Query, add addRow) {
	for _, r := range s.requestsOf(q) {
		for _, a := range r.Attachments {
			if doc := s.GED.Document(a.DocumentID); doc != nil {
				add(r.Number, a.Sequence, doc.ID, doc.Version, a.User, tabular.DateOf(a.Date), a.Movement, 0)
			}
		}
	}
}
