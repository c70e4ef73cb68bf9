package bpm

import (
	"context"
	"net/url"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
)

// DossierOptions says what a dossier holds. The zero value masks form data and leaves files out.
type DossierOptions struct {
	RevealForms   bool
	OriginalFiles bool // only in the ZIP
}

// Dossier returns the server's own report on a request, as text. Its layout is not documented.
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
