// Command bench measures the built fluig binary against its targets.
//
//	go run ./internal/dev/bench [-binary FILE] [-release FILE] [NAME...]
//
// It prints each figure beside a baseline taken in the same run, and exits 1
// if a target is missed. A benchmark is a file that calls register.
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

var benchmarks = map[string]func(*harness) error{}

func register(name string, run func(*harness) error) { benchmarks[name] = run }

func main() {
	binary := flag.String("binary", "bin/fluig", "the program to measure")
	release := flag.String("release", "", "the last release, built the same way, to compare start-up with")
	flag.Parse()
	if err := run(*binary, *release, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(binary, release string, names []string) error {
	all := slices.Sorted(maps.Keys(benchmarks))
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if benchmarks[name] == nil {
			return fmt.Errorf("no benchmark is named %q: there are %s", name, strings.Join(all, ", "))
		}
	}
	h, err := newHarness(binary, release)
	if err != nil {
		return err
	}
	defer h.close()

	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	printLine("FIGURE", "MEASURED", "BASELINE", "TARGET", "")
	for _, name := range names {
		if err := benchmarks[name](h); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if h.missed > 0 {
		return fmt.Errorf("targets missed: %d", h.missed)
	}
	return nil
}

// figure is one line of the report.
type figure struct {
	name     string
	measured string
	baseline string // empty for none
	target   string // empty for a figure that only informs
	met      bool
}

func (h *harness) report(f figure) {
	verdict := ""
	if f.target != "" {
		verdict = "ok"
		if !f.met {
			verdict = "MISSED"
			h.missed++
		}
	}
	printLine(f.name, f.measured, f.baseline, f.target, verdict)
}

// reportMemory reports a peak against its limit, where the system lets it be measured.
func (h *harness) reportMemory(name string, peak memory, baseline string, limit memory) {
	f := figure{name: name, measured: peak.String(), baseline: baseline}
	if peak > 0 {
		f.target, f.met = "at most "+limit.String(), peak <= limit
	}
	h.report(f)
}

func printLine(name, measured, baseline, target, verdict string) {
	fmt.Println(strings.TrimRight(fmt.Sprintf("%-46s %-20s %-26s %-18s %s", name, measured, baseline, target, verdict), " "))
}
