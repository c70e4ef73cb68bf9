package form

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
)

// DeleteOptions holds the guards of [Service.Delete].
type DeleteOptions struct {
	Dataset   string // when set, the form must have this dataset name
	WithCards bool   // allow a form that has cards, which go with it
}

// Delete sends a form to the recycle bin and returns what it was. It first
// proves that the id is a form's, which the server is not known to check.
//
// Fluig API: DELETE /ecm-forms/api/v2/cardindex/{id}
func (s *Service) Delete(ctx context.Context, id int, opts DeleteOptions) (Info, error) {
	info, err := s.Get(ctx, id)
	if err != nil {
		return Info{}, err
	}
	if opts.Dataset != "" && opts.Dataset != info.Dataset {
		return Info{}, fluig.Errorf(fluig.ErrConflict, "form %d (%q) has the dataset %q, not %q; nothing was deleted", id, info.Title, info.Dataset, opts.Dataset)
	}
	cards, err := s.CardPage(ctx, id, CardListOptions{PageSize: 1, Inactive: true}, 1)
	if err != nil {
		return Info{}, err
	}
	change := fluig.Change{Action: "delete", Kind: fluig.KindForm, ID: strconv.Itoa(id), Details: map[string]any{"title": info.Title, "dataset": info.Dataset}}
	if len(cards.Items) > 0 {
		if !opts.WithCards {
			return Info{}, fluig.Errorf(fluig.ErrConflict, "form %d (%q) has cards, which would be deleted too; nothing was deleted", id, info.Title)
		}
		change.Warnings = []string{"its cards are deleted too"}
	}
	err = s.client.ProposeIfUnchanged(ctx, change, func(ctx context.Context) (bool, error) {
		if now, err := s.Get(ctx, id); err != nil || now != info || opts.WithCards {
			return now == info, err
		}
		cards, err := s.CardPage(ctx, id, CardListOptions{PageSize: 1, Inactive: true}, 1)
		return len(cards.Items) == 0, err
	})
	if err != nil {
		return Info{}, err
	}
	err = s.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodDelete, Path: fluig.Path(api+"/%v", id)}, nil)
	return info, fluig.Settle(ctx, fmt.Sprintf("deleting form %d", id), err, func(ctx context.Context) (bool, error) {
		if _, err := s.Get(ctx, id); errors.Is(err, fluig.ErrNotFound) {
			return true, nil
		} else if err != nil || info.ParentID <= ged.RootID { // the root's listing shows only folders
			return false, err
		}
		listed, err := s.documents.Listed(ctx, id)
		return !listed, err
	})
}
