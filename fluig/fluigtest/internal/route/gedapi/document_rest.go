// Package gedapi serves documents, forms and cards.
package gedapi

import (
	"cmp"
	"io"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

const (
	contentAPI    = "/content-management/api/v2"
	maxUploadSize = 50 << 20
)

// Install adds the routes of this package.
func Install(s *web.Router) {
	s.Read("GET "+contentAPI+"/folders/{id}/documents", listFolder)
	s.Read("GET "+contentAPI+"/folders/{root}/{id}", onDocument(sendBreadcrumb))
	s.Write("POST "+contentAPI+"/folders/{id}", createFolder)
	s.Read("GET "+contentAPI+"/documents/maxUploadSize", func(c *web.Call) { c.OK(kit.Object{"maxUploadSize": maxUploadSize}) })
	s.Read("GET "+contentAPI+"/documents/{id}", onDocument(sendMetadata))
	s.Read("GET "+contentAPI+"/documents/{id}/stream", onDocument(streamDocument))
	s.Write("POST "+contentAPI+"/documents/upload/{name}/{id}/publish", publishUpload)
	s.Write("PATCH "+contentAPI+"/documents/{id}/description", onDocument(renameDocument))
	s.Write("PATCH "+contentAPI+"/documents/{id}", func(c *web.Call) { c.Fail(http.StatusBadRequest, "PatchException", "") })
	s.Write("DELETE "+contentAPI+"/documents/{id}", onDocument(recycleDocument))
	installDocumentSOAP(s)
	installForms(s)
}

// onDocument resolves the id wildcard. Nothing says that the root has metadata, so here it has none.
func onDocument(handle func(*web.Call, *store.Document)) func(*web.Call) {
	return func(c *web.Call) {
		doc := c.GED.Document(c.PathInt("id"))
		if doc == nil || doc.Type == store.DocRoot {
			c.NotFound("Documento não encontrado: " + c.Path("id"))
			return
		}
		handle(c, doc)
	}
}

// listFolder answers an empty list, and no error, for a missing order, a missing folder and the root.
func listFolder(c *web.Call) {
	var docs []*store.Document
	if order := c.Query.Get("order"); order != "" && c.GED.OfType(c.PathInt("id"), store.DocFolder) != nil {
		docs = c.GED.Children(c.PathInt("id"))
		if !sortDocuments(docs, order) {
			c.Fail(http.StatusInternalServerError, "IndexOutOfBoundsException", "")
			return
		}
	}
	page, hasNext := web.PageOf(c, docs, 100)
	rows := []kit.Object{}
	for _, doc := range page {
		rows = append(rows, listingRow(c, doc))
	}
	// The totals describe what has been seen so far, not the folder.
	current := c.QueryInt("page", 1)
	total := current
	if hasNext {
		total++
	}
	c.OK(kit.Object{"totalpages": total, "totalrecords": strconv.Itoa(len(rows)), "currpage": current, "securityLevel": 3, "invdata": rows})
}

func sortDocuments(docs []*store.Document, order string) bool {
	key, descending := strings.CutPrefix(order, "-")
	switch key {
	case "documentDescription":
		slices.SortStableFunc(docs, func(a, b *store.Document) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	case "lastModifiedDate":
		slices.SortStableFunc(docs, func(a, b *store.Document) int { return a.Modified.Compare(b.Modified) })
	case "size":
		slices.SortStableFunc(docs, func(a, b *store.Document) int { return cmp.Compare(len(a.Content), len(b.Content)) })
	case "documentId", "priority", "favorite":
	default:
		return false
	}
	if descending {
		slices.Reverse(docs)
	}
	return true
}

func listingRow(c *web.Call, doc *store.Document) kit.Object {
	row := kit.Object{
		"companyId": store.CompanyID, "documentId": doc.ID, "version": doc.Version, "documentType": doc.Type,
		"documentDescription": doc.Name, "parentDocumentId": doc.Parent, "publisherId": doc.Publisher, "publisherName": nil,
		"createDate": store.DayStart(doc.Created).UnixMilli(), "lastModifiedDate": store.DayStart(doc.Modified).UnixMilli(),
		"size": float32(len(doc.Content)) / (1 << 20), "downloadEnabled": doc.Type != store.DocArticle,
		"mimeType": nil, "physicalFileName": "", "fileUrl": nil, "priority": nil,
	}
	if u := c.UserByCode(doc.Publisher); u != nil {
		row["publisherName"] = u.FullName()
	}
	if doc.Type == store.DocFile {
		row["physicalFileName"], row["mimeType"] = doc.FileName(), mediaTypeOf(doc.FileName())
		row["fileUrl"] = "http://" + c.Request.Host + "/webdesk/streamcontrol/?WDNrDocto=" + strconv.Itoa(doc.ID)
	}
	return row
}

// mediaTypeOf has its own table, because that of package mime depends on the machine.
func mediaTypeOf(name string) string {
	switch strings.ToLower(path.Ext(name)) {
	case ".html", ".htm":
		return "text/html"
	case ".txt":
		return "text/plain"
	case ".png":
		return "image/png"
	case ".pdf":
		return "application/pdf"
	}
	return "application/octet-stream"
}

func sendBreadcrumb(c *web.Call, doc *store.Document) {
	steps := []kit.Object{}
	for _, step := range c.GED.Lineage(doc.ID) {
		if step.ID == c.PathInt("root") {
			break
		}
		steps = append(steps, kit.Object{"id": step.ID, "description": step.Name})
	}
	c.OK(steps)
}

// sendMetadata calls every document but a folder a file: no other word has been seen.
func sendMetadata(c *web.Call, doc *store.Document) {
	kind := "FileDocument"
	if doc.Type == store.DocFolder {
		kind = "Folder"
	}
	c.OK(kit.Object{
		"companyId": store.CompanyID, "id": doc.ID, "version": doc.Version, "type": kind,
		"description": doc.Name, "parentId": doc.Parent, "downloadEnabled": doc.Type != store.DocArticle,
	})
}

// streamDocument answers 200 with an empty body for what is not a file.
func streamDocument(c *web.Call, doc *store.Document) {
	if !c.Accepts("application/octet-stream") {
		return
	}
	if doc.FileLost {
		c.Fail(http.StatusInternalServerError, "NoSuchFileException", "")
		return
	}
	for range 2 { // real servers send this header twice
		c.Writer.Header().Add("Content-Disposition", `attachment; filename="`+strings.ReplaceAll(doc.FileName(), `"`, `\"`)+`"`)
	}
	c.Raw(http.StatusOK, mediaTypeOf(doc.FileName()), doc.Content)
}

func createFolder(c *web.Call) {
	var in struct{ Alias string }
	if c.Decode(&in) {
		publishDocument(c, store.Document{Type: store.DocFolder, Name: in.Alias})
	}
}

func publishUpload(c *web.Call) {
	_, content, ok := uploadedFile(c)
	switch {
	case !ok:
	case len(content) > maxUploadSize:
		c.Fail(http.StatusInternalServerError, "IOException", "")
	default:
		publishDocument(c, store.Document{Type: store.DocFile, Name: c.Path("name"), Content: content})
	}
}

// uploadedFile reads the multipart part named file. When it cannot, it answers.
func uploadedFile(c *web.Call) (name string, content []byte, ok bool) {
	// With room for the whole body, the parser writes no temporary file.
	if c.Request.ParseMultipartForm(int64(len(c.Body))) == nil {
		if file, header, err := c.Request.FormFile("file"); err == nil {
			if content, err = io.ReadAll(file); err == nil {
				return header.Filename, content, true
			}
		}
	}
	c.Fail(http.StatusBadRequest, "BadRequestException", "Arquivo não informado.")
	return "", nil, false
}

// publishDocument makes a second document when the name is taken.
func publishDocument(c *web.Call, doc store.Document) {
	parent := c.GED.Folder(c.PathInt("id"))
	if parent == nil {
		c.NotFound("Documento Pai Inválido")
		return
	}
	doc.Parent, doc.Publisher = parent.ID, c.User.Code
	added := c.GED.Add(doc, c.Now())
	c.OK(kit.Object{
		"companyId": store.CompanyID, "documentId": added.ID, "version": added.Version, "documentType": added.Type,
		"documentDescription": added.Name, "folderId": added.Parent, "parentDocumentId": 0, "publisherId": added.Publisher,
	})
}

func renameDocument(c *web.Call, doc *store.Document) {
	var in struct{ Alias string }
	if c.Decode(&in) {
		doc.StoredAs, doc.Name, doc.Modified = doc.FileName(), in.Alias, c.Now()
		c.OK(kit.Object{"id": doc.ID, "description": doc.Name})
	}
}

// recycleDocument takes any kind of document, and a folder's contents with it.
func recycleDocument(c *web.Call, doc *store.Document) {
	doc.Recycled = true
	c.Status(http.StatusNoContent)
}
