package processxml

import (
	"fmt"
	"strconv"
	"strings"
)

// Kind is what a state does.
type Kind string

// The kinds of state.
const (
	KindStart      Kind = "start"
	KindTask       Kind = "task"    // waits for a person
	KindService    Kind = "service" // a service, mail, script or business rule task
	KindEvent      Kind = "event"   // an intermediate event: timer, signal, error, link
	KindGateway    Kind = "gateway" // chooses by conditions
	KindFork       Kind = "fork"
	KindJoin       Kind = "join"
	KindSubprocess Kind = "subprocess"
	KindEnd        Kind = "end"
)

// bpmnTypes lists each family's names in the order of their codes.
var bpmnTypes = []struct {
	first  int
	prefix string
	kind   Kind
	names  []string
}{
	{10, "START_EVENT_", KindStart, []string{"NORMAL", "MESSAGE", "TIMER", "CONDITIONAL", "SIGNAL", "PARALLEL_MULTIPLE", "MULTIPLE"}},
	{30, "INTERMEDIATE_EVENT_", KindEvent, []string{
		"NORMAL", "MESSAGE", "TIMER", "ESCALATION", "COMPENSATE", "CONDITIONAL", "LINK", "SIGNAL",
		"PARALLEL_MULTIPLE", "MULTIPLE", "MESSAGE_RECEIVE", "SIGNAL_RECEIVE", "LINK_RECEIVE", "ERROR",
	}},
	{60, "END_EVENT_", KindEnd, []string{"NORMAL", "MESSAGE", "ESCALATION", "ERROR", "SIGNAL", "CANCEL", "MULTIPLE", "COMPENSATE", "TERMINATE"}},
	{80, "TASK_", KindTask, []string{"NORMAL", "USER"}},
	{82, "TASK_", KindService, []string{"SERVICE", "RECEIVE", "MAIL"}},
	{85, "TASK_", KindTask, []string{"MANUAL"}},
	{86, "TASK_", KindService, []string{"BUSINESS_RULE", "SCRIPT"}},
	{100, "SUBPROCESS_", KindSubprocess, []string{"NORMAL", "ADHOC"}},
	{120, "GATEWAY_", KindGateway, []string{"EXCLUSIVE", "INCLUSIVE", "EVENT", "EXCLUSIVE_EVENT", "PARALLEL_EVENT", "COMPLEX"}},
	{126, "GATEWAY_", KindFork, []string{"PARALLEL"}},
	{127, "GATEWAY_", KindJoin, []string{"JOIN"}},
	{140, "LOOP_", KindTask, []string{"NONE", "DEFAULT", "MULTI_THREAD"}},
}

// classify names a state's type. Only processes drawn in Studio carry a BPMN type.
func classify(bpmnType, stateType int, initial bool) (Kind, string) {
	for _, family := range bpmnTypes {
		if i := bpmnType - family.first; i >= 0 && i < len(family.names) {
			return family.kind, family.prefix + family.names[i]
		}
	}
	if initial {
		return KindStart, ""
	}
	if kind, ok := map[int]Kind{1: KindGateway, 2: KindSubprocess, 3: KindFork, 4: KindJoin, 6: KindEnd}[stateType]; ok {
		return kind, ""
	}
	return KindTask, ""
}

// Operator is the comparison of a [Rule], as Fluig numbers it.
type Operator int

const (
	operatorEmpty    Operator = 0
	operatorNotEmpty Operator = 9
)

// String words the operator. The vendor does not publish the numbering, so where no real process
// has confirmed a meaning the number is shown too.
func (o Operator) String() string {
	names := [...]string{
		"is empty", "=", "!=", "> (operator 3)", "< (operator 4)", ">= (operator 5)", "<= (operator 6)",
		"contains", "does not contain (operator 8)", "is not empty",
	}
	if o < 0 || int(o) >= len(names) {
		return "(operator " + strconv.Itoa(int(o)) + ")"
	}
	return names[o]
}

// String words the rule, as in: status = "approved".
func (r Rule) String() string {
	if r.Operator == operatorEmpty || r.Operator == operatorNotEmpty {
		return r.Field + " " + r.Operator.String()
	}
	return fmt.Sprintf("%s %s %q", r.Field, r.Operator, r.Value)
}

// String returns the expression, or the rules in words.
func (c Condition) String() string {
	if len(c.Rules) == 0 {
		return c.Expression
	}
	rules := make([]string, len(c.Rules))
	for i, r := range c.Rules {
		rules[i] = r.String()
	}
	return strings.Join(rules, " and ")
}
