package processxml

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// fieldAssignment stands for a mechanism and its configuration, which change together.
const fieldAssignment = "assignment"

// record is a row as a diff sees it: without what the server rewrites.
type record struct {
	key        string // what identifies the row in both definitions
	item       string
	summary    string
	area       Area
	layout     bool
	fields     map[string]string
	assignment Assignment
}

func (d *Definition) records() []*record {
	types := map[string]string{}
	for _, s := range d.States {
		types[strconv.Itoa(s.Sequence)] = s.BPMNType
	}
	var records []*record
	jumps := map[string]bool{}
	for _, row := range d.allRows() {
		if row.Name == rowEvent {
			continue
		}
		r := newRecord(row)
		// Studio invents the links between link events: one for each way in, numbered anew on every save.
		if from, to := r.fields["initialStateSequence"], r.fields["finalStateSequence"]; row.Name == rowLink &&
			types[from] == "INTERMEDIATE_EVENT_LINK" && types[to] == "INTERMEDIATE_EVENT_LINK_RECEIVE" {
			delete(r.fields, "linkSequence")
			r.key = strings.Join([]string{"jump", from, to, strconv.FormatBool(flag(row, "automaticLink"))}, " ")
			if jumps[r.key] {
				continue
			}
			jumps[r.key] = true
		}
		records = append(records, r)
	}
	return records
}

// dropMeaningless removes the fields that Studio and a server fill in differently, to no effect.
func (r *record) dropMeaningless(row string) {
	f := r.fields
	switch row {
	case rowCondition:
		if f["conditionType"] == "1" { // the rules decide
			delete(f, "condition")
		}
	case rowService:
		if f["frequency"] == "" || f["frequency"] == "0" { // Studio writes 1 for both
			f["frequency"] = "1"
		}
	case rowState:
		if agreement, whole := strings.CutSuffix(f["agreementPercentage"], ".0"); whole {
			f["agreementPercentage"] = agreement
		}
		code, _ := strconv.Atoi(f["bpmnType"])
		switch kind, name := classify(code, 0, false); {
		case name == "", kind == KindStart, kind == KindTask, kind == KindService:
		case kind == KindEnd:
			delete(f, "stateType") // 0 in older releases of Studio, and 6 elsewhere
			fallthrough
		default:
			delete(f, "selectColleague") // nobody is chosen here
		}
	}
}

func newRecord(row *element) *record {
	r := &record{fields: map[string]string{}}
	for _, f := range fields(row) {
		if !rewritten(row.Name, f.Name) {
			r.fields[f.Name] = content(f)
		}
	}
	r.dropMeaningless(row.Name)
	r.foldAssignment("engineAllocationId", "engineAllocationConfiguration")
	r.foldAssignment("managerEngineAllocationId", "managerEngineAllocationConfiguration")
	var key []string
	for _, name := range keyFields(row) {
		key = append(key, name+"="+r.fields[name])
	}
	r.key = strings.Join(append([]string{row.Name}, key...), " ")
	r.describe(row.Name)
	return r
}

// rewritten reports whether the server sets a field by itself, or Diff compares it elsewhere.
func rewritten(row, field string) bool {
	switch field {
	case "version", "processVersion", "companyId", "tenantId", "processId", "processCode",
		"id", "formMapId", "rowId", "jobName", "editionMode", "blockedVersion",
		"creationDate", "authorName", "openInstances", "favorito", "formIdV2", "processCategoryId",
		"processStates", "destinationStates", "triggerSequence":
		return true
	case "active", "formId", "processDiagram":
		return row == rowVersion
	}
	return false
}

// keyFields names the fields that identify a row.
func keyFields(row *element) []string {
	switch row.Name {
	case rowService:
		return []string{"sequence"}
	case rowRule:
		return []string{"sequence", "expressionOrder", "ruleOrder"}
	case "SubProcessFieldRelationship":
		return []string{"stateSequence", "processField", "subProcessField"}
	case "ProcessAppConfiguration":
		return []string{"stateSequence", "appKey", "appField"}
	case "ProcessAttachmentRules":
		return []string{"stateSequence", "name", "operator"}
	}
	var names []string
	if key, ok := find(row.Children, isKey); ok {
		for _, f := range key.Children {
			if !rewritten(row.Name, f.Name) {
				names = append(names, f.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

func (r *record) foldAssignment(mechanismField, configField string) {
	mechanism, config := r.fields[mechanismField], r.fields[configField]
	delete(r.fields, mechanismField)
	delete(r.fields, configField)
	if mechanism == "" {
		return
	}
	root, err := xmltree.Parse([]byte(config))
	if err == nil {
		config = markup(root)
	}
	r.assignment = readAssignment(mechanism, root)
	r.fields[fieldAssignment] = strings.TrimSpace(mechanism + " " + config)
}

func (r *record) describe(row string) {
	f := r.fields
	r.area, r.item = AreaOther, r.key
	switch row {
	case rowProcess, rowVersion:
		r.area, r.item = AreaProcess, "process"
	case rowState:
		r.area, r.item = AreaState, fmt.Sprintf("state %s (%s)", f["sequence"], f["stateName"])
		r.summary = r.assignment.String()
	case rowLink:
		r.area = AreaLink
		r.item = fmt.Sprintf("link %s (%s to %s)", f["linkSequence"], cmp.Or(f["initialStateSequence"], "?"), f["finalStateSequence"])
	case rowCondition:
		r.area, r.item = AreaCondition, fmt.Sprintf("gateway %s branch %s", f["sequence"], f["expressionOrder"])
		r.summary = "to " + f["destinationSequenceId"]
		if f["conditionType"] != "1" {
			r.summary += " if " + f["condition"]
		}
	case rowRule:
		r.area = AreaCondition
		r.item = fmt.Sprintf("gateway %s branch %s rule %s", f["sequence"], f["expressionOrder"], f["ruleOrder"])
		r.summary = fmt.Sprintf("%s (operator %s) %s", f["field"], f["operator"], f["value"])
	case "SwimLane", "ProcessComponGraf", "ProcessLinkAssoc", "ProcessLinkBend":
		r.layout, r.summary = true, f["stateName"]
	}
}

// content returns an element's text, or its children in a form that ignores their order and spacing.
func content(e *element) string {
	if len(e.Children) == 0 {
		return e.Text
	}
	parts := make([]string, len(e.Children))
	for i, c := range e.Children {
		parts[i] = markup(c)
	}
	slices.Sort(parts)
	return strings.Join(parts, "")
}

func markup(e *element) string {
	attrs := make([]string, len(e.Attrs))
	for i, a := range e.Attrs {
		attrs[i] = fmt.Sprintf(" %s=%q", a.Name.Local, a.Value)
	}
	slices.Sort(attrs)
	return "<" + e.Name + strings.Join(attrs, "") + ">" + content(e) + "</" + e.Name + ">"
}
