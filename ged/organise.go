package ged

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
	"github.com/go-fluig/go-fluig/internal/base/reread"
)

func checkName(name string) error {
	if strings.TrimSpace(name) == "" || strings.ContainsFunc(name, unicode.IsControl) || !utf8.ValidString(name) {
		return fluig.Errorf(fluig.ErrInvalid, "%q cannot name a document", name).WithHint("give a name that is not blank and has no control characters")
	}
	return nil
}

// checkFileName guards a name that becomes a path on the server's volume.
func checkFileName(name string) error {
	if strings.ContainsAny(name, `/\`) || name == "." || name == ".." {
		return fluig.Errorf(fluig.ErrInvalid, "%q cannot name a file", name).WithHint(`give a name without / or \`)
	}
	return nil
}

func checkNotRoot(id int) error {
	if id == RootID {
		return fluig.Errorf(fluig.ErrInvalid, "the root folder cannot be changed")
	}
	return nil
}

// Mkdir creates a folder. A name that the parent already has is [fluig.ErrConflict].
//
// Fluig API: POST /content-management/api/v2/folders/{parentId}
func (s *Service) Mkdir(ctx context.Context, parentID int, name string) (Document, error) {
	if err := checkName(name); err != nil {
		return Document{}, err
	}
	parent, err := s.folder(ctx, parentID)
	if err != nil {
		return Document{}, err
	}
	if id, err := s.folderNamed(ctx, parentID, name); err != nil {
		return Document{}, err
	} else if id != 0 {
		return Document{}, fluig.Errorf(fluig.ErrConflict, "%q already has a folder named %q, with id %d", parent.Name, name, id)
	}
	details := map[string]any{"folderId": parentID, "folder": parent.Name}
	change := fluig.Change{Action: "create", Kind: fluig.KindFolder, ID: name, Details: details}
	if err := s.client.Propose(ctx, change); err != nil {
		return Document{}, err
	}
	req := fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: fluig.Path(api+"/folders/%v", parentID), JSON: map[string]string{"alias": name}}
	return s.publish(ctx, change, req, parentID, name, func(_ context.Context, doc Document) (bool, error) { return doc.Kind == KindFolder, nil })
}

// Rename changes a document's name.
//
// Fluig API: PATCH /content-management/api/v2/documents/{id}/description
func (s *Service) Rename(ctx context.Context, id int, name string) (Document, error) {
	if err := cmp.Or(checkNotRoot(id), checkName(name)); err != nil {
		return Document{}, err
	}
	doc, err := s.Get(ctx, id)
	if err != nil || doc.Name == name {
		return doc, err
	}
	if err := s.proposeOver(ctx, doc, fluig.Change{Action: "rename", Kind: fluig.KindDocument, ID: strconv.Itoa(id), Before: doc.Name, After: name}); err != nil {
		return Document{}, err
	}
	err = s.client.JSON(ctx, fluig.Request{
		Effect: fluig.Write, Method: http.MethodPatch, Path: fluig.Path(api+"/documents/%v/description", id), JSON: map[string]string{"alias": name},
	}, nil)
	return s.settle(ctx, "renaming", id, err, func(d Document) bool { return strings.TrimSpace(d.Name) == strings.TrimSpace(name) })
}

// proposeOver proposes a change, which is a conflict if the document is no longer as it was read.
func (s *Service) proposeOver(ctx context.Context, before Document, change fluig.Change) error {
	return s.client.ProposeIfUnchanged(ctx, change, reread.Same(before, func(ctx context.Context) (Document, error) { return s.Get(ctx, before.ID) }))
}

func (s *Service) settle(ctx context.Context, doing string, id int, sendErr error, shows func(Document) bool) (doc Document, err error) {
	err = fluig.Settle(ctx, fmt.Sprintf("%s document %d", doing, id), sendErr, func(ctx context.Context) (bool, error) {
		doc, err = s.Get(ctx, id)
		return shows(doc), err
	})
	return doc, err
}

// Move puts a document in another folder. A folder cannot go into itself or below itself.
//
// Fluig API: ECMDocumentService moveDocument
func (s *Service) Move(ctx context.Context, id, folderID int) (Document, error) {
	if err := checkNotRoot(id); err != nil {
		return Document{}, err
	}
	doc, err := s.Get(ctx, id)
	if err != nil || doc.ParentID == folderID {
		return doc, err
	}
	folder, err := s.destination(ctx, doc, folderID)
	if err != nil {
		return Document{}, err
	}
	details := map[string]any{"name": doc.Name, "fromFolderId": doc.ParentID, "folderId": folderID, "folder": folder.Name}
	if err := s.proposeOver(ctx, doc, fluig.Change{Action: "move", Kind: fluig.KindDocument, ID: strconv.Itoa(id), Details: details}); err != nil {
		return Document{}, err
	}
	var answer struct {
		Result string `xml:"result"`
	}
	err = documentService.Do(ctx, s.client, soap.Call{Effect: fluig.Write, Operation: "moveDocument", Parts: soap.Auth(
		soap.List("documentIds", id), soap.Value("colleagueId", soap.UserCode), soap.Value("destFolderId", folderID))}, &answer)
	if _, reason, refused := strings.Cut(answer.Result, "[NOK]"); refused {
		err = wire.Refusal(s.client, strings.TrimLeft(reason, " -"))
	}
	return s.settle(ctx, "moving", id, err, func(d Document) bool { return d.ParentID == folderID })
}

func (s *Service) destination(ctx context.Context, doc Document, folderID int) (Document, error) {
	folder, err := s.folder(ctx, folderID)
	if err != nil || doc.Kind != KindFolder {
		return folder, err
	}
	above, err := s.Path(ctx, RootID, folderID)
	if slices.ContainsFunc(above, func(d Document) bool { return d.ID == doc.ID }) {
		err = fluig.Errorf(fluig.ErrInvalid, "folder %d (%q) cannot move into itself", doc.ID, doc.Name)
	}
	return folder, err
}
