package studio

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/studio/check"
)

// CheckOptions adjusts [Server.Check].
type CheckOptions struct {
	Names        []string // as for [Server.Source]; none means all
	FluigVersion string   // instead of the server's own
	Strict       bool
	Baseline     *check.Baseline
}

// Check runs the rules on a server's code. With [fluig.ErrPartial] it also returns what it could check.
func (s *Server) Check(ctx context.Context, opts CheckOptions) (*Report, error) {
	listed, err := s.listCode(ctx, func(Kind) bool { return true })
	if err != nil {
		return nil, err
	}
	chosen, err := s.readWithForms(ctx, listed, opts.Names)
	if err != nil {
		return nil, err
	}
	found := runRules(ctx, serverIndex(listed, chosen), opts.FluigVersion, s, "")
	report := newReport("", check.Levels{Strict: opts.Strict}.Apply(found), opts.Baseline, len(chosen))
	return &report, lostError(lostFiles(s.env, chosen))
}

// listCode lists the kinds that hold server scripts.
func (s *Server) listCode(ctx context.Context, wanted func(Kind) bool) (*inventory, error) {
	return s.list(ctx, slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool {
		return !wanted(k.name()) || !slices.Contains([]Kind{Dataset, Mechanism, Form, Process, Event}, k.name())
	}), nil, true)
}

// readWithForms reads the named artifacts, or all, and also the forms of the processes among them.
func (s *Server) readWithForms(ctx context.Context, listed *inventory, names []string) (chosen []*artifact, _ error) {
	if len(names) == 0 {
		err := s.fillAll(ctx, listed)
		return listed.artifacts, err
	}
	for _, name := range names {
		a, err := (&serverSource{server: s, listed: listed}).named(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(chosen, a) {
			chosen = append(chosen, a)
		}
	}
	if err := s.fill(ctx, listed, chosen); err != nil {
		return nil, err
	}
	var used []*artifact
	for _, a := range ofKind(Process, chosen) {
		if f := listed.forms[a.process.definition.FormID]; f != nil && !slices.Contains(used, f) {
			used = append(used, f)
		}
	}
	return chosen, s.fill(ctx, listed, used)
}

func serverIndex(listed *inventory, chosen []*artifact) *check.Index {
	isChosen := map[*artifact]bool{}
	for _, a := range chosen {
		isChosen[a] = true
	}
	all := make([]*check.Artifact, len(listed.artifacts))
	for i, a := range listed.artifacts {
		all[i] = indexedOnServer(a)
		all[i].Context = !isChosen[a]
	}
	return check.NewIndex(all)
}

// maxAdvice keeps the findings of one save short enough for an agent to read.
const maxAdvice = 20

// AdviseDataset words the findings of a script that is about to be saved.
func (s *Server) AdviseDataset(ctx context.Context, id, code string) []string {
	saved := []part{{name: id, data: []byte(code)}}
	return s.advise(ctx, saved, nil, &artifact{Ref: Ref{Dataset, id}, scripts: saved})
}

// AdviseForm words the findings of the events in an edit, against the form as it will be.
func (s *Server) AdviseForm(ctx context.Context, id int, edit form.Edit) []string {
	if len(edit.Events) == 0 {
		return nil
	}
	saved, files := formParts(edit.Events), []part{}
	for _, f := range edit.Files {
		files = append(files, part{name: f.Name, data: f.Content})
	}
	a, err := s.readPages(ctx, id)
	if err == nil {
		var events []form.Event
		events, err = s.forms.Events(ctx, id)
		a.scripts = formParts(events)
	}
	a.scripts = slices.DeleteFunc(overlay(a.scripts, saved), func(p part) bool { return slices.Contains(edit.RemoveEvents, p.name) })
	a.files = slices.DeleteFunc(overlay(a.files, files), func(p part) bool { return slices.Contains(edit.RemoveFiles, p.name) })
	return s.advise(ctx, saved, err, a)
}

// AdviseProcess words the findings of events, against a version of their process and its form. Version 0 is the latest.
func (s *Server) AdviseProcess(ctx context.Context, id string, version int, events []processxml.Event) []string {
	saved := eventParts(events)
	a := &artifact{Ref: Ref{Process, id}, scripts: saved, process: &processDetails{}}
	definition, err := s.processes.Export(ctx, id, version)
	if err != nil {
		return s.advise(ctx, saved, err, a)
	}
	a.process.definition, a.scripts = definition, overlay(eventParts(definition.Events), saved)
	if definition.FormID == 0 {
		return s.advise(ctx, saved, nil, a)
	}
	used, err := s.readPages(ctx, definition.FormID)
	a.process.form = used.ID
	return s.advise(ctx, saved, err, a, used)
}

func formParts(events []form.Event) []part {
	parts := make([]part, len(events))
	for i, e := range events {
		parts[i] = part{name: e.ID, data: []byte(e.Code)}
	}
	return parts
}

// readPages reads only the HTML of a form. With an error, the form that it returns has no files.
func (s *Server) readPages(ctx context.Context, id int) (*artifact, error) {
	a := &artifact{Ref: Ref{Form, strconv.Itoa(id)}, form: &formDetails{id: id}}
	names, err := s.forms.FileNames(ctx, id)
	if err != nil {
		return a, err
	}
	var pages []part
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return !isHTML(name) }) {
		content, err := s.forms.File(ctx, id, 0, name)
		if err != nil {
			return a, err
		}
		pages = append(pages, part{name: name, data: content})
	}
	a.files = pages
	return a, nil
}

// advise checks the saved scripts of the first artifact. If its other parts could not be read, it says so and goes on.
func (s *Server) advise(ctx context.Context, saved []part, unread error, artifacts ...*artifact) (advice []string) {
	names := map[string]string{}
	for _, script := range saved {
		names[artifacts[0].label(script, true)] = script.name
	}
	var all []*check.Artifact
	for i, a := range artifacts {
		indexed := indexedOnServer(a)
		indexed.Context, indexed.Partial = i > 0, unread != nil
		all = append(all, indexed)
	}
	for _, f := range check.Sorted(runRules(ctx, check.NewIndex(all), "", s, "")) {
		if name, wanted := names[f.File]; wanted {
			advice = append(advice, fmt.Sprintf("%s, line %d: %s (%s)", name, f.Line, f.Message, f.Rule))
		}
	}
	if more := len(advice) - maxAdvice; more > 1 {
		advice = append(advice[:maxAdvice], fmt.Sprintf("and %d more findings", more))
	}
	if unread != nil {
		advice = append(advice, fmt.Sprintf("could not read the rest of the %s, so the script was checked alone: %v", artifacts[0].Kind, unread))
	}
	return advice
}
