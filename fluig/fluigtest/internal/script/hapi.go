package script

import (
	"fmt"
	"strconv"
	"time"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

// hAPI is the global of process events. Its methods are all that Fluig is known to have.
type hAPI struct{ r *Runtime }

func newHAPI(r *Runtime) any { return hAPI{r} }

func (hAPI) JavaClass() string { return "hAPI" }
func (hAPI) Lacks() string     { return "" }

func (h hAPI) request() Request {
	if h.r.scope.Request == nil || h.r.form != nil {
		java.Raise("java.lang.NullPointerException", "hAPI works only in the events of a process")
	}
	return h.r.scope.Request
}

// card returns an empty card, which nobody saves, when there is none to work on.
func (h hAPI) card() *Card {
	if request := h.r.scope.Request; request != nil && h.r.form == nil {
		return orEmpty(request.Card(request.Context().Number))
	}
	return orEmpty(nil)
}

func orEmpty(card *Card) *Card {
	if card == nil {
		return &Card{Values: map[string]string{}}
	}
	return card
}

// GetCardValue is empty for a field that was never filled, and null for one that the form lacks.
func (h hAPI) GetCardValue(name string) any {
	card := h.card()
	value := card.Get(name)
	if value == nil {
		if f, ok := card.field(name); ok && f.Table == "" {
			return ""
		}
	}
	return value
}

func (h hAPI) SetCardValue(name, value string)       { h.card().set(name, value) }
func (h hAPI) GetChildrenIndexes(table string) []int { return h.card().rows(table) }
func (h hAPI) GetChildrenFromTable(table string) java.Object {
	return java.NewMap(h.card().cells(table))
}
func (h hAPI) AddCardChild(table string, values any) { h.card().addRow(table, textEntries(values)) }
func (h hAPI) RemoveCardChild(table string, row int) { h.card().removeRow(table, row) }

func (h hAPI) GetCardData(number int) java.Object {
	card := orEmpty(h.request().Card(number)).clone()
	card.FillBlanks()
	return card.data(h.r.env.Company)
}

func (h hAPI) GetAdvancedProperty(name string) any {
	if value, ok := h.request().Property(name); ok {
		return value
	}
	return nil
}

func (h hAPI) ListAttachments() java.Object {
	var files []java.Object
	for _, id := range h.request().Attachments() {
		if doc, ok := h.r.env.Host.Document(id); ok {
			files = append(files, h.r.documentDTO(doc))
		}
	}
	return java.NewList(files)
}

func (h hAPI) AttachDocument(id int) {
	h.request().Attach(h.r.document(id).ID)
}

func (h hAPI) PublishWorkflowAttachment(dto any) error {
	doc := h.r.document(intProperty(dto, "documentId"))
	doc.Parent, doc.Name, doc.Type = intProperty(dto, "parentDocumentId"), textProperty(dto, "documentDescription"), fileType
	_, err := h.r.env.Host.SaveDocument(doc)
	return err
}

func (h hAPI) SetTaskComments(user string, number, thread int, text string) error {
	return h.request().Comment(number, thread, user, text)
}

func atSecond(day time.Time, seconds int) time.Time {
	return time.Date(day.Year(), day.Month(), day.Day(), 0, 0, seconds, 0, java.Zone)
}

func (h hAPI) SetDueDate(number, thread int, _ string, day time.Time, seconds int) error {
	return h.request().SetDueDate(number, thread, atSecond(day, seconds))
}

func (h hAPI) CalculateDeadLineHours(day time.Time, seconds, hours int, period string) []any {
	return h.CalculateDeadLineTime(day, seconds, hours*60, period)
}

func (h hAPI) CalculateDeadLineTime(day time.Time, seconds, minutes int, _ string) []any {
	due := h.request().AddWorkTime(atSecond(day, seconds), time.Duration(minutes)*time.Minute).In(java.Zone)
	return []any{atSecond(due, 0), int(due.Sub(atSecond(due, 0)).Seconds())}
}

func (h hAPI) GetActualThread(_, number, state int) int { return h.request().Thread(number, state) }
func (h hAPI) GetActiveStates() java.Object             { return java.NewList(h.request().ActiveStates()) }
func (h hAPI) GetParentInstance(number int) int         { return h.request().Parent(number) }
func (h hAPI) GetChildrenInstances(number int) java.Object {
	return java.NewList(h.request().Children(number))
}
func (h hAPI) SetColleagueReplacement(user string) { h.request().SetReplacement(user) }

func (h hAPI) SetAutomaticDecision(state int, users []string, _ string) {
	h.request().Decide(state, users)
}

func (h hAPI) TransferTask(users []string, comment string, thread ...int) error {
	return h.request().Transfer(append(thread, 0)[0], users, comment)
}

func (h hAPI) GetAvailableStatesDetail(_ int, _, _ string, number, thread int) (states []java.Object) {
	for _, s := range h.request().Destinations(number, thread) {
		states = append(states, java.NewBean("ProcessStateDto", map[string]any{"sequence": s.Sequence, "stateName": s.Name, "stateDescription": s.Description}))
	}
	return states
}

func (h hAPI) GetUserTaskLink(state int) string {
	c := h.request().Context()
	return fmt.Sprintf("%s/portal/p/%d/pageworkflowview?app_ecm_workflowview_processInstanceId=%d&state=%d", serverURL, h.r.env.Company, c.Number, state)
}

func (h hAPI) StartProcess(process string, target int, users []string, comment string, complete bool, fields any, asManager bool) (java.Object, error) {
	number, state, err := h.request().StartRequest(Start{
		Process: process, Target: target, Assignees: users, Comment: comment, Complete: complete, Fields: textEntries(fields), AsManager: asManager,
	})
	return java.NewMap(map[string]string{"iProcess": strconv.Itoa(number), "iTask": strconv.Itoa(state)}), err
}

func (h hAPI) CreateAdHocTasks(_, _ int, subject, _ string, tasks []goja.Value) {
	list := make([]AdHocTask, len(tasks))
	for i, task := range tasks {
		entries := textEntries(java.Unwrap(task))
		list[i] = AdHocTask{subject, entries["name"], entries["responsible"], entries["dueDate"]}
	}
	h.request().AddAdHocTasks(list)
}
