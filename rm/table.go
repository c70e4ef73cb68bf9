package rm

import (
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Table is rows as RM sends them: all text.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"` // those that some row has
	Rows    []Row    `json:"values"`
}

// Row maps columns to cells. A NULL is absent.
type Row map[string]string

// get matches a column in any case, as RM does.
func (r Row) get(column string) (string, bool) {
	if value, ok := r[column]; ok {
		return value, true
	}
	for name, value := range r {
		if strings.EqualFold(name, column) {
			return value, true
		}
	}
	return "", false
}

type node struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Text     string     `xml:",chardata"`
	Children []*node    `xml:",any"`
}

func startsLikeXML(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, "\uFEFF \t\r\n"), "<")
}

// parseXML reads exactly one document.
func parseXML(text string) (*node, error) {
	if !startsLikeXML(text) {
		return nil, errors.New("it does not start with an element")
	}
	decoder := xml.NewDecoder(strings.NewReader(text))
	// The text is decoded already, whatever its declaration says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var root node
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return &root, nil
		}
		_, comment := token.(xml.Comment)
		if space, ok := token.(xml.CharData); !comment && (!ok || strings.TrimSpace(string(space)) != "") {
			return nil, errors.New("something follows the root element")
		}
	}
}

func (n *node) child(name string) *node {
	if i := slices.IndexFunc(n.Children, func(c *node) bool { return c.XMLName.Local == name }); i >= 0 {
		return n.Children[i]
	}
	return nil
}

// find returns the descendants with that name, without looking inside them.
func (n *node) find(name string) (found []*node) {
	for _, c := range n.Children {
		if c.XMLName.Local == name {
			found = append(found, c)
		} else {
			found = append(found, c.find(name)...)
		}
	}
	return found
}

func (n *node) attr(name string) string {
	if i := slices.IndexFunc(n.Attrs, func(a xml.Attr) bool { return a.Name.Local == name }); i >= 0 {
		return n.Attrs[i].Value
	}
	return ""
}

// tables groups the rows of a .NET DataSet by their element's name.
func (n *node) tables() []Table {
	tables := []Table{}
	var add func(row *node)
	add = func(row *node) {
		name := decodeName(row.XMLName.Local)
		i := slices.IndexFunc(tables, func(t Table) bool { return t.Name == name })
		if i < 0 {
			i, tables = len(tables), append(tables, Table{Name: name})
		}
		tables[i].add(row)
		for _, nested := range row.Children {
			if len(nested.Children) > 0 {
				add(nested)
			}
		}
	}
	for _, row := range n.Children {
		if row.XMLName.Space != "http://www.w3.org/2001/XMLSchema" {
			add(row)
		}
	}
	return tables
}

// add puts a column that earlier rows lacked after its neighbour in this one.
func (t *Table) add(element *node) {
	row, next := make(Row, len(element.Children)), 0
	for _, cell := range element.Children {
		if len(cell.Children) > 0 {
			continue
		}
		name := decodeName(cell.XMLName.Local)
		if next == len(t.Columns) || t.Columns[next] != name {
			if known := slices.Index(t.Columns, name); known >= 0 {
				next = known
			} else {
				t.Columns = slices.Insert(t.Columns, next, name)
			}
		}
		row[t.Columns[next]] = cell.Text
		next++
	}
	t.Rows = append(t.Rows, row)
}

var escapedLetter = lazy.Regexp(`_x[0-9A-Fa-f]{4}_`)

// decodeName undoes .NET's escapes, as in DATA_x0020_NASCIMENTO.
func decodeName(name string) string {
	if !strings.Contains(name, "_x") {
		return name
	}
	return escapedLetter().ReplaceAllStringFunc(name, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}
