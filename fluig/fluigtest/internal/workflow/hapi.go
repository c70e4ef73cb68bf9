package workflow

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// scripted is a run as its scripts see it, through hAPI and getValue.
type scripted struct{ r *run }

func (s scripted) Context() script.Context {
	r := s.r
	c := script.Context{
		Process: r.request.ProcessID, Version: r.request.Version, Number: r.request.Number, CardID: r.request.CardID, FormID: r.request.FormID,
		State: r.from, NextState: r.to, CurrentState: r.from, Thread: r.thread, Movement: len(r.request.Activities),
		User: r.move.User, Replacement: r.replacement, Comment: r.move.Comment,
		Completing: !r.move.SaveOnly, AsManager: r.move.AsManager, Transfer: r.transferring, Taking: r.taking,
	}
	if r.outcome.State != nil {
		c.CurrentState = r.outcome.State.Sequence
	}
	return c
}

// request returns the run's own copy for its number, and an empty request for an unknown one.
func (s scripted) request(number int) *Request {
	if number == s.r.request.Number {
		return s.r.request
	}
	if stored, err := s.r.Request(number); err == nil {
		return stored
	}
	return &Request{}
}

func (s scripted) Card(number int) *script.Card {
	if number == s.r.request.Number && s.r.hasNoCard {
		return nil
	} else if number == s.r.request.Number {
		return s.r.cardOf(s.r.request, s.r.card)
	}
	other := s.request(number)
	if values := s.r.Host.Card(other.CardID); values != nil {
		return s.r.cardOf(other, values)
	}
	return nil
}

func (s scripted) Property(name string) (string, bool) {
	value, ok := s.r.model.Properties[name]
	return value, ok
}

func (s scripted) Attachments() (ids []int) {
	for _, a := range s.r.request.Attachments {
		if !a.MainForm {
			ids = append(ids, a.DocumentID)
		}
	}
	return ids
}

func (s scripted) Attach(documentID int) { s.r.attach(documentID, false) }

// newest returns the last activity with a task in a thread, or else in any thread.
func (s scripted) newest(number, thread int) (found *Activity, err error) {
	request := s.request(number)
	if request.Number != 0 && request != s.r.request {
		request = request.Clone() // so that a rollback finds the other request as it was
		s.r.Put(request)
	}
	for _, a := range request.Activities {
		if a.Current() != nil && (found == nil || a.Thread == thread || found.Thread != thread) {
			found = a
		}
	}
	if found == nil {
		return nil, ErrNoTask()
	}
	return found, nil
}

func (s scripted) Comment(number, thread int, _, text string) error {
	a, err := s.newest(number, thread)
	if err == nil {
		a.Current().Observation = strings.TrimPrefix(a.Current().Observation+"\n"+text, "\n")
	}
	return err
}

func (s scripted) SetDueDate(number, thread int, due time.Time) error {
	a, err := s.newest(number, thread)
	if err == nil {
		a.setDeadline(due)
	}
	return err
}

func (scripted) AddWorkTime(from time.Time, d time.Duration) time.Time { return AddWorkTime(from, d) }

func (s scripted) ActiveStates() (states []int) {
	for _, a := range s.r.request.Current() {
		states = append(states, a.State)
	}
	return states
}

func (s scripted) Thread(number, state int) int {
	for _, a := range slices.Backward(s.request(number).Activities) {
		if a.State == state {
			return a.Thread
		}
	}
	return s.r.thread
}

func (s scripted) Destinations(number, thread int) (states []script.State) {
	request := s.request(number)
	if a := request.InThread(thread); a != nil {
		model := s.r.VersionOf(request, request.Version).Model()
		for _, sequence := range model.Destinations(a.State) {
			if state := model.State(sequence); state != nil {
				states = append(states, script.State{Sequence: sequence, Name: state.Name, Description: state.Description})
			}
		}
	}
	return states
}

func (s scripted) Parent(number int) int { return s.request(number).Parent }

func (s scripted) Children(number int) (numbers []int) {
	for _, request := range s.r.Requests {
		if request.Parent == number {
			numbers = append(numbers, request.Number)
		}
	}
	return numbers
}

func (s scripted) StartRequest(start script.Start) (number, state int, err error) {
	if _, stubbed, err := s.r.stubbedProcess(start.Process, start.Fields); stubbed || err != nil {
		return s.r.LastNumber + 1, start.Target, err
	}
	outcome, err := s.r.nested().Start(start.Process, Move{
		User: s.r.move.User, Target: start.Target, Assignees: start.Assignees, Comment: start.Comment,
		Card: start.Fields, SaveOnly: !start.Complete, AsManager: start.AsManager, Guess: s.r.move.Guess,
	})
	if err != nil {
		return 0, 0, err
	}
	return outcome.Request.Number, outcome.State.Sequence, nil
}

func (s scripted) Decide(state int, users []string) {
	if s.r.decision = state; len(users) > 0 {
		s.r.move.Assignees = users
	}
}

func (s scripted) Transfer(thread int, users []string, comment string) error {
	a := s.r.request.InThread(thread)
	if a == nil || a.Current() == nil {
		return ErrNoTask()
	} else if len(users) == 0 {
		return errors.New("Informe o usuário de destino.")
	}
	a.Current().Observation = comment
	s.r.handOver(a, users[0])
	return nil
}

func (s scripted) AddAdHocTasks(tasks []script.AdHocTask) {
	s.r.request.AdHocTasks = slices.Concat(s.r.request.AdHocTasks, tasks)
}

func (s scripted) SetReplacement(user string) { s.r.replacement = user }
