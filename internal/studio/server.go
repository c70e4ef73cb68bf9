package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

const (
	// maxInFlight bounds the requests that a server has to answer at once.
	maxInFlight = 8
	// fewDatasets is how many ids are asked for by name, which must fit in a URL. Beyond it, all are listed.
	fewDatasets = 20
)

// Server is one environment, seen as artifacts.
type Server struct {
	// Progress, if set, hears of each artifact read or written, from any goroutine.
	Progress func(label string, done, total int)

	env       string
	client    *fluig.Client
	datasets  *dataset.Service
	forms     *form.Service
	documents *ged.Service
	processes *bpm.Service
	admin     *admin.Service
}

// NewServer returns the server behind client.
func NewServer(client *fluig.Client) *Server {
	return &Server{
		env: client.Config().Name, client: client, datasets: dataset.New(client), forms: form.New(client),
		documents: ged.New(client), processes: bpm.New(client), admin: admin.New(client),
	}
}

func (s *Server) report(label string, done, total int) {
	if s.Progress != nil {
		s.Progress(label, done, total)
	}
}

// inParallel visits the items, a few at a time, and stops at the first error.
func inParallel[T any](ctx context.Context, items []T, visit func(ctx context.Context, i int, item T) error) error {
	group, ctx := parallel.WithContext(ctx)
	group.SetLimit(maxInFlight)
	for i, item := range items {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return fluig.Errorf(fluig.ErrCanceled, "%w", err)
			}
			return visit(ctx, i, item)
		})
	}
	return group.Wait()
}

// list reads the lists of the given kinds, which hold the scripts too. With wanted, it may leave out any other artifact.
func (s *Server) list(ctx context.Context, kinds []Kind, wanted []*artifact) (*inventory, error) {
	lists := make([][]*artifact, len(kinds))
	err := inParallel(ctx, kinds, func(ctx context.Context, i int, kind Kind) (err error) {
		switch kind {
		case Dataset:
			lists[i], err = s.listDatasets(ctx, wanted)
		case Mechanism:
			lists[i], err = s.listMechanisms(ctx)
		case Form:
			lists[i], err = s.listForms(ctx)
		case Process:
			lists[i], err = s.listProcesses(ctx)
		case Event:
			lists[i], err = s.listEvents(ctx)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return newInventory(s.env, slices.Concat(lists...)), nil
}

func scriptArtifact(kind Kind, id, code string) *artifact {
	return &artifact{Ref: Ref{kind, id}, scripts: []part{{name: id, data: []byte(code)}}}
}

func (s *Server) listDatasets(ctx context.Context, wanted []*artifact) (found []*artifact, _ error) {
	opts := dataset.ListOptions{Types: []dataset.Type{dataset.Custom}, Sources: true}
	if datasets := ofKind(Dataset, wanted); len(datasets) <= fewDatasets {
		for _, a := range datasets {
			opts.IDs = append(opts.IDs, a.ID)
		}
	}
	for info, err := range s.datasets.List(ctx, opts) {
		if err != nil {
			return nil, err
		}
		if info.Type == dataset.Custom && !info.Scratch() {
			a := scriptArtifact(Dataset, info.ID, info.Source)
			a.description, a.draft, a.inactive = info.Description, info.Draft, !info.Active
			found = append(found, a)
		}
	}
	return found, nil
}

func ofKind(kind Kind, artifacts []*artifact) []*artifact {
	return slices.DeleteFunc(slices.Clone(artifacts), func(a *artifact) bool { return a.Kind != kind })
}

func (s *Server) listMechanisms(ctx context.Context) (found []*artifact, _ error) {
	mechanisms, err := s.admin.Mechanisms(ctx)
	for _, m := range mechanisms {
		a := scriptArtifact(Mechanism, m.ID, m.Code)
		a.name, a.description = m.Name, m.Description
		found = append(found, a)
	}
	return found, err
}

func (s *Server) listEvents(ctx context.Context) (found []*artifact, _ error) {
	events, err := s.admin.GlobalEvents(ctx)
	for _, e := range events {
		if a := scriptArtifact(Event, e.ID, e.Code); !isBlank(a.scripts[0]) {
			found = append(found, a)
		}
	}
	return found, err
}

func (s *Server) listForms(ctx context.Context) (found []*artifact, _ error) {
	forms, err := s.forms.List(ctx)
	for _, info := range forms {
		found = append(found, formArtifact(info))
	}
	return found, err
}

func formArtifact(info form.Info) *artifact {
	return &artifact{
		Ref: Ref{Form, cmp.Or(info.Dataset, fmt.Sprintf("%d - %s", info.ID, info.Title))}, name: info.Title,
		form: &formDetails{
			dataset: info.Dataset, descriptor: info.Descriptor, id: info.ID, version: info.Version, parent: info.ParentID,
			// A server that is a copy of this one has the form under the same id and title.
			publications: []layout.Publication{{ID: info.ID, Title: info.Title, Dataset: info.Dataset}},
		},
	}
}

func (s *Server) listProcesses(ctx context.Context) (found []*artifact, _ error) {
	for p, err := range s.processes.Processes(ctx, bpm.ProcessListOptions{}) {
		if err != nil {
			return nil, err
		}
		found = append(found, &artifact{Ref: Ref{Process, p.ID}, process: &processDetails{}})
	}
	return found, nil
}
