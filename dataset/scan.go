package dataset

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
)

// Scan yields each row of r as a struct, filled as by [Row.Scan].
// An error ends the sequence.
func Scan[T any](r *Result) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var bound bindings
		for cells, err := range r.Raw() {
			var item T
			if err == nil && bound == nil {
				bound, err = bind(reflect.TypeFor[T](), r.Columns())
			}
			if err == nil {
				err = bound.fill(reflect.ValueOf(&item).Elem(), cells)
			}
			if !yield(item, err) || err != nil {
				return
			}
		}
	}
}

// Scan fills the struct that dst points to.
//
// An exported field takes the column of its name, in any case, or the one in
// its tag, as in `dataset:"metadata#id"`. A field without a column is an error,
// unless its tag is "-". Fields may be strings, booleans, numbers, types with
// an UnmarshalText method, or pointers to these. Fluig often sends numbers and
// booleans as strings, so those are converted; null and "" are the zero value.
func (r Row) Scan(dst any) error {
	target := reflect.ValueOf(dst)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fluig.Errorf(fluig.ErrInvalid, "Scan needs a pointer to a struct, not %T", dst)
	}
	bound, err := bind(target.Type().Elem(), r.columns[:len(r.cells)])
	if err != nil {
		return err
	}
	return bound.fill(target.Elem(), r.cells)
}

type bindings []binding

type binding struct {
	field  reflect.StructField
	column int
}

func bind(t reflect.Type, columns []string) (bindings, error) {
	if t.Kind() != reflect.Struct {
		return nil, fluig.Errorf(fluig.ErrInvalid, "rows are scanned into structs, not %s", t)
	}
	bound := bindings{}
	for _, field := range reflect.VisibleFields(t) {
		name := cmp.Or(field.Tag.Get("dataset"), field.Name)
		if !field.IsExported() || field.Anonymous || name == "-" {
			continue
		}
		column := indexFold(columns, name)
		if column < 0 {
			return nil, fluig.Errorf(fluig.ErrInvalid, "field %s has no column %q among %s", field.Name, name, quoteAll(columns)).
				WithHint("name its column with a `dataset:\"...\"` tag, or skip it with `dataset:\"-\"`")
		}
		bound = append(bound, binding{field, column})
	}
	return bound, nil
}

func (all bindings) fill(target reflect.Value, cells []jsontext.Value) error {
	for _, b := range all {
		field, err := target.FieldByIndexErr(b.field.Index)
		if err == nil {
			err = setCell(field, cells[b.column])
		}
		if err != nil {
			return fluig.Errorf(fluig.ErrInvalid, "field %s (%s) cannot hold %.80s: %w", b.field.Name, b.field.Type, string(cells[b.column]), err)
		}
	}
	return nil
}

func setCell(field reflect.Value, cell jsontext.Value) error {
	field.SetZero()
	text, kind := cellText(cell), field.Kind()
	if kind == reflect.Pointer {
		kind = field.Type().Elem().Kind()
	}
	if cell == nil || text == "" && kind != reflect.String {
		return nil
	}
	if field.Kind() == reflect.Pointer {
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	if custom, ok := field.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return custom.UnmarshalText([]byte(text))
	}
	if kind == reflect.String {
		field.SetString(text)
		return nil
	}
	err := setNumber(field, strings.TrimSpace(text))
	return cmp.Or(errors.Unwrap(err), err) // strconv's own message repeats the value
}

func setNumber(field reflect.Value, text string) error {
	if whole, fraction, _ := strings.Cut(text, "."); !field.CanFloat() && fraction == "0" {
		text = whole // a script's numbers are doubles, so 7 may come as 7.0
	}
	switch {
	case field.Kind() == reflect.Bool:
		value, err := strconv.ParseBool(text)
		field.SetBool(value)
		return err
	case field.CanInt():
		value, err := strconv.ParseInt(text, 10, field.Type().Bits())
		field.SetInt(value)
		return err
	case field.CanUint():
		value, err := strconv.ParseUint(text, 10, field.Type().Bits())
		field.SetUint(value)
		return err
	case field.CanFloat():
		value, err := strconv.ParseFloat(text, field.Type().Bits())
		field.SetFloat(value)
		return err
	}
	return fmt.Errorf("a %s is not a type that Scan fills", field.Kind())
}
