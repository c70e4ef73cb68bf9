package js

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"pgregory.net/rapid"
)

var rhinoScripts = []string{
	`for each (var row in rows) { log.info(row); }`,
	`for each(row in rows) /a'b/.test(row);`,
	`var all = xml.*; var n = xml.*::Body.*::result.length();`,
	`var id = xml.item.@id, any = xml.@*, named = xml.@["a-b"];`,
	`var found = xml..item.(@id == "1").name; var deep = xml..*;`,
	`var soap = new Namespace("u"); var body = xml.soap::Body; var c = xml.soap::["x"];`,
	`default xml namespace = "http://example.com";`,
	"var order = <order id={a > 1 ? 'x' : \"y\"}>\n<!-- <b> --><line n='>'/>it's {n < 2}<![CDATA[<]]></order>;",
	`var list = <><a/><b/></>; return_ = <a/>.name();`,
	`try { a(); } catch (e if e instanceof java.io.IOException) { b(); } catch (e) { c(); }`,
	`var task = new java.lang.Runnable() { run: function () { log.info("x"); } };`,
	`importPackage(java.util); var c = java.lang.String.class; file.delete(); x.default = Packages.a.import.B;`,
	`var half = a / 2, text = "for each // <a>", r = /[/]<b>/g; i++ / 2; 1..toString(); for each (x in y) z(1.5);`,
	"var s = 'a\\\r\nb'; // it's\rfor each (x in y) { /* ' */ }",
	`switch (a) { case 1: break; default: b = a < c ? { get x() { return 1; } } : [1, , 010, 0xAB,]; }`,
	`var let_ = 1, async = 2, await = 3, of = 4, each = 5, ação = each << 2;`,
	`const a; var o = {const: 1, let: 2}; o.const = o.let; for (const k in o) {}`,
	`try { a(); } catch (e if e.a) {} /* next */ catch (f if (f.b)) {} finally { c(); }`,
	"//# sourceMappingURL=missing.map",
}

func parse(t *testing.T, source string) *Script {
	t.Helper()
	s, err := Parse(source)
	if err != nil {
		t.Fatalf("%s\n%v", source, err)
	}
	return s
}

func TestRhinoSyntaxCompiles(t *testing.T) {
	for _, source := range rhinoScripts {
		if _, err := goja.CompileAST(parse(t, source).Runnable("a"), false); err != nil {
			t.Errorf("%s\n%v", source, err)
		}
	}
}

// fakeXML records what lowered E4X asks of the host.
const fakeXML = `function XML(text) { this.text = text; }
var XMLList = XML;
function path(trail) {
	return new Proxy({}, {get: function (_, key) {
		if (key === "trail") return trail;
		if (key === "descendants") return function (name) { return path(trail + "//" + name); };
		if (key === "__filter") return function (test) { return path(trail + "[" + test({"@id": 1, price: 2}) + "]"); };
		return path(trail + "/" + key);
	}});
}
var x = path("");`

func TestLoweredScriptsRunAsOnRhino(t *testing.T) {
	const catches = `function f(v) { try { throw v } catch (e if e == 1) { return "a" } catch (g if g == 2) { return "b" + g } `
	for source, want := range map[string]string{
		`var s = ""; for each (var v in [1, , 2]) s += v; for each (v in {a: 3}) s += v; for each (v in null) s += v; s`: "123",
		`var s = ""; for each (var v in "a" in {a: 1} ? [1] : [2]) for each (w in [v, v]) s += w; s`:                     "11",
		`"for each (item in list)" + /for each (a in b)/.source`:                                                         "for each (item in list)for each (a in b)",
		catches + `catch (h) { return "c" + h } }; f(1) + f(2) + f(3)`:                                                   "ab2c3",
		catches + `finally { n++ } }; var n = 0; try { f(3) } catch (e) { e + ":" + n }`:                                 "3:1",
		`function R(a, b) { this.n = (b || a).n } new R() { n: 1 }.n + new R(0) { n: 2 }.n`:                              "3",
		`var s = ""; for (var i = 0; i < 3; i++) { const c = i + 5; let d = i; s += c + "" + d } s`:                      "505152",
		`const c = 1; c = 2; c += 3; c++; function f(c) { c = 7; return c } c + ":" + f()`:                               "1:7",
		`function f() { if (true) { const c = g(); function g() { return 4 } } return c + g() } f()`:                     "8",
		`x.a.*.@id.trail + x.@*.trail + x.@["a" + "b"].trail`:                                                            "/a/*/@id/@*/@ab",
		`var ns = "u"; x.ns::a.*::b.ns::["c"].@ns::d.trail`:                                                              "/{u}a/{*}b/{u}c/@{u}d",
		`x..a..*..@id..*::b.trail`:                                   "//a//*//@id//{*}b",
		`x.a.(@id == 1 && price > 1).b.trail`:                        "/a[true]/b",
		`var v = '<"&'; <a b={v} c='{'>{v}<d/>{ {n: 1}.n }</a>.text`: `<a b="&lt;&quot;&amp;" c='{'>&lt;"&amp;<d/>1</a>`,
	} {
		vm := goja.New()
		program, err := goja.CompileAST(parse(t, source).Runnable("a"), false)
		if err == nil {
			_, err = vm.RunString(Prelude + fakeXML)
		}
		if err != nil {
			t.Fatalf("%s\n%v", source, err)
		}
		if got, err := vm.RunProgram(program); err != nil || got.String() != want {
			t.Errorf("%s\ngot %v, %v; want %s", source, got, err, want)
		}
	}
}

func errorLine(source string) int {
	_, err := Parse(source)
	if syntax, ok := errors.AsType[*SyntaxError](err); ok {
		return syntax.Line
	}
	return 0
}

func TestSyntaxErrors(t *testing.T) {
	for source, line := range map[string]int{
		"a;\nvar b = ;":                       2,
		"a;\r\n\r\nvar b = 'x;":               3,
		"a;\r\rif (":                          3,
		"for each (a in b) {}\nx.*;\nvar 1a;": 3,
		"a;\n<<<<<<< HEAD\nb;":                2,
		"\nvar a = <b><c></b>;":               2,
		"a = <b>\n{1 +}</b>;":                 2,
		"\nfor each (;;) {}":                  2,
		"\nx..;":                              2,
		"import a from 'b'":                   1,
		"\n" + strings.Repeat("(", 1<<20):     2,
	} {
		if got := errorLine(source); got != line {
			t.Errorf("%.40q: error on line %d, want %d", source, got, line)
		}
	}
}

func TestLinesSurviveLowering(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		valid := strings.Join(rapid.SliceOf(rapid.SampledFrom(rhinoScripts)).Draw(t, "scripts"), end) + end
		want := len(LinesOf(valid))
		if got := errorLine(valid + "var = 1;"); got != want {
			t.Fatalf("error on line %d, want %d", got, want)
		}
		s, err := Parse(valid + "last")
		if err != nil {
			t.Fatal(err)
		}
		last := s.Program.Body[len(s.Program.Body)-1]
		span, seenByGoja := s.Span(last), s.Runnable("a").File.Position(int(last.Idx0())-1).Line
		if s.Line(last) != want || seenByGoja != want || s.Source[span.Start:span.End] != "last" {
			t.Fatalf("line %d, %d for goja, span %v; want line %d", s.Line(last), seenByGoja, span, want)
		}
	})
}

func TestScopes(t *testing.T) {
	s := parse(t, `var a = 1; b = 2;
function f(a, {p}) { a = 3; if (a) { let b = 4; b += 5; const c = 6 } use(a, b, c, p, later, f); var later; }
try {} catch (b) { use(b) }
for (const k in o) use(k, a, {z}, o.a)`)
	scopes := s.Resolve()
	var got []string
	Walk(s.Program, func(n ast.Node) bool {
		if call, ok := n.(*ast.CallExpression); ok {
			Walk(call, func(n ast.Node) bool {
				if v := scopes.Variable(n); v != nil && v.Name != "use" {
					got = append(got, fmt.Sprintf("%s %s %v %d", v.Name, v.Kind, v.Global, len(v.Values)))
				}
				return true
			})
		}
		return true
	})
	const want = "a parameter false 2, b  true 1, c const false 1, p parameter false 1, later var false 0, f function true 1, " +
		"b parameter false 1, k const true 1, a var true 1, z  true 0, o  true 0"
	if strings.Join(got, ", ") != want {
		t.Errorf("got  %s\nwant %s", strings.Join(got, ", "), want)
	}
}

func FuzzParse(f *testing.F) {
	for _, source := range rhinoScripts {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, err := Parse(source)
		if err == nil {
			s.Runnable("a")
		} else if line := errorLine(source); line < 1 || line > len(LinesOf(source)) {
			t.Fatalf("line %d is outside the script", line)
		}
	})
}
