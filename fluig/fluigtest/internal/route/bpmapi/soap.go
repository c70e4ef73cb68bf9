package bpmapi

import (
	"maps"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

func installWorkflowReads(s *web.Router) {
	const byUser, byThread = "userId processInstanceId", "processId processInstanceId threadSequence"
	workflowOps(s,
		web.SOAPOp{Name: "getAllActiveStates", Parts: byUser, Handle: listOfRequest("States", func(_ *web.Call, r *workflow.Request, _ *xmlnode.Node) []xmlnode.Markup {
			return kit.Map(r.Current(), func(a *workflow.Activity) xmlnode.Markup { return xmlnode.El("item", a.State) })
		})},
		web.SOAPOp{Name: "getAvailableStates", Action: "getAvailbleStates", Parts: byThread, Handle: listOfRequest("States",
			func(c *web.Call, r *workflow.Request, in *xmlnode.Node) []xmlnode.Markup {
				return kit.Map(destinations(c, r, in), func(s *procxml.State) xmlnode.Markup { return xmlnode.El("item", s.Sequence) })
			})},
		web.SOAPOp{Name: "getAvailableStatesDetail", Parts: byThread, Handle: listOfRequest("AvailableStatesDetail",
			func(c *web.Call, r *workflow.Request, in *xmlnode.Node) []xmlnode.Markup {
				return kit.Map(destinations(c, r, in), func(s *procxml.State) xmlnode.Markup { return stateMarkup("item", s) })
			})},
		web.SOAPOp{Name: "getAvailableUsers", Parts: "processInstanceId state threadSequence", Handle: listOfRequest("AvailableUsers", availableUsers)},
		web.SOAPOp{Name: "getAvailableUsersStart", Parts: "processId state threadSequence", Handle: availableUsersAtStart},
		web.SOAPOp{Name: "getHistories", Parts: byUser, Handle: listOfRequest("Histories", histories)},
		web.SOAPOp{Name: "getAttachments", Parts: byUser, Handle: listOfRequest("Attachments", soapAttachments)},
		web.SOAPOp{Name: "getInstanceCardData", Parts: byUser, Handle: listOfRequest("CardData", cardData)},
		web.SOAPOp{Name: "getCardValue", Parts: "processInstanceId userId cardFieldName", Handle: func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
			r, err := c.BPM.Request(in.Num("processInstanceId"))
			if err != nil {
				return "", err
			}
			return xmlnode.El("content", c.GED.CardValues(r.CardID)[in.Str("cardFieldName")]), nil
		}},
		web.SOAPOp{Name: "getActualThread", Parts: "processInstanceId stateSequence", Handle: actualThread},
		web.SOAPOp{Name: "getAvailableProcess", Parts: "userId", Handle: func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
			return xmlnode.El("AvailableProcesses", startable(c, in.Str("userId"), "")), nil
		}},
		web.SOAPOp{Name: "getAvailableProcessOnDemand", Parts: "userId limit lastRowId", Handle: func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
			items := startable(c, in.Str("userId"), "")
			items = items[min(max(in.Num("lastRowId"), 0), len(items)):]
			return xmlnode.El("AvailableProcesses", items[:min(max(in.Num("limit"), 0), len(items))]), nil
		}},
		web.SOAPOp{Name: "searchProcess", Parts: "colleagueId content favorite", Handle: func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
			if in.Flag("favorite") {
				return xmlnode.El("searchResults"), nil // nobody has favourites
			}
			return xmlnode.El("searchResults", startable(c, in.Str("colleagueId"), in.Str("content"))), nil
		}},
	)
}

// listOfRequest answers with an empty list, and no fault, for an unknown request or a userId that is not a user code.
func listOfRequest(part string, list func(*web.Call, *workflow.Request, *xmlnode.Node) []xmlnode.Markup) func(*web.Call, *xmlnode.Node) (xmlnode.Markup, error) {
	return func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
		c.Engine().RunJobs()
		r, _ := c.BPM.Request(in.Num("processInstanceId"))
		if r == nil || in.Child("userId") != nil && c.UserByCode(in.Str("userId")) == nil {
			return xmlnode.El(part), nil
		}
		return xmlnode.El(part, list(c, r, in)), nil
	}
}

func destinations(c *web.Call, r *workflow.Request, in *xmlnode.Node) []*procxml.State {
	a := r.InThread(in.Num("threadSequence"))
	if a == nil || in.Str("processId") != r.ProcessID {
		return nil
	}
	model := c.State.BPM.VersionOf(r, r.Version).Model()
	return slices.DeleteFunc(kit.Map(model.Destinations(a.State), model.State), func(s *procxml.State) bool { return s == nil })
}

func stateMarkup(name string, s *procxml.State) xmlnode.Markup {
	return xmlnode.El(name, xmlnode.El("companyId", store.CompanyID), xmlnode.El("counterSign", false), xmlnode.El("sequence", s.Sequence), xmlnode.El("stateDescription", s.Description), xmlnode.El("stateName", s.Name))
}

func availableUsers(c *web.Call, r *workflow.Request, in *xmlnode.Node) []xmlnode.Markup {
	codes, _ := c.Engine().Candidates(r, in.Num("state"), c.User.Code) // an unknown state has none
	return kit.Map(codes, func(code string) xmlnode.Markup { return xmlnode.El("item", code) })
}

func availableUsersAtStart(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	p, err := c.BPM.Process(in.Str("processId"))
	if err != nil {
		return "", err
	}
	v, err := c.Engine().Startable(p, c.User.Code)
	if err != nil {
		return "", err
	}
	return xmlnode.El("AvailableUsers", availableUsers(c, &workflow.Request{ProcessID: p.ID, Version: v.Number, Requester: c.User.Code}, in)), nil
}

// actualThread gives 0, a real thread, for a state that the request is not in.
func actualThread(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	r, err := c.BPM.Request(in.Num("processInstanceId"))
	if err != nil {
		return "", err
	}
	if a := kit.FindFirst(r.Current(), func(a *workflow.Activity) bool { return a.State == in.Num("stateSequence") }); a != nil {
		return xmlnode.El("ActualThread", a.Thread), nil
	}
	return xmlnode.El("ActualThread", 0), nil
}

// cardData leaves out the second cell of an empty value.
func cardData(c *web.Call, r *workflow.Request, _ *xmlnode.Node) []xmlnode.Markup {
	values := c.GED.CardValues(r.CardID)
	return kit.Map(slices.Sorted(maps.Keys(values)), func(name string) xmlnode.Markup {
		if values[name] == "" {
			return xmlnode.El("item", xmlnode.El("item", name))
		}
		return soapPair(name, values[name])
	})
}

// histories comes newest first.
func histories(c *web.Call, r *workflow.Request, _ *xmlnode.Node) []xmlnode.Markup {
	items := kit.Map(r.Activities, func(a *workflow.Activity) xmlnode.Markup {
		var tasks []xmlnode.Markup
		for i := range a.Tasks {
			tasks = append(tasks, taskMarkup(c, company.Row{Request: r, Activity: a, Transfer: i + 1}))
		}
		return xmlnode.El("item", xmlnode.El("active", a.Active()), xmlnode.El("companyId", store.CompanyID), xmlnode.El("labelActivity", c.State.BPM.StateOf(r, a).Name),
			xmlnode.El("movementDate", a.Start.Format(time.RFC3339)), xmlnode.El("movementHour", a.Start.Format(time.TimeOnly)),
			xmlnode.El("movementSequence", a.Movement), xmlnode.El("previousMovementSequence", a.Previous), xmlnode.El("processInstanceId", r.Number),
			xmlnode.El("stateSequence", a.State), tasks, xmlnode.El("threadSequence", a.Thread))
	})
	slices.Reverse(items)
	return items
}

func taskMarkup(c *web.Call, row company.Row) xmlnode.Markup {
	task := row.Task()
	var completed []xmlnode.Markup
	if !task.End.IsZero() {
		completed = []xmlnode.Markup{xmlnode.El("taskCompletionDate", task.End.Format(time.RFC3339))}
	}
	return xmlnode.El("tasks", xmlnode.El("active", task.Status == workflow.TaskOpen), xmlnode.El("choosedColleagueId", company.ChosenText(task)), xmlnode.El("choosedSequence", task.Target),
		xmlnode.El("colleagueId", task.Assignee), xmlnode.El("colleagueName", c.AssigneeName(task.Assignee)), xmlnode.El("companyId", store.CompanyID),
		xmlnode.El("completeColleagueId", task.CompletedBy), xmlnode.El("movementSequence", row.Activity.Movement), xmlnode.El("processInstanceId", row.Request.Number),
		xmlnode.El("status", int(task.Status)), completed, xmlnode.El("taskCompletionHour", company.SecondOfDay(task.End)),
		xmlnode.El("taskObservation", task.Observation), xmlnode.El("transferredSequence", row.Transfer))
}

func soapAttachments(c *web.Call, r *workflow.Request, _ *xmlnode.Node) []xmlnode.Markup {
	return kit.Map(requestFiles(c, r), func(f requestFile) xmlnode.Markup {
		return xmlnode.El("item", xmlnode.El("attachmentSequence", f.Sequence), xmlnode.El("colleagueId", f.User), xmlnode.El("colleagueName", c.AssigneeName(f.User)),
			xmlnode.El("companyId", store.CompanyID), xmlnode.El("createDate", f.Date.Format(time.RFC3339)), xmlnode.El("deleted", false), xmlnode.El("description", f.document.Name),
			xmlnode.El("documentId", f.DocumentID), xmlnode.El("documentType", f.document.Type), xmlnode.El("fileName", f.name()), xmlnode.El("originalMovementSequence", f.Movement),
			xmlnode.El("processInstanceId", r.Number), xmlnode.El("size", len(f.document.Content)), xmlnode.El("version", f.document.Version))
	})
}

// startable lists the processes that a user may start and whose description holds text.
func startable(c *web.Call, userCode, text string) []xmlnode.Markup {
	var items []xmlnode.Markup
	for _, p := range c.Processes() {
		v, _ := c.Engine().Startable(p, userCode)
		if v == nil || !kit.HasText(v.Model().Description, text) {
			continue
		}
		items = append(items, xmlnode.El("item", xmlnode.El("categoryStructure", v.Model().Category), xmlnode.El("companyId", store.CompanyID), xmlnode.El("favorite", false),
			xmlnode.El("formId", v.FormID), stateMarkup("initialProcessState", v.Model().Start()), xmlnode.El("mobileReady", false),
			xmlnode.El("processDescription", v.Model().Description), xmlnode.El("processId", p.ID), xmlnode.El("rowId", len(items)+1), xmlnode.El("version", v.Number)))
	}
	return items
}
