package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

// maxInFlight bounds the requests that a server has to answer at once.
const maxInFlight = 8

// Server is one environment, seen as artifacts.
type Server struct {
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
		env: cmp.Or(client.Config().Name, "default"), client: client, datasets: dataset.New(client), forms: form.New(client),
		documents: ged.New(client), processes: bpm.New(client), admin: admin.New(client),
	}
}

// Env is the name of the environment. It is never blank.
func (s *Server) Env() string { return s.env }

type progressKey struct{}

// WithProgress returns a context in which listen hears of each artifact read or written, from any goroutine.
func WithProgress(ctx context.Context, listen func(label string, done, total int)) context.Context {
	return context.WithValue(ctx, progressKey{}, listen)
}

func progress(ctx context.Context, label string, done, total int) {
	if listen, ok := ctx.Value(progressKey{}).(func(string, int, int)); ok {
		listen(label, done, total)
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

// list reads the lists of some kinds. Unless all is set, it may leave out whatever is not in known.
func (s *Server) list(ctx context.Context, some []kind, known []*artifact, all bool) (*inventory, error) {
	lists := make([][]*artifact, len(some))
	err := inParallel(ctx, some, func(ctx context.Context, i int, k kind) (err error) {
		lists[i], err = k.list(ctx, s, ofKind(k.name(), known), all)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newInventory(s.env, slices.Concat(lists...)), nil
}

// fill reads the contents of listed artifacts. It takes one kind at a time, as reading one form can use every slot.
func (s *Server) fill(ctx context.Context, listed *inventory, artifacts []*artifact) error {
	for _, k := range kinds {
		if err := k.read(ctx, s, listed, ofKind(k.name(), artifacts)); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) readEach(ctx context.Context, artifacts []*artifact, read func(context.Context, *artifact) error) error {
	var done atomic.Int64
	return inParallel(ctx, artifacts, func(ctx context.Context, _ int, a *artifact) error {
		err := read(ctx, a)
		progress(ctx, "reading "+s.env, int(done.Add(1)), len(artifacts))
		return about(a.Ref, err)
	})
}

// fillAll reads every listed artifact, and then the forms that only a process has revealed.
func (s *Server) fillAll(ctx context.Context, listed *inventory) error {
	if err := s.fill(ctx, listed, listed.artifacts); err != nil {
		return err
	}
	return s.fill(ctx, listed, listed.artifacts)
}

// about names the artifact that an error is about.
func about(ref Ref, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", ref, err)
}
