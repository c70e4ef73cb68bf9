package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/table"
	"github.com/go-fluig/go-fluig/internal/job/batch"
	"github.com/go-fluig/go-fluig/internal/op"
)

// requestSelection is the list's filter, less the names that a move has for its own arguments.
type requestSelection struct {
	ProcessIDs    []string          `json:"selectProcess,omitempty" flag:"process" help:"Select the open requests of these processes"`
	Versions      []int             `json:"selectVersion,omitempty" flag:"version" min:"1" help:"Select by process version"`
	RequestIDs    []int             `json:"selectRequest,omitempty" flag:"request" min:"1" help:"Select by request number"`
	State         int               `json:"selectState,omitempty" flag:"state" min:"1" help:"Select by current state"`
	Holder        string            `json:"holder,omitempty" help:"Select by current assignee: a login or user code, a pool, or me"`
	HolderName    string            `json:"holderName,omitempty" help:"Select by current assignee's name"`
	Requester     string            `json:"requester,omitempty" help:"Select by requester: a login or user code, or me"`
	RequesterName string            `json:"requesterName,omitempty" help:"Select by requester's name"`
	Manager       string            `json:"manager,omitempty" help:"Select by manager: a login or user code, or me"`
	SLA           []bpm.SLA         `json:"sla,omitempty" enum:"ON_TIME,WARNING,EXPIRED" help:"Select by the deadline of the whole request, not of its task"`
	FieldValues   map[string]string `json:"where,omitempty" blank:"refuse" help:"Select by form field; needs a process"`
	Since         string            `json:"from,omitempty" help:"Select from this day, YYYY-MM-DD"`
	Until         string            `json:"until,omitempty" help:"Select up to this day, inclusive"`
	Period        string            `json:"period,omitempty" enum:"today,yesterday,this_week,last_week,this_month,last_month,this_year,last_year,last_n_days" help:"Select by days on the São Paulo clock"`
	Days          int               `json:"days,omitempty" help:"How many, for last_n_days"`
	Date          string            `json:"date,omitempty" enum:"started,due" help:"Which date those days apply to; started if absent"`
}

func (s requestSelection) given() bool { return !reflect.ValueOf(s).IsZero() }

// manyRequests lets a command on one request take a file or a selection instead.
type manyRequests struct {
	ID int `json:"processInstanceId" shell:"optional" arg:"request" min:"1" help:"Request number"`

	batchInput       `tool:"-"`
	requestSelection `tool:"-"`
}

func (in manyRequests) IsBatch() bool { return in.Input != "" || in.given() }

func (in manyRequests) check(blanks blankCells) error {
	ways := slices.DeleteFunc([]bool{in.ID != 0, in.Input != "", in.given()}, func(given bool) bool { return !given })
	if len(ways) != 1 {
		return fluig.Errorf(fluig.ErrInvalid, "give one of: a request number, --input FILE, or filters such as --process")
	}
	if in.given() && (in.Sheet != "" || in.Locale != "" || in.GroupBy != "" || len(in.Ignore)+len(in.Map)+len(in.ChildRows)+len(in.AcceptRows) > 0 || blanks.ClearBlank) {
		return fluig.Errorf(fluig.ErrInvalid, "a flag for input files is given, but the requests come from filters")
	}
	if in.IsBatch() {
		return nil
	}
	return in.checkOne(blanks)
}

func requestColumns() []string {
	return []string{"processInstanceId", "request", "solicitação", "solicitacao"}
}

// run completes a job with its way of finding requests. pinState adds the selected state to each row.
func (in manyRequests) run(ctx context.Context, c *op.Call, job batch.Job, pinState bool) (any, error) {
	job.IDColumns = requestColumns()
	if s := in.requestSelection; s.given() {
		job.Filter = s
		job.Select = func(ctx context.Context) ([]map[string]string, error) { return s.rows(ctx, c, pinState) }
	}
	return runBatch(ctx, c, job, in.batchInput)
}

func (s requestSelection) rows(ctx context.Context, c *op.Call, pinState bool) (rows []map[string]string, err error) {
	opts, _, err := requestFilter{workflowFilter{
		ProcessIDs: s.ProcessIDs, Versions: s.Versions, RequestIDs: s.RequestIDs, State: s.State, SLA: s.SLA, FieldValues: s.FieldValues,
		Assignee: s.Holder, AssigneeName: s.HolderName, Requester: s.Requester, RequesterName: s.RequesterName, Manager: s.Manager,
		workflowDays: workflowDays{From: s.Since, To: s.Until, Period: s.Period, Days: s.Days, Date: s.Date},
	}, []bpm.RequestStatus{bpm.RequestOpen}}.options()
	if err != nil {
		return nil, err
	}
	if reflect.ValueOf(opts.Filter).IsZero() {
		return nil, fluig.Errorf(fluig.ErrInvalid, "these filters would select every open request")
	}
	opts.OldestFirst = true
	seen := map[int]bool{} // a page can shift while it is read
	for r, err := range bpm.New(c.Client).Requests(ctx, opts) {
		if err != nil {
			return nil, err
		}
		if seen[r.ID] || !s.waitsAsAsked(r) {
			continue
		}
		if seen[r.ID] = true; len(rows) == table.MaxRows {
			return nil, fluig.Errorf(fluig.ErrInvalid, "the filters select more than %d requests", table.MaxRows).WithHint("narrow them")
		}
		row := map[string]string{"processInstanceId": strconv.Itoa(r.ID)}
		if pinState && s.State != 0 {
			row["_from_state"] = strconv.Itoa(s.State)
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// waitsAsAsked checks the state again, in case a server also matches one that a request has left.
func (s requestSelection) waitsAsAsked(r bpm.Request) bool {
	return s.State == 0 || slices.ContainsFunc(r.Steps, func(step bpm.Step) bool { return step.State.Sequence == s.State })
}

// numberOption replaces *into with the item's cell for an option, if it has one.
func numberOption(item *batch.Item, option string, into *int) (err error) {
	if cell, given := item.Options[option]; given {
		if *into, err = batch.Number(cell); err != nil {
			return fmt.Errorf("%s: %w", option, err)
		}
	}
	return nil
}

func listOption(item *batch.Item, option string, otherwise []string) []string {
	cell, given := item.Options[option]
	if !given {
		return otherwise
	}
	values := strings.Split(cell, "|")
	for i := range values {
		values[i] = strings.TrimSpace(values[i])
	}
	return slices.DeleteFunc(values, table.IsBlank)
}

func sendColumns() []string { return []string{"_to", "_assignee", "_comment", "_attach"} }

// forItem returns the arguments with an item's cells in their place.
func (in sendInput) forItem(item *batch.Item) (sendInput, error) {
	in.Fields, in.Assignees, in.Files = item.Fields, listOption(item, "_assignee", in.Assignees), listOption(item, "_attach", in.Files)
	if comment, given := item.Options["_comment"]; given {
		in.Comment = comment
	}
	err := numberOption(item, "_to", &in.To)
	return in, err
}

func (in sendInput) checkItem(c *op.Call, item *batch.Item) error {
	in, err := in.forItem(item)
	if _, own := item.Options["_attach"]; err != nil || !own {
		return err
	}
	opts, err := in.options(c)
	for _, file := range opts.Files {
		err = errors.Join(err, op.CheckWhole(file.Name, string(file.Content)))
	}
	return err
}

func (in sendInput) itemOptions(c *op.Call, item *batch.Item) (bpm.SendOptions, error) {
	in, err := in.forItem(item)
	if err != nil {
		return bpm.SendOptions{}, err
	}
	in.Unchecked = true // the batch has checked every item
	return in.options(c)
}

func itemOutcome(outcome bpm.Outcome, err error) (int, []string, error) {
	return outcome.ID, outcome.Warnings, err
}

func (in startInput) IsBatch() bool { return in.Input != "" }

func (in startInput) Validate() error {
	if in.IsBatch() {
		return nil
	}
	return in.checkOne(blankCells{})
}

func (in startInput) runBatch(ctx context.Context, c *op.Call) (any, error) {
	return runBatch(ctx, c, batch.Job{
		Command: "request start", Subject: in.ProcessID, Arguments: in.sendInput, Kind: batch.Starts(c.Client, in.ProcessID),
		Options: sendColumns(), Fields: in.Fields, Unchecked: in.Unchecked,
		Check: func(item *batch.Item) error { return in.checkItem(c, item) },
		Send: func(ctx context.Context, client *fluig.Client, item *batch.Item) (int, []string, error) {
			opts, err := in.itemOptions(c, item)
			if err != nil {
				return 0, nil, err
			}
			return itemOutcome(in.waitIfAsked(ctx, c)(bpm.New(client).Start(ctx, in.ProcessID, opts)))
		},
	}, in.batchInput)
}

func (in moveInput) Validate() error {
	if in.State != 0 && in.From != 0 && in.State != in.From {
		return fluig.Errorf(fluig.ErrInvalid, "--state and --from-state differ").WithHint("--state alone also picks the task to move")
	}
	if in.SaveOnly && in.To != 0 && in.To != in.From {
		return fluig.Errorf(fluig.ErrInvalid, "--save-only leaves the request where it is, so it takes no --to")
	}
	return in.check(in.blankCells)
}

func (in moveInput) itemBranch(item *batch.Item) (bpm.Branch, error) {
	branch := in.branch()
	err := errors.Join(numberOption(item, "_from_state", &branch.From), numberOption(item, "_thread", &branch.Thread))
	return branch, err
}

func (in moveInput) runBatch(ctx context.Context, c *op.Call) (any, error) {
	return in.run(ctx, c, batch.Job{
		Command: "request move", Arguments: []any{in.sendInput, in.branchInput, in.Take, in.AsManager, in.ClearBlank}, Kind: batch.Moves(c.Client, in.SaveOnly),
		Options: append(sendColumns(), "_from_state", "_thread"), Fields: in.Fields, Unchecked: in.Unchecked, ClearBlank: in.ClearBlank,
		Check: func(item *batch.Item) error {
			_, err := in.itemBranch(item)
			return errors.Join(err, in.checkItem(c, item))
		},
		Send: func(ctx context.Context, client *fluig.Client, item *batch.Item) (int, []string, error) {
			opts, err := in.itemOptions(c, item)
			if err != nil {
				return 0, nil, err
			}
			branch, _ := in.itemBranch(item) // it was checked
			move := bpm.MoveOptions{SendOptions: opts, Branch: branch, Take: in.Take, AsManager: in.AsManager}
			return itemOutcome(in.waitIfAsked(ctx, c)(bpm.New(client).Move(ctx, item.Target, move)))
		},
	}, true)
}

func (in cancelInput) Validate() error {
	if table.IsBlank(in.Reason) && in.Input == "" {
		return fluig.Errorf(fluig.ErrInvalid, "--reason is required")
	}
	return in.check(blankCells{})
}

func (in cancelInput) runBatch(ctx context.Context, c *op.Call) (any, error) {
	reason := func(item *batch.Item) string { return cmp.Or(item.Options["_reason"], in.Reason) }
	return in.run(ctx, c, batch.Job{
		Command: "request cancel", Arguments: in.Reason, Kind: batch.Cancellations(c.Client), Options: []string{"_reason"}, NoFields: true,
		Check: func(item *batch.Item) error {
			if table.IsBlank(reason(item)) {
				return errors.New("it has no reason: give --reason, or a column named reason")
			}
			return nil
		},
		Send: func(ctx context.Context, client *fluig.Client, item *batch.Item) (int, []string, error) {
			return itemOutcome(bpm.New(client).Cancel(ctx, item.Target, reason(item)))
		},
	}, false)
}
