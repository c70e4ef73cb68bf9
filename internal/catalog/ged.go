package catalog

import (
	"cmp"
	"context"
	"io"
	"iter"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/op"
)

type documentRef struct {
	Document string `json:"documentId" arg:"document" help:"Id, or path such as /Financeiro/logo.png"`
}

// resolveDocument returns the service, and the id that a user's id or path names.
func resolveDocument(ctx context.Context, c *op.Call, reference string) (*ged.Service, int, error) {
	documents := ged.New(c.Client)
	id, err := documents.Resolve(ctx, reference)
	return documents, id, err
}

func transferProgress(c *op.Call, label string) ged.TransferOptions {
	return ged.TransferOptions{Progress: func(done, total int64) {
		c.Progress(op.Progress{Label: label, Done: done, Total: max(total, 0), Bytes: true})
	}}
}

type gedListInput struct {
	Folder    string `json:"parentId,omitempty" arg:"folder" default:"1" help:"Folder id or path; 1 is the root"`
	Order     string `json:"order,omitempty" default:"documentDescription" help:"documentDescription, lastModifiedDate, documentId, priority, size or favorite; a leading - reverses"`
	Limit     int    `json:"limit,omitempty" tool:"-" min:"1" help:"Stop after this many"`
	PageSize  int    `json:"pageSize,omitempty" flag:"-" default:"100" min:"1" help:"Documents a page"`
	Page      int    `json:"page,omitempty" flag:"-" min:"1" help:"Page, from 1"`
	Recursive bool   `json:"recursive,omitempty" help:"Everything below the folder, with paths"`
	// Destino is the pipeline's own argument, which it declares itself.
	Destino string
}

func (in gedListInput) Validate() error {
	if in.Recursive && (in.Page != 0 || in.Order != "" && in.Order != "documentDescription") {
		return fluig.Errorf(fluig.ErrInvalid, "a recursive listing has no pages, and keeps the order of the tree")
	}
	return nil
}

// everything yields the whole folder. A second pass by id finds what ties in the order hid between two pages.
func (in gedListInput) everything(ctx context.Context, documents *ged.Service, id int) iter.Seq2[ged.Entry, error] {
	return func(yield func(ged.Entry, error) bool) {
		seen := map[int]bool{}
		add := func(doc ged.Document, err error) bool {
			if err == nil && seen[doc.ID] {
				return true
			}
			seen[doc.ID] = true
			return yield(ged.Entry{Path: doc.Name, Document: doc}, err) && err == nil
		}
		for number, more := 1, true; more; number++ {
			page, err := documents.Page(ctx, id, ged.PageOptions{Order: in.Order, Page: number, PageSize: in.PageSize})
			if err != nil {
				yield(ged.Entry{}, err)
				return
			}
			before := len(seen)
			for _, doc := range page.Documents {
				if !add(doc, nil) {
					return
				}
			}
			last := number >= page.Pages && len(page.Documents) < in.PageSize
			if last && number == 1 {
				return
			}
			more = !last && len(seen) > before
		}
		documents.List(ctx, id)(add)
	}
}

type gedListing struct {
	FolderID int `json:"folderId"`
	Page     int `json:"page,omitempty"`
	Pages    int `json:"pages,omitempty"`
	paged[ged.Entry]
	Warnings []string `json:"warnings,omitempty"`
}

var _ = define(op.Spec{
	Tool: "fluig_ged_list", Command: "ged list", Toolset: "ged", Exposure: op.Core,
	Summary: "List a GED folder, or everything below it",
	Notes:   "Two documents can have one name; only the id is unique.",
	Example: "fluig ged list --env demo\nfluig ged list /Financeiro --recursive --env demo",
	List:    "items", Columns: []string{"documentId", "kind", "path", "version", "size", "modified"},
	Spare: []string{"version"},
}, func(ctx context.Context, c *op.Call, in gedListInput) (*gedListing, error) {
	documents, id, err := resolveDocument(ctx, c, cmp.Or(in.Folder, "/"))
	if err != nil {
		return nil, err
	}
	listing := &gedListing{FolderID: id}
	if in.Recursive || c.Streams() {
		return listing, readPages(ctx, c, &listing.paged, pages[ged.Entry]{limit: in.Limit, open: func(ctx context.Context) iter.Seq2[ged.Entry, error] {
			if in.Recursive {
				return listing.walk(ctx, c, documents)
			}
			return in.everything(ctx, documents, id)
		}})
	}
	page, err := documents.Page(ctx, id, ged.PageOptions{Order: in.Order, Page: in.Page, PageSize: in.PageSize})
	listing.Items, listing.Page, listing.Pages, listing.HasNext = []ged.Entry{}, page.Number, page.Pages, page.Number < page.Pages
	for _, doc := range page.Documents {
		listing.Items = append(listing.Items, ged.Entry{Path: doc.Name, Document: doc})
	}
	return listing, err
})

// walk goes on past a folder that the server refuses, and stops at any other failure.
func (l *gedListing) walk(ctx context.Context, c *op.Call, documents *ged.Service) iter.Seq2[ged.Entry, error] {
	return func(yield func(ged.Entry, error) bool) {
		var done int64
		for entry, err := range documents.Walk(ctx, l.FolderID) {
			if code := fluig.CodeOf(err); err != nil && entry.ID != l.FolderID && (code == fluig.ErrForbidden || code == fluig.ErrNotFound || code == fluig.ErrServer) {
				l.Warnings = append(l.Warnings, entry.Path+": "+err.Error())
			} else if !yield(entry, err) || err != nil {
				return
			}
			if done++; !c.Streams() { // a stream counts its rows itself
				c.Progress(op.Progress{Label: "documents", Done: done})
			}
		}
	}
}

// Incomplete is asked once the listing is delivered.
func (l *gedListing) Incomplete() error {
	if len(l.Warnings) > 0 {
		return fluig.Errorf(fluig.ErrPartial, "the listing is incomplete: %d of the folders could not be read", len(l.Warnings))
	}
	return nil
}

type gedPathInput struct {
	documentRef
	Root string `json:"rootId,omitempty" flag:"root" default:"1" help:"Folder where the path starts"`
}

type breadcrumb struct {
	Path  string           `json:"path"`
	Items []breadcrumbStep `json:"items"`
}

type breadcrumbStep struct {
	ID   int    `json:"id"`
	Name string `json:"description"`
}

func (b breadcrumb) Prose(string) string { return b.Path + "\n" }

func breadcrumbOf(ctx context.Context, documents *ged.Service, rootID, id int) (breadcrumb, error) {
	steps, err := documents.Path(ctx, rootID, id)
	crumb, names := breadcrumb{Items: []breadcrumbStep{}}, []string{}
	for _, step := range steps {
		crumb.Items, names = append(crumb.Items, breadcrumbStep{step.ID, step.Name}), append(names, step.Name)
	}
	if crumb.Path = strings.Join(names, "/"); rootID == ged.RootID {
		crumb.Path = "/" + crumb.Path
	}
	return crumb, err
}

var _ = define(op.Spec{
	Tool: "fluig_ged_path", Command: "ged path", Toolset: "ged",
	Summary: "Show the folders that lead to a document",
	Example: "fluig ged path 29 --env demo",
	List:    "items",
}, func(ctx context.Context, c *op.Call, in gedPathInput) (breadcrumb, error) {
	documents, id, err := resolveDocument(ctx, c, in.Document)
	if err != nil {
		return breadcrumb{}, err
	}
	rootID, err := documents.Resolve(ctx, cmp.Or(in.Root, "/"))
	if err != nil {
		return breadcrumb{}, err
	}
	return breadcrumbOf(ctx, documents, rootID, id)
})

var _ = define(op.Spec{
	Tool: "fluig_ged_get", Command: "ged get", Toolset: "ged", Exposure: op.Extra,
	Summary: "Show a document's id, path, kind, version and size",
	Example: "fluig ged get /Financeiro/logo.png --env demo",
}, func(ctx context.Context, c *op.Call, in documentRef) (ged.Entry, error) {
	documents, id, err := resolveDocument(ctx, c, in.Document)
	if err != nil {
		return ged.Entry{}, err
	}
	doc, err := documents.Describe(ctx, id)
	if err != nil {
		return ged.Entry{}, err
	}
	crumb, err := breadcrumbOf(ctx, documents, ged.RootID, id)
	return ged.Entry{Path: crumb.Path, Document: doc}, err
})

type gedDownloadInput struct {
	documentRef
	File string `json:"destino,omitempty" flag:"out" path:"write" help:"File to write; by default the document's name with its file's extension, never over an existing file"`
}

type downloadedDocument struct {
	op.Saved
	ContentType        string       `json:"contentType"`
	ContentDisposition string       `json:"contentDisposition"`
	Document           documentHead `json:"document"`
}

// documentHead is what is known of a document without listing its folder.
type documentHead struct {
	ID       int    `json:"documentId"`
	Name     string `json:"name"`
	Version  int    `json:"version"`
	ParentID int    `json:"parentId"`
}

func headOf(doc ged.Document, err error) (documentHead, error) {
	return documentHead{doc.ID, doc.Name, doc.Version, doc.ParentID}, err
}

var _ = define(op.Spec{
	Tool: "fluig_ged_download", Command: "ged download", Toolset: "ged", Exposure: op.Core,
	Summary: "Save a GED document's file",
	Notes:   "The file appears only when it is complete.",
	Example: "fluig ged download /Financeiro/Contratos/contrato-001.txt --env demo\nfluig ged download 31 --out marca.png --env demo",
}, func(ctx context.Context, c *op.Call, in gedDownloadInput) (result downloadedDocument, err error) {
	documents, id, err := resolveDocument(ctx, c, in.Document)
	if err != nil {
		return result, err
	}
	exists := func(name string) bool {
		_, err := c.Files.Stat(name)
		return err == nil
	}
	got, err := documents.DownloadAs(ctx, id, func(name string, copyTo func(io.Writer) error) (err error) {
		result.Saved, err = c.Save(cmp.Or(in.File, ged.DistinctName(name, id, exists)), copyTo)
		return err
	}, transferProgress(c, cmp.Or(in.File, in.Document)))
	result.ContentType, result.ContentDisposition = got.ContentType, got.ContentDisposition
	result.Document, err = headOf(got.Document, err)
	return result, err
})
