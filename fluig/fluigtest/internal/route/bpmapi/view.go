package bpmapi

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// UserView says nothing of whether the user is still active, as on a real server.
func UserView(c *web.Call, code string) kit.Object {
	view := kit.Object{"code": code, "name": c.AssigneeName(code), "local": nil, "_expandables": []string{"local"}}
	if u := c.UserByCode(code); u != nil {
		view["login"], view["mail"] = u.Login, u.Email
	}
	return view
}

func processView(p *workflow.Process, expand web.Expansion) kit.Object {
	model := p.Latest().Model()
	view := kit.Object{
		"processId": p.ID, "processDescription": model.Description, "active": model.Active, "public": model.Public,
		"volumeId": "Default", "periodId": "Default", "uniqueFormRecord": false,
		"deadlineTime": model.Deadline, "warningTime": model.Warning,
	}
	if model.Category != "" {
		view["categoryId"] = model.Category
	}
	return expand.Members(view, web.Expandables{
		"managerAssignmentConfiguration": func(web.Expansion) any { return assignmentView(model.Manager) },
		"versions": func(nested web.Expansion) any {
			return kit.Map(p.Versions, func(v *workflow.Version) kit.Object { return versionView(p, v, nested) })
		},
	})
}

func versionView(p *workflow.Process, v *workflow.Version, expand web.Expansion) kit.Object {
	view := kit.Object{
		"processId": p.ID, "version": v.Number, "editing": v.Editing, "active": v.Active, "blocked": false,
		"requiresPassword": false, "bpmnVersion": 2, "inheritFormSecurity": false, "mobileReady": false,
	}
	if v.FormID != 0 {
		view["formId"] = v.FormID
	}
	return expand.Members(view, web.Expandables{"diagram": func(web.Expansion) any { return v.Diagram }})
}

func assignmentView(a procxml.Assignment) kit.Object {
	if a.Mechanism == "" {
		return kit.Object{"assignment": kit.Object{}}
	}
	return kit.Object{"assignment": kit.Object{"id": a.Mechanism, "name": a.Mechanism}, "configuration": a.Configuration}
}

func stateView(processID string, version int, state *procxml.State, expand web.Expansion) kit.Object {
	view := taskStateView(state, expand)
	view["processId"], view["processVersion"] = processID, version
	return view
}

// taskStateView leaves out the process, which the task itself names.
func taskStateView(state *procxml.State, expand web.Expansion) kit.Object {
	return expand.Members(kit.Object{
		"sequence": state.Sequence, "stateName": state.Name, "stateDescription": state.Description,
		"stateType": state.Kind.StateType(), "bpmnType": state.Kind.String(),
	}, web.Expandables{
		"instructions":  func(web.Expansion) any { return state.Instruction },
		"configuration": func(nested web.Expansion) any { return stateConfigurationView(state, nested) },
	})
}

func stateConfigurationView(state *procxml.State, expand web.Expansion) kit.Object {
	view := kit.Object{
		"jointState": state.Agreement > 0, "deadline": state.Deadline, "subProcess": state.SubProcess != "", "serviceConfiguration": kit.Object{},
		"conditions": kit.Map(state.Conditions, func(c procxml.Condition) kit.Object {
			return kit.Object{"expressionOrder": c.Order, "targetState": c.Target}
		}),
	}
	if state.Kind == procxml.ServiceTask {
		view["serviceConfiguration"] = kit.Object{"attempts": state.Attempts}
	}
	if state.Parent != 0 {
		view["parentSequence"] = state.Parent
	}
	return expand.Members(view, web.Expandables{
		"assignmentConfiguration": func(web.Expansion) any { return assignmentView(state.Assignment) },
		"subProcessConfiguration": func(web.Expansion) any { return kit.Object{"subProcessId": state.SubProcess} },
	})
}

// rowView holds what requests, activities and tasks have in common. Unset dates are left out.
func rowView(c *web.Call, row company.Row) kit.Object {
	r, period := row.Request, row.Period()
	view := kit.Object{
		"processInstanceId": r.Number, "processId": r.ProcessID, "processVersion": r.Version,
		"processDescription": c.State.BPM.VersionOf(r, r.Version).Model().Description, "slaStatus": period.SLA(c.Now()),
	}
	setDates(view, map[string]time.Time{"startDate": period.Start, "endDate": period.End, "deadlineDate": period.Deadline})
	return view
}

func setDates(view kit.Object, dates map[string]time.Time) {
	for name, date := range dates {
		if !date.IsZero() {
			view[name] = web.Date(date)
		}
	}
}

func rowExpandables(c *web.Call, row company.Row) web.Expandables {
	return web.Expandables{
		"formFields":            func(web.Expansion) any { return formFieldsView(c, row.Request) },
		"deadlineSpecification": func(web.Expansion) any { return deadlineView(c, row.Period()) },
	}
}

// formFieldsView leaves child rows out: no source says that a real server includes them.
func formFieldsView(c *web.Call, r *workflow.Request) []kit.Object {
	values := c.GED.CardValues(r.CardID)
	fields := []kit.Object{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, row := script.SplitCell(name); row == 0 {
			fields = append(fields, kit.Object{"field": name, "value": values[name]})
		}
	}
	return fields
}

func deadlineView(c *web.Call, p workflow.Period) kit.Object {
	spent := int(workflow.WorkTime(p.Start, cmp.Or(p.End, c.Now())).Seconds())
	if p.Deadline.IsZero() {
		return kit.Object{"spentTime": spent}
	}
	allowed := int(workflow.WorkTime(p.Start, p.Deadline).Seconds())
	return kit.Object{"spentTime": spent, "deadlineTime": allowed, "remainingTime": allowed - spent}
}

func cardView(c *web.Call, r *workflow.Request) any {
	if card := c.GED.Card(r.CardID); card != nil {
		return kit.Object{"id": card.ID, "version": card.Version, "description": card.Name}
	}
	return nil
}

func requestView(c *web.Call, r *workflow.Request, expand web.Expansion) kit.Object {
	view := rowView(c, company.Row{Request: r})
	maps.Copy(view, kit.Object{"active": r.Status == workflow.Open, "status": r.Status.String(), "periodId": "Default", "parentRequestId": nil})
	if r.Parent != 0 {
		view["parentRequestId"] = r.Parent
	}
	setDates(view, map[string]time.Time{"warningDate": r.Warning})
	if r.CardID != 0 {
		view["formId"], view["formRecordId"] = r.FormID, r.CardID
	}
	activities := func(list []*workflow.Activity, nested web.Expansion) any {
		return kit.Map(list, func(a *workflow.Activity) kit.Object {
			return activityView(c, company.Row{Request: r, Activity: a}, nested)
		})
	}
	members := rowExpandables(c, company.Row{Request: r})
	members["requester"] = func(web.Expansion) any { return UserView(c, r.Requester) }
	members["formRecord"] = func(web.Expansion) any { return cardView(c, r) }
	members["activities"] = func(nested web.Expansion) any { return activities(r.Activities, nested) }
	if c.Config.Voyager {
		members["currentMovements"] = func(nested web.Expansion) any { return activities(currentMovements(r), nested) }
	}
	return expand.Members(view, members)
}

// currentMovements repeats an activity for each of its tasks, and gives the last one of a closed request.
func currentMovements(r *workflow.Request) []*workflow.Activity {
	if r.Status != workflow.Open {
		return r.Activities[len(r.Activities)-1:]
	}
	var movements []*workflow.Activity
	for _, a := range r.Current() {
		movements = append(movements, slices.Repeat([]*workflow.Activity{a}, len(a.Tasks))...)
	}
	return movements
}

func activityView(c *web.Call, row company.Row, expand web.Expansion) kit.Object {
	r, a := row.Request, row.Activity
	view := rowView(c, row)
	maps.Copy(view, kit.Object{
		"movementSequence": a.Movement, "threadSequence": a.Thread, "active": a.Active(), "requester": UserView(c, r.Requester),
		"state": stateView(r.ProcessID, a.Version, c.BPM.StateOf(r, a), expand.Under("state")),
	})
	members := rowExpandables(c, row)
	members["tasks"] = func(nested web.Expansion) any {
		tasks := make([]kit.Object, len(a.Tasks))
		for i := range a.Tasks {
			tasks[i] = taskView(c, company.Row{Request: r, Activity: a, Transfer: i + 1}, nested)
		}
		return tasks
	}
	return expand.Members(view, members)
}

func taskView(c *web.Call, row company.Row, expand web.Expansion) kit.Object {
	r, a, task := row.Request, row.Activity, row.Task()
	version := c.BPM.VersionOf(r, a.Version)
	view := rowView(c, row)
	maps.Copy(view, kit.Object{
		"movementSequence": a.Movement, "threadSequence": a.Thread, "transferSequence": 1, // a take does not raise it

		"status": task.Status.String(), "assignee": UserView(c, task.Assignee), "requester": UserView(c, r.Requester),
		"approachingExpiration": view["slaStatus"] == "WARNING",
		// A completed task shows the state that it was sent to, not the one where it ran.
		"state": taskStateView(version.Model().State(cmp.Or(task.Target, a.State)), expand.Under("state")),
	})
	setDates(view, map[string]time.Time{"assignStartDate": task.Start, "assignEndDate": task.End, "warningDate": a.Warning})
	members := rowExpandables(c, row)
	members["chosenAssignees"] = func(web.Expansion) any { return userViews(c, task.Chosen) }
	members["processDiagram"] = func(web.Expansion) any { return version.Diagram }
	members["form"] = func(web.Expansion) any {
		if form := c.GED.Form(r.FormID); form != nil {
			return kit.Object{"documentId": form.ID, "documentVersion": form.Version, "documentDescription": form.Name}
		}
		return nil
	}
	return expand.Members(view, members)
}

func userViews(c *web.Call, codes []string) []kit.Object {
	return kit.Map(codes, func(code string) kit.Object { return UserView(c, code) })
}
