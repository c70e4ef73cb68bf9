package bpm

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// Start opens a request and returns its number and where it stopped. It is sent once. If the answer
// is lost, the request is looked for with [Service.FindStart]. When an assignee must be chosen,
// nothing is created and the error's cause is a [*ChoiceError].
//
// The form's inputFields and validateForm events run, and see only the fields that are sent.
//
// Fluig API: POST /process-management/api/v2/processes/{id}/start, or SOAP startProcess
func (s *Service) Start(ctx context.Context, processID string, opts SendOptions) (Outcome, error) {
	opts, err := s.prepare(ctx, opts)
	if err != nil {
		return Outcome{}, err
	}
	mark, err := s.StartMark(ctx, processID)
	if err != nil {
		return Outcome{}, err
	}
	to, warnings, err := s.checkStart(ctx, processID, &opts)
	if err != nil {
		return Outcome{}, err
	}
	change := opts.change("start", fluig.KindNewRequest, processID)
	change.Warnings = slices.Clone(warnings)
	to.describe(&change)
	if len(opts.Fields) > 0 {
		change.Details["fields"] = opts.Fields
	}
	if err := s.client.Propose(ctx, change); err != nil {
		return Outcome{}, err
	}
	id, sendErr := s.sendStart(ctx, processID, opts)
	if sendErr != nil {
		if id, err = s.recoverStart(ctx, processID, mark, opts.Fields, sendErr); err != nil {
			err = s.explainNullFields(ctx, s.nameActor(ctx, err), processID, opts.Fields)
			return Outcome{}, s.explainAttachmentRules(ctx, err, processID, 0, 0)
		}
	}
	// The request exists from here on. An error now could lead the caller to start a second one.
	started, err := s.Request(ctx, id)
	if err != nil {
		warning := "the request was created, but could not be read back: " + err.Error()
		return Outcome{ID: id, ProcessID: processID, Steps: []Step{}, Recovered: sendErr != nil, Warnings: append(warnings, warning)}, nil //nolint:nilerr // see above
	}
	outcome := started.outcome(sendErr)
	outcome.Warnings = slices.Concat(warnings, outcome.Warnings, droppedFields(opts.Fields, started.Fields), droppedAssignees(opts, outcome),
		s.missingFiles(ctx, id, opts.Files, 0))
	return outcome, nil
}

func (s *Service) sendStart(ctx context.Context, processID string, opts SendOptions) (id int, err error) {
	var answer sendAnswer
	if opts.bySOAP() {
		parts := append([]soap.Part{soap.Value("processId", processID)}, opts.soapParts(asCaller(), filesPart(opts.Files, 0, 0), opts.Fields, false)...)
		answer, err = s.sendSOAP(ctx, "startProcess", parts...)
	} else {
		answer, err = s.sendREST(ctx, processPath(processID)+"/start", opts.body(opts.Fields))
	}
	switch {
	case err != nil:
		return 0, err
	case answer.ProcessInstanceID > 0:
		return answer.ProcessInstanceID, nil
	case answer.ToShowPossibleAssignees:
		return 0, answer.choice()
	}
	return 0, fluig.Errorf(fluig.ErrUnknownOutcome, "the answer holds no request number")
}

func (s *Service) recoverStart(ctx context.Context, processID string, mark int, fields map[string]string, sendErr error) (id int, err error) {
	var found StartSearch
	err = fluig.Settle(ctx, "starting "+processID, sendErr, func(ctx context.Context) (bool, error) {
		var err error
		found, err = s.FindStart(ctx, processID, mark, fields)
		return len(found.Same) > 0, err
	})
	switch {
	case len(found.Same)+len(found.Other) == 0:
		return 0, err
	case len(found.Same) == 1:
		return found.Same[0], nil
	}
	return 0, fluig.Errorf(fluig.ErrUnknownOutcome, "starting %s: %w; it may be one of your new requests: %s", processID, sendErr, joinText(append(found.Same, found.Other...), ", ")).
		WithHint("look at them before starting another")
}

// StartMark returns the number of the caller's newest request of a process, or 0.
// Read it before a start, so that [Service.FindStart] can tell later whether that start happened.
func (s *Service) StartMark(ctx context.Context, processID string) (int, error) {
	if err := checkProcessID(processID); err != nil {
		return 0, err
	}
	for page, err := range s.requestPages(ctx, RequestListOptions{Filter: ownRequests(processID), Limit: 1}) {
		if err != nil {
			return 0, err
		}
		if len(page) > 0 {
			return page[0].ID, nil
		}
	}
	// A user may start a process without being allowed to read its definition.
	if _, err := s.Versions(ctx, processID); errors.Is(err, fluig.ErrNotFound) {
		return 0, err
	}
	return 0, nil
}

func ownRequests(processID string) Filter {
	return Filter{ProcessIDs: []string{processID}, Requester: Me}
}

// StartSearch holds the numbers of the caller's requests after a mark, oldest first.
// With both lists empty, the start has not happened.
type StartSearch struct {
	// Same have the fields that were sent. Starts with equal fields cannot be told apart.
	Same []int
	// Other have different fields. One may still be the lost start, if a script rewrote a field.
	Other []int
}

// FindStart looks for a start whose answer was lost. mark is from [Service.StartMark], and fields
// are those that were sent. Child rows are compared only if the server lists them.
func (s *Service) FindStart(ctx context.Context, processID string, mark int, fields map[string]string) (found StartSearch, err error) {
	for page, err := range s.requestPages(ctx, RequestListOptions{Filter: ownRequests(processID), After: mark, OldestFirst: true, WithFields: true}) {
		if err != nil {
			return StartSearch{}, err
		}
		for _, a := range page {
			switch {
			case a.ID <= mark:
			case holdsFields(a.FormFields.values(), fields):
				found.Same = append(found.Same, a.ID)
			default:
				found.Other = append(found.Other, a.ID)
			}
		}
	}
	return found, nil
}

func holdsFields(stored, sent map[string]string) bool {
	for name, value := range sent {
		if held, listed := stored[name]; held != value && (listed || !isChildCell(name)) {
			return false
		}
	}
	return true
}

func isChildCell(name string) bool { return strings.Contains(name, "___") }

// droppedFields warns of the main fields that did not arrive as they were sent.
func droppedFields(sent, stored map[string]string) []string {
	edit := cardEdit{map[string]string{}, map[string]string{}}
	for name, value := range sent {
		if !isChildCell(name) {
			edit.changes[name] = value
		}
	}
	return edit.differences(stored)
}
