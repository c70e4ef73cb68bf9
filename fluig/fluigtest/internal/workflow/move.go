package workflow

import (
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
)

// serviceDelay is how long a deferred service task waits for the server's job.
const serviceDelay = 20 * time.Second

// Move is what a user sends to start a request or complete a task.
type Move struct {
	User      string
	Target    int // 0 when there is only one way forward
	Assignees []string
	Comment   string
	Card      map[string]string // replaces the whole card unless it is empty
	Merge     bool              // Card changes only the fields that it names
	Files     []File
	SaveOnly  bool
	AsManager bool
	// Portal sends the form as a browser does: displayFields and enableFields run first, and every field is sent.
	Portal bool
}

// Outcome is where a move left the request.
type Outcome struct {
	Request   *Request
	State     *procxml.State // the last one reached
	Assignees []string
}

// Startable returns the version that new requests get, if user may start it.
func (e Engine) Startable(p *Process, user string) (*Version, error) {
	version := p.InUse()
	if version == nil || !p.Latest().Model().Active {
		return nil, refuse(http.StatusBadRequest, "BPMProcessDefinitionNotReleasedException", "O processo %s não possui versão ativa e liberada.", p.ID)
	}
	if !e.Allows(version.Model().Start().Assignment, &Request{ProcessID: p.ID, Version: version.Number}, user) {
		return nil, refuse(http.StatusForbidden, "BPMUserCanNotStartProcessException", "O usuário %s não pode iniciar o processo %s.", user, p.ID)
	}
	return version, nil
}

// Start opens a request. A refusal creates nothing.
func (e Engine) Start(processID string, move Move) (Outcome, error) {
	p, err := e.Process(processID)
	if err != nil {
		return Outcome{}, err
	}
	version, err := e.Startable(p, move.User)
	if err != nil {
		return Outcome{}, err
	}
	r := e.newRun(&Request{
		Period: due(e.Host.Now(), version.Model().Deadline),
		Number: e.LastNumber + 1, ProcessID: p.ID, Version: version.Number, Requester: move.User, FormID: version.FormID,
	}, move)
	first := r.open(r.model.Start(), arrival{})
	r.assign(first, move.User)
	if err := r.submitForm(first); err != nil {
		return Outcome{}, err
	}
	if err := r.event("afterProcessCreate", r.request.Number); err != nil {
		return Outcome{}, err
	}
	return r.send(first)
}

// ErrNoTask is the refusal for a task that is not there, or not the caller's.
func ErrNoTask() error {
	return refuse(http.StatusNotFound, "BPMProcessTaskNotFoundException", "Tarefa não encontrada.")
}

// Send completes, or only saves, the open task of an activity. The activity may be nil, which is refused.
func (e Engine) Send(request *Request, a *Activity, move Move) (Outcome, error) {
	switch {
	case a == nil:
		return Outcome{}, ErrNoTask()
	case move.AsManager && !e.Manages(request, move.User):
		return Outcome{}, refuse(http.StatusForbidden, "BPMUserIsNotManagerException", "O usuário %s não é gestor do processo.", move.User)
	case !move.AsManager && a.Current().Assignee != move.User:
		return Outcome{}, ErrNoTask()
	}
	r := e.newRun(request, move)
	if err := r.submitForm(a); err != nil {
		return Outcome{}, err
	}
	return r.send(r.request.Activities[a.Movement-1])
}

func (r *run) send(a *Activity) (Outcome, error) {
	r.from, r.to, r.thread = a.State, a.State, a.Thread
	r.outcome.State = r.model.State(a.State)
	if r.move.Comment != "" {
		a.Current().Observation = r.move.Comment
	}
	var err error
	if r.move.SaveOnly {
		r.outcome.Assignees = []string{a.Current().Assignee}
		err = r.taskEvents("beforeTaskSave", "afterTaskSave")
	} else {
		err = r.complete(a)
	}
	if err != nil {
		return Outcome{}, err
	}
	return r.commit(a.Movement), nil
}

func (r *run) complete(a *Activity) (err error) {
	if r.to, err = Destination(r.model, a.State, r.move.Target); err != nil {
		return err
	}
	hasFile := len(r.move.Files) > 0 || slices.ContainsFunc(r.request.Attachments, func(f Attachment) bool { return !f.MainForm })
	if r.model.State(a.State).NeedsAttachment && !hasFile {
		return refuse(http.StatusInternalServerError, "java.lang.IllegalArgumentException", "")
	}
	if err := r.taskEvents("beforeTaskSave", "afterTaskSave", "beforeTaskComplete"); err != nil {
		return err
	}
	if err := r.event("beforeStateLeave", a.State); err != nil {
		return err
	}
	r.leave(a, r.move.User, r.to)
	if err := errors.Join(r.taskEvents("afterTaskComplete"), r.event("afterStateLeave", a.State)); err != nil {
		return err
	}
	err = r.advance()
	a.Current().Chosen = r.outcome.Assignees
	return err
}

func (r *run) taskEvents(names ...string) error {
	for _, name := range names {
		if err := r.event(name, r.move.User, r.to, r.move.Assignees); err != nil {
			return err
		}
	}
	return nil
}

// Destination checks the state that a user asked for, or picks the only way forward when target is 0.
func Destination(model *procxml.Model, from, target int) (int, error) {
	if next := model.Next(from); target == 0 && len(next) == 1 {
		return next[0], nil
	}
	if target == 0 {
		return 0, refuse(http.StatusBadRequest, "BPMTargetStateRequiredException", "Informe a atividade de destino.")
	}
	if !slices.Contains(model.Destinations(from), target) {
		return 0, refuse(http.StatusBadRequest, "BPMInvalidTargetStateException", "Não existe fluxo da atividade %d para a atividade %d.", from, target)
	}
	return target, nil
}

// Take hands a pool's task to one of its members.
func (e Engine) Take(request *Request, thread int, user string) error {
	a := request.InThread(thread)
	if a == nil {
		return ErrNoTask()
	}
	if _, _, isPool := SplitPool(a.Current().Assignee); !isPool {
		return ErrNoTask()
	}
	if !e.InPool(a.Current().Assignee, user) {
		return refuse(http.StatusForbidden, "BPMUserNotInPoolException", "O usuário %s não pode assumir esta tarefa.", user)
	}
	now := e.Host.Now()
	a.Current().Status, a.Current().End = TaskTransferred, now
	a.Tasks = append(a.Tasks, Task{Assignee: user, Start: now})
	e.Put(request)
	return nil
}

// Cancel closes an open request for good. Being an administrator is not enough.
func (e Engine) Cancel(request *Request, user, reason string) error {
	if request.Status != Open {
		return refuse(http.StatusBadRequest, "BPMWorkflowProcessClosedException", "A solicitação %d não está aberta.", request.Number)
	}
	if user != request.Requester && !e.Manages(request, user) {
		return refuse(http.StatusForbidden, "BPMUserCanNotCancelException", "Somente o solicitante ou o gestor pode cancelar a solicitação.")
	}
	r := e.newRun(request, Move{User: user, Comment: reason})
	if err := r.event("beforeCancelProcess", user, request.Number); err != nil {
		return err
	}
	for _, a := range r.request.Current() {
		a.Current().Observation = reason
		a.close(TaskCanceled, user, r.now)
	}
	r.request.Status, r.request.End = Canceled, r.now
	if err := r.event("afterCancelProcess", user, request.Number); err != nil {
		return err
	}
	r.commit(0)
	return nil
}

// Convert puts an open request on another version: its tasks are closed and opened anew in the mapped states.
func (e Engine) Convert(request *Request, number int, states map[int]int, user string) error {
	version, err := e.Processes[request.ProcessID].Version(number)
	if err != nil {
		return err
	}
	if request.Status != Open || version.Editing {
		return refuse(http.StatusBadRequest, "BPMConversionException", "A solicitação deve estar aberta e a versão, liberada.")
	}
	r := e.newRun(request, Move{User: user})
	r.version, r.model, r.request.Version = version, version.Model(), number
	for _, a := range r.request.Current() {
		state := r.model.State(states[a.State])
		if state == nil {
			return refuse(http.StatusBadRequest, "BPMConversionException", "A atividade %d não tem destino na versão %d.", a.State, number)
		}
		a.close(TaskCompleted, user, r.now)
		r.assign(r.open(state, arrival{thread: a.Thread, previous: a.Movement}), a.Current().Assignee)
	}
	r.commit(0)
	return nil
}

// deferredTask returns a deferred service task of the request that has not run yet, or nil.
func (e Engine) deferredTask(request *Request) *Activity {
	for _, a := range request.Current() {
		if state := e.StateOf(request, a); state.Kind == procxml.ServiceTask && state.Deferred && !a.Stuck && a.Current().Observation == "" {
			return a
		}
	}
	return nil
}

// RunDeferred does the work of the server's job: it runs the deferred service tasks that have waited long enough.
func (e Engine) RunDeferred() {
	waiting := e.Deferred
	e.Deferred = nil
	for _, number := range waiting {
		request, _ := e.Request(number) // requests are never removed
		a := e.deferredTask(request)
		if a == nil {
			continue
		}
		if e.Host.Now().Sub(a.Start) < serviceDelay {
			e.Deferred = append(e.Deferred, number)
			continue
		}
		r := e.newRun(request, Move{User: Auto})
		r.serve(r.request.Activities[a.Movement-1])
		if err := r.advance(); err != nil {
			a.Stuck = true
			continue
		}
		r.commit(0)
	}
}
