package company

import (
	"context"
	"errors"
	"maps"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
)

// scriptHost lends the company to scripts.
type scriptHost struct{ server *Company }

func (h scriptHost) Now() time.Time { return h.server.Now() }

func (h scriptHost) User(code string) (script.User, bool) {
	s := h.server
	u := s.UserByCode(code)
	if u == nil {
		return script.User{}, false
	}
	return script.User{
		ID: u.ID, Code: u.Code, Login: u.Login, FirstName: u.FirstName, LastName: u.LastName, Email: u.Email, Active: !u.Blocked, Admin: s.IsAdmin(u),
		Groups: store.TeamsOf(s.Directory.Groups, u), Roles: store.TeamsOf(s.Directory.Roles, u),
	}, true
}

func (h scriptHost) DatasetIDs() []string {
	return kit.Map(h.server.AllDatasets(), func(d DatasetEntry) string { return d.ID })
}

func (h scriptHost) Dataset(id string) (script.Dataset, bool) {
	d, ok := h.server.FindDataset(id)
	if !ok || h.server.Datasets.Disabled[id] {
		return script.Dataset{}, false
	}
	return script.Dataset{Source: d.Source(), Native: d.Native}, true
}

func (h scriptHost) Datasource(name string) script.Datasource {
	tables := h.server.tables
	if name == "jdbc/Corpore" {
		tables = h.server.ERP().SQLTables()
	} else if name != "jdbc/AppDS" {
		return nil
	}
	return func(ctx context.Context) (*tabular.Database, error) {
		return tabular.OpenDatabase(ctx, tables, h.server.noteSideEffect)
	}
}

func scriptDocument(d *store.Document) script.Document {
	return script.Document{ID: d.ID, Version: d.Version, Parent: d.Parent, Type: d.Type, Name: d.Name, Publisher: d.Publisher, Created: d.Created, Content: d.Content}
}

func (h scriptHost) Document(id int) (script.Document, bool) {
	if doc := h.server.GED.Document(id); doc != nil {
		return scriptDocument(doc), true
	}
	return script.Document{}, false
}

// SaveDocument takes any parent, as scripts name the folders of their own server.
func (h scriptHost) SaveDocument(in script.Document) (script.Document, error) {
	if in.Parent <= 0 {
		return in, errors.New("Documento Pai Inválido")
	}
	h.server.noteSideEffect()
	doc := h.server.GED.Document(in.ID)
	if doc == nil {
		doc = h.server.GED.Add(store.Document{Publisher: in.Publisher, Content: in.Content}, h.Now())
	}
	h.server.GED.Changing(doc)
	doc.Parent, doc.Type, doc.Name = in.Parent, in.Type, in.Name
	return scriptDocument(doc), nil
}

func (h scriptHost) DeleteDocument(id int) {
	h.server.noteSideEffect()
	h.server.GED.Changing(h.server.GED.Document(id)).Recycled = true
}

func (h scriptHost) EditCard(id int, values map[string]string) error {
	cells := h.server.GED.CardValues(id)
	if cells == nil {
		return errors.New("Registro de formulário não encontrado.")
	}
	h.server.noteSideEffect()
	maps.Copy(cells, values)
	h.server.GED.ReplaceCard(id, cells, h.Now())
	return nil
}

// ScriptForm returns the events of a form's current version, or nil when there is no such form.
func (s *Company) ScriptForm(id int) *script.Form {
	doc := s.GED.Form(id)
	if doc == nil {
		return nil
	}
	version := doc.Current()
	form := &script.Form{Env: s.Scripts, Name: doc.Name, Fields: version.Fields, Events: map[string]string{}}
	for _, event := range version.Events {
		form.Events[event.ID] = event.Code
	}
	for _, file := range version.Files {
		if strings.HasSuffix(file.Name, "_pt_BR.properties") {
			form.Texts = file.Content
		}
	}
	return form
}
