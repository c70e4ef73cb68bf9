// Command corpus measures the product on a folder of real Studio projects. It works on copies, and reaches no network.
//
//	go run ./internal/dev/corpus [-v] [-only deploy,diagrams,explore,findings] DIR
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

var parts = []string{"datasets", "events", "forms", "mechanisms", "workflow", "wcm"}

// tally counts things by section and reason.
type tally struct {
	mu      sync.Mutex
	counts  map[string]map[string]int
	verbose bool
}

func (t *tally) add(section, reason string, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts[section] == nil {
		t.counts[section] = map[string]int{}
	}
	t.counts[section][reason] += n
}

// note counts one thing, and with -v says where it is.
func (t *tally) note(section, reason, detail string) {
	if t.add(section, reason, 1); t.verbose && detail != "" {
		fmt.Printf("%s\t%s\t%.400s\n", section, reason, strings.Join(strings.Fields(detail), " "))
	}
}

func (t *tally) print() {
	for _, section := range slices.Sorted(maps.Keys(t.counts)) {
		counts, total := t.counts[section], 0
		for _, n := range counts {
			total += n
		}
		fmt.Printf("\n%s: %d\n", section, total)
		for _, reason := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
			fmt.Printf("%7d %5.1f%%  %s\n", counts[reason], 100*float64(counts[reason])/float64(total), reason)
		}
	}
}

func main() {
	t := &tally{counts: map[string]map[string]int{}}
	flag.BoolVar(&t.verbose, "v", false, "name each project or file that is counted as a fault")
	only := flag.String("only", "deploy,diagrams,explore,findings", "what to measure")
	flag.Parse()
	if err := run(t, flag.Arg(0), strings.Split(*only, ",")); err != nil {
		fmt.Fprintln(os.Stderr, "corpus:", err)
		os.Exit(1)
	}
	t.print()
}

func run(t *tally, dir string, measures []string) error {
	roots, err := projectsIn(dir)
	if err != nil || len(roots) == 0 {
		return cmp.Or(err, fmt.Errorf("no project is in %q; use make corpus CORPUS=DIR", dir))
	}
	group, ctx := parallel.WithContext(context.Background())
	group.SetLimit(runtime.NumCPU())
	for _, root := range roots {
		group.Go(func() error { return measure(ctx, t, root, measures) })
	}
	return group.Wait()
}

// projectsIn finds the folders that hold a Studio project's own folders, with something to deploy in them.
func projectsIn(dir string) (roots []string, _ error) {
	err := filepath.WalkDir(dir, func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil || !e.IsDir():
			return err
		case e.Name() == ".git" || e.Name() == "node_modules" || slices.Contains(roots, filepath.Dir(name)) && slices.Contains(parts, e.Name()):
			return fs.SkipDir
		}
		for _, pattern := range []string{"datasets/*.js", "datasets/*/*.js", "forms/*/*.htm*", "workflow/diagrams/*.process", "workflow/scripts/*.js", "wcm/*/*/src"} {
			if found, _ := fs.Glob(os.DirFS(name), pattern); len(found) > 0 { // the patterns are valid
				roots = append(roots, name)
				break
			}
		}
		return nil
	})
	return roots, err
}
