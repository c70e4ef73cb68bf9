package bpmapi

import (
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

func installRequestFiles(s *web.Router) {
	Read(s, requestPath+"/attachments", onRequest(listAttachments))
	Read(s, requestPath+"/attachments/{sequence}/download", onRequest(downloadAttachment))
	Read(s, "/workflow-exporter/{request}", adminOnly(onRequest(func(c *web.Call, r *workflow.Request) error {
		if c.Accepts("text/plain") {
			c.Raw(http.StatusOK, "text/plain; charset=UTF-8", dossier(c, r))
		}
		return nil
	})))
	Read(s, "/workflow-exporter/{request}/download", adminOnly(onRequest(downloadDossier)))
}

// requestFile is an attachment with its document. The request's card is one too.
type requestFile struct {
	workflow.Attachment
	document *store.Document
}

func (f requestFile) name() string {
	if f.MainForm {
		return ""
	}
	return f.document.Name
}

func requestFiles(c *web.Call, r *workflow.Request) []requestFile {
	var files []requestFile
	for _, attachment := range r.Attachments {
		if document := c.GED.Document(attachment.DocumentID); document != nil {
			files = append(files, requestFile{attachment, document})
		}
	}
	return files
}

func listAttachments(c *web.Call, r *workflow.Request) error {
	f := &web.QueryFilter[requestFile]{Query: c.Query}
	orders := web.Orderings[requestFile]{"documentName": kit.OrderBy(requestFile.name)}
	for name, of := range map[string]func(requestFile) int{
		"attachmentSequence": func(f requestFile) int { return f.Sequence },
		"movementSequence":   func(f requestFile) int { return f.Movement },
		"documentId":         func(f requestFile) int { return f.DocumentID },
		"documentVersion":    func(f requestFile) int { return f.document.Version },
	} {
		f.Number(name, of)
		orders[name] = kit.OrderBy(of)
	}
	f.Flag("mainForm", func(f requestFile) bool { return f.MainForm })
	f.Equal("user", func(f requestFile) string { return f.User })
	f.Contains("documentName", requestFile.name)
	f.Dates("AttachmentDate", func(f requestFile) time.Time { return f.Date })
	return web.SendMatches(c, requestFiles(c, r), f, orders, func(f requestFile) kit.Object {
		view := kit.Object{
			"processInstanceId": r.Number, "attachmentSequence": f.Sequence, "movementSequence": f.Movement, "threadSequence": 0,
			"documentId": f.DocumentID, "documentVersion": f.document.Version, "documentDescription": f.document.Name,
			"user": UserView(c, f.User), "date": web.Date(f.Date), "mainForm": f.MainForm, "published": f.MainForm,
		}
		if !f.MainForm {
			view["documentName"] = f.name()
		}
		return view
	})
}

// downloadAttachment answers an unknown sequence as if it were a matter of permission.
func downloadAttachment(c *web.Call, r *workflow.Request) error {
	for _, f := range requestFiles(c, r) {
		if f.Sequence == c.PathInt("sequence") && !f.MainForm {
			c.Writer.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.name()}))
			c.Raw(http.StatusOK, "application/octet-stream", f.document.Content)
			return nil
		}
	}
	c.Fail(http.StatusBadRequest, "BPMPermissionException", "Usuário sem permissão para visualizar o anexo.")
	return nil
}

// dossier has a layout of the stand-in's own, as the real one is not documented.
func dossier(c *web.Call, r *workflow.Request) []byte {
	text := fmt.Appendf(nil, "Solicitação %d\nProcesso: %s, versão %d\nSituação: %s\n\n", r.Number, r.ProcessID, r.Version, r.Status)
	for _, a := range r.Activities {
		text = fmt.Appendf(text, "%d\t%s\t%s\n", a.Movement, web.Date(a.Start), c.State.BPM.StateOf(r, a).Name)
	}
	values := c.GED.CardValues(r.CardID)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if c.Query.Get("anonymizeForms") != "false" {
			values[name] = "***"
		}
		text = fmt.Appendf(text, "%s=%s\n", name, values[name])
	}
	return text
}

func downloadDossier(c *web.Call, r *workflow.Request) error {
	if !c.Accepts("application/zip") {
		return nil
	}
	files := []workflow.File{{Name: fmt.Sprintf("solicitacao-%d.txt", r.Number), Content: dossier(c, r)}}
	for _, f := range requestFiles(c, r) {
		if !f.MainForm && c.Query.Get("requestOriginalFiles") == "true" {
			files = append(files, workflow.File{Name: fmt.Sprintf("anexos/%d-%s", f.Sequence, f.name()), Content: f.document.Content})
		}
	}
	archive, err := zipFiles(files)
	if err == nil {
		c.Raw(http.StatusOK, "application/zip", archive)
	}
	return err
}
