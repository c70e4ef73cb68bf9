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
	"time"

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
//
// What people type in a form is converted too. A number may be 1.234,56 or R$ 5,00. A [time.Time]
// or [fluig.Time] may be 31/12/2026 or 2026-12-31, with or without a time, on the São Paulo clock.
// Text such as 1.234 has a decimal point, unless the tag ends in ",br", as in `dataset:"valor,br"`.
// Without that, 1,234 is an error, and so is a column in which [Scan] meets both 1.234 and 5,50.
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
	style  *numberStyle
}

func bind(t reflect.Type, columns []string) (bindings, error) {
	if t.Kind() != reflect.Struct {
		return nil, fluig.Errorf(fluig.ErrInvalid, "rows are scanned into structs, not %s", t)
	}
	bound := bindings{}
	for _, field := range reflect.VisibleFields(t) {
		name, brazilian := strings.CutSuffix(field.Tag.Get("dataset"), ",br")
		name = cmp.Or(name, field.Name)
		if !field.IsExported() || field.Anonymous || name == "-" {
			continue
		}
		column := indexFold(columns, name)
		if column < 0 {
			return nil, fluig.Errorf(fluig.ErrInvalid, "field %s has no column %q among %s", field.Name, name, quoteAll(columns)).
				WithHint("name its column with a `dataset:\"...\"` tag, or skip it with `dataset:\"-\"`")
		}
		bound = append(bound, binding{field, column, &numberStyle{brazilian: brazilian}})
	}
	return bound, nil
}

func (all bindings) fill(target reflect.Value, cells []jsontext.Value) error {
	for _, b := range all {
		field, err := target.FieldByIndexErr(b.field.Index)
		if err == nil {
			err = setCell(field, cells[b.column], b.style)
		}
		if err != nil {
			return fluig.Errorf(fluig.ErrInvalid, "field %s (%s) cannot hold %.80s: %w", b.field.Name, b.field.Type, string(cells[b.column]), err)
		}
	}
	return nil
}

func setCell(field reflect.Value, cell jsontext.Value, style *numberStyle) (err error) {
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
		return setText(custom, text)
	}
	if kind == reflect.String {
		field.SetString(text)
		return nil
	}
	if text = strings.TrimSpace(text); cell.Kind() == '"' && kind != reflect.Bool {
		if text, err = style.plain(text); err != nil {
			return err
		}
	}
	err = setNumber(field, text)
	return cmp.Or(errors.Unwrap(err), err) // strconv's own message repeats the value
}

func setText(field encoding.TextUnmarshaler, text string) error {
	err := field.UnmarshalText([]byte(text))
	if err == nil {
		return nil
	}
	local, isDate := localTime(text)
	if date, ok := field.(*time.Time); ok && isDate {
		*date, err = local, nil
	} else if date, ok := field.(*fluig.Time); ok && isDate {
		date.Time, err = local, nil
	}
	return err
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
