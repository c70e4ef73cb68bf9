package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

type processBuildInput struct {
	Path    string `json:"path,omitempty" arg:"in" path:"read" help:"A .process, .ecm30.xml or .process.yaml file"`
	YAML    string `json:"yaml,omitempty" flag:"-" help:"The process as YAML, instead of path"`
	Destino string `json:"destino,omitempty" flag:"-" path:"write" help:"File to write: .svg, .process, .ecm30.xml or .process.yaml"`
	Arrange bool   `json:"arrange,omitempty" help:"Forget the positions and lay the diagram out anew"`
}

func (in processBuildInput) Validate() error {
	if (in.Path == "") == (in.YAML == "") {
		return fluig.Errorf(fluig.ErrInvalid, "give one process to build").WithHint("name its file, as in vacation.process.yaml")
	}
	return nil
}

type builtStep struct {
	Number int    `json:"number"`
	Key    string `json:"key,omitempty"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
}

type processBuilt struct {
	ProcessID string          `json:"processId"`
	Files     []string        `json:"files,omitempty"`
	Steps     []builtStep     `json:"steps"`
	Findings  []check.Finding `json:"findings,omitempty"`
	Warnings  []string        `json:"warnings,omitempty"`
}

func (b processBuilt) Prose(string) string {
	var text strings.Builder
	for _, file := range b.Files {
		fmt.Fprintf(&text, "Wrote %s\n", file)
	}
	if len(b.Files) == 0 {
		for _, s := range b.Steps {
			fmt.Fprintf(&text, "%6d  %-10s  %s\n", s.Number, s.Kind, strings.TrimPrefix(s.Key+": "+strings.Join(strings.Fields(s.Name), " "), ": "))
		}
	}
	for _, f := range b.Findings {
		fmt.Fprintln(&text, f)
	}
	return text.String()
}

var _ = define(op.Spec{
	Tool: "fluig_process_build", Command: "process build", Toolset: "bpm", Exposure: op.Extra, Env: op.EnvNone, OwnOut: true,
	Summary: "Check, convert or draw a process, offline",
	Notes: "The ending of the output file chooses the format: .process, .ecm30.xml, .process.yaml or .svg. " +
		"Without an output file it lists the state numbers and checks the flow. What cannot be converted is refused, and nothing is written.",
	Example: "fluig process yaml compras --layout --out compras.process.yaml --env demo\n" +
		"fluig process build compras.process.yaml --out compras.ecm30.xml\n" +
		"fluig process build compras.process.yaml --arrange --out compras.svg",
	Formats: []string{"text"}, DefaultFormat: "text",
}, buildProcess)

func invalidProcess(name string, err error) error {
	return fluig.Errorf(fluig.ErrInvalid, "%s: %w", name, err)
}

func buildProcess(_ context.Context, c *op.Call, in processBuildInput) (result processBuilt, err error) {
	name, data, out := cmp.Or(in.Path, "process"+string(diagram.YAML)), []byte(in.YAML), cmp.Or(c.Out().File, in.Destino)
	if in.Path != "" {
		if data, err = c.ReadFile(in.Path); err != nil {
			return result, err
		}
	}
	p, err := diagram.Read(name, data)
	if err != nil {
		return result, invalidProcess(name, err)
	}
	if in.Path == "" {
		p.Stem = p.ID
	}
	if in.Arrange {
		p.Arrange()
	}
	result.ProcessID = p.ID
	for _, s := range p.Steps {
		result.Steps = append(result.Steps, builtStep{s.Number, s.Key, s.Kind(), s.Name})
	}
	for _, w := range p.Warnings {
		result.Warnings = append(result.Warnings, name+": "+w.Error())
	}
	if out != "" {
		if err := result.write(c, p, name, out); err != nil || in.Path != "" {
			return result, err
		}
	}
	if result.Findings, err = flowFindings(p, name); err == nil && slices.ContainsFunc(result.Findings, check.Finding.IsError) {
		err = op.WithResult(fluig.Errorf(op.ErrFindings, "the process has errors"))
	}
	return result, err
}

// flowFindings runs the rules that need no project around the process.
func flowFindings(p *diagram.Process, name string) ([]check.Finding, error) {
	def, err := p.Definition()
	if err != nil {
		return nil, invalidProcess(name, err)
	}
	alone := &check.Artifact{Kind: check.Process, ID: p.ID, Definition: def, Diagram: check.Source{File: name}, StateLines: p.Lines(), Partial: true}
	return check.Sorted(check.NewIndex([]*check.Artifact{alone}).Check(check.DialectOf(""))), nil
}

// scriptsDirOf returns the scripts folder of the project that a process file is in, or "".
func scriptsDirOf(c *op.Call, name string) string {
	dir := filepath.ToSlash(filepath.Dir(c.Files.Abs(name)))
	for _, folder := range []string{layout.DiagramsDir, layout.ResourcesDir} {
		if root, inProject := strings.CutSuffix(dir, "/"+folder); inProject {
			return filepath.Join(root, layout.ScriptsDir)
		}
	}
	return ""
}

func (b *processBuilt) write(c *op.Call, p *diagram.Process, in, out string) error {
	stem, format := diagram.FormatOf(out)
	if format == "" {
		return fluig.Errorf(fluig.ErrInvalid, "the ending of %s names no format", out).
			WithHint("end %s in %s, %s, %s or %s", hint.Arg("out"), diagram.Studio, diagram.XML, diagram.YAML, diagram.SVG)
	}
	var scripts map[string]string
	var err error
	switch dir := scriptsDirOf(c, out); {
	case format == diagram.XML:
		err = addScriptFiles(c, p, scriptsDirOf(c, in))
		if p.Form != "" && p.FormID() == 0 {
			b.Warnings = append(b.Warnings, fmt.Sprintf("the XML has no form, because %q is a name: give the form's id when you import it, or use deploy", p.Form))
		}
	case format == diagram.SVG:
	case dir != "":
		scripts, err = b.missingScripts(c, p.Scripts, filepath.Join(dir, stem))
		p.Stem, p.Scripts = stem, nil
	case format == diagram.Studio && len(p.Scripts) > 0:
		b.Warnings = append(b.Warnings, "a diagram holds no scripts; write it under "+layout.DiagramsDir+" to get them as files")
		fallthrough
	default:
		p.Stem = stem
	}
	if err != nil {
		return err
	}
	data, err := p.Encode(format)
	if err != nil {
		return invalidProcess(in, err)
	}
	if err := c.Files.WriteFile(out, data); err != nil {
		return err
	}
	b.Files = append(b.Files, c.Files.Abs(out))
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		if err := c.Files.WriteFile(name, []byte(scripts[name])); err != nil {
			return err
		}
		b.Files = append(b.Files, name)
	}
	return nil
}

// addScriptFiles puts the project's scripts into the process, as Studio does.
func addScriptFiles(c *op.Call, p *diagram.Process, dir string) error {
	if dir == "" {
		return nil
	}
	entries, err := c.Files.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, entry := range entries {
		rest, ours := strings.CutPrefix(entry.Name(), p.Stem+".")
		event, isScript := strings.CutSuffix(rest, ".js")
		if !ours || !isScript || strings.Contains(event, ".") {
			continue
		}
		code, err := c.ReadText(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		p.Scripts = append(slices.DeleteFunc(p.Scripts, func(e processxml.Event) bool { return e.ID == event }), processxml.Event{ID: event, Code: code})
	}
	return nil
}

// missingScripts returns the scripts that have no file yet, by path. An existing file is never replaced.
func (b *processBuilt) missingScripts(c *op.Call, scripts []processxml.Event, prefix string) (map[string]string, error) {
	missing := map[string]string{}
	for _, script := range scripts {
		if strings.ContainsAny(script.ID, `./\:`) {
			return nil, fluig.Errorf(fluig.ErrInvalid, "the event id %q cannot be part of a file name", script.ID)
		}
		name := prefix + "." + script.ID + ".js"
		switch code, err := c.ReadText(name); {
		case errors.Is(err, fs.ErrNotExist) && strings.TrimSpace(script.Code) != "":
			missing[name] = script.Code
		case errors.Is(err, fs.ErrNotExist):
		case err != nil || !processxml.SameScript(script.Code, code):
			b.Warnings = append(b.Warnings, name+" stays as it is, and differs from the script in the input")
		}
	}
	return missing, nil
}
