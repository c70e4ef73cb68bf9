package catalog

import (
	"cmp"
	"context"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
)

// publishInput is what an import and a deploy have in common.
type publishInput struct {
	ProcessID string `json:"processId,omitempty" arg:"process" help:"Process id, checked against the XML's"`
	XML       string `json:"xml,omitempty" flag:"-" help:"The definition as text, instead of xmlPath"`
	XMLPath   string `json:"xmlPath,omitempty" flag:"file" path:"read" help:"An export, or Studio's NAME.ecm30.xml"`
	SVGPath   string `json:"svgPath,omitempty" flag:"svg" path:"read" help:"Diagram file, if the XML holds none"`
	New       bool   `json:"isNew,omitempty" flag:"new" help:"Create the process"`
	FormID    int    `json:"formId,omitempty" flag:"form" min:"1" help:"Form to bind: its dataset, or its id on this server"`
	Force     bool   `json:"force,omitempty" help:"Do not check the scripts, form and subprocesses"`
}

func (in publishInput) Validate() error {
	if in.XML == "" && in.XMLPath == "" {
		return fluig.Errorf(fluig.ErrInvalid, "no definition was given").WithHint("name its file with %s", hint.Arg("file"))
	}
	if in.XML != "" && in.XMLPath != "" {
		return fluig.Errorf(fluig.ErrInvalid, "the definition is given both as text and as a file").WithHint("leave one of them out")
	}
	return nil
}

func (in publishInput) read(c *op.Call, release bool) (def *processxml.Definition, opts bpm.PublishOptions, err error) {
	opts = bpm.PublishOptions{ProcessID: in.ProcessID, Create: in.New, Release: release, FormID: in.FormID, CheckReferences: !in.Force}
	source, name := in.XML, "xml"
	if source == "" {
		name = in.XMLPath
		if source, err = c.ReadText(name); err != nil {
			return nil, opts, err
		}
	}
	if err := op.CheckWhole(name, source); err != nil { // standard input has not been looked at
		return nil, opts, err
	}
	if def, err = processxml.Parse([]byte(source)); err != nil {
		return nil, opts, fluig.Errorf(fluig.ErrInvalid, "%s: %w", name, err)
	}
	if err := (syntaxGuard{in.Force}).check(def.Events...); err != nil {
		return nil, opts, err
	}
	if in.SVGPath != "" {
		svg, err := c.ReadText(in.SVGPath)
		if err != nil || svg == "" {
			return nil, opts, cmp.Or[error](err, fluig.Errorf(fluig.ErrInvalid, "%s is empty", in.SVGPath))
		}
		opts.Diagram = []byte(svg)
	}
	return def, opts, nil
}

// reportPublication shows the draft that a failure left.
func reportPublication(p bpm.Publication, err error) (bpm.Publication, error) {
	if p.Version == 0 {
		return p, err
	}
	return p, op.WithResult(err)
}

type processImportInput struct {
	publishInput
	Release bool `json:"release,omitempty" help:"Also release the new version"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_import_xml", Command: "process import", Toolset: "bpm", Writes: op.ConfirmAlways,
	Summary: "Upload process XML as a new version",
	Notes:   "Other versions are untouched. Studio's ecm30.xml is often stale: the dry run lists what would change.",
	Example: "fluig process export compras --version 1 --out compras-1.xml --env demo\n" +
		"fluig process import --file compras-1.xml --env demo --dry-run\n" +
		"fluig process import --file compras-1.xml --release --env demo --yes",
}, func(ctx context.Context, c *op.Call, in processImportInput) (bpm.Publication, error) {
	def, opts, err := in.read(c, in.Release)
	if err != nil {
		return bpm.Publication{}, err
	}
	return reportPublication(bpm.New(c.Client).Import(ctx, def, opts))
})

type processDeployInput struct {
	publishInput
	Release      bool `json:"release,omitempty" default:"true" blank:"refuse" help:"Release the new version"`
	Overwrite    bool `json:"overWrite,omitempty" flag:"-" default:"true" help:"The import's overwrite flag"`
	ReplaceDraft bool `json:"replaceDraft,omitempty" help:"Overwrite the latest version if it is a draft"`
}

var _ = define(op.Spec{
	Tool: "fluig_deploy_process", Command: "process deploy", Toolset: "bpm", Writes: op.ConfirmAlways,
	Summary: "Upload and release process XML by SOAP, as Studio does",
	Notes:   "It stops at the first step that fails, and names any draft left. An import does the same by REST.",
	Example: "fluig process export compras --version 1 --out compras-1.xml --env demo\n" +
		"fluig process deploy --file compras-1.xml --env demo --yes",
}, func(ctx context.Context, c *op.Call, in processDeployInput) (bpm.Publication, error) {
	def, opts, err := in.read(c, in.Release)
	if err != nil {
		return bpm.Publication{}, err
	}
	return reportPublication(bpm.New(c.Client).Deploy(ctx, def, bpm.DeployOptions{PublishOptions: opts, ReplaceDraft: in.ReplaceDraft, NoOverwrite: !in.Overwrite}))
})

type processCreateInput struct {
	oneProcess
	Description string `json:"processDescription" flag:"description" help:"Display name"`
	Category    string `json:"categoryId,omitempty" blank:"ok" flag:"category" help:"Category"`
	FormID      int    `json:"formId,omitempty" flag:"form" min:"1" help:"Form to bind"`
}

type processCreated struct {
	OK bool `json:"ok"`
	bpm.Version
}

var _ = define(op.Spec{
	Tool: "fluig_process_create", Command: "process create", Toolset: "bpm", Writes: op.ConfirmAlways, Additive: true,
	Summary: "Create an empty process",
	Notes:   "It has no states, so it cannot be released until XML is imported. An import can create a whole one.",
	Example: "fluig process create reembolso --description Reembolso --category RH --env demo --yes",
}, func(ctx context.Context, c *op.Call, in processCreateInput) (processCreated, error) {
	draft, err := bpm.New(c.Client).CreateProcess(ctx, bpm.NewProcess{ID: in.ProcessID, Description: in.Description, Category: in.Category, FormID: in.FormID})
	return processCreated{true, draft}, err
})

type setDiagramInput struct {
	oneProcess
	Version int    `json:"processVersion" alias:"version" flag:"version" min:"1" help:"Version"`
	SVG     string `json:"svg" flag:"-" file:"file" help:"The SVG"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_diagram_set", Command: "process set-diagram", Toolset: "bpm", Writes: op.ConfirmAlways,
	Summary: "Replace a version's picture, not how it runs",
	Notes:   `The portal highlights state N through <g sequence="N">.`,
	Example: "fluig process diagram compras --out compras.svg --env demo\n" +
		"fluig process set-diagram compras --version 1 --file compras.svg --env demo --yes",
}, func(ctx context.Context, c *op.Call, in setDiagramInput) (bpm.DiagramChange, error) {
	return bpm.New(c.Client).SetDiagram(ctx, in.ProcessID, in.Version, []byte(in.SVG))
})
