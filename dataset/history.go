package dataset

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

const historyPath = "/dataset/api/v2/dataset-history"

// Revision is one version of a custom dataset.
type Revision struct {
	ID          string     `json:"datasetId"`
	Version     int        `json:"version"`
	Status      string     `json:"status"` // PUBLISHED, DRAFT or REMOVED
	Author      string     `json:"userName"`
	Time        fluig.Time `json:"updateTime"`
	Description string     `json:"datasetDescription"`
	Source      string     `json:"datasetImpl"`
}

// HistoryOptions adjusts [Service.History]. The zero value gives every version, newest first.
type HistoryOptions struct {
	Order    string `url:"order"`             // version or id, with a leading - for descending
	Version  int    `url:"version,omitempty"` // only this one
	PageSize int    `url:"pageSize"`          // versions per request, each with its whole script; 20 if 0
}

// History yields a dataset's versions. An error ends the sequence.
//
// Fluig API: GET /dataset/api/v2/dataset-history
func (s *Service) History(ctx context.Context, id string, opts HistoryOptions) iter.Seq2[Revision, error] {
	opts.Order, opts.PageSize = cmp.Or(opts.Order, "-version"), cmp.Or(opts.PageSize, 20)
	query := struct {
		ID string `url:"datasetId"`
		HistoryOptions
	}{id, opts}
	return func(yield func(Revision, error) bool) {
		if err := cmp.Or(checkID(id), opts.validate()); err != nil {
			yield(Revision{}, err)
			return
		}
		empty := true
		for revision, err := range fluig.Pages[Revision](ctx, s.client, historyPath, query) {
			if empty = false; !yield(revision, err) {
				return
			}
		}
		if !empty {
			return
		}
		if _, err := s.Get(ctx, id); err != nil { // a missing dataset has an empty history too
			yield(Revision{}, err)
		}
	}
}

func (o HistoryOptions) validate() error {
	if o.Version < 0 || o.PageSize < 0 {
		return fluig.Errorf(fluig.ErrInvalid, "a version or page size cannot be negative")
	}
	switch strings.TrimPrefix(o.Order, "-") {
	case "version", "id", "tenantId", "datasetId":
		return nil
	}
	return fluig.Errorf(fluig.ErrInvalid, "the history cannot be ordered by %q", o.Order).WithHint("use version or -version")
}

// firstRevision returns the zero Revision when none is accepted.
func (s *Service) firstRevision(ctx context.Context, id string, opts HistoryOptions, accept func(Revision) bool) (Revision, error) {
	for revision, err := range s.History(ctx, id, opts) {
		if err != nil || accept(revision) {
			return revision, err
		}
	}
	return Revision{}, nil
}

func (s *Service) lastPublished(ctx context.Context, id string) (Revision, error) {
	return s.firstRevision(ctx, id, HistoryOptions{PageSize: 2}, func(r Revision) bool { return r.Status != "DRAFT" })
}

// HasDraft reports whether someone has unpublished edits, which a save or a restore would lose.
//
// Fluig API: GET /dataset/api/v2/dataset-history/restore/validation
func (s *Service) HasDraft(ctx context.Context, id string) (bool, error) {
	info, err := s.Get(ctx, id)
	if err != nil || info.Type != Custom {
		return false, err
	}
	return s.hasDraft(ctx, info)
}

// hasDraft checks both places that can show a draft.
func (s *Service) hasDraft(ctx context.Context, info Info) (bool, error) {
	if info.Draft {
		return true, nil
	}
	req := fluig.Request{Effect: fluig.Read, Path: historyPath + "/restore/validation", Query: url.Values{"datasetId": {info.ID}}}
	body, err := s.client.Bytes(ctx, req)
	if err != nil && !routeAbsent(err) {
		return false, err
	}
	var reply struct {
		Draft  bool
		Status string
	}
	if len(bytes.TrimSpace(body)) > 0 {
		if err := json.Unmarshal(body, &reply); err != nil {
			return false, s.client.BadAnswer(req, err)
		}
	}
	return reply.Draft || reply.Status == "DRAFT", nil
}

func (s *Service) guardDraft(ctx context.Context, info Info, discard bool, change *fluig.Change) error {
	switch draft, err := s.hasDraft(ctx, info); {
	case err != nil || !draft:
		return err
	case !discard:
		return fluig.Errorf(fluig.ErrConflict, "dataset %q has an unpublished draft, which this would lose", info.ID).
			WithHint("publish or discard it in the control panel, or pass %s", hint.Arg("discard-draft").InGo("the option DiscardDraft"))
	}
	change.Warnings = append(change.Warnings, "this discards the dataset's unpublished draft")
	return nil
}

// RestoreOptions adjusts [Service.Restore].
type RestoreOptions struct {
	DiscardDraft bool // restore even though that loses someone's unpublished edits
}

// Restore publishes the script of an earlier version as a new one.
// A pending draft is [fluig.ErrConflict].
//
// Fluig API: POST /dataset/api/v2/dataset-history/restore
func (s *Service) Restore(ctx context.Context, id string, version int, opts RestoreOptions) (Receipt, error) {
	if version < 1 {
		return Receipt{}, fluig.Errorf(fluig.ErrInvalid, "%d is not a version: they count from 1", version)
	}
	current, err := s.Read(ctx, id)
	if err != nil {
		return Receipt{}, err
	}
	old, change, err := s.planRestore(ctx, current, version, opts)
	if err != nil {
		return Receipt{}, err
	}
	before, err := s.lastPublished(ctx, id)
	if err != nil {
		return Receipt{}, err
	}
	if err := s.client.ProposeIfUnchanged(ctx, change, s.isStill(id, current)); err != nil {
		return Receipt{}, err
	}
	err = s.client.JSON(ctx, fluig.Request{
		Effect: fluig.Write, Method: http.MethodPost, Path: historyPath + "/restore",
		Query: url.Values{"datasetId": {id}, "version": {strconv.Itoa(version)}},
	}, nil)
	var after Revision
	err = fluig.Settle(ctx, fmt.Sprintf("restoring version %d of dataset %s", version, id), err, func(ctx context.Context) (done bool, err error) {
		after, err = s.lastPublished(ctx, id)
		return after.Version > before.Version && sameScript(old.Source, after.Source), err
	})
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{ID: id, Outcome: Updated, Version: after.Version, Warnings: change.Warnings}, nil
}

func (s *Service) planRestore(ctx context.Context, current Info, version int, opts RestoreOptions) (old Revision, change fluig.Change, err error) {
	id := current.ID
	old, err = s.firstRevision(ctx, id, HistoryOptions{Version: version}, func(r Revision) bool { return r.Version == version })
	if err != nil {
		return old, change, err
	}
	if old.Version == 0 {
		return old, change, fluig.Errorf(fluig.ErrNotFound, "dataset %q has no version %d", id, version).WithHint("its history lists the versions")
	}
	change = scriptChange("update", current, Info{ID: id, Source: old.Source, Description: old.Description})
	change.Details["restoresVersion"] = version
	err = s.guardDraft(ctx, current, opts.DiscardDraft, &change)
	return old, change, err
}
