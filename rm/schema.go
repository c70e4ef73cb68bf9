package rm

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// Schema describes the tables of a DataServer.
type Schema struct {
	XSD      string   `json:"-"`      // as RM sent it
	Root     string   `json:"root"`   // the root element of a record
	Fields   []Field  `json:"fields"` // the main table's come first
	Warnings []string `json:"warnings,omitempty"`
}

// Field is a column of a DataServer's table.
type Field struct {
	Table     string `json:"table"`
	Name      string `json:"name"`
	Caption   string `json:"caption,omitempty"`
	Type      string `json:"type"`               // of XML Schema, such as string, int, decimal or dateTime
	Key       int    `json:"key,omitempty"`      // place in the table's primary key, from 1
	Required  bool   `json:"required,omitempty"` // RM's rules may require others too
	MaxLength int    `json:"maxLength,omitempty"`
	Default   string `json:"default,omitempty"`
}

func (f Field) fractional() bool {
	return f.Type == "decimal" || f.Type == "double" || f.Type == "float"
}

// Schema returns a DataServer's tables, fields and keys. Through Fluig it
// needs a scratch dataset, which a read-only client refuses.
//
// RM API: GetSchema
func (s *Service) Schema(ctx context.Context, d DataServer) (Schema, error) {
	d, err := s.resolve(d, false)
	if err != nil {
		return Schema{}, err
	}
	if !s.direct() {
		change := fluig.Change{Action: "read", Kind: fluig.KindRMSchema, ID: d.Name, Details: map[string]any{"context": d.Context},
			Warnings: []string{"this saves and removes a scratch dataset in Fluig"}}
		if err := s.client.Propose(ctx, change); err != nil {
			return Schema{}, err
		}
	}
	l := &link{Service: s}
	schema, err := l.schema(ctx, d)
	schema.Warnings = l.warnings
	return schema, l.mention(err)
}

func (l *link) schema(ctx context.Context, d DataServer) (Schema, error) {
	text, root, err := l.read(ctx, d.call("GetSchema", "", ""))
	if err != nil {
		return Schema{}, err
	}
	for _, dataSet := range root.find("element") {
		if dataSet.attr("IsDataSet") != "true" {
			continue
		}
		schema := Schema{XSD: text, Root: dataSet.attr("name")}
		for _, table := range dataSet.find("element") {
			schema.addTable(table, dataSet.find("unique"))
		}
		if len(schema.Fields) > 0 {
			return schema, nil
		}
	}
	return Schema{}, fluig.Errorf(fluig.ErrBadAnswer, "the schema of %s describes no table", d.Name)
}

func (s *Schema) addTable(table *node, uniques []*node) {
	name := table.attr("name")
	key := primaryKey(name, uniques)
	var nested []*node
	for _, element := range table.find("element") {
		if element.child("complexType") != nil {
			nested = append(nested, element)
			continue
		}
		f := Field{
			Table: decodeName(name), Name: decodeName(element.attr("name")), Caption: element.attr("Caption"), Default: element.attr("default"),
			Type: element.attr("type"), Key: slices.Index(key, element.attr("name")) + 1, Required: element.attr("minOccurs") != "0",
		}
		for _, restriction := range element.find("restriction") {
			f.Type = restriction.attr("base")
			if limit := restriction.child("maxLength"); limit != nil {
				f.MaxLength, _ = strconv.Atoi(limit.attr("value"))
			}
		}
		f.Type = cmp.Or(lastName(f.Type), "string")
		s.Fields = append(s.Fields, f)
	}
	for _, child := range nested {
		s.addTable(child, uniques)
	}
}

func primaryKey(table string, uniques []*node) (key []string) {
	for _, unique := range uniques {
		selector := unique.child("selector")
		if unique.attr("PrimaryKey") == "true" && selector != nil && lastName(selector.attr("xpath")) == table {
			for _, field := range unique.find("field") {
				key = append(key, lastName(field.attr("xpath")))
			}
		}
	}
	return key
}

// lastName drops a path and a prefix, as in .//mstns:FCFO.
func lastName(path string) string { return path[strings.LastIndexAny(path, "/:")+1:] }

// key returns the main table's key fields, in order.
func (s Schema) key() []Field {
	key := slices.DeleteFunc(slices.Clone(s.Fields), func(f Field) bool { return f.Table != s.Fields[0].Table || f.Key == 0 })
	slices.SortFunc(key, func(a, b Field) int { return a.Key - b.Key })
	return key
}

// field returns the zero Field for one that the schema lacks.
func (s Schema) field(table, name string) Field {
	for _, f := range s.Fields {
		if strings.EqualFold(f.Table, table) && strings.EqualFold(f.Name, name) {
			return f
		}
	}
	return Field{}
}
