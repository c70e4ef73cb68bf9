package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
)

const yamlPrimer = "steps maps a key to {start|task|service|gateway|fork|join|subprocess|timer|end: Name, next: KEY}. " +
	"A task takes assign: {poolRole|poolGroup|user|field|executor: X} and deadline: 8h; a gateway, when: [{if: JS, next: KEY}, {next: KEY}]; a service, onError: KEY."

type processYAMLInput struct {
	oneProcess
	Version int  `json:"version,omitempty" min:"1" help:"Version; the one in use if none"`
	Layout  bool `json:"layout,omitempty" help:"Include the positions"`
	op.TextOptions
}

type processYAML struct {
	Version int `json:"version"`
	op.Text
}

func (y processYAML) Prose(string) string { return y.Text.Text }

var _ = define(op.Spec{
	Tool: "fluig_process_yaml", Command: "process yaml", Toolset: "bpm", Exposure: op.Extra,
	Summary: "Read a process as short, editable YAML",
	Notes:   "It holds every step, link, condition and assignment, but no scripts. Edit it, check it with process build, and send it with process publish.",
	Example: "fluig process yaml compras --env demo", Formats: []string{"yaml"}, DefaultFormat: "yaml",
}, readProcessYAML)

func readProcessYAML(ctx context.Context, c *op.Call, in processYAMLInput) (result processYAML, err error) {
	processes := bpm.New(c.Client)
	versions, err := processes.Versions(ctx, in.ProcessID)
	if err != nil {
		return result, err
	}
	result.Version = cmp.Or(in.Version, versions.InUse().Number, versions.Latest().Number)
	def, err := processes.Export(ctx, in.ProcessID, result.Version)
	if err != nil {
		return result, err
	}
	p, err := diagram.FromDefinition(def)
	if err != nil {
		return result, invalidProcess(in.ProcessID, err)
	}
	if def.FormID != 0 { // an id would mean another form on another server
		forms, err := form.New(c.Client).List(ctx)
		if err != nil {
			return result, err
		}
		if i := slices.IndexFunc(forms, func(f form.Info) bool { return f.ID == def.FormID }); i >= 0 {
			p.Form = cmp.Or(forms[i].Dataset, p.Form)
		}
	}
	text, err := p.Logic()
	if err == nil && in.Layout {
		var data []byte
		data, err = p.Encode(diagram.YAML)
		text = string(data)
	}
	if err != nil {
		return result, invalidProcess(in.ProcessID, err)
	}
	result.Text, err = c.Text(in.TextOptions, text)
	return result, err
}

type processPublishInput struct {
	YAML        string `json:"yaml" flag:"-" file:"file" help:"The process as YAML"`
	BaseVersion int    `json:"baseVersion,omitempty" flag:"base" min:"1" help:"Version that the YAML was read from; none for a new process"`
	Release     bool   `json:"release,omitempty" default:"true" blank:"refuse" help:"Release the new version"`
	Force       bool   `json:"force,omitempty" help:"Allow a state number to change its meaning"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_publish_yaml", Command: "process publish", Toolset: "bpm", Exposure: op.Extra, Writes: op.ConfirmAlways,
	Summary: "Publish a process written as YAML",
	Notes:   "It adds a version. The server's scripts, and the positions of existing steps, are kept. Keep each step's number. " + yamlPrimer,
	Example: "fluig process yaml compras --out compras.process.yaml --env demo\n" +
		"fluig process publish --file compras.process.yaml --base 2 --env demo --dry-run",
}, publishProcessYAML)

func publishProcessYAML(ctx context.Context, c *op.Call, in processPublishInput) (bpm.Publication, error) {
	def, warnings, err := in.definition(ctx, c)
	if err != nil {
		return bpm.Publication{}, err
	}
	picture := []byte(def.Diagram)
	if def, err = def.WithDiagram(""); err != nil {
		return bpm.Publication{}, err
	}
	made, err := bpm.New(c.Client).Import(ctx, def, bpm.PublishOptions{
		Create: in.BaseVersion == 0, Release: in.Release, FormID: def.FormID, Diagram: picture, CheckReferences: true,
	})
	made.Warnings = append(made.Warnings, warnings...)
	return reportPublication(made, err)
}

// definition builds the YAML for this server, and refuses what must not be published.
func (in processPublishInput) definition(ctx context.Context, c *op.Call) (def *processxml.Definition, warnings []string, err error) {
	const name = "yaml"
	p, err := diagram.ReadOver(in.YAML, nil)
	if err != nil {
		return nil, nil, invalidProcess(name, err)
	}
	findings, err := flowFindings(p, name)
	if err != nil {
		return nil, nil, err
	}
	for _, f := range findings {
		if f.IsError() {
			return nil, nil, fluig.Errorf(fluig.ErrInvalid, "%s", f)
		}
		warnings = append(warnings, f.String())
	}
	current, versions, err := in.base(ctx, c, p.ID)
	if err == nil && current != nil {
		p, err = in.over(ctx, c, current, versions)
	}
	if err != nil {
		return nil, nil, err
	}
	formID, err := formIDOf(ctx, c, p)
	if err != nil {
		return nil, nil, err
	}
	if def, err = p.Built(); err == nil && current != nil {
		def, err = diagram.Succeeding(def, current)
	}
	if err == nil {
		def, err = def.WithFormID(formID)
	}
	return def, warnings, err
}

// base returns the version that the YAML replaces, or nil for a new process.
func (in processPublishInput) base(ctx context.Context, c *op.Call, id string) (*processxml.Definition, bpm.Versions, error) {
	processes := bpm.New(c.Client)
	versions, err := processes.Versions(ctx, id)
	if errors.Is(err, fluig.ErrNotFound) && in.BaseVersion == 0 {
		return nil, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	if now := cmp.Or(versions.InUse().Number, versions.Latest().Number); in.BaseVersion != now {
		return nil, nil, fluig.Errorf(fluig.ErrConflict, "process %s is on version %d, and the YAML must be based on that one", id, now).
			WithHint("read it with %s, make your change to that text, and give %s %d", hint.Command("process yaml"), hint.Arg("base"), now)
	}
	current, err := processes.Export(ctx, id, in.BaseVersion)
	return current, versions, err
}

// over reads the YAML with the positions and scripts of the current version.
func (in processPublishInput) over(ctx context.Context, c *op.Call, current *processxml.Definition, versions bpm.Versions) (*diagram.Process, error) {
	const lookBack = 10
	base, err := diagram.FromDefinition(current)
	if err != nil {
		return nil, invalidProcess(current.ID, err)
	}
	p, err := diagram.ReadOver(in.YAML, base)
	if err != nil {
		return nil, invalidProcess("yaml", err)
	}
	for _, script := range current.Events {
		if !slices.ContainsFunc(p.Scripts, func(e processxml.Event) bool { return e.ID == script.ID }) {
			p.Scripts = append(p.Scripts, script)
		}
	}
	if in.Force {
		return p, nil
	}
	faults, err := p.NumberFaults(current, func() (earlier []*processxml.Definition, _ error) {
		for _, v := range slices.Backward(versions) {
			if v.Number < in.BaseVersion && !v.Draft && len(earlier) < lookBack {
				def, err := bpm.New(c.Client).Export(ctx, p.ID, v.Number)
				if err != nil {
					return nil, err
				}
				earlier = append(earlier, def)
			}
		}
		return earlier, nil
	})
	if err == nil && len(faults) > 0 {
		err = fluig.Errorf(fluig.ErrConflict, "%s", strings.Join(faults, "; ")).WithHint("scripts and open requests depend on state numbers; %s allows it", hint.Arg("force"))
	}
	return p, err
}

func formIDOf(ctx context.Context, c *op.Call, p *diagram.Process) (int, error) {
	if p.Form == "" || p.FormID() != 0 {
		return p.FormID(), nil
	}
	forms, err := form.New(c.Client).List(ctx)
	if err != nil {
		return 0, err
	}
	forms = slices.DeleteFunc(forms, func(f form.Info) bool { return f.Dataset != p.Form })
	if len(forms) != 1 {
		return 0, fluig.Errorf(fluig.ErrNotFound, "%s has %d forms with the dataset name %q", c.Env, len(forms), p.Form).
			WithHint("write the form's id after form; %s shows the forms", hint.Command("form list"))
	}
	return forms[0].ID, nil
}
