package studio

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// Source is what a target is compared with and brought up to: a [*Project], or a server through [Server.Source].
type Source interface {
	// read returns the chosen artifacts, whole and in deploy order.
	read(ctx context.Context) ([]*artifact, error)
	// formByID returns a form even if it was not chosen, or nil.
	formByID(id string) *artifact
	label() string
}

func (p *Project) label() string { return "local" }

// read refuses a project with a file that cannot be read, which would otherwise look like a difference.
func (p *Project) read(context.Context) ([]*artifact, error) {
	artifacts, err := p.selected()
	faults := p.selectedStrays()
	for _, a := range artifacts {
		faults = append(faults, a.faults...)
	}
	if report := p.report(faults, 0); err == nil && len(report.Errors()) > 0 {
		return nil, &CheckError{Report: report}
	}
	return artifacts, err
}

func (p *Project) formByID(id string) *artifact {
	for _, a := range p.artifacts {
		if a.Kind == Form && (a.ID == id || a.form.dir == id) {
			return a
		}
	}
	return nil
}

// CheckError stops a command because of what [Project.Check] finds.
type CheckError struct {
	Report Report
	// Obstacles are the other reasons why a deploy could not go ahead.
	Obstacles []string
}

func (e *CheckError) Error() string {
	failures := e.Report.Errors()
	lines := []string{"the project has " + count(len(failures), "error") + ":"}
	for _, f := range failures[:min(len(failures), 20)] {
		lines = append(lines, f.String())
	}
	text := strings.Join(lines, "\n  ")
	if len(e.Obstacles) > 0 {
		text += "\nThese also stop the deploy:\n  " + strings.Join(e.Obstacles, "\n  ")
	}
	return text
}

// serverSource is some or all of a server's artifacts.
type serverSource struct {
	server *Server
	names  []string
	listed *inventory

	project *Project // of a promotion, if there is one
}

// Source offers the named artifacts of s, or all of them. A name is an id, or a form's title or
// number. A prefix such as "process:" settles a name that several kinds share.
func (s *Server) Source(names ...string) Source { return &serverSource{server: s, names: names} }

func (s *serverSource) label() string { return s.server.env }

func (s *serverSource) formByID(id string) *artifact { return s.listed.find(Ref{Form, id}) }

func (s *serverSource) read(ctx context.Context) (chosen []*artifact, err error) {
	needed := kindsWhere(func(k kind) bool {
		return !k.optIn() || slices.ContainsFunc(s.names, func(name string) bool { return strings.HasPrefix(name, string(k.name())+":") })
	})
	if s.listed, err = s.server.list(ctx, needed, nil, true); err != nil {
		return nil, err
	}
	if len(s.names) == 0 {
		err = s.server.fillAll(ctx, s.listed)
		return s.listed.artifacts, err
	}
	for _, name := range s.names {
		a, err := s.named(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(chosen, a) {
			chosen = append(chosen, a)
		}
	}
	sortArtifacts(chosen)
	return chosen, s.server.fill(ctx, s.listed, chosen)
}

func (s *serverSource) named(name string) (*artifact, error) {
	candidates, id := s.listed.artifacts, name
	if prefix, rest, ok := strings.Cut(name, ":"); ok && Kind(prefix).position() >= 0 {
		candidates, id = ofKind(Kind(prefix), candidates), rest
	}
	var found []*artifact
	var spelled []string
	for _, a := range candidates {
		if a.ID == id || a.form != nil && (a.name == id || strconv.Itoa(a.form.id) == id) {
			found, spelled = append(found, a), append(spelled, string(a.Kind)+":"+a.ID)
		}
	}
	switch len(found) {
	case 0:
		return nil, fluig.Errorf(fluig.ErrNotFound, "%s has no dataset, form, process, event or mechanism named %q", s.server.env, name)
	case 1:
		return found[0], nil
	}
	return nil, fluig.Errorf(fluig.ErrInvalid, "%q names more than one thing in %s", name, s.server.env).WithHint("use one of %s", listSome(spelled))
}
