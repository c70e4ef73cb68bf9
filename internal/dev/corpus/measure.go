package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest"
	"github.com/go-fluig/go-fluig/fluig/project"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/studio"
	"github.com/go-fluig/go-fluig/internal/studio/diagram"
)

// subject is a copy of one project.
type subject struct {
	*tally
	name, scratch string
	files         *sandbox.Dir
}

func measure(ctx context.Context, t *tally, root string, measures []string) error {
	scratch, err := os.MkdirTemp("", "corpus")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	s, copied := subject{tally: t, name: root, scratch: scratch}, filepath.Join(scratch, "project")
	for _, part := range append([]string{".settings"}, parts...) {
		if err := os.CopyFS(filepath.Join(copied, part), os.DirFS(filepath.Join(root, part))); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if s.files, err = sandbox.New(copied, copied); err != nil {
		return err
	}
	p, err := studio.Open(s.files, studio.Options{})
	if err == nil {
		_, err = p.Adopt(ctx, nil, studio.AdoptOptions{})
	}
	if err != nil {
		s.note("Projects", "init fails", root+": "+err.Error())
		return nil
	}
	for name, run := range map[string]func(context.Context){"deploy": s.deploy, "diagrams": s.build, "explore": s.explore, "findings": s.check} {
		if slices.Contains(measures, name) {
			run(ctx)
		}
	}
	return nil
}

func (s subject) deploy(ctx context.Context) {
	err := s.deployTwice(ctx)
	if err == nil {
		s.note("Projects", "deploy", "")
		return
	}
	s.note("Projects", "do not deploy", "")
	reasons, obstacles := map[string]string{}, strings.Split(err.Error(), "\n  ")
	if found, ok := errors.AsType[*project.CheckError](err); ok {
		for _, f := range found.Report.Errors() {
			reasons["check: "+f.Rule] = f.String()
		}
		obstacles = found.Obstacles
	} else if len(obstacles) > 1 {
		obstacles = obstacles[1:]
	}
	for _, obstacle := range obstacles {
		reasons[kindOfObstacle(obstacle)] = obstacle
	}
	for reason, example := range reasons {
		s.note("Reasons why projects do not deploy", reason, s.name+": "+example)
	}
}

func kindOfObstacle(text string) string {
	for _, kind := range [][2]string{
		{"say which form", "the project lacks a process's form"}, {"needs the mechanism", "the project lacks a mechanism"},
		{"needs the subprocess", "the project lacks a subprocess"}, {"cannot be created without", "a process has no diagram or XML that can be read"},
		{"has no HTML file", "a form has no page"}, {"second deploy", "the second deploy or the diff is not clean"},
	} {
		if strings.Contains(text, kind[0]) {
			return kind[1]
		}
	}
	return "other"
}

func (s subject) deployTwice(ctx context.Context) error {
	contents, err := studio.ReadContents(s.files, studio.Options{})
	if err != nil {
		return err
	}
	server := fluigtest.New(fluigtest.WithEmptyCompany())
	for _, item := range contents.Items {
		if item.Definition != nil {
			for _, code := range item.Definition.Requirements().Users {
				server.AddUser(fluigtest.User{Code: code})
			}
		}
	}
	client, err := fluig.New(fluig.Config{Name: "corpus", Host: "http://stand-in.invalid", User: fluigtest.Login, Password: fluigtest.Password, StateDir: filepath.Join(s.scratch, "state")},
		fluig.WithHTTPClient(&http.Client{Transport: server.Transport()}))
	if err != nil {
		return err
	}
	p := project.OpenFiles(s.files, project.Options{})
	if _, err := p.Deploy(ctx, client, project.DeployOptions{}); err != nil {
		return err
	}
	again, err := p.Deploy(ctx, client, project.DeployOptions{})
	if err != nil {
		return fmt.Errorf("second deploy: %w", err)
	} else if len(again.Steps) > 0 {
		return fmt.Errorf("the second deploy writes %s", again.Steps[0].Ref)
	}
	difference, err := p.Diff(ctx, client)
	if err == nil && len(difference.Changes) > 0 {
		err = fmt.Errorf("after the second deploy, %s differs", difference.Changes[0].Ref)
	}
	return err
}

func (s subject) build(context.Context) {
	tree := os.DirFS(s.name)
	names, _ := fs.Glob(tree, "workflow/diagrams/*.process*") // the pattern is valid
	for _, name := range names {
		data, err := fs.ReadFile(tree, name)
		var drawn *diagram.Process
		var built *processxml.Definition
		if err == nil {
			drawn, err = diagram.Read(name, data)
		}
		if err == nil {
			built, err = drawn.Definition()
		}
		if err != nil {
			s.note("Diagrams", "do not build", filepath.Join(s.name, name)+": "+err.Error())
			continue
		}
		s.note("Diagrams", "build", "")
		data, _ = fs.ReadFile(tree, "workflow/.resources/"+drawn.Stem+".ecm30.xml") // most have none
		if studios, err := processxml.Parse(data); err == nil {
			d := processxml.Diff(studios, built)
			d.Logic = slices.DeleteFunc(d.Logic, func(c processxml.Change) bool { return c.Area == processxml.AreaScript || c.Field == "bpmnVersion" })
			s.note("Diagrams that have Studio's XML", map[bool]string{true: "equal it", false: "differ from it"}[d.Empty()], "")
		}
	}
}

func (s subject) explore(ctx context.Context) {
	report, err := projecttest.Run(ctx, s.files, projecttest.Options{Explore: true})
	if err != nil {
		if !errors.Is(err, fluig.ErrNotFound) {
			s.note("Processes", "in a project that cannot be read", s.name+": "+err.Error())
		}
		return
	}
	for _, p := range report.Processes {
		if p.States == 0 {
			s.note("Processes with only scripts, or a diagram that cannot be read", "not explored", "")
			continue
		}
		s.note("Processes", map[bool]string{true: "meet nothing unsupported", false: "meet something unsupported"}[len(p.Unsupported) == 0], "")
		s.add("Links", "taken", p.LinksTaken)
		s.add("Links", "not taken", p.Links-p.LinksTaken)
		if s.verbose && p.LinksTaken < p.Links {
			fmt.Printf("Links\t%d of %d\t%s: %s: %.300s\n", p.Links-p.LinksTaken, p.Links, s.name, p.ID, strings.Join(slices.Concat(p.Refusals, p.NotTaken), " | "))
		}
		for _, problem := range slices.Concat(p.Errors, p.Unsupported) {
			s.note("Problems in processes", problem.Kind, fmt.Sprintf("%s:%d: %s %v", filepath.Join(s.name, problem.File), problem.Line, problem.Message, problem.Fields))
		}
		for _, problem := range p.Doubtful {
			s.note("Problems in processes", "doubtful crash", fmt.Sprintf("%s:%d: %s", filepath.Join(s.name, problem.File), problem.Line, problem.Message))
		}
	}
}

func (s subject) check(context.Context) {
	report, _ := project.OpenFiles(s.files, project.Options{}).Check() // an empty project has no findings
	for _, f := range report.Findings {
		s.note("Findings", f.Rule+" ("+string(f.Severity)+")", fmt.Sprintf("%s:%d: %s", filepath.Join(s.name, f.File), f.Line, f.Message))
	}
}
