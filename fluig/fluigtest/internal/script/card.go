package script

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

// Field is a named control of a form. Table is empty outside a child table.
type Field struct{ Name, Table string }

// Card is a record that scripts read and change. Its cells in child tables are named field___N.
type Card struct {
	ID, Version, FormID int
	Fields              []Field
	Values              map[string]string
	OnRead              func(name string) // may be nil
}

// SplitCell splits field___N. The row is 0 for a top-level field.
func SplitCell(cell string) (name string, row int) {
	if i := strings.LastIndex(cell, "___"); i > 0 {
		if row, err := strconv.Atoi(cell[i+3:]); err == nil && row > 0 {
			return cell[:i], row
		}
	}
	return cell, 0
}

// JoinCell returns the name of a field in a child row.
func JoinCell(name string, row int) string { return name + "___" + strconv.Itoa(row) }

func (c *Card) field(name string) (Field, bool) {
	i := slices.IndexFunc(c.Fields, func(f Field) bool { return f.Name == name })
	if i < 0 {
		i = slices.IndexFunc(c.Fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
	}
	if i < 0 {
		return Field{}, false
	}
	return c.Fields[i], true
}

// cell spells a name as the form does.
func (c *Card) cell(name string) string {
	plain, _ := SplitCell(name)
	if f, ok := c.field(plain); ok {
		return f.Name + name[len(plain):]
	}
	return name
}

// Get returns null for a cell that has no value.
func (c *Card) Get(name string) any {
	if c.OnRead != nil {
		c.OnRead(c.cell(name))
	}
	if value, ok := c.Values[name]; ok {
		return value
	} else if value, ok := c.Values[c.cell(name)]; ok {
		return value
	}
	return nil
}

func (c *Card) set(name, value string) { c.Values[c.cell(name)] = value }

func (c *Card) clone() *Card {
	copied := *c
	copied.Values = map[string]string{}
	maps.Copy(copied.Values, c.Values)
	return &copied
}

// FillBlanks gives an empty value to every field, and to every cell of the rows that exist, as a browser does.
func (c *Card) FillBlanks() {
	rows := map[string][]int{}
	for _, f := range c.Fields {
		if f.Table == "" {
			c.Values[f.Name] += ""
			continue
		}
		if _, known := rows[f.Table]; !known {
			rows[f.Table] = c.rows(f.Table)
		}
		for _, row := range rows[f.Table] {
			c.Values[JoinCell(f.Name, row)] += ""
		}
	}
}

// cells returns those of one child table.
func (c *Card) cells(table string) map[string]string {
	cells := map[string]string{}
	for cell, value := range c.Values {
		if name, row := SplitCell(cell); row > 0 {
			if f, _ := c.field(name); f.Table != "" && strings.EqualFold(f.Table, table) {
				cells[cell] = value
			}
		}
	}
	return cells
}

func (c *Card) rows(table string) []int {
	var rows []int
	for cell := range c.cells(table) {
		_, row := SplitCell(cell)
		rows = append(rows, row)
	}
	slices.Sort(rows)
	return slices.Compact(rows)
}

func (c *Card) addRow(table string, values map[string]string) {
	row := slices.Max(append(c.rows(table), 0)) + 1
	for _, f := range c.Fields {
		if strings.EqualFold(f.Table, table) {
			c.Values[JoinCell(f.Name, row)] = ""
		}
	}
	for name, value := range values {
		c.set(JoinCell(name, row), value)
	}
}

// removeRow renumbers the later rows.
func (c *Card) removeRow(table string, removed int) {
	cells := c.cells(table)
	maps.DeleteFunc(c.Values, func(cell, _ string) bool { _, inTable := cells[cell]; return inTable })
	for cell, value := range cells {
		if name, row := SplitCell(cell); row < removed {
			c.Values[cell] = value
		} else if row > removed {
			c.Values[JoinCell(name, row-1)] = value
		}
	}
}

// data is the Map of getCardData, with the control entries that scripts must step over.
func (c *Card) data(company int) java.Object {
	full := c.clone()
	maps.Copy(full.Values, map[string]string{
		"companyid": strconv.Itoa(company), "cardid": strconv.Itoa(c.FormID), "documentid": strconv.Itoa(c.ID),
		"version": strconv.Itoa(c.Version), "tableid": "principal",
	})
	return java.NewMap(full.Values)
}
