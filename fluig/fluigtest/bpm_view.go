package fluigtest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

func (s *Server) assigneeName(code string) string {
	if u := s.userByCode(code); u != nil {
		return u.fullName()
	}
	if kind, id, ok := workflow.SplitPool(code); ok {
		if t := s.poolTeam(kind, id); t != nil {
			return t.Description
		}
	}
	return code
}

func (s *Server) assigneeMail(code string) string {
	if u := s.userByCode(code); u != nil {
		return u.Email
	}
	return ""
}

// bpmUserView says nothing of whether the user is still active, as on a real server.
func (s *Server) bpmUserView(code string) object {
	view := object{"code": code, "name": s.assigneeName(code), "local": nil, "_expandables": []string{"local"}}
	if u := s.userByCode(code); u != nil {
		view["login"], view["mail"] = u.Login, u.Email
	}
	return view
}

func processView(p *workflow.Process, expand expansion) object {
	model := p.Latest().Model()
	view := object{
		"processId": p.ID, "processDescription": model.Description, "active": model.Active, "public": model.Public,
		"volumeId": "Default", "periodId": "Default", "uniqueFormRecord": false,
		"deadlineTime": model.Deadline, "warningTime": model.Warning,
	}
	if model.Category != "" {
		view["categoryId"] = model.Category
	}
	return expand.members(view, expandables{
		"managerAssignmentConfiguration": func(expansion) any { return assignmentView(model.Manager) },
		"versions": func(nested expansion) any {
			return viewAll(p.Versions, func(v *workflow.Version) object { return versionView(p, v, nested) })
		},
	})
}

func versionView(p *workflow.Process, v *workflow.Version, expand expansion) object {
	view := object{
		"processId": p.ID, "version": v.Number, "editing": v.Editing, "active": v.Active, "blocked": false,
		"requiresPassword": false, "bpmnVersion": 2, "inheritFormSecurity": false, "mobileReady": false,
	}
	if v.FormID != 0 {
		view["formId"] = v.FormID
	}
	return expand.members(view, expandables{"diagram": func(expansion) any { return v.Diagram }})
}

func assignmentView(a procxml.Assignment) object {
	if a.Mechanism == "" {
		return object{"assignment": object{}}
	}
	return object{"assignment": object{"id": a.Mechanism, "name": a.Mechanism}, "configuration": a.Configuration}
}

func stateView(processID string, version int, state *procxml.State, expand expansion) object {
	return expand.members(object{
		"processId": processID, "processVersion": version, "sequence": state.Sequence,
		"stateName": state.Name, "stateDescription": state.Description,
		"stateType": state.Kind.StateType(), "bpmnType": state.Kind.String(),
	}, expandables{
		"instructions":  func(expansion) any { return state.Instruction },
		"configuration": func(nested expansion) any { return stateConfigurationView(state, nested) },
	})
}

func stateConfigurationView(state *procxml.State, expand expansion) object {
	view := object{
		"jointState": false, "deadline": state.Deadline, "subProcess": state.SubProcess != "", "serviceConfiguration": object{},
		"conditions": viewAll(state.Conditions, func(c procxml.Condition) object {
			return object{"expressionOrder": c.Order, "targetState": c.Target}
		}),
	}
	if state.Kind == procxml.ServiceTask {
		view["serviceConfiguration"] = object{"attempts": state.Attempts}
	}
	if state.Parent != 0 {
		view["parentSequence"] = state.Parent
	}
	return expand.members(view, expandables{
		"assignmentConfiguration": func(expansion) any { return assignmentView(state.Assignment) },
		"subProcessConfiguration": func(expansion) any { return object{"subProcessId": state.SubProcess} },
	})
}

// rowView holds what requests, activities and tasks have in common. Unset dates are left out.
func (s *Server) rowView(row bpmRow) object {
	r, period := row.request, row.period()
	view := object{
		"processInstanceId": r.Number, "processId": r.ProcessID, "processVersion": r.Version,
		"processDescription": s.state.BPM.VersionOf(r, r.Version).Model().Description, "slaStatus": period.SLA(s.now()),
	}
	setDates(view, map[string]time.Time{"startDate": period.Start, "endDate": period.End, "deadlineDate": period.Deadline})
	return view
}

func setDates(view object, dates map[string]time.Time) {
	for name, date := range dates {
		if !date.IsZero() {
			view[name] = bpmDate(date)
		}
	}
}

func (s *Server) rowExpandables(row bpmRow) expandables {
	return expandables{
		"formFields":            func(expansion) any { return s.formFieldsView(row.request) },
		"deadlineSpecification": func(expansion) any { return s.deadlineView(row.period()) },
	}
}

// formFieldsView leaves child rows out: no source says that a real server includes them.
func (s *Server) formFieldsView(r *workflow.Request) []object {
	values := s.state.GED.cardValues(r.CardID)
	fields := []object{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if _, row := splitCell(name); row == 0 {
			fields = append(fields, object{"field": name, "value": values[name]})
		}
	}
	return fields
}

func (s *Server) deadlineView(p workflow.Period) object {
	spent := int(workflow.WorkTime(p.Start, cmp.Or(p.End, s.now())).Seconds())
	if p.Deadline.IsZero() {
		return object{"spentTime": spent}
	}
	allowed := int(workflow.WorkTime(p.Start, p.Deadline).Seconds())
	return object{"spentTime": spent, "deadlineTime": allowed, "remainingTime": allowed - spent}
}

func (s *Server) cardView(r *workflow.Request) any {
	if card := s.state.GED.card(r.CardID); card != nil {
		return object{"id": card.ID, "version": card.Version, "description": card.Name}
	}
	return nil
}

func (s *Server) requestView(r *workflow.Request, expand expansion) object {
	view := s.rowView(bpmRow{request: r})
	maps.Copy(view, object{"active": r.Status == workflow.Open, "status": r.Status.String(), "periodId": "Default", "parentRequestId": nil})
	setDates(view, map[string]time.Time{"warningDate": r.Warning})
	if r.CardID != 0 {
		view["formId"], view["formRecordId"] = r.FormID, r.CardID
	}
	activities := func(list []*workflow.Activity, nested expansion) any {
		return viewAll(list, func(a *workflow.Activity) object { return s.activityView(bpmRow{request: r, activity: a}, nested) })
	}
	members := s.rowExpandables(bpmRow{request: r})
	members["requester"] = func(expansion) any { return s.bpmUserView(r.Requester) }
	members["formRecord"] = func(expansion) any { return s.cardView(r) }
	members["activities"] = func(nested expansion) any { return activities(r.Activities, nested) }
	if s.cfg.voyager {
		members["currentMovements"] = func(nested expansion) any { return activities(currentMovements(r), nested) }
	}
	return expand.members(view, members)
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

func (s *Server) activityView(row bpmRow, expand expansion) object {
	r, a := row.request, row.activity
	view := s.rowView(row)
	maps.Copy(view, object{
		"movementSequence": a.Movement, "threadSequence": a.Thread, "active": a.Active(), "requester": s.bpmUserView(r.Requester),
		"state": stateView(r.ProcessID, a.Version, s.state.BPM.StateOf(r, a), expand.under("state")),
	})
	members := s.rowExpandables(row)
	members["tasks"] = func(nested expansion) any {
		tasks := make([]object, len(a.Tasks))
		for i := range a.Tasks {
			tasks[i] = s.taskView(bpmRow{r, a, i + 1}, nested)
		}
		return tasks
	}
	return expand.members(view, members)
}

func (s *Server) taskView(row bpmRow, expand expansion) object {
	r, a, task := row.request, row.activity, row.task()
	version := s.state.BPM.VersionOf(r, a.Version)
	view := s.rowView(row)
	maps.Copy(view, object{
		"movementSequence": a.Movement, "threadSequence": a.Thread, "transferSequence": row.transfer,
		"status": task.Status.String(), "assignee": s.bpmUserView(task.Assignee), "requester": s.bpmUserView(r.Requester),
		"approachingExpiration": view["slaStatus"] == "WARNING",
		// A completed task shows the state that it was sent to, not the one where it ran.
		"state": stateView(r.ProcessID, a.Version, version.Model().State(cmp.Or(task.Target, a.State)), expand.under("state")),
	})
	setDates(view, map[string]time.Time{"assignStartDate": task.Start, "assignEndDate": task.End, "warningDate": a.Warning})
	members := s.rowExpandables(row)
	members["chosenAssignees"] = func(expansion) any { return viewAll(task.Chosen, s.bpmUserView) }
	members["processDiagram"] = func(expansion) any { return version.Diagram }
	members["form"] = func(expansion) any {
		if form := s.state.GED.form(r.FormID); form != nil {
			return object{"documentId": form.ID, "documentVersion": form.Version, "documentDescription": form.Name}
		}
		return nil
	}
	return expand.members(view, members)
}
