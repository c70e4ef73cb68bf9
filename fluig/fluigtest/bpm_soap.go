package fluigtest

import (
	"maps"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

func (s *Server) installWorkflowReads() {
	const byUser, byThread = "userId processInstanceId", "processId processInstanceId threadSequence"
	s.workflowOps(
		soapOp{name: "getAllActiveStates", parts: byUser, handle: listOfRequest("States", func(_ *call, r *workflow.Request, _ *xmlNode) []markup {
			return viewAll(r.Current(), func(a *workflow.Activity) markup { return el("item", a.State) })
		})},
		soapOp{name: "getAvailableStates", action: "getAvailbleStates", parts: byThread, handle: listOfRequest("States",
			func(c *call, r *workflow.Request, in *xmlNode) []markup {
				return viewAll(c.destinations(r, in), func(s *procxml.State) markup { return el("item", s.Sequence) })
			})},
		soapOp{name: "getAvailableStatesDetail", parts: byThread, handle: listOfRequest("AvailableStatesDetail",
			func(c *call, r *workflow.Request, in *xmlNode) []markup {
				return viewAll(c.destinations(r, in), func(s *procxml.State) markup { return stateMarkup("item", s) })
			})},
		soapOp{name: "getAvailableUsers", parts: "processInstanceId state threadSequence", handle: listOfRequest("AvailableUsers", (*call).availableUsers)},
		soapOp{name: "getAvailableUsersStart", parts: "processId state threadSequence", handle: (*call).availableUsersAtStart},
		soapOp{name: "getHistories", parts: byUser, handle: listOfRequest("Histories", (*call).histories)},
		soapOp{name: "getAttachments", parts: byUser, handle: listOfRequest("Attachments", (*call).soapAttachments)},
		soapOp{name: "getInstanceCardData", parts: byUser, handle: listOfRequest("CardData", (*call).cardData)},
		soapOp{name: "getCardValue", parts: "processInstanceId userId cardFieldName", handle: func(c *call, in *xmlNode) (markup, error) {
			r, err := c.state.BPM.Request(in.num("processInstanceId"))
			if err != nil {
				return "", err
			}
			return el("content", c.state.GED.cardValues(r.CardID)[in.str("cardFieldName")]), nil
		}},
		soapOp{name: "getActualThread", parts: "processInstanceId stateSequence", handle: (*call).actualThread},
		soapOp{name: "getAvailableProcess", parts: "userId", handle: func(c *call, in *xmlNode) (markup, error) {
			return el("AvailableProcesses", c.startable(in.str("userId"), "")), nil
		}},
		soapOp{name: "getAvailableProcessOnDemand", parts: "userId limit lastRowId", handle: func(c *call, in *xmlNode) (markup, error) {
			items := c.startable(in.str("userId"), "")
			items = items[min(max(in.num("lastRowId"), 0), len(items)):]
			return el("AvailableProcesses", items[:min(max(in.num("limit"), 0), len(items))]), nil
		}},
		soapOp{name: "searchProcess", parts: "colleagueId content favorite", handle: func(c *call, in *xmlNode) (markup, error) {
			if in.flag("favorite") {
				return el("searchResults"), nil // nobody has favourites
			}
			return el("searchResults", c.startable(in.str("colleagueId"), in.str("content"))), nil
		}},
	)
}

// listOfRequest answers with an empty list, and no fault, for an unknown request or a userId that is not a user code.
func listOfRequest(part string, list func(*call, *workflow.Request, *xmlNode) []markup) func(*call, *xmlNode) (markup, error) {
	return func(c *call, in *xmlNode) (markup, error) {
		c.engine().RunDeferred()
		r, _ := c.state.BPM.Request(in.num("processInstanceId"))
		if r == nil || in.child("userId") != nil && c.userByCode(in.str("userId")) == nil {
			return el(part), nil
		}
		return el(part, list(c, r, in)), nil
	}
}

func (c *call) destinations(r *workflow.Request, in *xmlNode) []*procxml.State {
	a := r.InThread(in.num("threadSequence"))
	if a == nil || in.str("processId") != r.ProcessID {
		return nil
	}
	model := c.state.BPM.VersionOf(r, r.Version).Model()
	return slices.DeleteFunc(viewAll(model.Destinations(a.State), model.State), func(s *procxml.State) bool { return s == nil })
}

func stateMarkup(name string, s *procxml.State) markup {
	return el(name, el("companyId", companyID), el("counterSign", false), el("sequence", s.Sequence), el("stateDescription", s.Description), el("stateName", s.Name))
}

func (c *call) availableUsers(r *workflow.Request, in *xmlNode) []markup {
	codes, _ := c.engine().Candidates(r, in.num("state"), c.user.Code) // an unknown state has none
	return viewAll(codes, func(code string) markup { return el("item", code) })
}

func (c *call) availableUsersAtStart(in *xmlNode) (markup, error) {
	p, err := c.state.BPM.Process(in.str("processId"))
	if err != nil {
		return "", err
	}
	v, err := c.engine().Startable(p, c.user.Code)
	if err != nil {
		return "", err
	}
	return el("AvailableUsers", c.availableUsers(&workflow.Request{ProcessID: p.ID, Version: v.Number, Requester: c.user.Code}, in)), nil
}

// actualThread gives 0, a real thread, for a state that the request is not in.
func (c *call) actualThread(in *xmlNode) (markup, error) {
	r, err := c.state.BPM.Request(in.num("processInstanceId"))
	if err != nil {
		return "", err
	}
	if a := findFirst(r.Current(), func(a *workflow.Activity) bool { return a.State == in.num("stateSequence") }); a != nil {
		return el("ActualThread", a.Thread), nil
	}
	return el("ActualThread", 0), nil
}

// cardData leaves out the second cell of an empty value.
func (c *call) cardData(r *workflow.Request, _ *xmlNode) []markup {
	values := c.state.GED.cardValues(r.CardID)
	return viewAll(slices.Sorted(maps.Keys(values)), func(name string) markup {
		if values[name] == "" {
			return el("item", el("item", name))
		}
		return soapPair(name, values[name])
	})
}

// histories comes newest first.
func (c *call) histories(r *workflow.Request, _ *xmlNode) []markup {
	items := viewAll(r.Activities, func(a *workflow.Activity) markup {
		var tasks []markup
		for i := range a.Tasks {
			tasks = append(tasks, c.taskMarkup(bpmRow{r, a, i + 1}))
		}
		return el("item", el("active", a.Active()), el("companyId", companyID), el("labelActivity", c.state.BPM.StateOf(r, a).Name),
			el("movementDate", a.Start.Format(time.RFC3339)), el("movementHour", a.Start.Format(time.TimeOnly)),
			el("movementSequence", a.Movement), el("previousMovementSequence", a.Previous), el("processInstanceId", r.Number),
			el("stateSequence", a.State), tasks, el("threadSequence", a.Thread))
	})
	slices.Reverse(items)
	return items
}

func (c *call) taskMarkup(row bpmRow) markup {
	task := row.task()
	var completed []markup
	if !task.End.IsZero() {
		completed = []markup{el("taskCompletionDate", task.End.Format(time.RFC3339))}
	}
	return el("tasks", el("active", task.Status == workflow.TaskOpen), el("choosedColleagueId", chosenText(task)), el("choosedSequence", task.Target),
		el("colleagueId", task.Assignee), el("colleagueName", c.assigneeName(task.Assignee)), el("companyId", companyID),
		el("completeColleagueId", task.CompletedBy), el("movementSequence", row.activity.Movement), el("processInstanceId", row.request.Number),
		el("status", int(task.Status)), completed, el("taskCompletionHour", secondOfDay(task.End)),
		el("taskObservation", task.Observation), el("transferredSequence", row.transfer))
}

func secondOfDay(t time.Time) int { return t.Hour()*3600 + t.Minute()*60 + t.Second() }

func (c *call) soapAttachments(r *workflow.Request, _ *xmlNode) []markup {
	return viewAll(c.requestFiles(r), func(f requestFile) markup {
		return el("item", el("attachmentSequence", f.Sequence), el("colleagueId", f.User), el("colleagueName", c.assigneeName(f.User)),
			el("companyId", companyID), el("createDate", f.Date.Format(time.RFC3339)), el("deleted", false), el("description", f.document.Name),
			el("documentId", f.DocumentID), el("documentType", f.document.Type), el("fileName", f.name()), el("originalMovementSequence", f.Movement),
			el("processInstanceId", r.Number), el("size", len(f.document.Content)), el("version", f.document.Version))
	})
}

// startable lists the processes that a user may start and whose description holds text.
func (c *call) startable(userCode, text string) []markup {
	var items []markup
	for _, p := range c.processes() {
		v, _ := c.engine().Startable(p, userCode)
		if v == nil || !hasText(v.Model().Description, text) {
			continue
		}
		items = append(items, el("item", el("categoryStructure", v.Model().Category), el("companyId", companyID), el("favorite", false),
			el("formId", v.FormID), stateMarkup("initialProcessState", v.Model().Start()), el("mobileReady", false),
			el("processDescription", v.Model().Description), el("processId", p.ID), el("rowId", len(items)+1), el("version", v.Number)))
	}
	return items
}
