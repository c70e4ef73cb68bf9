package studio

import (
	"context"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// kinds is the order of a deploy: each kind may use those before it. Global events
// come late, so that a new one fires on few of the deploy's own writes. Widgets come
// last, because a rollback cannot always take one back.
var kinds = []kind{
	datasets{scriptKind{kind: Dataset, dir: layout.DatasetsDir}},
	mechanisms{scriptKind{kind: Mechanism, dir: layout.MechanismsDir}},
	forms{},
	processes{},
	events{scriptKind{kind: Event, dir: layout.EventsDir}},
	widgets{},
}

// Kind is the name of a type of artifact.
type Kind string

// kind is all that is particular to one type of artifact. Every kind writes these methods itself.
type kind interface {
	name() Kind
	// folders says where the kind's files are in a project.
	folders() []string
	// index adds to p the artifacts that the files of those folders make up.
	index(p *Project, files []string)
	// fileName is the path that a pull gives to a script or another file of a.
	fileName(a *artifact, name string, script bool) string
	// list returns what the server has. Unless all is set, it may leave out whatever is not in known.
	list(ctx context.Context, s *Server, known []*artifact, all bool) ([]*artifact, error)
	// plan completes the step for one artifact, and returns the steps to take: none if it is up to date.
	plan(ctx context.Context, p *Plan, step *Step) ([]*Step, error)
	apply(ctx context.Context, p *Plan, step *Step) (warnings []string, _ error)
	// place names the files of an artifact that the project lacks. Its id is blank if no name will do.
	place(u *puller, remote *artifact) *artifact
	pull(u *puller, pl place) error

	optional
}

// optional is what only some kinds need. A kind embeds [defaults] for the rest.
type optional interface {
	// optIn means that a server is asked for this kind only when the user or the project names it.
	optIn() bool
	// uses names the other kinds that must be listed with this one.
	uses() []Kind
	// load reads from the project what the scripts and files of a do not hold.
	load(p *Project, a *artifact)
	// read gets from the server what the list did not hold.
	read(ctx context.Context, s *Server, listed *inventory, artifacts []*artifact) error
	// counterpart returns the server's version of a, or nil if it has none.
	counterpart(listed *inventory, a *artifact) (*artifact, error)
	// bind finds on the target what the source refers to.
	bind(p *pair, source Source, listed *inventory) error
	// compare adds the differences beyond the name, the description, the scripts and the files.
	compare(c *Change, target, source *artifact)
	// fingerprint is a text that changes when any of those things does.
	fingerprint(a *artifact) string
	// settings returns the values of fluig.toml that a deploy sends, by their keys there.
	settings(a *artifact) map[string]string
	// calls returns the artifacts of the same kind that must be deployed before a.
	calls(a *artifact) []Ref
	// verify looks for obstacles once every step is planned.
	verify(ctx context.Context, p *Plan) error
	// unchanged reports, just before a step's first write, whether the target is still as the plan read it.
	unchanged(ctx context.Context, s *Server, step *Step) (bool, error)
}

type defaults struct{}

func (defaults) optIn() bool                                                  { return false }
func (defaults) uses() []Kind                                                 { return nil }
func (defaults) load(*Project, *artifact)                                     {}
func (defaults) read(context.Context, *Server, *inventory, []*artifact) error { return nil }
func (defaults) bind(*pair, Source, *inventory) error                         { return nil }
func (defaults) compare(*Change, *artifact, *artifact)                        {}
func (defaults) fingerprint(*artifact) string                                 { return "" }
func (defaults) calls(*artifact) []Ref                                        { return nil }
func (defaults) verify(context.Context, *Plan) error                          { return nil }

func (defaults) settings(a *artifact) map[string]string {
	return map[string]string{"name": a.name, "description": a.description}
}

func (defaults) counterpart(listed *inventory, a *artifact) (*artifact, error) {
	found, similar := listed.find(a.Ref), listed.byRef[a.folded()]
	if found == nil && len(similar) > 0 {
		return nil, fluig.Errorf(fluig.ErrConflict, "%s is spelled %s in %s", a.Ref, similar[0].ID, listed.env).
			WithHint("use the server's spelling, because its database may treat both names as one")
	}
	return found, nil
}

func (defaults) unchanged(ctx context.Context, s *Server, step *Step) (bool, error) {
	source, k := step.pair.source, step.pair.source.kind()
	listed, err := s.list(ctx, []kind{k}, []*artifact{source}, false)
	if err != nil {
		return false, err
	}
	now, err := k.counterpart(listed, source)
	if now != nil {
		err = k.read(ctx, s, listed, []*artifact{now})
	}
	return now.fingerprint() == step.pair.target.fingerprint(), err
}

// position is the kind's place in the table, or -1.
func (name Kind) position() int {
	return slices.IndexFunc(kinds, func(k kind) bool { return k.name() == name })
}

func (a *artifact) kind() kind { return kinds[a.Kind.position()] }

// kindsWhere returns the kinds that match, with those that they use.
func kindsWhere(match func(kind) bool) []kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k kind) bool {
		return !slices.ContainsFunc(kinds, func(other kind) bool {
			return (other == k || slices.Contains(other.uses(), k.name())) && match(other)
		})
	})
}

func ofKind(kind Kind, artifacts []*artifact) []*artifact {
	return slices.DeleteFunc(slices.Clone(artifacts), func(a *artifact) bool { return a.Kind != kind })
}

func kindFolders() (folders []string) {
	for _, k := range kinds {
		folders = append(folders, k.folders()...)
	}
	return folders
}
