package ged

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
	"github.com/go-fluig/go-fluig/internal/base/reread"
)

// DeleteOptions adjusts [Service.Delete].
type DeleteOptions struct {
	Recursive bool // allow a folder that is not empty
}

// Delete sends a document to the recycle bin and returns what it was. It refuses
// forms and cards, which have their own guards in package form.
//
// Fluig API: DELETE /content-management/api/v2/documents/{id}
func (s *Service) Delete(ctx context.Context, id int, opts DeleteOptions) (Document, error) {
	if err := checkNotRoot(id); err != nil {
		return Document{}, err
	}
	doc, err := s.Describe(ctx, id)
	if err != nil {
		return Document{}, err
	}
	change, err := s.deletion(ctx, doc, opts)
	if err == nil {
		err = s.client.ProposeIfUnchanged(ctx, change, func(ctx context.Context) (bool, error) {
			if doc.Kind == KindFolder && !opts.Recursive {
				inside, err := fluig.Collect(s.List(ctx, id))
				return len(inside) == 0, err
			}
			return reread.Same(doc, func(ctx context.Context) (Document, error) { return s.Describe(ctx, id) })(ctx)
		})
	}
	if err != nil {
		return Document{}, err
	}
	err = s.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodDelete, Path: fluig.Path(api+"/documents/%v", id)}, nil)
	return doc, fluig.Settle(ctx, fmt.Sprintf("deleting document %d", id), err, func(ctx context.Context) (bool, error) {
		listed, err := s.Listed(ctx, id)
		return !listed, err
	})
}

func (s *Service) deletion(ctx context.Context, doc Document, opts DeleteOptions) (fluig.Change, error) {
	change := fluig.Change{Action: "delete", Kind: fluig.KindDocument, ID: strconv.Itoa(doc.ID),
		Details: map[string]any{"name": doc.Name, "kind": doc.Kind, "folderId": doc.ParentID}}
	switch doc.Kind {
	case KindForm, KindCard, KindUnlisted:
		return change, fluig.Errorf(fluig.ErrInvalid, "document %d (%q) is not a file or a folder (its kind is %s); nothing was deleted", doc.ID, doc.Name, doc.Kind).
			WithHint("forms and cards have their own delete operations")
	case KindFolder:
		inside, err := fluig.Collect(s.List(ctx, doc.ID))
		if len(inside) == 0 {
			return change, err
		}
		if !opts.Recursive {
			return change, fluig.Errorf(fluig.ErrConflict, "folder %d (%q) is not empty; nothing was deleted", doc.ID, doc.Name).
				WithHint("ask for a recursive delete to remove its contents too")
		}
		change.Warnings = []string{fmt.Sprintf("its contents are deleted too: %d directly inside, and everything below them", len(inside))}
	default:
	}
	return change, nil
}

// Listed reports whether a document shows in its folder. One in the recycle bin
// does not, even on a server that still gives its metadata.
func (s *Service) Listed(ctx context.Context, id int) (bool, error) {
	doc, err := s.Describe(ctx, id)
	if errors.Is(err, fluig.ErrNotFound) {
		return false, nil
	}
	return err == nil && doc.Kind != KindUnlisted, err
}

// Restore brings a document, or a form, back from the recycle bin.
//
// Fluig API: ECMDocumentService restoreDocument
func (s *Service) Restore(ctx context.Context, id int) (Document, error) {
	if err := wire.CheckID("document", id); err != nil {
		return Document{}, err
	}
	if err := s.client.Propose(ctx, fluig.Change{Action: "restore", Kind: fluig.KindDocument, ID: strconv.Itoa(id)}); err != nil {
		return Document{}, err
	}
	_, err := wire.Write(ctx, s.client, documentService, "restoreDocument", []soap.Part{
		soap.Value("user", soap.Login), soap.Value("password", soap.Password), soap.Value("companyId", soap.Company),
		soap.Value("documentId", id), soap.Value("colleagueId", soap.UserCode),
	})
	err = fluig.Settle(ctx, fmt.Sprintf("restoring document %d", id), err, func(ctx context.Context) (bool, error) { return s.Listed(ctx, id) })
	if err != nil {
		return Document{}, err
	}
	doc, err := s.Describe(ctx, id)
	if err != nil {
		return Document{}, fluig.Errorf(fluig.ErrPartial, "document %d was restored, but could not be described: %w", id, err)
	}
	return doc, nil
}
