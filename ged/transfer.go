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

// TransferOptions adjusts a download or an upload.
type TransferOptions struct {
	// Progress is told how many bytes have moved. total is -1 when unknown.
	Progress func(done, total int64)
}

func (o TransferOptions) watch(r io.Reader, total int64) io.Reader {
	if o.Progress == nil {
		return r
	}
	return &progressReader{Reader: r, total: total, report: o.Progress}
}

type progressReader struct {
	io.Reader
	done, total int64
	report      func(done, total int64)
}

func (p *progressReader) Read(buffer []byte) (int, error) {
	n, err := p.Reader.Read(buffer)
	p.done += int64(n)
	p.report(p.done, p.total)
	return n, err
}

// Content is a file on its way from the server. The caller closes it.
type Content struct {
	io.ReadCloser
	Size               int64  // -1 when unknown
	ContentType        string // unreliable
	ContentDisposition string
}

// Open starts to read the current version of a document that a listing or [Service.Get] returned.
//
// Fluig API: GET /content-management/api/v2/documents/{id}/stream
func (s *Service) Open(ctx context.Context, doc Document) (*Content, error) {
	if err := checkHasFile(doc); err != nil {
		return nil, err
	}
	//nolint:bodyclose // the Content owns it
	resp, err := s.client.Do(ctx, fluig.Request{
		Effect: fluig.Read, Path: fluig.Path(api+"/documents/%v/stream", doc.ID), Accept: "*/*", FileName: SafeName(doc.Name),
	})
	if failed, ok := errors.AsType[*fluig.Error](err); ok && failed.ServerCode == "NoSuchFileException" {
		return nil, fluig.Errorf(fluig.ErrServer, "document %d (%q) exists, but its file is gone from the server's storage volume", doc.ID, doc.Name).
			WithHint("ask the server's administrator to restore the volume")
	}
	if err != nil {
		return nil, err
	}
	return &Content{resp.Body, resp.ContentLength, resp.Header.Get("Content-Type"), resp.Header.Get("Content-Disposition")}, nil
}

func checkHasFile(doc Document) error {
	switch doc.Kind {
	case KindFolder, KindForm, KindCard, KindArticle, KindExternal:
		return fluig.Errorf(fluig.ErrInvalid, "document %d (%q) is of kind %s, and has no file to download", doc.ID, doc.Name, doc.Kind)
	}
	return nil
}

// Downloaded describes a finished download.
type Downloaded struct {
	Document           Document
	Bytes              int64
	ContentType        string
	ContentDisposition string
}

// Download streams a document's file to w. After an error, w may hold part of it.
func (s *Service) Download(ctx context.Context, id int, w io.Writer, opts TransferOptions) (Downloaded, error) {
	doc, err := s.Get(ctx, id)
	if err != nil {
		return Downloaded{}, err
	}
	content, err := s.Open(ctx, doc)
	if err != nil {
		return Downloaded{}, err
	}
	defer content.Close()
	written, err := io.Copy(w, opts.watch(content, content.Size))
	if err == nil && written == 0 { // also the answer for what is not a file
		if doc, err = s.Describe(ctx, id); err == nil {
			err = checkEmpty(doc)
		}
	}
	return Downloaded{doc, written, content.ContentType, content.ContentDisposition}, err
}

func checkEmpty(doc Document) error {
	if doc.Kind == KindUnlisted || (doc.Kind == KindFile && doc.Size > 0) {
		return fluig.Errorf(fluig.ErrBadAnswer, "the server sent nothing for document %d (%q), which it does not list as an empty file", doc.ID, doc.Name)
	}
	return checkHasFile(doc)
}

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
	if err := s.client.Propose(ctx, fluig.Change{Action: "create", Kind: "document", ID: name, Details: details}); err != nil {
		return Document{}, err
	}
	open := func() io.Reader { return io.NewSectionReader(content, 0, size) }
	req := wire.Upload(fluig.Path(api+"/documents/upload/%v/%v/publish", name, folderID), nil, name, size,
		func() io.Reader { return opts.watch(open(), size) })
	return s.publish(ctx, req, folderID, name, func(ctx context.Context, doc Document) (bool, error) {
		if doc.Kind != KindFile {
			return false, nil
		}
		return s.holds(ctx, doc, open())
	})
}

// checkUploadSize leaves the decision to the server when that does not tell its limit.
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
func (s *Service) publish(ctx context.Context, req fluig.Request, folderID int, name string, isOurs func(context.Context, Document) (bool, error)) (Document, error) {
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

// Replace gives a file new content, and keeps its id and name. It refuses if the
// server no longer has the version that doc names.
//
// Fluig API: ECMDocumentService updateSimpleDocument
func (s *Service) Replace(ctx context.Context, doc Document, content []byte) (Document, error) {
	if doc.Kind != KindFile || len(content) > MaxReplaceSize {
		return Document{}, fluig.Errorf(fluig.ErrInvalid, "document %d (%q) cannot be replaced: that takes a file, of at most %d MiB", doc.ID, doc.Name, MaxReplaceSize>>20).
			WithHint("upload it under another name")
	}
	current, err := s.Get(ctx, doc.ID)
	if err != nil {
		return Document{}, err
	}
	if current.Version != doc.Version {
		return Document{}, fluig.Errorf(fluig.ErrConflict, "document %d (%q) went from version %d to %d meanwhile", doc.ID, doc.Name, doc.Version, current.Version)
	}
	details := map[string]any{"name": current.Name, "version": current.Version, "bytes": len(content)}
	if err := s.client.Propose(ctx, fluig.Change{Action: "update", Kind: "document", ID: strconv.Itoa(doc.ID), Details: details}); err != nil {
		return Document{}, err
	}
	_, err = wire.Write(ctx, s.client, documentService, "updateSimpleDocument", soap.Auth(
		soap.Value("documentId", doc.ID), soap.Value("publisherId", soap.UserCode), soap.Value("documentDescription", current.Name),
		soap.Group("Attachments", wire.Attachment(SafeName(current.Name), content, true))))
	err = fluig.Settle(ctx, fmt.Sprintf("replacing document %d", doc.ID), err, func(ctx context.Context) (done bool, err error) {
		if current, err = s.Get(ctx, doc.ID); err != nil {
			return false, err
		}
		return s.holds(ctx, current, bytes.NewReader(content))
	})
	return current, err
}
