package catalog

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/op"
)

// sendInput is what a start and a move have in common.
type sendInput struct {
	To        int               `json:"choosedState,omitempty" flag:"to" min:"0" help:"Next state; needed if there are several"`
	Fields    map[string]string `json:"cardData,omitempty" flag:"field" help:"Fields to set; field___N is in child row N"`
	Assignees []string          `json:"colleagueIds,omitempty" flag:"assignee" help:"Users for the next task; none for a pool"`
	Comment   string            `json:"comments,omitempty" blank:"ok" flag:"comment" help:"Remark for the history"`
	Files     []string          `json:"attachments,omitempty" flag:"attach" path:"read" help:"Files to attach"`
	Complete  bool              `json:"completeTask,omitempty" flag:"-" default:"true" help:"false only saves"`
	SaveOnly  bool              `json:"saveOnly,omitempty" tool:"-" help:"Only save, and leave the request where it is"`
	SOAP      bool              `json:"soap,omitempty" help:"Send by SOAP, not REST"`
	Wait      bool              `json:"wait,omitempty" help:"Wait for service tasks"`
	fieldCheck
}

func (in sendInput) options(c *op.Call) (bpm.SendOptions, error) {
	opts := bpm.SendOptions{To: in.To, Fields: in.Fields, Assignees: in.Assignees, Comment: in.Comment, SaveOnly: in.SaveOnly || !in.Complete, SOAP: in.SOAP,
		Unchecked: in.Unchecked}
	var total int64
	for _, path := range in.Files {
		info, err := c.Files.Stat(path)
		if err != nil {
			return opts, err
		}
		if total += info.Size(); total > bpm.MaxUploadSize {
			return opts, fluig.Errorf(fluig.ErrInvalid, "with %s, the attachments add up to more than %d MiB", path, bpm.MaxUploadSize>>20).
				WithHint("send them in separate saves, or store large files in the GED")
		}
		content, err := c.Files.ReadFile(path)
		if err != nil {
			return opts, err
		}
		opts.Files = append(opts.Files, bpm.File{Name: filepath.Base(path), Content: content})
	}
	return opts, nil
}

type startInput struct {
	ProcessID string `json:"processId" arg:"process" help:"Process id"`
	sendInput
	batchInput `tool:"-"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_start", Command: "request start", Toolset: "bpm", Exposure: op.Core,
	Summary: "Start a request and return its number",
	Notes:   "A wrong field is refused, with the list of fields. The form's events see only those sent, without the defaults in its HTML. After OUTCOME_UNKNOWN, list your requests before starting another.",
	Example: "fluig request start compras --field valor=120,00 --field produto___1=Caneta --env demo\n" +
		"fluig request start \"Pedido de férias\" --assignee 00107 --env demo\n" +
		`printf 'valor;centro_custo\n120,00;1.01\n85,50;2.03\n' | fluig request start compras --input - --yes --env demo`,
	Writes: op.ConfirmInProduction, Additive: true, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in startInput) (any, error) {
	if in.IsBatch() {
		return in.runBatch(ctx, c)
	}
	opts, err := in.options(c)
	if err != nil {
		return outcomeReport{}, err
	}
	return reportOutcome(in.waitIfAsked(ctx, c)(bpm.New(c.Client).Start(ctx, in.ProcessID, opts)))
})

type moveInput struct {
	manyRequests
	blankCells `tool:"-"`
	sendInput
	branchInput
	Take      bool `json:"take,omitempty" help:"First take the task if it is in a pool"`
	AsManager bool `json:"managerMode,omitempty" flag:"as-manager" help:"Act as manager of the process"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_move", Command: "request move", Toolset: "bpm", Exposure: op.Core,
	Summary: "Complete a task; fields not named keep their values",
	Notes:   "It moves the request on; fluig_request_transfer only changes who holds it. A pool's task needs take. Another person's task is moved as their substitute. Naming the state it must be in makes a repeat harmless. After OUTCOME_UNKNOWN, read the request first.",
	Example: "fluig request move 108 --field aprovado=sim --comment \"De acordo\" --env demo\n" +
		"fluig request move 107 --from-state 10 --take --env demo\n" +
		"fluig request move --process compras --state 5 --take --field aprovado=sim --dry-run --env demo",
	Writes: op.ConfirmInProduction, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in moveInput) (any, error) {
	if in.IsBatch() {
		return in.runBatch(ctx, c)
	}
	opts, err := in.options(c)
	if err != nil {
		return outcomeReport{}, err
	}
	move := bpm.MoveOptions{SendOptions: opts, Branch: in.branch(), Take: in.Take, AsManager: in.AsManager}
	return reportOutcome(in.waitIfAsked(ctx, c)(bpm.New(c.Client).Move(ctx, in.ID, move)))
})

type moveRESTInput struct {
	oneRequest
	Body struct {
		Movement     int               `json:"movementSequence,omitempty" help:"Picks a task; not a state number"`
		Holder       string            `json:"assignee,omitempty" help:"Its current holder"`
		To           int               `json:"targetState,omitempty" help:"Next state"`
		Assignee     string            `json:"targetAssignee,omitempty" help:"User code for the next task"`
		SubprocessTo int               `json:"subProcessTargetState,omitempty" help:"Next state in a subprocess"`
		Comment      string            `json:"comment,omitempty" help:"Remark for the history"`
		AsManager    bool              `json:"asManager,omitempty" help:"Act as manager of the process"`
		Fields       map[string]string `json:"formFields,omitempty" help:"Fields to change; the others are kept"`
	} `json:"corpo" flag:"body" help:"The move, as JSON in the terms of Fluig's REST API"`
	fieldCheck
}

var _ = define(op.Spec{
	Tool: "fluig_process_move_rest", Command: "request move-rest", Toolset: "bpm",
	Summary: "Complete a task, given the body of Fluig's REST move",
	Notes:   "Prefer the plain move. Use this for a subprocess state, or one task of a joint activity.",
	Example: `fluig request move-rest 110 --body '{"targetState":3,"comment":"Boas férias"}' --yes --env demo`,
	Writes:  op.ConfirmAlways, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in moveRESTInput) (outcomeReport, error) {
	b := in.Body
	return reportOutcome(bpm.New(c.Client).Move(ctx, in.ID, bpm.MoveOptions{
		SendOptions: bpm.SendOptions{To: b.To, Assignees: []string{b.Assignee}, SubprocessTo: b.SubprocessTo, Comment: b.Comment, Fields: b.Fields, Unchecked: in.Unchecked},
		Branch:      bpm.Branch{Movement: b.Movement, Holder: b.Holder}, AsManager: b.AsManager,
	}))
})

type takeInput struct {
	oneRequest
	branchInput
}

var _ = define(op.Spec{
	Tool: "fluig_process_take", Command: "request take", Toolset: "bpm", Exposure: op.Core,
	Summary: "Take a request's task from its pool",
	Notes:   "Only a member of the pool can, and no API puts the task back.",
	Example: "fluig request take 109 --env demo",
	Writes:  op.ConfirmInProduction, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in takeInput) (outcomeReport, error) {
	return reportOutcome(bpm.New(c.Client).Take(ctx, in.ID, in.branch()))
})

type cancelInput struct {
	manyRequests
	Reason string `json:"cancelText" blank:"ok" shell:"optional" flag:"reason" help:"Why, for the history"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_cancel", Command: "request cancel", Toolset: "bpm", Exposure: op.Core,
	Summary: "Cancel an open request, for good",
	Notes:   "Only its requester or a manager of the process may, not just any administrator.",
	Example: "fluig request cancel 109 --reason \"Pedido em duplicidade\" --yes --env demo\n" +
		"fluig request cancel --process compras --version 1 --reason Obsoleta --yes --env demo",
	Writes: op.ConfirmAlways, Formats: []string{"text"},
}, func(ctx context.Context, c *op.Call, in cancelInput) (any, error) {
	if in.IsBatch() {
		return in.runBatch(ctx, c)
	}
	return reportOutcome(bpm.New(c.Client).Cancel(ctx, in.ID, in.Reason))
})

type convertInput struct {
	IDs     []int `json:"processInstanceId" arg:"request" min:"1" help:"Open requests of one version, at most 200"`
	Version int   `json:"newVersion" flag:"version" min:"1" help:"Released version to put them on"`
	From    []int `json:"actualStates,omitempty" flag:"from-state" min:"1" help:"States that they are in; one with the same number and name in both versions may be left out"`
	To      []int `json:"newStates,omitempty" flag:"to" min:"1" help:"The new version's state for each, in the same order"`
}

func (in convertInput) states() (map[int]int, error) {
	if len(in.From) != len(in.To) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "%d current states are given, but %d new ones", len(in.From), len(in.To)).WithHint("give them in pairs")
	}
	states := map[int]int{}
	for i, from := range in.From {
		if _, twice := states[from]; twice {
			return nil, fluig.Errorf(fluig.ErrInvalid, "state %d is mapped twice", from)
		}
		states[from] = in.To[i]
	}
	return states, nil
}

var _ = define(op.Spec{
	Tool: "fluig_process_convert_instances", Command: "request convert", Toolset: "bpm",
	Summary: "Put open requests on another version of their process",
	Notes:   "Their tasks are closed and opened anew, for good. The dry run checks the whole mapping against the server.",
	Example: "fluig request convert 102 --version 2 --from-state 5 --to 5 --dry-run --env demo\n" +
		"fluig request convert 102 --version 2 --from-state 5 --to 5 --yes --env demo",
	Writes: op.ConfirmOrPreview,
}, func(ctx context.Context, c *op.Call, in convertInput) (conversionResult, error) {
	states, err := in.states()
	if err != nil {
		return conversionResult{}, err
	}
	conversion, err := bpm.New(c.Client).Convert(ctx, in.IDs, in.Version, states)
	if errors.Is(err, fluig.ErrPartial) {
		err = op.WithResult(err)
	}
	return conversionResult{err == nil, conversion}, err
})

type conversionResult struct {
	OK bool `json:"ok"`
	bpm.Conversion
}
