package fluigtest

import (
	"cmp"
	"io"
	"mime"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
)

const (
	contentAPI    = "/content-management/api/v2"
	maxUploadSize = 50 << 20
)

func (s *Server) installDocuments() {
	s.read("GET "+contentAPI+"/folders/{id}/documents", listFolder)
	s.read("GET "+contentAPI+"/folders/{root}/{id}", onDocument(sendBreadcrumb))
	s.write("POST "+contentAPI+"/folders/{id}", createFolder)
	s.read("GET "+contentAPI+"/documents/maxUploadSize", func(c *call) { c.ok(object{"maxUploadSize": maxUploadSize}) })
	s.read("GET "+contentAPI+"/documents/{id}", onDocument(sendMetadata))
	s.read("GET "+contentAPI+"/documents/{id}/stream", onDocument(streamDocument))
	s.write("POST "+contentAPI+"/documents/upload/{name}/{id}/publish", publishUpload)
	s.write("PATCH "+contentAPI+"/documents/{id}/description", onDocument(renameDocument))
	s.write("PATCH "+contentAPI+"/documents/{id}", func(c *call) { c.fail(http.StatusBadRequest, "PatchException", "") })
	s.write("DELETE "+contentAPI+"/documents/{id}", onDocument(recycleDocument))
	s.installDocumentSOAP()
	s.installForms()
}

// onDocument resolves the id wildcard. Nothing says that the root has metadata, so here it has none.
func onDocument(handle func(*call, *gedDocument)) func(*call) {
	return func(c *call) {
		doc := c.state.GED.document(c.pathInt("id"))
		if doc == nil || doc.Type == docRoot {
			c.notFound("Documento não encontrado: " + c.path("id"))
			return
		}
		handle(c, doc)
	}
}

// listFolder answers an empty list, and no error, for a missing order, a missing folder and the root.
func listFolder(c *call) {
	var docs []*gedDocument
	if order := c.query.Get("order"); order != "" && c.state.GED.ofType(c.pathInt("id"), docFolder) != nil {
		docs = c.state.GED.children(c.pathInt("id"))
		if !sortDocuments(docs, order) {
			c.fail(http.StatusInternalServerError, "IndexOutOfBoundsException", "")
			return
		}
	}
	page, hasNext := pageOf(c, docs, 100)
	rows := []object{}
	for _, doc := range page {
		rows = append(rows, c.listingRow(doc))
	}
	// The totals describe what has been seen so far, not the folder.
	current := c.queryInt("page", 1)
	total := current
	if hasNext {
		total++
	}
	c.ok(object{"totalpages": total, "totalrecords": strconv.Itoa(len(rows)), "currpage": current, "securityLevel": 3, "invdata": rows})
}

func sortDocuments(docs []*gedDocument, order string) bool {
	key, descending := strings.CutPrefix(order, "-")
	switch key {
	case "documentDescription":
		slices.SortStableFunc(docs, func(a, b *gedDocument) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	case "lastModifiedDate":
		slices.SortStableFunc(docs, func(a, b *gedDocument) int { return a.Modified.Compare(b.Modified) })
	case "size":
		slices.SortStableFunc(docs, func(a, b *gedDocument) int { return cmp.Compare(len(a.Content), len(b.Content)) })
	case "documentId", "priority", "favorite":
	default:
		return false
	}
	if descending {
		slices.Reverse(docs)
	}
	return true
}

func (c *call) listingRow(doc *gedDocument) object {
	row := object{
		"companyId": companyID, "documentId": doc.ID, "version": doc.Version, "documentType": doc.Type,
		"documentDescription": doc.Name, "parentDocumentId": doc.Parent, "publisherId": doc.Publisher, "publisherName": nil,
		"createDate": dayStart(doc.Created).UnixMilli(), "lastModifiedDate": dayStart(doc.Modified).UnixMilli(),
		"size": float32(len(doc.Content)) / (1 << 20), "downloadEnabled": doc.Type != docArticle,
		"mimeType": nil, "physicalFileName": "", "fileUrl": nil, "priority": nil,
	}
	if u := c.userByCode(doc.Publisher); u != nil {
		row["publisherName"] = u.fullName()
	}
	if doc.Type == docFile {
		row["physicalFileName"], row["mimeType"] = doc.Name, mediaTypeOf(doc.Name)
		row["fileUrl"] = "http://" + c.r.Host + "/webdesk/streamcontrol/?WDNrDocto=" + strconv.Itoa(doc.ID)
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

func sendBreadcrumb(c *call, doc *gedDocument) {
	steps := []object{}
	for _, step := range c.state.GED.lineage(doc.ID) {
		if step.ID == c.pathInt("root") {
			break
		}
		steps = append(steps, object{"id": step.ID, "description": step.Name})
	}
	c.ok(steps)
}

// sendMetadata calls every document but a folder a file: no other word has been seen.
func sendMetadata(c *call, doc *gedDocument) {
	kind := "FileDocument"
	if doc.Type == docFolder {
		kind = "Folder"
	}
	c.ok(object{
		"companyId": companyID, "id": doc.ID, "version": doc.Version, "type": kind,
		"description": doc.Name, "parentId": doc.Parent, "downloadEnabled": doc.Type != docArticle,
	})
}

// streamDocument answers 200 with an empty body for what is not a file.
func streamDocument(c *call, doc *gedDocument) {
	if !c.accepts("application/octet-stream") {
		return
	}
	if doc.FileLost {
		c.fail(http.StatusInternalServerError, "NoSuchFileException", "")
		return
	}
	c.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": doc.Name}))
	c.raw(http.StatusOK, mediaTypeOf(doc.Name), doc.Content)
}

func createFolder(c *call) {
	var in struct{ Alias string }
	if c.decode(&in) {
		c.publishDocument(gedDocument{Type: docFolder, Name: in.Alias})
	}
}

func publishUpload(c *call) {
	_, content, ok := c.uploadedFile()
	switch {
	case !ok:
	case len(content) > maxUploadSize:
		c.fail(http.StatusInternalServerError, "IOException", "")
	default:
		c.publishDocument(gedDocument{Type: docFile, Name: c.path("name"), Content: content})
	}
}

// uploadedFile reads the multipart part named file. When it cannot, it answers.
func (c *call) uploadedFile() (name string, content []byte, ok bool) {
	// With room for the whole body, the parser writes no temporary file.
	if c.r.ParseMultipartForm(int64(len(c.body))) == nil {
		if file, header, err := c.r.FormFile("file"); err == nil {
			if content, err = io.ReadAll(file); err == nil {
				return header.Filename, content, true
			}
		}
	}
	c.fail(http.StatusBadRequest, "BadRequestException", "Arquivo não informado.")
	return "", nil, false
}

// publishDocument makes a second document when the name is taken.
func (c *call) publishDocument(doc gedDocument) {
	parent := c.state.GED.folder(c.pathInt("id"))
	if parent == nil {
		c.notFound("Documento Pai Inválido")
		return
	}
	doc.Parent, doc.Publisher = parent.ID, c.user.Code
	added := c.state.GED.add(doc, c.now())
	c.ok(object{
		"companyId": companyID, "documentId": added.ID, "version": added.Version, "documentType": added.Type,
		"documentDescription": added.Name, "folderId": added.Parent, "parentDocumentId": 0, "publisherId": added.Publisher,
	})
}

func renameDocument(c *call, doc *gedDocument) {
	var in struct{ Alias string }
	if c.decode(&in) {
		doc.Name, doc.Modified = in.Alias, c.now()
		c.ok(object{"id": doc.ID, "description": doc.Name})
	}
}

// recycleDocument takes any kind of document, and a folder's contents with it.
func recycleDocument(c *call, doc *gedDocument) {
	doc.Recycled = true
	c.status(http.StatusNoContent)
}
