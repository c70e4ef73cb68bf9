package ged

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/ged/internal/wire"
)

const defaultPageSize = 100

// PageOptions selects one page of a folder. The zero value is the first 100 documents by name.
type PageOptions struct {
	// Order is documentDescription, lastModifiedDate, documentId, priority, size
	// or favorite, with a leading "-" for descending.
	Order    string `url:"order"`
	Page     int    `url:"page"` // from 1
	PageSize int    `url:"pageSize"`
}

func (o PageOptions) withDefaults() (PageOptions, error) {
	o = PageOptions{cmp.Or(o.Order, "documentDescription"), cmp.Or(o.Page, 1), cmp.Or(o.PageSize, defaultPageSize)}
	orders := []string{"documentDescription", "lastModifiedDate", "documentId", "priority", "size", "favorite"}
	if !slices.Contains(orders, strings.TrimPrefix(o.Order, "-")) {
		return o, fluig.Errorf(fluig.ErrInvalid, "a folder cannot be ordered by %q", o.Order).
			WithHint("use one of %s, with a leading - for descending", strings.Join(orders, ", "))
	}
	if o.Page < 1 || o.PageSize < 1 {
		return o, fluig.Errorf(fluig.ErrInvalid, "the page and its size start at 1")
	}
	return o, nil
}

// Page is part of a folder's contents.
type Page struct {
	Documents []Document
	Number    int
	Pages     int // as the server counts them, which may be only those seen so far

	whole bool // it came from a route that has no pages
}

type listingRow struct {
	DocumentID, Version, ParentDocumentID      fluig.Int
	DocumentType                               fluig.Text
	DocumentDescription, PublisherID, MimeType string
	PhysicalFileName                           string
	Size                                       float64 // MiB
	LastModifiedDate                           fluig.Time
}

func (r listingRow) document() Document {
	return Document{
		ID: int(r.DocumentID), Name: r.DocumentDescription, Kind: kindOf(string(r.DocumentType)), Version: int(r.Version),
		ParentID: int(r.ParentDocumentID), Size: int64(math.Round(r.Size * (1 << 20))), MediaType: r.MimeType,
		FileName: r.PhysicalFileName, Publisher: r.PublisherID, Modified: r.LastModifiedDate,
	}
}

// Page returns one page of a folder. A missing folder, or another kind of document, is an error, never an empty page.
//
// Fluig API: GET /content-management/api/v2/folders/{id}/documents; for the root, else ECMFolderService getRootFolders
func (s *Service) Page(ctx context.Context, folderID int, opts PageOptions) (Page, error) {
	opts, err := opts.withDefaults()
	if err = cmp.Or(wire.CheckID("folder", folderID), err); err != nil {
		return Page{}, err
	}
	page, err := s.page(ctx, folderID, opts)
	switch {
	case len(page.Documents) > 0 || opts.Page > 1:
	case folderID == RootID && (err == nil || wire.Answered(err)):
		return s.rootFolders(ctx)
	case err == nil:
		_, err = s.folder(ctx, folderID)
	}
	return page, err
}

func (s *Service) page(ctx context.Context, folderID int, opts PageOptions) (Page, error) {
	var answer struct {
		TotalPages fluig.Int
		InvData    *[]listingRow
	}
	req := fluig.Request{Effect: fluig.Read, Path: fluig.Path(api+"/folders/%v/documents", folderID), Query: opts}
	if err := s.client.JSON(ctx, req, &answer); err != nil {
		return Page{}, err
	}
	if answer.InvData == nil {
		return Page{}, s.client.BadAnswer(req, errors.New("no invdata member"))
	}
	page := Page{Documents: []Document{}, Number: opts.Page, Pages: int(answer.TotalPages)}
	for _, row := range *answer.InvData {
		page.Documents = append(page.Documents, row.document())
	}
	return page, nil
}

func (s *Service) rootFolders(ctx context.Context) (Page, error) {
	var answer struct {
		Items []struct {
			ID        int    `xml:"documentId"`
			Name      string `xml:"documentDescription"`
			Version   int    `xml:"version"`
			Publisher string `xml:"publisherId"`
		} `xml:"Document>item"`
	}
	call := soap.Call{Effect: fluig.Read, Operation: "getRootFolders", Parts: soap.Auth(soap.Value("colleagueId", soap.UserCode))}
	if err := folderService.Do(ctx, s.client, call, &answer); err != nil && !soap.IsNullResult(err) {
		return Page{}, err
	}
	page := Page{Documents: []Document{}, Number: 1, Pages: 1, whole: true}
	for _, item := range answer.Items {
		if item.ID != 0 {
			page.Documents = append(page.Documents,
				Document{ID: item.ID, Name: item.Name, Kind: KindFolder, Version: item.Version, ParentID: RootID, Publisher: item.Publisher})
		}
	}
	return page, nil
}

// List yields everything in a folder, fetching pages as the loop advances. An error ends the sequence.
func (s *Service) List(ctx context.Context, folderID int) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		seen := map[int]bool{}
		// Only the order by id has no ties. A tie could hide a document between two pages.
		for opts := (PageOptions{Order: "documentId", Page: 1}); ; opts.Page++ {
			page, err := s.Page(ctx, folderID, opts)
			if err != nil {
				yield(Document{}, err)
				return
			}
			before := len(seen)
			for _, doc := range page.Documents {
				if !seen[doc.ID] && !yield(doc, nil) {
					return
				}
				seen[doc.ID] = true
			}
			// The page count may not be exact, so a full page is never treated as the last.
			if page.whole || len(seen) == before || (opts.Page >= page.Pages && len(page.Documents) < defaultPageSize) {
				return
			}
		}
	}
}

// Entry is a document found by [Service.Walk].
type Entry struct {
	Path string `json:"path"` // names below the starting folder, joined by "/"
	Document
}

// Walk yields everything under a folder, level by level. A folder that cannot
// be listed yields an error; if the loop goes on, so does the walk.
func (s *Service) Walk(ctx context.Context, folderID int) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		visited := map[int]bool{folderID: true}
		for queue := []Entry{{Document: Document{ID: folderID}}}; len(queue) > 0; queue = queue[1:] {
			folder := queue[0]
			for doc, err := range s.List(ctx, folder.ID) {
				entry := Entry{strings.TrimPrefix(folder.Path+"/"+doc.Name, "/"), doc}
				if err != nil {
					entry, err = folder, fmt.Errorf("listing folder %d: %w", folder.ID, err)
				}
				if !yield(entry, err) {
					return
				}
				if doc.Kind == KindFolder && !visited[doc.ID] {
					visited[doc.ID] = true
					queue = append(queue, entry)
				}
			}
		}
	}
}

// Resolve returns the id that a reference names: digits are an id, and anything
// else is a path from the root, such as "/Finance/2026/terms.pdf". Letter case
// matters only between names that differ in nothing else. A path that names
// several documents is an error.
func (s *Service) Resolve(ctx context.Context, reference string) (int, error) {
	if id, err := strconv.Atoi(strings.TrimSpace(reference)); err == nil {
		return id, wire.CheckID("document", id)
	}
	if strings.TrimSpace(reference) == "" {
		return 0, fluig.Errorf(fluig.ErrInvalid, "no document was named").WithHint("give an id, or a path such as /Financeiro/Contratos")
	}
	id, walked := RootID, "/"
	for name := range strings.FieldsFuncSeq(reference, func(r rune) bool { return r == '/' }) {
		docs, err := fluig.Collect(s.List(ctx, id))
		if err != nil {
			return 0, err
		}
		switch ids := idsNamed(docs, name); len(ids) {
		case 0:
			return 0, fluig.Errorf(fluig.ErrNotFound, "there is no %q in %s", name, walked)
		case 1:
			id, walked = ids[0], path.Join(walked, name)
		default:
			return 0, fluig.Errorf(fluig.ErrInvalid, "%s holds %d documents named %q: %v", walked, len(ids), name, ids).WithHint("give one of these ids")
		}
	}
	return id, nil
}

func idsNamed(docs []Document, name string) []int {
	var exact, alike []int
	for _, doc := range docs {
		if doc.Name == name {
			exact = append(exact, doc.ID)
		} else if strings.EqualFold(SafeName(doc.Name), SafeName(name)) || strings.EqualFold(doc.LocalName(), SafeName(name)) {
			alike = append(alike, doc.ID)
		}
	}
	if exact != nil {
		return exact
	}
	return alike
}
