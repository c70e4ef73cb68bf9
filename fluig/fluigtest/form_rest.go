package fluigtest

import (
	"archive/zip"
	"bytes"
	"cmp"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
)

const cardIndexAPI = "/ecm-forms/api/v2/cardindex"

func (s *Server) installFormREST() {
	s.read("GET "+cardIndexAPI, findCardIndex)
	s.read("GET "+cardIndexAPI+"/html", sendCardURL)
	s.write("POST "+cardIndexAPI, postCardIndex)
	s.write("PUT "+cardIndexAPI, putCardIndex)
	s.write("PATCH "+cardIndexAPI, putCardIndex)
	// Nothing says that this route checks the kind of document.
	s.write("DELETE "+cardIndexAPI+"/{id}", onDocument(recycleDocument))
}

func findCardIndex(c *call) {
	found := []object{}
	for _, form := range c.state.GED.forms() {
		content, ok := form.Form.Versions[c.queryInt("version", form.Version)]
		if !ok || form.ID != c.queryInt("id", form.ID) {
			continue
		}
		files := []object{}
		for _, file := range content.Files {
			files = append(files, object{"fileName": file.Name, "principal": file.Name == content.Main, "attach": file.Name != content.Main})
		}
		found = append(found, object{
			"companyId": companyID, "documentId": form.ID, "version": c.queryInt("version", form.Version),
			"documentDescription": form.Name, "cardDescription": form.Form.Descriptor, "datasetName": form.Form.Dataset,
			"parentDocumentId": form.Parent, "publisherId": form.Publisher, "phisicalFile": content.Main, "attachmentVOs": files,
		})
	}
	if c.query.Has("id") && len(found) == 1 {
		c.ok(found[0])
		return
	}
	page, _ := pageOf(c, found, 100)
	c.ok(page)
}

func sendCardURL(c *call) {
	if accept := c.r.Header.Get("Accept"); !strings.Contains(accept, "text/plain") && !strings.Contains(accept, "*/*") {
		c.fail(http.StatusInternalServerError, "NotAcceptableException", "")
		return
	}
	byDocument := c.state.GED.document(c.queryInt("documentId", 0)) != nil && c.query.Has("documentVersionId")
	if byDocument == (c.queryInt("processInstanceId", 0) > 0) {
		c.fail(http.StatusInternalServerError, "NullPointerException", "")
		return
	}
	link := url.URL{Scheme: "http", Host: c.r.Host, Path: "/webdesk/streamcontrol/", RawQuery: c.query.Encode() + "&token=demo-view-token"}
	c.raw(http.StatusOK, "text/plain", []byte(link.String()+"\n"))
}

// uploadedForm reads one HTML file, or a ZIP whose events folder holds the scripts. When it cannot, it answers.
func (c *call) uploadedForm() (content formVersion, hasForm, ok bool) {
	name, data, ok := c.uploadedFile()
	if !ok {
		return content, false, false
	}
	files, events := []formFile{{name, data}}, []formEvent(nil)
	if archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data))); err == nil {
		files, events = unzipForm(archive)
	}
	main := c.r.FormValue("mainFile")
	for _, file := range files {
		if main == "" && mediaTypeOf(file.Name) == "text/html" {
			main = file.Name
		}
	}
	content, hasForm = newFormVersion(main, files, events)
	return content, hasForm, true
}

func unzipForm(archive *zip.Reader) (files []formFile, events []formEvent) {
	for _, entry := range archive.File {
		data, err := fs.ReadFile(archive, entry.Name)
		switch folder, name := path.Split(entry.Name); {
		case err != nil:
		case folder == "events/":
			events = append(events, formEvent{strings.TrimSuffix(name, ".js"), storedText(string(data))})
		default:
			files = append(files, formFile{name, data})
		}
	}
	return files, events
}

func postCardIndex(c *call) {
	content, hasForm, ok := c.uploadedForm()
	if !ok {
		return
	}
	doc := gedDocument{Parent: atoiOr(c.r.FormValue("parentId"), -1), Name: c.r.FormValue("formName"), Publisher: c.user.Code}
	if err := c.checkNewForm(doc, c.r.FormValue("datasetName"), content, hasForm); err != nil {
		c.fail(http.StatusBadRequest, "BadRequestException", err.Error())
		return
	}
	c.sendSavedForm(http.StatusOK, c.state.GED.addForm(doc, c.r.FormValue("datasetName"), c.r.FormValue("descriptorField"), content, c.now()))
}

// putCardIndex drops the files missing from the upload, under PATCH too.
func putCardIndex(c *call) {
	content, _, ok := c.uploadedForm()
	if !ok {
		return
	}
	form := c.state.GED.form(atoiOr(c.r.FormValue("documentId"), -1))
	if form == nil {
		c.notFound("Documento não encontrado: " + c.r.FormValue("documentId"))
		return
	}
	form.Name = cmp.Or(c.r.FormValue("formName"), form.Name)
	form.Form.Dataset = cmp.Or(c.r.FormValue("datasetName"), form.Form.Dataset)
	form.Form.Descriptor = c.r.FormValue("descriptorField")
	c.saveForm(form, content, c.r.FormValue("updateMode"))
	c.sendSavedForm(http.StatusCreated, form)
}

// sendSavedForm gives the declared answer, which lacks the form's id.
func (c *call) sendSavedForm(status int, form *gedDocument) {
	events := []object{}
	for _, event := range form.current().Events {
		events = append(events, object{"eventId": event.ID, "eventDescription": event.Code, "eventVersAnt": false})
	}
	c.json(status, object{
		"tenantId": companyID, "parentDocumentId": form.Parent, "publisherId": form.Publisher, "documentDescription": form.Name,
		"cardDescription": form.Form.Descriptor, "datasetName": form.Form.Dataset, "persistenceType": 1,
		"principal": form.current().Main, "events": events,
	})
}
