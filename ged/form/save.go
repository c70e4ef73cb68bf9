package form

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// SaveOptions adjusts [Service.Save] and [Service.Replace].
type SaveOptions struct {
	// KeepVersion overwrites the current version, of which the server then keeps no copy.
	KeepVersion bool
}

// Saved is the result of a save or a creation.
type Saved struct {
	Info
	Changes  []string `json:"changes"` // empty when the server already had it all, and nothing was sent
	Warnings []string `json:"warnings,omitempty"`
}

// Save changes a form. Fluig replaces a form as a whole, so Save reads all of it
// first, stops if it cannot, and sends what the edit does not name back as it was.
// An edit that gives or removes each file that the server has lost repairs the form.
//
// Fluig API: ECMCardIndexService updateSimpleCardIndexWithDatasetAndGeneralInfo
func (s *Service) Save(ctx context.Context, id int, edit Edit, opts SaveOptions) (Saved, error) {
	unlock, err := s.client.Lock(ctx, "form "+strconv.Itoa(id))
	if err != nil {
		return Saved{}, err
	}
	defer unlock()
	ctx = holding(ctx, edit.Files)
	current, lost, err := s.ReadAvailable(ctx, id)
	ctx = holding(ctx, current.Files)
	if err == nil {
		err = edit.checkRepairs(id, lost)
	}
	if err != nil {
		return Saved{}, err
	}
	next, err := edit.apply(current)
	if err != nil {
		return Saved{}, err
	}
	saved := Saved{current.Info, changes(current, next, func(a, b string) bool { return a == b }), storageWarnings(edit.Events)}
	if len(saved.Changes) == 0 {
		return saved, nil
	}
	for _, name := range emptyKeptFiles(next, edit) {
		if opts.KeepVersion {
			return Saved{}, fluig.Errorf(fluig.ErrConflict, "file %s of form %d came empty, which also happens when the server cannot read a file, so the version was not overwritten", name, id).
				WithHint("save a new version, or give that file too")
		}
		saved.Warnings = append(saved.Warnings, fmt.Sprintf("file %s came empty and is saved empty; version %d keeps its own copy", name, current.Version))
	}
	change := fluig.Change{
		Action: "update", Kind: fluig.KindForm, ID: strconv.Itoa(id), Before: changedText(current, next), After: changedText(next, current),
		Details:  map[string]any{"title": current.Title, "version": current.Version, "newVersion": !opts.KeepVersion, "changes": saved.Changes},
		Warnings: saved.Warnings,
	}
	if err := s.client.ProposeIfUnchanged(ctx, change, s.isStill(current)); err != nil {
		return Saved{}, err
	}
	saved.Info, err = s.update(ctx, current, next, opts)
	return saved, err
}

// isStill returns a check that nobody has saved a form. It compares the content, which can change
// under the same version, and then the version, because reading the content takes several requests.
func (s *Service) isStill(before Form) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		now, _, err := s.ReadAvailable(ctx, before.ID)
		if err != nil || len(changes(before, now, func(a, b string) bool { return a == b })) > 0 {
			return false, err
		}
		info, err := s.Get(ctx, before.ID)
		return info.Version == before.Version, err
	}
}

func emptyKeptFiles(next Form, edit Edit) (names []string) {
	given := byKey(edit.Files)
	for _, file := range next.Files {
		if _, isGiven := given[file.Name]; !isGiven && len(file.Content) == 0 {
			names = append(names, file.Name)
		}
	}
	return names
}

// Replace makes the form with f's id hold exactly f's files, events and descriptor.
// An empty title, dataset name or main file is kept. It does not move the form.
func (s *Service) Replace(ctx context.Context, f Form, opts SaveOptions) (Saved, error) {
	return s.Save(ctx, f.ID, Edit{
		Title: f.Title, Dataset: f.Dataset, Descriptor: &f.Descriptor, Main: f.Main,
		Files: f.Files, OnlyFiles: true, Events: f.Events, OnlyEvents: true,
	}, opts)
}

func (s *Service) update(ctx context.Context, current, next Form, opts SaveOptions) (Info, error) {
	versionOption := "2"
	if opts.KeepVersion {
		versionOption = "0"
	}
	// In this one operation cardDescription is the title, not the descriptor field.
	_, sendErr := wire.Write(ctx, s.client, cardIndexService, "updateSimpleCardIndexWithDatasetAndGeneralInfo", soap.Auth(
		soap.Value("documentId", next.ID), soap.Value("publisherId", soap.UserCode), soap.Value("cardDescription", next.Title),
		soap.Value("descriptionField", next.Descriptor), soap.Value("datasetName", next.Dataset), next.filesPart(), next.eventsPart(),
		soap.Group("generalInfo", soap.Value("versionOption", versionOption))))
	var stored Form
	err := fluig.Settle(ctx, fmt.Sprintf("saving form %d", next.ID), sendErr, func(ctx context.Context) (_ bool, err error) {
		stored, _, err = s.ReadAvailable(ctx, next.ID)
		lacks, changed := missing(stored, next), stored.Version != current.Version || len(missing(stored, current)) > 0
		if err == nil && sendErr != nil && changed && len(lacks) > 0 { // the change may be someone else's
			err = fmt.Errorf("the form has changed, but does not show: %s", lacks[0])
		}
		return changed || len(lacks) == 0, err
	})
	if err != nil {
		return Info{}, err
	}
	return stored.Info, checkStored(stored, next)
}

func (f Form) filesPart() soap.Part {
	var items []soap.Part
	for _, file := range f.Files {
		items = append(items, wire.Attachment(file.Name, file.Content, file.Name == f.Main))
	}
	return soap.Group("Attachments", items...)
}

func (f Form) eventsPart() soap.Part {
	var items []soap.Part
	for _, event := range f.Events {
		items = append(items, soap.Group("item",
			soap.Value("eventDescription", event.Code), soap.Value("eventId", event.ID), soap.Value("eventVersAnt", false)))
	}
	return soap.Group("customEvents", items...)
}

// missing lists how stored differs from sent. It ignores the settings that the server chooses.
func missing(stored, sent Form) []string {
	if sent.Descriptor == "" {
		stored.Descriptor = ""
	}
	if sent.Dataset == "" {
		stored.Dataset = ""
	}
	if stored.Main == "" {
		sent.Main = ""
	}
	return changes(stored, sent, servertext.StoredAs)
}

func checkStored(stored, sent Form) error {
	if lacks := missing(stored, sent); len(lacks) > 0 {
		return fluig.Errorf(fluig.ErrPartial, "form %d is now at version %d, but it does not show: %s", stored.ID, stored.Version, strings.Join(lacks, "; "))
	}
	return nil
}
