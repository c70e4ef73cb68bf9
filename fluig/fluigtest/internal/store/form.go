package store

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"golang.org/x/net/html"
)

// CardTable has a row for each card, or for each row of the named child table.
func (g *GED) CardTable(form *Document, table string, wanted func(id any) bool) tabular.Result {
	var fields []string
	for _, field := range form.Current().Fields {
		if strings.EqualFold(field.Table, table) {
			fields = append(fields, field.Name)
		}
	}
	controls := strings.Fields("metadata#card_index_id metadata#card_index_version metadata#parent_id cardid version tableid id wdk_sequence_id")
	result := tabular.Result{Columns: slices.Concat([]string{"metadata#id", "metadata#version", "metadata#active", "companyid", "documentid"}, fields, controls)}
	if table == "" {
		result.Columns = result.Columns[:len(result.Columns)-1] // only child rows have an order
	}
	for _, card := range g.Where(func(d *Document) bool { return d.Parent == form.ID && !d.Recycled && wanted(d.ID) }) {
		rows := []int{0}
		if table != "" {
			rows = CardRows(card.Values)
		}
		for _, row := range rows {
			if cells, filled := tableCells(card, fields, row); filled || row == 0 {
				cells = slices.Concat([]any{card.ID, card.Version, true, CompanyID, card.ID}, cells,
					[]any{form.ID, form.Version, form.ID, form.ID, card.Version, cmp.Or(table, "principal"), card.ID*1000 + row, row})
				result.Rows = append(result.Rows, cells[:len(result.Columns)])
			}
		}
	}
	return result
}

// tableCells reports false when the row belongs only to other tables.
func tableCells(card *Document, fields []string, row int) (cells []any, filled bool) {
	for _, name := range fields {
		if row > 0 {
			name = script.JoinCell(name, row)
		}
		if value, ok := card.Values[name]; ok {
			cells, filled = append(cells, value), true
		} else {
			cells = append(cells, nil)
		}
	}
	return cells, filled
}

// formDefinition is what a form has beyond any document. Its title is the document's name.
type formDefinition struct {
	Dataset    string
	Descriptor string
	Versions   map[int]FormVersion
}

// FormVersion is the content of one version of a form.
type FormVersion struct {
	Main   string
	Files  []FormFile
	Events []FormEvent
	Fields []script.Field // in the order of the main file
	// AnyField marks a form that stands for one whose page is not known. It keeps every field.
	AnyField bool `json:",omitempty"`
}

// FormFile is a page, an image or a browser script of a form.
type FormFile struct {
	Name    string
	Content []byte
}

// FormEvent is a server script of a form.
type FormEvent struct{ ID, Code string }

// NewFormVersion reads the fields from the main file. It reports false when that has no <form>.
func NewFormVersion(main string, files []FormFile, events []FormEvent) (FormVersion, bool) {
	version := FormVersion{Main: main, Files: files, Events: events}
	page, err := html.Parse(bytes.NewReader(version.File(main)))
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
			field := script.Field{Name: htmlAttribute(node, "name"), Table: childTableOf(node)}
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

// File returns the content of a file, or nil.
func (v FormVersion) File(name string) []byte {
	for _, file := range v.Files {
		if file.Name == name {
			return file.Content
		}
	}
	return nil
}

// Current returns the active version of a form.
func (d *Document) Current() FormVersion { return d.Form.Versions[d.Version] }

// AddForm stores the first version of a form.
func (g *GED) AddForm(doc Document, dataset, descriptor string, content FormVersion, now time.Time) *Document {
	doc.Type = docForm
	doc.Form = &formDefinition{Dataset: dataset, Descriptor: descriptor, Versions: map[int]FormVersion{DocVersionStep: content}}
	return g.Add(doc, now)
}

// Form returns nil unless the id is a form's.
func (g *GED) Form(id int) *Document { return g.OfType(id, docForm) }

// Forms lists the forms that are not in the recycle bin.
func (g *GED) Forms() []*Document {
	return g.Where(func(d *Document) bool { return d.Type == docForm && g.Document(d.ID) != nil })
}

// FormByDataset returns nil when no form has that dataset name.
func (g *GED) FormByDataset(name string) *Document {
	for _, form := range g.Forms() {
		if form.Form.Dataset == name {
			return form
		}
	}
	return nil
}

// Card returns nil unless the id is a card's.
func (g *GED) Card(id int) *Document { return g.OfType(id, DocCard) }

// CreateCard stores a card and returns its id. Like replaceCard, it silently drops names that the form lacks.
func (g *GED) CreateCard(formID int, values map[string]string, publisher string, now time.Time) int {
	card := g.Add(Document{Type: DocCard, Parent: formID, Publisher: publisher}, now)
	g.FillCard(card, values)
	return card.ID
}

// CardValues returns a copy of a card's cells, or nil when there is no such card.
func (g *GED) CardValues(cardID int) map[string]string {
	if card := g.Card(cardID); card != nil {
		return maps.Clone(card.Values)
	}
	return nil
}

// ReplaceCard makes a new version of a card that holds only the given cells.
func (g *GED) ReplaceCard(cardID int, values map[string]string, now time.Time) {
	if card := g.Card(cardID); card != nil {
		g.Changing(card).Version += DocVersionStep
		card.Modified = now
		g.FillCard(card, values)
	}
}

// FillCard replaces the cells of a card without making a new version.
func (g *GED) FillCard(card *Document, values map[string]string) {
	g.Changing(card).Values = make(map[string]string, len(values))
	form := g.Form(card.Parent)
	if form == nil {
		return
	}
	version := form.Current()
	inTable := make(map[string]bool, len(version.Fields))
	for _, field := range slices.Backward(version.Fields) {
		inTable[field.Name] = field.Table != ""
	}
	for cell, value := range values {
		name, row := script.SplitCell(cell)
		if isChild, known := inTable[name]; known && isChild == (row > 0) || version.AnyField {
			card.Values[cell] = value
		}
	}
	card.Name = card.Values[form.Form.Descriptor]
}

// CardRows returns the numbers of the child rows in a card's cells, in order.
func CardRows(values map[string]string) []int {
	rows := map[int]bool{}
	for cell := range values {
		if _, row := script.SplitCell(cell); row > 0 {
			rows[row] = true
		}
	}
	return slices.Sorted(maps.Keys(rows))
}
