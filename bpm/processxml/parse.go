package processxml

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode/utf8"
)

// Names of the rows that the model reads.
const (
	rowProcess   = "ProcessDefinition"
	rowVersion   = "ProcessDefinitionVersion"
	rowState     = "ProcessState"
	rowCondition = "ConditionProcessState"
	rowLink      = "ProcessLink"
	rowEvent     = "WorkflowProcessEvent"
	rowService   = "ProcessStateService"
	rowRule      = "ConditionProcessAutomaticRules"
)

// Parse reads a definition in UTF-8. Rows are found by element name, since the root has from 15 to
// 20 children depending on the Fluig release. Malformed XML gives an error that wraps an
// [encoding/xml.SyntaxError] with the line.
func Parse(data []byte) (*Definition, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the process XML is larger than %d MiB", MaxSize>>20)
	}
	if !utf8.Valid(data) {
		return nil, errors.New("the process XML is not UTF-8, and Fluig would store its accents as '?': save it as UTF-8")
	}
	data = bytes.TrimPrefix(data, []byte("\uFEFF"))
	root, err := parseTree(data)
	if err != nil {
		return nil, fmt.Errorf("the process XML is malformed: %w", err)
	}
	if bytes.Contains(data[:root.start], []byte("<?xml")) {
		return Parse(data[root.start:])
	}
	if err := checkRoot(root); err != nil {
		return nil, err
	}
	return newDefinition(bytes.Clone(data), root)
}

func checkRoot(root *element) error {
	switch {
	case root.name == "XMI":
		return errors.New("this is a Studio diagram (.process), which no server imports: use workflow/.resources/NAME.ecm30.xml or a server export")
	case root.name != "list":
		return fmt.Errorf("not a process definition: the root element is <%s>, not <list>", root.name)
	case root.value(rowProcess, "processDefinitionPK", "processId") == "":
		return errors.New("not a process definition: it has no ProcessDefinition with a processId")
	case root.child(rowVersion) == nil:
		return errors.New("not a process definition: it has no ProcessDefinitionVersion")
	}
	return nil
}

func newDefinition(src []byte, root *element) (*Definition, error) {
	d := &Definition{src: src, root: root}
	r := &reader{def: d}
	process, version := root.child(rowProcess), root.child(rowVersion)
	// Studio puts the description in the version's own processId.
	d.ID = process.value("processDefinitionPK", "processId")
	d.Description = process.value("processDescription")
	d.Category = process.value("categoryId")
	d.Manager = ParseAssignment(process.value("managerEngineAllocationId"), process.value("managerEngineAllocationConfiguration"))
	d.Version = r.int(version, "processDefinitionVersionPK", "version")
	d.Draft = flag(version, "editionMode")
	d.FormID = r.int(version, "formId")
	d.Diagram = version.value("processDiagram")
	d.States, d.Links, d.Conditions, d.Events = r.states(), r.links(), r.conditions(), r.events()
	if r.err != nil {
		return nil, r.err
	}
	return d, nil
}

// allRows returns the two head elements and the items of every list.
func (d *Definition) allRows() []*element {
	var rows []*element
	for _, c := range d.root.children {
		if c.name == "list" {
			rows = append(rows, c.children...)
		} else {
			rows = append(rows, c)
		}
	}
	return rows
}

func (d *Definition) rows(name string) []*element {
	return slices.DeleteFunc(d.allRows(), func(e *element) bool { return e.name != name })
}

// currentEvents maps each event id to its row. Of several rows, the last of the highest version counts.
func (d *Definition) currentEvents() map[string]*element {
	version := func(row *element) int {
		n, _ := strconv.Atoi(row.value("workflowProcessEventPK", "version"))
		return n
	}
	current := map[string]*element{}
	for _, row := range d.rows(rowEvent) {
		id := row.value("workflowProcessEventPK", "eventId")
		if seen := current[id]; seen == nil || version(row) >= version(seen) {
			current[id] = row
		}
	}
	return current
}
