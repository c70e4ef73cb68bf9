package form

import (
	"context"
	"errors"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

var errEmptyPage = errors.New("no content")

// ReadAvailable is [Service.Read] for a form that may have lost a file: one that the server lists,
// and fails twice to give. lost names those files, and their Content is nil. Any other failure is an error.
func (s *Service) ReadAvailable(ctx context.Context, id int) (_ Form, lost []string, _ error) {
	form, failed := s.Read(ctx, id)
	if !isFault(failed) && !errors.Is(failed, errEmptyPage) {
		return form, nil, failed
	}
	form, err := s.Outline(ctx, id)
	if err != nil {
		return Form{}, nil, err
	}
	for i, file := range form.Files {
		content, err := s.content(ctx, id, form.Version, file.Name)
		switch {
		case isFault(err), err == nil && len(content) == 0 && file.Name == form.Main:
			lost = append(lost, file.Name)
		case err != nil:
			return Form{}, nil, err
		default:
			form.Files[i].Content = content
		}
	}
	// When no file comes, the likely cause is that this user may not read them.
	if len(lost) == 0 || len(form.Files) > 1 && !slices.ContainsFunc(form.Files, func(f File) bool { return len(f.Content) > 0 }) {
		return Form{}, nil, failed
	}
	return form, lost, nil
}

func isFault(err error) bool {
	_, found := errors.AsType[*soap.Fault](err)
	return found && (errors.Is(err, fluig.ErrServer) || errors.Is(err, fluig.ErrRefused))
}

// checkRepairs refuses an edit that would send a lost file back as an empty one.
func (e Edit) checkRepairs(id int, lost []string) error {
	for _, name := range lost {
		if !e.OnlyFiles && !slices.Contains(e.RemoveFiles, name) && !slices.Contains(keysOf(e.Files), name) {
			return fluig.Errorf(fluig.ErrBadAnswer, "the server gave no content for the file %s of form %d, so nothing was saved", name, id).
				WithHint("if the server has lost that file, give it again in this save, or remove it")
		}
	}
	return nil
}
