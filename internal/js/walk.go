package js

import "github.com/dop251/goja/ast"

// Walk calls visit for node and for all below it, parents first. If visit returns false, the node's children are skipped.
// An identifier is visited only where it names a variable: not after a dot, as a key or as a label.
func Walk(node ast.Node, visit func(ast.Node) bool) {
	var w walker
	w.visit = func(n ast.Node) {
		if visit(n) {
			w.children(n)
		}
	}
	w.visit(node)
}

// Rewrite replaces each expression below node with what replace returns for it, children first.
func Rewrite(node ast.Node, replace func(ast.Expression) ast.Expression) {
	w := walker{replace: replace}
	w.visit = func(n ast.Node) { w.children(n) }
	w.visit(node)
}

// walker knows the children of each kind of node. goja has no visitor.
type walker struct {
	visit   func(ast.Node)
	replace func(ast.Expression) ast.Expression
}

func (w *walker) values(slots ...*ast.Expression) {
	for _, slot := range slots {
		if *slot == nil {
			continue
		}
		if w.visit(*slot); w.replace != nil {
			*slot = w.replace(*slot)
		}
	}
}

func (w *walker) list(values []ast.Expression) {
	for i := range values {
		w.values(&values[i])
	}
}

func (w *walker) nodes(nodes ...ast.Node) { each(w, nodes) }

func each[N ast.Node](w *walker, nodes []N) {
	for _, n := range nodes {
		if node := ast.Node(n); node != nil {
			w.visit(node)
		}
	}
}

func (w *walker) children(node ast.Node) {
	switch n := node.(type) {
	case *ast.DotExpression:
		w.values(&n.Left)
	case *ast.CallExpression:
		w.values(&n.Callee)
		w.list(n.ArgumentList)
	case *ast.NewExpression:
		w.values(&n.Callee)
		w.list(n.ArgumentList)
	case *ast.BinaryExpression:
		w.values(&n.Left, &n.Right)
	case *ast.AssignExpression:
		w.values(&n.Left, &n.Right)
	case *ast.BracketExpression:
		w.values(&n.Left, &n.Member)
	case *ast.ConditionalExpression:
		w.values(&n.Test, &n.Consequent, &n.Alternate)
	case *ast.UnaryExpression:
		w.values(&n.Operand)
	case *ast.SequenceExpression:
		w.list(n.Sequence)
	case *ast.ArrayLiteral:
		w.list(n.Value)
	case *ast.ArrayPattern:
		w.list(n.Elements)
		w.values(&n.Rest)
	case *ast.ObjectLiteral:
		each(w, n.Value)
	case *ast.ObjectPattern:
		each(w, n.Properties)
		w.values(&n.Rest)
	case *ast.PropertyKeyed:
		if n.Computed {
			w.values(&n.Key)
		}
		w.values(&n.Value)
	case *ast.PropertyShort:
		w.visit(&n.Name)
		w.values(&n.Initializer)
	case *ast.TemplateLiteral:
		w.values(&n.Tag)
		w.list(n.Expressions)
	case *ast.SpreadElement:
		w.values(&n.Expression)
	case *ast.OptionalChain:
		w.values(&n.Expression)
	case *ast.Optional:
		w.values(&n.Expression)
	case *ast.YieldExpression:
		w.values(&n.Argument)
	case *ast.AwaitExpression:
		w.values(&n.Argument)
	case *ast.Binding:
		w.visit(n.Target)
		w.values(&n.Initializer)
	case *ast.ParameterList:
		each(w, n.List)
		w.values(&n.Rest)
	case *ast.FunctionLiteral:
		w.nodes(n.ParameterList, n.Body)
	case *ast.ArrowFunctionLiteral:
		w.nodes(n.ParameterList, n.Body)
	case *ast.ExpressionBody:
		w.values(&n.Expression)
	default: // no Fluig accepts a class, so its body is not walked
		w.statement(node)
	}
}

func (w *walker) statement(node ast.Node) {
	switch n := node.(type) {
	case *ast.Program:
		each(w, n.Body)
	case *ast.BlockStatement:
		each(w, n.List)
	case *ast.ExpressionStatement:
		w.values(&n.Expression)
	case *ast.VariableStatement:
		each(w, n.List)
	case *ast.LexicalDeclaration:
		each(w, n.List)
	case *ast.FunctionDeclaration:
		w.visit(n.Function)
	case *ast.ClassDeclaration:
		w.visit(n.Class)
	case *ast.IfStatement:
		w.values(&n.Test)
		w.nodes(n.Consequent, n.Alternate)
	case *ast.ReturnStatement:
		w.values(&n.Argument)
	case *ast.ThrowStatement:
		w.values(&n.Argument)
	case *ast.ForStatement:
		w.nodes(n.Initializer)
		w.values(&n.Test, &n.Update)
		w.visit(n.Body)
	case *ast.ForInStatement:
		w.visit(n.Into)
		w.values(&n.Source)
		w.visit(n.Body)
	case *ast.ForOfStatement:
		w.visit(n.Into)
		w.values(&n.Source)
		w.visit(n.Body)
	case *ast.ForLoopInitializerExpression:
		w.values(&n.Expression)
	case *ast.ForLoopInitializerVarDeclList:
		each(w, n.List)
	case *ast.ForLoopInitializerLexicalDecl:
		each(w, n.LexicalDeclaration.List)
	case *ast.ForIntoVar:
		w.visit(n.Binding)
	case *ast.ForDeclaration:
		w.visit(n.Target)
	case *ast.ForIntoExpression:
		w.values(&n.Expression)
	case *ast.WhileStatement:
		w.values(&n.Test)
		w.visit(n.Body)
	case *ast.DoWhileStatement:
		w.visit(n.Body)
		w.values(&n.Test)
	case *ast.SwitchStatement:
		w.values(&n.Discriminant)
		each(w, n.Body)
	case *ast.CaseStatement:
		w.values(&n.Test)
		each(w, n.Consequent)
	case *ast.TryStatement:
		w.visit(n.Body)
		if n.Catch != nil {
			w.visit(n.Catch)
		}
		if n.Finally != nil {
			w.visit(n.Finally)
		}
	case *ast.CatchStatement:
		w.nodes(n.Parameter, n.Body)
	case *ast.LabelledStatement:
		w.visit(n.Statement)
	case *ast.WithStatement:
		w.values(&n.Object)
		w.visit(n.Body)
	}
}
