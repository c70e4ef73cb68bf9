package procxml

import (
	"fmt"
	"slices"
	"strings"
)

// Sketch is a process drawn in code, for sample data.
type Sketch struct {
	ProcessID, Description, Category string
	Manager                          Assignment
	Nodes                            []Node
	Links                            []Link
	Scripts                          []Script
}

// Node is a state with the position of its centre.
type Node struct {
	State
	X, Y int
}

// Assign returns a built-in mechanism with its one setting.
func Assign(mechanism, setting, value string) Assignment {
	return Assignment{mechanism, "<AssignmentController>" + element(setting, value) + "</AssignmentController>"}
}

// markup is an element with children, ready to be nested.
type markup string

// record writes an element from markup and from pairs of a name and a value.
func record(name string, content ...any) markup {
	var body strings.Builder
	for i := 0; i < len(content); i++ {
		if nested, ok := content[i].(markup); ok {
			body.WriteString(strings.ReplaceAll("\n"+string(nested), "\n", "\n  "))
			continue
		}
		// A line break in a value is written as NUL until the end, so that nesting does not indent it.
		value := strings.ReplaceAll(fmt.Sprint(content[i+1]), "\n", "\x00")
		body.WriteString("\n  " + element(fmt.Sprint(content[i]), value))
		i++
	}
	if body.Len() == 0 {
		return markup("<" + name + "/>")
	}
	return markup("<" + name + ">" + body.String() + "\n</" + name + ">")
}

func (s Sketch) key(name string, more ...any) markup {
	return record(name, append([]any{"companyId", 1, "processId", s.ProcessID, "version", 1}, more...)...)
}

// XML returns the definition, with its diagram if it has states.
func (s Sketch) XML() []byte {
	const states, conditions, links, services, rules = 2, 3, 4, 15, 19
	lists := map[int][]any{}
	for _, n := range s.Nodes {
		lists[states] = append(lists[states], s.stateRecord(n))
		if n.Kind == ServiceTask {
			lists[services] = append(lists[services], record("ProcessStateService",
				"companyId", 1, "processId", s.ProcessID, "version", 1, "sequence", n.Sequence, "attempts", n.Attempts, "frequency", 1, "frequencyType", 0))
		}
		for _, c := range n.Conditions {
			lists[conditions] = append(lists[conditions], s.conditionRecord(n, c))
			for i, rule := range c.Rules {
				lists[rules] = append(lists[rules], record("ConditionProcessAutomaticRules",
					"tenantId", 1, "processId", s.ProcessID, "version", 1, "sequence", n.Sequence, "expressionOrder", c.Order,
					"ruleOrder", i+1, "field", rule.Field, "value", rule.Value, "operator", rule.Operator, "valueType", 1))
			}
		}
	}
	for i, link := range s.Links {
		lists[links] = append(lists[links], record("ProcessLink", s.key("processLinkPK", "linkSequence", 101+i),
			"returnPermited", link.CanReturn, "initialStateSequence", link.From, "finalStateSequence", link.To, "defaultLink", link.IsDefault))
	}
	for _, script := range s.Scripts {
		lists[scriptsChild] = append(lists[scriptsChild], record("WorkflowProcessEvent",
			s.key("workflowProcessEventPK", "eventId", script.Event), "eventDescription", script.Code))
	}
	children := s.header()
	for len(children) < rootChildren {
		children = append(children, record("list", lists[len(children)]...))
	}
	return []byte(strings.ReplaceAll(string(record("list", children...)), "\x00", "\n"))
}

func (s Sketch) header() []any {
	version := []any{s.key("processDefinitionVersionPK"), "editionMode", true, "active", true, "bpmnVersion", 2}
	if len(s.Nodes) > 0 {
		version = append(version, "processDiagram", s.svg())
	}
	return []any{
		record("ProcessDefinition", record("processDefinitionPK", "companyId", 1, "processId", s.ProcessID),
			"processDescription", s.Description, "active", true, "publicProcess", false, "categoryId", s.Category, "volumeId", "Default",
			"managerEngineAllocationId", s.Manager.Mechanism, "managerEngineAllocationConfiguration", s.Manager.Configuration, "periodId", "Default"),
		record("ProcessDefinitionVersion", version...),
	}
}

func (s Sketch) stateRecord(n Node) markup {
	stateType := slices.Index([]string{"SIMPLE", "AUTOMATIC", "SUBPROCESS", "FORK", "JOIN", "", "END"}, n.Kind.StateType())
	fields := []any{
		s.key("processStatePK", "sequence", n.Sequence), "stateName", n.Name, "stateDescription", n.Name, "deadlineTime", n.Deadline,
		"engineAllocationId", n.Assignment.Mechanism, "engineAllocationConfiguration", n.Assignment.Configuration,
		"initialState", n.Kind.IsStart(), "positionX", n.X, "positionY", n.Y, "stateType", stateType, "bpmnType", int(n.Kind),
	}
	if n.Deferred {
		fields = append(fields, "executionType", 1)
	}
	if n.Parent != 0 {
		fields = append(fields, "parentSequence", n.Parent)
	}
	return record("ProcessState", fields...)
}

func (s Sketch) conditionRecord(gateway Node, c Condition) markup {
	expression, kind := c.Expression, 0
	if c.ByRules {
		expression, kind = "false", 1
	}
	return record("ConditionProcessState", s.key("conditionProcessStatePK", "expressionOrder", c.Order, "sequence", gateway.Sequence),
		"condition", expression, "destinationSequenceId", c.Target, "conditionType", kind)
}
