package catalog

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/op"
)

type formRef struct {
	ID int `json:"documentId" arg:"form" min:"1" help:"Form's id or dataset"`
}

type formListInput struct {
	Search string `json:"filtro,omitempty" flag:"search" help:"Part of the id, title or dataset name"`
}

type formList struct {
	Total    int         `json:"total"`
	Forms    []form.Info `json:"items"`
	Warnings []string    `json:"warnings,omitempty"`
}

var _ = define(op.Spec{
	Tool: "fluig_form_list", Command: "form list", Toolset: "form", Exposure: op.Core,
	Summary: "List forms, to find the id of one",
	Notes:   "Fluig leaves out forms that have approvers.",
	Example: "fluig form list --env demo\nfluig form list --search compra --env demo",
	List:    "items", Columns: []string{"documentId", "version", "description", "dataset"},
}, func(ctx context.Context, c *op.Call, in formListInput) (list formList, err error) {
	if list.Forms, err = form.New(c.Client).List(ctx); len(list.Forms) == 0 {
		list.Warnings = []string{"the server lists no form, as it also does for a wrong user code: check FLUIG_USERCODE"}
	}
	list.Forms = slices.DeleteFunc(list.Forms, func(f form.Info) bool {
		return !strings.Contains(strings.ToLower(fmt.Sprint(f.ID, " ", f.Title, " ", f.Dataset)), strings.ToLower(in.Search))
	})
	list.Total = len(list.Forms)
	return list, err
})

type formEvents struct {
	Events []form.Event `json:"events"`
}

func (e formEvents) Prose(string) string {
	var text strings.Builder
	for _, event := range e.Events {
		fmt.Fprintf(&text, "// %s\n%s\n", event.ID, event.Code)
	}
	return text.String()
}

var _ = define(op.Spec{
	Tool: "fluig_form_events", Command: "form events", Toolset: "form", Exposure: op.Core,
	Summary: "Read a form's server-side scripts",
	Example: "fluig form events 21 --env demo",
	List:    "events",
}, func(ctx context.Context, c *op.Call, in formRef) (formEvents, error) {
	events, err := form.New(c.Client).Events(ctx, in.ID)
	return formEvents{events}, err
})

type formFileNames struct {
	Files []string `json:"files"`
}

func (n formFileNames) Prose(string) string { return strings.Join(n.Files, "\n") }

var _ = define(op.Spec{
	Tool: "fluig_form_files", Command: "form files", Toolset: "form",
	Summary: "List the names of a form's files",
	Example: "fluig form files 21 --env demo",
	List:    "files",
}, func(ctx context.Context, c *op.Call, in formRef) (formFileNames, error) {
	names, err := form.New(c.Client).FileNames(ctx, in.ID)
	return formFileNames{names}, err
})

type formFields struct {
	ID     int      `json:"documentId"`
	Total  int      `json:"total"`
	Fields []string `json:"fields"`
}

func (f formFields) Prose(string) string { return strings.Join(f.Fields, "\n") }

var _ = define(op.Spec{
	Tool: "fluig_form_fields", Command: "form fields", Toolset: "form",
	Summary: "List the names of a form's fields",
	Notes:   "Fluig may leave out the fields of child tables.",
	Example: "fluig form fields 21 --env demo",
	List:    "fields",
}, func(ctx context.Context, c *op.Call, in formRef) (formFields, error) {
	names, err := form.New(c.Client).Fields(ctx, in.ID)
	return formFields{in.ID, len(names), names}, err
})

type formLabels struct {
	Items []form.Label `json:"items"`
}

var _ = define(op.Spec{
	Tool: "fluig_form_labels", Command: "form labels", Toolset: "form", Exposure: op.Extra,
	Summary: "List a form's fields with their labels, in the page's order",
	Notes:   "They are read from the form's HTML, so a label that a script sets is missing.",
	Example: "fluig form labels 21 --env demo",
	List:    "items", Columns: []string{"field", "label", "table", "options"},
}, func(ctx context.Context, c *op.Call, in formRef) (formLabels, error) {
	labels, err := form.New(c.Client).Labels(ctx, in.ID)
	return formLabels{labels}, err
})

type formFileInput struct {
	formRef
	Name    string `json:"fileName" arg:"name" help:"One of the form's files"`
	Version int    `json:"version,omitempty" min:"1" help:"Such as 1000; by default the current one"`
	File    string `json:"destino,omitempty" flag:"out" path:"write" help:"File that receives it, byte for byte"`
}

// formFileContent has one of Text, Binary and File.
type formFileContent struct {
	Name   string  `json:"fileName"`
	Bytes  int     `json:"bytes"`
	Text   *string `json:"content,omitempty"`
	Binary []byte  `json:"contentBase64,omitempty"`
	File   string  `json:"file,omitempty"`
}

func (f formFileContent) Prose(string) string {
	if f.Text != nil {
		return *f.Text
	}
	return string(f.Binary)
}

var _ = define(op.Spec{
	Tool: "fluig_form_file", Command: "form file", Toolset: "form", Exposure: op.Core,
	Summary: "Read one file of a form",
	Notes:   "In JSON, a file that is not UTF-8 text comes as contentBase64.",
	Example: "fluig form file 21 compras.html --env demo\nfluig form file 21 logo.png --out logo.png --env demo",
	Formats: []string{"raw"}, DefaultFormat: "raw",
}, func(ctx context.Context, c *op.Call, in formFileInput) (formFileContent, error) {
	content, err := form.New(c.Client).File(ctx, in.ID, in.Version, in.Name)
	result := formFileContent{Name: in.Name, Bytes: len(content)}
	switch {
	case err != nil:
	case in.File != "" && in.File != "-":
		result.File, err = c.Files.Abs(in.File), c.Files.WriteFile(in.File, content)
	case utf8.Valid(content):
		result.Text = new(string(content))
	default:
		result.Binary = content
	}
	return result, err
})

type formGetInput struct {
	formRef
	Version int    `json:"version,omitempty" min:"1" help:"Fails unless this is the current version"`
	ZIP     string `json:"destino,omitempty" flag:"zip" path:"write" help:"ZIP file that receives its files and scripts"`
}

type formOutline struct {
	Meta struct {
		form.Info
		DatasetName string `json:"datasetName"`
	} `json:"meta"`
	Main   string   `json:"mainFile"`
	Files  []string `json:"files"`
	Events []string `json:"events"`
	File   string   `json:"file,omitempty"`
}

var _ = define(op.Spec{
	Tool: "fluig_form_full", Command: "form get", Toolset: "form",
	Summary: "Show a form's settings, file names and event ids",
	Notes:   "The contents go only to the ZIP, which form create takes as it is.",
	Example: "fluig form get 21 --env demo\nfluig form get 21 --zip compras.zip --env demo",
}, func(ctx context.Context, c *op.Call, in formGetInput) (outline formOutline, err error) {
	forms := form.New(c.Client)
	read := forms.Outline
	if in.ZIP != "" {
		read = forms.Read
	}
	f, err := read(ctx, in.ID)
	if err != nil {
		return outline, err
	}
	if in.Version != 0 && in.Version != f.Version {
		return outline, fluig.Errorf(fluig.ErrInvalid, "form %d is at version %d, and Fluig lists the files and events of no other", in.ID, f.Version).
			WithHint("leave the version out, or read single files of version %d by name", in.Version)
	}
	outline = formOutline{Main: f.Main, Files: []string{}, Events: []string{}}
	outline.Meta.Info, outline.Meta.DatasetName = f.Info, f.Dataset
	for _, file := range f.Files {
		outline.Files = append(outline.Files, file.Name)
	}
	for _, event := range f.Events {
		outline.Events = append(outline.Events, event.ID)
	}
	if in.ZIP != "" {
		outline.File, err = c.Files.Abs(in.ZIP), c.Files.Write(in.ZIP, f.WriteZIP)
	}
	return outline, err
})
