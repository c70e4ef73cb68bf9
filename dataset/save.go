package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const legacyRoutes = "/ecm/api/rest/ecm/dataset/"

// Outcome is what a write did to a dataset.
type Outcome string

// The outcomes.
const (
	Created     Outcome = "created"
	Updated     Outcome = "updated"
	Unchanged   Outcome = "unchanged" // it was already as asked, so nothing was sent
	Removed     Outcome = "removed"
	Activated   Outcome = "activated"
	Deactivated Outcome = "deactivated"
	Converted   Outcome = "converted"
)

// Receipt reports a write that was confirmed by reading back.
type Receipt struct {
	ID       string   `json:"datasetId"`
	Outcome  Outcome  `json:"outcome"`
	Version  int      `json:"version,omitempty"` // the version that a restore published
	Warnings []string `json:"warnings,omitempty"`
}

// SaveOptions adjusts [Service.Save].
type SaveOptions struct {
	Description  string // empty keeps the current one; a new dataset gets its id
	DiscardDraft bool   // save even though that loses someone's unpublished edits
}

// Save creates a custom dataset or replaces its script, keeping its other
// settings. It sends nothing when the server already has this script. A pending
// draft is [fluig.ErrConflict].
//
// Fluig API: POST /ecm/api/rest/ecm/dataset/createDataset or editDataset
func (s *Service) Save(ctx context.Context, id, source string, opts SaveOptions) (Receipt, error) {
	switch {
	case id != strings.TrimSpace(id) || servertext.StorageWarning(id) != "":
		return Receipt{}, fluig.Errorf(fluig.ErrInvalid, "%q cannot be a dataset id", id).WithHint("use letters, digits and _")
	case strings.TrimSpace(source) == "":
		return Receipt{}, fluig.Errorf(fluig.ErrInvalid, "the script for dataset %q is empty", id)
	case !utf8.ValidString(source):
		return Receipt{}, fluig.Errorf(fluig.ErrInvalid, "the script for dataset %q is not UTF-8", id)
	}
	unlock, err := s.client.Lock(ctx, "dataset "+id)
	if err != nil {
		return Receipt{}, err
	}
	defer unlock()
	current, err := s.find(ctx, id, true)
	switch {
	case err != nil:
		return Receipt{}, err
	case current.ID == "":
		return s.create(ctx, Info{ID: id, Source: source, Description: cmp.Or(opts.Description, id)})
	case current.ID != id:
		return Receipt{}, fluig.Errorf(fluig.ErrConflict, "the server has dataset %q, which differs from %q only in case", current.ID, id).
			WithHint("use the server's spelling, or another id")
	case current.Type != Custom:
		return Receipt{}, notCustom(current)
	}
	wanted := Info{ID: id, Source: source, Description: cmp.Or(opts.Description, current.Description)}
	return s.update(ctx, current, wanted, opts.DiscardDraft)
}

func (s *Service) create(ctx context.Context, wanted Info) (Receipt, error) {
	company, err := s.client.Company(ctx)
	if err != nil {
		return Receipt{}, err
	}
	change := scriptChange("create", Info{}, wanted)
	if err := s.client.ProposeIfUnchanged(ctx, change, s.isStill(wanted.ID, Info{})); err != nil {
		return Receipt{}, err
	}
	return s.store(ctx, createRequest(company, wanted), change, wanted, Created)
}

func createRequest(company int, wanted Info) fluig.Request {
	return fluig.Request{Path: legacyRoutes + "createDataset", JSON: map[string]any{
		"datasetPK":          map[string]any{"companyId": company, "datasetId": wanted.ID},
		"datasetDescription": wanted.Description,
		"datasetImpl":        wanted.Source,
		"datasetBuilder":     "com.datasul.technology.webdesk.dataset.CustomizedDatasetBuilder",
		"type":               Custom,
		"serverOffline":      false, "mobileCache": false, "mobileOffline": false,
		"lastReset": 0, "lastRemoteSync": 0, "updateIntervalTimestamp": 0,
	}}
}

func editRequest(members any) fluig.Request {
	return fluig.Request{Path: legacyRoutes + "editDataset", Query: url.Values{"confirmnewstructure": {"false"}}, JSON: members}
}

func (s *Service) update(ctx context.Context, current, wanted Info, discardDraft bool) (Receipt, error) {
	if current.Source == wanted.Source && current.Description == wanted.Description && (!current.Draft || !discardDraft) {
		receipt := Receipt{ID: wanted.ID, Outcome: Unchanged}
		if current.Draft {
			receipt.Warnings = []string{"the dataset has an unpublished draft, which was not changed"}
		}
		return receipt, nil
	}
	change := scriptChange("update", current, wanted)
	if err := s.guardDraft(ctx, current, discardDraft, &change); err != nil {
		return Receipt{}, err
	}
	var stored definition
	err := s.client.ProposeIfUnchanged(ctx, change, func(ctx context.Context) (_ bool, err error) {
		if stored, err = s.load(ctx, wanted.ID); err != nil {
			return false, err
		}
		return s.isStill(wanted.ID, current)(ctx)
	})
	if err != nil {
		return Receipt{}, err
	}
	// Every other member is sent back unchanged, even those that we do not know.
	stored.members["datasetImpl"] = wanted.Source
	if wanted.Description != stored.description {
		stored.members["datasetDescription"] = wanted.Description
	}
	return s.store(ctx, editRequest(stored.members), change, wanted, Updated)
}

// isStill returns a check that nobody has edited a dataset. before is zero for one that did not exist.
func (s *Service) isStill(id string, before Info) func(context.Context) (bool, error) {
	return func(ctx context.Context) (bool, error) {
		now, err := s.find(ctx, id, true)
		return now.ID == before.ID && now.Source == before.Source && now.Description == before.Description && now.Draft == before.Draft, err
	}
}

// scriptChange describes going from one script to another, with what an undo would need.
func scriptChange(action string, current, wanted Info) fluig.Change {
	change := fluig.Change{Action: action, Kind: fluig.KindDataset, ID: cmp.Or(current.ID, wanted.ID), Before: current.Source, After: wanted.Source, Details: map[string]any{}}
	if wanted.ID != "" {
		change.Details["description"] = wanted.Description
	}
	if current.ID != "" {
		change.Details["previousDescription"] = current.Description
	}
	if warning := servertext.StorageWarning(wanted.Source); warning != "" {
		change.Warnings = append(change.Warnings, warning)
	}
	if action == "update" && !current.Active {
		change.Warnings = append(change.Warnings, "the dataset is disabled, and will not run until it is enabled")
	}
	return change
}

func (s *Service) store(ctx context.Context, req fluig.Request, change fluig.Change, wanted Info, outcome Outcome) (Receipt, error) {
	err := fluig.Settle(ctx, "saving dataset "+wanted.ID, s.write(ctx, req), func(ctx context.Context) (bool, error) {
		got, err := s.find(ctx, wanted.ID, true)
		if got.Draft && change.Before == wanted.Source {
			return false, err // with the same script, the save shows only because the draft is gone
		}
		return sameScript(wanted.Source, got.Source) && sameScript(wanted.Description, got.Description), err
	})
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{ID: wanted.ID, Outcome: outcome, Warnings: change.Warnings}, nil
}

// write sends a create or an edit, and requires its "OK".
func (s *Service) write(ctx context.Context, req fluig.Request) error {
	req.Effect, req.Method = fluig.Write, http.MethodPost
	var reply struct{ Content any }
	err := s.client.JSON(ctx, req, &reply)
	if err == nil && reply.Content != "OK" {
		err = s.client.BadAnswer(req, fmt.Errorf("%q instead of OK", servertext.Clean(s.client.Redact(fmt.Sprint(reply.Content)))))
	}
	return err
}

// sameScript allows for what storage may do to a script: lose characters and change line ends.
func sameScript(sent, stored string) bool {
	plain := func(s string) string { return strings.TrimSpace(strings.ReplaceAll(s, "\r\n", "\n")) }
	return servertext.StoredAs(sent, stored) || servertext.StoredAs(plain(sent), plain(stored))
}

// definition is a dataset as the editing routes exchange it.
type definition struct {
	members             map[string]any
	source, description string
}

// Fluig API: GET /ecm/api/rest/ecm/dataset/loadDataset
func (s *Service) load(ctx context.Context, id string) (definition, error) {
	req := fluig.Request{Effect: fluig.Read, Path: legacyRoutes + "loadDataset", Query: url.Values{"datasetId": {id}}}
	var d definition
	if err := s.client.JSON(ctx, req, &d.members); err != nil {
		return d, err
	}
	if content, wrapped := d.members["content"].(map[string]any); wrapped {
		d.members = content
	}
	var ok bool
	if d.source, ok = d.members["datasetImpl"].(string); !ok {
		return d, s.client.BadAnswer(req, errors.New("it holds no script"))
	}
	d.description, _ = d.members["datasetDescription"].(string)
	return d, nil
}
