package ged_test

import (
	"io/fs"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/ged"
	"pgregory.net/rapid"
)

func TestSafeName(t *testing.T) {
	for name, want := range map[string]string{
		"Relatório 2026.pdf":               "Relatório 2026.pdf",
		"Relato\u0301rio":                  "Relatório",
		"../../etc/passwd":                 ".._.._etc_passwd",
		`C:\Windows\x.dll`:                 "C__Windows_x.dll",
		"NF 12/2026: \"final\"?":           "NF 12_2026_ _final__",
		"a\x00b\x1b[2J\xff":                "a_b_[2J_",
		"nota\u202efdp.exe":                "nota_fdp.exe",
		"":                                 "_",
		"..":                               "_",
		"..config":                         "..config",
		" fim. . ":                         "fim",
		"con":                              "_con",
		"Nul .tar.gz":                      "_Nul .tar.gz",
		"COM1.txt":                         "_COM1.txt",
		"lpt²":                             "_lpt²",
		"COM10":                            "COM10",
		"contrato.txt":                     "contrato.txt",
		".Git.":                            "_.Git",
		strings.Repeat("é", 150) + ".xlsx": strings.Repeat("é", 97) + ".xlsx",
	} {
		if got := ged.SafeName(name); got != want {
			t.Errorf("SafeName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestDistinctName(t *testing.T) {
	for name, want := range map[string]string{"a/b.pdf": "a_b (7).pdf", "Notas": "Notas (7)", ".env": ".env (7)"} {
		if got := ged.DistinctName(name, 7, func(n string) bool { return n == ged.SafeName(name) }); got != want {
			t.Errorf("DistinctName(%q) = %q, want %q", name, got, want)
		}
	}
}

func checkSafeName(t interface{ Fatalf(string, ...any) }, name string) {
	got := ged.SafeName(name)
	if !fs.ValidPath(got) || len(got) > 200 || strings.ContainsAny(got, "<>:\"/\\|?*\x00\n") ||
		strings.HasSuffix(got, ".") || strings.HasSuffix(got, " ") {
		t.Fatalf("SafeName(%q) = %q, which is not a safe path element", name, got)
	}
	if again := ged.SafeName(got); again != got {
		t.Fatalf("SafeName changes its own result %q to %q", got, again)
	}
}

func TestSafeNameIsAlwaysOneElement(t *testing.T) {
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{".", " ", "/", "CON", ".git", strings.Repeat("ç", 99)}))
	rapid.Check(t, func(t *rapid.T) {
		checkSafeName(t, strings.Join(rapid.SliceOfN(piece, 0, 6).Draw(t, "pieces"), ""))
	})
}

func FuzzSafeName(f *testing.F) {
	f.Add("../CON .txt ")
	f.Add("CON" + strings.Repeat(" ", 300) + "x.txt")
	f.Fuzz(func(t *testing.T, name string) { checkSafeName(t, name) })
}
