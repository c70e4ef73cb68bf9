package workflow

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// branches returns where a gateway leads: the first branch that holds, or all that hold for an inclusive one.
func (r *run) branches(gateway *procxml.State) (ways []arrival, _ error) {
	if r.decision != 0 && slices.Contains(r.model.Next(gateway.Sequence), r.decision) {
		defer func() { r.decision = 0 }()
		return []arrival{{state: r.decision}}, nil
	}
	defer r.hideSaveWrites()()
	for _, condition := range gateway.Conditions {
		holds, err := r.holds(gateway, condition)
		if err != nil {
			return nil, err
		}
		if holds && !slices.ContainsFunc(ways, func(at arrival) bool { return at.state == condition.Target }) {
			ways = append(ways, arrival{state: condition.Target, assignment: condition.Assignment})
			if gateway.Kind != procxml.InclusiveGateway {
				break
			}
		}
	}
	if len(ways) > 0 {
		return ways, nil
	}
	if otherwise := r.model.Exit(gateway.Sequence, func(link procxml.Link) bool { return link.IsDefault }); otherwise != 0 {
		return []arrival{{state: otherwise}}, nil
	}
	return nil, &Refusal{Status: http.StatusBadRequest, Code: NoBranch, State: gateway.Sequence,
		Message: "Não foi possível resolver as condições da atividade automática " + gateway.Name + "."}
}

// hideSaveWrites takes out of the card what beforeTaskSave wrote in this move, as a gateway does not see it.
func (r *run) hideSaveWrites() (restore func()) {
	written := map[string]string{}
	for name, value := range r.afterSave {
		if old := r.beforeSave[name]; old != value && r.card[name] == value {
			written[name], r.card[name] = value, old
		}
	}
	return func() { maps.Copy(r.card, written) }
}

func (r *run) holds(gateway *procxml.State, condition procxml.Condition) (bool, error) {
	if condition.ByRules {
		return !slices.ContainsFunc(condition.Rules, func(rule procxml.Rule) bool { return !ruleHolds(rule, r.field(rule.Field)) }), nil
	}
	file := fmt.Sprintf("%s.gateway%d.condition%d", r.request.ProcessID, gateway.Sequence, condition.Order)
	holds, err := r.scripts().Holds(script.Source{File: file, Code: condition.Expression})
	return holds, thrown(err)
}

// field reads the card as the diagram does, in any letter case.
func (r *run) field(name string) string {
	value, _ := r.cardOf(r.request, r.card).Get(name).(string)
	return value
}

func ruleHolds(rule procxml.Rule, value string) bool {
	left, leftErr := strconv.ParseFloat(value, 64)
	right, rightErr := strconv.ParseFloat(rule.Value, 64)
	numbers := leftErr == nil && rightErr == nil
	byOperator := [...]bool{
		value == "", value == rule.Value, value != rule.Value,
		numbers && left > right, numbers && left < right, numbers && left >= right, numbers && left <= right,
		strings.Contains(value, rule.Value), !strings.Contains(value, rule.Value), value != "",
	}
	return rule.Operator >= 0 && rule.Operator < len(byOperator) && byOperator[rule.Operator]
}

// Decider returns a function that tells where a gateway would send the request if it had a card. Nothing is stored.
func (e Engine) Decider(request *Request, gateway *procxml.State) func(card map[string]string) (targets []int, _ error) {
	r := e.newRun(request, Move{User: request.Requester})
	return func(card map[string]string) (targets []int, _ error) {
		defer e.Begin()(false)
		r.card = card
		ways, err := r.branches(gateway)
		for _, at := range ways {
			targets = append(targets, at.state)
		}
		return targets, err
	}
}
