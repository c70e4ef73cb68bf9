package workflow

import (
	"maps"
	"net/http"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

const warningLead = time.Hour

// run is one transaction on one request. It works on a copy, which the store holds until a refusal takes it back.
type run struct {
	Engine
	move    Move
	request *Request
	version *Version
	model   *procxml.Model
	now     time.Time

	card, stored          map[string]string
	beforeSave, afterSave map[string]string // the card around beforeTaskSave
	isNew, hasNoCard      bool              // hasNoCard is set while the start state is entered
	cardSaved             bool
	movement              int // under which files are recorded

	pending   []arrival
	automatic bool // nobody can be asked to choose an assignee
	outcome   Outcome

	from, to, thread     int     // what scripts see
	taking, transferring bool    // for scripts to see, too
	scope                Scripts // nil until a script runs
	decision             int     // the state that hAPI.setAutomaticDecision chose
	replacement          string
	form                 *script.Form // set once its events have run
}

// arrival is a thread on its way into a state.
type arrival struct {
	state, thread, previous int
	assignment              procxml.Assignment // of the branch that leads there
}

func (e Engine) newRun(request *Request, move Move) *run {
	version := e.VersionOf(request, request.Version)
	r := &run{Engine: e, move: move, request: request.Clone(), version: version, model: version.Model(), now: e.Host.Now(), card: map[string]string{}}
	r.stored, r.movement, r.replacement = e.Host.Card(request.CardID), len(request.Activities), move.Substitute
	if len(move.Card) == 0 || move.Merge {
		maps.Copy(r.card, r.stored)
	}
	maps.Copy(r.card, move.Card)
	return r
}

// Begin opens a transaction over requests, cards and documents.
func (e Engine) Begin() (end func(keep bool)) {
	endRequests, endDocuments := e.journal.Begin(), e.Host.Begin()
	return func(keep bool) {
		endDocuments(keep)
		endRequests(keep)
	}
}

// transact keeps what work does, in this request and anywhere else, only if it returns no error.
func (e Engine) transact(request *Request, move Move, work func(*run) error) (Outcome, error) {
	end, done := e.Begin(), false
	defer func() { end(done) }()
	r := e.newRun(request, move)
	e.Put(r.request)
	if err := work(r); err != nil {
		return Outcome{}, err
	}
	r.storeCard()
	if err := r.formSaved(); err != nil {
		return Outcome{}, err
	}
	if request.Status == Open && r.request.Status != Open {
		if err := r.tellFamily(); err != nil {
			return Outcome{}, err
		}
	}
	e.schedule(r.request)
	r.outcome.Request, done = r.request, true
	return r.outcome, nil
}

// own returns the run's copy of an activity, and shows it to scripts as the current one.
func (r *run) own(a *Activity) *Activity {
	r.from, r.to, r.thread, r.movement = a.State, a.State, a.Thread, a.Movement
	r.outcome.State = r.model.State(a.State)
	return r.request.Activities[a.Movement-1]
}

func (r *run) state(sequence int) (*procxml.State, error) {
	if state := r.model.State(sequence); state != nil {
		return state, nil
	}
	return nil, refuse(http.StatusBadRequest, "BPMProcessStateNotFoundException", "Atividade %d não encontrada.", sequence)
}

func (r *run) open(state *procxml.State, at arrival) *Activity {
	a := &Activity{
		Period:   due(r.now, state.Deadline),
		Movement: len(r.request.Activities) + 1, Previous: at.previous, Thread: at.thread,
		Version: r.version.Number, State: state.Sequence,
	}
	for _, layout := range []string{"02/01/2006 15:04", "02/01/2006", time.DateOnly} {
		if deadline, err := time.ParseInLocation(layout, r.card[state.DeadlineField], Zone()); err == nil {
			a.setDeadline(AddWorkTime(deadline, time.Duration(state.Deadline)*time.Second))
		}
	}
	r.request.Activities = append(r.request.Activities, a)
	return a
}

func due(start time.Time, seconds int) Period {
	period := Period{Start: start}
	if seconds > 0 {
		period.setDeadline(AddWorkTime(start, time.Duration(seconds)*time.Second))
	}
	return period
}

func (p *Period) setDeadline(deadline time.Time) {
	p.Deadline, p.Warning = deadline, deadline.Add(-warningLead)
}

func (r *run) assign(a *Activity, assignee string) {
	a.Tasks = append(a.Tasks, Task{Assignee: assignee, Start: r.now})
}

func (r *run) handOver(a *Activity, assignee string) {
	a.Current().Status, a.Current().End = TaskTransferred, r.now
	r.assign(a, assignee)
}

func (r *run) attach(documentID int, mainForm bool) {
	r.request.Attachments = append(r.request.Attachments, Attachment{
		Sequence: len(r.request.Attachments) + 1, DocumentID: documentID, Movement: r.movement, User: r.move.User, Date: r.now, MainForm: mainForm,
	})
}
