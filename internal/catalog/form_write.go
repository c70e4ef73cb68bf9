package catalog

import (
	"context"
	"encoding/base64"
	"path/filepath"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
)

type formFileArgument struct {
	Name   string  `json:"fileName"`
	Text   *string `json:"content,omitempty" blank:"keep" help:"UTF-8 text"`
	Base64 *string `json:"contentBase64,omitempty" blank:"keep" help:"Any bytes; wins over content"`
}

func (f formFileArgument) content() ([]byte, error) {
	if f.Base64 != nil && (*f.Base64 != "" || f.Text == nil) {
		content, err := base64.StdEncoding.DecodeString(*f.Base64)
		if err != nil {
			return nil, fluig.Errorf(fluig.ErrInvalid, "contentBase64 of %s is not base64: %w", f.Name, err)
		}
		return content, nil
	}
	if f.Text == nil {
		return nil, fluig.Errorf(fluig.ErrInvalid, "file %s has neither content nor contentBase64", f.Name).WithHint("leave a file out to keep it as it is")
	}
	return []byte(*f.Text), nil
}

type formEventArgument struct {
	ID   string `json:"eventId"`
	Code string `json:"eventDescription" alias:"code" help:"The script"`
}

type formSaveInput struct {
	formRef
	Dataset       string              `json:"datasetName,omitempty" blank:"ok" flag:"dataset" help:"New dataset name"`
	Title         string              `json:"cardDescription,omitempty" blank:"ok" flag:"title" help:"New title of the form"`
	Descriptor    *string             `json:"descriptionField,omitempty" blank:"keep" flag:"descriptor" help:"Field that labels each card; empty for the default"`
	Main          string              `json:"principalHtml,omitempty" blank:"ok" flag:"main" help:"Main HTML file, when there are several"`
	Files         []formFileArgument  `json:"files,omitempty" flag:"-" help:"Files to add or replace"`
	Events        []formEventArgument `json:"events,omitempty" blank:"keep" flag:"-" help:"Scripts to add or replace; [] removes them all"`
	FilePaths     []string            `json:"filePaths,omitempty" flag:"file" path:"read" help:"Local file to add or replace, byte for byte"`
	EventPaths    []string            `json:"eventPaths,omitempty" flag:"event" path:"read" help:"Local script named after its event, such as validateForm.js"`
	RemoveFiles   []string            `json:"removeFiles,omitempty" flag:"remove-file" help:"Name of a file to remove"`
	RemoveEvents  []string            `json:"removeEvents,omitempty" flag:"remove-event" help:"Id of an event to remove"`
	VersionOption string              `json:"versionOption,omitempty" flag:"keep-version" on:"0" enum:"0,2" default:"2" help:"Overwrite the current version (0) instead of adding one (2)"`
	syntaxGuard
}

func (in formSaveInput) Validate() error {
	for _, file := range in.Files {
		if _, err := file.content(); err != nil {
			return err
		}
	}
	return nil
}

func (in formSaveInput) edit(c *op.Call) (form.Edit, error) {
	edit := form.Edit{
		Title: in.Title, Dataset: in.Dataset, Descriptor: in.Descriptor, Main: in.Main,
		RemoveFiles: in.RemoveFiles, RemoveEvents: in.RemoveEvents, OnlyEvents: in.Events != nil && len(in.Events) == 0,
	}
	for _, file := range in.Files {
		content, err := file.content()
		if err != nil {
			return edit, err
		}
		edit.Files = append(edit.Files, form.File{Name: file.Name, Content: content})
	}
	for _, path := range in.FilePaths {
		content, err := c.Files.ReadFile(path)
		if err != nil {
			return edit, err
		}
		edit.Files = append(edit.Files, form.File{Name: filepath.Base(path), Content: content})
	}
	for _, event := range in.Events {
		edit.Events = append(edit.Events, form.Event(event))
	}
	for _, path := range in.EventPaths {
		code, err := c.ReadText(path)
		if err != nil {
			return edit, err
		}
		if strings.TrimSpace(code) == "" || path == "-" {
			return edit, fluig.Errorf(fluig.ErrInvalid, "%s is empty, or does not name an event", path).WithHint("give a script such as validateForm.js")
		}
		edit.Events = append(edit.Events, form.Event{ID: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Code: code})
	}
	return edit, in.checkForm(edit.Events)
}

var _ = define(op.Spec{
	Tool: "fluig_form_save", Command: "form save", Toolset: "form", Writes: op.ConfirmInProduction, Exposure: op.Core,
	Summary: "Change a form's files, scripts or settings",
	Notes:   "Give only what changes: every file, event and setting left out is kept. Add a version when fields come or go.",
	Example: `fluig form file 21 logo.png --out selo.png --env demo
fluig form save 21 --file selo.png --title 'Pedido de compra' --env demo
fluig form save 21 --remove-file selo.png --dry-run --env demo`,
}, func(ctx context.Context, c *op.Call, in formSaveInput) (form.Saved, error) {
	edit, err := in.edit(c)
	if err == nil {
		err = refuseStrayBlanks(ctx, c, in.ID, edit)
	}
	if err != nil {
		return form.Saved{}, err
	}
	c.Advise(func() []string { return studio.NewServer(c.Client).AdviseForm(ctx, in.ID, edit) })
	return form.New(c.Client).Save(ctx, in.ID, edit, form.SaveOptions{KeepVersion: in.VersionOption == "0"})
})

type formCreateInput struct {
	ZIP        string `json:"zipPath" arg:"zip" path:"read" help:"ZIP of the form's files, with its scripts under events/"`
	Folder     string `json:"parentId" arg:"folder" help:"GED folder id or path"`
	Title      string `json:"formName" flag:"title" help:"Title of the form"`
	Dataset    string `json:"datasetName,omitempty" blank:"ok" flag:"dataset" help:"Name of its dataset"`
	Descriptor string `json:"descriptionField,omitempty" blank:"ok" flag:"descriptor" help:"Field that labels each card"`
	Main       string `json:"principalHtml,omitempty" blank:"ok" flag:"main" help:"Main HTML file, when there are several"`
	syntaxGuard
}

var _ = define(op.Spec{
	Tool: "fluig_form_create", Command: "form create", Toolset: "form", Writes: op.ConfirmAlways, Additive: true,
	Summary: "Publish a new form from a ZIP",
	Example: `fluig form get 21 --zip compras.zip --env demo
fluig form create compras.zip /Formulários --title 'Compras urgentes' --dataset ds_urgentes --env demo --yes`,
}, func(ctx context.Context, c *op.Call, in formCreateInput) (form.Saved, error) {
	archive, err := readFormArchive(c, in.ZIP)
	if err != nil {
		return form.Saved{}, err
	}
	packed, err := form.ReadZIP(archive)
	if err == nil {
		err = in.checkForm(packed.Events)
	}
	if err != nil {
		return form.Saved{}, err
	}
	_, folderID, err := resolveDocument(ctx, c, in.Folder)
	if err != nil {
		return form.Saved{}, err
	}
	info := form.Info{Title: in.Title, ParentID: folderID, Dataset: in.Dataset, Descriptor: in.Descriptor}
	return form.New(c.Client).Import(ctx, form.Form{Info: info, Main: in.Main}, archive)
})

type formDeleteInput struct {
	formRef
	WithCards bool `json:"withCards,omitempty" help:"Allow a form that has cards, which go with it"`
}

var _ = define(op.Spec{
	Tool: "fluig_form_delete", Command: "form delete", Toolset: "form", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Send a form to the recycle bin",
	Notes:   "It does not check whether a process uses the form.",
	Example: "fluig form delete 22 --with-cards --env demo --yes",
}, func(ctx context.Context, c *op.Call, in formDeleteInput) (form.Info, error) {
	return form.New(c.Client).Delete(ctx, in.ID, form.DeleteOptions{WithCards: in.WithCards})
})
