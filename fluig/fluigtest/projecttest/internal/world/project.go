// Package world runs a project on a stand-in that has no routes, as a person at the portal would.
package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/internal/base/spelling"
	"github.com/go-fluig/go-fluig/internal/studio"
)

// Epoch is where the clock starts, so that every run gives the same result. It is a Monday.
var Epoch = time.Date(2026, time.June, 1, 8, 0, 0, 0, workflow.Zone())

// Project is a project that was loaded once. Each [World] gets a copy of its state.
type Project struct {
	*studio.Contents
	Processes []*Process

	base   *store.State
	paths  map[string]string // of scripts, by their names in the stand-in
	broken map[studio.Ref]error
	forms  map[string]int
	pages  map[int][]Control
}

// Process is one process of the project. Version is nil if it cannot run, and Fault then says why.
type Process struct {
	studio.Item
	Version *workflow.Version
	Fault   error
}

func (p *Project) settings() company.Settings {
	return company.Settings{Voyager: p.IsFluig2, Empty: true, AnyUser: true, Prompt: true, ScriptLimit: 5 * time.Second, Now: func() time.Time { return Epoch }}
}

// Load stores a project's artifacts. One that is broken fails only the tests that use it.
func Load(contents *studio.Contents) *Project {
	p := &Project{Contents: contents, paths: map[string]string{}, broken: map[studio.Ref]error{}, forms: map[string]int{}, pages: map[int][]Control{}}
	c := company.New(p.settings())
	c.Seed()
	c.Directory = store.Directory{Users: c.Directory.Users[:1]}
	c.Join("Role", store.AdminRole, store.AdminCode)
	c.Join("Role", "user", store.AdminCode)
	for _, item := range contents.Items {
		if item.Fault != nil {
			p.broken[item.Ref] = errors.New(item.Fault.String())
		}
		switch item.Kind {
		case studio.Dataset:
			c.PublishDataset(c.Directory.Users[0], item.ID, store.CustomDataset{Description: item.ID, Source: p.code(item.ID, item.Scripts[0])})
		case studio.Mechanism:
			c.Admin.Mechanisms = append(c.Admin.Mechanisms, &store.Mechanism{ID: item.ID, Name: item.ID, Code: p.code(item.ID, item.Scripts[0])})
		case studio.Event:
			c.Admin.Events = append(c.Admin.Events, store.GlobalEvent{ID: item.ID, Code: p.code(item.ID, item.Scripts[0])})
		case studio.Form:
			p.loadForm(c, item)
		default:
			process := &Process{Item: item}
			process.Version, process.Fault = p.loadProcess(c, item)
			p.Processes = append(p.Processes, process)
		}
	}
	users, groups, roles := Needs(contents)
	for _, code := range users {
		c.EnsureUser(code)
	}
	for _, code := range groups {
		staff(c.State, "Group", code)
	}
	for _, code := range roles {
		staff(c.State, "Role", code)
	}
	p.base = c.State
	return p
}

// Needs lists the users, groups and roles that a project names.
func Needs(contents *studio.Contents) (users, groups, roles []string) {
	groups, roles = slices.Clone(contents.Groups), slices.Clone(contents.Roles)
	for _, item := range contents.Items {
		if item.Definition != nil {
			r := item.Definition.Requirements()
			users, groups, roles = append(users, r.Users...), append(groups, r.Groups...), append(roles, r.Roles...)
		}
	}
	sorted := func(codes []string) []string { return slices.Compact(slices.Sorted(slices.Values(codes))) }
	return sorted(users), sorted(groups), sorted(roles)
}

// MemberOf is the code of the user that a group or role gets when it has nobody.
func MemberOf(team string) string { return team + ".member" }

// staff returns a member of a "Group" or a "Role", and creates what is missing.
func staff(s *store.State, kind, id string) string {
	if s.Join(kind, id); len(s.PoolTeam(kind, id).Members) == 0 {
		s.Join(kind, id, s.EnsureUser(MemberOf(id)).Code)
	}
	return s.PoolTeam(kind, id).Members[0]
}

func (p *Project) code(name string, file studio.File) string {
	p.paths[name] = file.Path
	return store.StoredText(string(file.Data))
}

func (p *Project) loadForm(c *company.Company, item studio.Item) {
	var files []store.FormFile
	var events []store.FormEvent
	for _, file := range item.Files {
		files = append(files, store.FormFile{Name: file.Name, Content: file.Data})
	}
	for _, file := range item.Scripts {
		events = append(events, store.FormEvent{ID: file.Name, Code: p.code(item.ID+"/"+file.Name, file)})
	}
	version, hasForm := store.NewFormVersion(item.Main, files, events)
	version.AnyField = !hasForm || len(version.Fields) == 0 // a page that scripts build
	id := c.GED.AddForm(store.Document{Parent: store.RootFolderID, Name: item.ID}, item.ID, "", version, Epoch).ID
	p.forms[item.ID], p.pages[id] = id, controlsOf(version.File(item.Main), version.Fields)
}

func (p *Project) loadProcess(c *company.Company, item studio.Item) (*workflow.Version, error) {
	if err := cmp.Or(p.broken[item.Ref], p.broken[studio.Ref{Kind: studio.Form, ID: item.Form}]); err != nil {
		return nil, err
	} else if item.Definition == nil {
		return nil, fmt.Errorf("%s has no diagram, YAML or XML in the project", item.Ref)
	}
	draft, err := workflow.NewDraft(item.Definition.Bytes(), store.StoredText)
	if err != nil {
		return nil, err
	} else if draft.Model().Start() == nil {
		return nil, fmt.Errorf("%s has no start", item.Ref)
	}
	p.paths[item.ID] = item.Path
	for _, file := range item.Scripts {
		draft.SetScript(file.Name, p.code(item.ID+"."+file.Name, file))
	}
	if draft.FormID = p.forms[item.Form]; draft.FormID == 0 { // its form is not in the project
		draft.FormID = c.GED.AddForm(store.Document{Parent: store.RootFolderID, Name: item.ID}, "", "", store.FormVersion{AnyField: true}, Epoch).ID
	}
	draft.Editing = false
	_, err = c.BPM.Create(item.ID, draft)
	return draft, err
}

// Process finds a process by its id.
func (p *Project) Process(id string) (*Process, error) {
	var ids []string
	for _, process := range p.Processes {
		if ids = append(ids, process.ID); process.ID == id {
			return process, process.Fault
		}
	}
	return nil, unknown("the project has no process", id, ids)
}

// Misuse is a mistake in a test itself, so no test may expect it.
type Misuse struct{ error }

// Misusef returns a [Misuse].
func Misusef(format string, args ...any) error { return Misuse{fmt.Errorf(format, args...)} }

func unknown(lack, name string, known []string) error {
	if nearest := spelling.Nearest(name, known); nearest != "" {
		return Misusef("%s %q; did you mean %q?", lack, name, nearest)
	}
	return Misusef("%s %q", lack, name)
}

// Locate returns the file of the project, and the line in it, of a place in a script. A condition has no line.
func (p *Project) Locate(at script.Position) (file string, line int) {
	if path := p.paths[at.File]; strings.HasSuffix(path, ".js") {
		return path, at.Line
	} else if path != "" {
		return path, 0
	}
	if process, _, isCondition := strings.Cut(at.File, ".gateway"); isCondition {
		return p.paths[process], 0
	}
	return at.File, at.Line
}

// Describe words a script's failure with its file, line and event.
func (p *Project) Describe(e *script.Error) string {
	file, line := p.Locate(e.Position)
	if line > 0 {
		file += ":" + strconv.Itoa(line)
	}
	if _, rest, isCondition := strings.Cut(e.File, ".gateway"); isCondition {
		return fmt.Sprintf("%s (%s, in gateway %s)", e.Message, file, strings.Replace(rest, ".condition", ", condition ", 1))
	} else if e.Event == "" {
		return fmt.Sprintf("%s (%s)", e.Message, file)
	}
	return fmt.Sprintf("%s (%s, in %s)", e.Message, file, e.Event)
}
