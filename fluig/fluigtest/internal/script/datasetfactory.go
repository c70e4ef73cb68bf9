package script

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// RunDataset returns nil for a dataset that is missing or inactive, and for a query that it cannot take.
func (e *Env) RunDataset(id string, q tabular.Query) (*tabular.Result, error) {
	d, exists := e.Host.Dataset(id)
	if result, answered, err := ask(e.Hooks.Dataset, DatasetCall{id, q, exists}); answered {
		return result, err
	}
	switch {
	case !exists:
		return nil, nil
	case d.Native != nil:
		return d.Native.Query(q), nil
	}
	return e.RunSource(Source{id, d.Source}, q)
}

// RunSource runs the createDataset of a script. The result is nil if that returns no dataset. The error is an [*Error].
func (e *Env) RunSource(source Source, q tabular.Query) (result *tabular.Result, err error) {
	r := e.NewRuntime(Scope{User: q.User}, source)
	constraints := make([]*constraint, len(q.Constraints))
	for i, k := range q.Constraints {
		constraints[i] = &constraint{k.Field, k.Initial, k.Final, cmp.Or(k.Type, tabular.ConstraintMust), k.Like}
	}
	err = r.run(Position{Event: "createDataset"}, func() {
		var returned goja.Value
		switch {
		case r.defines("createDataset"):
			returned = r.call("createDataset", arrayOrNull(q.Fields), arrayOrNull(constraints), arrayOrNull(q.Order))
		case r.defines("onSync"): // its first synchronisation
			r.at.Event = "onSync"
			returned = r.call("onSync", r.vm.ToValue(0))
		default:
			panic(&Error{Kind: Crash, Message: "the script defines no function createDataset", Position: r.at})
		}
		if d, ok := java.Unwrap(returned).(*dataset); ok {
			result = new(d.result())
		}
	})
	return result, err
}

func arrayOrNull[T any](items []T) any {
	if len(items) == 0 {
		return nil
	}
	return items
}

// Column is what defineStructure declares.
type Column struct{ Name, Type string }

// Structure runs the defineStructure of a script. It returns nil when there is none.
func (e *Env) Structure(source Source, user string) (columns []Column, err error) {
	r := e.NewRuntime(Scope{User: user}, source)
	err = r.run(Position{Event: "defineStructure"}, func() {
		if !r.defines("defineStructure") {
			return
		}
		columns = []Column{}
		addColumn := func(name string, kind ...string) { columns = append(columns, Column{name, append(kind, "STRING")[0]}) }
		for name, f := range (java.Members{"addColumn": addColumn, "setKey": java.Ignore, "addIndex": java.Ignore}) {
			_ = r.vm.Set(name, r.vm.Wrap(f)) // fails only on a frozen global object
		}
		r.call("defineStructure")
	})
	return columns, err
}

func newDatasetFactory(r *Runtime) any {
	return java.NewObject("DatasetFactory", java.Members{
		"getDataset":           r.getDataset,
		"getAvailableDatasets": func() java.Object { return java.NewList(r.env.Host.DatasetIDs()) },
		"newDataset":           func() *dataset { return &dataset{} },
		"createConstraint": func(field string, initial, final goja.Value, kind string) *constraint {
			return &constraint{field: field, initial: textOrNull(initial), final: textOrNull(final), kind: kind}
		},
	})
}

func textOrNull(value goja.Value) any {
	if goja.IsNull(value) {
		return nil
	}
	return value.String()
}

func (r *Runtime) getDataset(id string, fields []string, constraints []*constraint, order []string) (*dataset, error) {
	q := tabular.Query{User: r.userCode(), Fields: fields, Order: order}
	for _, k := range constraints {
		q.Constraints = append(q.Constraints, tabular.Constraint{
			Field: k.field, Initial: tabular.CellText(k.initial), Final: tabular.CellText(k.final), Type: k.kind, Like: k.like,
		})
	}
	return r.queryDataset(id, q)
}

func (r *Runtime) queryDataset(id string, q tabular.Query) (*dataset, error) {
	result, err := r.env.RunDataset(id, q)
	if result != nil || err != nil {
		return newDataset(*cmp.Or(result, &tabular.Result{})), err
	}
	switch d, exists := r.env.Host.Dataset(id); {
	case !exists && r.env.Hooks.Dataset != nil:
		return nil, missingStub{"dataset " + id, DatasetCall{ID: id, Query: q}}
	case d.Native != nil && d.Native.FormID == 0:
		// A real built-in dataset has more columns than are documented.
		return nil, java.Unsupported(fmt.Sprintf("the column %s of dataset %s", strings.Join(d.Native.UnknownColumns(q), ", "), id))
	}
	return nil, nil
}

// newGetDatasetValues returns a function that gives the matching rows as a List of Maps.
func newGetDatasetValues(r *Runtime) any {
	return func(id string, filter any) (java.Object, error) {
		q := tabular.Query{User: r.userCode()}
		for field, value := range textEntries(filter) {
			q.Constraints = append(q.Constraints, tabular.Constraint{Field: field, Initial: value, Final: value})
		}
		d, err := r.queryDataset(id, q)
		return cmp.Or(d, &dataset{}).GetMap(), err
	}
}

func newConstraintTypes(*Runtime) any {
	return java.NewObject("ConstraintType", java.Enums("ConstraintType", "MUST SHOULD MUST_NOT SHOULD_NOT"))
}

func newFieldTypes(*Runtime) any {
	return java.NewObject("DatasetFieldType", java.Enums("DatasetFieldType", "STRING TEXT NUMBER DATE BOOLEAN"))
}

type constraint struct {
	field          string
	initial, final any // a string or nil
	kind           string
	like           bool
}

func (*constraint) JavaClass() string      { return "SearchConstraint" }
func (*constraint) Lacks() string          { return "setFieldType getFieldType" }
func (c *constraint) GetFieldName() string { return c.field }
func (c *constraint) GetInitialValue() any { return c.initial }
func (c *constraint) GetFinalValue() any   { return c.final }
func (c *constraint) GetConstraintType() java.Enum {
	return java.Enum{Class: "ConstraintType", Value: c.kind}
}
func (c *constraint) IsLikeSearch() bool         { return c.like }
func (c *constraint) GetLikeSearch() bool        { return c.like }
func (c *constraint) SetFieldName(name string)   { c.field = name }
func (c *constraint) SetInitialValue(v string)   { c.initial = v }
func (c *constraint) SetFinalValue(v string)     { c.final = v }
func (c *constraint) SetConstraintType(k string) { c.kind = k }
func (c *constraint) SetLikeSearch(like bool)    { c.like = like }
