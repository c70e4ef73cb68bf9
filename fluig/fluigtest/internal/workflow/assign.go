package workflow

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
)

func isBuiltIn(mechanism string) bool {
	return slices.Contains([]string{"Papel", "Pool Papel", "Grupo", "Pool Grupo", "Usuário", "Campo Formulário", "Executor Atividade", "Associado"}, mechanism)
}

// candidates lists the users or the pool that a mechanism allows. Without a mechanism, anyone may be chosen.
func (r *run) candidates(a procxml.Assignment) ([]string, error) {
	var codes []string
	switch a.Mechanism {
	case "", "Associado":
		return r.Host.ActiveUsers(), nil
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
		codes = []string{r.card[a.Setting("FormField")]}
	case "Executor Atividade":
		codes = []string{r.executor(a.Setting("BaseActivity"))}
	default:
		users, err := r.Host.Resolve(scripted{r}, a.Mechanism, r.request.Requester)
		return users, thrown(err)
	}
	active := r.Host.ActiveUsers()
	return slices.DeleteFunc(codes, func(code string) bool {
		return !strings.HasPrefix(code, "Pool:") && !slices.Contains(active, code)
	}), nil
}

func (r *run) executor(state string) string {
	for _, a := range slices.Backward(r.request.Activities) {
		if task := a.Current(); strconv.Itoa(a.State) == state && task != nil {
			return task.Assignee
		}
	}
	return ""
}

func (r *run) stateCandidates(state *procxml.State) ([]string, error) {
	if state.Kind.IsStart() {
		return []string{r.request.Requester}, nil
	}
	return r.candidates(state.Assignment)
}

// assignee picks who gets the task of a state. After a fork, a choice counts only in the branches that allow it.
func (r *run) assignee(state *procxml.State) (string, error) {
	candidates, err := r.stateCandidates(state)
	if err != nil {
		return "", err
	}
	for _, chosen := range r.move.Assignees {
		if slices.Contains(candidates, chosen) {
			return chosen, nil
		}
	}
	switch {
	case len(r.move.Assignees) > 0 && !r.forked:
		return "", refuse(http.StatusBadRequest, "BPMInvalidAssigneeException", "%s não pode receber a atividade %s.", r.move.Assignees[0], state.Name)
	case len(candidates) == 0:
		return "", refuse(http.StatusBadRequest, "BPMNoAssigneeException", "Nenhum usuário pode receber a atividade %s.", state.Name)
	case len(candidates) > 1:
		return "", &ChoiceNeeded{State: state.Sequence, StateName: state.Name, Candidates: candidates}
	}
	return candidates[0], nil
}

// Candidates lists who may get the task after a move to a state, looking through gateways.
func (e Engine) Candidates(request *Request, sequence int, user string) ([]string, error) {
	r := e.newRun(request, Move{User: user})
	state, err := r.state(sequence)
	for hops := 0; err == nil && state.Kind == procxml.ExclusiveGateway && hops < maxSteps; hops++ {
		var targets []int
		if targets, err = r.branches(state); err == nil {
			state, err = r.state(targets[0])
		}
	}
	if err != nil || !isHuman(state.Kind) {
		return nil, err
	}
	return r.stateCandidates(state)
}

// Allows tells whether an assignment covers a user, directly or through a pool.
func (e Engine) Allows(a procxml.Assignment, request *Request, user string) bool {
	candidates, _ := e.newRun(request, Move{User: user}).candidates(a) // a broken mechanism allows nobody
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
