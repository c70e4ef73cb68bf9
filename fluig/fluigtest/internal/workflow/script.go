package workflow

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
)

// event calls the script of that name, if the version has one.
func (r *run) event(name string, args ...any) error {
	_, err := r.ask(name, args...)
	return err
}

// ask is event with the script's result, as [script.Runtime.Call] gives it.
func (r *run) ask(name string, args ...any) (any, error) {
	if !slices.ContainsFunc(r.version.Scripts, func(s Script) bool { return s.Event == name && strings.TrimSpace(s.Code) != "" }) {
		return nil, nil
	}
	result, err := r.scripts().Call(name, args...)
	return result, thrown(err)
}

// scripts returns the one scope of the transaction.
func (r *run) scripts() Scripts {
	if r.scope == nil {
		var sources []script.Source
		for _, s := range r.version.CurrentScripts() {
			sources = append(sources, script.Source{File: r.request.ProcessID + "." + s.Event, Code: s.Code})
		}
		r.scope = r.Host.Scripts(scripted{r}, sources)
	}
	return r.scope
}

// thrown turns the error of a script into a refusal. Users see only what was thrown, unless the stand-in is the cause.
func thrown(err error) error {
	if err == nil {
		return nil
	}
	refusal := &Refusal{Status: http.StatusInternalServerError, Message: err.Error(), Cause: err}
	switch failure, ok := errors.AsType[*script.Error](err); {
	case !ok:
	case failure.IsFatal():
		refusal.Code = "StandInFailure"
	case failure.Event == "beforeTaskSave":
		refusal.Status, refusal.Code = http.StatusBadRequest, "BPMBeforeTaskSaveException"
		refusal.Message = "Erro ao executar evento do processo, java.lang.Exception: " + failure.Message
	default:
		refusal.Message = failure.Message
	}
	return refusal
}

// branches returns where a gateway leads: the first branch that holds, or all that hold for an inclusive one.
func (r *run) branches(gateway *procxml.State) ([]int, error) {
	if r.decision != 0 && slices.Contains(r.model.Next(gateway.Sequence), r.decision) {
		defer func() { r.decision = 0 }()
		return []int{r.decision}, nil
	}
	var targets []int
	for _, condition := range gateway.Conditions {
		holds, err := r.holds(gateway, condition)
		if err != nil {
			return nil, err
		}
		if holds {
			targets = append(targets, condition.Target)
			if gateway.Kind != procxml.InclusiveGateway {
				break
			}
		}
	}
	if len(targets) > 0 {
		return targets, nil
	}
	for _, link := range r.model.Links {
		if link.From == gateway.Sequence && link.IsDefault {
			return []int{link.To}, nil
		}
	}
	return nil, refuse(http.StatusBadRequest, "BPMNoConditionSatisfiedException", "Nenhuma condição de %s foi atendida.", gateway.Name)
}

func (r *run) holds(gateway *procxml.State, condition procxml.Condition) (bool, error) {
	if condition.ByRules {
		return !slices.ContainsFunc(condition.Rules, func(rule procxml.Rule) bool { return !ruleHolds(rule, r.card[rule.Field]) }), nil
	}
	file := fmt.Sprintf("%s.gateway%d.condition%d", r.request.ProcessID, gateway.Sequence, condition.Order)
	holds, err := r.scripts().Holds(script.Source{File: file, Code: condition.Expression})
	return holds, thrown(err)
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
