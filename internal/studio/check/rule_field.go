package check

import (
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/js"
)

var fieldMissing = &Rule{
	Name: "field-missing", Level: Warning,
	Finds: "A script that reads or writes a field which its form does not have.",
	Why:   "The script gets no value, and what it writes has no field to go to.",
	Fix:   "Correct the name, add the field to the page, or remove the code.",
	run: eachScript(func(s *script, found report) {
		if s.condition != nil {
			return
		}
		used := slices.DeleteFunc(slices.Clone(s.references()), func(r reference) bool { return r.kind != Field || !s.runs(r.node) })
		if len(used) == 0 || !s.unit.page().reliable() {
			return
		}
		p := s.unit.page()
		missing := slices.DeleteFunc(slices.Clone(used), func(r reference) bool { return !p.lacks(r.name) })
		if mostly(len(missing), len(used)) {
			return
		}
		for _, r := range missing {
			effect := "gets no value"
			if strings.Contains(r.method, ".set") {
				effect = "has nowhere to write"
			}
			found(s.at(r.argument), "form %s has no field %q, so %s %s; %s", p.form, r.name, r.method, effect, p.advice(r.name))
		}
	}),
}

// mostly reports whether so many names miss that the code was probably written for another form.
func mostly(missing, all int) bool { return missing >= 4 && missing > all/2 }

var conditionFieldMissing = &Rule{
	Name: "condition-field-missing", Level: Warning,
	Finds: "A gateway's condition, or a task's assignment, that reads a field which the form does not have.",
	Why:   "The request takes the wrong branch, or stops with no branch or no assignee.",
	Fix:   "Correct the name, or add the field to the page.",
	run: func(u *unit, found report) {
		if u.Definition == nil {
			return
		}
		var used []use
		u.diagramUses(func(d use) {
			if d.kind == Field {
				used = append(used, d)
			}
		})
		if len(used) == 0 || !u.page().reliable() {
			return
		}
		p := u.page()
		missing := slices.DeleteFunc(slices.Clone(used), func(d use) bool { return !p.lacks(d.name) })
		if mostly(len(missing), len(used)) {
			found(u.atState(0), "form %s lacks most fields that this diagram reads, such as %q; is it the right form?", p.form, missing[0].name)
			return
		}
		for _, d := range missing {
			found(d.at(), "form %s has no field %q, so the %s gets no value; %s", p.form, d.name, d.how, p.advice(d.name))
		}
	},
}

var tableMissing = &Rule{
	Name: "table-missing", Level: Warning,
	Finds: "A script that uses a child table which its form does not have.",
	Why:   "The script gets no rows, so a validation of the rows never runs.",
	Fix:   "Use the table's `tablename` attribute, not its id.",
	run: eachScript(func(s *script, found report) {
		for _, r := range s.references() {
			if r.kind != Table || !s.runs(r.node) || !s.unit.page().reliable() {
				continue
			}
			p := s.unit.page()
			if slices.ContainsFunc(p.tables, func(table string) bool { return strings.EqualFold(table, r.name) }) {
				continue
			}
			advice := "its tables are " + strings.Join(p.tables, ", ")
			if len(p.tables) == 0 {
				advice = "no table there has a tablename attribute"
			}
			found(s.at(r.argument), "form %s has no child table %q, so %s finds no rows; %s", p.form, r.name, r.method, suggestion(r.name, p.tables, advice))
		}
	}),
}

var duplicateField = &Rule{
	Name: "duplicate-field", Level: Warning,
	Finds: "Two controls of a form with one name, other than radios and buttons.",
	Why:   "A record has one value for each name, so one control's value is lost.",
	Fix:   "Rename one of them.",
	run: func(u *unit, found report) {
		if u.Kind != Form || !u.page().reliable() {
			return
		}
		first := map[string]control{}
		var lines js.Lines
		for _, c := range u.page().controls {
			if c.file.Name != u.Main || !c.inForm || slices.Contains([]string{"button", "submit", "reset", "image"}, c.kind) {
				continue
			}
			other, seen := first[c.name]
			if !seen {
				first[c.name] = c
			} else if c.kind != "radio" || other.kind != "radio" {
				if lines == nil {
					lines = js.LinesOf(c.file.Text)
				}
				found(placeIn(c.file, lines, c.offset), "the field %q is also on line %d, and a record keeps one value for both; rename one", c.name, lines.At(other.offset))
			}
		}
	},
}
