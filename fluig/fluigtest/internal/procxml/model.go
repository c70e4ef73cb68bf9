package procxml

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
)

// Model is one version of a process, as its XML describes it.
type Model struct {
	ProcessID   string
	Description string
	Category    string
	Active      bool
	Public      bool
	Manager     Assignment
	Deadline    int // seconds
	Warning     int // seconds
	FormID      int
	Diagram     string
	States      []*State // by sequence
	Links       []Link
	Scripts     []Script
	Properties  map[string]string // the custom ones

	// HasRowIDs tells that service or rule rows still carry the database ids of the server they came from.
	HasRowIDs bool

	source []byte
	root   *node
}

// State is a node of the diagram.
type State struct {
	Sequence        int
	Name            string
	Description     string
	Instruction     string
	Kind            Kind
	Deadline        int    // seconds
	DeadlineField   string // form field that holds the deadline instead
	Assignment      Assignment
	Agreement       float64 // of a joint task: the percentage of its people who must agree
	AttachmentRules []AttachmentRule
	Conditions      []Condition // by order
	Schedule        Schedule
	Mail            Mail

	Deferred, Immediate bool // a service task that is neither keeps the request when it fails
	Attempts            int
	RetryEvery          time.Duration
	Parent              int // for an error event, the task it is attached to

	SubProcess                         string
	FieldMaps                          []FieldMap
	CopiesFiles, CancelsChild, SendsOn bool // SendsOn moves the child past its start
}

// Assignment names a mechanism and holds its configuration, which is XML of its own.
type Assignment struct{ Mechanism, Configuration string }

// Link is an arrow between two states.
type Link struct {
	Sequence, From, To int
	CanReturn          bool
	IsDefault          bool
	IsAutomatic        bool // taken when the task's deadline passes
}

// Condition is one branch of a gateway. Rules decide when ByRules is set, else Expression does.
type Condition struct {
	Order, Target int
	Expression    string
	ByRules       bool
	Rules         []Rule
	Assignment    Assignment // of the next task, instead of its own
}

// Rule compares a form field with a value.
type Rule struct {
	Field, Value string
	Operator     int
}

// Script is the code of one event.
type Script struct{ Event, Code string }

func parse(source []byte) (*Model, error) {
	root, err := parseTree(source)
	if err != nil {
		return nil, err
	}
	if root.name != "list" {
		return nil, fmt.Errorf("the root element is %s, not list", root.name)
	}
	process, version := root.child("ProcessDefinition"), root.child("ProcessDefinitionVersion")
	if process == nil || version == nil {
		return nil, errors.New("ProcessDefinition or ProcessDefinitionVersion is missing")
	}
	m := &Model{
		ProcessID:   process.str("processDefinitionPK", "processId"),
		Description: process.str("processDescription"),
		Category:    process.str("categoryId"),
		Active:      process.str("active") != "false",
		Public:      process.flag("publicProcess"),
		Manager:     Assignment{process.str("managerEngineAllocationId"), process.str("managerEngineAllocationConfiguration")},
		Deadline:    process.num("deadlineTime"),
		Warning:     process.num("warningDeadlineTime"),
		FormID:      version.num("formId"),
		Diagram:     version.str("processDiagram"),
		source:      source,
		root:        root,
	}
	m.readStates()
	m.readSettings()
	m.readFlow()
	m.Properties = map[string]string{}
	for _, row := range root.rows("AdvancedProcessProperties") {
		m.Properties[row.str("advancedProcessPropertiesPK", "propertyId")] = row.str("propertieValue")
	}
	for _, row := range root.rows("WorkflowProcessEvent") {
		m.Scripts = append(m.Scripts, Script{row.str("workflowProcessEventPK", "eventId"), row.str("eventDescription")})
	}
	return m, nil
}

func (m *Model) readStates() {
	for _, row := range m.root.rows("ProcessState") {
		state := &State{
			Sequence:    row.num("processStatePK", "sequence"),
			Name:        row.str("stateName"),
			Description: cmp.Or(row.str("stateDescription"), row.str("stateName")),
			Instruction: row.str("instruction"),
			Kind:        kindOf(row),
			Deadline:    row.num("deadlineTime"),
			Assignment:  Assignment{row.str("engineAllocationId"), row.str("engineAllocationConfiguration")},
			SubProcess:  row.str("subProcessId"),
			Deferred:    row.num("executionType") == 1,
			Immediate:   row.num("executionType") == 2,
			Parent:      row.num("parentSequence"),

			DeadlineField: row.str("deadlineFieldName"), CopiesFiles: row.flag("transferAttachments"),
			CancelsChild: row.flag("cancelSubProcess"), SendsOn: row.flag("sendToNextTaskInSubProcess"),
		}
		if row.flag("joint") {
			percentage, _ := strconv.ParseFloat(row.str("agreementPercentage"), 64) // absent means everyone
			state.Agreement = cmp.Or(percentage, 100)
		}
		m.States = append(m.States, state)
	}
	slices.SortStableFunc(m.States, func(a, b *State) int { return cmp.Compare(a.Sequence, b.Sequence) })
}

func (m *Model) readFlow() {
	for _, row := range m.root.rows("ProcessLink") {
		m.Links = append(m.Links, Link{
			Sequence: row.num("processLinkPK", "linkSequence"), From: row.num("initialStateSequence"), To: row.num("finalStateSequence"),
			CanReturn: row.flag("returnPermited"), IsDefault: row.flag("defaultLink"), IsAutomatic: row.flag("automaticLink"),
		})
	}
	rules := map[[2]int][]Rule{}
	for _, row := range m.root.rows("ConditionProcessAutomaticRules") {
		m.HasRowIDs = m.HasRowIDs || row.num("id") != 0
		key := [2]int{row.num("sequence"), row.num("expressionOrder")}
		rules[key] = append(rules[key], Rule{Field: row.str("field"), Value: row.str("value"), Operator: row.num("operator")})
	}
	for _, row := range m.root.rows("ConditionProcessState") {
		key := [2]int{row.num("conditionProcessStatePK", "sequence"), row.num("conditionProcessStatePK", "expressionOrder")}
		if gateway := m.State(key[0]); gateway != nil {
			gateway.Conditions = append(gateway.Conditions, Condition{
				Order: key[1], Target: row.num("destinationSequenceId"),
				Expression: row.str("condition"), ByRules: row.num("conditionType") == 1, Rules: rules[key],
				Assignment: Assignment{row.str("engineAllocationId"), row.str("engineAllocationConfiguration")},
			})
			slices.SortStableFunc(gateway.Conditions, func(a, b Condition) int { return cmp.Compare(a.Order, b.Order) })
		}
	}
}

// State returns the state with this sequence, or nil.
func (m *Model) State(sequence int) *State {
	return m.Find(func(s *State) bool { return s.Sequence == sequence })
}

// Find returns the first state that matches, or nil.
func (m *Model) Find(match func(*State) bool) *State {
	if i := slices.IndexFunc(m.States, match); i >= 0 {
		return m.States[i]
	}
	return nil
}

// Start returns the state in which requests begin, or nil.
func (m *Model) Start() *State { return m.Find(func(s *State) bool { return s.Kind.IsStart() }) }

// ErrorEvent returns the error event attached to a task, or nil.
func (m *Model) ErrorEvent(task int) *State {
	return m.Find(func(s *State) bool { return s.Kind == ErrorEvent && s.Parent == task })
}

// Next lists the states that arrows lead to from a state.
func (m *Model) Next(from int) []int {
	var targets []int
	for _, link := range m.Links {
		if link.From == from {
			targets = append(targets, link.To)
		}
	}
	return targets
}

// Destinations is [Model.Next] followed by the states that a task may be sent back to.
func (m *Model) Destinations(from int) []int {
	targets := m.Next(from)
	for _, link := range m.Links {
		if link.To == from && link.CanReturn && !slices.Contains(targets, link.From) {
			targets = append(targets, link.From)
		}
	}
	return targets
}

// Exit returns where the first matching link out of a state leads, or 0.
func (m *Model) Exit(from int, match func(Link) bool) int {
	if i := slices.IndexFunc(m.Links, func(link Link) bool { return link.From == from && match(link) }); i >= 0 {
		return m.Links[i].To
	}
	return 0
}
