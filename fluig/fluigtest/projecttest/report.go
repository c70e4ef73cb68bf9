package projecttest

import (
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/suite"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
	"github.com/go-fluig/go-fluig/internal/studio"
)

type (
	// Test has a File, a Name and a Status: "passed", "failed", "unsupported" or "skipped". A failure has a Line and a Message.
	Test = suite.Result
	// Process has an ID, the counts Links and LinksTaken, and after exploring the lists Errors and Unsupported.
	Process = world.Survey
)

// Report is the result of [Run]. As JSON, it is what fluig test prints.
type Report struct {
	Tests     []Test    `json:"tests"`
	Passed    int       `json:"passed"`
	Failed    int       `json:"failed"` // the unsupported ones too
	Skipped   int       `json:"skipped"`
	Processes []Process `json:"processes"`
	Seconds   float64   `json:"seconds"`
	Files     []string  `json:"files,omitempty"` // that were written
	Warnings  []string  `json:"warnings,omitempty"`
}

func isFailure(t Test) bool { return t.Status == suite.Failed || t.Status == suite.Unsupported }

func (r *Report) count() {
	for _, t := range r.Tests {
		switch {
		case isFailure(t):
			r.Failed++
		case t.Status == suite.Passed:
			r.Passed++
		default:
			r.Skipped++
		}
	}
}

// OK reports whether no test failed, and no process has an error or something unsupported.
func (r *Report) OK() bool {
	return r.Failed == 0 && !slices.ContainsFunc(r.Processes, func(p Process) bool { return len(p.Errors)+len(p.Unsupported) > 0 })
}

// Prose words the report for a person, or with the format "junit" for a CI server.
func (r *Report) Prose(format string) string {
	if format == "junit" {
		return r.junit()
	}
	var lines []string
	for _, t := range r.Tests {
		label := map[string]string{suite.Passed: "ok  ", suite.Failed: "FAIL", suite.Unsupported: "UNSUPPORTED", suite.Skipped: "skip"}[t.Status]
		lines = append(lines, label+" "+t.File+": "+t.Name)
		for line := range strings.Lines(details(t)) {
			lines = append(lines, "     "+strings.TrimSuffix(line, "\n"))
		}
	}
	for _, p := range r.Processes {
		lines = append(lines, processLines(p)...)
	}
	for _, name := range r.Files {
		lines = append(lines, "wrote "+name)
	}
	total := fmt.Sprintf("%d passed, %d failed, %d skipped", r.Passed, r.Failed, r.Skipped)
	if len(r.Tests) == 0 {
		var links, taken, errors int
		for _, p := range r.Processes {
			links, taken, errors = links+p.Links, taken+p.LinksTaken, errors+len(p.Errors)
		}
		total = fmt.Sprintf("links taken: %d of %d; errors: %d", taken, links, errors)
	}
	return strings.Join(append(lines, fmt.Sprintf("%s (%.2f s)\n", total, r.Seconds)), "\n")
}

func details(t Test) string {
	var lines []string
	if t.Line > 0 && isFailure(t) {
		lines = append(lines, fmt.Sprintf("%s:%d: %s", t.File, t.Line, t.Message))
	} else if t.Message != "" {
		lines = append(lines, t.Message)
	}
	if t.Expected != "" {
		lines = append(lines, "expected: "+t.Expected, "got:      "+t.Got)
	}
	lines = append(lines, t.Paths...)
	for _, line := range t.Log {
		lines = append(lines, "log: "+line)
	}
	for _, warning := range t.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return strings.Join(lines, "\n")
}

func processLines(p Process) []string {
	const most = 10
	lines := []string{fmt.Sprintf("process %s: %d of %d states, %d of %d links", p.ID, p.StatesTaken, p.States, p.LinksTaken, p.Links)}
	for _, list := range []struct {
		label    string
		problems []world.Problem
	}{{"error", p.Errors}, {"unsupported", p.Unsupported}, {"may come from invented data", p.Doubtful}} {
		for _, problem := range list.problems {
			lines = append(lines, "  "+list.label+": "+describe(problem))
		}
	}
	for _, refusal := range p.Refusals {
		lines = append(lines, "  refused in "+refusal)
	}
	for _, link := range p.NotTaken[:min(len(p.NotTaken), most)] {
		lines = append(lines, "  not taken: "+link)
	}
	if more := len(p.NotTaken) - most; more > 0 {
		lines = append(lines, fmt.Sprintf("  not taken: %d more", more))
	}
	return lines
}

func describe(p world.Problem) string {
	text := p.File
	if p.Line > 0 {
		text += fmt.Sprint(":", p.Line)
	}
	if text += ": " + p.Message; p.Event != "" {
		text += ", in " + p.Event
	}
	for i, name := range slices.Sorted(maps.Keys(p.Fields)) {
		text += fmt.Sprintf("%s %s = %q", map[bool]string{true: "; with", false: ","}[i == 0], name, p.Fields[name])
	}
	return text
}

// Annotations returns the commands that mark the failures in a GitHub pull request. inRepository gives a file's path there.
func (r *Report) Annotations(inRepository func(file string) string) (text string) {
	mark := func(file string, line int, title, message string) {
		text += studio.Finding{Line: max(line, 1), Severity: studio.SeverityError, Rule: title, Message: message}.Annotation(inRepository(file)) + "\n"
	}
	for _, t := range r.Tests {
		if isFailure(t) {
			mark(t.File, t.Line, "test", t.Name+"\n"+details(t))
		}
	}
	for _, p := range r.Processes {
		for _, problem := range slices.Concat(p.Errors, p.Unsupported) {
			mark(problem.File, problem.Line, problem.Kind, problem.Message)
		}
	}
	return text
}

type junitNote struct {
	Message string `xml:"message,attr,omitempty"`
	Text    string `xml:",chardata"`
}

type junitCase struct {
	Class   string     `xml:"classname,attr"`
	Name    string     `xml:"name,attr"`
	Seconds string     `xml:"time,attr"`
	Failure *junitNote `xml:"failure"`
	Skipped *junitNote `xml:"skipped"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

func (r *Report) junit() string {
	tests := r.Tests
	for _, p := range r.Processes {
		if len(r.Tests) > 0 {
			break
		}
		t := Test{File: "explore", Name: p.ID, Status: suite.Passed}
		if len(p.Errors)+len(p.Unsupported) > 0 {
			t.Status, t.Message = suite.Failed, strings.Join(processLines(p), "\n")
		}
		tests = append(tests, t)
	}
	all := junitSuite{Name: "fluig test", Tests: len(tests)}
	for _, t := range tests {
		c := junitCase{Class: t.File, Name: t.Name, Seconds: fmt.Sprintf("%.4f", t.Seconds)}
		if isFailure(t) {
			c.Failure, all.Failures = &junitNote{t.Message, details(t)}, all.Failures+1
		} else if t.Status == suite.Skipped {
			c.Skipped, all.Skipped = &junitNote{Message: t.Message}, all.Skipped+1
		}
		all.Cases = append(all.Cases, c)
	}
	data, _ := xml.MarshalIndent(struct { // these types always encode
		XMLName xml.Name   `xml:"testsuites"`
		Suite   junitSuite `xml:"testsuite"`
	}{Suite: all}, "", "  ")
	return xml.Header + string(data) + "\n"
}
