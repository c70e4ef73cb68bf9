package check

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/go-fluig/go-fluig/internal/js"
)

// Dialect is the JavaScript that a server's Rhino engine accepts.
type Dialect int

const (
	// ES5 is the language of Fluig up to 1.8.
	ES5 Dialect = iota
	// Fluig2 is the subset of ES6 that Fluig 2.0 accepts.
	Fluig2
)

// DialectOf returns the dialect of a version such as "1.8.2". An unknown version counts as old.
func DialectOf(version string) Dialect {
	if major, _, found := strings.Cut(version, "."); found && major != "0" && major != "1" {
		return Fluig2
	}
	return ES5
}

// DependsOnDialect reports whether a finding of an ES5 check could be different on Fluig 2.0.
func (f Finding) DependsOnDialect() bool { return f.Rule == "dialect" }

// support says which servers run a feature that ES5 lacks.
type support int

const (
	tolerated   support = iota // 2.0 does; real projects show that 1.x does too, though its manual says no
	since2                     // only 2.0
	rejected                   // none
	unconfirmed                // not 1.x, and nobody has tried 2.0
)

var dialect = &Rule{
	Name: "dialect", Level: Error,
	Finds: "JavaScript that is too new for the server: ES5 up to Fluig 1.8, and part of ES6 on 2.0. On 1.x, `const`, `let` and destructuring are warnings.",
	Why:   "The script does not compile.",
	Fix:   "Rewrite it in ES5. If the server is newer, set `fluig_version` in fluig.toml.",
	run: eachScript(func(s *script, found report) {
		for _, n := range s.scopes.Nodes {
			if name, level := s.newerFeature(n.Node); name != "" {
				reportFeature(found, s, s.tree.Offset(n.Idx0()), name, level)
			}
		}
		for _, offset := range s.tree.TrailingCommas {
			reportFeature(found, s, offset, "a comma before )", unconfirmed)
		}
	}),
}

func reportFeature(found report, s *script, offset int, name string, level support) {
	const newer = `rewrite it in ES5, or set fluig_version = "2.0" in fluig.toml`
	switch old := s.unit.dialect == ES5; {
	case old && level == tolerated:
		found(s.atOffset(offset), "%s is not documented before Fluig 2.0, though it usually works; %s", name, newer).mildIf(true)
	case old && level == since2:
		found(s.atOffset(offset), "%s needs Fluig 2.0; %s", name, newer)
	case old:
		found(s.atOffset(offset), "%s is not ES5, the language of Fluig up to 1.8", name)
	case level == rejected:
		found(s.atOffset(offset), "Fluig 2.0 rejects %s", name)
	case level == unconfirmed:
		found(s.atOffset(offset), "%s is not known to work on Fluig 2.0", name).mildIf(true)
	}
}

// newerFeature names what node uses beyond ES5, if anything.
func (s *script) newerFeature(node ast.Node) (string, support) {
	if keyword := s.tree.Keyword(node); keyword != "" && keyword != "var" {
		return keyword, tolerated
	}
	switch n := node.(type) {
	case *ast.ArrowFunctionLiteral:
		if n.Async {
			return "async", rejected
		}
		return "an arrow function", since2
	case *ast.TemplateLiteral:
		return "a template literal", since2
	case *ast.ForOfStatement:
		if c, _ := callOf(n.Source); nameOf(c.object) != js.Runtime { // else it was Rhino's "for each"
			return "for...of", since2
		}
	case *ast.ArrayPattern, *ast.ObjectPattern:
		return "destructuring", tolerated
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
	return "", 0
}

func functionFeature(n *ast.FunctionLiteral) (string, support) {
	switch {
	case n.Async:
		return "async", rejected
	case n.Generator:
		return "a generator", since2
	}
	return "", 0
}

func parameterFeature(n *ast.ParameterList) (string, support) {
	for _, parameter := range n.List {
		if parameter.Initializer != nil {
			return "a default parameter", rejected
		}
	}
	if n.Rest != nil {
		return "a rest parameter", since2
	}
	return "", 0
}

func propertyFeature(n *ast.PropertyKeyed) (string, support) {
	switch {
	case n.Computed:
		return "a computed key", rejected
	case n.Kind == ast.PropertyKindMethod:
		return "a method without the function keyword", unconfirmed
	}
	return "", 0
}

func objectFeature(n *ast.ObjectLiteral) (string, support) {
	for _, property := range n.Value {
		if _, ok := property.(*ast.PropertyShort); ok {
			return "a property without a value", since2
		}
	}
	return "", 0
}

func operatorFeature(operator token.Token) (string, support) {
	if operator == token.EXPONENT || operator == token.COALESCE {
		return operator.String(), unconfirmed
	}
	return "", 0
}

func numberFeature(literal string) (string, support) {
	if strings.HasPrefix(literal, "0b") || strings.HasPrefix(literal, "0o") || strings.ContainsAny(literal, "_n") {
		return "the number " + literal, unconfirmed
	}
	return "", 0
}
