package processxml

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Difference is what publishing one definition over another would change.
type Difference struct {
	// Logic holds the changes to how the process runs.
	Logic []Change `json:"logic,omitempty"`
	// Layout holds the changes to positions, lanes, annotations and the picture.
	Layout []Change `json:"layout,omitempty"`
	// Form is set when the form ids differ, which means nothing between two servers.
	Form *Change `json:"form,omitempty"`
}

// Empty reports whether nothing differs, layout and form included.
func (d Difference) Empty() bool { return len(d.Logic) == 0 && len(d.Layout) == 0 && d.Form == nil }

// Area is the part of a definition that a [Change] is in.
type Area string

// The areas of a definition.
const (
	AreaProcess    Area = "process"
	AreaState      Area = "state"
	AreaAssignment Area = "assignment"
	AreaLink       Area = "link"
	AreaCondition  Area = "condition"
	AreaScript     Area = "script"
	AreaOther      Area = "other" // timers, retries, attachment rules, lanes and the rest
)

// Action is what a [Change] does.
type Action string

// The actions of a change.
const (
	Added   Action = "added"
	Removed Action = "removed"
	Changed Action = "changed"
)

// Change is one added or removed item, or one changed field.
type Change struct {
	Area   Area   `json:"area"`
	Action Action `json:"action"`
	// Item names it for a reader, as in "state 5 (Approve)". For a script it is the event id.
	Item string `json:"item"`
	// Field is the XML element that changed, if it is only one.
	Field string `json:"field,omitempty"`
	// Old and New are the values; for a script, its normalised code. The picture has neither.
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

// String words the change on one line. A script's code is left out.
func (c Change) String() string {
	switch {
	case c.Area == AreaScript:
		return fmt.Sprintf("script %s %s", c.Item, c.Action)
	case c.Action != Changed && c.Old+c.New != "":
		return fmt.Sprintf("%s %s: %q", c.Item, c.Action, c.Old+c.New)
	case c.Old+c.New == "":
		return fmt.Sprintf("%s %s", c.Item, c.Action)
	}
	return fmt.Sprintf("%s: %s %q -> %q", c.Item, c.Field, c.Old, c.New)
}

// Diff compares the server's definition with the one to publish. It ignores what a server rewrites:
// versions, the tenant, database ids, life-cycle flags, the order of rows and fields, absent against
// empty, the numbers of the links that Studio invents between link events, and text that is the same
// by [SameScript]. Pictures are compared only if both have one.
func Diff(server, local *Definition) Difference {
	var d Difference
	if server.ID != local.ID {
		d.Logic = append(d.Logic, Change{AreaProcess, Changed, "process", "processId", server.ID, local.ID})
	}
	if server.FormID != local.FormID {
		d.Form = &Change{AreaProcess, Changed, "process", "formId", strconv.Itoa(server.FormID), strconv.Itoa(local.FormID)}
	}
	d.compareRecords(server.records(), local.records())
	d.compareScripts(server, local)
	if server.Diagram != "" && local.Diagram != "" && !SameScript(server.Diagram, local.Diagram) {
		d.Layout = append(d.Layout, Change{Area: AreaProcess, Action: Changed, Item: "diagram", Field: "processDiagram"})
	}
	return d
}

func (d *Difference) add(layout bool, c Change) {
	if layout {
		d.Layout = append(d.Layout, c)
	} else {
		d.Logic = append(d.Logic, c)
	}
}

func (d *Difference) compareRecords(server, local []*record) {
	unmatched := map[string][]*record{}
	for _, r := range server {
		unmatched[r.key] = append(unmatched[r.key], r)
	}
	for _, r := range local {
		if twins := unmatched[r.key]; len(twins) > 0 {
			d.compareFields(twins[0], r)
			unmatched[r.key] = twins[1:]
		} else {
			d.add(r.layout, Change{Area: r.area, Action: Added, Item: r.item, New: r.summary})
		}
	}
	for _, r := range server {
		if twins := unmatched[r.key]; len(twins) > 0 && twins[0] == r {
			d.add(r.layout, Change{Area: r.area, Action: Removed, Item: r.item, Old: r.summary})
			unmatched[r.key] = twins[1:]
		}
	}
}

func (d *Difference) compareFields(server, local *record) {
	for _, name := range sortedKeys(server.fields, local.fields) {
		if sameField(name, server.fields, local.fields) {
			continue
		}
		c := Change{local.area, Changed, local.item, name, server.fields[name], local.fields[name]}
		if name == fieldAssignment {
			c.Area = AreaAssignment
			// The words can be equal while a setting that they leave out differs.
			if before, after := server.assignment.String(), local.assignment.String(); before != after {
				c.Old, c.New = before, after
			}
		}
		d.add(local.layout || name == "positionX" || name == "positionY" || name == "icon", c)
	}
}

func sameField(name string, server, local map[string]string) bool {
	before, onServer := server[name]
	after, inLocal := local[name]
	if onServer && inLocal {
		return SameScript(before, after)
	}
	value := strings.TrimSpace(cmp.Or(before, after))
	switch name {
	case "icon": // Fluig 2.0 supplies one
		return true
	case "value", "condition", "description", "propertyValue", "propertieValue": // free text
		return value == ""
	}
	// Older Studio releases omit the fields that a server then writes with their zero value.
	return value == "" || value == "0" || value == "0.0" || value == "false"
}

// compareScripts takes a blank script for an absent one.
func (d *Difference) compareScripts(server, local *Definition) {
	before, after := scripts(server), scripts(local)
	for _, id := range sortedKeys(before, after) {
		c := Change{Area: AreaScript, Action: Changed, Item: id, Old: before[id], New: after[id]}
		switch {
		case SameScript(c.Old, c.New):
			continue
		case c.Old == "":
			c.Action = Added
		case c.New == "":
			c.Action = Removed
		}
		d.Logic = append(d.Logic, c)
	}
}

func scripts(d *Definition) map[string]string {
	byID := make(map[string]string, len(d.Events))
	for _, e := range d.Events {
		byID[e.ID] = NormalizeScript(e.Code)
	}
	return byID
}

func sortedKeys(a, b map[string]string) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}
