package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
)

// addUnlisted looks for forms by id, since Fluig's list leaves out those that have approvers.
func (s *Server) addUnlisted(ctx context.Context, listed *inventory, ids []int) error {
	slices.Sort(ids)
	ids = slices.DeleteFunc(slices.Compact(ids), func(id int) bool { return id <= 0 || listed.forms[id] != nil })
	found := make([]form.Info, len(ids))
	err := inParallel(ctx, ids, func(ctx context.Context, i, id int) (err error) {
		if found[i], err = s.forms.Get(ctx, id); errors.Is(err, fluig.ErrNotFound) {
			return nil
		}
		return err
	})
	for _, info := range found {
		if info.ID != 0 {
			listed.add(formArtifact(info))
		}
	}
	sortArtifacts(listed.artifacts)
	return err
}

// recordedIDs are the ids that fluig.toml gives the forms in this environment.
func (s *Server) recordedIDs(artifacts []*artifact) (ids []int) {
	for _, a := range ofKind(Form, artifacts) {
		ids = append(ids, a.form.places[s.env].ID)
	}
	return ids
}

// fill reads the contents of listed forms and processes, and adds to the list the forms that those processes use.
func (s *Server) fill(ctx context.Context, listed *inventory, artifacts []*artifact) error {
	forms := slices.DeleteFunc(ofKind(Form, artifacts), func(a *artifact) bool { return a.files != nil })
	processes := slices.DeleteFunc(ofKind(Process, artifacts), func(a *artifact) bool { return a.process.definition != nil })
	var done atomic.Int64
	read := func(ctx context.Context, _ int, a *artifact) (err error) {
		if a.Kind == Form {
			err = s.readForm(ctx, a)
		} else {
			err = s.readProcess(ctx, a)
		}
		s.report("reading "+s.env, int(done.Add(1)), len(forms)+len(processes))
		return about(a.Ref, err)
	}
	// One after the other, as reading a form alone can take every slot.
	if err := inParallel(ctx, forms, read); err != nil {
		return err
	}
	if err := inParallel(ctx, processes, read); err != nil {
		return err
	}
	var used []int
	for _, a := range processes {
		used = append(used, a.process.definition.FormID)
	}
	err := s.addUnlisted(ctx, listed, used)
	for _, a := range processes {
		a.process.form = listed.formName(a.process.definition.FormID)
	}
	return err
}

// fillAll reads every listed artifact, and then the forms that only a process has revealed.
func (s *Server) fillAll(ctx context.Context, listed *inventory) error {
	if err := s.fill(ctx, listed, listed.artifacts); err != nil {
		return err
	}
	return s.fill(ctx, listed, listed.artifacts)
}

// about names the artifact that an error is about.
func about(ref Ref, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", ref, err)
}

func (s *Server) readForm(ctx context.Context, a *artifact) error {
	f, err := s.forms.Read(ctx, a.form.id)
	if err != nil {
		return err
	}
	a.name, a.form.descriptor, a.form.main, a.form.version = f.Title, f.Descriptor, f.Main, f.Version
	for _, file := range f.Files {
		a.files = append(a.files, part{name: file.Name, data: file.Content})
	}
	for _, event := range f.Events {
		a.scripts = append(a.scripts, part{name: event.ID, data: []byte(event.Code)})
	}
	return nil
}

// readProcess exports a version by number, because "latest" may be somebody's draft.
func (s *Server) readProcess(ctx context.Context, a *artifact) error {
	versions, err := s.processes.Versions(ctx, a.ID)
	if err != nil {
		return err
	}
	p := a.process
	for _, v := range slices.Backward(versions) {
		if !v.Draft {
			p.released = append(p.released, v.Number)
		} else if len(p.released) == 0 {
			p.drafts = append(p.drafts, v.Number)
		}
	}
	p.version, a.draft = cmp.Or(versions.InUse().Number, cmp.Or(p.released...), versions.Latest().Number), len(p.drafts) > 0
	if p.definition, err = s.processes.Export(ctx, a.ID, p.version); err != nil {
		return err
	}
	a.scripts = eventParts(p.definition.Events)
	return nil
}
