package workflow

import (
	"cmp"
	"maps"
	"net/http"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
)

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
	// Guess gives a task to the first of several candidates, where a person would be asked.
	Guess      bool
	Substitute string // who acts for User

	parent    int   // of a subprocess
	documents []int // that a subprocess gets from its parent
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
	if move.parent != 0 && p.InUse() != nil { // a subprocess starts for whoever moved its parent
		version, err = p.InUse(), nil
	}
	if err != nil {
		return Outcome{}, err
	}
	request := &Request{
		Period: due(e.Host.Now(), version.Model().Deadline),
		Number: e.LastNumber + 1, ProcessID: p.ID, Version: version.Number, Requester: move.User, FormID: version.FormID, Parent: move.parent,
	}
	return e.transact(request, move, func(r *run) error {
		first := r.open(r.model.Start(), arrival{})
		r.assign(first, move.User)
		if r.isNew = true; move.parent != 0 {
			r.cardOf(request, r.card).FillBlanks()
		} else if err := r.submitForm(first); err != nil {
			return err
		}
		if err := r.enterStart(first); err != nil {
			return err
		}
		return r.send(first)
	})
}

// enterStart runs the events that come before the request has a record.
func (r *run) enterStart(first *Activity) error {
	r.hasNoCard, r.from, r.outcome.State = true, 0, r.model.Start()
	defer func() { r.hasNoCard = false }()
	if err := r.event("beforeStateEntry", first.State); err != nil {
		return err
	}
	if err := r.events([]string{"beforeTaskCreate", "afterTaskCreate"}, r.move.User); err != nil {
		return err
	}
	return r.event("afterStateEntry", first.State)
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
	case !move.AsManager && !a.IsWith(move.User):
		return Outcome{}, ErrNoTask()
	}
	return e.transact(request, move, func(r *run) error {
		if err := r.submitForm(a); err != nil {
			return err
		}
		return r.send(a)
	})
}

func (r *run) send(a *Activity) (err error) {
	a = r.own(a)
	if a.turnTo(r.move.User); r.move.Comment != "" {
		a.Current().Observation = r.move.Comment
	}
	r.storeCard()
	if err := r.addComplements(); err != nil {
		return err
	}
	if !r.move.SaveOnly {
		if r.to, err = Destination(r.model, a.State, r.move.Target); err != nil {
			return err
		}
	}
	if err := r.save(a); err != nil {
		return err
	}
	if r.move.SaveOnly {
		r.outcome.Assignees = a.Holders()
		return r.created()
	}
	return r.complete(a)
}

func (r *run) addComplements() error {
	if r.move.Portal && !r.isNew && (len(r.move.Files) > 0 || r.move.Comment != "") {
		if allowed, err := r.ask("checkComplementsPermission"); err != nil {
			return err
		} else if allowed == false {
			return refuse(http.StatusForbidden, "BPMValidationException", "checkComplementsPermission não permite observações nem anexos.")
		}
	}
	for _, id := range r.move.documents {
		r.attach(id, false)
	}
	for _, file := range r.move.Files {
		r.attach(r.Host.AddFile(file, r.move.User), false)
	}
	return nil
}

// save runs the events that a save and a move share.
func (r *run) save(a *Activity) error {
	if r.isNew {
		if err := r.sendData(); err != nil {
			return err
		}
	}
	offered, err := r.ask("validateAvailableStates", a.State, r.model.Destinations(a.State))
	if err != nil {
		return err
	}
	if list, ok := offered.([]any); ok && !r.move.SaveOnly && !slices.ContainsFunc(list, func(state any) bool { return int(numberOf(state)) == r.to }) {
		return refuse(http.StatusBadRequest, "BPMInvalidTargetStateException", "validateAvailableStates não oferece a atividade %d.", r.to)
	}
	if err := r.checkAttachments(r.model.State(a.State)); err != nil {
		return err
	}
	r.beforeSave = maps.Clone(r.card)
	if err := r.taskEvents("beforeTaskSave"); err != nil {
		return err
	}
	r.afterSave = maps.Clone(r.card)
	return r.taskEvents("afterTaskSave")
}

// BrokenRule is the cause of a refusal that Fluig itself does not explain.
type BrokenRule struct{ procxml.AttachmentRule }

func (b BrokenRule) Error() string {
	return cmp.Or(b.Message, "an attachment rule of the state is not met")
}

func (r *run) checkAttachments(state *procxml.State) error {
	names := kit.Map(scripted{r}.Attachments(), r.Host.FileName)
	for _, rule := range state.AttachmentRules {
		if !r.move.SaveOnly && !rule.Holds(names) {
			return &Refusal{Status: http.StatusInternalServerError, Code: "java.lang.IllegalArgumentException", Cause: BrokenRule{rule}}
		}
	}
	return nil
}

func (r *run) created() error {
	if !r.isNew {
		return nil
	}
	return r.event("afterProcessCreate", r.request.Number)
}

func (r *run) complete(a *Activity) error {
	if err := r.taskEvents("beforeTaskComplete"); err != nil {
		return err
	}
	if state := r.model.State(a.State); state.Agreement > 0 && !r.move.AsManager {
		if agreed, err := r.vote(state, a); err != nil {
			return err
		} else if !agreed {
			return r.taskEvents("afterTaskComplete")
		}
	}
	if err := r.taskEvents("afterTaskComplete"); err != nil {
		return err
	}
	if err := r.event("beforeStateLeave", a.State); err != nil {
		return err
	}
	r.automatic = a.Current().Assignee == Auto
	r.leave(a, r.move.User, arrival{state: r.to})
	if err := r.event("afterStateLeave", a.State); err != nil {
		return err
	}
	if err := r.created(); err != nil {
		return err
	}
	err := r.advance()
	a.Current().Chosen = r.outcome.Assignees
	return err
}

func (r *run) taskEvents(names ...string) error {
	return r.events(names, r.move.User, r.to, r.move.Assignees)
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
