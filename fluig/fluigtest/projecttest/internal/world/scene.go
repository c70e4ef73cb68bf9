package world

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/internal/studio"
)

// Scene is the moment at which a form's events, or one function, run alone.
type Scene struct {
	Step
	State, NextState int
	Mode             string
}

// Page is a form after its events.
type Page struct {
	Fields   map[string]string `json:"fields"`
	Disabled []string          `json:"disabled"`
	Hidden   []string          `json:"hidden"`
	HTML     string            `json:"html"`
	Result   any               `json:"result"` // of a function
}

// stage returns a card with the scene's values, and the scope of the first process that matches.
func (w *World) stage(formID int, s Scene, match func(*Process) bool) (*script.Card, script.Scope, workflow.Scripts, error) {
	values, err := w.Project.Cells(formID, s.Step, nil)
	card, scope := &script.Card{FormID: formID, Values: values}, script.Scope{User: w.EnsureUser(cmp.Or(s.As, store.AdminCode)).Code}
	if err != nil {
		return nil, scope, nil, err
	}
	if card.Fields = w.ScriptForm(formID).Fields; !s.API {
		card.FillBlanks()
	}
	var scripts workflow.Scripts
	if p := kit.FindFirst(w.Project.Processes, func(p *Process) bool { return p.Version != nil && match(p) }); p != nil {
		scope.Request, scripts = w.Engine().Stage(p.Version, workflow.Scene{User: scope.User, State: s.State, NextState: s.NextState, Card: values})
	}
	return card, scope, scripts, nil
}

func (w *World) stageForm(id string, s Scene) (*script.Form, *script.Card, script.Scope, error) {
	formID := w.Project.forms[id]
	if formID == 0 {
		return nil, nil, script.Scope{}, unknown("the project has no form with the dataset", id, slices.Sorted(maps.Keys(w.Project.forms)))
	} else if fault := w.Project.broken[studio.Ref{Kind: studio.Form, ID: id}]; fault != nil {
		return nil, nil, script.Scope{}, Misuse{fault}
	}
	card, scope, _, err := w.stage(formID, s, func(p *Process) bool { return p.Form == id })
	return w.ScriptForm(formID), card, scope, err
}

// SaveForm runs the events of saving, and stores a record that the form's dataset then has.
func (w *World) SaveForm(id string, s Scene) (Page, error) {
	form, card, scope, err := w.stageForm(id, s)
	if err == nil {
		err = form.Submit(scope, card)
	}
	if err != nil {
		return Page{}, err
	}
	card.ID = w.GED.CreateCard(card.FormID, card.Values, scope.User, w.Now())
	return Page{Fields: card.Values}, form.Saved(scope, card, true)
}

// ShowForm runs the events of showing.
func (w *World) ShowForm(id string, s Scene) (Page, error) {
	form, card, scope, err := w.stageForm(id, s)
	if err != nil {
		return Page{}, err
	}
	view, err := form.Render(scope, card, cmp.Or(s.Mode, "ADD"))
	names := func(flags map[string]bool) []string {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(flags)), func(name string) bool { return !flags[name] })
	}
	return Page{Fields: card.Values, Disabled: names(view.Disabled), Hidden: names(view.Hidden), HTML: view.HTML}, err
}

// FormArgument stands, among the arguments of [World.Call], for the form of a form event.
const FormArgument = "\x00form"

// Call runs one function of a process, form, dataset, mechanism or global event.
func (w *World) Call(id string, s Scene, function string, args []any) (page Page, err error) {
	items := w.Project.Items
	i := slices.IndexFunc(items, func(item studio.Item) bool { return item.ID == id })
	if i < 0 {
		return page, unknown("the project has nothing named", id, kit.Map(items, func(item studio.Item) string { return item.ID }))
	}
	var scripts workflow.Scripts
	switch item := items[i]; item.Kind {
	case studio.Process:
		process, err := w.Project.Process(id)
		if err != nil {
			return page, Misuse{err}
		}
		card, _, own, err := w.stage(process.Version.FormID, s, func(p *Process) bool { return p == process })
		if err != nil {
			return page, err
		}
		page.Fields, scripts = card.Values, own
	case studio.Form:
		form, card, scope, err := w.stageForm(id, s)
		if err != nil {
			return page, err
		}
		runtime, argument := form.Runtime(scope, card, cmp.Or(s.Mode, "NONE"))
		if at := slices.IndexFunc(args, func(arg any) bool { return arg == FormArgument }); at >= 0 {
			args[at] = argument
		}
		page.Fields, scripts = card.Values, runtime
	default:
		scripts = w.Scripts.NewRuntime(script.Scope{User: cmp.Or(s.As, store.AdminCode)}, script.Source{File: id, Code: string(item.Scripts[0].Data)})
	}
	found, result, err := scripts.(*script.Runtime).CallWithData(function, args)
	if page.Result = result; err == nil && !found {
		err = Misusef("no script of %s defines the function %s", id, function)
	}
	return page, err
}

// Query runs a dataset, and returns its rows by column.
func (w *World) Query(id string, where map[string]string, fields []string) (rows []map[string]any, _ error) {
	q := tabular.Query{User: store.AdminCode, Fields: fields}
	for _, name := range slices.Sorted(maps.Keys(where)) {
		q.Constraints = append(q.Constraints, tabular.Constraint{Field: name, Initial: where[name], Final: where[name]})
	}
	result, err := w.Scripts.RunDataset(id, q)
	if _, exists := w.FindDataset(id); result == nil && err == nil && exists {
		return nil, Misusef("dataset %s returned no dataset, or cannot take that query", id)
	} else if result == nil && err == nil {
		return nil, unknown("the project has no dataset", id, kit.Map(w.AllDatasets(), func(d company.DatasetEntry) string { return d.ID }))
	} else if err != nil {
		return nil, err
	}
	return kit.Map(result.Rows, func(cells []any) map[string]any {
		row := map[string]any{}
		for i, column := range result.Columns {
			row[column] = cells[i]
		}
		return row
	}), nil
}
