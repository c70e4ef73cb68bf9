package check

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/go-fluig/go-fluig/internal/js"
)

var sqlConcat = &Rule{
	Name: "sql-concat", Level: Warning, Strict: true,
	Finds: "SQL built from a constraint, the `fields` argument or a form field. A strict check fails only when the caller supplies the whole statement.",
	Why:   "Whoever can call the dataset, or fill in the form, can run SQL of their own.",
	Fix:   "Use `prepareStatement` with `?`, and `setString`.",
	run: eachScript(func(s *script, found report) {
		for _, c := range s.calls {
			if c.object == nil || len(c.args) == 0 || !slices.Contains([]string{"executeQuery", "executeUpdate", "execute", "prepareStatement", "prepareCall", "addBatch"}, c.name) {
				continue
			}
			if c.name == "execute" && !s.ever(c.object, isStatement) || !s.runs(c.node) {
				continue
			}
			from := ""
			isInput := func(v value, _ func(ast.Expression) bool) bool { from = v.input(); return from != "" }
			isJoined := func(v value, _ func(ast.Expression) bool) bool { return is[*ast.AssignExpression](v.e) }
			if s.ever(c.args[0], isInput) && !s.ever(c.args[0], isJoined) {
				found(s.atName(c), "the whole statement comes from %s, so the caller can run any SQL; keep the statement in the script", from)
			} else if s.ever(c.args[0], func(v value, inner func(ast.Expression) bool) bool {
				return isInput(v, nil) || slices.ContainsFunc(textParts(v.e), inner)
			}) {
				found(s.atName(c), "this SQL is built from %s, which can inject SQL of its own; use prepareStatement with ?", from).mildIf(true)
			}
		}
	}),
}

func isStatement(v value, _ func(ast.Expression) bool) bool {
	c, _ := callOf(v.e)
	return c.name == "createStatement"
}

// textParts returns the expressions whose text ends up in e. A call may clean its argument, so it has none.
func textParts(e ast.Expression) []ast.Expression {
	switch n := e.(type) {
	case *ast.BinaryExpression:
		if n.Operator == token.PLUS {
			return []ast.Expression{n.Left, n.Right}
		}
	case *ast.AssignExpression:
		if n.Operator == token.PLUS {
			return []ast.Expression{n.Right}
		}
	case *ast.ConditionalExpression:
		return []ast.Expression{n.Consequent, n.Alternate}
	case *ast.TemplateLiteral:
		return n.Expressions
	case *ast.CallExpression:
		if is[*ast.Identifier](n.Callee) && nameOf(n.Callee) == "String" {
			return n.ArgumentList
		}
	}
	return nil
}

// input says which of the caller's inputs a value is, if any.
func (v value) input() string {
	if method := v.methodOf(); method == "hAPI.getCardValue" || method == "form.getValue" {
		return "a form field"
	}
	if v.unit.Kind != Dataset {
		return ""
	}
	c, _ := callOf(v.e)
	if member := nameOf(v.e); c.name == "getInitialValue" || c.name == "getFinalValue" || is[*ast.DotExpression](v.e) && (member == "initialValue" || member == "finalValue") {
		return "a constraint"
	}
	if index, ok := v.e.(*ast.BracketExpression); ok {
		if function, position, _ := v.parameter(index.Left); function == "createDataset" && position == 0 {
			return "the fields argument"
		}
	}
	return ""
}

var jdbcClose = &Rule{
	Name: "jdbc-close", Level: Warning, Strict: true,
	Finds: "A JDBC connection that is never closed. Also, always as a warning, one that an error leaves open.",
	Why:   "Each run keeps a connection of the pool, until the pool is empty and the server stops answering.",
	Fix:   "Close it in a `finally` block.",
	run: eachScript(func(s *script, found report) {
		for _, c := range s.calls {
			if c.name != "getConnection" || c.object == nil || !s.runs(c.node) {
				continue
			}
			v := s.receiver(c.node)
			if v == nil {
				continue
			}
			closes, escapes := s.closesOf(v)
			switch {
			case escapes:
			case len(closes) == 0:
				found(s.atName(c), "the connection %s is never closed, so each run takes one from the pool for good; close it in a finally block", v.Name)
			case !slices.ContainsFunc(closes, func(n *js.Node) bool { return n.Function != c.node.Function || survivesErrors(n) }):
				found(s.atName(c), "an error before %s.close() on line %d leaves the connection open; close it in a finally block", v.Name, s.tree.Line(closes[0].Node)).mildIf(true)
			}
		}
	}),
}

// receiver returns the variable that a value is put in.
func (s *script) receiver(n *js.Node) *js.Variable {
	switch parent := n.Parent.Node.(type) {
	case *ast.Binding:
		return s.scopes.Variable(parent.Target)
	case *ast.AssignExpression:
		return s.scopes.Variable(parent.Left)
	}
	return nil
}

// closesOf finds the calls of close on a variable. A connection escapes when other code may close it.
func (s *script) closesOf(v *js.Variable) (closes []*js.Node, escapes bool) {
	if v.Global && (s.unit.Partial || slices.ContainsFunc(s.unit.scripts, func(other *script) bool { return other != s && other.scopes.Globals[v.Name] != nil })) {
		return nil, true
	}
	for _, use := range v.Uses {
		switch parent := use.Parent.Node.(type) {
		case *ast.DotExpression:
			if nameOf(parent) == "close" {
				closes = append(closes, use)
			}
		case *ast.Binding:
			escapes = escapes || parent.Target != use.Node
		case *ast.AssignExpression:
			escapes = escapes || parent.Left != use.Node
		case *ast.BinaryExpression, *ast.UnaryExpression, *ast.IfStatement:
		default:
			escapes = true
		}
	}
	return closes, escapes
}

// survivesErrors reports whether a node still runs after an error: it is in a finally or a catch,
// or comes after a try whose catch lets the function go on.
func survivesErrors(n *js.Node) bool {
	for ; n.Parent != nil && n.Parent != n.Function; n = n.Parent {
		switch parent := n.Parent.Node.(type) {
		case *ast.TryStatement:
			if n.Node != parent.Body {
				return true
			}
		case *ast.BlockStatement:
			for _, earlier := range parent.List {
				if earlier == n.Node {
					break
				}
				if try, ok := earlier.(*ast.TryStatement); ok && try.Catch != nil && !leaves(try.Catch) {
					return true
				}
			}
		}
	}
	return false
}

func leaves(block ast.Node) (found bool) {
	js.Walk(block, func(n ast.Node) bool {
		found = found || is[*ast.ReturnStatement](n) || is[*ast.ThrowStatement](n)
		return !is[*ast.FunctionLiteral](n)
	})
	return found
}
