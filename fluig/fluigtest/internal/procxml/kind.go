package procxml

import "strings"

// Kind is the bpmnType of a state.
type Kind int

// The kinds that the engine treats in a way of their own.
const (
	StartEvent       Kind = 10
	Timer            Kind = 32
	Conditional      Kind = 35
	ErrorEvent       Kind = 43
	EndEvent         Kind = 60
	CancelEnd        Kind = 65
	TerminateEnd     Kind = 68
	Task             Kind = 80
	UserTask         Kind = 81
	ServiceTask      Kind = 82
	MailTask         Kind = 84
	ManualTask       Kind = 85
	RuleTask         Kind = 86
	ScriptTask       Kind = 87
	SubProcess       Kind = 100
	ExclusiveGateway Kind = 120
	InclusiveGateway Kind = 121
	Fork             Kind = 126
	Join             Kind = 127
)

// kindOf falls back on stateType, because only processes drawn in Studio carry bpmnType.
func kindOf(row *node) Kind {
	if kind := row.num("bpmnType"); kind != 0 {
		return Kind(kind)
	}
	if row.flag("initialState") {
		return StartEvent
	}
	if kind, ok := map[int]Kind{1: ExclusiveGateway, 2: SubProcess, 3: Fork, 4: Join, 6: EndEvent}[row.num("stateType")]; ok {
		return kind
	}
	return Task
}

// IsStart tells whether requests begin in states of this kind.
func (k Kind) IsStart() bool { return k >= StartEvent && k < 30 }

// IsEnd tells whether a thread ends in states of this kind.
func (k Kind) IsEnd() bool { return k >= EndEvent && k < Task }

// IsInteractive tells whether the `interactives` filter keeps states of this kind.
func (k Kind) IsInteractive() bool { return k == StartEvent || k == Task || k == UserTask }

// StateType is the stateType that REST shows for the kind.
func (k Kind) StateType() string {
	switch {
	case k.IsEnd():
		return "END"
	case k == Fork:
		return "FORK"
	case k == Join:
		return "JOIN"
	case k >= ExclusiveGateway && k < Fork:
		return "AUTOMATIC"
	case k >= SubProcess && k < ExclusiveGateway:
		return "SUBPROCESS"
	}
	return "SIMPLE"
}

// String is the name that REST shows for the kind.
func (k Kind) String() string {
	families := [...]struct {
		first         Kind
		prefix, names string
	}{
		{ExclusiveGateway, "GATEWAY_", "EXCLUSIVE INCLUSIVE EVENT EXCLUSIVE_EVENT PARALLEL_EVENT COMPLEX PARALLEL JOIN"},
		{SubProcess, "SUBPROCESS_", "NORMAL ADHOC"},
		{Task, "TASK_", "NORMAL USER SERVICE RECEIVE MAIL MANUAL BUSINESS_RULE SCRIPT"},
		{EndEvent, "END_EVENT_", "NORMAL MESSAGE ESCALATION ERROR SIGNAL CANCEL MULTIPLE COMPENSATE TERMINATE"},
		{30, "INTERMEDIATE_EVENT_", "NORMAL MESSAGE TIMER ESCALATION COMPENSATE CONDITIONAL LINK SIGNAL PARALLEL_MULTIPLE MULTIPLE MESSAGE_RECEIVE SIGNAL_RECEIVE LINK_RECEIVE ERROR"},
		{StartEvent, "START_EVENT_", "NORMAL MESSAGE TIMER CONDITIONAL SIGNAL PARALLEL_MULTIPLE MULTIPLE"},
	}
	for _, family := range families {
		if k < family.first {
			continue
		}
		if names := strings.Fields(family.names); int(k-family.first) < len(names) {
			return family.prefix + names[k-family.first]
		}
		break
	}
	return ""
}

// IsHuman tells whether a person completes states of this kind.
func (k Kind) IsHuman() bool { return k.IsStart() || k.IsInteractive() || k == ManualTask }

// RunsScript tells whether states of this kind run a script and go on.
func (k Kind) RunsScript() bool { return k == ServiceTask || k == RuleTask || k == ScriptTask }

// Passes tells whether a request goes straight through states of this kind, along every link.
func (k Kind) Passes() bool {
	const plainEvent, linkSend, linkReceive, parallelEvent = 30, 36, 42, 124
	return k == plainEvent || k == linkSend || k == linkReceive || k == parallelEvent || k == Fork || k == ErrorEvent
}
