package workflow

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

const (
	maxSteps    = 200 // automatic steps in one move, which stops a loop
	warningLead = time.Hour
)

// run is one transaction. It works on copies, so a refusal at any point leaves nothing behind.
type run struct {
	Engine
	move    Move
	request *Request
	version *Version
	model   *procxml.Model
	now     time.Time

	card        map[string]string
	cardChanged bool

	pending []arrival
	forked  bool
	outcome Outcome

	from, to, thread     int     // what scripts see
	taking, transferring bool    // for scripts to see, too
	scope                Scripts // nil until a script runs
	decision             int     // the state that hAPI.setAutomaticDecision chose
	replacement          string
	form                 *script.Form // set once its events have run
}

// arrival is a thread on its way into a state.
type arrival struct{ state, thread, previous int }

func (e Engine) newRun(request *Request, move Move) *run {
	version := e.VersionOf(request, request.Version)
	r := &run{Engine: e, move: move, request: request.Clone(), version: version, model: version.Model(), now: e.Host.Now(), card: map[string]string{}}
	if len(move.Card) == 0 || move.Merge {
		maps.Copy(r.card, e.Host.Card(request.CardID))
	}
	maps.Copy(r.card, move.Card)
	r.cardChanged = len(move.Card) > 0
	return r
}

func (r *run) state(sequence int) (*procxml.State, error) {
	if state := r.model.State(sequence); state != nil {
		return state, nil
	}
	return nil, refuse(http.StatusBadRequest, "BPMProcessStateNotFoundException", "Atividade %d não encontrada.", sequence)
}

func isHuman(kind procxml.Kind) bool { return kind.IsInteractive() || kind == procxml.ManualTask }

func (r *run) open(state *procxml.State, at arrival) *Activity {
	a := &Activity{
		Period:   due(r.now, state.Deadline),
		Movement: len(r.request.Activities) + 1, Previous: at.previous, Thread: at.thread,
		Version: r.version.Number, State: state.Sequence,
	}
	r.request.Activities = append(r.request.Activities, a)
	return a
}

func due(start time.Time, seconds int) Period {
	period := Period{Start: start}
	if seconds > 0 {
		period.Deadline = AddWorkTime(start, time.Duration(seconds)*time.Second)
		period.Warning = period.Deadline.Add(-warningLead)
	}
	return period
}

func (r *run) assign(a *Activity, assignee string) {
	a.Tasks = append(a.Tasks, Task{Assignee: assignee, Start: r.now})
}

// leave completes an activity and sends its thread on. Several targets each get a new thread.
func (r *run) leave(a *Activity, by string, targets ...int) {
	a.close(TaskCompleted, by, r.now)
	for _, target := range targets {
		if task := a.Current(); task != nil {
			task.Target = target
		}
		thread := a.Thread
		if len(targets) > 1 {
			thread, r.forked = r.freeThread(), true
		}
		r.pending = append(r.pending, arrival{target, thread, a.Movement})
	}
}

func (r *run) freeThread() int {
	thread := 1
	for r.request.InThread(thread) != nil || slices.ContainsFunc(r.pending, func(at arrival) bool { return at.thread == thread }) {
		thread++
	}
	return thread
}

// advance follows every thread until it waits for someone or ends.
func (r *run) advance() error {
	for steps := 0; len(r.pending) > 0; steps++ {
		if steps == maxSteps {
			return refuse(http.StatusInternalServerError, "java.lang.StackOverflowError", "")
		}
		at := r.pending[0]
		r.pending = r.pending[1:]
		if err := r.enter(at); err != nil {
			return err
		}
	}
	if len(r.request.Current()) > 0 {
		return nil
	}
	r.request.End = r.now
	if r.request.Status == Open {
		r.request.Status = Finalized
	}
	return r.event("afterProcessFinish", r.request.Number)
}

func (r *run) enter(at arrival) error {
	state, err := r.state(at.state)
	if err != nil {
		return err
	}
	if err := r.event("beforeStateEntry", state.Sequence); err != nil {
		return err
	}
	r.outcome.State = state
	if err := r.perform(state, r.open(state, at)); err != nil {
		return err
	}
	return r.event("afterStateEntry", state.Sequence)
}

func (r *run) perform(state *procxml.State, a *Activity) error {
	switch kind := state.Kind; {
	case isHuman(kind):
		return r.createTask(state, a)
	case kind.IsEnd():
		r.end(kind, a)
	case kind == procxml.Join:
		r.join(a)
	case kind == procxml.ExclusiveGateway || kind == procxml.InclusiveGateway:
		r.assign(a, Auto)
		targets, err := r.branches(state)
		r.leave(a, Auto, targets...)
		return err
	case kind == procxml.ServiceTask:
		r.assign(a, Auto)
		if !state.Deferred {
			r.serve(a)
		}
	case kind.Waits():
		r.assign(a, Auto)
	default:
		r.leave(a, Auto, r.model.Next(a.State)...)
	}
	return nil
}

func (r *run) createTask(state *procxml.State, a *Activity) error {
	assignee, err := r.assignee(state)
	if err != nil {
		return err
	}
	r.assign(a, assignee)
	r.outcome.Assignees = append(r.outcome.Assignees, assignee)
	if err := r.event("beforeTaskCreate", assignee); err != nil {
		return err
	}
	return r.event("afterTaskCreate", assignee)
}

func (r *run) end(kind procxml.Kind, a *Activity) {
	r.leave(a, Auto)
	if kind != procxml.CancelEnd && kind != procxml.TerminateEnd {
		return
	}
	r.pending = nil
	for _, other := range r.request.Current() {
		other.close(TaskCanceled, Auto, r.now)
	}
	if kind == procxml.CancelEnd {
		r.request.Status = Canceled
	}
}

// join lets a thread through when no other can still arrive.
func (r *run) join(a *Activity) {
	a.End = r.now
	var others []int
	for _, other := range r.request.Current() {
		others = append(others, other.State)
	}
	for _, at := range r.pending {
		others = append(others, at.state)
	}
	if r.reaches(others, a.State) {
		return
	}
	if len(others) == 0 {
		a.Thread = 0
	}
	r.leave(a, Auto, r.model.Next(a.State)...)
}

func (r *run) reaches(from []int, target int) bool {
	seen := slices.Clone(from)
	for i := 0; i < len(seen); i++ {
		for _, next := range r.model.Next(seen[i]) {
			if !slices.Contains(seen, next) {
				seen = append(seen, next)
			}
		}
	}
	return slices.Contains(seen, target)
}

// serve runs a service task. A failure goes to its error event; without one the request stays where it is.
func (r *run) serve(a *Activity) {
	r.from, r.thread = a.State, a.Thread
	err := r.event(fmt.Sprintf("servicetask%d", a.State), 1, "")
	if err == nil {
		r.leave(a, Auto, r.model.Next(a.State)...)
		return
	}
	a.Current().Observation = "Falha na execução do serviço. Erro: " + err.Error()
	r.request.Failure = &Failure{State: a.State, Message: err.Error(), At: r.now}
	if event := r.model.ErrorEvent(a.State); event != nil {
		r.leave(a, Auto, r.model.Next(event.Sequence)...) // the event itself makes no movement
	}
}

// commit stores what the run did. Files are recorded under movement.
func (r *run) commit(movement int) Outcome {
	request := r.request
	attach := func(documentID int, mainForm bool) {
		request.Attachments = append(request.Attachments, Attachment{
			Sequence: len(request.Attachments) + 1, DocumentID: documentID, Movement: movement, User: r.move.User, Date: r.now, MainForm: mainForm,
		})
	}
	if request.CardID == 0 {
		if request.CardID = r.Host.CreateCard(request.FormID, r.card, r.move.User); request.CardID != 0 {
			attach(request.CardID, true)
			defer r.formSaved(true)
		}
	} else if r.cardChanged || !maps.Equal(r.card, r.Host.Card(request.CardID)) {
		r.Host.ReplaceCard(request.CardID, r.card)
		defer r.formSaved(false)
	}
	for _, file := range r.move.Files {
		attach(r.Host.AddFile(file, r.move.User), false)
	}
	r.Put(request)
	if r.deferredTask(request) != nil && !slices.Contains(r.Deferred, request.Number) {
		r.Deferred = append(r.Deferred, request.Number)
	}
	r.outcome.Request = request
	return r.outcome
}
