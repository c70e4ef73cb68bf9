package jscheck

import (
	"fmt"
	"slices"
	"strings"
	"testing"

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
	"//# sourceMappingURL=missing.map",
}

func TestRhinoSyntaxIsAccepted(t *testing.T) {
	for _, source := range rhinoScripts {
		for _, dialect := range []Dialect{ES5, Fluig2} {
			if report := Check(source, dialect); len(report.Problems) > 0 {
				t.Errorf("%s\n%+v", source, report.Problems)
			}
		}
	}
}

func summary(report Report) string {
	var parts []string
	for _, p := range report.Problems {
		severity := "error"
		if p.Warning {
			severity = "warning"
		}
		parts = append(parts, fmt.Sprintf("%d %s %s", p.Line, severity, p.Rule))
	}
	return strings.Join(slices.Compact(parts), ", ")
}

func TestDialects(t *testing.T) {
	const refused, doubted = "1 error dialect", "1 warning dialect"
	for source, on2 := range map[string]string{
		"let a = 1": "", "const a = 1": "", "for (let i = 0;;) {}": "", "for (const k in o) {}": "", "for (const i = 0;;) {}": "",
		"f(x => x)": "", "a = `x${ {a: `y`}.a }`": "", "for (var a of b) {}": "", "var [a] = b": "", "var {a} = b": "",
		"function f(...a) {}": "", "for (;;) { f(function () { const a = 1 }) }": "",
		"class A {}": refused, "async function f() {}": refused, "f(async () => 1)": refused, "function f(a = 1) {}": refused,
		"f(...a)": refused, "a = [...b]": refused, "a = {[b]: 1}": refused,
		"a = {b}": doubted, "a = {b() {}}": doubted, "a?.b": doubted, "a?.(b)": doubted, "a ?? b": doubted, "a ** 2": doubted, "a ||= 2": doubted,
		"function* f() {}": doubted, "try {} catch {}": doubted, "a = 0b1": doubted, "f(a,)": doubted,
		"while (a) { const b = a }": "1 warning const-in-loop",
	} {
		if got := summary(Check(source, ES5)); got != refused {
			t.Errorf("ES5: %s: got %q", source, got)
		}
		if got := summary(Check(source, Fluig2)); got != on2 {
			t.Errorf("2.0: %s: got %q, want %q", source, got, on2)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for source, line := range map[string]int{
		"a;\nvar b = ;":                       2,
		"a;\r\n\r\nvar b = 'x;":               3,
		"a;\r\rif (":                          3,
		"for each (a in b) {}\nx.*;\nvar 1a;": 3,
		"a;\n<<<<<<< HEAD\nb;":                2,
		"\nvar a = <b><c></b>;":               2,
		"import a from 'b'":                   1,
		"\n" + strings.Repeat("(", 1<<20):     2,
	} {
		if got, want := summary(Check(source, Fluig2)), fmt.Sprintf("%d error syntax", line); got != want {
			t.Errorf("%.40q: got %q, want %q", source, got, want)
		}
	}
}

func TestPasswordLiterals(t *testing.T) {
	report := Check(`var senha = "hunter2";
o.dbPassword = "hunter2";
o = {"client_secret": "hunter2"};
auth.setPassword("hunter2");
o["pwd"] = "hunter2";
var password = "", passwordField = "x", pass = read(); checkPassword("x"); f()[0] = "x";`, ES5)
	var lines []int
	for _, p := range report.Problems {
		lines = append(lines, p.Line)
		if !p.Warning || p.Rule != RulePassword || strings.Contains(p.Message, "hunter2") {
			t.Errorf("got %+v", p)
		}
	}
	if !slices.Equal(lines, []int{1, 2, 3, 4, 5}) {
		t.Errorf("lines = %v", lines)
	}
}

func TestCharacters(t *testing.T) {
	report := Check("a = 'ação – “€”';\n// →\n/* ✓ */ b = '😀→';\nc = '\x01';\nd = '\uFFFD';", ES5)
	if got, want := summary(report), "2 warning character, 3 warning character, 3 error character, 4 error character, 5 warning character"; got != want {
		t.Fatalf("got %q", got)
	}
	if got := report.Problems[2].Message; !strings.HasSuffix(got, `\uD83D\uDE00`) {
		t.Errorf("got %q", got)
	}
}

func TestFunctions(t *testing.T) {
	got := Check("function a() { function inner() {} }\nfunction b() {}", ES5).Functions
	if !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("got %v", got)
	}
}

func TestAnErrorAfterRhinoSyntaxKeepsItsLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "line end")
		valid := strings.Join(rapid.SliceOf(rapid.SampledFrom(rhinoScripts)).Draw(t, "scripts"), end) + end
		want := fmt.Sprintf("%d error syntax", len(lineStarts(valid)))
		if got := summary(Check(valid+"var = 1;", ES5)); got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzCheck(f *testing.F) {
	for _, source := range rhinoScripts {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if masked := string(scan(source).masked); len(masked) != len(source) {
			t.Fatalf("masking changed the length: %q", masked)
		}
		for _, p := range Check(source, Fluig2).Problems {
			if p.Line < 1 || p.Line > len(lineStarts(source)) {
				t.Fatalf("line %d is outside the script", p.Line)
			}
		}
	})
}
