package jscheck

import (
	"reflect"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
)

// support says what Fluig 2.0 does with a feature that ES5 lacks.
type support int

const (
	accepted support = iota
	rejected
	unconfirmed
)

// inspector applies the rules to each node of a syntax tree.
type inspector struct {
	dialect  Dialect
	lines    lineIndex
	inLoop   bool
	problems []Problem
}

func (in *inspector) walk(node ast.Node) {
	if name, level := newerFeature(node); name != "" {
		in.feature(offset(node), name, level)
	}
	in.password(node)
	wasInLoop := in.inLoop
	switch n := node.(type) {
	case *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement, *ast.WhileStatement, *ast.DoWhileStatement:
		in.inLoop = true
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.ForLoopInitializerLexicalDecl:
		in.inLoop = false
	case *ast.LexicalDeclaration:
		if in.inLoop && n.Token == token.CONST && in.dialect == Fluig2 {
			in.warn(offset(n), RuleLoop, "on Fluig 2.0 a const in a loop keeps its first value; use let")
		}
	}
	in.children(reflect.ValueOf(node).Elem())
	in.inLoop = wasInLoop
}

// children walks the nodes under v. The parser's package has no visitor.
func (in *inspector) children(v reflect.Value) {
	switch v.Kind() {
	case reflect.Slice:
		// A scope's declarations repeat nodes that are in its body.
		if v.Type() != reflect.TypeFor[[]*ast.VariableDeclaration]() {
			for i := range v.Len() {
				in.children(v.Index(i))
			}
		}
	case reflect.Struct:
		for i := range v.NumField() {
			in.children(v.Field(i))
		}
	case reflect.Interface:
		in.children(v.Elem())
	case reflect.Pointer:
		if v.IsNil() || !v.CanInterface() {
			return
		}
		if node, ok := v.Interface().(ast.Node); ok {
			in.walk(node)
		}
	}
}

func offset(node ast.Node) int { return int(node.Idx0()) - 1 }

func (in *inspector) warn(at int, rule, message string) {
	in.problems = append(in.problems, Problem{Line: in.lines.at(at), Warning: true, Rule: rule, Message: message})
}

func (in *inspector) feature(at int, name string, level support) {
	problem := Problem{Line: in.lines.at(at), Rule: RuleDialect}
	switch {
	case in.dialect == ES5 && level == accepted:
		problem.Message = name + " needs Fluig 2.0; rewrite it in ES5, or pass --fluig-version 2.0"
	case in.dialect == ES5:
		problem.Message = name + " is not ES5, the language of Fluig up to 1.8"
	case level == rejected:
		problem.Message = "Fluig 2.0 rejects " + name
	case level == unconfirmed:
		problem.Message, problem.Warning = name+" is not known to work on Fluig 2.0", true
	default:
		return
	}
	in.problems = append(in.problems, problem)
}

// newerFeature names what node uses beyond ES5, if anything.
func newerFeature(node ast.Node) (string, support) {
	switch n := node.(type) {
	case *ast.LexicalDeclaration:
		return n.Token.String(), accepted
	case *ast.ForLoopInitializerLexicalDecl:
		return n.LexicalDeclaration.Token.String(), accepted
	case *ast.ForDeclaration:
		if n.IsConst {
			return "const", accepted
		}
		return "let", accepted
	case *ast.ArrowFunctionLiteral:
		if n.Async {
			return "async", rejected
		}
		return "an arrow function", accepted
	case *ast.TemplateLiteral:
		return "a template literal", accepted
	case *ast.ForOfStatement:
		return "for...of", accepted
	case *ast.ArrayPattern, *ast.ObjectPattern:
		return "destructuring", accepted
	case *ast.ClassLiteral:
		return "class", rejected
	case *ast.SpreadElement:
		return "spread", rejected
	case *ast.FunctionLiteral:
		return functionFeature(n)
	case *ast.ParameterList:
		return parameterFeature(n)
	case *ast.PropertyKeyed:
		return propertyFeature(n)
	case *ast.ObjectLiteral:
		return objectFeature(n)
	case *ast.OptionalChain:
		return "?.", unconfirmed
	case *ast.BinaryExpression:
		return operatorFeature(n.Operator)
	case *ast.AssignExpression:
		if n.Operator == token.LOGICAL_AND || n.Operator == token.LOGICAL_OR {
			return n.Operator.String() + "=", unconfirmed
		}
		return operatorFeature(n.Operator)
	case *ast.CatchStatement:
		if n.Parameter == nil {
			return "catch without a name", unconfirmed
		}
	case *ast.NumberLiteral:
		return numberFeature(strings.ToLower(n.Literal))
	}
	return "", accepted
}

func functionFeature(n *ast.FunctionLiteral) (string, support) {
	switch {
	case n.Async:
		return "async", rejected
	case n.Generator:
		return "a generator", unconfirmed
	}
	return "", accepted
}

func parameterFeature(n *ast.ParameterList) (string, support) {
	for _, parameter := range n.List {
		if parameter.Initializer != nil {
			return "a default parameter", rejected
		}
	}
	if n.Rest != nil {
		return "a rest parameter", accepted
	}
	return "", accepted
}

func propertyFeature(n *ast.PropertyKeyed) (string, support) {
	switch {
	case n.Computed:
		return "a computed key", rejected
	case n.Kind == ast.PropertyKindMethod:
		return "a method without the function keyword", unconfirmed
	}
	return "", accepted
}

func objectFeature(n *ast.ObjectLiteral) (string, support) {
	for _, property := range n.Value {
		if _, ok := property.(*ast.PropertyShort); ok {
			return "a property without a value", unconfirmed
		}
	}
	return "", accepted
}

func operatorFeature(operator token.Token) (string, support) {
	if operator == token.EXPONENT || operator == token.COALESCE {
		return operator.String(), unconfirmed
	}
	return "", accepted
}

func numberFeature(literal string) (string, support) {
	if strings.HasPrefix(literal, "0b") || strings.HasPrefix(literal, "0o") || strings.ContainsAny(literal, "_n") {
		return "the number " + literal, unconfirmed
	}
	return "", accepted
}
