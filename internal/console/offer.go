package console

import (
	"net/http"
	"slices"

	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

type environment struct {
	Name       string `json:"name"`
	Host       string `json:"host,omitempty"`
	Production bool   `json:"production"`
	ReadOnly   bool   `json:"readOnly"`
	StandIn    bool   `json:"standIn"`
	Problem    string `json:"problem,omitempty"`
}

type operation struct {
	Tool         string   `json:"tool"`
	Command      string   `json:"command"`
	Summary      string   `json:"summary"`
	Notes        string   `json:"notes"`
	Example      string   `json:"example"`
	Writes       bool     `json:"writes"`
	RarelyWrites bool     `json:"rarelyWrites"`
	WritesFiles  bool     `json:"writesFiles"` // in the working directory
	WorksOffline bool     `json:"worksOffline"`
	TakesEnv     bool     `json:"takesEnv"`
	List         string   `json:"list"`
	Columns      []string `json:"columns"`
	Headings     []string `json:"headings"` // of the columns
	Fields       []field  `json:"fields"`
}

// field is one box of a form.
type field struct {
	Name        string   `json:"name"`
	Word        string   `json:"word"` // how messages and commands name it: --flag or ARGUMENT
	Flag        string   `json:"flag,omitempty"`
	FileFlag    string   `json:"fileFlag,omitempty"` // set for a text of many lines
	IsSwitch    bool     `json:"isSwitch,omitempty"` // its flag takes no value
	TellsAbsent bool     `json:"tellsAbsent,omitempty"`
	Kind        string   `json:"kind"`
	Help        string   `json:"help,omitempty"`
	Default     string   `json:"default,omitempty"`
	Required    bool     `json:"required,omitempty"`
	Positional  bool     `json:"positional,omitempty"`
	MayBeEmpty  bool     `json:"mayBeEmpty,omitempty"`
	Options     []string `json:"options,omitempty"`
	Upload      string   `json:"upload,omitempty"` // "file" or "folder", which the browser sends
	Download    bool     `json:"download,omitempty"`
	Item        *field   `json:"item,omitempty"`
	Members     []field  `json:"members,omitempty"`
}

func (c *Console) catalog(w http.ResponseWriter, _ *http.Request) {
	offer := struct {
		Env        string        `json:"env"`
		Envs       []environment `json:"envs"`
		Operations []operation   `json:"operations"`
	}{Env: c.Env}
	for _, name := range c.Runner.Environments() {
		config, err := c.Runner.Config(name)
		env := environment{name, config.Host, config.Production, config.ReadOnly || c.Runner.ReadOnly, name == op.Demo, ""}
		if err != nil {
			env.Problem = err.Error()
		}
		offer.Envs = append(offer.Envs, env)
	}
	for _, o := range catalog.All() {
		// The list of recent writes comes from undo.
		if o.Exposure != op.ShellOnly && (!o.OnlyWrites() || !c.Runner.ReadOnly || o.Command == "undo") {
			offer.Operations = append(offer.Operations, describe(o))
		}
	}
	reply(w, offer)
}

func describe(o *op.Op) operation {
	d := operation{Tool: o.Tool, Command: o.Command, Summary: o.Summary, Notes: o.Notes, Example: o.Example, Writes: o.Writes != "", RarelyWrites: o.RarelyWrites,
		List: o.List, Columns: o.Columns, Fields: []field{}}
	d.WritesFiles, d.WorksOffline = usesProject(o) && o.WritesFiles, usesProject(o) && (o.Env == op.EnvOptional || o.Env == op.EnvToWrite)
	d.TakesEnv = slices.ContainsFunc(o.Fields(), func(f op.Field) bool { return f.Name == "env" })
	for _, column := range o.Columns {
		d.Headings = append(d.Headings, output.Heading(column))
	}
	for _, f := range formFields(o) {
		box := describeField(f)
		// A write without its subject is a batch, which the form does not offer.
		box.Required = f.Required || (d.Writes && f.Arg != "" && slices.ContainsFunc(o.ToolFields(), func(t op.Field) bool { return t.Name == f.Name && t.Required }))
		switch {
		case f.Path == "" || usesProject(o):
		case f.Path == "read":
			box.Upload = "file"
		case f.Path == "dir" && d.Writes && f.Required:
			box.Upload = "folder"
		default:
			box.Download = true
		}
		d.Fields = append(d.Fields, box)
	}
	return d
}

func describeField(f op.Field) field {
	kinds := [...]string{op.String: "text", op.Bool: "switch", op.Integer: "number", op.Identifier: "number", op.Number: "number",
		op.List: "list", op.Struct: "group", op.TextMap: "pairs", op.AnyObject: "pairs"}
	box := field{Name: f.Name, Word: f.Label(), Flag: f.Flag, FileFlag: f.File, Kind: kinds[f.Kind], Help: f.Help, Default: f.Default,
		TellsAbsent: f.TellsAbsent, IsSwitch: f.Kind == op.Bool || f.On != "", Required: f.Required, Positional: f.Arg != "", MayBeEmpty: f.KeepsBlank(), Options: f.Enum}
	if f.File != "" && f.Flag != "" {
		box.Word = "--" + f.Flag
	}
	if f.Item != nil {
		box.Item = new(describeField(*f.Item))
		box.Item.MayBeEmpty = box.MayBeEmpty
	}
	for _, member := range f.Members {
		box.Members = append(box.Members, describeField(member))
	}
	return box
}

// formFields are the arguments of the command that make sense in a page.
func formFields(o *op.Op) []op.Field {
	return slices.DeleteFunc(slices.Clone(o.Fields()), func(f op.Field) bool {
		onlyForAgents := f.Arg == "" && f.Flag == "" && f.File == ""
		forBatches := o.Writes != "" && f.ShellOnly && f.Name != "saveOnly"
		overwritesLocalFile := f.Path == "write" && usesProject(o)
		return onlyForAgents || forBatches || overwritesLocalFile || isSetByPage(o, f.Name) || slices.Contains([]string{"exit-code", "follow"}, f.Flag)
	})
}

// isSetByPage reports an argument that has no box: the environment, and those that take a write through review.
func isSetByPage(o *op.Op, name string) bool {
	return name == "env" || (o.Writes != "" && slices.Contains([]string{"confirm", "dryRun", op.PlanToken}, name))
}

// usesProject reports an operation on the working directory. The files of any other are the browser's.
func usesProject(o *op.Op) bool { return o.Toolset == "project" && o.Command != "undo" }
