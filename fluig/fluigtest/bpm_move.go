package fluigtest

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

func (s *Server) installMoves() {
	s.bpmWrite("POST", processPath+"/start", (*call).startRequest)
	s.bpmWrite("POST", requestPath+"/move", onRequest((*call).moveRequest))
	s.bpmRead(requestPath+"/possible-assignees", onRequest((*call).possibleAssignees))
	s.bpmWrite("POST", "/processes/convertProcess", adminOnly((*call).convertRequests))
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

// move lets formFields, even an empty one, replace the card. No source has measured whether a real server merges.
func (b moveBody) move(u *user) workflow.Move {
	move := workflow.Move{User: u.Code, Target: b.TargetState, Comment: b.Comment, AsManager: b.AsManager, Card: b.FormFields}
	if b.TargetAssignee != "" {
		move.Assignees = []string{b.TargetAssignee}
	}
	return move
}

func (c *call) startRequest() error {
	var body moveBody
	if !c.decode(&body) {
		return nil
	}
	return c.sendOutcome(c.engine().Start(c.path("processId"), body.move(c.user)))
}

func (c *call) moveRequest(r *workflow.Request) error {
	var body moveBody
	if !c.decode(&body) {
		return nil
	}
	a, err := pickActivity(r, body.MovementSequence, body.Assignee)
	if err != nil {
		return err
	}
	return c.sendOutcome(c.engine().Send(r, a, body.move(c.user)))
}

func pickActivity(r *workflow.Request, movement int, assignee string) (*workflow.Activity, error) {
	matches := slices.DeleteFunc(r.Current(), func(a *workflow.Activity) bool {
		return movement != 0 && a.Movement != movement || assignee != "" && a.Current().Assignee != assignee
	})
	switch len(matches) {
	case 0:
		return nil, workflow.ErrNoTask()
	case 1:
		return matches[0], nil
	}
	return nil, errors.New("A solicitação possui mais de uma tarefa: informe movementSequence")
}

func (c *call) sendOutcome(outcome workflow.Outcome, err error) error {
	if choice, ok := errors.AsType[*workflow.ChoiceNeeded](err); ok {
		c.json(http.StatusPreconditionFailed, object{
			"possibleAssignees": viewAll(choice.Candidates, c.bpmUserView), "toShowPossibleAssignees": true,
			"jointActivity": false, "nextState": choice.State, "nextStateName": choice.StateName,
		})
		return nil
	}
	if err != nil {
		return err
	}
	r := outcome.Request
	view := object{
		"processInstanceId": r.Number, "processId": r.ProcessID, "processVersion": r.Version,
		"nextState": outcome.State.Sequence, "nextStateName": outcome.State.Name, "toShowPossibleAssignees": false,
	}
	if card := c.state.GED.card(r.CardID); card != nil {
		view["cardId"], view["cardVersion"] = card.ID, card.Version
	}
	c.ok(view)
	return nil
}

func (c *call) possibleAssignees(r *workflow.Request) error {
	a, err := pickActivity(r, c.queryInt("movementSequence", 0), c.query.Get("assignee"))
	if err != nil {
		return err
	}
	target, err := workflow.Destination(c.state.BPM.VersionOf(r, r.Version).Model(), a.State, c.queryInt("targetState", 0))
	if err != nil {
		return err
	}
	codes, err := c.engine().Candidates(r, target, c.user.Code)
	if err != nil {
		return err
	}
	f := &queryFilter[string]{query: c.query}
	f.contains("pattern", func(code string) string { return code + "\n" + c.assigneeName(code) })
	matches := f.apply(codes)
	orders := orderings[string]{"code": strings.Compare, "name": orderBy(c.assigneeName), "mail": orderBy(c.assigneeMail)}
	if err := orders.sort(matches, c.query["order"]); err != nil {
		return err
	}
	page, hasNext := pageOf(c, matches, bpmMaxPage)
	c.ok(object{"items": viewAll(page, c.bpmUserView), "hasNext": hasNext, "toShowPossibleAssignees": len(codes) > 1, "jointActivity": false})
	return nil
}

// convertRequests answers 200 with one sentence per request, converted or not.
func (c *call) convertRequests() error {
	from, to := c.query["actualStates"], c.query["newStates"]
	if len(from) != len(to) {
		return javaException("java.lang.IndexOutOfBoundsException")
	}
	states := map[int]int{}
	for i := range from {
		states[atoiOr(from[i], -1)] = atoiOr(to[i], -1)
	}
	c.ok(viewAll(c.query["processInstanceId"], func(number string) string {
		r, err := c.state.BPM.Request(atoiOr(number, -1))
		if err == nil {
			err = c.engine().Convert(r, c.queryInt("newVersion", 0), states, c.user.Code)
		}
		if err != nil {
			return fmt.Sprintf("Solicitação %s não convertida: %v", number, err)
		}
		return "Solicitação " + number + " convertida."
	}))
	return nil
}

func (s *Server) installWorkflowWrites() {
	const moveParts = " choosedState colleagueIds comments userId completeTask attachments cardData appointment managerMode"
	s.workflowOps(
		soapOp{name: "startProcess", parts: "processId" + moveParts, write: true, handle: (*call).soapStart},
		soapOp{name: "saveAndSendTask", parts: "processInstanceId" + moveParts + " threadSequence", write: true, handle: (*call).soapSend},
		soapOp{name: "takeProcessTask", parts: "userId processInstanceId threadSequence", write: true, handle: okOrRefusal(
			func(c *call, r *workflow.Request, in *xmlNode) error {
				return c.engine().Take(r, in.num("threadSequence"), in.str("userId"))
			})},
		soapOp{name: "cancelInstance", parts: "processInstanceId userId cancelText", write: true, handle: okOrRefusal(
			func(c *call, r *workflow.Request, in *xmlNode) error {
				return c.engine().Cancel(r, in.str("userId"), in.str("cancelText"))
			})},
	)
}

// checkActor refuses a userId that is no user's code, and impersonation by anyone but an administrator.
func (c *call) checkActor(in *xmlNode) error {
	actor := c.userByCode(in.str("userId"))
	if actor == nil || actor.Blocked {
		return fmt.Errorf("Usuário %s não encontrado", in.str("userId"))
	}
	if actor != c.user && !c.isAdmin(c.user) {
		return errors.New("Usuário sem permissão de personificação")
	}
	return nil
}

// okOrRefusal answers with OK, or with the refusal as the result of a normal reply.
func okOrRefusal(act func(*call, *workflow.Request, *xmlNode) error) func(*call, *xmlNode) (markup, error) {
	return func(c *call, in *xmlNode) (markup, error) {
		r, err := c.state.BPM.Request(in.num("processInstanceId"))
		if err = cmp.Or(err, c.checkActor(in)); err == nil {
			err = act(c, r, in)
		}
		if err != nil {
			return el("result", err), nil
		}
		return el("result", "OK"), nil
	}
}

// soapMove always sets Card: cardData replaces the card, and an empty one erases it.
func (c *call) soapMove(in *xmlNode) (workflow.Move, error) {
	move := workflow.Move{
		User: in.str("userId"), Target: in.num("choosedState"), Assignees: in.child("colleagueIds").texts(),
		Comment: in.str("comments"), SaveOnly: !in.flag("completeTask"), AsManager: in.flag("managerMode"), Card: map[string]string{},
	}
	for _, pair := range in.items("cardData") {
		cells := append(pair.texts(), "", "")
		move.Card[cells[0]] = cells[1]
	}
	for _, attachment := range in.items("attachments") {
		for _, file := range attachment.all("attachments") {
			content, err := file.binary("filecontent")
			if err != nil {
				return move, err
			}
			move.Files = append(move.Files, workflow.File{Name: file.str("fileName"), Content: content})
		}
	}
	return move, c.checkActor(in)
}

func soapPair(key string, value any) markup { return el("item", el("item", key), el("item", value)) }

func (c *call) soapStart(in *xmlNode) (markup, error) {
	var outcome workflow.Outcome
	move, err := c.soapMove(in)
	if err == nil {
		outcome, err = c.engine().Start(in.str("processId"), move)
	}
	if err != nil {
		return el("result", soapPair("ERROR", err)), nil
	}
	return el("result", c.outcomePairs(outcome), soapPair("iProcess", strconv.Itoa(outcome.Request.Number))), nil
}

func (c *call) soapSend(in *xmlNode) (markup, error) {
	var outcome workflow.Outcome
	r, missing := c.state.BPM.Request(in.num("processInstanceId"))
	move, err := c.soapMove(in)
	if err = cmp.Or(missing, err); err == nil {
		outcome, err = c.engine().Send(r, r.InThread(in.num("threadSequence")), move)
	}
	if err != nil {
		return el("result", soapPair("ERROR:", err)), nil
	}
	return el("result", c.outcomePairs(outcome)), nil
}

func (c *call) outcomePairs(outcome workflow.Outcome) []markup {
	pairs := []markup{soapPair("iTask", outcome.State.Sequence), soapPair("cDestino", "["+strings.Join(outcome.Assignees, ", ")+"]")}
	if card := c.state.GED.card(outcome.Request.CardID); card != nil {
		pairs = append(pairs, soapPair("WDNrDocto", card.ID), soapPair("WDNrVersao", card.Version))
	}
	return pairs
}
