package bpm

import (
	"cmp"
	"context"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// MaxUploadSize is the most that the files of one start or move may add up to, in bytes.
// They travel inside a single SOAP message.
const MaxUploadSize = 64 << 20

// Attachment is a document tied to a request.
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

// Content is a file on its way from the server. The caller closes it.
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

// DossierOptions says what a dossier holds. The zero value masks form data and leaves files out.
type DossierOptions struct {
	RevealForms   bool
	OriginalFiles bool // only in the ZIP
}

// Dossier returns the server's own report on a request, as text of no documented layout.
//
// Fluig API: GET /process-management/api/v2/workflow-exporter/{id}
func (s *Service) Dossier(ctx context.Context, id int, opts DossierOptions) (string, error) {
	if opts.OriginalFiles {
		return "", fluig.Errorf(fluig.ErrInvalid, "original files come only in the ZIP dossier").WithHint("name a file to write")
	}
	if _, err := s.readRequest(ctx, id); err != nil {
		return "", err
	}
	query := url.Values{"anonymizeForms": {strconv.FormatBool(!opts.RevealForms)}}
	text, err := s.client.Bytes(ctx, fluig.Request{Effect: fluig.Read, Path: fluig.Path(api+"/workflow-exporter/%v", id), Query: query, Accept: "text/plain"})
	return string(text), err
}

// OpenDossier streams the server's report on a request as a ZIP file.
//
// Fluig API: GET /process-management/api/v2/workflow-exporter/{id}/download
func (s *Service) OpenDossier(ctx context.Context, id int, opts DossierOptions) (*Content, error) {
	if _, err := s.readRequest(ctx, id); err != nil {
		return nil, err
	}
	query := url.Values{"anonymizeForms": {strconv.FormatBool(!opts.RevealForms)}, "requestOriginalFiles": {strconv.FormatBool(opts.OriginalFiles)}}
	return s.download(ctx, fluig.Request{Effect: fluig.Read, Path: fluig.Path(api+"/workflow-exporter/%v/download", id), Query: query, Accept: "application/zip"})
}

// File is an attachment to send with a start or a move.
type File struct {
	Name    string // without a folder
	Content []byte
}

func (f File) String() string { return f.Name + " (" + strconv.Itoa(len(f.Content)) + " bytes)" }

func checkFiles(files []File) error {
	total := 0
	for i, f := range files {
		switch total += len(f.Content); {
		case strings.TrimSpace(f.Name) == "" || strings.ContainsAny(f.Name, `/\`):
			return fluig.Errorf(fluig.ErrInvalid, "%q is not a name for an attachment", f.Name).WithHint("give a file name without folders")
		case slices.ContainsFunc(files[:i], func(other File) bool { return strings.EqualFold(other.Name, f.Name) }):
			return fluig.Errorf(fluig.ErrInvalid, "two attachments are named %q", f.Name).WithHint("rename one of them")
		case total > MaxUploadSize:
			return fluig.Errorf(fluig.ErrInvalid, "the attachments add up to more than %d MiB", MaxUploadSize>>20).WithHint("send them in separate moves")
		}
	}
	return nil
}

// filesPart numbers the files after those that the request already has.
func filesPart(files []File, requestID, lastSequence int) soap.Part {
	var items []soap.Part
	for i, f := range files {
		items = append(items, soap.Group("item",
			soap.Value("attachmentSequence", lastSequence+i+1),
			soap.Group("attachments", soap.Value("attach", true), soap.Value("editing", false), soap.Value("fileName", f.Name),
				soap.Value("fileSize", len(f.Content)), soap.Value("filecontent", f.Content), soap.Value("principal", false)),
			soap.Value("companyId", soap.Company), soap.Value("deleted", false), soap.Value("description", f.Name), soap.Value("fileName", f.Name),
			soap.Value("newAttach", true), soap.Value("processInstanceId", requestID), soap.Value("size", len(f.Content))))
	}
	return soap.Group("attachments", items...)
}

// missingFiles warns of each file that does not show among the attachments after lastSequence.
func (s *Service) missingFiles(ctx context.Context, id int, files []File, lastSequence int) (warnings []string) {
	if len(files) == 0 {
		return nil
	}
	list, err := s.Attachments(ctx, id)
	if err != nil {
		return []string{"the attachments could not be read back: " + err.Error()}
	}
	for _, f := range files {
		if !slices.ContainsFunc(list, func(a Attachment) bool {
			return a.Sequence > lastSequence && (a.Name == f.Name || a.Description == f.Name)
		}) {
			warnings = append(warnings, f.Name+" does not show among the attachments")
		}
	}
	return warnings
}
