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
	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

// layout holds the rules of a form. A nil one, of a form that is not checked, takes any name.
type layout struct {
	rules  *form.Rules // nil for a process that has no form
	labels []form.Label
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

func (b *batch) layout(ctx context.Context, id int) (*layout, error) {
	if l, read := b.layouts[id]; read || id == formUnknown || b.Unchecked {
		return l, nil
	}
	l := &layout{}
	if id != 0 {
		var err error
		if l.rules, err = form.New(b.host.Client).Rules(ctx, id); err != nil {
			return nil, err
		} else if l.rules == nil {
			l = nil
		} else {
			l.labels = l.rules.Labels()
		}
	}
	b.layouts[id] = l
	return l, nil
}

// spell returns the form's name for a column, which has that name or the field's label.
func (l *layout) spell(column string) (string, error) {
	switch {
	case l == nil:
		return strings.TrimSpace(column), nil
	case l.rules == nil:
		return "", errors.New("is not a field, as the process has no form")
	}
	field, err := l.rules.Spell(column)
	if err == nil {
		return field, nil
	}
	name, row := form.SplitCell(strings.TrimSpace(column))
	var found []string
	for _, label := range l.labels {
		// An export puts form. before a field that is named like one of its own columns.
		if (label.Table != "") == (row > 0) && (label.Text != "" && foldLabel(label.Text) == foldLabel(name) || name == "form."+label.Field) {
			found = append(found, label.Field)
		}
	}
	switch {
	case len(found) > 1:
		return "", fmt.Errorf("is the label of several fields: %s", strings.Join(found, ", "))
	case len(found) == 1 && row > 0:
		return form.Cell(found[0], row), nil
	case len(found) == 1:
		return found[0], nil
	}
	return "", err
}

func foldLabel(text string) string { return fold(spelling.Fold(strings.Trim(text, ":* "))) }

func (l *layout) hasChildTables() bool {
	return l != nil && slices.ContainsFunc(l.labels, func(label form.Label) bool { return label.Table != "" })
}

// childTable returns the table of a column that names a child field without a row number, or "".
func (l *layout) childTable(column string) string {
	if _, err := l.spell(column); err == nil {
		return ""
	}
	cell, _ := l.spell(form.Cell(strings.TrimSpace(column), 1))
	for _, label := range l.labels {
		if form.Cell(label.Field, 1) == cell {
			return label.Table
		}
	}
	return ""
}

// checkValues notes each value that the form's selects and radio buttons refuse, and warns once of each that they do not list.
func (b *batch) checkValues(l *layout, items []*Item, bad *problems) {
	if l == nil {
		return
	}
	const mostWarnings = 10
	var warnings []string
	for _, item := range items {
		for _, field := range slices.Sorted(maps.Keys(item.Fields)) {
			if warning, err := l.rules.CheckValue(field, item.Fields[field]); err != nil {
				bad.addf(item.Row, "%v", err)
			} else if warning != "" && len(warnings) < mostWarnings && !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
				b.warnf("row %d: %s", item.Row, warning)
			}
		}
	}
}
