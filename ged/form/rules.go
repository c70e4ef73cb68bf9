package form

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

// Rules says which fields a form has, and which values its selects and radio buttons list.
// Fluig checks neither: it drops a field that the form lacks, and stores any value.
// A nil Rules, that of a form that cannot be read, accepts everything.
type Rules struct {
	id      int
	names   []string
	layout  Layout // nil if the page cannot be read
	choices map[string]*choices
	page    []byte
}

// Unchecked returns a service whose card writes skip [Service.CheckCells].
func (s *Service) Unchecked() *Service {
	derived := *s
	derived.unchecked = true
	return &derived
}

// Rules reads the rules of the form's current version. They are nil, with no error,
// if the server does not show the form to this user, who may still write its cards.
func (s *Service) Rules(ctx context.Context, id int) (*Rules, error) {
	return s.rules(ctx, id, func(*Rules) bool { return false })
}

// rules reads the page and, unless that is enough, the server's list of fields.
func (s *Service) rules(ctx context.Context, id int, enough func(*Rules) bool) (*Rules, error) {
	r := &Rules{id: id}
	page, err := s.mainPage(ctx, id)
	if mayPassLater(err) {
		return nil, err
	}
	if layout, hasForm := parseLayout(page); hasForm {
		r.page, r.layout, r.names, r.choices = page, layout, slices.Sorted(maps.Keys(layout)), parseChoices(page)
	}
	if r.layout != nil && enough(r) {
		return r, nil
	}
	listed, err := s.Fields(ctx, id)
	if mayPassLater(err) {
		return nil, err
	}
	for _, name := range listed { // the list may lack child fields, or change their case
		if !slices.ContainsFunc(r.names, func(own string) bool { return strings.EqualFold(own, name) }) {
			r.names = append(r.names, name)
		}
	}
	if len(r.names) == 0 {
		return nil, nil
	}
	return r, nil
}

// mayPassLater reports an outage, which must not turn the check off.
func mayPassLater(err error) bool {
	return slices.Contains([]fluig.Code{fluig.ErrNetwork, fluig.ErrTimeout, fluig.ErrCanceled, fluig.ErrUnavailable}, fluig.CodeOf(err))
}

// Names lists the fields.
func (r *Rules) Names() []string {
	if r == nil {
		return nil
	}
	return slices.Clone(r.names)
}

// Labels is [Service.Labels] without another request. It is empty if the form's page could not be read.
func (r *Rules) Labels() []Label {
	if r == nil {
		return nil
	}
	labels, _ := parseLabels(r.page) // a page that does not parse has none
	return labels
}

// foldName drops what people vary in a field's name.
func foldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || r == '-' {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// Spell returns a field or a [Cell] as the form writes it, whatever its letter case, spaces, _ and -.
// The error's text follows the name, as in `"x" is not a field of form 21`.
func (r *Rules) Spell(cell string) (string, error) {
	cell = strings.TrimSpace(cell)
	if r == nil {
		return cell, nil
	}
	name, row := SplitCell(cell)
	folded := foldName(name)
	found := slices.DeleteFunc(r.Names(), func(own string) bool { return foldName(own) != folded })
	if len(found) > 1 && slices.Contains(found, name) {
		found = []string{name}
	}
	switch {
	case len(found) > 1:
		return "", fmt.Errorf("could be any of %s", strings.Join(found, ", "))
	case len(found) == 0 && row > 0 && r.layout == nil:
		return cell, nil
	case len(found) == 0:
		if nearest := spelling.Nearest(name, r.names); nearest != "" {
			return "", fmt.Errorf("is not a field of form %d; did you mean %s?", r.id, nearest)
		}
		return "", fmt.Errorf("is not a field of form %d", r.id)
	}
	switch table, inPage := r.layout[found[0]]; {
	case table != "" && row == 0:
		return "", fmt.Errorf("is in the child table %s, so it needs a row number, as in %s", table, Cell(found[0], 1))
	case inPage && table == "" && row > 0:
		return "", fmt.Errorf("has a row number, but %s is in no child table", found[0])
	case row > 0:
		return Cell(found[0], row), nil
	}
	return found[0], nil
}

// CheckValue refuses an option's label, or its value in another letter case or with other accents.
// Any other value that the field does not list gives a warning, as a script may add options.
// cell is as [Rules.Spell] returns it.
func (r *Rules) CheckValue(cell, value string) (warning string, err error) {
	name, _ := SplitCell(cell)
	if r == nil || r.choices[name] == nil || strings.TrimSpace(value) == "" {
		return "", nil
	}
	c := r.choices[name]
	if slices.Contains(c.values(), value) {
		return "", nil
	}
	if meant := c.meantBy(value); len(meant) > 0 {
		return "", fmt.Errorf("%s cannot be %q: the form stores that option as %s", cell, value, quoted(meant, " or "))
	}
	if c.incomplete || len(c.values()) == 0 {
		return "", nil
	}
	return fmt.Sprintf("%s is %q, which is not one of its options: %s", cell, value, servertext.Shorten(quoted(c.values(), ", "), 300)), nil
}

func quoted(values []string, separator string) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprintf("%q", value)
	}
	return strings.Join(texts, separator)
}

// CheckCells applies the form's [Rules] to the values of a write, and returns them under the form's own names.
// stored is the card that they go into, if there is one: its fields are accepted too, as it may be
// from an older version of the form. A form that cannot be read gives a warning.
func (s *Service) CheckCells(ctx context.Context, formID int, cells, stored map[string]string) (checked map[string]string, warnings []string, err error) {
	if s.unchecked || len(cells) == 0 {
		return cells, nil, nil
	}
	rules, err := s.rules(ctx, formID, func(r *Rules) bool {
		_, _, err := r.check(cells, stored)
		return err == nil
	})
	if err != nil {
		return nil, nil, err
	}
	if checked, warnings, err = rules.check(cells, stored); err != nil {
		return nil, nil, fluig.Errorf(fluig.ErrInvalid, "%w", err).
			WithHint("correct it, or skip this check with %s; the fields are: %s",
				hint.Arg("unchecked").InGo("SendOptions.Unchecked or form.Service.Unchecked"), servertext.Shorten(strings.Join(rules.Names(), ", "), 600))
	}
	if rules == nil {
		warnings = []string{fmt.Sprintf("form %d cannot be read, so the fields were not checked; Fluig drops a field that the form lacks", formID)}
	}
	return checked, warnings, nil
}

func (r *Rules) check(cells, stored map[string]string) (checked map[string]string, warnings []string, err error) {
	checked = map[string]string{}
	storedAs := map[string]string{} // a database may keep a name in another letter case
	for name := range stored {
		storedAs[strings.ToLower(name)] = name
	}
	var problems []error
	for _, given := range slices.Sorted(maps.Keys(cells)) {
		value := cells[given]
		spelled, err := r.Spell(given)
		if err != nil {
			if spelled = given; storedAs[strings.ToLower(given)] == "" && !r.isHarmless(given, value) {
				problems = append(problems, fmt.Errorf("%q %w", given, err))
				continue
			}
		}
		name := spelled
		if _, exact := stored[name]; !exact && storedAs[strings.ToLower(name)] != "" {
			name = storedAs[strings.ToLower(name)]
		}
		if _, twice := checked[name]; twice {
			problems = append(problems, fmt.Errorf("%s is given twice, in two spellings", name))
		}
		if checked[name] = value; stored[name] == value {
			continue
		}
		warning, err := r.CheckValue(spelled, value)
		if problems = append(problems, err); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return checked, warnings, errors.Join(problems...)
}

// isHarmless accepts what a card that was read holds besides its fields: the server's
// own columns, and the empty model row of a child table.
func (r *Rules) isHarmless(cell, value string) bool {
	return servertext.IsControlColumn(cell) || (value == "" && r.layout[cell] != "")
}
