package bpm

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// DeployOptions adjusts [Service.Deploy].
type DeployOptions struct {
	PublishOptions
	// ReplaceDraft allows overwriting the latest version when it is a draft.
	// The proposed change then carries that draft's XML.
	ReplaceDraft bool
	// NoOverwrite clears the import's overWrite flag, which Studio sets for an existing process.
	NoOverwrite bool
}

// Deploy publishes def as Fluig Studio does: it opens a version, imports into it and releases it,
// stopping at the first step that does not clearly succeed. Unlike [Service.Import] it would
// overwrite a draft, so it refuses when there is one. Errors are as for Import.
//
// Fluig API: ECMWorkflowEngineService createWorkFlowProcessVersion, importProcess, releaseProcess
func (s *Service) Deploy(ctx context.Context, def *processxml.Definition, opts DeployOptions) (Publication, error) {
	def, err := def.WithoutDatabaseIDs()
	if err != nil {
		return Publication{}, invalid(err)
	}
	unlock, err := s.lockProcess(ctx, def.ID)
	if err != nil {
		return Publication{}, err
	}
	defer unlock()
	p, err := s.preparePublish(ctx, def, opts.PublishOptions)
	if err != nil {
		return Publication{}, err
	}
	if err := s.proposeDeploy(ctx, p, opts.ReplaceDraft); err != nil {
		return Publication{}, err
	}
	if opts.Create {
		err = s.deployProcess(ctx, p)
	} else {
		err = s.deployVersion(ctx, p, !opts.NoOverwrite)
	}
	if err == nil && opts.Release {
		sent := s.engineStep(ctx, "releaseProcess", p.ProcessID)
		err = p.released(s.settleRelease(ctx, p.ProcessID, p.Version, sent))
	}
	return p.Publication, err
}

func (s *Service) proposeDeploy(ctx context.Context, p *publish, replaceDraft bool) error {
	latest := p.before.Latest()
	if !latest.Draft {
		return s.client.ProposeIfUnchanged(ctx, p.change(), s.isStill(p.ProcessID, p.before, nil))
	}
	if empty := len(p.base.States)+len(p.base.Events) == 0; !empty && !replaceDraft {
		return fluig.Errorf(fluig.ErrConflict, "%s is a draft, which a deploy would overwrite", versionName(p.ProcessID, latest.Number)).
			WithHint("import the XML instead, which adds a version beside it, or repeat with %s", hint.Arg("replace-draft").InGo("DeployOptions.ReplaceDraft"))
	}
	change := p.change()
	change.Action, change.Kind, change.Details["version"] = "update", fluig.KindProcessVersion, latest.Number
	change.Before, change.After = string(p.base.Bytes()), string(p.def.Bytes())
	return s.client.ProposeIfUnchanged(ctx, change, s.isStill(p.ProcessID, p.before, p.base))
}

func (s *Service) deployProcess(ctx context.Context, p *publish) error {
	if err := s.settleDraft(ctx, p, "importing", s.importProcess(ctx, p, false)); err != nil {
		return err
	}
	if err := s.verifyDraft(ctx, p); err != nil {
		return p.draftLeft(err)
	}
	return nil
}

func (s *Service) deployVersion(ctx context.Context, p *publish, overwrite bool) error {
	latest := p.before.Latest()
	if latest.Draft {
		p.Version = latest.Number
	} else if err := s.settleDraft(ctx, p, "opening a version of", s.engineStep(ctx, "createWorkFlowProcessVersion", p.ProcessID)); err != nil {
		return err
	}
	sent := s.importProcess(ctx, p, overwrite)
	if sent == nil {
		if err := s.verifyLatest(ctx, p); err != nil {
			return p.draftLeft(err)
		}
		return nil
	}
	p.unanswered = true
	err := fluig.Settle(ctx, "importing into "+versionName(p.ProcessID, p.Version), sent, func(ctx context.Context) (bool, error) {
		err := s.verifyLatest(ctx, p)
		if fluig.CodeOf(err) == "" { // it was read, and at worst it differs
			return err == nil, nil
		}
		return false, err
	})
	switch {
	case err == nil, latest.Draft:
		return err
	case fluig.CodeOf(err) == fluig.ErrUnknownOutcome:
		return p.draftLeft(err)
	}
	return p.draftLeft(fmt.Errorf("it is only a copy of version %d, because the import failed: %w", latest.Number, err))
}

// verifyLatest verifies the newest version, since that is the one which releaseProcess takes.
func (s *Service) verifyLatest(ctx context.Context, p *publish) error {
	latest, err := s.Version(ctx, p.ProcessID, 0)
	if err != nil {
		return fmt.Errorf("reading it back failed: %w", err)
	}
	if latest.Number != p.Version {
		p.warn("version %d was left as a draft; the import went to version %d", p.Version, latest.Number)
		p.Version = latest.Number
	}
	return s.verifyDraft(ctx, p)
}

// engineStep calls an operation that answers with a Java map, or with a sentence when it fails.
func (s *Service) engineStep(ctx context.Context, operation, processID string) error {
	var answer struct {
		Result javaMap `xml:"result"`
	}
	if err := s.engine(ctx, fluig.Write, operation, &answer, soap.Value("processId", processID)); err != nil {
		return err
	}
	if !answer.Result.accepted() {
		return fluig.Errorf(fluig.ErrRefused, "%s was refused: %s", operation, answer.Result.reasons())
	}
	return nil
}

func (s *Service) importProcess(ctx context.Context, p *publish, overwrite bool) error {
	files := []soap.Part{deployFile(p.ProcessID+".ecm30.xml", p.def.Bytes(), true)}
	if svg := p.diagram(); len(svg) > 0 {
		files = append(files, deployFile(p.ProcessID+".processimage.svg", svg, false))
	}
	var answer struct {
		Result string `xml:"result"`
	}
	err := s.engine(ctx, fluig.Write, "importProcess", &answer, soap.Value("processId", p.ProcessID), soap.Group("attachments", files...),
		soap.Value("newProcess", p.opts.Create), soap.Value("overWrite", overwrite), soap.Value("colleagueId", soap.UserCode))
	if err == nil && !importAccepted(answer.Result) {
		return fluig.Errorf(fluig.ErrRefused, "importProcess was refused: %s", javaMap(answer.Result).reasons())
	}
	return err
}

// importAccepted knows the two reported answers for a success. Reading back is the real proof.
func importAccepted(result string) bool {
	result = strings.ToLower(strings.TrimSpace(result))
	failed := strings.HasPrefix(result, "nok") || strings.Contains(result, "sem sucesso") || strings.Contains(result, "insucesso")
	return result == "ok" || strings.Contains(result, "sucesso") && !failed
}

func deployFile(name string, content []byte, principal bool) soap.Part {
	var fields []soap.Part
	if !principal {
		fields = append(fields, soap.Value("attach", true))
	}
	return soap.Group("item", append(fields, soap.Value("fileName", name), soap.Value("fileSize", len(content)),
		soap.Value("filecontent", content), soap.Value("principal", principal))...)
}
