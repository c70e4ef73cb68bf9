package undo

import (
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

// formState is a [form.Form] whose large files are on the shelf. Digests depend on the order of its members.
type formState struct {
	form.Info
	Main   string       `json:"mainFile"`
	Files  []formFile   `json:"files"`
	Events []form.Event `json:"events"`
}

type formFile struct {
	Name    string `json:"fileName"`
	Content blob   `json:"contentBase64"`
}

func (f *formState) file(name string) (blob, bool) {
	if i := slices.IndexFunc(f.Files, func(file formFile) bool { return file.Name == name }); i >= 0 {
		return f.Files[i].Content, true
	}
	return blob{}, false
}

func forms() handler {
	return kind[formState]{
		get: getForm, put: putForm, find: findForm, explains: explainsForm, strict: true,
		essential: func(f formState) formState {
			f.Version, f.ParentID = 0, 0
			return f
		},
		blobs: func(f *formState) map[string]blob {
			blobs := map[string]blob{}
			for _, file := range f.Files {
				blobs["files/"+ged.SafeName(file.Name)] = file.Content
			}
			return blobs
		},
		split: func(f *formState) (files []File) {
			for _, event := range f.Events {
				files = append(files, File{"events/" + ged.SafeName(event.ID+".js"), []byte(event.Code)})
			}
			return append(files, properties(map[string]any{
				"title": f.Title, "dataset": f.Dataset, "descriptionField": f.Descriptor, "mainFile": f.Main, "folderId": f.ParentID,
			}))
		},
	}
}

func getForm(ctx context.Context, s *server, it *item) (*formState, error) {
	f, _, err := s.forms.ReadAvailable(ctx, number(it.Key))
	if err != nil {
		return nil, err
	}
	if f.ParentID > ged.RootID && s.mayBeBinned(it) { // the root's listing shows only folders
		if listed, err := s.documents.Listed(ctx, f.ID); !listed {
			return nil, err
		}
	}
	files, err := it.shelf.holdAll(f.Files, it.backingUp)
	return &formState{f.Info, f.Main, files, f.Events}, err
}

func putForm(ctx context.Context, s *server, it *item, want, now *formState) (short shortfall, err error) {
	id := number(it.Key)
	if want == nil {
		return exactly(s.forms.Delete(ctx, id, form.DeleteOptions{Dataset: now.Dataset}))
	}
	whole := form.Form{Info: want.Info, Main: want.Main, Events: want.Events}
	for _, file := range want.Files {
		var content []byte
		if !file.Content.isLost() || now == nil {
			content, err = it.shelf.load(file.Content)
		} else if present, _ := now.file(file.Name); present.Sum == "" { // the server had lost it, and the call sent it again
			content = present.inline
		} else {
			content, err = s.forms.File(ctx, id, 0, file.Name)
		}
		if err != nil {
			return shortfall{}, err
		}
		if file.Content.isLost() && now != nil {
			short = shortfall{Kept, "the file " + file.Name + " stays as it is, because the server had lost its earlier content"}
		}
		whole.Files = append(whole.Files, form.File{Name: file.Name, Content: content})
	}
	if now == nil {
		if _, err := s.documents.Restore(ctx, id); err != nil {
			return shortfall{}, fmt.Errorf("it did not come back from the recycle bin: %w", err)
		}
	}
	// A version that was overwritten is restored in place, because cards and requests stay on their version.
	_, err = s.forms.Replace(ctx, whole, form.SaveOptions{KeepVersion: now != nil && now.Version == want.Version})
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
func explainsForm(it *item, before, now *formState) bool {
	if before == nil {
		before = &formState{Info: form.Info{Title: now.Title}}
	}
	var changes, sent string
	for _, w := range it.Writes {
		changes, sent = changes+fmt.Sprint(w.Details["changes"]), sent+w.After
	}
	fewVersions := it.after != "" || now.Version <= before.Version+firstVersion*len(it.Writes) // undoing later calls adds versions
	ours := fewVersions && (now.Title == before.Title || strings.Contains(changes, "title changed"))
	for _, f := range now.Files {
		old, existed := before.file(f.Name)
		ours = ours && (existed && old.equal(f.Content) || strings.Contains(changes, f.Name) && sentFile(sent, f, it.shelf))
	}
	for _, f := range before.Files {
		_, kept := now.file(f.Name)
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

// sentFile is true of any small binary file, because only text and the sums of large files are kept of what was sent.
func sentFile(sent string, f formFile, from *shelf) bool {
	if f.Content.Sum != "" {
		summed := strings.Contains(sent, "==> "+f.Name+"\n"+servertext.LargeFile(f.Content.Size, f.Content.Sum))
		if summed || f.Content.Size > servertext.MaxDiffSize {
			return summed
		}
	}
	content := from.show(f.Content)
	return len(content) == 0 || !utf8.Valid(content) || sentText(sent, f.Name, string(content))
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
