// Package projecttest runs a Fluig Studio project on the stand-in of package fluigtest.
// [Start] is for tests written in Go. [Run] runs the project's own JavaScript tests, as the command fluig test does.
package projecttest

import (
	"context"
	"errors"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/explore"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/suite"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
	"github.com/go-fluig/go-fluig/fluig/project"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/studio"
)

// coverageDir is the folder of a project that gets the pictures.
const coverageDir = "coverage"

// Options says what [Run] does. The zero value runs every test on the stand-in.
type Options struct {
	// Paths holds the project's folder, or some of its tests. With Explore, it may name processes' files.
	Paths        []string
	Encoding     string // of scripts, if not UTF-8
	FluigVersion string // "2.0" for that engine; the default is the one in fluig.toml
	Match        string // a regular expression that picks tests by name, or processes by id

	// Coverage counts the states and links taken, and draws them in the project's folder "coverage".
	Coverage bool
	// Explore runs no test. It drives each process along every link that it can.
	Explore bool
	// Write saves the explored paths as test files. It replaces none.
	Write bool

	// Client, if set, runs on its server the tests that need nothing of the stand-in, and cancels the requests that
	// they leave open. The project must be deployed there. A production server is refused.
	Client *fluig.Client
	// DryRun only lists which tests would run on the server.
	DryRun bool
}

// Run runs a project's tests, or explores its processes. A test that fails is no error: see [Report.OK].
// With [fluig.ErrPartial] it also returns the report.
func Run(ctx context.Context, files project.Files, opts Options) (*Report, error) {
	started := time.Now()
	match, err := regexp.Compile("(?i)" + opts.Match)
	switch {
	case err != nil:
		return nil, fluig.Errorf(fluig.ErrInvalid, "the pattern of names is no regular expression: %w", err)
	case opts.Write && !opts.Explore:
		return nil, fluig.Errorf(fluig.ErrInvalid, "only explored paths can be written").WithHint("add %s", hint.Arg("explore").InGo("Options.Explore"))
	case opts.Client != nil && (opts.Explore || opts.Coverage):
		return nil, fluig.Errorf(fluig.ErrInvalid, "exploring and coverage work only on the stand-in").WithHint("leave out %s", hint.Arg("env").InGo("Options.Client"))
	case opts.Client != nil && opts.Client.Config().Production:
		return nil, fluig.Errorf(fluig.ErrInvalid, "%s is production, and tests open real requests", opts.Client.Config().Name).WithHint("use a test server")
	}
	contents, err := studio.ReadContents(files, studio.Options{Paths: opts.Paths, Encoding: opts.Encoding, FluigVersion: opts.FluigVersion})
	if err != nil {
		return nil, err
	}
	r := &run{Options: opts, files: files, project: world.Load(contents), match: match, Report: &Report{Tests: []Test{}, Processes: []Process{}}}
	if opts.Explore {
		err = r.explore(ctx)
	} else {
		err = r.test(ctx)
	}
	if ctx.Err() != nil && err == nil {
		err = fluig.Errorf(fluig.ErrCanceled, "%w", ctx.Err())
	}
	if !r.DryRun { // a dry run must give the same answer twice, or its plan token would never match
		r.Seconds = time.Since(started).Round(time.Millisecond).Seconds()
	}
	if err != nil && !errors.Is(err, fluig.ErrPartial) {
		return nil, err
	}
	return r.Report, err
}

type run struct {
	Options
	*Report
	files   project.Files
	project *world.Project
	match   *regexp.Regexp
}

// inParallel maps items on all cores, and keeps their order.
func inParallel[T, R any](ctx context.Context, items []T, work func(T) R) []R {
	results := make([]R, len(items))
	group, _ := parallel.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() error {
			results[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // the work returns no error
	return results
}

func (r *run) test(ctx context.Context) (err error) {
	if len(r.project.Tests) == 0 {
		return fluig.Errorf(fluig.ErrNotFound, "%s has no test", path.Join(r.project.Root, studio.TestsDir)).
			WithHint("write one in a file NAME%s there, or run the processes with no test: add %s", studio.TestSuffix, hint.Arg("explore").InGo("Options.Explore"))
	}
	var mu sync.Mutex
	coverage := map[string]world.Coverage{}
	for _, p := range r.project.Processes {
		coverage[p.ID] = world.NewCoverage()
	}
	runner := suite.Runner{Project: r.project, Wanted: func(_, name string) bool { return r.match.MatchString(name) }, Ended: func(w *world.World) {
		mu.Lock()
		defer mu.Unlock()
		for _, request := range w.BPM.Requests {
			coverage[request.ProcessID].Add(request, w.Model(request))
		}
	}}
	r.Tests = slices.Concat(inParallel(ctx, r.project.Tests, func(file studio.File) []Test { return runner.Run(ctx, file) })...)
	if len(r.Tests) == 0 && ctx.Err() == nil {
		return fluig.Errorf(fluig.ErrNotFound, "no test's name matches %q", r.Match)
	}
	if r.Client != nil {
		err = r.testOnServer(ctx)
	}
	r.count()
	for _, p := range r.project.Processes {
		if r.Coverage && err == nil {
			r.Processes = append(r.Processes, p.Survey(coverage[p.ID]))
			err = r.draw(p, coverage[p.ID])
		}
	}
	return err
}

// testOnServer replaces the results from the stand-in, which have shown what each test needs.
func (r *run) testOnServer(ctx context.Context) error {
	remote := suite.NewRemote(ctx, r.Client, r.project)
	runner := suite.Runner{Project: r.project, Remote: remote, Ended: func(*world.World) { remote.CleanUp() }}
	wanted := map[[2]string]bool{}
	for _, t := range r.Tests {
		wanted[[2]string{t.File, t.Name}] = !t.NeedsStandIn && t.Status != suite.Skipped
	}
	runner.Wanted = func(file, name string) bool { return wanted[[2]string{file, name}] && !remote.IsLost() }
	for i, t := range r.Tests {
		r.Tests[i] = Test{File: t.File, Name: t.Name, Status: suite.Skipped, Message: "it needs the stand-in"}
		if runner.Wanted(t.File, t.Name) {
			r.Tests[i].Message = "it would run on " + r.Client.Config().Name
		}
	}
	if r.DryRun {
		return nil
	}
	if err := r.Client.Ping(ctx); err != nil {
		return err
	}
	r.Tests = slices.DeleteFunc(r.Tests, func(t Test) bool { return runner.Wanted(t.File, t.Name) })
	for _, file := range r.project.Tests {
		r.Tests = append(r.Tests, runner.Run(ctx, file)...)
	}
	slices.SortStableFunc(r.Tests, func(a, b Test) int { return strings.Compare(a.File, b.File) })
	if remote.IsLost() {
		return fluig.Errorf(fluig.ErrPartial, "the tests were stopped: %s", strings.Join(remote.Doubts, "; ")).WithHint("look with %s", hint.Command("request list"))
	}
	return nil
}

func (r *run) draw(p *world.Process, coverage world.Coverage) error {
	if p.Version == nil {
		return nil
	}
	picture, err := p.Draw(coverage)
	if err == nil {
		return r.write(path.Join(r.project.Root, coverageDir, ged.SafeName(p.ID)+".svg"), picture)
	}
	r.Warnings = append(r.Warnings, p.String()+" cannot be drawn: "+err.Error())
	return nil
}

func (r *run) write(name string, data []byte) error {
	r.Files = append(r.Files, name)
	return r.files.WriteFile(name, data)
}

func (r *run) explore(ctx context.Context) error {
	chosen := slices.DeleteFunc(slices.Clone(r.project.Processes), func(p *world.Process) bool { return !p.Selected || !r.match.MatchString(p.ID) })
	if len(chosen) == 0 {
		return fluig.Errorf(fluig.ErrNotFound, "there is no process to explore")
	}
	for i, found := range inParallel(ctx, chosen, func(p *world.Process) explore.Result { return explore.Process(ctx, r.project, p) }) {
		if r.Processes = append(r.Processes, found.Survey); ctx.Err() != nil {
			continue
		}
		if r.Coverage {
			if err := r.draw(chosen[i], found.Coverage); err != nil {
				return err
			}
		}
		if !r.Write || found.Tests() == "" {
			continue
		}
		name := path.Join(r.project.Root, studio.TestsDir, ged.SafeName(found.ID)+".explored"+studio.TestSuffix)
		if _, err := r.files.Stat(name); err == nil {
			r.Warnings = append(r.Warnings, name+" exists and was kept; rename or delete it to get a new one")
		} else if err := r.write(name, []byte(found.Tests())); err != nil {
			return err
		}
	}
	return nil
}
