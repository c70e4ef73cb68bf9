package undo

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
)

type documentState struct {
	Name    string `json:"name"`
	Folder  int    `json:"folderId"`
	Version int    `json:"version,omitempty"` // of one that the call created, to notice new content
}

func documents() handler {
	return kind[documentState]{
		put: putDocument,
		get: func(ctx context.Context, s *server, it *item) (*documentState, error) {
			doc, err := s.document(ctx, it)
			if !it.New {
				doc.Version = 0
			}
			return &documentState{doc.Name, doc.ParentID, doc.Version}, err
		},
		explains: func(it *item, before, now *documentState) bool {
			if before == nil {
				return now.Version <= firstVersion
			}
			return (now.Name == before.Name || it.wrote(now.Name)) && (now.Folder == before.Folder || now.Folder == number(it.detail("folderId")))
		},
	}
}

// mayBeBinned reports whether to look for the item in the recycle bin. That takes the listing of a folder, which is slow.
func (s *server) mayBeBinned(it *item) bool {
	if it.did("delete", "restore") {
		return true
	}
	return it.New && !s.recording
}

func (s *server) document(ctx context.Context, it *item) (ged.Document, error) {
	if !s.mayBeBinned(it) {
		return s.documents.Get(ctx, number(it.Key))
	}
	doc, err := s.documents.Describe(ctx, number(it.Key))
	if err == nil && doc.Kind == ged.KindUnlisted {
		err = fluig.Errorf(fluig.ErrNotFound, "document %d is in no folder", doc.ID)
	}
	return doc, err
}

func putDocument(ctx context.Context, s *server, it *item, want, now *documentState) (shortfall, error) {
	id := number(it.Key)
	if want == nil {
		if doc, err := s.documents.Describe(ctx, id); err == nil && doc.Kind == ged.KindForm { // one that came back from the bin
			return exactly(s.forms.Delete(ctx, id, form.DeleteOptions{}))
		}
		return exactly(s.documents.Delete(ctx, id, ged.DeleteOptions{}))
	}
	if now == nil {
		if _, err := s.documents.Restore(ctx, id); err != nil {
			return shortfall{}, fmt.Errorf("it did not come back from the recycle bin: %w", err)
		}
	}
	if _, err := s.documents.Rename(ctx, id, want.Name); err != nil {
		return shortfall{}, err
	}
	return exactly(s.documents.Move(ctx, id, want.Folder))
}

type contentState struct {
	Name    string `json:"name,omitempty"`
	Content blob   `json:"content,omitzero"`
	Omitted string `json:"omitted,omitempty"` // why the recycle bin has the only copy
}

func contents() handler {
	return kind[contentState]{
		get: getContent, put: putContent,
		essential: func(c contentState) contentState { return contentState{Content: c.Content} },
		explains:  func(it *item, _, now *contentState) bool { return fmt.Sprint(now.Content.Size) == it.detail("bytes") },
		split: func(c *contentState) []File {
			if c.Omitted != "" {
				return []File{properties(c)}
			}
			return nil
		},
		blobs: func(c *contentState) map[string]blob {
			if c.Omitted != "" {
				return nil
			}
			return map[string]blob{ged.SafeName(c.Name): c.Content}
		},
	}
}

func getContent(ctx context.Context, s *server, it *item) (*contentState, error) {
	doc, err := s.document(ctx, it)
	if err != nil {
		return nil, err
	}
	state := &contentState{Name: doc.Name}
	state.Content, err = download(ctx, s, it, doc)
	if code := fluig.CodeOf(err); it.did("delete") && (code == fluig.ErrTooLarge || code == fluig.ErrServer) {
		return &contentState{Name: doc.Name, Omitted: err.Error()}, nil
	}
	if errors.Is(err, fluig.ErrNotFound) { // the document exists, so this is no proof that it has no content
		err = fluig.Errorf(fluig.ErrServer, "the file of document %d cannot be read: %s", doc.ID, err.Error())
	}
	return state, err
}

func download(ctx context.Context, s *server, it *item, doc ged.Document) (blob, error) {
	tooLarge := fluig.Errorf(fluig.ErrTooLarge, "document %d is over %d MiB, which is the most that can be put back", doc.ID, ged.MaxReplaceSize>>20).
		WithHint("upload the new file under another name")
	if doc.Size > ged.MaxReplaceSize {
		return blob{}, tooLarge
	}
	file, err := s.documents.Open(ctx, doc)
	if err != nil {
		return blob{}, err
	}
	defer file.Close()
	content, err := it.shelf.put(io.LimitReader(file, ged.MaxReplaceSize+1), it.backingUp)
	if content.Size > ged.MaxReplaceSize {
		return blob{}, tooLarge
	}
	return content, err
}

func putContent(ctx context.Context, s *server, it *item, want, now *contentState) (shortfall, error) {
	if want == nil || now == nil {
		return shortfall{}, errors.New("the document is gone")
	}
	if want.Omitted != "" {
		return shortfall{Failed, "no copy was stored: " + want.Omitted}, nil
	}
	doc, err := s.documents.Describe(ctx, number(it.Key))
	if err != nil {
		return shortfall{}, err
	}
	content, err := it.shelf.load(want.Content)
	if err != nil {
		return shortfall{}, err
	}
	return exactly(s.documents.Replace(ctx, doc, content))
}
