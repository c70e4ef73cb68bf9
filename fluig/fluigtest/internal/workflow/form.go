package workflow

import (
	"errors"
	"maps"
	"net/http"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// FormRefused starts the message of a save that a form event refused.
const FormRefused = "Erro ao salvar dados de formulário: \n\n"

// FormRefusal turns the error of a form event into the server's refusal.
func FormRefusal(err error) error {
	if failure, ok := errors.AsType[*script.Error](err); ok && !failure.IsFatal() {
		return &Refusal{Status: http.StatusInternalServerError, Message: FormRefused + failure.Message, Cause: err}
	}
	return thrown(err)
}

// cardOf shows values to scripts as the card of a request.
func (e Engine) cardOf(request *Request, values map[string]string) *script.Card {
	card := &script.Card{ID: request.CardID, Version: e.Host.CardVersion(request.CardID), FormID: request.FormID, Values: values, OnRead: e.Host.Hooks().Field}
	if form := e.Host.Form(request.FormID); form != nil {
		card.Fields = form.Fields
	}
	return card
}

// submitForm runs the form's events before any process event. They see only the fields that were sent.
func (r *run) submitForm(a *Activity) error {
	isNew := r.isNew
	if r.form = r.Host.Form(r.request.FormID); r.form == nil || !isNew && len(r.move.Card) == 0 && !r.move.Merge && !r.move.Portal {
		r.form = nil
		return nil
	}
	r.from, r.to, r.thread = a.State, a.State, a.Thread
	if isNew {
		r.from = 0
	}
	scope, sent := script.Scope{Request: scripted{r}}, r.cardOf(r.request, map[string]string{})
	if r.move.Portal {
		maps.Copy(sent.Values, r.Host.Card(r.request.CardID))
		sent.FillBlanks()
		if _, err := r.form.Render(scope, sent, map[bool]string{true: "ADD", false: "MOD"}[isNew]); err != nil {
			return thrown(err)
		}
	}
	if maps.Copy(sent.Values, r.move.Card); r.move.Portal {
		sent.FillBlanks()
	}
	if target, err := Destination(r.model, a.State, r.move.Target); err == nil && !r.move.SaveOnly {
		r.to = target
	}
	if err := r.form.Submit(scope, sent); err != nil {
		return FormRefusal(err)
	}
	maps.Copy(r.card, sent.Values)
	return nil
}

// storeCard lets datasets see the card as the transaction has it. A transaction adds one version at most.
func (r *run) storeCard() {
	request := r.request
	switch {
	case request.CardID == 0 && r.isNew:
		if request.CardID = r.Host.CreateCard(request.FormID, r.card, r.move.User); request.CardID != 0 {
			r.attach(request.CardID, true)
		}
	case request.CardID != 0 && (!maps.Equal(r.card, r.stored) || len(r.move.Card) > 0 && !r.cardSaved):
		r.Host.ReplaceCard(request.CardID, r.card, !r.cardSaved)
	default:
		return
	}
	r.stored, r.cardSaved = maps.Clone(r.card), true
}

// formSaved runs the form's last events. Their failures do not undo the move.
func (r *run) formSaved() error {
	if r.form == nil || !r.cardSaved {
		return nil
	}
	return thrown(r.form.Saved(script.Scope{Request: scripted{r}}, r.cardOf(r.request, r.card), r.isNew))
}
