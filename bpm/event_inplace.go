package bpm

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
)

// widgetAPI starts the routes of FluiggersWidget, a third-party add-on.
const widgetAPI = "/fluiggersWidget/api"

// WidgetInstalled reports whether FluiggersWidget answers. It answers only a tenant administrator;
// anyone else gets [fluig.ErrForbidden].
//
// Fluig API: GET /fluiggersWidget/api/ping
func (s *Service) WidgetInstalled(ctx context.Context) (bool, error) {
	req := fluig.Request{Effect: fluig.Read, Path: widgetAPI + "/ping", Accept: "text/plain"}
	body, err := s.client.Bytes(ctx, req)
	switch {
	case fluig.StatusOf(err) == http.StatusNotFound:
		return false, nil
	case errors.Is(err, fluig.ErrForbidden):
		return false, fluig.Errorf(fluig.ErrForbidden, "FluiggersWidget answers only tenant administrators: %w", err).
			WithHint("log in as one, or change scripts through a new version, which needs no widget")
	case err != nil:
		return false, err
	case strings.TrimSpace(string(body)) != "pong":
		return false, s.client.BadAnswer(req, errors.New(`it is not "pong"`))
	}
	return true, nil
}

// EventsPatch is the result of changing scripts in place.
type EventsPatch struct {
	ProcessID string        `json:"processId"`
	Version   int           `json:"version"`
	Events    []EventChange `json:"events"`
	Warnings  []string      `json:"warnings,omitempty"`
}

// patch is an edit of a version's own scripts, which running requests see at once.
type patch struct {
	eventEdit
	def *processxml.Definition
}

func (s *Service) preparePatch(ctx context.Context, processID string, version int, events []processxml.Event) (patch, error) {
	if version <= 0 {
		return patch{}, fluig.Errorf(fluig.ErrInvalid, "name the version to change in place")
	}
	def, err := s.Export(ctx, processID, version)
	if err != nil {
		return patch{}, err
	}
	edit, err := planEvents(def, events)
	if !def.Draft && len(edit.changed) > 0 {
		edit.warnings = append(edit.warnings, "this edits a released version while requests run on it, and leaves no version to go back to")
	}
	return patch{edit, def}, err
}

func (p patch) result() EventsPatch {
	return EventsPatch{ProcessID: p.def.ID, Version: p.def.Version, Events: p.actions, Warnings: p.warnings}
}

// change holds the old code, since the server will keep none. Several scripts get a heading each.
func (p patch) change() fluig.Change {
	c := versionChange("update", fluig.KindProcessScripts, p.def.ID, p.def.Version)
	c.Details["events"], c.Warnings = eventIDs(p.changed), p.warnings
	for _, e := range p.changed {
		old, _ := p.def.Event(e.ID)
		if len(p.changed) == 1 {
			c.Before, c.After = old.Code, e.Code
			break
		}
		c.Before += "// " + e.ID + "\n" + old.Code + "\n"
		c.After += "// " + e.ID + "\n" + e.Code + "\n"
	}
	return c
}

// storedEvents returns the ids of the changed scripts that the server now shows.
func (s *Service) storedEvents(ctx context.Context, p patch) ([]string, error) {
	now, err := s.Export(ctx, p.def.ID, p.def.Version)
	if err != nil {
		return nil, err
	}
	var stored []string
	for _, e := range p.changed {
		if got, _ := now.Event(e.ID); processxml.SameScript(got.Code, e.Code) {
			stored = append(stored, e.ID)
		}
	}
	return stored, nil
}

// PatchEvents overwrites or adds scripts of one version in place, through FluiggersWidget.
// Prefer [Service.SetEvents], which can be withdrawn.
//
// Fluig API: PUT /fluiggersWidget/api/workflows/{processId}/{version}/events
func (s *Service) PatchEvents(ctx context.Context, processID string, version int, events []processxml.Event) (EventsPatch, error) {
	for _, e := range events {
		if strings.TrimSpace(e.Code) == "" {
			return EventsPatch{}, fluig.Errorf(fluig.ErrInvalid, "event %s is blank, which FluiggersWidget refuses", e.ID).
				WithHint("send a comment in its place")
		}
	}
	unlock, err := s.lockProcess(ctx, processID)
	if err != nil {
		return EventsPatch{}, err
	}
	defer unlock()
	p, err := s.preparePatch(ctx, processID, version, events)
	if err != nil {
		return EventsPatch{}, err
	}
	if len(p.changed) == 0 {
		return p.result(), nil
	}
	if err := s.requireWidget(ctx); err != nil {
		return EventsPatch{}, err
	}
	if err := s.client.ProposeIfUnchanged(ctx, p.change(), s.stillHolds(p.def)); err != nil {
		return EventsPatch{}, err
	}
	if err := s.putEvents(ctx, p); err != nil {
		return EventsPatch{}, err
	}
	return p.result(), nil
}

func (s *Service) requireWidget(ctx context.Context) error {
	installed, err := s.WidgetInstalled(ctx)
	if err == nil && !installed {
		return fluig.Errorf(fluig.ErrUnsupported, "FluiggersWidget is not installed on this server").
			WithHint("change the script through a new version, which needs no widget")
	}
	return err
}

// putEvents reads back after a refusal too, because the widget stores each script on its own.
func (s *Service) putEvents(ctx context.Context, p patch) error {
	body := make([]map[string]string, len(p.changed))
	for i, e := range p.changed {
		body[i] = map[string]string{"name": e.ID, "contents": e.Code}
	}
	var answer struct {
		HasError bool
		Errors   []string
	}
	path := fluig.Path(widgetAPI+"/workflows/%v/%v/events", p.def.ID, p.def.Version)
	sent := s.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodPut, Path: path, JSON: body}, &answer)

	what := "updating the scripts of " + versionName(p.def.ID, p.def.Version)
	var stored []string
	err := fluig.Settle(ctx, what, sent, func(ctx context.Context) (done bool, err error) {
		stored, err = s.storedEvents(ctx, p)
		return len(stored) == len(p.changed), err
	})
	if answer.HasError && fluig.CodeOf(err) != fluig.ErrUnknownOutcome {
		err = fluig.Errorf(fluig.ErrRefused, "%s: %s", what, javaMap(strings.Join(answer.Errors, "; ")).reasons())
	}
	if err != nil && len(stored) > 0 {
		return fluig.Errorf(fluig.ErrPartial, "%w; these were stored: %s", err, strings.Join(stored, ", "))
	}
	return err
}
