package studio

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/base/war"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Widget is a widget or a layout. Its id is its application.code, and its files have their paths in the package.
const Widget Kind = "widget"

const (
	settingPackage = "package"
	noAddOn        = "no add-on there returns its package"
)

type widgets struct{ defaults }

type widgetDetails struct {
	admin.Widget
	folder layout.WidgetFolder

	content admin.WidgetContent // on a server
	dropped []part              // on a target: the files that the source lacks
}

func (widgets) name() Kind        { return Widget }
func (widgets) folders() []string { return []string{layout.WidgetsDir, layout.LayoutsDir} }
func (widgets) optIn() bool       { return true }

func (widgets) fileName(a *artifact, name string, _ bool) string { return a.widget.folder.PathOf(name) }
func (widgets) settings(*artifact) map[string]string             { return nil }

func (widgets) fingerprint(a *artifact) string {
	return fmt.Sprintf(" %s %s", a.widget.content.Digest, war.Digest(a.widget.content.Files))
}

func (a *artifact) packageFiles() admin.WidgetFiles {
	files := admin.WidgetFiles{}
	for _, file := range a.files {
		files[file.name] = file.data
	}
	return files
}

// list looks up each known code, because Fluig's list leaves out some widgets.
func (widgets) list(ctx context.Context, s *Server, known []*artifact, all bool) (listed []*artifact, err error) {
	found := make([]admin.Widget, len(known))
	err = inParallel(ctx, known, func(ctx context.Context, i int, a *artifact) error {
		if !war.IsCode(a.ID) {
			return nil
		}
		w, err := s.admin.Widget(ctx, a.ID)
		switch {
		case fluig.CodeOf(err) == fluig.ErrNotFound:
			return nil
		case a.widget != nil && (w.Internal || w.Type != a.widget.Type): // the plan reports the collision
			return about(a.Ref, err)
		case a.widget != nil:
			w.ContextRoot = cmp.Or(w.ContextRoot, a.widget.ContextRoot)
		}
		found[i] = w
		return about(a.Ref, err)
	})
	if err == nil && all {
		var others []admin.Widget
		others, err = s.admin.Widgets(ctx)
		found = append(found, others...)
	}
	seen := map[string]bool{"": true}
	for _, w := range found {
		if !seen[w.Code] {
			folder := layout.WidgetFolder{Path: layout.PackagesDir + "/" + string(w.Type) + "/" + w.Code}
			listed, seen[w.Code] = append(listed, &artifact{Ref: Ref{Widget, w.Code}, widget: &widgetDetails{Widget: w, folder: folder}}), true
		}
	}
	return listed, err
}

func (widgets) read(ctx context.Context, s *Server, _ *inventory, artifacts []*artifact) error {
	return s.readEach(ctx, artifacts, func(ctx context.Context, a *artifact) (err error) {
		a.widget.content, err = s.admin.ReadWidget(ctx, a.widget.Widget)
		a.files = nil
		for _, name := range slices.Sorted(maps.Keys(a.widget.content.Files)) {
			a.files = append(a.files, part{name: name, data: withoutServerLine(name, a.widget.content.Files[name])})
		}
		return err
	})
}

// withoutServerLine gives application.info the same text before and after a server has installed it.
func withoutServerLine(name string, data []byte) []byte {
	if name != war.InfoFile || data == nil {
		return data
	}
	return append(war.Comparable(name, data), '\n')
}

// bind leaves the target with the files that can be compared one by one.
func (widgets) bind(p *pair, source Source, _ *inventory) error {
	if p.source.files == nil && !p.source.isFaulty() {
		return fluig.Errorf(fluig.ErrUnsupported, "%s cannot be read from %s: %s", p.source.Ref, source.label(), noAddOn).WithHint("deploy it from its sources")
	}
	if p.target == nil {
		return nil
	}
	if p.target.widget.content.Files == nil {
		p.target.files = p.source.files
	}
	var kept []part
	for _, file := range p.target.files {
		if _, inSource := findPart(p.source.files, file.name); inSource {
			kept = append(kept, file)
		} else {
			p.target.widget.dropped = append(p.target.widget.dropped, file)
		}
	}
	p.target.files = kept
	return nil
}

// compare marks the target's own files as removed, since an upload replaces the whole package.
func (widgets) compare(c *Change, target, source *artifact) {
	for _, file := range target.widget.dropped {
		c.Details = append(c.Details, Detail{Area: areaFile, Item: source.label(file, false), Status: Removed, name: file.name})
	}
	switch content, files := target.widget.content, source.packageFiles(); {
	case content.Holds(files):
	case content.Files == nil:
		c.Details = append(c.Details, Detail{Area: areaSetting, Item: settingPackage, Status: NotCompared, Old: noAddOn + ", and it was not deployed from these files"})
	case war.Digest(content.Files) == war.Digest(files):
		c.Details = append(c.Details, Detail{Area: areaSetting, Item: settingPackage, Status: Changed, Old: "uploaded", New: "installed"})
	}
}

func (widgets) plan(ctx context.Context, p *Plan, step *Step) ([]*Step, error) {
	if !step.pair.needsWrite() {
		return nil, nil
	}
	source, target := step.pair.source, step.pair.target
	if err := p.server.admin.CheckWidget(ctx, source.packageFiles()); errors.Is(err, fluig.ErrConflict) {
		p.obstruct("%v", err)
	} else if err != nil {
		return nil, err
	}
	switch {
	case target == nil:
		step.Note = fmt.Sprintf("a new %s, which Fluig cannot remove again", source.widget.Type)
	case target.widget.content.Files == nil:
		step.Note = fmt.Sprintf("a %s that cannot be put back, nor checked for other people's changes", source.widget.Type)
	default:
		step.Note = fmt.Sprintf("the whole %s", source.widget.Type)
		return []*Step{step}, p.guardDropped(ctx, step.pair)
	}
	return []*Step{step}, nil
}

// guardDropped refuses to drop a file that the project never had. Build tools fill META-INF by themselves.
func (p *Plan) guardDropped(ctx context.Context, pair *pair) error {
	var foreign []string
	for _, file := range pair.target.widget.dropped {
		from := originOurs
		if p.past != nil && !layout.Within(file.name, "META-INF") {
			var err error
			if from, err = p.past.ofPart(ctx, pair, Detail{Area: areaFile, Item: pair.source.label(file, false), name: file.name, before: file.data}); err != nil {
				return err
			}
		}
		if from == originForeign || war.IsCompiled(file.name) {
			foreign = append(foreign, file.name)
		}
	}
	if len(foreign) > 0 && !p.mayOverwrite(pair.source) {
		p.obstruct("%s would lose files that only %s has: %s; add them to the project, or overwrite widget:%s", pair.Ref, p.Target, listSome(foreign), pair.ID)
	}
	return nil
}

// verify finds two packages of this deploy with one context root. A server installs only one of them.
func (widgets) verify(_ context.Context, p *Plan) error {
	if project, onDisk := p.source.(*Project); onDisk && project.leftOutNote() != "" {
		p.warn("%s", project.leftOutNote())
	}
	byRoot := map[string]*artifact{}
	for _, pair := range p.pairs {
		if pair.Kind != Widget || p.skipped[pair.Ref] {
			continue
		}
		root := pair.source.widget.ContextRoot
		if other := byRoot[root]; other != nil && root != "" {
			p.obstruct("%s and %s have the same context root, %s; change it in the jboss-web.xml of one", other.Ref, pair.Ref, root)
		}
		byRoot[root] = pair.source
	}
	return nil
}

func (k widgets) unchanged(ctx context.Context, s *Server, step *Step) (bool, error) {
	now, err := k.list(ctx, s, []*artifact{step.pair.source}, false)
	if err != nil || len(now) == 0 || step.pair.target == nil {
		return len(now) == 0 && step.pair.target == nil, err
	}
	err = k.read(ctx, s, nil, now)
	return k.fingerprint(now[0]) == k.fingerprint(step.pair.target), err
}

func (widgets) apply(ctx context.Context, p *Plan, step *Step) ([]string, error) {
	receipt, err := p.server.admin.SaveWidget(ctx, step.pair.source.packageFiles(), admin.WidgetOptions{})
	return receipt.Warnings, err
}

func (widgets) place(u *puller, remote *artifact) *artifact {
	a := &artifact{Ref: remote.Ref, paths: []string{remote.widget.folder.Path}, widget: remote.widget}
	if !war.IsCode(a.ID) || !usableName(a.ID) || !u.claim(a.paths[0]) {
		a.ID, a.paths = "", []string{layout.PackagesDir}
	}
	return a
}

func (widgets) pull(u *puller, pl place) error {
	local, remote := pl.local, pl.remote
	if remote.files == nil {
		err := fluig.Errorf(fluig.ErrUnsupported, "%s %s cannot be pulled from %s: %s", remote.widget.Type, remote.ID, u.server.env, noAddOn)
		if slices.ContainsFunc(u.selection, func(name string) bool { return layout.Within(name, local.paths[0]) }) {
			return err.WithHint("fluigcliHelper returns widgets and layouts, and FluiggersWidget returns widgets; both need an administrator")
		}
		u.warn("%v", err)
		return nil
	}
	for _, file := range remote.files {
		existing, found := findPart(local.files, file.name)
		name, segments := cmp.Or(existing.path, local.widget.folder.PathOf(file.name)), strings.Split(file.name, "/")
		switch {
		case !found && war.IsCompiled(file.name):
			u.warn("%s of %s is compiled Java, and was not pulled", file.name, remote.Ref)
		case slices.ContainsFunc(segments, layout.IsStray):
		case !found && (slices.ContainsFunc(segments, func(s string) bool { return !usableName(s) }) || !u.claim(name)):
			u.unnamed = append(u.unnamed, fmt.Sprintf("%q of %s", file.name, remote.Ref))
		default:
			if err := u.consider(u.packageFileOffer(name, file)); err != nil {
				return err
			}
		}
	}
	for _, file := range local.files {
		if _, onServer := findPart(remote.files, file.name); !onServer {
			u.dropIfUntouched(u.formFileOffer(file.path, nil))
		}
	}
	return nil
}

func (u *puller) packageFileOffer(name string, file part) offer {
	o := u.formFileOffer(name, file.data)
	asFormFile := o.meaning
	o.meaning = func(local []byte) ([]byte, bool) { return asFormFile(withoutServerLine(file.name, local)) }
	return o
}
