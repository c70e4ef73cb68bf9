package export

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
)

// Target is where an export goes: one workbook, or a file for each table.
type Target struct {
	Files  *sandbox.Dir
	Path   string // of the main table; the others go beside it
	Output output.Options
	Cursor string // file that says where the last run ended, if any
}

// MaxRows is the most rows that one table may have, or 0 for no limit.
func (t Target) MaxRows() int {
	if t.Output.Format == output.XLSX {
		return output.MaxSheetRows - 1
	}
	return 0
}

// Report says what was written.
type Report struct {
	Tables   []Written `json:"tables"`
	Cursor   string    `json:"cursor,omitempty"`
	Warnings []string  `json:"warnings,omitempty"`
}

// Written is one table, in its file or as a sheet of it.
type Written struct {
	Table string `json:"table"`
	Rows  int    `json:"rows"`
	File  string `json:"file"`
}

// Save writes every table, and then advances the cursor. No file appears before all are written.
func (e *Export) Save(ctx context.Context, to Target) (report Report, err error) {
	tables := e.tables()
	paths := to.paths(tables)
	to.Output.Note = func(text string) { e.warnf("%s", text) }
	if err := checkKeptText(tables, to.Output.KeepText); err != nil {
		return Report{}, err
	}
	if to.Output.Format == output.XLSX {
		err = to.Files.Write(to.Path, func(w io.Writer) error { return to.writeWorkbook(ctx, w, tables) })
	} else {
		err = to.writeFiles(ctx, tables, paths)
		to.warnOfOthers(e, paths)
	}
	if err != nil {
		return Report{}, err
	}
	for i, t := range tables {
		report.Tables = append(report.Tables, Written{t.name, t.rows, paths[i]})
	}
	if report.Warnings = e.allWarnings(); e.next == nil {
		return report, nil
	}
	report.Cursor = to.Cursor
	return report, to.advance(e.next)
}

// paths gives each table a file, under a name that is safe and distinct on any system.
func (t Target) paths(tables []*table) []string {
	if t.Output.Format == output.XLSX {
		return slices.Repeat([]string{t.Path}, len(tables))
	}
	extension := filepath.Ext(t.Path)
	paths := []string{t.Path}
	for _, table := range tables[1:] {
		path, stem := t.Path, strings.TrimSuffix(t.Path, extension)+"."+ged.SafeName(table.name)
		for ; t.isCursor(path) || containsFold(paths, path); stem += "_" {
			path = stem + extension
		}
		paths = append(paths, path)
	}
	return paths
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// writeFiles replaces all the files or none, so that no table is left beside those of another run.
func (t Target) writeFiles(ctx context.Context, tables []*table, paths []string) error {
	return t.Files.WriteAll(paths, func(i int, w io.Writer) error {
		if i > 0 {
			t.Output.Chosen = nil // they are columns of the main table
		}
		return output.Write(w, tables[i].stream(ctx), t.optionsFor(tables[i]))
	})
}

// warnOfOthers names the files that look like tables of this export, and are left from another.
func (t Target) warnOfOthers(e *Export, paths []string) {
	dir, name := filepath.Split(t.Path)
	extension := filepath.Ext(name)
	entries, _ := t.Files.ReadDir(filepath.Clean(dir)) // only a warning hangs on it
	for _, entry := range entries {
		rest, alike := strings.CutPrefix(entry.Name(), strings.TrimSuffix(name, extension)+".")
		if path := dir + entry.Name(); alike && filepath.Ext(rest) == extension && !containsFold(paths, path) && !t.isCursor(path) {
			e.warnf("%s is not from this run, and was left as it is", path)
		}
	}
}

func (t Target) writeWorkbook(ctx context.Context, w io.Writer, tables []*table) error {
	book := output.NewWorkbook(w)
	for _, table := range tables {
		if err := book.Add(table.name, table.stream(ctx), t.optionsFor(table)); err != nil {
			return err
		}
		t.Output.Chosen = nil // they are columns of the main table
	}
	return book.Close()
}

// optionsFor keeps, of the columns that must stay text, those that the table prints.
func (t Target) optionsFor(table *table) output.Options {
	opts := t.Output
	opts.KeepText = slices.DeleteFunc(slices.Clone(opts.KeepText), func(name string) bool {
		return !containsFold(table.columns(), name) || opts.Chosen != nil && !containsFold(opts.Chosen, name)
	})
	return opts
}

func checkKeptText(tables []*table, names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(tables, func(t *table) bool { return containsFold(t.columns(), name) }) {
			return fluig.Errorf(fluig.ErrInvalid, "no table of the export has a column %q to keep as text", name)
		}
	}
	return nil
}

func (t *table) stream(ctx context.Context) *output.Rows {
	return &output.Rows{Columns: t.columns, All: func(yield func([]jsontext.Value, error) bool) {
		for row, err := range t.all() {
			if err == nil && ctx.Err() != nil {
				err = fluig.Errorf(fluig.ErrCanceled, "the export was stopped, and no file was written: %w", context.Cause(ctx))
			}
			if !yield(row, err) {
				return
			}
		}
	}}
}

// MainRows streams the main table of the export that read makes.
func MainRows(read func() (*Export, error)) *output.Rows {
	var e *Export
	return &output.Rows{
		Columns: func() []string { return e.main.columns() },
		All: func(yield func([]jsontext.Value, error) bool) {
			var err error
			if e, err = read(); err != nil {
				yield(nil, err)
				return
			}
			defer e.Close()
			e.main.all()(yield)
		},
		Summary: func() map[string]any {
			if e == nil || len(e.allWarnings()) == 0 {
				return nil
			}
			return map[string]any{"warnings": e.allWarnings()}
		},
	}
}
