package check

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

var stateMissing = &Rule{
	Name: "state-missing", Level: Warning,
	Finds: "A script that compares the current or next state with a number which no state of its process has.",
	Why:   "The comparison never matches, so the code for that state never runs.",
	Fix:   "Use the number that ends the state's id in the diagram.",
	run: eachScript(func(s *script, found report) {
		definitions := s.unit.definitions()
		if len(definitions) == 0 {
			return
		}
		compare := func(state, number ast.Expression) {
			n, known := s.integer(number)
			// The state is 0 before the first save.
			if !known || n <= 0 || slices.ContainsFunc(definitions, func(d *processxml.Definition) bool { _, has := d.State(n); return has }) || !s.always(state, isState) {
				return
			}
			var ids []string
			for _, d := range definitions {
				ids = append(ids, d.ID)
			}
			found(s.at(number), "process %s has no state %d, so the state is never equal to this; correct the number or remove it", strings.Join(slices.Compact(ids), " or "), n)
		}
		for _, n := range s.scopes.Nodes {
			switch node := n.Node.(type) {
			case *ast.BinaryExpression:
				if isEquality(node.Operator) && s.runs(n) {
					compare(node.Left, node.Right)
					compare(node.Right, node.Left)
				}
			case *ast.CaseStatement:
				if node.Test != nil && s.runs(n) {
					compare(n.Parent.Node.(*ast.SwitchStatement).Discriminant, node.Test)
				}
			}
		}
	}),
}

// stateArguments says which argument of an event is a state.
var stateArguments = map[string]int{
	"beforeStateEntry": 0, "afterStateEntry": 0, "beforeStateLeave": 0, "afterStateLeave": 0, "validateAvailableStates": 0, "calculateAgreement": 0,
	"beforeTaskSave": 1, "afterTaskSave": 1, "beforeTaskComplete": 1, "afterTaskComplete": 1,
}

func isState(v value, inner func(ast.Expression) bool) bool {
	if function, position, ok := v.parameter(v.e); ok {
		wanted, isEvent := stateArguments[function]
		return isEvent && position == wanted && v.unit.Kind == Process
	}
	if sum, ok := v.e.(*ast.BinaryExpression); ok && sum.Operator == token.PLUS {
		isEmpty := func(e ast.Expression) bool { text, ok := literalText(e); return ok && text == "" }
		return isEmpty(sum.Left) && inner(sum.Right) || isEmpty(sum.Right) && inner(sum.Left)
	}
	if c, _ := callOf(v.e); c.object == nil && len(c.args) > 0 && (c.name == "parseInt" || c.name == "Number" || c.name == "String") {
		return inner(c.args[0])
	}
	return slices.Contains(stateKeys, v.key(v.e))
}
