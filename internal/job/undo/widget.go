package undo

import (
	"context"
	"maps"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/base/war"
)

// widgetState is the package of a widget or layout.
type widgetState struct {
	Files admin.WidgetFiles `json:"files"`
}

func widgets() handler {
	return kind[widgetState]{
		get: getWidget, put: putWidget, strict: true,
		equal: func(want, now widgetState) bool { return war.Digest(want.Files) == war.Digest(now.Files) },
		explains: func(it *item, _, now *widgetState) bool {
			return slices.ContainsFunc(it.Writes, func(w write) bool { return w.Details["digest"] == war.Digest(now.Files) })
		},
		split: func(w *widgetState) (files []File) {
			for _, name := range slices.Sorted(maps.Keys(w.Files)) {
				files = append(files, File{name, w.Files[name]})
			}
			return files
		},
	}
}

func getWidget(ctx context.Context, s *server, it *item) (*widgetState, error) {
	content, err := s.admin.ReadWidget(ctx, admin.Widget{Code: it.Key, Type: admin.WidgetType(it.detail("type"))})
	if err == nil && content.Files == nil {
		err = fluig.Errorf(fluig.ErrUnsupported, "no add-on on the server returns its package")
	}
	return &widgetState{content.Files}, err
}

func putWidget(ctx context.Context, s *server, _ *item, want, _ *widgetState) (shortfall, error) {
	if want == nil {
		return shortfall{}, fluig.Errorf(fluig.ErrUnsupported, "Fluig has no way to remove it")
	}
	return exactly(s.admin.SaveWidget(ctx, want.Files, admin.WidgetOptions{}))
}
