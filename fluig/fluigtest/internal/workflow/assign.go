package workflow

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

func isBuiltIn(mechanism string) bool {
	return slices.Contains([]string{"Papel", "Pool Papel", "Grupo", "Pool Grupo", "Usuário", "Campo Formulário", "Executor Atividade", "Associado", "Grupos Colaborador"}, mechanism)
}

// candidates lists the users or the pools that a mechanism allows. Without a mechanism, anyone may be chosen.
func (r *run) candidates(a procxml.Assignment) (codes []string, err error) {
	switch a.Mechanism {
	case "", "Todos os Usuários":
		return r.Host.ActiveUsers(), nil
	case "Associado":
		return r.combined(a.Parts())
	case "Pool Grupo":
		codes = []string{"Pool:Group:" + a.Setting("Group")}
	case "Pool Papel":
		codes = []string{"Pool:Role:" + a.Setting("Role")}
	case "Grupo":
		codes, _ = r.Host.Members("Group", a.Setting("Group"))
	case "Papel":
		codes, _ = r.Host.Members("Role", a.Setting("Role"))
	case "Usuário":
		codes = []string{a.Setting("User", "Colleague")}
	case "Campo Formulário":
		codes = strings.FieldsFunc(r.field(a.Setting("FormField")), func(c rune) bool { return c == ',' || c == '\x18' })
	case "Executor Atividade":
		codes = r.executors(a.Setting("BaseActivity"), a.Setting("Returns"))
	case "Grupos Colaborador":
		codes = r.colleagues(a.Setting("GroupsOf"))
	default:
		// A mechanism that fails gives no candidates and no message.
		if codes, err = r.Host.Resolve(scripted{r}, a.Mechanism, r.request.Requester); script.IsFatal(err) {
			return nil, thrown(err)
		}
	}
	var usable []string
	for _, code := range codes {
		if code = strings.TrimSpace(code); !slices.Contains(usable, code) && (strings.HasPrefix(code, "Pool:") || r.Host.IsActive(code)) {
			usable = append(usable, code)
		}
	}
	return usable, nil
}

func (r *run) combined(parts []procxml.Assignment, all bool) (codes []string, _ error) {
	for i, part := range parts {
		allowed, err := r.candidates(part)
		if err != nil {
			return nil, err
		}
		if all && i > 0 {
			codes = slices.DeleteFunc(codes, func(code string) bool { return !r.covers(allowed, code) })
		} else {
			codes = append(codes, slices.DeleteFunc(allowed, func(code string) bool { return slices.Contains(codes, code) })...)
		}
	}
	return codes, nil
}

// executors returns who held a state: the "First", "All", or else the last.
func (r *run) executors(state, which string) (codes []string) {
	for _, a := range r.request.Activities {
		if task := a.Current(); strconv.Itoa(a.State) == state && task != nil {
			codes = append(codes, task.Assignee)
		}
	}
	switch {
	case len(codes) == 0 || which == "All":
		return codes
	case which == "First":
		return codes[:1]
	}
	return codes[len(codes)-1:]
}

// colleagues returns the members of the groups of a user. Any text that is no user's code stands for the requester.
func (r *run) colleagues(of string) (codes []string) {
	if !slices.Contains(r.Host.ActiveUsers(), of) {
		of = r.request.Requester
	}
	for _, group := range r.Host.GroupsOf(of) {
		members, _ := r.Host.Members("Group", group)
		codes = append(codes, members...)
	}
	return codes
}

// assignmentAt returns the mechanism that a gateway's branch chose, or else the state's own.
func assignmentAt(state *procxml.State, at arrival) procxml.Assignment {
	if at.assignment.Mechanism != "" {
		return at.assignment
	}
	return state.Assignment
}

func (r *run) stateCandidates(state *procxml.State, at arrival) ([]string, error) {
	if state.Kind.IsStart() && at.assignment.Mechanism == "" {
		return []string{r.request.Requester}, nil
	}
	return r.candidates(assignmentAt(state, at))
}

// assignees picks who gets the task of a state: one, or several if it is joint. isGuess tells that others would do too.
func (r *run) assignees(state *procxml.State, at arrival) (codes []string, isGuess bool, _ error) {
	candidates, err := r.stateCandidates(state, at)
	if err != nil {
		return nil, false, err
	}
	isOpen := assignmentAt(state, at).Mechanism == ""
	chosen := slices.DeleteFunc(slices.Clone(r.move.Assignees), func(code string) bool {
		return !slices.Contains(candidates, code) && (!isOpen || !strings.HasPrefix(code, "Pool:") && !r.Host.IsActive(code))
	})
	switch {
	case len(chosen) > 0 && state.Agreement > 0:
		return chosen, false, nil
	case len(chosen) > 0:
		return chosen[:1], false, nil
	case len(r.move.Assignees) > 0 && !r.automatic: // after a fork, a choice counts only in the branches that allow it
		return nil, false, refuse(http.StatusBadRequest, "BPMInvalidAssigneeException", "%s não pode receber a atividade %s.", r.move.Assignees[0], state.Name)
	case len(candidates) == 0:
		return nil, false, &Refusal{Status: http.StatusBadRequest, Code: NoAssignee, State: state.Sequence, Message: "Nenhum usuário pode receber a atividade " + state.Name + "."}
	case isOpen && r.move.Guess && slices.Contains(candidates, r.move.User):
		return []string{r.move.User}, true, nil
	case state.Agreement > 0 && !isOpen:
		return candidates, false, nil
	case len(candidates) > 1 && !r.automatic && !r.move.Guess:
		return nil, false, &ChoiceNeeded{State: state.Sequence, StateName: state.Name, Candidates: candidates}
	}
	mechanism := assignmentAt(state, at).Mechanism
	return candidates[:1], r.move.Guess && (len(candidates) > 1 || mechanism == "Grupo" || mechanism == "Papel"), nil
}

// Candidates lists who may get the task after a move to a state, looking through gateways.
func (e Engine) Candidates(request *Request, sequence int, user string) ([]string, error) {
	defer e.Begin()(false)
	r, at := e.newRun(request, Move{User: user}), arrival{state: sequence}
	state, err := r.state(sequence)
	for hops := 0; err == nil && state.Kind == procxml.ExclusiveGateway && hops < maxSteps; hops++ {
		var ways []arrival
		if ways, err = r.branches(state); err == nil {
			at = ways[0]
			state, err = r.state(at.state)
		}
	}
	if err != nil || !state.Kind.IsHuman() {
		return nil, err
	}
	return r.stateCandidates(state, at)
}

// Allows tells whether an assignment covers a user, directly or through a pool.
func (e Engine) Allows(a procxml.Assignment, request *Request, user string) bool {
	candidates, _ := e.newRun(request, Move{User: user}).candidates(a) // a broken mechanism allows nobody
	return e.covers(candidates, user)
}

func (e Engine) covers(candidates []string, user string) bool {
	return slices.ContainsFunc(candidates, func(code string) bool { return code == user || e.InPool(code, user) })
}

// InPool tells whether assignee is a pool that user belongs to.
func (e Engine) InPool(assignee, user string) bool {
	kind, id, ok := SplitPool(assignee)
	if !ok {
		return false
	}
	members, _ := e.Host.Members(kind, id)
	return slices.Contains(members, user)
}

// Manages tells whether user is a manager of the request's process.
func (e Engine) Manages(request *Request, user string) bool {
	manager := e.VersionOf(request, request.Version).Model().Manager
	return manager.Mechanism != "" && e.Allows(manager, request, user)
}
