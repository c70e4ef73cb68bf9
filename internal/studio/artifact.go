// Package studio checks, compares, pulls and deploys whole Fluig Studio projects.
//
// A [Project] and a [Server] both yield the same artifacts, so one comparison and one
// plan serve a deploy from disk and a promotion from server to server.
package studio

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

// Kind is a type of artifact.
type Kind string

// The kinds of artifact.
const (
	Dataset   Kind = "dataset"
	Mechanism Kind = "mechanism"
	Form      Kind = "form"
	Process   Kind = "process"
	Event     Kind = "event"
)

// kindsInOrder is the order of a deploy: each kind may use those before it. Global
// events come last, so that a new one fires on few of the deploy's own writes.
func kindsInOrder() []Kind { return []Kind{Dataset, Mechanism, Form, Process, Event} }

// Ref names an artifact. A form's id is its dataset name, which is the same on every server.
type Ref struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id"`
}

func (r Ref) String() string { return string(r.Kind) + " " + r.ID }

func (r Ref) compare(other Ref) int {
	order := kindsInOrder()
	return cmp.Or(cmp.Compare(slices.Index(order, r.Kind), slices.Index(order, other.Kind)), cmp.Compare(r.ID, other.ID))
}

func sortArtifacts(artifacts []*artifact) {
	slices.SortStableFunc(artifacts, func(a, b *artifact) int { return a.compare(b.Ref) })
}

// artifact is one thing that is deployed as a whole. A blank setting means "as the target has it".
type artifact struct {
	Ref
	name        string // a form's title, or a mechanism's name
	description string
	scripts     []part
	files       []part // a form's
	draft       bool   // the server holds unpublished work on it
	inactive    bool   // a dataset that is disabled

	form    *formDetails
	process *processDetails

	paths  []string // in a project: the files and folders that make it up
	faults []Finding
}

// part is a script or a form file. Scripts are UTF-8; form files are bytes.
type part struct {
	name string
	data []byte
	path string // in a project
}

type formDetails struct {
	dataset, descriptor, main string
	folder                    string // path of the document folder

	id, version, parent int // on a server

	dir          string // in a project: the folder's name under forms
	places       map[string]layout.FormPlace
	publications []layout.Publication
	fromMetadata bool // only .metadata says which form it is
}

type processDetails struct {
	definition *processxml.Definition // nil in a project that holds only the scripts
	form       string                 // id of the form artifact, if known

	version  int   // on a server: the one in use, or the latest if none is
	released []int // on a server, newest first
	drafts   []int // those above version, newest first

	files   layout.ProcessFiles // in a project
	diagram *layout.Diagram
	hashes  map[string]string // of the definition and picture files, by path
}

// code is the script of a dataset, mechanism or global event.
func (a *artifact) code() string { return string(a.scripts[0].data) }

func findPart(parts []part, name string) (part, bool) {
	i := slices.IndexFunc(parts, func(p part) bool { return p.name == name })
	if i < 0 {
		return part{}, false
	}
	return parts[i], true
}

// overlay returns the parts of top, and those of base that top lacks, by name.
func overlay(base, top []part) []part {
	all := slices.Concat(top, base)
	slices.SortStableFunc(all, func(a, b part) int { return cmp.Compare(a.name, b.name) })
	return slices.CompactFunc(all, func(a, b part) bool { return a.name == b.name })
}

func eventParts(events []processxml.Event) []part {
	parts := make([]part, len(events))
	for i, e := range events {
		parts[i] = part{name: e.ID, data: []byte(e.Code)}
	}
	return parts
}

// label names a part as it would be named in a project.
func (a *artifact) label(p part, script bool) string {
	switch {
	case p.path != "":
		return p.path
	case a.Kind == Form && script:
		return layout.FormsDir + "/" + a.name + "/events/" + p.name + ".js"
	case a.Kind == Form:
		return layout.FormsDir + "/" + a.name + "/" + p.name
	case a.Kind == Process:
		return layout.ScriptsDir + "/" + a.ID + "." + p.name + ".js"
	}
	return scriptDir(a.Kind) + "/" + a.ID + ".js"
}

func scriptDir(kind Kind) string {
	switch kind {
	case Mechanism:
		return layout.MechanismsDir
	case Event:
		return layout.EventsDir
	default:
		return layout.DatasetsDir
	}
}

// fingerprint changes whenever anything that a deploy reads or writes does. It ignores line
// ends, so that a plan made on Linux applies to a checkout on Windows.
func (a *artifact) fingerprint() string {
	if a == nil {
		return ""
	}
	h := sha256.New()
	fmt.Fprintf(h, "%q %q %q %t %t", a.Ref, a.name, a.description, a.draft, a.inactive)
	for _, p := range slices.Concat(a.scripts, a.files) {
		fmt.Fprintf(h, " %q %s", p.name, contentHash(p.data))
	}
	if f := a.form; f != nil {
		fmt.Fprintf(h, " %q %q %q %d %d", f.descriptor, f.main, f.folder, f.id, f.version)
	}
	if p := a.process; p != nil {
		fmt.Fprintf(h, " %q %d %v", p.form, p.version, p.drafts)
		// A released version is known by its number, while its export may count the open requests.
		if p.definition != nil && len(p.released) == 0 {
			fmt.Fprint(h, contentHash(p.definition.Bytes()))
		}
	}
	return hex.EncodeToString(h.Sum(nil))
}

func contentHash(data []byte) string {
	sum := sha256.Sum256(unixText(data))
	return hex.EncodeToString(sum[:])
}

func isBlank(p part) bool { return strings.TrimSpace(string(p.data)) == "" }
