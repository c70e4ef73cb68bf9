package bpm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// maxConversions bounds one call, because a conversion cannot be undone.
const maxConversions = 200

// Conversion is the result of [Service.Convert].
type Conversion struct {
	Version      int    `json:"newVersion"`
	Converted    []int  `json:"converted"`
	NotConverted []int  `json:"notConverted"`
	Answer       string `json:"answer"` // what the server logged, a line for each request
}

// Convert puts open requests of one version on another, released one. states maps each state that
// they are in to a state of that version. A state left out keeps its number, if both
// versions give that number the same name. Everything is checked first. Their tasks are closed and
// opened again, which cannot be undone. If only some are converted, the result comes with [fluig.ErrPartial].
//
// Fluig API: POST /ecm/api/rest/ecm/processconvert/convertProcess (the portal's own route)
func (s *Service) Convert(ctx context.Context, ids []int, version int, states map[int]int) (Conversion, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	if len(ids) == 0 || len(ids) > maxConversions || version < 1 {
		return Conversion{}, fluig.Errorf(fluig.ErrInvalid, "a conversion takes from 1 to %d requests, and the number of a version", maxConversions)
	}
	requests, err := s.requestsByID(ctx, ids)
	if err != nil {
		return Conversion{}, err
	}
	states = maps.Collect(maps.All(states))
	mapping, err := s.checkConversion(ctx, requests, version, states)
	if err != nil {
		return Conversion{}, err
	}
	change := fluig.Change{Action: "convert", Kind: fluig.KindRequests, ID: joinText(ids, ", "),
		Details:  map[string]any{"process": requests[0].ProcessID, "version": requests[0].Version, "newVersion": version, "mapping": mapping},
		Warnings: []string{"their open tasks are closed and opened again; this cannot be undone"}}
	if err := s.client.Propose(ctx, change); err != nil {
		return Conversion{}, err
	}
	return s.convertEach(ctx, ids, version, states)
}

// convertEach goes on after a refusal of one request, and stops at any other failure.
func (s *Service) convertEach(ctx context.Context, ids []int, version int, states map[int]int) (Conversion, error) {
	result := Conversion{Version: version, Converted: []int{}, NotConverted: []int{}}
	var logs, reasons []string
	for i, id := range ids {
		log, err := s.convertOne(ctx, id, version, states)
		if logs = append(logs, fmt.Sprintf("%d: %s", id, log)); err == nil {
			result.Converted = append(result.Converted, id)
			continue
		}
		reasons = append(reasons, fmt.Sprintf("request %d: %v", id, err))
		code := fluig.CodeOf(err)
		if code == fluig.ErrRefused {
			result.NotConverted = append(result.NotConverted, id)
			continue
		}
		if len(result.Converted) == 0 {
			return Conversion{}, err
		}
		if code == fluig.ErrUnknownOutcome {
			return Conversion{}, fluig.Errorf(code, "%w; before it, these were converted: %s", err, joinText(result.Converted, ", ")).WithHint("%s", hint.Of(err))
		}
		result.NotConverted = append(result.NotConverted, ids[i:]...)
		break
	}
	switch result.Answer = strings.Join(logs, "\n"); {
	case len(result.Converted) == 0:
		return Conversion{}, fluig.Errorf(fluig.ErrRefused, "no request was converted: %s", firstFew(reasons))
	case len(result.NotConverted) > 0:
		return result, fluig.Errorf(fluig.ErrPartial, "converted %s, but not %s: %s", joinText(result.Converted, ", "), joinText(result.NotConverted, ", "), firstFew(reasons))
	}
	return result, nil
}

// convertOne trusts only the request's version: the server answers 200 whether it worked or not.
func (s *Service) convertOne(ctx context.Context, id, version int, states map[int]int) (log string, err error) {
	body := struct {
		ID       int   `json:"processInstanceId"`
		Version  int   `json:"newVersion"`
		From     []int `json:"actualStates"`
		To       []int `json:"newStates"`
		Sequence int   `json:"conversionSequence"`
	}{ID: id, Version: version, From: slices.Sorted(maps.Keys(states))}
	for _, from := range body.From {
		body.To = append(body.To, states[from])
	}
	var answer struct{ ConversionLog string }
	sendErr := s.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: "/ecm/api/rest/ecm/processconvert/convertProcess", JSON: body}, &answer)
	log = servertext.Clean(strings.ReplaceAll(answer.ConversionLog, `\n`, " "))
	isConverted := func(ctx context.Context) (bool, error) {
		after, err := s.readRequest(ctx, id)
		return after.Version == version, err
	}
	// An answer from the route itself is final, so one read settles it.
	failed, _ := errors.AsType[*fluig.Error](sendErr)
	denied := failed != nil && failed.Status == http.StatusOK && errors.Is(failed.Err, fluig.ErrWebPage) && !s.callerIsAdmin(ctx)
	if sendErr == nil || denied {
		switch done, err := isConverted(ctx); {
		case err != nil:
		case done:
			return log, nil
		case denied:
			return log, fluig.Errorf(fluig.ErrForbidden, "the server did not let %s convert requests", s.caller(ctx)).WithHint("a conversion needs an administrator")
		default:
			return log, fluig.Errorf(fluig.ErrRefused, "%s", cmp.Or(log, "the server gave no reason"))
		}
	}
	return log, fluig.Settle(ctx, fmt.Sprintf("converting request %d", id), sendErr, isConverted)
}

func (s *Service) callerIsAdmin(ctx context.Context) bool {
	me, _ := s.client.Identity(ctx)
	return me.Admin
}

func (s *Service) requestsByID(ctx context.Context, ids []int) ([]Request, error) {
	requests := make([]Request, len(ids))
	group, ctx := parallel.WithContext(ctx)
	group.SetLimit(parallelQueries)
	for i, id := range ids {
		group.Go(func() error {
			answer, err := s.readRequest(ctx, id, "activities")
			requests[i] = answer.request(nil)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return requests, nil
}

// checkConversion completes states and reports every fault at once. It returns the mapping with the states' names.
func (s *Service) checkConversion(ctx context.Context, requests []Request, version int, states map[int]int) (mapping []string, err error) {
	first := requests[0]
	target, err := s.Version(ctx, first.ProcessID, version)
	if err != nil {
		return nil, err
	}
	oldNames, err := s.stateNames(ctx, first.ProcessID, first.Version)
	if err != nil {
		return nil, err
	}
	newNames, err := s.stateNames(ctx, first.ProcessID, version)
	if err != nil {
		return nil, err
	}
	for _, r := range requests {
		for _, step := range r.Steps {
			number := step.State.Sequence
			if name, kept := newNames[number]; kept && name == oldNames[number] && states[number] == 0 {
				states[number] = number
			}
		}
	}
	faults := conversionFaults(requests, states)
	if target.Draft {
		faults = append(faults, fmt.Sprintf("version %d is not released", version))
	}
	if version == first.Version {
		faults = append(faults, fmt.Sprintf("request %d is already on version %d", first.ID, version))
	}
	describe := func(names map[int]string, version, number int) string {
		if _, exists := names[number]; !exists {
			faults = append(faults, fmt.Sprintf("version %d has no state %d", version, number))
		}
		return StateRef{Sequence: number, Name: names[number]}.String()
	}
	for _, from := range slices.Sorted(maps.Keys(states)) {
		mapping = append(mapping, describe(oldNames, first.Version, from)+" -> "+describe(newNames, version, states[from]))
	}
	if len(faults) > 0 {
		return nil, fluig.Errorf(fluig.ErrInvalid, "cannot convert: %s", joinText(faults, "; "))
	}
	return mapping, nil
}

func (s *Service) stateNames(ctx context.Context, processID string, version int) (map[int]string, error) {
	states, err := s.States(ctx, processID, version, StateListOptions{})
	names := map[int]string{}
	for _, state := range states {
		names[state.Sequence] = state.Name
	}
	return names, err
}

func conversionFaults(requests []Request, states map[int]int) (faults []string) {
	first := requests[0]
	for _, r := range requests {
		if r.Status != RequestOpen {
			faults = append(faults, fmt.Sprintf("request %d is not open", r.ID))
		}
		if r.ProcessID != first.ProcessID || r.Version != first.Version {
			faults = append(faults, fmt.Sprintf("request %d is on %s, unlike request %d", r.ID, versionName(r.ProcessID, r.Version), first.ID))
		}
		for _, step := range r.Steps {
			if _, mapped := states[step.State.Sequence]; !mapped {
				faults = append(faults, fmt.Sprintf("request %d is in state %s, which is not mapped", r.ID, step.State))
			}
		}
	}
	return faults
}
