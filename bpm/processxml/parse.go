package processxml

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// Limits on a definition. Real ones are five levels deep and under 1 MiB.
const (
	// MaxSize is the largest definition that [Parse] reads, in bytes.
	MaxSize = 32 << 20
	// MaxDepth is the deepest nesting of elements that [Parse] reads.
	MaxDepth = xmltree.MaxDepth
)

type element = xmltree.Element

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
	root, err := xmltree.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("the process XML is malformed: %w", err)
	}
	if bytes.Contains(data[:root.Start], []byte("<?xml")) {
		return Parse(data[root.Start:])
	}
	if err := checkRoot(root); err != nil {
		return nil, err
	}
	return newDefinition(bytes.Clone(data), root)
}

func checkRoot(root *element) error {
	switch {
	case root.Name == "XMI":
		return errors.New("this is a Studio diagram (.process), which no server imports: use workflow/.resources/NAME.ecm30.xml or a server export")
	case root.Name != "list":
		return fmt.Errorf("not a process definition: the root element is <%s>, not <list>", root.Name)
	case root.Value(rowProcess, "processDefinitionPK", "processId") == "":
		return errors.New("not a process definition: it has no ProcessDefinition with a processId")
	case root.Child(rowVersion) == nil:
		return errors.New("not a process definition: it has no ProcessDefinitionVersion")
	}
	return nil
}

func newDefinition(src []byte, root *element) (*Definition, error) {
	d := &Definition{src: src, root: root}
	r := &reader{def: d}
	process, version := root.Child(rowProcess), root.Child(rowVersion)
	// Studio puts the description in the version's own processId.
	d.ID = process.Value("processDefinitionPK", "processId")
	d.Description = process.Value("processDescription")
	d.Category = process.Value("categoryId")
	d.Manager = ParseAssignment(process.Value("managerEngineAllocationId"), process.Value("managerEngineAllocationConfiguration"))
	d.Version = r.int(version, "processDefinitionVersionPK", "version")
	d.Draft = flag(version, "editionMode")
	d.FormID = r.int(version, "formId")
	d.Diagram = version.Value("processDiagram")
	d.States, d.Links, d.Conditions, d.Events = r.states(), r.links(), r.conditions(), r.events()
	if r.err != nil {
		return nil, r.err
	}
	return d, nil
}

// allRows returns the two head elements and the items of every list.
func (d *Definition) allRows() []*element {
	var rows []*element
	for _, c := range d.root.Children {
		if c.Name == "list" {
			rows = append(rows, c.Children...)
		} else {
			rows = append(rows, c)
		}
	}
	return rows
}

func (d *Definition) rows(name string) []*element {
	return slices.DeleteFunc(d.allRows(), func(e *element) bool { return e.Name != name })
}

// currentEvents maps each event id to its row. Of several rows, the last of the highest version counts.
func (d *Definition) currentEvents() map[string]*element {
	version := func(row *element) int {
		n, _ := strconv.Atoi(row.Value("workflowProcessEventPK", "version"))
		return n
	}
	current := map[string]*element{}
	for _, row := range d.rows(rowEvent) {
		id := row.Value("workflowProcessEventPK", "eventId")
		if seen := current[id]; seen == nil || version(row) >= version(seen) {
			current[id] = row
		}
	}
	return current
}

// fields returns the children of a row, with those of its primary key in place of the key.
func fields(row *element) []*element {
	var all []*element
	for _, c := range row.Children {
		if isKey(c) {
			all = append(all, c.Children...)
		} else {
			all = append(all, c)
		}
	}
	return all
}

func isKey(e *element) bool { return strings.HasSuffix(e.Name, "PK") }
