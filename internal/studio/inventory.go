package studio

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// inventory is what a server lists. Forms and processes get their contents from [Server.fill].
type inventory struct {
	env       string
	artifacts []*artifact
	byRef     map[Ref][]*artifact // by id in lower case
	forms     map[int]*artifact
}

func newInventory(env string, artifacts []*artifact) *inventory {
	sortArtifacts(artifacts)
	inv := &inventory{env: env, byRef: map[Ref][]*artifact{}, forms: map[int]*artifact{}}
	for _, a := range artifacts {
		inv.add(a)
	}
	return inv
}

func (inv *inventory) add(a *artifact) {
	inv.artifacts = append(inv.artifacts, a)
	inv.byRef[a.folded()] = append(inv.byRef[a.folded()], a)
	if a.Kind == Form {
		inv.forms[a.form.id] = a
	}
}

func (r Ref) folded() Ref { return Ref{r.Kind, strings.ToLower(r.ID)} }

// find returns the artifact with exactly that id, or nil.
func (inv *inventory) find(ref Ref) *artifact {
	for _, a := range inv.byRef[ref.folded()] {
		if a.ID == ref.ID {
			return a
		}
	}
	return nil
}

// counterpart returns the server's version of an artifact, or nil if it has none.
func (inv *inventory) counterpart(a *artifact) (*artifact, error) {
	if a.Kind == Form {
		return inv.counterpartForm(a)
	}
	found, similar := inv.find(a.Ref), inv.byRef[a.folded()]
	if found == nil && len(similar) > 0 {
		return nil, fluig.Errorf(fluig.ErrConflict, "%s is spelled %s in %s", a.Ref, similar[0].ID, inv.env).
			WithHint("use the server's spelling, since its database may not tell them apart")
	}
	return found, nil
}

// counterpartForm trusts a recorded id only if the form there has the expected dataset name. A title never picks a form.
func (inv *inventory) counterpartForm(a *artifact) (*artifact, error) {
	want := a.form
	if found := inv.forms[want.places[inv.env].ID]; found != nil {
		if !strings.EqualFold(found.form.dataset, want.dataset) {
			return nil, fluig.Errorf(fluig.ErrConflict, "%s gives %s the id %d in %s, but that is %q, with the dataset %q",
				layout.ManifestFile, a.Ref, found.form.id, inv.env, found.name, found.form.dataset).
				WithHint("correct the dataset or remove the id under [forms.%q]", want.dir)
		}
		return found, nil
	}
	var candidates []*artifact
	switch {
	case want.dataset != "":
		candidates = slices.DeleteFunc(slices.Clone(inv.byRef[a.folded()]), func(f *artifact) bool { return f.form.dataset == "" })
		if len(candidates) == 0 {
			return nil, nil
		}
		if len(candidates) > 1 {
			candidates = slices.DeleteFunc(candidates, func(f *artifact) bool { return !want.publishedAs(f) })
		}
	case want.dir != "" && !want.identified():
		return nil, fluig.Errorf(fluig.ErrInvalid, "nothing says which form %s is, and a folder's name may match the wrong one", a.paths[0]).
			WithHint("%s", identifyHint(a))
	default:
		for _, publication := range want.publications {
			if f := inv.forms[publication.ID]; f != nil && want.publishedAs(f) && !slices.Contains(candidates, f) {
				candidates = append(candidates, f)
			}
		}
	}
	if len(candidates) != 1 {
		return nil, fluig.Errorf(fluig.ErrConflict, "cannot tell which form in %s is %s: it needs a dataset name that no other form has, or an id", inv.env, a.Ref).
			WithHint("in a project, put id = NUMBER under [forms.%q.env.%s] in %s", cmp.Or(want.dir, a.name), inv.env, layout.ManifestFile)
	}
	return candidates[0], nil
}

// publishedAs reports whether Studio recorded a server's form under the same id, title and dataset.
func (f *formDetails) publishedAs(other *artifact) bool {
	return slices.ContainsFunc(f.publications, func(p layout.Publication) bool {
		return p.ID == other.form.id && p.Title == other.name && strings.EqualFold(p.Dataset, other.form.dataset)
	})
}

// formName is the id under which the form with that number is known.
func (inv *inventory) formName(number int) string {
	if f := inv.forms[number]; f != nil {
		return f.ID
	}
	if number == 0 {
		return ""
	}
	return fmt.Sprintf("number %d in %s", number, inv.env)
}
