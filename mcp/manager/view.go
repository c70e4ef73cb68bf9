package manager

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
)

// view is one reading of the registry and of the clients' files, with any edits not yet saved.
type view struct {
	*Manager
	registry   *registry
	files      map[string]*conf.File
	unreadable map[string]error
}

func (m *Manager) read(sel Selection) (*view, error) {
	if err := sel.validate(); err != nil {
		return nil, err
	}
	r, err := openRegistry(m.registryPath)
	return &view{m, r, map[string]*conf.File{}, map[string]error{}}, err
}

func (v *view) open(path string, format conf.Format) (*conf.File, error) {
	if v.files[path] == nil && v.unreadable[path] == nil {
		if file, err := conf.Open(path, format); err != nil {
			v.unreadable[path] = fluig.Errorf(fluig.ErrConfig, "%w", err)
		} else {
			v.files[path] = file
		}
	}
	return v.files[path], v.unreadable[path]
}

// slot is a name in one table of servers. It has an entry, a record, or both; a new one has neither.
type slot struct {
	agent.Location
	name    string
	project string     // empty in the global scope
	file    *conf.File // nil when it cannot be read
	entry   conf.Table
	record  *record
}

func (s *slot) place() Place { return Place{s.name, s.Adapter.ID, string(s.Scope), s.File} }

func (s *slot) String() string { return fmt.Sprintf("%q in %s (%s)", s.name, s.Adapter.Title, s.File) }

// definition is what the client would use, or else what the registry keeps.
func (s *slot) definition() (Definition, error) {
	if s.entry == nil {
		return s.record.Definition, nil
	}
	return s.Adapter.Parse(s.entry)
}

// drifted reports whether the client's entry says something else than our record of it.
func (s *slot) drifted() bool {
	if s.record == nil || s.entry == nil {
		return false
	}
	def, err := s.definition()
	return err != nil || !def.Equal(s.record.Definition)
}

// empty returns a slot without a name in one of a client's files.
func (v *view) empty(a *agent.Adapter, scope agent.Scope, project, path string) slot {
	file, _ := v.open(path, a.Format)
	host, root := v.host, conf.Table{}
	if file != nil {
		root = file.Root()
	}
	if host.Project = project; scope == agent.Global {
		project = ""
	}
	return slot{Location: a.At(host, scope, path, root), project: project, file: file}
}

// slotsLike returns the slots of the table that blank is in, by name.
func (v *view) slotsLike(blank slot) (slots []*slot) {
	byName := map[string]*slot{}
	named := func(name string) *slot {
		if byName[name] == nil {
			s := blank
			s.name, byName[name] = name, &s
		}
		return byName[name]
	}
	if blank.file != nil {
		for name, entry := range blank.Entries(blank.file.Root()) {
			named(name).entry = entry
		}
	}
	for _, r := range v.registry.records() {
		if r.File == blank.File && r.Client == blank.Adapter.ID && r.Scope == blank.Scope && r.Project == blank.project {
			named(r.Name).record = r
		}
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		slots = append(slots, byName[name])
	}
	return slots
}

// slots returns what the selected clients see from this project.
func (v *view) slots(sel Selection) (slots []*slot) {
	for _, a := range agent.All() {
		for _, scope := range agent.Scopes() {
			if !sel.has(a, scope) {
				continue
			}
			for _, path := range a.Files(v.host, scope) {
				slots = append(slots, v.slotsLike(v.empty(a, scope, v.host.Project, path))...)
			}
		}
	}
	return slots
}

// slotsElsewhere returns the registered entries that are not among seen, such as those of other projects.
func (v *view) slotsElsewhere(sel Selection, seen []*slot) (slots []*slot) {
	for _, r := range v.registry.records() {
		a, isThis := agent.ByID(r.Client), func(s *slot) bool { return s.record == r }
		if sel.has(a, r.Scope) && !slices.ContainsFunc(seen, isThis) {
			table := v.slotsLike(v.empty(a, r.Scope, r.Project, r.File))
			slots = append(slots, filter(table, isThis)...)
		}
	}
	return slots
}

// find returns the slots of a name, and fails if there is none.
func (v *view) find(name string, sel Selection) ([]*slot, error) {
	isNamed := func(s *slot) bool { return s.name == name }
	if found := filter(v.slots(sel), isNamed); len(found) > 0 {
		return found, nil
	}
	if err := errors.Join(v.faults()...); err != nil {
		return nil, fluig.Errorf(fluig.ErrConfig, "no server %q in the files that can be read; %w", name, err)
	}
	missing := fluig.Errorf(fluig.ErrNotFound, "no server %q in the selected clients", name)
	if others := filter(v.slotsElsewhere(sel, nil), isNamed); len(others) > 0 && others[0].project != "" {
		return nil, missing.WithHint("another project has it: add --project %s", others[0].project)
	}
	return nil, missing.WithHint("`fluig mcp list --all` shows what is registered")
}

// faults returns why files could not be read.
func (v *view) faults() (all []error) {
	for _, path := range slices.Sorted(maps.Keys(v.unreadable)) {
		all = append(all, v.unreadable[path])
	}
	return all
}

// isOff reports whether the switch that we can set is off.
func (v *view) isOff(s *slot) bool {
	if s.entry == nil {
		return s.record != nil && s.record.Disabled
	}
	if path := s.Adapter.SwitchFile(v.host); path != "" {
		file, err := v.open(path, conf.JSON)
		return err == nil && conf.Get(file.Root(), agent.SwitchPath(s.name)...) == false
	}
	return s.Adapter.IsOff(s.entry)
}

// blockedBy names the list in the client's own settings that keeps the server off, if any.
func (v *view) blockedBy(s *slot) string {
	file, err := v.open(s.Adapter.SettingsFile(v.host), s.Adapter.Format)
	if err != nil {
		return ""
	}
	host := v.host
	host.Project = cmp.Or(s.project, host.Project)
	if list := s.Adapter.BlockedBy(host, file.Root(), s.name); list != "" {
		return fmt.Sprintf("%s in %s keeps it off; turn it on from %s", list, file.Path, s.Adapter.Title)
	}
	return ""
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func appendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
