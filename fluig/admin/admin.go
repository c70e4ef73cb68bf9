// Package admin manages a Fluig server: scheduled jobs, global events,
// assignment mechanisms, replacements, users, groups, roles and health. It can
// also call a REST route that no package covers.
//
// [Service.Status] is the summary of [Service.Monitors] and [Service.Statistics]. [Service.Users] lists
// users, and [Service.User] adds one user's groups and roles. Prefer any other method to [Service.Call],
// which reads nothing back.
//
// Most of it needs an administrator.
package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const (
	legacyAPI = "/ecm/api/rest/ecm"
	adminAPI  = "/admin/api/v1"
	formType  = "application/x-www-form-urlencoded"
)

// Service administers one server. It is safe for concurrent use.
type Service struct{ client *fluig.Client }

// New returns a service that works through client.
func New(client *fluig.Client) *Service { return &Service{client} }

// Saved is the result of saving a global event or a mechanism.
type Saved struct {
	ID       string   `json:"id"`
	Created  bool     `json:"created"`
	Changed  bool     `json:"changed"` // false when the server already held this
	Previous string   `json:"previousCode,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

func newSaved(kind, id, code string) (Saved, error) {
	if err := cmp.Or(required("the id of the "+kind, id), required("the code of the "+kind, code)); err != nil {
		return Saved{}, err
	}
	if id != strings.TrimSpace(id) {
		return Saved{}, fluig.Errorf(fluig.ErrInvalid, "the id %q starts or ends with a space", id)
	}
	save := Saved{ID: id}
	if warning := servertext.StorageWarning(code); warning != "" {
		save.Warnings = []string{warning}
	}
	return save, nil
}

// checkSpelling refuses a new id that differs from an existing one only in case. Some databases treat them as equal.
func checkSpelling[V any](kind, id string, existing map[string]V) error {
	if _, exists := existing[id]; exists {
		return nil
	}
	for other := range existing {
		if strings.EqualFold(other, id) {
			return fluig.Errorf(fluig.ErrConflict, "the server has %s %s, which differs from %s only in case", kind, other, id).
				WithHint("use the server's spelling, or another id")
		}
	}
	return nil
}

func (s Saved) change(kind, code string) fluig.Change {
	change := fluig.Change{Action: "update", Kind: kind, ID: s.ID, Before: s.Previous, After: code, Warnings: s.Warnings}
	if s.Created {
		change.Action = "create"
	}
	return change
}

func required(what, value string) error {
	if strings.TrimSpace(value) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "%s is empty", what)
	}
	return nil
}

// check reads the server, and answers yes or no.
type check = func(context.Context) (bool, error)

// replacesNothing is the check before a write that cannot overwrite anyone's work.
func replacesNothing(context.Context) (bool, error) { return true, nil }

// write proposes a change, sends it once if unchanged says yes, and proves it with applied.
func (s *Service) write(ctx context.Context, change fluig.Change, req fluig.Request, unchanged, applied check) error {
	if err := s.client.ProposeIfUnchanged(ctx, change, unchanged); err != nil {
		return err
	}
	req.Effect = fluig.Write
	return fluig.Settle(ctx, change.String(), s.client.JSON(ctx, req, nil), applied)
}

// isMissing tells the server's own "no such entity" from any other 400 or 404, such as a missing route.
func isMissing(err error) bool {
	failure, ok := errors.AsType[*fluig.Error](err)
	return ok && slices.Contains([]string{"FDNEntityNotFoundException", "FDNInvalidUserCodeException"}, failure.ServerCode)
}

func notFound(kind, id string, cause error) error {
	missing := fluig.Errorf(fluig.ErrNotFound, "%s %s does not exist", kind, id).WithHint("list the %ss to see their exact names", kind)
	if failure, ok := errors.AsType[*fluig.Error](cause); ok {
		missing.Env, missing.Status, missing.ServerCode = failure.Env, failure.Status, failure.ServerCode
	}
	return missing
}
