package jscheck

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
)

// password warns when a literal is given to something named like a password.
// The message never repeats the literal.
func (in *inspector) password(node ast.Node) {
	var target, value ast.Expression
	switch n := node.(type) {
	case *ast.Binding:
		target, value = n.Target, n.Initializer
	case *ast.AssignExpression:
		target, value = n.Left, n.Right
	case *ast.PropertyKeyed:
		target, value = n.Key, n.Value
	case *ast.CallExpression:
		if len(n.ArgumentList) == 1 && strings.HasPrefix(nameOf(n.Callee), "set") {
			target, value = n.Callee, n.ArgumentList[0]
		}
	}
	literal, ok := value.(*ast.StringLiteral)
	if !ok || literal.Value == "" {
		return
	}
	if name := nameOf(target); namesSecret(name) {
		in.warn(offset(literal), RulePassword, name+" holds a literal password; anyone who can read the script, or its history, can read it")
	}
}

func nameOf(e ast.Expression) string {
	switch n := e.(type) {
	case *ast.Identifier:
		return n.Name.String()
	case *ast.DotExpression:
		return n.Identifier.Name.String()
	case *ast.BracketExpression:
		return nameOf(n.Member)
	case *ast.StringLiteral:
		return n.Value.String()
	}
	return ""
}

func namesSecret(name string) bool {
	name = strings.ToLower(name)
	return name == "pass" || slices.ContainsFunc([]string{"password", "passwd", "pwd", "senha", "secret"},
		func(word string) bool { return strings.HasSuffix(name, word) })
}
