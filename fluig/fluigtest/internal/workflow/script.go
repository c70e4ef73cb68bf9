package workflow

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
)

// event calls the script of that name, if the version has one. All its scripts share one scope.
func (r *run) event(name string, args ...any) error {
	scripts := r.version.CurrentScripts()
	if !slices.ContainsFunc(scripts, func(s procxml.Script) bool { return s.Event == name && strings.TrimSpace(s.Code) != "" }) {
		return nil
	}
	return thrown(r.Host.Event(r.scope(), scripts, name, args))
}

// thrown turns the error of a script into a refusal.
func thrown(err error) error {
	if err == nil {
		return nil
	}
	return &Refusal{Status: http.StatusInternalServerError, Message: err.Error()}
}

func (r *run) scope() Scope {
	return Scope{HAPI: r.hAPI(), Values: map[string]any{
		"WKDef": r.request.ProcessID, "WKVersDef": r.request.Version, "WKNumProces": r.request.Number,
		"WKNumState": r.from, "WKCurrentState": r.from, "WKNextState": r.to, "WKActualThread": r.thread,
		"WKUser": r.move.User, "WKUserComment": r.move.Comment, "WKCompany": r.Company,
		"WKCompletTask": strconv.FormatBool(!r.move.SaveOnly), "WKManagerMode": strconv.FormatBool(r.move.AsManager),
		"WKCardId": r.request.CardID, "WKFormId": r.request.FormID,
	}}
}

func (r *run) hAPI() map[string]any {
	cell := func(name string) any {
		if value, ok := r.card[name]; ok {
			return value
		}
		return ""
	}
	return map[string]any{
		"getCardValue": cell,
		"setCardValue": func(name, value string) { r.card[name], r.cardChanged = value, true },
		"getCardData": func() map[string]any {
			return map[string]any{"get": cell, "keySet": func() map[string]any { return javaList(slices.Sorted(maps.Keys(r.card))) }}
		},
		"getActualThread": func() int { return r.thread },
		"getActiveStates": func() map[string]any {
			var states []int
			for _, a := range r.request.Current() {
				states = append(states, a.State)
			}
			return javaList(states)
		},
		"setTaskComments": func(_ string, _, thread int, text string) {
			if a := r.request.InThread(thread); a != nil {
				a.Current().Observation = text
			}
		},
	}
}

func javaList[T any](items []T) map[string]any {
	return map[string]any{
		"size":    func() int { return len(items) },
		"isEmpty": func() bool { return len(items) == 0 },
		"toArray": func() []T { return items },
		"get": func(i int) (item T, err error) {
			if i < 0 || i >= len(items) {
				return item, fmt.Errorf("java.lang.IndexOutOfBoundsException: Index: %d, Size: %d", i, len(items))
			}
			return items[i], nil
		},
	}
}

// branches returns where a gateway leads: the first branch that holds, or all that hold for an inclusive one.
func (r *run) branches(gateway *procxml.State) ([]int, error) {
	var targets []int
	for _, condition := range gateway.Conditions {
		holds, err := r.holds(condition)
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

func (r *run) holds(condition procxml.Condition) (bool, error) {
	if condition.ByRules {
		return !slices.ContainsFunc(condition.Rules, func(rule procxml.Rule) bool { return !ruleHolds(rule, r.card[rule.Field]) }), nil
	}
	holds, err := r.Host.Holds(r.scope(), condition.Expression)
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
