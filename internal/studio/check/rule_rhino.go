package check

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/go-fluig/go-fluig/internal/js"
)

var javaStrictEqual = &Rule{
	Name: "java-strict-equal", Level: Warning, Strict: true,
	Finds: "`===`, `!==` or `switch` between a literal and a Java value, such as the result of `getCardValue` or `getValue`.",
	Why:   "A Java object is never identical to a JavaScript string or number, so the result is always the same.",
	Fix:   "Use `==`, or convert with `String()` or `parseInt()`. `--fix` writes `==` where the types match.",
	run: eachScript(func(s *script, found report) {
		for _, n := range s.scopes.Nodes {
			switch node := n.Node.(type) {
			case *ast.BinaryExpression:
				if isStrictEquality(node.Operator) && s.runs(n) {
					s.checkStrictEquality(node, found)
				}
			case *ast.SwitchStatement:
				hasLiteral := slices.ContainsFunc(node.Body, func(c *ast.CaseStatement) bool { return s.isLiteral(c.Test) })
				if hasLiteral && s.runs(n) && s.always(node.Discriminant, isJavaValue) {
					found(s.at(node.Discriminant), "%s is a Java object, so no case matches; convert it with String() or parseInt()", s.code(node.Discriminant))
				}
			}
		}
	}),
}

func (s *script) isLiteral(e ast.Expression) bool {
	e = s.constant(e).e
	return is[*ast.StringLiteral](e) || is[*ast.NumberLiteral](e)
}

func (s *script) checkStrictEquality(n *ast.BinaryExpression, found report) {
	for _, pair := range bothWays(n) {
		if !s.isLiteral(pair[1]) || !s.always(pair[0], isJavaValue) {
			continue
		}
		operator := n.Operator.String()
		f := found(s.at(pair[0]), "%s is a Java object, so %s is always %t; use %s", s.code(pair[0]), operator, n.Operator == token.STRICT_NOT_EQUAL, operator[:2])
		// Between a string and a number, == has surprises of its own: "" == 0.
		_, againstText := s.text(pair[1])
		between := js.Span{Start: s.tree.Span(n.Left).End, End: s.tree.Span(n.Right).Start}
		if gap := s.Text[between.Start:between.End]; againstText == s.always(pair[0], isJavaString) && strings.Trim(gap, "() \t\r\n") == operator {
			s.correct(f, between, strings.Replace(gap, operator, operator[:2], 1))
		}
	}
}

func isJavaValue(v value, inner func(ast.Expression) bool) bool {
	return slices.Contains(integerKeys, v.key(v.e)) || isJavaString(v, inner)
}

func isJavaString(v value, inner func(ast.Expression) bool) bool {
	switch v.methodOf() {
	case "hAPI.getCardValue", "hAPI.getAdvancedProperty", "form.getValue", "form.getFormMode":
		return true
	}
	// Java's own methods give a Java string again.
	if c, _ := callOf(v.e); c.object != nil && slices.Contains([]string{"trim", "substring", "toString", "toUpperCase", "toLowerCase"}, c.name) {
		return inner(c.object)
	}
	return slices.Contains(stringKeys, v.key(v.e))
}

var newException = &Rule{
	Name: "new-exception", Level: Warning,
	Finds: "`new Exception(...)`, which JavaScript does not have.",
	Why:   "Rhino throws a ReferenceError instead, and the message is lost.",
	Fix:   "Throw the text itself, or `new Error(...)`.",
	run: eachScript(func(s *script, found report) {
		v := s.scopes.Globals["Exception"]
		if v == nil || s.unit.declares(v.Name) || s.unit.hasHiddenNames() {
			return
		}
		for _, use := range v.Uses {
			if made, ok := use.Parent.Node.(*ast.NewExpression); ok && made.Callee == use.Node && s.runs(use) {
				found(s.at(made), "JavaScript has no Exception, so Rhino throws a ReferenceError and the message is lost; throw the text, or new Error(...)")
			}
		}
	}),
}

var completeTask = &Rule{
	Name: "complete-task", Level: Warning,
	Finds: "`getValue(\"WKCompletTask\")` used as true or false.",
	Why:   "It is the text `\"true\"` or `\"false\"`. Both count as true, so a plain save is treated as a send.",
	Fix:   "Compare it: `== \"true\"`.",
	run: eachScript(func(s *script, found report) {
		if !slices.ContainsFunc(s.unit.scripts, func(s *script) bool { return strings.Contains(s.Text, "WKCompletTask") }) {
			return
		}
		isFlag := func(e ast.Expression) bool {
			return s.always(e, func(v value, _ func(ast.Expression) bool) bool { return v.key(v.e) == "WKCompletTask" })
		}
		for _, n := range s.scopes.Nodes {
			e, _ := n.Node.(ast.Expression)
			if !is[*ast.Identifier](e) && !is[*ast.CallExpression](e) {
				continue
			}
			condition := conditionAround(n)
			if condition == nil || !isFlag(e) || !s.runs(n) {
				continue
			}
			mentions := 0 // in "done && done == 'true'", the first only guards against null
			js.Walk(condition, func(other ast.Node) bool {
				if e, ok := other.(ast.Expression); ok && isFlag(e) {
					mentions++
				}
				return true
			})
			if mentions == 1 {
				found(s.at(e), `WKCompletTask is the text "true" or "false", and both count as true, so a save passes this test too; write %s == "true"`, s.code(e))
			}
		}
	}),
}

// conditionAround returns the test of an if or a ?: in which n counts only as true or false.
func conditionAround(n *js.Node) ast.Node {
	for ; ; n = n.Parent {
		switch parent := n.Parent.Node.(type) {
		case *ast.UnaryExpression:
			if parent.Operator == token.NOT {
				continue
			}
		case *ast.BinaryExpression:
			if parent.Operator == token.LOGICAL_AND || parent.Operator == token.LOGICAL_OR {
				continue
			}
		case *ast.IfStatement:
			return parent.Test
		case *ast.ConditionalExpression:
			if parent.Test == n.Node {
				return parent.Test
			}
		}
		return nil
	}
}

var constRepeated = &Rule{
	Name: "const-repeated", Level: Warning, Strict: true,
	Finds: "Two `const` of one name in a function, even in different blocks.",
	Why:   "On Rhino a `const` belongs to its whole function, so the script does not compile.",
	Fix:   "Use `let` or `var`, or another name.",
	run: eachScript(func(s *script, found report) {
		first := map[*js.Variable]*ast.Binding{}
		s.eachConst(func(_ *js.Node, binding *ast.Binding) {
			if v := s.scopes.Variable(binding.Target); first[v] != nil {
				found(s.at(binding), "const %s is also declared on line %d, so the script does not compile on Rhino; use let or var", v.Name, s.tree.Line(first[v]))
			} else if v != nil {
				first[v] = binding
			}
		})
	}),
}

var constInLoop = &Rule{
	Name: "const-in-loop", Level: Warning,
	Finds: "A `const` in the body of a loop.",
	Why:   "On Rhino it keeps the value of the first turn.",
	Fix:   "Use `let` or `var`.",
	run: eachScript(func(s *script, found report) {
		s.eachConst(func(n *js.Node, binding *ast.Binding) {
			if n.InLoop() && !is[*ast.StringLiteral](binding.Initializer) && !is[*ast.NumberLiteral](binding.Initializer) {
				found(s.at(binding), "on Rhino a const in a loop keeps its first value; use let or var")
			}
		})
	}),
}

func (s *script) eachConst(visit func(*js.Node, *ast.Binding)) {
	for _, n := range s.scopes.Nodes {
		if declaration, ok := n.Node.(*ast.VariableStatement); ok && s.tree.Keyword(declaration) == "const" {
			for _, binding := range declaration.List {
				visit(n, binding)
			}
		}
	}
}
