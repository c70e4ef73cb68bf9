package bpm

import (
	"cmp"
	"context"
	"io"
	"net/url"

	"github.com/go-fluig/go-fluig/fluig"
)

// Attachment is a document that belongs to a request.
type Attachment struct {
	RequestID   int        `json:"processInstanceId"`
	Sequence    int        `json:"attachmentSequence"`
	Name        string     `json:"documentName"` // from the server: not safe to use as a path
	Description string     `json:"documentDescription"`
	DocumentID  int        `json:"documentId"`
	Version     int        `json:"documentVersion"`
	MainForm    bool       `json:"mainForm"` // the request's own form, which is not a file
	Movement    int        `json:"movementSequence"`
	User        User       `json:"user"`
	Date        fluig.Time `json:"date"`
}

// Attachments lists the documents of a request, its form included.
//
// Fluig API: GET /process-management/api/v2/requests/{id}/attachments
func (s *Service) Attachments(ctx context.Context, id int) ([]Attachment, error) {
	if err := checkRequestID(id); err != nil {
		return nil, err
	}
	list, err := fluig.Collect(fluig.Pages[Attachment](ctx, s.client, requestPath(id)+"/attachments", url.Values{"order": {"attachmentSequence"}}))
	if err == nil && len(list) == 0 {
		_, err = s.readRequest(ctx, id)
	}
	for i := range list {
		list[i].RequestID = id
	}
	return list, err
}

// Attachment finds one document of a request. Fluig itself answers an unknown sequence with a permission error.
func (s *Service) Attachment(ctx context.Context, id, sequence int) (Attachment, error) {
	list, err := s.Attachments(ctx, id)
	if err != nil {
		return Attachment{}, err
	}
	var found Attachment
	for _, a := range list {
		if a.Sequence == sequence && a.Version >= found.Version {
			found = a
		}
	}
	if found.Sequence == 0 {
		return found, fluig.Errorf(fluig.ErrNotFound, "request %d has no attachment %d", id, sequence).WithHint("list its attachments to see their sequences")
	}
	return found, nil
}

// Content is a file that is being downloaded. The caller closes it.
type Content struct {
	io.ReadCloser
	ContentType, ContentDisposition string
}

// OpenAttachment streams a file that [Service.Attachments] or [Service.Attachment] returned.
//
// Fluig API: GET /process-management/api/v2/requests/{id}/attachments/{sequence}/download
func (s *Service) OpenAttachment(ctx context.Context, a Attachment) (*Content, error) {
	if a.MainForm {
		return nil, fluig.Errorf(fluig.ErrInvalid, "attachment %d of request %d is its form, not a file", a.Sequence, a.RequestID).
			WithHint("read the request's card instead")
	}
	return s.download(ctx, fluig.Request{
		Effect: fluig.Read, Path: requestPath(a.RequestID) + fluig.Path("/attachments/%v/download", a.Sequence),
		Accept: "*/*", FileName: cmp.Or(a.Name, a.Description, "attachment"),
	})
}

func (s *Service) download(ctx context.Context, req fluig.Request) (*Content, error) {
	resp, err := s.client.Do(ctx, req) //nolint:bodyclose // the caller closes the Content
	if err != nil {
		return nil, err
	}
	return &Content{resp.Body, resp.Header.Get("Content-Type"), resp.Header.Get("Content-Disposition")}, nil
}
