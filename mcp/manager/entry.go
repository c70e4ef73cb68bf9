package manager

import (
	"cmp"
	"encoding/json"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

// storable refuses a definition that is malformed or holds a credential.
func storable(def Definition) error {
	if secrets := server.Secrets(def); len(secrets) > 0 {
		return fluig.Errorf(fluig.ErrInvalid, "a literal secret in %s cannot be registered", server.Places(secrets)).
			WithHint("keep it in a variable and refer to that: --var NAME, --bearer NAME, or '${NAME}' in single quotes")
	}
	if err := server.Validate(def); err != nil {
		return fluig.Errorf(fluig.ErrInvalid, "%w", err)
	}
	return nil
}

func incompatible(a *agent.Adapter, why error) *fluig.Error {
	return fluig.Errorf(fluig.ErrUnsupported, "incompatible with %s: %w", a.Title, why)
}

// mayReplace refuses to lose what someone else wrote.
func (p *plan) mayReplace(s *slot) error {
	switch {
	case s.file == nil:
		return p.unreadable[s.File]
	case s.entry == nil || p.opts.Force:
		return nil
	case s.record == nil:
		return fluig.Errorf(fluig.ErrConflict, "%s was not registered by this program", s).
			WithHint("adopt it with `fluig mcp import %s`, or go ahead with --force", s.name)
	case s.drifted():
		return fluig.Errorf(fluig.ErrConflict, "%s differs from the registry", s).
			WithHint("keep the client's version with `fluig mcp import %s`, or drop it with --force", s.name)
	}
	return nil
}

// recordOf returns a copy of the slot's record, or a new one.
func (p *plan) recordOf(s *slot, origin string) *record {
	if s.record != nil {
		r := *s.record
		return &r
	}
	r := &record{Name: s.name, Client: s.Adapter.ID, Scope: s.Scope, Project: s.project, File: s.File, Origin: origin}
	if r.Created = len(s.Keys) - conf.Depth(s.file.Root(), s.Keys); !s.file.Existed {
		r.Created = len(s.Keys) + 1
	}
	// Whichever entry leaves last tidies up what the first one made.
	for _, other := range p.registry.records() {
		if other.File == r.File && other.Client == r.Client && other.Scope == r.Scope && other.Project == r.Project {
			r.Created = max(r.Created, other.Created)
		}
	}
	return r
}

// put makes the slot hold def, switched on or off, and records that.
func (p *plan) put(s *slot, def Definition, off bool, origin string) error {
	if err := cmp.Or(storable(def), p.checkLayers(s, def)); err != nil {
		return err
	}
	old := s.entry
	if old == nil {
		old = s.record.extras()
	}
	entry, err := s.Adapter.Render(def, old)
	if err == nil && !off {
		err = s.Adapter.CheckValues(def, p.sys.Getenv)
	}
	if err != nil {
		return incompatible(s.Adapter, err)
	}
	r, wasOff := p.recordOf(s, origin), p.isOff(s)
	r.Definition, r.Disabled, r.Extras = def, off, ""
	if entry = s.Adapter.Switched(entry, off); off && !s.Adapter.HasSwitch() {
		if r.Extras, err = keepExtras(s, entry); err != nil {
			return err
		}
		entry = nil
	}
	if err := cmp.Or(p.setSwitchFile(s, off), p.write(s, entry, r.Created)); err != nil {
		return err
	}
	change := Change{Place: s.place(), Action: putAction(s, r, entry, wasOff), reaches: reachOf(def)}
	if wasOff != off && s.entry != nil || !conf.Equal(s.entry, entry) {
		change.Next = s.Adapter.Reload
		if !off {
			p.activated = append(p.activated, activation{s, def})
		}
		p.warnAround(s)
	}
	if off && change.Action != string(Disabled) {
		change.Detail = "it is disabled"
	} else if !off {
		change.Detail = p.blockedBy(s)
	}
	p.result.Changes = append(p.result.Changes, change)
	return p.registry.put(r)
}

func putAction(s *slot, r *record, entry conf.Table, wasOff bool) string {
	switch {
	case s.entry == nil && s.record == nil:
		return "added"
	case r.Disabled && !wasOff:
		return string(Disabled)
	case !r.Disabled && wasOff:
		return "enabled"
	case s.record != nil && s.record.Equal(r.Definition) && s.record.Disabled == r.Disabled && conf.Equal(s.entry, entry):
		return unchanged
	}
	return "updated"
}

// keepExtras encodes the settings that would be lost while an entry is out of its file.
func keepExtras(s *slot, entry conf.Table) (string, error) {
	extras := s.Adapter.Extras(entry)
	if secrets := server.Find("", extras); len(secrets) > 0 {
		return "", fluig.Errorf(fluig.ErrUnsupported, "%s has no off switch, and the registry cannot keep the literal secret in its %s", s, server.Places(secrets)).
			WithHint("turn it off from %s, or make that setting a reference", s.Adapter.Title)
	}
	if len(extras) == 0 {
		return "", nil
	}
	data, err := json.Marshal(extras)
	return string(data), err
}

// write sets the entry, or takes it out along with the empty tables that we created.
func (p *plan) write(s *slot, entry conf.Table, created int) error {
	if entry != nil {
		return s.file.Set(s.Path(s.name), entry)
	}
	if s.entry == nil {
		return nil
	}
	if err := s.file.Set(s.Path(s.name), nil); err != nil {
		return err
	}
	return s.file.Prune(s.Keys, len(s.Keys)-created)
}

func (p *plan) setSwitchFile(s *slot, off bool) error {
	path := s.Adapter.SwitchFile(p.host)
	if path == "" {
		return nil
	}
	file, err := p.open(path, conf.JSON)
	if err != nil {
		return err
	}
	key := agent.SwitchPath(s.name)
	if (conf.Get(file.Root(), key...) == false) == off {
		return nil
	}
	if len(p.namesakes(s)) > 0 {
		p.warn("%s has one switch for each name, so this applies to %q in every scope", s.Adapter.Title, s.name)
	}
	if off {
		return file.Set(key, false)
	}
	return cmp.Or(file.Set(key, nil), file.Prune(key[:1], -1))
}

// drop takes out the entry and its record.
func (p *plan) drop(s *slot) error {
	created := 0
	if s.record != nil {
		created = s.record.Created
		if err := p.registry.forget(s.record); err != nil {
			return err
		}
	}
	if err := p.write(s, nil, created); err != nil {
		return err
	}
	change := Change{Place: s.place(), Action: "removed"}
	if s.entry != nil {
		change.Next = s.Adapter.Reload
	}
	p.result.Changes = append(p.result.Changes, change)
	// A switch left off would silence the next server of that name.
	if s.record != nil && s.record.Disabled && len(p.namesakes(s)) == 0 {
		return p.setSwitchFile(s, false)
	}
	return nil
}
