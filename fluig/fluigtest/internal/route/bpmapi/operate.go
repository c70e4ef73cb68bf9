package bpmapi

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

// installOperations serves transfers, remarks and deadlines.
func installOperations(s *web.Router) {
	s.Write("POST /api/public/2.0/tasks/transfer", transferTasks)
	s.Write("POST /api/public/2.0/workflows/createProcessObservation", addObservation)
	s.Read("GET /api/public/2.0/workflows/findObservations/{request}/{state}/{thread}", findObservations)
	workflowOps(s, web.SOAPOp{Name: "setDueDate", Parts: "processInstanceId userId threadSequence newDueDate timeInSecods", Write: true, Handle: setDueDate})
}

type transferBody struct {
	UserFrom, UserTo                              string
	TransferPendingWorkflow, TransferOpenWorkflow bool
	InstanceIDInitial, InstanceIDFinal            int
}

// transferTasks answers OK, as plain text, even when nothing moved. An absent member counts as everything.
func transferTasks(c *web.Call) {
	in := transferBody{TransferPendingWorkflow: true, TransferOpenWorkflow: true, InstanceIDFinal: 9999999}
	if !c.Accepts("text/plain") || !c.Decode(&in) {
		return
	}
	if c.User.Code != in.UserFrom && !c.RequireAdmin(http.StatusInternalServerError) {
		return
	}
	if to := c.UserByCode(in.UserTo); to == nil || c.UserByCode(in.UserFrom) == nil || in.UserFrom == in.UserTo {
		c.LegacyFail(http.StatusInternalServerError, "Usuários de origem e destino inválidos.")
		return
	}
	first, _ := c.BPM.Position(in.InstanceIDInitial)
	end, _ := c.BPM.Position(in.InstanceIDFinal + 1)
	var lines []string
	for _, r := range slices.Clone(c.BPM.Requests[first:max(first, end)]) {
		if r.Status == workflow.Open {
			lines = append(lines, in.apply(c, r)...)
		}
	}
	if len(lines) == 0 {
		lines = []string{"[WARN] Nenhuma tarefa pendente encontrada."}
	}
	body, _ := json.Marshal(kit.Object{ // it holds only text
		"content": "=== Tarefas pendentes ===\n" + strings.Join(lines, "\n"), "message": kit.Object{"message": "OK", "detail": "OK", "type": "INFO"},
	})
	c.Raw(http.StatusOK, "text/plain; charset=UTF-8", body)
}

func (in transferBody) apply(c *web.Call, r *workflow.Request) (lines []string) {
	engine := c.Engine()
	if in.TransferOpenWorkflow && r.Requester == in.UserFrom {
		r = r.Clone()
		r.Requester = in.UserTo
		engine.Put(r)
		lines = append(lines, fmt.Sprintf("[INFO] Solicitante da solicitação %d alterado.", r.Number))
	}
	for _, a := range r.Current() {
		if !in.TransferPendingWorkflow || !a.IsWith(in.UserFrom) {
			continue
		}
		r, _ = engine.Request(r.Number) // an earlier transfer replaced it
		if !engine.MayHold(r, a, in.UserTo) {
			lines = append(lines, fmt.Sprintf("[WARN] Solicitação %d: o usuário não atende ao mecanismo de atribuição.", r.Number))
		} else if err := engine.Transfer(r, a, in.UserFrom, in.UserTo); err != nil {
			lines = append(lines, fmt.Sprintf("[WARN] Solicitação %d: %v", r.Number, err))
		} else {
			lines = append(lines, fmt.Sprintf("[INFO] Tarefa da solicitação %d transferida.", r.Number))
		}
	}
	return lines
}

func noteView(number int, note workflow.Note) kit.Object {
	return kit.Object{
		"id": note.ID, "colleagueId": note.User, "processInstanceId": number, "stateSequence": note.State, "threadSequence": note.Thread,
		"observationDate": note.At.In(workflow.Zone()).Format(time.DateTime), "observation": note.Text,
	}
}

// addObservation takes any state, also of a closed request.
func addObservation(c *web.Call) {
	var in struct {
		ProcessInstanceID, StateSequence, ThreadSequence int
		Observation                                      string
	}
	if !c.Decode(&in) {
		return
	}
	r, err := c.BPM.Request(in.ProcessInstanceID)
	if err != nil {
		c.LegacyFail(http.StatusInternalServerError, err.Error())
		return
	}
	note := workflow.Note{State: in.StateSequence, Thread: in.ThreadSequence, User: c.User.Code, Text: store.StoredText(in.Observation)}
	c.Content(noteView(r.Number, c.Engine().AddNote(r, note)))
}

// findObservations lists the newest first, as no order is promised.
func findObservations(c *web.Call) {
	r, err := c.BPM.Request(c.PathInt("request"))
	if err != nil {
		c.LegacyFail(http.StatusInternalServerError, err.Error())
		return
	}
	views := []kit.Object{}
	for _, note := range slices.Backward(r.Notes) {
		if note.State == c.PathInt("state") && note.Thread == c.PathInt("thread") {
			views = append(views, noteView(r.Number, note))
		}
	}
	c.Content(views)
}

// setDueDate answers with a sentence, which does not mark a failure.
func setDueDate(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	day, err := time.ParseInLocation(time.DateOnly, in.Str("newDueDate"), workflow.Zone())
	if err != nil {
		return "", err
	}
	r, err := c.BPM.Request(in.Num("processInstanceId"))
	if err == nil && !c.IsAdmin(c.User) && !c.Engine().Manages(r, c.User.Code) {
		return xmlnode.El("result", "Usuário sem permissão para alterar o prazo."), nil
	}
	if err != nil || c.Engine().SetDeadline(r, in.Num("threadSequence"), in.Str("userId"), day.Add(time.Duration(in.Num("timeInSecods"))*time.Second)) != nil {
		return xmlnode.El("result", "Não foi possível encontrar histórico da solicitação."), nil //nolint:nilerr // that is how Fluig refuses
	}
	return xmlnode.El("result", "A data de prazo da tarefa foi alterada com sucesso!"), nil
}
