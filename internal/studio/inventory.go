package studio

import (
	"fmt"
	"strings"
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
