// Package processxml reads, edits and compares Fluig process definitions: the XML that a server
// exports and that Fluig Studio saves as NAME.ecm30.xml. It works offline.
//
// An edit returns a new [Definition] and leaves every byte outside the edit as it was.
package processxml

import "slices"

// Definition is one version of a process. Its fields are a view of the XML:
// assigning to them changes neither [Definition.Bytes] nor a [Diff].
type Definition struct {
	ID          string     `json:"processId"`
	Description string     `json:"description"`
	Category    string     `json:"category,omitempty"`
	Version     int        `json:"version"`
	Draft       bool       `json:"draft"`
	FormID      int        `json:"formId,omitempty"` // 0 without a form
	Manager     Assignment `json:"manager,omitzero"`
	Diagram     string     `json:"-"` // SVG; Studio keeps it in a file of its own

	States     []State     `json:"states"`     // by sequence
	Links      []Link      `json:"links"`      // by sequence
	Conditions []Condition `json:"conditions"` // by gateway, then in order of evaluation
	Events     []Event     `json:"events"`     // by id

	src  []byte
	root *element
}

// State is a node of the diagram: an event, a task, a gateway or a subprocess.
type State struct {
	Sequence    int    `json:"sequence"`
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Instruction string `json:"instruction,omitempty"`
	Kind        Kind   `json:"kind"`
	// BPMNType is the name that the REST API uses, such as TASK_SERVICE.
	// It is empty in a process that was not drawn in Studio.
	BPMNType   string     `json:"bpmnType,omitempty"`
	Assignment Assignment `json:"assignment,omitzero"`
	Deadline   Deadline   `json:"deadline,omitzero"`
	// Agreement is the percentage of assignees who must agree on a joint task, else 0.
	Agreement  float64 `json:"agreement,omitempty"`
	Subprocess string  `json:"subprocess,omitempty"`
	Deferred   bool    `json:"deferred,omitempty"`   // a service task that runs after the move returns
	Attempts   int     `json:"attempts,omitempty"`   // tries of a service task
	AttachedTo int     `json:"attachedTo,omitempty"` // the task whose failure an error event catches
	X          int     `json:"x"`
	Y          int     `json:"y"`
}

// Deadline is the time allowed for a task.
type Deadline struct {
	Seconds  int    `json:"seconds,omitempty"`
	Field    string `json:"field,omitempty"`    // form field that holds the deadline instead
	Calendar string `json:"calendar,omitempty"` // working hours in which Seconds are counted
}

// Link is an arrow between two states.
type Link struct {
	Sequence    int    `json:"sequence"`
	From        int    `json:"from"` // 0 in the few real files that omit it
	To          int    `json:"to"`
	Name        string `json:"name,omitempty"`
	Label       string `json:"label,omitempty"`
	CanReturn   bool   `json:"canReturn,omitempty"` // a request may also move from To back to From
	ReturnLabel string `json:"returnLabel,omitempty"`
	Automatic   bool   `json:"automatic,omitempty"`
	Default     bool   `json:"default,omitempty"`
}

// Condition is one branch of a gateway. It holds either an Expression or Rules.
type Condition struct {
	Gateway    int        `json:"gateway"`
	Order      int        `json:"order"`
	To         int        `json:"to"`
	Expression string     `json:"expression,omitempty"` // JavaScript
	Rules      []Rule     `json:"rules,omitempty"`
	Assignment Assignment `json:"assignment,omitzero"`
}

// Rule tests one form field.
type Rule struct {
	Order     int      `json:"order"`
	Field     string   `json:"field"`
	Operator  Operator `json:"operator"`
	Value     string   `json:"value"`
	ValueType int      `json:"valueType"`
}

// Event is a script of the process, such as beforeTaskSave or servicetask12. Its code may be empty.
type Event struct {
	ID   string `json:"eventId"`
	Code string `json:"code"`
}

// Bytes returns the XML as a server imports it: what was parsed, without any byte order mark or
// XML declaration. The caller must not modify it.
func (d *Definition) Bytes() []byte { return d.src }

// State returns the state with that sequence.
func (d *Definition) State(sequence int) (State, bool) {
	return find(d.States, func(s State) bool { return s.Sequence == sequence })
}

// Event returns the script with that id.
func (d *Definition) Event(id string) (Event, bool) {
	return find(d.Events, func(e Event) bool { return e.ID == id })
}

func find[T any](items []T, match func(T) bool) (item T, found bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return item, false
}
