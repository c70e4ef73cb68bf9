package batch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
)

// layout holds the fields of a form. It is nil if the form cannot be read, and then accepts any name.
type layout struct {
	id     int
	tables form.Layout // nil if the form's HTML cannot be read
	names  []string
}

// fold removes the differences in case, spaces, _ and - from a column's name.
func fold(name string) string {
	name, row := form.SplitCell(strings.TrimSpace(name))
	name = strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	if row > 0 {
		return form.Cell(name, row)
	}
	return name
}

func alike(name string) func(string) bool {
	folded := fold(name)
	return func(other string) bool { return fold(other) == folded }
}

// notForThisUser reports that the server will not show something. The write may still be allowed.
func notForThisUser(err error) bool {
	return slices.Contains([]fluig.Code{fluig.ErrForbidden, fluig.ErrUnsupported, fluig.ErrRefused, fluig.ErrNotFound, fluig.ErrServer}, fluig.CodeOf(err))
}

// layout joins the form's HTML with the server's list, which may lack child fields or change their case.
func (b *batch) layout(ctx context.Context, id int) (*layout, error) {
	if l, read := b.layouts[id]; read || id == formUnknown {
		return l, nil
	}
	l := &layout{id: id}
	if id != 0 {
		forms := form.New(b.host.Client)
		listed, listErr := forms.Fields(ctx, id)
		if listErr != nil && !notForThisUser(listErr) {
			return nil, listErr
		}
		var err error
		if l.tables, err = forms.Layout(ctx, id); err != nil && !notForThisUser(err) {
			return nil, err
		}
		l.names = slices.Sorted(maps.Keys(l.tables))
		for _, name := range listed {
			if !slices.ContainsFunc(l.names, func(own string) bool { return strings.EqualFold(own, name) }) {
				l.names = append(l.names, name)
			}
		}
		if len(l.names) == 0 {
			l = nil
		}
	}
	b.layouts[id] = l
	return l, nil
}

// spell returns the form's name for a column.
func (l *layout) spell(column string) (string, error) {
	column = strings.TrimSpace(column)
	if l == nil {
		return column, nil
	}
	name, row := form.SplitCell(column)
	found := slices.DeleteFunc(slices.Clone(l.names), func(own string) bool { return fold(own) != fold(name) })
	if len(found) > 1 && slices.Contains(found, name) {
		found = []string{name}
	}
	switch {
	case l.id == 0:
		return "", errors.New("is not a field, as the process has no form")
	case len(found) > 1:
		return "", fmt.Errorf("could be any of %s", strings.Join(found, ", "))
	case len(found) == 0 && row > 0 && l.tables == nil:
		return column, nil
	case len(found) == 0:
		return "", fmt.Errorf("is not a field of form %d", l.id)
	}
	childTable, inHTML := l.tables[found[0]]
	switch {
	case childTable != "" && row == 0:
		return "", fmt.Errorf("is in the child table %s, so it needs a row number, as in %s", childTable, form.Cell(found[0], 1))
	case inHTML && childTable == "" && row > 0:
		return "", fmt.Errorf("has a row number, but %s is in no child table", found[0])
	case row > 0:
		return form.Cell(found[0], row), nil
	}
	return found[0], nil
}
