package catalog

import (
	"cmp"
	"context"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/internal/op"
)

type oneProcess struct {
	ProcessID string `json:"processId" arg:"process" help:"Process id"`
}

// oneVersion names a version. Some tools spell it as [oneProcessVersion] does.
type oneVersion struct {
	oneProcess
	Version int `json:"version,omitempty" alias:"processVersion" min:"1" help:"Version; the latest if absent, even a draft"`
}

type oneProcessVersion struct {
	oneProcess
	Version int `json:"processVersion,omitempty" alias:"version" flag:"version" min:"1" help:"Version; the latest if absent, even a draft"`
}

type processSearchInput struct {
	Text     string `json:"content,omitempty" flag:"search" help:"Part of the id or description, ignoring case and accents"`
	Favorite bool   `json:"favorite,omitempty" help:"Only the user's favourites"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_search", Command: "process list", Toolset: "bpm", Exposure: op.Core,
	Summary: "List processes, or find one's exact id",
	Example: "fluig process list --env demo\nfluig process list --search ferias --env demo",
	List:    "items", Columns: []string{"processId", "processDescription", "categoryId", "active"},
}, func(ctx context.Context, c *op.Call, in processSearchInput) (workflowItems[bpm.Process], error) {
	if in.Favorite {
		return workflowItemsOf(bpm.New(c.Client).SearchFavorites(ctx, in.Text))
	}
	return workflowItemsOf(bpm.New(c.Client).SearchProcesses(ctx, in.Text))
})

var _ = define(op.Spec{
	Tool: "fluig_process_available", Command: "process startable", Toolset: "bpm",
	Summary: "List the processes that the user may start",
	Example: "fluig process startable --env demo",
	List:    "items", Columns: []string{"processId", "processDescription", "version", "formId", "initialState"},
}, func(ctx context.Context, c *op.Call, _ noInput) (workflowItems[bpm.StartableProcess], error) {
	return workflowItemsOf(bpm.New(c.Client).Startable(ctx))
})

var _ = define(op.Spec{
	Tool: "fluig_deploy_list", Command: "process exportable", Toolset: "bpm",
	Summary: "List the processes that the user may export",
	Example: "fluig process exportable --env demo",
	List:    "items", Columns: []string{"processId", "processDescription", "active"},
}, func(ctx context.Context, c *op.Call, _ noInput) (workflowItems[bpm.Process], error) {
	return workflowItemsOf(bpm.New(c.Client).ExportableProcesses(ctx))
})

type processVersions struct {
	ProcessID string       `json:"processId"`
	Total     int          `json:"total"`
	Versions  bpm.Versions `json:"versions"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_versions", Command: "process versions", Toolset: "bpm", Exposure: op.Core,
	Summary: "List a process's versions, drafts included",
	Notes:   "New requests start on the one with inUse. A draft has editing, and can be active too.",
	Example: "fluig process versions compras --env demo",
	List:    "versions", Columns: []string{"version", "inUse", "editing", "active", "formId"},
}, func(ctx context.Context, c *op.Call, in oneProcess) (processVersions, error) {
	versions, err := bpm.New(c.Client).Versions(ctx, in.ProcessID)
	return processVersions{in.ProcessID, len(versions), versions}, err
})

type currentVersions struct {
	ProcessID string `json:"processId"`
	InUse     int    `json:"inUse"`
	Latest    int    `json:"latest"`
	Draft     bool   `json:"latestIsDraft"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_version", Command: "process version", Toolset: "bpm",
	Summary: "Show a process's version in use, and its latest",
	Notes:   "inUse is 0 if none is released.",
	Example: "fluig process version compras --env demo",
}, func(ctx context.Context, c *op.Call, in oneProcess) (currentVersions, error) {
	versions, err := bpm.New(c.Client).Versions(ctx, in.ProcessID)
	return currentVersions{in.ProcessID, versions.InUse().Number, versions.Latest().Number, versions.Latest().Draft}, err
})

type processForm struct {
	ProcessID string `json:"processId"`
	Version   int    `json:"version"`
	FormID    int    `json:"formId"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_formid", Command: "process form", Toolset: "bpm",
	Summary: "Show the id of a process's form",
	Notes:   "It is that of the version in use, else of the latest; 0 means none. Form ids differ between servers.",
	Example: "fluig process form compras --env demo",
}, func(ctx context.Context, c *op.Call, in oneProcess) (processForm, error) {
	versions, err := bpm.New(c.Client).Versions(ctx, in.ProcessID)
	v := cmp.Or(versions.InUse(), versions.Latest())
	return processForm{in.ProcessID, v.Number, v.FormID}, err
})

type processStatesInput struct {
	oneProcessVersion
	Sequence    int   `json:"stateSequence,omitempty" flag:"state" min:"1" help:"Only this state"`
	Interactive *bool `json:"interactives,omitempty" flag:"interactive" help:"Only states that a person acts on; true for an agent that names no state"`
}

// stateRow spells the assignment out, for a cell of a table or a sheet.
type stateRow struct {
	bpm.State
	AssignedTo string `json:"assignedTo,omitempty"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_def_states", Command: "process states", Toolset: "bpm",
	Summary: "List a version's states, with assignments and deadlines",
	Notes:   "Links and gateway expressions are only in the XML.",
	Example: "fluig process states compras --env demo\nfluig process states compras --version 1 --interactive --env demo",
	List:    "items", Columns: []string{"sequence", "stateName", "bpmnType", "assignedTo", "deadline.seconds", "targets"},
}, func(ctx context.Context, c *op.Call, in processStatesInput) (workflowItems[stateRow], error) {
	interactive := *cmp.Or(in.Interactive, new(!c.Shell && in.Sequence == 0))
	states, err := bpm.New(c.Client).States(ctx, in.ProcessID, in.Version, bpm.StateListOptions{Sequence: in.Sequence, Interactive: interactive})
	rows := make([]stateRow, len(states))
	for i, state := range states {
		rows[i] = stateRow{state, state.Assignment.String()}
	}
	return workflowItemsOf(rows, err)
})

type processExportInput struct {
	oneVersion
	op.TextOptions
}

var _ = define(op.Spec{
	Tool: "fluig_process_export_xml", Command: "process export", Toolset: "bpm",
	Summary: "Download a version's XML, with its scripts and diagram",
	Notes:   "It is long: send it to a file.",
	Example: "fluig process export compras --out compras.xml --env demo",
}, func(ctx context.Context, c *op.Call, in processExportInput) (op.Text, error) {
	def, err := bpm.New(c.Client).Export(ctx, in.ProcessID, in.Version)
	if err != nil {
		return op.Text{}, err
	}
	return c.Text(in.TextOptions, string(def.Bytes()))
})

type processDiagramInput struct {
	oneProcessVersion
	Destino string `json:"destino,omitempty" flag:"-" path:"write" help:"SVG file to write instead of replying with it"`
}

type processDiagram struct {
	SVG   string `json:"svg,omitempty"`
	File  string `json:"file,omitempty"`
	Bytes int    `json:"bytes"`
}

func (d processDiagram) Prose(string) string { return d.SVG }

var _ = define(op.Spec{
	Tool: "fluig_process_diagram_get", Command: "process diagram", Toolset: "bpm",
	Summary: "Download a version's diagram, as SVG",
	Example: "fluig process diagram compras --out compras.svg --env demo", Formats: []string{"svg"}, DefaultFormat: "svg",
}, func(ctx context.Context, c *op.Call, in processDiagramInput) (processDiagram, error) {
	svg, err := bpm.New(c.Client).Diagram(ctx, in.ProcessID, in.Version)
	if err != nil || in.Destino == "" {
		return processDiagram{SVG: string(svg), Bytes: len(svg)}, err
	}
	saved, err := c.Text(op.TextOptions{Destino: in.Destino}, string(svg))
	return processDiagram{File: saved.File, Bytes: len(svg)}, err
})

type processImageInput struct {
	oneProcess
	op.TextOptions
}

var _ = define(op.Spec{
	Tool: "fluig_process_image", Command: "process image", Toolset: "bpm",
	Summary: "Show what the SOAP service calls a process's image",
	Notes:   "Its format is undocumented; prefer the diagram.",
	Example: "fluig process image compras --out image.txt --env demo",
}, func(ctx context.Context, c *op.Call, in processImageInput) (op.Text, error) {
	image, err := bpm.New(c.Client).ProcessImage(ctx, in.ProcessID)
	if err != nil {
		return op.Text{}, err
	}
	return c.Text(in.TextOptions, image)
})
