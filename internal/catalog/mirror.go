package catalog

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-fluig/go-fluig/internal/job/mirror"
	"github.com/go-fluig/go-fluig/internal/op"
)

type mirrorOptions struct {
	Force       bool `json:"force,omitempty" help:"Replace files edited at the destination, after storing a copy"`
	Concurrency int  `json:"concurrency,omitempty" default:"8" min:"1" max:"32" help:"Transfers at a time"`
}

type mirrorReport struct {
	*mirror.Report
	dryRun bool
}

func (r mirrorReport) Prose(string) string {
	var text strings.Builder
	if r.dryRun {
		text.WriteString("Nothing was sent yet. The push would end so:\n")
	}
	for _, item := range r.Items {
		fmt.Fprintf(&text, "%-9s %s", item.Status, item.Path)
		if item.Note != "" {
			fmt.Fprintf(&text, " (%s)", item.Note)
		}
		if item.Backup != "" {
			fmt.Fprintf(&text, " (earlier content: %s)", item.Backup)
		}
		text.WriteString("\n")
	}
	fmt.Fprintf(&text, "%d created, %d updated, %d unchanged\n", r.Counts[mirror.Created], r.Counts[mirror.Updated], r.Counts[mirror.Unchanged])
	return text.String()
}

func (o mirrorOptions) run(c *op.Call, dir string, copyFiles func(mirror.Mirror) (*mirror.Report, error)) (mirrorReport, error) {
	stateDir, err := c.StateDir()
	if err != nil {
		return mirrorReport{}, err
	}
	report, err := copyFiles(mirror.Mirror{
		Client: c.Client, Files: c.Files, Dir: dir, StateDir: stateDir,
		Concurrency: o.Concurrency, Overwrite: o.Force, DryRun: c.DryRun, Check: op.CheckWholeStream,
		Progress: func(done, total int) {
			c.Progress(op.Progress{Label: "files", Done: int64(done), Total: int64(total)})
		},
	})
	if report != nil {
		err = op.WithResult(err)
	}
	return mirrorReport{report, c.DryRun}, err
}

type gedPullInput struct {
	Folder string `json:"parentId" arg:"folder" help:"GED folder id or path"`
	Dir    string `json:"dir" arg:"dir" path:"dir" help:"Local folder"`
	mirrorOptions
}

var _ = define(op.Spec{
	Tool: "fluig_ged_pull", Command: "ged pull", Toolset: "ged", Exposure: op.Extra, WritesFiles: true,
	Summary: "Copy a GED folder and all below it to a local folder",
	Notes:   "Run it again to resume or to fetch what changed. It deletes nothing, and leaves a file that was edited locally.",
	Example: "fluig ged pull /Financeiro financeiro --env demo",
	List:    "items",
}, func(ctx context.Context, c *op.Call, in gedPullInput) (mirrorReport, error) {
	_, id, err := resolveDocument(ctx, c, in.Folder)
	if err != nil {
		return mirrorReport{}, err
	}
	return in.run(c, in.Dir, func(m mirror.Mirror) (*mirror.Report, error) { return m.Pull(ctx, id) })
})

type gedPushInput struct {
	Dir    string `json:"dir" arg:"dir" path:"dir" help:"Local folder"`
	Folder string `json:"parentId" arg:"folder" help:"Id or path of an existing GED folder"`
	mirrorOptions
}

var _ = define(op.Spec{
	Tool: "fluig_ged_push", Command: "ged push", Toolset: "ged", Exposure: op.Extra, Writes: op.ConfirmAlways, OwnDryRun: true,
	Summary: "Copy a local folder and all below it to a GED folder",
	Notes:   "Run it again to resume or to send what changed. It deletes nothing, skips hidden files, and leaves a document that was edited on the server.",
	Example: "fluig ged pull /Financeiro financeiro --env demo\nfluig ged push financeiro /RH --dry-run --env demo\nfluig ged push financeiro /RH --env demo --yes",
	List:    "items",
}, func(ctx context.Context, c *op.Call, in gedPushInput) (mirrorReport, error) {
	_, id, err := resolveDocument(ctx, c, in.Folder)
	if err != nil {
		return mirrorReport{}, err
	}
	return in.run(c, in.Dir, func(m mirror.Mirror) (*mirror.Report, error) { return m.Push(ctx, id) })
})
