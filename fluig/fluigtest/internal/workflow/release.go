package workflow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
)

// Invalid is the error for a model that cannot be released.
type Invalid struct{ Activities, Flows []string }

func (i *Invalid) Error() string { return strings.Join(slices.Concat(i.Activities, i.Flows), " ") }

// Release validates a draft and makes it the version in use. A refusal leaves the draft.
func (e Engine) Release(p *Process, v *Version) error {
	if !v.Editing {
		return released(p, v)
	}
	invalid := &Invalid{Flows: flowProblems(v.Model())}
	for _, state := range v.Model().States {
		if problem := e.stateProblem(v.Model(), state); problem != "" {
			invalid.Activities = append(invalid.Activities, fmt.Sprintf("Atividade %d, %s: %s.", state.Sequence, state.Name, problem))
		}
	}
	if len(invalid.Activities)+len(invalid.Flows) > 0 {
		return invalid
	}
	for _, other := range p.Versions {
		other.Active = other.Active && other.Editing
	}
	v.Editing, v.Active = false, true
	return nil
}

func flowProblems(model *procxml.Model) []string {
	var problems []string
	if model.Start() == nil {
		problems = append(problems, "O processo não possui atividade inicial.")
	}
	if model.Find(func(s *procxml.State) bool { return s.Kind.IsEnd() }) == nil {
		problems = append(problems, "O processo não possui atividade final.")
	}
	for _, link := range model.Links {
		if model.State(link.To) == nil {
			problems = append(problems, fmt.Sprintf("Um fluxo leva à atividade %d, que não existe.", link.To))
		}
	}
	return problems
}

func (e Engine) stateProblem(model *procxml.Model, state *procxml.State) string {
	if state.Kind == procxml.ServiceTask && state.Deferred && model.ErrorEvent(state.Sequence) == nil {
		return "atividade de serviço automatizada sem evento de captura de erro"
	}
	assignment := state.Assignment
	if isBuiltIn(assignment.Mechanism) && strings.TrimSpace(assignment.Configuration) == "" {
		return "o mecanismo de atribuição não foi configurado"
	}
	if group := assignment.Setting("Group"); group != "" {
		if _, ok := e.Host.Members("Group", group); !ok {
			return "o grupo " + group + " não existe"
		}
	}
	return ""
}
