package bpm

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
)

// Import adds def as a new version, reads it back, and releases it if asked. Existing versions,
// drafts included, are untouched. A failure after the version was made is [fluig.ErrPartial], and
// the Publication names the draft that was left.
//
// Fluig API: POST /process-management/api/v2/processes[/{processId}]/import/xml
func (s *Service) Import(ctx context.Context, def *processxml.Definition, opts PublishOptions) (Publication, error) {
	unlock, err := s.lockProcess(ctx, def.ID)
	if err != nil {
		return Publication{}, err
	}
	defer unlock()
	p, err := s.preparePublish(ctx, def, opts)
	if err != nil {
		return Publication{}, err
	}
	err = s.importVersion(ctx, p, nil)
	return p.Publication, err
}

// importVersion never uses the route's own release parameter, which hides the draft that a failed
// release leaves. source is the version that the new one was made from, if any.
func (s *Service) importVersion(ctx context.Context, p *publish, source *processxml.Definition) error {
	if err := s.client.ProposeIfUnchanged(ctx, p.change(), s.isStill(p.ProcessID, p.before, source)); err != nil {
		return err
	}
	if err := s.settleDraft(ctx, p, "importing", s.send(ctx, p.importRequest())); err != nil {
		return err
	}
	err := s.verifyDraft(ctx, p)
	if errors.Is(err, errFalseDropped) && p.opts.Create {
		err = s.importAgain(ctx, p)
	}
	if err != nil {
		return p.draftLeft(err)
	}
	if len(p.opts.Diagram) > 0 {
		if err := s.putDiagram(ctx, p.ProcessID, p.Version, p.opts.Diagram); err != nil {
			return p.draftLeft(fmt.Errorf("sending its diagram failed: %w", err))
		}
	}
	if !p.opts.Release {
		return nil
	}
	return p.released(s.release(ctx, p.ProcessID, p.Version))
}

func (p *publish) importRequest() fluig.Request {
	query := struct {
		ProcessID string `url:"processId,omitempty"`
		FormID    int    `url:"formId,omitempty"`
	}{FormID: p.FormID}
	path := processPath(p.ProcessID)
	if p.opts.Create {
		path, query.ProcessID = api+"/processes", p.ProcessID
	}
	return fluig.Request{Method: http.MethodPost, Path: path + "/import/xml", Query: query, ContentType: "application/xml", Body: p.def.Bytes()}
}
