package company

import (
	"fmt"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// Engine returns the process engine over the current state.
func (s *Company) Engine() workflow.Engine {
	return workflow.Engine{Store: &s.BPM, Host: bpmHost{s, s.Now}, Company: store.CompanyID, Voyager: s.Config.Voyager, Prompt: s.Config.Prompt}
}

// bpmHost lends the directory, the documents and the script runner to the engine.
type bpmHost struct {
	server *Company
	now    func() time.Time
}

func (h bpmHost) Now() time.Time { return h.now().Truncate(time.Millisecond) }

func (h bpmHost) ActiveUsers() []string {
	var codes []string
	for _, u := range h.server.Directory.Users {
		if !u.Blocked {
			codes = append(codes, u.Code)
		}
	}
	return codes
}

func (h bpmHost) IsActive(code string) bool {
	if h.server.Config.AnyUser && code != "" && code != workflow.Auto {
		h.server.EnsureUser(code)
	}
	u := h.server.UserByCode(code)
	return u != nil && !u.Blocked
}

func (h bpmHost) GroupsOf(code string) []string {
	return store.TeamsOf(h.server.Directory.Groups, &store.User{Code: code})
}

func (h bpmHost) Begin() (end func(keep bool)) { return h.server.GED.Journal.Begin() }

func (h bpmHost) Hooks() script.Hooks { return h.server.Scripts.Hooks }

func (h bpmHost) FileName(id int) string {
	if doc := h.server.GED.Document(id); doc != nil {
		return doc.Name
	}
	return ""
}

func (h bpmHost) Members(kind, id string) ([]string, bool) {
	t := h.server.PoolTeam(kind, id)
	if t == nil {
		return nil, false
	}
	return slices.DeleteFunc(h.ActiveUsers(), func(code string) bool { return !slices.Contains(t.Members, code) }), true
}

func (h bpmHost) Card(id int) map[string]string { return h.server.GED.CardValues(id) }

func (h bpmHost) CreateCard(formID int, values map[string]string, user string) int {
	if h.server.GED.Form(formID) == nil {
		return 0
	}
	return h.server.GED.CreateCard(formID, values, user, h.Now())
}

func (h bpmHost) ReplaceCard(id int, values map[string]string, newVersion bool) {
	if g := h.server.GED; newVersion {
		g.ReplaceCard(id, values, h.Now())
	} else if card := g.Card(id); card != nil {
		g.FillCard(card, values)
	}
}

func (h bpmHost) AddFile(file workflow.File, user string) int {
	return h.server.State.GED.AddAttachment(file.Name, file.Content, user, h.Now()).ID
}

func (h bpmHost) Form(id int) *script.Form { return h.server.ScriptForm(id) }

func (h bpmHost) CardVersion(id int) int {
	if card := h.server.GED.Card(id); card != nil {
		return card.Version
	}
	return 0
}

func (h bpmHost) Scripts(request script.Request, sources []script.Source) workflow.Scripts {
	return h.server.Scripts.NewRuntime(script.Scope{Request: request}, sources...)
}

func (h bpmHost) Resolve(request script.Request, id, requester string) ([]string, error) {
	m := h.server.MechanismByID(id)
	if m == nil {
		return nil, fmt.Errorf("Mecanismo de atribuição %s não encontrado", id)
	}
	return h.server.Scripts.Resolve(request, script.Source{File: id, Code: m.Code}, requester)
}
