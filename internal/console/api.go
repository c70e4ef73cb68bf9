package console

import (
	"context"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	maxCallSize = 16 << 20
	maxShown    = 1 << 20 // of rows or text; a browser is slow past it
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
	Tool    string          `json:"tool"`
	Command string          `json:"command"`
	Summary string          `json:"summary"`
	Notes   string          `json:"notes"`
	Writes  bool            `json:"writes"`
	List    string          `json:"list"`
	Columns []string        `json:"columns"`
	Schema  json.RawMessage `json:"schema"`
	// Labels has the command line's name for each argument that the form offers.
	Labels map[string]string `json:"labels"`
	Long   []string          `json:"long"` // arguments that hold a file's text
}

func (c *Console) catalog(w http.ResponseWriter, _ *http.Request) {
	var offer struct {
		Envs       []environment `json:"envs"`
		Operations []operation   `json:"operations"`
	}
	for _, name := range c.envs {
		config, err := c.runner.Config(name)
		env := environment{name, config.Host, config.Production, config.ReadOnly || c.runner.ReadOnly, name == op.Demo, ""}
		if err != nil {
			env.Problem = err.Error()
		}
		offer.Envs = append(offer.Envs, env)
	}
	for _, o := range catalog.All() {
		if o.Exposure != op.ShellOnly && (o.Writes == "" || !c.runner.ReadOnly) {
			offer.Operations = append(offer.Operations, describe(o))
		}
	}
	reply(w, offer)
}

// describe leaves out what only agents have, so that the form and its command do the same.
func describe(o *op.Op) operation {
	d := operation{o.Tool, o.Command, o.Summary, o.Notes, o.Writes != "", o.List, o.Columns, o.Schema(nil), map[string]string{}, []string{}}
	for _, f := range o.ToolFields() {
		if f.ConsoleLabel() != "" && !slices.Contains([]string{"env", "confirm", "dryRun", op.PlanToken}, f.Name) {
			d.Labels[f.Name] = f.ConsoleLabel()
		}
		if f.File != "" {
			d.Long = append(d.Long, f.Name)
		}
	}
	return d
}

func withCall(handle func(context.Context, *op.Op, op.Args) any) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var call struct {
			Tool string
			Args op.Args
		}
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxCallSize))
		decoder.UseNumber()
		err := decoder.Decode(&call)
		o := catalog.Tool(call.Tool)
		if err != nil || o == nil || o.Exposure == op.ShellOnly || call.Args == nil {
			http.Error(w, "send a tool and its args, in at most 16 MiB of JSON", http.StatusBadRequest)
			return
		}
		reply(w, handle(r.Context(), o, call.Args))
	}
}

// commandOf spells a call for a POSIX shell.
func commandOf(_ context.Context, o *op.Op, args op.Args) any {
	words, plain := append([]string{"fluig"}, o.CommandLine(args)...), regexp.MustCompile(`^[\pL\d_][\pL\d_.,:/=@-]*$|^--[a-z=-]*$`)
	for i, word := range words {
		if !plain.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

type outcome struct {
	Result json.RawMessage `json:"result,omitempty"`
	Text   string          `json:"text,omitempty"` // the result as a person reads it, if it has such a form
	Error  *op.Failure     `json:"error,omitempty"`
}

func (c *Console) run(ctx context.Context, o *op.Op, args op.Args) any {
	var out outcome
	o.AllowText(args, maxShown)
	req := &op.Request{Op: o, Args: args, Channel: op.Console, Caller: c.caller, Deliver: out.take}
	if err := c.runner.Run(ctx, req); err != nil {
		out.Error = new(req.Failure(err))
		out.Error.Message = c.runner.Redact(out.Error.Message)
	}
	return out
}

func (out *outcome) take(result any) (err error) {
	if rows, ok := result.(*output.Rows); ok {
		if result, err = op.FirstRows(rows, maxShown); err != nil {
			return err
		}
	}
	out.Result, err = op.Extended{Result: result}.MarshalJSON()
	if extended, ok := result.(op.Extended); ok {
		result = extended.Result
	}
	switch result := result.(type) {
	case op.Text:
		out.Text = result.Text
	case op.Prose:
		out.Text = result.Prose("text")
	}
	return err
}
