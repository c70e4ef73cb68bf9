package op

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/aymanbagabas/go-udiff"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
)

const defaultMaxChars = 20000

// TextOptions are the arguments of an operation that returns a long [Text].
type TextOptions struct {
	Destino  string  `json:"destino,omitempty" flag:"-" path:"write" help:"File that receives the whole text instead of the reply"`
	MaxChars float64 `json:"maxChars,omitempty" flag:"-" default:"20000" help:"Cut the reply at this many characters"`
}

// Limit is the length at which to cut for an agent.
func (o TextOptions) Limit() int {
	if o.MaxChars < 1 {
		return defaultMaxChars
	}
	return int(min(o.MaxChars, 1<<30))
}

// AllowText raises the length at which o cuts its text, if it has [TextOptions].
func (o *Op) AllowText(args Args, length int) {
	if _, cuts := fieldNamed(o.Fields(), "maxChars"); cuts {
		args["maxChars"] = strconv.Itoa(length)
	}
}

// Text is a result that is one text, such as a script. The command line prints
// it as it is, unless a format is asked for.
type Text struct {
	Text       string `json:"text,omitempty"`
	File       string `json:"file,omitempty"`
	Characters int    `json:"characters"` // of the whole text
	Truncated  bool   `json:"truncated,omitempty"`
}

// Text returns text whole on the command line; for an agent it is cut, or sent to a file.
func (c *Call) Text(opts TextOptions, text string) (Text, error) {
	result := Text{Text: text, Characters: Length(text)}
	if opts.Destino != "" {
		saved, err := c.Save(opts.Destino, func(w io.Writer) error {
			_, err := io.WriteString(w, text)
			return err
		})
		return Text{File: saved.File, Characters: result.Characters}, err
	}
	if !c.Shell {
		result.Text, result.Truncated = Cut(text, opts.Limit())
	}
	return result, nil
}

// Prose is a result that people read better as text than as a table. A
// terminal gets the format "text"; Spec.Formats may name others.
type Prose interface {
	Prose(format string) string
}

// WithResult marks err as coming with a complete result, such as the report of
// a batch in which some items failed. The caller gets both. It keeps nil.
func WithResult(err error) error {
	if err == nil {
		return nil
	}
	return withResult{err}
}

type withResult struct{ error }

func (e withResult) Unwrap() error { return e.error }

// Extended is a result with members that the pipeline added.
type Extended struct {
	Result  any
	Members map[string]any
}

// MarshalJSON appends the members that the result lacks. A result that is no object goes under "result".
func (e Extended) MarshalJSON() ([]byte, error) {
	data, err := output.Marshal(e.Result)
	if err != nil {
		return nil, err
	}
	var own map[string]json.RawMessage
	if json.Unmarshal(data, &own) != nil || own == nil {
		data, own = slices.Concat([]byte(`{"result":`), data, []byte("}")), map[string]json.RawMessage{"result": nil}
	}
	added := maps.Clone(e.Members)
	maps.DeleteFunc(added, func(name string, _ any) bool { _, taken := own[name]; return taken })
	if len(added) == 0 {
		return data, nil
	}
	tail, err := output.Marshal(added)
	if len(own) == 0 || err != nil {
		return tail, err
	}
	return slices.Concat(bytes.TrimSuffix(data, []byte("}")), []byte(","), tail[1:]), nil
}

// Wrapped implements [output.Wrapper].
func (e Extended) Wrapped() any { return e.Result }

// Flat keeps the rows of a result that is an [output.Flattener].
func (e Extended) Flat() any {
	if nested, ok := e.Result.(output.Flattener); ok {
		return nested.Flat()
	}
	return e
}

// Plan is the result of a dry run: the change that a write would make.
type Plan struct{ fluig.Change }

func (p Plan) diff() string { return udiff.Unified("server", "new", p.Before, p.After) }

// MarshalJSON puts the change's details beside its own members.
func (p Plan) MarshalJSON() ([]byte, error) {
	return Extended{struct {
		DryRun   bool     `json:"dryRun"`
		Action   string   `json:"action"`
		Kind     string   `json:"kind"`
		ID       string   `json:"id"`
		Diff     string   `json:"diff,omitempty"`
		Warnings []string `json:"warnings,omitempty"`
	}{true, p.Action, p.Kind, p.ID, p.diff(), p.Warnings}, p.Details}.MarshalJSON()
}

// Prose describes the change for a person.
func (p Plan) Prose(string) string {
	text := "Would " + p.String() + "\n"
	for _, name := range slices.Sorted(maps.Keys(p.Details)) {
		value, _ := output.Marshal(p.Details[name])
		text += "  " + name + ": " + string(value) + "\n"
	}
	return text + p.diff()
}

// Describe returns a dry run's result as text for the person who must approve it.
func Describe(result any) string {
	if extended, ok := result.(Extended); ok {
		result = extended.Result
	}
	data, _ := output.Marshal(result)
	if prose, ok := result.(Prose); ok {
		text := prose.Prose("text")
		for _, warning := range Warnings(result) {
			text += "Warning: " + warning + "\n"
		}
		return text
	}
	var indented bytes.Buffer
	_ = json.Indent(&indented, data, "", "  ")
	return indented.String() + "\n"
}

// Warnings returns the "warnings" member of a result.
func Warnings(result any) []string {
	var members struct{ Warnings []string }
	if data, err := output.Marshal(result); err == nil {
		_ = json.Unmarshal(data, &members) // a list has no members
	}
	return members.Warnings
}
