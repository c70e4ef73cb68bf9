package bpm

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// Export downloads a version's definition, with its scripts and diagram.
// Version 0 is the latest, which may be somebody's draft.
//
// Fluig API: GET /process-management/api/v2/processes/{processId}[/process-versions/{version}]/export/xml
func (s *Service) Export(ctx context.Context, processID string, version int) (*processxml.Definition, error) {
	if err := checkProcessID(processID); err != nil {
		return nil, err
	}
	path := processPath(processID)
	if version != 0 {
		path = versionPath(processID, version)
	}
	req := fluig.Request{Effect: fluig.Read, Path: path + "/export/xml", Accept: "application/xml"}
	body, err := s.client.Bytes(ctx, req)
	if err != nil {
		return nil, err
	}
	def, err := processxml.Parse(body)
	if err != nil {
		return nil, s.client.BadAnswer(req, err)
	}
	return def, nil
}

// Diagram downloads a version's picture, an SVG in which each state is a <g sequence="N">.
// Version 0 is the latest. A version without a picture is [fluig.ErrNotFound].
//
// Fluig API: GET /process-management/api/v2/processes/{processId}/process-versions/{version}/diagram
func (s *Service) Diagram(ctx context.Context, processID string, version int) ([]byte, error) {
	version, err := s.versionNumber(ctx, processID, version)
	if err != nil {
		return nil, err
	}
	req := fluig.Request{Effect: fluig.Read, Path: versionPath(processID, version) + "/diagram", Accept: svgType}
	svg, err := s.client.Bytes(ctx, req)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(svg)) == 0 {
		return nil, fluig.Errorf(fluig.ErrNotFound, "version %d of process %s has no diagram", version, processID)
	}
	// Browsers draw pictures that are not well-formed XML, so only the two ends are checked.
	closed := bytes.Contains(svg, []byte("</svg")) || bytes.HasSuffix(bytes.TrimSpace(svg), []byte("/>"))
	if !bytes.Contains(svg, []byte("<svg")) || !closed {
		return nil, s.client.BadAnswer(req, errors.New("it is not a whole SVG"))
	}
	return svg, nil
}

// ProcessImage returns what the SOAP service calls the image of a process, as it comes: the vendor does not
// say whether it is an address, base64 or SVG. Prefer [Service.Diagram].
//
// Fluig API: ECMWorkflowEngineService getProcessImage
func (s *Service) ProcessImage(ctx context.Context, processID string) (string, error) {
	if _, err := s.Versions(ctx, processID); err != nil {
		return "", err // the SOAP answer for an unknown process could pass for an image
	}
	var answer struct {
		Image string `xml:"Image"`
	}
	err := s.engine(ctx, fluig.Read, "getProcessImage", &answer, soap.Value("userId", soap.UserCode), soap.Value("processId", processID))
	if soap.IsNullResult(err) || err == nil && answer.Image == "" {
		return "", fluig.Errorf(fluig.ErrNotFound, "process %s has no image", processID)
	}
	return answer.Image, err
}

// State is a node of a version's diagram, as the REST API gives it.
// Links and the expressions of gateways are only in [Service.Export].
type State struct {
	Sequence    int                   `json:"sequence"`
	Name        string                `json:"stateName"`
	Description string                `json:"stateDescription"`
	Type        string                `json:"stateType"` // SIMPLE, AUTOMATIC, SUBPROCESS, FORK, JOIN or END
	BPMNType    string                `json:"bpmnType"`  // such as TASK_NORMAL
	Assignment  processxml.Assignment `json:"assignment,omitzero"`
	Deadline    processxml.Deadline   `json:"deadline,omitzero"`
	Joint       bool                  `json:"joint,omitempty"`
	Targets     []int                 `json:"targets,omitempty"`    // a gateway's branches, in order of evaluation
	Attempts    int                   `json:"attempts,omitempty"`   // tries of a service task
	AttachedTo  int                   `json:"attachedTo,omitempty"` // the task whose failure an error event catches
}

// StateListOptions narrows [Service.States]. The zero value matches every state.
type StateListOptions struct {
	Sequence    int  `url:"stateSequence,omitempty"`
	Interactive bool `url:"interactives,omitempty"` // only the start and the tasks that a person does
}

// States lists a version's states by sequence. Version 0 is the latest.
//
// Fluig API: GET /process-management/api/v2/processes/{processId}/process-versions/{version}/states
func (s *Service) States(ctx context.Context, processID string, version int, opts StateListOptions) ([]State, error) {
	version, err := s.versionNumber(ctx, processID, version)
	if err != nil {
		return nil, err
	}
	query := struct {
		StateListOptions
		Expand []string `url:"expand"`
		Order  string   `url:"order"`
	}{opts, []string{"configuration", "configuration.assignmentConfiguration"}, "sequence"}
	states := []State{}
	for wire, err := range fluig.Pages[stateAnswer](ctx, s.client, versionPath(processID, version)+"/states", query) {
		if err != nil {
			return nil, err
		}
		states = append(states, wire.state())
	}
	slices.SortFunc(states, func(a, b State) int { return cmp.Compare(a.Sequence, b.Sequence) })
	return states, nil
}

type stateAnswer struct {
	Sequence                                         int
	StateName, StateDescription, StateType, BPMNType string
	Configuration                                    struct {
		JointState               bool
		ParentSequence, Deadline int
		DeadlineFieldName        string
		Conditions               []branchAnswer
		ServiceConfiguration     struct{ Attempts int }
		AssignmentConfiguration  struct {
			Assignment    struct{ ID string }
			Configuration string
		}
	}
}

type branchAnswer struct{ ExpressionOrder, TargetState int }

func (a stateAnswer) state() State {
	c := a.Configuration
	state := State{
		Sequence: a.Sequence, Name: a.StateName, Description: a.StateDescription, Type: a.StateType, BPMNType: a.BPMNType,
		Assignment: processxml.ParseAssignment(c.AssignmentConfiguration.Assignment.ID, c.AssignmentConfiguration.Configuration),
		Deadline:   processxml.Deadline{Seconds: c.Deadline, Field: c.DeadlineFieldName},
		Joint:      c.JointState, Attempts: c.ServiceConfiguration.Attempts, AttachedTo: c.ParentSequence,
	}
	slices.SortFunc(c.Conditions, func(a, b branchAnswer) int { return cmp.Compare(a.ExpressionOrder, b.ExpressionOrder) })
	for _, branch := range c.Conditions {
		state.Targets = append(state.Targets, branch.TargetState)
	}
	return state
}
