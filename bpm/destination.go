package bpm

import (
	"context"
	"errors"
	"iter"
	"net/url"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// Destinations lists the states that a request can be moved to from one of its steps.
// A closed request has none.
//
// Fluig API: SOAP getAvailableStatesDetail
func (s *Service) Destinations(ctx context.Context, id int, branch Branch) ([]StateRef, error) {
	r, err := s.Request(ctx, id)
	if err != nil {
		return nil, err
	}
	if r.Status != RequestOpen {
		return []StateRef{}, nil
	}
	step, err := branch.pickThread(r)
	if err != nil {
		return nil, err
	}
	return s.destinations(ctx, r, step.Thread)
}

// pickThread is pick for reads. For a read, any task of a joint activity will do.
func (b Branch) pickThread(r Request) (Step, error) {
	first := map[int]Step{}
	for _, step := range r.Steps {
		if _, ok := first[step.Movement]; !ok {
			first[step.Movement] = step
		}
	}
	return b.pick(r, func(s Step) bool { return first[s.Movement].Assignee == s.Assignee })
}

func (s *Service) destinations(ctx context.Context, r Request, thread int) ([]StateRef, error) {
	var answer struct {
		Items []struct {
			Sequence int    `xml:"sequence"`
			Name     string `xml:"stateName"`
		} `xml:"AvailableStatesDetail>item"`
	}
	err := s.engine(ctx, fluig.Read, "getAvailableStatesDetail", &answer,
		soap.Value("processId", r.ProcessID), soap.Value("processInstanceId", r.ID), soap.Value("threadSequence", thread))
	if err != nil {
		return nil, err
	}
	states := []StateRef{}
	for _, item := range answer.Items {
		states = append(states, StateRef{Sequence: item.Sequence, Name: item.Name})
	}
	return states, nil
}

// Thread returns the parallel branch in which a request is at state: 0 outside any.
// It is [fluig.ErrNotFound] if the request is not there.
func (s *Service) Thread(ctx context.Context, id, state int) (int, error) {
	r, err := s.Request(ctx, id)
	if err != nil {
		return 0, err
	}
	for _, step := range r.Steps {
		if step.State.Sequence == state {
			return step.Thread, nil
		}
	}
	return 0, fluig.Errorf(fluig.ErrNotFound, "request %d is not in state %d", id, state).WithHint("see where it is: %s", hint.Command("request get", id).InGo("Service.Request"))
}

// EligibleUsers lists the codes of the users or pools that may hold a request's task in state.
//
// Fluig API: SOAP getAvailableUsers
func (s *Service) EligibleUsers(ctx context.Context, id, state, thread int) ([]string, error) {
	if _, err := s.readRequest(ctx, id); err != nil {
		return nil, err
	}
	return s.eligible(ctx, "getAvailableUsers", soap.Value("processInstanceId", id), state, thread)
}

// EligibleUsersAtStart is [Service.EligibleUsers] for a request that has not been started yet.
//
// Fluig API: SOAP getAvailableUsersStart
func (s *Service) EligibleUsersAtStart(ctx context.Context, processID string, state, thread int) ([]string, error) {
	if err := checkProcessID(processID); err != nil {
		return nil, err
	}
	users, err := s.eligible(ctx, "getAvailableUsersStart", soap.Value("processId", processID), state, thread)
	if fluig.CodeOf(err) == fluig.ErrRefused { // the fault does not tell an unknown process from a refusal
		if _, missing := s.Versions(ctx, processID); fluig.CodeOf(missing) == fluig.ErrNotFound {
			return nil, missing
		}
	}
	return users, err
}

func (s *Service) eligible(ctx context.Context, operation string, subject soap.Part, state, thread int) ([]string, error) {
	var answer struct {
		Codes []string `xml:"AvailableUsers>item"`
	}
	if err := s.engine(ctx, fluig.Read, operation, &answer, subject, soap.Value("state", state), soap.Value("threadSequence", thread)); err != nil {
		return nil, err
	}
	return append([]string{}, answer.Codes...), nil
}

// CandidateOptions narrows [Service.Candidates].
type CandidateOptions struct {
	Branch
	To      int    // next state; needed when there are several
	Pattern string // part of a code or name
}

// Candidates yields who may get the next task of a request. For a pool activity that is the pool.
// Process scripts can still change the choice when the move happens.
//
// Fluig API: GET /process-management/api/v2/requests/{id}/possible-assignees
func (s *Service) Candidates(ctx context.Context, id int, opts CandidateOptions) iter.Seq2[User, error] {
	return func(yield func(User, error) bool) {
		snap, err := s.openSnapshot(ctx, id, "list candidates for")
		var step Step
		if err == nil {
			step, err = opts.pickThread(snap.Request)
		}
		if err != nil {
			yield(User{}, err)
			return
		}
		query := url.Values{"order": {"name"}}
		addNumbers(query, "movementSequence", step.Movement)
		addGiven(query, "assignee", step.Assignee.Code)
		addGiven(query, "pattern", opts.Pattern)
		if opts.To != 0 {
			addNumbers(query, "targetState", opts.To)
		}
		for user, err := range fluig.Pages[User](ctx, s.client, requestPath(id)+"/possible-assignees", query) {
			if errors.Is(err, fluig.ErrRefused) && opts.To == 0 {
				err = fluig.Errorf(fluig.ErrRefused, "%w", err).WithHint("name the next state; to list them: %s", hint.Command("request next", id).InGo("Service.Destinations"))
			}
			if !yield(user, err) {
				return
			}
		}
	}
}

// StartableProcess is a process that the caller may start.
type StartableProcess struct {
	ID          string `json:"processId" xml:"processId"`
	Description string `json:"processDescription" xml:"processDescription"`
	Version     int    `json:"version" xml:"version"`
	FormID      int    `json:"formId" xml:"formId"`
	Category    string `json:"category" xml:"categoryStructure"`
	Favorite    bool   `json:"favorite" xml:"favorite"`
	StartState  int    `json:"initialState" xml:"initialProcessState>sequence"`
}

// Startable lists the processes that the caller may start.
//
// Fluig API: SOAP getAvailableProcess
func (s *Service) Startable(ctx context.Context) ([]StartableProcess, error) {
	var answer struct {
		Items []StartableProcess `xml:"AvailableProcesses>item"`
	}
	if err := s.engine(ctx, fluig.Read, "getAvailableProcess", &answer, asCaller()); err != nil {
		return nil, err
	}
	return append([]StartableProcess{}, answer.Items...), nil
}
