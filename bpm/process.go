package bpm

import (
	"context"
	"iter"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/search"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// Process is a process definition, apart from its versions.
type Process struct {
	ID          string `json:"processId" xml:"processId"`
	Description string `json:"processDescription" xml:"processDescription"`
	Category    string `json:"categoryId,omitempty" xml:"-"`
	Active      bool   `json:"active" xml:"active"`
	Public      bool   `json:"public,omitempty" xml:"-"`
}

// ProcessListOptions narrows [Service.Processes]. The zero value matches every process.
type ProcessListOptions struct {
	Description string `url:"processDescription,omitempty"` // any part of it
	Category    string `url:"categoryId,omitempty"`
	Active      *bool  `url:"active,omitempty"`
}

// Processes yields the matching processes by id.
//
// Fluig API: GET /process-management/api/v2/processes
func (s *Service) Processes(ctx context.Context, opts ProcessListOptions) iter.Seq2[Process, error] {
	query := struct {
		ProcessListOptions
		Order string `url:"order"`
	}{opts, "processId"}
	return fluig.Pages[Process](ctx, s.client, api+"/processes", query)
}

// SearchProcesses finds the processes whose id or description holds text, ignoring case and accents.
// It looks at all of them, since the server's own search sees only those that the user can start.
func (s *Service) SearchProcesses(ctx context.Context, text string) ([]Process, error) {
	all, err := fluig.Collect(s.Processes(ctx, ProcessListOptions{}))
	if err != nil || text == "" {
		return all, err
	}
	pattern := search.New(language.Und, search.Loose).CompileString(text)
	holds := func(s string) bool {
		start, _ := pattern.IndexString(s)
		return start >= 0
	}
	return slices.DeleteFunc(all, func(p Process) bool { return !holds(p.ID) && !holds(p.Description) }), nil
}

// MatchProcess returns the id that is text, or else the only one that holds it, in any letter case.
// It is for reads: a write should be given the exact id.
func (s *Service) MatchProcess(ctx context.Context, text string) (string, error) {
	if versions, err := s.versionsIfAny(ctx, text); err != nil || len(versions) > 0 {
		return text, err
	}
	var ids []string
	for p, err := range s.Processes(ctx, ProcessListOptions{}) {
		if err != nil {
			return "", err
		}
		if strings.Contains(strings.ToLower(p.ID), strings.ToLower(text)) {
			ids = append(ids, p.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", errNoProcess(text)
	case 1:
		return ids[0], nil
	}
	return "", fluig.Errorf(fluig.ErrInvalid, "%q is part of several process ids: %s", text, firstFew(ids)).WithHint("give the whole id")
}

// SearchFavorites finds the user's favourite processes by name.
//
// Fluig API: ECMWorkflowEngineService searchProcess
func (s *Service) SearchFavorites(ctx context.Context, text string) ([]Process, error) {
	var answer struct {
		Items []Process `xml:"searchResults>item"`
	}
	err := s.engine(ctx, fluig.Read, "searchProcess", &answer,
		soap.Value("colleagueId", soap.UserCode), soap.Value("content", text), soap.Value("favorite", true))
	if err != nil {
		return nil, err
	}
	found := make([]Process, len(answer.Items))
	for i, p := range answer.Items {
		p.Active = true // the search covers only what can be started
		found[i] = p
	}
	return found, nil
}

// ExportableProcesses lists the processes that the user may export, without Category and Public.
//
// Fluig API: ECMWorkflowEngineService getAllProcessAvailableToExport
func (s *Service) ExportableProcesses(ctx context.Context) ([]Process, error) {
	var answer struct {
		Items []Process `xml:"result>item"`
	}
	if err := s.engine(ctx, fluig.Read, "getAllProcessAvailableToExport", &answer); err != nil {
		return nil, err
	}
	return append([]Process{}, answer.Items...), nil
}

func processPath(id string) string { return fluig.Path(api+"/processes/%v", id) }

func versionPath(id string, version int) string {
	return fluig.Path(api+"/processes/%v/process-versions/%v", id, version)
}

func checkProcessID(id string) error {
	if strings.TrimSpace(id) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "the process id is empty")
	}
	return nil
}

// NewProcess describes a process to create. ID and Description are required.
type NewProcess struct {
	ID          string `json:"processId"`
	Description string `json:"processDescription"`
	Category    string `json:"categoryId,omitempty"`
	FormID      int    `json:"formId,omitempty"`
}

func (p NewProcess) validate() error {
	switch {
	case strings.TrimSpace(p.ID) == "" || strings.TrimSpace(p.Description) == "":
		return fluig.Errorf(fluig.ErrInvalid, "a new process needs an id and a description")
	case len([]rune(p.ID)) > 50:
		return fluig.Errorf(fluig.ErrInvalid, "the process id is longer than 50 characters")
	case len([]rune(p.Description)) > 250:
		return fluig.Errorf(fluig.ErrInvalid, "the process description is longer than 250 characters")
	case p.FormID < 0:
		return fluig.Errorf(fluig.ErrInvalid, "form id %d is negative", p.FormID)
	}
	return nil
}

// CreateProcess creates an empty process and returns its draft, which has no states to release.
// [Service.Import] creates a whole one.
//
// Fluig API: POST /process-management/api/v2/processes
func (s *Service) CreateProcess(ctx context.Context, p NewProcess) (Version, error) {
	if err := p.validate(); err != nil {
		return Version{}, err
	}
	versions, err := s.versionsIfAny(ctx, p.ID)
	if err != nil {
		return Version{}, err
	}
	if len(versions) > 0 {
		return Version{}, errProcessExists(p.ID)
	}
	details := map[string]any{"description": p.Description, "category": p.Category, "formId": p.FormID}
	if err := s.client.Propose(ctx, fluig.Change{Action: "create", Kind: fluig.KindProcess, ID: p.ID, Details: details}); err != nil {
		return Version{}, err
	}
	sent := s.send(ctx, fluig.Request{Method: http.MethodPost, Path: api + "/processes", JSON: p})
	err = fluig.Settle(ctx, "creating process "+p.ID, sent, func(ctx context.Context) (done bool, err error) {
		versions, err = s.versionsIfAny(ctx, p.ID)
		return len(versions) > 0, err
	})
	return versions.Latest(), err
}

func errProcessExists(id string) error {
	return fluig.Errorf(fluig.ErrConflict, "process %s already exists", id).WithHint("add a version to it, or choose another id")
}

// send makes a REST write. Its answer matters only if it is a refusal, and a 200 can be one.
func (s *Service) send(ctx context.Context, req fluig.Request) error {
	req.Effect = fluig.Write
	body, err := s.client.Bytes(ctx, req)
	if err != nil {
		return err
	}
	if m := javaMap(body); m.refused() {
		return fluig.Errorf(fluig.ErrRefused, "%s: %s", req, m.reasons())
	}
	return nil
}
