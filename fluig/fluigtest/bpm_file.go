package fluigtest

import (
	"fmt"
	"maps"
	"mime"
	"net/http"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

func (s *Server) installRequestFiles() {
	s.bpmRead(requestPath+"/attachments", onRequest((*call).listAttachments))
	s.bpmRead(requestPath+"/attachments/{sequence}/download", onRequest((*call).downloadAttachment))
	s.bpmRead("/workflow-exporter/{request}", adminOnly(onRequest(func(c *call, r *workflow.Request) error {
		if c.accepts("text/plain") {
			c.raw(http.StatusOK, "text/plain; charset=UTF-8", c.dossier(r))
		}
		return nil
	})))
	s.bpmRead("/workflow-exporter/{request}/download", adminOnly(onRequest((*call).downloadDossier)))
}

// requestFile is an attachment with its document. The request's card is one too.
type requestFile struct {
	workflow.Attachment
	document *gedDocument
}

func (f requestFile) name() string {
	if f.MainForm {
		return ""
	}
	return f.document.Name
}

func (s *Server) requestFiles(r *workflow.Request) []requestFile {
	var files []requestFile
	for _, attachment := range r.Attachments {
		if document := s.state.GED.document(attachment.DocumentID); document != nil {
			files = append(files, requestFile{attachment, document})
		}
	}
	return files
}

func (c *call) listAttachments(r *workflow.Request) error {
	f := &queryFilter[requestFile]{query: c.query}
	orders := orderings[requestFile]{"documentName": orderBy(requestFile.name)}
	for name, of := range map[string]func(requestFile) int{
		"attachmentSequence": func(f requestFile) int { return f.Sequence },
		"movementSequence":   func(f requestFile) int { return f.Movement },
		"documentId":         func(f requestFile) int { return f.DocumentID },
		"documentVersion":    func(f requestFile) int { return f.document.Version },
	} {
		f.number(name, of)
		orders[name] = orderBy(of)
	}
	f.flag("mainForm", func(f requestFile) bool { return f.MainForm })
	f.equal("user", func(f requestFile) string { return f.User })
	f.contains("documentName", requestFile.name)
	f.dates("AttachmentDate", func(f requestFile) time.Time { return f.Date })
	return sendMatches(c, c.requestFiles(r), f, orders, func(f requestFile) object {
		view := object{
			"processInstanceId": r.Number, "attachmentSequence": f.Sequence, "movementSequence": f.Movement, "threadSequence": 0,
			"documentId": f.DocumentID, "documentVersion": f.document.Version, "documentDescription": f.document.Name,
			"user": c.bpmUserView(f.User), "date": bpmDate(f.Date), "mainForm": f.MainForm, "published": f.MainForm,
		}
		if !f.MainForm {
			view["documentName"] = f.name()
		}
		return view
	})
}

// downloadAttachment answers an unknown sequence as if it were a matter of permission.
func (c *call) downloadAttachment(r *workflow.Request) error {
	for _, f := range c.requestFiles(r) {
		if f.Sequence == c.pathInt("sequence") && !f.MainForm {
			c.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": f.name()}))
			c.raw(http.StatusOK, "application/octet-stream", f.document.Content)
			return nil
		}
	}
	c.fail(http.StatusBadRequest, "BPMPermissionException", "Usuário sem permissão para visualizar o anexo.")
	return nil
}

// dossier has a layout of the stand-in's own, as the real one is not documented.
func (c *call) dossier(r *workflow.Request) []byte {
	text := fmt.Appendf(nil, "Solicitação %d\nProcesso: %s, versão %d\nSituação: %s\n\n", r.Number, r.ProcessID, r.Version, r.Status)
	for _, a := range r.Activities {
		text = fmt.Appendf(text, "%d\t%s\t%s\n", a.Movement, bpmDate(a.Start), c.state.BPM.StateOf(r, a).Name)
	}
	values := c.state.GED.cardValues(r.CardID)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if c.query.Get("anonymizeForms") != "false" {
			values[name] = "***"
		}
		text = fmt.Appendf(text, "%s=%s\n", name, values[name])
	}
	return text
}

func (c *call) downloadDossier(r *workflow.Request) error {
	if !c.accepts("application/zip") {
		return nil
	}
	files := []workflow.File{{Name: fmt.Sprintf("solicitacao-%d.txt", r.Number), Content: c.dossier(r)}}
	for _, f := range c.requestFiles(r) {
		if !f.MainForm && c.query.Get("requestOriginalFiles") == "true" {
			files = append(files, workflow.File{Name: fmt.Sprintf("anexos/%d-%s", f.Sequence, f.name()), Content: f.document.Content})
		}
	}
	archive, err := zipFiles(files)
	if err == nil {
		c.raw(http.StatusOK, "application/zip", archive)
	}
	return err
}
