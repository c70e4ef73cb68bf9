package ged

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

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

// Content is a file that is being downloaded. The caller closes it.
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
		Effect: fluig.Read, Path: fluig.Path(api+"/documents/%v/stream", doc.ID), Accept: "*/*", FileName: doc.LocalName(),
	})
	if failed, ok := errors.AsType[*fluig.Error](err); ok && failed.ServerCode == "NoSuchFileException" {
		return nil, fluig.Errorf(fluig.ErrServer, "document %d (%q) exists, but its file is gone from the server's storage volume", doc.ID, doc.Name).
			WithHint("ask the server's administrator to restore the volume")
	}
	if err != nil {
		return nil, err
	}
	body := resp.Body
	if doc.Size > 0 {
		body = &notEmpty{ReadCloser: body, doc: doc}
	}
	return &Content{body, resp.ContentLength, resp.Header.Get("Content-Type"), resp.Header.Get("Content-Disposition")}, nil
}

// notEmpty fails if a file that is listed with a size has no content.
type notEmpty struct {
	io.ReadCloser
	doc     Document
	started bool
}

func (r *notEmpty) Read(buffer []byte) (int, error) {
	n, err := r.ReadCloser.Read(buffer)
	if r.started = r.started || n > 0; !r.started && errors.Is(err, io.EOF) {
		return 0, sentNothing(r.doc)
	}
	return n, err
}

func sentNothing(doc Document) error {
	return fluig.Errorf(fluig.ErrBadAnswer, "the server sent nothing for document %d (%q), although it is not listed as an empty file", doc.ID, doc.Name)
}

func checkHasFile(doc Document) error {
	switch doc.Kind {
	case KindFolder, KindForm, KindCard, KindArticle, KindExternal:
		return fluig.Errorf(fluig.ErrInvalid, "document %d (%q) is of kind %s, and has no file to download", doc.ID, doc.Name, doc.Kind)
	default:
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
	return s.DownloadAs(ctx, id, func(_ string, copyTo func(io.Writer) error) error { return copyTo(w) }, opts)
}

// DownloadAs is [Service.Download] for a caller that names its file after the document. The extension
// arrives with the content, so save gets the [Document.LocalName] and a function that streams the file.
func (s *Service) DownloadAs(ctx context.Context, id int, save func(name string, copyTo func(io.Writer) error) error, opts TransferOptions) (Downloaded, error) {
	doc, err := s.Get(ctx, id)
	if err != nil {
		return Downloaded{}, err
	}
	content, err := s.Open(ctx, doc)
	if err != nil {
		return Downloaded{}, err
	}
	defer content.Close()
	doc.FileName = strings.ToValidUTF8(fileNameIn(content.ContentDisposition), "_")
	got := Downloaded{Document: doc, ContentType: content.ContentType, ContentDisposition: content.ContentDisposition}
	err = save(doc.LocalName(), func(w io.Writer) (err error) {
		if got.Bytes, err = io.Copy(w, opts.watch(content, content.Size)); err != nil || got.Bytes > 0 {
			return err
		}
		// An empty answer is also what comes for a document that is not a file.
		if got.Document, err = s.Describe(ctx, id); err != nil {
			return err
		}
		return checkEmpty(got.Document)
	})
	return got, err
}

func checkEmpty(doc Document) error {
	if doc.Kind == KindUnlisted || (doc.Kind == KindFile && doc.Size > 0) {
		return sentNothing(doc)
	}
	return checkHasFile(doc)
}
