package bpm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// maxConversions keeps the URL that lists the requests within what proxies allow.
const maxConversions = 200

// Conversion is the result of [Service.Convert].
type Conversion struct {
	Version      int    `json:"newVersion"`
	Converted    []int  `json:"converted"`
	NotConverted []int  `json:"notConverted"`
	Answer       string `json:"answer"` // the server's, as it came
}

// Convert puts open requests of one version on another, released one. states maps each state that
// they are in to a state of that version; all of it is checked first. Their tasks are closed and
// opened anew, for good. If only some are converted, the result comes with [fluig.ErrPartial].
//
// Fluig API: POST /process-management/api/v2/processes/convertProcess (undocumented)
func (s *Service) Convert(ctx context.Context, ids []int, version int, states map[int]int) (Conversion, error) {
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	if len(ids) == 0 || len(ids) > maxConversions || version < 1 {
		return Conversion{}, fluig.Errorf(fluig.ErrInvalid, "a conversion takes from 1 to %d requests, and the number of a version", maxConversions)
	}
	requests, err := s.requestsByID(ctx, ids)
	if err != nil {
		return Conversion{}, err
	}
	mapping, err := s.checkConversion(ctx, requests, version, states)
	if err != nil {
		return Conversion{}, err
	}
	change := fluig.Change{Action: "convert", Kind: fluig.KindRequests, ID: joinText(ids, ", "),
		Details:  map[string]any{"process": requests[0].ProcessID, "version": requests[0].Version, "newVersion": version, "mapping": mapping},
		Warnings: []string{"their open tasks are closed and opened anew; this cannot be undone"}}
	if err := s.client.Propose(ctx, change); err != nil {
		return Conversion{}, err
	}
	query := url.Values{}
	addNumbers(query, "processInstanceId", ids...)
	addNumbers(query, "newVersion", version)
	for _, from := range slices.Sorted(maps.Keys(states)) {
		addNumbers(query, "actualStates", from)
		addNumbers(query, "newStates", states[from])
	}
	answer, sendErr := s.client.Bytes(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: api + "/processes/convertProcess", Query: query})
	return s.settleConversion(ctx, ids, Conversion{Version: version, Converted: []int{}, NotConverted: []int{}, Answer: string(answer)}, sendErr)
}

func (s *Service) settleConversion(ctx context.Context, ids []int, result Conversion, sendErr error) (Conversion, error) {
	err := fluig.Settle(ctx, "converting requests", sendErr, func(ctx context.Context) (bool, error) {
		after, err := s.requestsByID(ctx, ids)
		result.Converted, result.NotConverted = []int{}, []int{}
		for _, r := range after {
			if r.Version == result.Version {
				result.Converted = append(result.Converted, r.ID)
			} else {
				result.NotConverted = append(result.NotConverted, r.ID)
			}
		}
		return len(result.Converted) == len(ids), err
	})
	switch {
	case errors.Is(err, fluig.ErrUnknownOutcome) && len(result.Converted) > 0:
		return Conversion{}, fluig.Errorf(fluig.ErrUnknownOutcome, "%w; so far these were converted: %s", err, joinText(result.Converted, ", ")).WithHint("%s", hint.Of(err))
	case err != nil && len(result.Converted) > 0: // it may have crashed halfway through the list
		return result, fluig.Errorf(fluig.ErrPartial, "converted %s, but not %s: %s",
			joinText(result.Converted, ", "), joinText(result.NotConverted, ", "), cmp.Or(servertext.Clean(result.Answer), err.Error()))
	case errors.Is(err, fluig.ErrNotDone) && sendErr == nil:
		return Conversion{}, fluig.Errorf(fluig.ErrRefused, "no request was converted: %s", servertext.Clean(result.Answer))
	case err != nil:
		return Conversion{}, err
	}
	return result, nil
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

// checkConversion reports every fault at once, and otherwise words the mapping with the states' names.
func (s *Service) checkConversion(ctx context.Context, requests []Request, version int, states map[int]int) (mapping []string, err error) {
	first, faults := requests[0], conversionFaults(requests, states)
	target, err := s.Version(ctx, first.ProcessID, version)
	if err != nil {
		return nil, err
	}
	if target.Draft {
		faults = append(faults, fmt.Sprintf("version %d is not released", version))
	}
	if version == first.Version {
		faults = append(faults, fmt.Sprintf("request %d is already on version %d", first.ID, version))
	}
	var ends [2][]StateRef
	for i, number := range []int{first.Version, version} {
		known, err := s.States(ctx, first.ProcessID, number, StateListOptions{})
		if err != nil {
			return nil, err
		}
		for _, from := range slices.Sorted(maps.Keys(states)) {
			state := StateRef{Sequence: []int{from, states[from]}[i]}
			if at := slices.IndexFunc(known, func(s State) bool { return s.Sequence == state.Sequence }); at >= 0 {
				state.Name = known[at].Name
			} else {
				faults = append(faults, fmt.Sprintf("version %d has no state %d", number, state.Sequence))
			}
			ends[i] = append(ends[i], state)
		}
	}
	if len(faults) > 0 {
		return nil, fluig.Errorf(fluig.ErrInvalid, "cannot convert: %s", joinText(faults, "; "))
	}
	for i, from := range ends[0] {
		mapping = append(mapping, from.String()+" -> "+ends[1][i].String())
	}
	return mapping, nil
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
