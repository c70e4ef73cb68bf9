package check

import (
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/go-fluig/go-fluig/internal/js"
)

// maxSteps bounds how many assignments are followed from one expression.
const maxSteps = 200

// value is an expression, and the script that it is in. A nil expression cannot be known.
type value struct {
	*script
	e ast.Expression
}

func (s *script) valuesOf(v *js.Variable) []value {
	values := make([]value, len(v.Values))
	for i, e := range v.Values {
		values[i] = value{s, e}
	}
	return values
}

// assigned returns all that is assigned to a variable. Any script of the artifact may assign a global.
func (s *script) assigned(v *js.Variable) []value {
	if v.Global {
		return s.unit.globals[v.Name]
	}
	return s.valuesOf(v)
}

// test is a question about a value. It asks inner about the values that this one is made from.
type test func(v value, inner func(ast.Expression) bool) bool

// always reports whether e passes the test on every path. It follows a variable to all that is
// assigned to it, apart from null. A parameter is given to the test as its identifier.
func (s *script) always(e ast.Expression, passes test) bool {
	steps := 0
	var visit func(v value) bool
	visit = func(v value) bool {
		if steps++; v.e == nil || steps > maxSteps {
			return false
		}
		variable := v.scopes.Variable(v.e)
		if variable == nil || variable.Kind == "parameter" && len(variable.Values) == 1 {
			return passes(v, func(e ast.Expression) bool { return visit(value{v.script, e}) })
		}
		values := slices.DeleteFunc(slices.Clone(v.assigned(variable)), func(v value) bool { return is[*ast.NullLiteral](v.e) })
		return len(values) > 0 && !slices.ContainsFunc(values, func(v value) bool { return !visit(v) })
	}
	return visit(value{s, e})
}

// ever reports whether e passes the test on some path.
func (s *script) ever(e ast.Expression, passes test) bool {
	seen := map[ast.Expression]bool{}
	var visit func(v value) bool
	visit = func(v value) bool {
		if v.e == nil || seen[v.e] || len(seen) > 20*maxSteps {
			return false
		}
		seen[v.e] = true
		if passes(v, func(e ast.Expression) bool { return visit(value{v.script, e}) }) {
			return true
		}
		variable := v.scopes.Variable(v.e)
		return variable != nil && slices.ContainsFunc(v.assigned(variable), visit)
	}
	return visit(value{s, e})
}

func is[T ast.Node](node ast.Node) bool {
	_, ok := node.(T)
	return ok
}

// constant follows variables that are assigned once, and the properties of such objects, to the expression behind e.
func (s *script) constant(e ast.Expression) value {
	v := value{s, e}
	for range 8 {
		if dot, ok := v.e.(*ast.DotExpression); ok && is[*ast.Identifier](dot.Left) {
			v = v.property(dot)
		} else if variable := v.scopes.Variable(v.e); variable != nil && len(v.assigned(variable)) == 1 {
			v = v.assigned(variable)[0]
		} else {
			break
		}
	}
	return v
}

func (v value) property(dot *ast.DotExpression) value {
	variable, name := v.scopes.Variable(dot.Left), dot.Identifier.Name.String()
	values := v.assigned(variable)
	if len(values) != 1 || slices.ContainsFunc(variable.Uses, func(use *js.Node) bool { return assignsMember(use, name) }) {
		return value{script: v.script}
	}
	if object, ok := values[0].e.(*ast.ObjectLiteral); ok {
		for _, p := range object.Value {
			if keyed, ok := p.(*ast.PropertyKeyed); ok && nameOf(keyed.Key) == name {
				return value{values[0].script, keyed.Value}
			}
		}
	}
	return value{script: v.script}
}

func assignsMember(use *js.Node, name string) bool {
	dot, ok := use.Parent.Node.(*ast.DotExpression)
	if !ok || dot.Identifier.Name.String() != name {
		return false
	}
	assignment, ok := use.Parent.Parent.Node.(*ast.AssignExpression)
	return ok && assignment.Left == dot
}

// text returns the string that e always is.
func (s *script) text(e ast.Expression) (string, bool) { return literalText(s.constant(e).e) }

func literalText(e ast.Expression) (string, bool) {
	if literal, ok := e.(*ast.StringLiteral); ok {
		return literal.Value.String(), true
	}
	return "", false
}

// integer returns the whole number that e always is, written as a number or as a string.
func (s *script) integer(e ast.Expression) (int, bool) {
	switch literal := s.constant(e).e.(type) {
	case *ast.NumberLiteral:
		n, ok := literal.Value.(int64)
		return int(n), ok
	case *ast.StringLiteral:
		n, err := strconv.Atoi(literal.Value.String())
		return n, err == nil
	}
	return 0, false
}

// nameOf returns the name of a variable, a member or a key.
func nameOf(e ast.Node) string {
	switch n := e.(type) {
	case *ast.Identifier:
		return n.Name.String()
	case *ast.DotExpression:
		return n.Identifier.Name.String()
	case *ast.BracketExpression:
		text, _ := literalText(n.Member)
		return text
	case *ast.StringLiteral:
		return n.Value.String()
	}
	return ""
}

// isServers reports whether e is the global of that name which the server provides.
func (s *script) isServers(e ast.Node, name string) bool {
	identifier, ok := e.(*ast.Identifier)
	return ok && identifier.Name.String() == name && s.scopes.Variable(e).Global && !s.unit.declares(name)
}

// callsGlobal reports whether c calls one of the server's global functions.
func (s *script) callsGlobal(e ast.Node, name string) bool {
	n, ok := e.(*ast.CallExpression)
	return ok && s.isServers(n.Callee, name)
}

// parameter returns the function of which e is a parameter that is never assigned, and its position there.
func (s *script) parameter(e ast.Expression) (function string, position int, ok bool) {
	v := s.scopes.Variable(e)
	if v == nil || v.Kind != "parameter" || len(v.Values) != 1 {
		return "", 0, false
	}
	binding := v.Uses[0].Parent
	list, ok := binding.Parent.Node.(*ast.ParameterList)
	if !ok {
		return "", 0, false
	}
	if literal, ok := binding.Function.Node.(*ast.FunctionLiteral); ok && literal.Name != nil && binding.Function.Function == nil {
		function = literal.Name.Name.String()
	}
	return function, slices.IndexFunc(list.List, func(b *ast.Binding) bool { return b == binding.Node }), true
}

func isEquality(operator token.Token) bool {
	return operator == token.EQUAL || operator == token.NOT_EQUAL || isStrictEquality(operator)
}

func isStrictEquality(operator token.Token) bool {
	return operator == token.STRICT_EQUAL || operator == token.STRICT_NOT_EQUAL
}

// bothWays returns the operands of a comparison in both orders.
func bothWays(n *ast.BinaryExpression) [2][2]ast.Expression {
	return [2][2]ast.Expression{{n.Left, n.Right}, {n.Right, n.Left}}
}

// testsType reports whether the script asks "typeof name", and so is ready for the name to be absent.
func (s *script) testsType(v *js.Variable) bool {
	return slices.ContainsFunc(v.Uses, func(use *js.Node) bool {
		unary, ok := use.Parent.Node.(*ast.UnaryExpression)
		return ok && unary.Operator == token.TYPEOF
	})
}

// mentions reports whether any script of the artifact uses one of these globals.
func (u *unit) mentions(names ...string) bool {
	return slices.ContainsFunc(u.scripts, func(s *script) bool {
		return slices.ContainsFunc(names, func(name string) bool { return s.scopes.Globals[name] != nil })
	})
}
