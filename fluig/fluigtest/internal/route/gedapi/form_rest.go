package gedapi

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

const cardIndexAPI = "/ecm-forms/api/v2/cardindex"

func installFormREST(s *web.Router) {
	s.Read("GET "+cardIndexAPI, findCardIndex)
	s.Read("GET "+cardIndexAPI+"/html", sendCardURL)
	s.Write("POST "+cardIndexAPI, postCardIndex)
	s.Write("PUT "+cardIndexAPI, putCardIndex)
	s.Write("PATCH "+cardIndexAPI, putCardIndex)
	// Nothing says that this route checks the kind of document.
	s.Write("DELETE "+cardIndexAPI+"/{id}", onDocument(recycleDocument))
}

func findCardIndex(c *web.Call) {
	found := []kit.Object{}
	for _, form := range c.GED.Forms() {
		content, ok := form.Form.Versions[c.QueryInt("version", form.Version)]
		if !ok || form.ID != c.QueryInt("id", form.ID) {
			continue
		}
		files := []kit.Object{}
		for _, file := range content.Files {
			files = append(files, kit.Object{"fileName": file.Name, "principal": file.Name == content.Main, "attach": file.Name != content.Main})
		}
		found = append(found, kit.Object{
			"companyId": store.CompanyID, "documentId": form.ID, "version": c.QueryInt("version", form.Version),
			"documentDescription": form.Name, "cardDescription": form.Form.Descriptor, "datasetName": form.Form.Dataset,
			"parentDocumentId": form.Parent, "publisherId": form.Publisher, "phisicalFile": content.Main, "attachmentVOs": files,
		})
	}
	if c.Query.Has("id") && len(found) == 1 {
		c.OK(found[0])
		return
	}
	page, _ := web.PageOf(c, found, 100)
	c.OK(page)
}

func sendCardURL(c *web.Call) {
	if accept := c.Request.Header.Get("Accept"); !strings.Contains(accept, "text/plain") && !strings.Contains(accept, "*/*") {
		c.Fail(http.StatusInternalServerError, "NotAcceptableException", "")
		return
	}
	byDocument := c.GED.Document(c.QueryInt("documentId", 0)) != nil && c.Query.Has("documentVersionId")
	if byDocument == (c.QueryInt("processInstanceId", 0) > 0) {
		c.Fail(http.StatusInternalServerError, "NullPointerException", "")
		return
	}
	link := url.URL{Scheme: "http", Host: c.Request.Host, Path: "/webdesk/streamcontrol/", RawQuery: c.Query.Encode() + "&token=demo-view-token"}
	c.Raw(http.StatusOK, "text/plain", []byte(link.String()+"\n"))
}

// uploadedForm reads one HTML file, or a ZIP whose events folder holds the scripts. When it cannot, it answers.
func uploadedForm(c *web.Call) (content store.FormVersion, hasForm, ok bool) {
	name, data, ok := uploadedFile(c)
	if !ok {
		return content, false, false
	}
	files, events := []store.FormFile{{Name: name, Content: data}}, []store.FormEvent(nil)
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		files, events = unzipForm(archive)
	}
	main := c.Request.FormValue("mainFile")
	for _, file := range files {
		if main == "" && mediaTypeOf(file.Name) == "text/html" {
			main = file.Name
		}
	}
	content, hasForm = store.NewFormVersion(main, files, events)
	return content, hasForm, true
}

func unzipForm(archive *zip.Reader) (files []store.FormFile, events []store.FormEvent) {
	for _, entry := range archive.File {
		data, err := fs.ReadFile(archive, entry.Name)
		switch folder, name := path.Split(entry.Name); {
		case err != nil:
		case folder == "events/":
			events = append(events, store.FormEvent{ID: strings.TrimSuffix(name, ".js"), Code: store.StoredText(string(data))})
		default:
			files = append(files, store.FormFile{Name: name, Content: data})
		}
	}
	return files, events
}

func postCardIndex(c *web.Call) {
	content, hasForm, ok := uploadedForm(c)
	if !ok {
		return
	}
	doc := store.Document{Parent: kit.AtoiOr(c.Request.FormValue("parentId"), -1), Name: c.Request.FormValue("formName"), Publisher: c.User.Code}
	if err := checkNewForm(c, doc, c.Request.FormValue("datasetName"), content, hasForm); err != nil {
		c.Fail(http.StatusBadRequest, "BadRequestException", err.Error())
		return
	}
	sendSavedForm(c, http.StatusOK, c.GED.AddForm(doc, c.Request.FormValue("datasetName"), c.Request.FormValue("descriptorField"), content, c.Now()))
}

// putCardIndex drops the files missing from the upload, under PATCH too.
func putCardIndex(c *web.Call) {
	content, _, ok := uploadedForm(c)
	if !ok {
		return
	}
	form := c.GED.Form(kit.AtoiOr(c.Request.FormValue("documentId"), -1))
	if form == nil {
		c.NotFound("Documento não encontrado: " + c.Request.FormValue("documentId"))
		return
	}
	form.Name = cmp.Or(c.Request.FormValue("formName"), form.Name)
	form.Form.Dataset = cmp.Or(c.Request.FormValue("datasetName"), form.Form.Dataset)
	form.Form.Descriptor = c.Request.FormValue("descriptorField")
	saveForm(c, form, content, c.Request.FormValue("updateMode"))
	sendSavedForm(c, http.StatusCreated, form)
}

// sendSavedForm gives the declared answer, which lacks the form's id.
func sendSavedForm(c *web.Call, status int, form *store.Document) {
	events := []kit.Object{}
	for _, event := range form.Current().Events {
		events = append(events, kit.Object{"eventId": event.ID, "eventDescription": event.Code, "eventVersAnt": false})
	}
	c.JSON(status, kit.Object{
		"tenantId": store.CompanyID, "parentDocumentId": form.Parent, "publisherId": form.Publisher, "documentDescription": form.Name,
		"cardDescription": form.Form.Descriptor, "datasetName": form.Form.Dataset, "persistenceType": 1,
		"principal": form.Current().Main, "events": events,
	})
}
