package script

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

// Form runs the events of a form. Each method runs them in a scope of its own, and returns an [*Error].
type Form struct {
	Env    *Env
	Name   string
	Fields []Field
	Events map[string]string // the code of each event or library
	Texts  []byte            // the pt_BR properties of i18n
}

// View is what displayFields and enableFields made of a page.
type View struct {
	Disabled, Hidden map[string]bool // by field name or element id
	HTML             string          // given to customHTML
}

// Render runs the events of showing a card, in mode ADD, MOD or VIEW. It changes the card as the page would show it.
func (f *Form) Render(scope Scope, card *Card, mode string) (View, error) {
	page := newForm(f, card, mode)
	err := f.run(scope, page, "beforeProcessing", "displayFields", "enableFields", "afterProcessing")
	return page.view, err
}

// Submit runs the events of saving. The card holds only what was sent, and gets what the events write.
func (f *Form) Submit(scope Scope, card *Card) error {
	return f.run(scope, newForm(f, card, "NONE"), "beforeProcessing", "inputFields", "validateForm")
}

// Saved runs the events that follow a save. Their writes are not kept, and only a fatal error is returned.
func (f *Form) Saved(scope Scope, card *Card, isNew bool) error {
	events := []string{"afterProcessing"}
	if isNew {
		events = []string{"afterSaveNew", "afterProcessing"}
	}
	if err := f.run(scope, newForm(f, card.clone(), "NONE"), events...); IsFatal(err) {
		return err
	}
	return nil
}

// Runtime returns a scope with the form's scripts, and the value of its form argument, to call one function alone.
func (f *Form) Runtime(scope Scope, card *Card, mode string) (r *Runtime, form any) {
	r = f.runtime(scope, newForm(f, card, mode))
	return r, r.form
}

func (f *Form) runtime(scope Scope, page *form) *Runtime {
	r := f.Env.NewRuntime(scope)
	for _, name := range slices.Sorted(maps.Keys(f.Events)) {
		r.sources = append(r.sources, Source{f.Name + "/" + name, f.Events[name]})
	}
	r.form = page
	return r
}

func (f *Form) run(scope Scope, page *form, events ...string) error {
	r, card := f.runtime(scope, page), page.card
	for _, event := range events {
		if strings.TrimSpace(f.Events[event]) == "" {
			continue
		}
		if page.card = card; strings.HasSuffix(event, "Processing") {
			page.card = card.clone() // their writes are not kept
		}
		args := []any{page}
		if event == "displayFields" {
			args = append(args, java.NewObject("java.lang.StringBuffer", java.Members{"append": page.appendHTML}))
		}
		if err := r.run(Position{File: f.Name + "/" + event, Event: event}, func() { r.call(event, args...) }); err != nil {
			return err
		}
	}
	return nil
}

// form is the argument of form events. Its methods are all that Fluig is known to have.
type form struct {
	definition *Form
	card       *Card
	mode       string
	view       View
}

func newForm(definition *Form, card *Card, mode string) *form {
	return &form{definition, card, mode, View{Disabled: map[string]bool{}, Hidden: map[string]bool{}}}
}

func (f *form) appendHTML(text string) java.Object {
	f.view.HTML += text
	return java.NewObject("java.lang.StringBuffer", java.Members{"append": f.appendHTML})
}

func (*form) JavaClass() string { return "form" }
func (*form) Lacks() string     { return "" }

func (f *form) GetValue(name string) any              { return f.card.Get(name) }
func (f *form) SetValue(name, value string)           { f.card.set(name, value) }
func (f *form) GetChildrenIndexes(table string) []int { return f.card.rows(table) }
func (f *form) GetChildrenFromTable(table string) java.Object {
	return java.NewMap(f.card.cells(table))
}
func (f *form) GetCardData() java.Object { return f.card.data(f.GetCompanyID()) }
func (f *form) GetFormMode() string      { return f.mode }
func (*form) GetMobile() bool            { return false }
func (f *form) GetDocumentID() int       { return f.card.ID }
func (f *form) GetCompanyID() int        { return f.definition.Env.Company }
func (f *form) GetVersion() int          { return f.card.Version }
func (f *form) GetCardIndex() int        { return f.card.FormID }

func (f *form) SetEnabled(name string, on bool, _ ...bool) { f.view.Disabled[name] = !on }
func (f *form) GetEnabled(name string) bool                { return !f.view.Disabled[name] }
func (f *form) SetVisible(name string, on bool)            { f.view.Hidden[name] = !on }
func (f *form) SetVisibleByID(id string, on bool)          { f.view.Hidden[id] = !on }
func (f *form) IsVisible(name string) bool                 { return !f.view.Hidden[name] }
func (f *form) IsVisibleByID(id string) bool               { return !f.view.Hidden[id] }
func (*form) SetShowDisabledFields(bool)                   {}
func (*form) SetEnhancedSecurityHiddenInputs(bool)         {}

// The print link and the buttons of child tables are in [View.Hidden], under names that no element can have.

func (f *form) SetHidePrintLink(on bool)             { f.view.Hidden["print link"] = on }
func (f *form) IsHidePrintLink() bool                { return f.view.Hidden["print link"] }
func (f *form) SetHideAddButton(args ...any)         { f.hideButton("add button ", args) }
func (f *form) SetHideDeleteButton(args ...any)      { f.hideButton("delete button ", args) }
func (f *form) IsHideAddButton(table ...string) bool { return f.isButtonHidden("add button ", table) }
func (f *form) IsHideDeleteButton(table ...string) bool {
	return f.isButtonHidden("delete button ", table)
}

// hideButton takes a flag, or a table and a flag.
func (f *form) hideButton(button string, args []any) {
	if len(args) > 1 {
		button, args = button+java.Text(args[0]), args[1:]
	}
	f.view.Hidden[button] = slices.Contains(args, true)
}

func (f *form) isButtonHidden(button string, table []string) bool {
	return f.view.Hidden[button] || f.view.Hidden[button+strings.Join(table, "")]
}
