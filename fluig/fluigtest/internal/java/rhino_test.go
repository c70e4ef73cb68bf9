package java_test

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

// probe is an expression, or a function body, and what Rhino makes of it.
type probe struct{ code, want string }

// call returns the JavaScript that gives the probe's outcome.
func (p probe) call() string {
	body := p.code
	if !strings.HasSuffix(body, ";") && !strings.HasSuffix(body, "}") {
		body = "return " + body
	}
	return "outcome(function () { " + body + " })"
}

func readProbes(t *testing.T) (prelude string, probes []probe) {
	t.Helper()
	shared, preludeErr := os.ReadFile("testdata/prelude.js")
	table, tableErr := os.ReadFile("testdata/probes.txt")
	if err := cmp.Or(preludeErr, tableErr); err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(table)) {
		if code, want, ok := strings.Cut(strings.TrimRight(line, "\r\n"), "  => "); ok {
			probes = append(probes, probe{code, want})
		}
	}
	if len(probes) == 0 {
		t.Fatal("there are no probes")
	}
	return string(shared), probes
}

func TestProbesOnTheStandIn(t *testing.T) {
	t.Parallel()
	prelude, probes := readProbes(t)
	for _, p := range probes {
		t.Run("", func(t *testing.T) {
			defer func() {
				if stop := recover(); stop != nil {
					t.Errorf("%s\npanics with %v", p.code, stop)
				}
			}()
			vm := java.New(java.Options{Now: time.Now, Modern: true, Global: func(string) any { return nil }, Class: func(string) *java.Class { return nil }})
			program, err := java.Compile("probe", prelude+p.call())
			if err != nil {
				t.Fatalf("%s\n%v", p.code, err)
			}
			if got, err := vm.Run(program); err != nil || got.String() != p.want {
				t.Errorf("%s\n got %v, %v\nwant %s", p.code, got, err, p.want)
			}
		})
	}
}

func TestProbesOnRhino(t *testing.T) {
	t.Parallel()
	const engine = "/usr/share/java/js.jar"
	jvm, javaErr := exec.LookPath("java")
	_, engineErr := os.Stat(engine)
	if err := cmp.Or(javaErr, engineErr); err != nil && os.Getenv("FLUIG_TEST_RHINO") == "1" {
		t.Fatalf("this check needs Debian's rhino: %v", err)
	} else if err != nil || testing.Short() {
		t.Skip("this check needs Debian's rhino, and is slow")
	}
	source, probes := readProbes(t)
	for _, p := range probes {
		source += "print(" + p.call() + ");\n"
	}
	file := filepath.Join(t.TempDir(), "probes.js")
	if err := os.WriteFile(file, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	out, err := exec.CommandContext(t.Context(), jvm, "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8",
		"-Duser.language=pt", "-Duser.country=BR", "-Duser.timezone=America/Sao_Paulo",
		"-cp", engine, "org.mozilla.javascript.tools.shell.Main", "-version", "200", "-opt", "-1", "-encoding", "UTF-8", file).Output()
	lines := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n")
	if err != nil || len(lines) != len(probes) {
		t.Fatalf("Rhino gave %v and\n%s", err, out)
	}
	for i, p := range probes {
		if lines[i] != p.want {
			t.Errorf("%s\n got %s\nwant %s", p.code, lines[i], p.want)
		}
	}
}
