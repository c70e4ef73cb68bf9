package studio

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
)

// findFolders learns the path of each form's document folder, which means the same on every server.
// A folder that the user may not see leaves it blank.
func (s *Server) findFolders(ctx context.Context, artifacts []*artifact) error {
	forms := ofKind(Form, artifacts)
	var parents []int
	for _, a := range forms {
		if a.form.parent != 0 && !slices.Contains(parents, a.form.parent) {
			parents = append(parents, a.form.parent)
		}
	}
	paths := make([]string, len(parents))
	err := inParallel(ctx, parents, func(ctx context.Context, i, id int) error {
		folders, err := s.documents.Path(ctx, ged.RootID, id)
		if errors.Is(err, fluig.ErrForbidden) || errors.Is(err, fluig.ErrNotFound) {
			return nil
		}
		var names []string
		for _, folder := range folders {
			if strings.Contains(folder.Name, "/") { // no path can name it
				return nil
			}
			names = append(names, folder.Name)
		}
		paths[i] = "/" + strings.Join(names, "/")
		return err
	})
	for _, a := range forms {
		if i := slices.Index(parents, a.form.parent); i >= 0 {
			a.form.folder = paths[i]
		}
	}
	return err
}

// folder is where new forms go. Its id is 0 until it has been made.
type folder struct {
	id     int
	path   string
	parent *folder
}

func (f *folder) String() string {
	if f.id == 0 {
		return "in the new folder " + f.path
	}
	return fmt.Sprintf("in folder %d", f.id)
}

// findFolder looks up an id or a path, once for all the forms that share it.
// With mayCreate, a path that does not exist is planned instead of refused.
func (p *Plan) findFolder(ctx context.Context, reference string, mayCreate bool) (*folder, error) {
	if known := p.folders[strings.ToLower(reference)]; known != nil {
		return known, nil
	}
	f := &folder{path: reference}
	id, err := p.server.documents.Resolve(ctx, reference)
	switch {
	case errors.Is(err, fluig.ErrNotFound) && mayCreate:
		f.parent, err = p.findFolder(ctx, path.Dir(f.path), true)
	case err == nil && id != ged.RootID:
		var document ged.Document
		if document, err = p.server.documents.Get(ctx, id); err == nil && document.Kind != ged.KindFolder {
			err = fluig.Errorf(fluig.ErrNotFound, "%q is not a folder", document.Name)
		}
	}
	if err != nil {
		return nil, err
	}
	f.id, p.folders[strings.ToLower(reference)] = id, f
	return f, nil
}

func (s *Server) makeFolder(ctx context.Context, f *folder) error {
	if f.id != 0 {
		return nil
	}
	if err := s.makeFolder(ctx, f.parent); err != nil {
		return err
	}
	made, err := s.documents.Mkdir(ctx, f.parent.id, path.Base(f.path))
	f.id = made.ID
	return err
}
