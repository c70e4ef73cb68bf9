package diagram

import "sync"

// class groups the types of step that have the same fields in the XML.
type class int

const (
	classStart class = iota
	classTask
	classEvent
	classSubprocess
	classGateway
	classEnd
	classNote
)

// The BPMN types that are treated in their own way.
const (
	codeTimerStart = 12
	codeTimer      = 32
	codeCondition  = 35
	codeGoto       = 36
	codeLabel      = 42
	codeError      = 43
	codeErrorEnd   = 63
	codeCancelEnd  = 65
	codeTerminate  = 68
	codeUserTask   = 81
	codeService    = 82
	codeMail       = 84
	codeManual     = 85
	codeScript     = 87
	codeAdHoc      = 101
	codeExclusive  = 120
	codeInclusive  = 121
	codeFork       = 126
	codeJoin       = 127
)

// stepType is one BPMN type.
type stepType struct {
	code         int
	class        class
	key, variant string   // in YAML: the key that holds the step's name, and the value of "type"
	prefix       string   // of the id in a diagram; empty where no real file shows what Studio writes
	differs      settings // from the defaults of its class
	fields       func() table
}

var (
	noteType  = &stepType{class: classNote, key: "note", prefix: "annotationtask", fields: func() table { return nil }}
	stepTypes = withFields([]*stepType{
		{code: 10, class: classStart, key: "start", prefix: "startevent"},
		{code: codeTimerStart, class: classStart, key: "start", variant: "timer", prefix: "starttimer", differs: settings{
			"stateDescription": "Inicio Timer ", "allowanceAuthorityTime": "1", "frequenceAuthorityTime": "1",
			"allowanceManagerTime": absent, "noticeExpirationAuthorityTime": absent, "noticeExpirationRequisitionerTime": absent,
			"noticeExpirationManagerTime": absent, "digitalSignature": absent,
		}},
		{code: 14, class: classStart, key: "start", variant: "signal"},
		{code: 80, class: classTask, key: "task", prefix: "task"},
		{code: codeUserTask, class: classTask, key: "task", variant: "user", prefix: "usertask"},
		{code: codeManual, class: classTask, key: "task", variant: "manual"},
		{code: codeService, class: classTask, key: "service", prefix: "servicetask"},
		{code: codeMail, class: classTask, key: "mail", prefix: "mailtask"},
		{code: codeScript, class: classTask, key: "script", prefix: "scripttask"},
		{code: 30, class: classEvent, key: "event"},
		{code: 37, class: classEvent, key: "event", variant: "signal"},
		{code: 41, class: classEvent, key: "event", variant: "signalReceive"},
		{code: codeTimer, class: classEvent, key: "timer", prefix: "intermediatetimer", differs: settings{"automatic": "true"}},
		{code: codeCondition, class: classEvent, key: "condition", prefix: "intermediateconditional"},
		{code: codeGoto, class: classEvent, key: "goto", prefix: "intermediatelink"},
		{code: codeLabel, class: classEvent, key: "label", prefix: "intermediatelinkreceive"},
		{code: codeError, class: classEvent, key: "error", prefix: "intermediateerror"},
		{code: 100, class: classSubprocess, key: "subprocess", prefix: "subprocess"},
		{code: codeAdHoc, class: classSubprocess, key: "subprocess", variant: "adhoc", differs: settings{"stateType": "0", "selectColleague": "1"}},
		{code: codeExclusive, class: classGateway, key: "gateway", prefix: "exclusivegateway", differs: settings{"automatic": "true", "stateType": "1"}},
		{code: codeInclusive, class: classGateway, key: "gateway", variant: "inclusive", prefix: "inclusivegateway"},
		{code: codeFork, class: classGateway, key: "fork", prefix: "parallelgateway"},
		{code: 124, class: classGateway, key: "fork", variant: "event", prefix: "paralleleventgateway"},
		{code: codeJoin, class: classGateway, key: "join", prefix: "joingateway", differs: settings{"stateType": "4"}},
		{code: 60, class: classEnd, key: "end", prefix: "endevent"},
		{code: codeErrorEnd, class: classEnd, key: "end", variant: "error", prefix: "enderror", differs: settings{
			"instruction": "Esta atividade indica que o processo foi terminado com erro.",
		}},
		{code: 64, class: classEnd, key: "end", variant: "signal"},
		{code: codeCancelEnd, class: classEnd, key: "end", variant: "cancel", prefix: "endcancel"},
		{code: codeTerminate, class: classEnd, key: "end", variant: "terminate", prefix: "endterminate", differs: settings{
			"instruction":          "Esta atividade indica que o processo terminado e que não ocorrerá nenhum tipo de pós processamento.",
			"notifyAuthorityDelay": "false",
		}},
	})
)

func withFields(types []*stepType) []*stepType {
	for _, t := range types {
		t.fields = sync.OnceValue(func() table { return fieldsOf(t) }) // not at the start of every command
	}
	return types
}

func typeByCode(code int) *stepType {
	return first(stepTypes, func(t *stepType) bool { return t.code == code })
}

func typeByKey(key, variant string) *stepType {
	return first(stepTypes, func(t *stepType) bool { return t.key == key && t.variant == variant })
}

// studioElements names the element of each class in a diagram.
var studioElements = [...]string{
	"BpmnStartEvent", "BpmnTask", "BpmnIntermediateEvent", "BpmnSubProcess", "BpmnGateway", "BpmnEndEvent", "BpmnAnnotation",
}

func (t *stepType) round() bool {
	return t.class == classStart || t.class == classEvent || t.class == classEnd
}

func (t *stepType) timed() bool {
	return t.code == codeTimerStart || t.code == codeTimer || t.code == codeCondition
}

// decides reports a type that has conditions. In old processes a manual task can.
func (t *stepType) decides() bool { return t.class == classGateway || t.code == codeManual }

// lists returns the kinds of list that a step of this type can have.
func (t *stepType) lists() []*listKind {
	switch t.class {
	case classStart, classTask:
		return []*listKind{attachmentRules, appSettings}
	case classSubprocess:
		return []*listKind{fieldMaps}
	default:
		return nil
	}
}
