package bpmapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

func installMoves(s *web.Router) {
	bpmWrite(s, "POST", processPath+"/start", startRequest)
	bpmWrite(s, "POST", requestPath+"/move", onRequest(moveRequest))
	Read(s, requestPath+"/possible-assignees", onRequest(possibleAssignees))
	s.Write("POST /ecm/api/rest/ecm/processconvert/convertProcess", convertRequest)
}

type moveBody struct {
	MovementSequence int
	Assignee         string
	TargetState      int
	TargetAssignee   string
	Comment          string
	AsManager        bool
	FormFields       map[string]string
}

func (b moveBody) move(u *store.User) workflow.Move {
	move := workflow.Move{User: u.Code, Target: b.TargetState, Comment: b.Comment, AsManager: b.AsManager, Card: b.FormFields, Merge: true}
	if b.TargetAssignee != "" {
		move.Assignees = []string{b.TargetAssignee}
	}
	return move
}

func startRequest(c *web.Call) error {
	var body moveBody
	if !c.Decode(&body) {
		return nil
	}
	outcome, err := c.Engine().Start(c.Path("processId"), body.move(c.User))
	return sendOutcome(c, outcome, err)
}

func moveRequest(c *web.Call, r *workflow.Request) error {
	var body moveBody
	if !c.Decode(&body) {
		return nil
	}
	a, err := pickActivity(r, body.MovementSequence, body.Assignee)
	if err != nil {
		return err
	}
	if a.Current().Assignee == workflow.Auto { // only a manager's move by SOAP frees such a task
		return javaException("java.lang.NullPointerException")
	}
	outcome, err := c.Engine().Send(r, a, body.move(c.User))
	return sendOutcome(c, outcome, err)
}

func pickActivity(r *workflow.Request, movement int, assignee string) (*workflow.Activity, error) {
	matches := slices.DeleteFunc(r.Current(), func(a *workflow.Activity) bool {
		return movement != 0 && a.Movement != movement || assignee != "" && !a.IsWith(assignee)
	})
	switch len(matches) {
	case 0:
		return nil, workflow.ErrNoTask()
	case 1:
		return matches[0], nil
	}
	return nil, errors.New("A solicitação possui mais de uma tarefa: informe movementSequence")
}

func sendOutcome(c *web.Call, outcome workflow.Outcome, err error) error {
	if choice, ok := errors.AsType[*workflow.ChoiceNeeded](err); ok {
		c.JSON(http.StatusPreconditionFailed, kit.Object{
			"possibleAssignees": userViews(c, choice.Candidates), "toShowPossibleAssignees": true,
			"jointActivity": false, "nextState": choice.State, "nextStateName": choice.StateName,
		})
		return nil
	}
	if err != nil {
		return err
	}
	r := outcome.Request
	view := kit.Object{
		"processInstanceId": r.Number, "processId": r.ProcessID, "processVersion": r.Version,
		"nextState": outcome.State.Sequence, "nextStateName": outcome.State.Name, "toShowPossibleAssignees": false,
	}
	if card := c.GED.Card(r.CardID); card != nil {
		view["cardId"], view["cardVersion"] = card.ID, card.Version
	}
	c.OK(view)
	return nil
}

func possibleAssignees(c *web.Call, r *workflow.Request) error {
	a, err := pickActivity(r, c.QueryInt("movementSequence", 0), c.Query.Get("assignee"))
	if err != nil {
		return err
	}
	target, err := workflow.Destination(c.State.BPM.VersionOf(r, r.Version).Model(), a.State, c.QueryInt("targetState", 0))
	if err != nil {
		return err
	}
	codes, err := c.Engine().Candidates(r, target, c.User.Code)
	if err != nil {
		return err
	}
	f := &web.QueryFilter[string]{Query: c.Query}
	f.Contains("pattern", func(code string) string { return code + "\n" + c.AssigneeName(code) })
	matches := f.Apply(codes)
	orders := web.Orderings[string]{"code": strings.Compare, "name": kit.OrderBy(c.AssigneeName), "mail": kit.OrderBy(c.AssigneeMail)}
	if err := orders.Sort(matches, c.Query["order"]); err != nil {
		return err
	}
	page, hasNext := web.PageOf(c, matches, web.BPMMaxPage)
	c.OK(kit.Object{"items": userViews(c, page), "hasNext": hasNext, "toShowPossibleAssignees": len(codes) > 1, "jointActivity": false})
	return nil
}

// convertRequest answers 200 whether it worked or not, and even to a user without access.
func convertRequest(c *web.Call) {
	if !c.IsAdmin(c.User) {
		c.Raw(http.StatusOK, "text/html", []byte(`<html><head><meta http-equiv="refresh" content="0;url=/portal/home"></head></html>`))
		return
	}
	var in struct {
		ProcessInstanceID, NewVersion int
		ActualStates, NewStates       []int
	}
	if !c.Decode(&in) {
		return
	}
	states := map[int]int{}
	for i := range min(len(in.ActualStates), len(in.NewStates)) {
		states[in.ActualStates[i]] = in.NewStates[i]
	}
	r, err := c.BPM.Request(in.ProcessInstanceID)
	if err == nil {
		err = c.Engine().Convert(r, in.NewVersion, states, c.User.Code)
	}
	log := "Solicitação convertida com sucesso!"
	if err != nil {
		log = "Erro ao converter a solicitação: " + err.Error() + ` \n`
	}
	c.OK(kit.Object{"conversionLog": log, "conversionSequence": 0})
}

func installWorkflowWrites(s *web.Router) {
	const moveParts = " choosedState colleagueIds comments userId completeTask attachments cardData appointment managerMode"
	workflowOps(s,
		web.SOAPOp{Name: "startProcess", Parts: "processId" + moveParts, Write: true, Handle: soapStart},
		web.SOAPOp{Name: "saveAndSendTask", Parts: "processInstanceId" + moveParts + " threadSequence", Write: true, Handle: soapSend},
		web.SOAPOp{Name: "saveAndSendTaskByReplacement", Parts: "processInstanceId" + moveParts + " threadSequence replacementId", Write: true, Handle: soapSend},
		web.SOAPOp{Name: "takeProcessTask", Parts: "userId processInstanceId threadSequence", Write: true, Handle: okOrRefusal(
			func(c *web.Call, r *workflow.Request, in *xmlnode.Node) error {
				return c.Engine().Take(r, in.Num("threadSequence"), in.Str("userId"))
			})},
		web.SOAPOp{Name: "cancelInstance", Parts: "processInstanceId userId cancelText", Write: true, Handle: okOrRefusal(
			func(c *web.Call, r *workflow.Request, in *xmlnode.Node) error {
				return c.Engine().Cancel(r, in.Str("userId"), in.Str("cancelText"))
			})},
	)
}

// checkActor refuses a userId that is no user's code, and impersonation by anyone but an administrator.
func checkActor(c *web.Call, in *xmlnode.Node) error {
	actor := c.UserByCode(in.Str("userId"))
	if actor == nil || actor.Blocked {
		return fmt.Errorf("Usuário %s não encontrado", in.Str("userId"))
	}
	if in.Child("replacementId") != nil {
		if actor = c.UserByCode(in.Str("replacementId")); actor == nil || !substitutes(c, actor.Code, in.Str("userId")) {
			return fmt.Errorf("O usuário %s não é substituto de %s", in.Str("replacementId"), in.Str("userId"))
		}
	}
	if actor != c.User && !c.IsAdmin(c.User) {
		return errors.New("Usuário sem permissão de personificação")
	}
	return nil
}

// substitutes reports whether substitute may do the tasks of user today.
func substitutes(c *web.Call, substitute, user string) bool {
	today := store.DayStart(c.Now())
	return slices.ContainsFunc(c.Admin.Replacements, func(r *store.Replacement) bool {
		return r.User == user && r.Substitute == substitute && r.Workflow && !c.Now().Before(r.Start) && !today.After(r.End)
	})
}

// okOrRefusal answers with OK, or with the refusal as the result of a normal reply.
func okOrRefusal(act func(*web.Call, *workflow.Request, *xmlnode.Node) error) func(*web.Call, *xmlnode.Node) (xmlnode.Markup, error) {
	return func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
		r, err := c.BPM.Request(in.Num("processInstanceId"))
		if err = cmp.Or(err, checkActor(c, in)); err == nil {
			err = act(c, r, in)
		}
		if err != nil {
			return xmlnode.El("result", err), nil
		}
		return xmlnode.El("result", "OK"), nil
	}
}

// soapMove reads a start or a move. cardData replaces the card, but an empty one leaves it alone.
func soapMove(c *web.Call, in *xmlnode.Node) (workflow.Move, error) {
	move := workflow.Move{
		User: in.Str("userId"), Target: in.Num("choosedState"), Assignees: in.Child("colleagueIds").Texts(),
		Comment: in.Str("comments"), SaveOnly: !in.Flag("completeTask"), AsManager: in.Flag("managerMode"), Card: map[string]string{},
		Substitute: in.Str("replacementId"),
	}
	for _, pair := range in.Items("cardData") {
		cells := append(pair.Texts(), "", "")
		move.Card[cells[0]] = cells[1]
	}
	for _, attachment := range in.Items("attachments") {
		for _, file := range attachment.All("attachments") {
			content, err := file.Binary("filecontent")
			if err != nil {
				return move, err
			}
			move.Files = append(move.Files, workflow.File{Name: file.Str("fileName"), Content: content})
		}
	}
	return move, checkActor(c, in)
}

func soapPair(key string, value any) xmlnode.Markup {
	return xmlnode.El("item", xmlnode.El("item", key), xmlnode.El("item", value))
}

func soapStart(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	var outcome workflow.Outcome
	move, err := soapMove(c, in)
	if err == nil {
		outcome, err = c.Engine().Start(in.Str("processId"), move)
	}
	if err != nil {
		return xmlnode.El("result", soapPair("ERROR", err)), nil
	}
	return xmlnode.El("result", outcomePairs(c, outcome), soapPair("iProcess", strconv.Itoa(outcome.Request.Number))), nil
}

func soapSend(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	var outcome workflow.Outcome
	r, missing := c.BPM.Request(in.Num("processInstanceId"))
	move, err := soapMove(c, in)
	if err = cmp.Or(missing, err); err == nil {
		outcome, err = c.Engine().Send(r, r.InThread(in.Num("threadSequence")), move)
	}
	if err != nil {
		return xmlnode.El("result", soapPair("ERROR:", err)), nil
	}
	return xmlnode.El("result", outcomePairs(c, outcome)), nil
}

func outcomePairs(c *web.Call, outcome workflow.Outcome) []xmlnode.Markup {
	pairs := []xmlnode.Markup{soapPair("iTask", outcome.State.Sequence), soapPair("cDestino", "["+strings.Join(outcome.Assignees, ", ")+"]")}
	if card := c.GED.Card(outcome.Request.CardID); card != nil {
		pairs = append(pairs, soapPair("WDNrDocto", card.ID), soapPair("WDNrVersao", card.Version))
	}
	return pairs
}
