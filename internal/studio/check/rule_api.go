package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
)

var unknownMember = &Rule{
	Name: "unknown-member", Level: Warning, Strict: true,
	Finds: "A call to a method that `hAPI` or `form` does not have.",
	Why:   "The call throws a TypeError.",
	Fix:   "Correct the name. `--fix` corrects its letter case.",
	run: eachScript(func(s *script, found report) {
		for _, c := range s.calls {
			object, members := s.object(c.object), hAPIMembers
			if object == "form" {
				members = formMembers
			}
			if object == "" || slices.Contains(members, c.name) || slices.Contains(objectMembers, c.name) || !s.runs(c.node) {
				continue
			}
			advice := suggestion(c.name, members, "see the methods in Fluig's reference")
			if other := map[string]string{"hAPI.getValue": "getCardValue, or the global getValue", "hAPI.setValue": "setCardValue",
				"form.getCardValue": "getValue", "form.setCardValue": "setValue"}[object+"."+c.name]; other != "" {
				advice = "did you mean " + other + "?"
			}
			f := found(s.atName(c), "%s has no method %s, so the call throws a TypeError; %s", object, c.name, advice)
			if right := sameButForCase(c.name, members); right != "" {
				s.correct(f, s.tree.Span(&c.node.Node.(*ast.CallExpression).Callee.(*ast.DotExpression).Identifier), right)
			}
		}
	}),
}

func sameButForCase(name string, known []string) string {
	if i := slices.IndexFunc(known, func(other string) bool { return strings.EqualFold(name, other) }); i >= 0 {
		return known[i]
	}
	return ""
}

var unknownKey = &Rule{
	Name: "unknown-key", Level: Warning,
	Finds: "A key that the global `getValue` does not have, such as `WKNumProcess`. Global events are not checked.",
	Why:   "The script gets null.",
	Fix:   "Correct the key. `--fix` corrects its letter case. For a field, use `form.getValue` or `hAPI.getCardValue`.",
	run: eachScript(func(s *script, found report) {
		for _, c := range s.calls {
			key := s.key(c.node.Node)
			if key == "" || s.unit.Kind == Event || slices.Contains(valueKeys, key) || !s.runs(c.node) {
				continue
			}
			advice := suggestion(key, valueKeys, "see the keys in Fluig's reference")
			if reader := map[Kind]string{Form: "form.getValue", Process: "hAPI.getCardValue"}[s.unit.Kind]; reader != "" && !strings.HasPrefix(strings.ToUpper(key), "WK") {
				advice = "for a field, use " + reader
			}
			f := found(s.at(c.args[0]), "getValue has no key %q here, so it gives null; %s", key, advice)
			if right := sameButForCase(key, valueKeys); strings.HasPrefix(right, "WK") && is[*ast.StringLiteral](c.args[0]) {
				span := s.tree.Span(c.args[0])
				span.Start, span.End = span.Start+1, span.End-1
				s.correct(f, span, right)
			}
		}
	}),
}

var wrongContext = &Rule{
	Name: "wrong-context", Level: Warning, Strict: true,
	Finds: "`form` outside a form event. Also, always as a warning, `hAPI` in a form event or a dataset.",
	Why:   "The server does not provide that object there, so the script throws or gets null.",
	Fix:   "Use `form.getValue` in form events, and `hAPI.getCardValue` in process events.",
	run: eachScript(func(s *script, found report) {
		kind := s.unit.Kind
		for _, c := range s.calls {
			switch {
			case c.object == nil:
			case kind != Form && s.isServers(c.object, "form") && s.runs(c.node) && !s.testsType(s.scopes.Globals["form"]):
				advice := "pass the value in another way"
				if kind == Process || kind == Mechanism {
					advice = "use hAPI.getCardValue or hAPI.setCardValue"
				}
				found(s.at(c.object), "only form events have form, so this throws a ReferenceError; %s", advice)
			case (kind == Form || kind == Dataset) && s.isServers(c.object, "hAPI") && s.runs(c.node) && !s.testsType(s.scopes.Globals["hAPI"]):
				advice := map[Kind]string{Form: "use form.getValue or form.setValue", Dataset: "pass the value as a constraint"}[kind]
				found(s.at(c.object), "hAPI belongs to process events, so in a %s this throws or gives null; %s", kind, advice).mildIf(true)
			}
		}
	}),
}

var valuesColumn = &Rule{
	Name: "values-column", Level: Warning, Strict: true,
	Finds: "A column read by name from a dataset's `values`, as in `ds.values[0].NAME`.",
	Why:   "That works only in the browser. On the server a row is a Java array, and the name throws.",
	Fix:   "Use `ds.getValue(row, \"NAME\")`.",
	run: eachScript(func(s *script, found report) {
		if !strings.Contains(s.Text, "values") {
			return
		}
		for _, n := range s.scopes.Nodes {
			var row ast.Expression
			switch member := n.Node.(type) {
			case *ast.DotExpression:
				row = member.Left
			case *ast.BracketExpression:
				row = member.Left
			default:
				continue
			}
			column := nameOf(n.Node)
			called, isCall := n.Parent.Node.(*ast.CallExpression)
			if _, err := strconv.Atoi(column); column == "" || column == "length" || err == nil || isCall && called.Callee == n.Node {
				continue
			}
			if s.always(row, isRow) && s.runs(n) {
				found(s.at(n.Node), "on the server a row of values is a Java array, so the name %s throws; use getValue(row, %q) on the dataset", column, column)
			}
		}
	}),
}

func isRow(v value, _ func(ast.Expression) bool) bool {
	index, ok := v.e.(*ast.BracketExpression)
	return ok && v.always(index.Left, isValues)
}

func isValues(v value, _ func(ast.Expression) bool) bool {
	dot, ok := v.e.(*ast.DotExpression)
	return ok && nameOf(dot) == "values" &&
		v.always(dot.Left, func(v value, _ func(ast.Expression) bool) bool { return v.methodOf() == "DatasetFactory.getDataset" })
}
