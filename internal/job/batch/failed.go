package batch

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/table"
)

func (b *batch) checkFailedFile() error {
	if b.opts.Failed == "" {
		return nil
	}
	if b.host.FormatOf(b.opts.Failed) == output.JSON {
		return invalid("the failed rows cannot be saved as %q", b.opts.Failed).WithHint("end the name given to %s in .csv, .xlsx or .jsonl", hint.Arg("failed"))
	}
	failed, err := b.host.Files.Stat(b.opts.Failed)
	if input, inputErr := b.host.Files.Stat(b.opts.Input); err == nil && inputErr == nil && os.SameFile(failed, input) {
		return invalid("the file of failed rows would overwrite the input").WithHint("give %s another name", hint.Arg("failed"))
	}
	return nil
}

// writeFailed saves only the rows that are surely not done, and that the same command will not send.
// A run that had nothing to send leaves the file, which the user may be fixing.
func (b *batch) writeFailed(sent bool) error {
	if b.opts.Failed == "" {
		return nil
	}
	failed := slices.DeleteFunc(slices.Clone(b.items), func(item *Item) bool { return item.status() != Failed })
	if _, err := b.host.Files.Stat(b.opts.Failed); (err == nil && !sent) || (err != nil && len(failed) == 0) {
		return nil
	}
	opts := output.Options{Format: b.host.FormatOf(b.opts.Failed)}
	if opts.Format == output.CSV {
		opts.Delimiter, opts.BOM = cmp.Or(b.table.Delimiter, ';'), true
	}
	columns := b.table.Columns
	if b.lines != nil {
		columns = b.lineColumns
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return strings.EqualFold(name, errorColumn) })
	return b.host.Files.Write(b.opts.Failed, func(w io.Writer) error {
		rows, err := output.NewRowWriter(w, append(slices.Clip(columns), errorColumn), opts)
		if err != nil {
			return err
		}
		for _, item := range failed {
			lines := b.lines[item.Row]
			if lines == nil {
				lines = []table.Row{{Cells: item.cells}}
			}
			for _, line := range lines {
				if err := rows.WriteRow(append(cellsIn(columns, line.Cells), output.Text(item.entry.Message))); err != nil {
					rows.Abort()
					return err
				}
			}
		}
		return rows.Close()
	})
}

func cellsIn(columns []string, cells map[string]string) []jsontext.Value {
	row := make([]jsontext.Value, len(columns), len(columns)+1)
	for i, column := range columns {
		if cell, given := cells[column]; given {
			row[i] = output.Text(cell)
		}
	}
	return row
}
