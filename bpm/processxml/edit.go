package processxml

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

const (
	// eventListIndex is where the server expects the scripts among the root's children.
	eventListIndex = 6
	// maxIDLength is the width of the columns that hold process and event ids.
	maxIDLength = 50
)

// splice replaces src[from:to].
type splice struct {
	from, to int
	text     string
}

// WithEvents sets the code of the given events, adding those that do not exist. Other events stay.
func (d *Definition) WithEvents(events ...Event) (*Definition, error) {
	current, seen := d.currentEvents(), map[string]bool{}
	var edits []splice
	var added strings.Builder
	for _, e := range events {
		if err := e.Validate(); err != nil {
			return nil, err
		}
		if seen[e.ID] {
			return nil, fmt.Errorf("event %s is given twice", e.ID)
		}
		seen[e.ID] = true
		if row := current[e.ID]; row == nil {
			added.WriteString(d.eventRow(e))
		} else if row.Value("eventDescription") != e.Code {
			edits = append(edits, d.setField(row, "eventDescription", e.Code))
		}
	}
	if added.Len() > 0 {
		list, err := d.eventList()
		if err != nil {
			return nil, err
		}
		edits = append(edits, d.appendTo(list, added.String()))
	}
	return d.apply(edits)
}

// eventList finds the list that holds the scripts, or the empty one that would.
func (d *Definition) eventList() (*element, error) {
	lists := d.root.Children
	if list, ok := find(lists, func(e *element) bool { return e.Name == "list" && e.Child(rowEvent) != nil }); ok {
		return list, nil
	}
	if len(lists) <= eventListIndex || lists[eventListIndex].Name != "list" || len(lists[eventListIndex].Children) > 0 {
		return nil, errors.New("the process XML has no list for scripts as the root's seventh child: export it again")
	}
	return lists[eventListIndex], nil
}

// eventRow writes only the fields that every release knows: Fluig 1.8 refuses an unknown one.
func (d *Definition) eventRow(e Event) string {
	company := cmp.Or(d.root.Value(rowProcess, "processDefinitionPK", "companyId"), "1")
	return fmt.Sprintf(`
    <WorkflowProcessEvent>
      <workflowProcessEventPK>
        <companyId>%s</companyId>
        <processId>%s</processId>
        <version>%d</version>
        <eventId>%s</eventId>
      </workflowProcessEventPK>
      <eventDescription>%s</eventDescription>
    </WorkflowProcessEvent>`, xmltree.Escape(company), xmltree.Escape(d.ID), d.Version, xmltree.Escape(e.ID), xmltree.Escape(e.Code))
}

// WithFormID binds the version to another form. Form ids differ between servers. Zero unbinds it.
func (d *Definition) WithFormID(id int) (*Definition, error) {
	version := d.root.Child(rowVersion)
	switch {
	case id < 0:
		return nil, fmt.Errorf("form id %d is negative", id)
	case id == d.FormID:
		return d, nil
	case id == 0:
		return d.apply([]splice{d.remove(version.Child("formId"))})
	}
	return d.apply([]splice{d.setField(version, "formId", strconv.Itoa(id))})
}

// WithDiagram embeds the SVG, as a server export does.
func (d *Definition) WithDiagram(svg string) (*Definition, error) {
	if svg == d.Diagram {
		return d, nil
	}
	if err := checkText("the diagram", svg); err != nil {
		return nil, err
	}
	return d.apply([]splice{d.setField(d.root.Child(rowVersion), "processDiagram", svg)})
}

// WithID renames the process in every row. Scripts and calls to subprocesses are left alone.
func (d *Definition) WithID(id string) (*Definition, error) {
	if err := checkID("process", id); err != nil {
		return nil, err
	}
	var edits []splice
	for _, row := range d.allRows() {
		for _, f := range fields(row) {
			if (f.Name == "processId" || f.Name == "processCode") && f.Text != id {
				edits = append(edits, d.setContent(f, xmltree.Escape(id)))
			}
		}
	}
	return d.apply(edits)
}

// WithoutDatabaseIDs removes the row ids of a server export that make a SOAP import fail
// with "detached entity".
func (d *Definition) WithoutDatabaseIDs() (*Definition, error) {
	var edits []splice
	for _, row := range append(d.rows(rowService), d.rows(rowRule)...) {
		if id := row.Child("id"); id != nil {
			edits = append(edits, d.remove(id))
		}
	}
	return d.apply(edits)
}

func (d *Definition) setField(row *element, name, text string) splice {
	if field := row.Child(name); field != nil {
		return d.setContent(field, xmltree.Escape(text))
	}
	return d.appendTo(row, "<"+name+">"+xmltree.Escape(text)+"</"+name+">")
}

func (d *Definition) setContent(e *element, markup string) splice {
	if e.SelfClosing() {
		tag := d.src[e.Start+len("<") : e.End]
		name := tag[:bytes.IndexAny(tag, " \t\r\n/")] // as written, with any prefix
		return splice{e.End - len("/>"), e.End, ">" + markup + "</" + string(name) + ">"}
	}
	return splice{e.InnerStart, e.InnerEnd, markup}
}

func (d *Definition) appendTo(parent *element, markup string) splice {
	if len(parent.Children) == 0 {
		return d.setContent(parent, markup+"\n  ")
	}
	end := parent.Children[len(parent.Children)-1].End
	return splice{end, end, markup}
}

// remove drops an element with the white space before it.
func (d *Definition) remove(e *element) splice {
	return splice{from: len(bytes.TrimRight(d.src[:e.Start], " \t\r\n")), to: e.End}
}

func (d *Definition) apply(edits []splice) (*Definition, error) {
	if len(edits) == 0 {
		return d, nil
	}
	slices.SortFunc(edits, func(a, b splice) int { return cmp.Compare(a.from, b.from) })
	out, at := make([]byte, 0, len(d.src)), 0
	for _, e := range edits {
		out = append(append(out, d.src[at:e.from]...), e.text...)
		at = e.to
	}
	return Parse(append(out, d.src[at:]...))
}

// Validate reports an id or code that a definition cannot hold.
func (e Event) Validate() error {
	if err := checkID("event", e.ID); err != nil {
		return err
	}
	return checkText("event "+e.ID, e.Code)
}

func checkID(kind, id string) error {
	switch {
	case strings.TrimSpace(id) == "":
		return fmt.Errorf("the %s id is empty", kind)
	case utf8.RuneCountInString(id) > maxIDLength:
		return fmt.Errorf("the %s id %.60q is longer than %d characters", kind, id, maxIDLength)
	}
	return checkText("the "+kind+" id", id)
}

func checkText(what, text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not valid UTF-8", what)
	}
	for i, r := range text {
		if xmltree.Forbidden(r) {
			line := 1 + strings.Count(unixLines(text[:i]), "\n")
			return fmt.Errorf(`%s has the character %U on line %d, which XML cannot carry: remove it, or write \u%04X in a string`, what, r, line, r)
		}
	}
	return nil
}
