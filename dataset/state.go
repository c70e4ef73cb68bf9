package dataset

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// SetActive enables or disables a dataset. A disabled one stays listed and keeps its history.
//
// Fluig API: POST /dataset/api/v2/datasets/enable/{id} or disable/{id}, else their v1 forms
func (s *Service) SetActive(ctx context.Context, id string, active bool) (Receipt, error) {
	info, err := s.Get(ctx, id)
	if err != nil {
		return Receipt{}, err
	}
	if info.Active == active && !info.stateUnknown {
		return Receipt{ID: id, Outcome: Unchanged}, nil
	}
	verb, v1Verb, outcome := "disable", "disable", Deactivated
	if active {
		verb, v1Verb, outcome = "enable", "active", Activated
	}
	if err := s.client.Propose(ctx, fluig.Change{Action: verb, Kind: fluig.KindDataset, ID: id}); err != nil {
		return Receipt{}, err
	}
	err = s.command(ctx, http.MethodPost, fluig.Path("/dataset/api/v2/datasets/%v/%v", verb, id))
	if routeAbsent(err) { // the dataset exists, so it is the route that does not
		err = s.command(ctx, http.MethodPut, fluig.Path("/dataset/api/v1/datasets/%v/%v", v1Verb, id))
	}
	err = fluig.Settle(ctx, "switching dataset "+id, err, func(ctx context.Context) (bool, error) {
		info, err := s.Get(ctx, id)
		if info.stateUnknown {
			err = errors.New("this server's list does not say which datasets are active")
		}
		return info.Active == active, err
	})
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{ID: id, Outcome: outcome}, nil
}

// Convert turns a generated dataset into a custom one. It cannot be turned back.
//
// Fluig API: POST /dataset/api/v2/datasets/convert/{id}
func (s *Service) Convert(ctx context.Context, id string) (Receipt, error) {
	switch info, err := s.Get(ctx, id); {
	case err != nil:
		return Receipt{}, err
	case info.Type == Custom:
		return Receipt{ID: id, Outcome: Unchanged}, nil
	case info.Type != Generated:
		return Receipt{}, fluig.Errorf(fluig.ErrInvalid, "dataset %q is %s, and only a GENERATED one can be converted", id, info.Type)
	}
	change := fluig.Change{Action: "convert", Kind: fluig.KindDataset, ID: id, Warnings: []string{"a conversion cannot be reversed"}}
	if err := s.client.Propose(ctx, change); err != nil {
		return Receipt{}, err
	}
	err := s.command(ctx, http.MethodPost, fluig.Path("/dataset/api/v2/datasets/convert/%v", id))
	err = fluig.Settle(ctx, "converting dataset "+id, err, func(ctx context.Context) (bool, error) {
		info, err := s.Get(ctx, id)
		return info.Type == Custom, err
	})
	if err != nil {
		return Receipt{}, err
	}
	return Receipt{ID: id, Outcome: Converted}, nil
}

func (s *Service) command(ctx context.Context, method, path string) error {
	return s.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: method, Path: path}, nil)
}

// Delete deletes a custom dataset. Some servers only deactivate it, so the
// outcome is [Removed] or [Deactivated]. Its scripts stay in the server's history.
//
// Fluig API: SOAP deleteDataset
func (s *Service) Delete(ctx context.Context, id string) (Receipt, error) {
	before, err := s.Read(ctx, id)
	if err != nil {
		return Receipt{}, err
	}
	change := scriptChange("delete", before, Info{})
	if err := s.guardDraft(ctx, before, true, &change); err != nil {
		return Receipt{}, err
	}
	if err := s.client.ProposeIfUnchanged(ctx, change, s.isStill(id, before)); err != nil {
		return Receipt{}, err
	}
	err = soapService.Do(ctx, s.client, soap.Call{Effect: fluig.Write, Operation: "deleteDataset", Parts: soapParts(soap.Value("name", id))}, nil)
	// On a server that only deactivates, nothing changes in a disabled dataset, so its answer is the only proof.
	accepted := err == nil
	var after Info
	err = fluig.Settle(ctx, "deleting dataset "+id, err, func(ctx context.Context) (done bool, err error) {
		after, err = s.find(ctx, id, false)
		return after.ID != id || (before.Active || accepted) && !after.Active, err
	})
	if err != nil {
		return Receipt{}, err
	}
	receipt := Receipt{ID: id, Outcome: Removed, Warnings: change.Warnings}
	if after.ID == id {
		receipt.Outcome = Deactivated
		receipt.Warnings = append(receipt.Warnings, "the server only deactivated the dataset: it is still listed, with its script")
	}
	return receipt, nil
}
