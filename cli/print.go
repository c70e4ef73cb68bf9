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
	bar   *progressBar // if set, it makes way for what is printed
}

func (a *app) newPrinter(cmd *urfave.Command, spec op.Spec) (*printer, error) {
	p := &printer{app: a, file: outputFlag(cmd, "out")}
	p.opts = output.Options{
		JQ: outputFlag(cmd, "jq"), JQEach: outputFlag(cmd, "jq-each"), Chosen: commaList(outputFlag(cmd, "columns")),
		BOM: cmd.Bool("bom"), DecimalComma: cmd.Bool("decimal-comma"), KeepText: commaList(outputFlag(cmd, "keep-text")),
		Typed: cmd.Bool("typed") || cmd.Bool("decimal-comma"), List: spec.List, Columns: spec.Columns, Spare: spec.Spare, Note: p.note,
	}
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
	switch o := p.opts; {
	case (o.Delimiter != 0 || o.BOM) && o.Format != output.CSV:
		return nil, usageError("--delimiter and --bom shape CSV output").WithHint("add --format csv")
	case o.DecimalComma && o.Format != output.CSV:
		return nil, usageError("--decimal-comma shapes CSV output").WithHint("add --format csv; for XLSX use --typed, and the spreadsheet shows its own marks")
	case o.Typed && o.Format != output.CSV && o.Format != output.XLSX:
		return nil, usageError("--typed shapes CSV and XLSX output").WithHint("add --format csv, or --out FILE.xlsx")
	case o.KeepText != nil && !o.Typed:
		return nil, usageError("--keep-text names exceptions to --typed").WithHint("add --typed, or leave it out: without that, every text stays text")
	case o.JQEach != "" && spec.OwnOut && p.file != "":
		return nil, usageError("--jq-each cannot filter the several tables that --out writes").WithHint("leave --out out, and redirect the main table to a file with >")
	}
	return p, p.opts.Validate()
}

func commaList(text string) (names []string) {
	for name := range strings.SplitSeq(text, ",") {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (p *printer) note(text string) {
	p.bar.clear()
	p.notef("%s", text)
}

// Write is standard output.
func (p *printer) Write(data []byte) (int, error) {
	if p.opts.Terminal {
		p.bar.stop()
	}
	return p.Stdout.Write(data)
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

// ownFormats are the formats of single commands that the name of a file can choose.
var ownFormats = map[string]string{".html": "html", ".htm": "html", ".prom": "prometheus"}

func (p *printer) setFormat(format string, spec op.Spec) (err error) {
	filtered := p.opts.JQ != "" || p.opts.JQEach != ""
	switch isOwn := slices.Contains(spec.Formats, format); {
	case isOwn && (filtered || p.opts.Chosen != nil):
		return usageError("--jq, --jq-each and --columns work on JSON or rows, and cannot go with --format %s", format)
	case isOwn:
		p.prose = format
	case format == "text": // what a terminal would show
		p.opts.Format = output.Table
		if !filtered && p.opts.Chosen == nil {
			p.plain, p.prose = true, cmp.Or(spec.DefaultFormat, "text")
		}
	case format != "":
		p.opts.Format, err = output.ParseFormat(format)
	case p.opts.JQ != "":
	case filtered || p.opts.Chosen != nil:
		if op.FormatOfFile(p.file) != output.JSON || strings.EqualFold(filepath.Ext(p.file), ".json") {
			p.opts.Format = op.FormatOfFile(p.file)
		}
	case p.opts.Terminal:
		p.plain, p.prose = true, cmp.Or(spec.DefaultFormat, "text")
	case slices.Contains(spec.Formats, ownFormats[strings.ToLower(filepath.Ext(p.file))]):
		p.prose = ownFormats[strings.ToLower(filepath.Ext(p.file))]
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
	out := op.Out{File: p.file, Options: p.opts}
	out.Options.Format, out.Options.JQ = cmp.Or(p.opts.Format, op.FormatOfFile(p.file)), ""
	p.file, p.opts = "", output.Options{JQ: p.opts.JQ, List: p.opts.List, Columns: p.opts.Columns, Note: p.note}
	if p.opts.Terminal = isTerminal(p.Stdout); p.opts.Terminal {
		p.opts.Width = terminalWidth(p.Stdout)
	}
	return out
}

func (p *printer) print(result any) (err error) {
	if p.file == "" {
		err = p.write(p, result)
	} else {
		err = p.runner.Files.Write(p.file, func(w io.Writer) error { return p.write(w, result) })
	}
	if p.bar.clear(); err != nil {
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
	if p.opts.Terminal && text != "" {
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
