package workflow

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// event calls the script of that name, if the version has one.
func (r *run) event(name string, args ...any) error {
	_, err := r.ask(name, args...)
	return err
}

// events calls several scripts with the same arguments, until one refuses.
func (r *run) events(names []string, args ...any) error {
	for _, name := range names {
		if err := r.event(name, args...); err != nil {
			return err
		}
	}
	return nil
}

// isSwallowed tells whether the move goes on when an event throws.
func isSwallowed(event string) bool {
	return strings.HasPrefix(event, "after") || slices.Contains([]string{"beforeTaskComplete", "subProcessCreated", "beforeSendData", "onNotify"}, event)
}

// ask is event with the script's result, as [script.Runtime.Call] gives it.
func (r *run) ask(name string, args ...any) (any, error) {
	if !slices.ContainsFunc(r.version.Scripts, func(s Script) bool { return s.Event == name && strings.TrimSpace(s.Code) != "" }) {
		return nil, nil
	}
	result, err := r.scripts().Call(name, args...)
	if err != nil && (!isSwallowed(name) || script.IsFatal(err)) {
		return nil, thrown(err)
	}
	if !r.hasNoCard {
		r.storeCard()
	}
	return result, nil
}

// scripts returns the one scope of the transaction.
func (r *run) scripts() Scripts {
	if r.scope == nil {
		var sources []script.Source
		for _, s := range r.version.CurrentScripts() {
			sources = append(sources, script.Source{File: r.request.ProcessID + "." + s.Event, Code: s.Code})
		}
		r.scope = r.Host.Scripts(scripted{r}, sources)
	}
	return r.scope
}

// thrown turns the error of a script into a refusal. Users see only what was thrown, unless the stand-in is the cause.
func thrown(err error) error {
	if err == nil {
		return nil
	}
	refusal := &Refusal{Status: http.StatusInternalServerError, Message: err.Error(), Cause: err}
	switch failure, ok := errors.AsType[*script.Error](err); {
	case !ok:
	case failure.IsFatal():
		refusal.Code = "StandInFailure"
	case failure.Event == "beforeTaskSave":
		refusal.Status, refusal.Code = http.StatusBadRequest, "BPMBeforeTaskSaveException"
		refusal.Message = "Erro ao executar evento do processo, java.lang.Exception: " + failure.Message
	default:
		refusal.Message = failure.Message
	}
	return refusal
}

// unsupported is the failure for something that a real engine has and this one lacks.
func (r *run) unsupported(state *procxml.State) error {
	what := fmt.Sprintf("state %d (%s) is a %s, which the stand-in does not support", state.Sequence, state.Name, cmp.Or(state.Kind.String(), "kind of state"))
	return thrown(&script.Error{Kind: script.Unsupported, Message: what, Position: script.Position{File: r.request.ProcessID}})
}

// Scene is a moment of a process at which a script runs alone.
type Scene struct {
	User             string
	State, NextState int
	Card             map[string]string
}

// Stage returns what scripts would see of a new request at that moment, and its process's scope. Nothing is stored.
func (e Engine) Stage(version *Version, scene Scene) (script.Request, Scripts) {
	request := &Request{Number: e.LastNumber + 1, ProcessID: version.Model().ProcessID, Version: version.Number, Requester: scene.User, FormID: version.FormID}
	r := e.newRun(request, Move{User: scene.User})
	r.card, r.from, r.to = scene.Card, scene.State, cmp.Or(scene.NextState, scene.State)
	r.assign(r.open(&procxml.State{Sequence: scene.State}, arrival{}), scene.User)
	return scripted{r}, r.scripts()
}
