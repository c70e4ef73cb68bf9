package js

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
)

// Runtime names the global that lowered scripts call. [Prelude] defines it.
const Runtime = "__rhino"

// Prelude must run before any script. E4X also needs the globals XML and XMLList from the host. Their
// objects must take keys such as "*", "@id" and "{uri}name", and have descendants(key) and __filter(test).
const Prelude = `Object.defineProperty(this, "` + Runtime + `", {value: {
	each: function (list) {
		if (list === null || list === undefined) return [];
		if (Array.isArray(list)) return list.filter(function () { return true; });
		return list[Symbol.iterator] ? list : Object.values(list);
	},
	first: function (old, value) { return old === undefined ? value : old; },
	qname: function (space, name) { return "{" + space + "}" + name; },
	attribute: function (value) { return '"' + this.content(String(value)).replace(/"/g, "&quot;") + '"'; },
	content: function (value) {
		if (value && typeof value.toXMLString === "function") return value.toXMLString();
		return String(value).replace(/&/g, "&amp;").replace(/</g, "&lt;").replace(/>/g, "&gt;");
	}
}});`

// Runnable changes the script's tree so that goja runs it as Rhino would, and returns it.
// Errors and stack traces will carry name, and the lines of the source.
func (s *Script) Runnable(name string) *ast.Program {
	s.Program.File = file.NewFile(name, s.Program.File.Source(), s.Program.File.Base())
	scopes := s.Resolve()
	for _, n := range scopes.Nodes {
		switch node := n.Node.(type) {
		case *ast.VariableStatement:
			if s.Keyword(node) == "const" && n.InLoop() {
				keepFirstValues(node)
			}
		case *ast.BlockStatement:
			if n.Parent != n.Function {
				s.hoistFunctions(n, node.List)
			}
		case *ast.CaseStatement:
			s.hoistFunctions(n, node.Consequent)
		}
	}
	if len(s.keywords) > 0 {
		Rewrite(s.Program, func(e ast.Expression) ast.Expression { return ignoreWriteToConst(scopes, e) })
	}
	return s.Program
}

// keepFirstValues makes a const in a loop keep the value of the first turn.
func keepFirstValues(declaration *ast.VariableStatement) {
	for _, binding := range declaration.List {
		if name, ok := binding.Target.(*ast.Identifier); ok && binding.Initializer != nil {
			binding.Initializer = &ast.CallExpression{
				Callee:          &ast.DotExpression{Left: &ast.Identifier{Name: Runtime, Idx: name.Idx}, Identifier: ast.Identifier{Name: "first", Idx: name.Idx}},
				ArgumentList:    []ast.Expression{name, binding.Initializer},
				LeftParenthesis: name.Idx, RightParenthesis: name.Idx,
			}
		}
	}
}

func ignoreWriteToConst(scopes *Scopes, e ast.Expression) ast.Expression {
	isConst := func(target ast.Expression) bool { v := scopes.Variable(target); return v != nil && v.Kind == "const" }
	switch n := e.(type) {
	case *ast.AssignExpression:
		if isConst(n.Left) && n.Operator == token.ASSIGN {
			return n.Right
		} else if isConst(n.Left) {
			return &ast.BinaryExpression{Operator: n.Operator, Left: n.Left, Right: n.Right}
		}
	case *ast.UnaryExpression:
		if (n.Operator == token.INCREMENT || n.Operator == token.DECREMENT) && isConst(n.Operand) {
			return n.Operand
		}
	}
	return e
}

// hoistFunctions turns each function of a block into a var at the start of the block.
// Rhino lets the rest of the enclosing function call it, and goja does not.
func (s *Script) hoistFunctions(block *Node, statements []ast.Statement) {
	declarations := &s.Program.DeclarationList
	if block.Function != nil {
		switch function := block.Function.Node.(type) {
		case *ast.FunctionLiteral:
			declarations = &function.DeclarationList
		case *ast.ArrowFunctionLiteral:
			declarations = &function.DeclarationList
		}
	}
	moved := 0
	for i, statement := range statements {
		if declared, ok := statement.(*ast.FunctionDeclaration); ok {
			list := []*ast.Binding{{Target: declared.Function.Name, Initializer: declared.Function}}
			*declarations = append(*declarations, &ast.VariableDeclaration{Var: declared.Idx0(), List: list})
			copy(statements[moved+1:i+1], statements[moved:i])
			statements[moved] = &ast.VariableStatement{Var: declared.Idx0(), List: list}
			moved++
		}
	}
}
