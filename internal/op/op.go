// Package op says what an operation is, and holds the one pipeline that runs
// it for every frontend: validate, environment, read-only, confirm, sandbox,
// truncation marker, run, audit.
package op

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"github.com/go-fluig/go-fluig/fluig"
)

// Codes of the pipeline's own failures.
const (
	ErrUnconfirmed fluig.Code = "CONFIRMATION_REQUIRED"
	ErrCannotAsk   fluig.Code = "HUMAN_APPROVAL_REQUIRED"
	ErrTruncated   fluig.Code = "TRUNCATED_INPUT"
	ErrNotAllowed  fluig.Code = "NOT_ALLOWED" // this caller may not use that environment or tool
	ErrFindings    fluig.Code = "FINDINGS"    // a check found errors, or a diff found differences
	ErrInternal    fluig.Code = "INTERNAL"
)

// Confirm is the confirmation that a write needs. The zero value marks a read.
type Confirm string

// The classes of writes.
const (
	ConfirmInProduction Confirm = "prod"
	ConfirmAlways       Confirm = "always"
	// ConfirmOrPreview is ConfirmAlways, except that an agent's unconfirmed call is a dry run.
	ConfirmOrPreview Confirm = "dry-run"
)

// EnvUse says whether an operation names an environment.
type EnvUse int

// Any operation that reaches a server requires one.
const (
	EnvRequired EnvUse = iota
	EnvOptional        // Call.Client is nil without one
	EnvNone
	EnvToWrite // as EnvOptional, and a call without one only reads
)

// Exposure says where an operation is offered besides the command line.
type Exposure int

// The default tool list must stay short, as clients cap it.
const (
	Default   Exposure = iota // in the default tool list
	Core                      // there, and in the short list for daily work
	Extra                     // a tool only when its toolset, or all, is asked for
	ShellOnly                 // never a tool
)

// Spec declares an operation. Tool and JSON names are a frozen contract;
// command and flag names are chosen for people.
type Spec struct {
	Tool     string // such as "fluig_dataset_run"; also names it in the audit log
	Command  string // such as "dataset run"
	Toolset  string // session, dataset, bpm, form, ged, rm, admin, project, sql or rest
	Exposure Exposure

	Summary string // one line; the point in its first 60 characters
	Notes   string // when to use it and its trap, for people and agents
	Example string // runnable commands, one a line, on --env demo; tests run them

	Writes   Confirm // empty for a read
	Additive bool    // the write overwrites and deletes nothing
	// WritesFiles is for a read that replaces local files which the caller did not name one by one.
	// No guard changes, but agents are not told that the tool is read-only.
	WritesFiles bool
	// RarelyWrites is for a read that must write on some servers. When a guard would
	// refuse the write, the call runs with a read-only client instead.
	RarelyWrites bool
	// OwnDryRun is for a write of many steps, whose handler reads Call.DryRun and
	// returns its plan. Any other dry run ends at the first change proposed.
	OwnDryRun bool
	// OwnOut is for a command whose handler writes the file of --out itself, as [Call.Out]
	// describes it. Its result then goes to standard output.
	OwnOut bool
	Env    EnvUse

	List    string   // member of the result that holds its rows; "values" for *output.Rows
	Columns []string // members of a row that a table shows
	Spare   []string // those of them that a narrow terminal leaves out, in that order
	// Formats are further values of --format, for a result that is [Prose].
	// DefaultFormat, one of them, then applies in a pipe too.
	Formats       []string
	DefaultFormat string
}

// Op is a declared operation.
type Op struct {
	Spec
	// Fields describes the input, pipeline arguments such as env included.
	Fields func() []Field
	// Result is the Go type of what the handler returns.
	Result reflect.Type
	// Siblings are the operations whose commands a hint may name.
	Siblings func() []*Op

	decode func(args []byte) (any, error)
	run    func(context.Context, *Call, any) (any, error)
}

// Define declares an operation whose input is the struct In; see [Field] for
// its tags. In may have these methods:
//
//	Validate() error // refuses bad input before anything is sent
//	ReadsOnly() bool // this call of a write operation only reads
//	IsBatch() bool   // with Count(*Call) int: this call always needs confirmation, see [Call.Approve], and has its own dry run
//
// The result is anything that encodes as a JSON object, a [Text], or an *output.Rows.
func Define[In, Out any](spec Spec, handle func(context.Context, *Call, In) (Out, error)) *Op {
	return &Op{
		Spec:     spec,
		Result:   reflect.TypeFor[Out](),
		Siblings: func() []*Op { return nil },
		Fields:   sync.OnceValue(func() []Field { return withPipelineFields(spec, fieldsOf(reflect.TypeFor[In]())) }),
		decode: func(args []byte) (any, error) {
			var in In
			return &in, unmarshalExact(args, &in)
		},
		run: func(ctx context.Context, c *Call, in any) (any, error) { return handle(ctx, c, *in.(*In)) },
	}
}

// OnlyWrites reports whether the operation is of no use in read-only mode, which then hides it.
func (o *Op) OnlyWrites() bool { return o.Writes != "" && !o.RarelyWrites && o.Env != EnvToWrite }

// ID is a positive id that fluig-mcp's schemas declare as a string. A number is accepted too.
type ID int

// pipelineArgs are the arguments that the pipeline adds to operations.
type pipelineArgs struct {
	Env     string `json:"env" blank:"ok" help:"Such as teste or prod"`
	Confirm bool   `json:"confirm,omitempty" flag:"yes" help:"Confirms the write"`
	DryRun  bool   `json:"dryRun,omitempty" help:"Only show what would change"`
	Token   string `json:"planToken,omitempty" help:"From a dry run; stops if it changed"`
	Destino string `json:"destino,omitempty" flag:"-" path:"write" help:"File for all rows: .csv, .xlsx, .json"`
}

var pipelineFields = sync.OnceValue(func() []Field { return fieldsOf(reflect.TypeFor[pipelineArgs]()) })

func withPipelineFields(spec Spec, own []Field) []Field {
	added := pipelineFields()
	env, confirm, dryRun, token, destino := added[0], added[1], added[2], added[3], added[4]
	fields := make([]Field, 0, len(own)+len(added))
	if spec.Env != EnvNone {
		env.Required = spec.Env == EnvRequired
		fields = append(fields, env)
	}
	fields = append(fields, own...)
	if spec.Writes != "" {
		confirm.Help = map[Confirm]string{
			ConfirmInProduction: "Confirm; needed in production",
			ConfirmAlways:       "Confirm; always needed",
			ConfirmOrPreview:    "Confirm; always needed",
		}[spec.Writes]
		fields = append(fields, confirm, dryRun, token)
	}
	if _, taken := fieldNamed(own, destino.Name); spec.List != "" && !taken {
		destino.rowsFile = true
		fields = append(fields, destino)
	}
	return fields
}

func unmarshalExact(data []byte, out any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(out); err != nil {
		return err
	}
	if decoder.More() {
		return errors.New("text follows the JSON value")
	}
	return nil
}
