package fluigtest

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"
)

// formDefinition is what a form has beyond any document. Its title is the document's name.
type formDefinition struct {
	Dataset    string
	Descriptor string
	Versions   map[int]formVersion
}

// formVersion is the content of one version of a form.
type formVersion struct {
	Main   string
	Files  []formFile
	Events []formEvent
	Fields []formField // in the order of the main file
}

type formFile struct {
	Name    string
	Content []byte
}

type formEvent struct{ ID, Code string }

// formField is a named control. Table is empty outside a child table.
type formField struct{ Name, Table string }

// newFormVersion reads the fields from the main file. It reports false when that has no <form>.
func newFormVersion(main string, files []formFile, events []formEvent) (formVersion, bool) {
	version := formVersion{Main: main, Files: files, Events: events}
	page, err := html.Parse(bytes.NewReader(version.file(main)))
	if err != nil {
		return version, false
	}
	hasForm := false
	for node := range page.Descendants() {
		if node.Type != html.ElementNode {
			continue
		}
		switch node.Data {
		case "form":
			hasForm = true
		case "input", "select", "textarea":
			field := formField{Name: htmlAttribute(node, "name"), Table: childTableOf(node)}
			if field.Name != "" && !slices.Contains(version.Fields, field) {
				version.Fields = append(version.Fields, field)
			}
		}
	}
	return version, hasForm
}

func childTableOf(control *html.Node) string {
	for node := range control.Ancestors() {
		if table := htmlAttribute(node, "tablename"); table != "" {
			return table
		}
	}
	return ""
}

func htmlAttribute(node *html.Node, key string) string {
	for _, attribute := range node.Attr {
		if attribute.Key == key {
			return attribute.Val
		}
	}
	return ""
}

func (v formVersion) file(name string) []byte {
	for _, file := range v.Files {
		if file.Name == name {
			return file.Content
		}
	}
	return nil
}

func (v formVersion) field(name string) (formField, bool) {
	i := slices.IndexFunc(v.Fields, func(f formField) bool { return f.Name == name })
	if i < 0 {
		return formField{}, false
	}
	return v.Fields[i], true
}

// current returns the active version of a form.
func (d *gedDocument) current() formVersion { return d.Form.Versions[d.Version] }

func (g *gedStore) addForm(doc gedDocument, dataset, descriptor string, content formVersion, now time.Time) *gedDocument {
	doc.Type = docForm
	doc.Form = &formDefinition{Dataset: dataset, Descriptor: descriptor, Versions: map[int]formVersion{docVersionStep: content}}
	return g.add(doc, now)
}

// form returns nil unless the id is a form's.
func (g *gedStore) form(id int) *gedDocument { return g.ofType(id, docForm) }

func (g *gedStore) forms() []*gedDocument {
	return g.where(func(d *gedDocument) bool { return d.Type == docForm && g.document(d.ID) != nil })
}

// formByDataset returns nil when no form has that dataset name.
func (g *gedStore) formByDataset(name string) *gedDocument {
	for _, form := range g.forms() {
		if form.Form.Dataset == name {
			return form
		}
	}
	return nil
}

// card returns nil unless the id is a card's.
func (g *gedStore) card(id int) *gedDocument { return g.ofType(id, docCard) }

// createCard stores a card and returns its id. Like replaceCard, it silently drops names that the form lacks.
func (g *gedStore) createCard(formID int, values map[string]string, publisher string, now time.Time) int {
	card := g.add(gedDocument{Type: docCard, Parent: formID, Publisher: publisher}, now)
	g.fillCard(card, values)
	return card.ID
}

// cardValues returns a copy of a card's cells, or nil when there is no such card.
func (g *gedStore) cardValues(cardID int) map[string]string {
	if card := g.card(cardID); card != nil {
		return maps.Clone(card.Values)
	}
	return nil
}

// replaceCard makes a new version of a card that holds only the given cells.
func (g *gedStore) replaceCard(cardID int, values map[string]string, now time.Time) {
	if card := g.card(cardID); card != nil {
		card.Version += docVersionStep
		card.Modified = now
		g.fillCard(card, values)
	}
}

func (g *gedStore) fillCard(card *gedDocument, values map[string]string) {
	card.Values = map[string]string{}
	form := g.form(card.Parent)
	if form == nil {
		return
	}
	for cell, value := range values {
		name, row := splitCell(cell)
		if field, ok := form.current().field(name); ok && (field.Table != "") == (row > 0) {
			card.Values[cell] = value
		}
	}
	card.Name = card.Values[form.Form.Descriptor]
}

// splitCell splits field___N. The row is 0 for a top-level field.
func splitCell(cell string) (name string, row int) {
	if i := strings.LastIndex(cell, "___"); i > 0 {
		if row, err := strconv.Atoi(cell[i+3:]); err == nil && row > 0 {
			return cell[:i], row
		}
	}
	return cell, 0
}

func joinCell(name string, row int) string { return name + "___" + strconv.Itoa(row) }

// cardRows returns the numbers of the child rows in a card's cells, in order.
func cardRows(values map[string]string) []int {
	rows := map[int]bool{}
	for cell := range values {
		if _, row := splitCell(cell); row > 0 {
			rows[row] = true
		}
	}
	return slices.Sorted(maps.Keys(rows))
}
