package op

import (
	"context"
	"errors"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
)

func (p *pass) execute(ctx context.Context) (any, error) {
	if err := p.findForms(ctx); err != nil {
		return nil, err
	}
	if p.call.DryRun {
		return p.dryRun(ctx)
	}
	call := p.call
	call.toFile = p.rowsFile() != ""
	switch {
	case p.client == nil:
	case p.writes:
		result, err := p.write(ctx, &call)
		return call.advice.addTo(result), err
	default:
		call.Client = p.client.ReadOnly()
	}
	return p.Op.run(ctx, &call, p.input)
}

// preview runs the handler on a client that cannot write.
func (p *pass) preview(ctx context.Context) (result any, err error) {
	if err := p.findForms(ctx); err != nil {
		return nil, err
	}
	call := p.call
	call.DryRun = true
	if p.client != nil {
		call.Client = p.client.ReadOnly()
	}
	if p.Op.OwnDryRun || p.isBatch() {
		result, err = p.Op.run(ctx, &call, p.input)
		return Extended{result, map[string]any{"dryRun": true}}, err
	}
	plan, err := Preview(call.Client, func(client *fluig.Client) error {
		call.Client = client
		result, err = p.Op.run(ctx, &call, p.input)
		return err
	})
	if plan != nil {
		return call.advice.addTo(*plan), err
	}
	if isStream(result) { // it needed no write after all
		return result, err
	}
	return Extended{call.advice.addTo(result), map[string]any{"dryRun": true, "action": "none"}}, err
}

var errPreview = errors.New("dry run")

// Preview runs write up to the first change that it proposes, and returns that
// change. The plan is nil if write found nothing to do.
func Preview(client *fluig.Client, write func(*fluig.Client) error) (*Plan, error) {
	var plan *Plan
	err := write(client.ReadOnly().OnChange(func(_ context.Context, change fluig.Change) error {
		if plan == nil {
			plan = &Plan{change}
		}
		return errPreview
	}))
	if plan != nil {
		return plan, nil
	}
	return nil, err
}

func isStream(result any) bool {
	rows, ok := result.(*output.Rows)
	return ok && rows != nil
}

// rowsFile returns the file that an agent named for the rows, if any.
func (p *pass) rowsFile() string {
	if f, _ := fieldNamed(p.fields, "destino"); !f.rowsFile || p.call.DryRun {
		return ""
	}
	path, _ := p.args["destino"].(string)
	return path
}

// deliver hands the result to the frontend, or to the file that an agent named for its rows.
// A streamed list may turn out to be incomplete, which it says with a method Incomplete.
func (p *pass) deliver(result any) error {
	err := p.handOver(result)
	if list, ok := result.(interface{ Incomplete() error }); ok && err == nil {
		return list.Incomplete()
	}
	return err
}

func (p *pass) handOver(result any) error {
	path := p.rowsFile()
	if path == "" {
		return p.Deliver(result)
	}
	var notes []string
	saved, err := p.call.Save(path, func(w io.Writer) error {
		note := func(text string) { notes = append(notes, text) }
		return output.Write(w, result, output.Options{Format: FormatOfFile(path), List: p.Op.List, Note: note})
	})
	if err != nil {
		return err
	}
	remarks := map[string]any{}
	maps.Copy(remarks, Remarks(result))
	if own, _ := remarks["warnings"].([]string); notes != nil {
		remarks["warnings"] = slices.Concat(own, notes)
	}
	return p.Deliver(Extended{saved, remarks})
}

// FormatOfFile returns the format that a file's extension names, or JSON.
func FormatOfFile(path string) output.Format {
	format, err := output.ParseFormat(strings.TrimPrefix(filepath.Ext(path), "."))
	if err != nil || format == output.Table {
		return output.JSON
	}
	return format
}

// Remarks returns what a printed result says besides its rows, such as "warnings".
func Remarks(result any) map[string]any {
	if rows, ok := result.(*output.Rows); ok {
		if rows.Summary == nil {
			return nil
		}
		return rows.Summary()
	}
	if warnings := Warnings(result); len(warnings) > 0 {
		return map[string]any{"warnings": warnings}
	}
	return nil
}
