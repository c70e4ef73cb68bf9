package catalog

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/op"
)

type gedUploadInput struct {
	File   string `json:"caminhoLocal" arg:"file" path:"read" help:"File to send"`
	Folder string `json:"parentId" arg:"folder" help:"Folder id or path"`
	Name   string `json:"nomeArquivo,omitempty" blank:"ok" flag:"name" help:"Name in the GED, if not the file's"`
}

var _ = define(op.Spec{
	Tool: "fluig_ged_upload", Command: "ged upload", Toolset: "ged", Writes: op.ConfirmAlways, Additive: true,
	Summary: "Publish a file in a GED folder",
	Notes:   "It makes a new document, even if the folder has one of that name.",
	Example: "fluig ged download 31 --out marca.png --env demo\nfluig ged upload marca.png /RH --env demo --yes",
}, func(ctx context.Context, c *op.Call, in gedUploadInput) (documentHead, error) {
	file, err := c.Files.Open(in.File)
	if err != nil {
		return documentHead{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return documentHead{}, err
	}
	documents, folderID, err := resolveDocument(ctx, c, in.Folder)
	if err != nil {
		return documentHead{}, err
	}
	name := cmp.Or(in.Name, filepath.Base(in.File))
	return headOf(documents.Upload(ctx, folderID, name, file, info.Size(), transferProgress(c, name)))
})

type gedMkdirInput struct {
	Folder string `json:"parentId" arg:"folder" help:"Parent's id or path; without a name, the new folder's own path"`
	Name   string `json:"name,omitempty" arg:"name" help:"Name of the new folder"`
}

var _ = define(op.Spec{
	Tool: "fluig_ged_mkdir", Command: "ged mkdir", Toolset: "ged", Exposure: op.Extra, Writes: op.ConfirmInProduction, Additive: true,
	Summary: "Create a GED folder",
	Notes:   "A name that the parent already has is refused.",
	Example: "fluig ged mkdir /Financeiro/Notas --env demo\nfluig ged mkdir 27 Recibos --env demo",
}, func(ctx context.Context, c *op.Call, in gedMkdirInput) (documentHead, error) {
	if in.Name == "" && strings.Contains(in.Folder, "/") {
		in.Folder, in.Name = path.Split("/" + strings.Trim(in.Folder, "/"))
	}
	documents, parentID, err := resolveDocument(ctx, c, in.Folder)
	if err != nil {
		return documentHead{}, err
	}
	return headOf(documents.Mkdir(ctx, parentID, in.Name))
})

type gedRenameInput struct {
	documentRef
	Name string `json:"name" arg:"name" help:"New name"`
}

var _ = define(op.Spec{
	Tool: "fluig_ged_rename", Command: "ged rename", Toolset: "ged", Exposure: op.Extra, Writes: op.ConfirmInProduction,
	Summary: "Rename a GED document or folder",
	Example: "fluig ged rename /Financeiro/logo.png marca.png --env demo",
}, func(ctx context.Context, c *op.Call, in gedRenameInput) (documentHead, error) {
	documents, id, err := resolveDocument(ctx, c, in.Document)
	if err != nil {
		return documentHead{}, err
	}
	return headOf(documents.Rename(ctx, id, in.Name))
})

type gedMoveInput struct {
	documentRef
	Folder string `json:"parentId" arg:"folder" help:"Id or path of the folder to move it to"`
}

var _ = define(op.Spec{
	Tool: "fluig_ged_move", Command: "ged move", Toolset: "ged", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Move a GED document or folder to another folder",
	Example: "fluig ged move /Financeiro/logo.png /RH --env demo --yes",
}, func(ctx context.Context, c *op.Call, in gedMoveInput) (documentHead, error) {
	documents, id, err := resolveDocument(ctx, c, in.Document)
	if err != nil {
		return documentHead{}, err
	}
	folderID, err := documents.Resolve(ctx, in.Folder)
	if err != nil {
		return documentHead{}, err
	}
	return headOf(documents.Move(ctx, id, folderID))
})

type gedDeleteInput struct {
	documentRef
	Recursive bool `json:"recursive,omitempty" help:"Allow a folder that is not empty"`
}

var _ = define(op.Spec{
	Tool: "fluig_ged_delete", Command: "ged delete", Toolset: "ged", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Send a GED document or folder to the recycle bin",
	Notes:   "It refuses forms and cards, which have their own deletes.",
	Example: "fluig ged delete /Financeiro/logo.png --env demo --yes",
}, func(ctx context.Context, c *op.Call, in gedDeleteInput) (documentHead, error) {
	documents, id, err := resolveDocument(ctx, c, in.Document)
	if err != nil {
		return documentHead{}, err
	}
	return headOf(documents.Delete(ctx, id, ged.DeleteOptions{Recursive: in.Recursive}))
})

type gedRestoreInput struct {
	ID op.ID `json:"documentId" arg:"document" help:"Id of what was deleted"`
}

var _ = define(op.Spec{
	Tool: "fluig_ged_restore", Command: "ged restore", Toolset: "ged", Exposure: op.Extra, Writes: op.ConfirmInProduction, Additive: true,
	Summary: "Bring a document, folder or form back from the recycle bin",
	Example: "fluig ged delete 31 --env demo --yes\nfluig ged restore 31 --env demo",
}, func(ctx context.Context, c *op.Call, in gedRestoreInput) (documentHead, error) {
	return headOf(ged.New(c.Client).Restore(ctx, int(in.ID)))
})
