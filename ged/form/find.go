package form

import (
	"context"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

// Find returns the form that has a dataset. That name is the same on every server, and the id is not.
//
// Fluig API: that of [Service.List]
func (s *Service) Find(ctx context.Context, dataset string) (Info, error) {
	forms, err := s.List(ctx)
	if err != nil {
		return Info{}, err
	}
	var names []string
	var ids []int
	for _, f := range forms {
		if names = append(names, f.Dataset); strings.EqualFold(f.Dataset, dataset) {
			ids = append(ids, f.ID)
		}
	}
	switch {
	case len(ids) == 1:
		return forms[slices.IndexFunc(forms, func(f Info) bool { return f.ID == ids[0] })], nil
	case len(ids) > 1:
		return Info{}, fluig.Errorf(fluig.ErrInvalid, "the forms %v all have the dataset %q", ids, dataset).WithHint("name one by its id")
	}
	missing := fluig.Errorf(fluig.ErrNotFound, "no form in the list has the dataset %q", dataset)
	if nearest := spelling.Nearest(dataset, names); nearest != "" {
		return Info{}, missing.WithHint("did you mean %s?", nearest)
	}
	return Info{}, missing.WithHint("see %s; a form with approvers is not there, and needs its id", hint.Command("form list").InGo("Service.List"))
}
