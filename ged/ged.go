// Package ged lists, transfers and organises the folders and files of Fluig's
// document manager (GED). Forms and their cards are in package form.
//
// Some calls are alike:
//
//   - [Service.List] gives one folder, [Service.Walk] all that is below it, and [Service.Page] one page. [FS] suits code that takes an [io/fs.FS].
//   - [Service.Resolve] turns a path into an id, and [Service.Path] does the opposite.
//   - [Service.Get] takes one request. [Service.Describe] takes more, and knows the exact kind.
//   - [Service.Download] copies a file to a writer. Use [Service.Open] for a reader, and [Service.DownloadAs] to learn the name first.
//   - [Service.Upload] makes a new document, and [Service.Replace] gives an existing one new content.
package ged

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
)

// RootID is the folder that holds the top-level folders.
const RootID = 1

const api = "/content-management/api/v2"

var (
	documentService = soap.Service{Path: "/webdesk/ECMDocumentService", Namespace: wire.Namespace}
	folderService   = soap.Service{Path: "/webdesk/ECMFolderService", Namespace: wire.Namespace}
)

// Service works on the documents of one server. It is safe for concurrent use.
type Service struct {
	client      *fluig.Client
	uploadLimit atomic.Int64  // 0 until it is asked for
	known       *knownFolders // nil but for ForManyFolders
}

// New returns a service that uses client.
func New(client *fluig.Client) *Service { return &Service{client: client} }

// Kind says what a document is. A kind with no constant here keeps the server's code.
type Kind string

// The kinds of document.
const (
	KindFolder      Kind = "folder"
	KindFile        Kind = "file"
	KindExternal    Kind = "external"
	KindForm        Kind = "form"
	KindCard        Kind = "card"
	KindAttachment  Kind = "attachment"
	KindArticle     Kind = "article"
	KindApplication Kind = "application"
	KindReport      Kind = "report"
	// KindUnlisted is a document that no folder shows, such as a card or a request's attachment.
	KindUnlisted Kind = "unlisted"
)

func kindOf(code string) Kind {
	switch code {
	case "0", "1", "Folder":
		return KindFolder
	case "2", "FileDocument":
		return KindFile
	case "3":
		return KindExternal
	case "4":
		return KindForm
	case "5":
		return KindCard
	case "7":
		return KindAttachment
	case "8":
		return KindArticle
	case "9":
		return KindApplication
	case "10":
		return KindReport
	}
	return Kind(code)
}

// Document is a folder, a file or anything else that the GED holds.
// The fields from Size on come only from listings.
type Document struct {
	ID       int    `json:"documentId"`
	Name     string `json:"name"` // neither unique nor safe as a path: see [SafeName]
	Kind     Kind   `json:"kind"`
	Version  int    `json:"version"`
	ParentID int    `json:"parentId"`

	Size      int64      `json:"size"`               // bytes; Fluig rounds it, which shows from about 8 MiB
	FileName  string     `json:"fileName,omitempty"` // of the stored file; Name is a title and often has no extension
	MediaType string     `json:"mediaType,omitempty"`
	Publisher string     `json:"publisherId,omitempty"` // user code
	Modified  fluig.Time `json:"modified,omitzero"`     // may be only the day
}

func root() Document { return Document{ID: RootID, Name: "/", Kind: KindFolder} }

// Get returns a document's metadata in one request. Its Kind only tells
// folders from the rest: use [Service.Describe] when the kind matters.
//
// Fluig API: GET /content-management/api/v2/documents/{id}
func (s *Service) Get(ctx context.Context, id int) (Document, error) {
	if id == RootID {
		return root(), nil
	}
	if err := wire.CheckID("document", id); err != nil {
		return Document{}, err
	}
	var answer struct {
		ID, Version, ParentID fluig.Int
		Type, Description     string
	}
	req := fluig.Request{Effect: fluig.Read, Path: fluig.Path(api+"/documents/%v", id)}
	switch err := s.client.JSON(ctx, req, &answer); {
	case errors.Is(err, fluig.ErrNotFound):
		return Document{}, fluig.Errorf(fluig.ErrNotFound, "there is no document %d", id)
	case err != nil:
		return Document{}, err
	case int(answer.ID) != id:
		return Document{}, s.client.BadAnswer(req, errors.New("it does not describe that document"))
	}
	return Document{ID: id, Name: answer.Description, Kind: kindOf(answer.Type), Version: int(answer.Version), ParentID: int(answer.ParentID)}, nil
}

// Describe returns a document as its folder lists it, with its exact kind and size.
func (s *Service) Describe(ctx context.Context, id int) (Document, error) {
	doc, err := s.Get(ctx, id)
	if err != nil || id == RootID {
		return doc, err
	}
	doc.Kind = KindUnlisted
	if doc.ParentID == 0 {
		return doc, nil
	}
	for listed, err := range s.List(ctx, doc.ParentID) {
		if errors.Is(err, fluig.ErrInvalid) { // the parent is a form
			break
		}
		if err != nil || listed.ID == id {
			return listed, err
		}
	}
	return doc, nil
}

// Path returns the folders from below rootID down to a document, and the
// document itself. It follows each parent's metadata, because the order and the
// ends of Fluig's own breadcrumb are not specified.
func (s *Service) Path(ctx context.Context, rootID, id int) ([]Document, error) {
	if err := cmp.Or(wire.CheckID("folder", rootID), wire.CheckID("document", id)); err != nil {
		return nil, err
	}
	path := []Document{}
	for next := id; next != rootID; {
		if next == 0 && rootID == RootID {
			break
		}
		if next <= RootID || slices.ContainsFunc(path, func(d Document) bool { return d.ID == next }) {
			return nil, fluig.Errorf(fluig.ErrNotFound, "document %d is not under folder %d", id, rootID)
		}
		doc, err := s.Get(ctx, next)
		if err != nil {
			return nil, err
		}
		path, next = append(path, doc), doc.ParentID
	}
	slices.Reverse(path)
	return path, nil
}

func (s *Service) folder(ctx context.Context, id int) (Document, error) {
	doc, err := s.Get(ctx, id)
	if err == nil && doc.Kind != KindFolder {
		err = fluig.Errorf(fluig.ErrInvalid, "document %d (%q) is not a folder", id, doc.Name)
	}
	return doc, err
}
