package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

// printer prints a result as [outputFlags] ask.
type printer struct {
	*app
	opts  output.Options
	prose string // format for a result that is op.Prose, if it is to be printed so
	plain bool   // no format was asked for, so a text is printed as it is
	file  string
}

func (a *app) newPrinter(cmd *urfave.Command, spec op.Spec) (*printer, error) {
	p := &printer{app: a, file: outputFlag(cmd, "out")}
	p.opts = output.Options{JQ: outputFlag(cmd, "jq"), BOM: cmd.Bool("bom"), List: spec.List, Columns: spec.Columns}
	if p.file == "-" {
		p.file = ""
	}
	if p.opts.Terminal = p.file == "" && isTerminal(a.Stdout); p.opts.Terminal {
		p.opts.Width = terminalWidth(a.Stdout)
	}
	if err := p.setDelimiter(outputFlag(cmd, "delimiter")); err != nil {
		return nil, err
	}
	if err := p.setFormat(strings.ToLower(outputFlag(cmd, "format")), spec); err != nil {
		return nil, err
	}
	if (p.opts.Delimiter != 0 || p.opts.BOM) && p.opts.Format != output.CSV {
		return nil, usageError("--delimiter and --bom shape CSV output").WithHint("add --format csv")
	}
	return p, p.opts.Validate()
}

func (p *printer) setDelimiter(delimiter string) error {
	if delimiter == `\t` || delimiter == "tab" {
		delimiter = "\t"
	}
	if utf8.RuneCountInString(delimiter) > 1 {
		return usageError("--delimiter is %q; give one character, or tab", delimiter)
	}
	if delimiter != "" {
		p.opts.Delimiter = []rune(delimiter)[0]
	}
	return nil
}

func (p *printer) setFormat(format string, spec op.Spec) (err error) {
	switch {
	case slices.Contains(spec.Formats, format) && p.opts.JQ != "":
		return usageError("--jq filters JSON, and cannot go with --format %s", format)
	case slices.Contains(spec.Formats, format):
		p.prose = format
	case format != "":
		p.opts.Format, err = output.ParseFormat(format)
	case p.opts.JQ != "":
	case p.opts.Terminal:
		p.plain, p.prose = true, cmp.Or(spec.DefaultFormat, "text")
	case p.file != "" && op.FormatOfFile(p.file) != output.JSON, strings.EqualFold(filepath.Ext(p.file), ".json"):
		p.opts.Format = op.FormatOfFile(p.file)
	default:
		p.plain, p.prose = true, spec.DefaultFormat
	}
	return err
}

func (p *printer) outputs() []string {
	if p.file == "" {
		return nil
	}
	return []string{p.file}
}

// handOver gives the file and its format away, and turns to standard output.
func (p *printer) handOver() op.Out {
	format := cmp.Or(p.opts.Format, op.FormatOfFile(p.file))
	out := op.Out{File: p.file, Options: output.Options{Format: format, Delimiter: p.opts.Delimiter, BOM: p.opts.BOM}}
	p.file, p.opts = "", output.Options{JQ: p.opts.JQ, List: p.opts.List, Columns: p.opts.Columns}
	if p.opts.Terminal = isTerminal(p.Stdout); p.opts.Terminal {
		p.opts.Width = terminalWidth(p.Stdout)
	}
	return out
}

func (p *printer) print(result any) (err error) {
	if p.file == "" {
		err = p.write(p.Stdout, result)
	} else {
		err = p.runner.Files.Write(p.file, func(w io.Writer) error { return p.write(w, result) })
	}
	if err != nil {
		return err
	}
	if extended, ok := result.(op.Extended); ok && extended.Members[op.PlanToken] != nil && p.opts.Terminal && p.prose != "" {
		p.notef("to do exactly this later, replace --dry-run with --plan-token %s", extended.Members[op.PlanToken])
	}
	warnings, _ := op.Remarks(result)["warnings"].([]string)
	for _, warning := range warnings {
		p.notef("warning: %s", warning)
	}
	return nil
}

func (p *printer) write(w io.Writer, result any) error {
	text, ok := p.asText(result)
	if !ok {
		return output.Write(w, result, p.opts)
	}
	if p.opts.Terminal {
		text = output.Clean(strings.TrimSuffix(text, "\n")) + "\n"
	}
	_, err := io.WriteString(w, text)
	return err
}

func (p *printer) asText(result any) (string, bool) {
	switch result := result.(type) {
	case op.Extended:
		return p.asText(result.Result)
	case op.Text:
		return result.Text, p.plain
	case op.Prose:
		if p.prose != "" {
			return result.Prose(p.prose), true
		}
	}
	return "", false
}
