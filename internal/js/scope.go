package js

import "github.com/dop251/goja/ast"

// Node is a node of the syntax tree, with its place in it.
type Node struct {
	ast.Node
	Parent   *Node
	Function *Node // the nearest function around the node; nil at the top level

	variables map[string]*Variable // those whose scope is this node
}

// InLoop reports whether the node is in the body of a loop of its own function.
func (n *Node) InLoop() bool {
	for child := n; child.Parent != n.Function; child = child.Parent {
		switch child.Parent.Node.(type) {
		case *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement, *ast.WhileStatement, *ast.DoWhileStatement:
			if _, isBody := child.Node.(ast.Statement); isBody {
				return true
			}
		}
	}
	return false
}

// Variable is one name in one scope.
type Variable struct {
	Name string
	// Kind is "var", "let", "const", "function" or "parameter". It is empty for a global that the script does not declare.
	Kind   string
	Global bool
	// Values holds everything that is assigned to the variable. A nil is a value that cannot be known,
	// such as an argument. For x += y it holds the whole assignment.
	Values []ast.Expression
	Uses   []*Node // every identifier that names it, in source order
}

// Scopes says which variable each identifier of a script names.
type Scopes struct {
	Nodes   []*Node // the whole tree, parents first
	Globals map[string]*Variable

	named map[*ast.Identifier]*Variable
}

// Variable returns the variable that an expression names, or nil if it is no identifier.
func (s *Scopes) Variable(e ast.Node) *Variable {
	name, _ := e.(*ast.Identifier)
	return s.named[name]
}

// Resolve works out the scopes of a script.
func (s *Script) Resolve() *Scopes {
	scopes := &Scopes{Globals: map[string]*Variable{}, named: map[*ast.Identifier]*Variable{}}
	var parent, function *Node
	var w walker
	w.visit = func(node ast.Node) {
		n := &Node{Node: node, Parent: parent, Function: function}
		scopes.Nodes = append(scopes.Nodes, n)
		switch parent = n; node.(type) {
		case *ast.Program:
			n.variables = scopes.Globals
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
			function = n
		}
		w.children(node)
		parent, function = n.Parent, n.Function
	}
	w.visit(s.Program)
	for _, n := range scopes.Nodes { // a declaration counts before its line too, so all come first
		s.declare(scopes, n)
	}
	for _, n := range scopes.Nodes {
		if name, ok := n.Node.(*ast.Identifier); ok {
			scopes.use(n, name)
		}
	}
	return scopes
}

func (s *Script) declare(scopes *Scopes, n *Node) {
	scope := n.Function
	if scope == nil {
		scope = scopes.Nodes[0]
	}
	switch node := n.Node.(type) {
	case *ast.FunctionLiteral:
		if _, isStatement := n.Parent.Node.(*ast.FunctionDeclaration); !isStatement {
			scope = n
		}
		if node.Name != nil {
			v := scope.declare(node.Name, "function")
			v.Values, scopes.named[node.Name] = append(v.Values, node), v
		}
	case *ast.ClassDeclaration:
		scope.declare(node.Class.Name, "let")
	case *ast.Identifier:
		owner := targetOf(n)
		if owner == nil {
			return
		}
		switch owner.Node.(type) {
		case *ast.ParameterList:
			scope.declare(node, "parameter")
		case *ast.CatchStatement:
			owner.declare(node, "parameter")
		case *ast.LexicalDeclaration, *ast.ForLoopInitializerLexicalDecl, *ast.ForDeclaration:
			if _, inCase := owner.Parent.Node.(*ast.CaseStatement); inCase {
				owner = owner.Parent
			}
			owner.Parent.declare(node, "let")
		case *ast.VariableStatement, *ast.ForLoopInitializerVarDeclList, *ast.ForIntoVar:
			scope.declare(node, s.Keyword(owner.Node))
		}
	}
}

func (n *Node) declare(name *ast.Identifier, kind string) *Variable {
	v := n.variables[name.Name.String()]
	if v == nil {
		if n.variables == nil {
			n.variables = map[string]*Variable{}
		}
		v = &Variable{Name: name.Name.String(), Kind: kind, Global: n.Parent == nil}
		n.variables[v.Name] = v
	}
	return v
}

// targetOf returns the declaration or assignment that gives a value to an identifier, or nil if the identifier is only read.
func targetOf(n *Node) *Node {
	for ; ; n = n.Parent {
		switch parent := n.Parent.Node.(type) {
		case *ast.Binding:
			if n.Node == parent.Target {
				return n.Parent.Parent
			}
			return nil
		case *ast.AssignExpression:
			if n.Node != parent.Left {
				return nil
			}
			if _, isDefault := n.Parent.Parent.Node.(ast.Pattern); !isDefault {
				return n.Parent
			}
		case *ast.ArrayPattern, *ast.ObjectPattern, *ast.PropertyShort, *ast.PropertyKeyed:
		case *ast.ParameterList, *ast.CatchStatement, *ast.ForDeclaration, *ast.ForIntoExpression:
			return n.Parent
		case *ast.UnaryExpression:
			if operator := parent.Operator.String(); operator == "++" || operator == "--" {
				return n.Parent
			}
			return nil
		default:
			return nil
		}
	}
}

func (s *Scopes) use(n *Node, name *ast.Identifier) {
	var v *Variable
	for scope := n; v == nil && scope != nil; scope = scope.Parent {
		v = scope.variables[name.Name.String()]
	}
	if v == nil {
		v = s.Nodes[0].declare(name, "")
	}
	s.named[name], v.Uses = v, append(v.Uses, n)
	owner := targetOf(n)
	if owner == nil {
		return
	}
	var value ast.Expression
	switch parent := n.Parent.Node.(type) {
	case *ast.AssignExpression:
		if value = parent; parent.Operator.String() == "=" {
			value = parent.Right
		}
	case *ast.Binding:
		switch owner.Node.(type) {
		case *ast.ParameterList, *ast.ForIntoVar:
		default:
			if value = parent.Initializer; value == nil {
				return
			}
		}
	}
	v.Values = append(v.Values, value)
}
