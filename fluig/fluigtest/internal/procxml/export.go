package procxml

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	rootChildren = 20
	scriptsChild = 6
)

// Stored is what a server keeps about a version apart from the XML that was imported.
type Stored struct {
	Company   int
	ProcessID string
	Number    int
	FormID    int
	Editing   bool
	Active    bool
	Diagram   string
	Scripts   []Script
	Voyager   bool // Fluig 2.0, whose export has more fields
}

// Export returns the imported XML with the stored values written into it. Every other byte is kept.
func (m *Model) Export(stored Stored) []byte {
	var edit editor
	m.rewriteKeys(&edit, stored)
	version := m.root.child("ProcessDefinitionVersion")
	formID := ""
	if stored.FormID != 0 {
		formID = strconv.Itoa(stored.FormID)
	}
	if version.num("formId") != stored.FormID {
		edit.set(version, "formId", formID)
	}
	edit.set(version, "editionMode", strconv.FormatBool(stored.Editing))
	edit.set(version, "active", strconv.FormatBool(stored.Active))
	edit.set(version, "processDiagram", stored.Diagram)
	m.rewriteScripts(&edit, stored)
	if stored.Voyager {
		m.addVoyagerFields(&edit)
	}
	return edit.apply(m.source, m.root)
}

func (m *Model) addVoyagerFields(edit *editor) {
	process := m.root.child("ProcessDefinition")
	edit.set(process, "processCategoryId", "0A1B2C3D-0000-4000-8000-000000000001")
	edit.set(process, "icon", cmp.Or(process.str("icon"), "flaticon-process"))
	for _, row := range m.root.rows("WorkflowProcessEvent") {
		edit.set(row, "managedScript", cmp.Or(row.str("managedScript"), "false"))
	}
}

// VoyagerField names a field of the XML that only Fluig 2.0 is known to take, if it has one.
func (m *Model) VoyagerField() (name string) {
	m.root.walk(func(_, child *node) {
		if child.name == "processCategoryId" || child.name == "icon" || child.name == "managedScript" {
			name = cmp.Or(name, child.name)
		}
	})
	return name
}

func (m *Model) rewriteKeys(edit *editor, stored Stored) {
	company, number := strconv.Itoa(stored.Company), strconv.Itoa(stored.Number)
	keys := map[string]string{
		"companyId": company, "tenantId": company, "processId": stored.ProcessID, "version": number, "processVersion": number,
	}
	rowID := stored.Number * 1000
	m.root.walk(func(parent, child *node) {
		if value, ok := keys[child.name]; ok {
			edit.setText(child, value)
		}
		if parent.name == "list" && (child.name == "ProcessStateService" || child.name == "ConditionProcessAutomaticRules") {
			rowID++
			edit.set(child, "id", strconv.Itoa(rowID))
		}
	})
}

// rewriteScripts also pads the root to its full length, as a server's export always is.
func (m *Model) rewriteScripts(edit *editor, stored Stored) {
	rows := m.root.rows("WorkflowProcessEvent")
	var fresh []string
	for _, script := range stored.Scripts {
		i := slices.IndexFunc(rows, func(row *node) bool { return row.str("workflowProcessEventPK", "eventId") == script.Event })
		switch {
		case i < 0:
			fresh = append(fresh, scriptRow(stored, script))
		case rows[i].child("eventDescription") != nil:
			edit.setText(rows[i].child("eventDescription"), script.Code)
		default:
			edit.set(rows[i], "eventDescription", script.Code)
		}
	}
	markup := strings.Join(fresh, "\n    ")
	if markup != "" && len(m.root.children) > scriptsChild {
		edit.add(m.root.children[scriptsChild], markup)
	}
	for i := len(m.root.children); i < rootChildren; i++ {
		if i == scriptsChild && markup != "" {
			edit.add(m.root, "<list>"+markup+"</list>")
		} else {
			edit.add(m.root, "<list/>")
		}
	}
}

func scriptRow(stored Stored, script Script) string {
	return fmt.Sprintf(`<WorkflowProcessEvent>
      <workflowProcessEventPK>
        <companyId>%d</companyId>
        %s
        <version>%d</version>
        %s
      </workflowProcessEventPK>
      %s
    </WorkflowProcessEvent>`, stored.Company, element("processId", stored.ProcessID), stored.Number,
		element("eventId", script.Event), element("eventDescription", script.Code))
}
