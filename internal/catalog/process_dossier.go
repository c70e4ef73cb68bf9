package catalog

import (
	"context"
	"io"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/internal/op"
)

type dossierInput struct {
	oneRequest
	Anonymize bool   `json:"anonymizeForms,omitempty" flag:"anonymize" default:"true" help:"Mask the form's data"`
	Files     bool   `json:"originalFiles,omitempty" help:"Put the attachments in the ZIP"`
	ZIP       string `json:"destino,omitempty" flag:"zip" path:"write" help:"ZIP file to write instead of the text"`
}

type dossier struct {
	ID        int    `json:"processInstanceId"`
	Anonymize bool   `json:"anonymizeForms"`
	Text      string `json:"text,omitempty"`
	*op.Saved
	ContentType        string `json:"contentType,omitempty"`
	ContentDisposition string `json:"contentDisposition,omitempty"`
}

func (d dossier) Prose(string) string {
	if d.Saved != nil {
		return d.File + "\n"
	}
	return d.Text
}

var _ = define(op.Spec{
	Tool: "fluig_workflow_exporter", Command: "request dossier", Toolset: "bpm",
	Summary: "Get Fluig's own report on a request, as text or ZIP",
	Example: "fluig request dossier 106 --format text --env demo\nfluig request dossier 108 --zip request-108.zip --original-files --env demo",
	Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in dossierInput) (result dossier, err error) {
	service, opts := bpm.New(c.Client), bpm.DossierOptions{RevealForms: !in.Anonymize, OriginalFiles: in.Files}
	result = dossier{ID: in.ID, Anonymize: in.Anonymize}
	if in.ZIP == "" {
		result.Text, err = service.Dossier(ctx, in.ID, opts)
		return result, err
	}
	download, err := service.OpenDossier(ctx, in.ID, opts)
	if err != nil {
		return result, err
	}
	defer download.Close()
	saved, err := c.Save(in.ZIP, func(w io.Writer) error {
		_, err := io.Copy(w, download)
		return err
	})
	result.Saved, result.ContentType, result.ContentDisposition = &saved, download.ContentType, download.ContentDisposition
	return result, err
})
