package undo

import (
	"context"
	"regexp"
	"slices"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
)

// keepNeeded keeps what the call created for a process version that could not be
// removed, and what those items need too. Removing them would break the process.
func keepNeeded(steps []*step, version *step) {
	if version.Kind != fluig.KindProcessVersion || !slices.Contains([]Outcome{Failed, Unknown, Deactivated, ChangedSince}, version.Outcome) {
		return
	}
	// A version that was imported and released is two steps, and the last decides.
	for _, later := range steps[slices.Index(steps, version)+1:] {
		if later.Kind == fluig.KindProcessVersion && later.ID == version.ID {
			return
		}
	}
	note := version.item.String() + " stays and needs it"
	if version.now == nil {
		note = version.item.String() + " may be there and need it"
	}
	for users := []*step{version}; len(users) > 0; users = users[1:] {
		for _, s := range steps {
			if s.Outcome == Planned && s.item.Before == nil && users[0].needs(s) {
				s.Outcome, s.Note = Kept, note
				users = append(users, s)
			}
		}
	}
}

func (s *step) needs(other *step) bool {
	if s.now == nil { // it could not be seen, so nothing that a process uses is safe to remove
		return slices.Contains([]string{fluig.KindDataset, fluig.KindMechanism, fluig.KindForm}, other.Kind)
	}
	switch other.Kind {
	case fluig.KindDataset, fluig.KindMechanism:
		return s.mentions(other.ID)
	case fluig.KindForm:
		f, _ := decode[form.Form](other.now) // read has just encoded it
		def := s.definition()
		return def != nil && def.FormID == number(other.ID) || f != nil && s.mentions(f.Dataset)
	case fluig.KindFolder:
		return s.folder() == number(other.ID)
	case fluig.KindProcessVersion:
		processID, _ := other.item.pair()
		def := s.definition()
		return def != nil && slices.Contains(def.Requirements().Subprocesses, processID)
	}
	return false
}

// mentions looks for a name in all of an item's text, as scripts call datasets by name.
func (s *step) mentions(name string) bool {
	word, err := regexp.Compile(`(?i)(^|\W)` + regexp.QuoteMeta(name) + `($|\W)`)
	files := s.item.shown(s.now)
	return name != "" && err == nil && slices.ContainsFunc(files, func(file File) bool { return word.Match(file.Content) })
}

// definition is nil for anything but a process version.
func (s *step) definition() *processxml.Definition {
	if v, _ := decode[versionState](s.now); s.Kind == fluig.KindProcessVersion {
		if def, err := processxml.Parse([]byte(v.XML)); err == nil {
			return def
		}
	}
	return nil
}

// folder is 0 for what lies in none.
func (s *step) folder() int {
	switch s.Kind {
	case fluig.KindForm:
		f, _ := decode[form.Form](s.now)
		return f.ParentID
	case fluig.KindFolder:
		doc, _ := decode[documentState](s.now)
		return doc.Folder
	}
	return 0
}

// foreseeRelease makes a dry run say so if Fluig will not withdraw a release.
func (s *step) foreseeRelease(ctx context.Context, server *server) {
	if s.Kind != fluig.KindProcessVersion || s.now == nil {
		return
	}
	now, _ := decode[versionState](s.now)
	if want, _ := decode[versionState](s.item.Before); now.Draft || want != nil && !want.Draft {
		return
	}
	processID, version := s.item.pair()
	_, err := bpm.New(server.client.ReadOnly().OnChange(nil)).Withdraw(ctx, processID, number(version))
	if fluig.CodeOf(err) == fluig.ErrRefused {
		s.Outcome, s.Note, s.Diff = Failed, "it would stay released: "+err.Error(), ""
	}
}
