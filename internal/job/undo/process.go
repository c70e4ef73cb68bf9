package undo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
)

// versionState is one version of a process. Every write to a process changes one version.
type versionState struct {
	Draft  bool   `json:"draft"`
	Latest int    `json:"latestVersion"` // so that a later version counts as a change
	XML    string `json:"xml,omitempty"`
}

func versions() handler {
	return kind[versionState]{
		get: getVersion, put: putVersion, find: findVersion, explains: explainsVersion,
		equal: func(want, now versionState) bool {
			_, diff, err := compareVersions(&want, &now)
			return err == nil && want.Draft == now.Draft && diff.Empty()
		},
		// An export counts the open requests, which says nothing of the definition.
		essential: func(v versionState) versionState {
			v.XML = withoutElements(v.XML, "openInstances", "favorito", "rowId")
			return v
		},
		split: func(v *versionState) []File {
			return []File{{"process.ecm30.xml", []byte(v.XML)}, properties(map[string]bool{"draft": v.Draft})}
		},
	}
}

func getVersion(ctx context.Context, s *server, it *item) (*versionState, error) {
	processID, version := it.pair()
	all, err := s.processes.Versions(ctx, processID)
	v := all.Get(number(version))
	if v.Number == 0 {
		return nil, err
	}
	def, err := s.processes.Export(ctx, processID, v.Number)
	if err != nil { // never "not found", as it is listed
		return nil, fluig.Errorf(fluig.ErrServer, "exporting version %d of process %s: %w", v.Number, processID, err)
	}
	return &versionState{v.Draft, all.Latest().Number, string(def.Bytes())}, nil
}

// compareVersions returns the wanted definition, and what publishing it would change.
func compareVersions(want, now *versionState) (*processxml.Definition, processxml.Difference, error) {
	def, err := processxml.Parse([]byte(want.XML))
	if err != nil {
		return nil, processxml.Difference{}, err
	}
	present, err := processxml.Parse([]byte(now.XML))
	if err != nil {
		return nil, processxml.Difference{}, err
	}
	return def, processxml.Diff(present, def), nil
}

func putVersion(ctx context.Context, s *server, it *item, want, now *versionState) (shortfall, error) {
	processID, key := it.pair()
	version := number(key)
	if now == nil {
		return reimport(ctx, s, it, want)
	}
	if !now.Draft && (want == nil || want.Draft) {
		if _, err := s.processes.Withdraw(ctx, processID, version); err != nil {
			if errors.Is(err, fluig.ErrUnknownOutcome) {
				return shortfall{}, fmt.Errorf("it may still be released: %w", err)
			}
			return shortfall{}, fmt.Errorf("it stays released: %w", err)
		}
	}
	if want == nil {
		return deleteUnused(ctx, s, processID, version)
	}
	if err := putDefinition(ctx, s, version, want, now); err != nil || want.Draft || !now.Draft {
		return shortfall{}, err
	}
	return exactly(s.processes.Release(ctx, processID, version))
}

// deleteUnused keeps a version that has requests, since what deleting it does to them is unknown.
func deleteUnused(ctx context.Context, s *server, processID string, version int) (shortfall, error) {
	const stays = "it stays as a draft, which new requests do not use"
	filter := bpm.Filter{ProcessIDs: []string{processID}, Versions: []int{version}}
	requests, err := fluig.Collect(s.processes.Requests(ctx, bpm.RequestListOptions{Filter: filter, Limit: 1}))
	if len(requests) > 0 {
		return shortfall{Deactivated, fmt.Sprintf("%s, because request %d was started on it", stays, requests[0].ID)}, nil
	}
	if err == nil {
		_, err = s.processes.DeleteVersion(ctx, processID, version, bpm.DeleteVersionOptions{WholeProcess: true})
	}
	if err != nil {
		return shortfall{}, fmt.Errorf("deleting the draft: %w", err)
	}
	return shortfall{}, nil
}

func reimport(ctx context.Context, s *server, it *item, want *versionState) (shortfall, error) {
	processID, version := it.pair()
	def, err := processxml.Parse([]byte(want.XML))
	if err != nil {
		return shortfall{}, err
	}
	all, err := s.processes.Versions(ctx, processID)
	gone := fluig.CodeOf(err) == fluig.ErrNotFound
	if err != nil && !gone {
		return shortfall{}, err
	}
	made, err := s.undoing.createOnce(it, creation{
		ids: func(onlyAlike bool) ([]int, error) {
			if !onlyAlike {
				return []int{all.Latest().Number}, nil
			}
			return versionsLike(ctx, s, def, it.replica.After)
		},
		create: func() (int, error) {
			made, err := s.processes.Import(ctx, def, bpm.PublishOptions{ProcessID: processID, Create: gone, FormID: def.FormID})
			return made.Version, err
		},
	})
	if err == nil && !want.Draft {
		_, err = s.processes.Release(ctx, processID, made)
	}
	if made == number(version) {
		return shortfall{}, err
	}
	return shortfall{Recreated, fmt.Sprintf("it is now version %d", made)}, err
}

// versionsLike returns the versions above the number after that have the same logic as def.
func versionsLike(ctx context.Context, s *server, def *processxml.Definition, after int) (numbers []int, _ error) {
	all, err := s.processes.Versions(ctx, def.ID)
	if err != nil && fluig.CodeOf(err) != fluig.ErrNotFound {
		return nil, err
	}
	for _, v := range all {
		if v.Number <= after {
			continue
		}
		stored, err := s.processes.Export(ctx, def.ID, v.Number)
		if err != nil {
			return nil, err
		}
		if len(processxml.Diff(stored, def).Logic) == 0 {
			numbers = append(numbers, v.Number)
		}
	}
	return numbers, nil
}

// putDefinition restores a version in place.
func putDefinition(ctx context.Context, s *server, version int, want, now *versionState) error {
	def, diff, err := compareVersions(want, now)
	if err != nil || diff.Empty() {
		return err
	}
	if (want.Draft || now.Draft) && now.Latest == version && (len(diff.Logic) > 0 || diff.Form != nil) {
		_, err = s.processes.Deploy(ctx, def, bpm.DeployOptions{PublishOptions: bpm.PublishOptions{FormID: def.FormID}, ReplaceDraft: true})
		return err
	}
	var scripts []processxml.Event
	for _, change := range diff.Logic {
		if change.Area != processxml.AreaScript {
			return fmt.Errorf("only the latest draft can be rewritten, and this one differs in: %s", change)
		}
		event, existed := def.Event(change.Item)
		if !existed || event.Code == "" {
			event = processxml.Event{ID: change.Item, Code: emptiedScript}
			err = errors.Join(err, fmt.Errorf("script %s cannot be removed from this version, so it now holds only a comment", change.Item))
		}
		scripts = append(scripts, event)
	}
	if len(scripts) > 0 {
		if err := patchScripts(ctx, s, def.ID, version, scripts); err != nil {
			return err
		}
	}
	if len(diff.Layout) == 0 {
		return err
	}
	if def.Diagram == "" {
		return errors.New("it had no diagram, and Fluig cannot remove one")
	}
	_, failed := s.processes.SetDiagram(ctx, def.ID, version, []byte(def.Diagram))
	return errors.Join(err, failed)
}

const emptiedScript = "// removed\n"

// patchScripts uses SQL if the server has no widget. The write that it undoes must have done the same.
func patchScripts(ctx context.Context, s *server, processID string, version int, scripts []processxml.Event) error {
	_, err := s.processes.PatchEvents(ctx, processID, version, scripts)
	if code := fluig.CodeOf(err); code != fluig.ErrUnsupported && code != fluig.ErrForbidden {
		return err
	}
	for _, script := range scripts {
		if _, err := s.processes.OverwriteEvent(ctx, processID, version, script); err != nil {
			return err
		}
	}
	return nil
}

func withoutElements(xml string, names ...string) string {
	var kept strings.Builder
	for part := range strings.SplitSeq(xml, "<") {
		if name, _, _ := strings.Cut(part, ">"); !slices.Contains(names, name) {
			kept.WriteString("<" + part)
		}
	}
	return kept.String()
}
