package form

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// persistenceType is Fluig's number for the storage. Its tools recommend tables of the form's own.
func (f Form) persistenceType() int {
	if f.SharedTable {
		return 0
	}
	return 1
}

// Create publishes a form in the folder f.ParentID, and returns its id. It needs
// a title and a dataset name that no other form has. f.ID and f.Version are ignored.
//
// Fluig API: ECMCardIndexService createSimpleCardIndexWithDatasetPersisteType
func (s *Service) Create(ctx context.Context, f Form) (Saved, error) {
	f, err := f.checkedAsNew()
	if err != nil {
		return Saved{}, err
	}
	if err := s.checkDatasetIsFree(ctx, f.Dataset); err != nil {
		return Saved{}, err
	}
	saved, err := s.create(ctx, f, func() (int, error) {
		receipt, err := wire.Write(ctx, s.client, cardIndexService, "createSimpleCardIndexWithDatasetPersisteType", soap.Auth(
			soap.Value("parentDocumentId", f.ParentID), soap.Value("publisherId", soap.UserCode), soap.Value("documentDescription", f.Title),
			soap.Value("cardDescription", f.Descriptor), soap.Value("datasetName", f.Dataset), f.filesPart(), f.eventsPart(),
			soap.Value("persistenceType", f.persistenceType())))
		return receipt.ID, err
	})
	if err != nil {
		return saved, err
	}
	stored, err := s.Read(holding(ctx, f.Files), saved.ID)
	if err != nil {
		return saved, fluig.Errorf(fluig.ErrPartial, "form %d was created, but reading it back failed: %s", saved.ID, err.Error())
	}
	saved.Info = stored.Info
	return saved, checkStored(stored, f)
}

func (f Form) checkedAsNew() (Form, error) {
	if err := cmp.Or(wire.CheckID("folder", f.ParentID), checkNames("file", keysOf(f.Files)), checkNames("event", keysOf(f.Events))); err != nil {
		return f, err
	}
	return f.checked()
}

func (s *Service) checkDatasetIsFree(ctx context.Context, dataset string) error {
	if strings.TrimSpace(dataset) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "a new form needs a dataset name")
	}
	forms, err := s.List(ctx)
	if i := slices.IndexFunc(forms, func(f Info) bool { return strings.EqualFold(f.Dataset, dataset) }); i >= 0 {
		return fluig.Errorf(fluig.ErrConflict, "form %d (%q) already has the dataset name %s", forms[i].ID, forms[i].Title, forms[i].Dataset)
	}
	return err
}

// Import publishes the form in a ZIP, whose events folder holds the scripts. Files
// in other folders lose the folder's name, as a form has none. Of
// f it takes Title, ParentID and, when set, Main, Dataset and Descriptor. Unlike
// [Service.Create] it needs no SOAP, and so works with OAuth keys.
//
// Fluig API: POST /ecm-forms/api/v2/cardindex
func (s *Service) Import(ctx context.Context, f Form, archive []byte) (_ Saved, err error) {
	if f.Files, f.Events, err = unpack(archive); err != nil {
		return Saved{}, err
	}
	if f, err = f.checkedAsNew(); err != nil {
		return Saved{}, err
	}
	// Packing it again gives the only layout that the vendor documents.
	var packed bytes.Buffer
	if err := f.WriteZIP(&packed); err != nil {
		return Saved{}, err
	}
	fields := slices.DeleteFunc([][2]string{
		{"formName", f.Title}, {"parentId", strconv.Itoa(f.ParentID)}, {"mainFile", f.Main},
		{"descriptorField", f.Descriptor}, {"datasetName", f.Dataset}, {"persistenceType", strconv.Itoa(f.persistenceType())},
	}, func(field [2]string) bool { return field[1] == "" })
	req := wire.Upload(api, fields, "form.zip", int64(packed.Len()), func() io.Reader { return bytes.NewReader(packed.Bytes()) })
	var answer struct {
		DocumentID                   fluig.Int // not declared, so it may be absent
		DatasetName, CardDescription string
	}
	saved, err := s.create(ctx, f, func() (int, error) {
		err := s.client.JSON(ctx, req, &answer)
		return int(answer.DocumentID), err
	})
	if err != nil {
		return saved, err
	}
	stored, err := s.Read(holding(ctx, f.Files), saved.ID)
	if err != nil {
		saved.Dataset, saved.Descriptor = cmp.Or(answer.DatasetName, saved.Dataset), cmp.Or(answer.CardDescription, saved.Descriptor)
		saved.Warnings = append(saved.Warnings, "the form exists, but its files could not be read back: "+err.Error())
		return saved, nil //nolint:nilerr // reading needs SOAP, which this credential may not be able to use
	}
	saved.Info = stored.Info
	return saved, checkStored(stored, f)
}

// create runs send, which returns the new id if the server tells it. Otherwise the
// form is the one of that title which the folder did not have before.
func (s *Service) create(ctx context.Context, f Form, send func() (int, error)) (Saved, error) {
	before, err := s.formsWithTitle(ctx, f)
	if err != nil {
		return Saved{}, err
	}
	saved := Saved{f.Info, changes(Form{Info: f.Info, Main: f.Main}, f, servertext.StoredAs), storageWarnings(f.Events)}
	if len(before) > 0 {
		saved.Warnings = append(saved.Warnings, fmt.Sprintf("the folder already has a form with this title: %v", before))
	}
	change := fluig.Change{
		Action: "create", Kind: fluig.KindForm, ID: f.Title, After: changedText(f, Form{}), Warnings: saved.Warnings,
		Details: map[string]any{"folderId": f.ParentID, "dataset": f.Dataset, "mainFile": f.Main, "changes": saved.Changes},
	}
	if err := s.client.Propose(ctx, change); err != nil {
		return Saved{}, err
	}
	saved.ID, err = send()
	err = fluig.Settle(ctx, fmt.Sprintf("creating form %q", f.Title), err, func(ctx context.Context) (_ bool, err error) {
		if saved.ID == 0 {
			if saved.ID, err = s.newFormID(ctx, f, before); saved.ID == 0 {
				return false, err
			}
		}
		doc, err := s.documents.Get(ctx, saved.ID)
		saved.Version = doc.Version
		return true, err
	})
	s.client.Created(change, wire.NewID("", saved.ID), err)
	return saved, err
}

func (s *Service) newFormID(ctx context.Context, f Form, before []int) (int, error) {
	after, err := s.formsWithTitle(ctx, f)
	switch after = slices.DeleteFunc(after, func(id int) bool { return slices.Contains(before, id) }); {
	case err != nil || len(after) == 0:
		return 0, err
	case len(after) > 1:
		return 0, fmt.Errorf("several new forms have that title: %v", after)
	}
	return after[0], nil
}

// formsWithTitle returns the ids of the forms with f's title in f's folder.
func (s *Service) formsWithTitle(ctx context.Context, f Form) (ids []int, err error) {
	title := strings.TrimSpace(f.Title)
	if f.ParentID == ged.RootID { // whose listing may show only folders
		forms, err := s.List(ctx)
		for _, other := range forms {
			if other.ParentID == ged.RootID && strings.TrimSpace(other.Title) == title {
				ids = append(ids, other.ID)
			}
		}
		return ids, err
	}
	for doc, err := range s.documents.List(ctx, f.ParentID) {
		if err != nil {
			return nil, err
		}
		if doc.Kind == ged.KindForm && strings.TrimSpace(doc.Name) == title {
			ids = append(ids, doc.ID)
		}
	}
	return ids, nil
}
