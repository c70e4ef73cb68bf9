package workflow

import (
	"net/http"
	"time"
)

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
	_, err := e.transact(request, Move{User: user, SaveOnly: true}, func(r *run) error {
		r.taking = true
		r.handOver(r.own(a), user)
		return r.event("beforeTaskCreate", user)
	})
	return err
}

// MayHold tells whether the mechanism of an activity lets its task be transferred to a user.
// One that names the executor of an earlier state is satisfied by the requester, when that state is the start.
func (e Engine) MayHold(request *Request, a *Activity, user string) bool {
	state, model := e.StateOf(request, a), e.VersionOf(request, a.Version).Model()
	ofStart := state.Assignment.Mechanism == "Executor Atividade" && numberOf(state.Assignment.Setting("BaseActivity")) == float64(model.Start().Sequence)
	return (ofStart || state.Kind.IsStart()) && user == request.Requester || e.Allows(state.Assignment, request, user)
}

// Transfer hands an open task from one user to another, with the events that the portal runs.
func (e Engine) Transfer(request *Request, a *Activity, from, to string) error {
	_, err := e.transact(request, Move{User: from, SaveOnly: true, Assignees: []string{to}}, func(r *run) error {
		own := r.own(a)
		r.transferring = true
		own.turnTo(from)
		if err := r.taskEvents("beforeTaskSave", "afterTaskSave"); err != nil {
			return err
		}
		r.handOver(own, to)
		return r.events([]string{"beforeTaskCreate", "afterTaskCreate"}, to)
	})
	return err
}

// SetDeadline changes when the open task of a thread is due.
func (e Engine) SetDeadline(request *Request, thread int, holder string, deadline time.Time) error {
	a := request.InThread(thread)
	if a == nil || !a.IsWith(holder) {
		return ErrNoTask()
	}
	_, err := e.transact(request, Move{}, func(r *run) error {
		r.own(a).setDeadline(deadline)
		return nil
	})
	return err
}

// AddNote stores a comment.
func (e Engine) AddNote(request *Request, note Note) Note {
	e.LastNote++
	note.ID, note.At = e.LastNote, e.Host.Now()
	request = request.Clone()
	request.Notes = append(request.Notes, note)
	e.Put(request)
	return note
}

// Cancel closes an open request for good. Being an administrator is not enough.
func (e Engine) Cancel(request *Request, user, reason string) error {
	if request.Status != Open {
		return refuse(http.StatusBadRequest, "BPMWorkflowProcessClosedException", "A solicitação %d não está aberta.", request.Number)
	}
	if user != request.Requester && !e.Manages(request, user) {
		return refuse(http.StatusForbidden, "BPMUserCanNotCancelException", "Somente o solicitante ou o gestor pode cancelar a solicitação.")
	}
	return e.cancel(request, user, reason)
}

func (e Engine) cancel(request *Request, user, reason string) error {
	_, err := e.transact(request, Move{User: user, Comment: reason}, func(r *run) error {
		r.own(request.Current()[0])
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
		if err := r.sendData(); err != nil {
			return err
		}
		return r.notify("TPLPROCESS_CANCELED_TO_REQUISITIONER", []string{request.Requester})
	})
	return err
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
	_, err = e.transact(request, Move{User: user}, func(r *run) error {
		r.version, r.model, r.request.Version = version, version.Model(), number
		for _, a := range r.request.Current() {
			state := r.model.State(states[a.State])
			if state == nil {
				return refuse(http.StatusBadRequest, "BPMConversionException", "A atividade %d não tem destino na versão %d.", a.State, number)
			}
			a.close(TaskCompleted, user, r.now)
			r.assign(r.open(state, arrival{thread: a.Thread, previous: a.Movement}), a.Current().Assignee)
		}
		return nil
	})
	return err
}
