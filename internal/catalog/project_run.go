package catalog

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
)

type testInput struct {
	Paths []string `json:"paths,omitempty" arg:"path" path:"dir" help:"A project's folder, or some of its tests or processes; the working directory if none"`
	Run   string   `json:"run,omitempty" help:"Only the tests, or processes, whose name matches this regular expression"`
	scriptEngine
	Coverage bool   `json:"coverage,omitempty" help:"Count the states and links taken, and draw them in the folder coverage"`
	Explore  bool   `json:"explore,omitempty" help:"Run no test: drive each process along every link, and report what breaks"`
	Write    bool   `json:"write,omitempty" help:"Save the explored paths as test files"`
	JUnit    string `json:"junit,omitempty" tool:"-" path:"write" help:"Also write the results to this file, as JUnit XML"`
	Watch    bool   `json:"watch,omitempty" tool:"-" help:"Run again after each save, until Ctrl-C"`
}

// testResult adds what GitHub Actions shows in a pull request.
type testResult struct {
	*projecttest.Report
	annotations string
}

func (r testResult) Prose(format string) string {
	if format != "text" {
		return r.Report.Prose(format)
	}
	return r.annotations + r.Report.Prose(format)
}

var _ = define(op.Spec{
	Tool: "fluig_project_test", Command: "test", Toolset: "project", Env: op.EnvToWrite, Writes: op.ConfirmAlways, OwnDryRun: true, WritesFiles: true,
	Summary: "Run a project's tests, or explore its processes, offline",
	Notes: "It runs tests/**/*.test.js on the built-in engine; tests/testing.d.ts has their API. Leave env out: with it, the tests that use no stub " +
		"open real requests on that server, which must not be production.",
	Example: "fluig test\nfluig test --run approved --coverage\nfluig test --explore --format json",
	List:    "tests", Columns: []string{"status", "file", "name", "message"},
	Formats: []string{"text", "junit"}, DefaultFormat: "text",
}, testProject)

func testProject(ctx context.Context, c *op.Call, in testInput) (testResult, error) {
	if in.Watch && c.Client != nil {
		return testResult{}, fluig.Errorf(fluig.ErrInvalid, "tests are watched only on the stand-in")
	} else if in.Watch {
		return watchTests(ctx, c, in)
	}
	return runTests(ctx, c, in)
}

func runTests(ctx context.Context, c *op.Call, in testInput) (result testResult, err error) {
	result.Report, err = projecttest.Run(ctx, c.Files, projecttest.Options{
		Paths: in.Paths, Encoding: c.Encoding(), FluigVersion: in.FluigVersion, Match: in.Run,
		Coverage: in.Coverage, Explore: in.Explore, Write: in.Write, Client: c.Client, DryRun: c.DryRun,
	})
	if result.Report == nil {
		return result, err
	}
	if inRepository := repositoryPaths(c); inRepository != nil {
		result.annotations = result.Annotations(inRepository)
	}
	if in.JUnit != "" && !c.DryRun {
		err = cmp.Or(err, c.Files.WriteFile(in.JUnit, []byte(result.Prose("junit"))))
	}
	if !c.Shell && len(result.Tests) > 50 { // the counts tell of the rest
		result.Tests = slices.DeleteFunc(result.Tests, func(t projecttest.Test) bool { return t.Status == "passed" && len(t.Warnings) == 0 })
	}
	switch {
	case err != nil || result.OK():
	case in.Explore:
		err = fluig.Errorf(op.ErrFindings, "a process has errors, or uses something that the stand-in lacks")
	default:
		err = fluig.Errorf(op.ErrFindings, "%d of %d tests failed", result.Failed, result.Failed+result.Passed)
	}
	return result, op.WithResult(err)
}

// watchTests shows each run as it ends, and returns the last one.
func watchTests(ctx context.Context, c *op.Call, in testInput) (last testResult, lastErr error) {
	contents, err := studio.ReadContents(c.Files, studio.Options{Paths: in.Paths, Encoding: c.Encoding()})
	if err != nil {
		return last, err
	}
	watcher, err := contents.Watch()
	for ticks := time.Tick(watchInterval); err == nil; _, err = watcher.Next(ctx, ticks) {
		result, failed := runTests(ctx, c, in)
		if ctx.Err() != nil && last.Report != nil {
			break
		}
		text := c.Failure(cmp.Or(failed, context.Canceled)).Message
		if last, lastErr = result, failed; result.Report != nil {
			text = strings.TrimSpace(result.Report.Prose("text"))
		}
		c.Notef("%s\n%s\nwatching until Ctrl-C", time.Now().Format(time.TimeOnly), text)
	}
	if ctx.Err() == nil {
		return last, err
	}
	return last, lastErr
}
