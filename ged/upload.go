package ged

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
)

// MaxReplaceSize is the largest content that [Service.Replace] takes, in bytes. It travels inside XML, in memory.
const MaxReplaceSize = 32 << 20

// Upload streams size bytes into a folder as a new document. Fluig may then hold two documents of one name.
//
// Fluig API: POST /content-management/api/v2/documents/upload/{name}/{folderId}/publish
func (s *Service) Upload(ctx context.Context, folderID int, name string, content io.ReaderAt, size int64, opts TransferOptions) (Document, error) {
	if err := cmp.Or(checkName(name), checkFileName(name)); err != nil {
		return Document{}, err
	}
	folder, err := s.folder(ctx, folderID)
	if err != nil {
		return Document{}, err
	}
	if err := s.checkUploadSize(ctx, name, size); err != nil {
		return Document{}, err
	}
	details := map[string]any{"folderId": folderID, "folder": folder.Name, "bytes": size}
	change := fluig.Change{Action: "create", Kind: fluig.KindDocument, ID: name, Details: details}
	if err := s.client.Propose(ctx, change); err != nil {
		return Document{}, err
	}
	open := func() io.Reader { return io.NewSectionReader(content, 0, size) }
	req := wire.Upload(fluig.Path(api+"/documents/upload/%v/%v/publish", name, folderID), nil, name, size,
		func() io.Reader { return opts.watch(open(), size) })
	return s.publish(ctx, change, req, folderID, name, func(ctx context.Context, doc Document) (bool, error) {
		if doc.Kind != KindFile {
			return false, nil
		}
		return s.holds(ctx, doc, open())
	})
}

// checkUploadSize leaves the decision to the server when the server does not report its limit.
//
// Fluig API: GET /content-management/api/v2/documents/maxUploadSize
func (s *Service) checkUploadSize(ctx context.Context, name string, size int64) error {
	if size <= 1<<20 {
		return nil
	}
	if s.uploadLimit.Load() == 0 {
		var answer struct{ MaxUploadSize int64 }
		err := s.client.JSON(ctx, fluig.Request{Effect: fluig.Read, Path: api + "/documents/maxUploadSize"}, &answer)
		if err != nil && !wire.Answered(err) {
			return err
		}
		s.uploadLimit.Store(cmp.Or(max(answer.MaxUploadSize, 0), math.MaxInt64))
	}
	if limit := s.uploadLimit.Load(); size > limit {
		return fluig.Errorf(fluig.ErrInvalid, "%s has %d bytes, and the server takes at most %d", name, size, limit).
			WithHint("split the file, or ask the administrator to raise the upload limit")
	}
	return nil
}

// publish sends a request that creates a document, and reads that back. When the
// answer is lost, isOurs tells it from others of the same name.
func (s *Service) publish(ctx context.Context, change fluig.Change, req fluig.Request, folderID int, name string, isOurs func(context.Context, Document) (bool, error)) (Document, error) {
	var answer struct{ DocumentID fluig.Int }
	sendErr := s.client.JSON(ctx, req, &answer)
	if sendErr == nil && answer.DocumentID == 0 {
		sendErr = s.client.BadAnswer(req, errors.New("no documentId"))
	}
	var created Document
	err := fluig.Settle(ctx, fmt.Sprintf("creating %q in folder %d", name, folderID), sendErr, func(ctx context.Context) (done bool, err error) {
		if sendErr == nil {
			created, err = s.Get(ctx, int(answer.DocumentID))
			return created.ParentID == folderID, err
		}
		for doc, err := range s.List(ctx, folderID) {
			if err == nil && doc.Name == name {
				done, err = isOurs(ctx, doc)
			}
			if done || err != nil {
				created = doc
				return done, err
			}
		}
		return false, nil
	})
	s.client.Created(change, wire.NewID("", cmp.Or(int(answer.DocumentID), created.ID)), err)
	return created, err
}

// holds reports whether a document's file has exactly that content.
func (s *Service) holds(ctx context.Context, doc Document, content io.Reader) (bool, error) {
	stored, err := s.Open(ctx, doc)
	if err != nil {
		return false, err
	}
	defer stored.Close()
	theirs, ours := sha256.New(), sha256.New()
	if _, err := io.Copy(theirs, stored); err != nil {
		return false, err
	}
	_, err = io.Copy(ours, content)
	return bytes.Equal(theirs.Sum(nil), ours.Sum(nil)), err
}

// Replace gives a file new content, and keeps its id, its name and the stored file's name. It refuses if the
// server no longer has the version that doc names.
//
// Fluig API: ECMDocumentService updateSimpleDocument
func (s *Service) Replace(ctx context.Context, doc Document, content []byte) (Document, error) {
	if doc.Kind != KindFile || len(content) > MaxReplaceSize {
		return Document{}, fluig.Errorf(fluig.ErrInvalid, "document %d (%q) cannot be replaced: only a file of at most %d MiB can be", doc.ID, doc.Name, MaxReplaceSize>>20).
			WithHint("upload it under another name")
	}
	current, err := s.Get(ctx, doc.ID)
	if err != nil {
		return Document{}, err
	}
	if current.Version != doc.Version {
		return Document{}, fluig.Errorf(fluig.ErrConflict, "document %d (%q) went from version %d to %d meanwhile", doc.ID, doc.Name, doc.Version, current.Version)
	}
	if doc.FileName == "" { // only a listing has the stored file's name
		listed, err := s.Describe(ctx, doc.ID)
		if err != nil {
			return Document{}, err
		}
		doc.FileName = listed.FileName
	}
	details := map[string]any{"name": current.Name, "version": current.Version, "bytes": len(content)}
	if err := s.proposeOver(ctx, current, fluig.Change{Action: "update", Kind: fluig.KindDocument, ID: strconv.Itoa(doc.ID), Details: details}); err != nil {
		return Document{}, err
	}
	_, err = wire.Write(ctx, s.client, documentService, "updateSimpleDocument", soap.Auth(
		soap.Value("documentId", doc.ID), soap.Value("publisherId", soap.UserCode), soap.Value("documentDescription", current.Name),
		soap.Group("Attachments", wire.Attachment(cmp.Or(doc.FileName, SafeName(current.Name)), content, true))))
	err = fluig.Settle(ctx, fmt.Sprintf("replacing document %d", doc.ID), err, func(ctx context.Context) (done bool, err error) {
		if current, err = s.Get(ctx, doc.ID); err != nil {
			return false, err
		}
		return s.holds(ctx, current, bytes.NewReader(content))
	})
	return current, err
}
