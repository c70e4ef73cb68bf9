package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/js"
)

// unit is an artifact with its scripts parsed. On the server they share one scope.
type unit struct {
	*Artifact
	index   *Index
	dialect Dialect

	scripts []*script // those that parse
	broken  []*script
	globals map[string][]value // all that the scripts assign to each global that they declare or assign
	called  map[string]bool    // the top-level functions that the server can reach

	stateLines map[int]int // filled on first use
	moves      *graph      // likewise
}

// script is a script or a gateway's condition.
type script struct {
	*Source
	unit      *unit
	condition *processxml.Condition // nil for a script
	fault     *js.SyntaxError

	tree     *js.Script
	scopes   *js.Scopes
	calls    []call
	lines    js.Lines    // filled on first use
	named    []reference // likewise
	literals []js.Span   // likewise
}

// call is name(args) or object.name(args).
type call struct {
	node   *js.Node
	object ast.Expression
	name   string
	args   []ast.Expression
}

func newUnit(x *Index, a *Artifact) *unit {
	u := &unit{Artifact: a, index: x, globals: map[string][]value{}}
	for i := range a.Scripts {
		u.add(&script{Source: &a.Scripts[i]})
	}
	if a.Definition != nil {
		for i, c := range a.Definition.Conditions {
			u.add(&script{Source: &Source{Text: c.Expression, Embedded: true}, condition: &a.Definition.Conditions[i]})
		}
	}
	u.findCalled()
	return u
}

func (u *unit) add(s *script) {
	if strings.TrimSpace(s.Text) == "" {
		return
	}
	var err error
	s.unit = u
	if s.tree, err = js.Parse(s.Text); errors.As(err, &s.fault) {
		u.broken = append(u.broken, s)
		return
	}
	u.scripts, s.scopes = append(u.scripts, s), s.tree.Resolve()
	for _, n := range s.scopes.Nodes {
		if c, ok := callOf(n.Node); ok {
			c.node = n
			s.calls = append(s.calls, c)
		}
	}
	for name, v := range s.scopes.Globals {
		if v.Kind != "" || len(v.Values) > 0 {
			u.globals[name] = append(u.globals[name], s.valuesOf(v)...)
		}
	}
}

func callOf(node ast.Node) (call, bool) {
	n, ok := node.(*ast.CallExpression)
	if !ok {
		return call{}, false
	}
	switch callee := n.Callee.(type) {
	case *ast.Identifier:
		return call{name: callee.Name.String(), args: n.ArgumentList}, true
	case *ast.DotExpression:
		return call{object: callee.Left, name: callee.Identifier.Name.String(), args: n.ArgumentList}, true
	}
	return call{}, false
}

// declares reports whether any script of the artifact gives the name a meaning of its own.
func (u *unit) declares(name string) bool {
	_, found := u.globals[name]
	return found
}

// whole reports whether every script of the artifact was read.
func (u *unit) whole() bool {
	return !u.Partial && !slices.ContainsFunc(u.broken, func(s *script) bool { return s.condition == nil })
}

// topFunction returns the name of the top-level function that holds a node, or "".
func topFunction(n *js.Node) string {
	f := n.Function
	for f != nil && f.Function != nil {
		f = f.Function
	}
	if f != nil {
		if declared, ok := f.Parent.Node.(*ast.FunctionDeclaration); ok {
			return declared.Function.Name.Name.String()
		}
	}
	return ""
}

// findCalled follows every mention of a function, from the events and the top-level code.
func (u *unit) findCalled() {
	mentions := map[string][]string{}
	for _, s := range u.scripts {
		for name, v := range s.scopes.Globals {
			if !u.declares(name) {
				continue
			}
			if u.isEntry(name) {
				mentions[""] = append(mentions[""], name)
			}
			for _, use := range v.Uses {
				from := topFunction(use)
				mentions[from] = append(mentions[from], name)
			}
		}
	}
	u.called = map[string]bool{}
	for pending := []string{""}; len(pending) > 0; pending = pending[1:] {
		if name := pending[0]; !u.called[name] {
			u.called[name], pending = true, append(pending, mentions[name]...)
		}
	}
}

// runs reports whether the server can reach a node. Shared libraries hold much code that it cannot.
func (s *script) runs(n *js.Node) bool {
	for f := n.Function; f != nil && f.Function != nil; f = f.Function {
		if declared, ok := f.Parent.Node.(*ast.FunctionDeclaration); ok && len(s.scopes.Variable(declared.Function.Name).Uses) == 0 {
			return false
		}
	}
	return !s.unit.whole() || s.unit.called[topFunction(n)]
}

func (s *script) at(node ast.Node) place { return s.atOffset(s.tree.Offset(node.Idx0())) }

// atName points to the method of a call, which in a long chain is not on the first line.
func (s *script) atName(c call) place {
	if callee, ok := c.node.Node.(*ast.CallExpression).Callee.(*ast.DotExpression); ok {
		return s.at(&callee.Identifier)
	}
	return s.at(c.node.Node)
}

func (s *script) atOffset(offset int) place {
	if s.condition != nil {
		at := s.unit.atCondition(*s.condition)
		at.text = s.Text
		return at
	}
	return placeIn(s.Source, s.lineStarts(), offset)
}

func (s *script) lineStarts() js.Lines {
	if s.lines == nil {
		s.lines = js.LinesOf(s.Text)
	}
	return s.lines
}

// code quotes a node for a message.
func (s *script) code(node ast.Node) string {
	span := s.tree.Span(node)
	text := strings.Join(strings.Fields(s.Text[span.Start:max(span.Start, min(span.End, len(s.Text)))]), " ")
	return fmt.Sprintf("%.60s", text)
}

// correct attaches to a finding the text that --fix writes over a span.
func (s *script) correct(f *Finding, span js.Span, text string) {
	if !s.Embedded {
		f.fix = correction{span, text, s.Source}
	}
}
