package catalog

import (
	"context"
	"path/filepath"
	"reflect"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/job/batch"
	"github.com/go-fluig/go-fluig/internal/op"
)

// batchInput makes a command take many items. Embed it with tool:"-". It converts to [batch.Options].
type batchInput struct {
	Input       string            `json:"input,omitempty" path:"read" help:"Do one for each row of this CSV, XLSX or JSON Lines file, or of a list that fluig printed (- for standard input)"`
	Sheet       string            `json:"sheet,omitempty" help:"Sheet of the input, if several have data"`
	Locale      string            `json:"locale,omitempty" enum:"pt-BR,en-US" help:"How an XLSX input displays numbers and dates; pt-BR if absent"`
	Ignore      []string          `json:"ignoreColumn,omitempty" help:"Column of the input to leave out"`
	Map         map[string]string `json:"map,omitempty" blank:"refuse" help:"A column of the input, and the field or option that it holds"`
	GroupBy     string            `json:"groupBy,omitempty" help:"Column of the input whose value joins lines into one item; each line is a child row"`
	ChildRows   []string          `json:"childRows,omitempty" path:"read" help:"File with a child row on each line, and one column of the input to say whose it is"`
	AcceptRows  []int             `json:"acceptRow,omitempty" min:"1" help:"Row of the input that is a real item, though it looks like a total or units"`
	Name        string            `json:"batch,omitempty" help:"Name of the batch: a new one starts anew, a used one resumes"`
	Concurrency int               `json:"concurrency,omitempty" min:"1" max:"16" help:"Items at a time; 2 if absent"`
	Rate        float64           `json:"rate,omitempty" min:"0.001" help:"Most items a second"`
	Failed      string            `json:"failed,omitempty" path:"write" help:"Write the rows that failed to this .csv, .xlsx or .jsonl file"`
	RetryFailed bool              `json:"retryFailed,omitempty" help:"Send again the rows that failed and have not changed"`
	AcceptEdits bool              `json:"acceptEdits,omitempty" help:"Send new rows although rows that were done are gone from the input"`
	MarkDone    []int             `json:"markDone,omitempty" min:"1" help:"Row of unknown outcome that you found done"`
	MarkUnsent  []int             `json:"markUnsent,omitempty" min:"1" help:"Row of unknown outcome that you found not done; it is sent"`
}

// blankCells is for a batch that changes existing fields.
type blankCells struct {
	ClearBlank bool `json:"clearBlank,omitempty" help:"A blank cell of the input empties its field, instead of keeping it"`
}

// checkOne refuses the arguments of a batch in a call that is none.
func (in batchInput) checkOne(blanks blankCells) error {
	if !reflect.ValueOf(in).IsZero() || blanks.ClearBlank {
		return fluig.Errorf(fluig.ErrInvalid, "a flag for batches is given, but no --input")
	}
	return nil
}

// Count returns the rows of the input, for the question that confirms a batch.
func (in batchInput) Count(c *op.Call) int {
	return batch.Options(in).Count(batch.Host{ReadFile: c.ReadFile, Encoding: c.Encoding()})
}

// BatchDir returns the folder of an environment's journals. The demo has its own, which a reset removes.
func BatchDir(stateDir, env string) string {
	if env == op.Demo {
		return filepath.Join(stateDir, "batches", op.Demo)
	}
	return filepath.Join(stateDir, "batches")
}

func runBatch(ctx context.Context, c *op.Call, job batch.Job, in batchInput) (any, error) {
	report, err := batch.Run(ctx, batch.Host{
		Client: c.Client, DryRun: c.DryRun, Journals: BatchDir(c.Client.Config().StateDir, c.Env),
		Files: c.Files, ReadFile: c.ReadFile, Encoding: c.Encoding(), FormatOf: op.FormatOfFile, CheckText: op.CheckWhole,
		Preview: previewItem, Approve: c.Approve,
		Progress: func(done, total int) { c.Progress(op.Progress{Label: "items", Done: int64(done), Total: int64(total)}) },
		Note:     func(text string) { c.Notef("%s", text) },
	}, job, batch.Options(in))
	if report == nil {
		return nil, err
	}
	return report, op.WithResult(err)
}

func previewItem(client *fluig.Client, write func(*fluig.Client) error) (batch.Preview, error) {
	plan, err := op.Preview(client, write)
	if plan == nil {
		return nil, err
	}
	return itemPlan{*plan}, err
}

// itemPlan also shows the warnings, which the frontends add only to a whole result.
type itemPlan struct{ op.Plan }

func (p itemPlan) Prose(string) string { return op.Describe(p.Plan) }
