package workflow

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
)

// Process is a definition with at least one version.
type Process struct {
	ID       string
	Versions []*Version // by number
}

// Version is a draft or a released version.
type Version struct {
	Number  int
	FormID  int
	Editing bool
	Active  bool
	XML     string // as imported
	Diagram string
	Scripts []Script

	parse sync.Once
	model *procxml.Model
}

// Script is one revision of an event's code. The highest revision is the one that runs.
type Script struct {
	Event    string
	Revision int
	Code     string
}

// Model returns the parsed XML.
func (v *Version) Model() *procxml.Model {
	v.parse.Do(func() {
		if v.model == nil {
			v.model, _ = procxml.Parse(v.XML) // it parsed when it was imported
		}
	})
	return v.model
}

// CurrentScripts returns the highest revision of each event.
func (v *Version) CurrentScripts() []procxml.Script {
	var current []procxml.Script
	for _, script := range v.Scripts {
		if !slices.ContainsFunc(v.Scripts, func(s Script) bool { return s.Event == script.Event && s.Revision > script.Revision }) {
			current = append(current, procxml.Script{Event: script.Event, Code: script.Code})
		}
	}
	return current
}

// SetScript overwrites every revision of an event, or adds the event.
func (v *Version) SetScript(event, code string) {
	found := false
	for i := range v.Scripts {
		if v.Scripts[i].Event == event {
			v.Scripts[i].Code, found = code, true
		}
	}
	if !found {
		v.Scripts = append(v.Scripts, Script{Event: event, Revision: 1, Code: code})
	}
}

// Latest returns the newest version, which may be a draft.
func (p *Process) Latest() *Version { return p.Versions[len(p.Versions)-1] }

// InUse returns the version that new requests get, or nil.
func (p *Process) InUse() *Version {
	for _, v := range slices.Backward(p.Versions) {
		if v.Active && !v.Editing {
			return v
		}
	}
	return nil
}

// Version finds a version by number.
func (p *Process) Version(number int) (*Version, error) {
	if i := slices.IndexFunc(p.Versions, func(v *Version) bool { return v.Number == number }); i >= 0 {
		return p.Versions[i], nil
	}
	return nil, refuse(http.StatusNotFound, "BPMProcessDefinitionVersionNotFoundException", "Versão %d do processo %s não encontrada.", number, p.ID)
}

// Process finds a process by its exact id.
func (s *Store) Process(id string) (*Process, error) {
	if p := s.Processes[id]; p != nil {
		return p, nil
	}
	return nil, refuse(http.StatusNotFound, "BPMProcessDefinitionNotFoundException", "Processo %s não encontrado.", id)
}

// NewDraft makes a version, not yet numbered, from XML. Scripts pass through store, the database's character set.
func NewDraft(source []byte, store func(string) string) (*Version, error) {
	// The server reads UTF-8 whatever it is sent, and turns the rest into question marks.
	text := strings.ToValidUTF8(string(source), "?")
	model, err := procxml.Parse(text)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "BPMProcessImportException", "Arquivo de processo inválido: %v", err)
	}
	draft := &Version{FormID: model.FormID, Editing: true, Active: true, XML: text, Diagram: model.Diagram, model: model}
	for _, script := range model.Scripts {
		draft.SetScript(script.Event, store(script.Code))
	}
	return draft, nil
}

// Create adds a process whose first version is draft. Without an id, the one in the XML is used.
func (s *Store) Create(id string, draft *Version) (*Process, error) {
	id = cmp.Or(id, draft.Model().ProcessID)
	if id == "" || len([]rune(id)) > 50 {
		return nil, refuse(http.StatusBadRequest, "BPMInvalidProcessIdException", "O código do processo deve ter de 1 a 50 caracteres.")
	}
	if s.Processes[id] != nil {
		return nil, refuse(http.StatusBadRequest, "BPMProcessDefinitionAlreadyExistsException", "O processo %s já existe.", id)
	}
	if s.Processes == nil {
		s.Processes = map[string]*Process{}
	}
	draft.Number = 1
	s.Processes[id] = &Process{ID: id, Versions: []*Version{draft}}
	return s.Processes[id], nil
}

// Add makes draft the newest version.
func (p *Process) Add(draft *Version) {
	draft.Number = p.Latest().Number + 1
	p.Versions = append(p.Versions, draft)
}

// Branch adds a draft that is a copy of the newest version.
func (p *Process) Branch() {
	base := p.Latest()
	p.Add(&Version{FormID: base.FormID, Editing: true, Active: true, XML: base.XML, Diagram: base.Diagram, Scripts: slices.Clone(base.Scripts)})
}

// Overwrite replaces the newest version, which must be a draft.
func (p *Process) Overwrite(draft *Version) error {
	if !p.Latest().Editing {
		return released(p, p.Latest())
	}
	draft.Number = p.Latest().Number
	p.Versions[len(p.Versions)-1] = draft
	return nil
}

func released(p *Process, v *Version) error {
	return refuse(http.StatusBadRequest, "BPMProcessDefinitionVersionReleasedException", "A versão %d do processo %s já está liberada.", v.Number, p.ID)
}

// Withdraw turns a released version back into a draft and reactivates the released one before it.
func (p *Process) Withdraw(v *Version) error {
	if v.Editing {
		return refuse(http.StatusBadRequest, "BPMProcessDefinitionVersionNotReleasedException", "A versão %d do processo %s não está liberada.", v.Number, p.ID)
	}
	for _, previous := range slices.Backward(p.Versions) {
		if previous.Number < v.Number && !previous.Editing {
			previous.Active = previous.Active || v.Active
			v.Editing = true
			return nil
		}
	}
	return refuse(http.StatusInternalServerError, "javax.ejb.EJBTransactionRolledbackException", "")
}

// Delete removes a draft. The process goes with its last version.
func (s *Store) Delete(p *Process, v *Version) error {
	if !v.Editing {
		return released(p, v)
	}
	if slices.ContainsFunc(s.Requests, func(r *Request) bool { return r.ProcessID == p.ID && r.uses(v.Number) }) {
		return refuse(http.StatusBadRequest, "BPMProcessDefinitionVersionInUseException", "A versão %d do processo %s possui solicitações.", v.Number, p.ID)
	}
	p.Versions = slices.DeleteFunc(p.Versions, func(other *Version) bool { return other == v })
	if len(p.Versions) == 0 {
		delete(s.Processes, p.ID)
		s.HasOrphans = true
	}
	return nil
}

// Export returns the XML of a version as the server writes it.
func (e Engine) Export(p *Process, v *Version) []byte {
	return v.Model().Export(procxml.Stored{
		Company: e.Company, ProcessID: p.ID, Number: v.Number, FormID: v.FormID,
		Editing: v.Editing, Active: v.Active, Diagram: v.Diagram, Scripts: v.CurrentScripts(), Voyager: e.Voyager,
	})
}
