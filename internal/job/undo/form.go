package undo

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
)

// firstVersion is that of a new form or document, and the step between versions.
const firstVersion = 1000

func forms() handler {
	return kind[form.Form]{
		get: getForm, put: putForm, find: findForm, explains: explainsForm,
		essential: func(f form.Form) form.Form {
			f.Version, f.ParentID = 0, 0
			return f
		},
		split: func(f *form.Form) (files []File) {
			for _, file := range f.Files {
				files = append(files, File{"files/" + ged.SafeName(file.Name), file.Content})
			}
			for _, event := range f.Events {
				files = append(files, File{"events/" + ged.SafeName(event.ID+".js"), []byte(event.Code)})
			}
			return append(files, properties(map[string]any{
				"title": f.Title, "dataset": f.Dataset, "descriptionField": f.Descriptor, "mainFile": f.Main, "folderId": f.ParentID,
			}))
		},
	}
}

func getForm(ctx context.Context, s *server, it *item) (*form.Form, error) {
	f, err := s.forms.Read(ctx, number(it.Key))
	if err != nil || f.ParentID <= ged.RootID || !s.mayBeBinned(it) { // the root's listing shows only folders
		return &f, err
	}
	if listed, err := s.documents.Listed(ctx, f.ID); !listed {
		return nil, err
	}
	return &f, nil
}

func putForm(ctx context.Context, s *server, it *item, want, now *form.Form) (shortfall, error) {
	id := number(it.Key)
	if want == nil {
		return exactly(s.forms.Delete(ctx, id, form.DeleteOptions{Dataset: now.Dataset}))
	}
	if now == nil {
		if _, err := s.documents.Restore(ctx, id); err != nil {
			return shortfall{}, fmt.Errorf("it did not come back from the recycle bin: %w", err)
		}
	}
	// A version that was overwritten is mended in place, as cards and requests stay on theirs.
	return exactly(s.forms.Replace(ctx, *want, form.SaveOptions{KeepVersion: now != nil && now.Version == want.Version}))
}

// findForm relies on the dataset name, which was free when the creation was proposed.
func findForm(ctx context.Context, s *server, it *item) (string, error) {
	if it.detail("dataset") == "" {
		return "", errUnknownID
	}
	all, err := s.forms.List(ctx)
	for _, f := range all {
		if strings.EqualFold(f.Dataset, it.detail("dataset")) && strings.TrimSpace(f.Title) == strings.TrimSpace(it.Key) {
			return strconv.Itoa(f.ID), nil
		}
	}
	return "", err
}

// explainsForm wants no more versions than writes, and every file and event that differs named by one.
func explainsForm(it *item, before, now *form.Form) bool {
	if before == nil {
		return now.Version <= firstVersion
	}
	var changes string
	for _, w := range it.Writes {
		changes += fmt.Sprint(w.Details["changes"])
	}
	foreignFile := func(f form.File) bool {
		old, _ := before.File(f.Name)
		return !bytes.Equal(old, f.Content) && !strings.Contains(changes, f.Name)
	}
	foreignEvent := func(e form.Event) bool { return !slices.Contains(before.Events, e) && !strings.Contains(changes, e.ID) }
	return now.Version <= before.Version+firstVersion*len(it.Writes) &&
		!slices.ContainsFunc(now.Files, foreignFile) && !slices.ContainsFunc(now.Events, foreignEvent)
}
