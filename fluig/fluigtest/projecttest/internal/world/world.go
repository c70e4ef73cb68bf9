package world

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/internal/studio"
)

// World is a fresh stand-in with the project in it.
type World struct {
	*company.Company
	Project *Project
	// Stubs answer before the stand-in does. Its Enter, Field and Error only watch.
	Stubs script.Hooks
	// Lenient invents an answer for a call that has no stub. With Outage, such a call fails in a service task.
	Lenient, Outage bool
	Invented        []string // an entry for each invented answer: the id of a dataset, or else empty
	// Cells says, by dataset, what its invented row has in every column. Nil means no row.
	Cells map[string]*string

	Log      []string
	Mail     []script.Mail
	Failures []*script.Error // of scripts, also those that the server swallows
	Stuck    []error         // why jobs stopped

	declared map[string]bool // users whose groups and roles the test gave
	inJob    bool
	running  map[string]bool // datasets that the lenient hook is running
}

const maxLogLines = 1000

// NewWorld returns a world that shares nothing that can change.
func (p *Project) NewWorld() *World {
	w := &World{Company: company.New(p.settings()), Project: p, declared: map[string]bool{}, running: map[string]bool{}}
	w.State = p.base.Fork()
	w.Scripts.Hooks = script.Hooks{
		Dataset: w.dataset,
		REST:    answer(w, &w.Stubs.REST, func(script.RESTCall) (script.RESTAnswer, bool) { return script.RESTAnswer{Body: "{}"}, true }),
		SOAP:    answer(w, &w.Stubs.SOAP, func(script.SOAPCall) (any, bool) { return script.Anything{}, true }),
		SQL: answer(w, &w.Stubs.SQL, func(script.SQLCall) (script.SQLAnswer, bool) {
			return script.SQLAnswer{Result: anyRow(nil), Affected: 1}, true
		}),
		Process: answer(w, &w.Stubs.Process, func(script.ProcessCall) (map[string]string, bool) { return nil, true }),
		Mail:    func(m script.Mail) { w.Mail = append(w.Mail, m) },
		Log: func(line script.LogLine) {
			w.Log = append(w.Log[max(0, len(w.Log)+1-maxLogLines):], line.Level+" "+line.Text)
		},
		Error: func(e *script.Error) {
			if w.Failures = append(w.Failures, e); w.Stubs.Error != nil {
				w.Stubs.Error(e)
			}
		},
	}
	return w
}

// answer asks the test's stub, and then a lenient world invents.
func answer[C, A any](w *World, stub *func(C) (A, error), invent func(C) (A, bool)) func(C) (A, error) {
	return func(call C) (result A, err error) {
		if err = script.ErrNoStub; *stub != nil {
			result, err = (*stub)(call)
		}
		if !errors.Is(err, script.ErrNoStub) || !w.Lenient {
			return result, err
		}
		invented, ok := invent(call)
		if !ok {
			return result, err
		}
		dataset, _ := any(call).(script.DatasetCall)
		if w.Invented = append(w.Invented, dataset.ID); w.Outage && w.inJob {
			return result, errors.New("java.net.ConnectException: Connection refused")
		}
		return invented, nil
	}
}

func anyRow(columns []string) tabular.Result { return rowOf(columns, "1") }

// rowOf is one row that has the same text in every column, also in those that it does not list.
func rowOf(columns []string, cell string) tabular.Result {
	if len(columns) == 0 {
		columns = []string{"VALUE"}
	}
	row := make([]any, len(columns))
	for i := range row {
		row[i] = cell
	}
	return tabular.Result{Columns: columns, Rows: [][]any{row}, Filler: cell}
}

func (w *World) dataset(call script.DatasetCall) (*tabular.Result, error) {
	if w.running[call.ID] {
		return nil, script.ErrNoStub
	}
	var own *tabular.Result
	result, err := answer(w, &w.Stubs.Dataset, func(call script.DatasetCall) (*tabular.Result, bool) {
		if cell, chosen := w.Cells[call.ID]; cell != nil {
			return new(rowOf(call.Query.Fields, *cell)), true
		} else if chosen {
			return &tabular.Result{}, true
		}
		var invents bool
		if own, invents = w.runLeniently(call); own != nil {
			return new(anyRow(own.Columns)), invents
		}
		return new(anyRow(call.Query.Fields)), invents
	})(call)
	if !errors.Is(err, script.ErrNoStub) {
		return result, err
	} else if own != nil {
		return own, nil
	} else if fault := w.Project.broken[studio.Ref{Kind: studio.Dataset, ID: call.ID}]; fault != nil {
		return nil, fault
	}
	return nil, err
}

// runLeniently runs a dataset of the stand-in. Its rows will not do if it has none, or if they come from invented answers.
func (w *World) runLeniently(call script.DatasetCall) (result *tabular.Result, invents bool) {
	if !call.Exists {
		return nil, true
	}
	w.running[call.ID] = true
	defer delete(w.running, call.ID)
	before := len(w.Invented)
	result, _ = w.Scripts.RunDataset(call.ID, call.Query) // the hook Error has seen a failure
	return result, result == nil || len(result.Rows) == 0 || len(w.Invented) > before
}

// User describes an account.
type User struct {
	Code, Name, Email string
	Groups, Roles     []string
	Active            *bool
}

// Declare creates a user who is in exactly these groups and roles.
func (w *World) Declare(in User) {
	u := w.EnsureUser(in.Code)
	if w.declared[in.Code] = true; in.Name != "" {
		u.FirstName, u.LastName, _ = strings.Cut(in.Name, " ")
	}
	u.Email, u.Blocked = cmp.Or(in.Email, u.Email), in.Active != nil && !*in.Active
	for kind, ids := range map[string][]string{"Group": in.Groups, "Role": in.Roles} {
		for _, id := range ids {
			w.Join(kind, id, in.Code)
			team := w.PoolTeam(kind, id)
			team.Members = slices.DeleteFunc(team.Members, func(code string) bool { return code == MemberOf(id) })
		}
	}
}

// Wait moves the clock, and runs the jobs on the way. Its error is a script's fatal one.
func (w *World) Wait(d time.Duration) error {
	if d < 0 {
		return Misusef("the clock cannot go back")
	}
	w.inJob = true
	defer func() { w.inJob = false }()
	for _, err := range w.Advance(d) {
		if w.Stuck = append(w.Stuck, err); script.IsFatal(err) {
			return err
		}
	}
	return nil
}

// SetClock jumps to a moment. Once there are requests it can only wait for that moment.
func (w *World) SetClock(moment time.Time) error {
	if len(w.BPM.Requests) > 0 {
		return w.Wait(moment.Sub(w.Now()))
	}
	w.Shift = moment.Sub(Epoch)
	return nil
}

// Snapshot is a world at one moment.
type Snapshot struct {
	state *store.State
	shift time.Duration
}

// Save returns the world as it is. The caller must call [World.Restore] before it changes the world again.
func (w *World) Save() Snapshot { return Snapshot{w.State, w.Shift} }

// Restore goes back to a moment, and forgets what was logged.
func (w *World) Restore(s Snapshot) {
	w.State, w.Shift = s.state.Fork(), s.shift
	w.Log, w.Mail, w.Failures, w.Stuck, w.Invented = nil, nil, nil, nil, nil
}

// Opened lists the numbers of all requests.
func (w *World) Opened() []int {
	return kit.Map(w.BPM.Requests, func(r *workflow.Request) int { return r.Number })
}
