package java

import (
	"errors"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
	"github.com/go-fluig/go-fluig/internal/js"
)

// helpers names the global that compiled scripts call where Rhino's operators differ from goja's.
const helpers = "__java"

// Program is a compiled script. Any number of engines may run it at once.
type Program struct {
	code      *goja.Program
	variables []string
}

// Compile reads a script in Rhino's dialect. Its error is a [*js.SyntaxError].
func Compile(name, source string) (*Program, error) {
	script, err := js.Parse(source)
	if err != nil {
		return nil, err
	}
	tree := script.Runnable(name)
	mentionsXML := strings.Contains(tree.File.Source(), "XML")
	js.Rewrite(tree, func(e ast.Expression) ast.Expression { return lower(e, mentionsXML) })
	program := &Program{}
	for _, declaration := range tree.DeclarationList {
		for _, binding := range declaration.List {
			if variable, ok := binding.Target.(*ast.Identifier); ok {
				program.variables = append(program.variables, variable.Name.String())
			}
		}
	}
	if program.code, err = goja.CompileAST(tree, false); err == nil {
		return program, nil
	}
	if bad, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && bad.File != nil {
		return nil, &js.SyntaxError{Line: bad.File.Position(bad.Offset).Line, Message: bad.Message}
	}
	return nil, &js.SyntaxError{Message: err.Error()}
}

// Run runs the top level of a program, and returns the value of its last statement.
func (vm *VM) Run(p *Program) (goja.Value, error) {
	// "var log" keeps the value of a global that exists, so that global cannot stay in the prototype.
	for _, name := range p.variables {
		if value := vm.GlobalObject().Get(name); value != nil {
			_ = vm.GlobalObject().DefineDataProperty(name, value, goja.FLAG_TRUE, goja.FLAG_NOT_SET, goja.FLAG_TRUE)
		}
	}
	return vm.RunProgram(p.code)
}

func lower(e ast.Expression, mentionsXML bool) ast.Expression {
	switch n := e.(type) {
	case *ast.BinaryExpression:
		if (n.Operator == token.EQUAL || n.Operator == token.NOT_EQUAL) && !isLiteral(n.Left) && !isLiteral(n.Right) {
			same := helper("equal", n.Left, n.Right)
			if n.Operator == token.EQUAL {
				return same
			}
			return &ast.UnaryExpression{Operator: token.NOT, Idx: n.Idx0(), Operand: same}
		}
	case *ast.UnaryExpression:
		if name, ok := n.Operand.(*ast.Identifier); ok && n.Operator == token.TYPEOF {
			// A name that is not defined must not be evaluated.
			isObject := &ast.BinaryExpression{Operator: token.STRICT_EQUAL, Left: n, Right: &ast.StringLiteral{Idx: n.Idx, Value: "object"}}
			return &ast.ConditionalExpression{Test: isObject, Consequent: helper("objectType", name), Alternate: n}
		}
	case *ast.CallExpression:
		if name, ok := n.Callee.(*ast.Identifier); ok && name.Name == "eval" && len(n.ArgumentList) == 1 {
			n.ArgumentList[0] = helper("standardSyntax", n.ArgumentList[0])
		}
		// In E4X x.name is a child and x.name() is a method.
		if member, ok := n.Callee.(*ast.DotExpression); ok && !isOptional(member.Left) {
			if _, isXMLMethod := methodOf(xmlMethods{}, member.Identifier.Name.String()); isXMLMethod || mentionsXML {
				member.Left = helper("receiver", member.Left)
			}
		}
	}
	return e
}

func isLiteral(e ast.Expression) bool {
	switch e.(type) {
	case *ast.StringLiteral, *ast.NumberLiteral, *ast.BooleanLiteral, *ast.NullLiteral:
		return true
	}
	return false
}

// isOptional tells whether an expression is part of a chain with ?., which a call around it would break.
func isOptional(e ast.Expression) bool {
	switch n := e.(type) {
	case *ast.DotExpression:
		return isOptional(n.Left)
	case *ast.BracketExpression:
		return isOptional(n.Left)
	case *ast.CallExpression:
		return isOptional(n.Callee)
	case *ast.Optional:
		return true
	}
	return false
}

func helper(name unistring.String, args ...ast.Expression) ast.Expression {
	at := args[0].Idx0()
	callee := &ast.DotExpression{Left: &ast.Identifier{Name: helpers, Idx: at}, Identifier: ast.Identifier{Name: name, Idx: at}}
	return &ast.CallExpression{Callee: callee, ArgumentList: args, LeftParenthesis: at, RightParenthesis: at}
}

func (vm *VM) helpers() goja.Value {
	o := vm.NewObject()
	vm.hide(o, "equal", func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(looselyEqual(call.Argument(0), call.Argument(1)))
	})
	vm.hide(o, "objectType", func(call goja.FunctionCall) goja.Value {
		if asXML(call.Argument(0)) != nil {
			return vm.ToValue("xml")
		}
		return vm.ToValue("object")
	})
	vm.hide(o, "standardSyntax", func(call goja.FunctionCall) goja.Value {
		if source := call.Argument(0); goja.IsString(source) {
			if script, err := js.Parse(source.String()); err == nil {
				return vm.ToValue(script.Program.File.Source())
			}
		}
		return call.Argument(0)
	})
	vm.hide(o, "receiver", func(call goja.FunctionCall) goja.Value {
		if list := asXML(call.Argument(0)); list != nil {
			return vm.Wrap(xmlMethods{list})
		}
		return call.Argument(0)
	})
	return o
}

// looselyEqual is ==. Unlike JavaScript objects, two Java strings or numbers compare by value.
func looselyEqual(a, b goja.Value) bool {
	_, leftIsObject := a.(*goja.Object)
	_, rightIsObject := b.(*goja.Object)
	if !leftIsObject && !rightIsObject {
		return a.Equals(b)
	}
	for _, pair := range [...][2]goja.Value{{a, b}, {b, a}} {
		if list := asXML(pair[0]); list != nil && goja.IsUndefined(pair[1]) {
			return len(list.nodes) == 0 && goja.IsUndefined(a) // Rhino has it only in this order
		} else if list != nil && !goja.IsNull(pair[1]) {
			return list.String() == pair[1].String()
		}
	}
	if leftIsObject && rightIsObject {
		if left, right := Unwrap(a), Unwrap(b); isScalar(left) && isScalar(right) {
			_, leftIsText := left.(string)
			_, rightIsText := right.(string)
			return left == right || (!leftIsText || !rightIsText) && a.ToFloat() == b.ToFloat()
		}
	}
	return a.Equals(b)
}

func isScalar(value any) bool {
	switch value.(type) {
	case string, int, int64, float64, bool:
		return true
	}
	return false
}
