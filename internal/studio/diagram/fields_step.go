package diagram

import (
	"slices"
	"strconv"
	"strings"
)

// stateField is a field of ProcessState.
type stateField struct {
	field
	// defaults has Studio's value for a start, task, event, subprocess, gateway and end.
	// "-" is left out, "_" is empty, and T and F are true and false.
	defaults string
	editable []class // where a user can set it; elsewhere Studio always writes the default
}

var (
	people       = []class{classStart, classTask}
	tasks        = []class{classTask}
	subprocesses = []class{classSubprocess}
	everywhere   = []class{classStart, classTask, classEvent, classSubprocess, classGateway, classEnd}
)

// stateFields is in Studio's order.
var stateFields = []stateField{
	{text("stateDescription", "", "description", "Description, if not the step's name"), "_ _ _ _ _ _", everywhere},
	{text("instruction", "instrucoes", "instruction", "Text shown to the assignee"), "_ _ _ _ - _", people},
	{duration("deadlineTime", "prazoConclusao", "deadline", "Time allowed, in working hours"), "0 0 0 0 - 0", people},
	{text("deadlineFieldName", "deadlineFieldName", "deadlineField", "Form field that holds the deadline"), "- _ - - - -", tasks},
	{flag("joint", "atividadeConjunta", "joint", "Give the task to several people at once"), "F F F F F F", people},
	{number("agreementPercentage", "consenso", "agreement", "Percentage of them who must agree"), "0 0 0 0 - 0", people},
	{mechanism("engineAllocationId", "managerMechanism", "assign", "Who gets the task, or who may start"), "_ - _ _ - _", people},
	{controller("engineAllocationConfiguration", "managerAssignmentControllerString"), "_ - _ _ - _", people},
	{number("selectColleague", "selecionaColaboradores", "selectUser", "Fluig's code for how the sender chooses the user").usually("1"), "0 0 0 - - 0", people},
	{flag("initialState", "", "", ""), "T F F F F F", nil},
	{flag("notifyAuthorityDelay", "emAtrasoNotificarResponsavel", "notify.assignee.late", "Notify when the task is late"), "T T T F - T", people},
	{flag("notifyRequisitionerDelay", "emAtrasoNotificarRequisitante", "notify.requester.late", "Notify when the task is late"), "F F F F - F", people},
	{duration("allowanceAuthorityTime", "emAtrasoNotificarResponsavelTolerancia", "notify.assignee.after", "How late it must be"), "3600 3600 1 0 - 0", people},
	{duration("frequenceAuthorityTime", "emAtrasoNotificarResponsavelFrequencia", "notify.assignee.every", "How often to repeat"), "3600 3600 1 0 - 1", people},
	{duration("allowanceRequisitionerTime", "emAtrasoNotificarRequisitanteTolerancia", "notify.requester.after", "How late it must be"), "0 0 0 0 - 0", people},
	{duration("frequenceRequisitionerTime", "emAtrasoNotificarRequisitanteFrequencia", "notify.requester.every", "How often to repeat"), "0 0 0 0 - 0", people},
	{flag("transferAttachments", "transferAttachments", "transferAttachments", "Pass the attachments to the subprocess"), "F F F F F F", subprocesses},
	{text("subProcessId", "process", "process", "Id of the process to start"), "_ _ _ _ _ _", subprocesses},
	{number("formFolder", "", "", ""), "0 0 0 0 0 0", nil},
	{flag("notifyAuthorityFollowUp", "authNotify", "notify.assignee.arrival", "Notify when a request arrives here"), "F F T F - F", people},
	{flag("notifyRequisitionerFollowUp", "notificaRequisitante", "notify.requester.arrival", "Notify when a request arrives here"), "F F F F - F", []class{classStart, classTask, classEnd}},
	{flag("automatic", "", "", ""), "F F F F F F", nil},
	{number("forecastedEffortType", "esforcoCalculo", "effortType", "Fluig's code for how effort is measured"), "0 0 0 0 - 0", people},
	{duration("forecastedEffort", "esforcoPrevisto", "effort", "Expected effort"), "0 0 0 0 - 0", people},
	{flag("notifyManagerFollowUp", "notificaGestor", "notify.manager.arrival", "Notify when a request arrives here"), "F F F F - F", people},
	{flag("notifyManagerDelay", "emAtrasoNotificarGestor", "notify.manager.late", "Notify when the task is late"), "F F F T - F", people},
	{duration("allowanceManagerTime", "emAtrasoNotificarGestorTolerancia", "notify.manager.after", "How late it must be"), "0 0 - 0 - 0", people},
	{duration("frequenceManagerTime", "emAtrasoNotificarGestorFrequencia", "notify.manager.every", "How often to repeat"), "0 0 0 0 - 0", people},
	{flag("inhibitTransfer", "inibeOpcaoTransferir", "noTransfer", "Hide the option to transfer the task"), "F F F F F F", people},
	{text("periodId", "expediente", "calendar", "Working hours in which the deadline is counted"), "_ _ _ - - _", people},
	{number("stateType", "", "", ""), "0 0 0 2 3 6", nil},
	{number("bpmnType", "", "", ""), "0 0 0 0 0 0", nil},
	{number("signalId", "", "signal", "Id of the signal"), "0 0 0 0 0 0", []class{classStart, classEvent, classEnd}},
	{flag("counterSign", "", "", ""), "F F F F - F", nil},
	{duration("noticeExpirationAuthorityTime", "noticeExpirationAuthorityTime", "notify.assignee.before", "Warn this long before the deadline"), "0 0 - 0 - -", people},
	{duration("noticeExpirationRequisitionerTime", "noticeExpirationRequisitionerTime", "notify.requester.before", "Warn this long before the deadline"), "0 0 - 0 - -", people},
	{duration("noticeExpirationManagerTime", "noticeExpirationManagerTime", "notify.manager.before", "Warn this long before the deadline"), "0 0 - 0 - -", people},
	{flag("cancelSubProcess", "cancelSubProcess", "cancelTogether", "Cancel the subprocess with its parent"), "- - - F - -", subprocesses},
	{flag("digitalSignature", "confirmarSenha", "confirmPassword", "Ask for the user's password"), "F F F F F F", people},
	{number("executionType", "executionType", "run", "When a service runs: deferred if it has onError, else immediate", "manual", "deferred", "immediate"), "- 0 - - - -", tasks},
	{flag("sendToNextTaskInSubProcess", "sendToNextTaskInSubProcess", "moveOn", "Move the subprocess past its start"), "- - - F - -", subprocesses},
}

var (
	serviceFields = table{
		number("attempts", "executionAttempts", "attempts", "How many times to try").within(inService),
		text("sucessFullMessage", "executionSucessfulMessage", "successMessage", "Text for the history when it succeeds").within(inService),
		text("serviceName", "serviceName", "serviceName", "Registered service that it calls").or(absent).within(inService),
		number("frequency", "frequency", "retryEvery", "Time between attempts").or("1").within(inService),
		number("frequencyType", "frequencyType", "retryUnit", "Fluig's code for the unit of retryEvery; 0 is minutes").within(inService),
	}
	triggerFields = table{
		text("frequencia", "frequencia", "every", "Number of units between runs").usually("01").within(inTrigger),
		number("runType", "runType", "unit", "Unit of every", "minute", "hour", "day").usually("1").within(inTrigger),
		text("timeTrigger", "timeTrigger", "at", "Time of day, as H:M:S").usually("0:0:0").within(inTrigger),
	}
	conditionScript = text("value", "", "scriptFile", "File of the script, if not named after the process and the step").within(inTrigger)
	mailFields      = table{
		text("Type", "type", "toType", "Fluig's code for what to is").within(inMail),
		text("Receiver", "receiver", "to", "Who gets the message").within(inMail),
		text("Subject", "subject", "subject", "Its subject").within(inMail),
		text("Content", "content", "body", "Its text").within(inMail),
	}
	classDefaults = map[class]settings{
		classEvent: {"instruction": "Evento intermediário do processo"},
		classEnd:   {"instruction": "Atividade final do processo"},
	}
	startAttrs = map[string]string{
		"engineAllocationId": "", "engineAllocationConfiguration": "initializerConfiguration", "notifyAuthorityFollowUp": "notificaResponsavel",
	}
	shortDefaults = map[string]string{"-": absent, "_": "", "T": "true", "F": "false"}
)

func fieldsOf(t *stepType) table {
	fields := make(table, 0, len(stateFields)+len(serviceFields))
	for _, s := range stateFields {
		f := s.field
		f.studio = s.defaultFor(t)
		if attr, ok := startAttrs[f.xml]; ok && t.class == classStart {
			f.attr = attr
		}
		if !slices.Contains(s.editable, t.class) {
			f.attr, f.usual = "", ""
			if f.unit != unitMechanism {
				f.key = ""
			}
		}
		if f.xml == "notifyAuthorityFollowUp" && t.class == classTask {
			f.usual = "true"
		}
		fields = append(fields, f)
	}
	switch {
	case t.code == codeService:
		return append(fields, serviceFields...)
	case t.code == codeMail:
		return append(fields, mailFields...)
	case t.code == codeCondition:
		return append(append(fields, triggerFields...), conditionScript)
	case t.timed():
		return append(fields, triggerFields...)
	}
	return fields
}

func (s stateField) defaultFor(t *stepType) string {
	if s.xml == "bpmnType" {
		return strconv.Itoa(t.code)
	}
	for _, special := range []settings{t.differs, classDefaults[t.class]} {
		if value, ok := special[s.xml]; ok {
			return value
		}
	}
	rest := s.defaults
	var short string
	for range t.class + 1 {
		short, rest, _ = strings.Cut(rest, " ")
	}
	if value, ok := shortDefaults[short]; ok {
		return value
	}
	return short
}

// derived gives the defaults that follow from the step's name and number.
func (p *Process) derived(s *Step) settings {
	d := settings{}
	if s.typ.code != codeTimerStart {
		d["stateDescription"] = s.Name
	}
	if s.typ.code == codeCondition {
		d[conditionScript.xml] = p.scriptFile(s)
	}
	return d
}

func (p *Process) scriptFile(s *Step) string { return p.stem() + "." + s.studioID() + ".js" }
