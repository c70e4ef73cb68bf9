package dataset

import (
	"context"
	"errors"

	"github.com/go-fluig/go-fluig/fluig"
)

// Field is a column that a dataset declares.
type Field struct {
	Name string     `json:"fieldName"`
	Type fluig.Text `json:"dataType"`
}

// Structure returns the columns that a dataset declares.
//
// Fluig API: GET /api/public/ecm/dataset/datasetStructure/{id}
func (s *Service) Structure(ctx context.Context, id string) ([]Field, error) {
	if err := checkID(id); err != nil {
		return nil, err
	}
	var reply struct{ Content struct{ Fields []Field } }
	// The server may run the script to learn its columns.
	req := fluig.Request{Effect: fluig.Run, Path: fluig.Path("/api/public/ecm/dataset/datasetStructure/%v", id)}
	err := s.client.JSON(ctx, req, &reply)
	if err == nil && len(reply.Content.Fields) > 0 {
		return reply.Content.Fields, nil
	}
	if err != nil && !errors.Is(err, fluig.ErrServer) && !errors.Is(err, fluig.ErrRefused) {
		return nil, err
	}
	if _, missing := s.Get(ctx, id); errors.Is(missing, fluig.ErrNotFound) {
		return nil, missing
	}
	if err != nil {
		return nil, err
	}
	return nil, fluig.Errorf(fluig.ErrRefused, "the server gave no columns for dataset %q", id).
		WithHint("a script declares them in defineStructure; run the dataset with a limit of 1 to see what it returns")
}
