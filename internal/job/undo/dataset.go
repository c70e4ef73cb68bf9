package undo

import (
	"context"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
)

type datasetState struct {
	Description string `json:"description"`
	Active      bool   `json:"active"`
	Source      string `json:"source,omitempty"`
	HasDraft    bool   `json:"hasDraft,omitempty"`
	Draft       string `json:"draft,omitempty"`
}

func datasets() handler {
	return kind[datasetState]{
		get: getDataset, put: putDataset, strict: true,
		explains: func(it *item, before, now *datasetState) bool {
			return it.wrote(now.Source) || before != nil && before.Source == now.Source
		},
		split: func(d *datasetState) []File {
			files := []File{{"script.js", []byte(d.Source)}, properties(map[string]any{"description": d.Description, "active": d.Active})}
			if d.HasDraft {
				files = append(files, File{"draft.js", []byte(d.Draft)})
			}
			return files
		},
	}
}

func getDataset(ctx context.Context, s *server, it *item) (*datasetState, error) {
	for info, err := range s.datasets.List(ctx, dataset.ListOptions{IDs: []string{it.Key}, Sources: true}) {
		if err != nil {
			return nil, err
		}
		if info.ID != it.Key {
			continue
		}
		state := &datasetState{Description: info.Description, Active: info.Active, Source: info.Source, HasDraft: info.Draft}
		if info.Draft {
			state.Draft, err = draftOf(ctx, s, it.Key)
		}
		return state, err
	}
	return nil, nil
}

func draftOf(ctx context.Context, s *server, id string) (string, error) {
	for revision, err := range s.datasets.History(ctx, id, dataset.HistoryOptions{}) {
		if err != nil || revision.Status == "DRAFT" {
			return revision.Source, err
		}
	}
	return "", nil
}

func putDataset(ctx context.Context, s *server, it *item, want, now *datasetState) (shortfall, error) {
	if want == nil {
		_, err := s.datasets.Delete(ctx, it.Key)
		if !now.Active && fluig.CodeOf(err) == fluig.ErrNotDone {
			err = nil // this server only deactivates, and it already is inactive
		}
		return shortfall{Deactivated, "this server does not remove datasets, so it is still listed, with its script"}, err
	}
	if now == nil || now.Source != want.Source || now.Description != want.Description {
		if _, err := s.datasets.Save(ctx, it.Key, want.Source, dataset.SaveOptions{Description: want.Description}); err != nil {
			return shortfall{}, err
		}
	}
	if now == nil && !want.Active || now != nil && now.Active != want.Active {
		if _, err := s.datasets.SetActive(ctx, it.Key, want.Active); err != nil {
			return shortfall{}, err
		}
	}
	if want.HasDraft {
		return shortfall{Failed, "the published script is back, but not the unpublished draft"}, nil
	}
	return shortfall{}, nil
}
