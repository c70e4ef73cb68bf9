package form

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Label is a field as the form's page presents it.
type Label struct {
	Field   string   `json:"field"`
	Text    string   `json:"label"`             // empty if the page gives it none
	Table   string   `json:"table,omitempty"`   // the child table that it is in
	Options []string `json:"options,omitempty"` // the values of a select or of radio buttons
}

// Labels returns the fields of the form's current page, in the page's order.
//
// Fluig API: those of [Service.FileNames] and [Service.File]
func (s *Service) Labels(ctx context.Context, id int) ([]Label, error) {
	page, err := s.mainPage(ctx, id)
	if err != nil {
		return nil, err
	}
	return parseLabels(page)
}

func parseLabels(page []byte) ([]Label, error) {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return nil, err
	}
	layout, _ := parseLayout(page)
	choices, byTarget := parseChoices(page), map[string]string{}
	for n := range root.Descendants() {
		if target, _ := attributeOf(n, "for"); target != "" && n.DataAtom == atom.Label {
			byTarget[target] = cmp.Or(byTarget[target], captionOf(n))
		}
	}
	labels, seen := []Label{}, map[string]bool{}
	for n := range root.Descendants() {
		name, _ := attributeOf(n, "name")
		if name == "" || seen[name] || !isControl(n) {
			continue
		}
		seen[name] = true
		label := Label{Field: name, Table: layout[name]}
		if kind, _ := attributeOf(n, "type"); strings.EqualFold(kind, "radio") { // its own label names only one option
			label.Text = byTarget[name]
		} else {
			id, _ := attributeOf(n, "id")
			label.Text = cmp.Or(byTarget[id], byTarget[name], nearestLabel(n))
		}
		if label.Text == "" && label.Table != "" {
			label.Text = columnHeading(n)
		}
		if c := choices[name]; c != nil {
			label.Options = c.values()
		}
		labels = append(labels, label)
	}
	return labels, nil
}

func isControl(n *html.Node) bool {
	return slices.Contains([]atom.Atom{atom.Input, atom.Select, atom.Textarea}, n.DataAtom)
}

// captionOf returns the text of a label without that of its control, and without a final colon or asterisk.
func captionOf(label *html.Node) string {
	var text strings.Builder
	for n := range label.Descendants() {
		if n.Type == html.TextNode && !slices.ContainsFunc(slices.Collect(n.Ancestors()), isControl) {
			text.WriteString(n.Data)
		}
	}
	if !utf8.ValidString(text.String()) { // the page is in another encoding
		return ""
	}
	return strings.Trim(plainSpaces(text.String()), ":* ")
}

// nearestLabel returns the only label of the smallest element that holds no other visible control.
func nearestLabel(control *html.Node) string {
	if isHidden(control) {
		return ""
	}
	for group := range control.Ancestors() {
		var labels []*html.Node
		for n := range group.Descendants() {
			if n != control && isControl(n) && !isHidden(n) {
				return ""
			}
			if n.DataAtom == atom.Label {
				labels = append(labels, n)
			}
		}
		switch {
		case group.DataAtom == atom.Label:
			return captionOf(group)
		case len(labels) == 1:
			return captionOf(labels[0])
		case len(labels) > 1, group.DataAtom == atom.Tr:
			return ""
		}
	}
	return ""
}

func isHidden(control *html.Node) bool {
	kind, _ := attributeOf(control, "type")
	return strings.EqualFold(kind, "hidden")
}

// columnHeading returns the heading above the cell that holds only this control.
func columnHeading(control *html.Node) string {
	ancestors := slices.Collect(control.Ancestors())
	at := slices.IndexFunc(ancestors, func(n *html.Node) bool { return n.DataAtom == atom.Td })
	if at < 0 || isHidden(control) || at+3 >= len(ancestors) {
		return ""
	}
	cell, row, table := ancestors[at], ancestors[at+1], ancestors[at+3] // the parser puts a tbody between them
	for n := range cell.Descendants() {
		if n != control && isControl(n) && !isHidden(n) {
			return ""
		}
	}
	for heading := range table.Descendants() {
		if heading.DataAtom == atom.Tr && heading != row && len(cellsOf(heading)) == len(cellsOf(row)) {
			return captionOf(cellsOf(heading)[slices.Index(cellsOf(row), cell)])
		}
	}
	return ""
}

func cellsOf(row *html.Node) []*html.Node {
	return slices.DeleteFunc(slices.Collect(row.ChildNodes()), func(n *html.Node) bool { return n.DataAtom != atom.Td && n.DataAtom != atom.Th })
}
