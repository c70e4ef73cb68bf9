package undo

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// firstVersion is that of a new form or document, and the step between versions.
const firstVersion = 1000

func forms() handler {
	return kind[form.Form]{
		get: getForm, put: putForm, find: findForm, explains: explainsForm, strict: true,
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
	f, _, err := s.forms.ReadAvailable(ctx, number(it.Key))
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
	var short shortfall
	for i, file := range want.Files {
		if file.Content == nil && now != nil { // the server had lost it, and the call sent it again
			want.Files[i].Content, _ = now.File(file.Name)
			short = shortfall{Kept, "the file " + file.Name + " stays as it is, because the server had lost its earlier content"}
		}
	}
	// A version that was overwritten is restored in place, because cards and requests stay on their version.
	_, err := s.forms.Replace(ctx, *want, form.SaveOptions{KeepVersion: now != nil && now.Version == want.Version})
	return short, err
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

// explainsForm allows one new version for each write. Each file and event must be as it was, or as a write sent it.
func explainsForm(it *item, before, now *form.Form) bool {
	if before == nil {
		before = &form.Form{Info: form.Info{Title: now.Title}}
	}
	var changes, sent string
	for _, w := range it.Writes {
		changes, sent = changes+fmt.Sprint(w.Details["changes"]), sent+w.After
	}
	fewVersions := it.after != "" || now.Version <= before.Version+firstVersion*len(it.Writes) // undoing later calls adds versions
	ours := fewVersions && (now.Title == before.Title || strings.Contains(changes, "title changed"))
	for _, f := range now.Files {
		old, existed := before.File(f.Name)
		isText := len(f.Content) > 0 && utf8.Valid(f.Content) // only text is kept of what was sent
		ours = ours && (existed && bytes.Equal(old, f.Content) || strings.Contains(changes, f.Name) && (!isText || sentText(sent, f.Name, string(f.Content))))
	}
	for _, f := range before.Files {
		_, kept := now.File(f.Name)
		ours = ours && (kept || strings.Contains(changes, f.Name+" removed"))
	}
	for _, e := range now.Events {
		unchanged := slices.ContainsFunc(before.Events, func(old form.Event) bool { return old.ID == e.ID && plainText(old.Code) == plainText(e.Code) })
		ours = ours && (unchanged || sentText(sent, "events/"+e.ID+".js", e.Code))
	}
	for _, e := range before.Events {
		kept := slices.ContainsFunc(now.Events, func(other form.Event) bool { return other.ID == e.ID })
		ours = ours && (kept || strings.Contains(changes, e.ID+" removed"))
	}
	return ours
}

// sentText looks for a file in the text of form changes, where each follows a line "==> name".
func sentText(sent, name, stored string) bool {
	stored = plainText(stored)
	return slices.ContainsFunc(strings.Split("\n"+sent, "\n==> "+name+"\n")[1:], func(rest string) bool {
		text, _, _ := strings.Cut(rest, "\n==> ")
		return servertext.StoredAs(plainText(text), stored)
	})
}

func plainText(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
}
